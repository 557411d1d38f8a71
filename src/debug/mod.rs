//! The debugger, which serves the Debug Adapter Protocol.
//!
//! It plays the run in a runtime of its own, and counts the statements of each tick. So a stop is a place in time that
//! it can come to again, and going back is playing forward from a snapshot. A window only supplies input and a picture.

mod breakpoints;
mod debuggee;
mod debugger;
mod driver;
mod protocol;
mod tracker;
mod variables;
mod window;

pub use debuggee::Debuggee;
pub use driver::{LaunchArguments, OnClose, serve};
pub use window::WindowLink;
