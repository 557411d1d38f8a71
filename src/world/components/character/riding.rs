//! Movers carry characters, push them, and find when they leave someone or something no room.

use crate::geometry::BoundingVolume;
use crate::movement::ride::{self, Ride, Rider};
use crate::physics::{Jam, Role, SKIN, Shove, Squeeze};
use crate::world::components::pose::NUDGE;
use crate::world::components::prelude::*;

/// What movers do to characters in this tick, kept until it is certain that there is room for it.
#[derive(Default)]
pub struct Rides {
    own: Vec<(EntityId, Ride)>,
    /// Those that are shoved by a body or another character, which a mover is shoving.
    passed_on: Vec<(EntityId, Vec3)>,
}

/// Why a mover cannot simply go on.
pub enum Blockage {
    /// It presses this character against scenery or another mover.
    Direct {
        id: EntityId,
        mover: EntityId,
    },
    Chain(Box<Jam>),
}

impl Blockage {
    pub fn mover(&self) -> EntityId {
        match self {
            Self::Direct { mover, .. } => *mover,
            Self::Chain(jam) => jam.chain[0].by,
        }
    }
}

/// Deals with a rider whose base has been teleported.
pub(super) fn bring_rider(world: &mut World, id: EntityId, base: &Pose, riders: Riders) {
    let before = world.pose(id).translation;
    let (walker, pilot) = (&mut world.characters[id], &mut world.actors[id].pilot);
    let Some(footing) = &mut walker.footing else { return };
    let position = base.transform_point(footing.anchor);
    if riders == Riders::CarriedIfNear {
        // A small move is left to the next tick's carrying, which minds the walls.
        if position.distance(before) > NUDGE {
            super::leave_base(world, id);
        }
        return;
    }
    let turn = (base.rotation * footing.base_pose.rotation.inverse()).normalize();
    footing.base_pose = *base;
    walker.turn_with_base(pilot, turn);
    let pose = Pose::from_parts(position, walker.rotation(pilot));
    world.physics.teleport(id, pose);
    pose::follow_up(world, id);
}

/// Leaves a base's riders where they are, after it has jumped. Those that it is still under go on standing on it.
pub fn leave_riders_in_place(world: &mut World, base: EntityId) {
    for id in world.physics.riders(base) {
        let (capsule, base_pose) = (world.capsule(id), world.pose(base));
        let reach = super::settings_of(world, id).step_height + SKIN * 2.0;
        world.vicinity.clear();
        world.vicinity.add(&world.physics[base], &capsule.bounds().loosened(reach));
        let is_under = world.vicinity.deepest(&capsule, reach, |_| true).is_some();
        match &mut world.characters[id].footing {
            Some(footing) if is_under => {
                (footing.anchor, footing.base_pose) = (base_pose.inverse_transform_point(capsule.centre), base_pose);
            }
            _ => super::leave_base(world, id),
        }
    }
}

/// Works out where movers take each character. Stops at the first thing that blocks a mover.
pub fn find_rides(world: &mut World, phase: ride::Phase) -> Option<Blockage> {
    let mut rides = std::mem::take(&mut world.characters.rides);
    rides.own.clear();
    rides.passed_on.clear();
    let mut blockage = fill_rides(world, phase, &mut rides);
    if blockage.is_none() && phase == ride::Phase::Movers && world.physics.body_count() > 0 {
        let (physics, striding) = (&world.physics, &world.characters.striding);
        let is_anyone_near_a_body = || {
            let mut is_near = world.actors.players.iter().any(|id| physics[*id].traits.role == Role::Body);
            for id in striding.iter() {
                physics.bodies_within(&physics[*id].bounds().loosened(1.0), |_| is_near = true);
            }
            is_near
        };
        let mut squeeze = Squeeze::new(physics, &mut world.vicinity, &mut rides.passed_on);
        blockage = squeeze.through_bodies(is_anyone_near_a_body).map(|jam| Blockage::Chain(jam.into()));
    }
    world.characters.rides = rides;
    blockage
}

fn fill_rides(world: &mut World, phase: ride::Phase, rides: &mut Rides) -> Option<Blockage> {
    for &id in world.characters.striding.iter().chain(world.projectiles.members.iter()) {
        let walker = &world.characters[id];
        let has_base_moved = walker.footing.is_some_and(|it| world.physics[it.base].pose != it.base_pose);
        if walker.is_pinned || !world.physics.may_move(has_base_moved, phase == ride::Phase::Bodies) {
            continue;
        }
        let (object, plane) = (&world.physics[id], super::plane_of(world, id));
        let rider = Rider { object, capsule: world.capsule(id), footing: walker.footing, plane };
        let Some(ride) = rider.ride(&world.physics, phase, &mut world.vicinity) else { continue };
        if phase == ride::Phase::Movers && object.traits.is_character {
            if let Some(mover) = ride.squeezed_by {
                return Some(Blockage::Direct { id, mover });
            }
            let lift = walker.vertical * (ride.position - object.position()).dot(walker.vertical).max(0.0);
            let base = object.base.filter(|base| world.physics[*base].traits.role == Role::Mover);
            for (by, motion) in ride.struck.into_iter().chain(base.zip(Some(lift))) {
                let (direction, depth) = motion.normalize_and_length();
                let mut squeeze = Squeeze::new(&world.physics, &mut world.vicinity, &mut rides.passed_on);
                if let Some(jam) = squeeze.through_character(Shove { by, id, direction, depth }) {
                    return Some(Blockage::Chain(jam.into()));
                }
            }
        }
        rides.own.push((id, ride));
    }
    None
}

/// Returns whether anyone was moved.
pub fn commit_rides(world: &mut World) -> bool {
    let mut rides = std::mem::take(&mut world.characters.rides);
    let has_any = !rides.own.is_empty();
    for (id, ride) in rides.own.drain(..) {
        commit_ride(world, id, &ride);
    }
    // Several contacts can pass on one push.
    rides.passed_on.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.length_squared().total_cmp(&a.1.length_squared())));
    rides.passed_on.dedup_by_key(|(id, _)| *id);
    for (id, motion) in rides.passed_on.drain(..) {
        let capsule = world.capsule(id);
        world.vicinity.gather_firm(&world.physics, &world.physics[id], &capsule.swept_bounds(motion));
        let pushed = motion * world.vicinity.sweep(&capsule, motion).map_or(1.0, |hit| hit.share);
        let ride = Ride { pushed, struck: Some((id, pushed)), ..Ride::to(capsule.centre + pushed) };
        commit_ride(world, id, &ride);
    }
    world.characters.rides = rides;
    has_any
}

fn commit_ride(world: &mut World, id: EntityId, ride: &Ride) {
    let (mut pose, velocity) = (Pose::from_parts(ride.position, world.pose(id).rotation), world.physics[id].velocity);
    let base = world.physics[id].base.and_then(|base| world.physics.get(base)).map(|base| base.pose);
    let (walker, pilot) = (&mut world.characters[id], &mut world.actors[id].pilot);
    if let Some((footing, base)) = walker.footing.as_mut().zip(base) {
        footing.base_pose = base;
        if ride.pushed != Vec3::ZERO || ride.squeezed_by.is_some() {
            footing.anchor = base.inverse_transform_point(ride.position);
        }
        walker.pushed += ride.struck.map_or(Vec3::ZERO, |(_, motion)| motion);
        walker.turn_with_base(pilot, ride.turn);
        pose.rotation = walker.rotation(pilot);
    } else {
        walker.pushed += ride.pushed;
    }
    world.physics.place(id, pose, velocity);
}

/// Deals with a mover that goes on. `is_moving_on` is false for one that only hangs from or follows something.
pub fn crush(world: &mut World, blockage: &Blockage, is_moving_on: bool) {
    let (id, crusher) = match blockage {
        Blockage::Direct { id, .. } if world.physics.is_being_crushed(*id) || !is_moving_on => {
            return world.characters[*id].is_pinned = true;
        }
        Blockage::Direct { id, mover } => (*id, *mover),
        Blockage::Chain(jam) => match world.physics.victim(jam) {
            Some(Shove { id, by, .. }) => (id, by),
            None => return free_trapped_body(world, jam),
        },
    };
    if is_moving_on && !world.physics.is_being_crushed(id) {
        world.emit(id, EventKind::Crushed, Detail::Other(blockage.mover()));
    }
    world.physics.let_pass(id, crusher);
}

/// A trapped body stays on its floor, and whatever is above or beside it passes through.
fn free_trapped_body(world: &mut World, jam: &Jam) {
    let (first, last) = (jam.chain[0], jam.chain[jam.chain.len() - 1]);
    match first.direction.dot(body::vertical_of_body(world, first.id)) > 0.5 {
        true => world.physics.let_pass(last.by, last.id),
        false => world.physics.let_pass(first.id, first.by),
    }
}
