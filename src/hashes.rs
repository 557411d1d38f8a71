//! The hash of a whole state, and on request each entity's share of it, so that a difference can be named.

use crate::digest::Digest;
use crate::id::EntityId;
use crate::store::{ById, Slots};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Hashes {
    /// What belongs to no one entity.
    pub level: Digest,
    entities: Digest,
    shares: Option<BTreeMap<EntityId, Digest>>,
}

impl Hashes {
    /// This costs by the size of the world, where the whole hash alone costs by what has changed.
    pub fn with_shares() -> Self {
        Self { shares: Some(BTreeMap::new()), ..Self::default() }
    }

    /// Adds each entity's item. Its hash is remembered until it is written to, so `digest` may read nothing else.
    pub fn table<T: Clone>(&mut self, table: &ById<T>, digest: fn(&T, &mut Digest)) {
        self.slots(table.slots(), |(id, _)| *id, |(_, item), into| digest(item, into));
    }

    /// As `table`, for items that know their own id. One that adds nothing to its digest counts as absent.
    pub fn slots<T: Clone>(&mut self, slots: &Slots<T>, id: fn(&T) -> EntityId, digest: impl Fn(&T, &mut Digest)) {
        let hash = |item: &T| {
            let mut own = Digest::default();
            digest(item, &mut own);
            if own.finish() == 0 { 0 } else { own.id(id(item)).finish() }
        };
        self.entities.word(slots.hash(hash));
        if let Some(shares) = &mut self.shares {
            for (id, hash) in slots.iter().map(|item| (id(item), hash(item))).filter(|(_, hash)| *hash != 0) {
                shares.entry(id).or_default().word(hash);
            }
        }
    }

    pub fn whole(&self) -> u64 {
        Digest::default().word(self.level.finish()).word(self.entities.finish()).finish()
    }

    /// The earliest entity whose share differs, or else the level.
    pub fn first_difference(&self, other: &Self) -> EntityId {
        let share = |hashes: &Self, id| hashes.shares.as_ref()?.get(id).map(Digest::finish);
        let ids = [self, other].into_iter().flat_map(|hashes| hashes.shares.iter().flat_map(BTreeMap::keys));
        ids.filter(|id| share(self, *id) != share(other, *id)).min().copied().unwrap_or(EntityId::LEVEL)
    }
}
