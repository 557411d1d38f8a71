//! A game as one program: Plumb itself, followed by an archive of the game's files.

mod archive;
mod names;
mod program;
mod reach;
#[cfg(test)]
mod tests;

pub use archive::{Archive, Manifest};
pub use program::Program;
pub use reach::Reach;

use crate::diagnostic::Problem;
use crate::level::paths;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The notices of Plumb and of everything that is built into it. A test keeps the second file complete.
const OWN_NOTICES: [&str; 3] = [
    "This game runs on Plumb, whose licence follows.\n",
    include_str!("../../../LICENSE"),
    include_str!("../../../THIRD-PARTY.txt"),
];

/// What goes into the archive, with paths that say nothing of the designer's machine.
pub struct Contents {
    pub manifest: Manifest,
    pub files: BTreeMap<String, Arc<[u8]>>,
    pub notices: String,
}

impl Contents {
    pub fn new(reach: &Reach, manifest: Manifest) -> Result<Self, Problem> {
        let files = reach.files();
        let top = top_folder(files.keys());
        let inside = |path: &str| super::path_from(&top, path);
        let theirs = reach.notices().into_iter().map(|(path, text)| format!("{}\n\n{text}", inside(&path)));
        let contents = Self {
            manifest: Manifest { level: inside(&manifest.level), ..manifest },
            files: files.iter().map(|(path, bytes)| (inside(path), bytes.clone())).collect(),
            notices: theirs.chain(OWN_NOTICES.map(String::from)).collect::<Vec<_>>().join("\n"),
        };
        // The same search among these files alone shows that their names still lead to each other.
        let again = reach.repeat_in(Arc::new(contents.files.clone()), inside).files();
        match files.keys().find(|path| !again.contains_key(&inside(path))) {
            None => Ok(contents),
            Some(path) => Err(Problem::new(
                format!("`{path}` is named by a path that leads to it on this machine only"),
                "name it from the file that uses it, by the shortest way, as in \"../art/rock.glb\"",
            )),
        }
    }
}

/// The innermost folder that holds all of the files.
fn top_folder<'a>(files: impl Iterator<Item = &'a String>) -> String {
    let mut folders = files.map(|path| paths::folder(path));
    let mut top = folders.next().unwrap_or_default().to_owned();
    for folder in folders {
        let way = super::path_from(&top, folder);
        for _ in way.split('/').take_while(|step| *step == "..") {
            top = paths::join(&top, "..");
        }
    }
    top
}
