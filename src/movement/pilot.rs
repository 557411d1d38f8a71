//! The frame in which something is steered, and what it is being asked to do.

use super::{Controls, Intent};
use crate::digest::Digest;
use crate::geometry::{Quat, Vec3, frame};

/// Looking straight up or down would leave no forward.
const STEEPEST_LOOK: f32 = 1.45;

/// Up has turned over when it is more than 100° from where it was. This is the cosine.
const OVERTURNED: f32 = -0.17;
/// Only a corner of less than 18° turns up farther than this cosine, so that is taken for a flip wherever it happens.
const REVERSED: f32 = -0.95;
/// An up that stays nearer than this cosine to that of the last tick is only following a curve.
const GRADUAL: f32 = 0.995;

/// An up, and a heading across it.
#[derive(Clone, Copy, Debug)]
pub struct Bearing {
    up: Vec3,
    heading: Vec3,
}

impl Bearing {
    fn tilted_to(self, up: Vec3) -> Self {
        Self { up, heading: frame::level(frame::turn_toward(self.up, up, f32::MAX, self.heading) * self.heading, up) }
    }
}

#[derive(Clone, Debug)]
pub struct Pilot {
    pub up: Vec3,
    /// Where the stick's forward points, across `up`.
    pub heading: Vec3,
    /// What it is turning over to, when that is not simply the shortest way to the new up.
    pub goal: Option<Bearing>,
    /// How far the player has looked up, in radians.
    pub pitch: f32,
    /// A script's steering, in world axes. It overrides the stick.
    pub steering: Vec3,
    /// While it finds its own way: how far past a ledge it may walk, as a share of its radius.
    pub overhang: Option<f32>,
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
            goal: None,
            pitch: 0.0,
            steering: Vec3::ZERO,
            overhang: None,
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
        self.goal.take_if(|goal| goal.up.abs_diff_eq(self.up, 1e-3) && goal.heading.abs_diff_eq(self.heading, 1e-3));
    }

    fn bearing(&self) -> Bearing {
        self.goal.unwrap_or(Bearing { up: self.up, heading: self.heading })
    }

    /// Notes that up is now `vertical`, having been `before` a tick ago. If that turns it over, it will do so about the
    /// way that the stick is held, which so keeps its direction in the world. In a corner it goes on round instead.
    pub fn follow(&mut self, before: Vec3, vertical: Vec3, stick: [f32; 2], is_in_corner: bool) {
        let Bearing { up, heading } = self.bearing();
        let most = if is_in_corner { REVERSED } else { OVERTURNED };
        if up.dot(vertical) >= most || before.dot(vertical) > GRADUAL {
            self.goal = self.goal.map(|goal| goal.tilted_to(vertical));
            return;
        }
        let [right, forward] = glamx::Vec2::from(stick).normalize_or(glamx::Vec2::Y).to_array();
        let course = frame::level(heading * forward + heading.cross(up) * right, vertical);
        self.goal = Some(Bearing { up: vertical, heading: course * forward - course.cross(vertical) * right });
    }

    /// The turn, of at most `most` radians, that takes its up toward `vertical`.
    pub fn turn_toward(&self, vertical: Vec3, most: f32) -> Quat {
        let Some(goal) = self.goal.map(|goal| goal.tilted_to(vertical)) else {
            return frame::turn_toward(self.up, vertical, most, self.heading);
        };
        let whole = frame::standing(goal.up, goal.heading) * frame::standing(self.up, self.heading).inverse();
        Quat::from_scaled_axis(frame::scaled_axis(whole).clamp_length_max(most))
    }

    /// Positive `right` turns to the right, and positive `up` looks up, in radians.
    pub fn look(&mut self, right: f32, up: f32) {
        self.heading = frame::level(Quat::from_axis_angle(self.up, -right) * self.heading, self.up);
        if let Some(goal) = &mut self.goal {
            goal.heading = Quat::from_axis_angle(goal.up, -right) * goal.heading;
        }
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
    pub fn intent(&self, vertical: Vec3, controls: &Controls) -> Intent {
        let Controls { stick, jump_held, crouch, view, plane } = *controls;
        let rise = vertical * (f32::from(jump_held) - f32::from(crouch));
        let (along_ground, through_space) = if self.steering != Vec3::ZERO || self.overhang.is_some() {
            let flat = frame::flatten(self.steering, vertical);
            (if flat.length() > 1e-3 { flat.normalize() * self.steering.length() } else { Vec3::ZERO }, self.steering)
        } else if stick == [0.0; 2] {
            (Vec3::ZERO, rise)
        } else {
            let (along_ground, ahead) = match view {
                Some(view) => controls.on_screen(view, vertical),
                None => self.by_heading(vertical, stick),
            };
            (along_ground, (ahead + rise).clamp_length_max(1.0))
        };
        let keep = |wish: Vec3| plane.map_or(wish, |normal| frame::flatten(wish, normal));
        let crouch = crouch || self.is_told_to_crouch;
        Intent { along_ground: keep(along_ground), through_space: keep(through_space), jump_held, crouch }
    }

    fn by_heading(&self, vertical: Vec3, [x, y]: [f32; 2]) -> (Vec3, Vec3) {
        let forward = self.bearing().tilted_to(vertical).heading;
        let (sideways, (sin, cos)) = (forward.cross(vertical) * x, libm::sincosf(self.pitch));
        ((sideways + forward * y).clamp_length_max(1.0), sideways + (forward * cos + vertical * sin) * y)
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self {
            up,
            heading,
            goal,
            pitch,
            steering,
            overhang,
            jump_asked,
            jump_is_full,
            is_told_to_crouch,
            airborne_for,
        } = *self;
        digest.vector(up).vector(heading).number(pitch).vector(steering).number(jump_asked.unwrap_or(-1.0));
        digest.flag(jump_is_full).flag(is_told_to_crouch).number(airborne_for);
        if let Some(overhang) = overhang {
            digest.number(overhang);
        }
        if let Some(Bearing { up, heading }) = goal {
            digest.vector(up).vector(heading);
        }
    }
}
