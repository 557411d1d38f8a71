//! Trailers stay at the entity that they follow.

use super::prelude::*;
use crate::level::DEEPEST;
use crate::store::Scratch;

#[derive(Clone, Default)]
pub struct Trailers {
    members: Group,
    /// Each with the length of its chain of leaders.
    order: Scratch<Vec<(usize, EntityId)>>,
}

impl Component for Trailers {
    const KEYS: Keys = keys![follow];

    fn check(world: &World, &Proposal { id, def, .. }: &Proposal) -> Result<(), Problem> {
        if let (Some(id), Some(follow)) = (id, &def.follow)
            && def.follow != world[id].def.follow
            && world.living(id, &follow.owner.to_value())? == Some(id)
        {
            return Err(Problem::new("an entity cannot follow itself", "name another owner"));
        }
        Ok(())
    }

    #[inline]
    fn settle(world: &mut World, stage: Settle) {
        match stage {
            // A leader may be newer than its trailer.
            Settle::Linked(ids) => {
                for &id in ids {
                    if world.get(id).is_some_and(|entity| entity.def.follow.is_some()) {
                        world.refresh(id);
                    }
                }
            }
            Settle::Follow(Some(ids)) => place_trailers(world, ids.iter().copied(), true),
            Settle::Follow(None) => place_trailers(world, world.trailers.members.members(), true),
            _ => {}
        }
    }

    fn sync(world: &mut World, change: &Transition) {
        let is_trailer = change.new.is_some() && world[change.id].mode == Mode::Trailer;
        world.trailers.members.set(change.id, is_trailer);
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Follow {
            place_trailers(world, world.trailers.members.members(), false);
        }
    }

    fn digest(&self, _: &mut Hashes) {
        let Self { members: _, order: _ } = self;
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.members.unshared_bytes(&other.members)
    }
}

/// What a trailer follows, while that lives.
pub fn leader(world: &World, id: EntityId) -> Option<EntityId> {
    let follow = world[id].def.follow.as_ref().filter(|_| world[id].mode == Mode::Trailer)?;
    world.resolve(id, &follow.owner.0).filter(|owner| world.get(*owner).is_some())
}

/// Leaders go first, so that a chain of trailers has no lag either. Of `ids`, only the trailers move.
fn place_trailers(world: &mut World, ids: impl Iterator<Item = EntityId>, is_teleport: bool) {
    let mut order = std::mem::take(&mut world.trailers.order);
    let next = |id: &EntityId| leader(world, world.entities.ancestors(*id).last()?);
    order.extend(ids.map(|id| (std::iter::successors(Some(id), next).take(DEEPEST).count(), id)));
    order.sort_unstable();
    for (_, id) in order.drain(..) {
        let Some((leader, follow)) = leader(world, id).zip(world[id].def.follow.as_ref()) else { continue };
        let (owner, own) = (&world.physics[leader], world.pose(id));
        let position = owner.pose.transform_point(follow.local_offset) + follow.offset;
        let pose = Pose::from_parts(position, if follow.same_rotation { owner.pose.rotation } else { own.rotation });
        // When its owner has been teleported, so has it.
        let was_at = owner.previous.transform_point(follow.local_offset) + follow.offset;
        if pose != own && (is_teleport || was_at.distance(own.translation) > 1.0) {
            pose::jump_to(world, id, pose, Riders::CarriedIfNear);
        } else if pose != own {
            pose::drive(world, id, pose);
        }
    }
    world.trailers.order = order;
}
