//! What a game keeps on the player's machine: `level.saved`, and the settings of its Esc menu.

mod folder;
mod merge;
mod store;
#[cfg(test)]
mod tests;

pub use folder::folder_of;
pub use store::Store;

use crate::diagnostic::{Diagnostic, Problem};
use crate::script::Saved;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use store::{is_same, merged};

const FILE: &str = "progress.json";
/// A game that changes its progress in every tick writes no more often than this, and a kill loses no more.
const SYNC_EVERY: Duration = Duration::from_millis(250);

/// Keeps `level.saved` and its file alike. The disk is left to another thread, so that a frame never waits for it.
pub struct Progress {
    /// `None` while a thread has it, or if there is nowhere to keep anything.
    store: Option<Store>,
    /// The thread gives back the store, the data that it was sent, and that data with the file's changes.
    syncing: Option<JoinHandle<(Store, [Saved; 2])>>,
    last_sync: Instant,
    /// For the player, until they are taken.
    pub warnings: Vec<Diagnostic>,
}

impl Progress {
    pub fn store(folder: &Path) -> Store {
        Store::new(folder.join(FILE), "saved")
    }

    /// Returns what was saved too. With no folder the game plays all the same.
    pub fn open(folder: Result<PathBuf, Problem>) -> (Self, Saved) {
        let mut progress = Self { store: None, syncing: None, last_sync: Instant::now(), warnings: Vec::new() };
        let mut saved = Saved::default();
        match folder.map(|folder| Self::store(&folder)) {
            Ok(mut store) => {
                saved = store.load();
                progress.take_back(store);
            }
            Err(problem) => progress.warnings.push(Diagnostic::from(problem).warning()),
        }
        (progress, saved)
    }

    /// Call once a frame. Returns what the game should take up, if something else has changed the file.
    pub fn sync(&mut self, saved: Saved) -> Option<Saved> {
        if self.syncing.as_ref().is_some_and(JoinHandle::is_finished) {
            return self.wait(&saved);
        }
        if self.last_sync.elapsed() >= SYNC_EVERY
            && let Some(mut store) = self.store.take()
        {
            self.last_sync = Instant::now();
            self.syncing = Some(std::thread::spawn(move || {
                let synced = store.sync(saved.clone());
                (store, [saved, synced])
            }));
        }
        None
    }

    /// The game has played on while the thread worked, and `now` is its data.
    fn wait(&mut self, now: &Saved) -> Option<Saved> {
        let (store, [sent, synced]) = self.syncing.take()?.join().ok()?;
        self.take_back(store);
        (!is_same(&sent, &synced)).then(|| merged(&sent, now, &synced))
    }

    fn take_back(&mut self, mut store: Store) {
        self.warnings.append(&mut store.warnings);
        self.store = Some(store);
    }

    /// Writes the last of it, if there is any. Call before the process ends. Nothing is kept after it.
    pub fn finish(&mut self, saved: Option<Saved>) {
        let edited = self.wait(&saved.clone().unwrap_or_default());
        if let (Some(mut store), Some(saved)) = (self.store.take(), saved) {
            store.sync(edited.unwrap_or(saved));
            self.warnings.append(&mut store.warnings);
        }
    }
}
