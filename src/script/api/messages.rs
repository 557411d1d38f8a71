//! Calling a script's methods by name, now or later. Entities and the level both have these.

use super::call::{Call, Method};
use crate::script::calls::{call_nested, method};
use crate::script::vm::handle::handle;
use mlua::MultiValue;

pub const METHODS: &[Method] = &[
    Method {
        name: "after",
        parameters: "seconds: number, method: string",
        returns: "",
        doc: "Calls that method of its script once, later. It restarts a pending timer of the same name.",
        changes: true,
        run: |call| set_timer(call, false),
    },
    Method {
        name: "every",
        parameters: "seconds: number, method: string",
        returns: "",
        doc: "Calls that method of its script again and again, at most once in a tick.",
        changes: true,
        run: |call| set_timer(call, true),
    },
    Method {
        name: "cancel",
        parameters: "method: string",
        returns: "",
        doc: "Stops the timer of that name, and every task of that method but the one that calls this.",
        changes: true,
        run: |call| {
            let method = call.text(0)?;
            call.host.world_mut()?.timers.cancel(call.id, method.as_str().into());
            let function = self::method(call.host, call.id, &method)
                .ok()
                .and_then(|(_, it)| call.host.vm.constant_at(it.to_pointer().addr()));
            if let Some(function) = function {
                crate::script::tasks::cancel_those_of(call.host, call.id, |it| {
                    (&it.path, &it.name) == (&function.path, &function.name)
                });
            }
            call.give(())
        },
    },
    Method {
        name: "send",
        parameters: "method: string, ...: any",
        returns: "any",
        doc: "Calls that method of its script at once, and returns what it returns. A missing method is an error.",
        changes: true,
        run: |call| {
            drop(call.world()?);
            let (_, function) = method(call.host, call.id, &call.text(0)?)?;
            let arguments: MultiValue =
                [handle(call.id)].into_iter().chain(call.arguments.iter().skip(1).cloned()).collect();
            call_nested(call.host, None, &function, arguments)
        },
    },
];

fn set_timer(call: &Call, repeats: bool) -> mlua::Result<MultiValue> {
    let seconds = call.amount(0)?;
    if call.argument(1).is_function() {
        let hint = "a name survives a reload and a rewind: write `function thing:open() ... end` and pass \"open\"";
        return Err(crate::diagnostic::Problem::new("a timer takes a method's name, not a function", hint)
            .about(call.method.name)
            .into());
    }
    let name = call.text(1)?;
    drop(call.world()?);
    method(call.host, call.id, &name)?;
    let mut world = call.world_mut()?;
    let now = world.time();
    world.timers.set(call.id, name.into(), now, now + seconds, repeats.then_some(seconds));
    call.give(())
}
