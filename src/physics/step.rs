//! One step of the rigid bodies.

use super::hooks::{Hooks, PairLog};
use super::queries::collider_of;
use super::{Physics, Role, Vicinity};
use crate::geometry::Vec3;
use crate::threads::with_threads;

/// With fewer awake bodies than this, handing work to other threads costs more than it saves.
const WORTH_THREADS: usize = 2000;

impl Physics {
    pub fn step(&mut self, scratch: &mut Vicinity) {
        if !self.rapier.is_running {
            return;
        }
        for index in 0..self.moving.len() {
            let object = &self.objects[self.moving[index] as usize];
            self.rapier.aim(object);
            if object.traits.role == Role::Mover {
                let only_spins = object.velocity == Vec3::ZERO && collider_of(object).as_ball().is_some();
                if let Some(collider) = object.collider
                    && !only_spins
                {
                    self.rapier.keep_contacts_fresh(collider);
                }
                self.wake_cargo(self.moving[index]);
            }
        }
        for conveyor in self.conveyors.members() {
            self.wake_cargo(conveyor.slot);
        }
        self.prepare_joints();
        let unloaded = self.load_bodies();
        let dt = self.dt;
        self.admit_near_bodies(|body| body.velocity * dt, |_, _| {});
        let hooks = Hooks { objects: &self.objects, obstacles: &self.obstacles };
        let log = PairLog::new(std::mem::take(&mut self.meetings.changes));
        let world = &mut self.rapier.world;
        with_threads(self.awake.len() >= WORTH_THREADS, || world.step(&hooks, &log));
        self.meetings.changes = log.into_changes();
        self.rapier.free_indices();
        self.unload_bodies(&unloaded);
        self.read_back();
        self.break_joints();
        self.hold_cargo();
        self.undo_crossings(scratch);
        self.support_spinning_balls(scratch);
        self.update_meetings();
    }

    fn read_back(&mut self) {
        let world = &self.rapier.world;
        if self.awake.len() < self.body_count {
            for body in world.active_bodies().filter(|body| body.is_dynamic()) {
                if !std::mem::replace(&mut self.objects[body.user_data as usize].is_awake, true) {
                    self.awake.push(body.user_data as u32);
                }
            }
        }
        let mut awake = std::mem::take(&mut self.awake);
        awake.retain(|&slot| {
            let object = &mut self.objects[slot as usize];
            let Some(body) = object.body.map(|handle| &self.rapier.world.bodies[handle]) else { return true };
            // A body stays listed for its last tick of motion, so that what it carries catches up.
            object.is_awake = !body.is_sleeping() || object.pose != *body.position();
            (object.previous, object.pose) = (object.pose, *body.position());
            (object.velocity, object.angular) = (body.linvel(), body.angvel());
            if object.traits.is_sensor() {
                self.sensors.set(slot, object.swept_bounds());
            }
            object.is_awake
        });
        self.awake = awake;
    }
}
