//! The files that a level names.

pub mod art;
pub mod assets;
pub mod fonts;
pub mod paths;
pub mod types;
