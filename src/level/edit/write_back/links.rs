//! Keeps the names in a level right when entities are renamed or removed: those in values, and those in a switch's `sets`.

use crate::level::diff::Change;
use crate::level::sets::{LEVEL, Target};
use crate::level::value::Key;
use crate::level::{Record, Value};

/// Given the path that holds a name and the name, says what takes its place: another entity, or `Value::None`.
pub(super) type Relink<'a> = &'a mut dyn FnMut(&[Key], &str) -> Option<Value>;

/// Whether a name at this path is a wire, which can be cut and leave the rest sound: one in a list, or a switch's.
pub(super) fn can_cut(path: &[Key]) -> bool {
    path.iter().any(|step| step == "switch") || path.last().is_some_and(|step| step.parse::<usize>().is_ok())
}

/// For an entry of `sets`, whether the name at this path is that in its key, and not one in its value.
pub(super) fn is_target(path: &[Key]) -> bool {
    matches!(path, [.., switch, sets, _, last] if switch == "switch" && sets == "sets" && last.is_empty())
}

fn ends_with(path: &[Key], key: &str) -> bool {
    matches!(path, [.., switch, last] if switch == "switch" && last == key)
}

/// A list loses the item whose name is cut, and `sets` the entry. A condition with no switch left becomes `Manual`.
pub(super) fn relinked(value: &Value, path: &mut Vec<Key>, relink: Relink) -> Value {
    let (is_sets, is_condition) = (ends_with(path, "sets"), ends_with(path, "when"));
    if let Value::Entity(name) = value {
        return relink(path, name).unwrap_or_else(|| value.clone());
    }
    let mut new = value.clone();
    match &mut new {
        Value::List(items) => {
            let mut place = 0;
            items.retain_mut(|item| {
                place += 1;
                follow(place.to_string().into(), item, path, relink)
            });
        }
        Value::Map(entries) if is_sets => {
            entries.retain_mut(|(key, value)| follow(key.clone(), value, path, relink) && retarget(key, path, relink));
        }
        Value::Record(parts) | Value::Map(parts) | Value::Variant(_, parts) => {
            for (key, part) in parts {
                follow(key.clone(), part, path, relink);
            }
        }
        _ => {}
    }
    let is_empty = |(_, part): &(Key, Value)| *part == Value::None || *part == Value::List(Vec::new());
    if is_condition && new != *value && new.parts().iter().any(is_empty) {
        return Value::Variant("Manual".into(), Vec::new());
    }
    new
}

/// Returns false if the part was a name that has been cut.
fn follow(step: Key, part: &mut Value, path: &mut Vec<Key>, relink: Relink) -> bool {
    let was_name = matches!(part, Value::Entity(_));
    path.push(step);
    *part = relinked(part, path, relink);
    path.pop();
    !was_name || *part != Value::None
}

/// The same for the name in the key of an entry of `sets`.
fn retarget(key: &mut Key, path: &[Key], relink: Relink) -> bool {
    let Some(target) = Target::of(key).ok().filter(|target| target.name != LEVEL) else { return true };
    match relink(&[path, &[key.clone(), "".into()]].concat(), target.name) {
        Some(Value::Entity(name)) => *key = format!("{name}.{}", target.path).into(),
        Some(_) => return false,
        None => {}
    }
    true
}

/// The changes that relink an entity's or a level's keys.
pub(super) fn changes(keys: &impl Record, relink: Relink) -> Vec<Change> {
    let mut naming: Vec<Key> = vec!["switch".into()];
    keys.visit_references(&mut Vec::new(), &mut |path, value| {
        if matches!(value, Value::Entity(_)) && !naming.contains(&path[0]) {
            naming.push(path[0].clone());
        }
    });
    let mut found = Vec::new();
    for key in naming {
        let (old, mut path) = (keys.get(&key).unwrap_or_default(), vec![key]);
        let value = relinked(&old, &mut path, relink);
        if value != old {
            found.push(Change { path, value });
        }
    }
    found
}
