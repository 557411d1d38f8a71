//! Rendered frames are checked for what must be in them, loosely enough for any driver.

mod batching;
mod materials;
mod pictures;
mod posing;
mod resources;

use super::*;
use crate::geometry::mesh::tests::Maker;
use crate::geometry::mesh::{Alpha, Map, Material, Part, Slot};
use crate::geometry::{Mesh, Pose, Quat, Shape, Vec3};
use crate::media::Image;
use image::RgbaImage;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

const SIZE: [u32; 2] = [200, 150];
const GREY: Vec3 = Vec3::splat(0.6);

/// One renderer serves every test in turn: a software adapter takes seconds to compile its shaders.
struct Studio {
    gpu: Gpu,
    renderer: Renderer,
}

/// None, after saying so, on a machine with no adapter.
fn studio() -> Option<MutexGuard<'static, Studio>> {
    static STUDIO: LazyLock<Result<Mutex<Studio>, GpuError>> = LazyLock::new(|| {
        let gpu = Gpu::headless(Ok)?;
        let renderer = Renderer::new(&gpu, Renderer::OFFSCREEN).unwrap();
        Ok(Mutex::new(Studio { gpu, renderer }))
    });
    match &*STUDIO {
        Ok(studio) => Some(studio.lock().unwrap_or_else(PoisonError::into_inner)),
        Err(error) => {
            assert!(std::env::var_os("CI").is_none(), "{error}");
            eprintln!("skipped: {error}");
            None
        }
    }
}

impl Studio {
    fn shoot(&mut self, scene: &Scene) -> Picture {
        Picture { image: self.renderer.capture(&self.gpu, scene, SIZE).unwrap(), camera: scene.camera }
    }
}

struct Picture {
    image: RgbaImage,
    camera: Camera,
}

impl Picture {
    /// In sRGB, from 0 to 255.
    fn pixel(&self, x: u32, y: u32) -> Vec3 {
        let [red, green, blue, _] = self.image.get_pixel(x, y).0.map(f32::from);
        Vec3::new(red, green, blue)
    }

    fn pixels(&self) -> impl Iterator<Item = Vec3> {
        self.image.enumerate_pixels().map(|(x, y, _)| self.pixel(x, y))
    }

    /// The pixel where a pinhole camera shows a point of the world.
    fn at(&self, point: Vec3) -> Vec3 {
        let seen = self.camera.rotation.inverse() * (point - self.camera.position);
        let [across, down] = SIZE.map(|side| side as f32 * 0.5);
        let zoom = down / (self.camera.fov.to_radians() * 0.5).tan() / -seen.z;
        self.pixel((across + seen.x * zoom) as u32, (down - seen.y * zoom) as u32)
    }

    fn brightness(&self, point: Vec3) -> f32 {
        self.at(point).element_sum() / 3.0
    }
}

fn thing(geometry: Geometry, position: [f32; 3], size: [f32; 3], color: Vec3) -> Instance {
    Instance::new(geometry, Pose::from_translation(position.into()), size.into(), color)
}

/// A black sky, with the camera looking at the origin.
fn stage(eye: [f32; 3], instances: Vec<Instance>) -> Scene {
    let sky = Sky { zenith: Vec3::ZERO, horizon: Vec3::ZERO, stars: 0.0, image: None };
    Scene { camera: Camera::looking_at(eye.into(), Vec3::ZERO, Vec3::Y), sky, instances, ..Scene::default() }
}

fn floor() -> Instance {
    thing(Geometry::Box, [0.0, -0.5, 0.0], [400.0, 1.0, 400.0], GREY)
}

/// An open square, two metres wide, that faces +Z.
fn card(material: Material) -> Geometry {
    let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    Geometry::Mesh(Arc::new(Mesh {
        positions: corners.map(|[u, v]| Vec3::new(2.0 * u - 1.0, 1.0 - 2.0 * v, 0.0)).into(),
        normals: vec![Vec3::Z; 4],
        uvs: corners.into(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        parts: vec![Part { triangles: 0..2, material }],
        ..Mesh::default()
    }))
}

fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let image = RgbaImage::from_fn(width, height, |x, y| image::Rgba(pixel(x, y)));
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// Red, green, blue and a clear white, in reading order.
fn quarters() -> Vec<u8> {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 0]];
    png(16, 16, |x, y| colors[(x / 8 + y / 8 * 2) as usize])
}

fn image(file: Vec<u8>) -> Arc<Image> {
    Arc::new(Image::new("the image".into(), file.into()).unwrap())
}

fn textured(file: Vec<u8>) -> Material {
    Material { maps: vec![(Slot::Color, Map::new(image(file)))], ..Material::default() }
}

/// Which of red, green and blue stands well above the others, if any does.
fn hue(color: Vec3) -> Option<usize> {
    (color.max_element() > 100.0 && color.element_sum() < 1.9 * color.max_element()).then(|| color.max_position())
}
