//! Looking at a run from outside it, even in mid-callback. Nothing here leaves a trace.

mod expression;
mod kept;
mod values;

pub use expression::Expression;
pub use kept::{KeptValue, fingerprint, kept_value};
pub use values::LuaValue;

use super::calls::field_direction;
use super::finish::check_locals;
use super::host::Host;
use super::turn::Caller;
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::level::Value;
use mlua::Lua;

/// Runs Lua that may only read, with a budget of its own, and drops what it prints.
fn looking<T>(host: &Host, look: impl FnOnce(&Lua) -> T) -> T {
    let (lua, was_observed) = (host.vm.lua.upgrade(), host.observation.switch(false));
    let (output, timings, has_run) = (host.outbox.output.take(), host.outbox.timings.take(), host.turn.has_run.get());
    let checked = || {
        let result = host.turn.as_caller(Caller::Question, || look(&lua));
        host.turn.has_run.set(true);
        host.turn.as_caller(Caller::Preview, || check_locals(host, &lua));
        result
    };
    // Neither the look nor the script that it has interrupted is to blame for the other's time.
    host.budget.off_the_clock(|| ());
    let result = host.budget.off_the_clock(|| host.budget.apart(checked));
    host.outbox.output.replace(output);
    host.outbox.timings.replace(timings);
    host.turn.has_run.set(has_run);
    host.observation.switch(was_observed);
    result
}

/// A property, as a script would read it.
pub fn property(host: &Host, id: EntityId, path: &[&str]) -> Result<Value, Problem> {
    host.world.borrow().read(id, path, &|field, point| looking(host, |_| field_direction(host, field, point)))
}
