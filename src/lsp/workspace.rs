//! The projects that the open files belong to, kept as the editor and the disk have them.

use super::buffers::{Buffer, Buffers, LiveAssets};
use super::positions::{Lines, path_of};
use crate::diagnostic::Source;
use crate::level::Assets;
use crate::level::paths::is_text;
use crate::names::{FileText, Project};
use crate::project::{project_files, root_among};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A longer file takes seconds and gigabytes for each keystroke, so it is left to `plumb check`.
pub const LONGEST_FOLLOWED: usize = 16 << 20;

#[derive(Default)]
pub struct Workspace {
    /// Those that the editor has open.
    pub folders: Vec<String>,
    pub buffers: Buffers,
    /// The top folder of each file that has been asked about.
    roots: BTreeMap<String, String>,
    projects: BTreeMap<String, LiveProject>,
    edits: u64,
}

pub struct LiveProject {
    pub root: String,
    /// Every file in it, of any kind.
    pub listed: Vec<String>,
    pub project: Arc<Project>,
    assets: LiveAssets,
    texts: BTreeMap<String, Option<Arc<FileText>>>,
    /// The files that `project` was made from.
    members: Vec<String>,
}

impl LiveProject {
    pub fn assets(&self) -> &Assets {
        &self.assets.assets
    }

    fn refresh(&mut self, buffers: &Buffers, asked: impl Iterator<Item = String>) {
        let changed = self.assets.refresh(buffers);
        let mut members: Vec<String> = self.listed.iter().filter(|path| is_text(path)).cloned().chain(asked).collect();
        members.sort();
        members.dedup();
        if changed.is_empty() && members == self.members {
            return;
        }
        self.texts.retain(|path, _| !changed.contains(path));
        let assets = &self.assets.assets;
        self.project = Arc::new(Project::new(members.iter().cloned(), |path| {
            let is_followed = |source: &Arc<Source>| source.text.len() <= LONGEST_FOLLOWED;
            let read = || assets.source(path).ok().filter(is_followed).map(FileText::read);
            self.texts.entry(path.into()).or_insert_with(read).clone()
        }));
        self.members = members;
    }
}

impl Workspace {
    /// Takes in a notification that a file has been opened or changed, and returns its path.
    pub fn edit(&mut self, params: &Value) -> Option<String> {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str()?;
        let path = path_of(uri).filter(|path| is_text(path))?;
        let mut text = document["text"].as_str().or_else(|| Some(&self.buffers.0.get(&path)?.text))?.to_owned();
        for change in params["contentChanges"].as_array().into_iter().flatten() {
            let range =
                if change["range"].is_null() { 0..text.len() } else { Lines::new(&text).offsets(&change["range"])? };
            text.replace_range(range, change["text"].as_str()?);
        }
        // Reading a file drops its byte-order mark, but an editor that sends one counts it as a column.
        if text.starts_with('\u{feff}') {
            text.replace_range(..'\u{feff}'.len_utf8(), " ");
        }
        self.edits += 1;
        let version = document["version"].as_i64().unwrap_or_default();
        self.buffers.0.insert(path.clone(), Buffer { uri: uri.into(), version, serial: self.edits, text: text.into() });
        Some(path)
    }

    /// Looks again for files that have come or gone, and lets go of projects with nothing open.
    pub fn rescan(&mut self) {
        self.roots.clear();
        let open: Vec<String> = self.buffers.0.keys().cloned().collect();
        let roots: Vec<String> = open.iter().map(|path| self.root_of(path)).collect();
        self.projects.retain(|root, _| roots.contains(root));
        for project in self.projects.values_mut() {
            project.listed = project_files(&project.root);
        }
    }

    fn root_of(&mut self, path: &str) -> String {
        self.roots.entry(path.into()).or_insert_with(|| root_among(path, &self.folders)).clone()
    }

    /// The project that a file was in when it was last asked for.
    pub fn last_project_of(&self, path: &str) -> Option<&LiveProject> {
        self.projects.get(self.roots.get(path)?)
    }

    /// The project that a file is in, up to date.
    pub fn project_of(&mut self, path: &str) -> (&LiveProject, &Buffers) {
        let root = self.root_of(path);
        let live = self.projects.entry(root.clone()).or_insert_with(|| LiveProject {
            listed: project_files(&root),
            project: Arc::default(),
            assets: LiveAssets::new(&root),
            texts: BTreeMap::new(),
            members: Vec::new(),
            root,
        });
        let asked: Vec<String> =
            self.roots.iter().filter(|(_, root)| **root == live.root).map(|it| it.0.clone()).collect();
        live.refresh(&self.buffers, asked.into_iter());
        (live, &self.buffers)
    }
}
