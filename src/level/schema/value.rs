//! A property's value, checked but not yet typed: what the level file, Lua and the inspector all exchange.

use crate::digest::Digest;
use crate::geometry::Vec3;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::io::Write;
use std::sync::Arc;

pub type Text = Arc<str>;
pub type Key = Cow<'static, str>;
pub type Parts = Vec<(Key, Value)>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Number(f64),
    Text(Text),
    /// A path as the file system takes it, no longer relative to the file that named it.
    File(String),
    /// An entity's name.
    Entity(Text),
    Triple(Vec3),
    List(Vec<Value>),
    Record(Parts),
    /// A designer's own keys, as in `params`.
    Map(Parts),
    Variant(Key, Parts),
}

/// The number that a designer would have typed for `number`: 0.1, not 0.10000000149.
pub fn as_typed(number: f32) -> f64 {
    let wide = f64::from(number);
    let short = (wide * 1e4).round() / 1e4;
    if short as f32 == number && number.abs() < 500.0 {
        return short;
    }
    let mut digits = std::io::Cursor::new([0; 24]);
    let length = write!(digits, "{number:e}").map_or(0, |()| digits.position() as usize);
    str::from_utf8(&digits.get_ref()[..length]).ok().and_then(|text| text.parse().ok()).unwrap_or(wide)
}

pub fn axis(step: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|name| *name == step)
}

/// The place in a list that a path's step names. Steps count from 1.
pub fn list_index(step: &str) -> Option<usize> {
    step.parse::<usize>().ok()?.checked_sub(1)
}

impl Value {
    pub fn parts(&self) -> &[(Key, Value)] {
        match self {
            Self::Record(parts) | Self::Map(parts) | Self::Variant(_, parts) => parts,
            _ => &[],
        }
    }

    pub fn part(&self, step: &str) -> Option<&Value> {
        match self {
            Self::List(items) => items.get(list_index(step)?),
            _ => self.parts().iter().find(|(key, _)| key == step).map(|(_, value)| value),
        }
    }

    pub fn at(&self, path: &[&str]) -> Option<Value> {
        match (self, path) {
            (_, []) => Some(self.clone()),
            (Self::Triple(triple), [step]) => Some(Self::Number(as_typed(triple[axis(step)?]))),
            (_, [step, rest @ ..]) => self.part(step)?.at(rest),
        }
    }

    /// Whether it is a record, a map or a variant with keys.
    pub fn has_parts(&self) -> bool {
        matches!(self, Self::Record(_) | Self::Map(_)) || !self.parts().is_empty()
    }

    /// Visits each file and entity that it names, with the steps that lead there.
    pub fn visit_references(&self, path: &mut Vec<Key>, visit: &mut dyn FnMut(&[Key], &Value)) {
        let items = match self {
            Self::File(_) | Self::Entity(_) => return visit(path, self),
            Self::List(items) => &items[..],
            _ => &[],
        };
        let can_name = |value: &Self| !matches!(value, Self::None | Self::Bool(_) | Self::Number(_) | Self::Triple(_));
        let numbered = (1..)
            .zip(items)
            .filter(|(_, item)| can_name(item))
            .map(|(place, item): (u32, _)| (place.to_string().into(), item));
        for (step, part) in numbered.chain(self.parts().iter().map(|(key, part)| (key.clone(), part))) {
            path.push(step);
            part.visit_references(path, visit);
            path.pop();
        }
    }

    /// Replaces what is at `path`. `None` when the path leads nowhere.
    pub fn put(&mut self, path: &[&str], new: Value) -> Option<()> {
        match (self, path) {
            (this, []) => *this = new,
            (Self::Triple(triple), [step]) => triple[axis(step)?] = new.number()? as f32,
            (Self::List(items), [step, rest @ ..]) => items.get_mut(list_index(step)?)?.put(rest, new)?,
            (Self::Map(parts), [step]) => {
                parts.retain(|(key, _)| key != step);
                if new != Self::None {
                    parts.insert(parts.partition_point(|(key, _)| **key < **step), (step.to_string().into(), new));
                }
            }
            (Self::Record(parts) | Self::Map(parts) | Self::Variant(_, parts), [step, rest @ ..]) => {
                parts.iter_mut().find(|(key, _)| key == step)?.1.put(rest, new)?;
            }
            _ => return None,
        }
        Some(())
    }

    pub fn take(&mut self, key: &str) -> Option<Value> {
        let Self::Record(parts) = self else { return None };
        Some(parts.remove(parts.iter().position(|(name, _)| name == key)?).1)
    }

    /// Lays `over` on top, key by key. Lists and variants are replaced whole.
    pub fn merge(&mut self, over: Value) {
        match (self, over) {
            (Self::Record(parts), Self::Record(over)) | (Self::Map(parts), Self::Map(over)) => {
                for (key, value) in over {
                    match parts.iter_mut().find(|(name, _)| *name == key) {
                        Some((_, under)) => under.merge(value),
                        None => parts.push((key, value)),
                    }
                }
            }
            (this, over) => *this = over,
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn triple(&self) -> Option<Vec3> {
        if let Self::Triple(triple) = self { Some(*triple) } else { None }
    }

    /// Visits this value and everything inside it, each with its path.
    pub fn visit(&self, path: &str, visit: &mut impl FnMut(&str, &Value)) {
        visit(path, self);
        if let Self::List(items) = self {
            for (index, item) in items.iter().enumerate() {
                item.visit(&format!("{path}.{}", index + 1), visit);
            }
        }
        for (key, part) in self.parts() {
            part.visit(&format!("{path}.{key}"), visit);
        }
    }

    pub fn digest(&self, digest: &mut Digest) {
        match self {
            Self::None => digest.word(0),
            Self::Bool(flag) => digest.word(1).flag(*flag),
            Self::Number(number) => digest.word(2).number(*number),
            Self::Text(text) | Self::Entity(text) => digest.word(3).text(text),
            // Only the name, so that a project hashes alike wherever it is kept.
            Self::File(path) => digest.word(4).text(crate::level::paths::file_name(path)),
            Self::Triple(triple) => digest.word(5).vector(*triple),
            Self::List(items) => {
                for item in items.iter() {
                    item.digest(digest);
                }
                digest.word(6)
            }
            Self::Variant(name, _) => digest.word(7).text(name),
            Self::Record(_) | Self::Map(_) => digest.word(8),
        };
        for (key, part) in self.parts() {
            part.digest(digest.text(key));
        }
    }

    /// The value as a level file in `folder` would spell it.
    pub fn to_ron(&self, folder: &str) -> String {
        let join = |items: Vec<String>| items.join(", ");
        let named = |parts: &Parts| {
            let given = parts.iter().filter(|(_, value)| *value != Self::None);
            join(given.map(|(key, value)| format!("{key}: {}", value.to_ron(folder))).collect())
        };
        match self {
            Self::None => "None".into(),
            Self::Bool(flag) => flag.to_string(),
            Self::Number(number) => (number + 0.0).to_string(),
            Self::Text(text) => format!("{text:?}"),
            Self::File(path) => format!("{:?}", crate::level::paths::relative(folder, path)),
            Self::Entity(name) => format!("Entity({name:?})"),
            Self::Triple(Vec3 { x, y, z }) => format!("({}, {}, {})", x + 0.0, y + 0.0, z + 0.0),
            Self::List(items) => format!("[{}]", join(items.iter().map(|item| item.to_ron(folder)).collect())),
            Self::Record(parts) => format!("({})", named(parts)),
            Self::Map(parts) => {
                let entries = parts.iter().map(|(key, value)| format!("{key:?}: {}", value.to_ron(folder)));
                format!("{{ {} }}", join(entries.collect()))
            }
            Self::Variant(name, parts) => match (&**name, &parts[..]) {
                (_, []) => name.to_string(),
                ("Direction", [(_, direction)]) => format!("{name}{}", direction.to_ron(folder)),
                ("Not", [(_, Self::Entity(only))]) => format!("{name}({only:?})"),
                ("All" | "Any", [(_, Self::List(items))]) => {
                    let bare =
                        |item: &Self| if let Self::Entity(it) = item { format!("{it:?}") } else { item.to_ron("") };
                    format!("{name}([{}])", join(items.iter().map(bare).collect()))
                }
                ("Script" | "Pressed" | "Gone", [(_, only)]) => format!("{name}({})", only.to_ron(folder)),
                _ => format!("{name}({})", named(parts)),
            },
        }
    }
}

/// `MovingBrush` as Lua spells it: `moving_brush`.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
