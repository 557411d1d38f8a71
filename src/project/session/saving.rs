//! Saving a session's edits, and making them again in another: after a crash, or when a test starts again.

use super::Session;
use super::editing::first_error;
use super::reloader::Prepared;
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::Level;
use crate::level::patch::Patch;
use crate::level::write_back::{Differences, Place};
use crate::project::document::as_saved;
use crate::project::document::history::Effect;
use crate::project::document::merging::redo_in;
use crate::project::document::rescue::Rescue;
use crate::project::{Disk, absolute, path_from, root_among};
use std::path::Path;
use std::sync::Arc;

impl Session {
    pub fn has_unsaved(&self) -> bool {
        !self.document.files.is_empty()
    }

    pub fn differences(&mut self) -> Option<(Arc<Level>, Differences)> {
        self.document.differences(&self.level()?)
    }

    pub fn saved_place(&mut self, place: &Place) -> Option<(Arc<Level>, Place)> {
        self.document.saved_place(&self.level()?, place)
    }

    /// A line for each unsaved edit. A value is as `--set` would take it.
    pub fn unsaved(&mut self) -> Vec<String> {
        let Some((saved, found)) = self.differences() else { return Vec::new() };
        found.values.iter().map(|edit| edit.setting(&saved)).chain(found.others).collect()
    }

    /// Writes all edits into their files, and returns those files' paths.
    pub fn save(&mut self) -> Result<Vec<String>, Diagnostic> {
        self.finish_edit();
        self.adopt_settings();
        let (Some(level), true) = (self.level(), self.has_unsaved()) else { return Ok(Vec::new()) };
        if !level.assets.storage().can_change() {
            let hint = "the edits hold until you quit; `plumb new --tour` makes a copy that you can save into";
            return Err(Problem::new("the built-in tour has no files to save into", hint).into());
        }
        if level.is_inline() && self.document.files.contains_key(level.path()) {
            let message = format!("this level is written inside `{}`", level.path());
            return Err(Problem::new(message, "type the values in there").into());
        }
        // Any save that the watcher has not delivered yet goes underneath the edits.
        let saved = as_saved(&level.assets, &self.document.files);
        let changes = Disk::changed_texts(&saved);
        if !changes.is_empty() {
            let (changed, unsaved) =
                (changes.iter().map(|(path, _)| path.clone()).collect(), self.document.files.clone());
            self.commit(Prepared::new(level.path().into(), changed, saved.with_changes(changes), unsaved));
            if let Some((_, errors)) = &self.held_back {
                let first = first_error(errors.clone());
                let message = format!("the edits were not saved, because a file has an error: {}", first.message);
                return Err(Diagnostic { message, ..first });
            }
        }
        let written = self.document.write();
        self.keep_unsaved();
        Ok(written?)
    }

    /// Takes over the unsaved edits of a session that this one replaces. Returns those that no longer fit.
    pub fn take_edits(&mut self, old: &mut Session) -> Vec<String> {
        old.finish_edit();
        let files = old.document.files.iter().map(|(path, file)| (path.clone(), file.texts()));
        let lost = self.restore(files.collect()).map_or_else(|_| old.unsaved(), |(_, lost)| lost);
        let (own, old) = (&mut self.document, &mut old.document);
        own.is_by_hand = old.is_by_hand;
        (own.history.done, own.rescue) = (std::mem::take(&mut old.history.done), std::mem::take(&mut old.rescue));
        own.history.retain(|effect| !matches!(effect, Effect::Live(..) | Effect::Cut(_)));
        self.keep_unsaved();
        lost
    }

    /// Makes again what led from each file's first text to its second. Returns what no longer fits too.
    pub(super) fn restore(&mut self, files: Vec<(String, [String; 2])>) -> Result<(Effect, Vec<String>), Diagnostic> {
        let level = self.running()?;
        let (mut patch, mut lost) = (Patch::default(), Vec::new());
        for (path, [saved, edited]) in files {
            let (more, mut left_out) = redo_in(&level, &path, &saved, &edited)?;
            patch = patch.then(&more);
            lost.append(&mut left_out);
        }
        // The recording has to know each file as it was.
        self.flush_recording().ok();
        let level = self.apply_patch(&patch)?;
        Ok((Effect::of_patch(patch, &level), lost))
    }

    /// From now on, keeps a copy of the unsaved edits in that folder, and finds those that earlier runs left there.
    pub fn rescue_into(&mut self, folder: &Path) {
        let assets = self.reloader.target().assets.clone();
        if assets.storage().can_change() {
            let used: Vec<String> = assets.files().keys().map(|path| absolute(path)).collect();
            // The run may begin at a title screen, which has not read the level that was being edited.
            let root = root_among(&absolute(&self.path()), &[]);
            let is_ours = |path: &str| used.iter().any(|it| it == path) || root_among(path, &[]) == root;
            self.document.rescue = Rescue::open(folder, &self.path(), is_ours);
        }
    }

    /// Call when the run ends, however it does. Says where any unsaved edits are, once.
    pub fn leave_unsaved(&mut self) {
        self.finish_edit();
        if let Some(file) = std::mem::take(&mut self.document.rescue).file() {
            let remark = format!("unsaved edits are kept in {}, and will be offered at the next start", file.display());
            self.remark(remark);
        }
    }

    pub(super) fn keep_unsaved(&mut self) {
        if self.document.is_by_hand
            && let Err(error) = self.document.rescue.keep(&self.document.files)
        {
            self.warn(Problem::new(format!("unsaved edits will not outlast a crash: {error}"), "save often"));
        }
    }

    /// The files in which an earlier run left unsaved edits, as this session spells them, and where those are kept.
    pub fn leftover(&self) -> Option<(Vec<String>, &Path)> {
        let leftover = self.document.rescue.leftover()?;
        let is_absolute = Path::new(&self.path()).is_absolute();
        let known = self.reloader.target().assets.files();
        let spell = |path: &String| match known.keys().find(|it| absolute(it) == *path) {
            Some(known) => known.clone(),
            None if is_absolute => path.clone(),
            None => path_from("", path),
        };
        Some((leftover.files.iter().map(|file| spell(&file.path)).collect(), &leftover.slot.path))
    }

    /// Makes those edits again, as one step. What no longer fits is left out, with a warning.
    pub fn restore_leftover(&mut self) -> Result<(), Diagnostic> {
        const WHAT: &str = "restored the unsaved edits";
        let Some(((paths, _), leftover)) = self.leftover().zip(self.document.rescue.leftover()) else { return Ok(()) };
        let texts = leftover.files.iter().map(|file| [file.saved.clone(), file.edited.clone()]);
        let (effect, lost) = self.restore(paths.into_iter().zip(texts).collect())?;
        self.remark(WHAT.into());
        self.document.history.add(WHAT, effect);
        self.document.is_by_hand = true;
        self.keep_unsaved();
        for edit in lost {
            let message = format!("the file has changed there since, so this is left out: {edit}");
            self.warn(Problem::new(message, "make it again"));
        }
        self.document.rescue.drop_leftover(true);
        Ok(())
    }
}
