//! A level that has been loaded, and its entities.

use super::locate::locate;
use super::project::Project;
use crate::diagnostic::{Diagnostic, Problem, Span};
use crate::geometry::{Geometry, Shape, Vec3};
use crate::level::files::assets::Assets;
use crate::level::paths;
use crate::level::schema::Typed;
use crate::level::schema::defs::{EntityDef, Settings};
use crate::level::value::{Text, Value};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// Ten times what a large level needs. Includes, children, copies and spawns all count.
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
    pub project: Option<Arc<Project>>,
    /// Each prefab's entities, the root first.
    pub prefabs: BTreeMap<Text, Vec<Placement>>,
    pub entities: Vec<Placement>,
    /// The other level files that have joined this one.
    pub included: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

/// One entity of a level or a prefab. Indices are into the same list, where what an entity owns comes straight after it.
#[derive(Clone)]
pub struct Placement {
    pub def: Arc<EntityDef>,
    pub geometry: Option<Arc<Geometry>>,
    /// What it is attached to or stands on.
    pub parent: Option<usize>,
    /// The entity among whose `children` it was written, or that it is a copy of.
    pub owner: Option<usize>,
    /// Its name among those children, or its number among those copies.
    pub own_name: Option<Text>,
    /// Where it is written, and then the prefabs that it starts from.
    pub origins: SmallVec<[Span; 2]>,
    /// Whether it is a child of a prefab, whose text every user of that prefab shares.
    pub is_shared: bool,
    /// Once it is linked: it names no entity but its parent or its ground, so the next linking need not search its keys.
    pub names_only_parent: bool,
    pub role: Role,
}

#[derive(Clone)]
pub enum Role {
    Single,
    /// It was written with `copies`, and with all these keys.
    Holder(Arc<EntityDef>),
    Copy,
}

impl Level {
    pub fn path(&self) -> &str {
        &self.span.source.path
    }

    /// Points a problem with one of the level's own keys at its text.
    pub fn locate(&self, problem: Problem) -> Diagnostic {
        locate(&self.origins(), problem)
    }

    /// Where its own keys are written, and then its project's defaults.
    pub fn origins(&self) -> Vec<Span> {
        [self.span.clone()]
            .into_iter()
            .chain(self.project.as_ref().and_then(|project| project.defaults_span()))
            .collect()
    }
}

impl Placement {
    /// Points a problem with one of this entity's keys at the text that gave it, which may be a prefab's.
    pub fn locate(&self, problem: Problem) -> Diagnostic {
        locate(&self.origins, problem)
    }

    /// All the keys that its text and its prefabs give, even if it only holds copies.
    pub fn written(&self) -> &Arc<EntityDef> {
        if let Role::Holder(whole) = &self.role { whole } else { &self.def }
    }

    /// What it is, in a word or two: its own name, if it has one.
    pub fn noun(&self) -> String {
        let own = if self.is_copy() { None } else { self.own_name.as_ref() };
        let name = own.or(self.written().name.as_ref());
        name.map_or_else(|| noun(self.written()), |name| name.to_string())
    }

    /// Its name in the level, or else what it is.
    pub fn label(&self) -> String {
        self.def.name.as_deref().map_or_else(|| self.noun(), String::from)
    }

    /// Its name in the level, if this were its own.
    pub fn whole_name_as(&self, own: &str) -> String {
        let owner = self.def.name.as_deref().zip(self.own_name.as_deref()).and_then(|(all, old)| all.strip_suffix(old));
        format!("{}{own}", owner.unwrap_or_default())
    }

    pub fn is_written_at(&self, span: &Span) -> bool {
        self.origins[0].range == span.range && self.origins[0].source.path == span.source.path
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.role, Role::Copy)
    }
}

/// What an entity with no name is: its prefab, its file, its first tag, or else what its keys make it.
pub fn noun(def: &EntityDef) -> String {
    let file = match (&def.model, &def.shape) {
        (Some(model), _) => Some(&model.file),
        (_, Some(Shape::Mesh { file, .. })) => Some(file),
        _ => None,
    };
    let stem = file.and_then(|file| paths::file_name(file).split('.').next());
    if let Some(word) = def.prefab.as_deref().or(stem).or(def.tags.first().map(|tag| &**tag)) {
        return word.into();
    }
    let shape = if let Value::Variant(name, _) = def.shape.to_value() { name.to_lowercase() } else { "point".into() };
    let word = match def.shape {
        _ if def.cuts.is_some() => return format!("{shape} cut"),
        _ if def.player => "player",
        _ if def.character.is_some() => "character",
        _ if def.water.is_some() => "water",
        Some(_) if def.field.is_some() && def.solid => "planet",
        _ if def.field.is_some() => "field",
        Some(_) if !def.solid && def.collide.actors => "trigger",
        Some(Shape::Box { .. }) if def.body.is_some() => "crate",
        Some(Shape::Sphere { .. }) if def.body.is_some() => "ball",
        Some(_) if def.path.is_some() => "platform",
        Some(Shape::Box { size }) if 4.0 * size.y <= size.x.min(size.z) => "floor",
        Some(Shape::Box { size }) if 4.0 * size.x.min(size.z) <= size.y.min(size.x.max(size.z)) => "wall",
        None if def.light.is_some() => "lamp",
        _ => &shape,
    };
    word.into()
}

/// Where an entity's keys put it, to a tenth of a metre, as in `at (4, 0.5, -2)`.
pub fn whereabouts(def: &EntityDef) -> String {
    format!("at {}", Value::Triple((def.position * 10.0).round() / 10.0 + Vec3::ZERO).to_ron(""))
}

/// An entity's name, or else what it is and where, as in `coin on moon at (1, 4, 0)`.
pub fn label(list: &[Placement], index: usize) -> String {
    let entity = &list[index];
    let holder = entity.parent.map_or(String::new(), |parent| {
        let is_in = entity.def.cuts.is_some() || (entity.def.on.is_none() && entity.owner == Some(parent));
        format!(" {} {}", if is_in { "in" } else { "on" }, list[parent].label())
    });
    match &entity.def.name {
        Some(name) => name.to_string(),
        None => format!("{}{holder} {}", entity.noun(), whereabouts(&entity.def)),
    }
}

/// An entity with all that it owns, however indirectly.
pub fn family(list: &[Placement], index: usize) -> Range<usize> {
    let owned = list[index + 1..].iter().take_while(|it| it.owner.is_some_and(|owner| owner >= index));
    index..index + 1 + owned.count()
}

/// An entity, then its owner, and so on.
pub fn owners(list: &[Placement], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |inner| list[*inner].owner)
}
