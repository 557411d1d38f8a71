//! A property that has parts, such as `entity.field`. Lua holds only the way to it, and reads and writes through that.

use crate::id::EntityId;
use mlua::ffi::{self, lua_State};
use mlua::{AnyUserData, Lua, Table};
use smallvec::SmallVec;
use std::ffi::c_int;

/// Tells a part from mlua's own userdata.
const TAG: c_int = 100;
/// A part is a row of words: the entity's id, the number of steps, and each step's length. Then come the steps' texts.
const WORD: usize = size_of::<u64>();
/// A longer path is left to the ordinary binding.
const MOST_STEPS: usize = 4;

pub type Path<'a> = SmallVec<[&'a str; MOST_STEPS]>;

pub fn set_metatable(lua: &Lua, metatable: Table) -> mlua::Result<()> {
    // SAFETY: this pops the one argument.
    unsafe { lua.exec_raw(metatable, |raw| ffi::lua_setuserdatametatable(raw, TAG)) }
}

/// # Safety
/// The call must be protected.
#[inline]
pub unsafe fn push(raw: *mut lua_State, id: EntityId, path: &[&str]) {
    let (words, texts) = (2 + path.len(), path.iter().map(|step| step.len()).sum::<usize>());
    // SAFETY: the userdata has room for the words and the texts, and Lua aligns it for a word.
    unsafe {
        let memory = ffi::lua_newuserdatataggedwithmetatable(raw, words * WORD + texts, TAG).cast::<u64>();
        memory.write(id.to_bits());
        memory.add(1).write(path.len() as u64);
        let mut text = memory.add(words).cast::<u8>();
        for (index, step) in path.iter().enumerate() {
            memory.add(2 + index).write(step.len() as u64);
            text.copy_from_nonoverlapping(step.as_ptr(), step.len());
            text = text.add(step.len());
        }
    }
}

/// The part at the bottom of the stack.
///
/// # Safety
/// The steps are only good while it stays there.
#[inline(always)]
unsafe fn first<'a>(raw: *mut lua_State) -> Option<(EntityId, impl ExactSizeIterator<Item = &'a str>)> {
    // SAFETY: only `push` makes userdata with this tag, and it wrote whole texts.
    unsafe {
        let memory = std::ptr::NonNull::new(ffi::lua_touserdatatagged(raw, 1, TAG))?.as_ptr().cast::<u64>();
        let count = memory.add(1).read() as usize;
        let mut text = memory.add(2 + count).cast::<u8>();
        let steps = (0..count).map(move |index| {
            let step = std::slice::from_raw_parts(text, memory.add(2 + index).read() as usize);
            text = text.add(step.len());
            str::from_utf8_unchecked(step)
        });
        Some((EntityId::from_bits(memory.read()), steps))
    }
}

/// Calls `visit` with the way to a key of the part at the bottom of the stack.
///
/// # Safety
/// The part must stay there meanwhile.
#[inline(always)]
pub unsafe fn with_path_to(
    raw: *mut lua_State,
    key: &str,
    visit: impl FnOnce(EntityId, &[&str]) -> Option<()>,
) -> Option<()> {
    // SAFETY: as above.
    let (id, steps) = unsafe { first(raw) }.filter(|(_, steps)| steps.len() < MOST_STEPS)?;
    let (mut path, count) = ([key; MOST_STEPS], steps.len());
    path.iter_mut().zip(steps).for_each(|(place, step)| *place = step);
    visit(id, &path[..=count])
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
                part = first(raw).map(|(id, steps)| Self { id, steps: steps.map(String::from).collect() });
                ffi::lua_settop(raw, 0);
            })?;
        }
        part.ok_or(mlua::Error::UserDataTypeMismatch)
    }

    pub fn path_to<'a>(&'a self, key: Option<&'a str>) -> Path<'a> {
        self.steps.iter().map(String::as_str).chain(key).collect()
    }
}
