//! File-level data is outside any snapshot, so it must not change: its tables are frozen and its locals watched.

use mlua::{Function, Lua, Table, ffi};
use std::collections::{BTreeMap, BTreeSet};

/// A file-level local that some function can reach.
pub struct Watched {
    pub function: Function,
    pub name: String,
    index: i32,
    value: mlua::Value,
}

/// A file's frozen tables. They are numbered alike wherever the file is loaded, so `state` can hold one by its number.
#[derive(Default)]
pub struct Constants {
    pub tables: Vec<Table>,
    numbers: BTreeMap<usize, u32>,
}

impl Constants {
    pub fn number_of(&self, address: usize) -> Option<u32> {
        self.numbers.get(&address).copied()
    }
}

/// Freezes every table that `root` can reach. Returns them, and the locals that `may_change` says are ever assigned.
pub fn freeze(
    lua: &Lua,
    root: &mlua::Value,
    chunk_name: &str,
    may_change: impl Fn(&str) -> bool,
) -> mlua::Result<(Constants, Vec<Watched>)> {
    let mut constants = Constants::default();
    let (mut waiting, mut seen, mut watched) = (vec![root.clone()], BTreeSet::new(), Vec::new());
    while let Some(value) = waiting.pop() {
        match &value {
            mlua::Value::Table(table) if !table.is_readonly() => {
                table.set_readonly(true);
                constants.numbers.insert(table.to_pointer().addr(), constants.tables.len() as u32);
                constants.tables.push(table.clone());
                waiting.extend(table.metatable().map(mlua::Value::Table));
                table.for_each(|key: mlua::Value, part: mlua::Value| {
                    waiting.extend([key, part].into_iter().filter(|value| value.is_table() || value.is_function()));
                    Ok(())
                })?;
            }
            mlua::Value::Function(function) if seen.insert(value.to_pointer().addr()) => {
                let info = function.info();
                if info.what == "C" || info.source.as_deref() == Some("=[plumb]") {
                    continue;
                }
                for index in 1..=i32::from(info.num_upvalues) {
                    let (value, name) = upvalue(lua, function, index)?;
                    waiting.push(value.clone());
                    if info.source.as_deref() != Some(chunk_name) || may_change(&name) {
                        watched.push(Watched { function: function.clone(), name, index, value });
                    }
                }
            }
            _ => {}
        }
    }
    Ok((constants, watched))
}

fn upvalue(lua: &Lua, function: &Function, index: i32) -> mlua::Result<(mlua::Value, String)> {
    // SAFETY: the function is at 1 and has that many upvalues. It is replaced by the value and its name.
    unsafe {
        lua.exec_raw(function, |state| {
            let name = ffi::lua_getupvalue(state, 1, index);
            ffi::lua_pushstring(state, name);
            ffi::lua_remove(state, 1);
        })
    }
}

impl Watched {
    /// Puts the local back if it has changed, and says whether it had.
    pub fn undo_change(&self, lua: &Lua) -> bool {
        let mut has_changed = false;
        let is_nan = self.value.as_number().is_some_and(f64::is_nan);
        // SAFETY: the function is at 1 and its old value at 2. The stack is left empty.
        let checked = unsafe {
            lua.exec_raw::<()>((&self.function, &self.value), |state| {
                ffi::lua_getupvalue(state, 1, self.index);
                has_changed = ffi::lua_rawequal(state, 2, 3) == 0 && !(is_nan && ffi::lua_rawequal(state, 3, 3) == 0);
                ffi::lua_settop(state, 2);
                ffi::lua_setupvalue(state, 1, self.index);
                ffi::lua_settop(state, 0);
            })
        };
        checked.is_ok() && has_changed
    }
}
