//! Puts materials on the GPU, with their textures and samplers.

use super::gpu::Gpu;
use super::layouts::{MaterialValues, SLOTS, bind};
use super::textures::{self, Content, List, Texture, Textures};
use crate::diagnostic::Problem;
use crate::geometry::Mesh;
use crate::geometry::mesh::{Alpha, Material, Sampler, Shading, Slot, Wrap};
use crate::media::Image;
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, FilterMode, MipmapFilterMode};

// Bits of a material's flags, above those of its slots, as in `material.wgsl`.
const PHYSICAL: u32 = 1 << 8;
const UNLIT: u32 = 1 << 9;
const ONE_SIDED: u32 = 1 << 10;
const BLENDS: u32 = 1 << 11;
const GLOSS: u32 = 1 << 12;
const TILED: u32 = 1 << 13;
pub const PAINTED: u32 = 1 << 14;
pub const HAS_UVS: u32 = 1 << 15;
pub const RIGGED: u32 = 1 << 16;

/// Something that cannot be shown.
#[derive(Clone, Debug)]
pub struct MeshWarning {
    /// Compare it by address to find the file that it came from. It is dangling for an image that is part of no mesh.
    pub mesh: Weak<Mesh>,
    pub problem: Problem,
}

pub struct GpuMaterial {
    pub group: wgpu::BindGroup,
    /// Whether it may have holes, which its shadow must have too.
    pub has_holes: bool,
    _textures: Vec<Arc<Texture>>,
}

/// What a material takes from the mesh that it is on.
#[derive(Default)]
pub struct Wearer<'a> {
    pub mesh: Weak<Mesh>,
    pub flags: u32,
    pub morphs: Option<&'a List>,
    pub has_vertex_alpha: bool,
}

pub struct Materials {
    pub textures: Textures,
    pub white: Arc<Texture>,
    pub warnings: Vec<MeshWarning>,
    no_morphs: List,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    layout: wgpu::BindGroupLayout,
}

impl Materials {
    pub fn new(gpu: &Gpu, layout: wgpu::BindGroupLayout) -> Self {
        let white = textures::upload(gpu, image::RgbaImage::from_pixel(1, 1, image::Rgba([255; 4])), Content::Color);
        let (textures, no_morphs) = (Textures::default(), List::new(gpu, 0));
        Self { textures, white, warnings: Vec::new(), no_morphs, samplers: HashMap::new(), layout }
    }

    /// A map whose image cannot be shown is left out, with a warning.
    pub fn load(&mut self, gpu: &Gpu, material: &Material, wearer: &Wearer) -> GpuMaterial {
        let bit = |is_set: bool, bit: u32| u32::from(is_set) * bit;
        let cutoff = if let Alpha::Cutoff(cutoff) = material.alpha { cutoff } else { 0.0 };
        let mut values = MaterialValues {
            color: material.color,
            emissive_cutoff: material.emissive.extend(cutoff).into(),
            specular_metal: material.specular.extend(material.metal).into(),
            roughness_normal_occlusion: [material.roughness, material.normal_scale, material.occlusion],
            flags: wearer.flags
                | bit(material.shading == Shading::Physical, PHYSICAL)
                | bit(material.shading == Shading::Unlit, UNLIT)
                | bit(material.is_one_sided, ONE_SIDED)
                | bit(material.alpha == Alpha::Blend, BLENDS)
                | bit(material.is_gloss, GLOSS)
                | bit(material.is_tiled, TILED),
            maps: Default::default(),
        };
        let mut slots = vec![(self.white.clone(), self.sampler(gpu, Sampler::default())); SLOTS];
        let mut may_be_clear = wearer.has_vertex_alpha || material.color[3] < 1.0 || cutoff > 1.0;
        for (slot, map) in &material.maps {
            let content = match slot {
                Slot::Color | Slot::Emissive | Slot::Specular => Content::Color,
                Slot::Normal => Content::Normals,
                Slot::Opacity | Slot::Occlusion | Slot::Roughness | Slot::Metal => Content::Data,
            };
            let Some(texture) = self.texture(gpu, &map.image, content, &wearer.mesh) else { continue };
            may_be_clear |= *slot == Slot::Opacity || (*slot == Slot::Color && !texture.is_opaque);
            let [a, b, c, d, right, down] = map.transform.to_cols_array();
            values.maps[*slot as usize] =
                [[a, c, right, f32::from(map.uses_second_uvs)], [b, d, down, f32::from(map.channel as u8)]];
            values.flags |= 1 << *slot as u32;
            slots[*slot as usize] = (texture, self.sampler(gpu, map.sampler));
        }
        let (contents, usage) = (bytemuck::bytes_of(&values), wgpu::BufferUsages::UNIFORM);
        let uniform = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let morphs = BindingResource::TextureView(&wearer.morphs.unwrap_or(&self.no_morphs).view);
        let maps =
            slots.iter().flat_map(|it| [BindingResource::TextureView(&it.0.view), BindingResource::Sampler(&it.1)]);
        GpuMaterial {
            group: bind(gpu, &self.layout, [uniform.as_entire_binding(), morphs].into_iter().chain(maps)),
            has_holes: may_be_clear && material.alpha != Alpha::Opaque,
            _textures: slots.into_iter().map(|(texture, _)| texture).collect(),
        }
    }

    pub fn texture(
        &mut self,
        gpu: &Gpu,
        image: &Arc<Image>,
        content: Content,
        mesh: &Weak<Mesh>,
    ) -> Option<Arc<Texture>> {
        self.textures.load(gpu, image, content).map_err(|problem| self.warn(mesh, problem)).ok()
    }

    pub fn warn(&mut self, mesh: &Weak<Mesh>, problem: Problem) {
        self.warnings.retain(|old| old.problem != problem);
        self.warnings.push(MeshWarning { mesh: mesh.clone(), problem });
    }

    pub fn sampler(&mut self, gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
        let make = || {
            let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
                Wrap::Repeat => wgpu::AddressMode::Repeat,
                Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
                Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            });
            let [near, far, between] = sampler.is_nearest;
            let filter = |is_nearest| if is_nearest { FilterMode::Nearest } else { FilterMode::Linear };
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u,
                address_mode_v,
                mag_filter: filter(near),
                min_filter: filter(far),
                mipmap_filter: if between || sampler.has_no_mipmaps {
                    MipmapFilterMode::Nearest
                } else {
                    MipmapFilterMode::Linear
                },
                // At zero, everything would count as magnified.
                lod_max_clamp: if sampler.has_no_mipmaps { 0.25 } else { 32.0 },
                anisotropy_clamp: if gpu.is_software() || near || far || between || sampler.has_no_mipmaps {
                    1
                } else {
                    8
                },
                ..Default::default()
            })
        };
        self.samplers.entry(sampler).or_insert_with(make).clone()
    }
}
