//! Finds a character's way over whatever it can walk on, under any gravity, with nothing prepared beforehand.
//!
//! A [`Scout`] walks ahead by the character's own rules. It goes straight while that works, and otherwise a search
//! sends it out in several headings from each place that it reaches. The result is straightened into a route, which a
//! [`Journey`] follows and renews. All work is counted in the scout's strides, so that a tick can ration it.

mod goal;
mod journey;
mod passing;
mod place;
mod route;
mod scout;
mod search;

pub use goal::Target;
pub use journey::{Ending, Journey};
pub use scout::{Scout, Traveller};
