//! Lua: the sandbox, callbacks, and thin bindings to the world.

mod access;
pub mod api;
mod budget;
mod callbacks;
mod convert;
mod data;
mod errors;
mod fast;
mod fingerprint;
mod frozen;
mod host;
mod modules;
mod sandbox;
mod state;
mod tester;

pub use callbacks::CALLBACKS;
pub use data::Data;
pub use host::{Act, Output};
#[cfg(test)]
pub use sandbox::VECTOR_PARTS;
pub use tester::{Case, Test, TestLevel, TestRequest, TestStatus};

use crate::diagnostic::Diagnostic;
use crate::id::EntityId;
use crate::level::Level;
use crate::world::World;
use host::{Caller, Host};
use mlua::{Lua, Table};
use modules::Modules;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

/// The stack for any thread that runs scripts, in bytes. Scripts that call each other use the machine's stack, and
/// some systems give the main thread little.
pub const STACK: usize = 16 << 20;

/// One Lua machine, bound to one world.
pub struct Scripts {
    host: Rc<Host>,
    lua: Lua,
}

/// All of the scripts' state, and the version of the code that it ran with.
pub struct ScriptSnapshot {
    states: Table,
    modules: Rc<Modules>,
    suspended: BTreeSet<String>,
    has_level_started: bool,
    pub bytes: usize,
}

pub struct Heard(Vec<Output>, Option<std::collections::BTreeMap<String, f64>>);

impl Scripts {
    pub fn new(world: Rc<RefCell<World>>) -> Self {
        let (lua, host) = sandbox::build(world).expect("the sandbox is built from our own code");
        Self { host, lua }
    }

    /// Loads and checks every script that a level names, without running any callback. Returns the warnings.
    pub fn check(&self, level: &Level) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        self.host.prepare(&self.lua, level).map(|(_, warnings)| warnings)
    }

    /// Puts a new world in place, with no state. `on_start` waits for `start`.
    pub fn begin(&self, level: Arc<Level>) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let (modules, warnings) = self.host.prepare(&self.lua, &level)?;
        self.host.has_begun.set(false);
        self.host.replace_world(&self.lua, World::new(level), modules);
        Ok(warnings)
    }

    pub fn take_output(&self) -> Vec<Output> {
        self.host.output.take()
    }

    /// Sets aside the output and timings so far. `unmute` puts them back, in place of whatever came between.
    pub fn mute(&self) -> Heard {
        Heard(self.host.output.take(), self.host.timings.take())
    }

    pub fn unmute(&self, Heard(output, timings): Heard) {
        self.host.output.replace(output);
        self.host.timings.replace(timings);
    }

    /// The script files that an error has stopped until the next save.
    pub fn suspended(&self) -> Vec<String> {
        self.host.suspended.borrow().iter().cloned().collect()
    }

    /// A copy of an entity's `state`, or the level's.
    pub fn state(&self, id: EntityId) -> Data {
        self.host.state_data(id)
    }

    /// Lets scripted fields answer while `read` looks at the world.
    pub fn with_fields<T>(&self, read: impl FnOnce(crate::gravity::Scripted) -> T) -> T {
        read(&|id, point| self.host.field_direction(id, point))
    }

    pub fn snapshot(&self) -> ScriptSnapshot {
        let (states, bytes) = self.host.copy_states(&self.lua, &self.host.states.borrow());
        let (modules, suspended) = (self.host.modules.borrow().clone(), self.host.suspended.borrow().clone());
        ScriptSnapshot { states, modules, suspended, has_level_started: self.host.has_level_started.get(), bytes }
    }

    pub fn restore(&self, snapshot: &ScriptSnapshot) {
        let host = &self.host;
        host.states.replace(host.copy_states(&self.lua, &snapshot.states).0);
        host.use_modules(snapshot.modules.clone());
        host.suspended.replace(snapshot.suspended.clone());
        host.has_level_started.set(snapshot.has_level_started);
        host.request.take();
    }

    /// The hash of each entity's `state` that holds anything, the level's included.
    pub fn state_hashes(&self) -> Vec<(EntityId, u64)> {
        self.host.state_hashes()
    }

    /// Does again what a test once did. What it was told then, error or result, is of no use now.
    pub fn repeat(&self, act: &Act) {
        self.host.budget.begin_call();
        self.host.as_caller(Caller::Script, || self.host.perform(&self.lua, act)).ok();
        self.host.finish_turn(&self.lua);
    }

    /// Runs a line from the console, and returns its values as text.
    pub fn evaluate(&self, line: &str) -> Result<String, Diagnostic> {
        let result = self.host.evaluate(&self.lua, line);
        self.host.finish_turn(&self.lua);
        result
    }

    /// In a replay the wall clock stops no script, since it must only do what it did the first time.
    pub fn set_replaying(&self, is_replaying: bool) {
        self.host.budget.set_replaying(is_replaying);
    }

    /// The amounts of work at which the clock stopped a script in the last tick.
    pub fn take_timeouts(&self) -> Vec<u64> {
        self.host.budget.take_timeouts()
    }

    /// Stops a script in the next tick where the clock once did.
    pub fn expect_timeout(&self, work: u64) {
        self.host.budget.expect_timeout(work);
    }

    /// Starts or stops timing each script, and returns the seconds that each has taken since last asked.
    pub fn time_scripts(&self, is_on: bool) -> std::collections::BTreeMap<String, f64> {
        self.host.timings.replace(is_on.then(Default::default)).unwrap_or_default()
    }

    pub fn lua_bytes(&self) -> usize {
        self.lua.used_memory()
    }
}
