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
        let files = FOLDERS.get().into_iter().flat_map(|all| *all).flat_map(|(top, folder)| files_in(top, folder));
        Self(files.chain(kit_files()).map(|(path, contents)| (path, contents.into())).collect())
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

/// The kit's files, each by its path in a project, as in `kit/kit.ron`.
pub fn kit_files() -> Vec<(String, &'static [u8])> {
    static KIT: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/kit");
    files_in("kit", &KIT)
}

fn files_in(top: &str, folder: &'static include_dir::Dir) -> Vec<(String, &'static [u8])> {
    let own = folder.files().map(|file| (format!("{top}/{}", crate::project::path_text(file.path())), file.contents()));
    // Whatever an editor had left lying about when the binary was built.
    let own = own.filter(|(path, _)| !path.contains("/.") && !path.ends_with('~'));
    own.chain(folder.dirs().flat_map(|inner| files_in(top, inner))).collect()
}
