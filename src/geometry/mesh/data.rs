//! What a mesh is made of.

use super::material::Material;
use crate::geometry::Vec3;
use crate::media::Image;
use std::ops::Range;
use std::sync::Arc;

/// Triangles in the file's own frame. Unless it is a rig's, every node transform has been applied.
#[derive(Debug, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// One for each position. In a rig's mesh it may be zero, for a face that is shaded flat however it moves.
    pub normals: Vec<Vec3>,
    /// One for each position.
    pub uvs: Vec<[f32; 2]>,
    /// One for each position, or none at all.
    pub details: Vec<Detail>,
    /// Counter-clockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
    pub parts: Vec<Part>,
    pub morphs: Vec<Morph>,
    /// Whether the file gives it any colour.
    pub is_painted: bool,
}

/// A run of triangles that share a material.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub triangles: Range<usize>,
    pub material: Material,
}

/// What only some meshes' vertices have. Whole numbers count shares of their type's greatest value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    /// Linear red, green, blue and alpha.
    pub color: [u16; 4],
    pub second_uv: [f32; 2],
    /// Zero where the file gives none. The last part is the sign of the bitangent.
    pub tangent: [i16; 4],
    /// Indices of a rig's bones, and how much each one moves it.
    pub bones: [u16; 4],
    pub weights: [u16; 4],
    /// The start and end of its run of `Mesh::morphs`.
    pub morphs: [u32; 2],
}

impl Default for Detail {
    fn default() -> Self {
        let color = [u16::MAX; 4];
        Self { color, second_uv: [0.0; 2], tangent: [0; 4], bones: [0; 4], weights: [0; 4], morphs: [0; 2] }
    }
}

impl Detail {
    pub fn pack(shares: [f32; 4]) -> [u16; 4] {
        shares.map(|share| (share * f32::from(u16::MAX) + 0.5) as u16)
    }
}

/// What one morph target adds to one vertex, at full weight.
#[derive(Clone, Copy, Debug)]
pub struct Morph {
    /// An index into a posture's weights.
    pub weight: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

impl Mesh {
    /// At rest. A mirroring scale leaves the triangles counter-clockwise.
    pub fn scaled(&self, scale: Vec3) -> Self {
        let mirror = |&[a, b, c]: &[u32; 3]| if scale.element_product() < 0.0 { [a, c, b] } else { [a, b, c] };
        Self {
            positions: self.positions.iter().map(|position| position * scale).collect(),
            normals: self.normals.iter().map(|normal| (normal / scale).normalize_or_zero()).collect(),
            uvs: self.uvs.clone(),
            details: self.details.clone(),
            triangles: self.triangles.iter().map(mirror).collect(),
            parts: self.parts.clone(),
            morphs: Vec::new(),
            is_painted: self.is_painted,
        }
    }

    /// An image comes once for each use.
    pub fn images(&self) -> impl Iterator<Item = &Arc<Image>> {
        self.parts.iter().flat_map(|part| &part.material.maps).map(|(_, map)| &map.image)
    }
}
