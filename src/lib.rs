//! Plumb: a level runtime for games with planetary gravity. See `docs/architecture.md` for the code map.
//!
//! The product is the `plumb` command, and [`main`] is this crate's only promise.

// Much of the tuning code is used by the window alone. The full build still reports whatever nothing uses.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]
// An error is a whole diagnostic, and is never on a hot path.
#![allow(clippy::result_large_err)]

#[cfg(feature = "window")]
mod app;
#[cfg(feature = "window")]
mod audio;
#[doc(hidden)]
pub mod bench;
mod checking;
mod cli;
mod debug;
mod diagnostic;
mod digest;
#[cfg(feature = "window")]
mod editor;
mod geometry;
mod gravity;
mod hashes;
mod id;
mod level;
mod lsp;
mod lua_text;
mod maths;
mod media;
mod movement;
mod names;
mod open_line;
mod output;
mod past;
mod physics;
mod project;
mod random;
mod reference;
#[cfg(feature = "window")]
mod render;
mod runtime;
mod script;
mod search;
mod store;
mod testing;
#[cfg(test)]
mod tests;
mod threads;
#[cfg(feature = "window")]
mod view;
mod world;

pub use cli::main;
