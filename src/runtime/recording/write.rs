//! Turns a journal into lines as it grows.

use super::{Blob, Line, file_hash, state_hash, tick_hash, to_line};
use crate::level::files::assets::{Contents, is_same};
use crate::level::{Assets, paths, spell};
use crate::runtime::{Entry, Runtime};
use std::collections::BTreeMap;

/// Spare copies are of files up to the first size, and take at most the second in all.
const SPARE_BYTES: (usize, usize) = (1 << 20, 8 << 20);

pub struct Writer {
    folder: String,
    /// Each file as the lines so far leave it, and whether its first version is among them.
    files: BTreeMap<String, (Contents, bool)>,
    files_seen: usize,
    spare_bytes_left: usize,
    position: usize,
    lines: String,
    hashes: String,
    has_news: bool,
}

impl Writer {
    /// Call before the runtime's first tick. Spares are for a file that will outlive a kill.
    pub fn new(runtime: &Runtime, level: &str, keeps_spares: bool) -> Self {
        let mut writer = Self {
            folder: paths::folder(level).into(),
            files: BTreeMap::new(),
            files_seen: 0,
            spare_bytes_left: if keeps_spares { SPARE_BYTES.1 } else { 0 },
            position: 0,
            lines: String::new(),
            hashes: String::new(),
            has_news: true,
        };
        if let Some(launch) = runtime.launch.as_ref().filter(|launch| !launch.saved.is_empty()) {
            writer.push(&Line::Launch(launch.saved.to_json().to_string()));
        }
        writer.note_entries(runtime);
        writer.note_hash(runtime);
        writer
    }

    fn push(&mut self, line: &Line) {
        self.lines += &to_line(line);
        self.has_news = true;
    }

    fn name(&self, path: &str) -> String {
        paths::relative(&self.folder, path)
    }

    /// Call at the end of the journal, before any of it is forgotten.
    pub fn note_entries(&mut self, runtime: &Runtime) {
        for (frame, entry) in runtime.journal.since(self.position) {
            let line = match entry {
                Entry::Stick([right, forward]) => Line::Stick(*frame, *right, *forward),
                Entry::Look([right, up]) => Line::Look(*frame, *right, *up),
                Entry::Action(action, true) => Line::Press(*frame, action.to_string()),
                Entry::Action(action, false) => Line::Release(*frame, action.to_string()),
                Entry::Menu { item, is_chosen } => Line::Menu(*frame, *item, *is_chosen),
                Entry::Saved(saved) => Line::Saved(*frame, saved.to_json().to_string()),
                Entry::Console(line) => Line::Console(*frame, line.clone()),
                Entry::Restart => Line::Restart(*frame),
                Entry::Timeout(work) => Line::Timeout(*frame, *work),
                Entry::Tune(id, change) => {
                    let path = change.path.iter().map(|step| step.to_string()).collect();
                    Line::Tune(*frame, (id.serial, id.slot), path, spell::in_full(&change.value, &self.folder))
                }
                Entry::Reload(level) => {
                    self.note_files(&level.assets, true);
                    Line::Reload(*frame, self.name(level.path()))
                }
                Entry::Edit(patch, _) => {
                    for path in patch.0.keys() {
                        self.note_saved(path);
                    }
                    Line::Edit(*frame, patch.0.iter().map(|(path, file)| (self.name(path), file.clone())).collect())
                }
                // A test is its own recording.
                Entry::Act(_) | Entry::Launch(_) => continue,
            };
            self.push(&line);
        }
        self.position = runtime.journal.cursor();
        let assets = runtime.world().level.assets.clone();
        if std::mem::replace(&mut self.files_seen, assets.file_count()) != assets.file_count() {
            self.note_files(&assets, false);
        }
    }

    pub fn note_tick(&mut self, runtime: &Runtime) {
        self.note_entries(runtime);
        self.hashes.extend(tick_hash(runtime).map(char::from));
        self.has_news = true;
    }

    /// Call when play resumes from the past, before the latest edits are appended.
    pub fn note_cut(&mut self, runtime: &Runtime) {
        self.push_hashes();
        self.push(&Line::Cut(runtime.frame()));
        self.position = runtime.journal.cursor();
    }

    /// Vouches for everything so far with the whole hash. Call at the end of the journal.
    pub fn note_hash(&mut self, runtime: &Runtime) {
        if self.has_news {
            self.push_hashes();
            self.push(&Line::Hash(runtime.frame(), state_hash(runtime)));
            self.has_news = false;
        }
    }

    /// Embeds a file that the disk no longer has as the run first read it.
    pub fn note_saved(&mut self, path: &str) {
        if let Some((old, false)) = self.files.get(path).cloned() {
            self.push(&Line::First(self.name(path), Blob::new(old.as_deref())));
            self.files.insert(path.into(), (old, true));
        }
    }

    /// Embeds every file that `read` finds changed, and marks the run as whole.
    pub fn note_end(&mut self, read: impl Fn(&str) -> Contents) {
        let changed = self.files.iter().filter(|(path, (old, has_first))| !has_first && read(path) != *old);
        for path in changed.map(|(path, _)| path.clone()).collect::<Vec<_>>() {
            self.note_saved(&path);
        }
        self.push_hashes();
        self.lines += &to_line(&Line::End);
    }

    /// The lines since this was last called.
    pub fn take(&mut self) -> String {
        self.push_hashes();
        std::mem::take(&mut self.lines)
    }

    fn push_hashes(&mut self) {
        if !self.hashes.is_empty() {
            let hashes = std::mem::take(&mut self.hashes);
            self.push(&Line::Ticks(hashes));
        }
    }

    fn note_files(&mut self, assets: &Assets, is_reload: bool) {
        for (path, new) in assets.files() {
            let (name, bytes) = (self.name(&path), new.as_deref());
            let Some((old, _)) = self.files.get(&path).cloned() else {
                // A replay will not find the built-in tour's files on its disk.
                let is_embedded = new.is_err() || !assets.storage().can_change();
                self.push(&if is_embedded {
                    Line::First(name.clone(), Blob::new(bytes))
                } else {
                    Line::Uses(name.clone(), file_hash(&new))
                });
                let size = bytes.map_or(0, <[u8]>::len);
                if !is_embedded && size < self.spare_bytes_left.min(SPARE_BYTES.0) {
                    self.spare_bytes_left -= size;
                    self.push(&Line::Spare(name, Blob::new(bytes)));
                }
                self.files.insert(path, (new, is_embedded));
                continue;
            };
            if !is_reload || is_same(&old, &new) {
                continue;
            }
            self.note_saved(&path);
            let old = old.as_deref().unwrap_or_default();
            let (start, end) = shared_ends(old, bytes.unwrap_or_default());
            let between = Blob::new(bytes.map(|bytes| &bytes[start..bytes.len() - end]));
            self.push(&Line::Patch(name, start, old.len() - start - end, between));
            self.files.insert(path, (new, true));
        }
    }
}

/// How many bytes are the same at the start, and how many more at the end.
fn shared_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    (start, old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count())
}
