//! A test's writes and calls. A test runs once, so they are kept in a form that the journal can do again.

use super::api;
use super::finish::finish_turn;
use super::host::Host;
use super::observer::Scope;
use super::properties::convert::data_of;
use super::properties::write::write_data;
use super::turn::{Act, Caller};
use crate::id::EntityId;
use mlua::{Lua, MultiValue};

/// Does a test's change and keeps it for the journal.
pub fn act(host: &Host, lua: &Lua, act: Act) -> mlua::Result<mlua::MultiValue> {
    let _scope = host.scope(|| Scope::Test);
    let result = host.turn.as_caller(Caller::Script, || {
        let result = perform(host, lua, &act);
        finish_turn(host, lua);
        result
    });
    host.outbox.acts.borrow_mut().push(act);
    result
}

pub fn perform(host: &Host, lua: &Lua, act: &Act) -> mlua::Result<mlua::MultiValue> {
    let (Act::Write { folder, .. } | Act::Call { folder, .. }) = act;
    host.turn.act_folder.replace(Some(folder.clone()));
    let result = match act {
        Act::Write { path, .. } if path.is_empty() => Ok(mlua::MultiValue::new()),
        Act::Write { target, path, value, .. } => {
            write_data(host, lua, *target, &path.iter().map(String::as_str).collect::<Vec<_>>(), value)
                .map(|()| mlua::MultiValue::new())
        }
        Act::Call { target, method, arguments, .. } => api::call_with_data(lua, host, *target, method, arguments),
    };
    host.turn.act_folder.take();
    result
}

pub fn call_from_test(
    lua: &Lua,
    host: &Host,
    target: EntityId,
    method: &str,
    arguments: &MultiValue,
) -> mlua::Result<MultiValue> {
    let arguments = arguments.iter().map(|argument| data_of(host, lua, argument)).collect::<mlua::Result<_>>()?;
    let results = act(host, lua, Act::Call { target, method: method.into(), arguments, folder: host.folder(lua) })?;
    // Copies, so that the test holds nothing of a script's state.
    results.iter().map(|result| data_of(host, lua, result)?.to_lua(lua, false)).collect()
}
