//! Shapes, splines, meshes, nearest points, and frames for any up.

pub mod mesh;
mod shape;
mod spline;

pub use glamx::{Pose3 as Pose, Quat, Vec3};
pub use mesh::Mesh;
pub use shape::Shape;
pub use spline::Spline;
