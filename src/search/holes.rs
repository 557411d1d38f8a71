//! Finds holes in the ground that the player fits through, and would run straight over.

use super::place::{Spot, Stance};
use super::steering::has_ground;
use crate::geometry::Vec3;
use crate::world::World;

/// Rays along each side of a place. They are closer together than the player is wide.
const RAYS: usize = 4;
/// The rim is looked for in so many steps, across the width of one place.
const STEPS: usize = 20;

/// The middle of such a hole in the player's place, at the height of the player's centre.
pub fn hole_in_place(world: &World, stance: &Stance) -> Option<Spot> {
    let ((across, along), middle) = (stance.up.any_orthonormal_pair(), stance.middle(world));
    let offset = |index: usize| ((index as f32 + 0.5) / RAYS as f32 - 0.5) * stance.cell;
    let points = (0..RAYS * RAYS).map(|at| middle + across * offset(at / RAYS) + along * offset(at % RAYS));
    let width = 2.0 * world.capsule(stance.player).radius;
    let rim = |from: Vec3, way: Vec3| {
        let mut distances = (1..=STEPS).map(|step| step as f32 / STEPS as f32 * stance.cell);
        distances.find(|distance| has_ground(world, stance, from + way * *distance))
    };
    let centred = |mut point: Vec3| {
        let mut is_narrow = false;
        for way in [across, along] {
            let Some((ahead, behind)) = rim(point, way).and_then(|ahead| Some((ahead, rim(point, -way)?))) else {
                continue;
            };
            if ahead + behind < width {
                return None;
            }
            point += way * (ahead - behind) / 2.0;
            is_narrow = true;
        }
        is_narrow.then_some(point)
    };
    let hole = points.filter(|point| !has_ground(world, stance, *point)).take(3).find_map(centred)?;
    Some(Spot::new(world, stance.spot.on, hole))
}
