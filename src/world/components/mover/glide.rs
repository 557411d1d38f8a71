//! Scenery that a tween or a script moves in every tick **glides**: it is a mover, which carries and pushes, has a
//! velocity, and is drawn between ticks. Any other write of a pose is a teleport.

use crate::digest::Digest;
use crate::geometry::frame;
use crate::physics::Role;
use crate::world::Entity;
use crate::world::components::pose::NUDGE;
use crate::world::components::prelude::*;

/// Scenery that has been held up catches up at this many m/s, unless it was going faster.
const CATCHING_UP: f32 = 1.0;

/// Kept from a write of the pose until a tick passes without one.
#[derive(Clone, Copy)]
pub struct Glide {
    /// The home that has been asked for, now and when the last tick ended.
    wanted: Pose,
    earlier: Pose,
    /// How far that moved and turned in the last tick. `None` if this is the first tick with a write.
    last_step: Option<[Vec3; 2]>,
    is_written: bool,
    pub(super) is_mover: bool,
    /// While a trapped body keeps it from its home: how far it then goes in a tick, in metres.
    held_at: Option<f32>,
}

impl Glide {
    pub(super) fn digest(&self, digest: &mut Digest) {
        let Self { wanted, earlier, last_step, is_written, is_mover, held_at } = self;
        digest.pose(wanted).pose(earlier).flag(*is_written).flag(*is_mover).number(held_at.unwrap_or(-1.0));
        for part in last_step.iter().flatten() {
            digest.vector(*part);
        }
    }
}

/// The translation and the scaled axis from one pose to another.
fn step_between(from: &Pose, to: &Pose) -> [Vec3; 2] {
    let turn = if from.rotation == to.rotation {
        Vec3::ZERO
    } else {
        frame::scaled_axis(to.rotation * from.rotation.inverse())
    };
    [to.translation - from.translation, turn]
}

/// How far its rim goes for each radian that it turns, in metres.
fn reach(world: &World, id: EntityId) -> f32 {
    let geometry = world.physics[id].geometry.as_ref();
    geometry.map_or(1.0, |it| it.bounds.mins.abs().max(it.bounds.maxs.abs()).max_element().max(1.0))
}

/// Whether it stays where its home, path and spin put it, and is one thing and not many copies.
fn is_scenery(entity: &Entity) -> bool {
    matches!(entity.mode, Mode::Still | Mode::Rotating | Mode::MovingBrush) && !entity.is_holder
}

/// Sends scenery to a `position`, `rotation`, `local_position` or `local_rotation` as a mover, however far that is.
/// Returns false, having done nothing, for another key or anything but scenery.
pub fn glide(world: &mut World, id: EntityId, key: &str, triple: Vec3) -> bool {
    if !world.get(id).is_some_and(is_scenery) {
        return false;
    }
    let (mut pose, parent) = (world.pose(id), world.frame_of(id));
    match key {
        "position" => pose.translation = triple,
        "local_position" => pose.translation = parent.transform_point(triple),
        "rotation" => pose.rotation = frame::from_degrees(triple),
        "local_rotation" => pose.rotation = parent.rotation * frame::from_degrees(triple),
        _ => return false,
    }
    let is_position = key.ends_with("position");
    placing::note_scripted_move(world, id, is_position);
    let glide = note_write(world, id, pose, is_position);
    send(world, id, glide);
    true
}

/// Takes a script's write of a position or a rotation as a glide, if it goes on smoothly from one in the last tick.
/// Returns false if it is to be a teleport.
#[inline]
pub fn glide_if_steady(world: &mut World, id: EntityId, pose: Pose, is_position: bool) -> bool {
    if !is_scenery(&world[id]) || !world.is_or_carries_solid(id) || world.is_part(id) {
        return false;
    }
    let glide = note_write(world, id, pose, is_position);
    let (part, scale) = if is_position { (0, 1.0) } else { (1, reach(world, id)) };
    let step = step_between(&glide.earlier, &glide.wanted)[part];
    let is_steady = glide.last_step.is_some_and(|last| step.length().min(step.distance(last[part])) * scale <= NUDGE);
    if is_steady {
        send(world, id, glide);
    } else {
        keep(world, id, Glide { held_at: None, ..glide });
    }
    is_steady
}

fn keep(world: &mut World, id: EntityId, glide: Glide) {
    if let Some(known) = world.movers.glides.get_mut(id) {
        *known = glide;
    } else {
        world.movers.glides.insert(id, glide);
        world.movers.gliders.set(id, true);
    }
}

fn note_write(world: &World, id: EntityId, pose: Pose, is_position: bool) -> Glide {
    let (home, mut wanted) = (world[id].home, pose::home_for(world, id, pose));
    let Some(&glide) = world.movers.glides.get(id) else {
        return Glide { wanted, earlier: home, last_step: None, is_written: true, is_mover: false, held_at: None };
    };
    // The half of the pose that is not being written is still on its way.
    match (glide.held_at, is_position) {
        (None, _) => {}
        (Some(_), true) => wanted.rotation = glide.wanted.rotation,
        (Some(_), false) => wanted.translation = glide.wanted.translation,
    }
    Glide { wanted, is_written: true, ..glide }
}

/// It is there at once for whoever looks. Its riders and what it pushes follow when movers next move.
fn send(world: &mut World, id: EntityId, glide: Glide) {
    keep(world, id, Glide { is_mover: true, ..glide });
    if !glide.is_mover {
        world.refresh(id);
    }
    if glide.held_at.is_none() {
        let entity = &mut world[id];
        (entity.home, entity.untouched_since) = (glide.wanted, None);
        shift_home(world, id);
    }
}

fn shift_home(world: &mut World, id: EntityId) {
    world.physics.shift(id, pose::pose_at_home(world, id));
    world.report_move(id, Move::Driven);
    for index in 0..world[id].attached.len() {
        shift_home(world, world[id].attached[index]);
    }
}

/// Takes scenery that has been held up a step toward where it was sent.
pub(super) fn catch_up(world: &mut World, id: EntityId) {
    let Some(&Glide { wanted, held_at: Some(pace), .. }) = world.movers.glides.get(id) else { return };
    let home = world[id].home;
    let [shift, turn] = step_between(&home, &wanted);
    let share = pace / (shift.length() + turn.length() * reach(world, id));
    if share >= 1.0 {
        (world[id].home, world.movers.glides[id].held_at) = (wanted, None);
    } else {
        let rotation = crate::geometry::Quat::from_scaled_axis(turn * share) * home.rotation;
        world[id].home = Pose::from_parts(home.translation + shift * share, rotation.normalize());
    }
}

/// Puts scenery that glides or drifts back where it began the tick. Call once its path and spin have been set back.
pub(super) fn hold_back(world: &mut World, id: EntityId) {
    if world[id].mode != Mode::Still && !world.movers.glides(id) {
        return;
    }
    let (object, home) = (&world.physics[id], world[id].home);
    let parent = world[id].attached_parent().map(|parent| &world.physics[parent]);
    let before = match parent {
        Some(parent) if parent.traits.role == Role::Mover && parent.has_moved() => {
            parent.pose * parent.previous.inv_mul(&object.previous)
        }
        _ => object.previous,
    };
    pose::rehome_at(world, id, before);
    let [shift, turn] = step_between(&world[id].home, &home);
    let pace = (shift.length() + turn.length() * reach(world, id)).max(CATCHING_UP * world.dt());
    if let Some(glide) = world.movers.glides.get_mut(id).filter(|glide| glide.is_mover) {
        glide.held_at = Some(glide.held_at.unwrap_or(pace * 1.01));
    }
}

/// An edit has put scenery somewhere else, so it has nothing to catch up with.
pub(super) fn forget_destination(world: &mut World, id: EntityId) {
    if world.movers.glides.contains(id) {
        let home = world[id].home;
        let glide = &mut world.movers.glides[id];
        (glide.wanted, glide.earlier, glide.held_at) = (home, home, None);
    }
}

/// Scenery stays a mover for one tick after its last write, in which it comes to rest.
pub(super) fn end_tick(world: &mut World) {
    for id in world.movers.gliders.members() {
        let glide = &mut world.movers.glides[id];
        if std::mem::take(&mut glide.is_written) || glide.held_at.is_some() {
            (glide.last_step, glide.earlier) = (Some(step_between(&glide.earlier, &glide.wanted)), glide.wanted);
            continue;
        }
        world.movers.gliders.set(id, false);
        if world.movers.glides.remove(id).is_some_and(|glide| glide.is_mover) {
            world.refresh(id);
        }
    }
}
