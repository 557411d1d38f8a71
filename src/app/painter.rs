//! Puts a scene, and egui over it, on a texture.

use super::hud;
use crate::diagnostic::{Diagnostic, Problem};
use crate::render::{Gpu, GpuError, Renderer, Scene};
use std::collections::HashMap;

pub struct Painter {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub egui: egui::Context,
    egui_renderer: egui_wgpu::Renderer,
    /// What egui has put in each of its textures. It sends that only once, and a new device needs it again.
    egui_textures: HashMap<egui::TextureId, Vec<egui::epaint::ImageDelta>>,
}

/// Says what still works on a machine that cannot draw.
pub fn cannot_draw(message: impl Into<String>, hint: &str) -> Diagnostic {
    Diagnostic::from(Problem::new(message, hint))
        .note("`plumb run LEVEL` and `plumb test` work with no display and no graphics adapter")
}

impl From<GpuError> for Diagnostic {
    fn from(error: GpuError) -> Self {
        cannot_draw(error.message, error.hint)
    }
}

impl Painter {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Result<Self, GpuError> {
        let renderer = Renderer::new(&gpu, format)?;
        let egui_renderer = egui_wgpu::Renderer::new(&gpu.device, format, Default::default());
        let egui = egui::Context::default();
        hud::set_style(&egui);
        Ok(Self { gpu, renderer, egui, egui_renderer, egui_textures: HashMap::new() })
    }

    /// Carries on the interface of a painter whose device was lost.
    pub fn take_over(&mut self, lost: &Self) {
        (self.egui, self.egui_textures) = (lost.egui.clone(), lost.egui_textures.clone());
        for (id, changes) in &self.egui_textures {
            for change in changes {
                self.egui_renderer.update_texture(&self.gpu.device, &self.gpu.queue, *id, change);
            }
        }
    }

    /// Takes what egui has made in a frame. Call it for every frame, drawn or not, or its fonts go missing.
    pub fn prepare(&mut self, mut output: egui::FullOutput) -> Interface {
        let mut uploads = Vec::new();
        for (id, changes) in std::mem::take(&mut output.textures_delta.set) {
            let kept = self.egui_textures.entry(id).or_default();
            for change in changes {
                if change.is_whole() {
                    kept.clear();
                }
                kept.push(change.clone());
                uploads.push((id, change));
            }
        }
        // All are kept before any is sent, in case the device is lost meanwhile.
        for (id, change) in uploads {
            self.egui_renderer.update_texture(&self.gpu.device, &self.gpu.queue, id, &change);
        }
        for id in output.textures_delta.free.drain() {
            self.egui_textures.remove(&id);
            self.egui_renderer.free_texture(&id);
        }
        let scale = output.pixels_per_point;
        Interface { shapes: self.egui.tessellate(output.shapes, scale), scale }
    }

    pub fn paint(&mut self, scene: &Scene, interface: &Interface, target: &wgpu::TextureView, size: [u32; 2]) {
        self.renderer.draw(&self.gpu, scene, target, size);
        interface.draw(&mut self.egui_renderer, &self.gpu, target, size);
    }

    pub fn capture(
        &mut self,
        scene: &Scene,
        interface: &Interface,
        size: [u32; 2],
    ) -> Result<image::RgbaImage, GpuError> {
        let Self { gpu, renderer, egui_renderer, .. } = self;
        renderer.capture_with(gpu, scene, size, &mut |target| interface.draw(egui_renderer, gpu, target, size))
    }
}

/// One frame of egui, ready to draw.
pub struct Interface {
    shapes: Vec<egui::ClippedPrimitive>,
    scale: f32,
}

impl Interface {
    fn draw(&self, renderer: &mut egui_wgpu::Renderer, gpu: &Gpu, target: &wgpu::TextureView, size: [u32; 2]) {
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size, pixels_per_point: self.scale };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let uploads = renderer.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &self.shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        renderer.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &self.shapes, &screen);
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}
