//! Which entity of one version of a level is which in another.

use crate::id::EntityId;
use crate::level::Text;
use crate::level::edit::diff::match_entities;
use crate::world::World;
use std::collections::BTreeMap;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    /// An index into the later level's entities.
    Placed(usize),
    Spawned(Option<Text>),
}

#[derive(Default)]
pub struct Pairs {
    /// From the earlier version to the later, and back.
    maps: [BTreeMap<EntityId, EntityId>; 2],
}

impl Pairs {
    /// As a reload would match them. Copies, and what scripts have spawned, go by their order.
    pub fn of(worlds: [&World; 2]) -> Self {
        let matches = match_entities(&worlds[0].level.entities, &worlds[1].level.entities);
        let later: BTreeMap<usize, usize> =
            matches.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new))).collect();
        let mut pairs = Self::default();
        pairs.add(EntityId::LEVEL, EntityId::LEVEL);
        pairs.join([0, 1].map(|side| {
            let source = |id: EntityId| match worlds[side].placed_index(id) {
                Some(index) if side == 0 => later.get(&index).copied().map(Source::Placed),
                Some(index) => Some(Source::Placed(index)),
                None => Some(Source::Spawned(worlds[side][id].def.prefab.clone())),
            };
            worlds[side].entities().filter_map(|it| Some((source(it.id)?, it.id))).collect()
        }));
        pairs
    }

    /// Pairs up what has been spawned in one tick.
    pub fn add_spawned(&mut self, worlds: [&World; 2], ids: &[Vec<EntityId>; 2]) {
        let source = |side: usize, id: &EntityId| (Source::Spawned(worlds[side][*id].def.prefab.clone()), *id);
        self.join([0, 1].map(|side| ids[side].iter().map(|id| source(side, id)).collect()));
    }

    fn join(&mut self, lists: [Vec<(Source, EntityId)>; 2]) {
        let mut groups: BTreeMap<Source, [Vec<EntityId>; 2]> = BTreeMap::new();
        for (side, mut list) in lists.into_iter().enumerate() {
            list.sort_by_key(|(_, id)| id.serial);
            for (source, id) in list {
                groups.entry(source).or_default()[side].push(id);
            }
        }
        for (before, after) in groups.into_values().flat_map(|[before, after]| before.into_iter().zip(after)) {
            self.add(before, after);
        }
    }

    fn add(&mut self, before: EntityId, after: EntityId) {
        self.maps[0].insert(before, after);
        self.maps[1].insert(after, before);
    }

    /// What an entity of one side, 0 for the earlier, is on the other.
    pub fn other(&self, side: usize, id: EntityId) -> Option<EntityId> {
        self.maps[side].get(&id).copied()
    }

    /// An entity of one side, as it is on both.
    pub fn both(&self, side: usize, id: EntityId) -> Option<[EntityId; 2]> {
        self.other(side, id).map(|other| if side == 0 { [id, other] } else { [other, id] })
    }

    pub fn all(&self) -> impl Iterator<Item = [EntityId; 2]> {
        self.maps[0].iter().map(|(before, after)| [*before, *after])
    }
}
