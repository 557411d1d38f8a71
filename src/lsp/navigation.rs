//! Going to where a name is given, finding where it is used, and changing it everywhere.

use super::question::Question;
use crate::level::controls::DEFAULT_BINDINGS;
use crate::names::{Definition, FileText, Mention, Named, Project};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// A name, or one part of a name such as `post/lamp`.
struct Use<'a> {
    file: &'a FileText,
    mention: &'a Mention,
    place: Definition<'a>,
    given_at: Vec<Definition<'a>>,
}

fn uses<'a>(project: &'a Project, file: &'a FileText, mention: &'a Mention) -> Vec<Use<'a>> {
    let is_verbatim = file.source.text[mention.range.clone()] == mention.text;
    let resolved = project.resolve(file, mention);
    let parts = resolved.chunk_by(|a, b| a.0 == b.0).filter_map(|same| {
        let (part, start) = (&same[0].0, mention.range.start);
        let range = if is_verbatim { start + part.start..start + part.end } else { mention.range.clone() };
        let given_at = same.iter().map(|(_, definition)| definition.clone()).collect();
        (is_verbatim || part.len() == mention.text.len()).then(|| Use {
            file,
            mention,
            place: Definition::new(file.path(), &range),
            given_at,
        })
    });
    let parts: Vec<Use> = parts.collect();
    let unknown = Use { file, mention, place: Definition::new(file.path(), &mention.range), given_at: Vec::new() };
    if parts.is_empty() { vec![unknown] } else { parts }
}

fn use_at_cursor<'a>(question: &Question<'a>) -> Option<Use<'a>> {
    let offset = question.offset()?;
    let mut parts = uses(question.project, question.file, question.file.mention_at(offset)?);
    Some(parts.swap_remove(parts.iter().rposition(|part| part.place.start <= offset).unwrap_or(0)))
}

/// All that must change together. A script that several levels share ties together the entities that it finds in each.
fn connected<'a>(project: &'a Project, start: &Use<'a>) -> Vec<Use<'a>> {
    let (named, text) = (start.mention.named, &start.mention.text);
    if !matches!(named, Named::Prefab | Named::Entity | Named::Child | Named::Method) || start.given_at.is_empty() {
        let whole = |(file, mention): (&'a FileText, &'a Mention)| Use {
            file,
            mention,
            place: Definition::new(file.path(), &mention.range),
            given_at: Vec::new(),
        };
        return project.mentions_of(named, text).map(whole).collect();
    }
    let sort = |named| if named == Named::Child { Named::Entity } else { named };
    let written = &start.file.source.text[start.place.range()];
    let name = if start.place.range() == start.mention.range { text } else { written };
    let all = project.files.values().flat_map(|file| file.mentions.iter().map(move |mention| (&**file, mention)));
    let alike = all.filter(|(_, it)| sort(it.named) == sort(named) && it.text.contains(name));
    let mut others: Vec<Use> = alike.flat_map(|(file, mention)| uses(project, file, mention)).collect();
    let (mut given, mut found): (BTreeSet<Definition>, _) = (start.given_at.iter().cloned().collect(), Vec::new());
    loop {
        let joined: Vec<Use> =
            others.extract_if(.., |other| other.given_at.iter().any(|it| given.contains(it))).collect();
        if joined.is_empty() {
            return found;
        }
        given.extend(joined.iter().flat_map(|other| other.given_at.iter().cloned()));
        found.extend(joined);
    }
}

pub fn definition(question: &Question) -> Option<Value> {
    let here = use_at_cursor(question)?;
    if here.mention.named == Named::File {
        let exists =
            question.buffers.0.contains_key(&here.mention.text) || std::path::Path::new(&here.mention.text).is_file();
        return exists.then(|| question.locations(&[Definition::new(&here.mention.text, &(0..0))]));
    }
    Some(question.locations(&here.given_at))
}

pub fn references(question: &Question) -> Option<Value> {
    let found = connected(question.project, &use_at_cursor(question)?);
    let wants_definitions = question.params["context"]["includeDeclaration"] != false;
    let is_wanted = |it: &&Use| wants_definitions || !it.mention.is_definition || it.mention.named == Named::Tag;
    let mut places: BTreeSet<Definition> = found.iter().filter(is_wanted).map(|it| it.place.clone()).collect();
    if wants_definitions {
        places.extend(found.iter().flat_map(|it| it.given_at.iter().cloned()));
    }
    Some(question.locations(&places.into_iter().collect::<Vec<_>>()))
}

fn renameable<'a>(question: &Question<'a>) -> Option<Use<'a>> {
    use_at_cursor(question).filter(|here| match here.mention.named {
        Named::Prefab | Named::Entity | Named::Child => !here.given_at.is_empty(),
        Named::Action => DEFAULT_BINDINGS.iter().all(|(action, _)| *action != here.mention.text),
        named => named == Named::Tag,
    })
}

pub fn prepare_rename(question: &Question) -> Option<Value> {
    let range = renameable(question)?.place.range();
    Some(json!({ "range": question.lines.range(&range), "placeholder": question.text()[range.clone()] }))
}

pub fn rename(question: &Question) -> Result<Option<Value>, String> {
    let Some(here) = renameable(question) else { return Ok(None) };
    let name = question.params["newName"].as_str().unwrap_or_default();
    // It goes between every kind of quote, in RON and in Lua.
    if name.is_empty() || name.contains(|letter: char| letter.is_control() || "\"'`\\/[]{}".contains(letter)) {
        return Err("a name cannot be empty, or hold quotes, slashes, or square or curly brackets".into());
    }
    let found = connected(question.project, &here);
    for other in found.iter().filter(|it| it.mention.is_definition && it.mention.text != name) {
        if let Some(taken) = clash(question.project, other, name) {
            return Err(format!("`{name}` is already taken in {}", question.shown(taken)));
        }
        let is_word =
            !name.starts_with(|it: char| it.is_numeric()) && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        if !is_word && !other.file.source.text[..other.place.start].ends_with(['"', '\'', '`', '[']) {
            return Err(format!(
                "it is a key with no quotes in {}, so it must be one word",
                question.shown(other.place.path)
            ));
        }
    }
    let places: Vec<Definition> = found.into_iter().map(|it| it.place).collect::<BTreeSet<_>>().into_iter().collect();
    let edits =
        |ranges: Vec<Value>| ranges.into_iter().map(|range| json!({ "range": range, "newText": name })).collect();
    let changes = question.ranges_by_file(&places).into_iter().map(|(uri, ranges)| (uri, edits(ranges)));
    Ok(Some(json!({ "changes": changes.collect::<serde_json::Map<String, Value>>() })))
}

/// The level in which a definition with this new name would meet another.
fn clash<'a>(project: &'a Project, given: &Use<'a>, name: &str) -> Option<&'a str> {
    let thing = given.file.thing_of(given.mention);
    let is_taken = |stage: &&crate::names::Stage| match (
        given.mention.named,
        thing.and_then(|it| it.get().owner.map(|owner| (it.level, owner))),
    ) {
        (Named::Prefab, _) => stage.prefab(name).is_some(),
        (Named::Entity, Some((level, owner))) => {
            let mut siblings = level.things[owner].children.iter().flatten();
            siblings.any(|sibling| level.things[*sibling].name.as_ref().is_some_and(|(own, _)| own == name))
        }
        (Named::Entity, None) => stage.entity(name, None).1,
        (Named::Action, _) => {
            DEFAULT_BINDINGS.iter().any(|(action, _)| *action == name)
                || project.mentions_of(Named::Action, name).any(|it| it.1.is_definition)
        }
        _ => false,
    };
    project.stages_around(given.file, given.mention).into_iter().find(is_taken).map(|stage| stage.path())
}
