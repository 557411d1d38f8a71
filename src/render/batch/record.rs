//! An instance, packed for the GPU.

use crate::geometry::Vec3;
use crate::render::scene::{Geometry, Instance, Kind};
use crate::render::view::View;
use bytemuck::{Pod, Zeroable};

// Flags above the `Kind` in a record, as in `instance.wgsl`.
const MIRRORED: u32 = 8;
const TAKES_DROP_SHADOWS: u32 = 16;
const INSIDE_OUT: u32 = 32;
const FITTED: u32 = 128;
const DEFORM_SHIFT: u32 = 8;

/// One instance as the shaders read it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Record {
    /// From the camera.
    offset: [f32; 3],
    glow: f32,
    rotation: [f32; 4],
    scale: [f32; 3],
    /// Or the size of a texture's tiles.
    pattern: f32,
    color: [f32; 3],
    opacity: f32,
    flags: u32,
}

impl Record {
    #[inline(always)]
    pub fn new(instance: &Instance, view: &View) -> Self {
        let kind = instance.geometry.kind();
        Self {
            offset: (instance.pose.translation - view.position).into(),
            glow: instance.glow,
            rotation: instance.pose.rotation.into(),
            scale: if kind == Kind::Mesh { instance.scale } else { instance.scale.map(f32::abs) }.into(),
            pattern: if instance.texture.is_some() { instance.texture_size } else { instance.pattern },
            color: instance.color.into(),
            opacity: instance.opacity,
            flags: kind as u32
                | (u32::from(is_mirrored(instance)) * MIRRORED)
                | (u32::from(instance.takes_drop_shadows) * TAKES_DROP_SHADOWS)
                | (u32::from(instance.inside_out) * INSIDE_OUT)
                | (u32::from(matches!(instance.geometry, Geometry::Fitted(..))) * FITTED)
                | instance.deform.map_or(0, |deform| deform.start() << DEFORM_SHIFT),
        }
    }

    /// `solid` is the share of the diameter that the body inside fills.
    pub fn halo(centre: Vec3, diameter: f32, solid: f32, color: Vec3) -> Self {
        Self { offset: centre.into(), scale: [diameter; 3], pattern: solid, color: color.into(), ..Self::zeroed() }
    }
}

/// The shared shapes are symmetrical, so only a mesh can be mirrored.
#[inline(always)]
pub fn is_mirrored(instance: &Instance) -> bool {
    instance.geometry.kind() == Kind::Mesh && instance.scale.element_product() < 0.0
}
