//! Uploads a frame and records its passes: shadows, solids, silhouettes, sky, see-through things, particles, lines.

use super::batch::{Batches, Faces, Stats, Style};
use super::gpu::{Gpu, GpuError};
use super::layouts::Layouts;
use super::materials::{GpuMaterial, Materials, MeshWarning, Wearer};
use super::meshes::Meshes;
use super::pipelines::{Job, Pipelines};
use super::scene::{Line, Scene};
use super::shaders::{ShaderError, Sources};
use super::targets::{self, Screen};
use super::uniforms::{Frame, LineRecord};
use super::view::View;
use super::viewpoints::Viewpoints;
use crate::geometry::mesh::{Map, Material, Slot, Wrap};
use crate::media::Image;
use std::sync::{Arc, Weak};
use wgpu::{BufferUsages, LoadOp, StoreOp, TextureView};

/// How many particles' images are kept while none shows them, so that a burst does not load its own each time.
const SPARE_SPRITES: usize = 32;

pub struct Renderer {
    pub(super) format: wgpu::TextureFormat,
    pub(super) meshes: Meshes,
    materials: Materials,
    samples: u32,
    sources: Sources,
    layouts: Layouts,
    pipelines: Pipelines,
    batches: Batches,
    screen: Option<Screen>,
    viewpoints: Viewpoints,
    /// The materials of particles: the soft dot, and one for each image in recent use.
    dot: GpuMaterial,
    sprites: Vec<(Weak<Image>, GpuMaterial)>,
    records: wgpu::Buffer,
    particles: wgpu::Buffer,
    lines: wgpu::Buffer,
    line_records: Vec<LineRecord>,
}

impl Renderer {
    /// What to give `new` when there is no window.
    pub const OFFSCREEN: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

    /// `format` is the sRGB format of the views that it will draw to.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self, GpuError> {
        let renderer = gpu.checked(|| Self::build(gpu, format));
        renderer.map_err(|error| GpuError::driver("the graphics adapter cannot run the renderer", error))
    }

    fn build(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (sources, layouts, samples) = (Sources::default(), Layouts::new(gpu), targets::samples(gpu, format));
        let mut materials = Materials::new(gpu, layouts.material.clone());
        let renderer = Self {
            format,
            meshes: Meshes::default(),
            dot: materials.load(gpu, &Material::default(), &Wearer::default()),
            sprites: Vec::new(),
            materials,
            samples,
            pipelines: Pipelines::new(gpu, &layouts, &sources.joined(), format, samples),
            sources,
            layouts,
            batches: Batches::default(),
            screen: None,
            viewpoints: Viewpoints::new(gpu),
            records: gpu.buffer(1024, BufferUsages::VERTEX),
            particles: gpu.buffer(1024, BufferUsages::VERTEX),
            lines: gpu.buffer(1024, BufferUsages::VERTEX),
            line_records: Vec::new(),
        };
        renderer.paint_nebula(gpu);
        renderer
    }

    /// Swaps in new text for files of `SHADERS`, given as name and text. On an error, nothing changes.
    pub fn set_shaders(&mut self, gpu: &Gpu, files: &[(&str, &str)]) -> Result<(), ShaderError> {
        let mut sources = self.sources.clone();
        let mut changed = false;
        for (name, text) in files {
            changed |= sources.replace(name, text)?;
        }
        if changed {
            sources.check()?;
            let built = gpu.checked(|| {
                let pipelines = Pipelines::new(gpu, &self.layouts, &sources.joined(), self.format, self.samples);
                pipelines.try_the_rest();
                pipelines
            });
            self.pipelines = built.map_err(|error| sources.error(None, error.to_string()))?;
            self.sources = sources;
            self.paint_nebula(gpu);
        }
        Ok(())
    }

    /// What could not be shown, since the last call.
    pub fn take_warnings(&mut self) -> Vec<MeshWarning> {
        std::mem::take(&mut self.materials.warnings)
    }

    /// Draws over all of `target`, whose size in pixels is `size`, and submits the work.
    pub fn draw(&mut self, gpu: &Gpu, scene: &Scene, target: &TextureView, size: [u32; 2]) -> Stats {
        if size.contains(&0) {
            return Stats::default();
        }
        let stats = self.batches.prepare(scene, size);
        self.upload(gpu, scene, size);
        let screen = self.screen.take().filter(|screen| screen.size == size);
        let screen = screen.unwrap_or_else(|| Screen::new(gpu, size, self.format, self.samples));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (map, sun) in self.viewpoints.shadow_maps.layers.iter().zip(&self.viewpoints.groups[1..]) {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(depth(map, StoreOp::Store)),
                ..Default::default()
            });
            pass.set_bind_group(0, sun, &[]);
            self.draw_models(&mut pass, |style| style == Style::Shadow);
        }
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(match &screen.multisampled {
                Some(samples) => color(samples, Some(target)),
                None => color(target, None),
            })],
            depth_stencil_attachment: Some(depth(&screen.depth, StoreOp::Discard)),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.viewpoints.groups[0], &[]);
        let opaque = [Style::Solid, Style::Silhouette, Style::OverSilhouette];
        for each in opaque {
            self.draw_models(&mut pass, |style| style == each);
        }
        pass.set_pipeline(&self.pipelines.get(Job::Sky, Faces::Both));
        pass.draw(0..3, 0..1);
        self.draw_models(&mut pass, |style| style != Style::Shadow && !opaque.contains(&style));
        self.draw_particles(&mut pass, scene);
        self.draw_lines(&mut pass, scene);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        self.screen = Some(screen);
        stats
    }

    fn upload(&mut self, gpu: &Gpu, scene: &Scene, size: [u32; 2]) {
        let view = View::new(scene, size);
        let frame = Frame::new(scene, &view, size, self.batches.underwater);
        self.viewpoints.update(gpu, scene, frame, &self.layouts, &mut self.materials);
        self.meshes.update(gpu, &self.batches, &mut self.materials);
        self.load_sprites(gpu, scene);
        self.materials.textures.drop_unused();
        refill(gpu, &mut self.particles, || std::iter::once(bytemuck::cast_slice(&self.batches.particles.records)));
        refill(gpu, &mut self.records, || self.batches.records().map(bytemuck::cast_slice));

        self.line_records.clear();
        let scale = (size[1] as f32 / 720.0).max(1.0);
        for on_top in [false, true] {
            let lines = scene.lines.iter().filter(|line| line.on_top == on_top);
            self.line_records
                .extend(lines.map(|line| LineRecord::new(&Line { width: line.width * scale, ..*line }, &view)));
        }
        refill(gpu, &mut self.lines, || std::iter::once(bytemuck::cast_slice(&self.line_records)));
    }

    fn load_sprites(&mut self, gpu: &Gpu, scene: &Scene) {
        let is_shown = |image: &Weak<Image>| scene.sprites.iter().any(|shown| Arc::as_ptr(shown) == image.as_ptr());
        if self.sprites.len() > scene.sprites.len() + SPARE_SPRITES {
            self.sprites.retain(|(image, _)| is_shown(image));
        }
        for image in &scene.sprites {
            if self.sprite(image).is_none() {
                let mut map = Map::new(image.clone());
                map.sampler.wrap = [Wrap::Clamp; 2];
                let material = Material { maps: vec![(Slot::Color, map)], ..Material::default() };
                self.sprites.push((Arc::downgrade(image), self.materials.load(gpu, &material, &Wearer::default())));
            }
        }
    }

    fn sprite(&self, image: &Arc<Image>) -> Option<&GpuMaterial> {
        self.sprites.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(image)).map(|(_, material)| material)
    }

    fn draw_particles(&self, pass: &mut wgpu::RenderPass, scene: &Scene) {
        for (sprite, records) in &self.batches.particles.runs {
            let material = sprite.and_then(|sprite| self.sprite(scene.sprites.get(usize::from(sprite))?));
            pass.set_pipeline(&self.pipelines.get(Job::Particles, Faces::Both));
            pass.set_bind_group(1, &material.unwrap_or(&self.dot).group, &[]);
            pass.set_vertex_buffer(0, self.particles.slice(..));
            pass.draw(0..6, records.clone());
        }
    }

    fn draw_models(&self, pass: &mut wgpu::RenderPass, wanted: impl Fn(Style) -> bool) {
        pass.set_vertex_buffer(1, self.records.slice(..));
        for draw in self.batches.draws.iter().filter(|draw| wanted(draw.style)) {
            let Some(mesh) = self.meshes.get(draw.model) else { continue };
            pass.set_vertex_buffer(0, mesh.vertices.slice(..));
            if let Some(details) = &mesh.details {
                pass.set_vertex_buffer(2, details.slice(..));
            }
            pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            for part in &mesh.parts {
                let Some(job) = Job::of(draw, mesh, part) else { continue };
                pass.set_pipeline(&self.pipelines.get(job, draw.faces));
                pass.set_bind_group(1, &part.material.group, &[]);
                pass.draw_indexed(part.indices.clone(), 0, draw.records.clone());
            }
        }
    }

    fn draw_lines(&self, pass: &mut wgpu::RenderPass, scene: &Scene) {
        let tested = scene.lines.iter().filter(|line| !line.on_top).count() as u32;
        let all = scene.lines.len() as u32;
        pass.set_vertex_buffer(0, self.lines.slice(..));
        for (job, lines) in [(Job::Lines, 0..tested), (Job::LinesOnTop, tested..all)] {
            if !lines.is_empty() {
                pass.set_pipeline(&self.pipelines.get(job, Faces::Both));
                pass.draw(0..6, lines);
            }
        }
    }

    /// Noise is too slow to work out for every pixel of every frame, so it is drawn once into a cube.
    fn paint_nebula(&self, gpu: &Gpu) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (view, face) in self.viewpoints.nebula.layers.iter().zip(0..) {
            let color_attachments = &[Some(color(view, None))];
            let mut pass =
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
            pass.set_pipeline(&self.pipelines.get(Job::Nebula, Faces::Both));
            pass.draw(3 * face..3 * face + 3, 0..1);
        }
        gpu.queue.submit([encoder.finish()]);
    }
}

/// Writes the pieces end to end in a vertex buffer, which grows if it must.
fn refill<'a, I: Iterator<Item = &'a [u8]>>(gpu: &Gpu, target: &mut wgpu::Buffer, pieces: impl Fn() -> I) {
    let bytes: usize = pieces().map(<[u8]>::len).sum();
    if bytes as u64 > target.size() {
        *target = gpu.buffer(bytes.next_power_of_two(), BufferUsages::VERTEX);
    }
    let Some(size) = wgpu::BufferSize::new(bytes as u64) else { return };
    let Some(mut staging) = gpu.queue.write_buffer_with(target, 0, size) else { return };
    let mut start = 0;
    for piece in pieces() {
        staging.slice(start..start + piece.len()).copy_from_slice(piece);
        start += piece.len();
    }
}

fn color<'a>(view: &'a TextureView, resolve_target: Option<&'a TextureView>) -> wgpu::RenderPassColorAttachment<'a> {
    let store = if resolve_target.is_some() { StoreOp::Discard } else { StoreOp::Store };
    let ops = wgpu::Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops }
}

fn depth(view: &TextureView, store: StoreOp) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
