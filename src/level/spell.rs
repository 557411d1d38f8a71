//! Values as RON that reads back to exactly the same value.

use super::schema::Kind;
use super::value::{Parts, Value};

/// With every key, so that no default and no prefab can fill one in. Paths are relative to `folder`.
pub fn in_full(value: &Value, folder: &str) -> String {
    spell(value, Kind::Any, folder, false)
}

/// As a designer would write it, without the keys that are at their defaults.
pub fn briefly(value: &Value, kind: Kind, folder: &str) -> String {
    spell(value, kind, folder, true)
}

pub(super) fn spell(value: &Value, kind: Kind, folder: &str, is_brief: bool) -> String {
    let part = |step: &str, part| spell(part, kind.part("", value, step).unwrap_or(Kind::Any), folder, is_brief);
    let keyed = |parts: &'_ Parts, is_needed: &dyn Fn(&str, &Value) -> bool, quoted: bool| {
        let needed = parts.iter().filter(|(key, part)| is_needed(key, part));
        let entry = |(key, inner): &(super::value::Key, Value)| {
            let inner = spell(inner, kind.part("", value, key).unwrap_or(Kind::Any), folder, is_brief);
            if quoted { format!("{key:?}: {inner}") } else { format!("{key}: {inner}") }
        };
        needed.map(entry).collect::<Vec<_>>().join(", ")
    };
    match (value, kind.required()) {
        (Value::Entity(name), Kind::Entity) => format!("{name:?}"),
        (Value::List(items), _) => {
            format!("[{}]", items.iter().map(|item| part("1", item)).collect::<Vec<_>>().join(", "))
        }
        (Value::Record(parts), Kind::Record(schema)) if is_brief => {
            let defaults = (schema().defaults)();
            let is_needed =
                |key: &str, part: &Value| schema().required.contains(&key) || defaults.part(key) != Some(part);
            format!("({})", keyed(parts, &is_needed, false))
        }
        (Value::Record(parts), _) => format!("({})", keyed(parts, &|_, _| true, false)),
        (Value::Map(parts), _) if parts.is_empty() => "{}".into(),
        (Value::Map(parts), _) => format!("{{ {} }}", keyed(parts, &|_, _| true, true)),
        _ => value.to_ron(folder),
    }
}
