//! What lasts only while scripts are running: who is calling, and what they have reached and asked for.

use super::state::data::Data;
use super::state::storing::Fresh;
use super::tasks::Running;
use super::vm::module::Modules;
use crate::diagnostic::Diagnostic;
use crate::id::{EntityId, TaskId};
use crate::level::Level;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// Whose code is running, which decides what it may do.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Caller {
    /// The top of a file. There is no world yet.
    Loading,
    #[default]
    Script,
    /// A scripted field, which may only read.
    Field,
    /// A scripted field that is only being looked at. Not even its errors count.
    Preview,
    /// One of a test's functions, asked by a search. It may only read.
    Goal,
    /// An expression that is watched, printed or typed into a debugger. It may only read.
    Question,
    /// A test. It runs once, so its changes go through the journal.
    Test,
}

/// A change that a test made, in a form that can be done again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Act {
    Write { target: EntityId, path: Vec<String>, value: Data, folder: String },
    Call { target: EntityId, method: String, arguments: Vec<Data>, folder: String },
}

#[derive(Clone, Debug)]
pub enum Output {
    Print(String),
    Warning(Diagnostic),
    /// A script failed, and is suspended.
    Error(Diagnostic),
}

/// A change of level, which waits until no callback is running.
pub enum Request {
    Restart(Data),
    Load(Arc<Level>, Rc<Modules>, Data),
}

/// The latest call of a script by the engine.
#[derive(Clone, Copy)]
pub struct Callback {
    pub entity: EntityId,
    /// How many tasks were running before it.
    pub tasks_below: usize,
    pub is_on_tick: bool,
}

impl Default for Callback {
    fn default() -> Self {
        Self { entity: EntityId::LEVEL, tasks_below: 0, is_on_tick: false }
    }
}

#[derive(Default)]
pub struct Turn {
    pub caller: Cell<Caller>,
    /// How many callbacks are running, one inside another.
    pub depth: Cell<usize>,
    /// Whether any script has run since file-level locals were last checked.
    pub has_run: Cell<bool>,
    pub callback: Cell<Callback>,
    /// The tasks whose functions are on Lua's stack, outermost first.
    pub running: RefCell<Vec<Running>>,
    /// The task that the function which is about to be called is to take on.
    pub resuming: Cell<Option<TaskId>>,
    /// Whether this is a tick in which the game stands still.
    pub is_still: Cell<bool>,
    pub fresh: RefCell<Fresh>,
    pub has_changed_saved: Cell<bool>,
    pub request: RefCell<Option<Request>>,
    /// How many times the level has changed since the last tick or call ended.
    pub changes_of_level: Cell<usize>,
    /// What paths are relative to while an act is done again, when there is no Lua file to ask.
    pub act_folder: RefCell<Option<String>>,
}

impl Turn {
    pub fn as_caller<T>(&self, caller: Caller, run: impl FnOnce() -> T) -> T {
        let before = self.caller.replace(caller);
        let result = run();
        self.caller.set(before);
        result
    }
}

/// What scripts have left for whoever runs them.
#[derive(Default)]
pub struct Outbox {
    pub output: RefCell<Vec<Output>>,
    pub cues: RefCell<super::cues::Cues>,
    pub acts: RefCell<Vec<Act>>,
    /// The despawned entities that the world has forgotten, while there is a test that may hold any.
    pub forgotten: RefCell<Option<crate::world::Forgotten>>,
    /// Seconds by script, while somebody wants to know.
    pub timings: RefCell<Option<BTreeMap<String, f64>>>,
}
