//! What changed between two versions of a level.

use super::patch::Patch;
use crate::diagnostic::Span;
use crate::digest::Digest;
use crate::level::load::placement::owners;
use crate::level::value::Key;
use crate::level::{EntityDef, Placement, Record, Typed, Value};
use std::cell::LazyCell;
use std::collections::{BTreeMap, VecDeque};

/// Comparing each leftover with each costs their product. Past this, they are paired in order.
const MOST_COMPARISONS: usize = 40_000;

/// One property with a new value.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: Vec<Key>,
    pub value: Value,
}

impl Change {
    pub fn steps(&self) -> Vec<&str> {
        self.path.iter().map(|step| &**step).collect()
    }

    /// Whether it only says which copy of a prefab this is and where, for the member at that place in the prefab.
    pub fn is_placing(&self, member: usize) -> bool {
        let key = &*self.path[0];
        ["name", "parent", "velocity"].contains(&key)
            || (member == 0 && ["on", "cuts", "position", "rotation"].contains(&key))
    }

    /// Whether one of the two properties is, or holds, the other.
    pub fn overlaps(&self, path: &[Key]) -> bool {
        self.path.iter().zip(path).all(|(a, b)| a == b)
    }
}

/// The smallest properties that differ. Lists, triples and variants of another name count as one.
pub fn changes<R: Record + PartialEq>(old: &R, new: &R) -> Vec<Change> {
    let mut found = Vec::new();
    if old != new {
        compare(&old.to_value(), &new.to_value(), &mut Vec::new(), &mut found);
    }
    found
}

fn compare(old: &Value, new: &Value, path: &mut Vec<Key>, found: &mut Vec<Change>) {
    let same_form = match (old, new) {
        (Value::Record(_), Value::Record(_)) | (Value::Map(_), Value::Map(_)) => true,
        (Value::Variant(old, _), Value::Variant(new, _)) => old == new,
        _ => false,
    };
    if same_form {
        let removed = old.parts().iter().filter(|(key, _)| new.part(key).is_none());
        for (key, _) in new.parts().iter().chain(removed) {
            path.push(key.clone());
            compare(old.part(key).unwrap_or(&Value::None), new.part(key).unwrap_or(&Value::None), path, found);
            path.pop();
        }
    } else if old != new {
        found.push(Change { path: path.clone(), value: new.clone() });
    }
}

/// Applies changes to a record that may have drifted from the one they were found against.
/// Where a change has nowhere to land, as when a script removed the field, the whole key is taken from `whole`.
pub fn apply<R: Record>(live: &mut R, changes: &[Change], whole: &R) {
    for change in changes {
        if live.put(&change.steps(), change.value.clone()).is_err() {
            let key = &change.path[0];
            live.set(key, &whole.get(key).unwrap_or_default()).expect("a record takes its own kind's values");
        }
    }
}

/// For each new entity, the old one that it continues. Names decide first, then identical text, then likeness.
pub fn match_entities(old: &[Placement], new: &[Placement]) -> Vec<Option<usize>> {
    let mut matching = Matching { old, new, found: vec![None; new.len()], taken: vec![false; old.len()] };
    matching.by_key(|list, index, _| list[index].def.name.clone());
    matching.unchanged_ends();
    matching.by_key(|list, index, _| Some(fingerprint(list, index)));
    // Children follow their owners, one generation at a time.
    loop {
        matching.by_likeness();
        let matched = matching.by_key(|list, index, old_index_of| {
            let entity = &list[index];
            Some((old_index_of(entity.owner?)?, entity.own_name.clone()))
        });
        if matched == 0 {
            return matching.found;
        }
    }
}

/// The same where a patch made the one from the other, so that there is nothing to guess.
pub fn follow_entities(old: &[Placement], new: &[Placement], patch: &Patch) -> Vec<Option<usize>> {
    let followers: Vec<_> = patch.0.iter().map(|(path, file)| (path, file.follower())).collect();
    let text_now = |entity: &'_ Placement| {
        let Span { source, range } = &entity.origins[0];
        let follower = followers.iter().find(|(path, _)| **path == source.path);
        follower.map_or(Some(range.start), |(_, follower)| follower.entity(range.start))
    };
    // Text that makes several entities tells them apart by their owners and their numbers.
    fn key(list: &[Placement], index: usize, start: usize, owner: Option<usize>) -> impl Ord {
        let entity = &list[index];
        let is_one_of_many = entity.is_shared || owners(list, index).any(|at| list[at].is_copy());
        let number = if entity.is_copy() { entity.own_name.as_ref() } else { None };
        (start, is_one_of_many.then_some((owner, number)), &entity.origins[0].source.path)
    }
    let old_key = |index: usize| Some(key(old, index, text_now(old.get(index)?)?, old[index].owner));
    let by_key = LazyCell::new(|| (0..old.len()).filter_map(|at| Some((old_key(at)?, at))).collect::<BTreeMap<_, _>>());
    let mut matching = Matching { old, new, found: vec![None; new.len()], taken: vec![false; old.len()] };
    let mut next = 0;
    for (index, entity) in new.iter().enumerate() {
        let wanted = key(new, index, entity.origins[0].range.start, entity.owner.and_then(|at| matching.found[at]));
        let was = if old_key(next).as_ref() == Some(&wanted) { Some(next) } else { by_key.get(&wanted).copied() };
        if let Some(was) = was {
            matching.pair(was, index);
            next = was + 1;
        }
    }
    // Children whose text has gone from a prefab to its user, or back, come in the same order.
    while matching.by_key(|list, index, old_index_of| {
        Some((old_index_of(list[index].owner?)?, list[index].is_copy(), list[index].own_name.clone()))
    }) > 0
    {}
    matching.found
}

/// The same for two versions of a prefab, whose first members are always one. The others keep their owner and parent.
pub fn match_members(old: &[Placement], new: &[Placement]) -> Vec<Option<usize>> {
    let mut matching = Matching { old, new, found: vec![None; new.len()], taken: vec![false; old.len()] };
    matching.pair(0, 0);
    let place = |entity: &Placement, old_index_of: OldIndexOf| {
        Some((
            old_index_of(entity.owner?)?,
            entity.parent.map(old_index_of).unwrap_or(Some(0))?,
            entity.own_name.clone(),
        ))
    };
    // Unnamed children that have not changed go first, so that removing one does not shift the rest.
    while matching.by_key(|list, index, old_index_of| {
        Some((place(&list[index], old_index_of)?, fingerprint_of(&list[index].def)))
    }) > 0
        || matching.by_key(|list, index, old_index_of| place(&list[index], old_index_of)) > 0
    {}
    matching.found
}

fn fingerprint_of(def: &EntityDef) -> u64 {
    let (mut value, mut digest) = (def.to_value(), Digest::default());
    value.take("name");
    value.digest(&mut digest);
    digest.finish()
}

/// Covers the owners too, since the children of two copies of a prefab differ in nothing else.
fn fingerprint(list: &[Placement], index: usize) -> u64 {
    let mut digest = Digest::default();
    for at in owners(list, index) {
        digest.word(fingerprint_of(&list[at].def));
    }
    digest.finish()
}

struct Matching<'a> {
    old: &'a [Placement],
    new: &'a [Placement],
    found: Vec<Option<usize>>,
    taken: Vec<bool>,
}

type OldIndexOf<'a> = &'a dyn Fn(usize) -> Option<usize>;

impl Matching<'_> {
    fn pair(&mut self, old: usize, new: usize) -> bool {
        let are_free = !self.taken[old] && self.found[new].is_none();
        if are_free {
            (self.taken[old], self.found[new]) = (true, Some(old));
        }
        are_free
    }

    fn leftovers(&self) -> (Vec<usize>, Vec<usize>) {
        let old = (0..self.old.len()).filter(|index| !self.taken[*index]);
        (old.collect(), (0..self.new.len()).filter(|index| self.found[*index].is_none()).collect())
    }

    fn by_key<K: Ord>(&mut self, key: impl Fn(&[Placement], usize, OldIndexOf) -> Option<K>) -> usize {
        let (old, new) = self.leftovers();
        let mut waiting: BTreeMap<K, VecDeque<usize>> = BTreeMap::new();
        for index in old {
            if let Some(key) = key(self.old, index, &Some) {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        let mut matched = 0;
        for index in new {
            let key = key(self.new, index, &|new| self.found[new]);
            if let Some(old) = key.and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                matched += usize::from(self.pair(old, index));
            }
        }
        matched
    }

    /// The usual save touches one place, and this spares fingerprinting all the rest.
    fn unchanged_ends(&mut self) {
        let (old, new) = (self.old, self.new);
        let same = |(a, b): &(usize, usize)| old[*a].def == new[*b].def;
        let start = (0..old.len()).zip(0..new.len()).take_while(same).count();
        let end: Vec<_> = (start..old.len()).rev().zip((start..new.len()).rev()).take_while(same).collect();
        for (a, b) in (0..start).zip(0..start).chain(end.into_iter().rev()) {
            let is_same_copy = new[b].is_copy() && old[a].own_name == new[b].own_name;
            let is_in_same_place = match (old[a].owner, new[b].owner) {
                (Some(was), Some(owner)) => is_same_copy && self.found[owner] == Some(was),
                owners => owners == (None, None),
            };
            if is_in_same_place {
                self.pair(a, b);
            }
        }
    }

    fn by_likeness(&mut self) {
        let (mut old, mut new) = self.leftovers();
        old.retain(|index| self.old[*index].owner.is_none());
        new.retain(|index| self.new[*index].owner.is_none());
        if old.len() * new.len() > MOST_COMPARISONS {
            // So many changed at once that a prefab did: where they stand still tells them apart.
            self.by_key(|list, index, _| {
                let Placement { def, owner, .. } = &list[index];
                owner.is_none().then(|| (def.prefab.clone(), def.position.to_array().map(f32::to_bits)))
            });
            self.by_key(|list, index, _| {
                let Placement { def, owner, .. } = &list[index];
                (owner.is_none() && def.name.is_none()).then(|| (def.prefab.clone(), def.first_mode() as u8))
            });
            return;
        }
        let given = |list: &[Placement], indices: &[usize]| {
            indices.iter().map(|at| given_keys(&list[*at].def)).collect::<Vec<_>>()
        };
        let (old_keys, new_keys) = (given(self.old, &old), given(self.new, &new));
        let mut pairs = Vec::new();
        for (a, old_keys) in old.iter().zip(&old_keys) {
            for (b, new_keys) in new.iter().zip(&new_keys) {
                let (before, after) = (&self.old[*a].def, &self.new[*b].def);
                let shared = old_keys.iter().filter(|key| new_keys.contains(key)).count();
                let likeness = (shared * 2 + 1) as f32 / (old_keys.len() + new_keys.len() + 1) as f32;
                let same_place = before.position == after.position && before.parent == after.parent;
                let is_renamed = before.name.is_some() && after.name.is_some();
                // A rename that also moves it is more likely one entity deleted and another added.
                if likeness >= 0.5 && (same_place || !is_renamed) && before.prefab == after.prefab {
                    pairs.push((likeness + f32::from(same_place), before.position.distance(after.position), *a, *b));
                }
            }
        }
        pairs.sort_by(|x, y| y.0.total_cmp(&x.0).then(x.1.total_cmp(&y.1)));
        for (_, _, a, b) in pairs {
            self.pair(a, b);
        }
    }
}

/// A mark for each key that is not at its default, and another for its value.
fn given_keys(def: &EntityDef) -> Vec<u64> {
    let given = changes(&EntityDef::default(), def);
    let marks = given.iter().filter(|change| change.path[0] != "name").flat_map(|change| {
        let mut digest = Digest::default();
        let key = digest.text(&change.path.join(".")).finish();
        change.value.digest(&mut digest);
        [key, digest.finish()]
    });
    marks.collect()
}
