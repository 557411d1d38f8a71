//! What winit does not tell: whether a pointing device reports motion or positions, and what each key is labelled.

#[cfg_attr(target_os = "linux", path = "x11.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "other.rs")]
mod platform;

pub use platform::System;
