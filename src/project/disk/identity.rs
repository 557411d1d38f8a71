//! Which game a level is a part of.

use crate::diagnostic::Diagnostic;
use crate::level::load::project::Project;
use crate::level::{Assets, paths};
use crate::project::path_text;
use std::sync::Arc;

pub struct Identity {
    pub project: Option<Arc<Project>>,
    /// The folder of its project's file. With none, the one that holds `levels`, or else the level's own.
    pub folder: String,
}

impl Identity {
    pub fn of(assets: &Assets, level: &str) -> Result<Self, Vec<Diagnostic>> {
        let own = paths::folder(level);
        let project = Project::above(assets, own)?;
        let mut folders = std::iter::successors(Some(own), |it| (it.len() > 1).then(|| paths::folder(it)));
        let beside_levels = folders.find(|it| paths::file_name(it) == "levels").map(paths::folder);
        let folder = project.as_ref().map(|it| it.folder()).or(beside_levels).unwrap_or(own).into();
        Ok(Self { project, folder })
    }

    pub fn name(&self) -> Option<String> {
        Some(self.project.as_ref()?.keys.name.to_string()).filter(|name| !name.is_empty())
    }

    /// What the project asks for its progress to be kept under.
    pub fn given_id(&self) -> Option<String> {
        self.project.as_ref()?.keys.id.as_deref().map(String::from).or_else(|| self.name())
    }

    /// A game with no name is known by where it is.
    pub fn id(&self) -> String {
        self.given_id().unwrap_or_else(|| self.whole_path())
    }

    pub fn whole_path(&self) -> String {
        paths::join(&path_text(&std::env::current_dir().unwrap_or_default()), &self.folder)
    }
}
