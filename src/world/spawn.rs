//! Bringing entities into the world, and taking them out.

use super::entity::{Entity, Origin};
use super::{Remains, World};
use crate::diagnostic::{Problem, suggest};
use crate::geometry::{Pose, Vec3, frame};
use crate::id::EntityId;
use crate::level::value::Key;
use crate::level::{EntityDef, Kind, Placement, Record, Value, rules};
use crate::movement::path::Travel;
use std::cell::Cell;
use std::sync::Arc;

/// How many more entities than its level has a world may hold. Past this, spawning has run away.
const MOST_SPAWNED: usize = 200_000;

pub fn authored_pose(def: &EntityDef) -> Pose {
    Pose::from_parts(def.position, frame::from_degrees(def.rotation))
}

/// The indices of `list`, parents before their children.
pub fn parents_first(list: &[Placement]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..list.len()).collect();
    order.sort_by_cached_key(|index| std::iter::successors(list[*index].parent, |at| list[*at].parent).count());
    order
}

impl World {
    /// Makes the level's own entities, under the ids that they had before where it can.
    pub(super) fn populate(&mut self, list: &[Placement], former_ids: &[EntityId]) {
        let mut is_taken = vec![false; former_ids.iter().map(|id| id.index() + 1).max().unwrap_or(0)];
        let kept: Vec<_> =
            former_ids.iter().map(|id| (!std::mem::replace(&mut is_taken[id.index()], true)).then_some(*id)).collect();
        self.entities.resize(is_taken.len(), None);
        self.free_slots = (0..is_taken.len() as u32).rev().filter(|slot| !is_taken[*slot as usize]).collect();
        let ids: Vec<EntityId> = (0..list.len())
            .map(|index| kept.get(index).copied().flatten().unwrap_or_else(|| self.allocate()))
            .collect();
        self.create_all(list, &ids, Origin::Placed, None);
        self.physics.finish_loading();
        self.fields.build();
        self.settle_all(&ids);
        self.placed = Arc::new(ids);
    }

    pub(super) fn allocate(&mut self) -> EntityId {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.entities.push(None);
            self.entities.len() as u32 - 1
        });
        self.next_serial += 1;
        EntityId { serial: self.next_serial - 1, slot }
    }

    fn create_all(
        &mut self,
        list: &[Placement],
        ids: &[EntityId],
        origin: impl Fn(usize) -> Origin,
        root_parent: Option<EntityId>,
    ) {
        for index in parents_first(list) {
            let parent = list[index].parent.map(|parent| ids[parent]).or(root_parent);
            self.create(ids[index], &list[index], parent, origin(index));
        }
        self.introduce(list, ids);
    }

    /// Tells children and their owners of each other, and trailers of what they follow.
    pub(super) fn introduce(&mut self, list: &[Placement], ids: &[EntityId]) {
        for (placement, &id) in list.iter().zip(ids) {
            let Some(owner) = placement.owner.map(|owner| ids[owner]).filter(|owner| self.get(*owner).is_some()) else {
                continue;
            };
            self[owner].members.extend(placement.own_name.clone().map(|name| (name, id)));
            if self.get(id).is_some() {
                self[id].owner = Some(owner);
            }
        }
        for &id in ids {
            if self.get(id).is_some_and(|entity| entity.def.follow.is_some()) {
                self.refresh(id);
            }
        }
    }

    pub(super) fn settle_all(&mut self, ids: &[EntityId]) {
        for &id in ids {
            if self.get(id).is_some_and(|entity| entity.actor.is_some()) {
                self.settle(id);
            }
        }
        self.place_trailers(true);
    }

    pub(super) fn create(&mut self, id: EntityId, placement: &Placement, parent: Option<EntityId>, origin: Origin) {
        let def = placement.def.clone();
        let parent = parent.filter(|parent| self.get(*parent).is_some());
        let entity = Entity {
            id,
            mode: def.first_mode(),
            parent,
            is_attached: false,
            actor: None,
            travel: Travel { time: def.path.as_ref().map_or(0.0, |path| path.time), ..Travel::default() },
            has_started: false,
            origin,
            attached: Vec::new(),
            owner: None,
            members: Vec::new(),
            home: authored_pose(&def),
            drift: Vec3::ZERO,
            cycles_began: [self.time(); 2],
            untouched_since: Some(self.tick),
            def_hash: Cell::new(None),
            def: def.clone(),
        };
        let (is_placed_by_parent, local) =
            (!entity.is_free() && entity.mode != crate::level::Mode::Trailer, entity.local_pose());
        self.entities[id.index()] = Some(entity);
        self.count += 1;
        self.physics.insert(id, self.in_frame(parent, local));
        if let Some(parent) = parent.filter(|_| is_placed_by_parent) {
            self.attach(id, parent);
        }
        self.names.extend(def.name.clone().map(|name| (name, id)));
        self.enrol_script(id, None, def.script.as_deref());
        self.refresh_with(id, placement.geometry.clone());
        self.refresh_field(id);
        if def.water.is_some() {
            self.fields.disturb(Some(self.physics[id].bounds()));
        }
        if def.velocity != Vec3::ZERO {
            self.set_velocity(id, def.velocity);
        }
        self[id].untouched_since = Some(self.tick);
    }

    /// Returns the new entities, the root first. `overrides` is a checked record of entity keys.
    pub fn spawn(&mut self, prefab: &str, overrides: &Value, by: EntityId) -> Result<Vec<EntityId>, Problem> {
        let Some((name, members)) = self.level.prefabs.get_key_value(prefab) else {
            let hint = suggest(prefab, self.level.prefabs.keys().map(|name| &**name));
            return Err(Problem::new(format!("there is no prefab `{prefab}`"), hint));
        };
        if self.count + members.len() > self.level.entities.len() + MOST_SPAWNED {
            let message = format!("more than {MOST_SPAWNED} entities have been spawned");
            return Err(Problem::new(message, "despawn those that are no longer needed"));
        }
        let (name, mut members) = (name.clone(), members.clone());
        let mut overridden = Vec::new();
        for (key, over) in overrides.parts() {
            if key == "children" || key == "prefab" {
                return Err(Problem::new(
                    format!("a spawn cannot override `{key}`"),
                    "declare another prefab in the level",
                ));
            }
            let def = Arc::make_mut(&mut members[0].def);
            let mut value = def.get(key).unwrap_or_default();
            value.merge(over.clone());
            EntityDef::default().kind_at(&[key]).and_then(|kind: Kind| kind.require_keys(&value))?;
            def.set(key, &value)?;
            given_paths(over, &mut vec![key.clone()], &mut overridden);
        }
        for index in 0..members.len() {
            let owner_name = members[index].owner.and_then(|owner| members[owner].def.name.clone());
            let member = &mut members[index];
            if let Some((owner, own)) = owner_name.zip(member.own_name.as_ref()) {
                Arc::make_mut(&mut member.def).name = Some(format!("{owner}/{own}").into());
            }
            rules::entity_problems(&member.def).into_iter().next().map_or(Ok(()), Err)?;
            member.def.name.as_deref().map_or(Ok(()), |name| self.check_name_is_free(name))?;
        }
        if overrides.parts().iter().any(|(key, _)| ["shape", "hollow", "body", "character", "model"].contains(&&**key))
        {
            members[0].geometry = self.load_meshes(&members[0].def)?;
        }
        let root = &members[0].def;
        let known = |name: &str| {
            self.resolve(by, name).filter(|id| self.get(*id).is_some()).map_or_else(|| self.find_or_suggest(name), Ok)
        };
        let parent = root.parent.as_ref().map(|parent| known(&parent.0)).transpose()?;
        parent.map_or(Ok(()), |parent| self.check_depth(parent, None))?;

        let ids: Vec<EntityId> = members.iter().map(|_| self.allocate()).collect();
        let overridden: Arc<[Vec<Key>]> = overridden.into();
        let origin = |member| Origin::Spawned {
            prefab: name.clone(),
            member,
            overridden: if member == 0 { overridden.clone() } else { [].into() },
        };
        self.create_all(&members, &ids, origin, parent);
        self.settle_all(&ids);
        Ok(ids)
    }

    pub(super) fn check_name_is_free(&self, name: &str) -> Result<(), Problem> {
        match self.find(name) {
            Some(_) => Err(Problem::new(
                format!("an entity named `{name}` already exists"),
                "leave the name out, or use `tags`",
            )),
            None => Ok(()),
        }
    }

    /// Takes what is attached along, and returns all that went. Touches end in the next step.
    pub fn despawn(&mut self, id: EntityId) -> Vec<EntityId> {
        let mut gone: Vec<EntityId> = self.get(id).map(|_| id).into_iter().collect();
        if !gone.is_empty() {
            self.detach(id);
        }
        let mut next = 0;
        while let Some(&id) = gone.get(next) {
            next += 1;
            let entity = self.entities[id.index()].take().expect("attached entities are alive");
            gone.extend(&entity.attached);
            if let Some(name) = entity.def.name.as_ref().filter(|name| self.find(name) == Some(id)) {
                self.names.remove(name);
            }
            if entity.def.water.is_some() {
                self.fields.disturb(Some(self.physics[id].bounds()));
            }
            self.enrol_script(id, entity.def.script.as_deref(), None);
            self.groups.enrol(id, None);
            self.timers.cancel_all(id);
            self.fields.remove(id);
            self.graveyard.insert(id, Remains { def: entity.def, pose: self.physics[id].pose });
            self.physics.remove(id);
            self.free_slots.push(id.slot);
            self.count -= 1;
        }
        self.drop_lost_supports();
        gone
    }

    fn drop_lost_supports(&mut self) {
        for index in 0..self.groups.characters.len() {
            let id = self.groups.characters[index];
            if self.physics[id].base.is_some_and(|base| self.get(base).is_none()) {
                self.leave_base(id);
            }
        }
        for index in 0..self.groups.magnets.len() {
            let id = self.groups.magnets[index];
            if self[id].actor().cling.source.is_some_and(|source| self.get(source).is_none()) {
                self.release_magnet(id);
            }
        }
    }

    pub(super) fn enrol_script(&mut self, id: EntityId, old: Option<&str>, new: Option<&str>) {
        if old != new {
            if let Some(group) = old.and_then(|old| self.scripted.get_mut(old)) {
                group.set(id, false);
            }
            if let Some(new) = new {
                self.scripted.entry(new.into()).or_default().set(id, true);
            }
            self.scripted_version += 1;
        }
    }
}

fn given_paths(value: &Value, path: &mut Vec<Key>, found: &mut Vec<Vec<Key>>) {
    if !matches!(value, Value::Record(_) | Value::Map(_)) {
        return found.push(path.clone());
    }
    for (key, part) in value.parts() {
        path.push(key.clone());
        given_paths(part, path, found);
        path.pop();
    }
}
