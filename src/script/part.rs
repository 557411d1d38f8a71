//! A property that has parts, such as `entity.field`. Lua holds only the way to it, and reads and writes through that.

use crate::id::EntityId;
use mlua::ffi::{self, lua_State};
use mlua::{AnyUserData, Lua, Table};
use smallvec::SmallVec;
use std::ffi::c_int;

/// Tells a part from mlua's own userdata.
const TAG: c_int = 100;
/// Ends each step. No UTF-8 text has this byte.
const END: u8 = 0xff;

pub type Path<'a> = SmallVec<[&'a str; 4]>;

pub fn set_metatable(lua: &Lua, metatable: Table) -> mlua::Result<()> {
    // SAFETY: this pops the one argument.
    unsafe { lua.exec_raw(metatable, |raw| ffi::lua_setuserdatametatable(raw, TAG)) }
}

/// # Safety
/// The call must be protected.
pub unsafe fn push(raw: *mut lua_State, id: EntityId, path: &[&str]) {
    let mut bytes: SmallVec<[u8; 64]> = SmallVec::from_slice(&id.to_bits().to_ne_bytes());
    for step in path {
        bytes.extend_from_slice(step.as_bytes());
        bytes.push(END);
    }
    // SAFETY: the userdata is as long as the bytes.
    unsafe {
        let memory = ffi::lua_newuserdatataggedwithmetatable(raw, bytes.len(), TAG);
        memory.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
    }
}

/// # Safety
/// The path is only good while the value stays on the stack.
pub unsafe fn at<'a>(raw: *mut lua_State, index: c_int) -> Option<(EntityId, Path<'a>)> {
    // SAFETY: only `push` makes userdata with this tag, and it wrote whole texts.
    unsafe {
        let memory = std::ptr::NonNull::new(ffi::lua_touserdatatagged(raw, index, TAG))?;
        let bytes = std::slice::from_raw_parts(memory.as_ptr().cast::<u8>(), ffi::lua_objlen(raw, index));
        let (id, steps) = bytes.split_first_chunk()?;
        let steps = steps[..steps.len() - 1].split(|byte| *byte == END);
        Some((
            EntityId::from_bits(u64::from_ne_bytes(*id)),
            steps.map(|it| std::str::from_utf8_unchecked(it)).collect(),
        ))
    }
}

pub struct Part {
    pub id: EntityId,
    steps: Vec<String>,
}

impl Part {
    pub fn create(lua: &Lua, id: EntityId, path: &[&str]) -> mlua::Result<mlua::Value> {
        // SAFETY: the part is the one result.
        unsafe { lua.exec_raw((), |raw| push(raw, id, path)) }
    }

    pub fn of(lua: &Lua, value: &AnyUserData) -> mlua::Result<Self> {
        let mut part = None;
        // SAFETY: the steps are copied before the value is popped.
        unsafe {
            lua.exec_raw::<()>(value, |raw| {
                part = at(raw, 1).map(|(id, path)| Self { id, steps: path.into_iter().map(String::from).collect() });
                ffi::lua_settop(raw, 0);
            })?;
        }
        part.ok_or(mlua::Error::UserDataTypeMismatch)
    }

    pub fn path_to<'a>(&'a self, key: Option<&'a str>) -> Path<'a> {
        self.steps.iter().map(String::as_str).chain(key).collect()
    }
}
