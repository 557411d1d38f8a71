//! What has been edited in a level since it was saved.

use super::rewrite::{Edit, Place};
use crate::level::diff;
use crate::level::{Level, Placement, paths};

#[derive(Default)]
pub struct Differences {
    /// Their places are in the saved level.
    pub values: Vec<Edit>,
    /// As in `added moon`.
    pub others: Vec<String>,
}

impl Differences {
    pub fn between(saved: &Level, now: &Level) -> Self {
        let mut found = Self::default();
        let settings = diff::changes(&*saved.settings, &*now.settings);
        found.values.extend(settings.into_iter().map(|change| Edit { place: Place::Level, change }));
        let included: Vec<&String> = now.included.iter().filter(|path| !saved.included.contains(path)).collect();
        found.others.extend(included.iter().map(|path| format!("included {}", paths::file_name(path))));
        for (name, members) in &now.prefabs {
            let Some(old) = saved.prefabs.get(name) else {
                if !included.contains(&&members[0].origins[0].source.path) {
                    found.others.push(format!("added the prefab {name}"));
                }
                continue;
            };
            let text = &members[0].origins[0];
            let is_own = |it: &Placement| {
                it.origins[0].source.path == text.source.path && text.range.contains(&it.origins[0].range.start)
            };
            if old[0].origins[0].text() != text.text() {
                let was_own = |it: &Placement| old[0].origins[0].range.contains(&it.origins[0].range.start);
                let place = |index| Place::Prefab(name.clone(), index);
                found.add([(saved, old, &was_own), (now, members, &is_own)], diff::match_members(old, members), place);
            }
        }
        let is_own = |it: &Placement| !it.is_shared;
        let matches = diff::match_entities(&saved.entities, &now.entities);
        found.add([(saved, &saved.entities, &is_own), (now, &now.entities, &is_own)], matches, Place::Entity);
        found
    }

    fn add(&mut self, sides: [Side; 2], matches: Vec<Option<usize>>, place: impl Fn(usize) -> Place) {
        let [(saved, old, was_own), (now, new, is_own)] = sides;
        let is_whole = |list: &[Placement], index: usize| {
            !crate::level::load::placement::owners(list, index).any(|at| list[at].is_copy())
        };
        let mut is_kept = vec![false; old.len()];
        for (index, (entity, was)) in new.iter().zip(&matches).enumerate() {
            match *was {
                Some(was) => {
                    is_kept[was] = true;
                    if is_own(entity) && !entity.is_copy() && old[was].origins[0].text() != entity.origins[0].text() {
                        let changes = diff::changes(&**old[was].written(), &**entity.written());
                        self.values.extend(changes.into_iter().map(|change| Edit { place: place(was), change }));
                    }
                }
                None if is_own(entity)
                    && is_whole(new, index)
                    && entity.owner.is_none_or(|it| matches[it].is_some()) =>
                {
                    self.others.push(format!("added {}", place(index).label(now)))
                }
                None => {}
            }
        }
        for (index, entity) in old.iter().enumerate().filter(|(index, _)| !is_kept[*index]) {
            if was_own(entity) && is_whole(old, index) && entity.owner.is_none_or(|owner| is_kept[owner]) {
                self.others.push(format!("removed {}", place(index).label(saved)));
            }
        }
    }
}

/// A version of the level, a list in it, and which of that list have text of their own.
type Side<'a> = (&'a Level, &'a [Placement], &'a dyn Fn(&Placement) -> bool);
