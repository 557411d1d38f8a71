//! Keeps what has `on` standing on its ground.

use super::prelude::*;
use crate::geometry::{Build, Geometry, frame};
use crate::gravity::{Scripted, Subject};
use crate::level::diff::Change;
use crate::level::standing::{self, Footing};
use crate::level::{Copies, Record};
use crate::world::Entity;
use std::cell::Cell;

/// Gravity is asked for this many metres above the ground, since a surface's own field has no direction on it.
const ABOVE: f32 = 0.01;

#[derive(Clone, Default)]
pub struct Placing {
    upright: Group,
    /// Upright ones that were stood where a scripted field has a say, which only the scripts can then ask.
    unsure: Group,
    /// Those that a script has moved, and those that it has turned. They are stood again from there.
    shifted: Group,
    turned: Group,
}

impl Placing {
    /// Its keys say where it stands once more.
    pub(in crate::world) fn forget_moves(&mut self, id: EntityId) {
        self.shifted.set(id, false);
        self.turned.set(id, false);
    }
}

impl Component for Placing {
    const KEYS: Keys = keys![on, lift, upright];

    fn check(world: &World, proposal: &Proposal) -> Result<(), Problem> {
        match proposal.parent {
            Some(ground) if proposal.def.on.is_some() && world.physics[ground].geometry.is_none() => Err(Problem::new(
                format!("{} has no shape to stand on", world.describe(ground)),
                "give it a `shape`, or attach this with `parent`",
            )),
            _ => Ok(()),
        }
    }

    #[inline]
    fn settle(world: &mut World, stage: Settle) {
        if let Settle::Stand(among) = stage {
            straighten_upright(world, among);
        }
    }

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, .. }: &Query) -> Option<Answer> {
        let is_on = matches!(path, ["on"]) && entity.def.on.is_some();
        is_on.then(|| entity.parent.filter(|ground| world.get(*ground).is_some()).into())
    }

    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        let entity = world.get(id)?;
        let is_placing = match path[0] {
            "on" | "copies" => true,
            "parent" if entity.def.on.is_some() => true,
            key => entity.is_holder && key != "prefab",
        };
        is_placing.then(|| write_placing(world, id, path, value.clone()))
    }

    fn sync(world: &mut World, change: &Transition) {
        let id = change.id;
        if change.both(|def| def.on.as_ref()) != [None, None] {
            let is_upright = change.new.is_some_and(|def| def.on.is_some() && def.upright);
            world.placing.upright.set(id, is_upright);
            if !is_upright {
                world.placing.unsure.set(id, false);
            }
            if change.new.is_none_or(|def| def.on.is_none()) {
                world.placing.forget_moves(id);
            }
            // An edit stands it by itself, once its ground is settled too.
            if let (Some(old), Some(new), Cause::Script(_)) = (change.old, change.new, change.cause)
                && (change.is_reshaped() || (old.lift, old.upright) != (new.lift, new.upright))
            {
                stand_again(world, id);
            }
        }
        if change.is_reshaped() && change.old.is_some() {
            // A cut, wherever it is, must not drop what a script has lifted.
            let is_cut = change.old.zip(change.new).is_some_and(|(old, new)| std::ptr::eq(old, new));
            for index in 0..world[id].attached.len() {
                let standing = world[id].attached[index];
                if !is_cut || world.placing.shifted.binary_search(&standing).is_err() {
                    stand_again(world, standing);
                }
            }
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { upright: _, unsure, shifted, turned } = self;
        for id in unsure.iter() {
            hashes.level.id(*id);
        }
        for (mark, group) in (0..).zip([shifted, turned]) {
            for id in group.iter() {
                hashes.level.word(mark).id(*id);
            }
        }
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.upright.unshared_bytes(&other.upright)
            + self.shifted.unshared_bytes(&other.shifted)
            + self.turned.unshared_bytes(&other.turned)
    }
}

impl World {
    /// The point, unless it is in the ground that the entity stands on. A surface's own field pulls the other way there.
    pub fn above_ground(&self, id: EntityId, point: Vec3) -> Vec3 {
        let ground = if self[id].is_attached && self[id].def.on.is_some() { self[id].parent } else { None };
        let ground = ground.and_then(|it| self.physics.get(it));
        let Some((pose, geometry)) = ground.and_then(|it| Some((it.pose, it.geometry.as_deref()?))) else {
            return point;
        };
        let local = pose.inverse_transform_point(point);
        let footing = Footing::nearest(geometry, local);
        // Which side of a shell it is on follows from its own up.
        let normal = footing.normal * footing.normal.dot(self[id].home.rotation * Vec3::Y).signum();
        let normal = if geometry.build == Build::Hollow { normal } else { footing.normal };
        if (local - footing.point).dot(normal) < ABOVE { pose * (footing.point + normal * ABOVE) } else { point }
    }
}

/// Call when a script sets an entity's position, or else its rotation.
#[inline]
pub fn note_scripted_move(world: &mut World, id: EntityId, is_position: bool) {
    if world[id].is_attached && world[id].def.on.is_some() {
        if is_position { &mut world.placing.shifted } else { &mut world.placing.turned }.set(id, true);
    }
}

/// Where its keys start an entity, in its parent's frame.
pub fn start_pose(world: &World, id: EntityId) -> Pose {
    start_pose_under(world, id, &|_, _| Vec3::ZERO)
}

fn start_pose_under(world: &World, id: EntityId, scripted: Scripted) -> Pose {
    let Entity { def, parent, .. } = &world[id];
    // A character that is crouching starts at its full height.
    let whole = def.character.filter(|_| def.on.is_some()).and_then(|_| world.level.assets.geometry_of(def).ok()?);
    pose_from_keys(world, id, def, whole.as_deref().or(world.physics[id].geometry.as_deref()), *parent, scripted)
}

/// The same for one that need not exist yet.
pub fn pose_from_keys(
    world: &World,
    id: EntityId,
    def: &EntityDef,
    shape: Option<&Geometry>,
    parent: Option<EntityId>,
    scripted: Scripted,
) -> Pose {
    let ground = parent.filter(|_| def.on.is_some()).and_then(|ground| world.physics.get(ground));
    let Some((ground, geometry)) = ground.and_then(|it| Some((it.pose, it.geometry.as_deref()?))) else {
        return def.pose();
    };
    let home_if_among =
        |group: &Group| world.get(id).filter(|it| it.is_attached && group.binary_search(&id).is_ok()).map(|it| it.home);
    let position = home_if_among(&world.placing.shifted).map_or(def.position, |home| home.translation);
    let Footing { point, normal } = Footing::nearest(geometry, position);
    let against_gravity = || {
        let mut subject = Subject { id: Some(id), tags: &def.tags, ..Subject::default() };
        let pull = world.fields.sample(ground * (point + normal * ABOVE), &mut subject, scripted, None);
        Some(ground.rotation.inverse() * (-pull.gravity).try_normalize()?)
    };
    let up = def.upright.then(against_gravity).flatten().unwrap_or(normal);
    match home_if_among(&world.placing.turned) {
        Some(home) => standing::turned(def, shape, point, up, standing::tilt(up).inverse() * home.rotation),
        None => standing::pose(def, shape, point, up),
    }
}

/// Bodies and characters only start on their ground, so this leaves them be.
fn stand_again(world: &mut World, id: EntityId) {
    if world[id].def.on.is_some() && world[id].is_attached {
        straighten(world, id);
    }
}

fn straighten(world: &mut World, id: EntityId) {
    let asks_a_script = Cell::new(false);
    let pose = start_pose_under(world, id, &|_, _| {
        asks_a_script.set(true);
        Vec3::ZERO
    });
    world.placing.unsure.set(id, asks_a_script.get());
    restart_at(world, id, pose);
}

/// One that moves by itself goes there only if it has had no tick yet.
pub fn restart_at(world: &mut World, id: EntityId, start: Pose) {
    if world[id].home == start {
        return;
    }
    if world[id].is_at_home() {
        world[id].home = start;
        pose::put_home(world, id, Riders::Carried);
    } else if world[id].untouched_since == Some(world.tick) {
        world[id].home = start;
        let pose = world.in_frame(world[id].parent, start);
        pose::jump_to(world, id, pose, Riders::CarriedIfNear);
        actor::face_as(world, id, pose.rotation);
    }
}

/// Call once all the fields are in place, with the entities that are new, or with `None` if gravity has changed.
fn straighten_upright(world: &mut World, among: Option<&[EntityId]>) {
    let is_upright = |id: &EntityId| world.placing.upright.binary_search(id).is_ok();
    let mut ids: Vec<EntityId> = among.unwrap_or(&world.placing.upright).iter().copied().filter(is_upright).collect();
    ids.sort_by_cached_key(|id| world.entities.ancestors(*id).count());
    for id in ids {
        straighten(world, id);
    }
}

/// Where those that wait on a scripted field should start. Hand each to `restart_at`, after `forget_unsure`.
pub fn unsure_poses(world: &World, scripted: Scripted) -> Vec<(EntityId, Pose)> {
    world.placing.unsure.iter().map(|id| (*id, start_pose_under(world, *id, scripted))).collect()
}

pub fn forget_unsure(world: &mut World) {
    world.placing.unsure = Group::default();
}

/// A script speaks of places in the world, and the keys are in the parent's frame.
fn write_placing(world: &mut World, id: EntityId, path: &[&str], value: Value) -> Result<(), Problem> {
    let (mut def, triple) = (EntityDef::clone(world.whole_def(&world[id])), value.triple().unwrap_or_default());
    let (before, to_frame, mut parent) = (def.position, world.frame_of(id).inverse(), None);
    match path {
        ["on" | "parent" | "cuts"] => {
            let new = world.living(id, &value)?;
            if def.copies.is_none() && (path == ["parent"] || new.is_none()) {
                if def.on.is_some() && (new.is_some() || world[id].is_at_home()) {
                    pose::set_parent(world, id, new)?;
                }
                return world.write_key(id, &["on"], &Value::None, Cause::Script(path));
            }
            (def.on, def.parent, def.cuts, parent) = (None, None, None, Some(new));
            def.position = world.in_frame(new, Default::default()).inverse_transform_point(world.pose(id).translation);
            def.put(path, value)?;
        }
        ["position"] => def.position = to_frame * triple,
        ["local_position"] => def.position = triple,
        ["rotation"] if def.on.is_none() => {
            def.rotation = frame::to_degrees(to_frame.rotation * frame::from_degrees(triple))
        }
        ["local_rotation"] => def.rotation = triple,
        _ => def.put(path, value)?,
    }
    if let Some(Copies::Line { to, .. }) = &mut def.copies {
        *to += def.position - before;
    }
    world.edit_keys(id, def, Change { path: vec![path[0].to_owned().into()], value: Value::None }, parent)
}
