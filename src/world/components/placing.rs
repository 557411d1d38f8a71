//! Keeps what has `on` standing on its ground.

use super::prelude::*;
use crate::geometry::{Build, Geometry, frame};
use crate::gravity::{Scripted, Subject};
use crate::level::standing::{self, Footing};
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
                world.stand_again(id);
            }
        }
        if change.is_reshaped() && change.old.is_some() {
            for index in 0..world[id].attached.len() {
                world.stand_again(world[id].attached[index]);
            }
        }
    }

    fn step(_: &mut World, _: Phase) {}

    fn digest(&self, hashes: &mut Hashes) {
        let Self { upright: _, unsure, shifted, turned } = self;
        for id in unsure.iter() {
            hashes.level.id(*id);
        }
        for (mark, group) in (0..).zip([shifted, turned]) {
            group.iter().for_each(|id| _ = hashes.level.word(mark).id(*id));
        }
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.upright.unshared_bytes(&other.upright)
            + self.shifted.unshared_bytes(&other.shifted)
            + self.turned.unshared_bytes(&other.turned)
    }
}

impl World {
    /// Call when a script sets an entity's position, or else its rotation.
    #[inline]
    pub(in crate::world) fn note_scripted_move(&mut self, id: EntityId, is_position: bool) {
        if self[id].is_attached && self[id].def.on.is_some() {
            if is_position { &mut self.placing.shifted } else { &mut self.placing.turned }.set(id, true);
        }
    }

    /// Where its keys start an entity, in its parent's frame.
    pub(in crate::world) fn start_pose(&self, id: EntityId) -> Pose {
        self.start_pose_under(id, &|_, _| Vec3::ZERO)
    }

    fn start_pose_under(&self, id: EntityId, scripted: Scripted) -> Pose {
        let Entity { def, parent, .. } = &self[id];
        // A character that is crouching starts at its full height.
        let whole = def.character.filter(|_| def.on.is_some()).and_then(|_| self.level.assets.geometry_of(def).ok()?);
        self.pose_from_keys(id, def, whole.as_deref().or(self.physics[id].geometry.as_deref()), *parent, scripted)
    }

    /// The same for one that need not exist yet.
    pub(in crate::world) fn pose_from_keys(
        &self,
        id: EntityId,
        def: &EntityDef,
        shape: Option<&Geometry>,
        parent: Option<EntityId>,
        scripted: Scripted,
    ) -> Pose {
        let ground = parent.filter(|_| def.on.is_some()).and_then(|ground| self.physics.get(ground));
        let Some((ground, geometry)) = ground.and_then(|it| Some((it.pose, it.geometry.as_deref()?))) else {
            return Pose::from_parts(def.position, frame::from_degrees(def.rotation));
        };
        let home_if_among = |group: &Group| {
            self.get(id).filter(|it| it.is_attached && group.binary_search(&id).is_ok()).map(|it| it.home)
        };
        let position = home_if_among(&self.placing.shifted).map_or(def.position, |home| home.translation);
        let Footing { point, normal } = Footing::nearest(geometry, position);
        let against_gravity = || {
            let mut subject = Subject { id: Some(id), tags: &def.tags, ..Subject::default() };
            let pull = self.fields.sample(ground * (point + normal * ABOVE), &mut subject, scripted, None);
            Some(ground.rotation.inverse() * (-pull.gravity).try_normalize()?)
        };
        let up = def.upright.then(against_gravity).flatten().unwrap_or(normal);
        match home_if_among(&self.placing.turned) {
            Some(home) => standing::turned(def, shape, point, up, standing::tilt(up).inverse() * home.rotation),
            None => standing::pose(def, shape, point, up),
        }
    }

    /// Bodies and characters only start on their ground, so this leaves them be.
    fn stand_again(&mut self, id: EntityId) {
        if self[id].def.on.is_some() && self[id].is_attached {
            self.straighten(id);
        }
    }

    fn straighten(&mut self, id: EntityId) {
        let asks_a_script = Cell::new(false);
        let pose = self.start_pose_under(id, &|_, _| {
            asks_a_script.set(true);
            Vec3::ZERO
        });
        self.placing.unsure.set(id, asks_a_script.get());
        self.restart_at(id, pose);
    }

    /// One that moves by itself goes there only if it has had no tick yet.
    pub fn restart_at(&mut self, id: EntityId, start: Pose) {
        if self[id].home == start {
            return;
        }
        if self[id].is_at_home() {
            self[id].home = start;
            self.put_home(id, Riders::Carried);
        } else if self[id].untouched_since == Some(self.tick) {
            self[id].home = start;
            let pose = self.in_frame(self[id].parent, start);
            self.jump_to(id, pose, Riders::CarriedIfNear);
            self.face_as(id, pose.rotation);
        }
    }

    /// Call once all the fields are in place, with the entities that are new, or with `None` if gravity has changed.
    pub(in crate::world) fn straighten_upright(&mut self, among: Option<&[EntityId]>) {
        let is_upright = |id: &EntityId| self.placing.upright.binary_search(id).is_ok();
        let mut ids: Vec<EntityId> =
            among.unwrap_or(&self.placing.upright).iter().copied().filter(is_upright).collect();
        ids.sort_by_cached_key(|id| self.entities.ancestors(*id).count());
        for id in ids {
            self.straighten(id);
        }
    }

    /// Where those that wait on a scripted field should start. Hand each to `restart_at`, after `forget_unsure`.
    pub fn unsure_poses(&self, scripted: Scripted) -> Vec<(EntityId, Pose)> {
        self.placing.unsure.iter().map(|id| (*id, self.start_pose_under(*id, scripted))).collect()
    }

    pub fn forget_unsure(&mut self) {
        self.placing.unsure = Group::default();
    }

    /// The point, unless it is in the ground that the entity stands on. A surface's own field pulls the other way there.
    pub fn above_ground(&self, id: EntityId, point: Vec3) -> Vec3 {
        let ground = self[id].parent.filter(|_| self[id].is_attached && self[id].def.on.is_some());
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

    /// Refuses a ground that nothing can stand on.
    pub(in crate::world) fn check_ground(&self, ground: EntityId) -> Result<(), Problem> {
        match self.physics[ground].geometry {
            Some(_) => Ok(()),
            None => Err(Problem::new(
                format!("{} has no shape to stand on", self.describe(ground)),
                "give it a `shape`, or attach this with `parent`",
            )),
        }
    }
}
