//! Gets a walker past the characters in its way.

use super::route::Route;
use super::scout::{Scout, Stand, Traveller};
use crate::geometry::{BoundingVolume, Vec3};
use crate::id::EntityId;
use crate::physics::{Object, Relation};

/// How far ahead a meeting is foreseen, in seconds.
const FORESIGHT: f32 = 0.6;

/// A character that the walker will run into.
pub struct Meeting<'a> {
    pub other: &'a Object,
    /// Until the two are nearest.
    pub seconds: f32,
    /// From the walker to the other at that time.
    miss: Vec3,
    /// The two radii together.
    pub width: f32,
}

/// The first meeting of a walker that goes at `velocity` over its ground, other than with its `target`.
pub fn next_meeting<'a>(traveller: &Traveller<'a>, velocity: Vec3, target: Option<EntityId>) -> Option<Meeting<'a>> {
    let Traveller { physics, object, walker, .. } = *traveller;
    let region = object.bounds().merged(&object.bounds().translated(velocity * FORESIGHT * 1.5));
    let region = region.loosened(velocity.length() * FORESIGHT / 2.0);
    let mut first: Option<Meeting> = None;
    for other in physics.fixtures_within(&region) {
        if !other.traits.is_character || Some(other.id) == target || object.relation(other) != Relation::Block {
            continue;
        }
        let Some(capsule) = other.core() else { continue };
        let (offset, width) = (capsule.centre - object.position(), capsule.radius + traveller.radius());
        let closing = traveller.flatten(velocity + walker.launch - other.velocity, walker.vertical);
        let seconds = offset.dot(closing) / closing.length_squared().max(1e-6);
        let miss = traveller.flatten(offset, walker.vertical) - closing * seconds;
        let is_level =
            offset.dot(walker.vertical).abs() < traveller.half_height() + capsule.half.length() + capsule.radius;
        let is_soon = seconds > 0.0 && (seconds - FORESIGHT) * closing.length() < width;
        if is_level
            && is_soon
            && offset.dot(velocity) > 0.0
            && miss.length() < width * 1.05
            && first.as_ref().is_none_or(|first| (seconds, other.id) < (first.seconds, first.other.id))
        {
            first = Some(Meeting { other: &physics[other.id], seconds, miss, width });
        }
    }
    first
}

/// Bends the route round a meeting, if there is ground for that. Two that meet head on both keep to their right.
pub fn sidestep(scout: &mut Scout, route: &mut Route, start: Stand, velocity: Vec3, meeting: &Meeting) {
    let traveller = scout.traveller;
    let (physics, (forward, speed)) = (traveller.physics, velocity.normalize_and_length());
    let (distance, right) = ((speed * meeting.seconds).min(speed * FORESIGHT + meeting.width), forward.cross(start.up));
    let (index, rejoin) = route.waypoint_at(&traveller, distance + meeting.width * 3.0);
    let rejoin_at = rejoin.centre_now(physics);
    if traveller.plane.is_some() || (rejoin_at - start.centre).dot(forward) < distance {
        return;
    }
    let off_centre = meeting.miss.dot(right);
    let side = if off_centre > traveller.radius() * 0.1 { -1.0 } else { 1.0 };
    for side in [side, -side] {
        let aside = off_centre + side * meeting.width * 1.25;
        let mut trail = vec![start];
        for along in [(distance - meeting.width).max(0.0), distance + meeting.width / 2.0] {
            scout.head_for(&mut trail, start.centre + forward * along + right * aside, start.up, true);
        }
        // Half the room is enough if the other makes the rest.
        let is_aside = (trail[trail.len() - 1].centre - start.centre).dot(right) / aside > 0.4;
        if is_aside && scout.head_for(&mut trail, rejoin_at, rejoin.up_now(physics), true) {
            return route.divert(scout, &trail, index);
        }
    }
}
