//! A changed prefab changes what has been spawned from it too, but not where that is or what the spawn overrode.

use super::entity::Origin;
use super::spawn::parents_first;
use super::{Edited, World};
use crate::id::EntityId;
use crate::level::diff::{self, Change};
use crate::level::{Level, Placement, Text};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Two versions of a prefab's members.
struct Revision<'a> {
    name: &'a Text,
    before: &'a [Placement],
    after: &'a [Placement],
    /// For each new member, the old one that it continues.
    matches: Vec<Option<usize>>,
}

impl World {
    pub(super) fn edit_spawned(&mut self, old: &Level, edited: &mut Edited) {
        let level = self.level.clone();
        for (name, copies) in self.spawned_copies() {
            let Some((before, after)) = old.prefabs.get(&name).zip(level.prefabs.get(&name)) else { continue };
            let revision = Revision { name: &name, before, after, matches: diff::match_members(before, after) };
            copies.values().for_each(|members| self.revise(&revision, members, edited));
        }
    }

    /// By prefab and then by outermost living owner, the entities of each copy by their place in the prefab.
    fn spawned_copies(&self) -> BTreeMap<Text, BTreeMap<EntityId, BTreeMap<usize, EntityId>>> {
        let mut found: BTreeMap<Text, BTreeMap<_, BTreeMap<_, _>>> = BTreeMap::new();
        for entity in self.entities() {
            let Origin::Spawned { prefab, member, .. } = &entity.origin else { continue };
            let root = std::iter::successors(Some(entity), |inner| self.get(inner.owner?)).last().unwrap_or(entity);
            found.entry(prefab.clone()).or_default().entry(root.id).or_default().insert(*member, entity.id);
        }
        found
    }

    fn revise(&mut self, revision: &Revision, members: &BTreeMap<usize, EntityId>, edited: &mut Edited) {
        let Revision { name, before, after, matches } = revision;
        for (_, id) in members.iter().filter(|(member, _)| !matches.contains(&Some(**member))) {
            edited.removed.extend(self.despawn(*id));
        }
        let living = |was: &Option<usize>| members.get(&(*was)?).copied().filter(|id| self.get(*id).is_some());
        let mut ids: Vec<Option<EntityId>> = matches.iter().map(living).collect();
        for index in parents_first(after) {
            let placement = &after[index];
            match (matches[index], ids[index]) {
                (Some(was), Some(id)) => {
                    let Origin::Spawned { member, overridden, .. } = &mut self[id].origin else { continue };
                    *member = index;
                    let is_placing = |change: &Change| {
                        ["name", "parent", "velocity"].contains(&&*change.path[0])
                            || (index == 0 && ["position", "rotation"].contains(&&*change.path[0]))
                    };
                    let mut changes = diff::changes(&*before[was].def, &*placement.def);
                    changes.retain(|it| !is_placing(it) && !overridden.iter().any(|path| it.overlaps(path)));
                    self.merge_edit(id, changes, &placement.def, None, edited);
                }
                (None, _) => {
                    let [Some(owner), parent] = [placement.owner, placement.parent].map(|at| ids[at?]) else {
                        continue;
                    };
                    let origin = Origin::Spawned { prefab: (*name).clone(), member: index, overridden: [].into() };
                    ids[index] = Some(self.add_member(placement, owner, parent, origin));
                    edited.added.extend(ids[index]);
                }
                (Some(_), None) => {}
            }
        }
    }

    fn add_member(
        &mut self,
        placement: &Placement,
        owner: EntityId,
        parent: Option<EntityId>,
        origin: Origin,
    ) -> EntityId {
        let (id, mut placement) = (self.allocate(), placement.clone());
        let name = self[owner].def.name.as_ref().zip(placement.own_name.as_ref()).map(|(a, b)| format!("{a}/{b}"));
        Arc::make_mut(&mut placement.def).name = name.filter(|name| self.find(name).is_none()).map(Text::from);
        self.create(id, &placement, parent, origin);
        self[id].owner = Some(owner);
        if let Some(name) = placement.own_name {
            self[owner].members.retain(|(known, _)| *known != name);
            self[owner].members.push((name, id));
        }
        self.refresh(id);
        id
    }
}
