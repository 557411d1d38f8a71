//! Seeded chance.

use crate::digest::Digest;

#[derive(Clone)]
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Digest::default().word(seed).finish())
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(1);
        Digest::default().word(self.0).word(0).finish()
    }

    /// From 0 up to, but not including, 1.
    pub fn unit(&mut self) -> f32 {
        (self.word() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.unit()
    }

    pub fn chance(&mut self, share: f32) -> bool {
        self.unit() < share
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.word() >> 16) as usize % count.max(1)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
