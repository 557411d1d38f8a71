//! Which entities run which script, and which of them have started. The world itself knows no Lua.

use super::prelude::*;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Scripted {
    /// By the script's path. The level is among them.
    users: Shared<BTreeMap<String, Group>>,
    version: u64,
    /// A bit for each place in an entity's list of scripts: whether that one's `on_start` has run to its end.
    started: ById<u64>,
    /// Those that have been given a script, and wait for its `on_start`.
    waiting: Vec<EntityId>,
    /// Those whose `state` has yet to be thrown away. Any entity can have one.
    despawned: Vec<EntityId>,
    /// The scripts that entities have lost, whose tasks have yet to be ended.
    pub dropped: Vec<(EntityId, String)>,
}

impl Scripted {
    /// Each script that is in use, with its users.
    pub fn users(&self) -> impl Iterator<Item = (&str, &[EntityId])> {
        self.users.iter().map(|(path, group)| (path.as_str(), &group[..])).filter(|(_, users)| !users.is_empty())
    }

    /// Those that only despawned entities have, too.
    pub fn ever_used(&self) -> impl Iterator<Item = &str> {
        self.users.keys().map(String::as_str)
    }

    pub fn first_user(&self, path: &str) -> Option<EntityId> {
        self.users.get(path)?.first().copied()
    }

    pub fn take_despawned(&mut self) -> impl Iterator<Item = EntityId> {
        self.despawned.drain(..)
    }

    #[inline]
    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn start_again(&mut self, id: EntityId) {
        self.started.remove(id);
        self.waiting.push(id);
    }

    /// Goes up whenever `users` changes.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn has_started(&self, id: EntityId, place: usize) -> bool {
        self.started.get(id).is_some_and(|bits| bits >> place & 1 == 1)
    }

    pub fn set_started(&mut self, id: EntityId, place: usize, has_started: bool) {
        let bits = self.started.get_or_default(id);
        *bits = *bits & !(1 << place) | u64::from(has_started) << place;
    }

    fn replace(&mut self, id: EntityId, [old, new]: [&[String]; 2]) {
        if old == new {
            return;
        }
        let started = self.started.remove(id).unwrap_or(0);
        for (was, path) in old.iter().enumerate() {
            match new.iter().position(|it| it == path) {
                Some(place) => self.set_started(id, place, started >> was & 1 == 1),
                None => {
                    self.users.entry(path.clone()).or_default().set(id, false);
                    self.dropped.push((id, path.clone()));
                }
            }
        }
        for path in new {
            self.users.entry(path.clone()).or_default().set(id, true);
        }
        self.waiting.extend(new.first().map(|_| id));
        self.version += 1;
    }
}

/// Has those whose `on_start` failed wait for it again.
pub fn retry_starts(world: &mut World) {
    let is_unstarted =
        |id: &EntityId| (0..world.scripts(*id).len()).any(|place| !world.scripted.has_started(*id, place));
    let users = world.scripted.users.values().flat_map(|users| users.iter().copied());
    let unstarted: Vec<EntityId> = users.filter(is_unstarted).collect();
    world.scripted.waiting.extend(unstarted);
}

/// Those that wait for `on_start`: the level, its own entities in file order, and then the spawned.
pub fn take_waiting(world: &mut World) -> Vec<EntityId> {
    let mut ids = std::mem::take(&mut world.scripted.waiting);
    ids.retain(|id| *id == EntityId::LEVEL || world.get(*id).is_some_and(|entity| entity.is_enabled));
    ids.sort_by_key(|id| (world.get(*id).map(|_| world.place_in_file(*id)), *id));
    ids.dedup();
    ids
}

impl Component for Scripted {
    const KEYS: Keys = keys![script];

    fn sync(world: &mut World, change: &Transition) {
        let scripts = change.both(|def| Some(&*def.script)).map(Option::unwrap_or_default);
        world.scripted.replace(change.id, scripts);
        if change.is_toggled && !scripts[1].is_empty() {
            world.scripted.waiting.push(change.id);
            world.scripted.version += 1;
        }
        if change.new.is_none() {
            world.scripted.despawned.push(change.id);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { users: _, version: _, started, waiting: _, despawned: _, dropped: _ } = self;
        hashes.table(started, |bits, digest| _ = digest.word(*bits));
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        let users = self.users.values().map(|group| 96 + size_of_val(&group[..])).sum();
        self.users.unshared_bytes(&other.users, users) + self.started.unshared_bytes(&other.started)
    }

    fn sync_level(world: &mut World, old: Option<&Settings>) {
        let scripts = [old.map_or(&[][..], |old| &old.script), &world.settings.script];
        world.scripted.replace(EntityId::LEVEL, scripts);
    }
}
