//! Plain Lua data, outside Lua: for the journal, the inspector, and carrying state to the next level.

use crate::diagnostic::Problem;
use crate::digest::Digest;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::script::vm::handle::{handle, id_of, to_vec3, to_vector};
use mlua::Lua;
use serde::{Deserialize, Serialize};

pub const DEEPEST_TABLE: usize = 60;
/// A table that holds itself, or one table many times over, has no end.
const MOST_VALUES: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Data {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A string that is not UTF-8.
    Bytes(Vec<u8>),
    Vector(Vec3),
    Entity(EntityId),
    /// Whole-number keys first, in order, then the names.
    Table(Vec<(Data, Data)>),
}

/// Gives a table in place of a part or a view.
type Unwrap<'a> = &'a dyn Fn(&mlua::Value) -> mlua::Result<mlua::Value>;

impl Data {
    /// Returns how many values it has, too.
    pub fn from_lua(value: &mlua::Value, unwrap: Unwrap) -> mlua::Result<(Self, usize)> {
        let mut room = MOST_VALUES;
        Self::convert(unwrap, value, 0, &mut room).map(|data| (data, MOST_VALUES - room))
    }

    fn convert(unwrap: Unwrap, value: &mlua::Value, depth: usize, room: &mut usize) -> mlua::Result<Self> {
        *room = room.checked_sub(1).filter(|_| depth <= DEEPEST_TABLE).ok_or_else(|| {
            Problem::new(
                "this table is too large, too deep or holds itself",
                format!("tables nest at most {DEEPEST_TABLE} deep"),
            )
        })?;
        Ok(match value {
            mlua::Value::Nil => Self::Nil,
            mlua::Value::Boolean(flag) => Self::Bool(*flag),
            mlua::Value::Integer(number) => Self::Number(*number as f64),
            mlua::Value::Number(number) => Self::Number(*number),
            mlua::Value::String(text) => {
                *room = room.saturating_sub(text.as_bytes().len() / 64);
                String::from_utf8(text.as_bytes().to_vec()).map_or_else(|it| Self::Bytes(it.into_bytes()), Self::Text)
            }
            mlua::Value::Vector(vector) => Self::Vector(to_vec3(*vector)),
            mlua::Value::LightUserData(pointer) => Self::Entity(id_of(*pointer)),
            mlua::Value::UserData(_) if let table @ mlua::Value::Table(_) = unwrap(value)? => {
                Self::convert(unwrap, &table, depth, room)?
            }
            mlua::Value::UserData(_) => Self::Nil,
            mlua::Value::Table(table) => {
                let mut entries = Vec::new();
                table.for_each(|key, part| {
                    entries.push((
                        Self::convert(unwrap, &key, depth + 1, room)?,
                        Self::convert(unwrap, &part, depth + 1, room)?,
                    ));
                    Ok(())
                })?;
                entries.sort_by(|(a, _), (b, _)| {
                    a.key_order().partial_cmp(&b.key_order()).unwrap_or(std::cmp::Ordering::Equal)
                });
                Self::Table(entries)
            }
            other => {
                let hint = "use numbers, text, booleans, vectors, entities, and tables of those";
                return Err(Problem::new(format!("a {} is not plain data", other.type_name()), hint).into());
            }
        })
    }

    pub fn key_order(&self) -> (u8, [f64; 3], &[u8]) {
        match self {
            Self::Number(number) => (0, [*number; 3], &[]),
            Self::Text(text) => (1, [0.0; 3], text.as_bytes()),
            Self::Bytes(bytes) => (1, [0.0; 3], bytes),
            Self::Entity(id) => (2, [id.serial.into(); 3], &[]),
            Self::Bool(flag) => (3, [u8::from(*flag).into(); 3], &[]),
            Self::Vector(vector) => (4, vector.to_array().map(f64::from), &[]),
            Self::Nil | Self::Table(_) => (5, [0.0; 3], &[]),
        }
    }

    pub fn add_entities(&self, found: &mut Vec<EntityId>) {
        match self {
            Self::Entity(id) => found.push(*id),
            Self::Table(entries) => {
                for part in entries.iter().flat_map(|(key, part)| [key, part]) {
                    part.add_entities(found);
                }
            }
            _ => {}
        }
    }

    pub fn to_lua(&self, lua: &Lua, is_read_only: bool) -> mlua::Result<mlua::Value> {
        Ok(match self {
            Self::Nil => mlua::Value::Nil,
            Self::Bool(flag) => mlua::Value::Boolean(*flag),
            Self::Number(number) => mlua::Value::Number(*number),
            Self::Text(text) => mlua::Value::String(lua.create_string(text)?),
            Self::Bytes(bytes) => mlua::Value::String(lua.create_string(bytes)?),
            Self::Vector(triple) => to_vector(*triple),
            Self::Entity(id) => handle(*id),
            Self::Table(entries) => {
                let table = lua.create_table()?;
                for (key, part) in entries {
                    table.raw_set(key.to_lua(lua, is_read_only)?, part.to_lua(lua, is_read_only)?)?;
                }
                table.set_readonly(is_read_only);
                mlua::Value::Table(table)
            }
        })
    }

    pub fn digest(&self, digest: &mut Digest) {
        match self {
            Self::Nil => digest.word(0),
            Self::Bool(flag) => digest.word(1).flag(*flag),
            Self::Number(number) if number.is_nan() => digest.word(2),
            Self::Number(number) => digest.word(2).number(*number),
            Self::Text(text) => digest.word(3).text(text),
            Self::Bytes(bytes) => digest.word(3).bytes(bytes),
            Self::Vector(triple) if triple.is_nan() => digest.word(4),
            Self::Vector(triple) => digest.word(4).vector(*triple),
            Self::Entity(id) => digest.word(5).id(*id),
            Self::Table(entries) => {
                for part in entries.iter().flat_map(|(key, part)| [key, part]) {
                    part.digest(digest);
                }
                digest.word(6).word(entries.len() as u64)
            }
        };
    }

    /// As `==`, except that a number which is not one is the same as itself.
    pub fn is_same(&self, other: &Self) -> bool {
        let hash = |data: &Self| {
            let mut digest = Digest::default();
            data.digest(&mut digest);
            digest.finish()
        };
        self == other || hash(self) == hash(other)
    }

    /// For reports: a vector is a list, and an entity is what `label` calls it.
    pub fn to_plain_json(&self, label: &dyn Fn(EntityId) -> String) -> serde_json::Value {
        let text = |data: &Self| match data {
            Self::Text(text) => text.clone(),
            Self::Entity(id) => label(*id),
            other => other.show(label),
        };
        match self {
            Self::Nil => serde_json::Value::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => (*number as i64).into(),
            Self::Number(number) if number.is_finite() => text(self).parse().unwrap_or(*number).into(),
            Self::Vector(triple) => {
                triple.to_array().iter().map(|it| Self::Number((*it).into()).to_plain_json(label)).collect()
            }
            Self::Table(entries) if !entries.is_empty() && Self::is_list(entries) => {
                entries.iter().map(|(_, item)| item.to_plain_json(label)).collect()
            }
            Self::Table(entries) => entries.iter().map(|(key, part)| (text(key), part.to_plain_json(label))).collect(),
            other => text(other).into(),
        }
    }

    /// Whether its keys are 1, 2, 3 and so on.
    pub fn is_list(entries: &[(Data, Data)]) -> bool {
        (1..).zip(entries).all(|(place, (key, _))| *key == Self::Number(f64::from(place)))
    }

    /// As a designer would read it, with entities called what `label` calls them.
    pub fn show(&self, label: &dyn Fn(EntityId) -> String) -> String {
        match self {
            Self::Nil => "nil".into(),
            Self::Bool(flag) => flag.to_string(),
            // A part of a vector has only seven digits that mean anything.
            Self::Number(number) if f64::from(*number as f32) == *number => (*number as f32).to_string(),
            Self::Number(number) => number.to_string(),
            Self::Text(text) => format!("{text:?}"),
            Self::Bytes(bytes) => format!("\"{}\"", bytes.escape_ascii()),
            Self::Vector(Vec3 { x, y, z }) => format!("vec({}, {}, {})", x + 0.0, y + 0.0, z + 0.0),
            Self::Entity(id) => format!("<{}>", label(*id)),
            Self::Table(entries) if entries.is_empty() => "{}".into(),
            Self::Table(entries) => {
                let is_list = Self::is_list(entries);
                let entry = |(key, part): &(Data, Data)| match key {
                    _ if is_list => part.show(label),
                    Self::Text(name) => format!("{name} = {}", part.show(label)),
                    _ => format!("[{}] = {}", key.show(label), part.show(label)),
                };
                format!("{{ {} }}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
