//! A camera that flies where it is steered, through anything, and that the editor can orbit and zoom.

use crate::geometry::{Quat, Vec3, frame};
use crate::render::Camera;

/// In metres a second. It gains as much again for each second that it keeps moving, up to `FASTEST`.
const SPEED: f32 = 10.0;
const FASTEST: f32 = 80.0;
/// How long it takes to glide to something that is framed.
const GLIDE_SECONDS: f32 = 0.25;
/// What is framed fills about this share of the picture's height.
const FRAMED: f32 = 0.4;

pub struct Free {
    pub camera: Camera,
    /// What it turns about: the up that it had when it was set free, or that of what it last orbited.
    up: Vec3,
    speed: f32,
    /// The editor has it, so the game's controls go on playing the game.
    is_borrowed: bool,
    /// The editor's own steering, while the right button is held.
    steering: Option<Vec3>,
    /// Where it is gliding to, and the seconds left.
    glide: Option<(Camera, f32)>,
}

impl Free {
    pub fn new(camera: Camera) -> Self {
        let (right, own_up) = (camera.rotation * Vec3::X, camera.rotation * Vec3::Y);
        // Where the world's up fits the picture it is the one that people expect.
        let up = if right.y.abs() < 0.01 && own_up.y > 0.0 { Vec3::Y } else { own_up };
        Self { camera, up, speed: SPEED, is_borrowed: false, steering: None, glide: None }
    }

    pub fn borrowed(camera: Camera) -> Self {
        Self { is_borrowed: true, ..Self::new(camera) }
    }

    pub fn with_up(self, up: Vec3) -> Self {
        Self { up, ..self }
    }

    pub fn is_borrowed(&self) -> bool {
        self.is_borrowed
    }

    /// Whether the keys that move the player are moving this instead.
    pub fn has_controls(&self) -> bool {
        !self.is_borrowed || self.steering.is_some()
    }

    pub fn steer(&mut self, steering: Option<Vec3>) {
        self.steering = if self.is_borrowed { steering } else { None };
    }

    /// `steering` is right, up and forward. `look` is in degrees, to the right and upward.
    pub fn fly(&mut self, steering: Vec3, look: [f32; 2], dt: f32) {
        let steering = if self.is_borrowed { self.steering.unwrap_or_default() } else { steering };
        let Camera { position, rotation, .. } = &mut self.camera;
        if let Some((goal, left)) = self.glide.take() {
            let share = (dt / left).min(1.0);
            (*position, *rotation) = (position.lerp(goal.position, share), rotation.slerp(goal.rotation, share));
            self.glide = (share < 1.0).then_some((goal, left - dt));
        }
        let from_up = frame::angle_between(self.up, *rotation * Vec3::NEG_Z).to_degrees();
        let tilt = look[1].clamp((from_up - 179.0).min(0.0), (from_up - 1.0).max(0.0));
        let turn = Quat::from_axis_angle(self.up, -look[0].to_radians());
        *rotation = (turn * *rotation * Quat::from_rotation_x(tilt.to_radians())).normalize();
        self.speed = if steering == Vec3::ZERO { SPEED } else { (self.speed + SPEED * dt).min(FASTEST) };
        *position += (*rotation * Vec3::new(steering.x, 0.0, -steering.z) + self.up * steering.y) * (self.speed * dt);
    }

    pub fn shift(&mut self, by: Vec3) {
        (self.camera.position, self.glide) = (self.camera.position + by, None);
    }

    fn swing(&mut self, about: Vec3, turn: Quat) {
        let Camera { position, rotation, .. } = &mut self.camera;
        (*position, *rotation) = (about + turn * (*position - about), (turn * *rotation).normalize());
        self.glide = None;
    }

    /// By degrees to the right and downward, as a drag goes. With no `up` it rolls any way, over any pole.
    pub fn orbit(&mut self, about: Vec3, up: Option<Vec3>, [right, down]: [f32; 2]) {
        let [side, own_up, back] = Vec3::AXES.map(|axis| self.camera.rotation * axis);
        let from_up = up.map_or(90.0, |up| frame::angle_between(up, back).to_degrees());
        let tilt = down.clamp((from_up - 175.0).min(0.0), (from_up - 5.0).max(0.0));
        // It comes level with that up bit by bit, as it is dragged.
        let most_roll = (right.abs() + down.abs()).to_radians();
        let roll = up.map_or(Quat::IDENTITY, |up| frame::turn_toward(own_up, frame::level(up, back), most_roll, back));
        let turn = Quat::from_axis_angle(up.unwrap_or(own_up), -right.to_radians());
        self.swing(about, turn * Quat::from_axis_angle(side, -tilt.to_radians()) * roll);
        self.up = up.unwrap_or(self.camera.rotation * Vec3::Y);
    }

    /// Round a planet, toward a point on its edge.
    pub fn go_round(&mut self, middle: Vec3, edge: Vec3, degrees: f32) {
        let [from, to] = [self.camera.position, edge].map(|point| (point - middle).normalize_or(Vec3::Y));
        let turn = frame::turn_toward(from, to, degrees.to_radians(), self.up);
        self.swing(middle, turn);
        self.up = turn * self.up;
    }

    /// Glides to where a ball is well in view: from somewhat above, if it has an `up`.
    pub fn frame(&mut self, middle: Vec3, radius: f32, up: Option<Vec3>) {
        let (mut back, own_up) = (self.camera.rotation * Vec3::Z, self.camera.rotation * Vec3::Y);
        if let Some(up) = up {
            let height = back.dot(up).clamp(0.4, 0.85);
            back = frame::level(back - own_up * 0.01, up) * (1.0 - height * height).sqrt() + up * height;
        }
        self.up = up.unwrap_or(own_up);
        let distance = radius / (FRAMED * (self.camera.fov.to_radians() / 2.0).tan());
        let goal = Camera { fov: self.camera.fov, ..Camera::looking_at(middle + back * distance, middle, self.up) };
        self.glide = Some((goal, GLIDE_SECONDS));
    }
}
