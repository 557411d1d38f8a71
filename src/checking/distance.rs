//! A warning for what moves too far from the origin for 32-bit positions.

use crate::diagnostic::{Diagnostic, Problem};
use crate::world::World;

/// A body is moved this many times in a tick, and each step is rounded to a position that 32 bits can hold.
const STEPS_IN_A_TICK: f32 = 4.0;
/// In m/s. With a worse error than this, slow things visibly drift or stop short.
const WORST_SPEED_ERROR: f32 = 0.005;

/// In m/s: half the gap between two positions that far along an axis, in each step.
fn speed_error(distance: f32, tick_rate: u32) -> f32 {
    (distance.next_up() - distance) / 2.0 * STEPS_IN_A_TICK * tick_rate as f32
}

/// One warning, for the farthest body or character, if any is too far.
pub fn warning(world: &World) -> Option<Diagnostic> {
    let actors = world.entities().filter(|entity| entity.def.body.is_some() || entity.def.character.is_some());
    let placed = actors.map(|entity| (entity.id, world.pose(entity.id).translation.abs().max_element()));
    let (id, distance) = placed.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let error = |distance| speed_error(distance, world.settings.tick_rate);
    let limit = std::iter::successors(Some(1.0), |it| Some(it * 2.0)).find(|it| error(*it) > WORST_SPEED_ERROR)?;
    (distance >= limit).then(|| {
        let message = format!(
            "this is {distance:.0} m from the origin, where a speed can be {:.1} cm/s off",
            error(distance) * 100.0
        );
        let problem = Problem::new(message, format!("keep what moves within {limit} m of it on each axis"));
        world.locate(id, problem.about("position")).warning()
    })
}
