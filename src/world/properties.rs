//! Reading and writing a running world by property path.

use super::World;
use super::define::Cause;
use super::place::Riders;
use crate::diagnostic::{Problem, suggest};
use crate::geometry::{Vec3, frame};
use crate::gravity::Scripted;
use crate::id::EntityId;
use crate::level::schema::{AMOUNT, Property, TRIPLE};
use crate::level::value::as_typed;
use crate::level::{EntityDef, EntityName, Kind, Mode, Record, Settings, Text, Typed, Value, rules};
use crate::movement::path;
use std::sync::Arc;

/// A property that the running game has and a file does not.
pub struct Reading {
    pub property: Property,
    pub is_writable: bool,
}

const fn reading(name: &'static str, kind: Kind, unit: &'static str, is_writable: bool, doc: &'static str) -> Reading {
    Reading { property: Property { name, kind, unit, doc }, is_writable }
}

const AN_ENTITY: Kind = Kind::Optional(&Kind::Entity);

pub static READINGS: [Reading; 14] = [
    reading("local_position", TRIPLE, "m", true, "Its position in its parent's frame."),
    reading("local_rotation", TRIPLE, "°", true, "Its rotation in its parent's frame."),
    reading(
        "angular_velocity",
        TRIPLE,
        "°/s",
        true,
        "How fast it is turning about the world's axes. Only a body's can be set.",
    ),
    reading("up", TRIPLE, "", false, "Its own +Y. For a steered ball, the way that is up for it."),
    reading("forward", TRIPLE, "", false, "Its own -Z. For a steered ball, its heading."),
    reading("heading", TRIPLE, "", false, "Where the stick's forward takes it."),
    reading("gravity", TRIPLE, "m/s²", false, "What pulls it here, with wind, `gravity_scale` and its magnet."),
    reading("grounded", Kind::Bool, "", false, "Whether it stands or rests on something."),
    reading("crouching", Kind::Bool, "", false, "Whether a character is crouching."),
    reading("base", AN_ENTITY, "", false, "What it stands or rests on."),
    reading("asleep", Kind::Bool, "", false, "Whether a body has come to rest and stopped being simulated."),
    reading("touching", Kind::List(&Kind::Entity), "", false, "What it overlaps without blocking."),
    reading("alive", Kind::Bool, "", false, "False once it has been despawned."),
    reading("magnet.attached_to", AN_ENTITY, "", false, "The source of its engaged magnet."),
];

pub static LEVEL_READINGS: [Reading; 3] = [
    reading("time", AMOUNT, "s", false, "Time since the level began."),
    reading(
        "tick",
        Kind::Whole(crate::level::schema::between(0.0, f64::MAX)),
        "",
        false,
        "Ticks since the level began.",
    ),
    reading("player", AN_ENTITY, "", false, "The first entity with `player: true`."),
];

/// A name for any entity, even one that has none.
pub fn id_reference(id: EntityId) -> Text {
    format!("#{}.{}", id.serial, id.slot).into()
}

pub(super) fn referenced_id(name: &str) -> Option<EntityId> {
    let (serial, slot) = name.strip_prefix('#')?.split_once('.')?;
    Some(EntityId { serial: serial.parse().ok()?, slot: slot.parse().ok()? })
}

fn reference(id: Option<EntityId>) -> Value {
    id.map_or(Value::None, |id| Value::Entity(id_reference(id)))
}

impl super::Remains {
    /// A callback may be given an entity that an earlier one despawned, so it answers what it can.
    fn read(&self, key: &str) -> Option<Value> {
        Some(match key {
            "position" => Value::Triple(self.pose.translation),
            "rotation" => Value::Triple(frame::to_degrees(self.pose.rotation)),
            "up" => Value::Triple(self.pose.rotation * Vec3::Y),
            "forward" => Value::Triple(self.pose.rotation * Vec3::NEG_Z),
            "velocity" | "angular_velocity" | "gravity" => Value::Triple(Vec3::ZERO),
            "grounded" | "crouching" | "asleep" => Value::Bool(false),
            "base" | "mode" => Value::None,
            "touching" => Value::List(Vec::new()),
            _ => return self.def.get(key),
        })
    }
}

impl World {
    fn readings(id: EntityId) -> &'static [Reading] {
        if id == EntityId::LEVEL { &LEVEL_READINGS } else { &READINGS }
    }

    /// Every name that can start a path.
    pub fn property_names(id: EntityId) -> impl Iterator<Item = &'static str> {
        let schema = if id == EntityId::LEVEL { Settings::schema() } else { EntityDef::schema() };
        let keys =
            schema.properties.iter().filter(|key| !["children", "include", "prefabs", "entities"].contains(&key.name));
        keys.chain(Self::readings(id).iter().map(|reading| &reading.property))
            .map(|key| key.name)
            .filter(|name| !name.contains('.'))
    }

    fn no_property(&self, id: EntityId, key: &str) -> Problem {
        let owner = if id == EntityId::LEVEL { "the level" } else { "an entity" };
        Problem::new(format!("{owner} has no property `{key}`"), suggest(key, Self::property_names(id)))
    }

    pub fn despawned(&self, id: EntityId) -> Problem {
        Problem::new(
            format!("`{}` has been despawned", self.label(id)),
            "check `.alive` before using an entity that was kept",
        )
    }

    /// `None` for a part of something that the entity lacks, as well as for a key that is `None`.
    pub fn read(&self, id: EntityId, path: &[&str], scripted: Scripted) -> Result<Value, Problem> {
        let [key, rest @ ..] = path else { return Ok(Value::None) };
        let whole = match (self.get(id), self.graveyard.get(&id)) {
            _ if id == EntityId::LEVEL => self.read_level(key),
            (Some(_), _) if path == ["magnet", "attached_to"] => return Ok(reference(self.attached_to(id))),
            (Some(_), _) => self.read_entity(id, key, scripted),
            (None, _) if *key == "alive" => Some(Value::Bool(false)),
            (None, Some(remains)) => Some(remains.read(key).ok_or_else(|| self.despawned(id))?),
            (None, _) => return Err(self.despawned(id)),
        };
        let whole = whole.ok_or_else(|| self.no_property(id, key))?;
        match rest {
            [] => Ok(whole),
            _ => whole.at(rest).map_or_else(|| self.kind_of(id, path).map(|_| Value::None), Ok),
        }
    }

    fn read_level(&self, key: &str) -> Option<Value> {
        match key {
            "time" => Some(Value::Number(self.time())),
            "tick" => Some(Value::Number(self.tick as f64)),
            "player" => Some(reference(self.player())),
            _ => self.settings.get(key),
        }
    }

    fn read_entity(&self, id: EntityId, key: &str, scripted: Scripted) -> Option<Value> {
        let (entity, object) = (&self[id], &self.physics[id]);
        let pilot = entity.actor.as_ref().map(|actor| &actor.pilot);
        let ball = pilot.filter(|_| entity.mode == Mode::Rolling);
        let forward = object.pose.rotation * Vec3::NEG_Z;
        let local = || if entity.is_attached { entity.local_pose() } else { self.frame_of(id).inv_mul(&object.pose) };
        Some(match key {
            "position" => Value::Triple(object.position()),
            "rotation" => Value::Triple(frame::to_degrees(object.pose.rotation)),
            "velocity" => Value::Triple(self.velocity(id)),
            "local_position" => Value::Triple(local().translation),
            "local_rotation" => Value::Triple(frame::to_degrees(local().rotation)),
            "angular_velocity" => Value::Triple(object.angular * 1f32.to_degrees()),
            "up" => Value::Triple(ball.map_or(object.pose.rotation * Vec3::Y, |pilot| pilot.up)),
            "forward" => Value::Triple(ball.map_or(forward, |pilot| pilot.heading)),
            "heading" => Value::Triple(pilot.map_or(forward, |pilot| pilot.heading)),
            "gravity" => Value::Triple(self.pull_on(id, scripted).total()),
            "grounded" => Value::Bool(self.base(id).is_some()),
            "crouching" => Value::Bool(entity.actor.as_ref().is_some_and(|actor| actor.walker.is_crouching)),
            "base" => reference(self.base(id)),
            "asleep" => Value::Bool(object.is_asleep()),
            "touching" => Value::List(self.touching(id).map(Some).map(reference).collect()),
            "alive" => Value::Bool(true),
            "mode" => entity.mode.to_value(),
            "parent" => reference(entity.parent.filter(|parent| self.get(*parent).is_some())),
            "path" => {
                let mut path = entity.def.path.to_value();
                path.put(&["time"], Value::Number(entity.travel.time));
                path
            }
            _ => return entity.def.get(key),
        })
    }

    /// What a property takes.
    pub fn kind_of(&self, id: EntityId, path: &[&str]) -> Result<Kind, Problem> {
        let key = path.first().copied().unwrap_or_default();
        let is_it = |reading: &&Reading| {
            reading.property.name == key || reading.property.name.split('.').eq(path.iter().copied())
        };
        match (
            Self::readings(id).iter().find(is_it),
            self.get(id).map(|it| &it.def).or(self.graveyard.get(&id).map(|it| &it.def)),
        ) {
            (Some(reading), _) if reading.is_writable && path.len() == 1 => Ok(reading.property.kind),
            (Some(reading), _) => {
                let hint = if key == "gravity" {
                    "change a `field`, or this entity's `gravity_scale`"
                } else {
                    "it follows from the simulation"
                };
                Err(Problem::new(format!("`{}` can only be read", reading.property.name), hint))
            }
            _ if !Self::property_names(id).any(|name| name == key) => Err(self.no_property(id, key)),
            _ if id == EntityId::LEVEL => self.settings.kind_at(path),
            (None, Some(def)) => def.kind_at(path),
            (None, None) => Err(self.despawned(id)),
        }
    }

    /// Writes a value that has been checked against `kind_of`, as a script does. A refused write changes nothing.
    pub fn write(&mut self, id: EntityId, path: &[&str], value: Value) -> Result<(), Problem> {
        if id == EntityId::LEVEL {
            let mut settings = Settings::clone(&self.settings);
            settings.put(path, value)?;
            self.change_settings(settings);
            return Ok(());
        }
        self.get(id).ok_or_else(|| self.despawned(id))?;
        let triple = value.triple().unwrap_or_default();
        match path {
            ["position"] => self.set_position(id, triple),
            ["rotation"] => self.set_rotation(id, frame::from_degrees(triple)),
            ["local_position"] => self.set_position(id, self.frame_of(id).transform_point(triple)),
            ["local_rotation"] => self.set_rotation(id, self.frame_of(id).rotation * frame::from_degrees(triple)),
            ["velocity"] if self[id].is_free() || self[id].mode == Mode::Still => self.set_velocity(id, triple),
            ["angular_velocity"] if self[id].is_simulated() => self.physics.set_angular(id, triple * 1f32.to_radians()),
            [key @ ("velocity" | "angular_velocity")] => {
                let message = format!("`{key}` cannot be set in the mode {}", self[id].mode.to_value().to_ron(""));
                return Err(Problem::new(message, "change its `mode` first, or its `path.speed` or `spin`"));
            }
            ["mode"] => self.set_mode(id, Option::from_value(&value)?.unwrap_or(self[id].def.first_mode()))?,
            ["parent"] => self.set_parent(id, self.living(id, &value)?)?,
            ["prefab"] => {
                return Err(Problem::new(
                    "`prefab` cannot change once an entity exists",
                    "despawn it and spawn another",
                ));
            }
            ["path", "time"] => {
                let end = self[id].def.path.as_ref().map_or(0.0, path::duration);
                self[id].travel.time = value.number().unwrap_or_default().min(end);
                if !self[id].is_free() {
                    self.put_home(id, Riders::CarriedIfNear);
                }
            }
            _ => self.write_key(id, path, value)?,
        }
        Ok(())
    }

    /// The entity that a value names, which must be alive.
    pub(super) fn living(&self, from: EntityId, value: &Value) -> Result<Option<EntityId>, Problem> {
        let Some(EntityName(name)) = Option::from_value(value)? else { return Ok(None) };
        let id = self.resolve(from, &name).map_or_else(|| self.find_or_suggest(&name), Ok)?;
        self.get(id).map(|_| Some(id)).ok_or_else(|| self.despawned(id))
    }

    /// The entity's keys with one changed, if that is allowed.
    pub(super) fn checked_def(&self, id: EntityId, path: &[&str], value: Value) -> Result<EntityDef, Problem> {
        let old = &self[id].def;
        let mut def = EntityDef::clone(old);
        def.put(path, value)?;
        rules::entity_problems(&def).into_iter().next().map_or(Ok(()), Err)?;
        def.name.as_deref().filter(|_| def.name != old.name).map_or(Ok(()), |name| self.check_name_is_free(name))?;
        if let Some(follow) = def.follow.as_ref().filter(|_| def.follow != old.follow)
            && self.living(id, &follow.owner.to_value())? == Some(id)
        {
            return Err(Problem::new("an entity cannot follow itself", "name another owner"));
        }
        Ok(def)
    }

    fn write_key(&mut self, id: EntityId, path: &[&str], value: Value) -> Result<(), Problem> {
        let def = self.checked_def(id, path, value)?;
        let geometry = self.geometry_for(id, &def)?;
        // Setting a cycle starts it again, even when it is the same one.
        match path {
            ["field"] | ["field", "cycle"] => self[id].cycles_began[0] = self.time(),
            ["magnetic_cycle"] => self[id].cycles_began[1] = self.time(),
            ["path", "playing" | "speed"] if def.path.as_ref().is_some_and(|path| !path.playing) => {
                self[id].travel.goal = None
            }
            _ => {}
        }
        self.redefine(id, Arc::new(def), geometry, Cause::Script);
        self.switch_field(id);
        Ok(())
    }

    /// A triple as people write numbers, for reports.
    pub fn typed_triple(triple: Vec3) -> [f64; 3] {
        triple.to_array().map(|part| as_typed(part) + 0.0)
    }
}
