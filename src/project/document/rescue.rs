//! A copy of the unsaved edits, outside the project, that outlasts a crash.

use super::{Files, Unsaved};
use crate::output::replace;
use crate::project::disk::absolute;
use serde::{Deserialize, Serialize};
use std::fs::File;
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

    fn discard(self) {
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

/// It keeps nothing until it is opened.
#[derive(Default)]
pub struct Rescue {
    /// The folder that the copies are in, and the level in which this run began.
    place: Option<(PathBuf, String)>,
    slot: Option<Slot>,
    /// The oldest is last. The designer has yet to answer for these.
    leftovers: Vec<Leftover>,
}

impl Rescue {
    /// Finds the leftovers of runs that began in this level, or that edited one of the files that `is_ours`.
    pub fn open(folder: &Path, level: &str, is_ours: impl Fn(&str) -> bool) -> Self {
        let own = absolute(level);
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> = entries.filter(|path| path.extension() == Some(ENDING.as_ref())).collect();
        paths.sort_by_cached_key(|path| std::cmp::Reverse(std::fs::metadata(path).and_then(|it| it.modified()).ok()));
        let read = |path: PathBuf| {
            let PlumbUnsaved { format, level, files } = ron::from_str(&std::fs::read_to_string(&path).ok()?).ok()?;
            let is_offered = format <= FORMAT && (level == own || files.iter().any(|file| is_ours(&file.path)));
            Some(Leftover { slot: is_offered.then(|| Slot::claim(path))??, files })
        };
        Self { leftovers: paths.into_iter().filter_map(read).collect(), place: Some((folder.into(), own)), slot: None }
    }

    /// Where this run's unsaved edits are safe from a crash.
    pub fn file(&self) -> Option<&Path> {
        Some(&self.slot.as_ref()?.path)
    }

    /// The next to offer.
    pub fn leftover(&self) -> Option<&Leftover> {
        self.leftovers.last()
    }

    /// Unless the leftover `is_discarded`, the next run is offered it again.
    pub fn drop_leftover(&mut self, is_discarded: bool) {
        if let (Some(leftover), true) = (self.leftovers.pop(), is_discarded) {
            leftover.slot.discard();
        }
    }

    /// Call when the designer quits without saving.
    pub fn discard(&mut self) {
        self.keep(&Files::new()).ok();
        self.place = None;
    }

    /// Replaces the copy, or removes it if nothing is unsaved. After a failure it keeps no more.
    pub fn keep(&mut self, unsaved: &Files) -> std::io::Result<()> {
        let Some((folder, level)) = self.place.take() else { return Ok(()) };
        if !unsaved.is_empty() {
            let rescued = |(path, file): (&String, &Unsaved)| {
                let [saved, edited] = file.texts();
                Rescued { path: absolute(path), saved, edited }
            };
            let files = unsaved.iter().map(rescued).collect();
            self.write(&folder, &PlumbUnsaved { format: FORMAT, level: level.clone(), files })?;
        } else if let Some(slot) = self.slot.take() {
            slot.discard();
        }
        self.place = Some((folder, level));
        Ok(())
    }

    fn write(&mut self, folder: &Path, whole: &PlumbUnsaved) -> std::io::Result<()> {
        if self.slot.is_none() {
            std::fs::create_dir_all(folder)?;
            self.slot = Slot::claim(folder.join(format!("run-{:016x}.{ENDING}", fastrand::u64(..))));
        }
        let path = self.file().ok_or_else(|| std::io::Error::other("it cannot be locked"))?;
        // Unescaped, so that a person can take the level's text out of it.
        let layout = ron::ser::PrettyConfig::new().struct_names(true).escape_strings(false);
        replace(path, ron::ser::to_string_pretty(whole, layout).map_err(std::io::Error::other)?.as_bytes())
    }
}
