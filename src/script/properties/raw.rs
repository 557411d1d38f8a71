//! The way in to every property, written against Lua's C interface, where a call costs a fraction of what it does
//! through mlua.
//!
//! It moves single values, whatever the property. Tables, errors, and names that a script has taken for its own go on
//! to the ordinary binding.

use super::convert::VARIANT;
use super::part;
use super::write::WRITE_WORK;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Value;
use crate::script::host::Host;
use crate::script::state::tables::push_state;
use crate::script::turn::Caller;
use crate::script::vm::handle::pointer;
use crate::world::Answer;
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

/// The host and the key, if that is plain text.
#[inline(always)]
unsafe fn host_and_key<'a>(state: *mut lua_State) -> Option<(&'a Host, &'a str)> {
    let mut length = 0;
    // SAFETY: Lua calls a metamethod with the handle or the part, and the key. `wrap` set the upvalues.
    unsafe {
        // Unlike `lua_tolstring`, this leaves a number as it is.
        let text = ffi::lua_tolstringatom(state, 2, &mut length, std::ptr::null_mut()).cast::<u8>();
        let key = std::slice::from_raw_parts(Some(text).filter(|text| !text.is_null())?, length);
        let host = &*ffi::lua_tolightuserdata(state, lua_upvalueindex(HOST)).cast::<Host>();
        let is_ascii = key.iter().fold(0, |all, byte| all | byte).is_ascii();
        (is_ascii && host.caller() != Caller::Loading).then(|| (host, str::from_utf8_unchecked(key)))
    }
}

#[inline(always)]
unsafe fn entity(state: *mut lua_State) -> EntityId {
    // SAFETY: the handle is at 1.
    EntityId::from_bits(unsafe { ffi::lua_tolightuserdata(state, 1) }.addr() as u64)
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
    // SAFETY: as for `host_and_key` and `call_ordinary`.
    unsafe {
        let is_pushed = host_and_key(state).is_some_and(|(host, key)| {
            let id = entity(state);
            if host.vm.may_name_a_function(key) {
                if push_entry(state, OWN_NAMES) {
                    return false;
                }
                if push_entry(state, if id == EntityId::LEVEL { LEVEL_METHODS } else { ENTITY_METHODS }) {
                    return true;
                }
            }
            match key {
                "state" => {
                    host.caller() == Caller::Script && push_state(host, state, lua_upvalueindex(OPEN_STATES), id)
                }
                _ => push_property(state, host, id, &[key]).is_some(),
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
    // SAFETY: as for `host_and_key` and `call_ordinary`.
    unsafe {
        let pushed = host_and_key(state)
            .filter(|(_, key)| *key != VARIANT)
            .and_then(|(host, key)| part::with_path_to(state, key, |id, path| push_property(state, host, id, path)));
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
    let value = match world
        .read_to_depth(id, path, &scripted, crate::level::schema::Depth::Outline)
        .ok()
        .filter(|_| !needs_lua.get())?
    {
        Answer::Value(value) => value,
        Answer::Entity(other) => {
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

pub unsafe extern "C-unwind" fn assign_to_entity(state: *mut lua_State) -> c_int {
    // SAFETY: as for `host_and_key` and `call_ordinary`.
    unsafe {
        let written = host_and_key(state).and_then(|(host, key)| assign(state, host, entity(state), &[key]));
        if written.is_some() { 0 } else { call_ordinary(state, 3, 0) }
    }
}

pub unsafe extern "C-unwind" fn assign_to_part(state: *mut lua_State) -> c_int {
    // SAFETY: as for `host_and_key` and `call_ordinary`.
    unsafe {
        let written = host_and_key(state)
            .and_then(|(host, key)| part::with_path_to(state, key, |id, path| assign(state, host, id, path)));
        if written.is_some() { 0 } else { call_ordinary(state, 3, 0) }
    }
}

#[inline]
unsafe fn assign(state: *mut lua_State, host: &Host, id: EntityId, path: &[&str]) -> Option<()> {
    // SAFETY: the value is at 3, and each read matches its type.
    let value = unsafe {
        match ffi::lua_type(state, 3) {
            ffi::LUA_TBOOLEAN => Value::Bool(ffi::lua_toboolean(state, 3) != 0),
            ffi::LUA_TNUMBER => Value::Number(ffi::lua_tonumber(state, 3)),
            ffi::LUA_TVECTOR => Value::Triple(Vec3::from(*ffi::lua_tovector(state, 3).cast::<[f32; 3]>())),
            _ => return None,
        }
    };
    let mut world = host.world.try_borrow_mut().ok().filter(|_| host.caller() == Caller::Script)?;
    // A refused write changes nothing, so the ordinary binding can try it again for its error.
    let is_allowed = world.plainly_takes(id, path, &value) && host.budget.spend(WRITE_WORK).is_ok();
    is_allowed.then(|| world.write(id, path, &value).ok())??;
    drop(world);
    crate::script::calls::start_waiting(host);
    Some(())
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
