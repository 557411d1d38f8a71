//! The methods of entities and of the level. Each is described once, for the binding, the editor and the reference.

mod art;
mod call;
mod entity;
mod game;
mod journey;
mod level;
mod messages;
mod screen;
mod tasks;
mod turning;

pub use art::sounds_heard;
pub use call::Method;
pub use journey::{SIGHT_OPTIONS, WALK_OPTIONS};
pub use level::QUERY_OPTIONS;
pub use screen::{MENU_OPTIONS, TEXT_OPTIONS};
pub use turning::vector_turning;

use super::host::Host;
use super::observer::Happening;
use super::state::data::Data;
use crate::diagnostic::Problem;
use crate::id::EntityId;
use call::Call;
use mlua::{Lua, MultiValue};

pub type Methods = &'static [&'static [Method]];
pub static ENTITY: Methods = &[
    entity::METHODS,
    journey::METHODS,
    art::ENTITY_METHODS,
    game::METHODS,
    messages::METHODS,
    turning::METHODS,
    tasks::METHODS,
    tasks::ENTITY_METHODS,
];
pub static LEVEL: Methods = &[
    level::METHODS,
    screen::METHODS,
    art::LEVEL_METHODS,
    game::LEVEL_METHODS,
    game::METHODS,
    messages::METHODS,
    tasks::METHODS,
];
pub static TASK: Methods = &[tasks::TASK_METHODS];

/// 0 for an entity, 1 for the level and 2 for a task.
#[inline]
pub fn kind_of(id: EntityId) -> usize {
    if crate::id::TaskId::of(id).is_some() { 2 } else { usize::from(id == EntityId::LEVEL) }
}

pub fn methods_of(id: EntityId) -> impl Iterator<Item = &'static Method> {
    [ENTITY, LEVEL, TASK][kind_of(id)].iter().flat_map(|list| list.iter())
}

pub fn run(lua: &Lua, host: &Host, id: EntityId, method: &Method, arguments: &MultiValue) -> mlua::Result<MultiValue> {
    let results = (method.run)(&Call { lua, host, id, method, arguments });
    if method.changes && results.is_ok() {
        let text = || Some(arguments.iter().find_map(mlua::Value::as_string)?.to_string_lossy().into());
        host.observe(|| Happening::Called { id, method: method.name, text: text() });
    }
    results
}

pub fn call_with_data(
    lua: &Lua,
    host: &Host,
    id: EntityId,
    name: &str,
    arguments: &[Data],
) -> mlua::Result<MultiValue> {
    let method = methods_of(id).find(|method| method.name == name);
    let method =
        method.ok_or_else(|| Problem::new(format!("there is no method `{name}`"), "it may come from a newer Plumb"))?;
    let arguments = arguments.iter().map(|argument| argument.to_lua(lua, false)).collect::<mlua::Result<_>>()?;
    run(lua, host, id, method, &arguments)
}
