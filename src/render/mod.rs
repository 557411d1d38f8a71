//! Draws a `Scene`, which is plain data, to any sRGB texture.
//!
//! `scene`, `figures`, `view` and `batch` use no GPU. The rest is wgpu, with its shaders in `shaders/`.

mod batch;
mod capture;
mod figures;
mod gpu;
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

pub use batch::Batches;
pub use figures::{Character, MagnetSign};
pub use gpu::{Gpu, GpuError};
pub use meshes::MeshWarning;
pub use renderer::Renderer;
pub use scene::{Camera, DropShadow, Geometry, Instance, Line, Scene, Sky, Sun, srgb};
pub use shaders::SHADERS;
