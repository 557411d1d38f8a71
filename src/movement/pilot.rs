//! The frame in which something is steered, and what it is being asked to do.

use crate::digest::Digest;
use crate::geometry::{Quat, Vec3, frame};

/// Looking straight up or down would leave no forward.
const STEEPEST_LOOK: f32 = 1.45;

/// What input or a script asks for in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// Across the ground, up to 1 long.
    pub along_ground: Vec3,
    /// For swimming and flying, up to 1 long.
    pub through_space: Vec3,
    pub jump_held: bool,
    pub crouch: bool,
}

impl Intent {
    pub fn crouching_if(self, is_told_to: bool) -> Self {
        Self { crouch: self.crouch || is_told_to, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Pilot {
    pub up: Vec3,
    /// Where the stick's forward points, across `up`.
    pub heading: Vec3,
    /// How far the player has looked up, in radians.
    pub pitch: f32,
    /// A script's steering, in world axes. It overrides the stick.
    pub steering: Vec3,
    /// How long ago a jump was asked for, until it is used or too old.
    pub jump_asked: Option<f32>,
    /// A script's jump has no button to let go of.
    pub jump_is_full: bool,
    pub is_told_to_crouch: bool,
    /// Time since it last stood on something, or `MAX` once it has jumped.
    pub airborne_for: f32,
}

impl Pilot {
    pub fn new(rotation: Quat) -> Self {
        let (up, heading) = (rotation * Vec3::Y, rotation * Vec3::NEG_Z);
        Self {
            up,
            heading,
            pitch: 0.0,
            steering: Vec3::ZERO,
            jump_asked: None,
            jump_is_full: false,
            is_told_to_crouch: false,
            airborne_for: f32::MAX,
        }
    }

    /// Carries the heading along with up, which is what keeps the poles ordinary.
    pub fn turn(&mut self, turn: Quat) {
        if turn != Quat::IDENTITY {
            self.up = (turn * self.up).normalize();
            self.heading = frame::level(turn * self.heading, self.up);
        }
    }

    /// Positive `right` turns to the right, and positive `up` looks up, in radians.
    pub fn look(&mut self, right: f32, up: f32) {
        self.heading = frame::level(Quat::from_axis_angle(self.up, -right) * self.heading, self.up);
        self.pitch = (self.pitch + up).clamp(-STEEPEST_LOOK, STEEPEST_LOOK);
    }

    pub fn ask_jump(&mut self, is_full: bool) {
        (self.jump_asked, self.jump_is_full) = (Some(0.0), is_full);
    }

    /// Ages the request to jump, after a tick in which it was not used.
    pub fn age_jump(&mut self, dt: f32, buffer: f32) {
        self.jump_asked = self.jump_asked.map(|age| age + dt).filter(|age| *age <= buffer + 1e-5);
    }

    /// `vertical` is where up is turning to. Steering already follows it, so that a corner can be taken at speed.
    pub fn intent(&self, vertical: Vec3, stick: [f32; 2], jump_held: bool, crouch: bool) -> Intent {
        if self.steering != Vec3::ZERO {
            let flat = frame::flatten(self.steering, vertical);
            let along_ground =
                if flat.length() > 1e-3 { flat.normalize() * self.steering.length() } else { Vec3::ZERO };
            return Intent { along_ground, through_space: self.steering, jump_held, crouch };
        }
        let rise = vertical * (f32::from(jump_held) - f32::from(crouch));
        if stick == [0.0; 2] {
            return Intent { along_ground: Vec3::ZERO, through_space: rise, jump_held, crouch };
        }
        let forward =
            frame::level(frame::turn_toward(self.up, vertical, f32::MAX, self.heading) * self.heading, vertical);
        let sideways = forward.cross(vertical) * stick[0];
        let (sin, cos) = libm::sincosf(self.pitch);
        Intent {
            along_ground: (sideways + forward * stick[1]).clamp_length_max(1.0),
            through_space: (sideways + (forward * cos + vertical * sin) * stick[1] + rise).clamp_length_max(1.0),
            jump_held,
            crouch,
        }
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self { up, heading, pitch, steering, jump_asked, jump_is_full, is_told_to_crouch, airborne_for } = *self;
        digest.vector(up).vector(heading).number(pitch).vector(steering).number(jump_asked.unwrap_or(-1.0));
        digest.flag(jump_is_full).flag(is_told_to_crouch).number(airborne_for);
    }
}
