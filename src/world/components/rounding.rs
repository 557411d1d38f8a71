//! Warns of something so far from the origin that rounding swallows its every step.

use super::prelude::*;
use crate::diagnostic::Diagnostic;

/// Nearer to the origin than this, in metres, no speed that would be seen is lost.
const FAR: f32 = 256.0;
/// In m/s.
const VISIBLE: f32 = 0.005;
/// A stall lasts, so it is only looked for once in this many ticks.
const INTERVAL: u64 = 8;

#[derive(Clone, Default)]
pub struct Rounding {
    has_warned: bool,
}

impl Component for Rounding {
    fn digest(&self, _: &mut Hashes) {
        // A warning changes nothing in the game.
        let Self { has_warned: _ } = self;
    }

    fn unshared_bytes(&self, _: &Self) -> usize {
        0
    }
}

impl World {
    /// Call after a tick. It gives one warning in a run of a level.
    pub fn take_rounding_warning(&mut self) -> Option<Diagnostic> {
        if self.rounding.has_warned || !self.tick.is_multiple_of(INTERVAL) {
            return None;
        }
        let bodies = (0..self.physics.awake_count()).map(|index| self.physics.awake_body(index).id);
        let others = [&self.characters.striding, &self.projectiles.members, &self.movers.drivers];
        let mut moving = bodies.chain(others.into_iter().flat_map(|group| group.iter().copied()));
        let warning = moving.find_map(|id| stall(self, id));
        self.rounding.has_warned = warning.is_some();
        warning
    }
}

fn stall(world: &World, id: EntityId) -> Option<Diagnostic> {
    let object = &world.physics[id];
    for axis in 0..3 {
        let place = object.position()[axis];
        if place.abs() < FAR || place != object.previous.translation[axis] {
            continue;
        }
        let speed = world.velocity(id)[axis];
        if speed.abs() > VISIBLE && place + speed * world.physics.step_length(id) == place {
            let (name, distance, speed) = (world.describe(id), place.abs(), speed.abs() * 100.0);
            let message =
                format!("{name} is {distance:.0} m from the origin, where {speed:.1} cm/s is too slow to move it");
            let hint = "positions are 32-bit: keep what moves within 500 m of the origin on each axis";
            return Some(world.locate(id, Problem::new(message, hint)).warning());
        }
    }
    None
}
