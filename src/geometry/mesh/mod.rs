//! Triangle meshes: read from artists' files, or made from a shape.

use super::{Shape, Vec3};
use std::ops::Range;
use std::sync::Arc;

/// Triangles in the file's own frame, with every node transform applied.
#[derive(Debug, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// One for each position.
    pub normals: Vec<Vec3>,
    /// One for each position.
    pub uvs: Vec<[f32; 2]>,
    /// Counter-clockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
    pub parts: Vec<Part>,
}

/// A run of triangles that share a material.
#[derive(Debug)]
pub struct Part {
    pub triangles: Range<usize>,
    /// Linear red, green, blue and alpha.
    pub color: [f32; 4],
    /// A PNG or JPEG file, still encoded: runs with no window never decode it.
    pub texture: Option<Arc<[u8]>>,
}

/// What is wrong with a mesh file, and what to do about it.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshProblem {
    pub message: String,
    pub hint: String,
}

/// Reads a file that a mesh names, given its path relative to the mesh's folder.
pub type ReadBeside<'a> = &'a mut dyn FnMut(&str) -> Option<Arc<[u8]>>;

impl Mesh {
    /// Reads glTF, GLB or OBJ. Returns the mesh, which has at least one triangle of some area, and any warnings.
    pub fn read(name: &str, bytes: &[u8], beside: ReadBeside) -> Result<(Self, Vec<MeshProblem>), MeshProblem> {
        let _ = (name, bytes, beside);
        todo!()
    }

    /// The closed surface of an analytic shape, with its vertices on the true surface. Empty for `Shape::Mesh`.
    pub fn of_shape(shape: &Shape) -> Self {
        let _ = shape;
        todo!()
    }
}
