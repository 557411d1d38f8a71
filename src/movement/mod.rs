//! How things move in each mode. Up is always a parameter.
//!
//! A character's tick is a [`Stride`]: sense, pick a mode, move, sense again.

mod controls;
mod falling;
mod flying;
mod footing;
mod ground;
mod ledges;
pub mod path;
mod pilot;
mod plane;
pub mod projectile;
pub mod recover;
pub mod ride;
pub mod rolling;
mod stride;
mod surroundings;
mod swimming;
mod walker;
mod walking;
pub mod wayfinding;

pub use controls::{Controls, Intent, view_from};
pub use footing::Footing;
pub use pilot::Pilot;
pub use plane::Plane;
pub use stride::{Outcome, Stride};
pub use surroundings::{Immersion, SURFACE_DRAG, Surroundings};
pub use walker::Walker;
