//! Checks what was written against what a property takes. Files, Lua and `--set` all pass through here.

use super::syntax::{self, Entry, Form, Node};
use crate::diagnostic::{Hint, Problem, Source, suggest};
use crate::geometry::Vec3;
use crate::level::schema::{Choice, Kind, Limits, Property, SIGNED, Variant, find_property};
use crate::level::sets::{self, Target};
use crate::level::value::{Parts, Value, snake_case};
use crate::level::{ScriptList, paths};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// What a value was written in, and so how a message spells its examples.
#[derive(Clone, Copy)]
enum Language {
    Ron,
    Lua,
}

pub struct Checker<'a> {
    language: Language,
    /// What paths are relative to.
    folder: &'a str,
    /// The text that the nodes were read from, if any.
    text: &'a str,
    pub problems: Vec<(Problem, Range<usize>)>,
    /// Each file that has been named, and where it first was.
    pub files: BTreeMap<String, Range<usize>>,
}

/// Checks one whole value, stopping at the first problem.
pub fn check_value(node: &Node, kind: Kind, name: &str, folder: &str) -> Result<Value, Problem> {
    Checker::new(folder, "").whole_value(node, kind, name)
}

/// The same, for a value that a script gave.
pub fn check_lua_value(node: &Node, kind: Kind, name: &str, folder: &str) -> Result<Value, Problem> {
    Checker { language: Language::Lua, ..Checker::new(folder, "") }.whole_value(node, kind, name)
}

/// Reads one value written in RON, as `--set` and the inspector take it.
pub fn parse_value(ron: &str, kind: Kind, name: &str, folder: &str) -> Result<Value, Problem> {
    let is_text = matches!(kind.required(), Kind::Text | Kind::File(_) | Kind::Entity) || ron.starts_with('#');
    // A shell takes the quotes off text.
    let node = if is_text && !ron.contains('"') && ron != "None" {
        Form::Text(ron.into()).into()
    } else {
        syntax::parse(&Source::new("", ron)).map_err(|error| match syntax::has_decimal_comma(ron) {
            true => Problem::new(format!("`{ron}` is not a value"), syntax::DECIMAL_COMMA_HINT),
            false if ron.trim().is_empty() => Problem::new(format!("`{name}` needs a value"), "write one, or `None`"),
            false => Problem::new(format!("`{ron}` is not a value"), error.hint),
        })?
    };
    let value = Checker::new(folder, ron).whole_value(&node, kind, name)?;
    kind.require_keys(&value)?;
    Ok(value)
}

impl<'a> Checker<'a> {
    pub fn new(folder: &'a str, text: &'a str) -> Self {
        Self { language: Language::Ron, folder, text, problems: Vec::new(), files: BTreeMap::new() }
    }

    fn whole_value(mut self, node: &Node, kind: Kind, name: &str) -> Result<Value, Problem> {
        let value = self.value(node, kind, name);
        self.problems.into_iter().next().map_or(Ok(value.unwrap_or_default()), |(problem, _)| Err(problem))
    }

    fn either(&self, in_ron: &str, in_lua: &str) -> String {
        match self.language {
            Language::Ron => in_ron.into(),
            Language::Lua => in_lua.into(),
        }
    }

    fn refuse<T>(&mut self, range: &Range<usize>, message: String, hint: impl Into<Hint>) -> Option<T> {
        self.problems.push((Problem::new(message, hint), range.clone()));
        None
    }

    /// `None` when it was refused. A record keeps its good keys, so that one slip does not cause more errors.
    pub fn value(&mut self, node: &Node, kind: Kind, name: &str) -> Option<Value> {
        match (kind, &node.form) {
            (Kind::Optional(_) | Kind::Several(_) | Kind::Any | Kind::List(_) | Kind::Map(_), Form::None) => {
                Some(Value::None)
            }
            (Kind::Several(item), Form::List(items)) => self.several(items, *item, name),
            (Kind::Optional(inner) | Kind::Several(inner), _) => self.value(node, *inner, name),
            (Kind::Bool | Kind::Any, Form::Bool(flag)) => Some(Value::Bool(*flag)),
            (Kind::Number(limits), Form::Number(_)) => self.number(node, limits, name).map(Value::Number),
            (Kind::Any, Form::Number(_)) => {
                self.number(node, Limits { least: f64::MIN, most: f64::MAX }, name).map(Value::Number)
            }
            (Kind::Whole(limits), Form::Number(number)) if number.fract() == 0.0 => {
                self.number(node, limits, name).map(Value::Number)
            }
            (Kind::Triple(limits), Form::List(_) | Form::Tuple(None, _)) => self.triple(node, limits, name),
            (Kind::Direction, Form::List(_) | Form::Tuple(None, _)) => self.direction(node, name),
            (Kind::Color, Form::List(_) | Form::Tuple(None, _)) => {
                self.triple(node, Limits { least: 0.0, most: 1.0 }, name)
            }
            (Kind::Color, Form::Text(text)) if hex_color(text).is_some() => hex_color(text).map(Value::Triple),
            (Kind::Text | Kind::Any, Form::Text(text)) => Some(Value::Text(text.as_str().into())),
            (Kind::File(_), Form::Text(path) | Form::Backslashed(path)) if !path.is_empty() => self.file(node),
            (_, Form::Backslashed(_)) => {
                self.problems.push((syntax::bad_escape(), node.range.clone()));
                None
            }
            (Kind::Entity, Form::Text(text)) => Some(Value::Entity(text.as_str().into())),
            (Kind::Entity | Kind::Any, Form::Tuple(Some(word), items)) if word == "Entity" && items.len() == 1 => {
                self.value(&items[0], Kind::Entity, name)
            }
            (Kind::List(item), Form::List(items)) => self.list(items, *item, name),
            (Kind::Any, Form::Tuple(None, items))
                if items.first().is_some_and(|item| matches!(item.form, Form::Number(_))) =>
            {
                self.triple(node, SIGNED, name)
            }
            (Kind::Any, Form::List(items) | Form::Tuple(None, items)) => self.list(items, Kind::Any, name),
            (Kind::Record(schema), Form::Keyed(_, entries) | Form::Map(entries)) => {
                Some(Value::Record(self.keys(entries, schema().properties, schema().noun)))
            }
            (Kind::Record(_), Form::Tuple(None, items) | Form::List(items)) if items.is_empty() => {
                Some(Value::Record(Vec::new()))
            }
            (Kind::Map(item), Form::Keyed(None, entries) | Form::Map(entries)) => Some(self.map(entries, *item)),
            (Kind::Any, Form::Keyed(None, entries) | Form::Map(entries)) => Some(self.map(entries, Kind::Any)),
            (Kind::Map(_), Form::Tuple(None, items) | Form::List(items)) if items.is_empty() => {
                Some(Value::Map(Vec::new()))
            }
            (Kind::Choice(choice), Form::Tuple(Some(word), _) | Form::Keyed(Some(word), _) | Form::Text(word)) => {
                self.variant(node, choice(), word)
            }
            _ => self.mismatch(node, kind, name),
        }
    }

    fn file(&mut self, node: &Node) -> Option<Value> {
        let path = paths::join(self.folder, node.as_path(self.text)?);
        if !self.files.contains_key(&path) {
            self.files.insert(path.clone(), node.range.clone());
        }
        Some(Value::File(path))
    }

    fn number(&mut self, node: &Node, Limits { least, most }: Limits, name: &str) -> Option<f64> {
        let Form::Number(number) = node.form else { return self.mismatch(node, Kind::Number(SIGNED), name) };
        let (message, hint) = if !number.is_finite() {
            (
                format!("`{name}` must be a finite number, not {number}"),
                "look for a division by zero, or write a number".into(),
            )
        } else if number < 0.0 && least >= 0.0 {
            (format!("`{name}` cannot be negative"), format!("use {least} or more"))
        } else if number < least {
            (format!("`{name}` is too small"), format!("use {least} or more"))
        } else if number > most {
            (format!("`{name}` is too large"), format!("use {most} or less"))
        } else {
            return Some(number);
        };
        self.refuse(&node.range, message, hint)
    }

    fn triple(&mut self, node: &Node, limits: Limits, name: &str) -> Option<Value> {
        let [x, y, z] = node.items() else {
            let commas =
                node.items().len() > 3 && self.text.get(node.range.clone()).is_some_and(syntax::has_decimal_comma);
            let hint = if commas {
                syntax::DECIMAL_COMMA_HINT.into()
            } else {
                format!("write it like `{}`", self.either("(1, 2, 3)", "vec(1, 2, 3)"))
            };
            let wanted = self.either("three numbers", "a vector");
            return self.refuse(&node.range, format!("`{name}` takes {wanted}, not {}", node.items().len()), hint);
        };
        let [x, y, z] = [x, y, z].map(|part| self.number(part, limits, name));
        Some(Value::Triple(Vec3::new(x? as f32, y? as f32, z? as f32)))
    }

    fn direction(&mut self, node: &Node, name: &str) -> Option<Value> {
        let value = self.triple(node, SIGNED, name)?;
        if value.triple()?.length() < 1e-6 {
            return self.refuse(&node.range, format!("`{name}` points nowhere"), "make one of its numbers non-zero");
        }
        Some(value)
    }

    fn list(&mut self, items: &[Node], kind: Kind, name: &str) -> Option<Value> {
        let checked: Vec<_> = items.iter().map(|item| self.value(item, kind, name)).collect();
        checked.into_iter().collect::<Option<_>>().map(Value::List)
    }

    fn several(&mut self, items: &[Node], kind: Kind, name: &str) -> Option<Value> {
        if let Some(extra) = items.get(ScriptList::MOST) {
            return self.refuse(&extra.range, format!("`{name}` lists at most {}", ScriptList::MOST), "list fewer");
        }
        let Value::List(values) = self.list(items, kind, name)? else { return None };
        match (1..values.len()).find(|at| values[..*at].contains(&values[*at])) {
            Some(at) => self.refuse(&items[at].range, format!("`{name}` lists this twice"), "keep one of them"),
            None if values.len() > 1 => Some(Value::List(values)),
            None => Some(values.into_iter().next().unwrap_or_default()),
        }
    }

    /// The value of one of a switch's `sets`.
    fn setting(&mut self, entry: &Entry) -> Option<Value> {
        let target = Target::of(&entry.key).map_err(|it| self.problems.push((it, entry.key_range.clone()))).ok()?;
        let value = self.value(&entry.value, target.kind, target.path)?;
        target.kind.require_keys(&value).map_err(|it| self.problems.push((it, entry.value.range.clone()))).ok()?;
        Some(sets::stored(value))
    }

    pub fn is_repeated(&mut self, entry: &Entry, repeated: bool) -> bool {
        if repeated {
            self.refuse::<()>(&entry.key_range, format!("`{}` is given twice", entry.key), "keep one of them");
        }
        repeated
    }

    fn map(&mut self, entries: &[Entry], kind: Kind) -> Value {
        let mut seen = BTreeSet::new();
        let mut parts = Parts::new();
        for entry in entries {
            if !self.is_repeated(entry, !seen.insert(&entry.key)) {
                let value = match kind {
                    Kind::OfProperty => self.setting(entry),
                    _ => self.value(&entry.value, kind, &entry.key),
                };
                parts.extend(value.map(|value| (entry.key.clone().into(), value)));
            }
        }
        Value::Map(parts)
    }

    pub fn keys<'e>(
        &mut self,
        entries: impl IntoIterator<Item = &'e Entry>,
        known: &'static [Property],
        noun: &str,
    ) -> Parts {
        let mut parts = Parts::new();
        for entry in entries {
            match find_property(known, noun, &entry.key) {
                Err(problem) => self.problems.push((problem, entry.key_range.clone())),
                Ok(_) if self.is_repeated(entry, parts.iter().any(|(key, _)| *key == entry.key)) => {}
                Ok(Property { name, kind, .. }) => {
                    parts.extend(self.value(&entry.value, *kind, name).map(|value| ((*name).into(), value)));
                }
            }
        }
        parts
    }

    pub fn variant(&mut self, node: &Node, choice: &Choice, word: &str) -> Option<Value> {
        let is_text = matches!(node.form, Form::Text(_));
        let spelt = |variant: &Variant| if is_text { snake_case(variant.name) } else { variant.name.into() };
        let Some(variant) = choice.variants.iter().find(|variant| variant.name == word || spelt(variant) == word)
        else {
            let known: Vec<String> = choice.variants.iter().map(spelt).collect();
            let range = if is_text { node.range.clone() } else { node.range.start..node.range.start + word.len() };
            return self.refuse(
                &range,
                format!("`{word}` is not {}", choice.noun),
                suggest(word, known.iter().map(String::as_str)),
            );
        };
        let example =
            format!("write it like `{}`", if variant.parts.is_empty() { variant.name } else { variant.example });
        let before = self.problems.len();
        let parts = match (node.items(), variant.parts) {
            ([], _) => self.keys(node.entries(), variant.parts, &format!("`{}`", variant.name)),
            ([only], [part]) if variant.is_positional => {
                vec![(part.name.into(), self.value(only, part.kind, part.name)?)]
            }
            (_, [part @ Property { kind: Kind::Direction, .. }]) => {
                vec![(part.name.into(), self.direction(node, part.name)?)]
            }
            (_, []) => return self.refuse(&node.range, format!("`{}` takes no values", variant.name), example),
            _ => return self.refuse(&node.range, format!("the values of `{}` need their keys", variant.name), example),
        };
        if self.problems.len() > before {
            return None;
        }
        let absent = |part: &&Property| !parts.iter().any(|(key, _)| key == part.name) && variant.requires(part.name);
        if let Some(part) = variant.parts.iter().find(absent) {
            return self.refuse(&node.range, format!("`{}` needs `{}`", variant.name, part.name), example);
        }
        Some(Value::Variant(variant.name.into(), parts))
    }

    pub fn mismatch<T>(&mut self, node: &Node, kind: Kind, name: &str) -> Option<T> {
        let (wanted, example) = match kind.required() {
            Kind::Bool => ("true or false".into(), "true".into()),
            Kind::Number(_) => ("a number".into(), "2.5".into()),
            Kind::Whole(_) => ("a whole number".into(), "2".into()),
            Kind::Triple(_) | Kind::Direction => {
                (self.either("three numbers", "a vector"), self.either("(1, 2, 3)", "vec(1, 2, 3)"))
            }
            Kind::Color => ("a colour".into(), self.either("(1, 0.5, 0)", "vec(1, 0.5, 0)") + "` or `\"#ff8000\""),
            Kind::Text => ("text".into(), "\"text\"".into()),
            Kind::File(_) => ("a file's path".into(), "\"folder/name\"".into()),
            Kind::Entity => ("an entity's name".into(), "\"hero\"".into()),
            Kind::List(_) => ("a list".into(), self.either("[first, second]", "{ first, second }")),
            Kind::Map(_) => ("names with values".into(), self.either("{ \"name\": value }", "{ name = value }")),
            Kind::Record(schema) => {
                let key = schema().required.first().unwrap_or(&schema().properties[0].name);
                let example = self.either(&format!("({key}: ...)"), &format!("{{ {key} = ... }}"));
                (self.either("keys in round brackets", "a table"), example)
            }
            Kind::Choice(choice) => {
                let Variant { name, example, .. } = choice().variants[0];
                (choice().noun.into(), if example.is_empty() { name } else { example }.into())
            }
            Kind::Any | Kind::Optional(_) | Kind::Several(_) | Kind::OfProperty => {
                (String::from("plain data"), String::from("12`, `\"text\"` or `Entity(\"door\")"))
            }
        };
        let found = match &node.form {
            Form::None => self.either("nothing", "nil"),
            Form::Bool(flag) => flag.to_string(),
            Form::Number(number) if matches!(kind.required(), Kind::Triple(_) | Kind::Direction) => {
                format!("the single number {number}")
            }
            Form::Number(number) => number.to_string(),
            Form::Text(text) if matches!(kind.required(), Kind::Color) && text.len() < 40 => format!("\"{text}\""),
            Form::Text(_) | Form::Backslashed(_) => "text".into(),
            Form::List(_) => "a list".into(),
            Form::Tuple(Some(word), _) | Form::Keyed(Some(word), _) => format!("`{word}`"),
            Form::Tuple(None, items) => format!("{} values", items.len()),
            Form::Keyed(None, _) | Form::Map(_) => "keys".into(),
        };
        let hint = match (&node.form, kind.required()) {
            (Form::Tuple(Some(word), _), _) if ["true", "false", "none"].contains(&word.to_lowercase().as_str()) => {
                suggest(word, ["true", "false", "None"])
            }
            (Form::Tuple(Some(word), items), Kind::Text | Kind::Entity | Kind::File(_) | Kind::Any)
                if items.is_empty() =>
            {
                format!("put it between double quotes: \"{word}\"").into()
            }
            _ => format!("write it like `{example}`").into(),
        };
        self.refuse(&node.range, format!("`{name}` takes {wanted}, not {found}"), hint)
    }
}

fn hex_color(text: &str) -> Option<Vec3> {
    let digits = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16)).collect::<Option<Vec<u32>>>()?;
    let channels = match digits[..] {
        [r, g, b] => [r * 17, g * 17, b * 17],
        [r, r2, g, g2, b, b2] => [r * 16 + r2, g * 16 + g2, b * 16 + b2],
        _ => return None,
    };
    Some(Vec3::from_array(channels.map(|channel| channel as f32 / 255.0)))
}
