//! Replacing a file whole or not at all, so that a kill or a power cut leaves the old one or the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::NamedTempFile;

/// On Windows an editor, a virus scanner or a sync client holds a file for a moment. In milliseconds, between tries.
const RETRY_PAUSES: &[u64] = if cfg!(windows) { &[10, 20, 50, 100, 300, 500] } else { &[] };

/// Who may do what with a new file, as a Unix mode.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Private = 0o600,
    Shared = 0o666,
    Program = 0o777,
}

/// A file that is complete on the disk, beside the one whose place it is to take.
pub struct Replacement {
    file: NamedTempFile,
    target: PathBuf,
}

/// Replaces or makes one of Plumb's own files.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Replacement::prepare(path, Access::Private, |file| file.write_all(bytes))?.commit().map(drop)
}

impl Replacement {
    /// Makes any folders that it needs. A link is followed, and an old file that is no program keeps its permissions.
    pub fn prepare(path: &Path, access: Access, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Self> {
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(access as u32));
        let mut file = builder.prefix(".plumb-").tempfile_in(folder)?;
        fill(file.as_file_mut())?;
        if let Ok(old) = fs::metadata(&target)
            && access != Access::Program
        {
            // A drive that has no permissions refuses to set them.
            file.as_file().set_permissions(old.permissions()).ok();
        }
        // A full disk may not be reported before this.
        file.as_file().sync_all()?;
        Ok(Self { file, target })
    }

    /// Returns the file, still open for reading and writing.
    pub fn commit(self) -> io::Result<File> {
        let file = retry_while_held(RETRY_PAUSES, self.file, |file| {
            file.persist(&self.target).map_err(|failure| (failure.error, failure.file))
        })?;
        // The new name is safe only once its folder is synced. Windows cannot open a folder, and has no need.
        if let Some(Ok(folder)) = self.target.parent().map(File::open) {
            folder.sync_all().ok();
        }
        Ok(file)
    }
}

/// Tries again after each pause, for as long as another program has the file open. A failed try gives `input` back.
fn retry_while_held<I, T>(
    pauses: &[u64],
    mut input: I,
    mut attempt: impl FnMut(I) -> Result<T, (io::Error, I)>,
) -> io::Result<T> {
    for pause in pauses {
        input = match attempt(input) {
            // Windows says that access is denied, or that sharing or a lock was violated.
            Err((error, input)) if matches!(error.raw_os_error(), Some(5 | 32 | 33)) => input,
            result => return result.map_err(|(error, _)| error),
        };
        std::thread::sleep(Duration::from_millis(*pause));
    }
    attempt(input).map_err(|(error, _)| error)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_replacement_waits_for_a_file_that_another_program_holds() {
        let attempt = |codes: &[i32]| {
            super::retry_while_held(&[0, 0], codes, |codes| match codes {
                [code, rest @ ..] => Err((std::io::Error::from_raw_os_error(*code), rest)),
                [] => Ok(()),
            })
        };
        assert!(attempt(&[32, 5]).is_ok() && attempt(&[32, 5, 33]).is_err() && attempt(&[2]).is_err());
    }
}
