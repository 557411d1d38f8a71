//! Culls particles, and sorts them by image and then from far to near.

use crate::render::scene::Scene;
use crate::render::view::View;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ParticleRecord {
    offset_size: [f32; 4],
    color: [f32; 4],
    glow_angle: [f32; 2],
}

#[derive(Default)]
pub struct Particles {
    pub records: Vec<ParticleRecord>,
    /// The records that show each sprite.
    pub runs: Vec<(Option<u16>, Range<u32>)>,
    /// From the top: the sprite, nearness, and the index.
    order: Vec<u64>,
}

impl Particles {
    pub fn prepare(&mut self, scene: &Scene, view: &View) {
        self.order.clear();
        for (particle, index) in scene.particles.iter().zip(0..1 << 24) {
            let offset = particle.position - view.position;
            if particle.size > 0.0 && view.sees(offset, particle.size).0 {
                let nearness = u64::from(!offset.length_squared().to_bits() >> 8);
                self.order.push(particle.sprite.map_or(0, |it| u64::from(it) + 1) << 48 | nearness << 24 | index);
            }
        }
        self.order.sort_unstable();
        self.records.clear();
        self.runs.clear();
        let particle = |key: &u64| &scene.particles[*key as usize % (1 << 24)];
        for run in self.order.chunk_by(|a, b| a >> 48 == b >> 48) {
            let first = self.records.len() as u32;
            self.records.extend(run.iter().map(particle).map(|it| ParticleRecord {
                offset_size: (it.position - view.position).extend(it.size).into(),
                color: it.color.extend(it.opacity).into(),
                glow_angle: [it.glow, it.angle],
            }));
            self.runs.push((particle(&run[0]).sprite, first..self.records.len() as u32));
        }
    }
}
