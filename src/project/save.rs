//! Writing files, without ever losing what somebody else has put in them.

use super::session::Prepared;
use super::{Disk, Session, path_text};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::assets::Storage;
use crate::level::write_back::{self, Edit, Rewrite};
use crate::level::{Level, paths};
use crate::runtime::Tuned;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use tempfile::NamedTempFile;

pub(super) fn cannot_write(path: &str, error: &std::io::Error) -> Problem {
    Problem::new(format!("cannot write `{path}`: {error}"), "check the folder, its permissions and the free space")
}

/// What a file in `folder` writes to name `path`. Either may be relative to the working folder.
pub fn path_from(folder: &str, path: &str) -> String {
    let here = std::env::current_dir().map_or(String::new(), |here| path_text(&here));
    paths::relative(&paths::join(&here, folder), &paths::join(&here, path))
}

/// Writes a new file, and any folders that it needs. It refuses to replace one.
pub fn create_file(path: &str, bytes: &[u8]) -> Result<(), Problem> {
    let folder = std::fs::create_dir_all(Path::new(path).parent().unwrap_or(Path::new("")));
    let written = folder.and_then(|()| std::fs::File::create_new(path)?.write_all(bytes));
    written.map_err(|error| cannot_write(path, &error))
}

impl Session {
    /// The tuning that is in no file yet, by level.
    pub fn unsaved(&self) -> Vec<(Arc<Level>, Vec<Edit>)> {
        let with_edits = |tuned: &Tuned| (tuned.level.clone(), tuned.unsaved());
        let mut levels: Vec<_> = match &self.timeline {
            Some(timeline) => timeline.tuned().map(with_edits).collect(),
            None => self.runtime.iter().map(|runtime| with_edits(&Tuned::of(&runtime.world()))).collect(),
        };
        levels.retain(|(_, edits)| !edits.is_empty());
        levels
    }

    /// Each unsaved value, as `--set` would take it.
    pub fn unsaved_settings(&self) -> Vec<String> {
        self.unsaved().iter().flat_map(|(level, edits)| edits.iter().map(|edit| edit.setting(level))).collect()
    }

    /// Runs something that may end unsaved tuning, and says which it ended.
    pub(super) fn minding_tuning<T>(&mut self, cause: &str, run: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.unsaved();
        let result = run(self);
        let after = self.unsaved();
        let is_kept = |edit: &Edit| {
            after.iter().flat_map(|(_, edits)| edits).any(|it| it.change == edit.change)
                || self.runtime.as_ref().is_some_and(|it| edit.is_written_anywhere(&it.world().level))
        };
        let edits = before.iter().flat_map(|(level, edits)| edits.iter().map(move |edit| (level, edit)));
        let lost: Vec<String> =
            edits.filter(|(_, edit)| !is_kept(edit)).map(|(level, edit)| edit.setting(level)).collect();
        for setting in lost {
            self.warn(Problem::new(
                format!("the unsaved tuning {setting} has ended, because {cause}"),
                "tune it again if you still want it",
            ));
        }
        result
    }

    /// Writes all tuning into the files that it belongs in, and returns their paths.
    pub fn save_tuning(&mut self) -> Result<Vec<String>, Diagnostic> {
        let mut saved = Vec::new();
        for index in (0..self.unsaved().len()).rev() {
            self.catch_up_with_disk()?;
            let Some((level, edits)) = self.unsaved().into_iter().nth(index) else { continue };
            let (level, edits) = rebased(&level, edits)?;
            if !level.assets.storage().can_change() {
                let hint = "the tuning holds until you quit; `plumb new` makes a project that you can save into";
                return Err(Problem::new("the built-in tour has no files to save into", hint).into());
            }
            let (rewrites, new) = write_back::rewrite(&level, &edits)?;
            replace_files(&rewrites)?;
            let changed: Vec<String> = rewrites.into_iter().map(|rewrite| rewrite.path).collect();
            saved.extend(changed.clone());
            if self.runtime.as_ref().is_some_and(|runtime| runtime.world().level.path() == level.path()) {
                self.commit(Prepared { path: level.path().into(), changed, level: Ok(new) });
            } else if let Some(timeline) = &mut self.timeline {
                timeline.forget_tuning(level.path());
            }
        }
        self.catch_up_with_disk().map(|()| saved)
    }

    /// Takes in any save that the watcher has not delivered yet, so that tuning goes on top of it.
    fn catch_up_with_disk(&mut self) -> Result<(), Diagnostic> {
        let Some(running) = self.runtime.as_ref().map(|runtime| runtime.world().level.clone()) else { return Ok(()) };
        let Some(level) = reread(&running) else { return Ok(()) };
        let changed = level.as_ref().map_or(Vec::new(), |level| running.assets.differing(&level.assets));
        self.commit(Prepared { path: running.path().into(), changed, level });
        self.held_back.as_ref().map_or(Ok(()), |(_, errors)| Err(not_saved(errors)))
    }
}

/// The level as its files now are, if any has changed.
fn reread(level: &Level) -> Option<Result<Arc<Level>, Vec<Diagnostic>>> {
    let changes = Disk::changed_texts(&level.assets);
    (!changes.is_empty()).then(|| Level::load(&level.assets.with_changes(changes), level.path()))
}

/// A level that the player has left is not reloaded, so its edits may need moving to the files as they now are.
fn rebased(level: &Arc<Level>, edits: Vec<Edit>) -> Result<(Arc<Level>, Vec<Edit>), Diagnostic> {
    let Some(new) = reread(level).transpose().map_err(|errors| not_saved(&errors))? else {
        return Ok((level.clone(), edits));
    };
    let edits = write_back::carry_over(level, &new, edits);
    Ok((new, edits))
}

fn not_saved(errors: &[Diagnostic]) -> Diagnostic {
    let first = errors.iter().find(|it| it.is_error).cloned().unwrap_or_else(|| Problem::default().into());
    let message = format!("the tuning was not saved, because a file has an error: {}", first.message);
    Diagnostic { message, ..first }
}

/// Every new file is complete on the disk before any takes its old one's place.
fn replace_files(rewrites: &[Rewrite]) -> Result<(), Problem> {
    let staged = rewrites.iter().map(stage).collect::<Result<Vec<_>, _>>()?;
    if let Some(Rewrite { path, .. }) = rewrites.iter().find(|it| Disk.read(&it.path).as_ref() != Ok(&it.old)) {
        return Err(Problem::new(format!("`{path}` has just been changed by something else"), "save again"));
    }
    for ((file, real), rewrite) in staged.into_iter().zip(rewrites) {
        file.persist(real).map_err(|failure| cannot_write(&rewrite.path, &failure.error))?;
    }
    Ok(())
}

/// The new bytes in a file beside the real one, which is where any link leads.
fn stage(Rewrite { path, new, .. }: &Rewrite) -> Result<(NamedTempFile, std::path::PathBuf), Problem> {
    let real = std::fs::canonicalize(path).map_err(|error| cannot_write(path, &error))?;
    let permissions = std::fs::metadata(&real).map_err(|error| cannot_write(path, &error))?.permissions();
    if permissions.readonly() {
        return Err(Problem::new(format!("`{path}` is read-only"), "make it writable, and save again"));
    }
    let write = || {
        let mut file = NamedTempFile::new_in(real.parent().unwrap_or(Path::new(".")))?;
        file.write_all(new)?;
        file.as_file().set_permissions(permissions)?;
        file.as_file().sync_all().map(|()| file)
    };
    Ok((write().map_err(|error| cannot_write(path, &error))?, real))
}
