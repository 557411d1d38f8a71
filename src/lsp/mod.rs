//! The language server. Answers come from `names` at once, while another thread runs `checking` on the newest text.

mod buffers;
mod completion;
mod cursor;
mod diagnostics;
mod fixes;
mod hover;
mod navigation;
mod outline;
pub(crate) mod positions;
mod question;
mod server;
pub mod transport;
mod workspace;

pub use server::serve;
