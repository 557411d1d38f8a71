//! The level format: definitions, checks, prefabs, placing, property paths, differences and write-back.

pub mod art;
pub mod assets;
pub mod check;
pub mod controls;
pub mod copies;
mod defs;
pub mod diff;
pub mod fonts;
mod link;
mod load;
mod locate;
pub mod names;
pub mod patch;
pub mod paths;
pub mod placement;
mod prefab;
pub mod project;
mod report;
mod revise;
pub mod rules;
pub mod schema;
pub mod spell;
pub mod standing;
pub mod syntax;
mod typing;
pub mod value;
pub mod write_back;

pub use assets::Assets;
pub use defs::*;
use locate::locate;
pub use placement::{DEEPEST, Level, MOST_ENTITIES, Placement};
pub use schema::{Kind, Record, Typed};
pub use typing::EntityName;
pub use value::{Text, Value};
