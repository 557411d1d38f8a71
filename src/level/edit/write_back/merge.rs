//! Makes the changes that led from one text to another in a third, which has changed in its own way meanwhile.
//!
//! It goes by keys and entities, not by lines, so two changes to one line both hold, and so does one to a moved entity.

use super::draft::{Comments, Draft, lifted};
use super::layout::{self, Brackets, Item, squeezed};
use crate::level::patch::FilePatch;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// Comparing each leftover item with each costs their product.
const MOST_COMPARISONS: usize = 40_000;
/// These make sense only together, once one of the first three has put the rest in another frame.
const PLACING_KEYS: [&str; 7] = ["on", "parent", "cuts", "position", "rotation", "lift", "upright"];

pub struct Merged {
    pub text: String,
    /// From their text.
    pub patch: FilePatch,
    /// How many of our changes had room in their text.
    pub changes: usize,
    /// Those that had none or were refused, as in `moon.field.strength=4`.
    pub lost: Vec<String>,
}

/// All three must be valid RON. `accepts` is asked about each of our changes in turn, by its number.
pub fn merge(base: &str, ours: &str, theirs: &str, accepts: &dyn Fn(usize) -> bool) -> Merged {
    let renames = renames(base, theirs).unwrap_or_default();
    let [base, ours] = &[base, ours].map(|text| with_grounds_renamed(text, &renames));
    let draft = Draft::new("", theirs);
    let mut merge = Merge { base, ours, theirs: draft, accepts, is_granted: false, changes: 0, lost: Vec::new() };
    let whole = |text: &str| Some(Item::at(text, layout::file_start(text)?).value);
    match (whole(base), whole(ours), whole(theirs)) {
        (Some(base), Some(ours), Some(theirs)) => merge.value("level", base, ours, theirs),
        _ => merge.lost.push("level".into()),
    }
    Merged { text: merge.theirs.text, patch: merge.theirs.patch, changes: merge.changes, lost: merge.lost }
}

struct Merge<'a> {
    base: &'a str,
    ours: &'a str,
    theirs: Draft,
    accepts: &'a dyn Fn(usize) -> bool,
    /// Within a change that has been accepted as a whole.
    is_granted: bool,
    changes: usize,
    lost: Vec<String>,
}

fn is_same(a: &str, b: &str) -> bool {
    a == b || squeezed(a) == squeezed(b)
}

fn is_triple(text: &str, list: &Brackets) -> bool {
    let is_number = |item: &Item| text[item.value.clone()].starts_with(|first: char| "+-.0123456789".contains(first));
    list.items.len() == 3 && list.items.iter().all(|item| item.key.is_none() && is_number(item))
}

fn name_of(text: &str, item: &Item) -> Option<String> {
    let keys = Brackets::of(text, item.value.start)?;
    ron::from_str(&text[keys.value_of(text, "name")?]).ok()
}

/// The old and the new name of each of the level's entities that has been renamed, with their quotes.
fn renames(old: &str, new: &str) -> Option<Vec<[String; 2]>> {
    let list = |text: &str| {
        Brackets::of(text, Brackets::of(text, layout::file_start(text)?)?.value_of(text, "entities")?.start)
    };
    if old == new {
        return None;
    }
    let (before, after) = list(old).zip(list(new))?;
    let renamed = after.items.iter().zip(pair((old, &before), (new, &after))).filter_map(|(item, was)| {
        let names = [name_of(old, &before.items[was?])?, name_of(new, item)?];
        (names[0] != names[1]).then(|| names.map(|name| format!("{name:?}")))
    });
    Some(renamed.collect())
}

/// What has been put on a ground stays on it when a text editor renames that.
fn with_grounds_renamed(text: &str, renames: &[[String; 2]]) -> String {
    if renames.is_empty() {
        return text.into();
    }
    let mut renamed = String::new();
    for (_, piece) in layout::tokens(text) {
        let follows =
            |key: &&str| renamed.trim_end().strip_suffix(key).is_some_and(|it| !it.ends_with(char::is_alphabetic));
        let new = renames.iter().find(|[old, _]| old == piece && ["on:", "parent:"].iter().any(follows));
        renamed += new.map_or(piece, |[_, new]| new);
    }
    renamed
}

fn is_placing(text: &str, item: &Item) -> bool {
    item.key_text(text).is_some_and(|key| PLACING_KEYS.contains(&key.as_str()))
}

impl Merge<'_> {
    /// Whether our placing keys hold, if we have given the entity another frame. They hold all together or not at all.
    fn placing_holds(&mut self, path: &str, base: &Brackets, ours: &Brackets, theirs: &Brackets) -> Option<bool> {
        let placing =
            |text: &str, keys: &Brackets| PLACING_KEYS.map(|key| Some(squeezed(&text[keys.value_of(text, key)?])));
        let (old, new, other) =
            (placing(self.base, base), placing(self.ours, ours), placing(&self.theirs.text, theirs));
        let given =
            PLACING_KEYS.iter().zip(&new).filter_map(|(key, value)| Some(format!("{path}.{key}={}", value.as_ref()?)));
        let said = || given.collect::<Vec<_>>().join(", ");
        match old[..3] != new[..3] && new != other {
            false => None,
            true if other == old => Some(self.may_make(said)),
            true => {
                self.lost.push(said());
                Some(false)
            }
        }
    }

    fn may_make(&mut self, what: impl FnOnce() -> String) -> bool {
        if self.is_granted {
            return true;
        }
        self.changes += 1;
        let is_accepted = (self.accepts)(self.changes - 1);
        self.lost.extend((!is_accepted).then(what));
        is_accepted
    }

    fn value(&mut self, path: &str, base: Range<usize>, ours: Range<usize>, theirs: Range<usize>) {
        let (old, new, other) = (&self.base[base.clone()], &self.ours[ours.clone()], &self.theirs.text[theirs.clone()]);
        if is_same(old, new) || is_same(new, other) {
            return;
        }
        let (is_untouched, said) = (is_same(old, other), || format!("{path}={}", squeezed(new)));
        let parts = |text: &str, range: &Range<usize>| {
            let brackets = Brackets::of(text, range.start)?;
            Some((squeezed(&text[range.start..=brackets.open]), brackets))
        };
        match (parts(self.base, &base), parts(self.ours, &ours), parts(&self.theirs.text, &theirs)) {
            // A triple is one value: our y and their x would make a place that neither of us chose.
            (Some((_, base)), ..) if !is_untouched && is_triple(self.base, &base) => self.lost.push(said()),
            (Some((a, base)), Some((b, ours)), Some((c, theirs))) if a == b && b == c => {
                self.items(path, &base, &ours, theirs)
            }
            _ if !is_untouched => self.lost.push(said()),
            _ => {
                if self.may_make(said) {
                    self.theirs.replace(theirs, &lifted(self.ours, ours));
                }
            }
        }
    }

    fn items(&mut self, path: &str, base: &Brackets, ours: &Brackets, mut theirs: Brackets) {
        let (base_text, our_text) = (self.base, self.ours);
        let label = |text: &str, item: &Item, place: usize| {
            let is_top = ["level.entities", "level.prefabs"].contains(&path);
            match item.key_text(text).or_else(|| name_of(text, item)) {
                Some(key) if is_top => key,
                Some(key) => format!("{path}.{key}"),
                None if is_top => format!("(line {})", text[..item.start()].matches('\n').count() + 1),
                None => format!("{path}.{}", place + 1),
            }
        };
        let (placing, was_granted) = (self.placing_holds(path, base, ours, &theirs), self.is_granted);
        let verdict = |text: &str, item: &Item| if is_placing(text, item) { placing } else { None };
        let ours_were = pair((base_text, base), (our_text, ours));
        let ours_now: BTreeMap<usize, usize> =
            ours_were.iter().enumerate().filter_map(|(now, was)| Some(((*was)?, now))).collect();
        // For each of their items, the one of ours that it is.
        let mut theirs_are: Vec<Option<usize>> = Vec::new();
        let theirs_were = pair((base_text, base), (&self.theirs.text, &theirs));
        let is_ours_changed = |was: usize| {
            ours_now.get(&was).filter(|now| {
                !is_same(&base_text[base.items[was].value.clone()], &our_text[ours.items[**now].value.clone()])
            })
        };
        let kept: std::collections::BTreeSet<usize> = theirs_were.iter().flatten().copied().collect();
        for now in (0..base.items.len()).filter(|was| !kept.contains(was)).filter_map(is_ours_changed) {
            self.lost.push(format!("the change to {}", label(our_text, &ours.items[*now], *now)));
        }
        for (place, was) in theirs_were.iter().enumerate().rev() {
            let (item, now) = (theirs.items[place].value.clone(), was.and_then(|was| ours_now.get(&was).copied()));
            let verdict = was.and_then(|was| verdict(base_text, &base.items[was]));
            self.is_granted = was_granted || verdict == Some(true);
            match (was.map(|was| &base.items[was]), now) {
                _ if verdict == Some(false) => {}
                (Some(old), Some(now)) if is_ours_changed(was.unwrap_or_default()).is_some() => self.value(
                    &label(our_text, &ours.items[now], now),
                    old.value.clone(),
                    ours.items[now].value.clone(),
                    item,
                ),
                (Some(old), None) => {
                    let said = || format!("removing {}", label(base_text, old, was.unwrap_or_default()));
                    if !is_same(&base_text[old.value.clone()], &self.theirs.text[item]) {
                        self.lost.push(said());
                    } else if self.may_make(said) {
                        let name = old.key.is_none().then(|| name_of(base_text, old).unwrap_or_default());
                        self.theirs.remove(&mut theirs, place, name.as_deref());
                        continue;
                    }
                }
                _ => {}
            }
            theirs_are.push(now);
        }
        theirs_are.reverse();
        for (now, item) in ours.items.iter().enumerate().filter(|(now, _)| ours_were[*now].is_none()) {
            let Some(theirs) = Brackets::of(&self.theirs.text, theirs.open) else { break };
            self.is_granted = was_granted || verdict(our_text, item) == Some(true);
            if verdict(our_text, item) == Some(false) {
                continue;
            }
            let (text, own) = (&self.theirs.text, &our_text[item.value.clone()]);
            let is_twin = |other: &(usize, &Item)| match item.key_text(our_text) {
                Some(key) => other.1.key_text(text) == Some(key),
                None => theirs_are[other.0].is_none() && is_same(&text[other.1.value.clone()], own),
            };
            let path = label(our_text, item, now);
            let said = || format!("{path}={}", squeezed(own));
            if let Some((place, twin)) = theirs.items.iter().enumerate().find(is_twin) {
                theirs_are[place] = Some(now);
                self.both_added(&path, item.value.clone(), twin.value.clone());
            } else if self.may_make(said) {
                let before = theirs_are
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| it.is_some_and(|it| it < now))
                    .max_by_key(|(_, it)| **it);
                let place = before.map_or(0, |(place, _)| place + 1);
                let is_tall = layout::starts_line(our_text, item.start());
                let start =
                    self.theirs.insert(&theirs, place, &lifted(our_text, item.start()..item.value.end), is_tall);
                self.theirs
                    .annotate(start, &Comments::of(our_text, item, &name_of(our_text, item).unwrap_or_default()));
                theirs_are.insert(place, Some(now));
            }
        }
        self.is_granted = was_granted;
    }

    /// Two sets of keys or of entities are joined. Of two other values, theirs stays.
    fn both_added(&mut self, path: &str, ours: Range<usize>, theirs: Range<usize>) {
        let is_open = |text: &str, it: &Brackets| {
            it.items.iter().all(|item| item.key.is_some())
                || ["entities", "children"].iter().any(|key| path.ends_with(key) && text[it.open..].starts_with('['))
        };
        let plain = |text: &str, range: &Range<usize>| {
            Brackets::of(text, range.start).filter(|it| it.open == range.start && is_open(text, it))
        };
        match (plain(self.ours, &ours), plain(&self.theirs.text, &theirs)) {
            _ if is_same(&self.ours[ours.clone()], &self.theirs.text[theirs]) => {}
            (Some(ours), Some(theirs)) => {
                self.items(path, &Brackets { open: 0, close: 0, items: Vec::new() }, &ours, theirs)
            }
            _ => self.lost.push(format!("{path}={}", squeezed(&self.ours[ours]))),
        }
    }
}

/// For each new item, the old one that it continues: by key or name, then by identical text, then by likeness.
fn pair((old_text, old): (&str, &Brackets), (new_text, new): (&str, &Brackets)) -> Vec<Option<usize>> {
    let is_plain = |text: &str, list: &Brackets| {
        list.items.iter().all(|it| it.key.is_none() && !text[it.value.clone()].contains(':'))
    };
    if is_triple(old_text, old) && new.items.len() == 3 {
        return vec![Some(0), Some(1), Some(2)];
    }
    let (mut found, mut is_taken) = (vec![None; new.items.len()], vec![false; old.items.len()]);
    let marks: [fn(&str, &Item) -> Option<String>; 2] = [
        |text, item| item.key_text(text).or_else(|| name_of(text, item)),
        |text, item| item.key.is_none().then(|| squeezed(&text[item.value.clone()])),
    ];
    for mark in marks {
        let mut waiting: BTreeMap<String, VecDeque<usize>> = BTreeMap::new();
        for (at, item) in old.items.iter().enumerate().filter(|(at, _)| !is_taken[*at]) {
            if let Some(mark) = mark(old_text, item) {
                waiting.entry(mark).or_default().push_back(at);
            }
        }
        for (item, was) in new.items.iter().zip(&mut found).filter(|(_, was)| was.is_none()) {
            *was = mark(new_text, item).and_then(|mark| waiting.get_mut(&mark)?.pop_front());
            was.inspect(|was| is_taken[*was] = true);
        }
    }
    let olds: Vec<usize> = (0..old.items.len()).filter(|at| !is_taken[*at] && old.items[*at].key.is_none()).collect();
    let news: Vec<usize> =
        (0..new.items.len()).filter(|at| found[*at].is_none() && new.items[*at].key.is_none()).collect();
    if olds.len() == news.len() && (is_plain(old_text, old) || olds.len() * news.len() > MOST_COMPARISONS) {
        for (now, was) in news.iter().zip(olds) {
            found[*now] = Some(was);
        }
    } else if olds.len() * news.len() <= MOST_COMPARISONS {
        let features = |text: &str, list: &Brackets, places: &[usize]| -> Vec<Vec<String>> {
            let of = |item: &Item| {
                let keys = Brackets::of(text, item.value.start).map_or(Vec::new(), |it| it.items);
                keys.iter()
                    .flat_map(|key| [key.key_text(text), Some(squeezed(&text[key.start()..key.value.end]))])
                    .flatten()
                    .collect()
            };
            places.iter().map(|at| of(&list.items[*at])).collect()
        };
        let (old_features, new_features) = (features(old_text, old, &olds), features(new_text, new, &news));
        let mut pairs = Vec::new();
        for (was, before) in olds.iter().zip(&old_features) {
            for (now, after) in news.iter().zip(&new_features) {
                let shared = before.iter().filter(|it| after.contains(it)).count();
                let likeness = 200 * shared / (before.len() + after.len()).max(1);
                pairs.extend((likeness >= 50).then_some((std::cmp::Reverse(likeness), was.abs_diff(*now), *was, *now)));
            }
        }
        pairs.sort_unstable();
        for (.., was, now) in pairs {
            if !is_taken[was] && found[now].is_none() {
                (is_taken[was], found[now]) = (true, Some(was));
            }
        }
    }
    found
}
