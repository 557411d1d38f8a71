//! What the scripts keep from one turn to the next. It is plain data, and a clone of it is its snapshot.
//!
//! Tables live in the `heap`, and Lua sees each through a `view`. A table that Lua has made and put there is **fresh**:
//! it stays in Lua, where it may still be changed, until `storing` copies it in as the turn ends.

pub mod data;
pub mod heap;
pub mod saved;
mod saved_json;
pub mod storing;
pub mod table;
pub mod tasks;
pub mod view;

use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::store::{ById, Shared};
use data::Data;
use heap::Heap;
use saved::Saved;
use std::collections::BTreeSet;
use table::{Item, TableId};
use tasks::{Job, Tasks};

/// An event that a suspended script has yet to hear.
#[derive(Clone)]
pub struct Missed {
    pub target: EntityId,
    pub script: String,
    pub callback: String,
    pub arguments: Vec<Data>,
}

#[derive(Clone, Default)]
pub struct ScriptState {
    pub heap: Heap,
    /// Each `state` that has been used.
    pub roots: ById<TableId>,
    /// The table of `level.saved`, once it has been used.
    pub saved_root: Option<TableId>,
    /// What that table held when the last turn ended.
    pub saved: Saved,
    pub tasks: Tasks,
    /// Those whose script a save has changed since their `on_start` ran.
    pub started_before_a_save: Shared<BTreeSet<EntityId>>,
    /// The files that an error has stopped, and what they have missed since.
    pub suspended: Shared<BTreeSet<String>>,
    pub missed: Shared<Vec<Missed>>,
    /// False while `--set` is being applied, before any `on_start`.
    pub has_begun: bool,
    /// What `level.state` began as.
    pub arrival: Shared<Data>,
}

impl ScriptState {
    /// What is left of it when another level begins.
    pub fn carried_over(self) -> Self {
        Self { has_begun: self.has_begun, tasks: self.tasks.carried_over(), saved: self.saved, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        self.heap.bytes() + self.tasks.bytes()
    }

    /// The tables from which all others that matter can be reached, each with its name and whose it is.
    pub fn named_roots(&self) -> impl Iterator<Item = (TableId, &str, EntityId)> {
        let states = self.roots.iter().map(|(owner, root)| (*root, "state", owner));
        states.chain(self.saved_root.map(|root| (root, "saved", EntityId::LEVEL)))
    }

    /// Every entity that a script can still come by.
    pub fn entities(&self) -> Vec<EntityId> {
        let items = self.heap.tables().flat_map(|table| table.entries()).flat_map(|(key, value)| [key, value]);
        let items = items.chain(self.tasks.iter().flat_map(|(_, task)| task.items()));
        let mut found: Vec<_> =
            items.filter_map(|it| if let Item::Entity(id) = it { Some(*id) } else { None }).collect();
        for data in self.missed.iter().flat_map(|it| &it.arguments).chain([&*self.arrival]) {
            data.add_entities(&mut found);
        }
        found
    }

    /// Frees the tables, and the ended tasks, that nothing holds, once there may be enough of them to matter.
    pub fn sweep_if_due(&mut self) {
        if !self.heap.is_due_for_a_sweep(self.tasks.bytes()) {
            return;
        }
        let in_tasks = self.tasks.iter().flat_map(|(_, task)| task.items());
        let roots = in_tasks.filter_map(|item| if let Item::Table(id) = item { Some(*id) } else { None });
        let kept: rustc_hash::FxHashSet<_> =
            self.heap.reach(self.named_roots().map(|it| it.0).chain(roots)).into_keys().collect();
        self.heap.sweep(|id| kept.contains(&id));
        let held: BTreeSet<EntityId> = self.entities().into_iter().collect();
        let ended = self.tasks.iter().filter(|(id, task)| matches!(task.job, Job::Ended(_)) && !held.contains(&id.0));
        for id in ended.map(|(id, _)| id).collect::<Vec<_>>() {
            self.tasks.forget(id);
        }
        self.heap.note_sweep(self.tasks.bytes());
    }

    /// Visits each flag, text, entity and whole number of a `state` that is not as `earlier` has it: its owner, and
    /// hashes of its key and its value. A large state is only looked at in part.
    pub fn visit_changed_values(&self, earlier: &Self, mut visit: impl FnMut(EntityId, u64, u64)) {
        const MOST_VALUES: usize = 256;
        for id in self.heap.changed_owners(&earlier.heap).collect::<BTreeSet<_>>() {
            let leaves = |state: &Self| Some(state.heap.leaves(*state.roots.get(id)?, MOST_VALUES));
            let [now, then] = [self, earlier].map(|state| leaves(state).unwrap_or_default());
            let gone = then.iter().filter(|(key, _)| now.iter().all(|(own, _)| own != key)).map(|(key, _)| (*key, 0));
            for (key, value) in now.iter().copied().filter(|leaf| !then.contains(leaf)).chain(gone) {
                visit(id, key, value);
            }
        }
    }

    /// Only the tables, and what is saved.
    pub fn digest_tables(&self, hashes: &mut Hashes) {
        self.heap.digest(hashes);
        hashes.table(&self.roots, |root, digest| _ = digest.word((*root).into()));
        hashes.level.word(self.saved.hash);
    }

    pub fn digest(&self, hashes: &mut Hashes) {
        let Self {
            heap: _,
            roots: _,
            saved_root: _,
            saved: _,
            tasks,
            started_before_a_save: _,
            suspended,
            missed,
            has_begun,
            arrival,
        } = self;
        self.digest_tables(hashes);
        tasks.digest(hashes);
        for path in suspended.iter() {
            hashes.level.text(crate::level::paths::file_name(path));
        }
        for event in missed.iter() {
            hashes.level.id(event.target).text(&event.callback);
        }
        arrival.digest(hashes.level.flag(*has_begun));
    }

    /// About how much memory it does not share with `other`, an earlier copy.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        self.heap.unshared_bytes(&other.heap)
            + self.tasks.unshared_bytes(&other.tasks)
            + self.roots.unshared_bytes(&other.roots)
            + self.saved.unshared_bytes(&other.saved)
    }
}
