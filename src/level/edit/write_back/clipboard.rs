//! Entities as text, to copy out of one level and paste into another.

use super::brief;
use super::draft::{Draft, lifted};
use super::entities::{ENTITY, free_name, newcomers, with_dependents};
use super::layout::Brackets;
use super::links;
use super::prefabs::add_prefab;
use super::rewrite::{Drafts, Rewrite, too_odd};
use crate::diagnostic::{Diagnostic, Problem, Source, Span};
use crate::level::names::{Names, OWNER};
use crate::level::{Kind, Level, Placement, Text, Value, check, paths, sets, syntax};
use std::collections::{BTreeMap, BTreeSet};

/// The text of these entities and all that is attached to them, as lines of the level's own `entities`.
pub fn copy(level: &Level, chosen: &[usize]) -> String {
    let own = Draft::new(level.path(), "");
    let line = |index: usize| {
        let Span { source, range } = &level.entities[index].origins[0];
        let text = own.adapted(&lifted(&source.text, range.clone()), paths::folder(&source.path), |_| {});
        format!("{text},\n")
    };
    with_dependents(&level.entities, chosen).into_iter().map(line).collect()
}

impl Draft {
    /// An entity's text from a file in `folder`, with its paths led from this file, and any other `change`.
    fn adapted(&self, text: &str, folder: &str, change: impl FnOnce(&mut Value)) -> String {
        let mut copy = self.excerpt(0..0);
        copy.text = text.into();
        if let Some((old, mut new)) = brief::read(text, ENTITY, &self.folder).zip(brief::read(text, ENTITY, folder)) {
            change(&mut new);
            copy.update(0..text.len(), &old, &new, ENTITY);
        }
        copy.text
    }
}

fn visit_mut(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    visit(value);
    match value {
        Value::List(items) => {
            for item in items {
                visit_mut(item, visit);
            }
        }
        Value::Record(parts) | Value::Map(parts) | Value::Variant(_, parts) => {
            for (_, part) in parts {
                visit_mut(part, visit);
            }
        }
        _ => {}
    }
}

/// The prefabs that an entity and its children start from.
fn prefabs_of(mut keys: Value) -> Vec<Text> {
    let mut found = Vec::new();
    visit_mut(&mut keys, &mut |value| {
        if let (Value::Record(_), Some(Value::Text(name))) = (&*value, value.part("prefab")) {
            found.push(name.clone());
        }
    });
    found
}

impl Rewrite {
    /// Adds the entities in `text`, and returns those that are attached to no other of them.
    ///
    /// Any prefab that this level lacks comes from `source`, the level that they were copied from. What stood on or cut
    /// something that is not here takes `ground` for it.
    pub fn paste(
        &mut self,
        text: &str,
        source: Option<&Level>,
        ground: Option<Text>,
    ) -> Result<Vec<usize>, Diagnostic> {
        let (level, list) = (self.level.clone(), format!("[{}\n]", text.trim_start_matches('\u{feff}')));
        let not_entities =
            || Problem::new("the clipboard holds no entity", "copy text like `(shape: Sphere(radius: 1)),`");
        let root = syntax::parse(&Source::new("", list.clone())).map_err(|_| not_entities())?;
        let folder = paths::folder(source.unwrap_or(&level).path());
        let Value::List(all) = check::check_value(&root, Kind::List(&ENTITY), "the clipboard", folder)? else {
            return Err(not_entities().into());
        };
        let items = Brackets::of(&list, 0).filter(|it| !it.items.is_empty()).ok_or_else(not_entities)?.items;

        let (known, mut names) = (Names::of(&level.entities), BTreeMap::<Text, Text>::new());
        for keys in &all {
            if let Some(Value::Text(old)) = keys.part("name") {
                let is_taken = |name: &str| known.find(name).is_some() || names.values().any(|it| **it == *name);
                names.insert(old.clone(), free_name(old, is_taken));
            }
        }
        let renamed = |name: &str| {
            let (first, rest) = name.split_at(name.find('/').unwrap_or(name.len()));
            names.get(first).map(|new| Text::from(format!("{new}{rest}")))
        };
        let fit_in = |keys: &mut Value| {
            let is_lost = |key: &&str| matches!(keys.part(key), Some(Value::Entity(name)) if renamed(name).is_none() && known.find(name).is_none());
            let lost = ["on", "cuts", "parent"].into_iter().find(is_lost);
            // A wire to something that is neither pasted nor here is cut.
            let mut is_inside = BTreeSet::from([OWNER, sets::ITSELF].map(Text::from));
            visit_mut(keys, &mut |value| {
                if let Some(Value::Text(name)) = value.part("name") {
                    is_inside.insert(name.clone());
                }
            });
            *keys = links::relinked(keys, &mut Vec::new(), &mut |path, name| {
                let is_lost = links::can_cut(path) && known.find(name).is_none() && !is_inside.contains(name);
                renamed(name).map(Value::Entity).or(is_lost.then_some(Value::None))
            });
            if let Some(Value::Text(old)) = keys.part("name").cloned() {
                keys.put(&["name"], Value::Text(names[&old].clone()));
            }
            match (lost, &ground) {
                (Some(key), Some(ground)) => _ = keys.put(&[key], Value::Entity(ground.clone())),
                (Some(key), None) => _ = [key, "lift", "upright"].map(|key| keys.take(key)),
                (None, _) => {}
            }
        };

        let mut drafts = Drafts::new(&level);
        for item in items {
            let (draft, start) = drafts.open(&level.span)?;
            let entities = draft.brackets_of(start, "entities").ok_or_else(|| too_odd(&level.span))?;
            let text = draft.adapted(&lifted(&list, item.value), folder, fit_in);
            draft.insert(&entities, entities.items.len(), &text, true);
        }
        if let Some(source) = source {
            bring_prefabs(&mut drafts, source, prefabs_of(Value::List(all)))?;
        }
        let matches = self.apply_and_follow(&drafts.into_patch())?;
        let mut pasted = newcomers(&self.level.entities, &matches);
        pasted.retain(|at| self.level.entities[*at].parent.is_none_or(|parent| matches[parent].is_some()));
        Ok(pasted)
    }

    /// Lets the level use a prefab of `source`. A kit is included. Of a level with entities, or a kit whose other
    /// prefabs have names that are taken here, the prefab's text is copied.
    pub fn bring_prefab(&mut self, source: &Level, name: &str) -> Result<(), Diagnostic> {
        let level = self.level.clone();
        let mut drafts = Drafts::new(&level);
        let clashes = |(name, theirs): (&Text, &Vec<Placement>)| {
            level.prefabs.get(name).is_some_and(|own| own[0].origins[0].source.path != theirs[0].origins[0].source.path)
        };
        let has_entities = source.entities.iter().any(|it| it.origins[0].source.path == source.path());
        if has_entities || source.prefabs.iter().any(clashes) {
            bring_prefabs(&mut drafts, source, vec![name.into()])?;
        } else {
            include(&mut drafts, source.path())?;
        }
        self.apply(&drafts.into_patch())
    }
}

fn include(drafts: &mut Drafts, path: &str) -> Result<(), Diagnostic> {
    let span = &drafts.level.span;
    let (draft, start) = drafts.open(span)?;
    let files = draft.brackets_of(start, "include").ok_or_else(|| too_odd(span))?;
    draft.insert(&files, files.items.len(), &Value::File(path.into()).to_ron(&draft.folder), false);
    Ok(())
}

/// Copies those that `source` declares itself, and includes the files of those that it includes.
fn bring_prefabs(drafts: &mut Drafts, source: &Level, mut wanted: Vec<Text>) -> Result<(), Diagnostic> {
    let (level, mut brought, mut included) = (drafts.level, BTreeSet::new(), BTreeSet::new());
    while let Some(name) = wanted.pop() {
        let Some(members) = source.prefabs.get(&name) else { continue };
        if level.prefabs.contains_key(&name) || !brought.insert(name.clone()) {
            continue;
        }
        let Span { source: file, range } = &members[0].origins[0];
        if file.path == source.path() {
            let (text, folder) = (lifted(&file.text, range.clone()), paths::folder(&file.path));
            wanted.extend(brief::read(&text, ENTITY, folder).into_iter().flat_map(prefabs_of));
            let text = drafts.open(&level.span)?.0.adapted(&text, folder, |_| {});
            add_prefab(drafts, &level.span, &name, &text)?;
        } else if included.insert(&file.path) {
            include(drafts, &file.path)?;
        }
    }
    Ok(())
}
