//! Takes tasks on to new code: each goes on from the same wait, or else starts again.

use super::{cancel, stop_waiting};
use crate::diagnostic::{Diagnostic, Problem};
use crate::id::{EntityId, TaskId};
use crate::lua_text::waits;
use crate::script::host::Host;
use crate::script::reload::successor;
use crate::script::state::table::Item;
use crate::script::state::tasks::{Frame, Local, Locals};
use crate::script::vm::loading::load_into;
use crate::script::vm::module::{Module, Modules};
use crate::world::components::overrides::{self, Holder};
use mlua::Lua;

/// Loads the files of the functions and constants that tasks hold, which this machine may not yet have needed.
pub fn load_files(host: &Host, lua: &Lua) {
    let tasks = host.state.borrow().tasks.clone();
    for (id, task) in tasks.iter() {
        let held =
            task.items().filter_map(|item| if let Item::Constant(constant) = item { Some(constant) } else { None });
        for constant in held.chain(tasks.frame(id).map(|frame| &frame.function)) {
            host.constant(lua, constant).ok();
        }
    }
}

/// Call once the new code is in use. Returns a warning for each task that could not go on from its wait.
pub fn migrate(host: &Host, lua: &Lua, old: &Modules) -> Vec<Diagnostic> {
    let (tasks, mut notices) = (host.state.borrow().tasks.clone(), Vec::new());
    for (id, task) in tasks.iter() {
        let Some((frame, was)) = tasks.frame(id).and_then(|it| Some((it, old.get(&it.function.path)?))) else {
            continue;
        };
        let module = load_into(host, lua, &host.vm.modules(), &frame.function.path).ok();
        let function = module.as_ref().and_then(|it| it.constants.named(&frame.function.name).cloned());
        let renew = |values: &[Local]| renewed(host, lua, old, values, task.owner);
        let place = match (&module, &function) {
            (Some(module), _) if std::rc::Rc::ptr_eq(module, &was) || frame.wait == 0 => {
                Ok((frame.wait, frame.locals.clone()))
            }
            (Some(module), Some((_, value))) => same_place(frame, &was, module, value),
            _ => Err("its function is gone".into()),
        };
        let gone = || "it holds a file-level function that is gone".to_owned();
        let place = place.and_then(|(wait, locals)| {
            Ok((wait, renew(&locals).ok_or_else(gone)?, renew(&frame.given).ok_or_else(gone)?))
        });
        let arguments = frame.arguments.as_deref().and_then(renew);
        if let Some((own, (function, _))) = host.state.borrow_mut().tasks.frame_mut(id).zip(function.clone()) {
            (own.function, own.arguments) = (function, arguments.clone());
            if let Ok((wait, locals, given)) = &place {
                (own.wait, own.locals, own.given) = (*wait, locals.clone(), given.clone());
            }
        }
        let Err(reason) = place else { continue };
        let starts_again = function.is_some() && arguments.is_some();
        if starts_again {
            restart(host, id)
        } else {
            cancel(host, id)
        }
        let (name, owner) = (frame.function.name.trim_start_matches('.'), host.world.borrow().describe(task.owner));
        let message = format!(
            "the task `{name}` of {owner} {}: {reason}",
            if starts_again { "starts again" } else { "has ended" }
        );
        let line = was.wait(frame.wait).map_or(1, |wait| wait.line);
        let span = module.zip(function).and_then(|(module, (_, it))| module.span_of(it.as_function()?));
        let notice = Diagnostic {
            span,
            ..Diagnostic::from(Problem::new(message, format!("it was waiting at line {line}"))).warning()
        };
        notices.extend((!notices.contains(&notice)).then_some(notice));
    }
    notices
}

/// The number of the new wait, and the locals that it keeps. The error says why there is none.
fn same_place(frame: &Frame, old: &Module, new: &Module, function: &mlua::Value) -> Result<(usize, Locals), String> {
    let gone = || "the wait that it was at is gone".to_owned();
    let (was, before) = old.wait(frame.wait).zip(old.rewritten.as_ref()).ok_or_else(gone)?;
    let number =
        new.task_functions(function).find_map(|now| waits::pair(&before.functions[was.function], now, frame.wait));
    let (number, now) = number.and_then(|number| Some((number, new.wait(number)?))).ok_or_else(gone)?;
    let mut had: Vec<_> = was.locals.iter().zip(&frame.locals).collect();
    let parameters = before.functions[was.function].parameters.iter().zip(frame.arguments.iter().flatten());
    let value = |local: &waits::Local| match had.iter().position(|(own, _)| *own == local) {
        Some(place) => Ok(had.remove(place).1.clone()),
        // A parameter that the old code had no more use for is still among the arguments.
        None => match parameters.clone().find(|(name, _)| name.as_ref() == Some(&local.name)) {
            Some((_, value)) => Ok(value.clone()),
            None => Err(format!("the new code needs `{}`, which it had not kept", local.name)),
        },
    };
    Ok((number, now.locals.iter().map(value).collect::<Result<_, _>>()?))
}

/// The values, with each constant of a file that has changed replaced. `None` if one of those is lost.
fn renewed(host: &Host, lua: &Lua, old: &Modules, values: &[Local], owner: EntityId) -> Option<Locals> {
    let renew = |value: &Local| match value {
        Local::Item(Item::Constant(constant)) if !old.shares(&host.vm.modules(), &constant.path) => {
            let value = old.get(&constant.path)?.constants.named(&constant.name)?.1.clone();
            successor(host, lua, constant, value, owner).map(Local::Item)
        }
        _ => Some(value.clone()),
    };
    values.iter().map(renew).collect()
}

/// It keeps its id, so whatever waits for it goes on waiting.
fn restart(host: &Host, id: TaskId) {
    overrides::lift(&mut host.world.borrow_mut(), Holder::Task(id));
    let tasks = &mut host.state.borrow_mut().tasks;
    let Some(frame) = tasks.frame_mut(id) else { return };
    let (order, waits) = (frame.order, std::mem::take(&mut frame.waits));
    (frame.wait, frame.locals, frame.given) = Default::default();
    tasks.ready.retain(|(_, ready)| *ready != id);
    tasks.ready.push((order, id));
    stop_waiting(host, tasks, id, order, waits);
}
