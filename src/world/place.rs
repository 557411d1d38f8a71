//! Parents, frames and teleports.

use super::component::{Move, Riders};
use super::{Entity, World};
use crate::diagnostic::Problem;
use crate::geometry::{Pose, Quat, Vec3};
use crate::id::EntityId;
use crate::level::{DEEPEST, Mode};
use crate::physics::{Object, Relation};

/// A script that moves a platform by less than this, in metres, is animating it, and its riders come along.
pub(super) const NUDGE: f32 = 0.5;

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

    /// Its pose in its parent's frame, if it is not free.
    pub(super) fn local_pose(&self, entity: &Entity) -> Pose {
        self.offset_from_home(entity).filter(|_| !entity.is_free()).map_or(entity.home, |offset| entity.home * offset)
    }

    pub(super) fn pose_at_home(&self, id: EntityId) -> Pose {
        let entity = &self[id];
        self.in_frame(entity.parent.filter(|_| entity.is_attached), self.local_pose(entity))
    }

    /// Changes its home so that it stays where it is now.
    pub(super) fn rehome(&mut self, id: EntityId) {
        self.rehome_at(id, self.pose(id));
    }

    pub(super) fn rehome_at(&mut self, id: EntityId, pose: Pose) {
        let entity = &self[id];
        let local = if entity.is_attached { self.frame_of(id).inv_mul(&pose) } else { pose };
        self[id].home = self.offset_from_home(entity).map_or(local, |offset| local * offset.inverse());
    }

    pub(super) fn put_home(&mut self, id: EntityId, riders: Riders) {
        self.jump_to(id, self.pose_at_home(id), riders);
    }

    pub(super) fn attach(&mut self, id: EntityId, parent: EntityId) {
        self.entities.attach(id, parent);
        self.note_what_is_carried(parent);
    }

    pub(super) fn detach(&mut self, id: EntityId) {
        if let Some(parent) = self.entities.detach(id) {
            self.note_what_is_carried(parent);
        }
    }

    /// Refuses to put `child` under `parent` if that makes a cycle or too long a chain.
    pub(super) fn check_depth(&self, parent: EntityId, child: Option<EntityId>) -> Result<(), Problem> {
        let mut above = self.entities.ancestors(parent).enumerate();
        match above.find(|(depth, id)| *depth + 1 >= DEEPEST || Some(*id) == child) {
            None => Ok(()),
            Some((_, id)) if Some(id) == child => {
                Err(Problem::new("this would make an entity its own parent", "detach the other one first"))
            }
            Some(_) => Err(Problem::new(format!("parents nest at most {DEEPEST} deep"), "attach it higher up")),
        }
    }

    /// Changes its parent without moving it.
    pub(super) fn set_parent(&mut self, id: EntityId, parent: Option<EntityId>) -> Result<(), Problem> {
        if let Some(parent) = parent {
            if !self[id].is_at_home() {
                return Err(Problem::new(
                    "an entity that moves by itself cannot be attached",
                    "first set its `mode` to \"still\"",
                ));
            }
            self.check_depth(parent, Some(id))?;
            if self.entities.ancestors(parent).count() + self.entities.height_below(id) > DEEPEST {
                return Err(Problem::new(format!("parents nest at most {DEEPEST} deep"), "attach it higher up"));
            }
        }
        self.detach(id);
        self[id].parent = None;
        if let Some(parent) = parent {
            self.attach(id, parent);
        }
        self.rehome(id);
        self.refresh(id);
        Ok(())
    }

    /// Velocity and magnet are kept, the base is left, and nothing on the way is touched.
    pub fn set_position(&mut self, id: EntityId, position: Vec3) {
        self.note_scripted_move(id, true);
        self.teleport(id, Pose::from_parts(position, self.pose(id).rotation), Riders::CarriedIfNear);
    }

    /// Moves it at once, as far as walls allow, and returns how far that was.
    pub fn move_by(&mut self, id: EntityId, offset: Vec3) -> Vec3 {
        let start = self.pose(id).translation;
        if self[id].is_striding() {
            self.shift_character(id, offset);
        } else {
            let own = &self.physics[id];
            let blocks = |other: &Object| match own.traits.is_actor {
                true => own.relation(other) == Relation::Block,
                false => !other.traits.is_actor && self.entities.ancestors(other.id).all(|above| above != id),
            };
            self.set_position(id, start + self.physics.sweep_shape(own, offset, blocks));
        }
        self.pose(id).translation - start
    }

    pub fn set_rotation(&mut self, id: EntityId, rotation: Quat) {
        self.note_scripted_move(id, false);
        self.tweens.forget_angles(id);
        let footing = self.walker(id).and_then(|walker| walker.footing);
        self.face_as(id, rotation);
        let pose = Pose::from_parts(self.pose(id).translation, rotation);
        match footing {
            Some(_) => self.jump_to(id, pose, Riders::CarriedIfNear),
            None => self.teleport(id, pose, Riders::CarriedIfNear),
        }
    }

    pub(super) fn teleport(&mut self, id: EntityId, pose: Pose, riders: Riders) {
        let entity = &mut self[id];
        entity.untouched_since = None;
        if !entity.is_free() {
            self.rehome_at(id, pose);
        } else if entity.is_striding() {
            self.leave_base(id);
        }
        self.jump_to(id, pose, riders);
    }

    pub(super) fn jump_to(&mut self, id: EntityId, pose: Pose, riders: Riders) {
        let before = self.pose(id);
        self.jump_alone(id, pose, riders);
        self.bring_cargo(id, before, riders);
    }

    /// Takes its characters and what is attached along, but no bodies.
    pub(super) fn jump_alone(&mut self, id: EntityId, pose: Pose, riders: Riders) {
        self.physics.teleport(id, pose);
        self.report_move(id, Move::Teleported(riders));
        for index in 0..self[id].attached.len() {
            self.put_home(self[id].attached[index], riders);
        }
    }

    /// Moves an entity over this tick to where its parent, path and spin put it.
    pub(super) fn drive_home(&mut self, id: EntityId) {
        self.drive(id, self.pose_at_home(id));
    }

    pub(super) fn drive(&mut self, id: EntityId, pose: Pose) {
        self.physics.drive(id, pose);
        self.follow_up(id);
    }

    /// Brings along all that is attached to an entity that has moved in this tick, or is otherwise part of it.
    pub(super) fn follow_up(&mut self, id: EntityId) {
        self.report_move(id, Move::Driven);
        for index in 0..self[id].attached.len() {
            self.drive_home(self[id].attached[index]);
        }
    }

    pub fn velocity(&self, id: EntityId) -> Vec3 {
        Some(self.movers.drift(id)).filter(|drift| *drift != Vec3::ZERO).unwrap_or(self.physics[id].velocity)
    }

    /// Has no effect on what a path, a spin or an owner moves.
    pub fn set_velocity(&mut self, id: EntityId, velocity: Vec3) {
        let entity = &mut self[id];
        entity.untouched_since = None;
        if entity.is_striding() {
            self.launch(id, velocity);
        } else if entity.is_free() {
            self.cargo.fresh.set(id, false);
            self.physics.set_velocity(id, velocity);
        } else if entity.mode == Mode::Still {
            let was_driver = self.is_driver(&self[id]);
            self.movers.set_drift(id, velocity);
            if self.is_driver(&self[id]) != was_driver {
                self.refresh(id);
            }
        }
    }
}
