//! The entities, prefabs and names of one level's text.

use super::mention::Mention;
use super::slot::{Named, Slot};
use crate::diagnostic::Span;
use crate::geometry::Vec3;
use crate::level::check::check_value;
use crate::level::load::project::{PROJECT_FILE, ProjectKeys};
use crate::level::sets::{ITSELF, LEVEL, Target};
use crate::level::syntax::{self, Entry, Form, Node};
use crate::level::{Kind, Record, Settings, paths};
use std::collections::BTreeMap;
use std::ops::Range;

/// A level's file, or a level that is written inside a test.
pub struct LevelText {
    pub span: Span,
    pub root: Node,
    /// What the root is held to.
    pub slot: Slot,
    /// Whether it is a project's file, whose `defaults` join every level below it.
    pub is_project: bool,
    pub colors: Vec<(Range<usize>, Vec3)>,
    pub things: Vec<Thing>,
    /// Indices of things: the prefabs, and the named entities that are nobody's children.
    pub prefabs: BTreeMap<String, usize>,
    pub entities: BTreeMap<String, usize>,
}

/// An entity or a prefab, with only what its own text gives.
#[derive(Default)]
pub struct Thing {
    pub range: Range<usize>,
    pub name: Option<(String, Range<usize>)>,
    /// Its key under `prefabs`.
    pub prefab_name: Option<(String, Range<usize>)>,
    /// The prefab that it starts from.
    pub prefab: Option<String>,
    pub owner: Option<usize>,
    /// `None` leaves them to its prefab.
    pub children: Option<Vec<usize>>,
}

fn is_headed_level(root: &Node) -> bool {
    matches!(&root.form, Form::Keyed(Some(word), _) | Form::Tuple(Some(word), _) if word == "Level")
}

impl LevelText {
    /// `index` is its place among its file's levels. Its mentions are added to `mentions`.
    pub fn read(span: Span, index: usize, mentions: &mut Vec<Mention>) -> Self {
        let root = syntax::parse_despite_errors(&span).root;
        let is_project = paths::file_name(&span.source.path) == PROJECT_FILE && !is_headed_level(&root);
        let slot = Slot::new(Kind::Record(if is_project { ProjectKeys::schema } else { Settings::schema }), "", "");
        let (prefabs, entities) = (BTreeMap::new(), BTreeMap::new());
        let mut level = Self {
            span,
            root: Node::default(),
            slot,
            is_project,
            colors: Vec::new(),
            things: Vec::new(),
            prefabs,
            entities,
        };
        Walk { level: &mut level, index, mentions }.node(&root, slot, None);
        Self { root, ..level }
    }

    /// Whether it looks like Plumb's. Other programs keep RON files too.
    pub fn is_ours(&self) -> bool {
        let has_keys = ["entities", "prefabs", "include"].iter().any(|key| self.root.part(key).is_some());
        self.is_project || has_keys || is_headed_level(&self.root)
    }

    /// The innermost thing that holds a place in the text.
    pub fn thing_at(&self, offset: usize) -> Option<usize> {
        self.things.iter().rposition(|thing| thing.range.start < offset && offset <= thing.range.end)
    }

    pub fn node_of(&self, thing: usize) -> &Node {
        let (range, mut node) = (&self.things[thing].range, &self.root);
        while node.range != *range {
            let (entries, items) = (node.entries(), node.items());
            let entry = entries[..entries.partition_point(|it| it.value.range.start <= range.start)].last();
            let item = items[..items.partition_point(|it| it.range.start <= range.start)].last();
            let Some(inner) = entry.map(|entry| &entry.value).or(item) else { break };
            node = inner;
        }
        node
    }

    /// The part of a string, or of a key, that lies within its quotes.
    pub fn within_quotes(&self, range: &Range<usize>) -> Range<usize> {
        let written = &self.span.source.text[range.clone()];
        let Some(open) = written.find('"') else { return range.clone() };
        range.start + open + 1..range.start + written.rfind('"').filter(|close| *close > open).unwrap_or(written.len())
    }
}

struct Walk<'a> {
    level: &'a mut LevelText,
    index: usize,
    mentions: &'a mut Vec<Mention>,
}

impl Walk<'_> {
    fn mention(
        &mut self,
        named: Named,
        text: &str,
        range: &Range<usize>,
        slot: Slot,
        thing: Option<usize>,
    ) -> &mut Mention {
        let (range, level) = (self.level.within_quotes(range), Some((self.index, thing)));
        self.mentions.push_mut(Mention {
            named,
            text: text.into(),
            range,
            slot,
            is_definition: slot.key == "tags",
            level,
            in_lua: None,
        })
    }

    fn node(&mut self, node: &Node, slot: Slot, mut thing: Option<usize>) {
        match (&node.form, slot.named()) {
            (_, Some(Named::File)) => {
                let source = self.level.span.source.clone();
                if let Some(path) = node.as_path(&source.text) {
                    self.mention(
                        Named::File,
                        &paths::join(paths::folder(&source.path), path),
                        &node.range,
                        slot,
                        thing,
                    );
                }
            }
            (Form::Text(text), Some(named)) => {
                self.mention(named, text, &node.range, slot, thing);
            }
            _ => {}
        }
        if let Kind::Color = slot.kind {
            let color = check_value(node, slot.kind, slot.key, "").ok().and_then(|value| value.triple());
            self.level.colors.extend(color.map(|color| (node.range.clone(), color)));
        }
        if slot.is_entity() {
            thing = Some(self.thing(node, slot, thing));
        }
        let properties = slot.properties(node);
        for entry in node.entries() {
            if slot.takes_paths() {
                self.target(entry, slot, thing);
            }
            let Some(inner) = slot.under(properties, &entry.key) else { continue };
            if let Some(named) = slot.keys_name() {
                self.mention(named, &entry.key, &entry.key_range, slot, thing).is_definition = true;
            }
            if slot.keys_name() == Some(Named::Param) {
                let items = if let Form::List(items) = &entry.value.form {
                    &items[..]
                } else {
                    std::slice::from_ref(&entry.value)
                };
                for item in items {
                    if let Form::Text(text) = &item.form {
                        self.mention(Named::Entity, text, &item.range, inner, thing);
                    }
                }
            }
            let next = self.level.things.len();
            self.node(&entry.value, inner, thing);
            if slot.keys_name() == Some(Named::Prefab) {
                self.level.things[next].prefab_name =
                    Some((entry.key.clone(), self.level.within_quotes(&entry.key_range)));
                self.level.prefabs.entry(entry.key.clone()).or_insert(next);
            }
        }
        if let Some(inner) = slot.item(node) {
            for item in node.items() {
                self.node(item, inner, thing);
            }
        }
    }

    /// The entity's name at the start of a key such as `"door.position.y"`.
    fn target(&mut self, entry: &Entry, slot: Slot, thing: Option<usize>) {
        let written = &self.level.span.source.text[self.level.within_quotes(&entry.key_range)];
        if let Ok(Target { name, .. }) = Target::of(&entry.key)
            && ![LEVEL, ITSELF].contains(&name)
            && written.starts_with(name)
        {
            let mention = self.mention(Named::Entity, name, &entry.key_range, slot, thing);
            mention.range.end = mention.range.start + name.len();
        }
    }

    fn thing(&mut self, node: &Node, slot: Slot, owner: Option<usize>) -> usize {
        let index = self.level.things.len();
        let text = |key| {
            node.part(key).and_then(|it| if let Form::Text(text) = &it.form { Some((text, &it.range)) } else { None })
        };
        let mut thing = Thing {
            range: node.range.clone(),
            prefab: text("prefab").map(|(name, _)| name.clone()),
            owner,
            children: node.part("children").map(|_| Vec::new()),
            ..Thing::default()
        };
        if let Some((name, range)) = text("name") {
            let mention =
                self.mention(Named::Entity, name, range, Slot::new(Kind::Text, "name", slot.key), Some(index));
            mention.is_definition = true;
            thing.name = Some((name.clone(), mention.range.clone()));
            if owner.is_none() {
                self.level.entities.entry(name.clone()).or_insert(index);
            }
        }
        if let Some(owner) = owner {
            self.level.things[owner].children.get_or_insert_default().push(index);
        }
        self.level.things.push(thing);
        index
    }
}
