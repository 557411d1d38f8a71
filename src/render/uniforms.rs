//! The values that hold for a whole frame, laid out as `frame.wgsl` reads them.

use super::scene::{DropShadow, Lamp, Line, Scene};
use super::view::{NEAR, SHADOW_REACH, SHADOW_SIZE, View};
use crate::geometry::Vec3;
use bytemuck::{Pod, Zeroable};

/// How many drop shadows there can be, and how many lamps.
const MOST: usize = 16;

/// Two rows for each, starting with its offset from the camera and a length.
type Nearest = [[[f32; 4]; 2]; MOST];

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
    zenith: [f32; 3],
    lamp_count: u32,
    horizon: [f32; 3],
    pub has_panorama: u32,
    underwater: [f32; 4],
    size: [f32; 2],
    shadow_texel: [f32; 2],
    drops: Nearest,
    lamps: Nearest,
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
            zenith: scene.sky.zenith.into(),
            horizon: scene.sky.horizon.into(),
            underwater: underwater.map_or([0.0; 4], |color| color.extend(1.0).into()),
            size: size.map(|pixels| pixels as f32),
            shadow_texel: SHADOW_REACH.map(|reach| 2.0 * reach / SHADOW_SIZE as f32),
            ..Self::zeroed()
        };
        frame.drop_count =
            keep_nearest(&mut frame.drops, scene.drop_shadows.iter().filter_map(|it| drop_rows(it, view)));
        frame.lamp_count = keep_nearest(&mut frame.lamps, scene.lamps.iter().filter_map(|it| lamp_rows(it, view)));
        frame
    }
}

/// `None` for one that is out of view.
fn drop_rows(shadow: &DropShadow, view: &View) -> Option<[[f32; 4]; 2]> {
    let (offset, down, reach) = (shadow.position - view.position, shadow.down.try_normalize()?, shadow.reach.min(1e4));
    let is_seen = shadow.radius > 0.0 && view.sees(offset + down * (0.5 * reach), 0.5 * reach + shadow.radius).0;
    is_seen.then(|| [offset.extend(shadow.radius).into(), down.extend(reach).into()])
}

fn lamp_rows(lamp: &Lamp, view: &View) -> Option<[[f32; 4]; 2]> {
    let offset = lamp.position - view.position;
    let is_seen = lamp.range > 0.0 && lamp.color != Vec3::ZERO && view.sees(offset, lamp.range).0;
    is_seen.then(|| [offset.extend(lamp.range).into(), lamp.color.extend(0.0).into()])
}

/// Keeps those whose edge is nearest, and returns how many there are.
fn keep_nearest(kept: &mut Nearest, all: impl Iterator<Item = [[f32; 4]; 2]>) -> u32 {
    let distance = |[first, _]: &[[f32; 4]; 2]| Vec3::from_slice(first).length() - first[3];
    let mut count = 0;
    for rows in all {
        let place = kept[..count].partition_point(|other| distance(other) <= distance(&rows));
        if place < MOST {
            kept[place..].rotate_right(1);
            kept[place] = rows;
            count = (count + 1).min(MOST);
        }
    }
    count as u32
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
