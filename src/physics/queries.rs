//! Questions about what is where.

use super::{Contact, Object, Physics, Role};
use crate::geometry::{Aabb, BoundingVolume, Vec3};
use parry3d::query::{self, Ray};
use parry3d::shape::{Ball, Shape};
use rapier3d::prelude::QueryFilter;

/// Stands in for an actor that has no shape.
static SPECK: Ball = Ball { radius: 0.001 };

pub fn collider_of(object: &Object) -> &dyn Shape {
    object.geometry.as_ref().map_or(&SPECK, |geometry| &*geometry.collider)
}

pub fn are_within(a: &Object, b: &Object, distance: f32) -> bool {
    query::contact(&a.pose, collider_of(a), &b.pose, collider_of(b), distance).is_ok_and(|contact| contact.is_some())
}

/// A mesh or a tube counts as its whole volume, unless it is hollow.
pub fn overlap(a: &Object, b: &Object) -> bool {
    let encloses = |outer: &Object, inner: &Object| {
        let volume = outer.geometry.as_ref().filter(|it| it.is_shell() && it.build != crate::geometry::Build::Hollow);
        volume.is_some_and(|volume| volume.contains(outer.pose.inverse_transform_point(inner.position())))
    };
    let test = || query::intersection_test(&a.pose, collider_of(a), &b.pose, collider_of(b));
    a.bounds().intersects(&b.bounds())
        && (test().is_ok_and(|result| result.intersecting) || encloses(a, b) || encloses(b, a))
}

impl Object {
    /// The gap to where `other` began this tick, and the way out of it, if that is within `reach`.
    pub fn gap_to_start_of(&self, other: &Object, reach: f32) -> Option<(f32, Vec3)> {
        let start = if other.traits.role == Role::Body { &other.pose } else { &other.previous };
        let contact = query::contact(start, collider_of(other), &self.pose, collider_of(self), reach).ok()??;
        Some((contact.dist, contact.normal1))
    }
}

impl Physics {
    /// Whether a body is deeper in something than it would be by resting on it.
    pub fn is_sunk_in(&self, body: crate::id::EntityId, other: crate::id::EntityId) -> bool {
        let (body, other) = (&self[body], &self[other]);
        let is_inside = other.geometry.as_ref().is_some_and(|it| {
            it.build != crate::geometry::Build::Hollow && it.contains(other.pose.inverse_transform_point(body.pivot()))
        });
        is_inside || body.gap_to_start_of(other, 0.0).is_some_and(|(gap, _)| gap < -super::bodies::NEAR)
    }

    pub fn bodies_within(&self, region: &Aabb, mut visit: impl FnMut(&Object)) {
        if self.body_count > 0 {
            for (_, collider) in self.rapier.world.queries(QueryFilter::default()).intersect_aabb_conservative(*region)
            {
                let object = &self.objects[collider.user_data as usize];
                if object.traits.role == Role::Body && collider.is_enabled() {
                    visit(object);
                }
            }
        }
    }

    /// Visits what might block something in `region`, bodies aside.
    pub fn fixtures_within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = &'a Object> {
        self.obstacles.within(region).map(|slot| &self.objects[slot as usize])
    }

    pub fn obstacles_within(&self, region: &Aabb, mut visit: impl FnMut(&Object)) {
        self.fixtures_within(region).for_each(&mut visit);
        self.bodies_within(region, visit);
    }

    pub fn sensors_within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = &'a Object> {
        self.sensors.within(region).map(|slot| &self.objects[slot as usize])
    }

    /// Every shape that overlaps `probe`, solid or not, in order.
    pub fn overlapping(&self, probe: &Object) -> Vec<crate::id::EntityId> {
        let region = probe.bounds();
        let mut found = Vec::new();
        let mut test = |other: &Object| found.extend(overlap(probe, other).then_some(other.id));
        self.obstacles_within(&region, &mut test);
        self.sensors_within(&region).for_each(test);
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The first solid along a unit `direction`, and how far it is. A shape that holds `from` is not hit.
    pub fn raycast(
        &self,
        from: Vec3,
        direction: Vec3,
        most: f32,
        accept: impl Fn(&Object) -> bool,
    ) -> Option<(Contact, f32)> {
        let ray = Ray::new(from, direction);
        let mut best: Option<(Contact, f32)> = None;
        let mut test = |object: &Object| {
            let Some(geometry) = object.geometry.as_ref().filter(|_| object.traits.is_solid && accept(object)) else {
                return;
            };
            let Some(hit) = geometry.collider.cast_ray_and_get_normal(&object.pose, &ray, most, true) else { return };
            let distance = hit.time_of_impact;
            if distance > 0.0 && best.is_none_or(|(known, nearest)| (distance, object.id) < (nearest, known.other)) {
                let normal = hit.normal * -hit.normal.dot(direction).signum();
                best = Some((Contact { other: object.id, point: ray.point_at(distance), normal }, distance));
            }
        };
        self.obstacles
            .passing(|node| node.cast_ray(&ray, most) <= most)
            .for_each(|slot| test(&self.objects[slot as usize]));
        if self.body_count > 0 {
            for (_, collider, _) in
                self.rapier.world.queries(QueryFilter::only_dynamic()).intersect_ray(ray, most, true)
            {
                test(&self.objects[collider.user_data as usize]);
            }
        }
        best
    }
}
