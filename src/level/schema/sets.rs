//! The entries of a switch's `sets`: whose property each names, and what that takes.

use super::value::{Value, axis, list_index};
use super::{FRACTION, Kind, NUMBER, Record, find_property};
use crate::diagnostic::Problem;
use crate::level::{EntityDef, Settings};

/// As a name, the level.
pub const LEVEL: &str = "level";
/// As a name, the switch's own entity, unless another is called that.
pub const ITSELF: &str = "self";

/// Keys that say what an entity is, rather than how it is for now.
const FIXED: [&str; 12] = [
    "name",
    "prefab",
    "children",
    "copies",
    "script",
    "switch",
    "version",
    "include",
    "prefabs",
    "entities",
    "actions",
    "tick_rate",
];

pub struct Target<'a> {
    /// An entity's, or `LEVEL`, or `ITSELF`.
    pub name: &'a str,
    pub path: &'a str,
    pub kind: Kind,
}

impl<'a> Target<'a> {
    /// A name may hold dots, so it ends at the first one that a property follows.
    pub fn of(key: &'a str) -> Result<Self, Problem> {
        let splits = key.match_indices('.').map(|(at, _)| Self::new(&key[..at], &key[at + 1..]));
        let nameless = || {
            let hint = format!("write `door.{key}`, `{ITSELF}.{key}` or `{LEVEL}.{key}`");
            Err(Problem::new(format!("`{key}` does not say whose property it is"), hint))
        };
        // `door.switch.on` is not the `on` of something called `door.switch`.
        let fits = |split: &Result<Self, Problem>| split.as_ref().is_ok_and(|it| !it.name.ends_with(".switch"));
        splits.clone().find(fits).or_else(|| splits.clone().next()).unwrap_or_else(nameless)
    }

    fn new(name: &'a str, path: &'a str) -> Result<Self, Problem> {
        if let Some(key) = path.split('.').next().filter(|key| FIXED.contains(key)) {
            let hint = match key {
                "switch" => "make the other switch depend on this one, as in `when: All([\"plate\"])`",
                _ => "set `enabled` on an entity that has what is wanted",
            };
            return Err(Problem::new(format!("a switch cannot set `{key}`"), hint));
        }
        let root = Kind::Record(if name == LEVEL { Settings::schema } else { EntityDef::schema });
        Ok(Self { name, path, kind: path.split('.').try_fold(root, part_of_any)? })
    }

    pub fn steps(&self) -> Vec<&'a str> {
        self.path.split('.').collect()
    }
}

/// The kind of a part of any value of a kind.
fn part_of_any(kind: Kind, step: &str) -> Result<Kind, Problem> {
    let no_part = |hint: &str| Problem::new(format!("this property has no part `{step}`"), hint);
    match kind.required() {
        Kind::Record(schema) => Ok(find_property(schema().properties, schema().noun, step)?.kind),
        Kind::Choice(choice) => {
            let mut parts = choice().variants.iter().flat_map(|variant| variant.parts);
            parts.find(|part| part.name == step).map(|part| part.kind).ok_or_else(|| no_part("set it as a whole"))
        }
        Kind::Triple(_) | Kind::Color | Kind::Direction if axis(step).is_none() => {
            Err(no_part("a triple has `x`, `y` and `z`"))
        }
        Kind::Triple(limits) => Ok(Kind::Number(limits)),
        Kind::Color => Ok(FRACTION),
        Kind::Direction => Ok(NUMBER),
        Kind::List(item) => list_index(step).map(|_| *item).ok_or_else(|| no_part("a list's items count from 1")),
        Kind::Map(item) => Ok(*item),
        Kind::Any => Ok(Kind::Any),
        _ => Err(no_part("it is a single value")),
    }
}

/// A map drops the keys that hold `None`, so `sets` keeps a word that is written alike.
pub fn stored(value: Value) -> Value {
    if value == Value::None { Value::Variant("None".into(), Vec::new()) } else { value }
}

/// The value that an entry stands for.
pub fn meant(value: &Value) -> Value {
    if *value == stored(Value::None) { Value::None } else { value.clone() }
}
