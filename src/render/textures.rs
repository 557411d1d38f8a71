//! Decodes meshes' images, makes their mipmaps, and shares one texture among all the meshes that embed the same image.

use super::Gpu;
use super::scene::to_linear;
use glamx::Vec4;
use image::{ImageError, RgbaImage};
use std::collections::HashMap;
use std::sync::Arc;
use wgpu::util::DeviceExt;

/// The longest side of an image, in pixels.
const MAX_SIDE: u32 = 8192;

pub type Texture = Arc<wgpu::TextureView>;

#[derive(Default)]
pub struct Textures(HashMap<Arc<[u8]>, Texture>);

impl Textures {
    /// The error says why the image cannot be shown.
    pub fn load(&mut self, gpu: &Gpu, file: &Arc<[u8]>) -> Result<Texture, String> {
        if let Some(texture) = self.0.get(file) {
            return Ok(texture.clone());
        }
        let image = decode(file, MAX_SIDE.min(gpu.device.limits().max_texture_dimension_2d))?;
        let texture = gpu.checked(|| upload(gpu, image)).map_err(|_| "it does not fit in graphics memory")?;
        self.0.insert(file.clone(), texture.clone());
        Ok(texture)
    }

    pub fn drop_unused(&mut self) {
        self.0.retain(|_, texture| Arc::strong_count(texture) > 1);
    }
}

fn decode(file: &[u8], max_side: u32) -> Result<RgbaImage, String> {
    let unknown = || "it is not a PNG or JPEG image".to_owned();
    let format = image::guess_format(file).map_err(|_| unknown())?;
    let mut reader = image::ImageReader::with_format(std::io::Cursor::new(file), format);
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(max_side), Some(max_side));
    reader.limits(limits);
    reader.decode().map(|image| image.into_rgba8()).map_err(|error| match error {
        ImageError::Limits(_) => format!("it is larger than {max_side} pixels on a side"),
        ImageError::Unsupported(_) => unknown(),
        other => format!("it is damaged ({other})"),
    })
}

pub fn upload(gpu: &Gpu, image: RgbaImage) -> Texture {
    let (width, height) = image.dimensions();
    let levels: Vec<_> = std::iter::successors(Some(image), halve).map(RgbaImage::into_raw).collect();
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: levels.len() as u32,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        ..super::targets::descriptor([width, height], wgpu::TextureFormat::Rgba8UnormSrgb)
    };
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &levels.concat());
    Arc::new(texture.create_view(&Default::default()))
}

/// Averages in linear light and weights by alpha, or textures would darken and grow fringes with distance.
fn halve(image: &RgbaImage) -> Option<RgbaImage> {
    let (width, height) = image.dimensions();
    if width.max(height) <= 1 {
        return None;
    }
    let linear: [f32; 256] = std::array::from_fn(|value| to_linear(value as f32 / 255.0));
    Some(RgbaImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let mut sum = Vec4::ZERO;
        for (right, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let pixel = image.get_pixel((2 * x + right).min(width - 1), (2 * y + down).min(height - 1)).0;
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
