//! What an observer of a run is told.

use super::state::data::Data;
use super::vm::frames::Instruction;
use crate::diagnostic::Diagnostic;
use crate::id::{EntityId, TaskId};
use crate::level::Text;

pub enum Happening<'a> {
    /// With the frame that it leads to.
    TickBegins(u64),
    TickEnds,
    ScopeBegins(Scope),
    ScopeEnds,
    /// A script has assigned something, or a stage of the tick has ended.
    Wrote,
    /// A script has called a method that can change the world. `text` is its first argument that is text.
    Called {
        id: EntityId,
        method: &'static str,
        text: Option<Text>,
    },
    /// An event is about to be delivered, whether or not anything listens.
    Event(&'a crate::world::Event),
    /// A task has come to its first wait.
    TaskWaits(TaskId),
    WaitEnds(TaskId),
    Print(&'a str),
    Error(&'a Diagnostic),
    /// Only while `Host::set_stepping` is on.
    Instruction(&'a Instruction<'a>),
}

/// What the things that happen for a while are done for. Scopes lie one inside another.
#[derive(Clone)]
pub enum Scope {
    /// The first level's world has been made, and its scripts start.
    Launch,
    /// A save, or an edit in the window.
    Save,
    Console,
    Test,
    /// The designer has asked for it.
    Restart,
    /// The world is replaced, for a restart or another level.
    NewWorld,
    /// An entity's `on_start`.
    Start(EntityId),
    /// The engine's event, with the callback's arguments.
    Event(EntityId, &'static str, Vec<Data>),
    /// An event of the game's own.
    Emit(EntityId, Text),
    Timer(EntityId, Text),
    /// A tween, a menu or the like has ended, and so do the waits for it.
    ActivityEnds(Text),
    /// A task goes on from a wait.
    Task(TaskId),
    /// A script's function is called from outside Lua, with the entity whose callback it is.
    Call(Option<EntityId>),
}
