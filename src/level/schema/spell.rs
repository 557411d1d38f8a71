//! Values as RON that reads back to exactly the same value.

use super::Kind;
use super::value::Value;

/// The variants whose one part is written with no key, as `Value::to_ron` does.
const POSITIONAL: [&str; 7] = ["Direction", "Script", "Pressed", "Gone", "All", "Any", "Not"];

/// With every key, so that no default and no prefab can fill one in. Paths are relative to `folder`.
pub fn in_full(value: &Value, folder: &str) -> String {
    as_given(value, Kind::Any, folder)
}

/// Without the keys that are at their defaults.
pub fn briefly(value: &Value, kind: Kind, folder: &str) -> String {
    as_given(&without_defaults(value, kind), kind, folder)
}

fn without_defaults(value: &Value, kind: Kind) -> Value {
    let shorten = |step: &str, part| without_defaults(part, part_kind(value, kind, step));
    match (value, kind.required()) {
        (Value::Record(parts), Kind::Record(schema)) => {
            let defaults = (schema().defaults)();
            let needed = parts
                .iter()
                .filter(|(key, part)| schema().required.contains(&&**key) || defaults.part(key) != Some(part));
            Value::Record(needed.map(|(key, part)| (key.clone(), shorten(key, part))).collect())
        }
        (Value::List(items), _) => Value::List(items.iter().map(|item| shorten("1", item)).collect()),
        _ => value.clone(),
    }
}

pub fn part_kind(value: &Value, kind: Kind, step: &str) -> Kind {
    kind.part("", value, step).unwrap_or(Kind::Any)
}

/// A value that has parts, taken apart.
struct Enclosed<'a> {
    open: String,
    /// Each with what is written before it.
    parts: Vec<(String, &'a Value, Kind)>,
    close: &'static str,
}

fn enclosed(value: &Value, kind: Kind) -> Option<Enclosed<'_>> {
    let keyed = |is_quoted: bool| {
        let given =
            value.parts().iter().filter(|(_, part)| *part != Value::None || !matches!(value, Value::Variant(..)));
        let label = |key: &str| if is_quoted { format!("{key:?}: ") } else { format!("{key}: ") };
        given.map(|(key, part)| (label(key), part, part_kind(value, kind, key))).collect()
    };
    let (open, parts, close) = match value {
        Value::List(items) => {
            ("[".into(), items.iter().map(|item| (String::new(), item, part_kind(value, kind, "1"))).collect(), "]")
        }
        Value::Record(_) => ("(".into(), keyed(false), ")"),
        Value::Map(parts) if !parts.is_empty() => ("{ ".into(), keyed(true), " }"),
        Value::Variant(name, parts) if !parts.is_empty() && !POSITIONAL.contains(&&**name) => {
            (format!("{name}("), keyed(false), ")")
        }
        _ => return None,
    };
    Some(Enclosed { open, parts, close })
}

/// On one line, with just the keys that it has.
pub fn as_given(value: &Value, kind: Kind, folder: &str) -> String {
    match (enclosed(value, kind), value, kind.required()) {
        (Some(Enclosed { open, parts, close }), ..) => format!("{open}{}{close}", in_a_row(&parts, folder).join(", ")),
        (_, Value::Map(_), _) => "{}".into(),
        (_, Value::Entity(name), Kind::Entity) => format!("{name:?}"),
        (_, Value::Triple(color), Kind::Color) => hex(color.to_array()).unwrap_or_else(|| value.to_ron(folder)),
        _ => value.to_ron(folder),
    }
}

fn in_a_row(parts: &[(String, &Value, Kind)], folder: &str) -> Vec<String> {
    parts.iter().map(|(label, part, kind)| format!("{label}{}", as_given(part, *kind, folder))).collect()
}

/// `"#ff8000"`, if that is exactly the colour.
fn hex(color: [f32; 3]) -> Option<String> {
    let bytes = color.map(|part| (part * 255.0).round() as u8);
    let [r, g, b] = bytes;
    (bytes.map(|byte| f32::from(byte) / 255.0) == color).then(|| format!("\"#{r:02x}{g:02x}{b:02x}\""))
}

/// Spells values over several lines where one would be too long.
pub struct Page<'a> {
    pub folder: &'a str,
    /// One step of indentation.
    pub tab: &'a str,
    /// The letters that a line has room for.
    pub width: usize,
}

impl Page<'_> {
    /// `used` letters of its first line are taken already.
    pub fn spell(&self, value: &Value, kind: Kind, used: usize) -> String {
        let flat = as_given(value, kind, self.folder);
        if used + flat.chars().count() <= self.width {
            return flat;
        }
        let Some(whole) = enclosed(value, kind) else {
            return flat;
        };
        // A long list at the end opens out by itself, and what leads up to it stays on the first line.
        if let Some(((label, last @ (Value::List(_) | Value::Record(_)), kind), others)) = whole.parts.split_last() {
            let head = format!(
                "{}{}{label}",
                whole.open,
                in_a_row(others, self.folder).into_iter().map(|it| it + ", ").collect::<String>()
            );
            let spelt = format!("{head}{}{}", self.spell(last, *kind, used + head.chars().count()), whole.close);
            let first = spelt.lines().next().unwrap_or_default();
            if !label.is_empty() && first.ends_with('[') && used + first.chars().count() <= self.width {
                return spelt;
            }
        }
        self.tall(value, kind)
    }

    /// With a line for each part.
    pub fn tall(&self, value: &Value, kind: Kind) -> String {
        let Some(Enclosed { open, parts, close }) = enclosed(value, kind).filter(|it| !it.parts.is_empty()) else {
            return as_given(value, kind, self.folder);
        };
        let inner = Self { width: self.width.saturating_sub(self.tab.len()), ..*self };
        let lines =
            parts.iter().map(|(label, part, kind)| format!("\n{label}{},", inner.spell(part, *kind, label.len())));
        let body = lines.collect::<String>().replace('\n', &format!("\n{}", self.tab));
        format!("{}{body}\n{}", open.trim_end(), close.trim_start())
    }
}
