//! Writing files, without ever losing what somebody else has put in them.

use super::editing::first_error;
use super::{Prepared, Session};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::files::assets::Storage;
use crate::project::disk::Disk;
use crate::project::document::{Unsaved, as_saved};
use std::io::Write;
use std::path::Path;
use std::time::Duration;
use tempfile::NamedTempFile;

/// On Windows an editor, a virus scanner or a sync client holds a file for a moment. A save waits this long between tries.
const RETRY_PAUSES: [u64; 6] = [10, 20, 50, 100, 300, 500];

pub(in crate::project) fn cannot_write(path: &str, error: &std::io::Error) -> Problem {
    Problem::new(format!("cannot write `{path}`: {error}"), "check the folder, its permissions and the free space")
}

/// Writes a new file, and any folders that it needs. It refuses to replace one.
pub fn create_file(path: &str, bytes: &[u8]) -> Result<(), Problem> {
    let folder = std::fs::create_dir_all(Path::new(path).parent().unwrap_or(Path::new("")));
    let written = folder.and_then(|()| std::fs::File::create_new(path)?.write_all(bytes));
    written.map_err(|error| cannot_write(path, &error))
}

impl Session {
    /// Writes all edits into their files, and returns those files' paths.
    pub fn save(&mut self) -> Result<Vec<String>, Diagnostic> {
        self.finish_edit();
        self.adopt_settings();
        let Some(level) = self.level().filter(|_| self.has_unsaved()) else { return Ok(Vec::new()) };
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
            let changed = changes.iter().map(|(path, _)| path.clone()).collect();
            self.commit(Prepared::new(
                level.path().into(),
                changed,
                saved.with_changes(changes),
                self.document.files.clone(),
            ));
            if let Some((_, errors)) = &self.held_back {
                let first = first_error(errors.clone());
                let message = format!("the edits were not saved, because a file has an error: {}", first.message);
                return Err(Diagnostic { message, ..first });
            }
        }
        // Every new file is complete on the disk before any takes its old one's place.
        let staged = self.document.files.iter().map(|(path, file)| stage(path, file)).collect::<Result<Vec<_>, _>>()?;
        if let Some((path, _)) = self.document.files.iter().find(|(path, it)| Disk.read(path).as_ref() != Ok(&it.saved))
        {
            let hint = "if it has an error, mend that; then save again";
            return Err(Problem::new(format!("`{path}` has been changed by something else"), hint).into());
        }
        let paths: Vec<String> = self.document.files.keys().cloned().collect();
        let replaced = staged.into_iter().zip(&paths).try_for_each(|((file, real), path)| {
            replace(file, &real).map_err(|error| cannot_write(path, &error))?;
            self.written.extend(self.document.files.remove(path).map(|file| (path.clone(), file.edited)));
            Ok(())
        });
        self.document.saved_level = None;
        self.keep_unsaved();
        replaced.map(|()| paths).map_err(|problem: Problem| problem.into())
    }
}

fn replace(file: NamedTempFile, real: &Path) -> std::io::Result<()> {
    let mut file = Some(file);
    let pauses = if cfg!(windows) { &RETRY_PAUSES[..] } else { &[] };
    patiently(pauses, || {
        let Some(Err(failure)) = file.take().map(|it| it.persist(real)) else { return Ok(()) };
        file = Some(failure.file);
        Err(failure.error)
    })
}

/// Tries again after each pause, in milliseconds, for as long as another program has the file open.
pub(in crate::project) fn patiently(
    pauses: &[u64],
    mut attempt: impl FnMut() -> std::io::Result<()>,
) -> std::io::Result<()> {
    // Windows says that access is denied, or that sharing or a lock was violated.
    let is_held = |error: &std::io::Error| matches!(error.raw_os_error(), Some(5 | 32 | 33));
    for pause in pauses {
        match attempt() {
            Err(error) if is_held(&error) => std::thread::sleep(Duration::from_millis(*pause)),
            result => return result,
        }
    }
    attempt()
}

/// The new bytes in a file beside the real one, which is where any link leads.
fn stage(path: &str, Unsaved { edited, .. }: &Unsaved) -> Result<(NamedTempFile, std::path::PathBuf), Problem> {
    let real = std::fs::canonicalize(path).map_err(|error| cannot_write(path, &error))?;
    let permissions = std::fs::metadata(&real).map_err(|error| cannot_write(path, &error))?.permissions();
    if permissions.readonly() {
        return Err(Problem::new(format!("`{path}` is read-only"), "make it writable, and save again"));
    }
    let write = || {
        let mut file = NamedTempFile::new_in(real.parent().unwrap_or(Path::new(".")))?;
        file.write_all(edited)?;
        file.as_file().set_permissions(permissions)?;
        file.as_file().sync_all().map(|()| file)
    };
    Ok((write().map_err(|error| cannot_write(path, &error))?, real))
}
