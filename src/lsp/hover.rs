//! What a key, a variant or a name means, and what an entity takes from its prefabs.

use super::cursor::{At, Cursor};
use super::question::Question;
use crate::level::Kind;
use crate::level::schema::{Property, Variant};
use crate::level::syntax::{Form, Node};
use crate::names::{Mention, Named, Slot, Stage, ThingRef};
use crate::reference::{default_of, kind_text};
use serde_json::{Value, json};
use std::ops::Range;

const MOST_LINES: usize = 30;
const LONGEST_QUOTED: usize = 100;

pub fn hover(question: &Question) -> Option<Value> {
    let offset = question.offset()?;
    let mention = question.file.mention_at(offset);
    let mut parts: Vec<String> = mention.and_then(|mention| describe_name(question, mention)).into_iter().collect();
    let mut range = mention.map(|mention| mention.range.clone());
    if let Some((own, more)) = question.file.level_at(offset).and_then(|level| in_level(question, level, offset)) {
        parts.extend(more.into_iter().filter(|part| !part.is_empty()));
        range.get_or_insert(own);
    }
    let contents = json!({ "kind": "markdown", "value": parts.join("\n\n") });
    (!parts.is_empty()).then_some(json!({ "contents": contents, "range": question.lines.range(&range?) }))
}

/// A designer's text, on one line, as code that nothing in it can end.
fn code(text: &str) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        if line.len() > LONGEST_QUOTED {
            line += " ...";
            break;
        }
        line.extend([if line.is_empty() { "" } else { " " }, &word[..word.floor_char_boundary(LONGEST_QUOTED)]]);
    }
    match line.split(|letter| letter != '`').map(str::len).max() {
        Some(ticks @ 1..) => format!("{0} {line} {0}", "`".repeat(ticks + 1)),
        _ => format!("`{line}`"),
    }
}

fn takes(property: &Property) -> String {
    let unit = if property.unit.is_empty() { String::new() } else { format!(" ({})", property.unit) };
    format!("**{}**: {}{unit}", property.name, kind_text(property.kind, &|name| name.into()))
}

pub fn describe_key(property: &Property, holder: Slot) -> String {
    let default = holder.schema().map(|schema| default_of(schema, property));
    let default = default.map(|it| it.map_or("Required.".into(), |default| format!("Default: {}", code(&default))));
    let parts = [takes(property), property.doc.trim().into()].into_iter().chain(default);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub fn describe_variant(variant: &Variant) -> String {
    let part =
        |part: &Property| format!("\n- {}{}", takes(part), if variant.requires(part.name) { "" } else { ", optional" });
    let written = code(if variant.example.is_empty() { variant.name } else { variant.example });
    format!("{written}\n\n{}\n{}", variant.doc.trim(), variant.parts.iter().map(part).collect::<String>())
        .trim_end()
        .into()
}

/// Where a name that is used here is given.
fn describe_name(question: &Question, mention: &Mention) -> Option<String> {
    if mention.named == Named::File {
        return Some(code(&question.shown(&mention.text)));
    }
    // A level gives a param its value, and a script declares it.
    let is_used = !mention.is_definition || (mention.named == Named::Param && mention.in_lua.is_none());
    let found = question.project.resolve(question.file, mention);
    if found.is_empty() || !is_used {
        return None;
    }
    let line = |(_, definition): &(_, crate::names::Definition)| {
        let span = question.project.files[definition.path].source.span(definition.range());
        format!(
            "{}: {}",
            code(&format!("{}:{}", question.shown(definition.path), span.line())),
            code(&span.source.text[span.line_range()])
        )
    };
    Some(found.iter().take(5).map(line).collect::<Vec<_>>().join("\n\n"))
}

fn in_level(question: &Question, index: usize, offset: usize) -> Option<(Range<usize>, Vec<String>)> {
    let level = &question.file.levels[index];
    let Cursor { at, mut path, mut property } = Cursor::find(level, offset)?;
    let mut parts = Vec::new();
    let range = match at {
        At::Key { holder, slot, word } => {
            let (key, variant) = (holder.entries().iter().find(|entry| entry.key_range == word)?, slot.variant(holder));
            path.push(&key.key);
            match slot.properties(holder).iter().find(|it| it.name == key.key) {
                Some(own) => property = Some((own, slot)),
                None if matches!(slot.kind, Kind::Map(_) | Kind::Any) => {}
                None => return None,
            }
            parts.extend(property.map(|(property, holder)| describe_key(property, holder)));
            parts.extend(variant.map(|variant| variant.doc.trim().to_owned()));
            word
        }
        At::Value { node, slot } => {
            let (node, variant) = (node?, slot.variant(node?));
            parts.extend(
                variant.map(describe_variant).or(property.map(|(property, holder)| describe_key(property, holder))),
            );
            node.range.start..variant.map_or(node.range.end, |variant| node.range.start + variant.name.len())
        }
    };
    // A prefab that several levels include is the same in each.
    let stages = question.project.stages_of(question.file.path(), Some(index));
    if let Some(thing) = level.thing_at(offset).map(|index| ThingRef { level, index }) {
        let path = if matches!(path[..], ["name" | "prefab"]) { &[][..] } else { &path };
        parts.extend(stages.iter().map(|stage| inherited(stage, thing, path)).find(|it| !it.is_empty()));
    }
    Some((range, parts))
}

/// Every single value under a node, with its path. Groups of keys merge with a prefab's, and nothing else does.
fn leaves<'a>(node: &'a Node, path: &mut Vec<&'a str>, found: &mut Vec<(Vec<&'a str>, &'a Node)>) {
    let is_merged = matches!(&node.form, Form::Keyed(None, _) | Form::Map(_)) || path.is_empty();
    if !is_merged {
        return found.push((path.clone(), node));
    }
    for entry in node.entries() {
        path.push(&entry.key);
        leaves(&entry.value, path, found);
        path.pop();
    }
}

/// The values at or under `path` that a thing takes from its prefabs, and those that it gives in their place.
fn inherited(stage: &Stage, thing: ThingRef, path: &[&str]) -> String {
    let (mut given, mut lines) = (Vec::<(Vec<&str>, usize)>::new(), Vec::new());
    for (depth, link) in stage.chain(thing).enumerate() {
        let mut own = Vec::new();
        leaves(link.level.node_of(link.index), &mut Vec::new(), &mut own);
        own.retain(|(key, _)| key[..] != ["prefab"] && (key.starts_with(path) || path.starts_with(key)));
        for (key, node) in own.into_iter().take(MOST_LINES * 10) {
            let value = &link.level.span.source.text[node.range.clone()];
            let is_blank_group = matches!(&node.form, Form::Tuple(None, items) if items.is_empty());
            let nearer =
                given.iter().find(|(other, _)| key.starts_with(other) || other.starts_with(&key)).map(|it| it.1);
            let (entry, prefab) = (code(&format!("{}: {value}", key.join("."))), link.get().prefab_name.as_ref());
            let prefab = if depth > 0 { prefab.map(|(name, _)| code(name)) } else { None };
            match (nearer, prefab) {
                (None, Some(prefab)) => lines.push(format!("- {entry}, from the prefab {prefab}")),
                (Some(0), Some(prefab)) if !is_blank_group => {
                    lines.push(format!("- Overrides {entry} of the prefab {prefab}"))
                }
                _ => {}
            }
            if !is_blank_group {
                given.retain(|(other, _)| *other != key);
                given.push((key, depth));
            }
        }
    }
    lines.truncate(MOST_LINES);
    lines.join("\n")
}
