//! Entities and all simulated state. A copy of a [`World`] is a snapshot of it, and a step returns events.

mod change;
mod component;
pub mod components;
mod entities;
mod events;
mod frames;
mod hash;
mod properties;
mod tick;

pub use change::reload::ReloadReport;
pub use change::tuning::Tuning;
pub use component::Answer;
pub use components::input::Action;
pub use components::menu::{Menu, Stepper};
pub use components::screen::{Anchor, Fade, Label, Line, Style};
pub use entities::{Entity, Forgotten, id_reference};
pub use events::{Detail, Event, EventKind};
pub use tick::Stage;

use crate::diagnostic::{Diagnostic, Problem, Span, suggest};
use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::level::{EntityDef, Keys, Level, Placement, Settings, Typed, Value};
use crate::physics::{Physics, Vicinity};
use crate::random::Random;
use crate::store::{ById, Scratch};
use component::{Component, Move, Phase, Proposal, Query, Reading, Settle, Transition, last_first, world};
use components::*;
use entities::{Entities, Origin};
use std::sync::Arc;

world! {
    core {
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
        /// All the keys of each holder of copies that a script or `--set` has changed or made.
        changed_holders: ById<Arc<EntityDef>>,
        events: Vec<Event>,
        pub random: Random,
        /// The tick and the time at which the tick rate was last set.
        epoch: (u64, f64),
        vicinity: Scratch<Vicinity>,
    }
    // The tick: in each of its phases, these act in this order.
    components {
        cuts: cuts::Cuts,
        enabling: enabling::Enabling,
        poses: pose::Poses,
        modes: mode::Modes,
        pub flow: flow::Flow,
        pub menu: menu::Menus,
        pub input: input::Input,
        tweens: tweens::Tweens,
        pub screen: screen::Screen,
        pub timers: timers::Timers,
        pub scripted: scripted::Scripted,
        actors: actor::Actors,
        colliders: collider::Colliders,
        compounds: compound::Compounds,
        joints: joint::Joints,
        cargo: cargo::Cargo,
        pub fields: field::FieldSet,
        magnets: magnet::Magnets,
        waters: water::Waters,
        carriers: carrier::Carriers,
        characters: character::Characters,
        pub journeys: journey::Journeys,
        projectiles: projectile::Projectiles,
        bodies: body::Bodies,
        trailers: trailer::Trailers,
        movers: mover::Movers,
        animations: animation::Animations,
        placing: placing::Placing,
        rounding: rounding::Rounding,
        pub activities: activities::Activities,
        pub switches: switches::Switches,
        pub overrides: overrides::Overrides,
    }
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
        world.carry_over(self);
        world
    }

    /// Another level. No handle into this one finds anything in it.
    pub fn followed_by(&self, level: Arc<Level>) -> Self {
        let mut world = Self::with_ids(level, &[], self.next_serial());
        world.carry_over(self);
        world
    }

    fn with_ids(level: Arc<Level>, ids: &[EntityId], next_serial: u32) -> Self {
        let settings = level.settings.clone();
        let mut world = Self::around(Core {
            physics: Physics::new(1.0 / settings.tick_rate as f32),
            random: Random(settings.seed.into()),
            changed_holders: ById::default(),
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
        self.get(id).map(|entity| &entity.def).or_else(|| Some(&self.entities.despawned(id)?.def))
    }

    /// Those that have not been forgotten, in order of creation.
    pub fn all_despawned(&self) -> impl DoubleEndedIterator<Item = EntityId> {
        self.entities.all_despawned()
    }

    /// Forgets the despawned entities that nothing can name any more, once there are enough of them to matter, and
    /// returns them. `held` gives those that scripts hold.
    pub fn forget_despawned(&mut self, held: impl FnOnce() -> Vec<EntityId>) -> Option<Forgotten> {
        if !self.entities.has_many_despawned() {
            return None;
        }
        let mut held = [held(), self.placed.to_vec()].concat();
        held.extend(self.physics.touch_pairs().iter().flat_map(|(a, b)| [*a, *b]));
        held.extend(self.events.iter().filter_map(Event::other));
        self.component_mentions(&mut held);
        self.settings.visit_references(&mut Vec::new(), &mut |_, value| held.extend(entities::referenced(value)));
        Some(self.entities.forget_all_but(held, self.changed_holders.iter().map(|(_, def)| def)))
    }

    /// Trades the forgotten entities that this world answers for. A test, which may hold any, lends it those.
    pub fn swap_forgotten(&mut self, forgotten: &mut Forgotten) {
        std::mem::swap(&mut *self.entities.forgotten, forgotten);
    }

    pub fn find_or_suggest(&self, name: &str) -> Result<EntityId, Problem> {
        self.find(name).ok_or_else(|| {
            Problem::new(format!("there is no entity named `{name}`"), suggest(name, self.entities.names()))
        })
    }

    /// What `from` means by a name: a child or a sibling from its own prefab first, then anything in the level.
    pub fn resolve(&self, from: EntityId, name: &str) -> Option<EntityId> {
        let owners = std::iter::successors(self.get(from), |inner| self.get(inner.owner?));
        let found = crate::level::names::resolve(
            name,
            owners,
            |it| it.member(name),
            || self.find(name),
            || self.written_under(from),
        );
        found.or_else(|| entities::referenced_id(name))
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

    /// Points a problem with an entity's key, or the level's, at its text.
    pub fn locate(&self, id: EntityId, problem: Problem) -> Diagnostic {
        self.placement(id)
            .map_or_else(|| self.level.locate(problem.clone()), |placement| placement.locate(problem.clone()))
    }

    /// What to call an entity in a message or a list: its name, or else what it is and where the level puts it.
    pub fn label(&self, id: EntityId) -> String {
        let is_nameless = self.last_def(id).is_none_or(|def| def.name.is_none());
        let index = || self.placed_index(id).or_else(|| self.placed.iter().position(|it| *it == id));
        match is_nameless.then(index).flatten() {
            Some(index) => crate::level::load::placement::label(&self.level.entities, index),
            None => self.unique_label(id),
        }
    }

    /// Its name, or else what it is and a number that no other entity has.
    pub fn unique_label(&self, id: EntityId) -> String {
        match self.last_def(id) {
            _ if id == EntityId::LEVEL => "level".into(),
            _ if crate::id::TaskId::of(id).is_some() => "task".into(),
            Some(def) if def.name.is_some() => def.name.as_deref().unwrap_or_default().into(),
            Some(def) => format!("{} #{}", crate::level::load::placement::noun(def), id.serial),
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
