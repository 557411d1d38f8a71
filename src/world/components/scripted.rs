//! Which entities run which script, and which of them have started. The world itself knows no Lua.

use super::prelude::*;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Scripted {
    /// By the script's path. The level is among them.
    users: Shared<BTreeMap<String, Group>>,
    version: u64,
    /// Those whose `on_start` has run to its end.
    started: ById<()>,
    /// Those that have been given a script, and wait for its `on_start`.
    waiting: Vec<EntityId>,
    /// Those whose `state` has yet to be thrown away. Any entity can have one.
    despawned: Vec<EntityId>,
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

    /// Has those whose `on_start` failed wait for it again.
    pub fn retry_starts(&mut self) {
        let unstarted = self.users.values().flat_map(|users| users.iter()).filter(|id| !self.started.contains(**id));
        self.waiting.extend(unstarted);
    }

    /// Goes up whenever `users` changes.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn has_started(&self, id: EntityId) -> bool {
        self.started.contains(id)
    }

    pub fn set_started(&mut self, id: EntityId, has_started: bool) {
        match has_started {
            true => self.started.insert(id, ()),
            false => drop(self.started.remove(id)),
        }
    }

    fn replace(&mut self, id: EntityId, [old, new]: [Option<&str>; 2]) {
        if old == new {
            return;
        }
        if let Some(group) = old.and_then(|old| self.users.get_mut(old)) {
            group.set(id, false);
        }
        if let Some(new) = new {
            self.users.entry(new.into()).or_default().set(id, true);
        }
        self.started.remove(id);
        self.waiting.extend(new.map(|_| id));
        self.version += 1;
    }
}

/// Those that wait for `on_start`: the level, its own entities in file order, and then the spawned.
pub fn take_waiting(world: &mut World) -> Vec<EntityId> {
    let mut ids = std::mem::take(&mut world.scripted.waiting);
    ids.retain(|id| *id == EntityId::LEVEL || world.get(*id).is_some());
    ids.sort_by_key(|id| (world.get(*id).map(|_| world.place_in_file(*id)), *id));
    ids.dedup();
    ids
}

impl Component for Scripted {
    const KEYS: Keys = keys![script];

    fn sync(world: &mut World, change: &Transition) {
        world.scripted.replace(change.id, change.both(|def| def.script.as_deref()));
        if change.new.is_none() {
            world.scripted.despawned.push(change.id);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { users: _, version: _, started, waiting: _, despawned: _ } = self;
        hashes.table(started, |(), digest| _ = digest.flag(true));
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        let users = self.users.values().map(|group| 96 + size_of_val(&group[..])).sum();
        self.users.unshared_bytes(&other.users, users) + self.started.unshared_bytes(&other.started)
    }

    fn sync_level(world: &mut World, old: Option<&Settings>) {
        let scripts = [old.and_then(|old| old.script.as_deref()), world.settings.script.as_deref()];
        world.scripted.replace(EntityId::LEVEL, scripts);
    }
}
