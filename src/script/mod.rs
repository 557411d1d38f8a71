//! Lua: the sandbox, callbacks, and thin bindings to the world.
//!
//! A **turn** is one tick, edit, console line or act of a test. `host` holds what the bindings share: the `vm`, the
//! `state` that outlasts a turn, and the `turn` itself.

mod acts;
pub mod api;
mod art_lints;
mod callback;
mod calls;
mod cues;
mod finish;
mod happening;
pub mod host;
mod input;
mod inquiry;
pub mod inspect;
mod lints;
pub mod observer;
mod placing;
pub mod properties;
mod reload;
mod scripts;
mod state;
pub mod tasks;
pub mod turn;
pub mod vm;

pub use callback::CALLBACKS;
pub use cues::{Burst, Cue, SoundCue};
pub use inquiry::TaskChange;
pub use scripts::Scripts;
pub use state::ScriptState;
pub use state::data::Data;
pub use state::saved::Saved;
pub use turn::{Act, Output};
#[cfg(test)]
pub use vm::sandbox::VECTOR_PARTS;

/// The stack for any thread that runs scripts, in bytes. Scripts that call each other use the machine's stack, and
/// some systems give the main thread little.
pub const STACK: usize = 16 << 20;
