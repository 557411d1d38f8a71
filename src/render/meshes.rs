//! Keeps the buffers and materials of the models in use on the GPU, and lets the others go.

use super::batch::Batches;
use super::batch::models::{self, Model};
use super::deform::WIDTH;
use super::gpu::Gpu;
use super::materials::{self, GpuMaterial, Materials, Wearer};
use super::textures::List;
use crate::diagnostic::Problem;
use crate::geometry::mesh::{Alpha, Detail, Map, Material, Part, Shading, Slot};
use crate::geometry::{Mesh, Vec3};
use crate::media::Image;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use std::sync::Arc;
use wgpu::util::DeviceExt;

pub struct GpuMesh {
    pub vertices: wgpu::Buffer,
    /// `None` for a mesh that can be drawn as Plumb's own shapes are, which is quicker.
    pub details: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    pub parts: Vec<GpuPart>,
}

pub struct GpuPart {
    pub indices: Range<u32>,
    pub material: GpuMaterial,
    pub is_solid: bool,
    pub is_clear: bool,
}

/// A `Detail`, as `deform.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct DetailRecord([u16; 4], [f32; 2], [i16; 4], [u16; 4], [u16; 4], [u32; 2]);

struct Resident {
    /// `None` for a shared shape.
    serial: Option<u64>,
    /// `None` if it did not fit.
    mesh: Option<GpuMesh>,
}

#[derive(Default)]
pub struct Meshes(Vec<Option<Resident>>);

impl Meshes {
    pub fn get(&self, model: usize) -> Option<&GpuMesh> {
        self.0[model].as_ref()?.mesh.as_ref()
    }

    /// How many of the scene's own meshes are on the GPU.
    #[cfg(test)]
    pub fn resident(&self) -> usize {
        self.0.iter().flatten().filter(|resident| resident.serial.is_some()).count()
    }

    pub fn update(&mut self, gpu: &Gpu, batches: &Batches, materials: &mut Materials) {
        let serial = |model| batches.models.own(model).map(|own| own.serial);
        self.0.resize_with(batches.models.count(), || None);
        for (model, resident) in self.0.iter_mut().enumerate() {
            resident.take_if(|resident| resident.serial != serial(model));
        }
        for model in batches.draws.iter().map(|draw| draw.model) {
            self.0[model].get_or_insert_with(|| {
                let mesh = match batches.models.own(model) {
                    Some(Model { mesh, texture, .. }) => {
                        let texture = texture.as_ref().and_then(|texture| texture.upgrade());
                        mesh.upgrade().and_then(|mesh| load(gpu, &mesh, texture, materials))
                    }
                    None => load(gpu, &Arc::new(models::shared_mesh(model)), None, materials),
                };
                Resident { serial: serial(model), mesh }
            });
        }
    }
}

fn is_plain(Part { material, .. }: &Part) -> bool {
    let Material { shading, alpha, maps, is_one_sided, .. } = material;
    (*shading, *alpha) == (Shading::Plain, Alpha::Opaque) && maps.is_empty() && !is_one_sided && !material.is_emissive()
}

fn load(gpu: &Gpu, mesh: &Arc<Mesh>, texture: Option<Arc<Image>>, materials: &mut Materials) -> Option<GpuMesh> {
    let (limits, indices) = (gpu.device.limits(), bytemuck::cast_slice(&mesh.triangles));
    let fits = (mesh.positions.len() * size_of::<DetailRecord>()).max(indices.len()) as u64 <= limits.max_buffer_size
        && 2 * mesh.morphs.len() <= WIDTH * limits.max_texture_dimension_2d as usize;
    if !fits {
        let problem = Problem::new("the mesh is too big for this graphics adapter", "simplify it, or split it");
        materials.warn(&Arc::downgrade(mesh), problem);
    }
    if !fits || indices.is_empty() {
        return None;
    }
    let buffer = |contents: &[u8], usage| {
        gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let vertex = |((position, normal), uv): ((&Vec3, &Vec3), &[f32; 2])| {
        [position.x, position.y, position.z, normal.x, normal.y, normal.z, uv[0], uv[1]]
    };
    let vertices: Vec<_> = mesh.positions.iter().zip(&mesh.normals).zip(&mesh.uvs).map(vertex).collect();
    let details = (texture.is_some() || !mesh.details.is_empty() || !mesh.parts.iter().all(is_plain)).then(|| {
        let record = |at: usize| {
            let Detail { color, second_uv, tangent, bones, weights, morphs } =
                mesh.details.get(at).copied().unwrap_or_default();
            DetailRecord(color, second_uv, tangent, bones, weights, morphs)
        };
        buffer(bytemuck::cast_slice(&(0..vertices.len()).map(record).collect::<Vec<_>>()), wgpu::BufferUsages::VERTEX)
    });

    let morphs = (!mesh.morphs.is_empty()).then(|| {
        let texels = mesh.morphs.iter().flat_map(|it| [it.position.extend(it.weight as f32), it.normal.extend(0.0)]);
        let list = List::new(gpu, 2 * mesh.morphs.len());
        list.write(gpu, &texels.map(<[f32; 4]>::from).collect::<Vec<_>>());
        list
    });
    let bit = |is_set: bool, bit: u32| u32::from(is_set) * bit;
    let wearer = Wearer {
        mesh: Arc::downgrade(mesh),
        flags: bit(texture.is_some(), materials::PAINTED)
            | bit(mesh.uvs.iter().any(|uv| *uv != mesh.uvs[0]), materials::HAS_UVS)
            | bit(mesh.details.first().is_some_and(|detail| detail.weights[0] > 0), materials::RIGGED),
        morphs: morphs.as_ref(),
        has_vertex_alpha: mesh.details.iter().any(|detail| detail.color[3] < u16::MAX),
    };
    let part = |Part { triangles, material }: &Part| {
        let (is_solid, is_clear) = models::passes(material);
        let painted = texture.as_ref().map(|texture| painted(material, texture));
        let material = materials.load(gpu, painted.as_ref().unwrap_or(material), &wearer);
        GpuPart { indices: 3 * triangles.start as u32..3 * triangles.end as u32, material, is_solid, is_clear }
    };
    Some(GpuMesh {
        vertices: buffer(bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
        details,
        indices: buffer(indices, wgpu::BufferUsages::INDEX),
        parts: mesh.parts.iter().map(part).collect(),
    })
}

/// The material with an entity's `texture` for its colour. Clear parts of the image are holes.
fn painted(material: &Material, texture: &Arc<Image>) -> Material {
    let mut painted = material.clone();
    let map = material.map(Slot::Color).cloned().unwrap_or_else(|| Map::new(texture.clone()));
    painted.maps.retain(|(slot, _)| *slot != Slot::Color);
    painted.maps.push((Slot::Color, Map { image: texture.clone(), ..map }));
    if material.alpha == Alpha::Opaque {
        (painted.alpha, painted.color[3]) = (Alpha::Cutoff(0.5), 1.0);
    }
    painted
}
