//! Applies a new version of the level as a difference to the running world.

use super::World;
use super::component::{Cause, Riders};
use super::entities::Origin;
use super::spawn::{depth_in, parents_first};
use crate::geometry::{Aabb, Build, Geometry, Pose, Shape};
use crate::id::EntityId;
use crate::level::diff::{self, Change};
use crate::level::load::placement::family;
use crate::level::patch::Patch;
use crate::level::{EntityDef, Level, Placement, Settings, Text};
use std::sync::Arc;

/// A value that differs from the level's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    pub target: EntityId,
    pub change: Change,
}

/// What a reload did.
#[derive(Default)]
pub struct ReloadReport {
    pub added: Vec<EntityId>,
    pub removed: Vec<EntityId>,
    pub changed: Vec<(EntityId, Vec<Change>)>,
}

/// One entity's new keys.
pub(super) struct Redefinition {
    pub id: EntityId,
    pub def: Arc<EntityDef>,
    pub geometry: Option<Arc<Geometry>>,
    pub changes: Vec<Change>,
    /// Its new parent, if that changes.
    pub parent: Option<Option<EntityId>>,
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
        let (enclosed, old, old_ids) = (self.enclosures(), self.level.clone(), self.placed.clone());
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
            report.removed.extend(self.despawn(*id));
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
            self.find_leaders(&report.changed.iter().map(|(id, _)| *id).collect::<Vec<_>>());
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
                self.straighten_upright(Some(&report.changed.iter().map(|(id, _)| *id).collect::<Vec<_>>()));
            }
            self.finish_edit(&report.added, &enclosed, bends_gravity);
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
        let current = self.physics[id].geometry.clone();
        let is_mesh = def.character.is_none() && matches!(def.shape, Some(Shape::Mesh { .. }));
        // What a script has set may name a file that is now gone. It then keeps the shape that it has.
        let geometry = if is_mesh { self.load_meshes(&def) } else { self.geometry_for(id, &def) }.unwrap_or(current);
        if changes.is_empty() && parent.is_none() && !self.physics.is_reshaped_by(id, geometry.as_ref()) {
            self.entities.replace_def(id, def);
            return;
        }
        report.changed.push((id, changes.clone()));
        self.apply_keys(Redefinition { id, def, geometry, changes, parent });
    }

    pub(super) fn apply_keys(&mut self, Redefinition { id, def, geometry, changes, parent }: Redefinition) {
        let names = |key: &str| changes.iter().any(|change| change.path[0] == key);
        let untouched = self[id].untouched_since;
        let (was_free, was_standing) = (!self[id].is_at_home(), self[id].def.on.is_some());
        let is_reshaped = self.physics[id].geometry.as_ref().map(Arc::as_ptr) != geometry.as_ref().map(Arc::as_ptr);
        if names("position") || names("rotation") || parent.is_some() {
            self.placing.forget_moves(id);
        }
        self.redefine(id, def.clone(), geometry, Cause::Edit);
        if let Some(parent) = parent {
            self.detach(id);
            self[id].parent =
                parent.filter(|parent| self.get(*parent).is_some() && self.check_depth(*parent, Some(id)).is_ok());
        }
        let is_free = !self[id].is_at_home();
        if let Some(parent) =
            self[id].parent.filter(|it| !is_free && (was_free || parent.is_some()) && self.get(*it).is_some())
            && self.check_depth(parent, Some(id)).is_ok()
        {
            self.attach(id, parent);
            self.rehome(id);
        }
        self.refresh(id);

        let authored = self.start_pose(id);
        let stands_anew = def.on.is_some()
            && (["position", "rotation", "lift", "upright"].into_iter().any(names) || (is_reshaped && !is_free));
        // A ground that is only renamed moves nothing.
        let has_new_footing = stands_anew || parent.is_some() || was_standing != def.on.is_some();
        let [moves, turns] = ["position", "rotation"].map(|key| names(key) || has_new_footing);
        let pick = |own: Pose, written: Pose| {
            Pose::from_parts(
                if moves { written.translation } else { own.translation },
                if turns { written.rotation } else { own.rotation },
            )
        };
        if !is_free && (moves || turns) {
            self[id].home = pick(self[id].home, authored);
            self.put_home(id, Riders::Carried);
        } else if moves || turns {
            let pose = pick(self.pose(id), self.in_frame(self[id].parent, authored));
            self.teleport(id, pose, Riders::Carried);
            if turns {
                self.face_as(id, pose.rotation);
            }
        }
        if names("velocity") {
            self.set_velocity(id, def.velocity);
        }
        self[id].untouched_since = untouched;
    }

    pub(super) fn finish_edit(
        &mut self,
        added: &[EntityId],
        enclosed_before: &[(EntityId, EntityId)],
        bends_gravity: bool,
    ) {
        // What has not yet had a tick has no place of its own to keep, so it starts where the new text starts it.
        let is_fresh = |id: &EntityId| self.get(*id).is_some_and(|entity| entity.untouched_since == Some(self.tick));
        let order = if self.tick == 0 { parents_first(&self.level.entities) } else { Vec::new() };
        let mut fresh: Vec<EntityId> = order.into_iter().map(|index| self.placed[index]).filter(is_fresh).collect();
        for id in &fresh {
            self.start_afresh(*id);
        }
        fresh.extend(added);
        fresh.sort_unstable_by_key(|id| self.place_in_file(*id));
        fresh.dedup();
        if bends_gravity {
            self.straighten_upright(None);
        }
        self.settle_all(&fresh);
        self.teleport_all_trailers();
        self.link_joints();

        let enclosed = self.enclosures();
        for id in self.characters.striding.iter().chain(self.bodies.steered.iter()).copied().collect::<Vec<_>>() {
            let newly = enclosed.iter().filter(|pair| pair.0 == id && !enclosed_before.contains(pair));
            if self[id].untouched_since != Some(self.tick) {
                self.unbury(id, &newly.map(|(_, mesh)| *mesh).collect::<Vec<_>>());
            }
        }
    }

    fn start_afresh(&mut self, id: EntityId) {
        let def = self[id].def.clone();
        if self[id].is_striding() {
            self.leave_base(id);
            self[id].mode = def.first_mode();
        }
        self[id].home = self.start_pose(id);
        let pose = self.in_frame(self[id].parent, self.local_pose(&self[id]));
        if pose != self.pose(id) {
            self.jump_to(id, pose, Riders::CarriedIfNear);
        }
        self.characters.stop_walking(id);
        self.face_as(id, pose.rotation);
        self.set_velocity(id, def.velocity);
        self[id].untouched_since = Some(self.tick);
    }

    /// Each steered actor with each solid mesh that it is inside. Being inside one is allowed; being engulfed is not.
    pub(super) fn enclosures(&self) -> Vec<(EntityId, EntityId)> {
        let mut found = Vec::new();
        for &id in self.characters.striding.iter().chain(self.bodies.steered.iter()) {
            let centre = self.physics[id].position();
            let region = Aabb::new(centre, centre);
            let holders = self.physics.fixtures_within(&region).filter(|other| {
                let shell = other.geometry.as_ref().filter(|it| it.is_shell() && it.build != Build::Hollow);
                shell.is_some_and(|shell| shell.contains(other.pose.inverse_transform_point(centre)))
            });
            found.extend(holders.map(|other| (id, other.id)));
        }
        found
    }
}
