//! What a character stands on, and where.

use crate::geometry::{Pose, Vec3};
use crate::id::EntityId;
use crate::physics::Hit;

/// A contact that leans more than 30° from its face is on an edge, with the character mostly past it.
const OVERHANGING: f32 = 0.866;

#[derive(Clone, Copy, Debug)]
pub struct Ground {
    pub hit: Hit,
    /// The plane to walk along. On the edge of a step, it is the tread's.
    pub face: Vec3,
    /// Held between slopes that are each too steep to stand on.
    pub is_wedged: bool,
}

impl Ground {
    pub fn is_brink(&self) -> bool {
        !self.is_wedged && self.hit.normal.dot(self.face) < OVERHANGING
    }

    /// How far the character is past an edge, as a share of its radius.
    pub fn overhang(&self) -> f32 {
        if self.is_wedged { 0.0 } else { self.hit.normal.cross(self.face).length() }
    }
}

/// Where a character stands on its base. Held in the base's frame, so that riding cannot drift.
#[derive(Clone, Copy, Debug)]
pub struct Footing {
    pub base: EntityId,
    pub anchor: Vec3,
    /// The base's pose when the character was last carried.
    pub base_pose: Pose,
}
