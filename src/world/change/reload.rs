//! Applies a new version of the level as a difference to the running world.

use super::Update;
use super::spawn::{depth_in, parents_first};
use super::tuning::Tuning;
use crate::geometry::Shape;
use crate::id::EntityId;
use crate::level::diff::{self, Change};
use crate::level::load::placement::family;
use crate::level::patch::Patch;
use crate::level::{EntityDef, Keys, Level, Placement, Settings, Text};
use crate::world::World;
use crate::world::component::Settle;
use crate::world::entities::Origin;
use std::sync::Arc;

/// What a reload did.
#[derive(Default)]
pub struct ReloadReport {
    pub added: Vec<EntityId>,
    pub removed: Vec<EntityId>,
    pub changed: Vec<(EntityId, Vec<Change>)>,
}

impl ReloadReport {
    fn changed_ids(&self) -> Vec<EntityId> {
        self.changed.iter().map(|(id, _)| *id).collect()
    }
}

/// Whether two entities, each with all that it owns, have the same keys.
fn are_alike([old, new]: [&[Placement]; 2], [was, index]: [usize; 2]) -> bool {
    old[family(old, was)].iter().map(keys_of).eq(new[family(new, index)].iter().map(keys_of))
}

fn keys_of(entity: &Placement) -> (&Option<Text>, &Arc<EntityDef>) {
    (&entity.own_name, entity.written())
}

/// The keys of a prefab's children, as one of its copies has them.
fn parts_of_one(prefab: &[Placement]) -> impl Iterator<Item = (&Option<Text>, &Arc<EntityDef>)> {
    prefab[family(prefab, usize::from(prefab[0].def.copies.is_some()))][1..].iter().map(keys_of)
}

impl World {
    /// Its place in the level's list, unless it was spawned.
    pub fn placed_index(&self, id: EntityId) -> Option<usize> {
        if let Origin::Placed(index) = self.get(id)?.origin { Some(index) } else { None }
    }

    /// With the `patch` that made the level from the running one, it is known which entity is which.
    pub fn reload(&mut self, level: Arc<Level>, patch: Option<&Patch>) -> ReloadReport {
        self.settle(Settle::BeforeEdit);
        let (old, old_ids) = (self.level.clone(), self.placed.clone());
        let matches = match patch {
            Some(patch) => diff::follow_entities(&old.entities, &level.entities, patch),
            None => diff::match_entities(&old.entities, &level.entities),
        };
        let mut report = ReloadReport::default();
        let revision_of = |world: &Self, id: EntityId| match &world[id].origin {
            Origin::Placed(was) => {
                let index = matches.iter().position(|it| *it == Some(*was));
                (!index.is_some_and(|index| are_alike([&old.entities, &level.entities], [*was, index]))).then_some(true)
            }
            Origin::Spawned { prefab, .. } => {
                let (before, after) = old.prefabs.get(prefab).zip(level.prefabs.get(prefab))?;
                (!are_alike([before, after], [0, 0])).then(|| !parts_of_one(before).eq(parts_of_one(after)))
            }
            Origin::Copied(_) => None,
        };
        let renewals = self.begin_renewals(revision_of, &mut report);
        self.level = level.clone();

        let mut changes = diff::changes(&*old.settings, &*level.settings);
        self.end_tuning(EntityId::LEVEL, &mut changes);
        let mut settings = Settings::clone(&self.settings);
        diff::apply(&mut settings, &changes, &level.settings);
        self.change_settings(settings);
        self.settle(Settle::Edited(EntityId::LEVEL, &changes));
        report.changed.extend((!changes.is_empty()).then_some((EntityId::LEVEL, changes)));

        let keeps_place = |(index, (new, was)): (usize, (&Placement, &Option<usize>))| {
            *was == Some(index)
                && (new.owner, &new.own_name) == (old.entities[index].owner, &old.entities[index].own_name)
        };
        let is_same_list =
            matches.len() == old_ids.len() && level.entities.iter().zip(&matches).enumerate().all(keeps_place);
        let is_reparented = |index: usize, was: usize| {
            old.entities[was].parent.map(Some) != level.entities[index].parent.map(|parent| matches[parent])
        };
        // Whatever is about to change parent is freed first, so that it neither dies with the old one nor closes a cycle.
        let mut is_kept = vec![false; old_ids.len()];
        for (index, was) in matches.iter().enumerate().filter_map(|(index, was)| Some((index, (*was)?))) {
            is_kept[was] = true;
            if !is_same_list && self.get(old_ids[was]).is_some() {
                self.renumber(old_ids[was], index);
            }
            if is_reparented(index, was) && self.get(old_ids[was]).is_some() {
                self.detach(old_ids[was]);
            }
        }
        for (id, _) in old_ids.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
            report.removed.extend(self.remove(*id));
            self.tuning.retain(|tuning| tuning.target != *id);
        }

        let ids: Vec<EntityId> =
            matches.iter().map(|was| was.map_or_else(|| self.entities.allocate(), |was| old_ids[was])).collect();
        // A patch leaves what it does not touch at the same address.
        let is_untouched = |index: usize| {
            matches[index].is_some_and(|was| {
                Arc::ptr_eq(&old.entities[was].def, &level.entities[index].def) && !is_reparented(index, was)
            })
        };
        let mut touched: Vec<usize> = (0..ids.len()).filter(|index| patch.is_none() || !is_untouched(*index)).collect();
        touched.sort_by_cached_key(|index| depth_in(&level.entities, *index));
        for index in touched {
            let (id, placement) = (ids[index], &level.entities[index]);
            let parent = placement.parent.map(|parent| ids[parent]);
            let Some(was) = matches[index] else {
                self.create(id, placement, parent, Origin::Placed(index));
                report.added.push(id);
                continue;
            };
            let mut changes = diff::changes(&*old.entities[was].def, &*placement.def);
            self.end_tuning(id, &mut changes);
            if placement.def.copies.is_some() {
                self.end_tuning(id, &mut diff::changes(&**old.entities[was].written(), &**placement.written()));
            }
            self.merge_changes(id, changes, &placement.def, is_reparented(index, was).then_some(parent), &mut report);
        }
        if is_same_list {
            self.settle(Settle::Linked(&report.changed_ids()));
        } else {
            self.link_owners(&level.entities, &ids);
            self.placed = Arc::new(ids);
        }
        self.edit_spawned(&old, &mut report);
        for renewal in renewals {
            self.renew_copies(renewal, &mut report);
        }
        report.added.sort_unstable();
        if !(report.added.is_empty() && report.removed.is_empty() && report.changed.is_empty()) {
            let mut all = report.changed.iter().map(|(id, _)| id).chain(&report.added).chain(&report.removed);
            let bends_gravity = all
                .any(|id| self.get(*id).is_none_or(|it| it.def.field.is_some() || !it.attached.is_empty()))
                || report.changed.iter().flat_map(|(_, changes)| changes).any(|it| it.path[0] == "field");
            if !bends_gravity {
                self.settle(Settle::Stand(Some(&report.changed_ids())));
            }
            self.finish_edit(&report.added, bends_gravity);
        }
        report
    }

    /// Forgets its owner and its members in the old list, but not the copies that a script added.
    fn renumber(&mut self, id: EntityId, index: usize) {
        let mut members = std::mem::take(&mut self[id].members);
        members.retain(|(_, member)| self.get(*member).is_some_and(|it| matches!(it.origin, Origin::Copied(_))));
        let entity = &mut self[id];
        (entity.origin, entity.owner, entity.members) = (Origin::Placed(index), None, members);
    }

    /// An edit of the text ends the tuning of what it names. If it only saves the tuned value, nothing need change.
    fn end_tuning(&mut self, id: EntityId, changes: &mut Vec<Change>) {
        if !changes.is_empty() {
            let is_named = |tuning: &mut Tuning| {
                tuning.target == id && changes.iter().any(|change| change.overlaps(&tuning.change.path))
            };
            let ended: Vec<Tuning> = self.tuning.extract_if(.., is_named).collect();
            changes.retain(|change| ended.iter().all(|tuning| tuning.change != *change));
        }
    }

    pub(super) fn merge_changes(
        &mut self,
        id: EntityId,
        changes: Vec<Change>,
        text: &Arc<EntityDef>,
        parent: Option<Option<EntityId>>,
        report: &mut ReloadReport,
    ) {
        let Some(entity) = self.get(id) else { return };
        let mut def = entity.def.clone();
        if !changes.is_empty() {
            diff::apply(Arc::make_mut(&mut def), &changes, text);
        }
        // Sharing the level's own copy lets the old version of the level be freed.
        let def = if def == *text { text.clone() } else { def };
        let is_mesh = def.character.is_none() && matches!(def.shape, Some(Shape::Mesh { .. }));
        // What a script has set may name a file that is now gone. It then keeps the shape that it has.
        let geometry = if is_mesh { self.load_meshes(&def).map(Some) } else { self.geometry_for(id, &def, Keys::ALL) };
        let geometry = geometry.unwrap_or_default().filter(|it| self.physics.is_reshaped_by(id, it.as_ref()));
        if changes.is_empty() && parent.is_none() && geometry.is_none() {
            self[id].swap_def(def);
            return;
        }
        self.apply(Update { geometry, parent, ..Update::edit(id, def, &changes) });
        self.settle(Settle::Edited(id, &changes));
        report.changed.push((id, changes));
    }

    pub(super) fn finish_edit(&mut self, added: &[EntityId], bends_gravity: bool) {
        // What has not yet had a tick has no place of its own to keep, so it starts where the new text starts it.
        let is_fresh = |id: &EntityId| self.get(*id).is_some_and(|entity| entity.untouched_since == Some(self.tick));
        let order = if self.tick == 0 { parents_first(&self.level.entities) } else { Vec::new() };
        let mut fresh: Vec<EntityId> = order.into_iter().map(|index| self.placed[index]).filter(is_fresh).collect();
        self.settle(Settle::Restart(&fresh));
        fresh.extend(added);
        fresh.sort_unstable_by_key(|id| self.place_in_file(*id));
        fresh.dedup();
        if bends_gravity {
            self.settle(Settle::Stand(None));
        }
        self.settle_all(&fresh);
        for stage in [Settle::Follow(None), Settle::Placed, Settle::AfterEdit, Settle::Done] {
            self.settle(stage);
        }
    }
}
