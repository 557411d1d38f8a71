//! `entity.key`, `entity.key = value` and `entity:method()`.

pub mod convert;
pub mod part;
pub mod raw;
pub mod write;

use super::acts::{act, call_from_test};
use super::api;
use super::calls::field_direction;
use super::host::Host;
use super::state::saved_table::saved_table;
use super::state::tables::state_of;
use super::turn::{Act, Caller};
use super::vm::handle::id_of;
use crate::diagnostic::{Problem, suggest};
use crate::id::EntityId;
use crate::level::Value;
use crate::level::value::snake_case;
use crate::world::World;
use convert::{VARIANT, data_of};
use mlua::{AnyUserData, IntoLua, LightUserData, Lua, LuaString, MultiValue, Table};
use part::Part;
use std::rc::Rc;
use write::{WRITE_WORK, write_data};

/// What a call, and each item of a list that is read, count for in the budget: about their cost in empty loop rounds.
const CALL_WORK: u64 = 20;
const ITEM_WORK: u64 = 10;

/// A script's own function wins over anything built in, and so does its own value, so that a new name breaks no old
/// game. These, the names of the first release, are the exception for values.
const FIRST_NAMES: &str = "name tags prefab parent position rotation velocity shape hollow model color opacity glow \
    pattern visible solid collide friction bounce gravity_scale body character player field magnet magnetic \
    magnetic_cycle path spin follow water mode script params local_position local_rotation angular_velocity up forward \
    heading gravity grounded crouching base asleep touching alive state to_local to_world has_tag child impulse despawn \
    steer jump crouch move_to_key engage_magnet release_magnet set_checkpoint respawn after every cancel send";
const FIRST_LEVEL_NAMES: &str = "version name gravity ties tick_rate seed script params actions camera sky time tick \
    player state find tagged spawn gravity_at raycast overlap restart load show hide line after every cancel send";

/// Returns the methods of entities, and of the level.
pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<[Table; 2]> {
    let methods = [bind(lua, host, api::ENTITY)?, bind(lua, host, api::LEVEL)?];
    let (of_entities, of_parts) = (lua.create_table()?, lua.create_table()?);
    macro_rules! function {
        (|$lua:pat_param, $host:ident, $arguments:tt: $types:ty| $body:expr) => {{
            let $host = host.clone();
            lua.create_function(move |$lua, $arguments: $types| $body)?
        }};
    }
    let get = function!(|lua, host, (handle, key): (LightUserData, LuaString)| index(&host, lua, id_of(handle), &key));
    of_entities.set("__index", raw::wrap(lua, host, get, &methods, raw::index_entity)?)?;
    let set = function!(|lua, host, (handle, key, value): (LightUserData, LuaString, mlua::Value)| {
        write(&host, lua, id_of(handle), &[&key.to_str()?], &value)
    });
    of_entities.set("__newindex", raw::wrap(lua, host, set, &methods, raw::assign_to_entity)?)?;
    of_entities
        .set("__tostring", function!(|_, host, handle: LightUserData| Ok(host.world()?.label(id_of(handle)))))?;
    lua.set_type_metatable::<LightUserData>(Some(of_entities));

    let get = function!(|lua, host, (part, key): (AnyUserData, String)| {
        let part = Part::of(lua, &part)?;
        match (key == VARIANT).then(|| read_value(&host, part.id, &part.path_to(None))).transpose()? {
            Some(Value::Variant(name, _)) => snake_case(&name).into_lua(lua),
            _ => read(&host, lua, part.id, &part.path_to(Some(&key))),
        }
    });
    of_parts.set("__index", raw::wrap(lua, host, get, &methods, raw::index_part)?)?;
    let set = function!(|lua, host, (part, key, value): (AnyUserData, String, mlua::Value)| {
        let part = Part::of(lua, &part)?;
        write(&host, lua, part.id, &part.path_to(Some(&key)), &value)
    });
    of_parts.set("__newindex", raw::wrap(lua, host, set, &methods, raw::assign_to_part)?)?;
    of_parts.set("__tostring", function!(|lua, host, part: AnyUserData| Ok(whole(&host, lua, &part)?.to_ron(""))))?;
    let are_equal =
        function!(|lua, host, (a, b): (AnyUserData, AnyUserData)| Ok(whole(&host, lua, &a)? == whole(&host, lua, &b)?));
    of_parts.set("__eq", are_equal)?;
    of_parts.set("__type", "Part")?;
    part::set_metatable(lua, of_parts)?;
    Ok(methods)
}

fn bind(lua: &Lua, host: &Rc<Host>, methods: api::Methods) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    for method in methods.iter().flat_map(|list| list.iter()) {
        let (host, name) = (host.clone(), lua.create_string(method.name)?);
        host.vm.note_function_name(&name);
        let function = move |lua: &Lua, (receiver, arguments): (mlua::Value, MultiValue)| {
            let is_own = |id: &EntityId| api::methods_of(*id).any(|own| own.name == method.name);
            let id = receiver.as_light_userdata().map(id_of).filter(is_own).ok_or_else(|| {
                Problem::new(
                    format!("`{}` is called with a colon", method.name),
                    format!("write `:{0}(...)`, not `.{0}(...)`", method.name),
                )
                .about(method.name)
            })?;
            host.budget.spend(CALL_WORK)?;
            match host.caller() {
                Caller::Test if method.changes => call_from_test(lua, &host, id, method.name, &arguments),
                _ => api::run(lua, &host, id, method, &arguments),
            }
        };
        table.set(&name, lua.create_function(function)?)?;
    }
    Ok(table)
}

/// What `pairs` walks: a part's keys, and anything else as it is.
pub fn unwrap(lua: &Lua, host: &Host, value: mlua::Value) -> mlua::Result<mlua::Value> {
    if value.is_userdata() { data_of(host, lua, &value)?.to_lua(lua, true) } else { Ok(value) }
}

fn index(host: &Rc<Host>, lua: &Lua, id: EntityId, key: &LuaString) -> mlua::Result<mlua::Value> {
    drop(host.world()?);
    let own = host.module_of(id).and_then(|module| module.table.get::<mlua::Value>(key).ok()).unwrap_or_default();
    if own.is_function() && host.caller() == Caller::Test {
        // Called directly, it would change the world behind the journal's back.
        let (host, method) = (host.clone(), key.to_string_lossy());
        let send = move |lua: &Lua, (_, mut arguments): (mlua::Value, MultiValue)| {
            arguments.push_front(method.as_str().into_lua(lua)?);
            call_from_test(lua, &host, id, "send", &arguments)
        };
        return lua.create_function(send).map(mlua::Value::Function);
    }
    if own.is_function() {
        return Ok(own);
    }
    let (name, helpers) = (key.to_string_lossy(), host.vm.helpers());
    let (methods, first_names) = match id {
        EntityId::LEVEL => (&helpers.level_methods, FIRST_LEVEL_NAMES),
        _ => (&helpers.entity_methods, FIRST_NAMES),
    };
    match methods.raw_get(key)? {
        _ if !own.is_nil() && !first_names.split(' ').any(|first| first == name) => Ok(own),
        _ if name == "state" => state_of(host, lua, id).map(mlua::Value::Table),
        _ if name == "saved" && id == EntityId::LEVEL => saved_table(host, lua),
        mlua::Value::Nil if World::property_names(id).any(|known| known == name) => read(host, lua, id, &[&name]),
        mlua::Value::Nil => Err(no_such_key(host, id, &name, false).into()),
        method => Ok(method),
    }
}

fn tables_of(id: EntityId) -> &'static [&'static str] {
    if id == EntityId::LEVEL { &["state", "saved"] } else { &["state"] }
}

fn no_such_key(host: &Host, id: EntityId, key: &str, is_write: bool) -> Problem {
    let own = host.module_of(id).map(|module| module.function_names()).unwrap_or_default();
    let built_in = World::property_names(id)
        .chain(api::methods_of(id).map(|method| method.name))
        .chain(tables_of(id).iter().copied());
    let known: Vec<&str> = built_in.map(|name| -> &str { name }).chain(own.iter().map(String::as_str)).collect();
    let hint = match crate::diagnostic::closest(key, known.iter().copied()) {
        Some(_) if !known.contains(&key) => suggest(key, known),
        _ if is_write => format!("a script keeps its own values in `state`, as in `self.state.{key}`").into(),
        _ => format!("a script's own values are in `state` and `params`, as in `self.state.{key}`").into(),
    };
    Problem::new(format!("{} has no property `{key}`", host.world.borrow().describe(id)), hint).about(key)
}

fn read_value(host: &Host, id: EntityId, path: &[&str]) -> Result<Value, Problem> {
    let last = path.last().copied().unwrap_or_default();
    host.world()?.read(id, path, &|field, point| field_direction(host, field, point)).map_err(|it| it.about(last))
}

fn whole(host: &Host, lua: &Lua, part: &AnyUserData) -> mlua::Result<Value> {
    let part = Part::of(lua, part)?;
    Ok(read_value(host, part.id, &part.path_to(None))?)
}

fn read(host: &Host, lua: &Lua, id: EntityId, path: &[&str]) -> mlua::Result<mlua::Value> {
    let value = read_value(host, id, path)?;
    if value.has_parts() {
        return Part::create(lua, id, path);
    }
    if let Value::List(items) = &value {
        host.budget.spend(items.len() as u64 * ITEM_WORK)?;
    }
    // A list is a copy, and read-only so that changing it is an error rather than a silent nothing.
    let data = convert::to_data(&host.world.borrow(), id, &value, &|| host.folder(lua));
    data.to_lua(lua, path != ["touching"])
}

fn write(host: &Host, lua: &Lua, id: EntityId, path: &[&str], value: &mlua::Value) -> mlua::Result<()> {
    host.budget.spend(WRITE_WORK)?;
    let value = data_of(host, lua, value)?;
    drop(host.world_mut()?);
    if !World::property_names(id).chain(tables_of(id).iter().copied()).any(|known| known == path[0]) {
        return Err(no_such_key(host, id, path[0], true).into());
    }
    if host.caller() != Caller::Test {
        return write_data(host, lua, id, path, &value);
    }
    if path == ["state"] {
        return Err(Problem::new("a test only reads `state`", "change it through the script, with `send`").into());
    }
    let path = path.iter().map(|step| step.to_string()).collect();
    act(host, lua, Act::Write { target: id, path, value, folder: host.folder(lua) }).map(drop)
}
