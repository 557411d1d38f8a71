//! What the camera and the sun can see. Matrices take offsets from the camera, which stay precise far from the origin.

use super::scene::Scene;
use crate::geometry::{Quat, Vec3};
use glamx::{Mat3, Mat4, Vec2, Vec4};

/// The nearest distance drawn, in metres. Depth is reversed, so there is no farthest.
pub const NEAR: f32 = 0.04;
/// Texels along each side of a shadow map.
pub const SHADOW_SIZE: u32 = 2048;
/// Half the width of each shadow map, in metres. Wider reaches further and blurs more.
pub const SHADOW_REACH: [f32; 2] = [20.0, 120.0];
/// How far towards the sun a thing may be and still cast a shadow, in metres.
const SHADOW_DEPTH: f32 = 500.0;

pub struct View {
    pub position: Vec3,
    /// Right, up and back.
    pub axes: Mat3,
    /// Tangents of half the field of view, across and up.
    pub spread: Vec2,
    centre: Vec2,
    /// The width of a pixel at one metre.
    pub pixel: f32,
    /// As `axes`, with back pointing to the sun.
    pub sun_axes: Mat3,
    /// Four planes round the camera's view and four round the widest shadow map, each facing out. The rows hold x, y, z
    /// and distance, so that the compiler tests several planes at once.
    planes: [[f32; 8]; 4],
    /// From the camera, along `sun_axes`.
    shadow_centres: [Vec3; 2],
}

impl View {
    pub fn new(scene: &Scene, [width, height]: [u32; 2]) -> Self {
        let camera = &scene.camera;
        let axes = Mat3::from_quat(Vec4::from(camera.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4));
        let tangent = (camera.fov.clamp(1.0, 170.0).to_radians() * 0.5).tan();
        let pixel = 2.0 * tangent / height.max(1) as f32;
        let spread = Vec2::new(0.5 * pixel * width.max(1) as f32, tangent);
        let sunward = (-scene.sun.direction).normalize_or(Vec3::Y);
        let across = sunward.any_orthonormal_vector();
        let sun_axes = Mat3::from_cols(across, sunward.cross(across), sunward);
        let to_sun = sun_axes.transpose();
        let shadow_centres = SHADOW_REACH.map(|reach| {
            // Moving by whole texels of a grid fixed in the world keeps the edges of shadows still.
            let texel = f64::from(2.0 * reach / SHADOW_SIZE as f32);
            let eye = to_sun.as_dmat3() * camera.position.as_dvec3();
            let centre = eye - (to_sun * axes.z_axis * (0.65 * reach)).as_dvec3();
            ((centre / texel).round() * texel - eye).as_vec3()
        });
        let (more, less) = (spread * (1.0 - scene.centre), spread * (1.0 + scene.centre));
        let sides = [(axes.x_axis, more.x), (-axes.x_axis, less.x), (axes.y_axis, more.y), (-axes.y_axis, less.y)]
            .map(|(side, spread)| (side + axes.z_axis * spread).normalize().extend(0.0));
        let centre = sun_axes * shadow_centres[1];
        let walls = [across, -across, sun_axes.y_axis, -sun_axes.y_axis]
            .map(|out| out.extend(-out.dot(centre) - SHADOW_REACH[1]));
        let planes = std::array::from_fn(|row| std::array::from_fn(|plane| [sides, walls][plane / 4][plane % 4][row]));
        Self { position: camera.position, axes, spread, centre: scene.centre, pixel, sun_axes, planes, shadow_centres }
    }

    /// Whether a sphere touches the camera's view, and whether it lies in the light that reaches a shadow map.
    #[inline(always)]
    pub fn sees(&self, offset: Vec3, radius: f32) -> (bool, bool) {
        let [x, y, z, distance] = &self.planes;
        let mut inside = 0;
        for plane in 0..8 {
            let out = x[plane] * offset.x + y[plane] * offset.y + z[plane] * offset.z + distance[plane];
            inside |= u32::from(out < radius) << plane;
        }
        (inside & 0xF == 0xF, inside >> 4 == 0xF)
    }

    /// Back from the middle of the picture, one metre deep.
    pub fn behind_middle(&self) -> Vec3 {
        self.axes * (self.centre * self.spread).extend(1.0)
    }

    pub fn to_clip(&self) -> Mat4 {
        Mat4::from_cols(
            Vec4::X / self.spread.x,
            Vec4::Y / self.spread.y,
            -self.centre.extend(0.0).extend(1.0),
            Vec4::Z * NEAR,
        ) * Mat4::from_mat3(self.axes.transpose())
    }

    /// Depth is 1 nearest the sun, as it is nearest the camera.
    pub fn to_shadow_clip(&self, map: usize) -> Mat4 {
        let reach = SHADOW_REACH[map];
        Mat4::from_scale(Vec3::new(reach, reach, reach + SHADOW_DEPTH).recip())
            * Mat4::from_translation(Vec3::Z * reach - self.shadow_centres[map])
            * Mat4::from_mat3(self.sun_axes.transpose())
    }
}
