//! Random numbers that follow from a seed. Levels and recordings depend on the sequence, so it must never change.

/// SplitMix64.
#[derive(Clone, Copy, Default)]
pub struct Random(pub u64);

impl Random {
    /// Evenly spread from 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }
}
