//! Decodes images, makes their mipmaps, and shares one texture among everything that holds the same image.

use super::deform::WIDTH;
use super::gpu::Gpu;
use super::targets;
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use crate::geometry::mesh::to_linear;
use crate::media::Image;
use glamx::Vec4;
use image::RgbaImage;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use wgpu::util::DeviceExt;

/// For all the textures in use at once.
const MAX_BYTES: usize = 2 << 30;
/// How far white stands above black in a bump map, as a share of the image's width.
const BUMP_HEIGHT: f32 = 0.02;

pub struct Texture {
    pub view: wgpu::TextureView,
    pub is_opaque: bool,
    bytes: usize,
}

/// What an image's numbers mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Content {
    Color,
    Data,
    /// A grey one holds heights, as MTL's bump maps do.
    Normals,
}

struct Key(Arc<Image>, Content);

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.1 == other.1 && (Arc::ptr_eq(&self.0, &other.0) || *self.0.bytes == *other.0.bytes)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.bytes.len(), self.1).hash(state);
    }
}

#[derive(Default)]
pub struct Textures(HashMap<Key, Arc<Texture>>);

impl Textures {
    pub fn load(&mut self, gpu: &Gpu, image: &Arc<Image>, content: Content) -> Result<Arc<Texture>, Problem> {
        let key = Key(image.clone(), content);
        if let Some(texture) = self.0.get(&key) {
            return Ok(texture.clone());
        }
        let mut pixels = image.decode()?;
        if content == Content::Normals && pixels.pixels().all(|it| it[0] == it[1] && it[1] == it[2]) {
            pixels = normals_of_heights(&pixels);
        }
        let no_room = || {
            Problem::new(format!("{} does not fit in graphics memory", image.subject), "use fewer or smaller images")
        };
        let fits = self.0.values().map(|texture| texture.bytes).sum::<usize>() + pixels.len() <= MAX_BYTES
            && pixels.width().max(pixels.height()) <= gpu.device.limits().max_texture_dimension_2d;
        let texture = fits.then(|| gpu.checked(|| upload(gpu, pixels, content)).ok()).flatten().ok_or_else(no_room)?;
        self.0.insert(key, texture.clone());
        Ok(texture)
    }

    pub fn drop_unused(&mut self) {
        self.0.retain(|_, texture| Arc::strong_count(texture) > 1);
    }
}

pub fn upload(gpu: &Gpu, image: RgbaImage, content: Content) -> Arc<Texture> {
    let (size, is_opaque) = (image.dimensions().into(), image.pixels().all(|pixel| pixel[3] == u8::MAX));
    let levels = std::iter::successors(Some(image), |image| halve(image, content));
    let levels: Vec<_> = levels.map(RgbaImage::into_raw).collect();
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: levels.len() as u32,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        ..targets::descriptor(size, if content == Content::Color { format.add_srgb_suffix() } else { format })
    };
    let bytes = levels.concat();
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &bytes);
    Arc::new(Texture { view: texture.create_view(&Default::default()), is_opaque, bytes: bytes.len() })
}

/// Colours are averaged in linear light and weighted by alpha, or they would darken and grow fringes with distance.
fn halve(image: &RgbaImage, content: Content) -> Option<RgbaImage> {
    let (width, height) = image.dimensions();
    if width.max(height) <= 1 {
        return None;
    }
    let linear: [f32; 256] = std::array::from_fn(|value| to_linear(value as f32 / 255.0));
    Some(RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let at = |(right, down): (u32, u32)| {
            image.get_pixel((2 * x + right).min(width - 1), (2 * y + down).min(height - 1)).0
        };
        let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(at);
        if content != Content::Color || four[1..] == four[..3] {
            let mean = |part: usize| (four.iter().map(|pixel| u32::from(pixel[part])).sum::<u32>() + 2) / 4;
            return image::Rgba(std::array::from_fn(|part| mean(part) as u8));
        }
        let mut sum = Vec4::ZERO;
        for pixel in four {
            let [red, green, blue, _] = pixel.map(|value| linear[usize::from(value)]);
            sum += Vec4::new(red, green, blue, 1.0) * (f32::from(pixel[3]) + 0.01);
        }
        let encode = |total: f32| {
            let mean = total / sum.w * 0.9999;
            linear.partition_point(|step| *step < mean).min(255) as u8
        };
        image::Rgba([encode(sum.x), encode(sum.y), encode(sum.z), (sum.w / 4.0) as u8])
    }))
}

fn normals_of_heights(heights: &RgbaImage) -> RgbaImage {
    let (width, height) = heights.dimensions();
    let at = |x: u32, y: u32| f32::from(heights.get_pixel(x % width, y % height)[0]) / 255.0 * BUMP_HEIGHT;
    RgbaImage::from_fn(width, height, |x, y| {
        let rightward = (at(x + 1, y) - at(x + width - 1, y)) * 0.5 * width as f32;
        let downward = (at(x, y + 1) - at(x, y + height - 1)) * 0.5 * height as f32;
        let normal = Vec3::new(-rightward, downward, 1.0).normalize().extend(1.0);
        image::Rgba(normal.to_array().map(|part| (part * 127.5 + 128.0) as u8))
    })
}

/// A texture that a vertex shader reads as one long list. Not every adapter lets it read a buffer.
pub struct List {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl List {
    pub fn new(gpu: &Gpu, length: usize) -> Self {
        let descriptor = wgpu::TextureDescriptor {
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            ..targets::descriptor(
                [WIDTH as u32, length.div_ceil(WIDTH).max(1) as u32],
                wgpu::TextureFormat::Rgba32Float,
            )
        };
        let texture = gpu.device.create_texture(&descriptor);
        Self { view: texture.create_view(&Default::default()), texture }
    }

    pub fn capacity(&self) -> usize {
        WIDTH * self.texture.height() as usize
    }

    pub fn write(&self, gpu: &Gpu, texels: &[[f32; 4]]) {
        let (rows, rest) = texels.split_at(texels.len() / WIDTH * WIDTH);
        for (piece, y) in [(rows, 0), (rest, rows.len() / WIDTH)].into_iter().filter(|(piece, _)| !piece.is_empty()) {
            let (width, height) = (piece.len().min(WIDTH) as u32, piece.len().div_ceil(WIDTH) as u32);
            let origin = wgpu::Origin3d { x: 0, y: y as u32, z: 0 };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() },
                bytemuck::cast_slice(piece),
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(16 * width), ..Default::default() },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
        }
    }
}
