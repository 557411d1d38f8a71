//! A script's write to a property.

use super::convert;
use crate::id::EntityId;
use crate::level::Value;
use crate::script::calls::start_waiting;
use crate::script::host::Host;
use crate::script::state::data::Data;
use crate::script::state::saved::Saved;
use crate::script::state::saved_table::replace_saved;
use crate::script::state::tables::replace_state;
use crate::script::vm::loading::load_script;
use mlua::Lua;

/// What a write counts for in the budget.
pub const WRITE_WORK: u64 = 10;

pub fn write_data(host: &Host, lua: &Lua, id: EntityId, path: &[&str], data: &Data) -> mlua::Result<()> {
    drop(host.world_mut()?);
    let name = path[path.len() - 1];
    if path == ["state"] {
        return replace_state(host, lua, id, data);
    }
    if path == ["saved"] {
        return replace_saved(host, Saved::new(data.clone())?);
    }
    let kind = host.world()?.kind_of(id, path).map_err(|problem| problem.about(name))?;
    // Finding the running file takes longer than all the rest.
    let folder = if kind.can_name_a_file() { host.folder(lua) } else { String::new() };
    let value = convert::to_value(data, kind, name, &folder)?;
    kind.require_keys(&value)?;
    if let (["script"], Value::File(file)) = (path, &value) {
        load_script(host, lua, file)?;
    }
    host.world_mut()?.write(id, path, &value)?;
    start_waiting(host);
    Ok(())
}
