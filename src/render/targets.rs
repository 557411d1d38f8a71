//! The textures that the renderer draws into on the way to the picture.

use super::gpu::Gpu;
use super::view::SHADOW_SIZE;
use wgpu::{TextureFormat, TextureUsages, TextureView, TextureViewDimension};

pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const NEBULA: TextureFormat = TextureFormat::Rgba8Unorm;
/// Texels along each side of the nebula's cube.
const NEBULA_SIZE: u32 = 256;

pub fn descriptor([width, height]: [u32; 2], format: TextureFormat) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    }
}

/// Four samples a pixel where the adapter can, and otherwise one.
pub fn samples(gpu: &Gpu, format: TextureFormat) -> u32 {
    let flags = |format| gpu.adapter.get_texture_format_features(format).flags;
    let resolves = flags(format).contains(wgpu::TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE);
    if resolves && flags(format).sample_count_supported(4) && flags(DEPTH).sample_count_supported(4) { 4 } else { 1 }
}

/// Those that change with the size of the picture.
pub struct Screen {
    pub size: [u32; 2],
    pub multisampled: Option<TextureView>,
    pub depth: TextureView,
}

impl Screen {
    pub fn new(gpu: &Gpu, size: [u32; 2], format: TextureFormat, sample_count: u32) -> Self {
        let view = |format| {
            let texture =
                gpu.device.create_texture(&wgpu::TextureDescriptor { sample_count, ..descriptor(size, format) });
            texture.create_view(&Default::default())
        };
        Self { size, multisampled: (sample_count > 1).then(|| view(format)), depth: view(DEPTH) }
    }
}

/// A texture that is drawn a layer at a time and sampled whole.
pub struct Layered<const LAYERS: usize> {
    pub whole: TextureView,
    pub layers: [TextureView; LAYERS],
}

pub fn shadow_maps(gpu: &Gpu) -> Layered<2> {
    Layered::new(gpu, SHADOW_SIZE, DEPTH, TextureViewDimension::D2Array)
}

pub fn nebula(gpu: &Gpu) -> Layered<6> {
    Layered::new(gpu, NEBULA_SIZE, NEBULA, TextureViewDimension::Cube)
}

impl<const LAYERS: usize> Layered<LAYERS> {
    fn new(gpu: &Gpu, side: u32, format: TextureFormat, dimension: TextureViewDimension) -> Self {
        let mut descriptor = descriptor([side; 2], format);
        descriptor.size.depth_or_array_layers = LAYERS as u32;
        descriptor.usage |= TextureUsages::TEXTURE_BINDING;
        let texture = gpu.device.create_texture(&descriptor);
        let view = |dimension, first: usize, count: usize| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer: first as u32,
                array_layer_count: Some(count as u32),
                ..Default::default()
            })
        };
        Self {
            whole: view(dimension, 0, LAYERS),
            layers: std::array::from_fn(|layer| view(TextureViewDimension::D2, layer, 1)),
        }
    }
}
