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
    fn sync(world: &mut World, change: &Transition) {
        let is_trailer = change.new.is_some() && world[change.id].mode == Mode::Trailer;
        world.trailers.members.set(change.id, is_trailer);
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Follow {
            world.place_trailers(world.trailers.members.members(), false);
        }
    }

    fn digest(&self, _: &mut Hashes) {
        let Self { members: _, order: _ } = self;
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.members.unshared_bytes(&other.members)
    }
}

impl World {
    /// Puts every trailer at its leader at once, as after an edit.
    pub(in crate::world) fn teleport_all_trailers(&mut self) {
        self.place_trailers(self.trailers.members.members(), true);
    }

    /// Tells the trailers among some new entities of their leaders, which may be newer still.
    pub(in crate::world) fn find_leaders(&mut self, ids: &[EntityId]) {
        for &id in ids {
            if self.get(id).is_some_and(|entity| entity.def.follow.is_some()) {
                self.refresh(id);
            }
        }
    }

    /// What a trailer follows, while that lives.
    pub(super) fn leader(&self, id: EntityId) -> Option<EntityId> {
        let follow = self[id].def.follow.as_ref().filter(|_| self[id].mode == Mode::Trailer)?;
        self.resolve(id, &follow.owner.0).filter(|owner| self.get(*owner).is_some())
    }

    /// Leaders go first, so that a chain of trailers has no lag either. Of `ids`, only the trailers move.
    pub(in crate::world) fn place_trailers(&mut self, ids: impl Iterator<Item = EntityId>, is_teleport: bool) {
        let mut order = std::mem::take(&mut self.trailers.order);
        let next = |id: &EntityId| self.leader(self.entities.ancestors(*id).last()?);
        order.extend(ids.map(|id| (std::iter::successors(Some(id), next).take(DEEPEST).count(), id)));
        order.sort_unstable();
        for (_, id) in order.drain(..) {
            let Some((leader, follow)) = self.leader(id).zip(self[id].def.follow.as_ref()) else { continue };
            let (owner, own) = (&self.physics[leader], self.pose(id));
            let position = owner.pose.transform_point(follow.local_offset) + follow.offset;
            let pose =
                Pose::from_parts(position, if follow.same_rotation { owner.pose.rotation } else { own.rotation });
            // When its owner has been teleported, so has it.
            let was_at = owner.previous.transform_point(follow.local_offset) + follow.offset;
            if pose != own && (is_teleport || was_at.distance(own.translation) > 1.0) {
                self.jump_to(id, pose, Riders::CarriedIfNear);
            } else if pose != own {
                self.drive(id, pose);
            }
        }
        self.trailers.order = order;
    }
}
