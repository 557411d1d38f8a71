//! What the names in a project's levels and scripts stand for. It reads text only, so a broken file still has names.

#[cfg(feature = "window")]
mod images;
mod in_level;
mod in_lua;
mod mention;
mod project;
mod resolve;
mod slot;

#[cfg(feature = "window")]
pub use images::images_named_near;
pub use in_level::LevelText;
pub use mention::{InLua, Mention, Receiver};
pub use project::{FileText, Project, Stage, is_lua, is_text, project_files, project_root};
pub use resolve::{Definition, ThingRef};
pub use slot::{Named, Slot};
