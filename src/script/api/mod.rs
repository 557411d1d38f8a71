//! The methods of entities and of the level. Each is described once, for the binding, the editor and the reference.

mod entity;
mod level;
mod messages;
mod screen;

pub use screen::TEXT_OPTIONS;

use super::convert;
use super::data::{Data, to_vec3};
use super::host::{Act, Caller, Host, id_of};
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::schema::SIGNED;
use crate::level::{Kind, Value};
use crate::world::World;
use mlua::{IntoLuaMulti, Lua, MultiValue, Table};
use std::cell::{Ref, RefMut};
use std::rc::Rc;

pub type Methods = &'static [&'static [Method]];
pub static ENTITY: Methods = &[entity::METHODS, messages::METHODS];
pub static LEVEL: Methods = &[level::METHODS, screen::METHODS, messages::METHODS];

/// What a call counts for in the budget: about its cost in empty loop rounds.
const CALL_WORK: u64 = 20;

pub struct Method {
    pub name: &'static str,
    /// As `name: Type`, with LuaLS types. An optional one is `name?: Type`.
    pub parameters: &'static str,
    pub returns: &'static str,
    pub doc: &'static str,
    /// Whether it can change the world, so that a test's call must be journalled.
    changes: bool,
    run: fn(&Call) -> mlua::Result<MultiValue>,
}

pub struct Call<'a> {
    lua: &'a Lua,
    host: &'a Host,
    id: EntityId,
    method: &'a Method,
    arguments: &'a MultiValue,
}

pub(super) fn bind(lua: &Lua, host: &Rc<Host>, methods: Methods) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    for method in methods.iter().flat_map(|list| list.iter()) {
        let host = host.clone();
        let function = move |lua: &Lua, (receiver, arguments): (mlua::Value, MultiValue)| {
            let is_own =
                |id: &EntityId| methods_of(*id).iter().any(|list| list.iter().any(|own| own.name == method.name));
            let id = receiver.as_light_userdata().map(id_of).filter(is_own).ok_or_else(|| {
                Problem::new(
                    format!("`{}` is called with a colon", method.name),
                    format!("write `:{0}(...)`, not `.{0}(...)`", method.name),
                )
                .about(method.name)
            })?;
            host.budget.spend(CALL_WORK)?;
            match host.caller.get() {
                Caller::Test if method.changes => call_from_test(lua, &host, id, method.name, &arguments),
                _ => (method.run)(&Call { lua, host: &host, id, method, arguments: &arguments }),
            }
        };
        table.set(method.name, lua.create_function(function)?)?;
    }
    Ok(table)
}

fn methods_of(id: EntityId) -> Methods {
    if id == EntityId::LEVEL { LEVEL } else { ENTITY }
}

pub(super) fn call_from_test(
    lua: &Lua,
    host: &Host,
    target: EntityId,
    method: &str,
    arguments: &MultiValue,
) -> mlua::Result<MultiValue> {
    let arguments = arguments.iter().map(|argument| host.data_of(lua, argument)).collect::<mlua::Result<_>>()?;
    let results = host.act(lua, Act::Call { target, method: method.into(), arguments, folder: host.folder(lua) })?;
    // Copies, so that the test holds nothing of a script's state.
    results.iter().map(|result| host.data_of(lua, result)?.to_lua(lua, false)).collect()
}

pub(super) fn call_with_data(
    lua: &Lua,
    host: &Host,
    id: EntityId,
    name: &str,
    arguments: &[Data],
) -> mlua::Result<MultiValue> {
    let method = methods_of(id).iter().flat_map(|list| list.iter()).find(|method| method.name == name);
    let method =
        method.ok_or_else(|| Problem::new(format!("there is no method `{name}`"), "it may come from a newer Plumb"))?;
    let arguments = arguments.iter().map(|argument| argument.to_lua(lua, false)).collect::<mlua::Result<_>>()?;
    (method.run)(&Call { lua, host, id, method, arguments: &arguments })
}

impl Call<'_> {
    /// The world, if the receiver is still in it.
    fn world(&self) -> Result<Ref<'_, World>, Problem> {
        let world = self.host.world()?;
        if self.id != EntityId::LEVEL && world.get(self.id).is_none() {
            Err(world.despawned(self.id))
        } else {
            Ok(world)
        }
    }

    fn world_mut(&self) -> Result<RefMut<'_, World>, Problem> {
        drop(self.world()?);
        self.host.world_mut()
    }

    fn give(&self, results: impl IntoLuaMulti) -> mlua::Result<MultiValue> {
        results.into_lua_multi(self.lua)
    }

    fn argument(&self, index: usize) -> &mlua::Value {
        self.arguments.get(index).unwrap_or(const { &mlua::Value::Nil })
    }

    fn parameter(&self, index: usize) -> &str {
        self.method
            .parameters
            .split(", ")
            .nth(index)
            .and_then(|parameter| parameter.split([':', '?']).next())
            .unwrap_or("value")
    }

    fn refuse(&self, index: usize, wanted: &str) -> Problem {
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
    fn optional<T>(&self, index: usize, read: fn(&Self, usize) -> Result<T, Problem>) -> Result<Option<T>, Problem> {
        (!self.argument(index).is_nil()).then(|| read(self, index)).transpose()
    }

    fn vector(&self, index: usize) -> Result<Vec3, Problem> {
        let vector = self.argument(index).as_vector().map(to_vec3).ok_or_else(|| self.refuse(index, "a vector"))?;
        let is_sane = vector.abs().cmple(Vec3::splat(SIGNED.most as f32)).all();
        if is_sane { Ok(vector) } else { Err(self.refuse(index, "a finite vector within a million")) }
    }

    /// A number that is not negative.
    fn amount(&self, index: usize) -> Result<f64, Problem> {
        let argument = self.argument(index);
        let number = argument.as_number().or(argument.as_integer().map(|number| number as f64));
        number
            .filter(|number| (0.0..=1e9).contains(number))
            .ok_or_else(|| self.refuse(index, "a finite number, 0 or more,"))
    }

    fn text(&self, index: usize) -> Result<String, Problem> {
        const LONGEST: usize = 10_000;
        let text = self.argument(index).as_string().ok_or_else(|| self.refuse(index, "text"))?;
        if text.as_bytes().len() <= LONGEST {
            Ok(text.to_string_lossy())
        } else {
            Err(self.refuse(index, "text of at most 10,000 bytes"))
        }
    }

    fn entity(&self, index: usize) -> Result<EntityId, Problem> {
        self.argument(index).as_light_userdata().map(id_of).ok_or_else(|| self.refuse(index, "an entity"))
    }

    /// An argument checked as a property of that kind would be.
    fn checked(&self, index: usize, kind: Kind) -> mlua::Result<Value> {
        let data = self.host.data_of(self.lua, self.argument(index))?;
        Ok(convert::to_value(&data, kind, self.parameter(index), &self.host.folder(self.lua))?)
    }
}
