//! One sound as it is heard now.

use crate::geometry::{Quat, Vec3};
use crate::media::Sound;
use std::sync::Arc;

/// Nearer than this, in metres, a sound is at full volume and moves towards the middle.
const CLOSE: f32 = 2.0;
/// A sound all in one ear is tiring on headphones.
const WIDEST_PAN: f32 = 0.85;

#[derive(Clone, Debug)]
pub struct Voice {
    /// It starts when its key first comes with this sound, and fades out when it no longer does.
    pub key: u64,
    pub role: Role,
    pub sound: Arc<Sound>,
    /// Multiplies the samples.
    pub gain: f32,
    /// From -1 on the left to 1 on the right.
    pub pan: f32,
    /// Multiplies the speed.
    pub pitch: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Once,
    Loop,
    Music,
}

/// Facing -Z, with +X on the right, whichever way is up.
#[derive(Clone, Copy)]
pub struct Ears {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Ears {
    /// The gain and the pan of a sound that fades to nothing at `range`.
    pub fn hear(&self, source: Vec3, range: f32) -> (f32, f32) {
        let offset = self.rotation.inverse() * (source - self.position);
        let (distance, close) = (offset.length(), CLOSE.min(0.25 * range));
        let near = ((range - distance) / (range - close)).clamp(0.0, 1.0);
        (near * near, WIDEST_PAN * offset.x / distance.max(CLOSE))
    }
}
