//! Entities and all simulated state. A copy of a [`World`] is a snapshot of it, and a step returns events.

mod bodies;
mod characters;
mod define;
mod edit;
mod edit_spawned;
mod entity;
mod events;
mod hash;
mod input;
mod magnets;
mod movers;
mod place;
mod properties;
mod pull;
mod screen;
mod spawn;
mod step;
mod timers;

pub use edit::{Edited, Tuning};
pub use entity::Entity;
pub use events::{Detail, Event, EventKind};
pub use properties::{LEVEL_READINGS, READINGS, id_reference};
pub use screen::{Anchor, Label, Line};
pub use step::Stage;

use crate::diagnostic::{Diagnostic, Problem, Span, suggest};
use crate::geometry::Pose;
use crate::gravity::Fields;
use crate::id::EntityId;
use crate::level::{EntityDef, Level, Placement, Settings, Text};
use crate::physics::{Physics, Vicinity};
use entity::Groups;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone)]
pub struct World {
    pub level: Arc<Level>,
    /// The level's settings as scripts and tuning have left them.
    pub settings: Arc<Settings>,
    pub physics: Physics,
    pub fields: Fields,
    pub tick: u64,
    pub input: input::Input,
    pub timers: timers::Timers,
    pub screen: screen::Screen,
    /// Edits that are not in the level's files. They outlast a restart.
    pub tuning: Vec<Tuning>,
    /// The entities that run each script.
    pub scripted: BTreeMap<String, entity::Group>,
    /// Changes whenever `scripted` does.
    pub scripted_version: u64,
    /// Despawned entities that a script may still hold.
    pub graveyard: BTreeMap<EntityId, Remains>,
    entities: Vec<Option<Entity>>,
    free_slots: Vec<u32>,
    next_serial: u32,
    count: usize,
    names: BTreeMap<Text, EntityId>,
    /// The id given to each of the level's entities, whether or not it still lives.
    placed: Arc<Vec<EntityId>>,
    groups: Groups,
    events: Vec<Event>,
    random: u64,
    /// The tick and the time at which the tick rate was last set.
    epoch: (u64, f64),
    scratch: Scratch,
}

#[derive(Clone)]
pub struct Remains {
    pub def: Arc<EntityDef>,
    pub pose: Pose,
}

/// Buffers that a tick reuses. They hold nothing between ticks, so a snapshot leaves them out.
#[derive(Default)]
struct Scratch {
    vicinity: Vicinity,
    sensed: Vec<pull::Sensed>,
    moves: Vec<movers::Move>,
    rides: Vec<(EntityId, crate::movement::ride::Ride)>,
    order: Vec<(usize, EntityId)>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::ops::Index<EntityId> for World {
    type Output = Entity;

    fn index(&self, id: EntityId) -> &Entity {
        self.entities[id.index()].as_ref().expect("a live entity")
    }
}

impl std::ops::IndexMut<EntityId> for World {
    fn index_mut(&mut self, id: EntityId) -> &mut Entity {
        self.entities[id.index()].as_mut().expect("a live entity")
    }
}

impl World {
    pub fn new(level: Arc<Level>) -> Self {
        Self::with_ids(level, &[], 1)
    }

    /// The same level from its start. Handles to its own entities still work.
    pub fn restarted(&self) -> Self {
        let mut world = Self::with_ids(self.level.clone(), &self.placed, self.next_serial);
        for tuning in &self.tuning {
            // A tuning of something that was spawned has nothing to apply to.
            world.tune(tuning.target, tuning.change.clone()).ok();
        }
        world.input = self.input.carried_over(&world.settings);
        world
    }

    /// Another level. No handle into this one finds anything in it.
    pub fn followed_by(&self, level: Arc<Level>) -> Self {
        let mut world = Self::with_ids(level, &[], self.next_serial);
        world.input = self.input.carried_over(&world.settings);
        world
    }

    fn with_ids(level: Arc<Level>, ids: &[EntityId], next_serial: u32) -> Self {
        let settings = level.settings.clone();
        let mut world = Self {
            physics: Physics::new(1.0 / settings.tick_rate as f32),
            fields: Fields::new(settings.gravity, settings.ties),
            random: settings.seed.into(),
            level: level.clone(),
            settings,
            tick: 0,
            input: input::Input::default(),
            timers: timers::Timers::default(),
            screen: screen::Screen::default(),
            tuning: Vec::new(),
            scripted: BTreeMap::new(),
            scripted_version: 0,
            graveyard: BTreeMap::new(),
            entities: Vec::with_capacity(level.entities.len()),
            free_slots: Vec::new(),
            next_serial,
            count: 0,
            names: BTreeMap::new(),
            placed: Arc::default(),
            groups: Groups::default(),
            events: Vec::new(),
            epoch: (0, 0.0),
            scratch: Scratch::default(),
        };
        world.populate(&level.entities, ids);
        world
    }

    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.entities.get(id.index())?.as_ref().filter(|entity| entity.id == id)
    }

    /// In no meaningful order.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.entities.iter().flatten()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Whatever is made from now on has this serial or a later one.
    pub fn next_serial(&self) -> u32 {
        self.next_serial
    }

    pub fn find(&self, name: &str) -> Option<EntityId> {
        self.names.get(name).copied()
    }

    pub fn find_or_suggest(&self, name: &str) -> Result<EntityId, Problem> {
        self.find(name).ok_or_else(|| {
            Problem::new(
                format!("there is no entity named `{name}`"),
                suggest(name, self.names.keys().map(|name| &**name)),
            )
        })
    }

    /// What `from` means by a name: a child or a sibling from its own prefab first, then anything in the level.
    pub fn resolve(&self, from: EntityId, name: &str) -> Option<EntityId> {
        let mut owners = std::iter::successors(self.get(from), |inner| self.get(inner.owner?));
        let nearby = owners.find_map(|owner| owner.member(name));
        nearby.or_else(|| self.find(name)).or_else(|| properties::referenced_id(name))
    }

    /// The level's entity of that name, even if it has been despawned.
    pub fn placed_as(&self, name: &str) -> Option<EntityId> {
        let is_it = |placement: &Placement| placement.def.name.as_deref() == Some(name);
        self.level.entities.iter().position(is_it).map(|index| self.placed[index])
    }

    pub fn tagged(&self, tag: &str) -> Vec<EntityId> {
        let mut found: Vec<_> =
            self.entities().filter(|entity| entity.def.has_tag(tag)).map(|entity| entity.id).collect();
        found.sort_unstable();
        found
    }

    pub fn player(&self) -> Option<EntityId> {
        self.groups.players.iter().copied().min_by_key(|id| self.place_in_file(*id))
    }

    /// Spawned entities come after all of the level's own.
    fn place_in_file(&self, id: EntityId) -> usize {
        if let entity::Origin::Placed(index) = self[id].origin { index } else { usize::MAX }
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
            entity::Origin::Placed(index) => self.level.entities.get(*index),
            entity::Origin::Spawned { prefab, member, .. } => self.level.prefabs.get(prefab)?.get(*member),
        }
    }

    pub fn is_spawned(&self, id: EntityId) -> bool {
        self.get(id).is_some_and(|entity| matches!(entity.origin, entity::Origin::Spawned { .. }))
    }

    /// Points a problem with an entity's key, or the level's, at its text.
    pub fn locate(&self, id: EntityId, problem: Problem) -> Diagnostic {
        self.placement(id)
            .map_or_else(|| self.level.locate(problem.clone()), |placement| placement.locate(problem.clone()))
    }

    /// What to call an entity in a message or a list.
    pub fn label(&self, id: EntityId) -> String {
        let def = self.get(id).map(|entity| &entity.def).or(self.graveyard.get(&id).map(|remains| &remains.def));
        match def {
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

    /// About how much memory a copy takes, leaving out what copies share.
    pub fn bytes(&self) -> usize {
        let actors = self.entities().filter(|entity| entity.actor.is_some()).count();
        size_of::<Self>()
            + size_of_val(&self.entities[..])
            + actors * size_of::<entity::Actor>()
            + (self.names.len() + self.timers.len() + self.graveyard.len()) * 96
            + self.physics.bytes()
            + self.fields.bytes()
    }
}
