//! Opens the default output, in stereo. `open` calls `prepare` with the sample rate for each way that it tries, and the
//! last one's result is what fills the device's buffers.

#[cfg_attr(any(windows, target_os = "macos"), path = "cpal.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "miniaudio.rs")]
mod system;

pub use system::{Device, open};
