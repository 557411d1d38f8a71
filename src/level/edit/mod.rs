//! Changes to a level's text: making them, and finding what they mean.

pub mod diff;
pub mod patch;
pub mod write_back;
