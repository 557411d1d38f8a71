//! A body that jumps takes along what it is joined to. A solver would close the gap within a tick, at any speed.

use crate::level::JointKind;
use crate::physics::Coupling;
use crate::world::components::pose::NUDGE;
use crate::world::components::prelude::*;
use std::collections::BTreeSet;

/// A joint, as one of its two ends sees it.
struct End {
    /// `None` for the world.
    other: Option<EntityId>,
    /// Where the other was placed, in this end's frame.
    placed: Pose,
    is_torn: bool,
    can_break: bool,
}

/// Mends the joints of the bodies that have been teleported since the last step. It waits for the step, so that a
/// script can move several of them, or let one go, in any order.
pub(super) fn mend_joints(world: &mut World) {
    if world.joints.jumped.is_empty() {
        return;
    }
    let mut jumped = world.joints.jumped.to_vec();
    jumped.retain(|id| world.get(*id).is_some_and(|it| it.is_simulated()));
    jumped.retain(|id| ends_of(world, *id).iter().any(|end| end.is_torn));
    let mut mended = BTreeSet::new();
    for id in jumped {
        if mended.contains(&id) {
            continue;
        }
        // What is fastened down comes away where it can break, and otherwise cannot leave.
        let is_fastened = is_fastened(world, id);
        let moved = bring_joined(world, id, is_fastened);
        let holds = |end: &End| end.is_torn && !end.can_break && !is_loose(world, end.other);
        let held = moved.iter().find_map(|body| Some((*body, ends_of(world, *body).into_iter().find(holds)?)));
        mended.extend(moved);
        if let Some((body, End { other, placed, .. })) = held {
            put_beside(world, body, other, placed.inverse());
            mended.extend(bring_joined(world, body, true));
        }
    }
    world.joints.jumped = Group::default();
}

/// Puts each body whose joint to `first` is torn as it was placed, and so on from those. Returns them, and `first`.
fn bring_joined(world: &mut World, first: EntityId, lets_break: bool) -> BTreeSet<EntityId> {
    let (mut moved, mut waiting) = (BTreeSet::from([first]), vec![first]);
    while let Some(id) = waiting.pop() {
        for End { other, placed, is_torn, can_break } in ends_of(world, id) {
            if let Some(other) = other.filter(|_| is_torn && !(can_break && lets_break) && is_loose(world, other))
                && moved.insert(other)
            {
                put_beside(world, other, Some(id), placed);
                waiting.push(other);
            }
        }
    }
    moved
}

/// Gives a body a pose in another's frame, and the motion that the other has there.
pub(super) fn put_beside(world: &mut World, body: EntityId, other: Option<EntityId>, local: Pose) {
    pose::jump_to(world, body, world.in_frame(other, local), Riders::CarriedIfNear);
    let other = other.filter(|_| is_loose(world, other)).map(|other| &world.physics[other]);
    let (velocity, angular) =
        other.map_or((Vec3::ZERO, Vec3::ZERO), |it| (it.velocity_at(world.physics[body].pivot()), it.angular));
    world.physics.set_velocity(body, velocity);
    world.physics.set_angular(body, angular);
}

fn is_loose(world: &World, id: Option<EntityId>) -> bool {
    id.is_some_and(|id| world[id].is_simulated())
}

/// Whether any chain of joints but springs leads from it to something that they cannot move.
fn is_fastened(world: &World, first: EntityId) -> bool {
    let (mut known, mut waiting) = (BTreeSet::from([first]), vec![first]);
    while let Some(id) = waiting.pop() {
        for End { other, .. } in ends_of(world, id) {
            if !is_loose(world, other) {
                return true;
            }
            waiting.extend(other.filter(|other| known.insert(*other)));
        }
    }
    false
}

/// Springs are left out, since they take any stretch. A joint to a body's child counts as one to that body.
fn ends_of(world: &World, id: EntityId) -> Vec<End> {
    let (mut parts, mut next, mut bodies) = (vec![id], 0, BTreeSet::from([id]));
    while let Some(&part) = parts.get(next) {
        bodies.extend(world.joints.holders_of(part));
        parts.extend(&world[part].attached);
        next += 1;
    }
    let mut ends = Vec::new();
    for body in bodies {
        for coupling in world.physics.joints_of(body).filter(|it| it.kind != JointKind::Spring) {
            let top = coupling.to.and_then(|to| world.entities.ancestors(to).last());
            let (to, placed) = match top.zip(coupling.to) {
                Some((top, to)) if top != to && world[top].is_simulated() => {
                    (Some(top), world.pose(top).inv_mul(&world.pose(to)) * coupling.placed)
                }
                _ => (coupling.to, coupling.placed),
            };
            if (body == id) != (to == Some(id)) {
                let (other, placed) = if body == id { (to, placed.inverse()) } else { (Some(body), placed) };
                let can_break = coupling.keys.breaks_at.is_some();
                ends.push(End { other, placed, is_torn: is_torn(world, body, coupling), can_break });
            }
        }
    }
    ends
}

pub(super) fn is_torn(world: &World, body: EntityId, coupling: &Coupling) -> bool {
    coupling.gap(world.in_frame(coupling.to, Pose::IDENTITY).inv_mul(&world.pose(body))) > NUDGE
}
