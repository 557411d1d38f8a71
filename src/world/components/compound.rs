//! Compound bodies, which collide as their own shape and their solid children's together.

use super::prelude::*;
use crate::geometry::{Build, Geometry};
use crate::world::define::unchanged;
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
    fn sync(world: &mut World, change: &Transition) {
        let (id, [was, is]) = (change.id, [change.old, change.new].map(|def| def.is_some_and(is_compound)));
        if was != is {
            world.compounds.members.set(id, is);
            world.compounds.changed.set(id, change.new.is_some());
            for child in world[id].attached.clone().into_iter().filter(|_| change.new.is_some()) {
                world.refresh(child);
            }
        }
        if world.compounds.members.is_empty() && !world.compounds.parts.contains(id) {
            return;
        }
        let is_whole = |geometry: &Option<Arc<Geometry>>| geometry.as_ref().is_some_and(|it| it.is_compound());
        if is && change.new_geometry.as_ref().is_some_and(|geometry| !is_whole(geometry)) {
            world.compounds.changed.set(id, true);
        }
        let (before, now) = (world.compounds.parts.get(id).copied(), change.new.and_then(|_| world.whole_of(id)));
        if before != now
            || (now.is_some() && (change.is_reshaped() || change.changes(|def| (def.is_solid(), def.collide))))
        {
            world.compounds.parts.remove(id);
            now.into_iter().for_each(|body| world.compounds.parts.insert(id, body));
            for body in [before, now].into_iter().flatten() {
                world.compounds.changed.set(body, true);
            }
            for child in world[id].attached.clone().into_iter().filter(|_| change.new.is_some()) {
                world.refresh(child);
            }
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Movers {
            world.build_compounds();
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
            && world.has_shifted_in(id, body)
        {
            world.compounds.changed.set(body, true);
        }
    }
}

impl World {
    /// The compound body that an entity is fixed in. What moves by its own path or spin is not.
    fn whole_of(&self, id: EntityId) -> Option<EntityId> {
        let is_fixed =
            |id: &EntityId| self[*id].is_attached && self[*id].mode == Mode::Still && !self.is_driver(&self[*id]);
        let mut above = self.entities.ancestors(id).take_while(is_fixed).filter_map(|inner| self[inner].parent);
        above.find(|outer| is_compound(&self[*outer].def))
    }

    /// Whether an entity collides as part of a compound body, and so not as itself.
    pub fn is_part(&self, id: EntityId) -> bool {
        let def = &self[id].def;
        let is_solid = def.shape.is_some() && def.is_solid() && def.collide.actors && !is_compound(def);
        !self.compounds.members.is_empty() && is_solid && self.whole_of(id).is_some()
    }

    /// Where a part is in its body. It is made from homes alone, so that it does not change as the body moves.
    fn place_in(&self, id: EntityId, body: EntityId) -> Pose {
        let chain = self.entities.ancestors(id).take_while(|it| *it != body);
        chain.fold(Pose::IDENTITY, |inner, outer| self.local_pose(&self[outer]) * inner)
    }

    fn has_shifted_in(&self, id: EntityId, body: EntityId) -> bool {
        let whole = self.physics.get(body).and_then(|body| body.geometry.as_ref());
        self.is_part(id) && whole.is_none_or(|whole| !whole.has_part_at(&self.place_in(id, body)))
    }

    pub(in crate::world) fn build_compounds(&mut self) {
        if self.compounds.changed.is_empty() {
            return;
        }
        for body in std::mem::take(&mut self.compounds.changed).members() {
            let Some(def) = self.get(body).map(|entity| entity.def.clone()) else { continue };
            let (mut family, mut parts) = (self[body].attached.clone(), Vec::new());
            while let Some(id) = family.pop() {
                family.extend(&self[id].attached);
                if let Some(shape) =
                    self[id].def.shape.as_ref().filter(|_| self.is_part(id) && self.whole_of(id) == Some(body))
                {
                    parts.extend(
                        self.level.assets.geometry(shape, Build::Body).ok().map(|it| (self.place_in(id, body), it)),
                    );
                }
            }
            let own = self.level.assets.geometry_of(&def).ok().flatten();
            let geometry = match parts.is_empty() {
                true => own,
                false => {
                    parts.extend(own.map(|own| (Pose::IDENTITY, own)));
                    Some(Arc::new(Geometry::compound(parts)))
                }
            };
            self.sync_components(&Transition { new_geometry: Some(geometry), ..unchanged(body, &def) });
            self.compounds.changed.set(body, false);
        }
    }
}
