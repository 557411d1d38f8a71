//! Triangle meshes: read from artists' files, or made from a shape.

mod builder;
mod clip;
mod data;
mod files;
mod gltf;
mod material;
mod obj;
mod rig;
mod tessellate;
#[cfg(test)]
pub mod tests;

pub use builder::weld;
pub use data::{Detail, Mesh, Part};
pub use files::{ReadBeside, Selection};
pub use material::{Alpha, Map, Material, Sampler, Shading, Slot, Wrap, to_linear};
pub use rig::{Layer, Posture, Rig};

use super::Shape;
use crate::diagnostic::Problem;
use crate::media::{Bytes, refuse_placeholder};

/// What a file holds.
#[derive(Debug)]
pub struct Loaded {
    /// At rest. It is empty, with a warning, for a valid glTF file that shows nothing.
    pub mesh: Mesh,
    /// `None` for a file with no clips.
    pub rig: Option<Rig>,
    /// Whatever was left out.
    pub warnings: Vec<Problem>,
}

/// Reads glTF, GLB or OBJ. A problem with the selection is about `node` or `hide`.
pub fn read(name: &str, bytes: Bytes, selection: &Selection, beside: ReadBeside) -> Result<Loaded, Problem> {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    if !matches!(extension.as_deref(), Some("gltf" | "glb" | "obj")) {
        let message = "only .glb, .gltf and .obj meshes can be read";
        return Err(Problem::new(message, "export the model as glTF Binary (.glb)"));
    }
    refuse_placeholder("the file", &bytes)?;
    let mut files = files::Files::new(beside);
    let (mesh, rig) = match extension.as_deref() {
        Some("obj") => (obj::read(&bytes, selection, &mut files)?, None),
        _ => gltf::read(bytes, selection, &mut files)?,
    };
    Ok(Loaded { mesh, rig, warnings: files.into_warnings() })
}

impl Mesh {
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
