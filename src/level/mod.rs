//! The level format: its schema, the files that it names, loading, and editing the text.

pub mod edit;
pub mod files;
pub mod load;
pub mod schema;

pub use edit::{diff, patch, write_back};
pub use files::assets::Assets;
pub use files::types::FileType;
pub use files::{art, fonts, paths};
pub use load::placement::{DEEPEST, Level, MOST_ENTITIES, Placement};
pub use load::{check, copies, standing, syntax};
pub use schema::bindings::Bindings;
pub use schema::defs::*;
pub use schema::keys::Keys;
pub(crate) use schema::keys::keys;
pub use schema::typing::{EntityName, Params, ScriptList};
pub use schema::value::{Text, Value};
pub use schema::{Kind, Record, Typed, controls, names, params, rules, sets, spell, value};
