//! What a session has that its files lack: saying what that is, and getting it back after a crash.

use super::editing::redo_in;
use super::{Notice, Session};
use crate::diagnostic::{Diagnostic, Problem, text};
use crate::level::patch::{FilePatch, Patch};
use crate::level::write_back::{Differences, Place};
use crate::level::{Level, diff};
use crate::project::document::rescue::{Leftover, Rescue};
use crate::project::document::{Document, Effect, Step};
use crate::project::{absolute, path_from};
use std::path::Path;
use std::sync::Arc;

impl Session {
    pub fn has_unsaved(&self) -> bool {
        !self.document.files.is_empty()
    }

    /// The same, leaving out what only `--set` gave.
    pub fn has_unsaved_work(&self) -> bool {
        self.has_unsaved() && self.document.is_by_hand
    }

    /// The running level without its unsaved edits.
    pub fn saved_level(&mut self) -> Option<Arc<Level>> {
        let (level, Document { files, saved_level, .. }) = (self.level()?, &mut self.document);
        if files.is_empty() {
            return Some(level);
        }
        if saved_level.as_ref().is_none_or(|saved| saved.path() != level.path()) {
            let back = files.iter().filter_map(|(path, file)| {
                Some((path.clone(), FilePatch::between(&level.source(path).ok()?.text, &text::decode(&file.saved))))
            });
            *saved_level = level.revised(&Patch(back.collect())).ok();
        }
        saved_level.clone()
    }

    /// The saved level, and how the running one differs from it.
    pub fn differences(&mut self) -> Option<(Arc<Level>, Differences)> {
        let (saved, level) = (self.saved_level()?, self.level()?);
        let mut found = if self.has_unsaved() { Differences::between(&saved, &level) } else { Differences::default() };
        let is_elsewhere = |path: &&String| {
            *path != level.path()
                && !level.included.contains(path)
                && level.project.as_ref().is_none_or(|it| it.path() != *path)
        };
        found.others.extend(self.document.files.keys().filter(is_elsewhere).map(|path| format!("edited {path}")));
        if self.has_unsaved() && found.values.is_empty() && found.others.is_empty() {
            found.others.push("rearranged the text".into());
        }
        Some((saved, found))
    }

    /// A line for each unsaved edit. A value is as `--set` would take it.
    pub fn unsaved(&mut self) -> Vec<String> {
        let lines = |(saved, found): (Arc<Level>, Differences)| {
            found.values.iter().map(|edit| edit.setting(&saved)).chain(found.others).collect()
        };
        self.differences().map(lines).unwrap_or_default()
    }

    /// The place in the saved level that one in the running level continues.
    pub fn saved_place(&mut self, place: &Place) -> Option<(Arc<Level>, Place)> {
        let (saved, level) = (self.saved_level()?, self.level()?);
        let was = match place {
            _ if Arc::ptr_eq(&saved, &level) => place.clone(),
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

    /// Takes over the unsaved edits of a session that this one replaces. Returns those that no longer fit.
    pub fn take_edits(&mut self, old: &mut Session) -> Vec<String> {
        old.finish_edit();
        let files = old
            .document
            .files
            .iter()
            .map(|(path, it)| (path.clone(), [&it.saved, &it.edited].map(|it| text::decode(it).into_owned())));
        let lost = self.restore(files.collect()).map_or_else(|_| old.unsaved(), |(_, lost)| lost);
        self.document.is_by_hand = old.document.is_by_hand;
        (self.document.done, self.rescue) = (std::mem::take(&mut old.document.done), old.rescue.take());
        self.document.done.retain(|step| matches!(step.effect, Effect::Text(..)));
        self.keep_unsaved();
        lost
    }

    /// Makes again what led from each file's first text to its second.
    fn restore(&mut self, files: Vec<(String, [String; 2])>) -> Result<(Effect, Vec<String>), Diagnostic> {
        let (level, mut patch, mut lost) = (self.level().ok_or_else(Problem::default)?, Patch::default(), Vec::new());
        for (path, [saved, edited]) in files {
            let (more, mut left_out) = redo_in(&level, &path, &saved, &edited)?;
            patch = patch.then(&more);
            lost.append(&mut left_out);
        }
        // The recording has to know each file as it was.
        self.flush_recording(true);
        let level = self.apply_patch(&patch)?;
        Ok((Effect::of_patch(patch, &level), lost))
    }

    /// From now on, keeps a copy of the unsaved edits in that folder, and finds those that earlier runs left there.
    pub fn rescue_into(&mut self, folder: &Path) {
        let level = self.level();
        if level.as_ref().is_none_or(|level| level.assets.storage().can_change()) {
            let used: Vec<String> =
                level.iter().flat_map(|it| it.assets.files().into_keys()).map(|it| absolute(&it)).collect();
            let rescue = Rescue::new(folder, &self.path());
            self.leftovers = rescue.leftovers(|path| used.iter().any(|it| it == path));
            self.rescue = Some(rescue);
        }
    }

    /// Where the unsaved edits are safe from a crash.
    pub fn rescue_file(&self) -> Option<&Path> {
        Some(&self.rescue.as_ref()?.slot.as_ref()?.path)
    }

    /// Call when the run ends, however it does. Says where any unsaved edits are, once.
    pub fn leave_unsaved(&mut self) {
        self.finish_edit();
        if let Some(file) = self.rescue_file() {
            let remark = format!("unsaved edits are kept in {}, and will be offered at the next start", file.display());
            self.notices.push(Notice::Remark(remark));
        }
        self.rescue = None;
    }

    pub(in crate::project) fn keep_unsaved(&mut self) {
        let Some(rescue) = self.rescue.as_mut().filter(|_| self.document.is_by_hand) else { return };
        if let Err(error) = rescue.keep(&self.document.files) {
            self.rescue = None;
            self.warn(Problem::new(format!("unsaved edits will not outlast a crash: {error}"), "save often"));
        }
    }

    /// Call when the designer quits without saving.
    pub fn discard_unsaved(&mut self) {
        if let Some(slot) = self.rescue.take().and_then(|rescue| rescue.slot) {
            slot.discard();
        }
    }

    /// The files in which an earlier run left unsaved edits, and where those are kept.
    pub fn leftover(&self) -> Option<(Vec<String>, &Path)> {
        let Leftover { slot, files } = self.leftovers.last()?;
        Some((files.iter().map(|file| self.own_path(&file.path)).collect(), &slot.path))
    }

    /// An absolute path, as this session spells it.
    fn own_path(&self, path: &str) -> String {
        let known = self.level().and_then(|level| level.assets.files().into_keys().find(|it| absolute(it) == path));
        known.unwrap_or_else(|| if Path::new(&self.path()).is_absolute() { path.into() } else { path_from("", path) })
    }

    /// Makes those edits again, as one step. What no longer fits is left out, with a warning.
    pub fn restore_leftover(&mut self) -> Result<(), Diagnostic> {
        let Some(Leftover { files, .. }) = self.leftovers.last() else { return Ok(()) };
        let files = files.iter().map(|it| (self.own_path(&it.path), [it.saved.clone(), it.edited.clone()]));
        let (effect, lost) = self.restore(files.collect())?;
        let what = String::from("restored the unsaved edits");
        self.notices.push(Notice::Remark(what.clone()));
        self.document.add_step(Step { what, effect });
        self.document.is_by_hand = true;
        self.keep_unsaved();
        for edit in lost {
            self.warn(Problem::new(
                format!("the file has changed there since, so this is left out: {edit}"),
                "make it again",
            ));
        }
        self.drop_leftover(true);
        Ok(())
    }

    /// Unless it `is_discarded`, the next run is offered it again.
    pub fn drop_leftover(&mut self, is_discarded: bool) {
        if let Some(leftover) = self.leftovers.pop().filter(|_| is_discarded) {
            leftover.slot.discard();
        }
    }
}
