//! Where each entity is: starting there, being put elsewhere, and changing parent.

use super::prelude::*;
use crate::geometry::{Quat, frame};
use crate::gravity::Scripted;
use crate::level::DEEPEST;
use crate::level::schema::TRIPLE;
use crate::physics::{Object, Relation};
use crate::world::Entity;
use std::cell::RefCell;

/// A teleport of less than this, in metres, takes riders along.
pub(super) const NUDGE: f32 = 0.5;

/// The poses themselves are kept in `Physics`.
#[derive(Clone, Default)]
pub struct Poses;

impl Component for Poses {
    const KEYS: Keys = keys![position, rotation, velocity, parent, on, lift, upright];
    const READINGS: &[Reading] = &[
        Reading::new("local_position", TRIPLE, "m", "Its position in its parent's frame.").writable(),
        Reading::new("local_rotation", TRIPLE, "°", "Its rotation in its parent's frame.").writable(),
        Reading::new(
            "angular_velocity",
            TRIPLE,
            "°/s",
            "How fast it is turning about the world's axes. Only a body's can be set.",
        )
        .writable(),
        Reading::new("up", TRIPLE, "", "Its own +Y. For a steered ball, the way that is up for it."),
        Reading::new("forward", TRIPLE, "", "Its own -Z. For a steered ball, its heading."),
        Reading::new("right", TRIPLE, "", "Its own +X."),
    ];

    fn digest(&self, _: &mut Hashes) {}

    fn unshared_bytes(&self, _: &Self) -> usize {
        0
    }

    fn prepare(world: &mut World, change: &mut Transition) {
        let id = change.id;
        match (change.old, change.new) {
            (None, Some(def)) => {
                let parent = change.new_parent.flatten().filter(|parent| world.get(*parent).is_some());
                let shape = change.new_geometry.as_ref().and_then(Option::as_deref);
                let start = placing::pose_from_keys(world, id, def, shape, parent, &|_, _| Vec3::ZERO);
                (world[id].home, world[id].parent) = (start, parent);
                world.movers.start(id, def);
                world.physics.insert(id, world.in_frame(parent, local_pose(world, &world[id])));
                if let Some(parent) = parent
                    && world[id].is_at_home()
                {
                    world.attach(id, parent);
                }
            }
            _ if change.cause != Cause::Edit => {}
            _ if change.keys.meets(keys![position, rotation]) || change.new_parent.is_some() => {
                world.placing.forget_moves(id);
            }
            _ => {}
        }
    }

    fn finish(world: &mut World, change: &Transition) {
        match (change.old, change.new) {
            (None, Some(def)) if def.velocity != Vec3::ZERO => set_velocity(world, change.id, def.velocity),
            (Some(old), Some(def)) if change.cause == Cause::Edit => follow_edit(world, change, [old, def]),
            _ => {}
        }
    }

    #[inline]
    fn settle(world: &mut World, stage: Settle) {
        if let Settle::Restart(ids) = stage {
            for id in ids {
                start_afresh(world, *id);
            }
        }
    }

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, .. }: &Query) -> Option<Answer> {
        let (id, [key]) = (entity.id, path) else { return None };
        let object = || &world.physics[id];
        let local =
            || if entity.is_attached { local_pose(world, entity) } else { world.frame_of(id).inv_mul(&object().pose) };
        let triple = match *key {
            "position" => object().position(),
            "rotation" => tweens::angles_of(world, id, key, object().pose.rotation),
            "velocity" => world.velocity(id),
            "local_position" => local().translation,
            "local_rotation" => tweens::angles_of(world, id, key, local().rotation),
            "angular_velocity" => object().angular * 1f32.to_degrees(),
            "up" => object().pose.rotation * Vec3::Y,
            "right" => object().pose.rotation * Vec3::X,
            "forward" => object().pose.rotation * Vec3::NEG_Z,
            "parent" => return Some(entity.parent.filter(|parent| world.get(*parent).is_some()).into()),
            _ => return None,
        };
        Some(triple.into())
    }

    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        let ([key], triple) = (path, value.triple().unwrap_or_default()) else { return None };
        match *key {
            "position" => set_position(world, id, triple),
            "rotation" => set_rotation(world, id, frame::from_degrees(triple)),
            "local_position" => set_position(world, id, world.frame_of(id).transform_point(triple)),
            "local_rotation" => set_rotation(world, id, world.frame_of(id).rotation * frame::from_degrees(triple)),
            "velocity" if world[id].is_free() || world[id].mode == Mode::Still => set_velocity(world, id, triple),
            "angular_velocity" if world[id].is_simulated() => world.physics.set_angular(id, triple * 1f32.to_radians()),
            "velocity" | "angular_velocity" => {
                let message = format!("`{key}` cannot be set in the mode {}", world[id].mode.to_value().to_ron(""));
                return Some(Err(Problem::new(message, "change its `mode` first, or its `path.speed` or `spin`")));
            }
            "parent" if world[id].def.cuts.is_none() => {
                return Some(world.living(id, value).and_then(|parent| set_parent(world, id, parent)));
            }
            _ => return None,
        }
        Some(Ok(()))
    }
}

impl World {
    pub fn velocity(&self, id: EntityId) -> Vec3 {
        Some(self.movers.drift(id)).filter(|drift| *drift != Vec3::ZERO).unwrap_or(self.physics[id].velocity)
    }
}

/// Puts an entity where an edit of its keys or its parent says.
fn follow_edit(world: &mut World, change: &Transition, [old, def]: [&EntityDef; 2]) {
    let (id, is_reparented) = (change.id, change.new_parent.is_some());
    let is_free = !world[id].is_at_home();
    let was_free = change.left_mode.map_or(is_free, |(mode, _)| !crate::world::entities::is_at_home(mode));
    let can_hold = |world: &World, it: &EntityId| world.get(*it).is_some() && world.check_depth(*it, Some(id)).is_ok();
    if let Some(parent) = change.new_parent {
        world.detach(id);
        world[id].parent = parent.filter(|it| can_hold(world, it));
    }
    if !is_free
        && (was_free || is_reparented)
        && let Some(parent) = world[id].parent.filter(|it| can_hold(world, it))
    {
        world.attach(id, parent);
        rehome(world, id);
    }
    world.refresh(id);

    let stands_anew = def.on.is_some()
        && (change.keys.meets(keys![position, rotation, lift, upright]) || (change.is_reshaped() && !is_free));
    // A ground that is only renamed moves nothing.
    let has_new_footing = stands_anew || is_reparented || old.on.is_some() != def.on.is_some();
    let [moves, turns] = [keys![position], keys![rotation]].map(|key| change.keys.meets(key) || has_new_footing);
    let pick = |own: Pose, written: Pose| {
        Pose::from_parts(
            if moves { written.translation } else { own.translation },
            if turns { written.rotation } else { own.rotation },
        )
    };
    if !is_free && (moves || turns) {
        world[id].home = pick(world[id].home, placing::start_pose(world, id));
        put_home(world, id, Riders::Carried);
    } else if moves || turns {
        let pose = pick(world.pose(id), world.in_frame(world[id].parent, placing::start_pose(world, id)));
        teleport(world, id, pose, Riders::Carried);
        if turns {
            actor::face_as(world, id, pose.rotation);
        }
    }
    if change.keys.meets(keys![velocity]) {
        set_velocity(world, id, def.velocity);
    }
}

fn start_afresh(world: &mut World, id: EntityId) {
    let def = world[id].def.clone();
    if world[id].is_striding() {
        character::leave_base(world, id);
        world[id].mode = def.first_mode();
    }
    world[id].home = placing::start_pose(world, id);
    let pose = world.in_frame(world[id].parent, local_pose(world, &world[id]));
    if pose != world.pose(id) {
        jump_to(world, id, pose, Riders::CarriedIfNear);
    }
    world.characters.stop_walking(id);
    actor::face_as(world, id, pose.rotation);
    set_velocity(world, id, def.velocity);
    world[id].untouched_since = Some(world.tick);
}

/// Its pose in its parent's frame, if it is not free.
pub fn local_pose(world: &World, entity: &Entity) -> Pose {
    mover::offset_from_home(world, entity)
        .filter(|_| !entity.is_free())
        .map_or(entity.home, |offset| entity.home * offset)
}

pub fn pose_at_home(world: &World, id: EntityId) -> Pose {
    let entity = &world[id];
    world.in_frame(entity.attached_parent(), local_pose(world, entity))
}

/// Changes its home so that it stays where it is now.
pub fn rehome(world: &mut World, id: EntityId) {
    rehome_at(world, id, world.pose(id));
}

pub fn rehome_at(world: &mut World, id: EntityId, pose: Pose) {
    world[id].home = home_for(world, id, pose);
}

/// The home from which its parent, path and spin would put it at `pose`.
#[inline]
pub fn home_for(world: &World, id: EntityId, pose: Pose) -> Pose {
    let entity = &world[id];
    let local = if entity.is_attached { world.frame_of(id).inv_mul(&pose) } else { pose };
    mover::offset_from_home(world, entity).map_or(local, |offset| local * offset.inverse())
}

pub fn put_home(world: &mut World, id: EntityId, riders: Riders) {
    jump_to(world, id, pose_at_home(world, id), riders);
}

/// Changes its parent without moving it.
pub fn set_parent(world: &mut World, id: EntityId, parent: Option<EntityId>) -> Result<(), Problem> {
    if let Some(parent) = parent {
        if !world[id].is_at_home() {
            return Err(Problem::new(
                "an entity that moves by itself cannot be attached",
                "first set its `mode` to \"still\"",
            ));
        }
        world.check_depth(parent, Some(id))?;
        if world.entities.ancestors(parent).count() + world.entities.height_below(id) > DEEPEST {
            return Err(Problem::new(format!("parents nest at most {DEEPEST} deep"), "attach it higher up"));
        }
    }
    world.detach(id);
    world[id].parent = None;
    if let Some(parent) = parent {
        world.attach(id, parent);
    }
    rehome(world, id);
    world.refresh(id);
    Ok(())
}

/// Velocity and magnet are kept, the base is left, and nothing on the way is touched.
pub fn set_position(world: &mut World, id: EntityId, position: Vec3) {
    placing::note_scripted_move(world, id, true);
    let pose = Pose::from_parts(position, world.pose(id).rotation);
    if !mover::glide_if_steady(world, id, pose, true) {
        teleport(world, id, pose, Riders::CarriedIfNear);
    }
}

/// Moves it at once, as far as walls allow, and returns how far that was.
pub fn move_by(cell: &RefCell<World>, id: EntityId, offset: Vec3, scripted: Scripted) -> Vec3 {
    let start = cell.borrow().pose(id).translation;
    if cell.borrow()[id].is_striding() {
        character::shift_character(cell, id, offset, scripted);
    } else {
        let world = &mut *cell.borrow_mut();
        let own = &world.physics[id];
        let blocks = |other: &Object| match own.traits.is_actor {
            true => own.relation(other) == Relation::Block,
            false => !other.traits.is_actor && world.entities.ancestors(other.id).all(|above| above != id),
        };
        set_position(world, id, start + world.physics.sweep_shape(own, offset, blocks));
    }
    cell.borrow().pose(id).translation - start
}

pub fn set_rotation(world: &mut World, id: EntityId, rotation: Quat) {
    placing::note_scripted_move(world, id, false);
    world.tweens.forget_angles(id);
    let footing = world.walker(id).and_then(|walker| walker.footing);
    actor::face_as(world, id, rotation);
    let pose = Pose::from_parts(world.pose(id).translation, rotation);
    match footing {
        Some(_) => jump_to(world, id, pose, Riders::CarriedIfNear),
        None if mover::glide_if_steady(world, id, pose, false) => {}
        None => teleport(world, id, pose, Riders::CarriedIfNear),
    }
}

#[inline]
pub fn teleport(world: &mut World, id: EntityId, pose: Pose, riders: Riders) {
    let home = if world[id].is_free() { world[id].home } else { home_for(world, id, pose) };
    let entity = &mut world[id];
    (entity.home, entity.untouched_since) = (home, None);
    if entity.is_striding() {
        character::leave_base(world, id);
    }
    jump_to(world, id, pose, riders);
}

#[inline]
pub fn jump_to(world: &mut World, id: EntityId, pose: Pose, riders: Riders) {
    let mut jumped = Vec::new();
    jump_alone(world, id, pose, riders, &mut jumped);
    if !jumped.is_empty() {
        cargo::bring_cargo(world, id, jumped, riders);
    }
}

/// Takes its characters and what is attached along, but no bodies. Adds to `jumped` each of those parts that may have
/// bodies on it or hanging from it, with where that was.
pub fn jump_alone(world: &mut World, id: EntityId, pose: Pose, riders: Riders, jumped: &mut Vec<(EntityId, Pose)>) {
    let object = &world.physics[id];
    if world.physics.body_count() > 0 && object.pose != pose && (object.traits.is_obstacle() || object.has_joints()) {
        jumped.push((id, object.pose));
    }
    world.physics.teleport(id, pose);
    world.report_move(id, Move::Teleported(riders));
    for index in 0..world[id].attached.len() {
        let child = world[id].attached[index];
        jump_alone(world, child, pose_at_home(world, child), riders, jumped);
    }
}

/// Moves an entity over this tick to where its parent, path and spin put it.
pub fn drive_home(world: &mut World, id: EntityId) {
    drive(world, id, pose_at_home(world, id));
}

pub fn drive(world: &mut World, id: EntityId, pose: Pose) {
    world.physics.drive(id, pose);
    follow_up(world, id);
}

/// Brings along all that is attached to an entity that has moved in this tick, or is otherwise part of it.
pub fn follow_up(world: &mut World, id: EntityId) {
    world.report_move(id, Move::Driven);
    for index in 0..world[id].attached.len() {
        drive_home(world, world[id].attached[index]);
    }
}

/// Has no effect on what a path, a spin or an owner moves.
pub fn set_velocity(world: &mut World, id: EntityId, velocity: Vec3) {
    let entity = &mut world[id];
    entity.untouched_since = None;
    if !entity.is_enabled {
        world.enabling.paused[id].velocity = velocity;
    } else if entity.is_striding() {
        character::launch(world, id, velocity);
    } else if entity.is_free() {
        world.cargo.fresh.set(id, false);
        world.physics.set_velocity(id, velocity);
    } else if entity.mode == Mode::Still {
        let was_driver = world.is_driver(&world[id]);
        world.movers.set_drift(id, velocity);
        if world.is_driver(&world[id]) != was_driver {
            world.refresh(id);
        }
    }
}
