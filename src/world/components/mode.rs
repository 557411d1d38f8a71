//! Changes from one way of moving to another.

use super::prelude::*;
use crate::level::rules;
use crate::physics::Role;
use crate::world::entities::is_free;

/// The mode itself is kept in the entity.
#[derive(Clone, Default)]
pub struct Modes;

impl Component for Modes {
    const KEYS: Keys = keys![mode, character, body, player, follow, path, spin];

    fn digest(&self, _: &mut Hashes) {}

    fn unshared_bytes(&self, _: &Self) -> usize {
        0
    }

    fn prepare(world: &mut World, change: &mut Transition) {
        let (Some(old), Some(def), None) = (change.old, change.new, change.left_mode) else { return };
        let is_new_kind = old.first_mode() != def.first_mode() || old.character.is_some() != def.character.is_some();
        if is_new_kind || rules::mode_problem(def, mode_of(world, change.id)).is_some() {
            enter_mode(world, def.first_mode(), change);
        }
    }

    fn finish(world: &mut World, change: &Transition) {
        let (id, Some((left, velocity)), Some(old)) = (change.id, change.left_mode, change.old) else { return };
        let was_striding = is_free(left) && left != Mode::Projectile && old.character.is_some();
        if world[id].is_striding() && !was_striding {
            actor::face_as(world, id, world.physics[id].pose.rotation);
        }
        if world[id].is_free() {
            world.physics.set_velocity(id, velocity);
        }
        if !world[id].is_simulated() && world.physics[id].traits.role == Role::Swept {
            world.physics.set_angular(id, Vec3::ZERO);
        }
        if world[id].mode == Mode::Walking {
            character::stand(world, id);
        }
        if change.is_toggled {
            if world[id].is_enabled {
                enabling::resume(world, id);
            }
        } else if left != world[id].mode {
            world.emit(id, EventKind::ModeChanged, Detail::Modes(world[id].mode, left));
        }
    }

    #[inline(always)]
    fn read(world: &World, query: &Query) -> Option<Answer> {
        matches!(query.path, ["mode"]).then(|| Answer::Value(mode_of(world, query.entity.id).to_value()))
    }

    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        matches!(path, ["mode"]).then(|| set_mode(world, id, Option::from_value(value)?))
    }
}

/// `None` is the mode that its keys start it in.
fn set_mode(world: &mut World, id: EntityId, mode: Option<Mode>) -> Result<(), Problem> {
    let def = world[id].def.clone();
    let mode = mode.unwrap_or(def.first_mode());
    rules::mode_problem(&def, mode).map_or(Ok(()), Err)?;
    world[id].untouched_since = None;
    if mode != mode_of(world, id) {
        let mut change = Transition::structural(id, &def);
        enter_mode(world, mode, &mut change);
        world.sync_components(change);
    }
    Ok(())
}

/// For an entity that is disabled, the mode that it will go on in.
fn mode_of(world: &World, id: EntityId) -> Mode {
    if world[id].is_enabled { world[id].mode } else { world.enabling.paused[id].mode }
}

pub(super) fn enter_mode(world: &mut World, mode: Mode, change: &mut Transition) {
    let id = change.id;
    if !world[id].is_enabled {
        world.enabling.paused[id].mode = mode;
        return;
    }
    (change.left_mode, change.keys) = (Some((world[id].mode, world.velocity(id))), change.keys.and(Keys::STRUCTURE));
    if !matches!(mode, Mode::Walking | Mode::Spider) {
        character::leave_base(world, id);
    }
    world[id].mode = mode;
    world.movers.set_drift(id, Vec3::ZERO);
    if !world[id].is_at_home() {
        world.detach(id);
    }
}
