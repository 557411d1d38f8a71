//! Edits that add, remove and move whole entities.

use super::draft::{Comments, Draft};
use super::keys::{self, LEADING_KEYS};
use super::layout::{self, Brackets};
use super::links;
use super::rewrite::{Drafts, Edit, Place, Rewrite, relink_all, renamed_mentions, set_keys, too_odd};
use crate::diagnostic::{Diagnostic, Problem, Span};
use crate::level::diff::Change;
use crate::level::load::placement::{family, owners};
use crate::level::names::Names;
use crate::level::{EntityDef, Kind, Level, Placement, Record, Text, Value, paths};
use std::collections::{BTreeMap, BTreeSet};

/// How far back an example of layout is looked for.
const NEIGHBOURS: usize = 8;
pub(super) const ENTITY: Kind = Kind::Record(EntityDef::schema);

/// `wanted` if no entity has that name, or else the same with the next free number.
pub fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> Text {
    let stem = wanted.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (stem, first) = match wanted[stem.len()..].parse::<u32>() {
        Ok(number) => (stem.to_owned(), u64::from(number) + 1),
        Err(_) => (format!("{wanted} "), 2),
    };
    let mut names = [wanted.to_owned()].into_iter().chain((first..).map(|number| format!("{stem}{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default().into()
}

/// The entity whose text stands for this one.
pub(super) fn writer_of(list: &[Placement], index: usize) -> usize {
    match list[index].owner {
        Some(holder) if list[index].is_copy() => holder,
        _ => index,
    }
}

/// These and all that is attached to them, without those that are written inside another of them.
pub fn with_dependents(list: &[Placement], chosen: &[usize]) -> Vec<usize> {
    let chosen: BTreeSet<usize> = chosen.iter().map(|index| writer_of(list, *index)).collect();
    let goes = |index: usize| {
        let mut above = std::iter::successors(Some(index), |at| list[*at].parent);
        above.any(|at| owners(list, at).any(|owner| chosen.contains(&owner)))
    };
    let mut seen = BTreeSet::new();
    let is_outermost = |index: &usize| goes(*index) && !list[*index].owner.is_some_and(goes);
    let is_new_text =
        |index: &usize| seen.insert((&list[*index].origins[0].source.path, list[*index].origins[0].range.start));
    (0..list.len()).filter(is_outermost).filter(is_new_text).collect()
}

/// The text that has the list in which an entity is written, and that list's key.
fn list_of(level: &Level, index: usize) -> (Span, &'static str) {
    let own = &level.entities[index].origins[0];
    let holds = |span: &&Span| span.source.path == own.source.path && span.range.contains(&own.range.start);
    match level.entities[index].owner.and_then(|owner| level.entities[owner].origins.iter().find(holds)) {
        Some(owner) => (owner.clone(), "children"),
        None if own.source.path != level.path() && !level.included.contains(&own.source.path) => {
            (level.origins().pop().unwrap_or(own.clone()), "entities")
        }
        None => (own.source.span(0..own.source.text.len()), "entities"),
    }
}

impl Draft {
    /// The brackets of a list or a map, which is made if there is none.
    pub(super) fn brackets_of(&mut self, holder: usize, key: &str) -> Option<Brackets> {
        let (outer, empty) = (Brackets::of(&self.text, holder)?, if key == "prefabs" { "{}" } else { "[]" });
        match outer.value_of(&self.text, key) {
            Some(range) => match Brackets::of(&self.text, range.start) {
                Some(inner) if !inner.items.is_empty() || self.text[inner.open..].starts_with(&empty[..1]) => {
                    return Some(inner);
                }
                _ => self.replace(range, empty),
            },
            None => self.add_key(&outer, key, |_, _| empty.into())?,
        }
        self.brackets_of(holder, key)
    }

    /// Gives the entity that starts at a byte the `children` of its prefabs, as text of its own.
    pub(super) fn write_out_children(&mut self, start: usize, prefabs: &[Span]) -> Option<()> {
        let (keys, children) = Brackets::of(&self.text, start).zip(children_of(prefabs))?;
        self.add_key(&keys, "children", |page, _| page.tall(&children, Kind::List(&ENTITY)))
    }

    /// An entity's text, in the manner of those that it will follow. One that is tall only for its length is no example.
    pub(super) fn spell_entity(&self, list: &Brackets, index: usize, keys: &Value) -> String {
        let page = self.page(list, index);
        let before = list.items.iter().take(index.max(1)).rev().take(NEIGHBOURS);
        let neighbours: Vec<Brackets> = before.filter_map(|item| Brackets::of(&self.text, item.value.start)).collect();
        let is_tall = |it: &Brackets| {
            it.items.len() > 1 && it.items.iter().all(|key| layout::starts_line(&self.text, key.start()))
        };
        let would_fit =
            |it: &Brackets| it.items.iter().map(|key| key.value.end - key.start() + 2).sum::<usize>() <= page.width;
        let example = neighbours.iter().find(|it| !is_tall(it) || would_fit(it)).or(neighbours.first());
        if example.is_some_and(is_tall) && keys.parts().len() > 3 {
            page.tall(keys, ENTITY)
        } else {
            page.spell(keys, ENTITY, 0)
        }
    }
}

fn item_at(list: &Brackets, start: usize) -> Option<usize> {
    list.items.iter().position(|item| item.value.contains(&start))
}

impl Drafts<'_> {
    /// The list that an entity is written in, and its place there.
    pub(super) fn find(&mut self, index: usize) -> Result<(&mut Draft, Brackets, usize), Diagnostic> {
        let (own, (holder, key)) = (&self.level.entities[index].origins[0], list_of(self.level, index));
        let start = self.open(own)?.1;
        let (draft, holder) = self.open(&holder)?;
        let list = draft.brackets_of(holder, key).ok_or_else(|| too_odd(own))?;
        let place = item_at(&list, start).ok_or_else(|| too_odd(own))?;
        Ok((draft, list, place))
    }

    /// A copy of an entity's text with these changes, and the comments that are its own.
    pub(super) fn excerpt(&mut self, index: usize, changes: &[Change]) -> Result<(Draft, Comments), Diagnostic> {
        let (level, entity) = (self.level, &self.level.entities[index]);
        let (draft, start) = self.open(&entity.origins[0])?;
        let item = layout::Item::at(&draft.text, start);
        let mut text = draft.excerpt(item.value.clone());
        set_keys(&mut text, 0, &level.assets, entity, &changes.iter().collect::<Vec<_>>())?;
        Ok((text, Comments::of(&draft.text, &item, &entity.noun())))
    }

    pub(super) fn remove(&mut self, indices: &[usize]) -> Result<(), Diagnostic> {
        let level = self.level;
        let mut by_list: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for &index in indices {
            let (holder, _) = list_of(level, index);
            by_list.entry((holder.source.path.clone(), holder.range.start)).or_default().push(index);
        }
        for members in by_list.into_values().rev() {
            let (_, mut list, _) = self.find(members[0])?;
            for &index in members.iter().rev() {
                let entity = &level.entities[index];
                let (draft, start) = self.open(&entity.origins[0])?;
                let place = item_at(&list, start).ok_or_else(|| too_odd(&entity.origins[0]))?;
                draft.remove(&mut list, place, Some(&entity.noun()));
            }
            let (holder, key) = list_of(level, members[0]);
            let prefabs = level.entities[members[0]].owner.iter().flat_map(|owner| &level.entities[*owner].origins);
            let prefabs: Vec<Span> = prefabs.skip_while(|span| span.range != holder.range).skip(1).cloned().collect();
            let (draft, start) = self.open(&holder)?;
            if key == "children" {
                draft.close_if_empty(&list);
            }
            if key == "children" && draft.text[list.open..].starts_with("[]") && children_of(&prefabs).is_none() {
                draft.remove_key(start, key);
            }
        }
        Ok(())
    }
}

/// The list that the first of these prefabs to have one gives.
fn children_of(prefabs: &[Span]) -> Option<Value> {
    keys::inherited(prefabs, "children", Kind::List(&ENTITY))
}

/// Those that continue nothing, and are not merely part of another such.
pub(super) fn newcomers(list: &[Placement], matches: &[Option<usize>]) -> Vec<usize> {
    let is_new = |index: usize| matches[index].is_none();
    (0..list.len()).filter(|index| is_new(*index) && !list[*index].owner.is_some_and(is_new)).collect()
}

pub(super) fn change(key: &'static str, value: Value) -> Change {
    Change { path: vec![key.into()], value }
}

impl Rewrite {
    pub(super) fn apply_and_find(&mut self, drafts: Drafts, index: usize) -> Result<usize, Diagnostic> {
        let span = drafts.level.entities[index].origins[0].clone();
        let matches = self.apply_and_follow(&drafts.into_patch())?;
        matches.iter().position(|was| *was == Some(index)).ok_or_else(|| too_odd(&span))
    }

    /// Writes a new entity with these keys into the level's own file, near those that are most like it.
    pub fn add(&mut self, mut keys: Value) -> Result<usize, Diagnostic> {
        let level = self.level.clone();
        if let Value::Record(parts) = &mut keys {
            parts.sort_by_key(|(key, _)| LEADING_KEYS.iter().position(|it| it == key).unwrap_or(usize::MAX));
        }
        let shares =
            |entity: &Placement, key| keys.part(key).is_some_and(|own| entity.written().get(key).as_ref() == Some(own));
        let is_ground = |entity: &Placement| matches!(keys.part("on"), Some(Value::Entity(name)) if entity.def.name.as_ref() == Some(name));
        let kinship = |it: &Placement| 2 * u8::from(shares(it, "on") || is_ground(it)) + u8::from(shares(it, "prefab"));
        let own = (0..level.entities.len()).filter(|at| {
            level.entities[*at].owner.is_none() && level.entities[*at].origins[0].source.path == level.path()
        });
        let mut drafts = Drafts::new(&level);
        let (draft, list, place) = match own.max_by_key(|at| kinship(&level.entities[*at])) {
            Some(neighbour) => drafts.find(neighbour).map(|(draft, list, place)| (draft, list, place + 1))?,
            None => {
                let (draft, start) = drafts.open(&level.span)?;
                let list = draft.brackets_of(start, "entities").ok_or_else(|| too_odd(&level.span))?;
                (draft, list, 0)
            }
        };
        draft.insert(&list, place, &draft.spell_entity(&list, place, &keys), true);
        let matches = self.apply_and_follow(&drafts.into_patch())?;
        newcomers(&self.level.entities, &matches).first().copied().ok_or_else(|| too_odd(&level.span))
    }

    /// Copies these, with all that is attached to them. Returns the copies that are attached to no other.
    pub fn duplicate(&mut self, chosen: &[usize]) -> Result<Vec<usize>, Diagnostic> {
        let level = self.level.clone();
        let (list, all) = (&level.entities, with_dependents(&level.entities, chosen));
        let (known, mut new_names) = (Names::of(list), BTreeMap::<usize, Text>::new());
        for &index in &all {
            let Value::Text(old) = Place::Entity(index).value(&level, &["name"]) else { continue };
            let is_taken =
                |name: &str| known.resolve(index, name).is_some() || new_names.values().any(|it| **it == *name);
            new_names.insert(index, free_name(&old, is_taken));
        }
        let names_of_copy = |at: usize| new_names.get(&at).map(|own| (own.clone(), list[at].whole_name_as(own)));
        let mentions = renamed_mentions(&level, names_of_copy);
        let mut drafts = Drafts::new(&level);
        // They stay together, after the last of them that is in the same list.
        for &index in all.iter().rev() {
            let own = mentions.iter().filter(|edit| edit.place == Place::Entity(index)).map(|edit| edit.change.clone());
            let name = new_names.get(&index).map(|name| change("name", Value::Text(name.clone())));
            let (text, _) = drafts.excerpt(index, &own.chain(name).collect::<Vec<_>>())?;
            let is_beside = |other: &&usize| {
                list[**other].owner == list[index].owner
                    && list[**other].origins[0].source.path == list[index].origins[0].source.path
            };
            let (draft, brackets, place) = drafts.find(*all.iter().rfind(is_beside).unwrap_or(&index))?;
            draft.insert(&brackets, place + 1, &text.text, true);
        }
        let matches = self.apply_and_follow(&drafts.into_patch())?;
        let mut copies = newcomers(&self.level.entities, &matches);
        copies.retain(|copy| self.level.entities[*copy].parent.is_none_or(|parent| matches[parent].is_some()));
        // The copies' children have text of their own only now.
        let is_new_child = |at: usize| matches[at].is_none() && !self.level.entities[at].is_shared;
        let mut wires = renamed_mentions(&self.level, |at| names_of_copy(matches[at]?));
        wires.retain(|edit| matches!(edit.place, Place::Entity(at) if is_new_child(at)));
        self.set(&wires).map(|()| copies)
    }

    /// Deletes these, with all that is attached to them, and cuts the wires that lead to them. Returns how many texts went.
    pub fn remove(&mut self, chosen: &[usize]) -> Result<usize, Diagnostic> {
        let level = self.level.clone();
        let (list, all) = (&level.entities, with_dependents(&level.entities, chosen));
        let goes = |index: usize| owners(list, index).any(|at| all.binary_search(&at).is_ok());
        let mut needed = None;
        let cuts = relink_all(&level, &Names::of(list), |place, path, name, found| {
            if !goes(found) || matches!(place, Place::Entity(index) if goes(*index)) {
                return None;
            }
            if !links::can_cut(path) && !matches!(place, Place::Prefab(..)) {
                let (user, file) = (place.label(&level), paths::file_name(&place.span(&level).source.path));
                let hint = format!("first change `{user}.{}`, in {file}", path.join("."));
                needed.get_or_insert(Problem::new(format!("`{name}` cannot go while something names it"), hint));
            }
            links::can_cut(path).then_some(Value::None)
        });
        needed.map_or(Ok(()), Err)?;
        let mut drafts = Drafts::new(&level);
        drafts.set(&cuts)?;
        drafts.remove(&all)?;
        self.apply(&drafts.into_patch()).map(|()| all.len())
    }

    /// Gives a prefab's child text of its own, by writing the prefab's `children` out in the entity that uses it.
    pub fn unshare(&mut self, mut index: usize) -> Result<usize, Diagnostic> {
        while self.level.entities[index].is_shared {
            let level = self.level.clone();
            let user = owners(&level.entities, index).map(|at| &level.entities[at]).find(|it| !it.is_shared);
            let origins = &user.ok_or_else(|| too_odd(&level.span))?.origins;
            let mut drafts = Drafts::new(&level);
            let (draft, start) = drafts.open(&origins[0])?;
            draft.write_out_children(start, &origins[1..]).ok_or_else(|| too_odd(&origins[0]))?;
            index = self.apply_and_find(drafts, index)?;
        }
        Ok(index)
    }

    /// Makes changes that attach an entity elsewhere. One that is written among `children` leaves them.
    pub fn reparent(&mut self, index: usize, mut changes: Vec<Change>) -> Result<usize, Diagnostic> {
        let index = self.unshare(writer_of(&self.level.entities, index))?;
        let edits: Vec<Edit> =
            changes.iter().map(|it| Edit { place: Place::Entity(index), change: it.clone() }).collect();
        self.set(&self.wires_after(&edits)?)?;
        let level = self.level.clone();
        let (list, entity) = (&level.entities, &level.entities[index]);
        let (Some(top), mut drafts) = (owners(list, index).skip(1).last(), Drafts::new(&level)) else {
            return self.set(&edits).map(|()| index);
        };
        if owners(list, index).any(|at| list[at].is_copy()) {
            return Err(Problem::new("this is part of each of several copies", "attach all of them instead").into());
        }
        let known = Names::of(list);
        let name = entity.own_name.as_ref().map(|own| free_name(own, |name| known.find(name).is_some()));
        let own = links::changes(&**entity.written(), &mut |_, name| {
            let sibling = known.nearby(index, name).filter(|found| !family(list, index).contains(found));
            list[sibling?].def.name.clone().map(Value::Entity)
        });
        changes.extend(name.clone().map(|name| change("name", Value::Text(name))));
        drafts.set(&renamed_mentions(&level, |at| {
            if at == index { name.as_ref().map(|it| (it.clone(), it.to_string())) } else { None }
        }))?;
        let (text, comments) = drafts.excerpt(index, &[own, changes].concat())?;
        drafts.remove(&[index])?;
        let (draft, brackets, place) = drafts.find(top)?;
        let start = draft.insert(&brackets, place + 1, &text.text, true);
        let start = draft.annotate(start, &comments);
        draft.patch.note_move(entity.origins[0].range.start, start);
        self.apply_and_find(drafts, index)
    }
}
