//! Applies a new version of the level, or one tuned value, as a difference to the running world.

use super::World;
use super::component::{Cause, Riders};
use super::entities::Origin;
use super::spawn::{authored_pose, parents_first};
use crate::diagnostic::Problem;
use crate::geometry::{Aabb, Build, Geometry, Pose, Shape};
use crate::id::EntityId;
use crate::level::diff::{self, Change};
use crate::level::{EntityDef, Level, Record, Settings, Value};
use std::sync::Arc;

/// A value that differs from the level's text, from the inspector or `--set`.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    pub target: EntityId,
    pub change: Change,
}

/// What a reload did.
#[derive(Default)]
pub struct Edited {
    pub added: Vec<EntityId>,
    pub removed: Vec<EntityId>,
    pub changed: Vec<(EntityId, Vec<Change>)>,
}

/// One entity's part of an edit.
struct Edit {
    id: EntityId,
    def: Arc<EntityDef>,
    geometry: Option<Arc<Geometry>>,
    changes: Vec<Change>,
    /// Its new parent, if that changes.
    parent: Option<Option<EntityId>>,
}

impl World {
    pub fn reload(&mut self, level: Arc<Level>) -> Edited {
        let enclosed = self.enclosures();
        let old = std::mem::replace(&mut self.level, level.clone());
        let matches = diff::match_entities(&old.entities, &level.entities);
        let old_ids = self.placed.clone();
        let mut edited = Edited::default();

        let mut changes = diff::changes(&*old.settings, &*level.settings);
        self.untune(EntityId::LEVEL, &mut changes);
        let mut settings = Settings::clone(&self.settings);
        diff::apply(&mut settings, &changes, &level.settings);
        self.change_settings(settings);
        edited.changed.extend((!changes.is_empty()).then_some((EntityId::LEVEL, changes)));

        // Whatever is about to change parent is freed first, so that it neither dies with the old one nor closes a cycle.
        let mut is_kept = vec![false; old_ids.len()];
        let mut is_reparented = vec![false; matches.len()];
        for (index, (placement, was)) in level.entities.iter().zip(&matches).enumerate() {
            let Some(was) = *was else { continue };
            is_kept[was] = true;
            is_reparented[index] = old.entities[was].parent.map(Some) != placement.parent.map(|parent| matches[parent]);
            if self.get(old_ids[was]).is_some() {
                (self[old_ids[was]].origin, self[old_ids[was]].owner) = (Origin::Placed(index), None);
                self[old_ids[was]].members.clear();
                if is_reparented[index] {
                    self.detach(old_ids[was]);
                }
            }
        }
        for (id, _) in old_ids.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
            edited.removed.extend(self.despawn(*id));
            self.tuning.retain(|tuning| tuning.target != *id);
        }

        let ids: Vec<EntityId> =
            matches.iter().map(|was| was.map_or_else(|| self.entities.allocate(), |was| old_ids[was])).collect();
        for index in parents_first(&level.entities) {
            let (id, placement) = (ids[index], &level.entities[index]);
            let parent = placement.parent.map(|parent| ids[parent]);
            let Some(was) = matches[index] else {
                self.create(id, placement, parent, Origin::Placed(index));
                edited.added.push(id);
                continue;
            };
            let mut changes = diff::changes(&*old.entities[was].def, &*placement.def);
            self.untune(id, &mut changes);
            self.merge_edit(id, changes, &placement.def, is_reparented[index].then_some(parent), &mut edited);
        }
        self.link_owners(&level.entities, &ids);
        self.placed = Arc::new(ids);
        self.edit_spawned(&old, &mut edited);
        edited.added.sort_unstable();
        if !(edited.added.is_empty() && edited.removed.is_empty() && edited.changed.is_empty()) {
            self.finish_edit(&edited.added, &enclosed);
        }
        edited
    }

    /// An edit of the text ends the tuning of what it names. If it only saves the tuned value, nothing need change.
    fn untune(&mut self, id: EntityId, changes: &mut Vec<Change>) {
        if !changes.is_empty() {
            let is_named = |tuning: &mut Tuning| {
                tuning.target == id && changes.iter().any(|change| change.overlaps(&tuning.change.path))
            };
            let ended: Vec<Tuning> = self.tuning.extract_if(.., is_named).collect();
            changes.retain(|change| ended.iter().all(|tuning| tuning.change != *change));
        }
    }

    pub(super) fn merge_edit(
        &mut self,
        id: EntityId,
        changes: Vec<Change>,
        text: &Arc<EntityDef>,
        parent: Option<Option<EntityId>>,
        edited: &mut Edited,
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
        let geometry =
            if is_mesh { self.load_meshes(&def) } else { self.geometry_for(id, &def) }.unwrap_or(current.clone());
        if changes.is_empty()
            && parent.is_none()
            && geometry.as_ref().map(Arc::as_ptr) == current.as_ref().map(Arc::as_ptr)
        {
            self.entities.replace_def(id, def);
            return;
        }
        edited.changed.push((id, changes.clone()));
        self.apply_edit(Edit { id, def, geometry, changes, parent });
    }

    fn apply_edit(&mut self, Edit { id, def, geometry, changes, parent }: Edit) {
        let names = |key: &str| changes.iter().any(|change| change.path[0] == key);
        let untouched = self[id].untouched_since;
        let was_free = !self[id].is_at_home();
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

        let authored = authored_pose(&def);
        let [moves, turns] = ["position", "rotation"].map(|key| names(key) || parent.is_some());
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

    fn finish_edit(&mut self, added: &[EntityId], enclosed_before: &[(EntityId, EntityId)]) {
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
        self.settle_all(&fresh);
        self.teleport_all_trailers();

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
        self[id].home = authored_pose(&def);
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
    fn enclosures(&self) -> Vec<(EntityId, EntityId)> {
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

    /// What the level's text gives a property, ignoring tuning and scripts.
    pub fn written(&self, id: EntityId, path: &[&str]) -> Option<Value> {
        if id == EntityId::LEVEL { self.level.settings.at(path) } else { self.placement(id)?.def.at(path) }
    }

    /// A property as a level file would have it: `position` is where it starts, in its parent's frame.
    pub fn authored(&self, id: EntityId, path: &[&str]) -> Option<Value> {
        if id == EntityId::LEVEL { self.settings.at(path) } else { self.get(id)?.def.at(path) }
    }

    /// Changes one property as an edit of the text would. A refused value changes nothing.
    pub fn tune(&mut self, id: EntityId, change: Change) -> Result<(), Problem> {
        let path = change.steps();
        self.kind_of(id, &path)?;
        if id == EntityId::LEVEL {
            self.write(id, &path, change.value.clone())?;
        } else {
            self.get(id).ok_or_else(|| self.despawned(id))?;
            if path == ["prefab"] {
                return Err(Problem::new("`prefab` cannot be tuned", "change it in the level's text"));
            }
            let def = Arc::new(self.checked_def(id, &path, change.value.clone())?);
            let parent = (path == ["parent"]).then(|| self.living(id, &change.value)).transpose()?;
            parent.flatten().map_or(Ok(()), |parent| self.check_depth(parent, Some(id)))?;
            let (geometry, enclosed) = (self.geometry_for(id, &def)?, self.enclosures());
            self.apply_edit(Edit { id, def, geometry, changes: vec![change.clone()], parent });
            self.finish_edit(&[], &enclosed);
        }
        if self.tick == 0 && id == EntityId::LEVEL {
            self.finish_edit(&[], &self.enclosures());
        }
        // One entry covers a property and all its parts, and a triple is kept whole.
        let covering = self
            .tuning
            .iter()
            .filter(|it| it.target == id && it.change.overlaps(&change.path))
            .map(|it| it.change.path.len());
        let in_triple =
            (1..path.len()).find(|depth| matches!(self.authored(id, &path[..*depth]), Some(Value::Triple(_))));
        let depth = covering.chain(in_triple).fold(path.len(), usize::min);
        let whole = Change {
            path: change.path[..depth].to_vec(),
            value: self.authored(id, &path[..depth]).unwrap_or_default(),
        };
        self.tuning.retain(|it| !(it.target == id && it.change.overlaps(&whole.path)));
        if self.written(id, &path[..depth]).unwrap_or_default() != whole.value {
            self.tuning.push(Tuning { target: id, change: whole });
        }
        Ok(())
    }

    /// Splits `moon.field.strength` into an entity and its property. `level.gravity`, or just `gravity`, is the level's.
    pub fn find_property(&self, dotted: &str) -> Result<(EntityId, Vec<String>), Problem> {
        let steps = |path: &str| path.split('.').map(String::from).collect::<Vec<_>>();
        // A name may itself hold dots, so the longest that exists wins.
        let mut splits = dotted.rmatch_indices('.').map(|(at, _)| (&dotted[..at], &dotted[at + 1..]));
        if let Some(found) = splits.find_map(|(name, path)| Some((self.find(name)?, steps(path)))) {
            return Ok(found);
        }
        let (first, rest) = dotted.split_once('.').unwrap_or((dotted, ""));
        match first {
            "level" => Ok((EntityId::LEVEL, steps(rest))),
            _ if self.settings.get(first).is_some() => Ok((EntityId::LEVEL, steps(dotted))),
            _ => self.find_or_suggest(first).and_then(|_| {
                Err(Problem::new(
                    format!("`{first}` is an entity, not a property"),
                    format!("write it like `{first}.field.strength`"),
                ))
            }),
        }
    }
}
