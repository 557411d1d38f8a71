//! Keeps what is cut in step with its cutters, as they come, go, move and change shape.

use super::prelude::*;
use crate::geometry::{BoundingVolume, Build, Geometry};
use crate::level::load::cuts::{nothing_left, target_problem};
use crate::physics::Relation;
use crate::world::change::Update;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Cuts {
    /// What each cutter cuts, and its pose there when it was last looked at.
    cutters: ById<(EntityId, Pose)>,
    grounds: ById<Ground>,
    /// The grounds to cut again. It is empty between ticks.
    changed: Group,
}

#[derive(Clone)]
struct Ground {
    /// In the order of its geometry's.
    cutters: Arc<[EntityId]>,
    /// What its geometry takes up, which the history keeps for as long as it keeps a snapshot of this.
    bytes: usize,
}

impl Component for Cuts {
    const KEYS: Keys = keys![cuts, shape, enabled];

    fn check(world: &World, proposal: &Proposal) -> Result<(), Problem> {
        let (def, assets) = (proposal.def, &world.level.assets);
        if proposal.id.is_some_and(|id| world.cuts.grounds.contains(id)) {
            assets.geometry_of(def)?.map(|whole| whole.closed().map(drop)).transpose()?;
        }
        let own = proposal.id.and_then(|id| world.cuts.cutters.get(id).copied());
        let ground = proposal.parent.or(own.map(|(ground, _)| ground));
        let (Some(_), Some(ground)) = (&def.cuts, ground) else { return Ok(()) };
        if let Some(problem) = target_problem(&world[ground].def, &world.label(ground)) {
            return Err(problem);
        }
        let Some(shape) = assets.geometry_of(def)? else { return Ok(()) };
        shape.closed()?;
        let pose = match (proposal.id, own) {
            (_, Some((same, pose))) if same == ground => pose,
            (Some(id), _) => world.pose(ground).inv_mul(&world.pose(id)),
            (None, _) => def.pose(),
        };
        check_something_is_left(world, ground, proposal.id, (pose, shape))
    }

    /// A ground with a new shape is cut before anything stands on it.
    fn prepare(world: &mut World, change: &mut Transition) {
        if let Some(Some(geometry)) = &mut change.new_geometry
            && world.cuts.grounds.contains(change.id)
            && geometry.cut.is_none()
            && !geometry.is_compound()
        {
            *geometry = left_of(world, change.id, geometry).unwrap_or(geometry.clone());
            world.cuts.changed.set(change.id, true);
        }
    }

    fn sync(world: &mut World, change: &Transition) {
        let (id, entity) = (change.id, &world[change.id]);
        let is_cutter = change.new.is_some_and(|def| def.cuts.is_some() && def.shape.is_some() && def.enabled)
            && entity.is_attached;
        let (before, now) = (world.cuts.cutters.get(id).map(|it| it.0), if is_cutter { entity.parent } else { None });
        if before != now || (now.is_some() && change.is_reshaped()) {
            let pose = pose::local_pose(world, entity);
            match now {
                Some(ground) => world.cuts.cutters.insert(id, (ground, pose)),
                None => drop(world.cuts.cutters.remove(id)),
            }
            for ground in [before, now].into_iter().flatten() {
                world.cuts.changed.set(ground, true);
            }
        }
        if change.new.is_none() && world.cuts.grounds.contains(id) {
            world.cuts.grounds.remove(id);
        }
    }

    #[inline]
    fn moved(world: &mut World, id: EntityId, _: Move) {
        if let Some(&(ground, was)) = world.cuts.cutters.get(id) {
            let pose = pose::local_pose(world, &world[id]);
            if pose != was {
                world.cuts.cutters.insert(id, (ground, pose));
                world.cuts.changed.set(ground, true);
            }
        }
    }

    /// At every stage, since each may look for the ground.
    #[inline]
    fn settle(world: &mut World, _: Settle) {
        if !world.cuts.changed.is_empty() {
            cut_again(world);
        }
    }

    #[inline(always)]
    fn read(_: &World, &Query { entity, path, .. }: &Query) -> Option<Answer> {
        (matches!(path, ["cuts"]) && entity.def.cuts.is_some()).then(|| entity.parent.into())
    }

    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        (matches!(path, ["cuts" | "parent"]) && id != EntityId::LEVEL).then(|| write_cuts(world, id, value))
    }

    // The rest follows from the keys and the poses.
    fn digest(&self, _: &mut Hashes) {
        let Self { cutters: _, grounds: _, changed: _ } = self;
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        let is_new = |(id, own): &(EntityId, &Ground)| {
            other.grounds.get(*id).is_none_or(|theirs| !Arc::ptr_eq(&own.cutters, &theirs.cutters))
        };
        let geometry: usize = self.grounds.iter().filter(is_new).map(|(_, ground)| ground.bytes).sum();
        geometry + self.cutters.unshared_bytes(&other.cutters) + self.grounds.unshared_bytes(&other.grounds)
    }
}

impl World {
    /// What cuts an entity, in the order of its geometry's cutters.
    pub fn cutters_of(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        self.cuts.grounds.get(id).into_iter().flat_map(|ground| ground.cutters.iter().copied())
    }
}

/// In the order of the level's text, so that the geometry is the one that was made when that was loaded.
fn find_cutters(world: &World, ground: EntityId) -> Vec<EntityId> {
    let mut found = world[ground].attached.clone();
    found.retain(|id| world.cuts.cutters.get(*id).is_some_and(|it| it.0 == ground));
    found.sort_by_key(|id| world.placed_index(*id).unwrap_or(usize::MAX));
    found
}

fn shapes(world: &World, cutters: &[EntityId]) -> Vec<(Pose, Arc<Geometry>)> {
    cutters.iter().filter_map(|id| Some((world.cuts.cutters[*id].1, world.physics[*id].geometry.clone()?))).collect()
}

/// What an entity's cutters leave of `whole`, if anything. A mesh that a save has opened stays whole.
pub fn left_of(world: &World, id: EntityId, whole: &Arc<Geometry>) -> Option<Arc<Geometry>> {
    whole.without(shapes(world, &find_cutters(world, id))).unwrap_or(Some(whole.whole().clone()))
}

#[cold]
fn cut_again(world: &mut World) {
    for id in std::mem::take(&mut world.cuts.changed).members() {
        let Some(entity) = world.get(id).filter(|it| it.def.character.is_none()) else { continue };
        let whole = world.level.assets.geometry_of(&entity.def).ok().flatten();
        let (cutters, left) = (find_cutters(world, id), whole.and_then(|whole| left_of(world, id, &whole)));
        world.cuts.grounds.remove(id);
        if world.physics.is_reshaped_by(id, left.as_ref()) {
            let before = world.physics[id].geometry.clone();
            world.reshape(id, left.clone());
            if let Some((before, left)) = before.zip(left.as_ref()) {
                free_the_filled_in(world, id, &before, left);
            }
        }
        if !cutters.is_empty() {
            let bytes = left.as_ref().and_then(|left| left.cut.as_ref()).map_or(0, |cut| cut.bytes());
            world.cuts.grounds.insert(id, Ground { cutters: cutters.into(), bytes });
        }
    }
}

/// Takes the bodies in a hole that has just been filled to the surface. Triangles would let them fall through.
fn free_the_filled_in(world: &mut World, id: EntityId, before: &Geometry, left: &Geometry) {
    let (ground, mut moves) = (&world.physics[id], Vec::new());
    if !left.is_shell() || left.build == Build::Hollow || !ground.traits.is_solid {
        return;
    }
    world.physics.bodies_within(&ground.bounds(), |body| {
        let centre = ground.pose.inverse_transform_point(body.pivot());
        if before.cut.as_ref().is_some_and(|cut| cut.removes(centre))
            && left.contains(centre)
            && body.relation(ground) == Relation::Block
        {
            let (gap, core) = (left.signed_gap(centre), body.geometry.as_ref().map_or(0.0, |it| it.core));
            let shift = ground.pose.rotation * (gap.point + gap.normal * core - centre);
            moves.push((body.id, Pose::from_parts(body.position() + shift, body.pose.rotation)));
        }
    });
    moves.sort_by_key(|(body, _)| *body);
    for (body, pose) in moves {
        pose::teleport(world, body, pose, Riders::CarriedIfNear);
    }
}

/// For a ground that is about to have `cutter`, in place of the entity `replaced`.
fn check_something_is_left(
    world: &World,
    ground: EntityId,
    replaced: Option<EntityId>,
    cutter: (Pose, Arc<Geometry>),
) -> Result<(), Problem> {
    let Some(whole) = world.level.assets.geometry_of(&world[ground].def)? else { return Ok(()) };
    whole.closed()?;
    let others: Vec<EntityId> = world.cutters_of(ground).filter(|id| Some(*id) != replaced).collect();
    let all = [shapes(world, &others), vec![cutter]].concat();
    let reach = all.iter().map(|(pose, it)| it.bounds.transform_by(pose)).reduce(|all, one| all.merged(&one));
    if reach.is_some_and(|reach| reach.loosened(0.001).contains(&whole.bounds)) && whole.without(all)?.is_none() {
        return Err(nothing_left(&world.label(ground)));
    }
    Ok(())
}

/// It stays where it is. With `nil` it is let go, and is an ordinary shape again.
fn write_cuts(world: &mut World, id: EntityId, value: &Value) -> Result<(), Problem> {
    let (ground, mut def) = (world.living(id, value)?, EntityDef::clone(&world[id].def));
    if ground.is_none() && def.cuts.is_none() {
        return Ok(());
    }
    (def.on, def.parent, def.cuts) = (None, None, Typed::from_value(value)?);
    let keys = keys![on, parent, cuts];
    world.check(&Proposal { id: Some(id), def: &def, keys, parent: ground, members: &[] })?;
    pose::set_parent(world, id, ground)?;
    world.apply(Update { id, def: Arc::new(def), keys, cause: Cause::Script(&["cuts"]), geometry: None, parent: None });
    Ok(())
}
