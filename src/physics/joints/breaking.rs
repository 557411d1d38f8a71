//! Finds the joints that have met their `breaks_at`.

use super::{Coupling, Hold, Key, Tie};
use crate::geometry::Vec3;
use crate::level::JointKind;
use crate::physics::Physics;
use rapier3d::prelude::ImpulseJointHandle;

/// The solver's joints are springy, so a load that comes on at once sets a chain ringing, as no real chain would. For
/// each further body in its chain, a joint outlasts this many seconds at its limit, and this many metres of slip.
const RINGING: (f32, f32) = (0.015, 0.001);
/// A joint that is giving way to a wall breaks, if it can, at this many metres.
const TORN: f32 = 0.25;

impl Physics {
    /// Whether stopping the ends of a rope that comes taut in this step would take more than it can bear.
    pub(super) fn is_jerked_apart(&self, coupling: &Coupling, joint: ImpulseJointHandle) -> bool {
        let Some((most, ends)) = coupling.keys.breaks_at.zip(self.ends(joint)) else { return false };
        let points = ends.frames.map(|frame| frame.translation);
        let (along, span) = (points[1] - points[0]).normalize_and_length();
        let velocity = |end: usize| {
            let body = ends.bodies[end];
            if body.is_dynamic() {
                return body.velocity_at_point(points[end]);
            }
            (body.next_position().transform_point(body.position().inverse_transform_point(points[end])) - points[end])
                / self.dt
        };
        let parting = (velocity(1) - velocity(0)).dot(along);
        span + parting * self.dt > coupling.length() && parting > most * self.dt * ends.inverse_mass()
    }

    pub(super) fn snap(&mut self, key: &Key) {
        self.set_joint(key.0, &key.1, None);
        self.broken_joints.push(key.clone());
    }

    /// Whether the joint bore its `breaks_at` in the last substep, whose impulses rapier keeps.
    fn is_at_limit(&self, coupling: &Coupling, joint: ImpulseJointHandle) -> bool {
        let joints = &self.rapier.world.impulse_joints;
        let Some((most, joint)) = coupling.keys.breaks_at.zip(joints.get(joint)) else { return false };
        let lengthwise = match coupling.kind {
            JointKind::Rope | JointKind::Slider => joint.data.limits[0].impulse,
            _ => joint.data.motors[0].impulse,
        };
        let impulse = Vec3::new(lengthwise, joint.data.motors[1].impulse, joint.data.motors[2].impulse);
        impulse.length() >= most * self.substep() * 0.9999
    }

    pub(in crate::physics) fn break_joints(&mut self) {
        for (key, Tie { coupling, made, hold, strained_for }) in self.joints.clone().iter() {
            let (Some(made), Some(_)) = (made, coupling.keys.breaks_at) else { continue };
            let is_strained = *hold == Hold::Firm && self.is_at_limit(coupling, made.joint);
            // A load that swings about the limit counts if it is above for longer than it is below.
            let seconds = if is_strained { strained_for + self.dt } else { (strained_for - self.dt).max(0.0) };
            let gap = || self.ends(made.joint).map_or(0.0, |ends| coupling.error(ends.offset()).length());
            let is_broken = if is_strained {
                let is_spring = coupling.kind == JointKind::Spring;
                let others = if is_spring { 0.0 } else { (self.assembly(key.0, |_, _| {}).len() - 1) as f32 };
                seconds > others * RINGING.0 || gap() > others * RINGING.1
            } else {
                *hold == Hold::GivingWay && gap() > TORN
            };
            if is_broken {
                self.snap(key);
            } else if seconds != *strained_for {
                self.joints.entry(key.clone()).and_modify(|tie| tie.strained_for = seconds);
            }
        }
    }
}
