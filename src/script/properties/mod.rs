//! `entity.key`, `entity.key = value` and `entity:method()`.

pub mod convert;
pub mod part;
pub mod write;

use super::acts::call_from_test;
use super::api;
use super::calls::field_direction;
use super::host::Host;
use super::state::view::{Root, push_root};
use super::turn::Caller;
use super::vm::handle::id_of;
use super::vm::stack::{self, Slot, Stack, Tag, as_text};
use crate::diagnostic::{Problem, suggest};
use crate::id::{EntityId, TaskId};
use crate::level::Value;
use crate::level::schema::Depth;
use crate::level::value::snake_case;
use crate::world::{Answer, World};
use convert::{VARIANT, data_of};
use mlua::{IntoLua, LightUserData, Lua, MultiValue};
use part::Path;
use std::ffi::c_int;
use std::rc::Rc;

/// What a call, and each item of a list that is read, count for in the budget: about their cost in empty loop rounds.
const CALL_WORK: u64 = 20;
const ITEM_WORK: u64 = 10;

pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    bind(lua, host, 0, api::ENTITY)?;
    bind(lua, host, 1, api::LEVEL)?;
    bind(lua, host, 2, api::TASK)?;
    let function = |name, run| stack::function(lua, name, host, run);
    let (of_entities, own) = (lua.create_table()?, host.clone());
    of_entities.set("__index", function(c"index", index_entity)?)?;
    of_entities.set("__newindex", function(c"assign", assign_to_entity)?)?;
    of_entities.set(
        "__tostring",
        lua.create_function(move |_, it: LightUserData| Ok(own.world()?.unique_label(id_of(it))))?,
    )?;
    lua.set_type_metatable::<LightUserData>(Some(of_entities));

    let (of_parts, own) = (lua.create_table_from([("__type", "Part")])?, host.clone());
    of_parts.set("__index", function(c"index", index_part)?)?;
    of_parts.set("__newindex", function(c"assign", assign_to_part)?)?;
    let show: stack::Native<Host> = |host, stack| {
        stack.push(Slot::Text(whole(host, stack.object(1, Tag::Part).unwrap_or_default())?.1.to_ron("").as_bytes()));
        Ok(1)
    };
    of_parts.set("__tostring", function(c"tostring", show)?)?;
    of_parts
        .set("__eq", lua.create_function(move |lua, (a, b)| Ok(data_of(&own, lua, &a)? == data_of(&own, lua, &b)?))?)?;
    stack::set_metatable(lua, Tag::Part, of_parts)
}

/// `which` is as `api::kind_of` gives it.
fn bind(lua: &Lua, host: &Rc<Host>, which: usize, methods: api::Methods) -> mlua::Result<()> {
    for method in methods.iter().flat_map(|list| list.iter()) {
        let (vm, host) = (&host.vm, host.clone());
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
        let function = Some(lua.create_registry_value(lua.create_function(function)?)?);
        vm.note_name(lua.create_string(method.name)?, |name| name.methods[which] = function);
    }
    Ok(())
}

#[inline(always)]
fn key_of<'a>(stack: Stack<'a>) -> Result<&'a str, Problem> {
    #[cold]
    fn no_text(stack: Stack) -> Problem {
        let hint = "write it like `entity.position`; a script keeps its own values in `state`";
        Problem::new(format!("a property's name is text, not {}", String::from_utf8_lossy(stack.type_name(2))), hint)
    }
    stack.text(2).and_then(as_text).ok_or_else(|| no_text(stack))
}

/// The part at the bottom of the stack, with the key as one more step. A number names an item of a list.
#[inline(always)]
fn with_path_to<T>(stack: Stack, visit: impl FnOnce(EntityId, &[&str]) -> mlua::Result<T>) -> mlua::Result<T> {
    let number: String;
    let mut path = Path::new();
    let id = part::read(stack.object(1, Tag::Part).unwrap_or_default(), &mut path);
    path.push(match key_of(stack) {
        Ok(key) => key,
        Err(problem) => {
            let Slot::Number(item) = stack.get(2) else { return Err(problem.into()) };
            number = item.to_string();
            &number
        }
    });
    visit(id, &path)
}

/// A script's own function comes first, then all that is built in, and then the script's other values.
fn index_entity(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    let (id, key) = (stack.entity(1), key_of(stack)?);
    host.check_loaded()?;
    let (mut is_own, mut is_method) = (false, false);
    if let Some(name) = host.vm.name(key) {
        let method = name.methods[api::kind_of(id)].as_ref();
        (is_own, is_method) = (name.is_own, method.inspect(|method| stack.push_registered(method)).is_some());
    }
    if (is_own || host.vm.has_open_names.get()) && push_own(host, stack, id, key, is_method) {
        return Ok(1);
    }
    match key {
        _ if is_method => Ok(1),
        _ if let Some(task) = TaskId::of(id) => push_of_task(host, stack, task, key),
        "state" => push_root(host, stack, Root::State(id)),
        "saved" if id == EntityId::LEVEL => push_root(host, stack, Root::Saved),
        _ => push_property(host, stack, id, &[key]),
    }
}

/// Returns whether the entity's scripts have something under `key` that wins.
fn push_own(host: &Host, stack: Stack, id: EntityId, key: &str, is_method: bool) -> bool {
    let is_built_in =
        || is_method || World::property_names(id).chain(tables_of(id).iter().copied()).any(|it| it == key);
    for module in host.modules_of(id) {
        stack.push_registered(&module.registered);
        stack.push_copy(2);
        stack.index(-2);
        match stack.get(-1) {
            Slot::Function if host.caller() == Caller::Test => push_sender(host, stack, id, key),
            Slot::Function => {}
            other if !matches!(other, Slot::Nil) && !is_built_in() => {}
            _ => {
                stack.pop(2);
                continue;
            }
        }
        return true;
    }
    false
}

fn push_of_task(host: &Host, stack: Stack, task: TaskId, key: &str) -> mlua::Result<c_int> {
    if key != "running" {
        let hint = "a task has `running` and `cancel`; to get what its function returns, write `wait(task)`";
        return Err(Problem::new(format!("this is a task, which has no `{key}`"), hint).about(key).into());
    }
    stack.push(Slot::Bool(host.state.borrow().tasks.is_running(task)));
    Ok(1)
}

/// Called directly by a test, a script's function would change the world behind the journal's back.
fn push_sender(host: &Host, stack: Stack, id: EntityId, method: &str) {
    let (host, method) = (host.shared(), method.to_owned());
    let send = move |lua: &Lua, (_, mut arguments): (mlua::Value, MultiValue)| {
        arguments.push_front(method.as_str().into_lua(lua)?);
        call_from_test(lua, &host, id, "send", &arguments)
    };
    stack.with_lua(&[], |lua, ()| lua.create_function(send));
}

fn index_part(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    with_path_to(stack, |id, path| {
        if path[path.len() - 1] == VARIANT
            && let (_, Value::Variant(name, _)) = whole(host, stack.object(1, Tag::Part).unwrap_or_default())?
        {
            stack.push(Slot::Text(snake_case(&name).as_bytes()));
            return Ok(1);
        }
        push_property(host, stack, id, path)
    })
}

fn assign_to_entity(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    write::assign(host, stack, stack.entity(1), &[key_of(stack)?]).map(|()| 0)
}

fn assign_to_part(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    with_path_to(stack, |id, path| write::assign(host, stack, id, path).map(|()| 0))
}

#[inline]
fn push_property(host: &Host, stack: Stack, id: EntityId, path: &[&str]) -> mlua::Result<c_int> {
    let answer = host.world.borrow().read_to_depth(
        id,
        path,
        &|field, point| field_direction(host, field, point),
        Depth::Outline,
    );
    match answer.map_err(|problem| explain(host, id, path, problem, false))? {
        Answer::Entity(other) => stack.push(Slot::Entity(other)),
        Answer::Value(Value::Number(number)) => stack.push(Slot::Number(number)),
        Answer::Value(Value::Triple(triple)) => stack.push(Slot::Vector(triple)),
        Answer::Value(Value::Bool(flag)) => stack.push(Slot::Bool(flag)),
        Answer::Value(Value::None) => stack.push(Slot::Nil),
        Answer::Value(Value::Text(text)) => stack.push(Slot::Text(text.as_bytes())),
        Answer::Value(value) if value.has_parts() => part::push(stack, id, path),
        Answer::Value(value) => {
            if let Value::List(items) = &value {
                host.budget.spend(items.len() as u64 * ITEM_WORK)?;
            }
            // A list is a copy, and read-only so that changing it is an error rather than a silent nothing.
            stack.with_lua(&[], |lua, ()| {
                let data = convert::to_data(&host.world.borrow(), id, &value, &|| host.folder(lua));
                data.to_lua(lua, path != ["touching"])
            });
        }
    }
    Ok(1)
}

/// Whose a part is, and all that it now holds.
fn whole(host: &Host, part: &[u8]) -> Result<(EntityId, Value), Problem> {
    let mut path = Path::new();
    let id = part::read(part, &mut path);
    Ok((id, host.world()?.read(id, &path, &|_, _| Default::default())?))
}

/// Makes the world's refusal a script's: it knows of methods and `state` too.
#[cold]
fn explain(host: &Host, id: EntityId, path: &[&str], problem: Problem, is_write: bool) -> Problem {
    match World::property_names(id).any(|known| known == path[0]) {
        true => problem.about(path[path.len() - 1]),
        false => no_such_key(host, id, path[0], is_write),
    }
}

fn tables_of(id: EntityId) -> &'static [&'static str] {
    if id == EntityId::LEVEL { &["state", "saved"] } else { &["state"] }
}

fn no_such_key(host: &Host, id: EntityId, key: &str, is_write: bool) -> Problem {
    let own: Vec<String> = host.modules_of(id).iter().flat_map(|module| module.function_names()).collect();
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
