//! The one way in which an entity's keys change. A spawn, a save, a script, a tween, the inspector and a test each
//! `check` the new keys and then `apply` them, and the components that read those keys are told.

pub mod copies;
pub mod reload;
pub mod spawn;
mod spawned;
#[cfg(test)]
mod tests;
pub mod tuning;
mod write;

use super::World;
use super::component::{Cause, Proposal, Transition};
use crate::diagnostic::Problem;
use crate::geometry::Geometry;
use crate::id::EntityId;
use crate::level::art::{Depth, Findings};
use crate::level::diff::Change;
use crate::level::params::Completion;
use crate::level::{EntityDef, Keys, Params, Record, Settings, keys, paths, rules};
use crate::random::Random;
use std::sync::Arc;

/// New keys for a living entity.
pub(super) struct Update<'a> {
    pub id: EntityId,
    pub def: Arc<EntityDef>,
    /// Those that may differ from the entity's.
    pub keys: Keys,
    pub cause: Cause<'a>,
    /// What it is to collide as, if that may differ.
    pub geometry: Option<Option<Arc<Geometry>>>,
    /// Its new parent, if that changes.
    pub parent: Option<Option<EntityId>>,
}

impl<'a> Update<'a> {
    /// As a change to the text.
    pub fn edit(id: EntityId, def: Arc<EntityDef>, edits: &[Change]) -> Self {
        let keys = edits.iter().fold(Keys::STRUCTURE, |keys, edit| keys.and(EntityDef::key(&edit.path[0])));
        Self { id, def, keys, cause: Cause::Edit, geometry: None, parent: None }
    }
}

impl World {
    /// Refuses keys that break a rule, before anything changes.
    #[inline]
    pub(super) fn check(&self, proposal: &Proposal) -> Result<(), Problem> {
        let &Proposal { id, def, keys, parent, .. } = proposal;
        if let [first, ..] = &rules::problems_under(def, keys)[..] {
            return Err(first.clone());
        }
        if keys.meets(keys![name])
            && let Some(name) = &def.name
            && id.is_none_or(|id| self[id].def.name != def.name)
        {
            self.check_name_is_free(name)?;
        }
        parent.map_or(Ok(()), |parent| self.check_depth(parent, id))?;
        self.check_components(proposal)
    }

    /// What `given` come to under the params that `scripts` declare, if that differs. `known` were there before.
    fn completed(&self, scripts: &[String], given: &Params, known: &Params) -> Result<Option<Params>, Problem> {
        let (assets, folder_of) = (&self.level.assets, |_: &str| paths::folder(self.level.path()).to_owned());
        let (params, problems) =
            Completion { assets, folder_of: &folder_of, known, must_be_whole: true }.of(scripts, given);
        problems.into_iter().next().map_or(Ok(params), Err)
    }

    /// Holds the params of an entity's new keys to what its scripts declare. Returns whether that changed them.
    fn complete(&self, id: Option<EntityId>, def: &mut EntityDef) -> Result<bool, Problem> {
        let none = Params::default();
        let known = id.map_or(&none, |id| &self.whole_def(&self[id]).params);
        Ok(self.completed(&def.script, &def.params, known)?.map(|params| def.params = params).is_some())
    }

    /// Gives an entity its new keys, and returns the old ones.
    #[inline]
    pub(super) fn apply(&mut self, update: Update) -> Arc<EntityDef> {
        let Update { id, def, mut keys, cause, geometry, parent: new_parent } = update;
        let entity = &mut self[id];
        let (untouched, old) = (entity.untouched_since, entity.swap_def(def.clone()));
        if keys.meets(keys![name, tags]) {
            self.entities.relist(id, Some(&old), Some(&def));
        }
        let new_geometry = geometry.filter(|geometry| self.physics.is_reshaped_by(id, geometry.as_ref()));
        if new_geometry.is_some() {
            keys = keys.and(Keys::STRUCTURE);
        }
        let change =
            Transition { old: Some(&old), keys, cause, new_geometry, new_parent, ..Transition::structural(id, &def) };
        self.sync_components(change);
        if cause == Cause::Edit {
            self[id].untouched_since = untouched;
        }
        old
    }

    /// Tells the components that read `keys` to look again at an entity whose own keys are as they were.
    pub(super) fn resync(&mut self, id: EntityId, keys: Keys) {
        let def = self[id].def.clone();
        self.sync_components(Transition { keys, ..Transition::structural(id, &def) });
    }

    /// As `resync`, for every component: after a change of parent, say.
    pub(super) fn refresh(&mut self, id: EntityId) {
        self.resync(id, Keys::STRUCTURE);
    }

    /// Gives an entity a geometry that a component has made for it.
    pub(super) fn reshape(&mut self, id: EntityId, geometry: Option<Arc<Geometry>>) {
        let def = self[id].def.clone();
        self.sync_components(Transition { new_geometry: Some(geometry), ..Transition::structural(id, &def) });
    }

    /// Loads what `def` names, so that a missing file is refused before anything changes.
    fn load_meshes(&self, def: &EntityDef) -> Result<Option<Arc<Geometry>>, Problem> {
        Findings::of_entity(&self.level.assets, def, Depth::Quick).refusal()?;
        self.level.assets.geometry_of(def)
    }

    /// The geometry that a change of `keys` to `def` would give an entity. `None` if it keeps its own.
    #[inline]
    fn geometry_for(
        &self,
        id: EntityId,
        def: &EntityDef,
        keys: Keys,
    ) -> Result<Option<Option<Arc<Geometry>>>, Problem> {
        let may_differ = keys.meets(keys![shape, hollow, body, character, model, texture, emitter, sound]);
        if !may_differ || is_shaped_alike(&self[id].def, def) { Ok(None) } else { self.load_meshes(def).map(Some) }
    }

    fn change_settings(&mut self, settings: Settings) {
        if settings.tick_rate != self.settings.tick_rate {
            self.epoch = (self.tick, self.time());
            self.physics.set_dt(1.0 / settings.tick_rate as f32);
        }
        if settings.seed != self.settings.seed {
            self.random = Random(settings.seed.into());
        }
        let old = std::mem::replace(&mut self.settings, Arc::new(settings));
        self.sync_level(Some(&old));
    }
}

/// Whether two entities collide as the same geometry, and name the same files.
fn is_shaped_alike(a: &EntityDef, b: &EntityDef) -> bool {
    let build = |it: &EntityDef| {
        (it.hollow, it.body.is_some(), it.character.map(|it| (it.radius, it.height, it.crouch_height)))
    };
    build(a) == build(b) && a.shape == b.shape && a.model == b.model && a.media_files() == b.media_files()
}
