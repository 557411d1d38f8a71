//! Uploads a frame and records its passes: shadows, solids, sky, see-through things, lines.

use super::batch::{Batches, Stats, Style};
use super::meshes::{MeshWarning, Meshes};
use super::pipelines::{Layouts, Pipelines, bind};
use super::shaders::{ShaderError, Sources};
use super::targets::{self, Layered, Screen};
use super::uniforms::{Frame, LineRecord};
use super::view::View;
use super::{Gpu, GpuError, Line, Scene};
use wgpu::{BindingResource, BufferUsages, LoadOp, StoreOp, TextureView};

pub struct Renderer {
    pub(super) format: wgpu::TextureFormat,
    pub(super) meshes: Meshes,
    samples: u32,
    sources: Sources,
    layouts: Layouts,
    pipelines: Pipelines,
    batches: Batches,
    screen: Option<Screen>,
    shadow_maps: Layered<2>,
    nebula: Layered<6>,
    camera: Viewpoint,
    suns: [Viewpoint; 2],
    records: wgpu::Buffer,
    lines: wgpu::Buffer,
    line_records: Vec<LineRecord>,
}

/// The frame's values as one pass sees them.
struct Viewpoint {
    uniform: wgpu::Buffer,
    group: wgpu::BindGroup,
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
        let (shadow_maps, nebula) = (targets::shadow_maps(gpu), targets::nebula(gpu));
        let sampler = |compare| {
            let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter,
                min_filter,
                compare,
                ..Default::default()
            })
        };
        let new_uniform = || buffer(gpu, size_of::<Frame>(), BufferUsages::UNIFORM);
        let uniform = new_uniform();
        let resources = [
            uniform.as_entire_binding(),
            BindingResource::TextureView(&shadow_maps.whole),
            BindingResource::Sampler(&sampler(Some(wgpu::CompareFunction::GreaterEqual))),
            BindingResource::TextureView(&nebula.whole),
            BindingResource::Sampler(&sampler(None)),
        ];
        let camera = Viewpoint { group: bind(gpu, &layouts.frame, resources), uniform };
        let suns = [new_uniform(), new_uniform()]
            .map(|uniform| Viewpoint { group: bind(gpu, &layouts.shadow, [uniform.as_entire_binding()]), uniform });
        let renderer = Self {
            format,
            meshes: Meshes::new(gpu, layouts.material.clone()),
            samples,
            pipelines: Pipelines::new(gpu, &layouts, &sources.joined(), format, samples),
            sources,
            layouts,
            batches: Batches::default(),
            screen: None,
            shadow_maps,
            nebula,
            camera,
            suns,
            records: buffer(gpu, 1024, BufferUsages::VERTEX),
            lines: buffer(gpu, 1024, BufferUsages::VERTEX),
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
            let built =
                gpu.checked(|| Pipelines::new(gpu, &self.layouts, &sources.joined(), self.format, self.samples));
            self.pipelines = built.map_err(|error| sources.error(None, error.to_string()))?;
            self.sources = sources;
            self.paint_nebula(gpu);
        }
        Ok(())
    }

    /// What could not be shown, since the last call.
    pub fn take_warnings(&mut self) -> Vec<MeshWarning> {
        std::mem::take(&mut self.meshes.warnings)
    }

    /// Draws over all of `target`, whose size in pixels is `size`, and submits the work.
    pub fn draw(&mut self, gpu: &Gpu, scene: &Scene, target: &TextureView, size: [u32; 2]) -> Stats {
        if size.contains(&0) {
            return Stats::default();
        }
        let stats = self.batches.prepare(scene, size);
        self.meshes.update(gpu, &self.batches);
        self.upload(gpu, scene, size);
        let screen = self.screen.take().filter(|screen| screen.size == size);
        let screen = screen.unwrap_or_else(|| Screen::new(gpu, size, self.format, self.samples));

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (map, sun) in self.shadow_maps.layers.iter().zip(&self.suns) {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(depth(map, StoreOp::Store)),
                ..Default::default()
            });
            pass.set_bind_group(0, &sun.group, &[]);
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
        pass.set_bind_group(0, &self.camera.group, &[]);
        self.draw_models(&mut pass, |style| style == Style::Solid);
        pass.set_pipeline(&self.pipelines.sky);
        pass.draw(0..3, 0..1);
        self.draw_models(&mut pass, |style| !matches!(style, Style::Shadow | Style::Solid));
        self.draw_lines(&mut pass, scene);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        self.screen = Some(screen);
        stats
    }

    fn upload(&mut self, gpu: &Gpu, scene: &Scene, size: [u32; 2]) {
        let view = View::new(scene, size);
        let frame = Frame::new(scene, &view, size, self.batches.underwater);
        gpu.queue.write_buffer(&self.camera.uniform, 0, bytemuck::bytes_of(&frame));
        for (sun, to_clip) in self.suns.iter().zip(frame.to_shadow) {
            let mut frame = frame;
            frame.to_clip = to_clip;
            gpu.queue.write_buffer(&sun.uniform, 0, bytemuck::bytes_of(&frame));
        }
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

    fn draw_models(&self, pass: &mut wgpu::RenderPass, wanted: impl Fn(Style) -> bool) {
        pass.set_vertex_buffer(1, self.records.slice(..));
        for draw in self.batches.draws.iter().filter(|draw| wanted(draw.style)) {
            let Some(mesh) = self.meshes.get(draw.model) else { continue };
            pass.set_vertex_buffer(0, mesh.vertices.slice(..));
            pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            for part in &mesh.parts {
                let Some(pipeline) = self.pipelines.of(draw, part) else { continue };
                pass.set_pipeline(pipeline);
                pass.set_bind_group(1, &part.material, &[]);
                pass.draw_indexed(part.indices.clone(), 0, draw.records.clone());
            }
        }
    }

    fn draw_lines(&self, pass: &mut wgpu::RenderPass, scene: &Scene) {
        let tested = scene.lines.iter().filter(|line| !line.on_top).count() as u32;
        let all = scene.lines.len() as u32;
        pass.set_vertex_buffer(0, self.lines.slice(..));
        for (pipeline, lines) in [(&self.pipelines.lines, 0..tested), (&self.pipelines.lines_on_top, tested..all)] {
            if !lines.is_empty() {
                pass.set_pipeline(pipeline);
                pass.draw(0..6, lines);
            }
        }
    }

    /// Noise is too slow to work out for every pixel of every frame, so it is drawn once into a cube.
    fn paint_nebula(&self, gpu: &Gpu) {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (view, face) in self.nebula.layers.iter().zip(0..) {
            let color_attachments = &[Some(color(view, None))];
            let mut pass =
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
            pass.set_pipeline(&self.pipelines.nebula);
            pass.draw(3 * face..3 * face + 3, 0..1);
        }
        gpu.queue.submit([encoder.finish()]);
    }
}

fn buffer(gpu: &Gpu, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: size as u64,
        usage,
        mapped_at_creation: false,
    })
}

/// Writes the pieces end to end in a vertex buffer, which grows if it must.
fn refill<'a, I: Iterator<Item = &'a [u8]>>(gpu: &Gpu, target: &mut wgpu::Buffer, pieces: impl Fn() -> I) {
    let bytes: usize = pieces().map(<[u8]>::len).sum();
    if bytes as u64 > target.size() {
        *target = buffer(gpu, bytes.next_power_of_two(), BufferUsages::VERTEX);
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
