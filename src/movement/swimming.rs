//! Swimming: floating, diving, and getting out.

use super::ground::Ground;
use super::stride::Stride;
use crate::geometry::Vec3;
use crate::level::Water;

/// Extra drag on bobbing at the surface, in 1/s, so that it dies away.
pub const SURFACE_DRAG: f32 = 8.0;
/// Swimming upward stops at this share of full immersion, with the centre just under the surface.
const TREADING: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
pub struct Immersion {
    pub water: Water,
    /// The entity whose water it is.
    pub pool: crate::id::EntityId,
    /// 1 when submerged, falling to 0 at the surface.
    pub share: f32,
    /// Whether the top of the thing is above the surface.
    pub is_top_out: bool,
    /// Of the water itself.
    pub velocity: Vec3,
}

impl Immersion {
    /// A character's buoyancy fades over this much depth of its centre, in metres, so it floats with its head out.
    pub const CHARACTER_BAND: f32 = 0.35;

    /// What acts on a body. Drag leaves a steady push as it is, so a raft bears a rider as buoyancy says.
    pub fn acceleration(&self, velocity: Vec3, gravity: Vec3, dt: f32) -> Vec3 {
        let (own, down) = (velocity - self.velocity, gravity.normalize_or_zero());
        let drag = self.water.drag * self.share.max(0.5);
        let bobbing = drag + if self.share < 1.0 { SURFACE_DRAG * self.share } else { 0.0 };
        let along = gravity * (1.0 - self.water.buoyancy * self.share) - down * own.dot(down) * bobbing;
        // More drag than would stop it in a tick would overshoot.
        along / (bobbing * dt).max(1.0) - crate::geometry::frame::flatten(own, down) * drag.min(1.0 / dt)
    }

    /// A swimmer's velocity after `dt` under `gravity`. Drag is implicit, so no amount of it overshoots.
    fn drift(&self, velocity: Vec3, gravity: Vec3, dt: f32) -> Vec3 {
        let accelerated = velocity - self.velocity + gravity * (1.0 - self.water.buoyancy * self.share) * dt;
        let mut own = accelerated / (1.0 + self.water.drag * self.share.max(0.5) * dt);
        if self.share < 1.0 {
            let vertical = gravity.normalize_or_zero();
            let drag = SURFACE_DRAG * self.share * dt;
            own -= vertical * own.dot(vertical) * (drag / (1.0 + drag));
        }
        self.velocity + own
    }
}

impl Stride<'_> {
    pub fn swim(&mut self, water: Immersion) -> Option<Ground> {
        let (vertical, gravity) = (self.walker.vertical, self.surroundings.gravity);
        let is_at_surface = water.is_top_out;
        self.walker.launch = water.velocity;
        if is_at_surface && let Some(jump) = self.take_jump() {
            self.velocity = self.flatten(self.velocity) + jump;
            self.pilot.jump_is_full = true;
        }
        self.walker.is_rising &= self.velocity.dot(vertical) > 0.0;
        if self.walker.is_rising {
            self.velocity += gravity * self.dt;
        } else {
            self.velocity = water.drift(self.velocity + self.surroundings.wind * self.dt, gravity, self.dt);
            self.stroke(water);
        }
        let walls = self.outcome.contacts.len();
        self.slide(self.velocity * self.dt, false);
        if is_at_surface && !self.walker.is_rising && self.outcome.contacts.len() > walls {
            self.climb_out();
        }
        None
    }

    fn stroke(&mut self, water: Immersion) {
        let (wish, vertical) = (self.intent.through_space, self.walker.vertical);
        let Some(direction) = wish.try_normalize() else { return };
        let lacking = self.settings.swim_speed * wish.length() - (self.velocity - water.velocity).dot(direction);
        self.velocity += direction * lacking.clamp(0.0, self.settings.acceleration * self.dt);
        if water.share < 1.0 && wish.dot(vertical) > 0.0 {
            let most = self.settings.swim_speed * (water.share - TREADING);
            self.velocity -= vertical * ((self.velocity - water.velocity).dot(vertical) - most).max(0.0);
        }
    }

    /// Hops onto a bank that it is swimming into, if there is room above it.
    fn climb_out(&mut self) {
        let (start, vertical) = (self.position, self.walker.vertical);
        let Some(forward) = self.intent.along_ground.try_normalize() else { return };
        let is_bank = |normal: Vec3| !self.is_walkable(normal) && normal.dot(forward) < -0.5;
        if !self.outcome.contacts.iter().any(|contact| is_bank(contact.normal)) {
            return;
        }
        let rise = self.settings.height + self.settings.step_height;
        let has_room =
            self.advance(vertical * rise).is_none() && self.advance(forward * self.settings.radius / 2.0).is_none();
        self.position = start;
        if has_room {
            let speed = (2.0 * self.surroundings.gravity.length() * rise).sqrt();
            self.velocity = self.flatten(self.velocity) + vertical * speed;
            (self.walker.is_rising, self.pilot.jump_is_full) = (true, true);
        }
    }
}
