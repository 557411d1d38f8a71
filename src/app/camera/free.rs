//! A camera that flies where it is steered, through anything.

use crate::geometry::{Quat, Vec3, frame};
use crate::render::Camera;

/// In metres a second. It gains as much again for each second that it keeps moving, up to `FASTEST`.
const SPEED: f32 = 10.0;
const FASTEST: f32 = 80.0;

pub struct Free {
    pub camera: Camera,
    /// The up that it had when it was set free.
    up: Vec3,
    speed: f32,
}

impl Free {
    pub fn new(camera: Camera) -> Self {
        let (right, own_up) = (camera.rotation * Vec3::X, camera.rotation * Vec3::Y);
        // Where the world's up fits the picture it is the one that people expect.
        let up = if right.y.abs() < 0.01 && own_up.y > 0.0 { Vec3::Y } else { own_up };
        Self { camera, up, speed: SPEED }
    }

    pub fn with_up(self, up: Vec3) -> Self {
        Self { up, ..self }
    }

    /// `steering` is right, up and forward. `look` is in degrees, to the right and upward.
    pub fn fly(&mut self, steering: Vec3, look: [f32; 2], dt: f32) {
        let Camera { position, rotation, .. } = &mut self.camera;
        let from_up = frame::angle_between(self.up, *rotation * Vec3::NEG_Z).to_degrees();
        let tilt = look[1].clamp((from_up - 179.0).min(0.0), (from_up - 1.0).max(0.0));
        let turn = Quat::from_axis_angle(self.up, -look[0].to_radians());
        *rotation = (turn * *rotation * Quat::from_rotation_x(tilt.to_radians())).normalize();
        self.speed = if steering == Vec3::ZERO { SPEED } else { (self.speed + SPEED * dt).min(FASTEST) };
        *position += (*rotation * Vec3::new(steering.x, 0.0, -steering.z) + self.up * steering.y) * (self.speed * dt);
    }
}
