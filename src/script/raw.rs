//! The way in to every property, written against Lua's C interface, where a call costs a fraction of what it does
//! through mlua.
//!
//! It moves single values, whatever the property. Tables, errors, and names that a script has taken for its own go on
//! to the ordinary binding.

use super::convert::VARIANT;
use super::handle::pointer;
use super::host::Host;
use super::part::{self, Path};
use super::stored::text_at;
use super::tables::push_state;
use super::turn::Caller;
use super::write::WRITE_WORK;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Value;
use crate::world::Glance;
use mlua::ffi::{self, lua_CFunction, lua_State, lua_upvalueindex};
use mlua::{Function, LightUserData, Lua, Table};
use std::cell::Cell;
use std::ffi::c_int;
use std::rc::Rc;

/// The closures' upvalues.
const ORDINARY: c_int = 1;
const HOST: c_int = 2;
const OWN_NAMES: c_int = 3;
const OPEN_STATES: c_int = 4;
const ENTITY_METHODS: c_int = 5;
const LEVEL_METHODS: c_int = 6;

/// Wraps an ordinary metamethod, which must own a share of `host` so that it outlives the wrapper.
pub fn wrap(
    lua: &Lua,
    host: &Rc<Host>,
    ordinary: Function,
    methods: &[Table; 2],
    raw: lua_CFunction,
) -> mlua::Result<Function> {
    let address = LightUserData(Rc::as_ptr(host).cast_mut().cast());
    let upvalues = (ordinary, address, &host.vm.own_names, &host.turn.open_tables, &methods[0], &methods[1]);
    // SAFETY: the arguments are on the stack, and the closure takes their place.
    unsafe { lua.exec_raw(upvalues, |state| ffi::lua_pushcclosure(state, raw, LEVEL_METHODS)) }
}

/// The host, the entity, and the whole path, if the key is text.
#[inline(always)]
unsafe fn subject<'a>(state: *mut lua_State) -> Option<(&'a Host, EntityId, Path<'a>)> {
    // SAFETY: Lua calls a metamethod with the handle or the part, and the key. `wrap` set the upvalues.
    unsafe {
        let key = (ffi::lua_type(state, 2) == ffi::LUA_TSTRING).then(|| str::from_utf8(text_at(state, 2)).ok())??;
        let host = &*ffi::lua_tolightuserdata(state, lua_upvalueindex(HOST)).cast::<Host>();
        let (id, mut path) = match ffi::lua_tolightuserdata(state, 1).addr() {
            0 => part::at(state, 1)?,
            bits => (EntityId::from_bits(bits as u64), Path::new()),
        };
        path.push(key);
        (host.caller() != Caller::Loading).then_some((host, id, path))
    }
}

unsafe fn call_ordinary(state: *mut lua_State, arguments: c_int, results: c_int) -> c_int {
    // SAFETY: a C function has room for 20 values, and this pushes one.
    unsafe {
        ffi::lua_pushvalue(state, lua_upvalueindex(ORDINARY));
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, arguments, results);
    }
    results
}

/// Pushes what the table in an upvalue has under the key, if anything.
#[inline(always)]
unsafe fn push_entry(state: *mut lua_State, upvalue: c_int) -> bool {
    // SAFETY: the key is at 2, and there is room for one value.
    unsafe {
        ffi::lua_pushvalue(state, 2);
        let is_there = ffi::lua_rawget(state, lua_upvalueindex(upvalue)) != ffi::LUA_TNIL;
        if !is_there {
            ffi::lua_pop(state, 1);
        }
        is_there
    }
}

pub unsafe extern "C-unwind" fn index_entity(state: *mut lua_State) -> c_int {
    // SAFETY: as for `subject` and `call_ordinary`.
    unsafe {
        let is_pushed = !push_entry(state, OWN_NAMES)
            && subject(state).is_some_and(|(host, id, path)| match path[0] {
                "state" => {
                    host.caller() == Caller::Script && push_state(host, state, lua_upvalueindex(OPEN_STATES), id)
                }
                _ => {
                    push_entry(state, if id == EntityId::LEVEL { LEVEL_METHODS } else { ENTITY_METHODS })
                        || push_property(state, host, id, &path).is_some()
                }
            });
        if is_pushed {
            return 1;
        }
        ffi::lua_settop(state, 2);
        call_ordinary(state, 2, 1)
    }
}

pub unsafe extern "C-unwind" fn index_part(state: *mut lua_State) -> c_int {
    // SAFETY: as for `subject` and `call_ordinary`.
    unsafe {
        let asked = subject(state).filter(|(.., path)| path.last() != Some(&VARIANT));
        let pushed = asked.and_then(|(host, id, path)| push_property(state, host, id, &path));
        if pushed.is_some() { 1 } else { call_ordinary(state, 2, 1) }
    }
}

#[inline]
unsafe fn push_property(state: *mut lua_State, host: &Host, id: EntityId, path: &[&str]) -> Option<()> {
    // A scripted field is Lua, which only mlua may call.
    let needs_lua = Cell::new(false);
    let scripted = |_, _| {
        needs_lua.set(true);
        Vec3::ZERO
    };
    let world = host.world.try_borrow().ok()?;
    let value = match world.glance(id, path, &scripted).filter(|_| !needs_lua.get())? {
        Glance::Value(value) => value,
        Glance::Entity(other) => {
            // SAFETY: a C function has room for one value.
            unsafe { ffi::lua_pushlightuserdata(state, pointer(other)) };
            return Some(());
        }
    };
    // SAFETY: a C function is protected, and has room for one value.
    unsafe {
        match &value {
            Value::None => ffi::lua_pushnil(state),
            Value::Bool(flag) => ffi::lua_pushboolean(state, (*flag).into()),
            Value::Number(number) => ffi::lua_pushnumber(state, *number),
            Value::Triple(triple) => ffi::lua_pushvector(state, triple.x, triple.y, triple.z),
            Value::Text(text) => ffi::lua_pushlstring_(state, text.as_ptr().cast(), text.len()),
            Value::Entity(name) => ffi::lua_pushlightuserdata(state, pointer(world.resolve(id, name)?)),
            _ if value.has_parts() => part::push(state, id, path),
            Value::Variant(name, _) => {
                let name = crate::level::value::snake_case(name);
                ffi::lua_pushlstring_(state, name.as_ptr().cast(), name.len());
            }
            _ => return None,
        }
    }
    Some(())
}

pub unsafe extern "C-unwind" fn assign(state: *mut lua_State) -> c_int {
    // SAFETY: as for `subject` and `call_ordinary`. Each read matches the value's type.
    unsafe {
        let written =
            subject(state).filter(|(host, ..)| host.caller() == Caller::Script).and_then(|(host, id, path)| {
                let value = match ffi::lua_type(state, 3) {
                    ffi::LUA_TBOOLEAN => Value::Bool(ffi::lua_toboolean(state, 3) != 0),
                    ffi::LUA_TNUMBER => Value::Number(ffi::lua_tonumber(state, 3)),
                    ffi::LUA_TVECTOR => Value::Triple(Vec3::from(*ffi::lua_tovector(state, 3).cast::<[f32; 3]>())),
                    _ => return None,
                };
                let mut world = host.world.try_borrow_mut().ok()?;
                let is_allowed = world.kind_of(id, &path).is_ok_and(|kind| kind.plainly_takes(&value));
                // A refused write changes nothing, so the ordinary binding can try it again for its error.
                (is_allowed && host.budget.spend(WRITE_WORK).is_ok()).then(|| world.write(id, &path, value).ok())?
            });
        if written.is_some() { 0 } else { call_ordinary(state, 3, 0) }
    }
}

/// `vec`. Luau's own constructor would take a missing number for zero.
pub fn vector_constructor(lua: &Lua) -> mlua::Result<Function> {
    unsafe extern "C-unwind" fn make(state: *mut lua_State) -> c_int {
        // SAFETY: no value with a destructor is alive when a check raises its error.
        unsafe {
            let (x, y, z) =
                (ffi::luaL_checknumber(state, 1), ffi::luaL_checknumber(state, 2), ffi::luaL_checknumber(state, 3));
            ffi::lua_pushvector(state, x as f32, y as f32, z as f32);
        }
        1
    }
    // SAFETY: the closure is the one result, and its name is static.
    unsafe { lua.exec_raw((), |state| ffi::lua_pushcfunctiond(state, make, c"vec".as_ptr())) }
}
