//! Keeps everything that follows from an entity's keys and mode in step with them.

use super::World;
use super::component::{Cause, Transition};
use super::events::{Detail, EventKind};
use crate::diagnostic::Problem;
use crate::geometry::{Geometry, Vec3};
use crate::id::EntityId;
use crate::level::art::{Depth, Findings};
use crate::level::{EntityDef, Mode, Settings, rules};
use crate::physics::Role;
use std::sync::Arc;

impl World {
    /// Loads what `def` names, so that a missing file is refused before anything changes.
    pub(super) fn load_meshes(&self, def: &EntityDef) -> Result<Option<Arc<Geometry>>, Problem> {
        Findings::of_entity(&self.level.assets, def, Depth::Quick).refusal()?;
        self.level.assets.geometry_of(def)
    }

    /// The geometry that `def` would give an entity, which is usually the one that it has.
    pub(super) fn geometry_for(&self, id: EntityId, def: &EntityDef) -> Result<Option<Arc<Geometry>>, Problem> {
        if is_shaped_alike(&self[id].def, def) {
            return Ok(self.physics[id].geometry.clone());
        }
        self.load_meshes(def)
    }

    /// Gives an entity new keys, and returns those that it had.
    pub(super) fn redefine(
        &mut self,
        id: EntityId,
        def: Arc<EntityDef>,
        geometry: Option<Arc<Geometry>>,
        cause: Cause,
    ) -> Arc<EntityDef> {
        let old = self.entities.replace_def(id, def.clone());
        let new_geometry = self.physics.is_reshaped_by(id, geometry.as_ref()).then_some(geometry);
        let change = Transition { id, old: Some(&old), new: Some(&def), left_mode: None, new_geometry, cause };
        let is_new_kind = old.first_mode() != def.first_mode() || old.character.is_some() != def.character.is_some();
        if is_new_kind || rules::mode_problem(&def, self[id].mode).is_some() {
            self.switch_mode(def.first_mode(), change);
        } else {
            self.sync_components(&change);
        }
        old
    }

    /// Syncs an entity whose keys are as they were, after a change to its parent, say.
    pub(super) fn refresh(&mut self, id: EntityId) {
        let def = self[id].def.clone();
        self.sync_components(&unchanged(id, &def));
    }

    pub fn set_mode(&mut self, id: EntityId, mode: Mode) -> Result<(), Problem> {
        let def = self[id].def.clone();
        rules::mode_problem(&def, mode).map_or(Ok(()), Err)?;
        self[id].untouched_since = None;
        if mode != self[id].mode {
            self.switch_mode(mode, unchanged(id, &def));
        }
        Ok(())
    }

    fn switch_mode(&mut self, mode: Mode, change: Transition) {
        let id = change.id;
        let (old, velocity, was_striding) = (self[id].mode, self.velocity(id), self.characters.is_striding(id));
        if !matches!(mode, Mode::Walking | Mode::Spider) {
            self.leave_base(id);
        }
        self[id].mode = mode;
        self.movers.set_drift(id, Vec3::ZERO);
        if !self[id].is_at_home() {
            self.detach(id);
        }
        self.sync_components(&Transition { left_mode: Some(old), ..change });

        if self[id].is_striding() && !was_striding {
            self.face_as(id, self.physics[id].pose.rotation);
        }
        if self[id].is_free() {
            self.physics.set_velocity(id, velocity);
        }
        if !self[id].is_simulated() && self.physics[id].traits.role == Role::Swept {
            self.physics.set_angular(id, Vec3::ZERO);
        }
        if mode == Mode::Walking {
            self.stand(id);
        }
        if old != self[id].mode {
            self.emit(id, EventKind::ModeChanged, Detail::Modes(self[id].mode, old));
        }
    }

    pub(super) fn change_settings(&mut self, settings: Settings) {
        if settings.tick_rate != self.settings.tick_rate {
            self.epoch = (self.tick, self.time());
            self.physics.set_dt(1.0 / settings.tick_rate as f32);
        }
        if settings.seed != self.settings.seed {
            self.random = settings.seed.into();
        }
        let old = std::mem::replace(&mut self.settings, Arc::new(settings));
        self.sync_level(Some(&old));
    }
}

/// What decides an entity's geometry, besides its shape.
pub(super) fn build(def: &EntityDef) -> impl PartialEq + use<> {
    (def.hollow, def.body.is_some(), def.character.map(|it| (it.radius, it.height, it.crouch_height)))
}

/// Whether two entities collide as the same geometry, and name the same files.
pub(super) fn is_shaped_alike(a: &EntityDef, b: &EntityDef) -> bool {
    build(a) == build(b) && a.shape == b.shape && a.model == b.model && a.media_files() == b.media_files()
}

pub(super) fn unchanged(id: EntityId, def: &EntityDef) -> Transition<'_> {
    Transition { id, old: Some(def), new: Some(def), left_mode: None, new_geometry: None, cause: Cause::Script(&[]) }
}
