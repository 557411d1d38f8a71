//! The handles on an entity's own keys: sizes to pull, and points to move, insert and remove.

use super::lens::Lens;
use crate::geometry::{Pose, Shape, Spline, Vec3, frame};
use crate::level::value::as_typed;
use crate::level::{Copies, EntityDef, FieldSource, PathKey, Record, Typed, Value};
use crate::movement::path::pose_at;
use crate::project::arrange::{Held, Site, rounded};

/// Of a longer list, only so many points have handles.
const MOST_POINTS: usize = 200;
/// How far beyond the end of a list its next point goes, in metres.
const BEYOND: f32 = 2.0;

/// A length that is pulled along one line.
#[derive(Clone)]
pub struct Size {
    pub path: String,
    pub value: f32,
    pub at: Vec3,
    pub direction: Vec3,
    /// How much the value grows for each metre of pull.
    pub factor: f32,
    /// It is one face of a box, and the opposite one stays where it is.
    pub is_face: bool,
}

#[derive(Clone)]
pub struct Point {
    /// More than one where a field's spline runs along its tube.
    pub paths: Vec<String>,
    pub value: Vec3,
    pub frame: Pose,
    /// The lists that it is in, and its place there.
    pub listed: Option<(Vec<String>, usize)>,
}

/// Where another point can go.
#[derive(Clone)]
pub struct Gap {
    pub at: Vec3,
    pub lists: Vec<String>,
    pub place: usize,
    pub item: Value,
}

#[derive(Default)]
pub struct Handles {
    pub sizes: Vec<Size>,
    pub points: Vec<Point>,
    pub gaps: Vec<Gap>,
}

impl Point {
    pub fn at(&self) -> Vec3 {
        self.frame * self.value
    }
}

/// The items of a list, as an entity has them.
pub fn items(def: &EntityDef, list: &str) -> Vec<Value> {
    match def.at(&list.split('.').collect::<Vec<_>>()) {
        Some(Value::List(items)) => items,
        _ => Vec::new(),
    }
}

fn tidy(point: Vec3) -> Vec3 {
    point.map(|part| rounded(part, 0.1))
}

impl Handles {
    pub fn of(site: &Site, held: &Held, lens: &Lens) -> Self {
        let (def, pose, mut handles) = (&*held.def, held.start, Self::default());
        let side = lens.camera.rotation * Vec3::X;
        let aside = frame::level(side, (pose.translation - lens.eye()).normalize_or(Vec3::Z));
        // Copies are sized on the first of them.
        let first = def.copies.as_ref().map_or(pose, |_| site.hold(held.index + 1).start);
        if let Some(shape) = &def.shape {
            handles.add_shape("shape", shape, first, aside, def.copies.is_none());
        }
        if let Some(field) = &def.field {
            if let Some(within) = &field.within {
                handles.add_shape("field.within", within, first, aside, false);
            }
            let outward = (aside + lens.camera.rotation * Vec3::Y).normalize();
            let across = |from: Vec3, to: Vec3| {
                (first * from, frame::level(outward, first.rotation * (to - from).normalize_or(Vec3::X)))
            };
            let (from, direction) = match &field.source {
                FieldSource::Direction { direction } => (first.translation, first.rotation * -direction.normalize()),
                FieldSource::Segment { from, to } => {
                    handles.add_point("field.source.from", *from, first);
                    handles.add_point("field.source.to", *to, first);
                    across(from.midpoint(*to), *to)
                }
                FieldSource::Spline { points, closed } => {
                    handles.add_curve("field.source.points", points, *closed, first);
                    across(points[0], points[1])
                }
                FieldSource::Surface => {
                    let nearest =
                        site.nearest(held.index + usize::from(def.copies.is_some()), first.translation + outward * 1e3);
                    nearest.map_or((first.translation, outward), |it| (it.point, it.normal))
                }
                FieldSource::Point | FieldSource::Script { .. } => (first.translation, outward),
            };
            if let Some(range) = field.range {
                handles.add_size("field.range", range, from + direction * range, direction, 1.0);
            }
        }
        if let Some(path) = &def.path {
            handles.add_path(path, first);
        }
        let written = Pose::from_parts(site.frame(held.index) * def.position, site.frame(held.index).rotation);
        match &def.copies {
            Some(Copies::Line { to, .. }) => handles.add_point("copies.to", *to, site.frame(held.index)),
            Some(Copies::Curve { points, closed, .. }) => handles.add_curve("copies.points", points, *closed, written),
            Some(Copies::Ring { radius, axis, .. }) => {
                let direction = frame::level(aside, written.rotation * axis.normalize());
                handles.add_size("copies.radius", *radius, written.translation + direction * *radius, direction, 1.0);
            }
            _ => {}
        }
        handles.add_joints(site, held);
        handles
    }

    fn add_size(&mut self, path: &str, value: f32, at: Vec3, direction: Vec3, factor: f32) {
        self.sizes.push(Size { path: path.into(), value, at, direction, factor, is_face: false });
    }

    fn add_shape(&mut self, key: &str, shape: &Shape, pose: Pose, aside: Vec3, has_faces: bool) {
        let (centre, up) = (pose.translation, pose.rotation * Vec3::Y);
        let out = frame::level(aside, up);
        let mut add = |part: &str, value, at, direction, factor| {
            self.add_size(&format!("{key}.{part}"), value, at, direction, factor)
        };
        match *shape {
            Shape::Sphere { radius } => add("radius", radius, centre + aside * radius, aside, 1.0),
            Shape::Capsule { radius, height } | Shape::Cylinder { radius, height } | Shape::Cone { radius, height } => {
                let low = if matches!(shape, Shape::Cone { .. }) { height / 2.0 } else { 0.0 };
                add("radius", radius, centre + out * radius - up * low, out, 1.0);
                add("height", height, centre + up * height / 2.0, up, 2.0);
            }
            Shape::Torus { radius, tube_radius } => {
                add("radius", radius, centre - out * radius, -out, 1.0);
                add("tube_radius", tube_radius, centre + out * (radius + tube_radius), out, 1.0);
            }
            Shape::Tube { ref points, radius, closed } => {
                let out = frame::level(aside, pose.rotation * (points[1] - points[0]).normalize_or(Vec3::X));
                add("radius", radius, pose * points[0] + out * radius, out, 1.0);
                self.add_curve(&format!("{key}.points"), points, closed, pose);
            }
            Shape::Box { size } | Shape::Ramp { size } | Shape::Stairs { size, .. } => {
                for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
                    for direction in [1.0, -1.0].map(|sign| pose.rotation * Vec3::AXES[axis] * sign) {
                        let (path, at) = (format!("{key}.size.{name}"), centre + direction * size[axis] / 2.0);
                        self.sizes.push(Size {
                            path,
                            value: size[axis],
                            at,
                            direction,
                            factor: 2.0,
                            is_face: has_faces,
                        });
                    }
                }
            }
            Shape::Mesh { .. } => {}
        }
    }

    fn add_point(&mut self, path: &str, value: Vec3, frame: Pose) {
        self.points.push(Point { paths: vec![path.into()], value, frame, listed: None });
    }

    fn add_curve(&mut self, list: &str, points: &[Vec3], is_closed: bool, frame: Pose) {
        let is_twin =
            |other: &Point| other.listed.as_ref().is_some_and(|(_, place)| points.get(*place) == Some(&other.value));
        if self.points.len() == points.len() && self.points.iter().all(is_twin) {
            for (place, point) in self.points.iter_mut().enumerate() {
                point.paths.push(format!("{list}.{}", place + 1));
                if let Some((lists, _)) = &mut point.listed {
                    lists.push(list.into());
                }
            }
            for gap in &mut self.gaps {
                gap.lists.push(list.into());
            }
            return;
        }
        let (curve, last) = (Spline::new(points, is_closed), points.len() - 1);
        let mut add_gap = |place: usize, point: Vec3| {
            self.gaps.push(Gap {
                at: frame * point,
                lists: vec![list.into()],
                place,
                item: Value::Triple(tidy(point)),
            });
        };
        for place in 1..=last.min(MOST_POINTS) {
            add_gap(place, curve.nearest(points[place - 1].midpoint(points[place])));
        }
        let onward =
            |end: usize, before: usize| points[end] + (points[end] - points[before]).normalize_or(Vec3::X) * BEYOND;
        if is_closed {
            add_gap(last + 1, curve.nearest(points[last].midpoint(points[0])));
        } else {
            add_gap(0, onward(0, 1));
            add_gap(last + 1, onward(last, last - 1));
        }
        for (place, value) in points.iter().copied().enumerate().take(MOST_POINTS) {
            let listed = Some((vec![list.into()], place));
            self.points.push(Point { paths: vec![format!("{list}.{}", place + 1)], value, frame, listed });
        }
    }

    fn add_path(&mut self, path: &crate::level::Path, frame: Pose) {
        let (keys, list) = (&path.keys, || vec![String::from("path.keys")]);
        let offset = |time: f64| pose_at(path, time).translation;
        for (place, key) in keys.iter().enumerate().take(MOST_POINTS) {
            let (value, leaves) = (offset(key.time), key.time + key.wait);
            let paths = vec![format!("path.keys.{}.position", place + 1)];
            // Where it starts is the entity's own place, which the gizmo moves.
            if place > 0 || value != Vec3::ZERO {
                self.points.push(Point { paths, value, frame, listed: Some((list(), place)) });
            }
            let (time, point) = match (keys.get(place + 1), place.checked_sub(1)) {
                (Some(next), _) => ((leaves + next.time) / 2.0, offset((leaves + next.time) / 2.0)),
                (None, before) => {
                    let way =
                        before.map_or(Vec3::Y, |before| (value - offset(keys[before].time)).normalize_or(Vec3::Y));
                    (leaves + 1.0, value + way * BEYOND)
                }
            };
            let key = PathKey {
                time: as_typed(rounded(time as f32, 0.01)),
                position: Some(tidy(point)),
                ..PathKey::default()
            };
            self.gaps.push(Gap { at: frame * point, lists: list(), place: place + 1, item: key.to_value() });
        }
    }

    fn add_joints(&mut self, site: &Site, held: &Held) {
        for (name, joint) in held.def.get("joints").unwrap_or_default().parts() {
            let triple = |key| joint.part(key).map(|it| it.triple().unwrap_or_default());
            if let Some(at) = triple("at") {
                self.add_point(&format!("joints.{name}.at"), at, held.start);
            }
            let other = match joint.part("to") {
                Some(Value::Entity(other)) => {
                    let id = site.living(held.index).and_then(|id| site.world.resolve(id, other));
                    id.and_then(|id| site.world.placed_index(id)).map(|index| site.hold(index).start)
                }
                _ => Some(Pose::IDENTITY),
            };
            if let Some((anchor, frame)) = triple("anchor").zip(other) {
                self.add_point(&format!("joints.{name}.anchor"), anchor, frame);
            }
        }
    }
}
