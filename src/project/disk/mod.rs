//! The file system, as levels see it.

pub mod identity;
pub mod root;
pub mod tour;
pub mod watcher;

use crate::level::files::assets::{Assets, Contents, Storage};
use crate::level::paths;
use std::io::{ErrorKind, Read};
use std::path::Path;

/// Room for a mesh of several million triangles, even as text.
const LARGEST_FILE: u64 = 1 << 30;

pub struct Disk;

impl Disk {
    /// The levels and scripts that are no longer as `assets` has them.
    pub fn changed_texts(assets: &Assets) -> Vec<(String, Contents)> {
        let texts = assets.files().into_iter().filter(|(path, _)| paths::is_text(path));
        let changed = |(path, old): (String, Contents)| {
            Some(assets.storage().read(&path)).filter(|now| *now != old).map(|now| (path, now))
        };
        texts.filter_map(changed).collect()
    }
}

impl Storage for Disk {
    fn read(&self, path: &str) -> Contents {
        let reason = |error: std::io::Error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => "there is no such file".to_owned(),
            ErrorKind::PermissionDenied => "permission is denied".to_owned(),
            _ => error.to_string(),
        };
        // Asked before opening, because opening a pipe waits for a writer.
        let metadata = std::fs::metadata(if path.is_empty() { "." } else { path }).map_err(reason)?;
        if !metadata.is_file() {
            return Err(if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" }.into());
        }
        let most = if paths::is_text(path) { crate::level::files::assets::LARGEST_TEXT as u64 } else { LARGEST_FILE };
        if metadata.len() > most {
            return Err(format!("it is larger than {} MB", most >> 20));
        }
        // Some system files claim to be empty and never end, so no more is read than the size says.
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        std::fs::File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes)).map_err(reason)?;
        Ok(bytes.into())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(if folder.is_empty() { "." } else { folder }).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            entries.take(10_000).filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }
}

/// Refuses a path in the wrong letter case, as Linux does, so that every platform gives one answer.
pub struct ExactCase<S> {
    pub storage: S,
    /// A folder whose own path is taken as it is spelt.
    pub trusted: String,
}

impl<S: Storage> Storage for ExactCase<S> {
    fn read(&self, path: &str) -> Contents {
        let contents = self.storage.read(path)?;
        let correction = paths::Spelling::new(|folder| self.list(folder)).correction(&self.trusted, path);
        correction.map_or(Ok(contents), |_| Err("there is no such file".into()))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.storage.list(folder)
    }
}

/// A path from the command line, spelt as levels spell theirs.
pub fn path_text(path: &Path) -> String {
    paths::join("", &path.to_string_lossy())
}

/// The whole path of a file that may be named from the working folder.
pub fn absolute(path: &str) -> String {
    paths::join(&path_text(&std::env::current_dir().unwrap_or_default()), path)
}

/// What a file in `folder` writes to name `path`. Either may be relative to the working folder.
pub fn path_from(folder: &str, path: &str) -> String {
    paths::relative(&absolute(folder), &absolute(path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::Level;
    use std::collections::BTreeMap;
    use std::sync::Arc;

    /// A disk as Windows and macOS have them.
    struct AnyCase;

    const FILES: [(&str, &str); 2] =
        [("levels/a.ron", "Level(include: [\"../Kits/b.ron\"])"), ("kits/b.ron", "Level()")];

    impl Storage for AnyCase {
        fn read(&self, path: &str) -> Contents {
            BTreeMap::from(FILES.map(|(path, text)| (path.into(), text.as_bytes().into()))).read(&path.to_lowercase())
        }

        fn list(&self, folder: &str) -> Vec<String> {
            let inside = FILES.iter().filter_map(|(path, _)| path.strip_prefix(&folder.to_lowercase()));
            inside.filter_map(|rest| rest.trim_start_matches('/').split('/').next()).map(String::from).collect()
        }
    }

    #[test]
    fn a_path_in_the_wrong_case_plays_with_a_warning_and_fails_a_check_as_on_linux() {
        let played = Level::load(&Assets::new(Arc::new(AnyCase)), "levels/a.ron").unwrap();
        let exact = Assets::new(Arc::new(ExactCase { storage: AnyCase, trusted: String::new() }));
        let checked = Level::load(&exact, "levels/a.ron").err().unwrap();
        for (found, is_error) in [(&played.warnings, false), (&checked, true)] {
            let [only] = &found[..] else { panic!("{found:?}") };
            assert_eq!((only.is_error, only.span.as_ref().unwrap().text()), (is_error, "\"../Kits/b.ron\""));
            assert_eq!(only.hint, "letter case matters: did you mean `kits`?");
        }
    }
}
