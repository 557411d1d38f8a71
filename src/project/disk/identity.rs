//! Which game a level is a part of.

use super::absolute;
use super::root::root;
use crate::diagnostic::Diagnostic;
use crate::level::load::project::Project;
use crate::level::{Assets, paths};
use std::sync::Arc;

pub struct Identity {
    pub project: Option<Arc<Project>>,
    /// The project's root, or else the level's own folder.
    pub folder: String,
}

impl Identity {
    pub fn of(assets: &Assets, level: &str) -> Result<Self, Vec<Diagnostic>> {
        let project = Project::above(assets, paths::folder(level))?;
        let folder = root(assets, level).unwrap_or_else(|| paths::folder(level).into());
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
        absolute(&self.folder)
    }
}
