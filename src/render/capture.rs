//! Draws a scene off screen and reads the picture back.

use super::gpu::{Gpu, GpuError};
use super::renderer::Renderer;
use super::scene::Scene;
use super::targets;
use image::RgbaImage;
use wgpu::TextureFormat::{Bgra8UnormSrgb, Rgba8UnormSrgb};

type Finish<'a> = &'a mut dyn FnMut(&wgpu::TextureView);

impl Renderer {
    #[cfg(test)]
    pub fn capture(&mut self, gpu: &Gpu, scene: &Scene, size: [u32; 2]) -> Result<RgbaImage, GpuError> {
        self.capture_with(gpu, scene, size, &mut |_| {})
    }

    /// The picture, in sRGB, with whatever `finish` draws over the scene.
    pub fn capture_with(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        size: [u32; 2],
        finish: Finish,
    ) -> Result<RgbaImage, GpuError> {
        let [width, height] = size;
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if !size.iter().all(|side| (1..=limit).contains(side)) {
            let message =
                format!("a picture cannot be {width} by {height} pixels: each side must be from 1 to {limit}");
            return Err(GpuError { message, hint: "ask for another size, such as 1280 by 720" });
        }
        if !matches!(self.format, Rgba8UnormSrgb | Bgra8UnormSrgb) {
            return Renderer::new(gpu, Self::OFFSCREEN)?.capture_with(gpu, scene, size, finish);
        }
        let failed = |cause: &dyn std::fmt::Display| GpuError::driver("the picture cannot be drawn", cause);
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer =
            gpu.checked(|| self.draw_to_buffer(gpu, scene, size, stride, finish)).map_err(|error| failed(&error))?;
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| failed(&error))?;
        let bytes = buffer.get_mapped_range(..).map_err(|error| failed(&error))?;

        let mut image = RgbaImage::new(width, height);
        for (row, padded) in image.chunks_exact_mut(4 * width as usize).zip(bytes.chunks_exact(stride as usize)) {
            row.copy_from_slice(&padded[..row.len()]);
        }
        if self.format == Bgra8UnormSrgb {
            for pixel in image.pixels_mut() {
                pixel.0.swap(0, 2);
            }
        }
        Ok(image)
    }

    fn draw_to_buffer(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        size: [u32; 2],
        stride: u32,
        finish: Finish,
    ) -> wgpu::Buffer {
        let mut descriptor = targets::descriptor(size, self.format);
        descriptor.usage |= wgpu::TextureUsages::COPY_SRC;
        let texture = gpu.device.create_texture(&descriptor);
        let target = texture.create_view(&Default::default());
        self.draw(gpu, scene, &target, size);
        finish(&target);

        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(size[1]),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, descriptor.size);
        gpu.queue.submit([encoder.finish()]);
        buffer
    }
}
