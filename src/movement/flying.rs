//! Flying: steered in three dimensions, with no gravity.

use super::footing::Ground;
use super::stride::Stride;

impl Stride<'_> {
    pub fn fly(&mut self) -> Option<Ground> {
        let target = self.intent.through_space * self.settings.air_speed;
        let blown = self.velocity + self.surroundings.wind * self.dt;
        self.velocity = blown.move_towards(target, self.settings.acceleration * self.dt);
        self.walker.launch = crate::geometry::Vec3::ZERO;
        self.slide(self.velocity * self.dt, false)
    }
}
