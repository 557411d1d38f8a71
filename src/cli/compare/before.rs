//! The earlier version of a project: another folder, or a git revision. Nothing is written or checked out.

use crate::diagnostic::Problem;
use crate::level::files::assets::{Contents, Storage};
use crate::level::paths;
use crate::project::{Disk, find_files, path_from};
use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

pub struct Before {
    /// For the report.
    pub name: String,
    /// The folder of the present version that `source` stands for.
    root: String,
    source: Source,
}

enum Source {
    Folder(String),
    /// With the path of `root` in the repository.
    Commit {
        hash: String,
        prefix: String,
        /// Each file costs a process, and many tests read the same ones.
        read: Mutex<BTreeMap<String, Contents>>,
    },
}

/// What git wrote, or else its exit status.
fn git(folder: &str, arguments: &[&str]) -> std::io::Result<Result<Vec<u8>, i32>> {
    let mut command = Command::new("git");
    command.current_dir(if folder.is_empty() { "." } else { folder }).args(arguments).stdin(Stdio::null());
    let output = command.env("GIT_OPTIONAL_LOCKS", "0").output()?;
    Ok(if output.status.success() { Ok(output.stdout) } else { Err(output.status.code().unwrap_or(-1)) })
}

fn folder_of(path: &str) -> String {
    if Path::new(path).is_dir() { path } else { paths::folder(path) }.into()
}

impl Before {
    pub fn as_it_is() -> Self {
        Self { name: "the files as they are".into(), root: String::new(), source: Source::Folder(String::new()) }
    }

    /// `first` is the first of the paths that are compared.
    pub fn open(against: &str, first: &str) -> Result<Self, Problem> {
        let name = against.to_owned();
        if Path::new(against).is_dir() {
            // It is a copy of the current folder if it has that path too, and otherwise of the folder at that path.
            let (folder, inner) = (paths::join("", against), path_from("", first));
            let has_it = !inner.starts_with("..") && Path::new(&paths::join(&folder, &inner)).exists();
            let root = if has_it { String::new() } else { folder_of(first) };
            return Ok(Self { name, root, source: Source::Folder(folder) });
        }
        let (root, other_ways) =
            (folder_of(first), "name a copy of the project with `--against FOLDER`, or try a value with `--set`");
        let ask = |arguments: &[&str]| match git(&root, arguments) {
            Ok(said) => Ok(said.ok().map(|said| String::from_utf8_lossy(&said).trim_end_matches('\n').to_owned())),
            Err(error) => Err(Problem::new(format!("there is no git to read `{against}` with: {error}"), other_ways)),
        };
        let no_repository =
            || Problem::new(format!("`{against}` is not a folder, and this is not a git repository"), other_ways);
        let prefix = ask(&["rev-parse", "--show-prefix"])?.ok_or_else(no_repository)?;
        let hint = "`git log --oneline` lists the commits; a new repository needs a first one";
        let no_revision = || Problem::new(format!("there is no revision or folder `{against}`"), hint);
        let hash = ask(&["rev-parse", "--verify", "--end-of-options", &format!("{against}^{{commit}}")])?;
        Ok(Self {
            name,
            source: Source::Commit { hash: hash.ok_or_else(no_revision)?, prefix, read: Mutex::default() },
            root,
        })
    }

    /// The test files at or below a path, named as the present version names them.
    pub fn test_files(&self, path: &str) -> Vec<String> {
        let inner = path_from(&self.root, path);
        let (start, found) = match &self.source {
            Source::Folder(folder) => {
                let start = paths::join(folder, &inner);
                let exists = start.is_empty() || Path::new(&start).exists();
                let found = if exists { find_files(&start, ".test.lua") } else { Vec::new() };
                (start, found)
            }
            Source::Commit { hash, prefix, .. } => {
                let listed = git(&self.root, &["ls-tree", "-r", "-z", "--full-tree", "--name-only", hash]);
                let listed =
                    String::from_utf8_lossy(&listed.ok().and_then(Result::ok).unwrap_or_default()).into_owned();
                let start = paths::join(prefix, &inner);
                let is_skipped = |step: &str| step.starts_with('.') || ["target", "node_modules"].contains(&step);
                let is_test = |file: &&str| {
                    let rest = paths::relative(&start, file);
                    **file == start || (rest.to_lowercase().ends_with(".test.lua") && !rest.split('/').any(is_skipped))
                };
                let found = listed.split_terminator('\0').filter(is_test).map(String::from).collect();
                (start, found)
            }
        };
        let rename = |file: &String| {
            if *file == start { path.into() } else { paths::join(path, &paths::relative(&start, file)) }
        };
        found.iter().map(rename).collect()
    }
}

impl Storage for Before {
    fn read(&self, path: &str) -> Contents {
        let inner = path_from(&self.root, path);
        let (hash, prefix, read) = match &self.source {
            Source::Folder(folder) => return Disk.read(&paths::join(folder, &inner)),
            Source::Commit { hash, prefix, read } => (hash, prefix, read),
        };
        let read = || read.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = read().get(path) {
            return known.clone();
        }
        let git = |arguments: &[&str]| git(&self.root, arguments).map_err(|error| error.to_string());
        let object = format!("{hash}:{}", paths::join(prefix, &inner));
        let contents = match git(&["cat-file", "--filters", &object])? {
            Ok(bytes) => Ok(bytes.into()),
            // What git ignores, or what lies outside the repository, has only the one version.
            Err(_) if git(&["check-ignore", "-q", "--", &inner])? != Err(1) => Disk.read(path),
            Err(_) => Err("there is no such file".into()),
        };
        read().insert(path.into(), contents.clone());
        contents
    }
}
