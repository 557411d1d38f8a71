//! One geometry made of several, for a body whose children are part of it.

use super::{Build, Geometry, Part};
use crate::geometry::{Gap, Pose, Shape, Vec3};
use parry3d::shape::SharedShape;

impl Geometry {
    /// There must be a part, and each must have been built for a body.
    pub fn compound(parts: Vec<Part>) -> Self {
        let convex = parts.iter().flat_map(|(pose, part)| match part.collider.as_compound() {
            Some(chain) => chain.shapes().iter().map(|(link, shape)| (*pose * *link, shape.clone())).collect(),
            None => vec![(*pose, part.collider.clone())],
        });
        let collider = SharedShape::compound(convex.collect());
        let centre = collider.mass_properties(1.0).local_com;
        let core = parts.iter().map(|(_, part)| part.core).fold(f32::MAX, f32::min);
        let shape = Shape::Box { size: collider.compute_local_aabb().extents() };
        Self { centre, core, parts, ..Self::bare(shape, Build::Body, collider) }
    }

    pub fn is_compound(&self) -> bool {
        !self.parts.is_empty()
    }

    /// An entity's own shape, which in a compound is the last part.
    pub fn own_part(self: &std::sync::Arc<Self>) -> &std::sync::Arc<Self> {
        self.parts.last().map_or(self, |(_, part)| part)
    }

    pub fn has_part_at(&self, place: &Pose) -> bool {
        self.parts.iter().any(|(pose, _)| pose == place)
    }

    pub(super) fn nearest_of_parts(&self, point: Vec3) -> Option<Gap> {
        let gaps = self
            .parts
            .iter()
            .map(|(pose, part)| part.nearest(pose.inverse_transform_point(point), &mut 0).placed(pose));
        gaps.min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|gap| Gap { distance: gap.distance.abs(), ..gap })
    }

    pub(super) fn is_in_a_part(&self, point: Vec3) -> bool {
        self.parts.iter().any(|(pose, part)| part.contains(pose.inverse_transform_point(point)))
    }
}
