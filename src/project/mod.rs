//! Reading, watching and editing files, and the session that runs on them.

pub mod arrange;
mod disk;
mod document;
pub mod export;
pub mod progress;
mod session;
#[cfg(test)]
pub mod tests;

pub use disk::identity::Identity;
pub use disk::root::{find_files, project_files, root_among, root_or_here};
pub use disk::tour::{FIRST_LEVEL, Folders, Tour};
pub use disk::watcher::Watcher;
pub use disk::{Disk, ExactCase, absolute, path_from, path_text};
pub use document::rescue::rescue_folder;
pub use session::recorder::read_recording;
pub use session::save::create_file;
pub use session::{Notice, Session};
