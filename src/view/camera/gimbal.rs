//! The follow camera's sense of up. It trails the player's on a spring, and is all rotations, so it has no poles.

use crate::geometry::{Quat, Vec3, frame};

/// Up turning slower than this, in radians a second, is a walk round a planet rather than a change of gravity.
const GENTLE: f32 = 2.0;
/// How much of such a turn is followed with no lag. With none, the camera would sink behind the horizon of a small
/// planet; with all of it, the camera would swing on when the player stops.
const LEAD: f32 = 0.7;

#[derive(Clone, Copy)]
pub struct Gimbal {
    /// The player's up and heading, as last told.
    up: Vec3,
    heading: Vec3,
    /// Takes the player's frame to the camera's.
    lag: Quat,
    /// In radians a second, about world axes.
    spin: Vec3,
}

impl Gimbal {
    pub fn new(up: Vec3, heading: Vec3) -> Self {
        Self { up, heading, lag: Quat::IDENTITY, spin: Vec3::ZERO }
    }

    /// `ease` is about how long it takes to follow, in seconds.
    pub fn step(&mut self, up: Vec3, heading: Vec3, ease: f32, dt: f32) {
        // An exact reversal is taken about the axis that also brings the old heading to the new.
        let axis = (std::mem::replace(&mut self.heading, heading) + heading).normalize_or(heading.cross(up));
        let swing = frame::turn_toward(self.up, up, f32::MAX, axis);
        let rate = frame::scaled_axis(swing) / dt;
        let lead = if rate.length() < GENTLE { rate * LEAD } else { Vec3::ZERO };
        let lag = self.lag * swing.inverse();
        // A critically damped spring, stepped implicitly so that no stiffness can make it ring.
        let stiffness = 2.5 / ease.max(1e-4);
        let pull = lead * (2.0 * stiffness) - frame::scaled_axis(lag) * (stiffness * stiffness);
        self.spin = (self.spin + pull * dt) / (1.0 + stiffness * dt).powi(2);
        (self.up, self.lag) = (up, (Quat::from_scaled_axis(self.spin * dt) * lag).normalize());
    }

    /// The camera's level frame. A turn of `heading` about up passes straight through.
    pub fn frame(&self, heading: Vec3) -> Quat {
        self.lag * frame::standing(self.up, frame::level(heading, self.up))
    }
}
