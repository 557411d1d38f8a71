//! What may be written at the cursor.

use super::cursor::{At, Cursor};
use super::hover::{describe_key, describe_variant};
use super::question::Question;
use crate::diagnostic::Source;
use crate::level::FileType;
use crate::level::controls::{BUTTONS, DEFAULT_BINDINGS};
use crate::level::schema::{Property, Variant};
use crate::level::sets::{ITSELF, LEVEL, Target};
use crate::level::syntax::{self, Form, Node};
use crate::level::{BUILT_IN_ACTIONS, Gait, Kind, paths};
use crate::names::{Holder, InLua, LevelText, Mention, Named, Receiver, Slot, Stage, ThingRef};
use crate::reference::kind_text;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::ops::Range;

/// More than this makes an editor slow, so the rest wait for more letters.
const MOST_OFFERED: usize = 200;

/// The protocol's numbers for the icons.
#[derive(Clone, Copy)]
enum Icon {
    Method = 2,
    Class = 7,
    Property = 10,
    Value = 12,
    File = 17,
    Reference = 18,
    Variant = 20,
}

struct Offer {
    label: String,
    icon: Icon,
    /// With the marks of a snippet, and as it is without them.
    snippet: String,
    plain: String,
    detail: String,
    doc: String,
}

impl Offer {
    fn new(label: impl Into<String>, icon: Icon, snippet: &str) -> Self {
        let plain = snippet.replace("$0", "");
        Self { label: label.into(), icon, snippet: snippet.into(), plain, detail: String::new(), doc: String::new() }
    }

    /// For a designer's own text, in which nothing is a mark.
    fn verbatim(label: String, icon: Icon, plain: String) -> Self {
        Self { snippet: plain.clone(), plain, ..Self::new(label, icon, "") }
    }
}

pub fn complete(question: &Question) -> Option<Value> {
    let offset = question.offset()?;
    let (range, mut offers) = match (question.file.mention_at(offset), question.file.level_at(offset)) {
        (Some(mention), _) if mention.named == Named::Path => {
            let root = question.project.holders(question.file, mention.in_lua.as_ref()?.receiver)[0];
            steps(question.text(), root, mention.range.start..offset)?
        }
        (_, Some(level)) if let Some(found) = in_sets(question, level, offset) => found,
        (_, None) if let Some((range, mention)) = param_at(question.text(), offset) => {
            (range, names(question, &mention, ""))
        }
        (Some(mention), _) if question.text()[..mention.range.start].ends_with(['"', '\'', '`']) => {
            // Text with no closing quote takes in whatever follows the cursor.
            let is_closed = question.text()[mention.range.end..].starts_with(['"', '\'', '`']);
            (mention.range.start..if is_closed { mention.range.end } else { offset }, names(question, mention, ""))
        }
        (_, Some(level)) => in_level(question, level, offset)?,
        _ => return None,
    };
    if range.start > offset || range.end < offset || question.text()[range.clone()].contains(['\r', '\n']) {
        return None;
    }
    let is_incomplete = offers.len() > MOST_OFFERED;
    if is_incomplete {
        let typed = question.text()[range.start..offset].to_lowercase();
        offers.retain(|offer| offer.label.to_lowercase().contains(&typed));
        offers.sort_by_key(|offer| offer.label.len());
        offers.truncate(MOST_OFFERED);
    }
    let range = question.lines.range(&range);
    let item = |(place, offer): (usize, Offer)| {
        let is_snippet = question.abilities.snippets && offer.snippet != offer.plain;
        let mut item = json!({
            "label": offer.label,
            "kind": offer.icon as u8,
            "sortText": format!("{place:03}"),
            "insertTextFormat": 1 + u8::from(is_snippet),
            "textEdit": { "range": range, "newText": if is_snippet { offer.snippet } else { offer.plain } },
        });
        if !offer.doc.is_empty() {
            item["detail"] = offer.detail.into();
            item["documentation"] = json!({ "kind": "markdown", "value": offer.doc });
        }
        item
    };
    Some(json!({ "isIncomplete": is_incomplete, "items": offers.into_iter().enumerate().map(item).collect::<Value>() }))
}

/// A key of a switch's `sets`: first whose property it is, and then each step of its path.
fn in_sets(question: &Question, index: usize, offset: usize) -> Option<(Range<usize>, Vec<Offer>)> {
    let (level, text) = (&question.file.levels[index], question.text());
    let At::Key { slot, word, .. } = Cursor::find(level, offset)?.at else { return None };
    if !slot.takes_paths() {
        return None;
    }
    let stages = question.project.stages_of(question.file.path(), Some(index));
    let switch = level.thing_at(offset).map(|index| ThingRef { level, index });
    let written = stages.iter().flat_map(|stage| stage.entity_names(switch));
    let names: BTreeSet<String> = written.chain([LEVEL, ITSELF].map(String::from)).collect();
    let is_quoted = text[word.clone()].starts_with('"');
    let start = if is_quoted { offset.min(word.start + 1) } else { word.start };
    let typed = &text[start..offset];
    if let Some((dot, _)) = typed.match_indices('.').find(|(dot, _)| names.contains(&typed[..*dot])) {
        let root = if &typed[..dot] == LEVEL { Holder::Level } else { Holder::Entity };
        let (range, mut offers) = steps(text, root, start + dot + 1..offset)?;
        offers.retain(|offer| Target::of(&format!("{}{}", &text[start..range.start], offer.label)).is_ok());
        return Some((range, offers));
    }
    let offer = |name: String| {
        let key = format!("{}.", name.replace('\\', "\\\\").replace('"', "\\\""));
        Offer::verbatim(name, Icon::Reference, if is_quoted { key } else { format!("\"{key}\"") })
    };
    Some((start..word_end(text, offset), names.into_iter().map(offer).collect()))
}

/// The steps that may follow those of a path which is `typed` up to the cursor.
fn steps(text: &str, root: Holder, typed: Range<usize>) -> Option<(Range<usize>, Vec<Offer>)> {
    let mut steps: Vec<&str> = text[typed.clone()].split('.').collect();
    let range = typed.end - steps.pop()?.len()..word_end(text, typed.end);
    let (taken, holder) = root.follow(steps.iter().copied());
    let offer = |(name, part): (&str, &Property)| Offer {
        detail: kind_text(part.kind, &|it| it.into()).replace('`', ""),
        doc: part.doc.trim().into(),
        ..Offer::new(name, Icon::Property, name)
    };
    (taken == steps.len()).then(|| (range, holder.parts().into_iter().map(offer).collect()))
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn word_end(text: &str, offset: usize) -> usize {
    text.len() - text[offset..].trim_start_matches(is_in_word).len()
}

/// The key after `self.params.`, which is found in the text, since a line that ends so does not parse.
fn param_at(text: &str, offset: usize) -> Option<(Range<usize>, Mention)> {
    let before = text[..offset].trim_end_matches(is_in_word);
    let owner = before.strip_suffix(".params.")?;
    let receiver = match &owner[owner.trim_end_matches(is_in_word).len()..] {
        "self" => Receiver::This,
        "level" => Receiver::Level,
        _ => Receiver::Other,
    };
    let (range, slot) = (before.len()..word_end(text, offset), Slot::new(Kind::Any, "params", ""));
    let in_lua = Some(InLua { receiver, call: None, is_sure: true, is_compared: false });
    Some((
        range.clone(),
        Mention { named: Named::Param, text: String::new(), range, slot, is_definition: false, level: None, in_lua },
    ))
}

fn in_level(question: &Question, index: usize, offset: usize) -> Option<(Range<usize>, Vec<Offer>)> {
    let (level, text) = (&question.file.levels[index], question.text());
    let mention = |named, slot, is_definition| {
        let level = Some((index, level.thing_at(offset)));
        Mention { named, text: String::new(), range: offset..offset, slot, is_definition, level, in_lua: None }
    };
    Some(match Cursor::find(level, offset)?.at {
        At::Key { holder, slot, word } => {
            let has_colon = text[word.end..].trim_start_matches([' ', '\t']).starts_with(':');
            let is_taken = |key: &str| holder.entries().iter().any(|it| it.key == key && it.key_range != word);
            let free = slot.properties(holder).iter().filter(|key| !is_taken(key.name));
            let mut offers: Vec<Offer> = free.map(|it| key(it, slot, has_colon)).collect();
            offers.extend(
                slot.keys_name().into_iter().flat_map(|named| names(question, &mention(named, slot, true), "\"")),
            );
            if text[word.clone()].starts_with('"') || (matches!(holder.form, Form::Map(_)) && slot.schema().is_some()) {
                offers.clear();
            }
            (word, offers)
        }
        At::Value { node, slot } => {
            let (range, has_brackets) = match node {
                None => (offset..offset, false),
                Some(Node { form: Form::Tuple(Some(word), _) | Form::Keyed(Some(word), _), range }) => {
                    (range.start..text.floor_char_boundary(range.start + word.len()), range.len() > word.len())
                }
                Some(Node { form: Form::None | Form::Bool(_), range }) => (range.clone(), false),
                Some(_) => return None,
            };
            let mut offers = values(level, slot, has_brackets);
            offers
                .extend(slot.named().into_iter().flat_map(|named| names(question, &mention(named, slot, false), "\"")));
            (range, offers)
        }
    })
}

/// The brackets or quotes that a value of this kind is written in.
fn blank(kind: Kind) -> &'static str {
    match kind.required() {
        Kind::Text | Kind::File(_) | Kind::Entity => "\"$0\"",
        Kind::Triple(_) | Kind::Direction | Kind::Record(_) => "($0)",
        Kind::List(_) => "[$0]",
        Kind::Map(_) => "{$0}",
        _ => "",
    }
}

fn key(property: &Property, holder: Slot, has_colon: bool) -> Offer {
    let name = property.name;
    let mut offer = Offer::new(name, Icon::Property, &format!("{name}: {}", blank(property.kind)));
    // With no snippets the cursor would be left after the brackets.
    offer.plain = format!("{name}: ");
    if has_colon {
        (offer.snippet, offer.plain) = (name.into(), name.into());
    }
    Offer {
        detail: kind_text(property.kind, &|it| it.into()).replace('`', ""),
        doc: describe_key(property, holder),
        ..offer
    }
}

fn values(level: &LevelText, slot: Slot, has_brackets: bool) -> Vec<Offer> {
    let word = |word: &str| Offer::new(word, Icon::Value, word);
    match slot.kind {
        Kind::Bool => vec![word("true"), word("false")],
        Kind::Any => vec![word("true"), word("false"), Offer::new("Entity", Icon::Variant, "Entity(\"$0\")")],
        Kind::Choice(choice) => choice().variants.iter().map(|it| variant(it, has_brackets)).collect(),
        Kind::Record(_) if slot.key.is_empty() && !has_brackets => {
            let (heading, key) =
                if level.is_project { ("Project", "name: \"$0\"") } else { ("Level", "entities: [$0]") };
            vec![Offer::new(heading, Icon::Class, &format!("{heading}({key})"))]
        }
        _ => Vec::new(),
    }
}

/// The schema's example, with a stop at each of its values.
fn variant(variant: &Variant, has_brackets: bool) -> Offer {
    let plain = if has_brackets || variant.example.is_empty() { variant.name } else { variant.example };
    let mut snippet = plain.replace("()", "($0)");
    if snippet == plain
        && let Ok(example) = syntax::parse(&Source::new("", plain))
    {
        let parts: Vec<&Node> = example.entries().iter().map(|entry| &entry.value).chain(example.items()).collect();
        for (index, part) in parts.into_iter().enumerate().rev() {
            let quote = usize::from(matches!(part.form, Form::Text(_)));
            let range = part.range.start + quote..part.range.end - quote;
            snippet.replace_range(range.clone(), &format!("${{{}:{}}}", index + 1, plain[range].replace('}', "\\}")));
        }
    }
    let offer = Offer::new(variant.name, Icon::Variant, plain);
    Offer { snippet, detail: variant.example.into(), doc: describe_variant(variant), ..offer }
}

/// The names that could stand where `mention` does, each between `quote`s.
fn names(question: &Question, mention: &Mention, quote: &str) -> Vec<Offer> {
    let (project, file) = (question.project, question.file);
    let mut stages = project.stages_around(file, mention);
    if stages.is_empty() {
        stages = project.stages.iter().collect::<Vec<&Stage>>();
    }
    let others = |named: Named| {
        let all = project.files.values().flat_map(|file| &file.mentions);
        all.filter(move |it| it.named == named && it.is_definition && !std::ptr::eq(*it, mention))
    };
    let (icon, names): (Icon, BTreeSet<String>) = match mention.named {
        Named::Prefab | Named::Entity if mention.is_definition => return Vec::new(),
        _ if mention.is_param_text()
            && let kind = project.declared_kind(file, mention)
            && !matches!(kind, Some(Kind::Entity)) =>
        {
            (Icon::File, kind.map(|kind| files(question, Slot { kind, ..mention.slot })).unwrap_or_default())
        }
        Named::Prefab => {
            let own = file.thing_of(mention).and_then(|thing| Some(&thing.get().prefab_name.as_ref()?.0));
            let all = stages.iter().flat_map(|stage| stage.texts()).flat_map(|level| level.prefabs.keys());
            (Icon::Class, all.filter(|name| Some(*name) != own).cloned().collect())
        }
        Named::Entity => {
            let spawned = others(Named::Entity).filter(|it| it.in_lua.is_some() && mention.in_lua.is_some());
            let written = stages.iter().flat_map(|stage| stage.entity_names(file.thing_of(mention)));
            (Icon::Reference, written.chain(spawned.map(|it| it.text.clone())).collect())
        }
        Named::Child => (
            Icon::Reference,
            project.children(file, mention).iter().filter_map(|it| it.name()).map(String::from).collect(),
        ),
        Named::Tag => (Icon::Value, others(Named::Tag).map(|it| it.text.clone()).collect()),
        Named::Action => {
            let bound = DEFAULT_BINDINGS.iter().map(|(action, _)| *action);
            let built_in = bound.filter(|action| mention.is_definition || BUILT_IN_ACTIONS.contains(action));
            (Icon::Value, built_in.map(String::from).chain(others(Named::Action).map(|it| it.text.clone())).collect())
        }
        Named::Param => (Icon::Property, project.params(file, mention).iter().map(|(_, it)| it.text.clone()).collect()),
        Named::Event if mention.is_definition => {
            (Icon::Value, others(Named::Event).map(|it| it.text.clone()).collect())
        }
        Named::Event => (Icon::Value, project.known(Named::Event).into_iter().map(String::from).collect()),
        Named::Path => return Vec::new(),
        Named::Button => (Icon::Value, BUTTONS.iter().map(|it| it.to_string()).collect()),
        Named::Method => {
            let functions = project.method_holders(file, mention).into_iter().flat_map(|script| script.functions());
            (Icon::Method, functions.map(|it| it.text.clone()).collect())
        }
        Named::Clip => (Icon::Value, project.clips(file, mention, question.live.assets())),
        Named::Gait => (Icon::Property, Gait::ALL.map(|gait| gait.name().into()).into()),
        Named::File => (Icon::File, files(question, mention.slot)),
    };
    let closer = quote.chars().next().or(question.text()[..mention.range.start].chars().next_back()).unwrap_or('"');
    let offer = |name: String| {
        let escaped = name.replace('\\', "\\\\").replace(closer, &format!("\\{closer}")).replace('\n', "\\n");
        Offer::verbatim(name, icon, format!("{quote}{escaped}{quote}"))
    };
    names.into_iter().filter(|name| !name.is_empty()).map(offer).collect()
}

/// Those of the project's files that fit, as this file would name them.
fn files(question: &Question, slot: Slot) -> BTreeSet<String> {
    let (own, Kind::File(wanted)) = (question.file.path(), slot.kind) else { return BTreeSet::new() };
    let fits = |path: &&String| {
        let is_other = *path != own
            && !path.ends_with(".test.lua")
            && paths::file_name(path) != crate::level::load::project::PROJECT_FILE;
        is_other && FileType::of(path).is_some_and(|found| found == wanted || wanted == FileType::Any)
    };
    let spell = |path: &String| match paths::relative(paths::folder(own), path) {
        path if slot.key != "require" => path,
        path => format!("{}{}", if path.starts_with('.') { "" } else { "./" }, path.trim_end_matches(".lua")),
    };
    question.live.listed.iter().filter(fits).map(spell).collect()
}
