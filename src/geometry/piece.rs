//! Exact distances from points and segments to convex pieces.
//!
//! General convex queries iterate to a tolerance, and their normals wobble on large flat faces. These do not.

use super::{Aabb, BoundingVolume, Pose, Vec3, prism};
use glamx::Vec2;

#[derive(Clone, Copy, Debug)]
pub enum Piece {
    /// A capsule, or a sphere when its ends meet.
    Round {
        ends: [Vec3; 2],
        radius: f32,
    },
    /// Solid from both sides.
    Triangle([Vec3; 3]),
    Box {
        pose: Pose,
        half: Vec3,
    },
    /// The half of that box that lies below its slope, which rises toward -Z.
    Wedge {
        pose: Pose,
        half: Vec3,
    },
    /// A cylinder, or a cone when `top_radius` is 0.
    Lathed {
        pose: Pose,
        radius: f32,
        top_radius: f32,
        half_height: f32,
    },
}

/// How something stands to a surface.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// Negative inside.
    pub distance: f32,
    /// The nearest point of the surface.
    pub point: Vec3,
    /// The way out of the surface there.
    pub normal: Vec3,
}

impl Gap {
    /// From a ball at `centre`. `fallback` is the way out from its very centre.
    pub fn from_ball(point: Vec3, centre: Vec3, radius: f32, fallback: Vec3) -> Self {
        let length = point.distance(centre);
        let normal = if length > 1e-6 { (point - centre) / length } else { fallback };
        Self { distance: length - radius, point: centre + normal * radius, normal }
    }

    pub(super) fn from_prism(point: Vec3, profile: &[Vec2], half_width: f32) -> Self {
        let (distance, normal) = prism::distance(profile, half_width, point);
        Self { distance, point: point - normal * distance, normal }
    }

    /// With inside and outside swapped.
    pub fn reversed(self) -> Self {
        Self { distance: -self.distance, point: self.point, normal: -self.normal }
    }

    pub fn placed(self, pose: &Pose) -> Self {
        Self { distance: self.distance, point: pose.transform_point(self.point), normal: pose.rotation * self.normal }
    }
}

impl Piece {
    #[inline]
    pub fn placed(self, by: &Pose) -> Self {
        match self {
            Self::Round { ends: [a, b], radius } => Self::Round { ends: [*by * a, *by * b], radius },
            Self::Triangle([a, b, c]) => Self::Triangle([*by * a, *by * b, *by * c]),
            Self::Box { pose, half } => Self::Box { pose: *by * pose, half },
            Self::Wedge { pose, half } => Self::Wedge { pose: *by * pose, half },
            Self::Lathed { pose, radius, top_radius, half_height } => {
                Self::Lathed { pose: *by * pose, radius, top_radius, half_height }
            }
        }
    }

    pub fn bounds(&self) -> Aabb {
        match *self {
            Self::Round { ends: [a, b], radius } => Aabb::new(a.min(b), a.max(b)).loosened(radius),
            Self::Triangle([a, b, c]) => Aabb::new(a.min(b).min(c), a.max(b).max(c)),
            Self::Box { pose, half } | Self::Wedge { pose, half } => Aabb::new(-half, half).transform_by(&pose),
            Self::Lathed { pose, radius, half_height, .. } => {
                Aabb::from_half_extents(Vec3::ZERO, Vec3::new(radius, half_height, radius)).transform_by(&pose)
            }
        }
    }

    pub fn gap_to_point(&self, point: Vec3) -> Gap {
        match self {
            Self::Round { ends, radius } => Gap::from_ball(point, nearest_on_segment(point, *ends), *radius, Vec3::Y),
            Self::Triangle(corners) => triangle_gap(corners, [point, point]),
            Self::Box { pose, .. } | Self::Wedge { pose, .. } | Self::Lathed { pose, .. } => {
                self.local_gap(pose.inverse_transform_point(point)).placed(pose)
            }
        }
    }

    pub fn gap_to_segment(&self, segment: [Vec3; 2]) -> Gap {
        match self {
            Self::Round { ends, radius } => {
                let (on_segment, on_axis) = nearest_between(segment, *ends);
                Gap::from_ball(
                    on_segment,
                    on_axis,
                    *radius,
                    (segment[1] - segment[0]).normalize_or(Vec3::Y).any_orthonormal_vector(),
                )
            }
            Self::Triangle(corners) => triangle_gap(corners, segment),
            Self::Box { pose, .. } | Self::Wedge { pose, .. } | Self::Lathed { pose, .. } => {
                self.local_segment_gap(segment.map(|end| pose.inverse_transform_point(end))).placed(pose)
            }
        }
    }

    fn local_gap(&self, point: Vec3) -> Gap {
        match *self {
            Self::Box { half, .. } => box_gap(half, point),
            Self::Wedge { half, .. } => Gap::from_prism(point, &prism::ramp(half), half.x),
            Self::Lathed { radius, top_radius, half_height, .. } => lathed_gap(radius, top_radius, half_height, point),
            _ => self.gap_to_point(point),
        }
    }

    /// Distance to a convex piece is convex along a segment, so its least value is where its slope changes sign.
    fn local_segment_gap(&self, [from, to]: [Vec3; 2]) -> Gap {
        let along = to - from;
        let flat = along.length() * 1e-5;
        let first = self.local_gap(from);
        if first.normal.dot(along) >= -flat {
            return first;
        }
        let last = self.local_gap(to);
        if last.normal.dot(along) <= flat {
            return last;
        }
        let (mut low, mut high) = ((0.0, first.normal.dot(along)), (1.0, last.normal.dot(along)));
        for _ in 0..12 {
            let middle = (low.0 + high.0) * 0.5;
            let slope = self.local_gap(from + along * middle).normal.dot(along);
            *(if slope < 0.0 { &mut low } else { &mut high }) = (middle, slope);
        }
        self.local_gap(from + along * (low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1)))
    }

    /// Whether a contact with this normal may be with a sharp edge.
    pub fn may_be_edge(&self, normal: Vec3) -> bool {
        const SQUARE_ON: f32 = 0.999_999;
        match *self {
            Self::Round { .. } => false,
            Self::Triangle([a, b, c]) => (b - a).cross(c - a).normalize_or_zero().dot(normal).abs() < SQUARE_ON,
            Self::Box { pose, .. } | Self::Wedge { pose, .. } | Self::Lathed { pose, .. } => {
                (pose.rotation.inverse() * normal).abs().max_element() < SQUARE_ON
            }
        }
    }

    /// Visits the outward normal of each flat face that `point` lies on, within `tolerance`.
    pub fn faces_at(&self, point: Vec3, tolerance: f32, mut visit: impl FnMut(Vec3)) {
        if self.gap_to_point(point).distance.abs() > tolerance {
            return;
        }
        match *self {
            Self::Round { .. } => {}
            Self::Triangle([a, b, c]) => {
                let normal = (b - a).cross(c - a).normalize_or_zero();
                visit(normal);
                visit(-normal);
            }
            Self::Box { pose, half } => {
                let local = pose.inverse_transform_point(point);
                for (index, axis) in Vec3::AXES.into_iter().enumerate() {
                    for side in [1.0, -1.0] {
                        if local[index] * side > half[index] - tolerance {
                            visit(pose.rotation * axis * side);
                        }
                    }
                }
            }
            Self::Wedge { pose, half } => {
                let (local, profile) = (pose.inverse_transform_point(point), prism::ramp(half));
                let sides =
                    prism::edges(&profile).map(|([corner, _], normal)| (prism::lift(0.0, normal), corner.dot(normal)));
                for (normal, offset) in sides.chain([(Vec3::X, half.x), (Vec3::NEG_X, half.x)]) {
                    if local.dot(normal) > offset - tolerance {
                        visit(pose.rotation * normal);
                    }
                }
            }
            Self::Lathed { pose, top_radius, half_height, .. } => {
                let height = pose.inverse_transform_point(point).y;
                let caps = [-1.0, 1.0].into_iter().take(if top_radius > 0.0 { 2 } else { 1 });
                for side in caps.filter(|side| height * side > half_height - tolerance) {
                    visit(pose.rotation * Vec3::Y * side);
                }
            }
        }
    }
}

#[inline(always)]
pub fn nearest_on_segment(point: Vec3, [from, to]: [Vec3; 2]) -> Vec3 {
    let along = to - from;
    let length_squared = along.length_squared();
    if length_squared < 1e-12 {
        from
    } else {
        from + along * ((point - from).dot(along) / length_squared).clamp(0.0, 1.0)
    }
}

/// The nearest points of two segments, the first one's first.
fn nearest_between(first: [Vec3; 2], second: [Vec3; 2]) -> (Vec3, Vec3) {
    let (along, other) = (first[1] - first[0], second[1] - second[0]);
    let across = along.cross(other);
    let is_skew = across.length_squared() > 1e-8 * along.length_squared() * other.length_squared();
    let share = if is_skew { (second[0] - first[0]).cross(other).dot(across) / across.length_squared() } else { 0.5 };
    let on_second = nearest_on_segment(first[0] + along * share.clamp(0.0, 1.0), second);
    (nearest_on_segment(on_second, first), on_second)
}

fn box_gap(half: Vec3, point: Vec3) -> Gap {
    let clamped = point.clamp(-half, half);
    if clamped.distance_squared(point) > 1e-12 {
        return Gap::from_ball(point, clamped, 0.0, Vec3::Y);
    }
    let beyond = point.abs() - half;
    let index = beyond.max_position();
    let normal = Vec3::AXES[index] * point[index].signum();
    Gap { distance: beyond[index], point: point - normal * beyond[index], normal }
}

fn lathed_gap(radius: f32, top_radius: f32, half_height: f32, point: Vec3) -> Gap {
    let outward = Vec3::new(point.x, 0.0, point.z).normalize_or(Vec3::X);
    let flat = Vec2::new(point.dot(outward), point.y);
    let profile =
        [(0.0, -half_height), (radius, -half_height), (top_radius, half_height), (0.0, half_height)].map(Vec2::from);
    let mut is_inside = true;
    let mut best = (f32::MAX, flat, Vec2::Y, false);
    for edge in profile.windows(2).filter(|edge| edge[0] != edge[1]) {
        let length = edge[0].distance(edge[1]);
        let along = (edge[1] - edge[0]) / length;
        let (normal, offset) = (-along.perp(), flat - edge[0]);
        is_inside &= offset.dot(normal) <= 0.0;
        let travel = offset.dot(along);
        let is_on_face = (0.0..=length).contains(&travel);
        let nearest = edge[0] + along * travel.clamp(0.0, length);
        let distance = if is_on_face { offset.dot(normal).abs() } else { nearest.distance(flat) };
        if distance < best.0 {
            best = (distance, nearest, normal, is_on_face);
        }
    }
    let (distance, nearest, face, is_on_face) = best;
    let normal = if is_on_face || is_inside { face } else { (flat - nearest).normalize_or(face) };
    let lift = |flat: Vec2| outward * flat.x + Vec3::Y * flat.y;
    Gap { distance: if is_inside { -distance } else { distance }, point: lift(nearest), normal: lift(normal) }
}

fn triangle_gap(corners: &[Vec3; 3], segment: [Vec3; 2]) -> Gap {
    let [a, b, c] = *corners;
    let (edges, face) = ([[a, b], [b, c], [c, a]], (b - a).cross(c - a).normalize_or_zero());
    let inward = [face.cross(b - a), face.cross(c - b), face.cross(a - c)];
    // A bit for each edge that a point is beyond, seen from over the face. With no face, that is all.
    let beyond = |point: Vec3| {
        let bit = |edge: usize| u8::from((point - corners[edge]).dot(inward[edge]) < 0.0) << edge;
        if face == Vec3::ZERO { 0b111 } else { bit(0) | bit(1) | bit(2) }
    };
    let (heights, outside) =
        ([(segment[0] - a).dot(face), (segment[1] - a).dot(face)], [beyond(segment[0]), beyond(segment[1])]);
    // `near` is the end that is nearer the plane, and `normal` points to the side that the other end is on.
    let near = usize::from(heights[1].abs() < heights[0].abs());
    let normal = if heights[1 - near] < 0.0 { -face } else { face };
    let is_crossing = heights[0] * heights[1] < 0.0;
    if is_crossing {
        let point = segment[0].lerp(segment[1], heights[0] / (heights[0] - heights[1]));
        if outside == [0; 2] || beyond(point) == 0 {
            return Gap { distance: -heights[near].abs(), point, normal };
        }
    }
    let above = |end: usize| Gap {
        distance: heights[end].abs(),
        point: segment[end] - face * heights[end],
        normal: if heights[end] == 0.0 { normal } else { face * heights[end].signum() },
    };
    if !is_crossing && outside[near] == 0 {
        return above(near);
    }
    let mut best = (f32::INFINITY, segment[0], a);
    for edge in (0..3).filter(|edge| (outside[0] | outside[1]) >> edge & 1 == 1) {
        let (on_segment, on_edge) = nearest_between(segment, edges[edge]);
        if on_segment.distance_squared(on_edge) < best.0 {
            best = (on_segment.distance_squared(on_edge), on_segment, on_edge);
        }
    }
    let by_edge = Gap::from_ball(best.1, best.2, 0.0, if face == Vec3::ZERO { Vec3::Y } else { normal });
    let is_nearer = |end: &usize| heights[*end].abs() < by_edge.distance && outside[*end] == 0;
    [near, 1 - near].into_iter().find(is_nearer).map_or(by_edge, above)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::frame;
    use proptest::prelude::*;

    fn point() -> impl Strategy<Value = Vec3> {
        [-4.0f32..4.0, -4.0..4.0, -4.0..4.0].prop_map(Vec3::from)
    }

    proptest! {
            #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

            #[test]
            fn a_triangle_is_as_near_as_parry_says(points in prop::array::uniform4(point())) {
                use parry3d::query::PointQuery;
                let [a, b, c, from] = points;
                let truth = parry3d::shape::Triangle::new(a, b, c).distance_to_local_point(from, true);
                prop_assert!((crate::geometry::tree::squared_distance(from, [a, b, c]).sqrt() - truth).abs() < 1e-4);
                let to_edge = nearest_on_segment(from, [a, b]).distance(from);
                prop_assert!((crate::geometry::tree::squared_distance(from, [a, b, b]).sqrt() - to_edge).abs() < 1e-4);
            }

            #[test]
            fn a_segment_is_as_near_as_its_nearest_point(points in prop::array::uniform5(point())) {
                let [a, b, c, from, to] = points;
                let pose = Pose::from_parts(a * 0.2, frame::from_degrees(b * 45.0));
                let pieces = [
                    Piece::Triangle([a, b, c]),
                    Piece::Round { ends: [a, b], radius: 0.3 },
                    Piece::Box { pose, half: c.abs() * 0.3 + 0.01 },
    Piece::Wedge { pose, half: c.abs() * 0.3 + 0.01 },
                    Piece::Lathed { pose, radius: 1.0, top_radius: 1.0, half_height: 0.5 },
                    Piece::Lathed { pose, radius: 1.0, top_radius: 0.0, half_height: 1.0 },
                ];
                for piece in pieces {
                    let samples = (0..=2000).map(|step| piece.gap_to_point(from.lerp(to, step as f32 / 2000.0)).distance);
                    let (sampled, gap) = (samples.fold(f32::MAX, f32::min), piece.gap_to_segment([from, to]));
                    prop_assert!((gap.distance.max(0.0) - sampled.max(0.0)).abs() < 0.004, "{piece:?}: {gap:?} against {sampled}");
                    prop_assert!(piece.gap_to_point(gap.point).distance.abs() < 1e-3);
                }
            }
        }
}
