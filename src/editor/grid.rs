//! The grid that Snap rounds to.

use super::lens::Lens;
use super::selection::Selection;
use crate::geometry::{Pose, Vec3};
use crate::level::standing::reach_below;
use crate::project::arrange::Site;
use crate::render::{Line, Scene};

/// On each side of the middle.
const LINES: i32 = 40;
/// Lines that would be closer than this many points are thinned out.
const CLOSEST: f32 = 12.0;
/// Every so many lines, one is stronger.
const MAJOR: f32 = 4.0;

/// It lies under the selection, in the frame that its `position` is written in. In a flat view it faces the camera.
pub fn draw(site: &Site, selection: &Selection, lens: &Lens, step: f32, scene: &mut Scene) {
    let (frame, foot, up) = match selection.placed().pop().map(|index| site.hold(index)) {
        Some(held) => {
            let (frame, shape) = (site.frame(held.index), site.list()[held.index].geometry.as_deref());
            let up = held.footing.map_or(frame.rotation * Vec3::Y, |it| it.normal);
            let below =
                held.start.translation - up * reach_below(shape, frame.rotation.inverse() * held.start.rotation);
            (frame, held.footing.map_or(below, |it| it.point), up)
        }
        None => (Pose::IDENTITY, Vec3::ZERO, Vec3::Y),
    };
    let on_top = lens.is_flat();
    let across = (frame.rotation.inverse() * if on_top { lens.forward() } else { up }).abs().max_position();
    let normal = frame.rotation * Vec3::AXES[across];
    let ahead = (foot - lens.eye()).dot(normal) / lens.forward().dot(normal);
    let looked_at = lens.eye() + lens.forward() * ahead;
    let middle = if ahead > 0.0 && ahead < 3.0 * lens.eye().distance(foot) { looked_at } else { foot };
    let least = CLOSEST * lens.scale(middle.distance(lens.eye()));
    let gap = step * (least / step).log2().ceil().max(0.0).exp2();
    // A hair toward the camera, so that a floor there does not hide it.
    let middle = frame.inverse_transform_point(middle + normal * (lens.eye() - middle).dot(normal).signum() * 0.01);
    let [first, second] = [1, 2].map(|turn| Vec3::AXES[(across + turn) % 3]);
    for (along, aside) in [(first, second), (second, first)] {
        for line in -LINES..=LINES {
            let count = (middle.dot(aside) / gap).round() + line as f32;
            let share = line as f32 / (LINES + 1) as f32;
            let reach = along * gap * LINES as f32 * (1.0 - share * share).sqrt();
            let centre = middle + aside * (count * gap - middle.dot(aside));
            let opacity = if count % MAJOR == 0.0 { 0.5 } else { 0.2 } * (1.0 - share * share);
            let [from, to] = [centre - reach, centre + reach].map(|end| frame * end);
            scene.lines.push(Line { from, to, color: Vec3::ONE, opacity, width: 1.0, on_top });
        }
    }
}
