//! One field: where it reaches, and which way it pulls.

use super::{Scripted, Subject};
use crate::geometry::{Aabb, BoundingVolume, Geometry, Outline, Pose, Quat, Shape, Spline, Vec3, nearest_on_segment};
use crate::id::EntityId;
use crate::level::{Falloff, Field, FieldSource};
use std::sync::Arc;

#[derive(Clone)]
pub struct PlacedField {
    pub id: EntityId,
    pub def: Field,
    pub pose: Pose,
    /// Enabled, and in the on part of its cycle.
    pub is_on: bool,
    surface: Option<Arc<Geometry>>,
    spline: Option<Arc<Spline>>,
    within: Option<Arc<Outline>>,
    /// `None` when it reaches everywhere.
    local_bounds: Option<Aabb>,
    bounds: Option<Aabb>,
    /// The square of a distance from its origin beyond which it holds nothing.
    reach_squared: f32,
}

/// What one field says of a point that it holds.
#[derive(Clone, Copy)]
pub struct Reading {
    pub id: EntityId,
    pub pull: Vec3,
    pub distance: f32,
    /// 1, falling to 0 across the soft edge.
    pub weight: f32,
}

fn prepared(def: &Field) -> Field {
    let mut def = def.clone();
    if let FieldSource::Direction { direction } = &mut def.source {
        *direction = direction.normalize_or_zero();
    }
    def
}

impl PlacedField {
    pub fn new(id: EntityId, def: &Field, pose: Pose, surface: Option<Arc<Geometry>>) -> Self {
        let spline = match &def.source {
            FieldSource::Spline { points, closed } => Some(Arc::new(Spline::new(points, *closed))),
            _ => None,
        };
        let within = def.within.as_ref().and_then(Outline::of).map(Arc::new);
        let origin = Aabb::new(Vec3::ZERO, Vec3::ZERO);
        let source_bounds = match &def.source {
            FieldSource::Direction { .. } => None,
            FieldSource::Point | FieldSource::Script { .. } => Some(origin),
            FieldSource::Segment { from, to } => Some(Aabb::new(from.min(*to), from.max(*to))),
            FieldSource::Spline { .. } => spline.as_ref().map(|spline| spline.bounds()),
            // A tessellated shell lies a little inside the true surface.
            FieldSource::Surface => Some(
                surface
                    .as_ref()
                    .map_or(origin, |surface| surface.bounds.scaled(Vec3::splat(1.01)).merged(&surface.bounds)),
            ),
        };
        let in_range = source_bounds.zip(def.range).map(|(bounds, range)| bounds.loosened(range));
        let limits = in_range.into_iter().chain(within.as_ref().map(|within| within.bounds()));
        let local_bounds = limits.min_by(|a, b| a.volume().total_cmp(&b.volume())).map(|bounds| bounds.loosened(1e-3));
        let ball = match (&def.within, &def.source) {
            (Some(Shape::Sphere { radius }), _) => Some(*radius),
            (_, FieldSource::Point | FieldSource::Script { .. }) => def.range,
            _ => None,
        };
        let reach_squared = ball.map_or(f32::INFINITY, |radius| radius * radius * 1.001);
        let (def, bounds) = (prepared(def), local_bounds.map(|bounds| bounds.transform_by(&pose)));
        Self { id, is_on: def.enabled, def, pose, surface, spline, within, local_bounds, bounds, reach_squared }
    }

    pub(super) fn move_to(&mut self, pose: &Pose) {
        (self.pose, self.bounds) = (*pose, self.local_bounds.map(|bounds| bounds.transform_by(pose)));
    }

    /// Takes up keys with the same `source`, `range` and `within`.
    pub(super) fn retune(&mut self, def: &Field) {
        (self.is_on, self.def) = (def.enabled, prepared(def));
    }

    /// A quick test that rules out the corners of a round field's bounds.
    #[inline]
    pub(super) fn may_hold(&self, point: Vec3) -> bool {
        point.distance_squared(self.pose.translation) <= self.reach_squared
    }

    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }

    pub fn local_bounds(&self) -> Option<Aabb> {
        self.local_bounds
    }

    pub fn is_scripted(&self) -> bool {
        matches!(self.def.source, FieldSource::Script { .. })
    }

    pub fn affects(&self, subject: &Subject) -> bool {
        self.def.affects.is_empty() || self.def.affects.iter().any(|tag| subject.tags.contains(tag))
    }

    pub fn acts_on(&self, subject: &Subject) -> bool {
        self.is_on && subject.id != Some(self.id) && self.affects(subject)
    }

    fn to_local(&self, point: Vec3) -> Vec3 {
        let offset = point - self.pose.translation;
        if self.pose.rotation == Quat::IDENTITY { offset } else { self.pose.rotation.inverse() * offset }
    }

    /// The direction toward the source and the distance from it, in the field's own frame.
    #[inline]
    fn to_source(&self, local: Vec3, hint: &mut u32) -> (Vec3, f32) {
        let nearest = match (&self.def.source, &self.surface, &self.spline) {
            (FieldSource::Direction { direction }, ..) => return (*direction, local.dot(*direction).abs()),
            (FieldSource::Surface, Some(surface), _) => {
                let gap = surface.nearest(local, hint);
                return (-gap.normal * gap.distance.signum(), gap.distance.abs());
            }
            (FieldSource::Segment { from, to }, ..) => nearest_on_segment(local, [*from, *to]),
            (_, _, Some(spline)) => spline.nearest(local),
            _ => Vec3::ZERO,
        };
        let distance = nearest.distance(local);
        (if distance > 1e-6 { (nearest - local) / distance } else { Vec3::ZERO }, distance)
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        self.to_source(self.to_local(point), &mut 0).1
    }

    fn depth_within(&self, local: Vec3) -> f32 {
        match (&self.def.within, &self.within) {
            (Some(Shape::Sphere { radius }), _) => radius - local.length(),
            (_, within) => within.as_ref().map_or(f32::MAX, |within| -within.gap(local).distance),
        }
    }

    /// How far `point` is inside the field's edge. Negative outside.
    pub fn depth(&self, point: Vec3, hint: &mut u32) -> f32 {
        let local = self.to_local(point);
        let depth = self.depth_within(local);
        match self.def.range {
            Some(range) if depth >= 0.0 => depth.min(range - self.to_source(local, hint).1),
            _ => depth,
        }
    }

    pub fn holds(&self, point: Vec3, hint: &mut u32) -> bool {
        self.depth(point, hint) >= 0.0
    }

    #[inline]
    pub fn read(&self, point: Vec3, hint: &mut u32, scripted: Scripted) -> Option<Reading> {
        let Field { strength, range, falloff, fade, .. } = self.def;
        let local = self.to_local(point);
        let depth = Some(self.depth_within(local)).filter(|depth| *depth >= 0.0)?;
        let (direction, distance) = self.to_source(local, hint);
        let depth = Some(range.map_or(depth, |range| depth.min(range - distance))).filter(|depth| *depth >= 0.0)?;
        let direction = if self.is_scripted() {
            scripted(self.id, point).normalize_or_zero()
        } else if self.pose.rotation == Quat::IDENTITY {
            direction
        } else {
            self.pose.rotation * direction
        };
        let share = match (falloff, range) {
            (Falloff::Linear, Some(range)) => 1.0 - distance / range,
            (Falloff::InverseSquare { radius }, _) if distance > radius => (radius / distance) * (radius / distance),
            _ => 1.0,
        };
        let weight = if depth < fade { depth / fade } else { 1.0 };
        Some(Reading { id: self.id, pull: direction * (strength * share), distance, weight })
    }
}
