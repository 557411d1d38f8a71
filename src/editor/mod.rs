//! Building a level in the window: selecting, dragging, handles, and adding and removing things.

mod actions;
mod adding;
pub mod catalog;
mod clipboard;
mod commands;
mod context;
mod dispatch;
mod faces;
mod fitting;
mod gizmo;
mod grid;
mod grip;
mod handles;
mod keys;
mod lens;
mod marks;
mod navigation;
mod outline;
mod palette;
pub mod parts;
mod picking;
mod pointing;
mod prefabs;
mod prompt;
mod recording;
mod repeating;
mod selection;
pub mod theme;
mod toolbar;
mod viewport;
mod visibility;
pub mod widgets;
mod wires;

pub use actions::Action;
pub use context::{EditContext, Refusal};
#[cfg(test)]
pub use handles::Gap;
pub use lens::Lens;
pub use marks::users;
pub use pointing::blank;
pub use selection::{Pending, Selection, Subject};
pub use viewport::{Editor, Surroundings};
