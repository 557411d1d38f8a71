//! Tasks in a designer's words.

use crate::diagnostic::Span;
use crate::id::{EntityId, TaskId};
use crate::script::host::Host;
use crate::script::properties::convert::data_of;
use crate::script::state::table::{Item, TableId};
use crate::script::state::tasks::{Job, Local, Wait};
use crate::script::turn::Caller;
use crate::script::vm::stack;
use mlua::Lua;

pub struct TaskInfo {
    pub id: TaskId,
    /// Its function's.
    pub name: String,
    /// The wait that it is at.
    pub span: Option<Span>,
    pub waits_for: String,
    /// Each name, and its value as text.
    pub locals: Vec<(String, String)>,
}

/// `None` for what is not a script's running task.
pub fn describe(host: &Host, lua: &Lua, id: TaskId) -> Option<TaskInfo> {
    let frame = host.state.borrow().tasks.frame(id)?.clone();
    let module = host.vm.modules().get(&frame.function.path);
    let wait = module.as_ref().and_then(|module| module.wait(frame.wait));
    let show = |value: &Local| {
        if let Local::Item(Item::Constant(constant)) = value {
            return constant.name.trim_start_matches('.').to_owned();
        }
        let copy = || {
            let push = |stack: stack::Stack| Ok(_ = super::push_all(host, stack, std::slice::from_ref(value)));
            data_of(host, lua, &stack::run(lua, (), push)?)
        };
        let data = host.budget.unmetered(|| host.turn.as_caller(Caller::Preview, copy));
        data.map_or("(too deep to show)".into(), |data| data.show(&|id| host.world.borrow().label(id)))
    };
    let locals = wait
        .into_iter()
        .flat_map(|wait| &wait.locals)
        .zip(&frame.locals)
        .filter(|(local, _)| local.is_own && local.name != "self");
    let waits: Vec<String> = frame.waits.iter().map(|wait| words(host, wait)).collect();
    Some(TaskInfo {
        id,
        name: frame.function.name.trim_start_matches('.').into(),
        span: module.as_ref().zip(wait).map(|(module, wait)| module.source.span(wait.range.clone())),
        waits_for: if waits.is_empty() { "its turn".into() } else { waits.join(", or ") },
        locals: locals.map(|(local, value)| (local.name.clone(), show(value))).collect(),
    })
}

/// Each of an entity's tasks that is at a wait, oldest first.
pub fn waiting_of(host: &Host, owner: EntityId) -> Vec<TaskInfo> {
    let is_waiting = |id: &TaskId| host.turn.running.borrow().iter().all(|running| running.id != *id);
    let ids: Vec<TaskId> = host.state.borrow().tasks.of(owner).filter(is_waiting).collect();
    ids.into_iter().filter_map(|id| describe(host, &host.vm.lua.upgrade(), id)).collect()
}

/// Whose a task is, and the file and the line of its wait.
pub fn waiting_at(host: &Host, id: TaskId) -> Option<(EntityId, (crate::level::Text, usize))> {
    let tasks = &host.state.borrow().tasks;
    let (owner, frame) = (tasks.get(id)?.owner, tasks.frame(id)?);
    let line = host.vm.modules().get(&frame.function.path)?.wait(frame.wait)?.line;
    Some((owner, (frame.function.path.as_str().into(), line)))
}

fn words(host: &Host, wait: &Wait) -> String {
    let (world, state) = (host.world.borrow(), host.state.borrow());
    match wait {
        Wait::Time(_, timer) => match world.timers.seconds_left(*timer, world.time()) {
            left if left > 0.0 => format!("{left:.1} s more"),
            _ => "the next tick".into(),
        },
        Wait::Event(id, event) => match TaskId::of(*id).and_then(|task| state.tasks.get(task)).map(|task| &task.job) {
            Some(Job::Script(frame)) => format!("the task `{}`", frame.function.name.trim_start_matches('.')),
            Some(Job::Activity(name)) => name.to_string(),
            _ => format!("`{event}` of {}", world.label(*id)),
        },
    }
}

/// Each table that a task's local holds, with the local's name and whose task it is.
pub fn tables_in_locals(host: &Host) -> Vec<(TableId, String, EntityId)> {
    let (tasks, mut found) = (&host.state.borrow().tasks, Vec::new());
    for (id, task) in tasks.iter() {
        let Some((frame, module)) =
            tasks.frame(id).and_then(|it| Some((it, host.vm.modules().get(&it.function.path)?)))
        else {
            continue;
        };
        for (local, value) in module.wait(frame.wait).into_iter().flat_map(|wait| &wait.locals).zip(&frame.locals) {
            if let Local::Item(Item::Table(table)) = value {
                found.push((*table, local.name.clone(), task.owner));
            }
        }
    }
    found
}
