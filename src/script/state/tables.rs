//! `self.state` and `level.state` as tables: rebuilt when a turn first reaches them, and stored when it ends.

use super::data::Data;
use super::stored::{Encoder, Flaw};
use super::{Joint, Kept};
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::script::host::Host;
use crate::script::turn::Caller;
use crate::script::vm::handle::{handle, pointer};
use crate::script::vm::loading::load_into;
use mlua::ffi::{self, lua_State};
use mlua::{Lua, Table};
use std::collections::BTreeSet;
use std::ffi::c_int;
use std::sync::Arc;

/// The table that a script may change, or a read-only copy for anybody else.
pub fn state_of(host: &Host, lua: &Lua, id: EntityId) -> mlua::Result<Table> {
    let open: Option<Table> = host.turn.open_tables.raw_get(handle(id))?;
    match (open, host.caller() == Caller::Script) {
        (Some(table), true) => Ok(table),
        (Some(table), false) => host.vm.helpers().copy.call(table),
        (None, true) => open_state(host, lua, id),
        (None, false) => Ok(rebuild(host, lua, id, true)?.swap_remove(0).1),
    }
}

fn open_state(host: &Host, lua: &Lua, id: EntityId) -> mlua::Result<Table> {
    for (member, table) in rebuild(host, lua, id, false)? {
        host.turn.open_tables.raw_set(handle(member), table)?;
        host.turn.open.borrow_mut().push(member);
    }
    let bytes = host.state.borrow().get(id).map_or(0, |kept| kept.stored().size());
    host.turn.open_bytes.update(|open| open + bytes);
    host.turn.open_tables.raw_get(handle(id))
}

/// The state of `id`, and then of those that it shares tables with.
fn rebuild(host: &Host, lua: &Lua, id: EntityId, is_read_only: bool) -> mlua::Result<Vec<(EntityId, Table)>> {
    let state = host.state.borrow();
    let Some(kept) = state.get(id) else {
        let empty = lua.create_table()?;
        empty.set_readonly(is_read_only);
        return Ok(vec![(id, empty)]);
    };
    let constants = lua.create_table()?;
    for (path, number) in &kept.stored().constants {
        constants.raw_push(load_into(host, lua, &host.vm.modules(), path)?.constants.tables.get(*number as usize))?;
    }
    // SAFETY: the constants are at 1, and the value takes their place.
    let table: Table = unsafe {
        lua.exec_raw(constants, |raw| {
            kept.stored().push(raw, 1, is_read_only);
            ffi::lua_remove(raw, 1);
        })?
    };
    let Kept::Joint(joint) = kept else { return Ok(vec![(id, table)]) };
    let is_member = |member: EntityId| matches!(state.get(member), Some(Kept::Joint(own)) if Arc::ptr_eq(own, joint));
    let members = (1..).zip(&joint.members).filter(|(_, member)| is_member(**member));
    let mut all =
        members.map(|(place, member)| Ok((*member, table.raw_get(place)?))).collect::<mlua::Result<Vec<_>>>()?;
    all.sort_by_key(|(member, _)| *member != id);
    Ok(all)
}

/// `state_of` for a script, straight onto the stack. Returns false, with nothing pushed, for a state that needs more
/// than its own data to be rebuilt.
///
/// # Safety
/// Call from a C function, with the table of open states at the pseudo-index `open`.
pub unsafe fn push_state(host: &Host, raw: *mut lua_State, open: c_int, id: EntityId) -> bool {
    // SAFETY: a C function is protected, and has room for these few values.
    unsafe {
        if ffi::lua_rawgetp(raw, open, pointer(id)) != ffi::LUA_TNIL {
            return true;
        }
        ffi::lua_pop(raw, 1);
        match host.state.borrow().get(id) {
            None => ffi::lua_createtable(raw, 0, 0),
            Some(Kept::Own(stored)) if stored.constants.is_empty() => {
                host.turn.open_bytes.update(|open| open + stored.size());
                stored.push(raw, 0, false);
            }
            Some(_) => return false,
        }
        ffi::lua_pushvalue(raw, -1);
        ffi::lua_rawsetp(raw, open, pointer(id));
    }
    host.turn.open.borrow_mut().push(id);
    true
}

pub fn replace_state(host: &Host, lua: &Lua, id: EntityId, data: &Data) -> mlua::Result<()> {
    let table = match data {
        Data::Table(_) => data.to_lua(lua, false)?,
        Data::Nil => mlua::Value::Table(lua.create_table()?),
        _ => {
            let hint = "keep the value under a name, as in `self.state.count`";
            return Err(Problem::new("`state` is a table", hint).into());
        }
    };
    if host.turn.open_tables.raw_get::<mlua::Value>(handle(id))?.is_nil() {
        host.state.borrow_mut().remove(id);
        host.turn.open.borrow_mut().push(id);
    }
    host.turn.open_tables.raw_set(handle(id), table)
}

/// Opens the states that hold a file's constants, while that version of the file is still there to give them.
pub fn open_those_with_constants(host: &Host, lua: &Lua) {
    let state = host.state.borrow().clone();
    for (id, _) in state.iter().filter(|(_, kept)| !kept.stored().constants.is_empty()) {
        host.turn.as_caller(Caller::Script, || state_of(host, lua, id)).ok();
    }
}

/// Stores the open states and lets their tables go. Returns what was not plain data, and so was left out.
pub fn close_states(host: &Host, lua: &Lua) -> Vec<(EntityId, Flaw)> {
    let (mut open, mut state) = (host.turn.open.borrow_mut(), host.state.borrow_mut());
    let mut world = host.world.borrow_mut();
    for id in world.scripted.take_despawned() {
        state.remove(id);
    }
    let mut flaws = Vec::new();
    if open.is_empty() {
        return flaws;
    }
    let (encoder, modules) = (&mut *host.turn.encoder.borrow_mut(), host.vm.modules());
    let constants = |address| {
        let loaded = modules.loaded.borrow();
        loaded
            .iter()
            .find_map(|(path, module)| module.constants.number_of(address).map(|number| (path.clone(), number)))
    };
    open.sort_unstable();
    encoder.begin_turn();
    let close = |raw| {
        let mut joined = BTreeSet::new();
        for (number, &id) in (0..).zip(open.iter()).filter(|(_, id)| id.serial == 0 || world.get(**id).is_some()) {
            encoder.kept = state.bytes().saturating_sub(host.turn.open_bytes.get());
            // SAFETY: the open tables are at 1, and stay alive there until all are stored.
            unsafe {
                ffi::lua_rawgetp(raw, 1, pointer(id));
                encoder.store(raw, number, &constants);
                ffi::lua_pop(raw, 1);
            }
            flaws.extend(encoder.flaw.take().map(|flaw| (id, flaw)));
            if encoder.shares_with.is_empty() {
                state.update(id, &encoder.stored);
            } else {
                joined.extend(encoder.shares_with.iter().map(|other| open[*other as usize]).chain([id]));
            }
        }
        if !joined.is_empty() {
            // SAFETY: as above.
            let joint = unsafe { store_jointly(raw, encoder, joined.into_iter().collect(), &constants) };
            for member in &joint.members {
                state.insert(*member, Kept::Joint(joint.clone()));
            }
        }
        // SAFETY: as above. The stack is left empty.
        unsafe {
            for id in open.iter() {
                ffi::lua_pushnil(raw);
                ffi::lua_rawsetp(raw, 1, pointer(*id));
            }
            ffi::lua_settop(raw, 0);
        }
    };
    // Storing takes next to none of Lua's memory, but a script may have left it none at all.
    lua.set_memory_limit(0).ok();
    // SAFETY: see within.
    unsafe { lua.exec_raw::<()>(&host.turn.open_tables, close) }.expect("storing raises no error");
    lua.set_memory_limit(crate::script::vm::budget::HARD_MEMORY).ok();
    open.clear();
    host.turn.open_bytes.set(0);
    flaws
}

/// # Safety
/// The open tables must be at 1.
unsafe fn store_jointly(
    raw: *mut lua_State,
    encoder: &mut Encoder,
    members: Vec<EntityId>,
    constants: super::stored::FindConstant,
) -> Arc<Joint> {
    // SAFETY: the list is on top while it is filled and stored.
    unsafe {
        ffi::lua_createtable(raw, members.len() as c_int, 0);
        for (place, member) in (1..).zip(&members) {
            ffi::lua_rawgetp(raw, 1, pointer(*member));
            ffi::lua_rawseti_(raw, -2, place);
        }
        encoder.store_list(raw, constants);
    }
    Arc::new(Joint { members, stored: encoder.stored.clone(), hash: Default::default() })
}
