//! Entities that are out of the game for now. Each stands still, and goes on as it was when it is enabled again.

use super::prelude::*;

#[derive(Clone, Copy)]
pub struct Paused {
    pub mode: Mode,
    pub velocity: Vec3,
    angular: Vec3,
}

/// Whether an entity is enabled is kept in the entity.
#[derive(Clone, Default)]
pub struct Enabling {
    pub(super) paused: ById<Paused>,
}

impl Component for Enabling {
    const KEYS: Keys = keys![enabled];

    fn prepare(world: &mut World, change: &mut Transition) {
        let (id, entity) = (change.id, &world[change.id]);
        let Some(def) = change.new else {
            world.enabling.paused.remove(id);
            return;
        };
        // A body that starts under a disabled parent waits there, attached to it.
        let above = match change.old {
            None => change.new_parent.flatten(),
            Some(_) if entity.is_attached => entity.parent,
            Some(_) => None,
        };
        let is_enabled = def.enabled && above.and_then(|it| world.get(it)).is_none_or(|it| it.is_enabled);
        if is_enabled == entity.is_enabled {
            return;
        }
        (change.is_toggled, change.keys) = (true, change.keys.and(Keys::STRUCTURE));
        match (is_enabled, change.old) {
            (false, None) => {
                let mode = std::mem::replace(&mut world[id].mode, Mode::Still);
                world.enabling.paused.insert(id, Paused { mode, velocity: Vec3::ZERO, angular: Vec3::ZERO });
            }
            (false, Some(_)) => {
                let velocity = if entity.is_free() { world.velocity(id) } else { world.movers.drift(id) };
                let paused = Paused { mode: entity.mode, velocity, angular: world.physics[id].angular };
                world.enabling.paused.insert(id, paused);
                mode::enter_mode(world, Mode::Still, change);
            }
            (true, _) => {
                world[id].is_enabled = true;
                let mode = world.enabling.paused[id].mode;
                let is_possible = crate::level::rules::mode_problem(def, mode).is_none();
                mode::enter_mode(world, if is_possible { mode } else { def.first_mode() }, change);
            }
        }
        world[id].is_enabled = is_enabled;
        world.entities.relist(id, Some(def), Some(def));
    }

    fn finish(world: &mut World, change: &Transition) {
        if change.is_toggled {
            world.physics.check_touches_of(change.id);
            for child in world[change.id].attached.clone() {
                world.refresh(child);
            }
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        hashes.table(&self.paused, |Paused { mode, velocity, angular }, digest| {
            digest.word(*mode as u64).vector(*velocity).vector(*angular);
        });
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.paused.unshared_bytes(&other.paused)
    }
}

/// Gives an entity that has just taken up its mode again the speed that it had.
pub fn resume(world: &mut World, id: EntityId) {
    let Some(Paused { velocity, angular, .. }) = world.enabling.paused.remove(id) else { return };
    if velocity != Vec3::ZERO {
        pose::set_velocity(world, id, velocity);
    }
    if world[id].is_simulated() {
        world.physics.set_angular(id, angular);
    }
}
