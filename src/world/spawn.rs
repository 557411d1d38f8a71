//! Bringing entities into the world, and taking them out.

use super::World;
use super::component::Transition;
use super::define::{is_shaped_alike, unchanged};
use super::entities::{Entity, Origin};
use crate::diagnostic::{Problem, suggest};
use crate::geometry::{Pose, Vec3, frame};
use crate::id::EntityId;
use crate::level::value::Key;
use crate::level::{EntityDef, Kind, Placement, Record, Value, rules};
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
        let ids = self.entities.allocate_again(former_ids, list.len());
        self.create_all(list, &ids, Origin::Placed, None);
        self.physics.finish_loading();
        self.fields.build();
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

    /// Tells children and their owners of each other, and trailers of what they follow.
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
        self.find_leaders(ids);
    }

    /// Stands new actors up, and puts new trailers at their leaders.
    pub(super) fn settle_all(&mut self, ids: &[EntityId]) {
        for &id in ids {
            if self.actor(id).is_some() {
                self.settle(id);
            }
        }
        let living: Vec<EntityId> = ids.iter().copied().filter(|id| self.get(*id).is_some()).collect();
        self.place_trailers(living.into_iter(), true);
    }

    pub(super) fn create(&mut self, id: EntityId, placement: &Placement, parent: Option<EntityId>, origin: Origin) {
        let def = &placement.def;
        let mut entity = Entity::new(id, def.clone(), authored_pose(def), origin);
        entity.parent = parent.filter(|parent| self.get(*parent).is_some());
        self.movers.start(id, def);
        self.physics.insert(id, self.in_frame(entity.parent, self.local_pose(&entity)));
        let holder = entity.parent.filter(|_| entity.is_at_home());
        self.entities.insert(entity);
        if let Some(parent) = holder {
            self.attach(id, parent);
        }
        let new_geometry = Some(placement.geometry.clone());
        self.sync_components(&Transition { old: None, new_geometry, ..unchanged(id, def) });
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
        if self.count() + members.len() > self.level.entities.len() + MOST_SPAWNED {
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
        if !is_shaped_alike(&self.level.prefabs[prefab][0].def, &members[0].def) {
            members[0].geometry = self.load_meshes(&members[0].def)?;
        }
        let root = &members[0].def;
        let known = |name: &str| {
            self.resolve(by, name).filter(|id| self.get(*id).is_some()).map_or_else(|| self.find_or_suggest(name), Ok)
        };
        let parent = root.parent.as_ref().map(|parent| known(&parent.0)).transpose()?;
        parent.map_or(Ok(()), |parent| self.check_depth(parent, None))?;

        let ids: Vec<EntityId> = members.iter().map(|_| self.entities.allocate()).collect();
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
            let def = self[id].def.clone();
            self.sync_components(&Transition { new: None, ..unchanged(id, &def) });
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
