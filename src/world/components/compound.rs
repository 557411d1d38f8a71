//! Compound bodies, which collide as their own shape and their solid children's together.

use super::prelude::*;
use crate::geometry::{Build, Geometry};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Compounds {
    /// The bodies that are compound, so that a level with none pays nothing.
    members: Group,
    /// Those whose parts have changed since they were last put together.
    changed: Group,
    /// The body that each part was last built into.
    parts: ById<EntityId>,
}

fn is_compound(def: &EntityDef) -> bool {
    def.body.is_some_and(|body| body.compound)
}

impl Component for Compounds {
    const KEYS: Keys = keys![body, solid, collide, water, cuts, enabled];

    fn sync(world: &mut World, change: &Transition) {
        let (id, [was, is]) = (change.id, [change.old, change.new].map(|def| def.is_some_and(is_compound)));
        if was != is {
            world.compounds.members.set(id, is);
            world.compounds.changed.set(id, change.new.is_some());
            refresh_children(world, change);
        }
        if world.compounds.members.is_empty() && !world.compounds.parts.contains(id) {
            return;
        }
        let is_whole = |geometry: &Option<Arc<Geometry>>| geometry.as_ref().is_some_and(|it| it.is_compound());
        if is && change.new_geometry.as_ref().is_some_and(|geometry| !is_whole(geometry)) {
            world.compounds.changed.set(id, true);
        }
        let (before, now) = (world.compounds.parts.get(id).copied(), change.new.and_then(|_| whole_of(world, id)));
        if before != now
            || (now.is_some()
                && (change.is_reshaped() || change.changes(|def| (def.is_solid(), def.collide, def.enabled))))
        {
            world.compounds.parts.remove(id);
            if let Some(body) = now {
                world.compounds.parts.insert(id, body);
            }
            for body in [before, now].into_iter().flatten() {
                world.compounds.changed.set(body, true);
            }
            refresh_children(world, change);
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Movers {
            build_compounds(world);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { members: _, changed, parts: _ } = self;
        for id in changed.iter() {
            hashes.level.id(*id);
        }
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.members.unshared_bytes(&other.members) + self.parts.unshared_bytes(&other.parts)
    }

    #[inline]
    fn moved(world: &mut World, id: EntityId, how: Move) {
        if how != Move::Driven
            && let Some(&body) = world.compounds.parts.get(id)
            && has_shifted_in(world, id, body)
        {
            world.compounds.changed.set(body, true);
        }
    }
}

impl World {
    /// Whether an entity collides as part of a compound body, and so not as itself.
    pub fn is_part(&self, id: EntityId) -> bool {
        let is_solid = |def: &EntityDef| def.shape.is_some() && def.is_solid() && def.enabled && def.collide.actors;
        let def = &self[id].def;
        !self.compounds.members.is_empty() && is_solid(def) && !is_compound(def) && whole_of(self, id).is_some()
    }
}

fn refresh_children(world: &mut World, change: &Transition) {
    if change.new.is_some() {
        for child in world[change.id].attached.clone() {
            world.refresh(child);
        }
    }
}

/// The compound body that an entity is fixed in. What moves by its own path or spin is not.
fn whole_of(world: &World, id: EntityId) -> Option<EntityId> {
    let is_fixed =
        |id: &EntityId| world[*id].is_attached && world[*id].mode == Mode::Still && !world.is_driver(&world[*id]);
    let mut above = world.entities.ancestors(id).take_while(is_fixed).filter_map(|inner| world[inner].parent);
    above.find(|outer| is_compound(&world[*outer].def))
}

/// Where a part is in its body. It is made from homes alone, so that it does not change as the body moves.
fn place_in(world: &World, id: EntityId, body: EntityId) -> Pose {
    let chain = world.entities.ancestors(id).take_while(|it| *it != body);
    chain.fold(Pose::IDENTITY, |inner, outer| pose::local_pose(world, &world[outer]) * inner)
}

fn has_shifted_in(world: &World, id: EntityId, body: EntityId) -> bool {
    let whole = world.physics.get(body).and_then(|body| body.geometry.as_ref());
    world.is_part(id) && whole.is_none_or(|whole| !whole.has_part_at(&place_in(world, id, body)))
}

pub fn build_compounds(world: &mut World) {
    if world.compounds.changed.is_empty() {
        return;
    }
    for body in std::mem::take(&mut world.compounds.changed).members() {
        let Some(def) = world.get(body).map(|entity| entity.def.clone()) else { continue };
        let (mut family, mut parts) = (world[body].attached.clone(), Vec::new());
        while let Some(id) = family.pop() {
            family.extend(&world[id].attached);
            if let Some(shape) =
                world[id].def.shape.as_ref().filter(|_| world.is_part(id) && whole_of(world, id) == Some(body))
            {
                let left =
                    world.level.assets.geometry(shape, Build::Body).ok().and_then(|it| cuts::left_of(world, id, &it));
                parts.extend(left.map(|left| (place_in(world, id, body), left)));
            }
        }
        let own = world.level.assets.geometry_of(&def).ok().flatten().and_then(|it| cuts::left_of(world, body, &it));
        let geometry = match parts.is_empty() {
            true => own,
            false => {
                parts.extend(own.map(|own| (Pose::IDENTITY, own)));
                Some(Arc::new(Geometry::compound(parts)))
            }
        };
        world.reshape(body, geometry);
        world.compounds.changed.set(body, false);
    }
}
