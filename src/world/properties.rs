//! Reading and writing a running world by property path.

use super::entities::Despawned;
use super::{Entity, World};
use crate::diagnostic::{Problem, suggest};
use crate::geometry::{Vec3, frame};
use crate::gravity::Scripted;
use crate::id::EntityId;
use crate::level::schema::{AMOUNT, Depth, Property, TRIPLE};
use crate::level::value::as_typed;
use crate::level::{EntityDef, EntityName, Kind, Mode, Record, Settings, Text, Typed, Value, art};

/// A property that the running game has and a file does not.
pub struct Reading {
    pub property: Property,
    pub is_writable: bool,
}

const fn reading(name: &'static str, kind: Kind, unit: &'static str, is_writable: bool, doc: &'static str) -> Reading {
    Reading { property: Property { name, kind, unit, doc }, is_writable }
}

/// The loader unfolds these, so a running level does not have them.
const LOADED_KEYS: [&str; 4] = ["children", "include", "prefabs", "entities"];
const AN_ENTITY: Kind = Kind::Optional(&Kind::Entity);

pub static READINGS: [Reading; 15] = [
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
    reading("heading", TRIPLE, "", true, "Where the stick's forward takes it. A character's or a body's can be set."),
    reading("gravity", TRIPLE, "m/s²", false, "What pulls it here, with wind, `gravity_scale` and its magnet."),
    reading("grounded", Kind::Bool, "", false, "Whether it stands or rests on something."),
    reading("crouching", Kind::Bool, "", false, "Whether a character is crouching."),
    reading("base", AN_ENTITY, "", false, "What it stands or rests on."),
    reading("asleep", Kind::Bool, "", false, "Whether a body has come to rest and stopped being simulated."),
    reading("touching", Kind::List(&Kind::Entity), "", false, "What it overlaps without blocking."),
    reading("playing", Kind::Optional(&Kind::Text), "", false, "The clip that its model shows now."),
    reading("alive", Kind::Bool, "", false, "False once it has been despawned."),
    reading("magnet.attached_to", AN_ENTITY, "", false, "The source of its engaged magnet."),
];

pub static LEVEL_READINGS: [Reading; 6] = [
    reading("time", AMOUNT, "s", false, "Time since the level began."),
    reading(
        "tick",
        Kind::Whole(crate::level::schema::between(0.0, f64::MAX)),
        "",
        false,
        "Ticks since the level began.",
    ),
    reading("player", AN_ENTITY, "", false, "The first entity with `player: true`."),
    reading("stick", TRIPLE, "", false, "The player's stick, as `vec(right, forward, 0)`."),
    reading("paused", Kind::Bool, "", true, "While it is true, the world and its time stand still."),
    reading("game", Kind::Text, "", false, "The `name` in its project's file."),
];

/// A name for any entity, even one that has none.
pub fn id_reference(id: EntityId) -> Text {
    format!("#{}.{}", id.serial, id.slot).into()
}

pub(super) fn referenced_id(name: &str) -> Option<EntityId> {
    let (serial, slot) = name.strip_prefix('#')?.split_once('.')?;
    Some(EntityId { serial: serial.parse().ok()?, slot: slot.parse().ok()? })
}

/// A property, as cheaply as it can be had.
pub enum Glance {
    /// A record or a map comes with no parts.
    Value(Value),
    Entity(EntityId),
}

impl From<Option<EntityId>> for Glance {
    fn from(id: Option<EntityId>) -> Self {
        id.map_or(Self::Value(Value::None), Self::Entity)
    }
}

impl From<Glance> for Value {
    fn from(glance: Glance) -> Self {
        match glance {
            Glance::Value(value) => value,
            Glance::Entity(id) => Value::Entity(id_reference(id)),
        }
    }
}

impl Despawned {
    /// A callback may be given an entity that an earlier one despawned, so it answers what it can.
    fn read(&self, key: &str) -> Option<Value> {
        Some(match key {
            "position" => Value::Triple(self.pose.translation),
            "rotation" => Value::Triple(frame::to_degrees(self.pose.rotation)),
            "up" => Value::Triple(self.pose.rotation * Vec3::Y),
            "forward" => Value::Triple(self.pose.rotation * Vec3::NEG_Z),
            "velocity" | "angular_velocity" | "gravity" => Value::Triple(Vec3::ZERO),
            "grounded" | "crouching" | "asleep" => Value::Bool(false),
            "base" | "mode" | "playing" => Value::None,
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
        let keys = schema.properties.iter().filter(|key| !LOADED_KEYS.contains(&key.name));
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
        if let Some(found) = self.look_up(id, path, scripted, Depth::Whole) {
            return Ok(found.into());
        }
        let [key, rest @ ..] = path else { return Ok(Value::None) };
        match self.entities.remains(id) {
            _ if id == EntityId::LEVEL || self.get(id).is_some() => {}
            _ if *key == "alive" => return Ok(Value::Bool(false)),
            remains => {
                let whole = remains.and_then(|remains| remains.read(key)).ok_or_else(|| self.despawned(id))?;
                if let Some(part) = whole.at(rest) {
                    return Ok(part);
                }
            }
        }
        self.kind_of(id, path).map(|_| Value::None)
    }

    /// As `read`, without copying what has parts. `None` leaves it to `read` to say what is there, or what is wrong.
    #[inline]
    pub fn glance(&self, id: EntityId, path: &[&str], scripted: Scripted) -> Option<Glance> {
        self.look_up(id, path, scripted, Depth::Outline)
    }

    fn look_up(&self, id: EntityId, path: &[&str], scripted: Scripted, depth: Depth) -> Option<Glance> {
        let (key, rest) = path.split_first()?;
        let live = match (id, self.get(id)) {
            (EntityId::LEVEL, _) => match self.read_level(key) {
                None => return self.settings.read_at(path, depth).map(Glance::Value),
                live => live,
            },
            (_, None) => return None,
            (_, Some(entity)) => match path {
                ["magnet", "attached_to"] => return Some(self.attached_to(id).into()),
                ["path", "time"] if entity.def.path.is_some() => {
                    return Some(Glance::Value(Value::Number(self.travel(id).time)));
                }
                ["path"] if depth == Depth::Whole => {
                    let mut path = entity.def.path.to_value();
                    path.put(&["time"], Value::Number(self.travel(id).time));
                    return Some(Glance::Value(path));
                }
                _ => match self.read_entity(entity, key, scripted) {
                    None => return self.whole_def(entity).read_at(path, depth).map(Glance::Value),
                    live => live,
                },
            },
        };
        if rest.is_empty() { live } else { Value::from(live?).at(rest).map(Glance::Value) }
    }

    /// What the running level has, and its keys do not say.
    fn read_level(&self, key: &str) -> Option<Glance> {
        Some(Glance::Value(match key {
            "time" => Value::Number(self.time()),
            "tick" => Value::Number(self.tick as f64),
            "player" => return Some(self.player().into()),
            "stick" => Value::Triple(glamx::Vec2::from(self.stick()).extend(0.0)),
            "paused" => Value::Bool(self.flow.is_paused),
            "game" => Value::Text(self.level.project.as_ref().map(|it| it.keys.name.clone()).unwrap_or_default()),
            _ => return None,
        }))
    }

    /// What a running entity has, and its keys do not say.
    #[inline]
    fn read_entity(&self, entity: &Entity, key: &str, scripted: Scripted) -> Option<Glance> {
        let id = entity.id;
        let object = || &self.physics[id];
        let pilot = || self.actor(id).map(|actor| &actor.pilot);
        let ball = || pilot().filter(|_| entity.mode == Mode::Rolling);
        let forward = || object().pose.rotation * Vec3::NEG_Z;
        let local =
            || if entity.is_attached { self.local_pose(entity) } else { self.frame_of(id).inv_mul(&object().pose) };
        Some(Glance::Value(match key {
            "position" => Value::Triple(object().position()),
            "rotation" => Value::Triple(self.angles_of(id, key, object().pose.rotation)),
            "velocity" => Value::Triple(self.velocity(id)),
            "local_position" => Value::Triple(local().translation),
            "local_rotation" => Value::Triple(self.angles_of(id, key, local().rotation)),
            "angular_velocity" => Value::Triple(object().angular * 1f32.to_degrees()),
            "up" => Value::Triple(ball().map_or(object().pose.rotation * Vec3::Y, |pilot| pilot.up)),
            "forward" => Value::Triple(ball().map_or_else(forward, |pilot| pilot.heading)),
            "heading" => Value::Triple(pilot().map_or_else(forward, |pilot| pilot.heading)),
            "gravity" => Value::Triple(self.pull_on(id, scripted).total()),
            "grounded" => Value::Bool(self.base(id).is_some()),
            "crouching" => Value::Bool(self.walker(id).is_some_and(|walker| walker.is_crouching)),
            "base" => return Some(self.base(id).into()),
            "asleep" => Value::Bool(object().is_asleep()),
            "touching" => Value::List(self.touching(id).map(|other| Glance::Entity(other).into()).collect()),
            "playing" => self.playing(id).cloned().to_value(),
            "alive" => Value::Bool(true),
            "mode" => entity.mode.to_value(),
            "on" if entity.def.on.is_some() => return self.read_entity(entity, "parent", scripted),
            "parent" => return Some(entity.parent.filter(|parent| self.get(*parent).is_some()).into()),
            _ => return None,
        }))
    }

    /// Whether a flag, a number or a triple can be written to a property as it is.
    #[inline]
    pub fn plainly_takes(&self, id: EntityId, path: &[&str], value: &Value) -> bool {
        let of_key = self.get(id).and_then(|entity| self.whole_def(entity).kind_within(&Kind::Any, path));
        of_key.copied().or_else(|| self.kind_of(id, path).ok()).is_some_and(|kind| kind.plainly_takes(value))
    }

    /// What a property takes.
    pub fn kind_of(&self, id: EntityId, path: &[&str]) -> Result<Kind, Problem> {
        let key = path.first().copied().unwrap_or_default();
        let is_it = |reading: &&Reading| match path {
            ["magnet", "attached_to"] => reading.property.name == "magnet.attached_to",
            _ => reading.property.name == key,
        };
        match (Self::readings(id).iter().find(is_it), self.last_def(id)) {
            (Some(reading), _) if reading.is_writable && path.len() == 1 => Ok(reading.property.kind),
            (Some(reading), _) => {
                let hint = if key == "gravity" {
                    "change a `field`, or this entity's `gravity_scale`"
                } else {
                    "it follows from the simulation"
                };
                Err(Problem::new(format!("`{}` can only be read", reading.property.name), hint))
            }
            _ if LOADED_KEYS.contains(&key) => Err(self.no_property(id, key)),
            (None, def) => {
                let kind = match def {
                    _ if id == EntityId::LEVEL => self.settings.kind_at(path),
                    Some(def) => self.get(id).map_or(def, |entity| self.whole_def(entity)).kind_at(path),
                    None => Err(self.despawned(id)),
                };
                let is_known = || Self::property_names(id).any(|name| name == key);
                kind.map_err(|problem| if is_known() { problem } else { self.no_property(id, key) })
            }
        }
    }

    /// Writes a value that has been checked against `kind_of`, as a script does. A refused write changes nothing.
    pub fn write(&mut self, id: EntityId, path: &[&str], value: Value) -> Result<(), Problem> {
        if id == EntityId::LEVEL && path == ["paused"] {
            self.flow.is_paused = value == Value::Bool(true);
            return Ok(());
        }
        if id == EntityId::LEVEL {
            let mut settings = Settings::clone(&self.settings);
            settings.put(path, value)?;
            art::Findings::of_settings(&self.level.assets, &settings, art::Depth::Quick).refusal()?;
            self.change_settings(settings);
            return Ok(());
        }
        self.get(id).ok_or_else(|| self.despawned(id))?;
        let triple = value.triple().unwrap_or_default();
        match path {
            [key, ..] if self.is_placing_key(id, key) => self.write_placing(id, path, value)?,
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
            ["heading"] => self.set_heading(id, triple)?,
            ["mode"] => self.set_mode(id, Option::from_value(&value)?.unwrap_or(self[id].def.first_mode()))?,
            ["parent"] => self.set_parent(id, self.living(id, &value)?)?,
            ["prefab"] => {
                return Err(Problem::new(
                    "`prefab` cannot change once an entity exists",
                    "despawn it and spawn another",
                ));
            }
            ["path", "time"] => self.set_path_time(id, value.number().unwrap_or_default()),
            _ => self.write_key(id, path, value)?,
        }
        Ok(())
    }

    /// The entity that a value names, which must be alive.
    pub fn living(&self, from: EntityId, value: &Value) -> Result<Option<EntityId>, Problem> {
        let Some(EntityName(name)) = Option::from_value(value)? else { return Ok(None) };
        let id = self.resolve(from, &name).map_or_else(|| self.find_or_suggest(&name), Ok)?;
        self.get(id).map(|_| Some(id)).ok_or_else(|| self.despawned(id))
    }

    /// A triple as people write numbers, for reports.
    pub fn typed_triple(triple: Vec3) -> [f64; 3] {
        triple.to_array().map(|part| as_typed(part) + 0.0)
    }
}
