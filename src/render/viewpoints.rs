//! What holds for a whole frame, on the GPU, as the camera's pass and each of the sun's see it.

use super::gpu::Gpu;
use super::layouts::{Layouts, bind};
use super::materials::Materials;
use super::scene::Scene;
use super::targets::{self, Layered};
use super::textures::{Content, List, Texture};
use super::uniforms::Frame;
use crate::geometry::mesh::{Sampler, Wrap};
use crate::media::Image;
use std::sync::{Arc, Weak};
use wgpu::BindingResource::{Sampler as BoundSampler, TextureView};

pub struct Viewpoints {
    pub shadow_maps: Layered<2>,
    pub nebula: Layered<6>,
    /// The camera's, then one for each shadow map. Empty until the first update.
    pub groups: Vec<wgpu::BindGroup>,
    uniforms: [wgpu::Buffer; 3],
    deforms: List,
    /// The sky's image, and its texture if it can be shown.
    panorama: Option<(Arc<Image>, Option<Arc<Texture>>)>,
}

impl Viewpoints {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            shadow_maps: targets::shadow_maps(gpu),
            nebula: targets::nebula(gpu),
            groups: Vec::new(),
            uniforms: std::array::from_fn(|_| gpu.buffer(size_of::<Frame>(), wgpu::BufferUsages::UNIFORM)),
            deforms: List::new(gpu, 0),
            panorama: None,
        }
    }

    pub fn update(&mut self, gpu: &Gpu, scene: &Scene, mut frame: Frame, layouts: &Layouts, materials: &mut Materials) {
        let texels = scene.deforms.texels();
        if texels.len() > self.deforms.capacity() {
            (self.deforms, self.groups) = (List::new(gpu, texels.len().next_power_of_two()), Vec::new());
        }
        self.deforms.write(gpu, texels);
        if self.panorama.as_ref().map(|it| Arc::as_ptr(&it.0)) != scene.sky.image.as_ref().map(Arc::as_ptr) {
            let load =
                |image: &Arc<Image>| (image.clone(), materials.texture(gpu, image, Content::Color, &Weak::new()));
            (self.panorama, self.groups) = (scene.sky.image.as_ref().map(load), Vec::new());
        }
        if self.groups.is_empty() {
            self.bind(gpu, layouts, materials);
        }
        frame.has_panorama = u32::from(matches!(self.panorama, Some((_, Some(_)))));
        for (uniform, to_clip) in self.uniforms.iter().zip([frame.to_clip, frame.to_shadow[0], frame.to_shadow[1]]) {
            frame.to_clip = to_clip;
            gpu.queue.write_buffer(uniform, 0, bytemuck::bytes_of(&frame));
        }
    }

    fn bind(&mut self, gpu: &Gpu, layouts: &Layouts, materials: &mut Materials) {
        let [shadow_sampler, nebula_sampler] = [Some(wgpu::CompareFunction::GreaterEqual), None].map(|compare| {
            let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter,
                min_filter,
                compare,
                ..Default::default()
            })
        });
        let round_about = materials.sampler(gpu, Sampler { wrap: [Wrap::Repeat, Wrap::Clamp], ..Sampler::default() });
        let panorama = self.panorama.as_ref().and_then(|it| it.1.as_ref()).unwrap_or(&materials.white);
        let [camera, near, far] =
            self.uniforms.each_ref().map(|uniform| [uniform.as_entire_binding(), TextureView(&self.deforms.view)]);
        let lighting = [
            TextureView(&self.shadow_maps.whole),
            BoundSampler(&shadow_sampler),
            TextureView(&self.nebula.whole),
            BoundSampler(&nebula_sampler),
            TextureView(&panorama.view),
            BoundSampler(&round_about),
        ];
        self.groups = vec![
            bind(gpu, &layouts.frame, camera.into_iter().chain(lighting)),
            bind(gpu, &layouts.shadow, near),
            bind(gpu, &layouts.shadow, far),
        ];
    }
}
