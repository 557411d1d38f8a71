//! The least that has to be written for a key to have a value, given what is written already.

use crate::diagnostic::Source;
use crate::level::value::{Key, list_index};
use crate::level::{Kind, Record, Value, check, spell, syntax};

/// Values here are records of one key, so that leaving that key out is no special case.
pub struct Brief<'a> {
    /// What the entity's prefabs give.
    pub inherited: &'a Value,
    pub written: &'a Value,
    /// Nothing that is written may go, as when a comment is about it.
    pub keeps_keys: bool,
}

/// Reads RON as it is, with no key filled in or asked for.
pub fn read(ron: &str, kind: Kind, folder: &str) -> Option<Value> {
    check::check_value(&syntax::parse(&Source::new("", ron)).ok()?, kind, "", folder).ok()
}

impl Brief<'_> {
    pub fn shortest<R: Record>(&self, key: &str, wanted: &Value) -> Value {
        let kind = Kind::Record(R::schema);
        // What the key comes to, and whether it has all that it needs.
        let meaning = |own: &Value| {
            let mut whole = self.inherited.clone();
            whole.merge(own.clone());
            Some((R::from_value(&whole).ok()?.get(key)?, kind.require_keys(&whole).is_ok()))
        };
        let one = |value: Value| Value::Record(vec![(key.to_owned().into(), value)]);
        let (present, was_whole) = meaning(self.written).unwrap_or_default();
        let mut spare = Vec::new();
        let known =
            Known { written: Some(self.written), present: Some(&one(present)), inherited: Some(self.inherited) };
        let mut own =
            self.fill(&one(wanted.clone()), known, &mut Vec::new(), &mut spare).unwrap_or(Value::Record(Vec::new()));
        for path in spare {
            let mut shorter = own.clone();
            let is_enough = |shorter: &Value| {
                let found = read(&spell::as_given(shorter, kind, ""), kind, "").and_then(|it| meaning(&it));
                found.is_some_and(|(value, is_whole)| value == *wanted && (is_whole || !was_whole))
            };
            if leave_out(&mut shorter, &path).is_some() && is_enough(&shorter) {
                own = shorter;
            }
        }
        own
    }

    /// What is written wherever nothing changes, and all of `wanted` elsewhere. `spare` lists what might be left out.
    fn fill(&self, wanted: &Value, known: Known, path: &mut Vec<Key>, spare: &mut Vec<Vec<Key>>) -> Option<Value> {
        if known.present == Some(wanted) {
            return known.written.cloned();
        }
        if !(self.keeps_keys && known.written.is_some()) {
            spare.push(path.clone());
        }
        let mut inner = |step: Key, wanted: &Value, known: Known| {
            path.push(step);
            let part = self.fill(wanted, known, path, spare);
            path.pop();
            part
        };
        // A prefab's lists and variants are replaced whole, so only this text's own can be built on.
        let own = match (wanted, known.written) {
            (Value::Variant(name, _), Some(Value::Variant(old, _))) if name == old => {
                Known { inherited: None, ..known }
            }
            (Value::List(_), Some(Value::List(_))) => Known { inherited: None, ..known },
            (Value::Record(_) | Value::Map(_), _) => known,
            _ => Known::default(),
        };
        if let Value::List(items) = wanted {
            let olds = if let Some(Value::List(olds)) = own.present { &olds[..] } else { &[] };
            let pairs = pair_items(olds, items);
            let item = |(at, (item, old)): (usize, (&Value, Option<usize>))| {
                inner(
                    (at + 1).to_string().into(),
                    item,
                    old.map_or(Known::default(), |old| own.part(&(old + 1).to_string())),
                )
            };
            return items.iter().zip(pairs).enumerate().map(item).collect::<Option<_>>().map(Value::List);
        }
        let mut parts: Vec<_> = wanted
            .parts()
            .iter()
            .filter_map(|(key, part)| Some((key.clone(), inner(key.clone(), part, own.part(key))?)))
            .collect();
        Some(match wanted {
            Value::Record(_) => Value::Record(parts),
            Value::Variant(name, _) => Value::Variant(name.clone(), parts),
            Value::Map(_) => {
                let unwanted =
                    own.inherited.iter().flat_map(|it| it.parts()).filter(|(key, _)| wanted.part(key).is_none());
                parts.extend(unwanted.map(|(key, _)| (key.clone(), Value::None)));
                Value::Map(parts)
            }
            other => other.clone(),
        })
    }
}

/// One property: in this text, as it now comes out, and in the prefabs.
#[derive(Clone, Copy, Default)]
struct Known<'a> {
    written: Option<&'a Value>,
    present: Option<&'a Value>,
    inherited: Option<&'a Value>,
}

impl Known<'_> {
    fn part(self, step: &str) -> Self {
        let [written, present, inherited] = [self.written, self.present, self.inherited].map(|it| it?.part(step));
        Self { written, present, inherited }
    }
}

fn leave_out(value: &mut Value, path: &[Key]) -> Option<()> {
    match (value, path) {
        (Value::List(items), [step, rest @ ..]) => leave_out(items.get_mut(list_index(step)?)?, rest),
        (Value::Record(parts) | Value::Map(parts) | Value::Variant(_, parts), [step, rest @ ..]) => {
            let at = parts.iter().position(|(key, _)| key == step)?;
            if !rest.is_empty() {
                return leave_out(&mut parts[at].1, rest);
            }
            parts.remove(at);
            Some(())
        }
        _ => None,
    }
}

/// For each new item, the old one that it continues. Items come or go at one place: where the rest then match best.
pub fn pair_items(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let likeness = |a: &Value, b: &Value| {
        // A path's times shift when a key is put in, and its places do not.
        let same = a.parts().iter().filter(|(key, part)| key != "time" && b.part(key) == Some(part));
        (same.count() + usize::from(a == b)) as isize
    };
    let shared = old.len().min(new.len());
    let (old_extra, new_extra) = (old.len() - shared, new.len() - shared);
    let (mut gap, mut gain, mut best) = (0, 0, 0);
    for at in 0..shared {
        gain += likeness(&old[at], &new[at]) - likeness(&old[at + old_extra], &new[at + new_extra]);
        if gain >= best {
            (gap, best) = (at + 1, gain);
        }
    }
    (0..new.len())
        .map(|at| if at < gap { Some(at) } else { (at >= gap + new_extra).then(|| at + old_extra - new_extra) })
        .collect()
}
