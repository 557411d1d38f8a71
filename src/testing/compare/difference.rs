//! Watches two runs tick by tick, for the first thing that happens differently.
//!
//! What already differs as the level begins is the edit itself, and does not count.

use super::pairs::Pairs;
use crate::geometry::{Pose, Vec3};
use crate::id::EntityId;
use crate::level::edit::diff;
use crate::physics::Role;
use crate::runtime::{Runtime, Snapshot};
use crate::script::Data;
use crate::world::{EventKind, World};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Poses that are nearer than this, in metres or as quaternions, differ only by rounding. Far from the origin, and for
/// what the edit has moved, it is more.
const ROUNDING: f32 = 2e-6;
const ROUNDING_WHEN_MOVED: f32 = 1e-3;

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub tick: u64,
    pub entity: String,
    /// A key's path, a place in `state`, `alive`, or the name of an event.
    pub property: String,
    pub position: Option<Vec3>,
}

/// The side to which it belongs, an entity of that side, and the property.
type Found = (usize, EntityId, String);

pub struct Watch {
    pairs: Pairs,
    start: [Snapshot; 2],
    last: [Snapshot; 2],
    /// What can move with no change to its keys, the player first.
    movers: Vec<[EntityId; 2]>,
    /// For each entity of the earlier side, the places in `state` that differed at the start.
    edited_state: BTreeMap<EntityId, Vec<String>>,
}

impl Watch {
    pub fn new(runtimes: [&Runtime; 2]) -> Self {
        let start = runtimes.map(Runtime::snapshot);
        let pairs = Pairs::of(start.each_ref().map(Snapshot::world));
        let mut watch = Self { pairs, last: start.clone(), start, movers: Vec::new(), edited_state: BTreeMap::new() };
        let world = runtimes[0].world();
        for ids in watch.pairs.all().collect::<Vec<_>>() {
            if world.get(ids[0]).is_none_or(|entity| !entity.def.script.is_empty()) {
                watch.edited_state.insert(ids[0], watch.state_differences(runtimes, ids));
            }
            watch.note_mover(&world, ids);
        }
        watch.movers.sort_by_key(|ids| Some(ids[0]) != world.player());
        watch
    }

    fn note_mover(&mut self, world: &World, ids: [EntityId; 2]) {
        if world.physics.get(ids[0]).is_some_and(|it| it.traits.role != Role::Scenery) {
            self.movers.push(ids);
        }
    }

    /// Call after each tick that both have run.
    pub fn after_tick(&mut self, runtimes: [&Runtime; 2]) -> Option<Difference> {
        let (tick, now) = (runtimes[1].frame(), runtimes.map(Runtime::snapshot));
        let worlds = now.each_ref().map(Snapshot::world);
        let is_new = |side: usize| worlds[side].tick < self.last[side].world().tick || worlds[side].tick == 0;
        let (side, id, property) = match [0, 1].map(is_new) {
            [true, true] if worlds[0].level.path() == worlds[1].level.path() => {
                *self = Self::new(runtimes);
                return None;
            }
            [false, false] if let Some(found) = self.compare(runtimes, worlds) => found,
            [false, false] => {
                self.last = now;
                return None;
            }
            _ => (1, EntityId::LEVEL, "load".into()),
        };
        let world = if worlds[side].get(id).is_some() { worlds[side] } else { self.last[side].world() };
        let position = world.physics.get(id).map(|object| object.position());
        Some(Difference { tick, entity: world.label(id), property, position })
    }

    /// Causes come before effects: motion, then events, then what scripts make of those.
    fn compare(&mut self, runtimes: [&Runtime; 2], worlds: [&World; 2]) -> Option<Found> {
        let changed = [0, 1].map(|side| worlds[side].changed_since(self.last[side].world()).collect::<Vec<_>>());
        let spawned = [0, 1].map(|side| {
            changed[side].iter().copied().filter(|id| self.last[side].world().get(*id).is_none()).collect::<Vec<_>>()
        });
        self.pairs.add_spawned(worlds, &spawned);
        for ids in spawned[0].iter().filter_map(|id| self.pairs.both(0, *id)).collect::<Vec<_>>() {
            self.note_mover(worlds[0], ids);
        }
        self.movers.retain(|ids| worlds[0].get(ids[0]).is_some());
        let moved = |ids: &[EntityId; 2]| Some((1, ids[1], self.pose_difference(worlds, *ids)?.to_owned()));
        let altered = |(side, id): (usize, EntityId)| {
            let Some(ids) = self.pairs.both(side, id) else {
                return spawned[side].contains(&id).then(|| (side, id, "alive".into()));
            };
            match [0, 1].map(|side| worlds[side].get(ids[side]).is_some()) {
                [true, true] => moved(&ids).or_else(|| Some((1, ids[1], self.key_difference(worlds, ids)?))),
                [false, false] => None,
                _ => Some((1, ids[1], "alive".into())),
            }
        };
        (self.movers.iter().find_map(moved))
            .or_else(|| self.event_difference(runtimes))
            .or_else(|| (0..2).flat_map(|side| changed[side].iter().map(move |id| (side, *id))).find_map(altered))
            .or_else(|| Some((1, EntityId::LEVEL, self.key_difference(worlds, [EntityId::LEVEL; 2])?)))
            .or_else(|| self.state_difference(runtimes))
    }

    fn pose_difference(&self, worlds: [&World; 2], ids: [EntityId; 2]) -> Option<&'static str> {
        let poses =
            |worlds: [&World; 2]| Some([worlds[0].physics.get(ids[0])?.pose, worlds[1].physics.get(ids[1])?.pose]);
        let now = poses(worlds)?;
        if now[0] == now[1] {
            return None;
        }
        let start = poses(self.start.each_ref().map(Snapshot::world)).unwrap_or([Pose::IDENTITY; 2]);
        let rounding = if start[0] == start[1] { ROUNDING } else { ROUNDING_WHEN_MOVED };
        let [a, b] = [0, 1].map(|side| now[side].translation - start[side].translation);
        if a.distance(b) > rounding * now[0].translation.length().max(2.0) / 2.0 {
            return Some("position");
        }
        let [a, b] = [0, 1].map(|side| start[side].rotation.inverse() * now[side].rotation);
        ((a - b).length().min((a + b).length()) > rounding).then_some("rotation")
    }

    fn key_difference(&self, worlds: [&World; 2], ids: [EntityId; 2]) -> Option<String> {
        let is_level = ids[0] == EntityId::LEVEL;
        let is_written = |side: usize| {
            let (now, last) = (worlds[side], self.last[side].world());
            match last.get(ids[side]) {
                _ if is_level => !Arc::ptr_eq(&now.settings, &last.settings),
                last => last.is_none_or(|last| !Arc::ptr_eq(&last.def, &now[ids[side]].def)),
            }
        };
        if !is_written(0) && !is_written(1) {
            return None;
        }
        let paths = |[a, b]: [&World; 2]| {
            let changes = match is_level {
                true => diff::changes(&*a.settings, &*b.settings),
                false => diff::changes(&*a.get(ids[0])?.def, &*b.get(ids[1])?.def),
            };
            Some(changes.into_iter().map(|change| change.path.join(".")).collect::<Vec<_>>())
        };
        let now = paths(worlds).filter(|paths| !paths.is_empty())?;
        // What has been spawned since differs by its prefab, which is the edit.
        let edited = paths(self.start.each_ref().map(Snapshot::world))?;
        now.into_iter().find(|path| !edited.contains(path) && !["position", "rotation"].contains(&path.as_str()))
    }

    fn event_difference(&self, runtimes: [&Runtime; 2]) -> Option<Found> {
        let events = runtimes.map(|runtime| {
            let begun = runtime.events.iter().filter(|event| event.kind != EventKind::Touching);
            begun.map(|event| (event.target, event.kind, event.other())).collect::<BTreeSet<_>>()
        });
        let is_on_other_side = |side: usize, (target, kind, other): &(EntityId, EventKind, Option<EntityId>)| {
            let (target, other) = (self.pairs.other(side, *target), other.map(|id| self.pairs.other(side, id)));
            target.is_some_and(|target| {
                other != Some(None) && events[1 - side].contains(&(target, *kind, other.flatten()))
            })
        };
        let all = [1, 0].into_iter().flat_map(|side| events[side].iter().map(move |event| (side, event)));
        // An entity that only one side has is the edit, and so is whatever happens to it alone.
        let lone =
            all.filter(|(side, event)| self.pairs.other(*side, event.0).is_some() && !is_on_other_side(*side, event));
        let (side, (target, kind, _)) =
            lone.min_by_key(|(side, event)| Some(event.0) != runtimes[*side].world().player())?;
        Some((side, *target, kind.name().into()))
    }

    fn state_difference(&self, runtimes: [&Runtime; 2]) -> Option<Found> {
        let written = [0, 1].map(|side| {
            let mut written = BTreeSet::new();
            runtimes[side].scripts.visit_changed_values(self.last[side].scripts(), |id, key, value| {
                written.extend(self.pairs.both(side, id).map(|ids| (ids, key, value)));
            });
            written
        });
        let owners: BTreeSet<_> = written[0].symmetric_difference(&written[1]).map(|(ids, ..)| *ids).collect();
        owners.into_iter().find_map(|ids| {
            let is_new = |path: &String| self.edited_state.get(&ids[0]).is_none_or(|edited| !edited.contains(path));
            Some((1, ids[1], self.state_differences(runtimes, ids).into_iter().find(is_new)?))
        })
    }

    fn state_differences(&self, runtimes: [&Runtime; 2], ids: [EntityId; 2]) -> Vec<String> {
        let [before, after] = [0, 1].map(|side| {
            let (mut values, world) = (BTreeSet::new(), runtimes[1].world());
            let label = |id| self.pairs.both(side, id).map_or(String::new(), |ids| world.label(ids[1]));
            flatten(&runtimes[side].scripts.state(ids[side]), "state".into(), &label, &mut values);
            values
        });
        before.symmetric_difference(&after).map(|(path, _)| path.clone()).collect()
    }
}

fn flatten(data: &Data, path: String, label: &dyn Fn(EntityId) -> String, values: &mut BTreeSet<(String, String)>) {
    let Data::Table(entries) = data else {
        values.insert((path, data.show(label)));
        return;
    };
    for (key, value) in entries {
        let key = if let Data::Text(key) = key { key.clone() } else { key.show(label) };
        flatten(value, format!("{path}.{key}"), label, values);
    }
}
