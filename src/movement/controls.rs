//! What the hand is doing, and what that asks of something that is steered.

use crate::geometry::{Pose, Quat, Vec3, frame};

/// On the screen, the stick has its full effect until it points farther than 60° from the ground.
const FULL_EFFECT: f32 = 0.5;
/// A camera within this sine of overhead is only off it by rounding, which must not choose the top of the picture.
const OVERHEAD: f32 = 3e-4;

#[derive(Clone, Copy, Default)]
pub struct Controls {
    /// Right and forward.
    pub stick: [f32; 2],
    pub jump_held: bool,
    pub crouch: bool,
    /// The rotation of the view that the stick is relative to, in place of the heading.
    pub view: Option<Quat>,
    /// The normal of the plane that it keeps to.
    pub plane: Option<Vec3>,
}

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

/// The rotation of a camera that looks from `eye` at `target`, with the eye's own up at the top of the picture. If it
/// looks along that up, it is as if it had tipped there from looking forward.
pub fn view_from(eye: &Pose, target: Option<Vec3>) -> Quat {
    let Some(ahead) = target.and_then(|target| (target - eye.translation).try_normalize()) else { return eye.rotation };
    let (up, back) = (eye.rotation * Vec3::Y, eye.rotation * Vec3::Z);
    let top = if up.cross(ahead).length() > OVERHEAD { up } else { back * up.dot(ahead) };
    frame::standing(frame::level(top, ahead), ahead)
}

impl Controls {
    /// Where the stick points in `view`, across the ground and through space.
    pub(super) fn on_screen(&self, view: Quat, vertical: Vec3) -> (Vec3, Vec3) {
        let (right, up, ahead) = (view * Vec3::X, view * Vec3::Y, view * Vec3::NEG_Z);
        let [x, y] = self.stick;
        // Forward is into the picture on a floor or a ceiling, and up the picture on a wall.
        let forward = frame::flatten(up + ahead * up.dot(vertical).abs(), vertical).clamp_length_max(1.0);
        // A view that is at a slant to the plane must not slow it.
        let sideways = self.plane.and_then(|normal| frame::flatten(right, normal).try_normalize()).unwrap_or(right);
        let wish = frame::flatten(sideways, vertical) * x + forward * y;
        let push = (x * x + y * y).sqrt().min(1.0);
        let along_ground = wish.normalize_or_zero() * push.min(wish.length() / FULL_EFFECT);
        (along_ground, right * x + if self.plane.is_some() { up } else { ahead } * y)
    }
}
