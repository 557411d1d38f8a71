//! Reading, watching and editing files, and the session that runs on them.

pub mod arrange;
mod disk;
mod document;
mod editing;
pub mod export;
mod identity;
mod merging;
pub mod progress;
mod recorder;
mod recording;
mod repeat;
mod rescue;
mod save;
mod session;
#[cfg(test)]
pub mod tests;
mod time;
mod tour;
mod unsaved;
mod watcher;

pub use disk::{Disk, ExactCase, find_files, path_text};
pub use identity::Identity;
pub use recorder::read_recording;
pub use rescue::rescue_folder;
pub use save::{create_file, path_from, project_folder};
pub use session::{Notice, Session};
pub use tour::{FIRST_LEVEL, Folders, Tour};
pub use watcher::Watcher;
