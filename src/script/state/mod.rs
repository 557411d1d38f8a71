//! What the scripts keep from one turn to the next. It is plain data, and a clone of it is its snapshot.

pub mod data;
pub mod saved;
pub mod saved_json;
pub mod saved_table;
pub mod stored;
pub mod tables;

use crate::digest::{Digest, Memo};
use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::store::{ById, Shared};
use data::Data;
use saved::Saved;
use std::collections::BTreeSet;
use std::sync::Arc;
use stored::Stored;

#[derive(Clone)]
pub enum Kept {
    Own(Stored),
    /// States that share a table are stored, and rebuilt, together.
    Joint(Arc<Joint>),
}

pub struct Joint {
    pub members: Vec<EntityId>,
    /// A list of their states.
    pub stored: Stored,
    pub hash: Memo,
}

impl Kept {
    pub fn stored(&self) -> &Stored {
        match self {
            Self::Own(stored) => stored,
            Self::Joint(joint) => &joint.stored,
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Own(stored) => stored.size(),
            Self::Joint(joint) => joint.stored.size() / joint.members.len(),
        }
    }

    fn digest(&self, digest: &mut Digest) {
        match self {
            Self::Own(stored) => stored.digest(digest),
            Self::Joint(joint) => {
                digest.word(joint.hash.get_or(|| {
                    let mut digest = Digest::default();
                    joint.stored.digest(&mut digest);
                    digest.finish()
                }));
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct ScriptState {
    /// Each `state` that holds anything.
    kept: ById<Kept>,
    bytes: usize,
    /// The files that an error has stopped.
    pub suspended: Shared<BTreeSet<String>>,
    /// False while `--set` is being applied, before any `on_start`.
    pub has_begun: bool,
    /// What `level.state` began as.
    pub arrival: Shared<Data>,
    pub saved: Saved,
}

impl ScriptState {
    /// What is left of it when another level begins.
    pub fn carried_over(self) -> Self {
        Self { has_begun: self.has_begun, saved: self.saved, ..Self::default() }
    }

    pub fn get(&self, id: EntityId) -> Option<&Kept> {
        self.kept.get(id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Kept)> {
        self.kept.iter()
    }

    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = [Option<&'a (EntityId, Kept)>; 2]> {
        self.kept.slots().differences(other.kept.slots())
    }

    /// The size of all the states.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn remove(&mut self, id: EntityId) {
        self.bytes -= self.kept.remove(id).map_or(0, |old| old.size());
    }

    pub fn insert(&mut self, id: EntityId, kept: Kept) {
        self.remove(id);
        self.bytes += kept.size();
        self.kept.insert(id, kept);
    }

    /// A state that has not changed stays shared with the snapshots.
    pub fn update(&mut self, id: EntityId, new: &Stored) {
        match self.kept.get(id) {
            Some(Kept::Own(old)) if old == new => {}
            _ if new.is_empty_table() => self.remove(id),
            Some(Kept::Own(old)) => {
                self.bytes = self.bytes + new.size() - old.size();
                if let Kept::Own(old) = &mut self.kept[id] {
                    old.copy_from(new);
                }
            }
            _ => self.insert(id, Kept::Own(new.clone())),
        }
    }

    /// Only the states, and what is saved.
    pub fn digest_tables(&self, hashes: &mut Hashes) {
        hashes.table(&self.kept, Kept::digest);
        hashes.level.word(self.saved.hash);
    }

    pub fn digest(&self, hashes: &mut Hashes) {
        let Self { kept: _, bytes: _, suspended, has_begun, arrival, saved: _ } = self;
        self.digest_tables(hashes);
        for path in suspended.iter() {
            hashes.level.text(crate::level::paths::file_name(path));
        }
        arrival.digest(hashes.level.flag(*has_begun));
    }

    /// About how much memory it does not share with `other`, an earlier copy.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        self.kept.slots().unshared_bytes(other.kept.slots(), |(_, kept)| kept.size())
            + self.saved.unshared_bytes(&other.saved)
    }
}
