//! A file for each component. `World` lists them in the order in which they act.

pub mod activities;
pub mod actor;
pub mod animation;
pub mod body;
pub mod cargo;
pub mod carrier;
pub mod character;
pub mod collider;
pub mod compound;
pub mod cuts;
pub mod enabling;
pub mod field;
pub mod flow;
pub mod input;
pub mod joint;
pub mod journey;
pub mod magnet;
pub mod menu;
pub mod mode;
pub mod mover;
pub mod overrides;
pub mod placing;
pub mod pose;
pub mod projectile;
pub mod rounding;
pub mod screen;
pub mod scripted;
pub mod sight;
pub mod switches;
pub mod timers;
pub mod trailer;
pub mod tweens;
pub mod water;

/// What nearly every component needs.
mod prelude {
    pub use super::*;
    pub use crate::diagnostic::Problem;
    pub use crate::geometry::{Pose, Vec3};
    pub use crate::hashes::Hashes;
    pub use crate::id::EntityId;
    pub(crate) use crate::level::keys;
    pub use crate::level::{EntityDef, Keys, Kind, Mode, Settings, Typed, Value};
    pub use crate::store::{ById, Group, Shared};
    pub use crate::world::World;
    pub use crate::world::component::{
        Answer, Cause, Component, Move, Phase, Proposal, Query, Reading, Riders, Settle, Transition,
    };
    pub use crate::world::events::{Detail, EventKind};
}
