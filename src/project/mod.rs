//! The disk, the designer's document, the session that runs on both, and what is stored for players.

pub mod arrange;
mod disk;
mod document;
pub mod export;
mod preview;
pub mod progress;
mod recorder;
mod session;
#[cfg(test)]
pub mod tests;

pub use crate::output::create_file;
pub use disk::identity::Identity;
pub use disk::root::{find_files, project_files, root_among, root_or_here};
pub use disk::tour::{FIRST_LEVEL, Folders, Tour, kit_files};
pub use disk::watcher::Watcher;
pub use disk::{Disk, ExactCase, absolute, path_from, path_text};
pub use document::rescue::rescue_folder;
pub use preview::{Preview, Showing};
pub use recorder::read_recording;
pub use session::{Notice, Session};
