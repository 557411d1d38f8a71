//! What both readers share: the other files that a mesh names, the part of it that is wanted, and the warnings.

use crate::diagnostic::{Problem, suggest};
use crate::media::{Bytes, Image, refuse_placeholder};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The most triangles in one file, counting every placed copy.
pub const MAX_TRIANGLES: usize = 5_000_000;

/// More than this and the list would bury the level's other messages.
const MAX_WARNINGS: usize = 20;

/// Reads a file that a mesh names, given its path relative to the mesh's folder.
pub type ReadBeside<'a> = &'a mut dyn FnMut(&str) -> Option<Arc<[u8]>>;

/// Which of a file's named nodes to take. Each comes, or goes, with its children.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Selection {
    pub node: Option<String>,
    pub hidden: Vec<String>,
}

impl Selection {
    pub fn of_node(node: Option<&str>) -> Self {
        Self { node: node.map(String::from), hidden: Vec::new() }
    }

    pub(super) fn check<'a>(&self, known: impl Iterator<Item = &'a str> + Clone) -> Result<(), Problem> {
        let mut named = self.node.iter().map(|name| ("node", name)).chain(self.hidden.iter().map(|it| ("hide", it)));
        match named.find(|(_, name)| !known.clone().any(|known| known == *name)) {
            Some((key, name)) => {
                Err(Problem::new(format!("there is no node named `{name}`"), suggest(name, known)).about(key))
            }
            None => Ok(()),
        }
    }

    pub(super) fn hides(&self, name: &str) -> bool {
        self.hidden.iter().any(|hidden| hidden == name)
    }
}

pub fn damaged(what: impl std::fmt::Display) -> Problem {
    Problem::new(format!("the file is damaged: {what}"), "export or copy it again")
}

pub fn too_big() -> Problem {
    Problem::new(
        format!("the mesh has more than {} million triangles", MAX_TRIANGLES / 1_000_000),
        "simplify it (Blender's Decimate modifier does), or split it into several files",
    )
}

/// Reads each neighbour of a mesh once, and gathers the warnings.
pub struct Files<'a> {
    beside: ReadBeside<'a>,
    seen: BTreeMap<String, Option<Arc<[u8]>>>,
    images: BTreeMap<String, Arc<Image>>,
    warnings: Vec<Problem>,
}

impl<'a> Files<'a> {
    pub fn new(beside: ReadBeside<'a>) -> Self {
        Self { beside, seen: BTreeMap::new(), images: BTreeMap::new(), warnings: Vec::new() }
    }

    /// Exporters often write a path from the artist's own machine, so the bare file name is tried too.
    pub fn read(&mut self, kind: &str, path: &str) -> Result<Bytes, Problem> {
        let path = path.replace('\\', "/");
        let bare = path.rsplit('/').next().unwrap_or_default();
        let relative = !path.starts_with('/') && !path.contains(':');
        let found = [path.as_str(), bare].into_iter().skip(usize::from(!relative)).find_map(|candidate| {
            self.seen.entry(candidate.to_owned()).or_insert_with(|| (self.beside)(candidate)).clone()
        });
        let bytes = found.ok_or_else(|| {
            Problem::new(
                format!("the {kind} `{path}` is missing"),
                "put it at that path from the mesh's folder, or export a .glb with everything embedded",
            )
        })?;
        if !bytes.is_empty() {
            refuse_placeholder(&format!("the {kind} `{path}`"), &bytes)?;
        }
        Ok(bytes.into())
    }

    pub fn image(&mut self, path: &str) -> Result<Arc<Image>, Problem> {
        if !self.images.contains_key(path) {
            let image = Image::new(format!("the texture `{path}`"), self.read("texture", path)?)?;
            self.images.insert(path.into(), Arc::new(image));
        }
        Ok(self.images[path].clone())
    }

    pub fn warn(&mut self, warning: Problem) {
        if self.warnings.len() <= MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn or_warn<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|warning| self.warn(warning)).ok()
    }

    pub fn into_warnings(mut self) -> Vec<Problem> {
        if let Some(last) = self.warnings.get_mut(MAX_WARNINGS) {
            *last = Problem::new("there are more warnings about this file", "mend those above to see them");
        }
        self.warnings
    }
}
