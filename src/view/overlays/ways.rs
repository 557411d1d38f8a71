//! The way that each walker has found with `go_to`, or where it gave up.

use super::{LegendRow, Pen, nearest};
use crate::geometry::Vec3;
use crate::view::scene::pose_at;
use crate::world::World;

const WAY_COLOR: Vec3 = Vec3::new(0.45, 1.0, 0.55);
const FAILURE_COLOR: Vec3 = Vec3::new(1.0, 0.35, 0.3);
/// Of those who have given up, only the nearest are listed.
const MOST_LISTED: usize = 3;

pub fn add(world: &World, alpha: f32, focus: Vec3, pen: &mut Pen) -> Vec<LegendRow> {
    let position = |id| pose_at(&world.physics[id], alpha).translation;
    let mut legend = Vec::new();
    for (id, journey) in nearest(world.journeys.iter(), |(id, _)| position(*id).distance(focus)) {
        let capsule = world.capsule(id);
        // At ankle height, the line shows which ground it is on.
        let drop = capsule.half.length() + capsule.radius * 0.75;
        let mut from = position(id) - world.pose(id).rotation * Vec3::Y * drop;
        for (centre, up) in journey.way(&world.physics) {
            let to = centre - up * drop;
            pen.line([from, to], WAY_COLOR, 0.9, 3.0);
            from = to;
        }
    }
    let going = world.journeys.iter().count();
    if going > 0 {
        let searching = world.journeys.iter().filter(|(_, journey)| journey.search_size().is_some()).count();
        let text = format!("go_to: {going} on the way, {searching} of them searching");
        legend.push(LegendRow { color: WAY_COLOR, text, is_active: true });
    }
    let failures = nearest(world.journeys.failures(), |(id, _)| position(*id).distance(focus));
    for (index, (id, &[stop, target])) in failures.into_iter().enumerate() {
        pen.line([position(id), stop], FAILURE_COLOR, 0.35, 1.5);
        pen.line([stop, target], FAILURE_COLOR, 0.9, 3.0);
        for arm in [Vec3::new(0.3, 0.3, 0.0), Vec3::new(0.3, -0.3, 0.0)].map(|arm| pen.scene.camera.rotation * arm) {
            pen.line([stop - arm, stop + arm], FAILURE_COLOR, 1.0, 4.0);
        }
        if index < MOST_LISTED {
            let text = format!("{} found no way nearer than {:.1} m", world.label(id), stop.distance(target));
            legend.push(LegendRow { color: FAILURE_COLOR, text, is_active: true });
        }
    }
    legend
}
