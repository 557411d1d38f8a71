//! Swimming: floating, diving, and getting out.

use super::footing::Ground;
use super::stride::Stride;
use super::surroundings::Immersion;
use crate::geometry::Vec3;

/// Swimming upward stops at this share of full immersion, with the centre just under the surface.
const TREADING: f32 = 0.4;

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
