//! Every render pipeline. Those for materials are built when first needed, so a level without any never waits for them.

use super::batch::particles::ParticleRecord;
use super::batch::{Draw, Faces, Record, Style};
use super::gpu::Gpu;
use super::layouts::Layouts;
use super::meshes::{DetailRecord, GpuMesh, GpuPart};
use super::targets::{DEPTH, NEBULA};
use super::uniforms::LineRecord;
use std::cell::RefCell;
use std::collections::HashMap;
use wgpu::{BlendState, CompareFunction, RenderPipeline, VertexBufferLayout, VertexStepMode, vertex_attr_array};

/// Plumb's own shapes use the first two.
const MODEL_BUFFERS: &[Option<VertexBufferLayout>] = &[
    Some(VertexBufferLayout {
        array_stride: size_of::<[f32; 8]>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<Record>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Uint32],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<DetailRecord>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![
            8 => Unorm16x4, 9 => Float32x2, 10 => Snorm16x4, 11 => Uint16x4, 12 => Unorm16x4, 13 => Uint32x2
        ],
    }),
];

const LINE_BUFFERS: &[Option<VertexBufferLayout>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<LineRecord>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32],
})];

const PARTICLE_BUFFERS: &[Option<VertexBufferLayout>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<ParticleRecord>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x2],
})];

const MULTIPLY: BlendState = BlendState {
    color: wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Zero,
        dst_factor: wgpu::BlendFactor::Src,
        operation: wgpu::BlendOperation::Add,
    },
    alpha: wgpu::BlendComponent::OVER,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Job {
    Shadow(Finish),
    ShadowWithHoles,
    Solid(Finish),
    Silhouette(Finish),
    Clear(Finish),
    WaterTint,
    Water,
    Halo,
    Particles,
    Nebula,
    Sky,
    Lines,
    LinesOnTop,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Finish {
    Plain,
    Material,
}

impl Job {
    /// `None` for a part that another draw takes care of.
    pub fn of(draw: &Draw, mesh: &GpuMesh, part: &GpuPart) -> Option<Self> {
        let finish = if mesh.details.is_some() { Finish::Material } else { Finish::Plain };
        Some(match draw.style {
            Style::Shadow | Style::Solid | Style::Silhouette | Style::OverSilhouette if !part.is_solid => return None,
            Style::ClearParts if !part.is_clear => return None,
            Style::Shadow if part.material.has_holes => Self::ShadowWithHoles,
            Style::Shadow => Self::Shadow(finish),
            Style::Solid | Style::OverSilhouette => Self::Solid(finish),
            Style::Silhouette => Self::Silhouette(finish),
            Style::Clear | Style::ClearParts => Self::Clear(finish),
            Style::WaterTint => Self::WaterTint,
            Style::Water => Self::Water,
            Style::Halo => Self::Halo,
        })
    }
}

pub struct Pipelines {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    layouts: Layouts,
    format: wgpu::TextureFormat,
    samples: u32,
    built: RefCell<HashMap<(Job, Faces), RenderPipeline>>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts, source: &str, format: wgpu::TextureFormat, samples: u32) -> Self {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("shaders"), source });
        let (device, layouts) = (gpu.device.clone(), layouts.clone());
        let pipelines = Self { device, module, layouts, format, samples, built: RefCell::default() };
        let plain = Finish::Plain;
        pipelines.build_now(&[Faces::Front, Faces::Both], &[Job::Shadow(plain), Job::Solid(plain)]);
        pipelines
            .build_now(&[Faces::Front, Faces::Back], &[Job::Solid(plain), Job::Clear(plain), Job::Water, Job::Halo]);
        pipelines.build_now(&[Faces::Front], &[Job::WaterTint, Job::Silhouette(plain)]);
        pipelines.build_now(&[Faces::Both], &[Job::Particles, Job::Nebula, Job::Sky, Job::Lines, Job::LinesOnTop]);
        pipelines
    }

    /// Builds one for each entry point that is still unused, so that any mistake in them shows now.
    pub fn try_the_rest(&self) {
        self.build_now(&[Faces::Both], &[Job::ShadowWithHoles, Job::Solid(Finish::Material)]);
        self.build_now(&[Faces::Front], &[Job::Clear(Finish::Material)]);
    }

    fn build_now(&self, faces: &[Faces], jobs: &[Job]) {
        for (job, faces) in jobs.iter().flat_map(|job| faces.iter().map(move |faces| (*job, *faces))) {
            self.get(job, faces);
        }
    }

    pub fn get(&self, job: Job, faces: Faces) -> RenderPipeline {
        self.built.borrow_mut().entry((job, faces)).or_insert_with(|| self.build(job, faces)).clone()
    }

    fn build(&self, job: Job, faces: Faces) -> RenderPipeline {
        use Finish::{Material, Plain};
        let (plain, material) = (("surface_vertex", &MODEL_BUFFERS[..2]), ("material_vertex", MODEL_BUFFERS));
        let ((vertex, buffers), fragment) = match job {
            Job::Shadow(Plain) => (("shadow_vertex", plain.1), None),
            Job::Shadow(Material) => (material, None),
            Job::ShadowWithHoles => (material, Some("shadow_cutout_fragment")),
            Job::Solid(Plain) => (plain, Some("plain_fragment")),
            Job::Solid(Material) => (material, Some("material_fragment")),
            Job::Silhouette(Plain) => (plain, Some("silhouette_fragment")),
            Job::Silhouette(Material) => (material, Some("silhouette_fragment")),
            Job::Clear(Plain) => (plain, Some("clear_fragment")),
            Job::Clear(Material) => (material, Some("clear_material_fragment")),
            Job::WaterTint => (plain, Some("water_tint_fragment")),
            Job::Water => (plain, Some("water_fragment")),
            Job::Halo => (("halo_vertex", plain.1), Some("halo_fragment")),
            Job::Particles => (("particle_vertex", PARTICLE_BUFFERS), Some("particle_fragment")),
            Job::Nebula => (("sky_vertex", &[][..]), Some("nebula_fragment")),
            Job::Sky => (("sky_vertex", &[][..]), Some("sky_fragment")),
            Job::Lines | Job::LinesOnTop => (("line_vertex", LINE_BUFFERS), Some("line_fragment")),
        };
        let Layouts { frame, shadow, material } = &self.layouts;
        let (groups, format, samples) = match job {
            Job::Shadow(_) | Job::ShadowWithHoles => (vec![shadow, material], None, 1),
            Job::Nebula => (Vec::new(), Some(NEBULA), 1),
            Job::Sky | Job::Lines | Job::LinesOnTop => (vec![frame], Some(self.format), self.samples),
            _ => (vec![frame, material], Some(self.format), self.samples),
        };
        // Blended things write no depth.
        let blend = match job {
            Job::Shadow(_) | Job::ShadowWithHoles | Job::Solid(_) | Job::Nebula | Job::Sky => None,
            Job::WaterTint => Some(MULTIPLY),
            _ => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        };
        let depth = match job {
            Job::Nebula => None,
            Job::LinesOnTop => Some(CompareFunction::Always),
            Job::Silhouette(_) => Some(CompareFunction::Less),
            _ => Some(CompareFunction::GreaterEqual),
        };
        // These lose to whatever lies in the same plane: a lit surface to itself, or water to the wall of its pool.
        let bias = match job {
            Job::Shadow(_) | Job::ShadowWithHoles | Job::Clear(_) | Job::WaterTint | Job::Water => {
                wgpu::DepthBiasState { constant: -16, slope_scale: -1.5, clamp: 0.0 }
            }
            _ => Default::default(),
        };
        let cull_mode = match faces {
            Faces::Front => Some(wgpu::Face::Back),
            Faces::Back => Some(wgpu::Face::Front),
            Faces::Both => None,
        };

        let (module, groups) = (&self.module, groups.into_iter().map(Some).collect::<Vec<_>>());
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        let target = format.map(|format| Some(wgpu::ColorTargetState { blend, ..format.into() }));
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: fragment.or(Some(vertex)),
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                targets: target.as_slice(),
            }),
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: depth.map(|compare| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(blend.is_none()),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias,
            }),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
