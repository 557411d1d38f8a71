//! Makes edits in the text of a level, as a person would have written them, and changes nothing else.

mod brief;
mod clipboard;
mod compare;
mod draft;
mod entities;
mod keys;
mod layout;
mod links;
mod merge;
mod prefabs;
mod rewrite;
#[cfg(test)]
mod tests;
mod wiring;

pub use clipboard::copy;
pub use compare::Differences;
pub use entities::{free_name, with_dependents};
pub use keys::gives_key;
pub use merge::merge;
pub use rewrite::{Edit, Place, Rewrite};
