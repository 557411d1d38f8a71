//! The lines of paths, splines, tubes and copies.

use super::outline::Wire;
use crate::geometry::{Shape, Spline, Vec3};
use crate::level::standing::tilt;
use crate::level::{Copies, EntityDef, FieldSource};
use crate::movement::path::pose_at;

/// How far a line may stray from its curve, in metres.
const TOLERANCE: f32 = 0.02;
const STEPS_BETWEEN_KEYS: u8 = 16;

fn joined(points: &[Vec3]) -> impl Iterator<Item = Wire> {
    points.windows(2).filter(|ends| ends[0] != ends[1]).map(|ends| [ends[0], ends[1]])
}

fn smooth(points: &[Vec3], is_closed: bool) -> Vec<Vec3> {
    let curve = Spline::new(points, is_closed);
    let mut line = curve.polyline(TOLERANCE);
    line.extend(curve.is_closed().then(|| line[0]));
    line
}

pub fn has_curves(def: &EntityDef) -> bool {
    let has_line = |source: &FieldSource| matches!(source, FieldSource::Spline { .. } | FieldSource::Segment { .. });
    def.path.is_some()
        || matches!(def.shape, Some(Shape::Tube { .. }))
        || def.field.as_ref().is_some_and(|it| has_line(&it.source))
}

/// In the frame in which the entity starts.
pub fn curves(def: &EntityDef) -> Vec<Wire> {
    let mut wires = Vec::new();
    if let Some(path) = &def.path {
        let times = path.keys.windows(2).flat_map(|pair| {
            let (from, to) = (pair[0].time + pair[0].wait, pair[1].time);
            (0..=STEPS_BETWEEN_KEYS)
                .map(move |step| from + (to - from) * f64::from(step) / f64::from(STEPS_BETWEEN_KEYS))
        });
        wires.extend(joined(&times.map(|time| pose_at(path, time).translation).collect::<Vec<_>>()));
    }
    match def.field.as_ref().map(|field| &field.source) {
        Some(FieldSource::Spline { points, closed }) => wires.extend(joined(&smooth(points, *closed))),
        Some(FieldSource::Segment { from, to }) => wires.push([*from, *to]),
        _ => {}
    }
    if let Some(Shape::Tube { points, closed, .. }) = &def.shape {
        wires.extend(joined(&smooth(points, *closed)));
    }
    wires
}

/// The line that copies are laid along, in the frame that `position` is written in.
pub fn layout_of_copies(def: &EntityDef) -> Vec<Wire> {
    let offsets = match &def.copies {
        Some(Copies::Line { to, .. }) => vec![Vec3::ZERO, *to - def.position],
        Some(Copies::Curve { points, closed, .. }) => smooth(points, *closed),
        Some(Copies::Ring { radius, axis, arc, rise, .. }) => {
            let point = |step: u8| {
                let share = f32::from(step) / 120.0;
                let (sin, cos) = (arc.to_radians() * share).sin_cos();
                tilt(*axis) * Vec3::new(cos * radius, rise * share, -sin * radius)
            };
            (0..=120).map(point).collect()
        }
        _ => Vec::new(),
    };
    joined(&offsets).map(|wire| wire.map(|end| def.position + end)).collect()
}
