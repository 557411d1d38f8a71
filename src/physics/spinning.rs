//! Holds a fast-spinning ball up. Within a step, rapier's contact turns away with the ball, which would sink.

use super::{Physics, Vicinity};
use crate::geometry::{Shape, frame};

/// A ball that turns by more than this in a tick, in radians, would sink by a fiftieth of its radius or more.
const FAST_TURN: f32 = 0.5;
/// It is left this deep in its floor, in metres, so that rapier keeps the contact.
const RESTING_DEPTH: f32 = 0.001;

impl Physics {
    /// Gives each such ball the support, and the friction, that the step left out.
    pub(super) fn support_spinning_balls(&mut self, scratch: &mut Vicinity) {
        for index in 0..self.awake.len() {
            let ball = &self.objects[self.awake[index] as usize];
            let is_ball =
                || ball.geometry.as_ref().is_some_and(|it| it.is_round() && matches!(it.shape, Shape::Sphere { .. }));
            if ball.angular.length() * self.dt <= FAST_TURN || ball.has_joints() || !is_ball() {
                continue;
            }
            let Some(core) = ball.core() else { continue };
            scratch.gather_firm(self, ball, &core.bounds());
            let Some(hit) = scratch.deepest(&core, 0.0, |hit| hit.gap < -RESTING_DEPTH) else { continue };
            let (id, arm) = (ball.id, -hit.normal * core.radius);
            let relative = ball.velocity + ball.angular.cross(arm) - hit.velocity;
            let support = (-relative.dot(hit.normal)).max(0.0);
            let grip = (ball.traits.friction + self[hit.other].traits.friction) / 2.0;
            // Friction takes 2/7 of a solid ball's slip from its speed, and the rest from its spin.
            let friction = (frame::flatten(relative, hit.normal) * (-2.0 / 7.0)).clamp_length_max(grip * support);
            let velocity = ball.velocity + hit.normal * support + friction;
            let angular = ball.angular + arm.cross(friction) * 2.5 / (core.radius * core.radius);
            self.objects[id.index()].pose.translation -= hit.normal * (hit.gap + RESTING_DEPTH);
            self.teleport_in_rapier(id.slot);
            self.set_velocity(id, velocity);
            self.set_angular(id, angular);
        }
    }
}
