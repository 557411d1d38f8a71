//! The smallest change to an entity's text that gives one of its keys a value.

use super::brief::{self, Brief};
use super::draft::Draft;
use super::layout::{self, Brackets};
use crate::diagnostic::Span;
use crate::level::params::Param;
use crate::level::schema::find_property;
use crate::level::spell::{self, Page, part_kind};
use crate::level::value::as_typed;
use crate::level::{Kind, Params, Record, Typed, Value, paths};
use std::ops::Range;

/// The keys that say what and where an entity is. People write them first, and in about this order.
pub const LEADING_KEYS: [&str; 11] =
    ["prefab", "name", "tags", "parent", "on", "cuts", "lift", "upright", "position", "rotation", "copies"];
/// Lists that come after all else.
const LAST_KEYS: [&str; 3] = ["prefabs", "entities", "children"];
/// New text is broken into lines of this many letters, unless its neighbours are longer.
const WIDTH: usize = 120;

/// The value that a text gives a key, as it is written.
pub fn written(text: &str, start: usize, folder: &str, key: &str, kind: Kind) -> Option<Value> {
    brief::read(&text[Brackets::of(text, start)?.value_of(text, key)?], kind, folder)
}

/// Whether an entity's or a level's own text has a key.
pub fn gives_key(Span { source, range }: &Span, key: &str) -> bool {
    let keys =
        layout::file_start(&source.text[range.clone()]).and_then(|at| Brackets::of(&source.text, range.start + at));
    keys.is_some_and(|keys| keys.find(&source.text, key).is_some())
}

/// What a chain of prefabs, the nearest first, gives a key.
pub fn inherited(prefabs: &[Span], key: &str, kind: Kind) -> Option<Value> {
    let given = |span: &Span| written(&span.source.text, span.range.start, paths::folder(&span.source.path), key, kind);
    prefabs.iter().rev().filter_map(given).reduce(|mut under, over| {
        under.merge(over);
        under
    })
}

impl Draft {
    /// For the entity or level whose text starts at that byte. `wanted` has its defaults filled in.
    pub fn set_key<R: Record>(&mut self, start: usize, prefabs: &[Span], key: &str, wanted: &Value) -> Option<()> {
        let kind = find_property(R::schema().properties, "", key).ok()?.kind;
        let brackets = Brackets::of(&self.text, start)?;
        let item = brackets.find(&self.text, key).map(|index| &brackets.items[index]);
        let one =
            |value: Option<Value>| Value::Record(value.map(|it| (key.to_owned().into(), it)).into_iter().collect());
        let old = one(item.and_then(|item| brief::read(&self.text[item.value.clone()], kind, &self.folder)));
        let keeps_keys = item.is_some_and(|item| {
            let is_alone = layout::starts_line(&self.text, item.start());
            let end = if is_alone { layout::blank_to_line_end(&self.text, item.end()) } else { None };
            let above = if is_alone {
                layout::previous_line(&self.text, layout::line_start(&self.text, item.start()))
            } else {
                None
            };
            layout::has_comment(&self.text[item.start()..end.unwrap_or(item.end())])
                || above.is_some_and(|above| layout::line(&self.text, above).starts_with("//"))
        });
        let inherited = one(inherited(prefabs, key, kind));
        let new = Brief { inherited: &inherited, written: &old, keeps_keys }.shortest::<R>(key, wanted);
        self.update_parts(brackets, &old, &new, Kind::Record(R::schema))
    }

    /// What to give `set_key` for `params` that have gone from `old` to `new`. Those two have their scripts' defaults
    /// and kinds, which a text does not.
    pub fn params_to_write(
        &self,
        start: usize,
        prefabs: &[Span],
        old: &Value,
        new: &Value,
        declared: &[Param],
    ) -> Value {
        let kind = Kind::Map(&Kind::Any);
        let under = inherited(prefabs, "params", kind).unwrap_or_default();
        let mut plain = under.clone();
        plain.merge(written(&self.text, start, &self.folder, "params", kind).unwrap_or(Value::Map(Vec::new())));
        let mut plain = Params::from_value(&plain).unwrap_or_default().to_value();
        for (name, _) in old.parts().iter().chain(new.parts()).filter(|(name, _)| old.part(name) != new.part(name)) {
            let (value, param) =
                (new.part(name).cloned().unwrap_or_default(), declared.iter().find(|it| *it.name == **name));
            let value = match param {
                Some(param) if param.default == value && under.part(name).is_none() => Value::None,
                Some(Param { kind: Kind::Color, .. }) => {
                    brief::read(&spell::as_given(&value, Kind::Color, ""), Kind::Any, "").unwrap_or(value)
                }
                _ => value,
            };
            plain.put(&[name], value);
        }
        plain
    }

    pub fn remove_key(&mut self, start: usize, key: &str) -> Option<()> {
        let mut brackets = Brackets::of(&self.text, start)?;
        let index = brackets.find(&self.text, key)?;
        self.remove(&mut brackets, index, None);
        Some(())
    }

    /// Adds a key that has this text for its value, where people would put it.
    pub fn add_key(
        &mut self,
        brackets: &Brackets,
        key: &str,
        spell: impl FnOnce(&Page, usize) -> String,
    ) -> Option<()> {
        let is_word = key.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let spelt = match self.text.as_bytes()[brackets.open] {
            b'{' => format!("{key:?}"),
            b'(' if is_word => key.into(),
            _ => return None,
        };
        let rank = |key: &str| {
            let place = |list: &[&str]| list.iter().position(|known| is_word && *known == key);
            place(&LEADING_KEYS).unwrap_or(LEADING_KEYS.len() + place(&LAST_KEYS).map_or(0, |place| place + 1))
        };
        let is_before = |item: &layout::Item| item.key_text(&self.text).is_some_and(|other| rank(&other) <= rank(key));
        let index = brackets.items.iter().rposition(is_before).map_or(0, |last| last + 1);
        let first = brackets.items.first().and_then(|item| Some(item.key.as_ref()?.end + 1 == item.value.start));
        let label = format!("{spelt}:{}", if first == Some(true) { "" } else { " " });
        let value = spell(&self.page(brackets, index), label.len());
        let is_tall = LAST_KEYS[..2].contains(&key) || (value.contains('\n') && spelt != key);
        self.insert(brackets, index, &format!("{label}{value}"), is_tall);
        Some(())
    }

    /// For what is to go at that place among these items.
    pub fn page(&self, brackets: &Brackets, index: usize) -> Page<'_> {
        let neighbour = brackets.items.get(index.saturating_sub(1)).map_or(brackets.open, layout::Item::start);
        let longest = brackets.items.iter().skip(index.saturating_sub(3)).take(6);
        let longest = longest.map(|item| layout::line(&self.text, item.start()).chars().count()).max().unwrap_or(0);
        let width = WIDTH.saturating_sub(layout::indent(&self.text, neighbour).len()).max(longest);
        Page { folder: &self.folder, tab: &self.tab, width }
    }

    /// Changes the text of a value that was read as `old`.
    pub(super) fn update(&mut self, range: Range<usize>, old: &Value, new: &Value, kind: Kind) {
        if old == new || self.update_within(range.start, old, new, kind).is_some() {
            return;
        }
        let page = Page { folder: &self.folder, tab: &self.tab, width: WIDTH };
        let (before, mut spelt) = (&self.text[range.clone()], page.spell(new, kind, 0));
        if matches!((old, new), (Value::Number(_), Value::Number(_))) && before.contains('.') && !spelt.contains('.') {
            // `1.0` is a habit of writing, and `1.5` is not.
            spelt += if before.ends_with(".0") { ".0" } else { "" };
        }
        let inner = if *new != Value::None { Brackets::inside_some(&self.text, range.clone()) } else { None };
        self.replace(inner.unwrap_or(range), &spelt);
    }

    /// `None`, with nothing changed, where the value has to be written afresh.
    fn update_within(&mut self, start: usize, old: &Value, new: &Value, kind: Kind) -> Option<()> {
        let brackets = Brackets::of(&self.text, start)?;
        match (old, new) {
            (Value::Triple(old), Value::Triple(new)) => {
                for axis in (0..3).rev() {
                    let [old, new] = [old, new].map(|triple| Value::Number(as_typed(triple[axis])));
                    self.update(brackets.items.get(axis)?.value.clone(), &old, &new, Kind::Any);
                }
                Some(())
            }
            (Value::List(olds), Value::List(news)) => {
                self.update_items(brackets, olds, news, part_kind(new, kind, "1"))
            }
            (Value::Variant(a, olds), Value::Variant(b, news)) if a == b => {
                match (&brackets.items[..], &olds[..], &news[..]) {
                    ([only], [(key, old)], [(_, part)]) if only.key.is_none() => {
                        self.update(only.value.clone(), old, part, part_kind(new, kind, key));
                        Some(())
                    }
                    // `Direction(0, -1, 0)` is its own triple.
                    ([first, _, _], [(_, old)], [(_, new)]) if first.key.is_none() => {
                        self.update_within(start, old, new, kind)
                    }
                    _ => self.update_parts(brackets, old, new, kind),
                }
            }
            (Value::Record(_), Value::Record(_)) | (Value::Map(_), Value::Map(_)) => {
                let is_word = |key: &str| {
                    key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
                        && key.starts_with(char::is_alphabetic)
                };
                let fits = match self.text.as_bytes()[brackets.open] {
                    b'(' => new.parts().iter().all(|(key, _)| is_word(key)),
                    bracket => bracket == b'{',
                };
                fits.then(|| self.update_parts(brackets, old, new, kind))?
            }
            _ => None,
        }
    }

    /// A key of a map that only changes its name keeps its place and its comments. Returns `old` with the new names.
    fn rename_keys(&mut self, brackets: &mut Brackets, old: &Value, new: &Value) -> Option<Value> {
        let (Value::Map(mut parts), b'{') = (old.clone(), self.text.as_bytes()[brackets.open]) else {
            return Some(old.clone());
        };
        for at in 0..parts.len() {
            let is_new = |key: &str| parts.iter().all(|(own, _)| own != key);
            let successor = new.parts().iter().find(|(key, value)| *value == parts[at].1 && is_new(key));
            if let (None, Some((key, _))) = (new.part(&parts[at].0), successor) {
                let range = brackets.items[brackets.find(&self.text, &parts[at].0)?].key.clone()?;
                self.replace(range, &format!("{key:?}"));
                (parts[at].0, *brackets) = (key.clone(), Brackets::of(&self.text, brackets.open)?);
            }
        }
        Some(Value::Map(parts))
    }

    fn update_parts(&mut self, mut brackets: Brackets, old: &Value, new: &Value, kind: Kind) -> Option<()> {
        let old = &self.rename_keys(&mut brackets, old, new)?;
        let removed = old.parts().iter().filter(|(key, _)| new.part(key).is_none());
        let mut changed =
            new.parts().iter().chain(removed).filter(|(key, _)| old.part(key) != new.part(key)).peekable();
        while let Some((key, _)) = changed.next() {
            match (brackets.find(&self.text, key), old.part(key), new.part(key)) {
                (Some(index), Some(old), Some(part)) => {
                    self.update(brackets.items[index].value.clone(), old, part, part_kind(new, kind, key))
                }
                (Some(index), ..) => self.remove(&mut brackets, index, None),
                (None, _, Some(part)) => {
                    self.add_key(&brackets, key, |page, used| page.spell(part, part_kind(new, kind, key), used))?
                }
                (None, _, None) => {}
            }
            if changed.peek().is_some() {
                brackets = Brackets::of(&self.text, brackets.open)?;
            }
        }
        Some(())
    }

    /// From the end backward, so that the places of the items before hold.
    fn update_items(&mut self, mut brackets: Brackets, old: &[Value], new: &[Value], kind: Kind) -> Option<()> {
        let pairs = brief::pair_items(old, new);
        for at in (0..old.len()).rev() {
            match pairs.iter().position(|was| *was == Some(at)) {
                Some(now) => self.update(brackets.items.get(at)?.value.clone(), &old[at], &new[now], kind),
                None => self.remove(&mut brackets, at, Some("")),
            }
        }
        for (at, _) in pairs.iter().enumerate().filter(|(_, was)| was.is_none()) {
            let brackets = Brackets::of(&self.text, brackets.open)?;
            self.insert(&brackets, at, &spell::as_given(&new[at], kind, &self.folder), false);
        }
        Some(())
    }
}
