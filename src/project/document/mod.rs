//! The one owner of the designer's edits: each file's text where it differs from the disk's, and the steps to undo.

pub mod gesture;
pub mod history;
pub mod merging;
pub mod rescue;

use super::Disk;
use crate::diagnostic::{Problem, text};
use crate::level::files::assets::Storage;
use crate::level::patch::{FilePatch, Patch};
use crate::level::write_back::{Differences, Place};
use crate::level::{Assets, Level, diff, paths};
use crate::output::{Access, Replacement, cannot_write};
use gesture::Gesture;
use history::History;
use rescue::Rescue;
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

/// A file that has been edited.
#[derive(Clone, PartialEq)]
pub struct Unsaved {
    pub saved: Arc<[u8]>,
    pub edited: Arc<[u8]>,
}

impl Unsaved {
    /// The saved text, and the edited.
    pub fn texts(&self) -> [String; 2] {
        [&self.saved, &self.edited].map(|bytes| text::decode(bytes).into_owned())
    }
}

/// By path.
pub type Files = BTreeMap<String, Unsaved>;

/// The same files without the unsaved edits.
pub fn as_saved(assets: &Assets, unsaved: &Files) -> Arc<Assets> {
    let on_disk = unsaved.iter().filter(|(path, _)| !paths::is_lua(path));
    assets.with_changes(on_disk.map(|(path, file)| (path.clone(), Ok(file.saved.clone()))))
}

#[derive(Default)]
pub struct Document {
    pub files: Files,
    pub history: History,
    pub gesture: Option<Gesture>,
    /// False while all that is unsaved came from `--set`.
    pub is_by_hand: bool,
    pub rescue: Rescue,
    /// What Plumb itself last saved in each file.
    pub written: BTreeMap<String, Arc<[u8]>>,
    /// The running level as the disk has it, once that has been asked for.
    saved_level: Option<Arc<Level>>,
}

impl Document {
    /// Whether anything is unsaved, apart from what `--set` gave.
    pub fn has_unsaved_work(&self) -> bool {
        !self.files.is_empty() && self.is_by_hand
    }

    /// Takes note of the files that a patch has changed.
    pub fn follow(&mut self, patch: &Patch, old: &Level, new: &Level) {
        for path in patch.0.keys() {
            let bytes = |level: &Level| match path == level.path() && level.is_inline() {
                true => level.span.source.text.as_bytes().into(),
                false => level.assets.bytes(path).unwrap_or_default(),
            };
            let saved = self.files.remove(path).map_or_else(|| bytes(old), |file| file.saved);
            let file = Unsaved { saved, edited: bytes(new) };
            self.files.extend((file.saved != file.edited).then(|| (path.clone(), file)));
        }
    }

    /// Takes the edits as they lie over a new version of the disk. Returns whether they have changed.
    pub fn rebase(&mut self, files: Files) -> bool {
        self.saved_level = None;
        std::mem::replace(&mut self.files, files) != self.files
    }

    /// Writes every edited file, unless something else has changed one. Returns their paths.
    pub fn write(&mut self) -> Result<Vec<String>, Problem> {
        let prepare = |(path, file): (&String, &Unsaved)| {
            if std::fs::metadata(path).map_err(|error| cannot_write(path, &error))?.permissions().readonly() {
                return Err(Problem::new(format!("`{path}` is read-only"), "make it writable, and save again"));
            }
            let new = Replacement::prepare(path.as_ref(), Access::Shared, |new| new.write_all(&file.edited));
            new.map_err(|error| cannot_write(path, &error))
        };
        // Every new file is complete on the disk before any takes its old one's place.
        let replacements = self.files.iter().map(prepare).collect::<Result<Vec<_>, _>>()?;
        if let Some((path, _)) = self.files.iter().find(|(path, it)| Disk.read(path).as_ref() != Ok(&it.saved)) {
            let hint = "if it has an error, mend that; then save again";
            return Err(Problem::new(format!("`{path}` has been changed by something else"), hint));
        }
        self.saved_level = None;
        let paths: Vec<String> = self.files.keys().cloned().collect();
        for (replacement, path) in replacements.into_iter().zip(&paths) {
            replacement.commit().map_err(|error| cannot_write(path, &error))?;
            self.written.extend(self.files.remove(path).map(|file| (path.clone(), file.edited)));
        }
        Ok(paths)
    }

    /// The running `level` without its unsaved edits.
    fn saved_level(&mut self, level: &Arc<Level>) -> Option<Arc<Level>> {
        if self.files.is_empty() {
            return Some(level.clone());
        }
        if self.saved_level.as_ref().is_none_or(|saved| saved.path() != level.path()) {
            let back = self.files.iter().filter_map(|(path, file)| {
                Some((path.clone(), FilePatch::between(&level.source(path).ok()?.text, &text::decode(&file.saved))))
            });
            self.saved_level = level.revised(&Patch(back.collect())).ok();
        }
        self.saved_level.clone()
    }

    /// The saved level, and how the running `level` differs from it.
    pub fn differences(&mut self, level: &Arc<Level>) -> Option<(Arc<Level>, Differences)> {
        let saved = self.saved_level(level)?;
        if self.files.is_empty() {
            return Some((saved, Differences::default()));
        }
        let mut found = Differences::between(&saved, level);
        let is_elsewhere = |path: &&String| {
            *path != level.path()
                && !level.included.contains(path)
                && level.project.as_ref().is_none_or(|it| it.path() != *path)
        };
        found.others.extend(self.files.keys().filter(is_elsewhere).map(|path| format!("edited {path}")));
        if found.values.is_empty() && found.others.is_empty() {
            found.others.push("rearranged the text".into());
        }
        Some((saved, found))
    }

    /// The place in the saved level that one in the running `level` continues.
    pub fn saved_place(&mut self, level: &Arc<Level>, place: &Place) -> Option<(Arc<Level>, Place)> {
        let saved = self.saved_level(level)?;
        let was = match place {
            _ if Arc::ptr_eq(&saved, level) => place.clone(),
            Place::Level => Place::Level,
            Place::Entity(index) => {
                Place::Entity((*diff::match_entities(&saved.entities, &level.entities).get(*index)?)?)
            }
            Place::Prefab(name, member) => {
                let matches = diff::match_members(saved.prefabs.get(name)?, level.prefabs.get(name)?);
                Place::Prefab(name.clone(), (*matches.get(*member)?)?)
            }
        };
        Some((saved, was))
    }
}
