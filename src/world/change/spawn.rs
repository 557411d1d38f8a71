//! Bringing entities into the world, and taking them out.

use super::is_shaped_alike;
use crate::diagnostic::{Problem, suggest};
use crate::geometry::Pose;
use crate::id::EntityId;
use crate::level::copies::holder_of;
use crate::level::load::placement::family;
use crate::level::value::Key;
use crate::level::{EntityDef, Keys, Kind, Placement, Record, Value};
use crate::world::World;
use crate::world::component::{Proposal, Settle, Transition};
use crate::world::entities::{Entity, Origin};
use std::sync::Arc;

/// How many more entities than its level has a world may hold. Past this, spawning has run away.
const MOST_SPAWNED: usize = 200_000;

/// How many parents an entity has above it.
pub fn depth_in(list: &[Placement], index: usize) -> usize {
    std::iter::successors(list[index].parent, |at| list[*at].parent).count()
}

/// The indices of `list`, parents before their children.
pub fn parents_first(list: &[Placement]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..list.len()).collect();
    order.sort_by_cached_key(|index| depth_in(list, *index));
    order
}

/// Names the children after the first, whose own name may have changed.
pub fn name_members(members: &mut [Placement]) {
    for index in 1..members.len() {
        let owner_name = members[index].owner.and_then(|owner| members[owner].def.name.clone());
        let member = &mut members[index];
        if let Some((owner, own)) = owner_name.zip(member.own_name.as_ref()) {
            Arc::make_mut(&mut member.def).name = Some(format!("{owner}/{own}").into());
        }
    }
}

impl World {
    /// Makes the level's own entities, under the ids that they had before where it can.
    pub(in crate::world) fn populate(&mut self, list: &[Placement], former_ids: &[EntityId]) {
        let ids = self.entities.allocate_again(former_ids, list.len());
        self.create_all(list, &ids, Origin::Placed, None);
        self.physics.finish_loading();
        self.settle(Settle::Loaded);
        self.settle_all(&ids);
        self.placed = Arc::new(ids);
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
        self.link_owners(list, ids);
    }

    /// Tells children and their owners of each other.
    pub(super) fn link_owners(&mut self, list: &[Placement], ids: &[EntityId]) {
        for (placement, &id) in list.iter().zip(ids) {
            let Some(owner) = placement.owner.map(|owner| ids[owner]).filter(|owner| self.get(*owner).is_some()) else {
                continue;
            };
            self[owner].members.extend(placement.own_name.clone().map(|name| (name, id)));
            if self.get(id).is_some() {
                self[id].owner = Some(owner);
            }
        }
        self.settle(Settle::Linked(ids));
    }

    /// Puts new entities where they start, now that all of them exist.
    pub(super) fn settle_all(&mut self, ids: &[EntityId]) {
        let living: Vec<EntityId> = ids.iter().copied().filter(|id| self.get(*id).is_some()).collect();
        let ids = &living[..];
        for stage in
            [Settle::Done, Settle::Stand(Some(ids)), Settle::Rest(ids), Settle::Follow(Some(ids)), Settle::Placed]
        {
            self.settle(stage);
        }
    }

    pub(super) fn create(&mut self, id: EntityId, placement: &Placement, parent: Option<EntityId>, origin: Origin) {
        self.entities.insert(Entity::new(id, placement.def.clone(), Pose::IDENTITY, origin));
        self.sync_components(Transition {
            old: None,
            keys: Keys::ALL,
            new_geometry: Some(placement.geometry.clone()),
            new_parent: Some(parent),
            ..Transition::structural(id, &placement.def)
        });
        self[id].untouched_since = Some(self.tick);
    }

    /// Returns the new entities, the root first. `overrides` is a checked record of entity keys.
    pub fn spawn(&mut self, prefab: &str, overrides: &Value, by: EntityId) -> Result<Vec<EntityId>, Problem> {
        let Some((name, members)) = self.level.prefabs.get_key_value(prefab) else {
            let hint = suggest(prefab, self.level.prefabs.keys().map(|name| &**name));
            return Err(Problem::new(format!("there is no prefab `{prefab}`"), hint));
        };
        self.check_room(members.len())?;
        // A prefab that has copies is spawned as their holder alone, which then makes them.
        let (name, whole) = (name.clone(), members[0].written().clone());
        let has_copies = overrides.part("copies").map_or(whole.copies.is_some(), |copies| *copies != Value::None);
        if whole.copies.is_some() && !has_copies {
            return Err(Problem::new("a spawn cannot take `copies` away", "declare a prefab without them"));
        }
        let mut members = members[..if has_copies { 1 } else { members.len() }].to_vec();
        members[0].def = whole;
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
        name_members(&mut members);
        for member in &mut members {
            if let Some(params) = self.completed(&member.def.script, &member.def.params, &Default::default())? {
                Arc::make_mut(&mut member.def).params = params;
            }
        }
        let root = &members[0].def;
        let known = |name: &str| {
            self.resolve(by, name).filter(|id| self.get(*id).is_some()).map_or_else(|| self.find_or_suggest(name), Ok)
        };
        let parent = root.attachment().map(|(_, parent)| known(&parent.0)).transpose()?;
        for (index, Placement { def, .. }) in members.iter().enumerate() {
            let (parent, members) = if index == 0 { (parent, &members[..]) } else { (None, &[][..]) };
            self.check(&Proposal { id: None, def, keys: Keys::ALL, parent, members })?;
        }
        let (whole, mut spots) = (root.clone(), Vec::new());
        if !is_shaped_alike(&self.level.prefabs[prefab][0].def, &whole) {
            members[0].geometry = self.load_meshes(&whole)?;
        }
        if has_copies {
            spots = self.check_copies(None, &whole, parent, 0)?;
            self.check_room(
                spots.len()
                    * family(&self.level.prefabs[prefab], self.level.prefabs[prefab][0].def.copies.iter().len()).len(),
            )?;
            (members[0].def, members[0].geometry) = (Arc::new(holder_of(&whole)), None);
        }

        let mut ids: Vec<EntityId> = members.iter().map(|_| self.entities.allocate()).collect();
        let overridden: Arc<[Vec<Key>]> = overridden.into();
        let origin = |member| Origin::Spawned {
            prefab: name.clone(),
            member,
            overridden: if member == 0 { overridden.clone() } else { [].into() },
        };
        self.create_all(&members, &ids, origin, parent);
        self.settle_all(&ids);
        if has_copies {
            ids.extend(self.spawn_copies(ids[0], whole, &spots));
        }
        Ok(ids)
    }

    /// Refuses to make that many more entities, if spawning has run away.
    pub(super) fn check_room(&self, more: usize) -> Result<(), Problem> {
        if self.count() + more > self.level.entities.len() + MOST_SPAWNED {
            let message = format!("more than {MOST_SPAWNED} entities have been spawned");
            return Err(Problem::new(message, "despawn those that are no longer needed"));
        }
        Ok(())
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

    /// Takes along what is attached and a holder's copies, and returns all that went. Touches end in the next step.
    pub fn despawn(&mut self, id: EntityId) -> Vec<EntityId> {
        let gone = self.remove(id);
        self.settle(Settle::Done);
        gone
    }

    /// As `despawn`, within a larger change.
    pub(super) fn remove(&mut self, id: EntityId) -> Vec<EntityId> {
        let mut gone: Vec<EntityId> = self.get(id).map(|_| id).into_iter().collect();
        if !gone.is_empty() {
            self.detach(id);
        }
        let mut next = 0;
        while let Some(&id) = gone.get(next) {
            next += 1;
            let Some(def) = self.get(id).map(|entity| entity.def.clone()) else { continue };
            for (_, copy) in if def.copies.is_some() { self.copies_of(id) } else { Vec::new() } {
                // One whose parent has gone is on its way already.
                if !self[copy].is_attached || self[copy].parent.is_some_and(|parent| self.get(parent).is_some()) {
                    self.detach(copy);
                    gone.push(copy);
                }
            }
            self.sync_components(Transition { new: None, keys: Keys::ALL, ..Transition::structural(id, &def) });
            self.changed_holders.remove(id);
            gone.extend(self.entities.remove(id, self.pose(id)));
            self.physics.remove(id);
        }
        gone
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
