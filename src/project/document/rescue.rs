//! A copy of the unsaved edits, outside the project, that outlasts a crash.

use super::Files;
use crate::diagnostic::text;
use crate::project::disk::absolute;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The newest format that this build reads, and the one that it writes.
const FORMAT: u32 = 1;
const ENDING: &str = "unsaved";

/// Paths are absolute.
#[derive(Serialize, Deserialize)]
struct PlumbUnsaved {
    format: u32,
    /// The level in which the run began.
    level: String,
    files: Vec<Rescued>,
}

#[derive(Serialize, Deserialize)]
pub struct Rescued {
    pub path: String,
    pub saved: String,
    pub edited: String,
}

/// Where this user's are kept.
pub fn rescue_folder() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("plumb").join("unsaved"))
}

/// A run's file, which is another run's to take only once the lock beside it is free.
pub struct Slot {
    pub path: PathBuf,
    lock: Option<File>,
}

impl Slot {
    fn claim(path: PathBuf) -> Option<Self> {
        let lock = File::create(path.with_extension("lock")).ok()?;
        // Where the drive has no locks, offering a running game's edits is the lesser harm.
        (!matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock))).then(|| Self { path, lock: Some(lock) })
    }

    pub fn discard(self) {
        std::fs::remove_file(&self.path).ok();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.lock = None;
        std::fs::remove_file(self.path.with_extension("lock")).ok();
    }
}

/// What a run that has ended left unsaved.
pub struct Leftover {
    pub slot: Slot,
    pub files: Vec<Rescued>,
}

pub struct Rescue {
    folder: PathBuf,
    level: String,
    pub slot: Option<Slot>,
}

impl Rescue {
    pub fn new(folder: &Path, level: &str) -> Self {
        Self { folder: folder.into(), level: absolute(level), slot: None }
    }

    /// Those of runs that began in this level, or that edited one of the files that `is_used`. The oldest is last.
    pub fn leftovers(&self, is_used: impl Fn(&str) -> bool) -> Vec<Leftover> {
        let entries = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> = entries.filter(|path| path.extension() == Some(ENDING.as_ref())).collect();
        paths.sort_by_cached_key(|path| std::cmp::Reverse(std::fs::metadata(path).and_then(|it| it.modified()).ok()));
        let read = |path: PathBuf| {
            let PlumbUnsaved { format, level, files } = ron::from_str(&std::fs::read_to_string(&path).ok()?).ok()?;
            let is_ours = format <= FORMAT && (level == self.level || files.iter().any(|file| is_used(&file.path)));
            Some(Leftover { slot: is_ours.then(|| Slot::claim(path))??, files })
        };
        paths.into_iter().filter_map(read).collect()
    }

    /// Replaces the copy in one step, or removes it if nothing is unsaved.
    pub fn keep(&mut self, unsaved: &Files) -> std::io::Result<()> {
        if unsaved.is_empty() {
            if let Some(slot) = self.slot.take() {
                slot.discard();
            }
            return Ok(());
        }
        let rescued = |(path, file): (&String, &super::Unsaved)| {
            let [saved, edited] = [&file.saved, &file.edited].map(|bytes| text::decode(bytes).into_owned());
            Rescued { path: absolute(path), saved, edited }
        };
        let whole =
            PlumbUnsaved { format: FORMAT, level: self.level.clone(), files: unsaved.iter().map(rescued).collect() };
        // Unescaped, so that a person can take the level's text out of it.
        let layout = ron::ser::PrettyConfig::new().struct_names(true).escape_strings(false);
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().prefix("run-").tempfile_in(&self.folder)?;
        file.write_all(ron::ser::to_string_pretty(&whole, layout).map_err(std::io::Error::other)?.as_bytes())?;
        if self.slot.is_none() {
            self.slot = Slot::claim(file.path().with_extension(ENDING));
        }
        let slot = self.slot.as_ref().ok_or_else(|| std::io::Error::other("it cannot be locked"))?;
        file.persist(&slot.path).map(drop).map_err(|failure| failure.error)
    }
}
