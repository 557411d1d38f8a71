//! Which project a file belongs to, and which files a project has.

use super::{Disk, absolute, path_text};
use crate::level::load::project::Project;
use crate::level::{Assets, paths};
use std::sync::Arc;
use walkdir::{DirEntry, WalkDir};

/// A level that is opened in a home folder must not make us read all of it.
const MOST_FILES: usize = 20_000;

/// The folder of the nearest `plumb.ron`. With none, the one that holds the `levels` that the file is in, or the `scripts`
/// or `tests` of a script. A game with no name keeps its progress by this folder, so a level's answer must never change.
pub fn root(assets: &Assets, file: &str) -> Option<String> {
    let own = paths::folder(file);
    if let Some(project) = Project::file_above(assets, own) {
        return Some(paths::folder(&project).into());
    }
    let mut folders = std::iter::successors(Some(own), |it| (it.len() > 1).then(|| paths::folder(it)));
    let is_in_scripts = paths::is_lua(file) && ["scripts", "tests"].contains(&paths::file_name(own));
    let holder = folders.find(|it| paths::file_name(it) == "levels").or(is_in_scripts.then_some(own))?;
    Some(paths::folder(holder).into())
}

/// As `root` on the disk, or else the first of the `open` folders that holds the file, or else the file's own.
pub fn root_among(file: &str, open: &[String]) -> String {
    let holder = || open.iter().find(|folder| file.starts_with(&format!("{folder}/"))).cloned();
    root(&Assets::new(Arc::new(Disk)), file).or_else(holder).unwrap_or_else(|| paths::folder(file).into())
}

/// As `root_among`, for a command that runs in the working folder. The result is absolute.
pub fn root_or_here(file: &str) -> String {
    root_among(&absolute(file), &[absolute("")])
}

/// Every file below a folder, in order. Hidden folders, build output and links to folders are left out.
fn walk(path: &str) -> impl Iterator<Item = String> + use<> {
    let is_wanted = |entry: &DirEntry| {
        let is_left_out = |name: &str| name.starts_with('.') || ["target", "node_modules"].contains(&name);
        entry.depth() == 0 || !entry.file_name().to_str().is_none_or(is_left_out)
    };
    let entries = WalkDir::new(if path.is_empty() { "." } else { path }).sort_by_file_name();
    let files = entries.into_iter().filter_entry(is_wanted).flatten().filter(|entry| !entry.path().is_dir());
    files.map(|entry| path_text(entry.path()))
}

/// `path` if it is not a folder, or else every file below it whose name ends in `ending`.
pub fn find_files(path: &str, ending: &str) -> Vec<String> {
    if !path.is_empty() && !std::path::Path::new(path).is_dir() {
        return vec![path.into()];
    }
    walk(path).filter(|file| file.to_lowercase().ends_with(ending)).collect()
}

pub fn project_files(root: &str) -> Vec<String> {
    walk(root).take(MOST_FILES).collect()
}
