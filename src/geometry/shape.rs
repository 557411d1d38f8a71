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

fn unit_scale() -> Vec3 {
    Vec3::ONE
}
