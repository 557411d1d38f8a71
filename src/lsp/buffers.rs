//! Files as the designer sees them: the editor's unsaved text where there is some, and otherwise the disk's.

use super::positions::uri_of;
use crate::level::Assets;
use crate::level::files::assets::{Contents, Storage};
use crate::project::{Disk, ExactCase};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

#[derive(Clone)]
pub struct Buffer {
    pub uri: String,
    /// The editor's own count.
    pub version: i64,
    /// Ours, which never comes round again when a file is closed and opened.
    pub serial: u64,
    pub text: Arc<str>,
}

/// The open files, by path.
#[derive(Clone, Default)]
pub struct Buffers(pub BTreeMap<String, Buffer>);

/// Changes whenever a file does.
#[derive(Clone, Copy, PartialEq)]
pub enum Stamp {
    Open(u64),
    Saved(Option<SystemTime>, u64),
    Missing,
}

impl Buffers {
    pub fn stamp(&self, path: &str) -> Stamp {
        let saved = || std::fs::metadata(path).map_or(Stamp::Missing, |it| Stamp::Saved(it.modified().ok(), it.len()));
        self.0.get(path).map_or_else(saved, |buffer| Stamp::Open(buffer.serial))
    }

    /// As the editor spells it, if it has told us.
    pub fn uri(&self, path: &str) -> String {
        self.0.get(path).map_or_else(|| uri_of(path), |buffer| buffer.uri.clone())
    }
}

/// Assets that can be brought up to date, keeping the meshes whose files have not changed.
pub struct LiveAssets {
    pub assets: Arc<Assets>,
    storage: Arc<Stamping>,
}

struct Stamping {
    disk: ExactCase<Disk>,
    /// And the stamp that each file had when it was read.
    buffers: Mutex<(Buffers, BTreeMap<String, Stamp>)>,
}

impl Stamping {
    fn lock(&self) -> MutexGuard<'_, (Buffers, BTreeMap<String, Stamp>)> {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Storage for Stamping {
    fn read(&self, path: &str) -> Contents {
        let (buffers, stamps) = &mut *self.lock();
        stamps.insert(path.into(), buffers.stamp(path));
        buffers.0.get(path).map_or_else(|| self.disk.read(path), |buffer| Ok(buffer.text.clone().into()))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.disk.list(folder)
    }
}

impl LiveAssets {
    pub fn new(root: &str) -> Self {
        let disk = ExactCase { storage: Disk, trusted: root.into() };
        let storage = Arc::new(Stamping { disk, buffers: Mutex::default() });
        Self { assets: Assets::new(storage.clone()), storage }
    }

    pub fn has_read(&self, path: &str) -> bool {
        self.storage.lock().1.contains_key(path)
    }

    /// Returns those of the files that have been read which have changed since.
    pub fn refresh(&mut self, buffers: &Buffers) -> Vec<String> {
        let mut locked = self.storage.lock();
        locked.0 = buffers.clone();
        let stale = locked.1.iter().filter(|(path, stamp)| buffers.stamp(path) != **stamp);
        let changed: Vec<String> = stale.map(|(path, _)| path.clone()).collect();
        drop(locked);
        if !changed.is_empty() {
            self.assets = self.assets.with_changes(changed.iter().map(|path| (path.clone(), self.storage.read(path))));
        }
        changed
    }
}
