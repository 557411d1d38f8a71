//! A changed prefab changes what has been spawned from it too, but not where that is or what the spawn overrode.

use super::reload::ReloadReport;
use super::spawn::parents_first;
use crate::id::EntityId;
use crate::level::diff::{self, Change};
use crate::level::{Level, Placement, Text};
use crate::world::World;
use crate::world::entities::Origin;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a save did to a prefab. It is the same for every copy.
struct Revision<'a> {
    name: &'a Text,
    after: &'a [Placement],
    /// For each new member, the old one that it continues, and how the two differ.
    matches: Vec<Option<usize>>,
    changes: Vec<Vec<Change>>,
    /// The new members, parents first.
    order: Vec<usize>,
}

impl<'a> Revision<'a> {
    fn new(name: &'a Text, before: &[Placement], after: &'a [Placement]) -> Self {
        let matches = diff::match_members(before, after);
        let changes_of = |(index, was): (usize, &Option<usize>)| {
            was.iter().flat_map(|was| diff::changes(&*before[*was].def, &*after[index].def)).collect()
        };
        let changes = matches.iter().enumerate().map(changes_of).collect();
        Self { name, after, matches, changes, order: parents_first(after) }
    }
}

impl Origin {
    /// Whether a change to its text leaves an entity as it is: a spawn keeps its place, and what it overrode.
    pub(super) fn keeps(&self, change: &Change) -> bool {
        let Self::Spawned { member, overridden, .. } = self else { return false };
        change.is_placing(*member) || overridden.iter().any(|path| change.overlaps(path))
    }
}

impl World {
    pub(super) fn edit_spawned(&mut self, old: &Level, report: &mut ReloadReport) {
        let level = self.level.clone();
        for (name, copies) in self.spawned_copies() {
            let Some((before, after)) = old.prefabs.get(&name).zip(level.prefabs.get(&name)) else { continue };
            let revision = Revision::new(&name, before, after);
            for members in copies.values() {
                self.revise(&revision, members, report);
            }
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

    fn revise(&mut self, revision: &Revision, members: &BTreeMap<usize, EntityId>, report: &mut ReloadReport) {
        let Revision { name, after, matches, changes, order } = revision;
        // A holder's copies are made afresh, and one entity does not become many.
        if after[0].def.copies.is_some() || members.get(&0).is_some_and(|root| self[*root].def.copies.is_some()) {
            return;
        }
        for (_, id) in members.iter().filter(|(member, _)| !matches.contains(&Some(**member))) {
            report.removed.extend(self.remove(*id));
        }
        let living = |was: &Option<usize>| members.get(&(*was)?).copied().filter(|id| self.get(*id).is_some());
        let mut ids: Vec<Option<EntityId>> = matches.iter().map(living).collect();
        for &index in order {
            let placement = &after[index];
            match (matches[index], ids[index]) {
                (Some(_), Some(id)) => {
                    let Origin::Spawned { member, .. } = &mut self[id].origin else { continue };
                    *member = index;
                    let mut changes = changes[index].clone();
                    changes.retain(|it| !self[id].origin.keeps(it));
                    self.merge_changes(id, changes, &placement.def, None, report);
                }
                (None, _) => {
                    let [Some(owner), parent] = [placement.owner, placement.parent].map(|at| ids[at?]) else {
                        continue;
                    };
                    let origin = Origin::Spawned { prefab: (*name).clone(), member: index, overridden: [].into() };
                    ids[index] = Some(self.add_member(placement, owner, parent, origin));
                    report.added.extend(ids[index]);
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
        let (id, mut placement) = (self.entities.allocate(), placement.clone());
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
