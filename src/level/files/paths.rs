//! File paths as levels write them: relative to the file that names them, with either slash, on any platform.

use crate::diagnostic::{Hint, Problem};
use crate::level::FileType;
use std::collections::BTreeMap;

pub fn folder(path: &str) -> &str {
    path.rfind('/').map_or("", |at| &path[..at.max(1)])
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The file that `require(name)` means, and one that comes first if it is there. As in any Lua, `lib.lume` is
/// `lib/lume.lua`, unless a file has that very name.
pub fn required(name: &str) -> (String, Option<String>) {
    match name.strip_suffix(".lua") {
        Some(_) => (name.into(), None),
        None if name.contains(['/', '\\']) || !name.contains('.') => (format!("{name}.lua"), None),
        None => (format!("{}.lua", name.replace('.', "/")), Some(format!("{name}.lua"))),
    }
}

pub fn is_lua(path: &str) -> bool {
    FileType::of(path) == Some(FileType::Script)
}

/// Whether it is a level or a script.
pub fn is_text(path: &str) -> bool {
    matches!(FileType::of(path), Some(FileType::Level | FileType::Script))
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || matches!(path.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic())
}

/// `path` as seen from `folder`, with forward slashes and no needless `.` or `..`, so that one file has one name.
pub fn join(folder: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    let whole =
        if is_absolute(&path) || folder.is_empty() { path } else { format!("{}/{path}", folder.trim_end_matches('/')) };
    let mut steps: Vec<&str> = Vec::new();
    for step in whole.split('/') {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|last| *last != "..") => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    let root =
        if cfg!(windows) && whole.starts_with("//") { "//" } else { &"/"[..usize::from(whole.starts_with('/'))] };
    format!("{root}{}", steps.join("/"))
}

/// The inverse of `join`: what a file in `folder` writes to name `path`.
pub fn relative(folder: &str, path: &str) -> String {
    let steps = |path| str::split(path, '/').filter(|step| !step.is_empty()).collect::<Vec<_>>();
    let (from, to) = (steps(folder), steps(path));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    if is_absolute(folder) != is_absolute(path)
        || from[shared..].iter().any(|step| *step == ".." || step.ends_with(':'))
    {
        return path.into();
    }
    let climbs = std::iter::repeat_n("..", from.len() - shared);
    climbs.chain(to[shared..].iter().copied()).collect::<Vec<_>>().join("/")
}

/// Compares paths with the names that folders really hold, since Windows and macOS open them in any letter case.
pub struct Spelling<L> {
    list: L,
    listed: BTreeMap<String, Vec<String>>,
}

impl<L: Fn(&str) -> Vec<String>> Spelling<L> {
    /// `list` gives the names in a folder.
    pub fn new(list: L) -> Self {
        Self { list, listed: BTreeMap::new() }
    }

    /// The true name of the first step of `path` that is in the wrong case. Steps shared with `trusted` are passed over.
    pub fn correction(&mut self, trusted: &str, path: &str) -> Option<String> {
        let shared = trusted.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        ends.skip(shared).find_map(|end| {
            let (holder, step) = (folder(&path[..end]), file_name(&path[..end]));
            let names = self.listed.entry(holder.into()).or_insert_with(|| (self.list)(holder));
            let step_in_any_case = step.to_lowercase();
            let is_exact = names.iter().any(|name| name == step);
            names.iter().find(|name| !is_exact && name.to_lowercase() == step_in_any_case).cloned()
        })
    }

    /// For a path that has been opened.
    pub fn problem(&mut self, trusted: &str, path: &str) -> Option<Problem> {
        let hint = Hint::letter_case(&self.correction(trusted, path)?);
        Some(Problem::new(format!("`{path}` opens here, but will not on Linux"), hint))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_file_has_one_name() {
        assert_eq!(join("levels", "..\\scripts\\.\\coin.lua"), "scripts/coin.lua");
        assert_eq!(join("", "../a//b.ron"), "../a/b.ron");
        assert_eq!(join(folder("/top.ron"), "b.ron"), "/b.ron");
        assert_eq!(join("levels", "C:\\art\\a.glb"), "C:/art/a.glb");
    }

    #[test]
    fn the_wrong_case_is_found_at_any_step() {
        let names = |folder: &str| match folder {
            "" => vec!["Art".into(), "levels".into()],
            "Art" => vec!["École.glb".into(), "a.glb".into(), "A.glb".into()],
            _ => Vec::new(),
        };
        let corrections = ["Art/École.glb", "Art/A.glb", "Art/b.glb", "art/a.glb", "Art/école.glb"]
            .map(|path| Spelling::new(names).correction("levels", path));
        assert_eq!(corrections, [None, None, None, Some("Art".into()), Some("École.glb".into())]);
    }

    #[test]
    fn relative_undoes_join() {
        for (folder, name) in [("levels", "../scripts/a.lua"), ("", "a.lua"), ("/x/y", "z/a.lua"), ("../x", "../y/a")] {
            assert_eq!(relative(folder, &join(folder, name)), name);
        }
    }
}
