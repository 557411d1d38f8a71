//! The triangles of a mesh, as bodies meet them: with the normal of each edge, so that they do not trip on flat seams.
//!
//! Parry works those out in hash maps whose 32-bit hashes leave hashbrown nothing to tell keys apart by. For a large
//! mesh that takes five times as long as parsing its file. This finds the same normals by sorting.

use super::{Aabb, Pose, TriangleTree, Vec3};
use parry3d::bounding_volume::BoundingSphere;
use parry3d::mass_properties::MassProperties;
use parry3d::partitioning::Bvh;
use parry3d::query::details::NormalConstraints;
use parry3d::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use parry3d::shape::{CompositeShape, FeatureId, Shape, ShapeType, TriMesh, TrianglePseudoNormals, TypedShape};
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub struct Shell {
    tree: Arc<TriangleTree>,
    mesh: OnceLock<Arc<TriMesh>>,
    /// For each triangle's edges, the sum of the normals of the triangles that share it.
    edges: Arc<OnceLock<Vec<[Vec3; 3]>>>,
}

/// The tree must have a triangle.
pub fn mesh_of(tree: &TriangleTree) -> TriMesh {
    let corners: Vec<Vec3> = tree.triangles().flatten().collect();
    let indices = (0..corners.len() as u32 / 3).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    TriMesh::new(corners, indices).expect("it has a triangle")
}

impl Shell {
    /// Parry's mesh and the normals wait until a shape meets it, which most of those that a drag makes never do.
    pub fn new(tree: Arc<TriangleTree>) -> Self {
        Self { tree, mesh: OnceLock::new(), edges: Arc::default() }
    }

    /// With all of that done now. The two have the same triangles.
    pub fn prepared(tree: Arc<TriangleTree>, mesh: Arc<TriMesh>) -> Self {
        let shell = Self { mesh: mesh.into(), ..Self::new(tree) };
        shell.edges.get_or_init(|| shell.find_edges());
        shell
    }

    pub fn mesh(&self) -> &TriMesh {
        self.mesh.get_or_init(|| Arc::new(mesh_of(&self.tree)))
    }

    fn find_edges(&self) -> Vec<[Vec3; 3]> {
        let mesh = self.mesh();
        let points = super::mesh::weld(mesh.vertices().iter().copied());
        let key = |(corners, triangle): (&[u32; 3], u128)| {
            let ends = corners.map(|corner| u128::from(points[corner as usize]));
            [0, 1, 2].map(|edge| {
                let (a, b) = (ends[edge], ends[(edge + 1) % 3]);
                a.min(b) << 64 | a.max(b) << 32 | (3 * triangle + edge as u128)
            })
        };
        let mut keys: Vec<u128> = mesh.indices().iter().zip(0..).flat_map(key).collect();
        keys.sort_unstable();
        let faces: Vec<Vec3> = mesh.triangles().map(|triangle| triangle.normal().unwrap_or_default()).collect();
        let mut edges = vec![[Vec3::ZERO; 3]; faces.len()];
        for same in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            let places = || same.iter().map(|key| *key as u32 as usize);
            let sum = places().map(|place| faces[place / 3]).sum();
            for place in places() {
                edges.as_flattened_mut()[place] = sum;
            }
        }
        edges
    }

    fn normals(&self, triangle: u32) -> Option<TrianglePseudoNormals> {
        let [a, b, c] = self.edges.get_or_init(|| self.find_edges())[triangle as usize].map(Vec3::try_normalize);
        Some(TrianglePseudoNormals {
            face: self.mesh().triangle(triangle).normal()?,
            edges: [a?, b?, c?],
            two_sided: true,
        })
    }
}

impl CompositeShape for Shell {
    fn map_part_at(&self, at: u32, visit: &mut dyn FnMut(Option<&Pose>, &dyn Shape, Option<&dyn NormalConstraints>)) {
        visit(None, &self.mesh().triangle(at), self.normals(at).as_ref().map(|normals| normals as _));
    }

    fn bvh(&self) -> &Bvh {
        self.mesh().bvh()
    }
}

impl Shape for Shell {
    /// Contacts go by this, and so ask for the parts above.
    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    /// Continuous collision goes by this, and needs no normals.
    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::TriMesh(self.mesh())
    }

    fn as_composite_shape(&self) -> Option<&(dyn CompositeShape + Sync)> {
        Some(self)
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, _: Vec3, _: u32) -> Option<Box<dyn Shape>> {
        None
    }

    fn compute_local_aabb(&self) -> Aabb {
        self.tree.bounds().unwrap_or(Aabb::new_invalid())
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.mesh().compute_local_bounding_sphere()
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.mesh().mass_properties(density)
    }

    fn ccd_thickness(&self) -> f32 {
        self.mesh().ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.mesh().ccd_angular_thickness()
    }
}

impl RayCast for Shell {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, most: f32, _: bool) -> Option<RayIntersection> {
        self.tree.cast_ray(ray, most)
    }
}

impl PointQuery for Shell {
    fn project_local_point(&self, point: Vec3, is_solid: bool) -> PointProjection {
        self.mesh().project_local_point(point, is_solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.mesh().project_local_point_and_get_feature(point)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Mesh;
    use parry3d::shape::TriMeshFlags;

    #[test]
    fn the_normals_are_parry_s_own() {
        let Mesh { positions, mut triangles, .. } =
            Mesh::of_shape(&crate::geometry::Shape::Cone { radius: 2.0, height: 3.0 });
        triangles.truncate(triangles.len() - 5);
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
        let theirs = TriMesh::with_flags(positions.clone(), triangles.clone(), flags).unwrap();
        let ours = Shell::prepared(Arc::default(), Arc::new(TriMesh::new(positions, triangles).unwrap()));
        for at in 0..theirs.num_triangles() as u32 {
            assert_eq!(format!("{:?}", ours.normals(at)), format!("{:?}", theirs.triangle_normal_constraints(at)));
        }
    }
}
