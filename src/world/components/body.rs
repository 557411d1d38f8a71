//! Puts gravity, water and steering on bodies, and turns their collisions into events.

use super::prelude::*;
use crate::movement::Surroundings;
use crate::movement::rolling::{self, Ball, Effort};
use crate::physics::{Bump, Contact, Role};

/// A sleeper wakes when its gravity changes by more than this share, plus this many m/s².
const NOTICEABLE: (f32, f32) = (0.005, 0.001);

/// Their motion is kept in `Physics`.
#[derive(Clone, Default)]
pub struct Bodies {
    /// Those that input or a script steers, or that the camera follows.
    pub(in crate::world) steered: Group,
}

impl Component for Bodies {
    fn sync(world: &mut World, change: &Transition) {
        let entity = &world.entities[change.id];
        let is_steered = entity.is_simulated() && (entity.mode != Mode::Falling || entity.def.player);
        world.bodies.steered.set(change.id, change.new.is_some() && is_steered);
    }

    fn step(world: &mut World, phase: Phase) {
        match phase {
            Phase::Wake => world.wake_steered_bodies(),
            Phase::Pull => {
                let sensed = std::mem::take(&mut world.actors.sensed);
                for sensed in sensed.iter() {
                    if world.physics[sensed.id].traits.role == Role::Body {
                        world.pull_body(sensed.id, &sensed.surroundings);
                    }
                }
                world.actors.sensed = sensed;
            }
            Phase::Bodies => world.physics.step(&mut world.vicinity),
            Phase::Report => world.report_bumps(),
            _ => {}
        }
    }

    fn digest(&self, _: &mut Hashes) {
        let Self { steered: _ } = self;
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.steered.unshared_bytes(&other.steered)
    }
}

impl World {
    fn pull_body(&mut self, id: EntityId, surroundings: &Surroundings) {
        let Surroundings { gravity, wind, water, source: _ } = *surroundings;
        let (object, dt) = (&self.physics[id], self.dt());
        let felt = gravity * water.map_or(1.0, |water| 1.0 - water.water.buoyancy * water.share) + wind;
        let mut acceleration = water.map_or(gravity, |water| water.acceleration(object.velocity, gravity, dt)) + wind;
        let mut torque = water.map_or(Vec3::ZERO, |water| {
            let inertia = self.physics.inertia(id, object.angular.normalize_or_zero());
            -object.angular * inertia * (water.water.drag * water.share).min(0.5 / dt)
                + self.righting_torque(id, &water, gravity)
        });
        if object.is_asleep() {
            let before = self.actors[id].felt;
            if felt.distance(before) <= before.length() * NOTICEABLE.0 + NOTICEABLE.1 {
                return;
            }
            self.physics.wake(id);
        }
        self.actors[id].felt = felt;
        let entity = &self[id];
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
        let vertical = surroundings.vertical().unwrap_or(self.actors[id].pilot.up);
        self.keep_course(id, self.actors[id].pilot.up, surroundings);
        let intent = self.intent(id, vertical);
        let pilot = &mut self.actors[id].pilot;
        rolling::align(pilot, vertical, dt);
        let ball = Ball { physics: &self.physics, id, settings: &settings, vertical, dt };
        match mode {
            Mode::Rolling => ball.roll(pilot, &intent),
            Mode::Flying => ball.fly(&intent),
            _ => Effort::default(),
        }
    }

    fn wake_steered_bodies(&mut self) {
        for id in self.bodies.steered.members() {
            let pilot = &self.actors[id].pilot;
            if pilot.jump_asked.is_some() || self.intent(id, pilot.up).through_space != Vec3::ZERO {
                self.physics.wake(id);
            }
        }
    }

    pub(in crate::world) fn vertical_of_body(&self, id: EntityId) -> Vec3 {
        -self.actors[id].felt.normalize_or_zero()
    }

    /// What a character stands on, or a body rests on.
    pub fn base(&self, id: EntityId) -> Option<EntityId> {
        match self[id].is_simulated() {
            true => rolling::floor(&self.physics, id, self.vertical_of_body(id)).map(|floor| floor.other),
            false => self.physics[id].base,
        }
    }

    fn report_bumps(&mut self) {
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
