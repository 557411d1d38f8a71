//! An entity's part in physics: what it collides as, what moves it, and what it meets.

use super::prelude::*;
use crate::level::Collide;
use crate::physics::{Role, Traits};

/// What this works out is kept in `Physics`.
#[derive(Clone, Default)]
pub struct Colliders;

impl Component for Colliders {
    const KEYS: Keys =
        keys![solid, collide, friction, bounce, grip, surface_velocity, body, character, player, water, follow, cuts];
    const READINGS: &[Reading] =
        &[Reading::new("touching", Kind::List(&Kind::Entity), "", "What it overlaps without blocking.")];

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, .. }: &Query) -> Option<Answer> {
        let others = || world.touching(entity.id).map(|other| Answer::Entity(other).into());
        matches!(path, ["touching"]).then(|| Answer::Value(Value::List(others().collect())))
    }

    fn sync(world: &mut World, change: &Transition) {
        let Some(def) = change.new else { return };
        let id = change.id;
        let (before, traits) = (world.physics[id].traits, traits(world, id, def));
        match &change.new_geometry {
            Some(geometry) => world.physics.configure(id, traits, geometry.clone()),
            None if before != traits => world.physics.set_traits(id, traits),
            None => {}
        }
        if (before.role, before.carrier) != (traits.role, traits.carrier) {
            for child in world[id].attached.clone() {
                world.refresh(child);
            }
        }
    }

    fn digest(&self, _: &mut Hashes) {}

    fn unshared_bytes(&self, _: &Self) -> usize {
        0
    }
}

fn traits(world: &World, id: EntityId, def: &EntityDef) -> Traits {
    let entity = &world[id];
    let parent = entity.attached_parent().map(|parent| (&world[parent], &world.physics[parent].traits));
    let role = match entity.mode {
        _ if entity.is_simulated() => Role::Body,
        _ if entity.is_free() => Role::Swept,
        Mode::Trailer => Role::Mover,
        _ if world.is_driver(entity) || parent.is_some_and(|(_, traits)| traits.role != Role::Scenery) => Role::Mover,
        _ => Role::Scenery,
    };
    let carrier = match (entity.mode, parent) {
        (Mode::Trailer, _) => trailer::leader(world, id).or(Some(id)),
        (Mode::Projectile, _) => entity.parent.filter(|shooter| world.actor(*shooter).is_some()),
        (_, Some((parent, _))) if parent.is_free() => Some(parent.id),
        (_, parent) => parent.and_then(|(_, traits)| traits.carrier),
    };
    Traits {
        role,
        is_actor: entity.is_actor() && entity.is_enabled,
        is_player: def.player,
        is_character: entity.is_striding(),
        is_solid: def.is_solid() && entity.is_enabled,
        is_ghost: entity.mode == Mode::Interpolating,
        // A cut is a trigger only if it says so.
        collide: Collide {
            actors: def.collide.actors && entity.is_enabled && !world.is_part(id) && !(def.cuts.is_some() && def.solid),
            ..def.collide
        },
        friction: def.friction,
        bounce: def.bounce,
        grip: def.grip,
        surface_velocity: def.surface_velocity,
        mass: def.body.map(|body| body.mass).or(def.character.map(|character| character.mass)).unwrap_or(1.0),
        body: def.body,
        carrier,
    }
}
