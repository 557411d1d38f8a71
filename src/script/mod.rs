//! Lua: the sandbox, callbacks, and thin bindings to the world.
//!
//! A **turn** is one tick, edit, console line or act of a test. `host` holds what the bindings share: the `vm`, the
//! `state` that outlasts a turn, and the `turn` itself.

mod access;
mod acts;
pub mod api;
mod art_lints;
mod budget;
mod callback;
mod calls;
mod compile;
mod convert;
mod cues;
mod data;
mod errors;
mod event_log;
mod fingerprint;
mod finish;
mod frozen;
mod handle;
mod host;
mod input;
mod lints;
mod loading;
mod module;
mod part;
mod placing;
mod quest;
mod raw;
mod reload;
mod sandbox;
mod saved;
mod saved_json;
mod saved_table;
mod scripts;
mod state;
mod stored;
mod tables;
mod tester;
mod turn;
mod vm;
mod write;

pub use callback::CALLBACKS;
pub use cues::{Burst, Cue, SoundCue};
pub use data::Data;
pub use quest::{ReachArguments, Sought};
#[cfg(test)]
pub use sandbox::VECTOR_PARTS;
pub use saved::Saved;
pub use scripts::Scripts;
pub use state::ScriptState;
pub use tester::{Case, Test, TestCommand, TestLevel, TestRequest, TestStatus};
pub use turn::{Act, Output};

/// The stack for any thread that runs scripts, in bytes. Scripts that call each other use the machine's stack, and
/// some systems give the main thread little.
pub const STACK: usize = 16 << 20;
