//! What the shaders read, group by group.

use super::gpu::Gpu;
use super::uniforms::Frame;
use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroupLayout, BindingType, SamplerBindingType, TextureSampleType, TextureViewDimension};

/// The slots of a material's maps.
pub const SLOTS: usize = 8;

/// As `material.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct MaterialValues {
    pub color: [f32; 4],
    pub emissive_cutoff: [f32; 4],
    pub specular_metal: [f32; 4],
    pub roughness_normal_occlusion: [f32; 3],
    pub flags: u32,
    pub maps: [[[f32; 4]; 2]; SLOTS],
}

#[derive(Clone)]
pub struct Layouts {
    pub frame: BindGroupLayout,
    /// The frame's values and deforms alone: a pass cannot read the shadow map that it draws.
    pub shadow: BindGroupLayout,
    pub material: BindGroupLayout,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        // Each starts with its values and a list, and only those are read for vertices.
        let layout = |types: &[BindingType]| {
            let entry = |(ty, binding): (&BindingType, u32)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: match binding {
                    0 => wgpu::ShaderStages::VERTEX_FRAGMENT,
                    1 => wgpu::ShaderStages::VERTEX,
                    _ => wgpu::ShaderStages::FRAGMENT,
                },
                ty: *ty,
                count: None,
            };
            let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let texture =
            |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let list = texture(TextureSampleType::Float { filterable: false }, TextureViewDimension::D2);
        let color = TextureSampleType::Float { filterable: true };
        let (image, smooth) =
            (texture(color, TextureViewDimension::D2), BindingType::Sampler(SamplerBindingType::Filtering));
        // With its size stated, a shader that outgrows a uniform is refused when it is built, not when it draws.
        let uniform_of = |bytes: usize| BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(bytes as u64),
        };
        let frame = uniform_of(size_of::<Frame>());
        Self {
            frame: layout(&[
                frame,
                list,
                texture(TextureSampleType::Depth, TextureViewDimension::D2Array),
                BindingType::Sampler(SamplerBindingType::Comparison),
                texture(color, TextureViewDimension::Cube),
                smooth,
                image,
                smooth,
            ]),
            shadow: layout(&[frame, list]),
            material: layout(
                &[vec![uniform_of(size_of::<MaterialValues>()), list], [image, smooth].repeat(SLOTS)].concat(),
            ),
        }
    }
}

/// Binds the resources in order, from binding 0.
pub fn bind<'a>(
    gpu: &Gpu,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        resources.into_iter().zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
