//! Reading and watching files.

mod disk;
pub mod export;
mod identity;
pub mod progress;
mod recorder;
mod save;
mod session;
#[cfg(test)]
pub mod tests;
mod time;
mod tour;
mod watcher;

pub use disk::{Disk, ExactCase, find_files, path_text};
pub use identity::Identity;
pub use recorder::read_recording;
pub use save::{create_file, path_from};
pub use session::{Notice, Session};
pub use tour::{FIRST_LEVEL, Folders, Tour};
pub use watcher::Watcher;
