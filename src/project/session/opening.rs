//! Going to another level's file from the editor.

use super::editing::first_error;
use super::{Notice, Session};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::{Level, paths};
use crate::output::create_file;
use crate::runtime::Entry;
use std::sync::Arc;

impl Session {
    /// Starts another level. Unsaved edits stay unsaved, and a level with errors changes nothing.
    pub fn open_level(&mut self, path: &str) -> Result<(), Diagnostic> {
        self.finish_edit();
        let running = self.running()?;
        // The file may have been looked for before it was made.
        let missing = running.assets.bytes(path).is_err().then(|| (path.into(), running.assets.storage().read(path)));
        self.switch_to(Level::load(&running.assets.with_changes(missing), path).map_err(first_error)?)?;
        self.submit(Entry::Restart).map(drop).map_err(first_error)
    }

    /// Writes the level as edited into a new file beside its own, which stays as the disk has it, and goes on in that.
    /// Edits to other files are saved.
    pub fn save_as(&mut self, path: &str) -> Result<(), Diagnostic> {
        self.finish_edit();
        self.adopt_settings();
        let running = self.running()?;
        let old = running.path();
        if running.is_inline() || !running.assets.storage().can_change() {
            return Err(Problem::new("this level has no file of its own to copy", "open one that has").into());
        }
        if paths::folder(path) != paths::folder(old) {
            let hint = "its paths are relative to its folder, so give a name with no folder";
            return Err(Problem::new("a level can be saved only beside its own file", hint).into());
        }
        let edited = running.assets.bytes(old)?;
        let saved = self.document.files.get(old).map_or(edited.clone(), |file| file.saved.clone());
        let assets = running.assets.with_changes([(old.into(), Ok(saved)), (path.into(), Ok(edited.clone()))]);
        let copy = Level::load(&assets, path).map_err(first_error)?;
        create_file(path, &edited)?;
        self.switch_to(copy)?;
        self.document.files.remove(old);
        // The steps are changes to the old file.
        self.document.history = Default::default();
        self.keep_unsaved();
        self.save().map(drop)
    }

    pub(super) fn running(&self) -> Result<Arc<Level>, Problem> {
        self.level().ok_or_else(|| Problem::new("no level is running", "mend its errors first"))
    }

    fn switch_to(&mut self, level: Arc<Level>) -> Result<(), Diagnostic> {
        if self.is_in_past() {
            self.resume(false);
        }
        let reply = self.submit(Entry::Reload(level.clone())).map_err(first_error)?;
        self.notices.extend(reply.warnings.into_iter().map(Notice::Diagnostic));
        self.reloader.follow(&level, &self.document.files);
        Ok(())
    }
}
