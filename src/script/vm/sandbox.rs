//! Builds a Lua machine that can reach nothing but the world, and computes alike on every platform.

use super::Helpers;
use super::compile::{PORTABLE_MATHS, own_chunk};
use super::handle::handle;
use super::loading::{param, require};
use super::stack::{self, Slot};
use super::{budget, errors};
use crate::diagnostic::{Problem, suggest};
use crate::geometry::{Shape, Vec3};
use crate::id::EntityId;
use crate::level::{Falloff, FieldSource, Value};
use crate::random::Random;
use crate::script::host::Host;
use crate::script::observer::Happening;
use crate::script::properties::{self, convert};
use crate::script::state::view;
use crate::script::turn::{Caller, Output};
use crate::world::World;
use mlua::{Function, Lua, LuaOptions, LuaString, StdLib, Table, Vector, VmState};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::OnceLock;

pub const VECTOR_PARTS: [&str; 14] = [
    "x",
    "y",
    "z",
    "length",
    "normalized",
    "dot",
    "cross",
    "distance",
    "lerp",
    "rotated",
    "angle_to",
    "flattened",
    "turn_toward",
    "move_toward",
];

pub fn build(world: Rc<RefCell<World>>) -> mlua::Result<(Lua, Rc<Host>)> {
    static COMPILED: OnceLock<Vec<u8>> = OnceLock::new();
    static VIEWS: OnceLock<Vec<u8>> = OnceLock::new();
    static TASKS: OnceLock<Vec<u8>> = OnceLock::new();
    let libraries =
        StdLib::TABLE | StdLib::STRING | StdLib::MATH | StdLib::UTF8 | StdLib::BIT | StdLib::VECTOR | StdLib::COROUTINE;
    let lua = Lua::new_with(libraries, LuaOptions::new())?;
    let host = Host::new(&lua, world)?;
    stack::install(&lua)?;

    let native = natives(&lua, &host)?;
    native.set("views", own_chunk(&lua, include_str!("views.lua"), &VIEWS)?.call::<Table>(&native)?)?;
    native.set("install_tasks", own_chunk(&lua, include_str!("tasks.lua"), &TASKS)?)?;
    let (environment, index_vector, copy): (Table, Function, Function) =
        own_chunk(&lua, include_str!("sandbox.lua"), &COMPILED)?.call(native)?;
    // Never the real globals as well: Luau would then bind a script's names to them as it loads.
    environment.set_safeenv(true);
    lua.set_type_metatable::<Vector>(Some(vector_metatable(&lua, index_vector)?));
    properties::install(&lua, &host)?;
    let copy = lua.create_registry_value(copy)?;
    host.vm.helpers.get_or_init(|| Helpers { environment, copy });

    let metered = host.clone();
    lua.set_interrupt(move |lua| {
        let used = || lua.used_memory() + metered.state.borrow().bytes();
        let collect = || {
            lua.gc_collect().ok();
            used()
        };
        let allowed = metered.budget.spend(1).and_then(|()| metered.budget.check_memory(used(), collect));
        allowed.map(|()| VmState::Continue).map_err(|problem| errors::here(lua, problem))
    });
    lua.set_memory_limit(budget::HARD_MEMORY)?;
    Ok((lua, host))
}

fn natives(lua: &Lua, host: &Rc<Host>) -> mlua::Result<Table> {
    let (native, globals, math) = (lua.create_table()?, lua.create_table()?, lua.create_table()?);
    globals.set("level", handle(EntityId::LEVEL))?;
    // Luau's own constructor would take a missing number for zero.
    let vec: stack::Native<Host> = |_, stack| {
        stack.push(Slot::Vector([1, 2, 3].map(|place| stack.number_argument(place) as f32).into()));
        Ok(1)
    };
    globals.set("vec", stack::function(lua, c"vec", host, vec)?)?;
    view::install(lua, host, &native)?;
    crate::script::tasks::natives::install(lua, host, &globals, &native)?;
    native.set("turning", crate::script::api::vector_turning(lua)?)?;
    let own = host.clone();
    globals.set("require", lua.create_function(move |lua, name: mlua::Value| require(&own, lua, &name))?)?;
    let own = host.clone();
    globals.set(
        "param",
        lua.create_function(move |lua, name: mlua::Value| Ok(param(&own, lua, name.to_string().ok())?))?,
    )?;
    for (name, function) in PORTABLE_MATHS {
        math.set(name, lua.create_function(move |_, (x, y): (f64, Option<f64>)| Ok(function(x, y)))?)?;
    }
    bind_random(lua, host, &math)?;
    let own = host.clone();
    native.set("spend", lua.create_function(move |_, steps: f64| Ok(own.budget.spend(steps as u64)?))?)?;
    native.set("globals", globals)?;
    native.set("math", math)?;
    native.set("variants", variants(lua)?)?;

    let own = host.clone();
    native.set(
        "print",
        lua.create_function(move |_, line: LuaString| {
            own.budget.spend(200 + line.as_bytes().len() as u64)?;
            let line = line.to_string_lossy();
            own.observe(|| Happening::Print(&line));
            own.outbox.output.borrow_mut().push(Output::Print(line));
            Ok(())
        })?,
    )?;
    let own = host.clone();
    native.set("unwrap", lua.create_function(move |lua, value| convert::unwrap(&own, lua, value))?)?;
    native.set(
        "error_text",
        lua.create_function(|lua, value: mlua::Value| match value {
            mlua::Value::Error(error) => {
                lua.create_string(errors::problem_of(&error).0.to_string()).map(mlua::Value::String)
            }
            other => Ok(other),
        })?,
    )?;
    native.set(
        "refuse",
        lua.create_function(|_, (message, hint): (String, String)| Err::<(), _>(Problem::new(message, hint).into()))?,
    )?;
    native.set("refuse_global", lua.create_function(|_, name: String| {
        let hint = format!("globals would not survive a reload or a rewind: write `local {name}`, or keep it in `self.state.{name}`");
        Err::<(), _>(Problem::new(format!("`{name}` is a global, and scripts cannot set globals"), hint).about(name).into())
    })?)?;
    native.set(
        "no_vector_part",
        lua.create_function(|_, key: String| {
            Err::<(), _>(
                Problem::new(format!("a vector has no `{key}`"), suggest(&key, VECTOR_PARTS)).about(key).into(),
            )
        })?,
    )?;
    Ok(native)
}

pub fn random_between(unit: f64, low: Option<f64>, high: Option<f64>) -> Result<f64, Problem> {
    let (low, high) = match (low, high) {
        (None, _) => return Ok(unit),
        (Some(high), None) => (1.0, high.floor()),
        (Some(low), Some(high)) => (low.floor(), high.floor()),
    };
    if low <= high && (high - low).is_finite() {
        return Ok(low + (unit * (high - low + 1.0)).floor());
    }
    Err(Problem::new(
        format!("there is no whole number from {low} to {high}"),
        "give `math.random` the lower bound first",
    ))
}

fn bind_random(lua: &Lua, host: &Rc<Host>, math: &Table) -> mlua::Result<()> {
    // A test draws from its own sequence, so that its dice do not change the level's.
    let test_seed = Rc::new(RefCell::new(Random::default()));
    let is_test = |host: &Host| {
        host.caller() == Caller::Test || (host.caller() == Caller::Loading && host.vm.modules().is_for_tests())
    };
    let (own, seed) = (host.clone(), test_seed.clone());
    math.set(
        "random",
        lua.create_function(move |_, (low, high)| {
            let unit = if is_test(&own) { seed.borrow_mut().unit() } else { own.world_mut()?.random.unit() };
            Ok(random_between(unit, low, high)?)
        })?,
    )?;
    let own = host.clone();
    math.set(
        "randomseed",
        lua.create_function(move |_, seed: f64| {
            if is_test(&own) {
                test_seed.borrow_mut().0 = seed as u64
            } else {
                own.world_mut()?.random.0 = seed as u64
            }
            Ok(())
        })?,
    )
}

fn variants(lua: &Lua) -> mlua::Result<Table> {
    let all = [
        Shape::choice(),
        FieldSource::choice(),
        Falloff::choice(),
        crate::level::Joint::choice(),
        crate::level::Copies::choice(),
        crate::level::Condition::choice(),
    ]
    .into_iter()
    .flat_map(|choice| choice.variants);
    let list = lua.create_table()?;
    for variant in all.filter(|variant| !variant.parts.is_empty()) {
        let keys: Vec<String> = variant
            .parts
            .iter()
            .filter(|part| variant.requires(part.name))
            .map(|part| format!("{} = ...", part.name))
            .collect();
        let entry = lua.create_table_from([
            ("name", variant.name.into()),
            ("example", format!("{} {{ {} }}", variant.name, keys.join(", "))),
        ])?;
        entry.set("part", variant.is_positional.then(|| variant.parts[0].name))?;
        list.push(entry)?;
    }
    Ok(list)
}

fn vector_metatable(lua: &Lua, index: Function) -> mlua::Result<Table> {
    let metatable = lua.create_table_from([("__index", index)])?;
    let text = |vector: Vector| Value::Triple(Vec3::new(vector.x(), vector.y(), vector.z())).to_ron("");
    metatable.set("__tostring", lua.create_function(move |_, vector: Vector| Ok(text(vector)))?)?;
    metatable.set(
        "__concat",
        lua.create_function(|_, (a, b): (mlua::Value, mlua::Value)| {
            let text = |value: mlua::Value| lua_text(&value);
            Ok(text(a)? + &text(b)?)
        })?,
    )?;
    metatable.set(
        "__newindex",
        lua.create_function(|_, ()| {
            let hint = "make a new one and assign that: `e.position = e.position + vec(0, 3, 0)`";
            Err::<(), _>(Problem::new("a vector cannot be changed", hint).into())
        })?,
    )?;
    Ok(metatable)
}

fn lua_text(value: &mlua::Value) -> mlua::Result<String> {
    match value {
        mlua::Value::Vector(vector) => Ok(Value::Triple(Vec3::new(vector.x(), vector.y(), vector.z())).to_ron("")),
        mlua::Value::String(_) | mlua::Value::Number(_) | mlua::Value::Integer(_) => value.to_string(),
        _ => {
            Err(Problem::new(format!("a {} cannot be joined to a vector", value.type_name()), "use `tostring`").into())
        }
    }
}
