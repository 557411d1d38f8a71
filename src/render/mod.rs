//! Draws a `Scene`, which is plain data, to any sRGB texture.
//!
//! `scene`, `deform`, `figures`, `view` and `batch` use no GPU. The rest is wgpu, with its shaders in `shaders/`.

mod batch;
mod capture;
mod deform;
mod figures;
mod gpu;
mod layouts;
mod materials;
mod meshes;
mod pipelines;
mod renderer;
mod scene;
mod shaders;
mod targets;
#[cfg(test)]
mod tests;
mod textures;
mod uniforms;
mod view;
mod viewpoints;

pub use batch::Batches;
pub use figures::{Character, MagnetSign};
pub use gpu::{Gpu, GpuError};
pub use materials::MeshWarning;
pub use renderer::Renderer;
pub use scene::{Camera, DropShadow, Geometry, Instance, Kind, Lamp, Line, Particle, Scene, Sky, Sun, srgb};
pub use shaders::SHADERS;
