//! The shapes that a level can name.

use super::Vec3;
use serde::Deserialize;

/// A shape about its entity's position, with +Y as its axis. Sizes and heights are whole, not halves.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub enum Shape {
    Sphere {
        radius: f32,
    },
    Box {
        size: Vec3,
    },
    /// A wedge that fills half of its box, and rises toward -Z.
    Ramp {
        size: Vec3,
    },
    /// Solid beneath, and rising toward -Z.
    Stairs {
        size: Vec3,
        #[serde(default = "usual_steps")]
        steps: u32,
    },
    /// `height` includes both caps.
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    /// The tip is at +Y.
    Cone {
        radius: f32,
        height: f32,
    },
    Torus {
        radius: f32,
        tube_radius: f32,
    },
    /// Everything within `radius` of the spline through `points`, so open ends are round.
    Tube {
        points: Vec<Vec3>,
        radius: f32,
        #[serde(default)]
        closed: bool,
    },
    Mesh {
        file: String,
        #[serde(default = "unit_scale")]
        scale: Vec3,
        #[serde(default)]
        node: Option<std::sync::Arc<str>>,
    },
}

impl Shape {
    /// The size of a shape that has only flat faces, and is given by the box that it fills.
    pub fn box_size(&self) -> Option<Vec3> {
        match *self {
            Self::Box { size } | Self::Ramp { size } | Self::Stairs { size, .. } => Some(size),
            _ => None,
        }
    }
}

fn usual_steps() -> u32 {
    8
}

fn unit_scale() -> Vec3 {
    Vec3::ONE
}
