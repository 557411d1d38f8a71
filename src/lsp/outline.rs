//! A file at a glance: its prefabs and entities, what folds, and its colours.

use super::buffers::Buffers;
use super::positions::Lines;
use super::question::Question;
use crate::level::paths::is_lua;
use crate::level::syntax::{Form, Node, Sort, Tokens};
use crate::names::{LevelText, Project};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The protocol's numbers for the icons.
const PREFAB_ICON: u8 = 5;
const ENTITY_ICON: u8 = 19;
const MOST_FOUND: usize = 500;

pub fn symbols(question: &Question) -> Value {
    let tops = question.file.levels.iter().flat_map(|level| {
        let tops = (0..level.things.len()).filter(|index| level.things[*index].owner.is_none());
        tops.map(|index| symbol(level, index, &question.lines))
    });
    tops.collect()
}

fn symbol(level: &LevelText, index: usize, lines: &Lines) -> Value {
    let (thing, node) = (&level.things[index], level.node_of(index));
    let shape = node.part("shape").and_then(|shape| match &shape.form {
        Form::Tuple(Some(word), _) | Form::Keyed(Some(word), _) => Some(word.as_str()),
        _ => None,
    });
    let detail = thing.prefab.as_deref().or(shape).unwrap_or_default();
    let named = thing.prefab_name.as_ref().or(thing.name.as_ref()).filter(|(name, _)| !name.trim().is_empty());
    let unnamed =
        (format!("({})", if detail.is_empty() { "entity" } else { detail }), thing.range.start..thing.range.start);
    let (name, own) = named.unwrap_or(&unnamed);
    json!({
        "name": name,
        "detail": if named.is_some() { detail } else { "" },
        "kind": if thing.prefab_name.is_some() { PREFAB_ICON } else { ENTITY_ICON },
        "range": lines.range(&(own.start.min(thing.range.start)..thing.range.end.max(own.end))),
        "selectionRange": lines.range(own),
        "children": thing.children.iter().flatten().map(|child| symbol(level, *child, lines)).collect::<Value>(),
    })
}

/// The prefabs and entities, in any file, whose names hold `query`.
pub fn search(projects: &BTreeMap<String, Arc<Project>>, buffers: &Buffers, query: &str) -> Value {
    let (query, mut found) = (query.to_lowercase(), Vec::new());
    for file in projects.values().flat_map(|project| project.files.values()) {
        let lines = Lines::new(&file.source.text);
        let things = file.levels.iter().flat_map(|level| &level.things);
        let names = things.flat_map(|it| [(&it.prefab_name, PREFAB_ICON), (&it.name, ENTITY_ICON)]);
        let named = names.filter_map(|(name, icon)| Some((name.as_ref()?, icon)));
        let matching = named.filter(|((name, _), _)| !name.is_empty() && name.to_lowercase().contains(&query));
        for ((name, range), icon) in matching.take(MOST_FOUND - found.len()) {
            let location = json!({ "uri": buffers.uri(file.path()), "range": lines.range(range) });
            found.push(json!({ "name": name, "kind": icon, "location": location }));
        }
    }
    found.into()
}

/// `None` for Lua, whose own server folds it.
pub fn folds(question: &Question) -> Option<Value> {
    if is_lua(question.file.path()) {
        return None;
    }
    let level = question.file.levels.first()?;
    let (text, lines, mut folds) = (question.text(), &question.lines, BTreeMap::new());
    let starts_line =
        |offset: usize| text[..offset].trim_end_matches([' ', '\t']).ends_with(['\r', '\n']) || offset == 0;
    let mut waiting: Vec<&Node> = vec![&level.root];
    while let Some(node) = waiting.pop() {
        let code = text[node.range.clone()].trim_end();
        let closers = code.len() - code.trim_end_matches([')', ']', '}', ',']).len();
        let end = node.range.start + code.len();
        // A line that only closes it stays in view.
        let last = lines.line(end) - usize::from(closers > 0 && lines.line(end) > 0 && starts_line(end - closers));
        if last > lines.line(node.range.start) {
            folds.entry(lines.line(node.range.start)).or_insert((last, None));
            waiting.extend(node.entries().iter().map(|entry| &entry.value).chain(node.items()));
        }
    }
    let comments = Tokens::new(text, 0..text.len()).filter(|it| it.sort == Sort::Comment && starts_line(it.start));
    let comments: Vec<[usize; 2]> = comments.map(|it| [it.start, it.end].map(|offset| lines.line(offset))).collect();
    for run in comments.chunk_by(|above, below| above[1] + 1 == below[0]) {
        let (first, last) = (run[0][0], run[run.len() - 1][1]);
        if last > first {
            folds.entry(first).or_insert((last, Some("comment")));
        }
    }
    let fold = |(first, (last, kind)): (usize, (usize, Option<&str>))| match kind {
        Some(kind) => json!({ "startLine": first, "endLine": last, "kind": kind }),
        None => json!({ "startLine": first, "endLine": last }),
    };
    Some(folds.into_iter().map(fold).collect())
}

pub fn colors(question: &Question) -> Value {
    let swatch = |(range, color): &(_, crate::geometry::Vec3)| {
        let color = json!({ "red": color.x, "green": color.y, "blue": color.z, "alpha": 1 });
        json!({ "range": question.lines.range(range), "color": color })
    };
    question.file.levels.iter().flat_map(|level| &level.colors).map(swatch).collect()
}

/// The ways to write a colour that has been picked, starting with the way that it is written now.
pub fn color_spellings(question: &Question) -> Option<Value> {
    let (color, range) = (&question.params["color"], &question.params["range"]);
    let parts = ["red", "green", "blue"].map(|part| color[part].as_f64().unwrap_or_default().clamp(0.0, 1.0));
    let ([r, g, b], [x, y, z]) =
        (parts.map(|it| (it * 255.0).round() as u8), parts.map(|it| (it * 1000.0).round() / 1000.0));
    let mut spellings = [format!("\"#{r:02x}{g:02x}{b:02x}\""), format!("({x}, {y}, {z})")];
    if !question.text()[question.lines.offsets(range)?].starts_with('"') {
        spellings.reverse();
    }
    Some(spellings.iter().map(|it| json!({ "label": it, "textEdit": { "range": range, "newText": it } })).collect())
}
