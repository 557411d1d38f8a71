//! What a game keeps on the player's machine: `level.saved`, and the settings of its Esc menu.

mod folder;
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

const FILE: &str = "progress.json";
/// A game that changes its progress in every tick writes no more often than this, and a kill loses no more.
const SYNC_EVERY: Duration = Duration::from_millis(250);

/// Keeps `level.saved` and its file alike. The disk is left to another thread, so that a frame never waits for it.
pub struct Progress {
    /// `None` while a thread has it, or if there is nowhere to keep anything.
    store: Option<Store>,
    syncing: Option<JoinHandle<(Store, Synced)>>,
    last_sync: Instant,
    /// For the player, until they are taken.
    pub warnings: Vec<Diagnostic>,
}

/// What came of comparing the game with its file.
struct Synced {
    /// Something else has changed the file to this.
    edited: Option<Saved>,
    warnings: Vec<Diagnostic>,
}

impl Progress {
    pub fn store(folder: &Path) -> Store {
        Store::new(folder.join(FILE), "saved")
    }

    /// Returns what was saved too. With no folder the game plays all the same.
    pub fn open(folder: Result<PathBuf, Problem>) -> (Self, Saved) {
        let mut store = folder.map(|folder| Self::store(&folder));
        let (saved, warning) = match &mut store {
            Ok(store) => store.load(),
            Err(problem) => (Saved::default(), Some(Diagnostic::from(problem.clone()).warning())),
        };
        (Self { store: store.ok(), syncing: None, last_sync: Instant::now(), warnings: Vec::from_iter(warning) }, saved)
    }

    /// Call once a frame. Returns what the game should take up, if something else has changed the file.
    pub fn sync(&mut self, saved: Saved) -> Option<Saved> {
        if self.syncing.as_ref().is_some_and(JoinHandle::is_finished) {
            return self.wait();
        }
        if self.last_sync.elapsed() >= SYNC_EVERY
            && let Some(mut store) = self.store.take()
        {
            self.last_sync = Instant::now();
            self.syncing = Some(std::thread::spawn(move || {
                let synced = sync(&mut store, saved);
                (store, synced)
            }));
        }
        None
    }

    fn wait(&mut self) -> Option<Saved> {
        let (store, Synced { edited, warnings }) = self.syncing.take()?.join().ok()?;
        self.store = Some(store);
        self.warnings.extend(warnings);
        edited
    }

    /// Writes the last of it, if there is any. Call before the process ends.
    pub fn finish(&mut self, saved: Option<Saved>) {
        if let (None, Some(mut store), Some(saved)) = (self.wait(), self.store.take(), saved) {
            self.warnings.extend(sync(&mut store, saved).warnings);
        }
    }
}

fn sync(store: &mut Store, saved: Saved) -> Synced {
    match store.edited() {
        Ok(Some(edited)) => Synced { edited: Some(edited), warnings: Vec::new() },
        Ok(None) => Synced { edited: None, warnings: store.save(saved) },
        Err(warning) => Synced { edited: None, warnings: [vec![warning], store.save(saved)].concat() },
    }
}
