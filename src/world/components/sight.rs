//! Whether one entity can see another.

use super::journey::Destination;
use super::prelude::*;
use crate::geometry::frame;
use crate::physics::{Object, Role, SKIN};

/// Whether no solid stands between the eyes of `id` and some of `other`, within `range` metres and a cone of `angle`
/// degrees about its forward.
pub fn can_see(world: &World, id: EntityId, other: Destination, range: f32, angle: f32) -> bool {
    let ends = |id: EntityId| {
        let half = if world[id].def.character.is_some() { world.capsule(id).half } else { Vec3::ZERO };
        [half, Vec3::ZERO, -half].map(|offset| world.pose(id).translation + offset)
    };
    let (points, seen) = match other {
        Destination::Entity(other) => (ends(other), other),
        Destination::Point(point) => ([point; 3], id),
    };
    let (eye, forward) = (ends(id)[0], world.pose(id).rotation * Vec3::NEG_Z);
    let hides = |object: &Object| {
        object.traits.role != Role::Swept && world.ancestors(object.id).all(|above| above != id && above != seen)
    };
    let count = if points[0] == points[1] { 1 } else { points.len() };
    points[1].distance(world.pose(id).translation) <= range
        && points[..count].iter().any(|point| {
            let (direction, distance) = (*point - eye).normalize_and_length();
            // A point that lies on a surface is not hidden by it.
            let reach = distance - SKIN;
            reach <= 0.0
                || (frame::angle_between(forward, direction).to_degrees() <= angle / 2.0 + 1e-3
                    && world.physics.raycast(eye, direction, reach, hides).is_none())
        })
}
