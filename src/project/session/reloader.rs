//! Reads and checks saved files on a thread of its own, so that a frame never waits for them.

use crate::diagnostic::Diagnostic;
use crate::level::{Assets, Level};
use crate::project::Watcher;
use crate::project::document::merging::{Overlaid, overlay};
use crate::project::document::{Files, as_saved};
use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// What is being played.
#[derive(Clone)]
pub struct Target {
    pub path: String,
    /// The version of the files that it runs on.
    pub assets: Arc<Assets>,
    unsaved: Files,
}

/// A save, read and checked.
pub struct Prepared {
    path: String,
    pub changed: Vec<String>,
    disk: Arc<Assets>,
    on_disk: Result<Arc<Level>, Vec<Diagnostic>>,
    /// The edits that were unsaved at the time, and the level with them laid over it.
    unsaved: Files,
    overlaid: Result<Overlaid, Vec<Diagnostic>>,
}

impl Prepared {
    pub fn new(path: String, changed: Vec<String>, disk: Arc<Assets>, unsaved: Files) -> Self {
        let on_disk = Level::load(&disk, &path);
        Self { overlaid: overlay(&path, &disk, &on_disk, &unsaved), path, changed, disk, on_disk, unsaved }
    }

    /// The level to run. Since the save was read, the player may have gone on to another `level`, the designer may
    /// have edited, and Plumb may itself have `written` a file, which this save must not take back.
    pub fn brought_up_to_date(
        self,
        level: &str,
        unsaved: &Files,
        written: &BTreeMap<String, Arc<[u8]>>,
    ) -> Result<Overlaid, Vec<Diagnostic>> {
        let is_ahead = |(path, bytes): &(&String, &Arc<[u8]>)| {
            self.disk.bytes(path).as_ref() != Ok(bytes) && self.disk.storage().read(path).as_ref() == Ok(bytes)
        };
        let ahead: Vec<_> = written.iter().filter(is_ahead).map(|(path, it)| (path.clone(), Ok(it.clone()))).collect();
        if level != self.path || !ahead.is_empty() {
            Self::new(level.into(), self.changed, self.disk.with_changes(ahead), unsaved.clone()).overlaid
        } else if *unsaved != self.unsaved {
            overlay(level, &self.disk, &self.on_disk, unsaved)
        } else {
            self.overlaid
        }
    }
}

pub struct Reloader {
    target: Arc<Mutex<Target>>,
    prepared: Option<Receiver<Prepared>>,
}

impl Reloader {
    pub fn new(path: &str, assets: Arc<Assets>) -> Self {
        let target = Target { path: path.into(), assets, unsaved: Files::new() };
        Self { target: Arc::new(Mutex::new(target)), prepared: None }
    }

    pub fn target(&self) -> MutexGuard<'_, Target> {
        self.target.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells the thread what is being played now.
    pub fn follow(&self, level: &Level, unsaved: &Files) {
        let mut target = self.target();
        if target.path != level.path() || !Arc::ptr_eq(&target.assets, &level.assets) || target.unsaved != *unsaved {
            *target = Target { path: level.path().into(), assets: level.assets.clone(), unsaved: unsaved.clone() };
        }
    }

    /// `wake` is called, on the thread, when `take` has a save.
    pub fn start(&mut self, wake: impl Fn() + Send + 'static) {
        if self.target().assets.storage().can_change() {
            let ((sender, receiver), target) = (channel(), Arc::downgrade(&self.target));
            self.prepared = Some(receiver);
            std::thread::spawn(move || prepare_saves(&target, &sender, wake));
        }
    }

    pub fn take(&self) -> Option<Prepared> {
        self.prepared.as_ref()?.try_recv().ok()
    }
}

/// Runs until the reloader is dropped.
fn prepare_saves(target: &Weak<Mutex<Target>>, sender: &Sender<Prepared>, wake: impl Fn()) -> Option<()> {
    let current = || {
        let mut target = target.upgrade()?.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if !target.unsaved.is_empty() {
            target.assets = as_saved(&target.assets, &target.unsaved);
        }
        Some(target)
    };
    let mut watcher = Watcher::new();
    // The newest version of the files on the disk, good or not.
    let mut latest = current()?.assets;
    loop {
        // The running version may have read files of its own since, for `require` or the next level.
        let mut known = current()?.assets.files();
        known.extend(latest.files());
        let changes = watcher.changes(&known);
        if changes.is_empty() {
            continue;
        }
        let Target { path, assets: running, unsaved } = current()?;
        let changed = changes.iter().map(|(path, _)| path.clone()).collect();
        let (own, theirs) = (latest.files(), running.files());
        latest = latest.with_changes(theirs.into_iter().filter(|(path, _)| !own.contains_key(path)).chain(changes));
        sender.send(Prepared::new(path, changed, latest.clone(), unsaved)).ok()?;
        wake();
    }
}
