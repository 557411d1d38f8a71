//! Turns the triangles of any file into a clean mesh: no slivers, no repeats, and a normal for every vertex.

use super::data::{Detail, Mesh, Part};
use super::files::Files;
use super::material::{Material, Slot};
use crate::diagnostic::Problem;
use crate::geometry::Vec3;

/// Smoothing is quadratic in the faces around a point, so busier points are shaded flat.
const MAX_SMOOTHED_FACES: usize = 128;
/// Further out, products of coordinates overflow in the physics.
const MAX_COORDINATE: f32 = 1e8;

/// How faces are shaded where the file gives no normals.
#[derive(Clone, Copy)]
pub enum Normals {
    Flat,
    /// Faces that meet at less than 40° are one smooth surface.
    Smooth,
}

#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero where the file gives none.
    pub normal: Vec3,
    pub uv: [f32; 2],
}

struct Face {
    corners: [u32; 3],
    material: u32,
}

#[derive(Default)]
pub struct Builder {
    vertices: Vec<Vertex>,
    /// It stops at the last vertex that has any.
    details: Vec<Detail>,
    faces: Vec<Face>,
}

pub fn is_usable_coordinate(value: f32) -> bool {
    value.abs() <= MAX_COORDINATE
}

/// For each position, the index of the first that is the same.
pub fn weld(positions: impl Iterator<Item = Vec3>) -> Vec<u32> {
    let key = |(position, index): (Vec3, u32)| {
        // Adding zero turns -0 into 0, so that equal positions have equal bits.
        let [x, y, z] = (position + Vec3::ZERO).to_array().map(|part| u128::from(part.to_bits()));
        x << 96 | y << 64 | z << 32 | u128::from(index)
    };
    let mut sorted: Vec<u128> = positions.zip(0..).map(key).collect();
    sorted.sort_unstable();
    let mut points = vec![0; sorted.len()];
    for same in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
        for key in same {
            points[*key as u32 as usize] = same[0] as u32;
        }
    }
    points
}

impl Builder {
    pub fn next_index(&self) -> u32 {
        self.vertices.len() as u32
    }

    pub fn position(&self, index: u32) -> Vec3 {
        self.vertices[index as usize].position
    }

    pub fn vertex(&mut self, Vertex { position, normal, uv }: Vertex, detail: Option<Detail>) -> Result<(), Problem> {
        if !position.to_array().into_iter().all(is_usable_coordinate) {
            return Err(Problem::new(
                format!("a vertex is at {position}, which is not a usable position"),
                "look for stray vertices or a broken transform in the model, then export it again",
            ));
        }
        let uv = uv.map(|value| if value.is_finite() { value } else { 0.0 });
        self.push(Vertex { position: position + Vec3::ZERO, normal: normal.normalize_or_zero(), uv }, detail);
        Ok(())
    }

    fn push(&mut self, vertex: Vertex, detail: Option<Detail>) {
        if let Some(detail) = detail {
            self.details.resize(self.vertices.len(), Detail::default());
            self.details.push(detail);
        }
        self.vertices.push(vertex);
    }

    pub fn triangle(&mut self, corners: [u32; 3], material: usize) {
        self.faces.push(Face { corners, material: material as u32 });
    }

    /// Not for a mesh that moves: what has no area at rest, or lies on something else, may not stay so.
    /// Warns if a material is lost.
    pub fn clean(&mut self, normals: Normals, files: &mut Files) {
        self.drop_slivers();
        let points = weld(self.vertices.iter().map(|vertex| vertex.position));
        if self.drop_repeats(&points) {
            let message = "some triangles are given again with another material, and only the first is drawn";
            files.warn(Problem::new(message, "bake the layers into one material, or lift the upper one a little"));
        }
        self.fill_normals(&points, normals);
    }

    /// `material` describes each material index that a triangle used.
    pub fn finish(mut self, mut material: impl FnMut(usize) -> Material) -> Mesh {
        self.faces.sort_by_key(|face| face.material);
        let mut mesh = Mesh::default();
        let mut kept = vec![None; self.vertices.len()];
        for run in self.faces.chunk_by(|a, b| a.material == b.material) {
            let start = mesh.triangles.len();
            for face in run {
                let corners = face.corners.map(|index| {
                    *kept[index as usize].get_or_insert_with(|| {
                        let vertex = self.vertices[index as usize];
                        mesh.positions.push(vertex.position);
                        mesh.normals.push(vertex.normal);
                        mesh.uvs.push(vertex.uv);
                        if !self.details.is_empty() {
                            mesh.details.push(self.details.get(index as usize).copied().unwrap_or_default());
                        }
                        mesh.positions.len() as u32 - 1
                    })
                });
                mesh.triangles.push(corners);
            }
            let material = material(run[0].material as usize).clamped();
            mesh.parts.push(Part { triangles: start..mesh.triangles.len(), material });
        }
        let is_painted = |it: &Material| it.color != [1.0; 4] || it.map(Slot::Color).is_some() || it.is_emissive();
        mesh.is_painted = mesh.parts.iter().any(|part| is_painted(&part.material))
            || mesh.details.iter().any(|detail| detail.color != Detail::default().color);
        mesh
    }

    fn drop_slivers(&mut self) {
        self.faces.retain(|face| {
            let [a, b, c] = face.corners.map(|index| self.vertices[index as usize].position);
            let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
            (b - a).cross(c - a).length() > (longest * 1e-6).max(1e-16)
        });
    }

    /// A copy that faces the other way is no repeat: it is the back of a card, or the lid of the next solid.
    /// Returns whether a repeat had another material than the triangle that is kept.
    fn drop_repeats(&mut self, points: &[u32]) -> bool {
        let key = |(face, index): (&Face, u32)| {
            let [a, b, c] = face.corners.map(|index| u128::from(points[index as usize]));
            let turned = |a: u128, b: u128, c: u128| a << 96 | b << 64 | c << 32;
            turned(a, b, c).min(turned(b, c, a)).min(turned(c, a, b)) | u128::from(index)
        };
        let mut sorted: Vec<u128> = self.faces.iter().zip(0..).map(key).collect();
        sorted.sort_unstable();
        let (mut first, mut has_lost_material) = (vec![false; sorted.len()], false);
        let material = |key: &u128| self.faces[*key as u32 as usize].material;
        for same in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
            first[same[0] as u32 as usize] = true;
            has_lost_material |= same[1..].iter().any(|key| material(key) != material(&same[0]));
        }
        let mut first = first.into_iter();
        self.faces.retain(|_| first.next() == Some(true));
        has_lost_material
    }

    /// Gives each corner that lacks a normal the mean of the faces around its point, short of any crease.
    fn fill_normals(&mut self, points: &[u32], normals: Normals) {
        // The cosine of the sharpest fold that is smoothed.
        let crease = match normals {
            Normals::Flat => 0.99999,
            Normals::Smooth => 0.766,
        };
        // A point, then three times a face plus one of its corners.
        let mut bare: Vec<u64> = Vec::new();
        for (vertex, corner) in self.faces.iter().flat_map(|face| face.corners).zip(0..) {
            if self.vertices[vertex as usize].normal == Vec3::ZERO {
                bare.push(u64::from(points[vertex as usize]) << 32 | corner);
            }
        }
        bare.sort_unstable();
        let face_and_corner = |key: &u64| (*key as u32 as usize / 3, *key as u32 as usize % 3);
        let mut fan = Vec::new();
        let mut made: Vec<(u32, Vec3, u32)> = Vec::new();
        for around in bare.chunk_by(|a, b| a >> 32 == b >> 32) {
            fan.clear();
            fan.extend(around.iter().map(face_and_corner).map(|(face, corner)| self.normal_and_weight(face, corner)));
            made.clear();
            for ((face, corner), &(own, _)) in around.iter().map(face_and_corner).zip(&fan) {
                let normal = if fan.len() > MAX_SMOOTHED_FACES {
                    made.clear();
                    own
                } else {
                    let smooth = fan.iter().filter(|(other, _)| other.dot(own) > crease);
                    smooth.map(|&(other, weight)| other * weight).sum::<Vec3>().normalize_or(own)
                };
                let old = self.faces[face].corners[corner];
                let twin = made.iter().find(|twin| (twin.0, twin.1) == (old, normal)).map(|twin| twin.2);
                self.faces[face].corners[corner] = twin.unwrap_or_else(|| {
                    made.push((old, normal, self.next_index()));
                    let detail = self.details.get(old as usize).copied();
                    self.push(Vertex { normal, ..self.vertices[old as usize] }, detail);
                    self.next_index() - 1
                });
            }
        }
    }

    /// The weight is the corner's angle, so that how a polygon was cut up does not show.
    fn normal_and_weight(&self, face: usize, corner: usize) -> (Vec3, f32) {
        let corners = self.faces[face].corners;
        let [a, b, c] = [0, 1, 2].map(|step| self.position(corners[(corner + step) % 3]));
        let across = (b - a).cross(c - a);
        (across.normalize_or(Vec3::Y), libm::atan2f(across.length(), (b - a).dot(c - a)))
    }
}
