//! The hottest bindings, written against Lua's C interface, where a call costs a fraction of what it does through mlua.
//!
//! They handle only the plain case. Anything else, errors included, goes to the ordinary binding.

use super::host::{Caller, Host};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Mode;
use crate::level::schema::SIGNED;
use mlua::ffi::{self, lua_State, lua_upvalueindex};
use mlua::{Function, LightUserData, Lua};
use std::ffi::c_int;
use std::rc::Rc;

pub const PROPERTIES: [&str; 2] = ["position", "velocity"];
/// What a teleport counts for in the budget.
pub const WRITE_WORK: u64 = 10;

/// The closures' upvalues.
const ORDINARY: c_int = 1;
const HOST: c_int = 2;
const POSITION: c_int = 3;
const VELOCITY: c_int = 4;

/// Wraps the ordinary `__index` or `__newindex`, which must own a share of `host` so that it outlives the wrapper.
pub fn wrap(lua: &Lua, host: &Rc<Host>, ordinary: Function, is_write: bool) -> mlua::Result<Function> {
    let upvalues = (ordinary, LightUserData(Rc::as_ptr(host).cast_mut().cast()), PROPERTIES[0], PROPERTIES[1]);
    // SAFETY: the four arguments are on the stack, and the closure takes their place.
    unsafe { lua.exec_raw(upvalues, |state| ffi::lua_pushcclosure(state, if is_write { write } else { read }, 4)) }
}

/// The host, the entity, and whether the key is `position` rather than `velocity`.
unsafe fn subject<'a>(state: *mut lua_State) -> Option<(&'a Host, EntityId, bool)> {
    // SAFETY: Lua calls a metamethod with the handle and the key, and `wrap` set the upvalues.
    unsafe {
        let is_position = ffi::lua_rawequal(state, 2, lua_upvalueindex(POSITION)) != 0;
        if !is_position && ffi::lua_rawequal(state, 2, lua_upvalueindex(VELOCITY)) == 0 {
            return None;
        }
        let host = &*ffi::lua_tolightuserdata(state, lua_upvalueindex(HOST)).cast::<Host>();
        Some((host, EntityId::from_bits(ffi::lua_tolightuserdata(state, 1).addr() as u64), is_position))
    }
}

/// No value with a destructor is alive here, so a Lua error may pass through.
unsafe fn call_ordinary(state: *mut lua_State, arguments: c_int, results: c_int) -> c_int {
    // SAFETY: a C function has room for 20 values, and this pushes one.
    unsafe {
        ffi::lua_pushvalue(state, lua_upvalueindex(ORDINARY));
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, arguments, results);
    }
    results
}

unsafe extern "C-unwind" fn read(state: *mut lua_State) -> c_int {
    // SAFETY: as for `subject` and `call_ordinary`.
    unsafe {
        let vector = subject(state).and_then(|(host, id, is_position)| {
            let world = host
                .world
                .try_borrow()
                .ok()
                .filter(|_| !host.is_shadowed.get() && host.caller.get() != Caller::Loading)?;
            let object = world.physics.get(id).filter(|_| id != EntityId::LEVEL)?;
            Some(if is_position { object.position() } else { world.velocity(id) })
        });
        let Some(Vec3 { x, y, z }) = vector else { return call_ordinary(state, 2, 1) };
        ffi::lua_pushvector(state, x, y, z);
        1
    }
}

unsafe extern "C-unwind" fn write(state: *mut lua_State) -> c_int {
    // SAFETY: as for `subject` and `call_ordinary`. A vector is three floats, and anything else gives null.
    unsafe {
        let vector = ffi::lua_tovector(state, 3).cast::<[f32; 3]>().as_ref().map(|parts| Vec3::from(*parts));
        let vector = vector.filter(|vector| vector.abs().cmple(Vec3::splat(SIGNED.most as f32)).all());
        let written = vector.zip(subject(state)).and_then(|(vector, (host, id, is_position))| {
            let mut world = host.world.try_borrow_mut().ok().filter(|_| host.caller.get() == Caller::Script)?;
            let entity = world.get(id)?;
            let is_allowed = is_position || entity.is_free() || entity.mode == Mode::Still;
            (is_allowed && host.budget.spend(WRITE_WORK).is_ok()).then(|| match is_position {
                true => world.set_position(id, vector),
                false => world.set_velocity(id, vector),
            })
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
