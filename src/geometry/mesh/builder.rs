//! Turns the triangles of any file into a clean mesh: no slivers, no repeats, and a normal for every vertex.

use super::{Mesh, MeshProblem, Part, Vec3};

/// Faces that meet at less than 40° are shaded as one smooth surface. This is the cosine.
const CREASE: f32 = 0.766;
/// Smoothing is quadratic in the faces around a point, so busier points are shaded flat.
const MAX_SMOOTHED_FACES: usize = 128;
/// Further out, products of coordinates overflow in the physics.
const MAX_COORDINATE: f32 = 1e8;

#[derive(Clone, Copy)]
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
    faces: Vec<Face>,
}

pub fn is_usable_coordinate(value: f32) -> bool {
    value.abs() <= MAX_COORDINATE
}

impl Builder {
    pub fn next_index(&self) -> u32 {
        self.vertices.len() as u32
    }

    pub fn position(&self, index: u32) -> Vec3 {
        self.vertices[index as usize].position
    }

    pub fn vertex(&mut self, Vertex { position, normal, uv }: Vertex) -> Result<(), MeshProblem> {
        if !position.to_array().into_iter().all(is_usable_coordinate) {
            return Err(MeshProblem::new(
                format!("a vertex is at {position}, which is not a usable position"),
                "look for stray vertices or a broken transform in the model, then export it again",
            ));
        }
        self.vertices.push(Vertex {
            // Adding zero turns -0 into 0, so that equal positions have equal bits.
            position: position + Vec3::ZERO,
            normal: normal.normalize_or_zero(),
            uv: uv.map(|value| if value.is_finite() { value } else { 0.0 }),
        });
        Ok(())
    }

    pub fn triangle(&mut self, corners: [u32; 3], material: usize) {
        let [a, b, c] = corners.map(|index| self.position(index));
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        if (b - a).cross(c - a).length() > (longest * 1e-6).max(1e-16) {
            self.faces.push(Face { corners, material: material as u32 });
        }
    }

    /// `material` describes each material index that a triangle used.
    pub fn finish(mut self, mut material: impl FnMut(usize) -> Part) -> Result<Mesh, MeshProblem> {
        if self.faces.is_empty() {
            return Err(MeshProblem::new(
                "the mesh has no triangles with any area",
                "points, lines and curves are skipped: make them faces, and check that the export includes the model",
            ));
        }
        let points = self.weld();
        self.drop_repeats(&points);
        self.fill_normals(&points);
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
                        mesh.positions.len() as u32 - 1
                    })
                });
                mesh.triangles.push(corners);
            }
            let part = material(run[0].material as usize);
            let color = part.color.map(|value| if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) });
            mesh.parts.push(Part { triangles: start..mesh.triangles.len(), color, ..part });
        }
        Ok(mesh)
    }

    /// For each vertex, the first one at the same position.
    fn weld(&self) -> Vec<u32> {
        let mut sorted: Vec<([u32; 3], u32)> =
            self.vertices.iter().map(|vertex| vertex.position.to_array().map(f32::to_bits)).zip(0..).collect();
        sorted.sort_unstable();
        let mut points = vec![0; sorted.len()];
        for same in sorted.chunk_by(|a, b| a.0 == b.0) {
            for (_, index) in same {
                points[*index as usize] = same[0].1;
            }
        }
        points
    }

    /// A copy that faces the other way is no repeat: it is the back of a card, or the lid of the next solid.
    fn drop_repeats(&mut self, points: &[u32]) {
        let key = |face: &Face| {
            let [a, b, c] = face.corners.map(|index| points[index as usize]);
            [a, b, c].min([b, c, a]).min([c, a, b])
        };
        let mut sorted: Vec<([u32; 3], u32)> = self.faces.iter().map(key).zip(0..).collect();
        sorted.sort_unstable();
        let mut first = vec![false; sorted.len()];
        for same in sorted.chunk_by(|a, b| a.0 == b.0) {
            first[same[0].1 as usize] = true;
        }
        let mut first = first.into_iter();
        self.faces.retain(|_| first.next() == Some(true));
    }

    /// Gives each corner that lacks a normal the mean of the faces around its point, short of any crease.
    fn fill_normals(&mut self, points: &[u32]) {
        let mut bare: Vec<(u32, u32, u8)> = Vec::new();
        for (face, index) in self.faces.iter().zip(0..) {
            for (vertex, corner) in face.corners.into_iter().zip(0..) {
                if self.vertices[vertex as usize].normal == Vec3::ZERO {
                    bare.push((points[vertex as usize], index, corner));
                }
            }
        }
        bare.sort_unstable();
        let mut fan = Vec::new();
        let mut made: Vec<(u32, Vec3, u32)> = Vec::new();
        for around in bare.chunk_by(|a, b| a.0 == b.0) {
            fan.clear();
            fan.extend(around.iter().map(|&(_, face, corner)| self.normal_and_weight(face, corner)));
            made.clear();
            for (&(_, face, corner), &(own, _)) in around.iter().zip(&fan) {
                let normal = if fan.len() > MAX_SMOOTHED_FACES {
                    made.clear();
                    own
                } else {
                    let smooth = fan.iter().filter(|(other, _)| other.dot(own) > CREASE);
                    smooth.map(|&(other, weight)| other * weight).sum::<Vec3>().normalize_or(own)
                };
                let slot = &mut self.faces[face as usize].corners[corner as usize];
                if let Some(twin) = made.iter().find(|twin| (twin.0, twin.1) == (*slot, normal)) {
                    *slot = twin.2;
                } else {
                    let index = self.vertices.len() as u32;
                    self.vertices.push(Vertex { normal, ..self.vertices[*slot as usize] });
                    made.push((*slot, normal, index));
                    *slot = index;
                }
            }
        }
    }

    /// The weight is the corner's angle, so that how a polygon was cut up does not show.
    fn normal_and_weight(&self, face: u32, corner: u8) -> (Vec3, f32) {
        let corners = self.faces[face as usize].corners;
        let [a, b, c] = [0, 1, 2].map(|step| self.position(corners[(corner as usize + step) % 3]));
        let across = (b - a).cross(c - a);
        (across.normalize_or(Vec3::Y), libm::atan2f(across.length(), (b - a).dot(c - a)))
    }
}
