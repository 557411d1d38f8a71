//! An animation clip: keyframes that set some of a rig's values.

use glamx::{Quat, Vec4};
use std::sync::Arc;

#[derive(Debug)]
pub struct Clip {
    pub name: Arc<str>,
    /// The time of its last key.
    pub seconds: f32,
    pub(super) tracks: Vec<Track>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key has an incoming tangent, a value and an outgoing tangent.
    Cubic,
}

#[derive(Debug)]
pub struct Track {
    /// Where its values lie among the rig's, and how many there are.
    pub start: usize,
    pub width: usize,
    pub is_rotation: bool,
    pub interpolation: Interpolation,
    /// In order, and at least one.
    pub times: Arc<[f32]>,
    pub keys: Arc<[f32]>,
}

impl Clip {
    /// Before its first key and after its last, a track holds that key.
    pub(super) fn sample(&self, time: f32, values: &mut [f32]) {
        for track in &self.tracks {
            track.sample(time, &mut values[track.start..][..track.width]);
        }
    }
}

pub fn rotation(values: &[f32]) -> Quat {
    Vec4::from_slice(values).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

impl Track {
    fn sample(&self, time: f32, out: &mut [f32]) {
        let part = |index: usize| &self.keys[index * self.width..][..self.width];
        let value = |key: usize| part(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key });
        let next = self.times.partition_point(|key| *key <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return out.copy_from_slice(value(next.saturating_sub(1)));
        }
        let (from, to, span) = (value(next - 1), value(next), self.times[next] - self.times[next - 1]);
        let t = (time - self.times[next - 1]) / span;
        if self.interpolation == Interpolation::Cubic {
            let (leaving, arriving, eased) = (part(3 * next - 1), part(3 * next), t * t * (3.0 - 2.0 * t));
            for (i, out) in out.iter_mut().enumerate() {
                let bend = span * t * (1.0 - t) * ((1.0 - t) * leaving[i] - t * arriving[i]);
                *out = from[i] + (to[i] - from[i]) * eased + bend;
            }
        } else if self.is_rotation {
            rotation(from).slerp(rotation(to), t).write_to_slice(out);
        } else {
            for (i, out) in out.iter_mut().enumerate() {
                *out = from[i] + (to[i] - from[i]) * t;
            }
        }
    }
}
