//! Entities and all simulated state. A copy of a [`World`] is a snapshot of it, and a step returns events.

mod component;
mod components;
mod define;
mod edit;
mod edit_spawned;
mod entities;
mod events;
mod hash;
mod place;
mod properties;
mod spawn;
mod tick;
mod tuning;
mod write_key;

pub use components::input::Action;
pub use components::menu::{Menu, Stepper};
pub use components::screen::{Anchor, Label, Line, Style};
pub use edit::{ReloadReport, Tuning};
pub use entities::Entity;
pub use events::{Detail, Event, EventKind};
pub use properties::{Glance, LEVEL_READINGS, READINGS, id_reference};
pub use tick::Stage;

use crate::diagnostic::{Diagnostic, Problem, Span, suggest};
use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::level::{EntityDef, Level, Placement, Settings};
use crate::physics::{Physics, Vicinity};
use crate::store::Scratch;
use component::{Component, Move, Phase, Transition, world};
use components::*;
use entities::{Entities, Origin};
use std::sync::Arc;

world! {
    core [name, tags, prefab, parent, children, position, rotation, velocity, mode, texture, emitter, sound] {
        pub level: Arc<Level>,
        /// The level's settings as scripts and tuning have left them.
        pub settings: Arc<Settings>,
        pub physics: Physics,
        pub tick: u64,
        /// What `--set` gave, which is not in the level's text. It outlasts a restart.
        pub tuning: Vec<Tuning>,
        entities: Entities,
        /// The id given to each of the level's entities, whether or not it still lives.
        placed: Arc<Vec<EntityId>>,
        events: Vec<Event>,
        random: u64,
        /// The tick and the time at which the tick rate was last set.
        epoch: (u64, f64),
        vicinity: Scratch<Vicinity>,
    }
    // The tick: in each of its phases, these act in this order.
    components {
        pub flow: flow::Flow [],
        pub menu: menu::Menus [],
        pub input: input::Input [controlled] tuned by [controlled],
        tweens: tweens::Tweens [],
        pub screen: screen::Screen [],
        pub timers: timers::Timers [],
        pub scripted: scripted::Scripted [script],
        actors: actor::Actors [player, gravity_scale] tuned by [gravity_scale],
        colliders: collider::Colliders [shape, hollow, solid, collide, friction, bounce, grip, surface_velocity]
            tuned by [solid, collide, friction, bounce, grip, surface_velocity, body, character],
        compounds: compound::Compounds [] tuned by [solid, collide, body],
        joints: joint::Joints [joints],
        cargo: cargo::Cargo [],
        pub fields: field::FieldSet [field] tuned by [field],
        magnets: magnet::Magnets [magnet, magnetic, magnetic_cycle] tuned by [magnet, magnetic, magnetic_cycle],
        waters: water::Waters [water] tuned by [water],
        carriers: carrier::Carriers [],
        characters: character::Characters [character] tuned by [character, gravity_scale],
        projectiles: projectile::Projectiles [],
        bodies: body::Bodies [body],
        trailers: trailer::Trailers [follow] tuned by [follow],
        movers: mover::Movers [path, spin] tuned by [path, spin],
        animations: animation::Animations [model],
        placing: placing::Placing [on, lift, upright],
        holders: copies::CopySets [copies],
    }
    // Keys that are only read when they are needed, and that no rule ties to another. Writing one syncs nothing.
    passive [cuts, color, opacity, glow, pattern, visible, params, scale, light, texture_size]
}

impl std::ops::Index<EntityId> for World {
    type Output = Entity;

    #[inline]
    #[track_caller]
    fn index(&self, id: EntityId) -> &Entity {
        &self.entities[id]
    }
}

impl std::ops::IndexMut<EntityId> for World {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, id: EntityId) -> &mut Entity {
        &mut self.entities[id]
    }
}

impl World {
    pub fn new(level: Arc<Level>) -> Self {
        Self::with_ids(level, &[], 1)
    }

    /// The same level from its start. Handles to its own entities still work.
    pub fn restarted(&self) -> Self {
        let mut world = Self::with_ids(self.level.clone(), &self.placed, self.next_serial());
        for tuning in &self.tuning {
            // A tuning of something that was spawned has nothing to apply to.
            world.tune(tuning.target, tuning.change.clone()).ok();
        }
        world.input = self.input.carried_over(&world.settings);
        world
    }

    /// Another level. No handle into this one finds anything in it.
    pub fn followed_by(&self, level: Arc<Level>) -> Self {
        let mut world = Self::with_ids(level, &[], self.next_serial());
        world.input = self.input.carried_over(&world.settings);
        world
    }

    fn with_ids(level: Arc<Level>, ids: &[EntityId], next_serial: u32) -> Self {
        let settings = level.settings.clone();
        let mut world = Self::around(Core {
            physics: Physics::new(1.0 / settings.tick_rate as f32),
            random: settings.seed.into(),
            level: level.clone(),
            settings,
            tick: 0,
            tuning: Vec::new(),
            entities: Entities::new(next_serial),
            placed: Arc::default(),
            events: Vec::new(),
            epoch: (0, 0.0),
            vicinity: Scratch::default(),
        });
        world.sync_level(None);
        world.populate(&level.entities, ids);
        world
    }

    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.entities.get(id)
    }

    /// In no meaningful order.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.entities.iter()
    }

    /// Those whose keys, mode, parent or home may differ from how `earlier` has them, or that have come or gone.
    pub fn changed_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = EntityId> {
        self.entities.changed_since(&earlier.entities)
    }

    /// The entity itself, then what it is attached to, and so on.
    pub fn ancestors(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        self.entities.ancestors(id)
    }

    pub fn is_or_carries_solid(&self, id: EntityId) -> bool {
        let object = &self.physics[id];
        (object.geometry.is_some() && object.traits.is_solid)
            || self[id].attached.iter().any(|child| self.is_or_carries_solid(*child))
    }

    pub fn count(&self) -> usize {
        self.entities.count()
    }

    /// Whatever is made from now on has this serial or a later one.
    pub fn next_serial(&self) -> u32 {
        self.entities.next_serial()
    }

    pub fn find(&self, name: &str) -> Option<EntityId> {
        self.entities.find(name)
    }

    /// An entity's keys, or the last that it had if it has been despawned and something may still name it.
    pub fn last_def(&self, id: EntityId) -> Option<&Arc<EntityDef>> {
        self.get(id).map(|entity| &entity.def).or_else(|| Some(&self.entities.remains(id)?.def))
    }

    /// Forgets the despawned entities that nothing can name any more, once there are enough of them to matter.
    /// `held` gives those that are named outside the world.
    pub fn forget_the_dead(&mut self, held: impl FnOnce() -> Vec<EntityId>) {
        if self.entities.has_many_remains() {
            let held = self.still_mentioned().chain(self.placed.iter().copied()).chain(held()).collect();
            self.entities.keep_remains_of(&held);
        }
    }

    pub fn find_or_suggest(&self, name: &str) -> Result<EntityId, Problem> {
        self.find(name).ok_or_else(|| {
            Problem::new(format!("there is no entity named `{name}`"), suggest(name, self.entities.names()))
        })
    }

    /// What `from` means by a name: a child or a sibling from its own prefab first, then anything in the level.
    pub fn resolve(&self, from: EntityId, name: &str) -> Option<EntityId> {
        let mut owners = std::iter::successors(self.get(from), |inner| self.get(inner.owner?));
        let nearby = owners.find_map(|owner| owner.member(name));
        let owner = || self.written_under(from).filter(|_| name == crate::level::names::OWNER);
        nearby.or_else(|| self.find(name)).or_else(owner).or_else(|| properties::referenced_id(name))
    }

    /// The entity among whose `children` this one, or the one that it is a copy of, was written.
    fn written_under(&self, id: EntityId) -> Option<EntityId> {
        let owner = self.get(self.get(id)?.owner?)?;
        if owner.def.copies.is_some() { owner.owner } else { Some(owner.id) }
    }

    /// One of its children or copies, or as in `arm/hand` one of theirs.
    pub fn child(&self, id: EntityId, name: &str) -> Option<EntityId> {
        let inner = |owner: EntityId, name: &str| self.get(owner)?.member(name).filter(|it| self.get(*it).is_some());
        inner(id, name).or_else(|| name.split('/').try_fold(id, inner))
    }

    /// The level's entity of that name, even if it has been despawned.
    pub fn placed_as(&self, name: &str) -> Option<EntityId> {
        let is_it = |placement: &Placement| placement.def.name.as_deref() == Some(name);
        self.level.entities.iter().position(is_it).map(|index| self.placed[index])
    }

    /// In order of creation.
    pub fn tagged(&self, tag: &str) -> &[EntityId] {
        self.entities.tagged(tag)
    }

    /// Spawned entities come after all of the level's own.
    fn place_in_file(&self, id: EntityId) -> usize {
        if let Origin::Placed(index) = self[id].origin { index } else { usize::MAX }
    }

    pub fn dt(&self) -> f32 {
        1.0 / self.settings.tick_rate as f32
    }

    pub fn time(&self) -> f64 {
        self.epoch.1 + (self.tick - self.epoch.0) as f64 / f64::from(self.settings.tick_rate)
    }

    /// Evenly spread over 0 up to, but not including, 1.
    pub fn random(&mut self) -> f64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.random ^ (self.random >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn seed_random(&mut self, seed: u64) {
        self.random = seed;
    }

    /// The id of each of the level's own entities, in the order of `level.entities`.
    pub fn placed(&self) -> &[EntityId] {
        &self.placed
    }

    /// The text that an entity came from: its own, or its prefab's if it was spawned.
    pub fn placement(&self, id: EntityId) -> Option<&Placement> {
        match &self.get(id)?.origin {
            Origin::Placed(index) => self.level.entities.get(*index),
            Origin::Spawned { prefab, member, .. } => self.level.prefabs.get(prefab)?.get(*member),
            Origin::Copied(placement) => Some(placement),
        }
    }

    pub fn is_spawned(&self, id: EntityId) -> bool {
        self.get(id).is_some_and(|entity| !matches!(entity.origin, Origin::Placed(_)))
    }

    /// Points a problem with an entity's key, or the level's, at its text.
    pub fn locate(&self, id: EntityId, problem: Problem) -> Diagnostic {
        self.placement(id)
            .map_or_else(|| self.level.locate(problem.clone()), |placement| placement.locate(problem.clone()))
    }

    /// What cuts an entity, in the order of its geometry's cutters.
    pub fn cutters_of(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        self[id].attached.iter().copied().filter(|it| self[*it].def.cuts.is_some() && self[*it].def.shape.is_some())
    }

    /// What to call an entity in a message or a list.
    pub fn label(&self, id: EntityId) -> String {
        match self.last_def(id) {
            _ if id == EntityId::LEVEL => "level".into(),
            Some(def) if def.name.is_some() => def.name.as_deref().unwrap_or_default().into(),
            Some(def) => format!("{} #{}", def.prefab.as_deref().unwrap_or("entity"), id.serial),
            None => format!("entity #{}", id.serial),
        }
    }

    /// Like `label`, but gives the line of an entity that has no name.
    pub fn describe(&self, id: EntityId) -> String {
        let span: Option<&Span> = self.placement(id).map(|placement| &placement.origins[0]);
        match span.filter(|_| self[id].def.name.is_none()) {
            _ if id == EntityId::LEVEL => "the level".into(),
            Some(span) => format!("`{}` ({}:{})", self.label(id), span.source.path, span.line()),
            None => format!("`{}`", self.label(id)),
        }
    }
}
