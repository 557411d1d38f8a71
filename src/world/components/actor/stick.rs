//! What the stick would do, for whoever must choose how to hold it.

use crate::movement::Controls;
use crate::world::components::prelude::*;

impl World {
    /// Where the stick's right and forward would take a player for whom that way is up.
    pub fn stick_axes(&self, id: EntityId, up: Vec3) -> [Vec3; 2] {
        let along = |stick| {
            self.actors[id].pilot.intent(up, &Controls { stick, ..super::steering::controls(self, id) }).along_ground
        };
        [[1.0, 0.0], [0.0, 1.0]].map(along)
    }
}
