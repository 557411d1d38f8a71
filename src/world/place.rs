//! Parents, frames and teleports.

use super::entity::Checkpoint;
use super::{Entity, World};
use crate::diagnostic::Problem;
use crate::geometry::{Pose, Quat, Vec3, frame};
use crate::id::EntityId;
use crate::level::{DEEPEST, Mode};
use crate::movement::{Pilot, Walker};

/// A script that moves a platform by less than this, in metres, is animating it, and its riders come along.
const NUDGE: f32 = 0.5;

/// What becomes of those who stand on something that is teleported.
#[derive(Clone, Copy, PartialEq)]
pub enum Riders {
    Carried,
    CarriedIfNear,
}

impl Entity {
    /// Its pose in its parent's frame, if it is not free.
    pub(super) fn local_pose(&self) -> Pose {
        let is_plain = self.def.path.is_none() && self.travel.spun == Quat::IDENTITY;
        if is_plain || self.is_free() { self.home } else { self.home * self.travel.offset(self.def.path.as_ref()) }
    }
}

impl World {
    pub fn pose(&self, id: EntityId) -> Pose {
        self.physics[id].pose
    }

    pub(super) fn in_frame(&self, parent: Option<EntityId>, local: Pose) -> Pose {
        match parent.and_then(|parent| self.physics.get(parent)) {
            Some(parent) => {
                let pose = parent.pose * local;
                Pose::from_parts(pose.translation, pose.rotation.normalize())
            }
            None => local,
        }
    }

    pub(super) fn frame_of(&self, id: EntityId) -> Pose {
        self.in_frame(self[id].parent, Pose::IDENTITY)
    }

    pub(super) fn pose_at_home(&self, id: EntityId) -> Pose {
        let entity = &self[id];
        self.in_frame(entity.parent.filter(|_| entity.is_attached), entity.local_pose())
    }

    /// Changes its home so that it stays where it is now.
    pub(super) fn rehome(&mut self, id: EntityId) {
        self.rehome_at(id, self.pose(id));
    }

    fn rehome_at(&mut self, id: EntityId, pose: Pose) {
        let local = if self[id].is_attached { self.frame_of(id).inv_mul(&pose) } else { pose };
        let entity = &mut self[id];
        let is_plain = entity.def.path.is_none() && entity.travel.spun == Quat::IDENTITY;
        entity.home = if is_plain { local } else { local * entity.travel.offset(entity.def.path.as_ref()).inverse() };
    }

    pub(super) fn put_home(&mut self, id: EntityId, riders: Riders) {
        self.jump_to(id, self.pose_at_home(id), riders);
    }

    pub(super) fn attach(&mut self, id: EntityId, parent: EntityId) {
        (self[id].parent, self[id].is_attached) = (Some(parent), true);
        self[parent].attached.push(id);
        self.groups.enrol(parent, self.entities[parent.index()].as_ref());
    }

    /// It keeps `parent` as the frame that it started in.
    pub(super) fn detach(&mut self, id: EntityId) {
        if let Some(parent) = self[id].parent.filter(|_| std::mem::take(&mut self[id].is_attached)) {
            self[parent].attached.retain(|child| *child != id);
            self.groups.enrol(parent, self.entities[parent.index()].as_ref());
        }
    }

    /// Refuses to put `child` under `parent` if that makes a cycle or too long a chain.
    pub(super) fn check_depth(&self, parent: EntityId, child: Option<EntityId>) -> Result<(), Problem> {
        let mut above = self.ancestors(parent).enumerate();
        match above.find(|(depth, id)| *depth + 1 >= DEEPEST || Some(*id) == child) {
            None => Ok(()),
            Some((_, id)) if Some(id) == child => {
                Err(Problem::new("this would make an entity its own parent", "detach the other one first"))
            }
            Some(_) => Err(Problem::new(format!("parents nest at most {DEEPEST} deep"), "attach it higher up")),
        }
    }

    /// The entity itself, then what it is attached to, and so on.
    pub(super) fn ancestors(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(Some(id), |id| self[*id].parent.filter(|_| self[*id].is_attached))
    }

    fn height_below(&self, id: EntityId) -> usize {
        self[id].attached.iter().map(|child| 1 + self.height_below(*child)).max().unwrap_or(0)
    }

    /// Changes its parent without moving it.
    pub(super) fn set_parent(&mut self, id: EntityId, parent: Option<EntityId>) -> Result<(), Problem> {
        if let Some(parent) = parent {
            if self[id].is_free() || self[id].mode == Mode::Trailer {
                return Err(Problem::new(
                    "an entity that moves by itself cannot be attached",
                    "first set its `mode` to \"still\"",
                ));
            }
            self.check_depth(parent, Some(id))?;
            if self.ancestors(parent).count() + self.height_below(id) > DEEPEST {
                return Err(Problem::new(format!("parents nest at most {DEEPEST} deep"), "attach it higher up"));
            }
        }
        self.detach(id);
        self[id].parent = None;
        parent.into_iter().for_each(|parent| self.attach(id, parent));
        self.rehome(id);
        self.refresh(id);
        Ok(())
    }

    /// Velocity and magnet are kept, the base is left, and nothing on the way is touched.
    pub fn set_position(&mut self, id: EntityId, position: Vec3) {
        // Scripts move loose triggers and ornaments by the thousand, and nothing rides on or hangs from those.
        let entity = &self[id];
        let is_loose = entity.mode == Mode::Still
            && !entity.is_attached
            && entity.attached.is_empty()
            && entity.def.path.is_none();
        if is_loose
            && entity.def.field.is_none()
            && entity.def.water.is_none()
            && !self.physics[id].traits.is_obstacle()
            && entity.actor.is_none()
        {
            let entity = &mut self[id];
            (entity.home.translation, entity.untouched_since) = (position, None);
            return self.physics.shift_trigger(id, position);
        }
        self.teleport(id, Pose::from_parts(position, self.pose(id).rotation), Riders::CarriedIfNear);
    }

    pub fn set_rotation(&mut self, id: EntityId, rotation: Quat) {
        let footing = self[id].actor.as_ref().and_then(|actor| actor.walker.footing);
        self.face_as(id, rotation);
        let pose = Pose::from_parts(self.pose(id).translation, rotation);
        match footing {
            Some(_) => self.jump_to(id, pose, Riders::CarriedIfNear),
            None => self.teleport(id, pose, Riders::CarriedIfNear),
        }
    }

    pub(super) fn face_as(&mut self, id: EntityId, rotation: Quat) {
        if let Some(actor) = &mut self[id].actor {
            let Pilot { up, heading, .. } = Pilot::new(rotation);
            (actor.pilot.up, actor.pilot.heading) = (up.normalize(), frame::level(heading, up.normalize()));
            actor.walker.facing = actor.pilot.heading;
            if actor.walker.footing.is_none() {
                actor.walker.vertical = actor.pilot.up;
            }
        }
    }

    pub(super) fn teleport(&mut self, id: EntityId, pose: Pose, riders: Riders) {
        self[id].untouched_since = None;
        if !self[id].is_free() {
            self.rehome_at(id, pose);
        } else if self[id].is_striding() {
            self.leave_base(id);
        }
        self.jump_to(id, pose, riders);
    }

    pub(super) fn jump_to(&mut self, id: EntityId, pose: Pose, riders: Riders) {
        if self[id].def.water.is_some() {
            self.fields.disturb(None);
        }
        self.physics.teleport(id, pose);
        self.fields.move_to(id, &pose);
        for index in 0..self.groups.characters.len() {
            let rider = self.groups.characters[index];
            if self.physics[rider].base == Some(id) {
                self.bring_rider(rider, &pose, riders);
            }
        }
        for index in 0..self[id].attached.len() {
            self.put_home(self[id].attached[index], riders);
        }
    }

    fn bring_rider(&mut self, id: EntityId, base: &Pose, riders: Riders) {
        let (before, actor) = (self.pose(id).translation, self[id].actor_mut());
        let Some(footing) = &mut actor.walker.footing else { return };
        let position = base.transform_point(footing.anchor);
        if riders == Riders::CarriedIfNear {
            // A small move is left to the next tick's carrying, which minds the walls.
            if position.distance(before) > NUDGE {
                self.leave_base(id);
            }
            return;
        }
        let turn = (base.rotation * footing.base_pose.rotation.inverse()).normalize();
        footing.base_pose = *base;
        Walker::turn_with_base(&mut actor.walker, &mut actor.pilot, turn);
        let pose = Pose::from_parts(position, actor.walker.rotation(&actor.pilot));
        self.physics.teleport(id, pose);
        self.follow_up(id);
    }

    pub fn velocity(&self, id: EntityId) -> Vec3 {
        if self[id].drift == Vec3::ZERO { self.physics[id].velocity } else { self[id].drift }
    }

    /// Has no effect on what a path, a spin or an owner moves.
    pub fn set_velocity(&mut self, id: EntityId, velocity: Vec3) {
        self[id].untouched_since = None;
        if self[id].is_striding() {
            self.launch(id, velocity);
        } else if self[id].is_free() {
            self.physics.set_velocity(id, velocity);
        } else if self[id].mode == Mode::Still {
            let was_driver = self[id].is_driver();
            self[id].drift = velocity;
            if self[id].is_driver() != was_driver {
                self.refresh(id);
            }
        }
    }

    pub fn set_checkpoint(&mut self, id: EntityId, position: Option<Vec3>) -> Result<(), Problem> {
        let Pilot { up, heading, .. } = self.actor_or_problem(id, "have a checkpoint")?.pilot;
        let pose = Pose::from_parts(position.unwrap_or(self.pose(id).translation), frame::standing(up, heading));
        let base = self.base(id).filter(|_| position.is_none()).map(|base| (base, self.pose(base)));
        self[id].actor_mut().checkpoint = Some(Checkpoint { pose, base });
        Ok(())
    }

    /// Puts it at rest at its checkpoint, or where it started.
    pub fn respawn(&mut self, id: EntityId) -> Result<(), Problem> {
        let checkpoint = self.actor_or_problem(id, "respawn")?.checkpoint.map(|Checkpoint { pose, base }| {
            let moved = base
                .and_then(|(base, then)| Some((self.physics.get(base)?.pose, then)))
                .filter(|(now, then)| now != then);
            moved.map_or(pose, |(now, then)| now * then.inv_mul(&pose))
        });
        let pose =
            checkpoint.unwrap_or_else(|| self.in_frame(self[id].parent, super::spawn::authored_pose(&self[id].def)));
        self.release_magnet(id);
        self.teleport(id, pose, Riders::CarriedIfNear);
        self.face_as(id, pose.rotation);
        self.set_velocity(id, Vec3::ZERO);
        self.physics.set_angular(id, Vec3::ZERO);
        let before = self[id].mode;
        if self[id].is_striding() && matches!(before, Mode::Falling | Mode::Swimming) {
            self[id].mode = Mode::Walking;
        }
        self.settle(id);
        if self[id].mode != before {
            self.emit(id, super::EventKind::ModeChanged, super::Detail::Modes(self[id].mode, before));
        }
        Ok(())
    }

    pub(super) fn actor_or_problem(
        &mut self,
        id: EntityId,
        action: &str,
    ) -> Result<&mut super::entity::Actor, Problem> {
        if self[id].actor.is_none() {
            return Err(Problem::new(
                format!("{} cannot {action}", self.describe(id)),
                "only a body or a character can",
            ));
        }
        Ok(self[id].actor_mut())
    }
}
