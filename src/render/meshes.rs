//! Keeps the buffers and materials of the models in use on the GPU, and lets the others go.

use super::Gpu;
use super::batch::Batches;
use super::batch::models::{self, Models};
use super::textures::{self, Texture, Textures};
use crate::geometry::Mesh;
use crate::geometry::mesh::Part;
use std::ops::Range;
use std::sync::{Arc, Weak};
use wgpu::util::DeviceExt;

/// Something in a mesh that cannot be shown.
#[derive(Clone, Debug)]
pub struct MeshWarning {
    /// Compare it by address to find the file that it came from.
    pub mesh: Weak<Mesh>,
    pub message: String,
}

pub struct GpuMesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub parts: Vec<GpuPart>,
}

pub struct GpuPart {
    pub indices: Range<u32>,
    pub material: wgpu::BindGroup,
    pub texture: Option<Texture>,
    pub cutout: bool,
    pub clear: bool,
}

struct Slot {
    /// None for a shared shape. Being weak, it still stops a new mesh from taking the same address.
    source: Option<Weak<Mesh>>,
    /// None if it did not fit.
    mesh: Option<GpuMesh>,
}

pub struct Meshes {
    slots: Vec<Option<Slot>>,
    textures: Textures,
    white: Texture,
    sampler: wgpu::Sampler,
    layout: wgpu::BindGroupLayout,
    pub warnings: Vec<MeshWarning>,
}

impl Meshes {
    pub fn new(gpu: &Gpu, layout: wgpu::BindGroupLayout) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: if gpu.is_software() { 1 } else { 8 },
            ..Default::default()
        });
        let white = textures::upload(gpu, image::RgbaImage::from_pixel(1, 1, image::Rgba([255; 4])));
        Self { slots: Vec::new(), textures: Textures::default(), white, sampler, layout, warnings: Vec::new() }
    }

    pub fn get(&self, model: usize) -> Option<&GpuMesh> {
        self.slots[model].as_ref()?.mesh.as_ref()
    }

    /// How many of the scene's own meshes are on the GPU.
    #[cfg(test)]
    pub fn resident(&self) -> usize {
        self.slots.iter().flatten().filter(|slot| slot.source.is_some()).count()
    }

    pub fn update(&mut self, gpu: &Gpu, batches: &Batches) {
        let models = &batches.models;
        self.slots.resize_with(models.count(), || None);
        for (model, slot) in self.slots.iter_mut().enumerate() {
            let current = models.own(model).map(|own| Arc::as_ptr(&own.mesh));
            slot.take_if(|slot| slot.source.as_ref().map(Weak::as_ptr) != current);
        }
        for draw in &batches.draws {
            if self.slots[draw.model].is_none() {
                self.slots[draw.model] = Some(self.load(gpu, models, draw.model));
            }
        }
        self.textures.drop_unused();
    }

    fn load(&mut self, gpu: &Gpu, models: &Models, model: usize) -> Slot {
        let own = models.own(model).map(|own| &own.mesh);
        let mesh = own.cloned().unwrap_or_else(|| Arc::new(models::shared_mesh(model)));
        let vertex = |((position, normal), uv): ((&glamx::Vec3, &glamx::Vec3), &[f32; 2])| {
            [position.x, position.y, position.z, normal.x, normal.y, normal.z, uv[0], uv[1]]
        };
        let vertices: Vec<_> = mesh.positions.iter().zip(&mesh.normals).zip(&mesh.uvs).map(vertex).collect();
        let (vertices, indices): (&[u8], &[u8]) =
            (bytemuck::cast_slice(&vertices), bytemuck::cast_slice(&mesh.triangles));
        let fits = vertices.len().max(indices.len()) as u64 <= gpu.device.limits().max_buffer_size;
        if !fits {
            self.warn(&mesh, "the mesh is too big for this graphics adapter, and is not drawn".to_owned());
        }
        let uploaded = (fits && !indices.is_empty()).then(|| GpuMesh {
            vertices: buffer(gpu, vertices, wgpu::BufferUsages::VERTEX),
            indices: buffer(gpu, indices, wgpu::BufferUsages::INDEX),
            parts: mesh.parts.iter().map(|part| self.part(gpu, &mesh, part)).collect(),
        });
        Slot { source: own.map(Arc::downgrade), mesh: uploaded }
    }

    fn part(&mut self, gpu: &Gpu, mesh: &Arc<Mesh>, part: &Part) -> GpuPart {
        let texture = part.texture.as_ref().and_then(|file| {
            let loaded = self.textures.load(gpu, file);
            loaded.map_err(|why| self.warn(mesh, format!("a texture is left out, because {why}"))).ok()
        });
        let switches = [texture.is_some(), part.cutout, part.tiled, false].map(f32::from);
        let uniform = buffer(gpu, bytemuck::cast_slice(&[part.color, switches]), wgpu::BufferUsages::UNIFORM);
        let resources = [
            uniform.as_entire_binding(),
            wgpu::BindingResource::TextureView(texture.as_ref().unwrap_or(&self.white)),
            wgpu::BindingResource::Sampler(&self.sampler),
        ];
        GpuPart {
            indices: 3 * part.triangles.start as u32..3 * part.triangles.end as u32,
            material: super::pipelines::bind(gpu, &self.layout, resources),
            cutout: part.cutout && texture.is_some(),
            texture,
            clear: part.color[3] < 1.0,
        }
    }

    fn warn(&mut self, mesh: &Arc<Mesh>, message: String) {
        let mesh = Arc::downgrade(mesh);
        self.warnings.retain(|old| old.mesh.strong_count() > 0 && !(old.mesh.ptr_eq(&mesh) && old.message == message));
        self.warnings.push(MeshWarning { mesh, message });
    }
}

fn buffer(gpu: &Gpu, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}
