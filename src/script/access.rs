//! `entity.key` and `entity.key = value`.

use super::convert::{self, VARIANT};
use super::data::Data;
use super::host::{Act, Caller, Host, handle, id_of};
use super::{api, fast};
use crate::diagnostic::{Problem, suggest};
use crate::id::EntityId;
use crate::level::value::snake_case;
use crate::level::{Value, paths};
use crate::world::World;
use mlua::{AnyUserData, IntoLua, LightUserData, Lua, LuaString, MetaMethod, UserData, UserDataMethods};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

/// What reading and writing a property count for in the budget: about their cost in empty loop rounds.
const READ_WORK: u64 = 10;
const WRITE_WORK: u64 = 100;

/// The properties' names, by the address of Lua's one copy of each. Borrowing a key's text from mlua allocates.
pub struct Names(BTreeMap<usize, (&'static str, LuaString)>);

impl Names {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let any_entity = EntityId { serial: 1, slot: 0 };
        let names = [EntityId::LEVEL, any_entity].into_iter().flat_map(World::property_names).chain(["state"]);
        let entry = |name| lua.create_string(name).map(|text| (text.to_pointer().addr(), (name, text)));
        names.map(entry).collect::<mlua::Result<_>>().map(Self)
    }

    fn get(&self, key: &LuaString) -> Option<&'static str> {
        self.0.get(&key.to_pointer().addr()).map(|(name, _)| *name)
    }
}

/// A property that has parts, such as `entity.field`. It reads and writes through to the entity.
struct Part {
    host: Weak<Host>,
    id: EntityId,
    path: Vec<String>,
}

impl Part {
    fn host(&self) -> Rc<Host> {
        self.host.upgrade().expect("the host outlives its Lua")
    }

    fn path_to<'a>(&'a self, key: Option<&'a str>) -> Vec<&'a str> {
        self.path.iter().map(String::as_str).chain(key).collect()
    }
}

impl UserData for Part {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, part, key: String| {
            let host = part.host();
            match (key == VARIANT).then(|| host.read_value(part.id, &part.path_to(None))).transpose()? {
                Some(Value::Variant(name, _)) => snake_case(&name).into_lua(lua),
                _ => host.read(lua, part.id, &part.path_to(Some(&key))),
            }
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, part, (key, value): (String, mlua::Value)| {
            part.host().write(lua, part.id, &part.path_to(Some(&key)), &value)
        });
        methods.add_meta_method(MetaMethod::ToString, |_, part, ()| {
            Ok(part.host().read_value(part.id, &part.path_to(None))?.to_ron(""))
        });
        methods.add_meta_function(MetaMethod::Eq, |_, (a, b): (AnyUserData, AnyUserData)| {
            let value = |part: AnyUserData| {
                part.borrow::<Part>().and_then(|it| Ok(it.host().read_value(it.id, &it.path_to(None))?))
            };
            Ok(value(a)? == value(b)?)
        });
    }
}

/// A copy of what a part holds now.
pub fn part_data(host: &Host, part: &AnyUserData) -> mlua::Result<Data> {
    let part = part.borrow::<Part>()?;
    let world = host.world()?;
    let value = world.read(part.id, &part.path_to(None), &|_, _| Default::default())?;
    Ok(convert::to_data(&world, part.id, &value, &|| host.part_folder.borrow().clone()))
}

/// What `pairs` walks: a part's keys, and anything else as it is.
pub fn unwrap(lua: &Lua, host: &Host, value: mlua::Value) -> mlua::Result<mlua::Value> {
    if value.is_userdata() { host.data_of(lua, &value)?.to_lua(lua, true) } else { Ok(value) }
}

pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let metatable = lua.create_table()?;
    let own = host.clone();
    let index =
        lua.create_function(move |lua, (handle, key): (LightUserData, LuaString)| own.index(lua, id_of(handle), &key))?;
    metatable.set("__index", fast::wrap(lua, host, index, false)?)?;
    let own = host.clone();
    let assign = lua.create_function(move |lua, (handle, key, value): (LightUserData, LuaString, mlua::Value)| {
        own.write(lua, id_of(handle), &[&key.to_str()?], &value)
    })?;
    metatable.set("__newindex", fast::wrap(lua, host, assign, true)?)?;
    let own = host.clone();
    metatable.set(
        "__tostring",
        lua.create_function(move |_, handle: LightUserData| Ok(own.world()?.label(id_of(handle))))?,
    )?;
    lua.set_type_metatable::<LightUserData>(Some(metatable));
    Ok(())
}

impl Host {
    fn index(self: &Rc<Self>, lua: &Lua, id: EntityId, key: &LuaString) -> mlua::Result<mlua::Value> {
        drop(self.world()?);
        let own = self.module_of(id).and_then(|module| module.table.get::<mlua::Value>(key).ok()).unwrap_or_default();
        if own.is_function() && self.caller.get() == Caller::Test {
            // Called directly, it would change the world behind the journal's back.
            let (host, method) = (self.clone(), key.to_string_lossy());
            let send = move |lua: &Lua, (_, mut arguments): (mlua::Value, mlua::MultiValue)| {
                arguments.push_front(method.as_str().into_lua(lua)?);
                api::call_from_test(lua, &host, id, "send", &arguments)
            };
            return lua.create_function(send).map(mlua::Value::Function);
        }
        if own.is_function() {
            return Ok(own);
        }
        let name = self.helpers().names.get(key);
        if name == Some("state") {
            return self.state_of(lua, id);
        }
        let methods =
            if id == EntityId::LEVEL { &self.helpers().level_methods } else { &self.helpers().entity_methods };
        match (methods.raw_get(key)?, name) {
            (mlua::Value::Nil, Some("player")) if id == EntityId::LEVEL => {
                self.budget.spend(READ_WORK)?;
                Ok(self.world()?.player().map(handle).unwrap_or_default())
            }
            (mlua::Value::Nil, Some(name)) if World::property_names(id).any(|known| known == name) => {
                self.read(lua, id, &[name])
            }
            (mlua::Value::Nil, _) if own.is_nil() => Err(self.no_such_key(id, &key.to_string_lossy(), false).into()),
            (mlua::Value::Nil, _) => Ok(own),
            (method, _) => Ok(method),
        }
    }

    fn no_such_key(&self, id: EntityId, key: &str, is_write: bool) -> Problem {
        let methods = if id == EntityId::LEVEL { api::LEVEL } else { api::ENTITY };
        let own = self.module_of(id).map(|module| module.function_names()).unwrap_or_default();
        let built_in = World::property_names(id)
            .chain(methods.iter().flat_map(|list| list.iter()).map(|method| method.name))
            .chain(["state"]);
        let known: Vec<&str> = built_in.map(|name| -> &str { name }).chain(own.iter().map(String::as_str)).collect();
        let hint = match crate::diagnostic::closest(key, known.iter().copied()) {
            Some(_) if !known.contains(&key) => suggest(key, known),
            _ if is_write => format!("a script keeps its own values in `state`, as in `self.state.{key}`"),
            _ => format!("a script's own values are in `state` and `params`, as in `self.state.{key}`"),
        };
        Problem::new(format!("{} has no property `{key}`", self.world.borrow().describe(id)), hint).about(key)
    }

    fn read_value(&self, id: EntityId, path: &[&str]) -> Result<Value, Problem> {
        self.budget.spend(READ_WORK)?;
        let last = path.last().copied().unwrap_or_default();
        self.world()?
            .read(id, path, &|field, point| self.field_direction(field, point))
            .map_err(|problem| problem.about(last))
    }

    fn read(self: &Rc<Self>, lua: &Lua, id: EntityId, path: &[&str]) -> mlua::Result<mlua::Value> {
        let value = self.read_value(id, path)?;
        if matches!(value, Value::Record(_) | Value::Map(_)) || !value.parts().is_empty() {
            return Part { host: Rc::downgrade(self), id, path: path.iter().map(|step| step.to_string()).collect() }
                .into_lua(lua);
        }
        if let Value::List(items) = &value {
            self.budget.spend(items.len() as u64 * READ_WORK)?;
        }
        // A list is a copy, and read-only so that changing it is an error rather than a silent nothing.
        let data = convert::to_data(&self.world.borrow(), id, &value, &|| self.folder(lua));
        data.to_lua(lua, path != ["touching"])
    }

    /// Lua's value as plain data, with any paths in it relative to the running file.
    pub fn data_of(&self, lua: &Lua, value: &mlua::Value) -> mlua::Result<Data> {
        if value.is_table() || value.is_userdata() {
            self.part_folder.replace(self.folder(lua));
        }
        Data::from_lua(self, value)
    }

    fn write(&self, lua: &Lua, id: EntityId, path: &[&str], value: &mlua::Value) -> mlua::Result<()> {
        self.budget.spend(WRITE_WORK)?;
        let value = self.data_of(lua, value)?;
        if self.caller.get() != Caller::Test {
            return self.write_data(lua, id, path, &value);
        }
        if path == ["state"] {
            return Err(Problem::new("a test only reads `state`", "change it through the script, with `send`").into());
        }
        let path = path.iter().map(|step| step.to_string()).collect();
        self.act(lua, Act::Write { target: id, path, value, folder: self.folder(lua) }).map(drop)
    }

    pub fn write_data(&self, lua: &Lua, id: EntityId, path: &[&str], data: &Data) -> mlua::Result<()> {
        drop(self.world_mut()?);
        let name = path[path.len() - 1];
        if path == ["state"] {
            return self.replace_state(lua, id, data);
        }
        if !World::property_names(id).any(|known| known == path[0]) {
            return Err(self.no_such_key(id, path[0], true).into());
        }
        let kind = self.world()?.kind_of(id, path).map_err(|problem| problem.about(name))?;
        let folder = if ["shape", "model", "script"].contains(&path[0]) { self.folder(lua) } else { String::new() };
        let value = convert::to_value(data, kind, name, &folder)?;
        kind.require_keys(&value)?;
        if let (["script"], Value::File(file)) = (path, &value) {
            self.load_script(lua, &paths::join("", file))?;
        }
        self.world_mut()?.write(id, path, value)?;
        if path == ["script"] {
            self.has_level_started.set(self.has_level_started.get() && id != EntityId::LEVEL);
            self.start(id);
        }
        Ok(())
    }

    /// Does a test's change and keeps it for the journal.
    pub fn act(&self, lua: &Lua, act: Act) -> mlua::Result<mlua::MultiValue> {
        let result = self.as_caller(Caller::Script, || {
            let result = self.perform(lua, &act);
            self.finish_turn(lua);
            result
        });
        self.acts.borrow_mut().push(act);
        result
    }

    pub fn perform(&self, lua: &Lua, act: &Act) -> mlua::Result<mlua::MultiValue> {
        let (Act::Write { folder, .. } | Act::Call { folder, .. }) = act;
        self.act_folder.replace(Some(folder.clone()));
        let result = match act {
            Act::Write { path, .. } if path.is_empty() => Ok(mlua::MultiValue::new()),
            Act::Write { target, path, value, .. } => self
                .write_data(lua, *target, &path.iter().map(String::as_str).collect::<Vec<_>>(), value)
                .map(|()| mlua::MultiValue::new()),
            Act::Call { target, method, arguments, .. } => api::call_with_data(lua, self, *target, method, arguments),
        };
        self.act_folder.take();
        result
    }
}
