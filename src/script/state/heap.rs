//! All the tables that scripts keep. One that is held in several places is one table here too.

use super::table::{Item, Table, TableId};
use crate::digest::Digest;
use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::store::{Shared, Slots};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Tables that nothing holds are swept up once the heap has doubled, or has grown by the second figure, in bytes.
const SWEEP_AFTER: (usize, usize) = (16 << 10, 8 << 20);

#[derive(Clone, Default)]
pub struct Heap {
    tables: Slots<Table>,
    free: Shared<Vec<TableId>>,
    slots_used: u32,
    bytes: usize,
    /// What the last sweep kept.
    kept_bytes: usize,
}

impl std::ops::Index<TableId> for Heap {
    type Output = Table;

    #[inline]
    fn index(&self, id: TableId) -> &Table {
        &self.tables[id as usize]
    }
}

impl Heap {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter()
    }

    pub fn allocate(&mut self, owner: EntityId) -> TableId {
        let id = self.free.pop().unwrap_or(self.slots_used);
        self.slots_used = self.slots_used.max(id + 1);
        self.tables.insert(id as usize, Table::new(id, owner));
        self.bytes += self[id].bytes();
        id
    }

    #[inline]
    pub fn change<T>(&mut self, id: TableId, change: impl FnOnce(&mut Table) -> T) -> T {
        let table = &mut self.tables[id as usize];
        let before = table.bytes();
        let result = change(table);
        self.bytes = self.bytes + table.bytes() - before;
        result
    }

    /// Every table that `roots` lead to, each with the one that holds it and its key there.
    pub fn reach(&self, roots: impl IntoIterator<Item = TableId>) -> FxHashMap<TableId, Option<(TableId, &Item)>> {
        let mut waiting: VecDeque<TableId> = roots.into_iter().collect();
        let mut found: FxHashMap<_, _> = waiting.iter().map(|root| (*root, None)).collect();
        while let Some(id) = waiting.pop_front() {
            for (key, value) in self[id].entries() {
                if let Item::Table(inner) = value
                    && !found.contains_key(inner)
                {
                    found.insert(*inner, Some((id, key)));
                    waiting.push_back(*inner);
                }
            }
        }
        found
    }

    /// `others` is the size of whatever else a sweep may free.
    pub fn is_due_for_a_sweep(&self, others: usize) -> bool {
        self.bytes + others > self.kept_bytes + self.kept_bytes.clamp(SWEEP_AFTER.0, SWEEP_AFTER.1)
    }

    pub fn sweep(&mut self, is_kept: impl Fn(TableId) -> bool) {
        for id in (0..self.slots_used).rev().filter(|id| !is_kept(*id)) {
            if let Some(table) = self.tables.remove(id as usize) {
                self.bytes -= table.bytes();
                self.free.push(id);
            }
        }
    }

    /// `others` is as for `is_due_for_a_sweep`.
    pub fn note_sweep(&mut self, others: usize) {
        self.kept_bytes = self.bytes + others;
    }

    /// The owners of the tables that have been written to since the two heaps parted.
    pub fn changed_owners<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = EntityId> {
        self.tables.differences(&other.tables).flatten().flatten().map(|table| table.owner)
    }

    /// Hashes of the first `most` values under a table that can stand for a choice: flags, texts, entities and whole
    /// numbers. Each comes after a hash of the keys that lead to it.
    pub fn leaves(&self, root: TableId, most: usize) -> Vec<(u64, u64)> {
        let (mut waiting, mut found) = (VecDeque::from([(root, Digest::default())]), Vec::new());
        // A table may hold itself.
        for _ in 0..most {
            let Some((id, path)) = waiting.pop_front() else { break };
            for (key, value) in self[id].entries().take(most - found.len()) {
                let path = *key.digest(&mut { path });
                match value {
                    Item::Table(inner) => waiting.push_back((*inner, path)),
                    Item::Vector(_) => {}
                    Item::Entity(id) if crate::id::TaskId::of(*id).is_some() => {}
                    Item::Number(number) if number.fract() != 0.0 => {}
                    _ => found.push((path.finish(), value.digest(&mut Digest::default()).finish())),
                }
            }
        }
        found
    }

    pub fn digest(&self, hashes: &mut Hashes) {
        let Self { tables, free: _, slots_used: _, bytes: _, kept_bytes: _ } = self;
        hashes.slots(tables, |table| table.owner, Table::digest);
    }

    pub fn unshared_bytes(&self, other: &Self) -> usize {
        self.tables.unshared_bytes(&other.tables, |table| table.unshared_bytes(other.tables.get(table.id as usize)))
    }
}
