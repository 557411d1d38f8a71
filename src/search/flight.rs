//! How long a flight is followed, and when one has no hope of landing.

use super::place::Stance;
use super::question::Rules;
use crate::geometry::{Aabb, BoundingVolume, Vec3, frame};
use crate::world::World;

/// In seconds. Weak gravity or a strong throw lengthens the first two, up to the third.
const HANG_TIME: f32 = 3.0;
const USUAL_FLIGHT: f32 = 8.0;
const LONGEST_FLIGHT: f32 = 180.0;
/// A fall is followed for so many seconds more, to see whether anything brings the player back.
const GRACE: f32 = 12.0;

/// In steps off the ground.
#[derive(Clone, Copy)]
pub struct Limits {
    /// After this, the air is a place too.
    pub hang: usize,
    /// After this, the player would have landed on anything in the level.
    pub flight: usize,
    pub fall: usize,
}

impl Limits {
    pub fn at_take_off(rules: &Rules, stance: &Stance) -> Self {
        let rising = stance.velocity.dot(stance.up).max(stance.abilities.jump_speed);
        let time = |drop| (1.2 * stance.abilities.flight_time(rising, drop)).min(LONGEST_FLIGHT);
        let flight = time(depth_range(&rules.bounds, stance)[1].max(0.0)).max(USUAL_FLIGHT);
        let [hang, flight, fall] = [time(0.0).max(HANG_TIME), flight, flight + GRACE].map(|it| rules.steps(it));
        Self { hang, flight, fall }
    }
}

/// How far below the player the highest and the lowest corner of a box are.
fn depth_range(bounds: &Aabb, stance: &Stance) -> [f32; 2] {
    let (middle, half) =
        ((stance.position - bounds.center()).dot(stance.up), bounds.half_extents().dot(stance.up.abs()));
    [middle - half, middle + half]
}

/// Whether a player in the air has left the level, or has dropped past the ground with nothing to steer to.
pub fn is_hopeless(world: &World, rules: &Rules, stance: &Stance, footing: Option<Stance>) -> bool {
    let (pull, unit) = (-stance.up, rules.unit);
    let offset_to = |bounds: &Aabb| stance.position.clamp(bounds.mins, bounds.maxs) - stance.position;
    let outward = -offset_to(&rules.bounds);
    if outward != Vec3::ZERO {
        return outward.dot(stance.velocity) > 0.0 && outward.dot(pull) > -0.1 * outward.length();
    }
    let dropped = footing.map_or(f32::MAX, |it| (stance.position - it.position).dot(pull));
    if dropped < 4.0 * unit || stance.velocity.dot(pull) <= 0.0 {
        return false;
    }
    let speed = stance.abilities.speed.max(frame::flatten(stance.velocity, stance.up).length());
    let reach = |drop: f32| speed * stance.abilities.flight_time(stance.velocity.dot(stance.up), drop) + unit;
    let deepest = depth_range(&rules.bounds, stance)[1];
    let (near, far) = (stance.position + pull * 6.0 * unit, stance.position + pull * deepest + stance.velocity);
    let below = Aabb::new(near.min(far), near.max(far)).loosened(5.0 * unit);
    let around = below.loosened(reach(deepest));
    let is_in_reach = |bounds: Aabb| {
        let (top, offset) = (depth_range(&bounds, stance)[0], offset_to(&bounds));
        bounds.intersects(&below) || (top > 0.0 && frame::flatten(offset, stance.up).length() < reach(top))
    };
    let is_ahead = |bounds: Aabb| offset_to(&bounds) != Vec3::ZERO && is_in_reach(bounds);
    let mut has_hope = world.physics.sensors_within(&around).any(|sensor| is_ahead(sensor.bounds()));
    world
        .physics
        .obstacles_within(&around, |other| has_hope |= other.id != stance.player && is_in_reach(other.bounds()));
    !has_hope && !world.fields.iter().any(|field| field.bounds().is_some_and(is_ahead))
}
