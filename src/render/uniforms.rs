//! The values that hold for a whole frame, laid out as `frame.wgsl` reads them.

use super::view::{NEAR, SHADOW_REACH, SHADOW_SIZE, View};
use super::{DropShadow, Line, Scene};
use crate::geometry::Vec3;
use bytemuck::{Pod, Zeroable};

const MAX_DROP_SHADOWS: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Frame {
    pub to_clip: [f32; 16],
    pub to_shadow: [[f32; 16]; 2],
    right: [f32; 3],
    pixel: f32,
    up: [f32; 3],
    near: f32,
    back: [f32; 3],
    time: f32,
    sunward: [f32; 3],
    stars: f32,
    sun_color: [f32; 3],
    drop_count: u32,
    zenith: [f32; 4],
    horizon: [f32; 4],
    underwater: [f32; 4],
    size: [f32; 2],
    shadow_texel: [f32; 2],
    drops: [[[f32; 4]; 2]; MAX_DROP_SHADOWS],
}

impl Frame {
    pub fn new(scene: &Scene, view: &View, size: [u32; 2], underwater: Option<Vec3>) -> Self {
        let mut frame = Self {
            to_clip: view.to_clip().to_cols_array(),
            to_shadow: [0, 1].map(|map| view.to_shadow_clip(map).to_cols_array()),
            right: view.axes.x_axis.into(),
            pixel: view.pixel,
            up: view.axes.y_axis.into(),
            near: NEAR,
            back: view.behind_middle().into(),
            time: scene.time,
            sunward: view.sun_axes.z_axis.into(),
            stars: scene.sky.stars.clamp(0.0, 1.0),
            sun_color: scene.sun.color.into(),
            zenith: scene.sky.zenith.extend(0.0).into(),
            horizon: scene.sky.horizon.extend(0.0).into(),
            underwater: underwater.map_or([0.0; 4], |color| color.extend(1.0).into()),
            size: size.map(|pixels| pixels as f32),
            shadow_texel: SHADOW_REACH.map(|reach| 2.0 * reach / SHADOW_SIZE as f32),
            ..Self::zeroed()
        };
        scene.drop_shadows.iter().for_each(|shadow| frame.keep_if_near(shadow, view));
        frame
    }

    fn keep_if_near(&mut self, shadow: &DropShadow, view: &View) {
        let offset = shadow.position - view.position;
        let Some(down) = shadow.down.try_normalize() else { return };
        let reach = shadow.reach.min(1e4);
        if !(shadow.radius > 0.0 && view.sees(offset + down * (0.5 * reach), 0.5 * reach + shadow.radius).0) {
            return;
        }
        let count = self.drop_count as usize;
        let place = self.drops[..count].partition_point(|kept| Vec3::from_slice(&kept[0]).length() <= offset.length());
        if place < MAX_DROP_SHADOWS {
            self.drops[place..].rotate_right(1);
            self.drops[place] = [offset.extend(shadow.radius).into(), down.extend(reach).into()];
            self.drop_count = (count + 1).min(MAX_DROP_SHADOWS) as u32;
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LineRecord {
    from: [f32; 3],
    to: [f32; 3],
    color: [f32; 4],
    width: f32,
}

impl LineRecord {
    pub fn new(line: &Line, view: &View) -> Self {
        Self {
            from: (line.from - view.position).into(),
            to: (line.to - view.position).into(),
            color: line.color.extend(line.opacity.clamp(0.0, 1.0)).into(),
            width: line.width.max(0.0),
        }
    }
}
