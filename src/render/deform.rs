//! Whatever bends an instance past its pose and scale: a rig's posture, and a stretch along any axes.
//! They are kept as `deform.wgsl` reads them.

use crate::geometry::Vec3;
use crate::geometry::mesh::Posture;
use glamx::{Mat3, Vec4};
use std::num::NonZeroU32;

/// The texture that holds them is this wide, and no taller, which every adapter allows.
pub const WIDTH: usize = 2048;

#[derive(Clone, Copy, Debug)]
pub struct Deform(NonZeroU32);

impl Deform {
    pub fn start(self) -> u32 {
        self.0.get()
    }
}

/// Before each one's start are two more texels, for culling: the centre and the size of a posture's bounds.
#[derive(Clone, Debug, Default)]
pub struct Deforms(Vec<[f32; 4]>);

impl Deforms {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn texels(&self) -> &[[f32; 4]] {
        &self.0
    }

    /// One that stretches nothing yet. `None` when there is no more room.
    pub fn add(&mut self, posture: Option<&Posture>) -> Option<Deform> {
        let (weights, bones) = posture.map_or((&[][..], &[][..]), |it| (&it.weights, &it.bones));
        let (start, weight_texels) = (self.0.len() + 2, weights.len().div_ceil(4));
        if start + 3 + weight_texels + 3 * bones.len() > WIDTH * WIDTH {
            return None;
        }
        let bounds = posture.and_then(|posture| posture.bounds);
        self.0.extend(
            bounds
                .map_or([Vec4::ZERO; 2], |it| [it.center().extend(1.0), it.extents().extend(0.0)])
                .map(<[f32; 4]>::from),
        );
        self.0.extend([[1.0, 0.0, 0.0, weight_texels as f32], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);
        self.0.extend(weights.chunks(4).map(|four| std::array::from_fn(|at| four.get(at).copied().unwrap_or(0.0))));
        self.0.extend(bones.iter().flat_map(|bone| [0, 1, 2].map(|row| bone.row(row).to_array())));
        NonZeroU32::new(start as u32).map(Deform)
    }

    /// Stretches it further, in world axes, about the instance's position.
    pub fn stretch(&mut self, deform: Deform, by: Mat3) {
        for column in &mut self.0[deform.start() as usize..][..3] {
            (by * Vec3::from_slice(column)).write_to_slice(column);
        }
    }

    pub fn stretch_of(&self, deform: Deform) -> Mat3 {
        let [x, y, z] = [0, 1, 2].map(|column| Vec3::from_slice(&self.0[deform.start() as usize + column]));
        Mat3::from_cols(x, y, z)
    }

    /// The centre and size of a box round a posed mesh, in its own frame.
    pub(super) fn posed_box(&self, deform: Deform) -> Option<(Vec3, Vec3)> {
        let [centre, size] = [2, 1].map(|before| &self.0[deform.start() as usize - before]);
        (centre[3] > 0.0).then(|| (Vec3::from_slice(centre), Vec3::from_slice(size)))
    }

    /// Moves a box's centre, and grows its size by at least as much as any line grows.
    #[cold]
    pub(super) fn stretch_box(&self, deform: Deform, centre: Vec3, size: Vec3) -> (Vec3, Vec3) {
        let stretch = self.stretch_of(deform);
        (stretch * centre, size * ((stretch.transpose() * stretch).abs() * Vec3::ONE).max_element().sqrt())
    }
}
