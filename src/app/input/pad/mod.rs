//! Gamepads, which may come and go at any time.
//!
//! gilrs reads them, except on Linux: there it cannot be built without libudev's development package, so the kernel's
//! joystick devices are read directly.

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(any(windows, target_os = "macos"), path = "gilrs.rs")]
#[cfg_attr(not(any(target_os = "linux", windows, target_os = "macos")), path = "none.rs")]
mod system;

pub use system::Pads;

/// The same on every system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PadEvent {
    /// By its name in a level.
    Button(&'static str, bool),
    /// `stick` is 0 for the left and 1 for the right. `axis` is 0 for rightward and 1 for upward, from -1 to 1.
    Stick {
        stick: usize,
        axis: usize,
        value: f32,
    },
    Unplugged,
}
