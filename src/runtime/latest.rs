//! The designer's latest files and tuning, and the entries that bring a world from any other moment up to them.

use super::{Entry, Runtime};
use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::write_back::{Edit, Place};
use crate::level::{Assets, Level};
use crate::world::World;
use std::collections::BTreeMap;
use std::sync::Arc;

/// An entity that a reload added has another id when the reload is made at another tick, but keeps its index.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Placed(usize),
    /// The level itself, or something spawned.
    Id(EntityId),
}

/// A version of one level, and the tuning on top of it.
#[derive(Clone)]
pub struct Tuned {
    pub level: Arc<Level>,
    changes: Vec<(Target, Change, Option<Place>)>,
}

impl Tuned {
    pub fn of(world: &World) -> Self {
        let changes = world.tuning.iter().map(|tuning| {
            let placed = world.placed().iter().position(|id| *id == tuning.target);
            let target = placed.map_or(Target::Id(tuning.target), Target::Placed);
            let place = match placed {
                Some(index) => Some(Place::Entity(index)),
                None if tuning.target == EntityId::LEVEL => Some(Place::Level),
                None => prefab_place(world, tuning.target, &tuning.change),
            };
            (target, tuning.change.clone(), place)
        });
        Self { level: world.level.clone(), changes: changes.collect() }
    }

    /// The tuning that belongs in the level's text and is not there yet.
    pub fn unsaved(&self) -> Vec<Edit> {
        let edits =
            self.changes.iter().filter_map(|(_, change, place)| Some(Edit::new(place.clone()?, change.clone())));
        edits.filter(|edit| !edit.is_written_in(&self.level)).collect()
    }
}

/// A spawned entity is saved in its prefab, except for what only says where this one copy is.
fn prefab_place(world: &World, id: EntityId, change: &Change) -> Option<Place> {
    let placement = world.placement(id)?;
    let (prefab, member) = world.level.prefabs.iter().find_map(|(name, members)| {
        Some((name.clone(), members.iter().position(|member| std::ptr::eq(member, placement))?))
    })?;
    (!change.is_placing(member)).then_some(Place::Prefab(prefab, member))
}

impl Target {
    fn id(self, world: &World) -> Option<EntityId> {
        let id = match self {
            Self::Placed(index) => *world.placed().get(index)?,
            Self::Id(id) => id,
        };
        (id == EntityId::LEVEL || world.get(id).is_some()).then_some(id)
    }
}

pub struct Latest {
    assets: Arc<Assets>,
    /// By path, since play can pass through several levels.
    pub levels: BTreeMap<String, Tuned>,
}

impl Latest {
    pub fn new(world: &World) -> Self {
        let mut latest = Self { assets: world.level.assets.clone(), levels: BTreeMap::new() };
        latest.note(world);
        latest
    }

    /// Takes a world's files and tuning as the latest. What it has not spawned yet, or has despawned, keeps its own.
    pub fn note(&mut self, world: &World) {
        let mut tuned = Tuned::of(world);
        if let Some(old) = self.levels.remove(world.level.path()).filter(|old| Arc::ptr_eq(&old.level, &world.level)) {
            tuned.changes.retain(|(target, ..)| target.id(world).is_some());
            tuned.changes.extend(old.changes.into_iter().filter(|(target, ..)| target.id(world).is_none()));
        }
        self.assets = world.level.assets.clone();
        self.levels.insert(world.level.path().into(), tuned);
    }

    /// After a cut, the id of what was spawned later will be given to something else.
    pub fn forget_unborn(&mut self, world: &World) {
        if let Some(tuned) = self.levels.get_mut(world.level.path()) {
            tuned.changes.retain(|(target, ..)| matches!(target, Target::Placed(_)) || target.id(world).is_some());
        }
    }

    /// Applies whatever the runtime's world lacks, without journalling it. Returns the entries that it took.
    pub fn bring_up(&self, runtime: &mut Runtime) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut apply = |runtime: &mut Runtime, entry: Entry| {
            if runtime.apply(&entry).is_ok() {
                entries.push(entry);
            }
        };
        let is_behind = |runtime: &Runtime, assets| !runtime.world().level.assets.differing(assets).is_empty();
        let path = runtime.world().level.path().to_owned();
        if let Some(tuned) = self.levels.get(&path) {
            if is_behind(runtime, &tuned.level.assets) {
                apply(runtime, Entry::Reload(tuned.level.clone()));
            }
            // One value may be refused until another has been set, as a capsule's radius until its height.
            for _ in 0..if is_behind(runtime, &tuned.level.assets) { 0 } else { 2 } {
                let tunes = missing_tunes(&runtime.world(), tuned);
                tunes.into_iter().for_each(|(id, change)| apply(runtime, Entry::Tune(id, change)));
            }
        }
        if is_behind(runtime, &self.assets)
            && let Ok(level) = Level::load(&self.assets, &path)
        {
            apply(runtime, Entry::Reload(level));
        }
        entries
    }
}

/// Undoes the tuning that has since been taken back, and then makes what has since been made.
fn missing_tunes(world: &World, tuned: &Tuned) -> Vec<(EntityId, Change)> {
    let wanted: Vec<(EntityId, &Change)> =
        tuned.changes.iter().filter_map(|(target, change, _)| Some((target.id(world)?, change))).collect();
    let ended = world.tuning.iter().filter(|tuning| {
        let is_alive = Target::Id(tuning.target).id(world).is_some();
        is_alive && !wanted.iter().any(|(id, change)| *id == tuning.target && change.path == tuning.change.path)
    });
    let undone = ended.filter_map(|tuning| {
        let value = world.written(tuning.target, &tuning.change.steps()).unwrap_or_default();
        (value != tuning.change.value).then(|| (tuning.target, Change { path: tuning.change.path.clone(), value }))
    });
    let is_made = |(id, change): &&(EntityId, &Change)| {
        world.tuning.iter().any(|tuning| tuning.target == *id && tuning.change == **change)
            || world.written(*id, &change.steps()).as_ref() == Some(&change.value)
                && world.authored(*id, &change.steps()).as_ref() == Some(&change.value)
    };
    undone.chain(wanted.iter().filter(|it| !is_made(it)).map(|(id, change)| (*id, (*change).clone()))).collect()
}
