//! Copies, when their holder is changed while the level runs. Those that the text asks for are the level's own entities.

use super::spawn::parents_first;
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::level::copies::{self, HOLDER_KEYS, Spot};
use crate::level::diff::{self, Change};
use crate::level::load::placement::{Role, family};
use crate::level::standing::Footing;
use crate::level::{EntityDef, Placement, Record, Text, Value, rules};
use crate::world::entities::Origin;
use crate::world::{Entity, ReloadReport, World};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A holder, from before a reload.
pub(super) struct Renewal {
    holder: EntityId,
    /// What its text was.
    before: Arc<EntityDef>,
    /// The numbers of the copies that had been despawned.
    gone: BTreeSet<usize>,
    starts_afresh: bool,
}

impl World {
    /// An entity's keys. A holder answers with those that it gives its copies.
    #[inline]
    pub fn whole_def<'a>(&'a self, entity: &'a Entity) -> &'a Arc<EntityDef> {
        if !entity.is_holder {
            return &entity.def;
        }
        let written = || self.placement(entity.id).map(Placement::written);
        self.changed_holders.get(entity.id).or_else(written).unwrap_or(&entity.def)
    }

    /// An entity, and all living that were written inside it or are its copies and have a name there.
    pub fn with_copies(&self, id: EntityId) -> Vec<EntityId> {
        let mut found = vec![id];
        if self.get(id).is_some_and(|it| it.def.copies.is_some()) {
            found.extend(self.copies_of(id).into_iter().map(|(_, copy)| copy));
        }
        for next in 1.. {
            let Some(&inner) = found.get(next) else { break };
            found.extend(self[inner].attached.iter().filter(|part| self[**part].owner == Some(inner)));
        }
        found
    }

    /// The living ones, each with its number.
    pub(super) fn copies_of(&self, id: EntityId) -> Vec<(usize, EntityId)> {
        let members = self.get(id).into_iter().flat_map(|holder| &holder.members);
        members
            .filter(|(_, copy)| self.get(*copy).is_some())
            .filter_map(|(name, copy)| Some((name.parse().ok()?, *copy)))
            .collect()
    }

    /// Gives a holder new keys, or makes an entity one. The copies that stay keep their state.
    pub(super) fn change_copies(
        &mut self,
        id: EntityId,
        whole: EntityDef,
        parent: Option<Option<EntityId>>,
    ) -> Result<(), Problem> {
        let Some(count) = whole.copies.as_ref().map(|it| it.count()) else {
            return Err(Problem::new(
                "copies cannot be made one entity again",
                "set their `count` to 1, or despawn them",
            ));
        };
        let old = self.whole_def(&self[id]).clone();
        let had = old.copies.as_ref().map_or(0, |it| it.count());
        let spots = self.check_copies(Some(id), &whole, parent.unwrap_or(self[id].parent), had)?;
        if had == 0 {
            for part in self.entities().filter(|it| it.owner == Some(id)).map(|it| it.id).collect::<Vec<_>>() {
                self.remove(part);
            }
            self[id].members.clear();
        }
        let (whole, holder, mut report) = (Arc::new(whole), self[id].def.clone(), ReloadReport::default());
        let own = Arc::new(copies::holder_of(&whole));
        self.merge_changes(id, diff::changes(&*holder, &*own), &own, parent, &mut report);
        self.changed_holders.insert(id, whole.clone());
        let mut shared = diff::changes(&*old, &*whole);
        shared.retain(|it| !HOLDER_KEYS.contains(&&*it.path[0]) && it.path[0] != "rotation");
        for (number, copy) in self.copies_of(id) {
            let Some(spot) = spots.get(number - 1) else {
                self.remove(copy);
                continue;
            };
            let (def, wanted) = (self[copy].def.clone(), Arc::new(copy_def(&whole, number, spot)));
            let moved = ["name", "position", "rotation"].into_iter().filter(|key| def.get(key) != wanted.get(key));
            let moved = moved.map(|key| Change { path: vec![key.into()], value: wanted.get(key).unwrap_or_default() });
            self.merge_changes(copy, moved.chain(shared.iter().cloned()).collect(), &wanted, parent, &mut report);
        }
        self.add_copies(id, &spots, (had + 1..=count).collect());
        Ok(())
    }

    /// All that could refuse these copies. Returns their spots.
    pub(super) fn check_copies(
        &self,
        id: Option<EntityId>,
        whole: &EntityDef,
        parent: Option<EntityId>,
        had: usize,
    ) -> Result<Vec<Spot>, Problem> {
        rules::entity_problems(whole).into_iter().next().map_or(Ok(()), Err)?;
        self.load_meshes(whole)?;
        let count = whole.copies.as_ref().map_or(0, |it| it.count());
        let parts = id.and_then(|id| self.pattern(id)).map_or(1, |(_, members)| members.len());
        self.check_room(count.saturating_sub(had) * parts)?;
        for (name, number) in whole.name.iter().flat_map(|name| (had + 1..=count).map(move |number| (name, number))) {
            self.check_name_is_free(&format!("{name}/{number}"))?;
        }
        let ground = parent.filter(|_| whole.on.is_some()).and_then(|it| self.get(it));
        let shape = ground.and_then(|it| self.physics[it.id].geometry.as_deref());
        let others = || match (id.and_then(|id| self.placed_index(id)), ground.zip(shape)) {
            (Some(index), Some((_, shape))) => copies::taken_ground(&self.level.entities, index, shape),
            (None, Some((ground, shape))) => {
                let standing = ground
                    .attached
                    .iter()
                    .map(|it| &self[*it])
                    .filter(|it| it.def.copies.is_none() && (id.is_none() || it.owner != id));
                standing.map(|it| Footing::nearest(shape, it.def.position).point).collect()
            }
            (_, None) => Vec::new(),
        };
        copies::lay(whole, shape, others)
    }

    /// A list of the level's or of a prefab's, and the entities in it that each copy is made after.
    fn pattern(&self, id: EntityId) -> Option<(&[Placement], std::ops::Range<usize>)> {
        let (list, index) = match &self[id].origin {
            Origin::Placed(index) => (&self.level.entities, *index),
            Origin::Spawned { prefab, member, .. } => (self.level.prefabs.get(prefab)?, *member),
            Origin::Copied(written) => return Some((std::slice::from_ref(written), 0..1)),
        };
        Some((list, family(list, index + usize::from(matches!(list.get(index)?.role, Role::Holder(_))))))
    }

    /// For a holder that has just been spawned. Returns the new entities.
    pub(super) fn spawn_copies(&mut self, id: EntityId, whole: Arc<EntityDef>, spots: &[Spot]) -> Vec<EntityId> {
        self.changed_holders.insert(id, whole);
        self.add_copies(id, spots, (1..=spots.len()).collect())
    }

    fn add_copies(&mut self, id: EntityId, spots: &[Spot], numbers: Vec<usize>) -> Vec<EntityId> {
        let (whole, is_placed) = (self.whole_def(&self[id]).clone(), self.placed_index(id).is_some());
        let Some((list, members)) = self.pattern(id).filter(|_| !numbers.is_empty()) else { return Vec::new() };
        let inside = |index: Option<usize>| index.filter(|at| members.contains(at)).map(|at| at - members.start);
        // A part may be attached to something else of the level's.
        let outside: Vec<_> =
            list[members.clone()].iter().map(|it| it.parent.filter(|_| is_placed).map(|at| self.placed[at])).collect();
        let rebased = |it: &Placement| Placement { parent: inside(it.parent), owner: inside(it.owner), ..it.clone() };
        let mut pattern: Vec<Placement> = list[members.clone()].iter().map(rebased).collect();
        (pattern[0].role, pattern[0].geometry) = (Role::Copy, self.load_meshes(&whole).ok().flatten());
        let (order, mut added) = (parents_first(&pattern), Vec::new());
        for number in numbers {
            pattern[0].def = Arc::new(copy_def(&whole, number, &spots[number - 1]));
            super::spawn::name_members(&mut pattern);
            let ids: Vec<EntityId> = pattern.iter().map(|_| self.entities.allocate()).collect();
            for &index in &order {
                let other = if index == 0 { self[id].parent } else { outside[index] };
                let (member, parent) = (&pattern[index], pattern[index].parent.map(|at| ids[at]).or(other));
                self.create(ids[index], member, parent, Origin::Copied(Arc::new(member.clone())));
            }
            self.link_owners(&pattern, &ids);
            self[ids[0]].owner = Some(id);
            self[id].members.push((Text::from(number.to_string()), ids[0]));
            added.extend(ids);
        }
        let mut members = std::mem::take(&mut self[id].members);
        members.retain(|(_, copy)| self.get(*copy).is_some());
        self[id].members = members;
        self.settle_all(&added);
        added
    }

    /// Before a reload: finds the holders that scripts have changed or spawned, and whose text has changed too.
    /// `revision_of` says whether it has, and if so whether the copies that were added to the text's must be made again.
    pub(super) fn begin_renewals(
        &mut self,
        revision_of: impl Fn(&Self, EntityId) -> Option<bool>,
        report: &mut ReloadReport,
    ) -> Vec<Renewal> {
        let renewal = |(holder, whole): (EntityId, &Arc<EntityDef>)| {
            let (starts_afresh, before) = (revision_of(self, holder)?, self.placement(holder)?.written().clone());
            let mut gone: BTreeSet<usize> = (1..=whole.copies.as_ref()?.count()).collect();
            for (number, _) in self.copies_of(holder) {
                gone.remove(&number);
            }
            Some(Renewal { holder, before, gone, starts_afresh })
        };
        let renewals: Vec<Renewal> = self.changed_holders.iter().filter_map(renewal).collect();
        let afresh = renewals.iter().filter(|it| it.starts_afresh);
        for (_, copy) in afresh.flat_map(|it| self.copies_of(it.holder)).collect::<Vec<_>>() {
            if self.get(copy).is_some_and(|it| matches!(it.origin, Origin::Copied(_))) {
                report.removed.extend(self.remove(copy));
            }
        }
        renewals
    }

    /// After it: such a holder takes what its text has changed. The copies that were gone stay gone.
    pub(super) fn renew_copies(&mut self, renewal: Renewal, report: &mut ReloadReport) {
        let Renewal { holder: id, before, gone, starts_afresh } = renewal;
        let Some((mut whole, text)) = self.changed_holders.get(id).cloned().zip(self.placement(id).cloned()) else {
            return;
        };
        let is_placed = self.placed_index(id).is_some();
        // Many that have been spawned do not become one.
        let stays_many = |change: &Change| !is_placed && change.path == ["copies"] && change.value == Value::None;
        let mut changes = diff::changes(&*before, &**text.written());
        changes.retain(|change| !self[id].origin.keeps(change) && !stays_many(change));
        diff::apply(Arc::make_mut(&mut whole), &changes, text.written());
        let earlier: BTreeSet<EntityId> = self.with_copies(id).into_iter().collect();
        if starts_afresh {
            self.changed_holders.remove(id);
            let in_text = text.def.copies.as_ref().filter(|_| is_placed).map_or(0, |it| it.count());
            whole.copies.is_some().then(|| self.change_copies_from(id, whole, in_text, &gone).ok());
        } else {
            self.change_copies(id, Arc::unwrap_or_clone(whole), None).ok();
        }
        report.added.extend(self.with_copies(id).into_iter().filter(|it| !earlier.contains(it)));
        report.removed.extend(earlier.into_iter().filter(|it| self.get(*it).is_none()));
    }

    fn change_copies_from(
        &mut self,
        id: EntityId,
        whole: Arc<EntityDef>,
        had: usize,
        gone: &BTreeSet<usize>,
    ) -> Result<(), Problem> {
        let spots = self.check_copies(Some(id), &whole, self[id].parent, had)?;
        self.changed_holders.insert(id, whole.clone());
        self.change_copies(id, EntityDef::clone(&whole), None)?;
        self.add_copies(id, &spots, (had + 1..=spots.len()).filter(|number| !gone.contains(number)).collect());
        Ok(())
    }

    /// Says so if the trouble with a call is that it was made on all the copies at once.
    pub fn explain_for_copies(&self, id: EntityId, problem: Problem) -> Problem {
        if self.get(id).is_none_or(|it| it.def.copies.is_none()) {
            return problem;
        }
        let hint = "do this to each of them, as in `child(\"1\")`, or give them a tag";
        Problem::new(format!("{} only stands for its copies", self.describe(id)), hint)
    }
}

fn copy_def(whole: &EntityDef, number: usize, &Spot { position, rotation }: &Spot) -> EntityDef {
    let name = whole.name.as_ref().map(|name| format!("{name}/{number}").into());
    EntityDef { name, position, rotation, copies: None, ..whole.clone() }
}
