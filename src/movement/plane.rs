//! The plane that a side-on character keeps to.

use crate::geometry::{Quat, Vec3, frame};

#[derive(Clone, Copy)]
pub struct Plane {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Plane {
    /// The nearest point of it. One that is only rounding away is left alone, or standing still would drift.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let off = (point - self.point).dot(self.normal);
        if off.abs() > 2e-4 { point - self.normal * off } else { point }
    }

    pub fn flatten(&self, vector: Vec3) -> Vec3 {
        frame::flatten(vector, self.normal)
    }

    /// The move within it that goes one unit along `direction`. Zero if that is mostly out of it.
    pub fn way_along(&self, direction: Vec3) -> Vec3 {
        let within = self.flatten(direction);
        if within.length() > 0.2 { within / within.length_squared() } else { Vec3::ZERO }
    }

    /// The part of a turn that is within it.
    pub fn twist(&self, turn: Quat) -> Quat {
        let axis = turn.xyz().project_onto_normalized(self.normal);
        Quat::from_vec4(axis.extend(turn.w).normalize_or(glamx::Vec4::W))
    }
}
