//! A write to one property, as a script, a tween or a test makes it.

use super::Update;
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::level::{EntityDef, Keys, Record, Settings, Typed, Value, art, keys};
use crate::world::World;
use crate::world::component::{Cause, Proposal, Settle};
use std::sync::Arc;

impl World {
    /// Writes a value that has been checked against `kind_of`. A refused write changes nothing.
    #[inline]
    pub fn write(&mut self, id: EntityId, path: &[&str], value: &Value) -> Result<(), Problem> {
        if id != EntityId::LEVEL && self.get(id).is_none() {
            return Err(self.despawned(id));
        }
        match self.write_components(id, path, value) {
            Some(written) => written?,
            None if id == EntityId::LEVEL => self.write_setting(path, value)?,
            None if matches!(path, ["prefab"]) => {
                return Err(Problem::new(
                    "`prefab` cannot change once an entity exists",
                    "despawn it and spawn another",
                ));
            }
            None => self.write_key(id, path, value, Cause::Script(path))?,
        }
        self.settle(Settle::Done);
        Ok(())
    }

    pub(super) fn write_setting(&mut self, path: &[&str], value: &Value) -> Result<(), Problem> {
        let mut settings = Settings::clone(&self.settings);
        settings.put(path, value.clone())?;
        if let Some(params) = self.completed(&settings.script, &settings.params, &self.settings.params)? {
            settings.params = params;
        }
        art::Findings::of_settings(&self.level.assets, &settings, art::Depth::Quick).refusal()?;
        self.change_settings(settings);
        Ok(())
    }

    /// Refuses what `write_key` would, and changes nothing.
    pub(in crate::world) fn check_key(&self, id: EntityId, path: &[&str], value: &Value) -> Result<(), Problem> {
        let mut def = EntityDef::clone(self.whole_def(&self[id]));
        def.put(path, value.clone())?;
        self.complete(Some(id), &mut def)?;
        self.check(&Proposal::of(id, &def, EntityDef::key(path[0])))
    }

    pub(in crate::world) fn write_key(
        &mut self,
        id: EntityId,
        path: &[&str],
        value: &Value,
        cause: Cause,
    ) -> Result<(), Problem> {
        let (entity, keys) = (&mut self[id], EntityDef::key(path[0]));
        let mut def = entity.spare_def.take().unwrap_or_else(|| entity.def.clone());
        let new = Arc::make_mut(&mut def);
        new.set_at(path, value)?;
        let is_amended = keys.meets(keys![script, params]) && self.complete(Some(id), new)?;
        self.check(&Proposal::of(id, &def, keys))?;
        let (address, geometry) = (Arc::as_ptr(&def), self.geometry_for(id, &def, keys)?);
        let mut old = self.apply(Update { id, def, keys, cause, geometry, parent: None });
        // The old keys become the spare, unless a snapshot shares them or a component has written again.
        let entity = &mut self[id];
        if !is_amended
            && Arc::as_ptr(&entity.def) == address
            && Arc::get_mut(&mut old).is_some_and(|it| it.set_at(path, value).is_ok())
        {
            *entity.spare_def = Some(old);
        }
        Ok(())
    }
}

impl<'a> Proposal<'a> {
    /// For a living entity that keeps its parent.
    pub(super) fn of(id: EntityId, def: &'a EntityDef, keys: Keys) -> Self {
        Self { id: Some(id), def, keys, parent: None, members: &[] }
    }
}
