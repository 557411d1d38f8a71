//! Tasks: functions that wait. `lua_text::waits` has rewritten each to call the `natives`, and between ticks all that is
//! left of one is its frame in `state::tasks`. This file ends waits, and runs the tasks that are then ready.

mod describe;
pub mod lints;
mod migrate;
pub mod natives;

pub use describe::{TaskInfo, describe, tables_in_locals, waiting_at, waiting_of};
pub use migrate::{load_files, migrate};

use super::calls::{call, call_nested};
use super::host::Host;
use super::observer::{Happening, Scope};
use super::state::data::Data;
use super::state::table::Item;
use super::state::tasks::{Job, Local, Locals, Wait};
use super::state::view::push_item;
use super::vm::TaskCode;
use super::vm::frozen::Constant;
use super::vm::stack::{self, Slot, Stack, Tag};
use crate::id::{EntityId, TaskId};
use crate::level::Text;
use crate::world::components::overrides::{self, Holder};
use crate::world::components::{activities, timers};
use smallvec::SmallVec;

/// A task whose function is on Lua's stack.
pub struct Running {
    pub id: TaskId,
    owner: EntityId,
    /// How deep Lua's stack is at its function.
    depth: i32,
    /// Whether this is its first run, so that an error leaves nothing to try again.
    is_new: bool,
    /// What it is about to wait for, and what its last wait gave.
    waits: SmallVec<[Wait; 1]>,
    is_any: bool,
    given: Locals,
}

fn push_all(host: &Host, stack: Stack, values: &[Local]) -> i32 {
    stack.reserve(values.len() + 4);
    for value in values {
        match value {
            Local::Nil => stack.push(Slot::Nil),
            Local::Item(item) => push_item(host, stack, item),
            Local::Part(bytes) => stack.push(Slot::Object(Tag::Part, bytes)),
        }
    }
    values.len() as i32
}

/// For the single values that the engine gives.
pub fn locals_of(values: &[Data]) -> Locals {
    let item = |value: &Data| match value {
        Data::Bool(flag) => Some(Item::Bool(*flag)),
        Data::Number(number) => Some(Item::Number(*number)),
        Data::Text(text) => Some(Item::Text(text.as_bytes().into())),
        Data::Vector(vector) => Some(Item::Vector(*vector)),
        Data::Entity(id) => Some(Item::Entity(*id)),
        Data::Nil | Data::Bytes(_) | Data::Table(_) => None,
    };
    values.iter().map(|value| item(value).map_or(Local::Nil, Local::Item)).collect()
}

/// A task for something that the world has begun to do. With `None` there was nothing to do, and it has ended.
pub fn begin_activity(host: &Host, owner: EntityId, activity: Option<Text>) -> TaskId {
    let id = host.state.borrow_mut().tasks.add(owner, Job::Activity(activity.clone().unwrap_or_default()));
    match activity {
        Some(name) => host.world.borrow_mut().activities.begin(owner, name, id),
        None => end(host, id, Locals::new()),
    }
    id
}

/// Those that wait for one of an entity's events, in order. While the game stands still, only the level's hear it.
pub fn listeners(host: &Host, id: EntityId, event: &str) -> SmallVec<[TaskId; 2]> {
    let tasks = &host.state.borrow().tasks;
    if tasks.listeners.is_empty() {
        return SmallVec::new();
    }
    let hears = |task| !host.turn.is_still.get() || tasks.get(task).is_some_and(|it| it.owner == EntityId::LEVEL);
    tasks.listening_to(id).filter(|(own, task)| ***own == *event && hears(*task)).map(|(_, task)| task).collect()
}

/// Ends those tasks' waits for an event, and runs them.
pub fn hear(host: &Host, listeners: &[TaskId], id: EntityId, event: &str, given: &Locals) {
    for task in listeners {
        if end_wait(host, *task, |wait| matches!(wait, Wait::Event(own, name) if *own == id && **name == *event), given)
        {
            let ready = host.state.borrow_mut().tasks.ready.pop();
            if !run(host, *task) {
                host.state.borrow_mut().tasks.ready.extend(ready);
            }
        }
    }
}

pub fn wake(host: &Host, task: TaskId, timer: timers::Slot) {
    end_wait(host, task, |wait| matches!(wait, Wait::Time(_, own) if own.1 == timer.1), &Locals::new());
}

/// Makes a task ready, if one of its waits `has_ended`. Returns whether it did.
fn end_wait(host: &Host, id: TaskId, has_ended: impl Fn(&Wait) -> bool, given: &Locals) -> bool {
    let mut state = host.state.borrow_mut();
    let tasks = &mut state.tasks;
    let Some(frame) = tasks.frame_mut(id) else { return false };
    let Some(place) = frame.waits.iter().position(has_ended) else { return false };
    frame.given = with_place(frame.is_any.then_some(place), given);
    let (order, mut waits) = (frame.order, std::mem::take(&mut frame.waits));
    // A timer that has fired is gone.
    if matches!(waits[place], Wait::Time(..)) {
        waits.remove(place);
    }
    tasks.ready.push((order, id));
    stop_waiting(host, tasks, id, order, waits);
    drop(state);
    host.observe(|| Happening::WaitEnds(id));
    true
}

fn with_place(place: Option<usize>, given: &Locals) -> Locals {
    place.map(|place| Local::Item(Item::Number(place as f64 + 1.0))).into_iter().chain(given.iter().cloned()).collect()
}

fn stop_waiting(
    host: &Host,
    tasks: &mut super::state::tasks::Tasks,
    id: TaskId,
    order: u64,
    waits: SmallVec<[Wait; 1]>,
) {
    for wait in waits {
        match wait {
            Wait::Time(_, timer) => host.world.borrow_mut().timers.cancel_waking(timer),
            Wait::Event(target, event) => _ = tasks.listeners.remove(&(target, event, order, id)),
        }
    }
}

/// Ends each wait for anything of an entity that has gone, or for a task that has ended.
fn release_listeners(host: &Host, id: EntityId, given: &Locals) {
    let waiting: Vec<TaskId> = host.state.borrow().tasks.listening_to(id).map(|(_, task)| task).collect();
    for task in waiting {
        end_wait(host, task, |wait| matches!(wait, Wait::Event(own, _) if *own == id), given);
    }
}

/// Ends a task, however that has come about.
fn end(host: &Host, id: TaskId, results: Locals) {
    let Some(task) = host.state.borrow_mut().tasks.end(id, &results) else { return };
    let _scope =
        if let Job::Activity(name) = &task.job { Some(host.scope(|| Scope::ActivityEnds(name.clone()))) } else { None };
    match task.job {
        Job::Script(frame) => {
            stop_waiting(host, &mut host.state.borrow_mut().tasks, id, frame.order, frame.waits);
            if frame.has_overrides {
                overrides::lift(&mut host.world.borrow_mut(), Holder::Task(id));
            }
        }
        Job::Activity(name) => activities::cancel(&mut host.world.borrow_mut(), task.owner, &name, id),
        Job::Ended(_) => {}
    }
    release_listeners(host, id.0, &results);
}

/// Ends a task, and the one that it is sitting out.
pub fn cancel(host: &Host, id: TaskId) {
    let mut next = Some(id);
    while let Some(id) = next {
        next = host.state.borrow().tasks.frame(id).and_then(|frame| match &frame.waits[..] {
            [Wait::Event(inner, _)] if !frame.is_any => TaskId::of(*inner),
            _ => None,
        });
        end(host, id, Locals::new());
    }
}

/// Cancels each of an entity's tasks that `is_chosen` by the name of its function, but the one that is running.
pub fn cancel_those_of(host: &Host, owner: EntityId, is_chosen: impl Fn(&Constant) -> bool) {
    let (state, caller) = (host.state.borrow(), innermost(host));
    let is_it =
        |id: &TaskId| Some(*id) != caller && state.tasks.frame(*id).is_some_and(|frame| is_chosen(&frame.function));
    let chosen: Vec<TaskId> = state.tasks.of(owner).filter(is_it).collect();
    drop(state);
    for id in chosen {
        cancel(host, id);
    }
}

/// Ends the tasks of an entity that has despawned, and the waits for its events.
pub fn forget_entity(host: &Host, id: EntityId) {
    let owned: Vec<TaskId> = host.state.borrow().tasks.of(id).collect();
    for task in owned {
        cancel(host, task);
    }
    release_listeners(host, id, &Locals::new());
}

/// The task that is running, unless the engine has called a script since.
pub fn innermost(host: &Host) -> Option<TaskId> {
    host.turn.running.borrow().get(host.turn.callback.get().tasks_below..)?.last().map(|running| running.id)
}

/// The task whose function is that deep in Lua's stack.
pub fn running_at(host: &Host, depth: i32) -> Option<TaskId> {
    host.turn.running.borrow().iter().rfind(|running| running.depth == depth).map(|running| running.id)
}

pub fn is_running(host: &Host, id: TaskId) -> bool {
    host.state.borrow().tasks.is_running(id)
}

/// Drops the tasks that an error has unwound, leaving `count`. One that had waited before may be tried again from there.
pub fn unwind(host: &Host, count: usize) {
    let unwound = {
        let running = &mut *host.turn.running.borrow_mut();
        running.split_off(count.min(running.len()))
    };
    for running in unwound.into_iter().filter(|it| it.is_new) {
        end(host, running.id, Locals::new());
    }
}

/// Runs every task whose wait has ended, and those that they set free, in order.
#[inline]
pub fn run_ready(host: &Host) {
    if !host.state.borrow().tasks.ready.is_empty() || !host.world.borrow().activities.ended.is_empty() {
        run_all_ready(host);
    }
}

fn run_all_ready(host: &Host) {
    let mut held = Vec::new();
    loop {
        let ended = std::mem::take(&mut host.world.borrow_mut().activities.ended);
        for (id, results) in ended {
            let data =
                |value| super::properties::convert::to_data(&host.world.borrow(), EntityId::LEVEL, value, &String::new);
            end(host, id, locals_of(&results.iter().map(data).collect::<Vec<_>>()));
        }
        let mut ready = std::mem::take(&mut host.state.borrow_mut().tasks.ready);
        if ready.is_empty() {
            break;
        }
        ready.sort_unstable();
        held.extend(ready.into_iter().filter(|(_, id)| !run(host, *id)));
    }
    host.state.borrow_mut().tasks.ready = held;
}

/// Takes a ready task on from its wait. Returns false if it must stay ready: its script has failed, or it stands still.
fn run(host: &Host, id: TaskId) -> bool {
    let state = host.state.borrow();
    let Some((task, frame)) = state.tasks.get(id).zip(state.tasks.frame(id)) else { return true };
    let (owner, function) = (task.owner, frame.function.clone());
    let arguments = if frame.wait == 0 { frame.arguments.clone() } else { None };
    drop(state);
    let Some(found) = code_of(host, &function) else { return false };
    let (module, function) = &*found;
    if !host.is_active(owner) || (host.turn.is_still.get() && owner != EntityId::LEVEL) {
        return false;
    }
    // After a save, a task may start again with a function that no longer waits.
    let waits = arguments.is_none() || module.task_functions(&mlua::Value::Function(function.clone())).next().is_some();
    let _scope = host.scope(|| Scope::Task(id));
    host.turn.resuming.set(waits.then_some(id));
    let has_run = match arguments {
        None => call::<()>(host, owner, module, function, ()),
        Some(arguments) => call::<()>(host, owner, module, function, Arguments(host, arguments)),
    };
    host.turn.resuming.set(None);
    if !waits && has_run.is_some() {
        end(host, id, Locals::new());
    }
    has_run.is_some()
}

fn code_of(host: &Host, function: &Constant) -> Option<TaskCode> {
    let address = std::sync::Arc::as_ptr(function).addr();
    if let Some((_, known)) = host.vm.functions.borrow().get(&address) {
        return Some(known.clone());
    }
    let value = host.constant(&host.vm.lua.upgrade(), function).ok()?;
    let code = TaskCode::new((host.vm.modules().get(&function.path)?, value.as_function()?.clone()));
    host.vm.functions.borrow_mut().insert(address, (function.clone(), code.clone()));
    Some(code)
}

struct Arguments<'a>(&'a Host, Locals);

impl mlua::IntoLuaMulti for Arguments<'_> {
    fn into_lua_multi(self, lua: &mlua::Lua) -> mlua::Result<mlua::MultiValue> {
        stack::run(lua, (), |stack| {
            push_all(self.0, stack, &self.1);
            Ok(())
        })
    }
}

/// Sends an event of the game's own: calls `on_NAME` in each of the entity's scripts, and ends the waits for it.
pub fn emit(host: &Host, lua: &mlua::Lua, id: EntityId, event: &str, values: mlua::MultiValue) -> mlua::Result<()> {
    let (waiting, mut given) = (listeners(host, id, event), Locals::new());
    if !waiting.is_empty() {
        let name = |place: usize| format!("value {} of the event", place + 1);
        stack::run::<()>(lua, values.clone(), |stack| {
            Ok(natives::locals_from(host, stack, 1, id, name).map(|it| given = it)?)
        })?;
    }
    let _scope = host.scope(|| Scope::Emit(id, event.into()));
    for module in host.modules_of(id) {
        if let Ok(function) = module.table.get::<mlua::Function>(format!("on_{event}"))
            && host.is_active(id)
        {
            call_nested::<()>(host, Some(id), &function, (super::vm::handle::handle(id), values.clone()))?;
        }
    }
    hear(host, &waiting, id, event, &given);
    Ok(())
}
