//! Tasks, events of the game's own, and overrides.

use super::call::{Call, Method};
use crate::diagnostic::Problem;
use crate::id::TaskId;
use crate::level::Ease;
use crate::script::calls::start_waiting;
use crate::script::properties::convert;
use crate::script::tasks::{self, lints};
use crate::world::components::overrides::{self, Holder, Override};
use crate::world::components::tweens;
use mlua::MultiValue;

/// Above that of any switch which does not say otherwise.
const PRIORITY: i32 = 100;

pub const TASK_METHODS: &[Method] = &[Method {
    name: "cancel",
    parameters: "",
    returns: "",
    doc: "Ends it, and the task that it is sitting out. A tween stops where it is, and a menu closes.",
    changes: true,
    run: |call| {
        drop(call.host.world_mut()?);
        tasks::cancel(call.host, TaskId(call.id));
        call.give(())
    },
}];

pub const METHODS: &[Method] = &[
    Method {
        name: "emit",
        parameters: "event: string, ...: any",
        returns: "",
        doc: "Sends it an event of the game's own, at once: calls its `on_` function of that name, if any, and ends the waits for it.",
        changes: true,
        run: |call| {
            drop(call.world_mut()?);
            call.give(tasks::emit(
                call.host,
                call.lua,
                call.id,
                &call.text(0)?,
                call.arguments.iter().skip(1).cloned().collect(),
            )?)
        },
    },
    Method {
        name: "override",
        parameters: "path: string, value: any, seconds?: number",
        returns: "",
        doc: "Lays a value over a property until the calling task ends. With `seconds`, it eases there and back.",
        changes: true,
        run: lay,
    },
];

pub const ENTITY_METHODS: &[Method] = &[Method {
    name: "start_afresh",
    parameters: "",
    returns: "",
    doc: "Empties its `state`, ends its timers and tasks, and runs its `on_start` again.",
    changes: true,
    run: |call| {
        let (host, id) = (call.host, call.id);
        call.world_mut()?.timers.cancel_all(id);
        tasks::cancel_those_of(host, id, |_| true);
        let mut state = host.state.borrow_mut();
        state.roots.remove(id);
        state.started_before_a_save.remove(&id);
        state.missed.retain(|event| event.target != id);
        for module in host.modules_of(id) {
            state.suspended.remove(module.path());
        }
        drop(state);
        host.world.borrow_mut().scripted.start_again(id);
        start_waiting(host);
        call.give(())
    },
}];

fn lay(call: &Call) -> mlua::Result<MultiValue> {
    let (path, seconds) = (call.text(0)?, call.optional(2, Call::amount)?.unwrap_or(0.0) as f32);
    drop(call.world_mut()?);
    let task = tasks::innermost(call.host).ok_or_else(lints::outside_a_task)?;
    let steps: Vec<&str> = path.split('.').collect();
    let name = steps[steps.len() - 1];
    let kind = tweens::kind_to_put(&*call.world()?, call.id, &steps).map_err(|problem| problem.about(name))?;
    let value = convert::to_value(&call.data(1)?, kind, name, &call.host.folder(call.lua))?;
    kind.require_keys(&value)?;
    if steps[0] == "script" {
        return Err(Problem::new("`script` cannot be overridden", "assign it, or override `enabled`").into());
    }
    // A task that has been cancelled while it runs holds nothing.
    let is_running =
        call.host.state.borrow_mut().tasks.frame_mut(task).map(|frame| frame.has_overrides = true).is_some();
    if is_running {
        let laid = Override {
            holder: Holder::Task(task),
            path: path.into(),
            value,
            priority: PRIORITY,
            seconds,
            ease: Ease::Linear,
        };
        overrides::lay(&mut *call.world_mut()?, call.id, laid)?;
        start_waiting(call.host);
    }
    call.give(())
}
