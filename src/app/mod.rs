//! The window, and what a player sees and touches: input, the camera, the HUD and the panels.
//!
//! Only `window`, `display` and `input` know winit, and only `painter` and `display` know the GPU. `game` is the
//! loop, and `view` turns a world into a picture's worth of data for it and for `screenshot` alike.

mod bench;
mod clock;
mod display;
mod exported;
mod game;
mod hud;
mod input;
mod painter;
mod panels;
mod screenshot;
mod shaders;
mod show;
mod soundscape;
#[cfg(test)]
mod tests;
mod window;

pub use bench::Designer;
pub use exported::{About, Exported};
pub use game::Game;
pub use screenshot::Screenshot;
pub use show::Show;
pub use window::play;
