//! A script's or a test's write to a property.

use super::convert::{self, data_of};
use super::explain;
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::level::Value;
use crate::script::acts::act;
use crate::script::calls::start_waiting;
use crate::script::host::Host;
use crate::script::observer::Happening;
use crate::script::state::data::Data;
use crate::script::state::view::{Root, set_root};
use crate::script::turn::{Act, Caller};
use crate::script::vm::loading::load_scripts;
use crate::script::vm::stack::{self, Slot, Stack};
use mlua::Lua;

/// What a write counts for in the budget.
const WRITE_WORK: u64 = 10;

/// Writes the third value on the stack. A test's write comes here again, as an act of the journal.
#[inline]
pub(super) fn assign(host: &Host, stack: Stack, id: EntityId, path: &[&str]) -> mlua::Result<()> {
    host.budget.spend(WRITE_WORK)?;
    if host.caller() != Caller::Script {
        return assign_from_outside(host, stack, id, path);
    }
    let mut value = match stack.get(3) {
        _ if matches!(path, ["state"]) => return set_root(host, stack, Root::State(id), 3),
        _ if matches!(path, ["saved"]) && id == EntityId::LEVEL => return set_root(host, stack, Root::Saved, 3),
        Slot::Number(number) => Value::Number(number),
        Slot::Vector(triple) => Value::Triple(triple),
        Slot::Bool(flag) => Value::Bool(flag),
        _ => Value::None,
    };
    if !host.world.borrow().plainly_takes(id, path, &value) {
        stack.with_lua(&[3], |lua, given| checked(host, lua, id, path, &given).map(|checked| value = checked));
    }
    host.world.borrow_mut().write(id, path, &value)?;
    host.observe(|| Happening::Wrote);
    start_waiting(host);
    Ok(())
}

/// Checks a value as a level file's would be.
fn checked(host: &Host, lua: &Lua, id: EntityId, path: &[&str], given: &mlua::Value) -> mlua::Result<Value> {
    let kind = host.world()?.kind_of(id, path);
    let kind = kind.map_err(|problem| explain(host, id, path, problem, true))?;
    // Finding the running file takes longer than all the rest.
    let folder = if kind.can_name_a_file() { host.folder(lua) } else { String::new() };
    let value = convert::to_value(&data_of(host, lua, given)?, kind, path[path.len() - 1], &folder)?;
    kind.require_keys(&value)?;
    if path == ["script"] {
        load_scripts(host, lua, &value)?;
    }
    Ok(value)
}

#[cold]
fn assign_from_outside(host: &Host, stack: Stack, target: EntityId, path: &[&str]) -> mlua::Result<()> {
    drop(host.world_mut()?);
    if path == ["state"] {
        return Err(Problem::new("a test only reads `state`", "change it through the script, with `send`").into());
    }
    let path = path.iter().map(|step| step.to_string()).collect();
    stack.with_lua(&[3], |lua, value| {
        act(host, lua, Act::Write { target, path, value: data_of(host, lua, &value)?, folder: host.folder(lua) })
    });
    Ok(())
}

pub fn write_data(host: &Host, lua: &Lua, id: EntityId, path: &[&str], data: &Data) -> mlua::Result<()> {
    stack::run(lua, (mlua::Nil, mlua::Nil, data.to_lua(lua, false)?), |stack| assign(host, stack, id, path))
}
