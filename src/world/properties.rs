//! Reading a running world by property path.

use super::World;
use super::component::{Answer, Query, Reading};
use super::entities::{Despawned, id_reference};
use crate::diagnostic::{Problem, suggest};
use crate::geometry::{Vec3, frame};
use crate::gravity::Scripted;
use crate::id::EntityId;
use crate::level::params::{self, Param};
use crate::level::schema::{AMOUNT, Depth, between};
use crate::level::value::as_typed;
use crate::level::{EntityDef, EntityName, FileType, Kind, Record, Settings, Typed, Value, keys};

/// The loader unfolds these, so a running level does not have them.
const LOADED_KEYS: [&str; 4] = ["children", "include", "prefabs", "entities"];

const READINGS: &[Reading] = &[Reading::new("alive", Kind::Bool, "", "False once it has been despawned.")];
const LEVEL_READINGS: &[Reading] = &[
    Reading::new("time", AMOUNT, "s", "Time since the level began."),
    Reading::new("tick", Kind::Whole(between(0.0, f64::MAX)), "", "Ticks since the level began."),
    Reading::new("game", Kind::Text, "", "The `name` in its project's file."),
];

impl From<Option<EntityId>> for Answer {
    fn from(id: Option<EntityId>) -> Self {
        id.map_or(Self::Value(Value::None), Self::Entity)
    }
}

impl From<Vec3> for Answer {
    fn from(triple: Vec3) -> Self {
        Self::Value(Value::Triple(triple))
    }
}

impl From<bool> for Answer {
    fn from(flag: bool) -> Self {
        Self::Value(Value::Bool(flag))
    }
}

impl From<Answer> for Value {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Value(value) => value,
            Answer::Entity(id) => Value::Entity(id_reference(id)),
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
            "right" => Value::Triple(self.pose.rotation * Vec3::X),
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
    /// The properties that a running entity, or the level, has and a file does not.
    pub fn readings(id: EntityId) -> impl Iterator<Item = &'static Reading> {
        let (own, of_components) =
            if id == EntityId::LEVEL { (LEVEL_READINGS, Self::READINGS[1]) } else { (READINGS, Self::READINGS[0]) };
        own.iter().chain(of_components.iter().copied().flatten())
    }

    /// Whether an entity's key makes a difference only to how it is drawn.
    pub fn is_only_drawn(key: &str) -> bool {
        EntityDef::key(key).meets(keys![color, opacity, glow, pattern, visible, scale, light, texture_size])
    }

    /// Every name that can start a path.
    pub fn property_names(id: EntityId) -> impl Iterator<Item = &'static str> {
        let schema = if id == EntityId::LEVEL { Settings::schema() } else { EntityDef::schema() };
        let keys = schema.properties.iter().filter(|key| !LOADED_KEYS.contains(&key.name));
        keys.chain(Self::readings(id).map(|reading| &reading.property))
            .map(|key| key.name)
            .filter(|name| !name.contains('.'))
    }

    fn no_property(&self, id: EntityId, key: &str) -> Problem {
        let owner = if id == EntityId::LEVEL { "the level" } else { "an entity" };
        Problem::new(format!("{owner} has no property `{key}`"), suggest(key, Self::property_names(id)))
    }

    pub fn despawned(&self, id: EntityId) -> Problem {
        if crate::id::TaskId::of(id).is_some() {
            return Problem::new("this is a task, and not an entity", "to get what a task gives, write `wait(task)`");
        }
        Problem::new(
            format!("`{}` has been despawned", self.label(id)),
            "check `.alive` before using an entity that was kept",
        )
    }

    /// `None` for a part of something that the entity lacks, as well as for a key that is `None`.
    pub fn read(&self, id: EntityId, path: &[&str], scripted: Scripted) -> Result<Value, Problem> {
        self.read_to_depth(id, path, scripted, Depth::Whole).map(Value::from)
    }

    #[inline]
    pub fn read_to_depth(
        &self,
        id: EntityId,
        path: &[&str],
        scripted: Scripted,
        depth: Depth,
    ) -> Result<Answer, Problem> {
        self.look_up(id, path, scripted, depth).map_or_else(|| self.read_absent(id, path).map(Answer::Value), Ok)
    }

    /// What a despawned entity still answers, or else why there is no such property.
    #[cold]
    fn read_absent(&self, id: EntityId, path: &[&str]) -> Result<Value, Problem> {
        let [key, rest @ ..] = path else { return Ok(Value::None) };
        match self.entities.despawned(id) {
            _ if id == EntityId::LEVEL || self.get(id).is_some() => {}
            _ if *key == "alive" => return Ok(Value::Bool(false)),
            despawned => {
                let whole = despawned.and_then(|it| it.read(key)).ok_or_else(|| self.despawned(id))?;
                if let Some(part) = whole.at(rest) {
                    return Ok(part);
                }
            }
        }
        self.kind_of(id, path).map(|_| Value::None)
    }

    #[inline]
    fn look_up(&self, id: EntityId, path: &[&str], scripted: Scripted, depth: Depth) -> Option<Answer> {
        let (key, rest) = path.split_first()?;
        if id == EntityId::LEVEL {
            let live = match *key {
                "time" => Value::Number(self.time()),
                "tick" => Value::Number(self.tick as f64),
                "game" => Value::Text(self.level.project.as_ref().map(|it| it.keys.name.clone()).unwrap_or_default()),
                _ => match self.read_level(key) {
                    Some(answer) if rest.is_empty() => return Some(answer),
                    Some(answer) => answer.into(),
                    None => return self.settings.read_at(path, depth).map(Answer::Value),
                },
            };
            return live.at(rest).map(Answer::Value);
        }
        let entity = self.get(id)?;
        match (self.read_components(&Query { entity, path, depth, scripted }), path) {
            (None, ["alive"]) => Some(true.into()),
            // A component keeps a triple whole.
            (None, [_, "x" | "y" | "z"]) => {
                Value::from(self.look_up(id, &path[..1], scripted, Depth::Whole)?).at(rest).map(Answer::Value)
            }
            (None, _) => self.whole_def(entity).read_at(path, depth).map(Answer::Value),
            (live, _) => live,
        }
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
        let is_it = |reading: &&Reading| match reading.property.name.split_once('.') {
            Some((whole, part)) => path == [whole, part],
            None => reading.property.name == key,
        };
        match (Self::readings(id).find(is_it), self.last_def(id)) {
            (Some(reading), _) if reading.is_writable && path.len() == reading.property.name.split('.').count() => {
                Ok(reading.property.kind)
            }
            (Some(reading), _) => {
                let hint = if key == "gravity" {
                    "change a `field`, or this entity's `gravity_scale`"
                } else {
                    "it follows from the simulation"
                };
                Err(Problem::new(format!("`{}` can only be read", reading.property.name), hint))
            }
            _ if LOADED_KEYS.contains(&key) => Err(self.no_property(id, key)),
            // A path is relative to the file that gives it, so it must be known for one from the start.
            _ if matches!(path, ["params", name] if self.params(id).iter().any(|it| *it.name == **name && it.kind.can_name_a_file())) => {
                Ok(Kind::Optional(&Kind::File(FileType::Any)))
            }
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

    /// The scripts of an entity, even a despawned one, or of the level.
    #[inline]
    pub fn scripts(&self, id: EntityId) -> &[String] {
        if id == EntityId::LEVEL { &self.settings.script } else { self.last_def(id).map_or(&[], |def| &def.script) }
    }

    /// Where a script is in that list.
    pub fn script_place(&self, id: EntityId, path: &str) -> Option<usize> {
        self.scripts(id).iter().position(|it| it == path)
    }

    /// The params that its scripts declare. A holder answers for its copies.
    pub fn params(&self, id: EntityId) -> Vec<Param> {
        params::declared(&self.level.assets, self.get(id).map_or(self.scripts(id), |it| &self.whole_def(it).script))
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
