//! Falling: an exact arc, steered a little, until it lands.

use super::footing::Ground;
use super::ground::LEANING;
use super::stride::Stride;
use crate::geometry::{Vec3, frame};
use crate::physics::Hit;
use smallvec::SmallVec;

/// No character goes faster, in metres a second.
const TOP_SPEED: f32 = 2000.0;

impl Stride<'_> {
    /// Returns the ground that it lands on.
    pub fn fall(&mut self) -> Option<Ground> {
        let vertical = self.walker.vertical;
        if self.pilot.airborne_for <= self.settings.jump_grace + 1e-5
            && let Some(jump) = self.take_jump()
        {
            let rising = self.walker.launch.dot(vertical).max(0.0);
            self.velocity = self.flatten(self.velocity) + vertical * rising + jump;
        }
        self.steer_in_air();
        self.fly_through_air(Vec3::ZERO)
    }

    fn steer_in_air(&mut self) {
        let wish = self.intent.along_ground;
        let Some(direction) = wish.try_normalize() else { return };
        let own = self.flatten(self.velocity - self.walker.launch);
        // On the way up from a slope its speed is measured up that slope, or it would steer straight back into it.
        let grade = self.walker.uphill.dot(direction).max(0.0);
        let top_speed = self.settings.air_speed * wish.length() / (1.0 + grade * grade).sqrt();
        // Steering the way that it is already going never slows it.
        let target = direction * top_speed.max(own.dot(direction));
        let mut change =
            own.move_towards(target, self.settings.acceleration * self.settings.air_control * self.dt) - own;
        if let Some(outward) = self.walker.steep.and_then(|normal| self.flatten(normal).try_normalize()) {
            change -= outward * change.dot(outward).min(0.0);
        }
        self.velocity += change;
    }

    /// `carried` is the velocity at which a base has already moved it during this tick.
    pub fn fly_through_air(&mut self, carried: Vec3) -> Option<Ground> {
        let vertical = self.walker.vertical;
        let own = self.velocity - self.walker.launch;
        let climb = own.dot(vertical);
        if self.walker.is_rising
            && !self.intent.jump_held
            && !self.pilot.jump_is_full
            && climb > 0.0
            && !self.outcome.has_jumped
        {
            let over_slope = (climb - own.dot(self.walker.uphill).max(0.0)).max(0.0);
            self.velocity -= vertical * over_slope * (1.0 - self.settings.jump_release);
            self.walker.is_rising = false;
        }
        self.walker.is_rising &= climb > 0.0;
        if climb <= 0.0 {
            self.walker.uphill = Vec3::ZERO;
        }
        let before = self.velocity;
        self.velocity += (self.surroundings.gravity + self.surroundings.wind) * self.dt;
        self.velocity = self.velocity.clamp_length_max(TOP_SPEED);
        self.slide((before.midpoint(self.velocity) - carried) * self.dt, true)
    }

    /// Moves freely, sliding along whatever is in the way. With `can_land`, it stops at ground and returns it.
    pub fn slide(&mut self, mut motion: Vec3, can_land: bool) -> Option<Ground> {
        // It aims for where it would have been had no mover pushed it, and so meets that mover like any other surface.
        motion -= std::mem::take(&mut self.walker.pushed);
        let was_steep = self.walker.steep.take();
        let mut walls: SmallVec<[Vec3; 8]> = SmallVec::new();
        for _ in 0..5 {
            let Some(hit) = self.advance(motion) else { break };
            motion *= 1.0 - hit.share;
            if can_land && let Some(ground) = self.landing(&hit) {
                return self.land(ground, motion);
            }
            let relative = self.velocity - hit.velocity;
            self.meet_wall(&hit, relative);
            let normal = if can_land { self.unclimbable(&hit, relative) } else { hit.normal };
            walls.extend([normal, hit.normal]);
            motion = frame::clip(motion, &walls);
            self.velocity = hit.velocity + frame::clip(relative, &walls);
        }
        if was_steep.is_some() && self.walker.steep.is_none() {
            self.walker.steep = if self.walker.walls.is_empty() { None } else { was_steep };
        }
        None
    }

    /// A slope that is too steep acts as an upright wall to whatever would otherwise be thrown up it.
    fn unclimbable(&mut self, hit: &Hit, relative: Vec3) -> Vec3 {
        let vertical = self.walker.vertical;
        if hit.normal.dot(vertical) < 0.01 {
            return hit.normal;
        }
        self.walker.steep = Some(hit.normal);
        let would_climb = frame::flatten(relative, hit.normal).dot(vertical) > relative.dot(vertical).max(0.0);
        self.flatten(hit.normal).try_normalize().filter(|_| would_climb).unwrap_or(hit.normal)
    }

    fn landing(&self, hit: &Hit) -> Option<Ground> {
        let vertical = self.walker.vertical;
        let ground = (hit.normal.dot(vertical) > LEANING).then(|| self.support()).flatten()?;
        let relative = self.velocity - ground.hit.velocity;
        let is_passing = !self.is_walkable(ground.hit.normal) && relative.dot(vertical) > 0.0;
        (!is_passing && !self.is_leaving_brink(&ground, relative)).then_some(ground)
    }

    fn land(&mut self, ground: Ground, remaining: Vec3) -> Option<Ground> {
        self.walker.walk = self.flatten(self.velocity - ground.hit.velocity);
        if self.walker.walk.length() < 1e-3 {
            self.walker.walk = Vec3::ZERO;
        }
        self.walker.is_rising = false;
        self.walker.impact = (ground.hit.velocity - self.velocity).dot(self.walker.vertical).max(0.0);
        let ended_on = self.walk_by(self.flatten(remaining), ground, self.walker.walk + self.belt(&ground));
        self.outcome.has_landed = ended_on.is_some();
        ended_on
    }
}
