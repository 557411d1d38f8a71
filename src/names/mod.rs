//! What the names in a project's levels and scripts stand for. It reads text only, so a broken file still has names.

mod holder;
mod in_level;
mod in_lua;
mod mention;
mod project;
mod resolve;
mod slot;

pub use holder::Holder;
pub use in_level::LevelText;
pub use in_lua::{receiver, starts_at_an_entity};
pub use mention::{InLua, Mention, Receiver};
pub use project::{FileText, Project, Stage};
pub use resolve::{Definition, ThingRef};
pub use slot::{Named, Slot};
