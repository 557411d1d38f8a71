//! The literal names in a script. What each argument names follows from the description of the call.

use super::mention::{InLua, Mention, Receiver};
use super::slot::{Named, Slot};
use crate::level::FileType;
use crate::level::schema::Property;
use crate::level::{EntityDef, Kind, Record, Settings, paths};
use crate::lua_text::{Call, Outline, Place, Scope, Source, Use, Value, Word};
use crate::reference::{self, Owner};
use std::ops::Range;

#[derive(Default)]
pub struct ScriptNames {
    pub mentions: Vec<Mention>,
    /// Where a test's level is written out.
    pub inline_levels: Vec<Range<usize>>,
    /// Whether it declares a test in a level that only running would tell.
    pub has_computed_level: bool,
    /// Whether it may go to another level.
    pub loads_levels: bool,
    /// How the names that it puts together for what it spawns may start.
    pub spawned_prefixes: Vec<String>,
}

pub fn read(path: &str, outline: &Outline) -> ScriptNames {
    let mut walk = Walk { folder: paths::folder(path), names: ScriptNames::default() };
    for call in &outline.calls {
        walk.call(call);
    }
    for assignment in &outline.assignments {
        if let Some((slot, in_lua)) = property(&assignment.place) {
            walk.value(
                &assignment.value,
                slot,
                &InLua { is_sure: in_lua.is_sure && !assignment.is_protected, ..in_lua },
            );
        }
    }
    for (place, text) in &outline.comparisons {
        let is_sure = is_first_given_to(place, "on_action");
        let compared = InLua { receiver: Receiver::Other, call: None, is_sure, is_compared: true };
        let slot = match &place.steps[..] {
            [_, .., last]
                if last.text == "name" && !place.steps[..place.steps.len() - 1].iter().all(|it| it.text == "level") =>
            {
                Some(Slot::new(Kind::Entity, "name", ""))
            }
            [only] if only.text == "action" || is_first_given_to(place, "on_action") => {
                Some(Slot::new(Kind::Text, "action", ""))
            }
            [only] if only.text == "clip" || is_first_given_to(place, "on_animation_end") => {
                Some(Slot::new(Kind::Text, "clip", ""))
            }
            _ => property(place).map(|(slot, _)| slot),
        };
        if let Some(slot) = slot {
            walk.text(text, slot, &compared);
        }
    }
    for Use { place, is_protected, .. } in &outline.uses {
        let Some(at) = place.steps.iter().skip(1).position(|step| step.text == "params") else { continue };
        if let Some(key) = place.steps.get(at + 2).filter(|key| !key.text.is_empty()) {
            let is_written = outline.assignments.iter().any(|it| it.place.steps.last() == Some(key));
            let in_lua =
                InLua { receiver: receiver(place, at + 1), call: None, is_sure: !is_protected, is_compared: false };
            walk.mention(Named::Param, key, Slot::new(Kind::Any, "params", ""), &in_lua).is_definition = is_written;
        }
    }
    // Several tests may share a level through a constant.
    walk.names.inline_levels.sort_by_key(|range| range.start);
    walk.names.inline_levels.dedup();
    walk.names
}

fn is_first_given_to(place: &Place, callback: &str) -> bool {
    matches!(&place.source, Source::Parameter(function, 0) if function == callback)
}

/// Whether it starts from an entity that a callback was given, or that one of our methods returned.
pub fn starts_at_an_entity(place: &Place) -> bool {
    let lua_type = match &place.source {
        Source::Unknown | Source::SelfOf { .. } => None,
        Source::Parameter(function, number) => {
            reference::callback(function).and_then(|it| Some(it.parameters().nth(*number)?.1))
        }
        Source::Result(method) => {
            [Owner::Level, Owner::Entity].into_iter().find_map(|it| Some(reference::function(it, method)?.returns))
        }
    };
    matches!(lua_type, Some("Entity" | "Entity?"))
}

/// What the first `steps` of a place are.
pub fn receiver(place: &Place, steps: usize) -> Receiver {
    match (place.steps.first().map(|first| first.text.as_str()), place.scope) {
        _ if steps != 1 => Receiver::Other,
        (Some("level"), Scope::Global) => Receiver::Level,
        (Some("self"), _) => Receiver::This,
        _ => Receiver::Other,
    }
}

/// What a place such as `self.model.file` takes.
fn property(place: &Place) -> Option<(Slot, InLua)> {
    let receiver = receiver(place, 1);
    let roots = [Kind::Record(EntityDef::schema), Kind::Record(Settings::schema)];
    let follow = |root: &Kind| {
        let under = |slot: Slot, step: &Word| slot.under(slot.schema().map_or(&[], |it| it.properties), &step.text);
        place.steps.get(1..).filter(|steps| !steps.is_empty())?.iter().try_fold(Slot::new(*root, "", ""), under)
    };
    let slot = roots[usize::from(receiver == Receiver::Level)..].iter().find_map(follow)?;
    Some((
        slot,
        InLua {
            receiver,
            call: None,
            is_sure: receiver != Receiver::Other || starts_at_an_entity(place),
            is_compared: false,
        },
    ))
}

struct Walk<'a> {
    folder: &'a str,
    names: ScriptNames,
}

impl Walk<'_> {
    fn call(&mut self, call: &Call) {
        let (name, receiver) = (call.name.text.as_str(), receiver(&call.receiver, call.receiver.steps.len()));
        let in_lua = InLua { receiver, call: Some(name.into()), is_sure: !call.is_protected, is_compared: false };
        if call.receiver.steps.is_empty() && call.receiver.scope == Scope::Global {
            let is_sure = in_lua.is_sure && call.is_in_function && name == "require";
            return self.global(call, &InLua { is_sure, ..in_lua });
        }
        let owners: &[Owner] = match receiver {
            _ if !call.has_colon => &[],
            Receiver::Level => &[Owner::Level],
            Receiver::This => &[Owner::Entity, Owner::Level],
            Receiver::Other if call.receiver.is("t") => &[Owner::Tester],
            Receiver::Other => &[Owner::Entity],
        };
        let Some((owner, function)) =
            owners.iter().find_map(|owner| Some((*owner, reference::function(*owner, name)?)))
        else {
            return;
        };
        self.names.loads_levels |= name == "load";
        for ((parameter, lua_type), value) in function.parameters().zip(&call.arguments) {
            let key = parameter.trim_end_matches('?');
            let kind = match key {
                // A test's files are those that it writes.
                "file" if owner != Owner::Tester => {
                    Kind::File(if name == "load" { FileType::Level } else { FileType::Sound })
                }
                "name" if name == "find" => Kind::Entity,
                _ if name == "emit" && lua_type == "string" => {
                    self.value(value, Slot::new(Kind::Text, "event", "emit"), &in_lua);
                    continue;
                }
                "overrides" => Kind::Record(EntityDef::schema),
                _ if lua_type == "string" => Kind::Text,
                _ => Kind::Any,
            };
            let slot = Slot::new(kind, key, function.name);
            match (value, kind) {
                (Value::Table(entries), Kind::Any) => {
                    let keys = reference::schema_of_class(lua_type).map_or(&[][..], |schema| schema.properties);
                    self.keys(entries, slot, keys, &in_lua);
                }
                _ => self.value(value, slot, &in_lua),
            }
        }
    }

    /// Running a file finds what is wrong with most of these, which are noted only to be followed.
    fn global(&mut self, call: &Call, in_lua: &InLua) {
        match (call.name.text.as_str(), &call.arguments[..]) {
            ("require", [Value::Text(name), ..]) => {
                let (usual, exact) = paths::required(&name.text);
                for text in [usual].into_iter().chain(exact) {
                    let slot = Slot::new(Kind::File(FileType::Script), "require", "");
                    self.text(&Word { text, range: name.range.clone() }, slot, in_lua);
                }
            }
            ("test", [_, Value::Text(level), ..]) if level.text.contains('(') && !level.text.ends_with(".ron") => {
                self.names.inline_levels.push(level.range.clone());
            }
            ("test", [_, Value::Text(level), ..]) => {
                self.text(level, Slot::new(Kind::File(FileType::Level), "level", "test"), in_lua)
            }
            ("test", [_, Value::Template(level), ..]) if level.text.contains('(') => {
                self.names.inline_levels.push(level.range.clone());
                self.names.has_computed_level = true;
            }
            ("wait", [_, event]) => self.value(event, Slot::new(Kind::Text, "event", "wait"), in_lua),
            ("wait_any", choices) => {
                for choice in choices {
                    if let Value::Table(items) = choice
                        && let [_, (None, event)] = &items[..]
                    {
                        self.value(event, Slot::new(Kind::Text, "event", "wait"), in_lua);
                    }
                }
            }
            ("param", [Value::Text(name), ..]) => {
                let in_lua = InLua { receiver: Receiver::This, ..in_lua.clone() };
                self.mention(Named::Param, name, Slot::new(Kind::Any, "params", "param"), &in_lua).is_definition = true;
            }
            ("test", _) => self.names.has_computed_level = true,
            (name, [parts]) if name.starts_with(char::is_uppercase) => {
                let slot = Slot::new(Kind::Any, "", "");
                match (parts, reference::variant(name).map_or(&[][..], |variant| variant.parts)) {
                    (Value::Table(entries), keys) => self.keys(entries, slot, keys, in_lua),
                    (_, [only]) => self.value(parts, slot.of(only), in_lua),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn keys(&mut self, entries: &[(Option<Word>, Value)], holder: Slot, keys: &[Property], in_lua: &InLua) {
        for (key, value) in entries {
            if let Some(property) = keys.iter().find(|it| key.as_ref().is_some_and(|key| key.text == it.name)) {
                self.value(value, holder.of(property), in_lua);
            }
        }
    }

    fn mention(&mut self, named: Named, word: &Word, slot: Slot, in_lua: &InLua) -> &mut Mention {
        let text = if named == Named::File { paths::join(self.folder, &word.text) } else { word.text.clone() };
        let is_definition = slot.key == "tags" || slot.holder == "emit";
        let (range, in_lua) = (word.range.clone(), Some(in_lua.clone()));
        self.names.mentions.push_mut(Mention { named, text, range, slot, is_definition, level: None, in_lua })
    }

    fn text(&mut self, word: &Word, slot: Slot, in_lua: &InLua) {
        if let Some(named) = slot.named() {
            self.mention(named, word, slot, in_lua);
        }
    }

    fn value(&mut self, value: &Value, slot: Slot, in_lua: &InLua) {
        match value {
            Value::Text(word) => self.text(word, slot, in_lua),
            Value::Either(sides) => {
                for side in &**sides {
                    self.value(side, slot, in_lua);
                }
            }
            Value::Table(entries) => {
                for (key, value) in entries {
                    if let (Some(key), Some(named @ (Named::Param | Named::Action))) = (key, slot.keys_name()) {
                        self.mention(named, key, slot, in_lua).is_definition = true;
                    }
                    let inner = match (key, slot.kind) {
                        (Some(key), _) if slot.is_entity() && ["name", ""].contains(&key.text.as_str()) => {
                            self.spawned_name(if key.text.is_empty() { &Value::Unknown } else { value }, in_lua);
                            continue;
                        }
                        (Some(key), _) => slot.under(slot.schema().map_or(&[], |it| it.properties), &key.text),
                        (None, Kind::List(item)) => Some(Slot { kind: item.required(), ..slot }),
                        (None, Kind::File(_)) => Some(slot),
                        (None, _) => None,
                    };
                    if let Some(inner) = inner {
                        self.value(value, inner, in_lua);
                    }
                }
            }
            _ if slot.is_entity() => self.spawned_name(&Value::Unknown, in_lua),
            _ => {}
        }
    }

    fn spawned_name(&mut self, name: &Value, in_lua: &InLua) {
        match name {
            Value::Text(word) => {
                self.mention(Named::Entity, word, Slot::new(Kind::Entity, "name", "overrides"), in_lua).is_definition =
                    true;
            }
            Value::Starting(prefix) => self.names.spawned_prefixes.push(prefix.clone()),
            _ => self.names.spawned_prefixes.push(String::new()),
        }
    }
}
