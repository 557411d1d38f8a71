//! How a surface looks, in terms that both glTF and MTL can be put into. Colours are linear.

use crate::geometry::Vec3;
use crate::media::Image;
use glamx::Affine2;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Material {
    pub shading: Shading,
    pub color: [f32; 4],
    pub alpha: Alpha,
    pub emissive: Vec3,
    pub metal: f32,
    pub roughness: f32,
    /// `roughness`, times its map, gives smoothness instead.
    pub is_gloss: bool,
    /// How much a surface that is no metal reflects, seen face on.
    pub specular: Vec3,
    /// The strengths of those two maps.
    pub normal_scale: f32,
    pub occlusion: f32,
    pub is_one_sided: bool,
    /// Whether the texture coordinates count tiles, for a surface pattern to follow.
    pub is_tiled: bool,
    /// Each multiplies the value of its name.
    pub maps: Vec<(Slot, Map)>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shading: Shading::Plain,
            color: [1.0; 4],
            alpha: Alpha::Opaque,
            emissive: Vec3::ZERO,
            metal: 0.0,
            roughness: 1.0,
            is_gloss: false,
            specular: Vec3::splat(0.04),
            normal_scale: 1.0,
            occlusion: 1.0,
            is_one_sided: false,
            is_tiled: false,
            maps: Vec::new(),
        }
    }
}

impl Material {
    pub fn map(&self, slot: Slot) -> Option<&Map> {
        self.maps.iter().find(|(own, _)| *own == slot).map(|(_, map)| map)
    }

    pub fn is_emissive(&self) -> bool {
        self.emissive != Vec3::ZERO
    }

    /// Brings every value into its range.
    pub(super) fn clamped(self) -> Self {
        let within = |value: f32, most: f32| if value.is_nan() { 1.0 } else { value.clamp(0.0, most) };
        let share = |value: f32| within(value, 1.0);
        Self {
            color: self.color.map(share),
            emissive: self.emissive.map(|part| within(part, 1000.0)),
            metal: share(self.metal),
            roughness: share(self.roughness),
            specular: self.specular.map(share),
            normal_scale: within(self.normal_scale.abs(), 100.0).copysign(self.normal_scale),
            occlusion: share(self.occlusion),
            ..self
        }
    }
}

/// The same numbers as in `material.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shading {
    /// Like Plumb's own shapes, for a file that says nothing of how it shines.
    Plain,
    Physical,
    Unlit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// There are holes where alpha is less than this.
    Cutoff(f32),
    Blend,
}

/// The same numbers as in `material.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Color,
    Opacity,
    Emissive,
    Normal,
    Occlusion,
    Roughness,
    Metal,
    Specular,
}

#[derive(Clone, Debug)]
pub struct Map {
    pub image: Arc<Image>,
    pub sampler: Sampler,
    /// For a slot that takes a single number.
    pub channel: Channel,
    pub uses_second_uvs: bool,
    pub transform: Affine2,
}

impl Map {
    pub fn new(image: Arc<Image>) -> Self {
        let (sampler, transform) = (Sampler::default(), Affine2::IDENTITY);
        Self { image, sampler, channel: Channel::Red, uses_second_uvs: false, transform }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub wrap: [Wrap; 2],
    /// Whether the nearest texel is taken, with no blending: when magnified, when minified, and between mipmaps.
    pub is_nearest: [bool; 3],
    pub has_no_mipmaps: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// One part of a colour, from sRGB as a colour picker gives it.
pub fn to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}
