//! One call of a method, and the checks of its arguments.

use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::schema::SIGNED;
use crate::level::{Kind, Value};
use crate::script::host::Host;
use crate::script::properties::convert;
use crate::script::state::data::Data;
use crate::script::vm::handle::{id_of, to_vec3};
use crate::world::World;
use mlua::{IntoLuaMulti, Lua, MultiValue};
use std::cell::{Ref, RefMut};

pub struct Method {
    pub name: &'static str,
    /// As `name: Type`, with LuaLS types. An optional one is `name?: Type`.
    pub parameters: &'static str,
    pub returns: &'static str,
    pub doc: &'static str,
    /// Whether it can change the world, so that a test's call must be journalled.
    pub(in crate::script) changes: bool,
    pub(in crate::script) run: fn(&Call) -> mlua::Result<MultiValue>,
}

pub struct Call<'a> {
    pub(in crate::script) lua: &'a Lua,
    pub(in crate::script) host: &'a Host,
    pub(in crate::script) id: EntityId,
    pub(in crate::script) method: &'a Method,
    pub(in crate::script) arguments: &'a MultiValue,
}

impl Call<'_> {
    /// The world, if the receiver is still in it.
    pub fn world(&self) -> Result<Ref<'_, World>, Problem> {
        let world = self.host.world()?;
        if self.id != EntityId::LEVEL && world.get(self.id).is_none() {
            Err(world.despawned(self.id))
        } else {
            Ok(world)
        }
    }

    pub fn world_mut(&self) -> Result<RefMut<'_, World>, Problem> {
        drop(self.world()?);
        self.host.world_mut()
    }

    pub fn give(&self, results: impl IntoLuaMulti) -> mlua::Result<MultiValue> {
        results.into_lua_multi(self.lua)
    }

    /// Gives the task for something that the receiver has begun, or with `None`, one that has ended.
    pub fn give_task(&self, activity: Option<impl Into<crate::level::Text>>) -> mlua::Result<MultiValue> {
        let task = crate::script::tasks::begin_activity(self.host, self.id, activity.map(Into::into));
        self.give(crate::script::vm::handle::handle(task.0))
    }

    pub fn argument(&self, index: usize) -> &mlua::Value {
        self.arguments.get(index).unwrap_or(const { &mlua::Value::Nil })
    }

    pub fn parameter(&self, index: usize) -> &str {
        self.method
            .parameters
            .split(", ")
            .nth(index)
            .and_then(|parameter| parameter.split([':', '?']).next())
            .unwrap_or("value")
    }

    pub fn refuse(&self, index: usize, wanted: &str) -> Problem {
        let found = match self.argument(index) {
            mlua::Value::Number(number) => number.to_string(),
            mlua::Value::Integer(number) => number.to_string(),
            mlua::Value::Vector(vector) => Data::Vector(to_vec3(*vector)).show(&|_| String::new()),
            mlua::Value::Nil => "nil".into(),
            mlua::Value::String(text) if text.as_bytes().len() > 40 => {
                format!("{} bytes of text", text.as_bytes().len())
            }
            mlua::Value::LightUserData(_) => "an entity".into(),
            other => format!("a {}", other.type_name()),
        };
        let (name, all) = (
            self.method.name,
            (0..self.method.parameters.split(", ").count()).map(|at| self.parameter(at)).collect::<Vec<_>>(),
        );
        Problem::new(
            format!("`{name}` takes {wanted} for `{}`, not {found}", self.parameter(index)),
            format!("call it as `{name}({})`", all.join(", ")),
        )
        .about(name)
    }

    /// `None` if the argument was left out.
    pub fn optional<T>(
        &self,
        index: usize,
        read: fn(&Self, usize) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        (!self.argument(index).is_nil()).then(|| read(self, index)).transpose()
    }

    pub fn vector(&self, index: usize) -> Result<Vec3, Problem> {
        let vector = self.argument(index).as_vector().map(to_vec3).ok_or_else(|| self.refuse(index, "a vector"))?;
        let is_sane = vector.abs().cmple(Vec3::splat(SIGNED.most as f32)).all();
        if is_sane { Ok(vector) } else { Err(self.refuse(index, "a finite vector within a million")) }
    }

    /// A number that is not negative.
    pub fn amount(&self, index: usize) -> Result<f64, Problem> {
        let argument = self.argument(index);
        let number = argument.as_number().or(argument.as_integer().map(|number| number as f64));
        number
            .filter(|number| (0.0..=1e9).contains(number))
            .ok_or_else(|| self.refuse(index, "a finite number, 0 or more,"))
    }

    pub fn text(&self, index: usize) -> Result<String, Problem> {
        const LONGEST: usize = 10_000;
        let text = self.argument(index).as_string().ok_or_else(|| self.refuse(index, "text"))?;
        if text.as_bytes().len() <= LONGEST {
            Ok(text.to_string_lossy())
        } else {
            Err(self.refuse(index, "text of at most 10,000 bytes"))
        }
    }

    pub fn entity(&self, index: usize) -> Result<EntityId, Problem> {
        self.argument(index).as_light_userdata().map(id_of).ok_or_else(|| self.refuse(index, "an entity"))
    }

    pub fn data(&self, index: usize) -> mlua::Result<Data> {
        convert::data_of(self.host, self.lua, self.argument(index))
    }

    /// An argument checked as a property of that kind would be.
    pub fn checked(&self, index: usize, kind: Kind) -> mlua::Result<Value> {
        let data = self.data(index)?;
        Ok(convert::to_value(&data, kind, self.parameter(index), &self.host.folder(self.lua))?)
    }
}
