//! Plumb: a level runtime for games with planetary gravity. See `docs/architecture.md` for the code map.

mod geometry;
#[cfg(feature = "window")]
mod render;
