//! Puts gravity, water and steering on bodies, and turns their collisions into events.

use super::World;
use super::events::{Detail, EventKind};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Mode;
use crate::movement::Surroundings;
use crate::movement::rolling::{self, Ball, Effort};
use crate::physics::{Bump, Contact, Role};

/// A sleeper wakes when its gravity changes by more than this share, plus this many m/s².
const NOTICEABLE: (f32, f32) = (0.005, 0.001);

impl World {
    pub(super) fn pull_body(&mut self, id: EntityId, surroundings: &Surroundings) {
        let Surroundings { gravity, wind, water } = *surroundings;
        let (object, dt) = (&self.physics[id], self.dt());
        let felt = gravity * water.map_or(1.0, |water| 1.0 - water.water.buoyancy * water.share) + wind;
        let mut acceleration =
            water.map_or(gravity, |water| (water.drift(object.velocity, gravity, dt) - object.velocity) / dt) + wind;
        let mut torque = water.map_or(Vec3::ZERO, |water| {
            let inertia = self.physics.inertia(id, object.angular.normalize_or_zero());
            -object.angular * inertia * (water.water.drag * water.share).min(0.5 / dt)
        });
        if object.is_asleep() {
            let before = self[id].actor().felt;
            if felt.distance(before) <= before.length() * NOTICEABLE.0 + NOTICEABLE.1 {
                return;
            }
            self.physics.wake(id);
        }
        let entity = &mut self[id];
        entity.actor_mut().felt = felt;
        if entity.mode != Mode::Falling || entity.def.player {
            let effort = self.steer_body(id, surroundings);
            acceleration = effort.acceleration + if self[id].mode == Mode::Flying { wind } else { acceleration };
            torque += effort.torque;
            if let Some(velocity) = effort.jump {
                self.physics.set_velocity(id, velocity);
                self.jumped(id);
            }
        }
        self.physics.accelerate(id, acceleration, torque);
    }

    fn steer_body(&mut self, id: EntityId, surroundings: &Surroundings) -> Effort {
        let (dt, settings, mode) = (self.dt(), self[id].def.body.unwrap_or_default(), self[id].mode);
        let vertical = surroundings.vertical().unwrap_or(self[id].actor().pilot.up);
        let intent = self.intent(id, vertical);
        let pilot = &mut self.entities[id.index()].as_mut().expect("a live entity").actor_mut().pilot;
        rolling::align(pilot, vertical, dt);
        let ball = Ball { physics: &self.physics, id, settings: &settings, vertical, dt };
        match mode {
            Mode::Rolling => ball.roll(pilot, &intent),
            Mode::Flying => ball.fly(&intent),
            _ => Effort::default(),
        }
    }

    pub(super) fn wake_steered_bodies(&mut self) {
        for index in 0..self.groups.balls.len() {
            let id = self.groups.balls[index];
            let pilot = &self[id].actor().pilot;
            if pilot.jump_asked.is_some() || self.intent(id, pilot.up).through_space != Vec3::ZERO {
                self.physics.wake(id);
            }
        }
    }

    fn vertical_of_body(&self, id: EntityId) -> Vec3 {
        -self[id].actor().felt.normalize_or_zero()
    }

    /// What a character stands on, or a body rests on.
    pub fn base(&self, id: EntityId) -> Option<EntityId> {
        match self[id].is_simulated() {
            true => rolling::floor(&self.physics, id, self.vertical_of_body(id)).map(|floor| floor.other),
            false => self.physics[id].base,
        }
    }

    pub(super) fn report_bumps(&mut self) {
        let mut bumps = std::mem::take(&mut self.physics.bumps);
        for Bump { id, contact } in bumps.drain(..) {
            for (id, contact) in
                [(id, contact), (contact.other, Contact { other: id, normal: -contact.normal, ..contact })]
            {
                self.emit(id, EventKind::Bump, Detail::Contact(contact));
                if self.physics.get(id).is_some_and(|object| object.traits.role == Role::Body) {
                    self.report_arrival(id, contact);
                }
            }
        }
        self.physics.bumps = bumps;
    }

    fn report_arrival(&mut self, id: EntityId, contact: Contact) {
        let vertical = self.vertical_of_body(id);
        if contact.normal.dot(vertical) < rolling::FLOOR {
            return self.emit(id, EventKind::HitWall, Detail::Contact(contact));
        }
        // Rolling from one tile to the next is no landing, and coming down on two at once is one.
        if self.physics.is_first_floor(id, contact.other, |normal| normal.dot(vertical) >= rolling::FLOOR) {
            self.emit(id, EventKind::Landed, Detail::Contact(contact));
        }
    }
}
