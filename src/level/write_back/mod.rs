//! Puts tuned values into the text that they came from, and changes nothing else.

mod splice;
#[cfg(test)]
mod tests;

use super::diff::{self, Change};
use super::value::Key;
use super::{EntityDef, Kind, Level, Placement, Record, Settings, Text, Typed, Value, paths};
use crate::diagnostic::{Diagnostic, Problem, Span, text};
use splice::Splicer;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Whose text a value belongs in.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Level,
    /// An index into `Level::entities`.
    Entity(usize),
    /// A prefab, and an index into its members.
    Prefab(Text, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub place: Place,
    pub change: Change,
}

/// A file with its new bytes, and the ones that they may replace.
pub struct Rewrite {
    pub path: String,
    pub old: Arc<[u8]>,
    pub new: Arc<[u8]>,
}

impl Place {
    fn placement<'a>(&self, level: &'a Level) -> Option<&'a Placement> {
        match self {
            Self::Level => None,
            Self::Entity(index) => level.entities.get(*index),
            Self::Prefab(name, member) => level.prefabs.get(name)?.get(*member),
        }
    }

    /// An entity's own text, so a value from its prefab gets an override. A prefab's child has only the prefab's text.
    pub fn span<'a>(&self, level: &'a Level) -> &'a Span {
        self.placement(level).map_or(&level.span, |placement| &placement.origins[0])
    }

    fn value(&self, level: &Level) -> (Value, Kind) {
        match self.placement(level) {
            Some(placement) => (placement.def.to_value(), Kind::Record(EntityDef::schema)),
            None => (level.settings.to_value(), Kind::Record(Settings::schema)),
        }
    }
}

impl Edit {
    pub fn new(place: Place, change: Change) -> Self {
        Self { place, change }
    }

    pub fn is_written_in(&self, level: &Level) -> bool {
        self.place.value(level).0.at(&self.change.steps()).unwrap_or_default() == self.change.value
    }

    /// For when the edit is of another version of the level, in which its place may mean something else.
    pub fn is_written_anywhere(&self, level: &Level) -> bool {
        let steps = self.change.steps();
        let defs = level.entities.iter().chain(level.prefabs.values().flatten()).map(|it| it.def.at(&steps));
        defs.chain([level.settings.at(&steps)]).any(|value| value.unwrap_or_default() == self.change.value)
    }

    /// As in `moon.field.strength=4`.
    pub fn setting(&self, level: &Level) -> String {
        format!("{}={}", self.property(level), super::spell::in_full(&self.change.value, ""))
    }

    /// As in `moon.field.strength`.
    pub fn property(&self, level: &Level) -> String {
        let name = self.place.placement(level).and_then(|placement| placement.def.name.as_deref());
        let owner = match (&self.place, name) {
            (Place::Level, _) => "level".into(),
            (Place::Prefab(prefab, _), _) => format!("(prefab {prefab})"),
            (_, Some(name)) => name.into(),
            (_, None) => format!("(line {})", self.place.span(level).line()),
        };
        format!("{owner}.{}", self.change.path.join("."))
    }
}

/// The same edits in a newer version of the level, less those whose property its text has changed meanwhile.
pub fn carry_over(old: &Level, new: &Level, edits: Vec<Edit>) -> Vec<Edit> {
    let matches = diff::match_entities(&old.entities, &new.entities);
    let carry = |Edit { place, change }| {
        let moved = match &place {
            Place::Entity(index) => Place::Entity(matches.iter().position(|was| *was == Some(*index))?),
            other => other.clone(),
        };
        let exists = moved == Place::Level || moved.placement(new).is_some();
        let is_untouched = || place.value(old).0.at(&change.steps()) == moved.value(new).0.at(&change.steps());
        (exists && is_untouched()).then_some(Edit { place: moved, change })
    };
    edits.into_iter().filter_map(carry).collect()
}

/// The files that hold `edits`, and the level that they make. It has been loaded, and found to differ in nothing else.
pub fn rewrite(level: &Level, edits: &[Edit]) -> Result<(Vec<Rewrite>, Arc<Level>), Diagnostic> {
    // A key at its default is best left out, unless a prefab would then fill it in.
    attempt(level, edits, true).or_else(|_| attempt(level, edits, false))
}

fn attempt(level: &Level, edits: &[Edit], is_brief: bool) -> Result<(Vec<Rewrite>, Arc<Level>), Diagnostic> {
    let mut by_file: BTreeMap<&str, Vec<&Edit>> = BTreeMap::new();
    edits.iter().for_each(|edit| by_file.entry(&edit.place.span(level).source.path).or_default().push(edit));
    let rewrites = by_file.into_iter().map(|(path, edits)| rewrite_file(level, path, edits, is_brief));
    let rewrites = rewrites.collect::<Result<Vec<_>, _>>()?;
    let assets = level.assets.with_changes(rewrites.iter().map(|it| (it.path.clone(), Ok(it.new.clone()))));
    let new = Level::load(&assets, level.path()).map_err(|errors| {
        let reason = errors.into_iter().find(|it| it.is_error).map_or(String::new(), |it| it.message);
        Problem::new(format!("the level would no longer load: {reason}"), "undo that change, and save again")
    })?;
    verify(level, &new, edits)?;
    Ok((rewrites, new))
}

fn rewrite_file(level: &Level, path: &str, mut edits: Vec<&Edit>, is_brief: bool) -> Result<Rewrite, Diagnostic> {
    let old = level.assets.bytes(path)?;
    let (mut text, encoding) = text::decode(&old);
    if text != edits[0].place.span(level).source.text {
        return Err(Problem::new(format!("this level is written inside `{path}`"), "type the value in there").into());
    }
    if text::encode(&text, encoding).as_deref() != Some(&old) {
        let message = format!("`{path}` holds bytes that are not text, and saving would change them");
        return Err(Problem::new(message, "save it again as UTF-8 from an editor").into());
    }
    // From the end backward, so that an edit moves only the ends of the entities around it.
    edits.sort_by_key(|edit| std::cmp::Reverse((edit.place.span(level).range.start, edit.place != Place::Level)));
    let mut growths: Vec<(usize, isize)> = Vec::new();
    for edit in &edits {
        let (old_value, kind) = edit.place.value(level);
        // With all of its edits, since a list or a variant that has to be added is written whole.
        let mut new_value = old_value.clone();
        for other in edits.iter().filter(|other| other.place == edit.place) {
            new_value.put(&other.change.steps(), other.change.value.clone());
        }
        let mut leaves = Vec::new();
        let before = old_value.at(&edit.change.steps()).unwrap_or_default();
        find_leaves(&before, &edit.change.value, &mut edit.change.path.clone(), &mut leaves);
        let range = &edit.place.span(level).range;
        for leaf in leaves {
            let grown: isize = growths.iter().filter(|(at, _)| range.contains(at)).map(|(_, by)| by).sum();
            let length = text.len();
            let splicer = Splicer { text: &mut text, folder: paths::folder(path), encoding, is_brief };
            splicer.put(range.start..range.end.saturating_add_signed(grown), &new_value, kind, &leaf)?;
            growths.push((range.start, text.len() as isize - length as isize));
        }
    }
    let new = text::encode(&text, encoding).ok_or_else(|| {
        Problem::new(format!("the encoding of `{path}` cannot hold this value"), "save the file as UTF-8 first")
    })?;
    Ok(Rewrite { path: path.into(), old, new: new.into() })
}

/// The paths of the single literals that differ, or of whatever has changed its form.
fn find_leaves(old: &Value, new: &Value, path: &mut Vec<Key>, found: &mut Vec<Vec<Key>>) {
    let keys = || {
        let removed = old.parts().iter().filter(|(key, _)| new.part(key).is_none());
        new.parts().iter().chain(removed).map(|(key, _)| key.clone()).collect()
    };
    let steps: Vec<Key> = match (old, new) {
        _ if old == new => return,
        (Value::Record(_), Value::Record(_)) | (Value::Map(_), Value::Map(_)) => keys(),
        (Value::Variant(a, _), Value::Variant(b, _)) if a == b => keys(),
        (Value::Triple(_), Value::Triple(_)) => vec!["x".into(), "y".into(), "z".into()],
        (Value::List(a), Value::List(b)) if a.len() == b.len() => {
            (1..=a.len()).map(|it| it.to_string().into()).collect()
        }
        _ => return found.push(path.clone()),
    };
    for step in steps {
        let [old, new] = [old, new].map(|value| value.at(&[&step]).unwrap_or_default());
        path.push(step);
        find_leaves(&old, &new, path, found);
        path.pop();
    }
}

fn verify(old: &Level, new: &Level, edits: &[Edit]) -> Result<(), Diagnostic> {
    if let Some(edit) = edits.iter().find(|edit| !edit.is_written_in(new)) {
        let hint = match edit.place.placement(old).is_some_and(|placement| placement.is_shared) {
            true => "every copy of this prefab shares this text: give them all one value",
            false => "type it in here, or undo it",
        };
        let message = format!("`{}` cannot be saved with this value", edit.property(old));
        return Err(Problem::new(message, hint).at(edit.place.span(old).clone()));
    }
    let is_meant = |origins: &[Span], change: &Change| {
        let is_here = |edit: &Edit| {
            let span = edit.place.span(old);
            origins.iter().any(|origin| origin.range == span.range && Arc::ptr_eq(&origin.source, &span.source))
        };
        // A child's name starts with its owner's.
        edits.iter().any(|edit| change.overlaps(&edit.change.path) && (is_here(edit) || change.path[0] == "name"))
    };
    let settings = diff::changes(&*old.settings, &*new.settings);
    let is_sound = old.entities.len() == new.entities.len()
        && settings.iter().all(|change| is_meant(std::slice::from_ref(&old.span), change))
        && (old.entities.iter().zip(&new.entities))
            .all(|(a, b)| diff::changes(&*a.def, &*b.def).iter().all(|change| is_meant(&a.origins, change)));
    let problem = Problem::new("saving would change more than what was tuned", "type the values into the level's text");
    if is_sound { Ok(()) } else { Err(problem.into()) }
}
