//! Ramps and stairs: a profile seen from the side, drawn out along X.

use super::Vec3;
use glamx::Vec2;

/// A profile's corners are Z and Y, counter-clockwise from the bottom at -Z, from which all the others can be seen.
pub fn ramp(half: Vec3) -> [Vec2; 3] {
    [Vec2::new(-half.z, -half.y), Vec2::new(half.z, -half.y), Vec2::new(-half.z, half.y)]
}

pub fn stairs(half: Vec3, steps: u32) -> Vec<Vec2> {
    let share = |step: u32| 2.0 * step as f32 / steps as f32 - 1.0;
    let tread = |step: u32| [step, step + 1].map(|edge| Vec2::new(-half.z * share(edge), half.y * share(step + 1)));
    ramp(half).into_iter().take(2).chain((0..steps).flat_map(tread)).collect()
}

/// Each edge of a profile, and its outward normal.
pub fn edges(profile: &[Vec2]) -> impl Iterator<Item = ([Vec2; 2], Vec2)> {
    let ends = profile.iter().zip(profile.iter().cycle().skip(1));
    ends.map(|(from, to)| ([*from, *to], -(to - from).normalize_or_zero().perp()))
}

pub fn lift(x: f32, on_profile: Vec2) -> Vec3 {
    Vec3::new(x, on_profile.y, on_profile.x)
}

/// The distance from a prism, which is negative inside, and the way out of its nearest point.
pub fn distance(profile: &[Vec2], half_width: f32, point: Vec3) -> (f32, Vec3) {
    let (beside, normal) = distance_in_profile(profile, Vec2::new(point.z, point.y));
    let (beyond, end) = (point.x.abs() - half_width, Vec3::X * point.x.signum());
    if beside > 1e-6 && beyond > 1e-6 {
        let (normal, length) = (lift(0.0, normal) * beside + end * beyond).normalize_and_length();
        (length, normal)
    } else if beside >= beyond {
        (beside, lift(0.0, normal))
    } else {
        (beyond, end)
    }
}

fn distance_in_profile(profile: &[Vec2], point: Vec2) -> (f32, Vec2) {
    let (mut best, mut is_inside) = ((f32::MAX, Vec2::Y, true), false);
    for ([from, to], normal) in edges(profile) {
        let (offset, along) = (point - from, to - from);
        is_inside ^= (from.y > point.y) != (to.y > point.y) && offset.dot(normal) * normal.x < 0.0;
        let share = offset.dot(along) / along.length_squared();
        let away = offset - along * share.clamp(0.0, 1.0);
        let found = match (0.0..=1.0).contains(&share) || away.length() < 1e-6 {
            true => (offset.dot(normal), normal, true),
            false => (away.length(), away.normalize(), false),
        };
        if found.0.abs() < best.0.abs() {
            best = found;
        }
    }
    let (distance, normal, is_on_face) = best;
    if is_inside && !is_on_face { (-distance, -normal) } else { (distance, normal) }
}
