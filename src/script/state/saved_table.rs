//! `level.saved` while a turn uses it: a Lua table.

use super::data::Data;
use super::saved::{KEY, Saved};
use crate::diagnostic::Problem;
use crate::script::host::Host;
use crate::script::turn::Caller;
use mlua::{Lua, Table};

/// The table that a script may change, or a read-only copy for anybody else.
pub fn saved_table(host: &Host, lua: &Lua) -> mlua::Result<mlua::Value> {
    let (open, is_script): (Option<Table>, _) = (host.turn.open_tables.raw_get(KEY)?, host.caller() == Caller::Script);
    match open {
        Some(table) if is_script => Ok(mlua::Value::Table(table)),
        Some(table) => host.vm.helpers().copy.call(table),
        None => {
            let table = host.state.borrow().saved.data().to_lua(lua, !is_script)?;
            if is_script {
                host.turn.open_tables.raw_set(KEY, &table)?;
                host.turn.has_opened_saved.set(true);
            }
            Ok(table)
        }
    }
}

pub fn replace_saved(host: &Host, saved: Saved) -> mlua::Result<()> {
    host.state.borrow_mut().saved = saved;
    host.turn.has_opened_saved.set(false);
    host.turn.open_tables.raw_set(KEY, mlua::Nil)
}

/// Stores the table, if this turn has used it. One that a file could not hold leaves what was saved as it was.
pub fn close_saved(host: &Host) -> Result<(), Problem> {
    if !host.turn.has_opened_saved.get() {
        return Ok(());
    }
    let old = host.state.borrow().saved.clone();
    let no_parts =
        |_: &_| Err(Problem::new("a live part of an entity is not plain data", "save its values one by one").into());
    let table = host.turn.open_tables.raw_get(KEY).unwrap_or_default();
    let new = match Data::from_lua(&table, &no_parts) {
        Ok(_) if has_raw_bytes(&table) => {
            let hint = "keep bytes as a list of numbers";
            Err(Problem::new("`saved` cannot be kept: it holds text that is not UTF-8", hint).about(KEY))
        }
        Ok((data, _)) if data == *old.data() => Ok(old.clone()),
        Ok((data, _)) => Saved::new(data),
        Err(error) => {
            let Problem { message, hint, .. } = error.downcast_ref::<Problem>().cloned().unwrap_or_default();
            Err(Problem::new(format!("`saved` cannot be kept: {message}"), hint.replace(" entities,", "")).about(KEY))
        }
    };
    replace_saved(host, new.clone().unwrap_or(old)).ok();
    new.map(drop)
}

/// Only for a value that is known to have an end.
fn has_raw_bytes(value: &mlua::Value) -> bool {
    match value {
        mlua::Value::String(text) => text.to_str().is_err(),
        mlua::Value::Table(table) => table.pairs().flatten().any(|(key, it)| has_raw_bytes(&key) || has_raw_bytes(&it)),
        _ => false,
    }
}
