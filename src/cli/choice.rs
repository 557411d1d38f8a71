//! Which level a command is about, when it may be left unsaid.

use crate::diagnostic::{Diagnostic, Problem};
use crate::level::{Assets, paths};
use crate::project::{FIRST_LEVEL, Tour, find_files, path_text};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A project's first level is the first of these that it has.
const FIRST_LEVELS: [&str; 3] = ["main.ron", "levels/main.ron", FIRST_LEVEL];

#[derive(clap::Args, Clone, Default)]
pub struct LevelChoice {
    /// A level's file, or a project's folder [default: main.ron or levels/main.ron]
    level: Option<PathBuf>,
    /// Take the built-in tour as the level
    #[arg(long, conflicts_with = "level")]
    tour: bool,
}

impl LevelChoice {
    pub fn at(path: &Path) -> Self {
        Self { level: Some(path.into()), tour: false }
    }

    pub fn tour() -> Self {
        Self { level: None, tour: true }
    }

    pub fn is_named(&self) -> bool {
        self.level.is_some() || self.tour
    }

    /// Where the files come from, and the level's path among them.
    pub fn open(&self) -> Result<(Arc<Assets>, String), Vec<Diagnostic>> {
        let path = match &self.level {
            _ if self.tour => match tour_on_disk() {
                Some(path) => path,
                None => return Ok((Assets::new(Arc::new(Tour::built_in())), FIRST_LEVEL.into())),
            },
            Some(file) if !file.is_dir() => path_text(file),
            folder => first_level(&folder.as_deref().map(path_text).unwrap_or_default())?,
        };
        Ok((super::disk_assets(), path))
    }
}

/// In a checkout or a copy, or any folder below one, the tour's own files are played, so that edits show.
fn tour_on_disk() -> Option<String> {
    let here = std::env::current_dir().ok()?;
    let depth = here.ancestors().position(|folder| folder.join(FIRST_LEVEL).is_file())?;
    Some("../".repeat(depth) + FIRST_LEVEL)
}

fn first_level(folder: &str) -> Result<String, Vec<Diagnostic>> {
    let mut known = FIRST_LEVELS.into_iter().map(|name| paths::join(folder, name));
    known.find(|path| Path::new(path).is_file()).ok_or_else(|| {
        let place = if folder.is_empty() { "here".into() } else { format!("in `{folder}`") };
        let message = format!("no level is named, and there is no `main.ron` or `levels/main.ron` {place}");
        let hint = match level_nearby(folder) {
            Some(level) => format!("name one, such as `{level}`"),
            None => "start a game with `plumb new my-game`, or try `--tour`".into(),
        };
        vec![Problem::new(message, hint).into()]
    })
}

/// The folder may be a whole home directory, so only its `levels` is searched in depth.
fn level_nearby(folder: &str) -> Option<String> {
    let beside = super::disk_assets().storage().list(folder).into_iter().map(|name| paths::join(folder, &name));
    beside.chain(find_files(&paths::join(folder, "levels"), ".ron")).find(|path| path.ends_with(".ron"))
}
