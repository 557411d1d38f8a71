//! The level format: definitions, checks, prefabs, property paths, differences and write-back.

pub mod art;
pub mod assets;
pub mod check;
pub mod controls;
mod defs;
pub mod diff;
pub mod fonts;
mod link;
mod load;
pub mod paths;
mod prefab;
pub mod project;
mod report;
pub mod rules;
pub mod schema;
pub mod spell;
pub mod syntax;
mod typing;
pub mod value;
pub mod write_back;

pub use assets::Assets;
pub use defs::*;
pub use schema::{Kind, Record, Typed};
pub use typing::EntityName;
pub use value::{Text, Value};

use crate::diagnostic::{Diagnostic, Problem, Span};
use crate::geometry::Geometry;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Ten times what a large level needs. Includes, children and spawns all count.
pub const MOST_ENTITIES: usize = 1_000_000;
/// The longest chain of parents, prefabs or includes.
pub const DEEPEST: usize = 64;

/// A level as its files declare it, checked, with prefabs applied and meshes loaded.
pub struct Level {
    pub assets: Arc<Assets>,
    /// The whole of the main file.
    pub span: Span,
    pub settings: Arc<Settings>,
    /// The project whose `defaults` lie under its own keys.
    pub project: Option<Arc<project::Project>>,
    /// Each prefab's entities, the root first.
    pub prefabs: BTreeMap<Text, Vec<Placement>>,
    pub entities: Vec<Placement>,
    /// The other level files that have joined this one.
    pub included: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

/// One entity of a level or a prefab. Indices are into the same list.
#[derive(Clone)]
pub struct Placement {
    pub def: Arc<EntityDef>,
    pub geometry: Option<Arc<Geometry>>,
    pub parent: Option<usize>,
    /// The entity among whose `children` it was written.
    pub owner: Option<usize>,
    /// Its name among those children.
    pub own_name: Option<Text>,
    /// Where it is written, and then the prefabs that it starts from.
    pub origins: Vec<Span>,
    /// Whether it is a child of a prefab, whose text every copy shares.
    pub is_shared: bool,
}

impl Level {
    pub fn path(&self) -> &str {
        &self.span.source.path
    }

    /// Points a problem with one of the level's own keys at its text.
    pub fn locate(&self, problem: Problem) -> Diagnostic {
        let defaults = self.project.as_ref().and_then(|project| project.defaults_span());
        locate(&Vec::from_iter([self.span.clone()].into_iter().chain(defaults)), problem)
    }
}

impl Placement {
    /// Points a problem with one of this entity's keys at the text that gave it, which may be a prefab's.
    pub fn locate(&self, problem: Problem) -> Diagnostic {
        locate(&self.origins, problem)
    }
}

/// Trees are large and errors are rare, so the text is parsed again rather than kept.
fn locate(origins: &[Span], problem: Problem) -> Diagnostic {
    let path: Vec<&str> = problem.path.split('.').collect();
    let mut best = (origins[0].clone(), 0);
    for origin in origins {
        let Ok(root) = syntax::parse_span(origin) else { continue };
        let (node, depth) = root.descend(&path);
        if depth > best.1 {
            best = (origin.source.span(node.range.clone()), depth);
        }
    }
    problem.at(best.0)
}
