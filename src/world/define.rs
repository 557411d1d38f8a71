//! Keeps everything that follows from an entity's keys and mode in step with them.

use super::World;
use super::entity::Actor;
use super::events::{Detail, EventKind};
use super::place::Riders;
use crate::diagnostic::Problem;
use crate::geometry::{Geometry, Quat, Shape, Vec3};
use crate::gravity::PlacedField;
use crate::id::EntityId;
use crate::level::{EntityDef, Mode, Settings, rules};
use crate::movement::path::Travel;
use crate::movement::{Pilot, Walker};
use crate::physics::{Role, Traits};
use std::sync::Arc;

/// Who is changing an entity. A script's change keeps it where it is; an edit puts it where the text would.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Script,
    Edit,
}

impl World {
    /// Loads what `def` names, so that a missing file is refused before anything changes.
    pub(super) fn load_meshes(&self, def: &EntityDef) -> Result<Option<Arc<Geometry>>, Problem> {
        def.model.as_ref().map(|model| self.level.assets.mesh(&model.file)).transpose()?;
        self.level.assets.geometry_of(def)
    }

    /// The geometry that `def` would give an entity, which is usually the one that it has.
    pub(super) fn geometry_for(&self, id: EntityId, def: &EntityDef) -> Result<Option<Arc<Geometry>>, Problem> {
        let key = |def: &EntityDef| {
            (def.hollow, def.body.is_some(), def.character.map(|it| (it.radius, it.height, it.crouch_height)))
        };
        let old = &self[id].def;
        if key(old) == key(def) && old.shape == def.shape && old.model == def.model {
            return Ok(self.physics[id].geometry.clone());
        }
        self.load_meshes(def)
    }

    pub(super) fn redefine(
        &mut self,
        id: EntityId,
        def: Arc<EntityDef>,
        geometry: Option<Arc<Geometry>>,
        cause: Cause,
    ) {
        let old = std::mem::replace(&mut self[id].def, def.clone());
        let now = self.time();
        self[id].def_hash.set(None);
        if old.name != def.name {
            if let Some(name) = old.name.as_ref().filter(|name| self.find(name) == Some(id)) {
                self.names.remove(name);
            }
            self.names.extend(def.name.clone().map(|name| (name, id)));
        }
        if old.script != def.script {
            self.enrol_script(id, old.script.as_deref(), def.script.as_deref());
            self.timers.cancel_all(id);
            self[id].has_started = false;
        }
        let cycles = |def: &EntityDef| [def.field.as_ref().and_then(|field| field.cycle), def.magnetic_cycle];
        for (index, (old, new)) in cycles(&old).into_iter().zip(cycles(&def)).enumerate() {
            if old != new {
                self[id].cycles_began[index] = now;
            }
        }
        if old.magnet.is_some() && def.magnet.is_none() {
            self.release_magnet(id);
        }
        if old.water != def.water || (def.water.is_some() && old.shape != def.shape) {
            self.fields.disturb(None);
        }
        let has_new_course = self.change_course(id, &old, cause);
        let is_reshaped = self.physics[id].geometry.as_ref().map(Arc::as_ptr) != geometry.as_ref().map(Arc::as_ptr);
        let changed_kind = old.character.is_some() != def.character.is_some();
        if old.first_mode() != def.first_mode() || changed_kind || rules::mode_problem(&def, self[id].mode).is_some() {
            self.switch_mode(id, def.first_mode(), Some(geometry));
            if cause == Cause::Edit && old.spin.is_some() && def.spin.is_none() && !self[id].is_free() {
                self[id].home.rotation = super::spawn::authored_pose(&def).rotation;
            }
        } else {
            self.refresh_with(id, geometry);
        }
        if is_reshaped && self[id].actor.as_ref().is_some_and(|actor| actor.walker.is_crouching) {
            self.fit_capsule(id);
        }
        if old.field != def.field || is_reshaped {
            self.refresh_field(id);
        }
        if old.gravity_scale != def.gravity_scale || old.tags != def.tags {
            self.physics.wake(id);
        }
        if has_new_course && !self[id].is_free() {
            self.put_home(id, Riders::Carried);
        }
    }

    /// Adjusts the clock of a changed path or spin. Returns whether that may have moved the entity.
    fn change_course(&mut self, id: EntityId, old: &EntityDef, cause: Cause) -> bool {
        let entity = &mut self[id];
        let (def, travel) = (entity.def.clone(), &mut entity.travel);
        if old.path == def.path && old.spin.is_some() == def.spin.is_some() {
            return false;
        }
        match (&old.path, &def.path) {
            (Some(old), Some(new)) if old.time != new.time => travel.time = new.time,
            (Some(_), Some(new)) if entity.untouched_since.is_some() && travel.time == new.time => {}
            (Some(old), Some(new)) => travel.retime(old, new),
            (_, new) => {
                *travel =
                    Travel { time: new.as_ref().map_or(0.0, |path| path.time), spun: travel.spun, ..Travel::default() }
            }
        }
        if def.spin.is_none() && cause == Cause::Edit {
            travel.spun = Quat::IDENTITY;
        }
        match (&old.path, &def.path, cause) {
            (Some(old), Some(new), _) => {
                old.keys != new.keys
                    || old.time != new.time
                    || old.curve != new.curve
                    || old.repeat != new.repeat
                    || cause == Cause::Edit
            }
            (None, Some(_), _) | (_, _, Cause::Edit) => true,
            (_, None, Cause::Script) => {
                self.rehome(id);
                false
            }
        }
    }

    pub fn set_mode(&mut self, id: EntityId, mode: Mode) -> Result<(), Problem> {
        rules::mode_problem(&self[id].def, mode).map_or(Ok(()), Err)?;
        self[id].untouched_since = None;
        if mode != self[id].mode {
            self.switch_mode(id, mode, None);
        }
        Ok(())
    }

    fn switch_mode(&mut self, id: EntityId, mode: Mode, geometry: Option<Option<Arc<Geometry>>>) {
        let (old, velocity) = (self[id].mode, self.velocity(id));
        let (was_striding, was_at_home) =
            (self.groups.characters.contains(&id), !self[id].is_free() && old != Mode::Trailer);
        if self[id].actor.is_some() && !matches!(mode, Mode::Walking | Mode::Spider) {
            self.leave_base(id);
        }
        self[id].mode = mode;
        self[id].drift = Vec3::ZERO;
        if self[id].is_free() || mode == Mode::Trailer {
            self.detach(id);
        } else if !was_at_home {
            self.rehome(id);
        }
        self.refresh_with(id, geometry.unwrap_or_else(|| self.physics[id].geometry.clone()));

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

    pub(super) fn refresh(&mut self, id: EntityId) {
        self.refresh_with(id, self.physics[id].geometry.clone());
    }

    /// Works out an entity's part in physics and in the tick, and then that of everything attached to it.
    pub(super) fn refresh_with(&mut self, id: EntityId, geometry: Option<Arc<Geometry>>) {
        let (entity, before) = (&self[id], self.physics[id].traits);
        let def = &entity.def;
        let parent =
            entity.parent.filter(|_| entity.is_attached).map(|parent| (&self[parent], &self.physics[parent].traits));
        let role = match entity.mode {
            _ if entity.is_simulated() => Role::Body,
            _ if entity.is_free() => Role::Swept,
            Mode::Trailer => Role::Mover,
            _ if entity.is_driver() || parent.is_some_and(|(_, traits)| traits.role != Role::Scenery) => Role::Mover,
            _ => Role::Scenery,
        };
        let carrier = match (entity.mode, parent) {
            (Mode::Trailer, _) => self.leader(id).or(Some(id)),
            (Mode::Projectile, _) => {
                entity.parent.filter(|shooter| self.get(*shooter).is_some_and(|it| it.actor.is_some()))
            }
            (_, Some((parent, _))) if parent.is_free() => Some(parent.id),
            (_, parent) => parent.and_then(|(_, traits)| traits.carrier),
        };
        let traits = Traits {
            role,
            is_actor: def.body.is_some() || def.character.is_some() || def.player || entity.mode == Mode::Projectile,
            is_player: def.player,
            is_solid: def.is_solid(),
            is_ghost: entity.mode == Mode::Interpolating,
            collide: def.collide,
            friction: def.friction,
            bounce: def.bounce,
            mass: def.body.map(|body| body.mass).or(def.character.map(|character| character.mass)).unwrap_or(1.0),
            body: def.body,
            carrier,
        };
        if !traits.is_actor {
            self[id].actor = None;
        } else if self[id].actor.is_none() {
            let pilot = Pilot::new(self.physics[id].pose.rotation);
            let (holders, cling) = Default::default();
            self[id].actor = Some(Box::new(Actor {
                holders,
                felt: Vec3::ZERO,
                hint: 0,
                cling,
                walker: Walker::new(&pilot),
                pilot,
                checkpoint: None,
            }));
        }
        self.physics.configure(id, traits, geometry);
        self.groups.enrol(id, self.entities[id.index()].as_ref());
        if (before.role, before.carrier) != (role, carrier) {
            for child in self[id].attached.clone() {
                self.refresh(child);
            }
        }
    }

    pub(super) fn refresh_field(&mut self, id: EntityId) {
        let Some(def) = &self[id].def.field else { return self.fields.remove(id) };
        let object = &self.physics[id];
        self.fields.insert(PlacedField::new(id, def, object.pose, object.geometry.clone()));
        self.switch_field(id);
    }

    pub(super) fn switch_field(&mut self, id: EntityId) {
        let (entity, now) = (&self[id], self.time());
        let is_on = |field: &crate::level::Field| {
            field.enabled && field.cycle.is_none_or(|cycle| cycle.is_on(now - entity.cycles_began[0]))
        };
        self.fields.switch(id, entity.def.field.as_ref().is_some_and(is_on));
    }

    /// Gives a character the capsule of its present stance.
    pub(super) fn fit_capsule(&mut self, id: EntityId) {
        let Some(settings) = self[id].def.character else { return };
        let shape = Shape::Capsule { radius: settings.radius, height: self[id].actor().walker.height(&settings) };
        if let Ok(geometry) = self.level.assets.geometry(&shape, crate::geometry::Build::Scenery) {
            self.physics.configure(id, self.physics[id].traits, Some(geometry));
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
        if (settings.gravity, settings.ties) != (self.settings.gravity, self.settings.ties) {
            self.fields.set_rules(settings.gravity, settings.ties);
        }
        if settings.script != self.settings.script {
            self.timers.cancel_all(EntityId::LEVEL);
            self.scripted_version += 1;
        }
        self.settings = Arc::new(settings);
    }
}
