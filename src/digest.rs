//! A hash that is the same in every process, on every platform and with every compiler.

use crate::id::EntityId;
use glamx::{Pose3, Quat, Vec3};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Clone, Copy, Default)]
pub struct Digest(u64);

impl Digest {
    pub fn word(&mut self, word: u64) -> &mut Self {
        let mixed = (self.0 ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        self.0 = mixed ^ (mixed >> 29);
        self
    }

    pub fn number(&mut self, number: impl Into<f64>) -> &mut Self {
        // Adding zero makes -0 and 0 one value.
        self.word((number.into() + 0.0).to_bits())
    }

    pub fn flag(&mut self, flag: bool) -> &mut Self {
        self.word(flag.into())
    }

    pub fn vector(&mut self, vector: Vec3) -> &mut Self {
        self.number(vector.x).number(vector.y).number(vector.z)
    }

    pub fn rotation(&mut self, rotation: Quat) -> &mut Self {
        self.vector(rotation.xyz()).number(rotation.w)
    }

    pub fn pose(&mut self, pose: &Pose3) -> &mut Self {
        self.vector(pose.translation).rotation(pose.rotation)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.word(u64::from_le_bytes(word));
        }
        self.word(bytes.len() as u64)
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    /// Only the serial, which says all that a script can tell.
    pub fn id(&mut self, id: impl Into<Option<EntityId>>) -> &mut Self {
        self.word(id.into().map_or(0, |id| u64::from(id.serial) + 1))
    }

    pub fn finish(&self) -> u64 {
        self.0
    }
}

/// A hash that is worked out when it is first asked for. Any thread may ask.
#[derive(Default)]
pub struct Memo(AtomicU64);

impl Memo {
    pub fn get_or(&self, work_out: impl FnOnce() -> u64) -> u64 {
        // A hash that happens to be 0 is only worked out again.
        match self.0.load(Relaxed) {
            0 => {
                let hash = work_out();
                self.0.store(hash, Relaxed);
                hash
            }
            known => known,
        }
    }

    #[inline]
    pub fn forget(&mut self) {
        *self.0.get_mut() = 0;
    }
}

impl Clone for Memo {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}
