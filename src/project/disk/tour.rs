//! The tour's files, as they are built into the binary.

use crate::level::files::assets::{Contents, Storage};
use include_dir::Dir;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub const FIRST_LEVEL: &str = "levels/tour/planets.ron";

/// Folders with their names. The binary hands them over, so that an edit to a level does not recompile the library.
pub type Folders = &'static [(&'static str, Dir<'static>)];

static FOLDERS: OnceLock<Folders> = OnceLock::new();

pub struct Tour(BTreeMap<String, Arc<[u8]>>);

impl Tour {
    pub fn provide(folders: Folders) {
        FOLDERS.get_or_init(|| folders);
    }

    pub fn built_in() -> Self {
        let mut files = BTreeMap::new();
        let mut waiting: Vec<_> = FOLDERS.get().into_iter().flat_map(|all| *all).map(|(top, dir)| (top, dir)).collect();
        while let Some((top, folder)) = waiting.pop() {
            waiting.extend(folder.dirs().map(|inner| (top, inner)));
            for file in folder.files() {
                let path = format!("{top}/{}", crate::project::path_text(file.path()));
                // Whatever an editor had left lying about when the binary was built.
                if !path.contains("/.") && !path.ends_with('~') {
                    files.insert(path, file.contents().into());
                }
            }
        }
        Self(files)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(path, contents)| (path.as_str(), &**contents))
    }
}

impl Storage for Tour {
    fn read(&self, path: &str) -> Contents {
        self.0.read(path)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.0.list(folder)
    }

    fn can_change(&self) -> bool {
        false
    }
}
