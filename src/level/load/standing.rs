//! Standing one thing on another. All is in the ground's own frame.

use crate::geometry::{Aabb, Build, Geometry, Piece, Pose, Quat, Shape, Vec3, frame};
use crate::level::schema::defs::EntityDef;

/// Triangles within this many metres of a point meet there, and share in its normal.
const MEETING: f32 = 1e-3;

/// A point of the ground, and the way out of it on the side that is stood on.
#[derive(Clone, Copy, Debug)]
pub struct Footing {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Footing {
    /// On the outside, except that a hollow shape is stood on from the side that `position` is on.
    pub fn nearest(ground: &Geometry, position: Vec3) -> Self {
        let gap = ground.nearest(position, &mut 0);
        let outward = match ground.shape {
            Shape::Mesh { .. } => mesh_normal(ground, gap.point).unwrap_or(gap.normal),
            _ => gap.normal,
        };
        let is_inside = ground.build == Build::Hollow && (position - gap.point).dot(outward) < 0.0;
        Self { point: gap.point, normal: if is_inside { -outward } else { outward } }
    }
}

fn mesh_normal(ground: &Geometry, point: Vec3) -> Option<Vec3> {
    let mut sum = Vec3::ZERO;
    ground.pieces(&Aabb::from_half_extents(point, Vec3::splat(MEETING)), |piece| {
        if let Piece::Triangle([a, b, c]) = piece
            && piece.gap_to_point(point).distance <= MEETING
        {
            sum += (b - a).cross(c - a).normalize_or_zero();
        }
    });
    // The two faces of a sheet cancel.
    (sum.length() > 0.1).then(|| sum.normalize())
}

/// The shortest arc from +Y to `up`. Straight down, it rolls over and keeps its forward.
pub fn tilt(up: Vec3) -> Quat {
    let between = (up.as_dvec3().normalize() + glamx::DVec3::Y).as_vec3();
    if between.length() < 1e-5 {
        return Quat::from_xyzw(0.0, 0.0, 1.0, 0.0);
    }
    Quat::from_xyzw(between.z, 0.0, -between.x, between.y).normalize()
}

/// How far below its origin a shape reaches, once it is turned.
pub fn reach_below(shape: Option<&Geometry>, rotation: Quat) -> f32 {
    let (Some(geometry), down) = (shape, rotation.inverse() * Vec3::NEG_Y) else { return 0.0 };
    let farthest = |points: &[Vec3]| points.iter().map(|point| point.dot(down)).fold(f32::MIN, f32::max);
    let (along, across) = (down.y.abs(), down.with_y(0.0).length());
    match geometry.shape {
        Shape::Sphere { radius } => radius,
        Shape::Box { size } => size.dot(down.abs()) / 2.0,
        Shape::Ramp { .. } | Shape::Stairs { .. } => {
            farthest(&crate::geometry::Mesh::of_shape(&geometry.shape).positions)
        }
        Shape::Capsule { radius, height } => radius + (height / 2.0 - radius).max(0.0) * along,
        Shape::Cylinder { radius, height } => height / 2.0 * along + radius * across,
        Shape::Cone { radius, height } => (height / 2.0 * down.y).max(radius * across - height / 2.0 * down.y),
        Shape::Torus { radius, tube_radius } => radius * across + tube_radius,
        Shape::Tube { ref points, radius, closed } => {
            farthest(&crate::geometry::Spline::new(points, closed).polyline(MEETING)) + radius
        }
        Shape::Mesh { scale, .. } => {
            let corners = geometry.mesh.iter().flat_map(|mesh| &mesh.positions);
            corners.map(|corner| (*corner * scale).dot(down)).fold(f32::MIN, f32::max)
        }
    }
}

/// Where an entity with these keys and this shape is, when it stands at `point` with that `up`.
pub fn pose(def: &EntityDef, shape: Option<&Geometry>, point: Vec3, up: Vec3) -> Pose {
    turned(def, shape, point, up, frame::from_degrees(def.rotation))
}

/// The same, with `turn` in place of its `rotation`.
pub fn turned(def: &EntityDef, shape: Option<&Geometry>, point: Vec3, up: Vec3, turn: Quat) -> Pose {
    Pose::from_parts(point + up * (def.lift + reach_below(shape, turn)), (tilt(up) * turn).normalize())
}
