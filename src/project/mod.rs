//! Reading and watching files.

mod disk;
mod session;
mod watcher;

pub use disk::{Disk, find_files, path_text};
pub use session::{Notice, Session};
pub use watcher::Watcher;
