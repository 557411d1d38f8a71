//! Notices when files' contents change, however they were saved.
//!
//! Events are only hints. A watch on a file dies with a rename, reading raises events too, and network drives raise
//! none. So folders are watched, files are read again and compared, and a slow poll is the backstop.
//! On Windows a watch holds its folder open, and no folder above it can then be renamed. There, a quick poll does it all.

use super::Disk;
use crate::level::files::assets::{Contents, Storage};
use crate::level::paths;
use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecursiveMode, Watcher as _};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant, SystemTime};

const POLL: Duration = Duration::from_millis(250);
const QUICK_POLL: Duration = Duration::from_millis(20);
/// One save raises a burst of events. It is over after this much quiet, and is waited for no longer than `BURST`.
const QUIET: Duration = Duration::from_millis(4);
const BURST: Duration = Duration::from_millis(40);
/// Half of an OBJ file is a valid one, so it must stay the same for this long.
const OBJ_QUIET: Duration = Duration::from_millis(150);
/// A file this new may change again without its time showing it: where times are whole seconds, and where they are not.
const COARSE_TIME: Duration = Duration::from_secs(2);
const FINE_TIME: Duration = Duration::from_millis(50);
/// Folders above a file that are watched too, to see its own folder being replaced.
const LEVELS_UP: usize = 3;

type Stamp = Option<(u64, Option<SystemTime>)>;

pub struct Watcher {
    /// `None` on Windows, and where the system has no more watches to give. Polling still works.
    notify: Option<notify::RecommendedWatcher>,
    events: Receiver<notify::Result<notify::Event>>,
    folders: BTreeSet<PathBuf>,
    /// The names of the watched files, of what they link to, and of their folders.
    names: BTreeMap<String, Vec<OsString>>,
    stamps: BTreeMap<String, Stamp>,
}

impl Watcher {
    pub fn new() -> Self {
        Self::with_events(!cfg!(windows))
    }

    pub(in crate::project) fn with_events(has_events: bool) -> Self {
        let (sender, events) = channel();
        Self {
            notify: has_events.then(|| notify::recommended_watcher(sender).ok()).flatten(),
            events,
            folders: BTreeSet::new(),
            names: BTreeMap::new(),
            stamps: BTreeMap::new(),
        }
    }

    /// Waits a short while for a save, and returns the files that no longer have the `known` contents.
    pub fn changes(&mut self, known: &BTreeMap<String, Contents>) -> Vec<(String, Contents)> {
        let has_new_files = !self.names.keys().eq(known.keys());
        if has_new_files {
            self.watch(known);
        }
        let poll = if self.notify.is_some() { POLL } else { QUICK_POLL };
        let named = self.wait(if has_new_files { Duration::ZERO } else { poll });
        let is_watched_folder = |name: &OsString| self.folders.iter().any(|folder| folder.file_name() == Some(name));
        if named.iter().any(is_watched_folder) {
            self.unwatch_all();
        }
        let (mut changes, mut listings) = (Vec::new(), BTreeMap::new());
        for (path, contents) in known {
            let is_named = self.names[path].iter().take(2).any(|name| named.contains(name));
            let stamp = if self.notify.is_some() { stamp(path) } else { listed_stamp(path, &mut listings) };
            let now = SystemTime::now();
            // With no event to say that a save is over, opening the file could get in its way.
            let is_being_saved = self.notify.is_none() && age(stamp, now).is_some_and(|age| age < FINE_TIME);
            if is_being_saved || (self.stamps.get(path) == Some(&stamp) && !is_named) {
                continue;
            }
            let read = Disk.read(path);
            // A file that is there and cannot be read may only be held by another program.
            if may_change_unseen(stamp, now) || (read.is_err() && stamp.is_some()) {
                self.stamps.remove(path);
            } else {
                self.stamps.insert(path.clone(), stamp);
            }
            if read != *contents {
                changes.push((path.clone(), settled(path, read)));
            }
        }
        if !named.is_empty() || !changes.is_empty() {
            self.watch(known);
        }
        changes
    }

    /// The watched names that events have mentioned.
    fn wait(&self, most: Duration) -> BTreeSet<OsString> {
        let (mut named, mut deadline) = (BTreeSet::new(), Instant::now() + most);
        let mut burst_ends = None;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let event = match self.events.recv_timeout(left) {
                Ok(event) => event.unwrap_or_default(),
                Err(_) => {
                    std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
                    return named;
                }
            };
            let is_read = matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write));
            let names = if is_read { &[][..] } else { &event.paths }.iter().filter_map(|path| path.file_name());
            for name in names.filter(|name| self.names.values().flatten().any(|watched| watched == name)) {
                named.insert(name.to_owned());
                deadline = (Instant::now() + QUIET).min(*burst_ends.get_or_insert(Instant::now() + BURST));
            }
            if left.is_zero() {
                return named;
            }
        }
    }

    fn watch(&mut self, known: &BTreeMap<String, Contents>) {
        self.names.clear();
        for path in known.keys() {
            let given = std::path::absolute(path).unwrap_or_else(|_| path.into());
            let places = [std::fs::canonicalize(path).unwrap_or_else(|_| given.clone()), given];
            let folders: Vec<&Path> =
                places.iter().flat_map(|place| place.ancestors().skip(1).take(LEVELS_UP)).collect();
            let names = places
                .iter()
                .map(PathBuf::as_path)
                .chain(folders.iter().copied())
                .map(|part| part.file_name().unwrap_or_default().to_owned());
            self.names.insert(path.clone(), names.collect());
            for folder in folders {
                if !self.folders.contains(folder)
                    && self.notify.as_mut().is_some_and(|it| it.watch(folder, RecursiveMode::NonRecursive).is_ok())
                {
                    self.folders.insert(folder.into());
                }
            }
        }
    }

    fn unwatch_all(&mut self) {
        for folder in std::mem::take(&mut self.folders) {
            // A folder that was deleted has lost its watch already.
            self.notify.as_mut().map(|notify| notify.unwatch(&folder));
        }
    }
}

fn stamp(path: &str) -> Stamp {
    std::fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

/// As `stamp`, from the folder's listing. On Windows `stamp` opens the file, which cannot be replaced in that instant.
fn listed_stamp<'a>(path: &'a str, listings: &mut BTreeMap<&'a str, BTreeMap<OsString, DirEntry>>) -> Stamp {
    let listing = listings.entry(paths::folder(path)).or_insert_with_key(|folder| {
        let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        entries.map(|entry| (entry.file_name(), entry)).collect()
    });
    match listing.get(OsStr::new(paths::file_name(path))).and_then(|entry| entry.metadata().ok()) {
        Some(metadata) if metadata.is_file() => Some((metadata.len(), metadata.modified().ok())),
        // A link, or a name in another letter case.
        _ => stamp(path),
    }
}

fn age(stamp: Stamp, now: SystemTime) -> Option<Duration> {
    now.duration_since(stamp?.1?).ok()
}

/// Such a file is read at every poll.
pub(in crate::project) fn may_change_unseen(stamp: Stamp, now: SystemTime) -> bool {
    let is_recent = |time: SystemTime| {
        let is_fine = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() != 0);
        now.duration_since(time).is_ok_and(|age| age < if is_fine { FINE_TIME } else { COARSE_TIME })
    };
    stamp.is_some_and(|(size, time)| size < 1 << 20 && time.is_none_or(is_recent))
}

fn settled(path: &str, mut contents: Contents) -> Contents {
    if !path.to_lowercase().ends_with(".obj") {
        return contents;
    }
    for _ in 0..100 {
        std::thread::sleep(OBJ_QUIET);
        let size = stamp(path).map(|(size, _)| size as usize);
        if size == contents.as_ref().ok().map(|bytes| bytes.len()) {
            break;
        }
        contents = Disk.read(path);
    }
    contents
}
