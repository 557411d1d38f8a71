//! Every render pipeline, and the layouts of what they read.

use super::Gpu;
use super::batch::{Draw, Faces, Record, Style};
use super::meshes::GpuPart;
use super::targets::{DEPTH, NEBULA};
use super::uniforms::LineRecord;
use wgpu::{BindGroupLayout, BindingType, BlendState, CompareFunction, RenderPipeline, VertexBufferLayout};
use wgpu::{SamplerBindingType, TextureSampleType, TextureViewDimension, VertexStepMode, vertex_attr_array};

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
];

const LINE_BUFFERS: &[Option<VertexBufferLayout>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<LineRecord>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32],
})];

const MULTIPLY: BlendState = BlendState {
    color: wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Zero,
        dst_factor: wgpu::BlendFactor::Src,
        operation: wgpu::BlendOperation::Add,
    },
    alpha: wgpu::BlendComponent::OVER,
};

pub struct Layouts {
    pub frame: BindGroupLayout,
    /// The frame's values alone: a pass cannot read the shadow map that it draws.
    pub shadow: BindGroupLayout,
    pub material: BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = |types: &[BindingType]| {
            let entry = |(ty, binding): (&BindingType, u32)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: if binding == 0 {
                    wgpu::ShaderStages::VERTEX_FRAGMENT
                } else {
                    wgpu::ShaderStages::FRAGMENT
                },
                ty: *ty,
                count: None,
            };
            let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let texture =
            |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let color = TextureSampleType::Float { filterable: true };
        let smooth = BindingType::Sampler(SamplerBindingType::Filtering);
        // With its size stated, a shader that outgrows a uniform is refused when it is built, not when it draws.
        let uniform_of = |bytes: usize| BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(bytes as u64),
        };
        let frame = uniform_of(size_of::<super::uniforms::Frame>());
        Self {
            frame: layout(&[
                frame,
                texture(TextureSampleType::Depth, TextureViewDimension::D2Array),
                BindingType::Sampler(SamplerBindingType::Comparison),
                texture(color, TextureViewDimension::Cube),
                smooth,
            ]),
            shadow: layout(&[frame]),
            material: layout(&[uniform_of(size_of::<[f32; 8]>()), texture(color, TextureViewDimension::D2), smooth]),
        }
    }
}

/// Binds the resources in order, from binding 0.
pub fn bind<const N: usize>(
    gpu: &Gpu,
    layout: &BindGroupLayout,
    resources: [wgpu::BindingResource; N],
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        resources.into_iter().zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// Arrays are indexed by `Faces`.
pub struct Pipelines {
    shadow: [RenderPipeline; 3],
    shadow_cutout: RenderPipeline,
    plain: [RenderPipeline; 3],
    textured: [RenderPipeline; 3],
    clear: [RenderPipeline; 2],
    water_tint: RenderPipeline,
    water: [RenderPipeline; 2],
    halo: [RenderPipeline; 2],
    pub nebula: RenderPipeline,
    pub sky: RenderPipeline,
    pub lines: RenderPipeline,
    pub lines_on_top: RenderPipeline,
}

/// How one pipeline differs from the others.
#[derive(Clone, Copy)]
struct Recipe<'a> {
    vertex: &'a str,
    fragment: Option<&'a str>,
    groups: &'a [Option<&'a BindGroupLayout>],
    buffers: &'a [Option<VertexBufferLayout<'a>>],
    faces: Faces,
    /// None draws depth alone.
    format: Option<wgpu::TextureFormat>,
    samples: u32,
    depth: Option<CompareFunction>,
    /// Blended things write no depth.
    blend: Option<BlendState>,
    /// Loses to whatever lies in the same plane: a lit surface to itself, or water to the wall of its pool.
    pushed_back: bool,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts, source: &str, format: wgpu::TextureFormat, samples: u32) -> Self {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("shaders"), source });
        let build = |recipe: Recipe| recipe.build(gpu, &module);
        let two = |recipe: Recipe| [Faces::Front, Faces::Back].map(|faces| build(Recipe { faces, ..recipe }));
        let three =
            |recipe: Recipe| [Faces::Front, Faces::Back, Faces::Both].map(|faces| build(Recipe { faces, ..recipe }));
        let solid = Recipe {
            vertex: "surface_vertex",
            fragment: Some("plain_fragment"),
            groups: &[Some(&layouts.frame), Some(&layouts.material)],
            buffers: MODEL_BUFFERS,
            faces: Faces::Both,
            format: Some(format),
            samples,
            depth: Some(CompareFunction::GreaterEqual),
            blend: None,
            pushed_back: false,
        };
        let groups = &[Some(&layouts.shadow), Some(&layouts.material)];
        let shadow = Recipe {
            vertex: "shadow_vertex",
            fragment: None,
            groups,
            format: None,
            samples: 1,
            pushed_back: true,
            ..solid
        };
        let blended = Recipe { blend: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..solid };
        let groups = &[Some(&layouts.frame)];
        let sky = Recipe { vertex: "sky_vertex", fragment: Some("sky_fragment"), groups, buffers: &[], ..solid };
        let lines =
            Recipe { vertex: "line_vertex", fragment: Some("line_fragment"), groups, buffers: LINE_BUFFERS, ..blended };
        Self {
            shadow: three(shadow),
            shadow_cutout: build(Recipe { fragment: Some("shadow_cutout_fragment"), ..shadow }),
            plain: three(solid),
            textured: three(Recipe { fragment: Some("textured_fragment"), ..solid }),
            clear: two(Recipe { fragment: Some("clear_fragment"), pushed_back: true, ..blended }),
            water_tint: build(Recipe {
                fragment: Some("water_tint_fragment"),
                faces: Faces::Front,
                blend: Some(MULTIPLY),
                pushed_back: true,
                ..solid
            }),
            water: two(Recipe { fragment: Some("water_fragment"), pushed_back: true, ..blended }),
            halo: two(Recipe { vertex: "halo_vertex", fragment: Some("halo_fragment"), ..blended }),
            nebula: build(Recipe {
                fragment: Some("nebula_fragment"),
                groups: &[],
                format: Some(NEBULA),
                samples: 1,
                depth: None,
                ..sky
            }),
            sky: build(sky),
            lines: build(lines),
            lines_on_top: build(Recipe { depth: Some(CompareFunction::Always), ..lines }),
        }
    }

    /// None for a part that another draw takes care of.
    pub fn of(&self, draw: &Draw, part: &GpuPart) -> Option<&RenderPipeline> {
        let faces = draw.faces as usize;
        Some(match draw.style {
            Style::Shadow | Style::Solid if part.clear => return None,
            Style::ClearParts if !part.clear => return None,
            Style::Shadow if part.cutout => &self.shadow_cutout,
            Style::Shadow => &self.shadow[faces],
            Style::Solid if part.texture.is_some() => &self.textured[faces],
            Style::Solid => &self.plain[faces],
            Style::Clear | Style::ClearParts => &self.clear[faces],
            Style::WaterTint => &self.water_tint,
            Style::Water => &self.water[faces],
            Style::Halo => &self.halo[faces],
        })
    }
}

impl Recipe<'_> {
    fn build(&self, gpu: &Gpu, module: &wgpu::ShaderModule) -> RenderPipeline {
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: self.groups, ..Default::default() };
        let target = self.format.map(|format| Some(wgpu::ColorTargetState { blend: self.blend, ..format.into() }));
        let push = wgpu::DepthBiasState { constant: -16, slope_scale: -1.5, clamp: 0.0 };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: self.fragment.or(Some(self.vertex)),
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            fragment: self.fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                targets: target.as_slice(),
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: match self.faces {
                    Faces::Front => Some(wgpu::Face::Back),
                    Faces::Back => Some(wgpu::Face::Front),
                    Faces::Both => None,
                },
                ..Default::default()
            },
            depth_stencil: self.depth.map(|compare| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(self.blend.is_none()),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: if self.pushed_back { push } else { Default::default() },
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
