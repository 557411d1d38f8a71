//! Triangle meshes: read from artists' files, or made from a shape.

mod accessor;
mod builder;
mod files;
mod gltf;
mod obj;
mod tessellate;
#[cfg(test)]
mod tests;

use super::{Shape, Vec3};
use std::ops::Range;
use std::sync::Arc;

/// The most triangles in one file, counting every placed copy.
const MAX_TRIANGLES: usize = 5_000_000;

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
#[derive(Clone, Debug)]
pub struct Part {
    pub triangles: Range<usize>,
    /// Linear red, green, blue and alpha.
    pub color: [f32; 4],
    /// A PNG or JPEG file, still encoded: runs with no window never decode it.
    pub texture: Option<Arc<[u8]>>,
    /// Whether the texture's transparent pixels are holes.
    pub cutout: bool,
    /// Whether the texture coordinates count tiles, for a surface pattern to follow.
    pub tiled: bool,
}

impl Default for Part {
    fn default() -> Self {
        Self { triangles: 0..0, color: [1.0; 4], texture: None, cutout: false, tiled: false }
    }
}

/// What is wrong with a mesh file, and what to do about it.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshProblem {
    pub message: String,
    pub hint: String,
}

impl MeshProblem {
    fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }

    fn damaged(what: impl std::fmt::Display) -> Self {
        Self::new(format!("the file is damaged: {what}"), "export or copy it again")
    }

    fn too_big() -> Self {
        Self::new(
            format!("the mesh has more than {} million triangles", MAX_TRIANGLES / 1_000_000),
            "simplify it (Blender's Decimate modifier does), or split it into several files",
        )
    }
}

/// Reads a file that a mesh names, given its path relative to the mesh's folder.
pub type ReadBeside<'a> = &'a mut dyn FnMut(&str) -> Option<Arc<[u8]>>;

impl Mesh {
    /// Reads glTF, GLB or OBJ. Returns the mesh, which has at least one triangle of some area, and any warnings.
    pub fn read(name: &str, bytes: &[u8], beside: ReadBeside) -> Result<(Self, Vec<MeshProblem>), MeshProblem> {
        let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        let read = match extension.as_deref() {
            Some("gltf" | "glb") => gltf::read,
            Some("obj") => obj::read,
            _ => {
                return Err(MeshProblem::new(
                    "only .glb, .gltf and .obj meshes can be read",
                    "export the model as glTF Binary (.glb)",
                ));
            }
        };
        if bytes.is_empty() {
            return Err(MeshProblem::new("the file is empty", "export or copy it again"));
        }
        files::refuse_lfs_pointer("the file", bytes)?;
        let mut files = files::Files::new(beside);
        let mesh = read(bytes, &mut files)?;
        Ok((mesh, files.warnings))
    }

    /// The closed surface of an analytic shape, with its vertices on the true surface. Empty for `Shape::Mesh`.
    /// Vertices on a sharp edge are repeated, at exactly the same position, with a normal for each side.
    pub fn of_shape(shape: &Shape) -> Self {
        tessellate::shape(shape, &tessellate::sides_within_tolerance)
    }

    /// The same at a chosen level of detail: `sides` gives a multiple of four for a circle of each radius.
    #[cfg(feature = "window")]
    pub fn of_shape_with_sides(shape: &Shape, sides: tessellate::Sides) -> Self {
        tessellate::shape(shape, sides)
    }
}
