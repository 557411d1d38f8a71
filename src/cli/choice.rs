//! Which level a command is about, when it may be left unsaid.

use crate::diagnostic::{Diagnostic, Problem};
use crate::level::load::project::{PROJECT_FILE, Project};
use crate::level::{Assets, paths};
use crate::project::{FIRST_LEVEL, Tour, find_files, path_text};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A project's first level is the first of these that it has.
const FIRST_LEVELS: [&str; 3] = ["main.ron", "levels/main.ron", FIRST_LEVEL];

#[derive(clap::Args, Clone, Default)]
pub struct LevelChoice {
    /// A level's file, or a project's folder [default: the `start` in plumb.ron, main.ron or levels/main.ron]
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

    /// Where the files come from, and the level's path among them. Of a project, that is its `start`.
    pub fn open(&self) -> Result<(Arc<Assets>, String), Vec<Diagnostic>> {
        let path = match &self.level {
            _ if self.tour => match tour_on_disk() {
                Some(path) => path,
                None => return Ok((Assets::new(Arc::new(Tour::built_in())), FIRST_LEVEL.into())),
            },
            Some(file) if self.is_one_level() => path_text(file),
            Some(file) if !file.is_dir() => first_level(paths::folder(&path_text(file)))?,
            folder => first_level(&folder.as_deref().map(path_text).unwrap_or_default())?,
        };
        Ok((super::disk_assets(), path))
    }

    /// The same, for a player: a whole project opens at its `title`, if it has one.
    pub fn open_at_title(&self) -> Result<(Arc<Assets>, String), Vec<Diagnostic>> {
        let (assets, start) = self.open()?;
        let project = if self.is_one_level() { None } else { Project::above(&assets, paths::folder(&start))? };
        let is_its_start = |project: &Arc<Project>| start_of(project).is_none_or(|own| own == start);
        let title = project.filter(is_its_start).and_then(|project| project.keys.title.clone());
        Ok((assets, title.unwrap_or(start)))
    }

    fn is_one_level(&self) -> bool {
        let is_project = |path: String| {
            paths::file_name(&path) == PROJECT_FILE
                && Project::above(&super::disk_assets(), paths::folder(&path))
                    .map_or(true, |found| found.is_some_and(|project| project.path() == path))
        };
        self.level.as_ref().is_some_and(|path| !path.is_dir() && !is_project(path_text(path)))
    }
}

/// In a checkout or a copy, or any folder below one, the tour's own files are played, so that edits show.
fn tour_on_disk() -> Option<String> {
    let here = std::env::current_dir().ok()?;
    let depth = here.ancestors().position(|folder| folder.join(FIRST_LEVEL).is_file())?;
    Some("../".repeat(depth) + FIRST_LEVEL)
}

fn usual_level(folder: &str) -> Option<String> {
    FIRST_LEVELS.into_iter().map(|name| paths::join(folder, name)).find(|path| Path::new(path).is_file())
}

fn start_of(project: &Project) -> Option<String> {
    let usual = || Some(paths::join(project.folder(), "levels/main.ron")).filter(|path| Path::new(path).is_file());
    project.keys.start.clone().or_else(usual).or_else(|| usual_level(project.folder()))
}

fn first_level(folder: &str) -> Result<String, Vec<Diagnostic>> {
    let assets = super::disk_assets();
    let (project, usual) = (Project::above(&assets, folder)?, usual_level(folder));
    let project = project.filter(|project| project.folder() == folder || usual.is_none());
    let missing = project.as_ref().map_or(Vec::new(), |project| project.missing_levels(&assets));
    if !missing.is_empty() {
        return Err(missing);
    }
    project.and_then(|project| start_of(&project)).or(usual).ok_or_else(|| {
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
    beside
        .chain(find_files(&paths::join(folder, "levels"), ".ron"))
        .find(|path| path.ends_with(".ron") && paths::file_name(path) != PROJECT_FILE)
}
