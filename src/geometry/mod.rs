//! Shapes, splines, meshes, cuts, nearest points, and frames for any up.

mod boolean;
pub mod frame;
mod index;
pub mod mesh;
mod piece;
mod prism;
mod shape;
mod shell;
mod solid;
mod spline;
mod tree;

pub use boolean::Face;
pub use glamx::{Pose3 as Pose, Quat, Vec3};
pub use index::Index;
pub use mesh::Mesh;
pub use parry3d::bounding_volume::{Aabb, BoundingVolume};
pub use piece::{Gap, Piece, nearest_on_segment};
pub use shape::Shape;
pub use solid::{Build, Cut, Geometry, Outline, Side};
pub use spline::Spline;
pub use tree::TriangleTree;
