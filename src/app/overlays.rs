//! Draws why gravity is what it is.

use crate::geometry::Vec3;
use crate::gravity::Scripted;
use crate::render::Scene;
use crate::world::World;

pub struct LegendRow {
    /// As a colour picker gives it.
    pub color: Vec3,
    pub text: String,
    /// It is what acts on the player now.
    pub is_active: bool,
}

#[derive(Default)]
pub struct Overlays {
    pub is_on: bool,
    pub legend: Vec<LegendRow>,
}

impl Overlays {
    pub fn add(&mut self, _world: &World, _scripted: Scripted, _alpha: f32, _scene: &mut Scene) {}
}
