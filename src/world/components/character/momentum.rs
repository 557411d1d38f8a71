//! What characters and bodies do to each other: pushing, weighing and knocking.

use crate::movement::{Outcome, Surroundings};
use crate::physics::{Load, Role};
use crate::world::components::prelude::*;

/// Knees take up a landing at this many m/s², or a hard one in about this many seconds.
const KNEES: (f32, f32) = (50.0, 0.1);
/// In characters.
const TALLEST_STACK: usize = 8;

impl World {
    /// Pushes the bodies that a character leaned on. Returns the speed that it gets back.
    pub(super) fn push_bodies(&mut self, id: EntityId, outcome: &Outcome) -> Vec3 {
        let mut regained = Vec3::ZERO;
        for push in &outcome.pushes {
            let (body, force) = (&self.physics[push.body], self.settings_of(id).push_force);
            let gain = push.direction * push.speed.min(force * self.dt() / body.traits.mass);
            self.physics.set_velocity(push.body, body.velocity + gain);
            // The body stopped it before giving way, so it gets back as much speed as the body took up.
            regained += gain;
        }
        if outcome.ground.is_some() && regained != Vec3::ZERO {
            self.characters[id].walk += regained;
        }
        regained
    }

    /// Puts a character's weight, and the blow of its landing, on the body that it stands on.
    pub(super) fn weigh_on_base(&mut self, id: EntityId, outcome: &Outcome, surroundings: &Surroundings) {
        let Some(ground) = outcome.ground else { return };
        let landing = self.absorb_impact(id);
        let (mut base, mut point) = (&self.physics[ground.other], ground.point);
        // One that it stands on passes the weight down to its own feet.
        for _ in 0..TALLEST_STACK {
            let Some(below) = base.base.filter(|_| base.traits.is_character).and_then(|it| self.physics.get(it)) else {
                break;
            };
            let capsule = self.capsule(base.id);
            point = capsule.centre - self.characters[base.id].vertical * (capsule.half.length() + capsule.radius);
            base = below;
        }
        // What is fixed to a body passes the weight on to it.
        let body = base.traits.carrier.filter(|_| self[base.id].is_attached).unwrap_or(base.id);
        if self.physics.get(body).is_none_or(|body| body.traits.role != Role::Body) {
            return;
        }
        // A body that pulls the character is pulled back as hard.
        let is_the_body = |source| self.get(source).is_some() && self.entities.ancestors(source).any(|it| it == body);
        let settings = self.settings_of(id);
        if settings.weight == 0.0 || self[id].mode == Mode::Spider || surroundings.source.is_some_and(is_the_body) {
            return;
        }
        if !outcome.is_idle || landing != Vec3::ZERO {
            self.physics.wake(body);
        }
        let (mass, pull) = (settings.mass * settings.weight, surroundings.gravity);
        self.physics.loads.push(Load { body, point, mass, pull, landing });
    }

    /// The part of its landing's velocity that its knees pass on in this tick. All at once would topple a stack.
    fn absorb_impact(&mut self, id: EntityId) -> Vec3 {
        let (impact, (least, seconds)) = (self.characters[id].impact, KNEES);
        if impact == 0.0 {
            return Vec3::ZERO;
        }
        let absorbed = impact.min(least.max(impact / seconds) * self.dt());
        self.characters[id].impact -= absorbed;
        -self.characters[id].vertical * absorbed
    }

    /// Wakes the body that a character stands on, because its weight is about to change.
    pub(super) fn wake_base(&mut self, base: Option<EntityId>) {
        if let Some(base) = base.and_then(|base| self.physics.get(base)) {
            let body = base.traits.carrier.filter(|body| self.get(*body).is_some()).unwrap_or(base.id);
            if self.physics[body].is_asleep() {
                self.physics.wake(body);
            }
        }
    }

    /// Gives way to the bodies that have just struck it, unless its feet can hold against them.
    pub(super) fn take_knocks(&mut self, id: EntityId) {
        let (walker, base) = (&self.characters[id], self.physics[id].base);
        for (body, gain) in self.physics.knocks(id, base.map(|_| walker.vertical)) {
            if let Some(base) = base {
                let braking = self.settings_of(id).acceleration * self.physics[base].traits.grip * self.dt();
                if self.characters[id].walk == Vec3::ZERO && gain.length() <= braking {
                    continue;
                }
                self.characters[id].walk += gain;
            }
            for knocked in [id, body] {
                self.physics.set_velocity(knocked, self.physics[knocked].velocity + gain);
            }
        }
    }
}
