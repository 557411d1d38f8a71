//! Reading and watching files.

mod disk;
mod session;
mod tour;
mod watcher;

pub use disk::{Disk, find_files, path_text};
pub use session::{Notice, Session};
pub use tour::{FIRST_LEVEL, Folders, Tour};
pub use watcher::Watcher;
