//! Whether the camera is under water.

use crate::geometry::{Mesh, Vec3};
use crate::render::scene::{Geometry, Instance};

pub fn contains(instance: &Instance, point: Vec3) -> bool {
    let at = instance.pose.inverse_transform_point(point);
    let half = instance.scale.abs() * 0.5;
    let unit = at / half;
    let from_axis = unit.x.hypot(unit.z);
    match &instance.geometry {
        Geometry::Sphere => unit.length() < 1.0,
        Geometry::Box => unit.abs().max_element() < 1.0,
        Geometry::Cylinder => from_axis < 1.0 && unit.y.abs() < 1.0,
        Geometry::Cone => from_axis < 0.5 * (1.0 - unit.y) && unit.y > -1.0,
        Geometry::Capsule => at.with_y((at.y.abs() - (half.y - half.x)).max(0.0)).length() < half.x,
        Geometry::Torus => (at.x.hypot(at.z) - (half.x - half.y)).hypot(at.y) < half.y,
        Geometry::Mesh(mesh) => encloses(mesh, at / instance.scale),
        Geometry::Fitted(mesh, _) => encloses(mesh, at),
    }
}

/// Counts crossings along a ray, slanted so that it misses the edges of a regular mesh.
fn encloses(mesh: &Mesh, point: Vec3) -> bool {
    let ray = Vec3::new(0.137, 0.983, 0.071);
    let crosses = |triangle: &&[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize] - point);
        let facing = a.dot(b.cross(c));
        [a.cross(b), b.cross(c), c.cross(a)].iter().all(|side| side.dot(ray) * facing > 0.0)
    };
    mesh.triangles.iter().filter(crosses).count() % 2 == 1
}
