//! All that can be taken hold of, as it lies on the screen: arrows, rings, and the handles on keys.

use super::handles::{Gap, Handles, Point, Size};
use super::lens::Lens;
use crate::geometry::{Pose, Vec3};
use egui::{Color32, Painter, Pos2, Shape, Stroke, vec2};

/// In points: the length of an arrow, and how near the pointer must be to take hold.
pub const ARM: f32 = 84.0;
const REACH: f32 = 9.0;
const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(255, 96, 104), Color32::from_rgb(130, 230, 100), Color32::from_rgb(90, 160, 255)];
const INK: Color32 = Color32::from_rgb(12, 12, 36);
const SIZE_COLOR: Color32 = Color32::from_rgb(255, 160, 70);
const FIELD_COLOR: Color32 = Color32::from_rgb(205, 160, 255);
const POINT_COLOR: Color32 = Color32::from_rgb(255, 255, 255);
const HOT: Color32 = Color32::from_rgb(255, 226, 110);

#[derive(Clone)]
pub enum Hold {
    /// A direction in the world, and its letter.
    Arrow(Vec3, char),
    /// Its normal.
    Plane(Vec3),
    Ring(Vec3, char),
    Size(Size),
    Point(Point),
    Gap(Gap),
}

pub struct Knob {
    pub hold: Hold,
    /// One point, or a line through several.
    outline: Vec<Pos2>,
    color: Color32,
}

#[derive(Default)]
pub struct Gizmo(pub Vec<Knob>);

impl Knob {
    fn distance(&self, pointer: Pos2) -> f32 {
        let to_link = |ends: &[Pos2]| {
            let along = ends[1] - ends[0];
            (ends[0] + along * ((pointer - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0))
                .distance(pointer)
        };
        match (&self.hold, &self.outline[..]) {
            (_, [only]) => only.distance(pointer) - 4.0,
            (Hold::Plane(_), corners) => corners[0].lerp(corners[2], 0.5).distance(pointer) - 3.0,
            _ => self.outline.windows(2).map(to_link).fold(f32::MAX, f32::min),
        }
    }

    /// What it does, for the status line.
    pub fn hint(&self) -> String {
        match &self.hold {
            Hold::Arrow(_, letter) => format!("Drag to move along {letter}, or click to type how far"),
            Hold::Plane(_) => "Drag to move in this plane".into(),
            Hold::Ring(_, letter) => format!("Drag to turn about {letter}, or click to type how far"),
            Hold::Size(size) => format!("{}: {}. Drag it, or click to type it", size.path, size.value),
            Hold::Point(point) => format!("{}: drag it, or click to move it by arrows or delete it", point.paths[0]),
            Hold::Gap(_) => "Click or drag to insert a point here".into(),
        }
    }
}

impl Gizmo {
    fn add(&mut self, lens: &Lens, hold: Hold, color: Color32, points: impl IntoIterator<Item = Vec3>) {
        let outline: Option<Vec<Pos2>> = points.into_iter().map(|point| lens.project(point)).collect();
        self.0.extend(outline.map(|outline| Knob { hold, outline, color }));
    }

    pub fn add_arrows(&mut self, lens: &Lens, pose: Pose) {
        let (origin, arm) = (pose.translation, ARM * lens.scale(lens.depth(pose.translation)));
        let (axes, view) = (Vec3::AXES.map(|axis| pose.rotation * axis), (origin - lens.eye()).normalize_or_zero());
        for (index, axis) in axes.into_iter().enumerate() {
            // One that points at the camera cannot be dragged, and a plane that is seen edge on cannot either.
            if axis.dot(view).abs() < 0.97 {
                let hold = Hold::Arrow(axis, ['X', 'Y', 'Z'][index]);
                self.add(lens, hold, AXIS_COLORS[index], [0.2, 1.0].map(|share| origin + axis * arm * share));
            }
            if axis.dot(view).abs() > 0.3 {
                let [u, v] = [1, 2].map(|step| axes[(index + step) % 3] * arm);
                let corners = [(0.3, 0.3), (0.48, 0.3), (0.48, 0.48), (0.3, 0.48)].map(|(a, b)| origin + u * a + v * b);
                self.add(lens, Hold::Plane(axis), AXIS_COLORS[index], corners);
            }
        }
    }

    pub fn add_rings(&mut self, lens: &Lens, pose: Pose) {
        let (origin, arm) = (pose.translation, 0.85 * ARM * lens.scale(lens.depth(pose.translation)));
        let back = (lens.eye() - origin).normalize_or_zero();
        for (index, axis) in Vec3::AXES.map(|axis| pose.rotation * axis).into_iter().enumerate() {
            // Only the near half, unless it is seen face on.
            let (near, sweep) =
                (crate::geometry::frame::level(back, axis), if axis.dot(back).abs() > 0.9 { 1.0 } else { 0.55 });
            let point = |step: i8| {
                let (sin, cos) = (f32::from(step) / 24.0 * sweep * std::f32::consts::PI).sin_cos();
                origin + (near * cos + axis.cross(near) * sin) * arm
            };
            self.add(lens, Hold::Ring(axis, ['X', 'Y', 'Z'][index]), AXIS_COLORS[index], (-24..=24).map(point));
        }
    }

    pub fn add_handles(&mut self, lens: &Lens, handles: Handles, shows_sizes: bool, selected: Option<&str>) {
        let is_draggable = |size: &Size| size.direction.dot((size.at - lens.eye()).normalize_or_zero()).abs() < 0.985;
        for size in handles.sizes.into_iter().filter(|size| shows_sizes && is_draggable(size)) {
            let (color, at) = (if size.path.starts_with("field") { FIELD_COLOR } else { SIZE_COLOR }, size.at);
            self.add(lens, Hold::Size(size), color, [at]);
        }
        for point in handles.points {
            let (color, at) = (if selected == Some(&point.paths[0]) { HOT } else { POINT_COLOR }, point.at());
            self.add(lens, Hold::Point(point), color, [at]);
        }
        for gap in handles.gaps {
            let is_crowded = lens
                .project(gap.at)
                .is_some_and(|at| self.0.iter().any(|it| it.outline.len() == 1 && it.distance(at) < REACH));
            let at = gap.at;
            if !is_crowded {
                self.add(lens, Hold::Gap(gap), POINT_COLOR, [at]);
            }
        }
    }

    pub fn under(&self, pointer: Pos2) -> Option<usize> {
        let near =
            self.0.iter().map(|knob| knob.distance(pointer)).enumerate().filter(|(_, distance)| *distance <= REACH);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    pub fn paint(&self, painter: &Painter, hot: Option<usize>) {
        for (index, Knob { hold, outline, color }) in self.0.iter().enumerate() {
            let (color, at, edge) = (if hot == Some(index) { HOT } else { *color }, outline[0], Stroke::new(1.5, INK));
            match hold {
                Hold::Arrow(..) | Hold::Ring(..) => {
                    painter.line(outline.clone(), (5.0, INK.gamma_multiply(0.6)));
                    painter.line(outline.clone(), (3.0, color));
                    if let (Hold::Arrow(..), [from, tip]) = (hold, &outline[..]) {
                        let way = (*tip - *from).normalized();
                        let corners = vec![
                            *tip + way * 12.0,
                            *tip + way.rot90() * 6.0 - way * 3.0,
                            *tip - way.rot90() * 6.0 - way * 3.0,
                        ];
                        painter.add(Shape::convex_polygon(corners, color, edge));
                    }
                }
                Hold::Plane(_) => {
                    _ = painter.add(Shape::convex_polygon(outline.clone(), color.gamma_multiply(0.55), (1.0, color)))
                }
                Hold::Size(_) => {
                    let corners = [(0.0, -8.0), (8.0, 0.0), (0.0, 8.0), (-8.0, 0.0)].map(|(x, y)| at + vec2(x, y));
                    painter.add(Shape::convex_polygon(corners.into(), color, edge));
                }
                Hold::Point(_) => _ = painter.circle(at, 6.5, color, edge),
                Hold::Gap(_) => {
                    painter.circle_filled(at, 6.5, INK.gamma_multiply(0.75));
                    for arm in [vec2(3.5, 0.0), vec2(0.0, 3.5)] {
                        painter.line_segment([at - arm, at + arm], (1.5, color));
                    }
                }
            }
        }
    }

    /// Gives each handle a name, for screen readers and tests.
    pub fn announce(&self, ui: &egui::Ui) {
        for (index, knob) in self.0.iter().enumerate() {
            let name = match &knob.hold {
                Hold::Arrow(_, letter) => format!("Move along {letter}"),
                Hold::Ring(_, letter) => format!("Turn about {letter}"),
                Hold::Plane(_) => continue,
                Hold::Size(size) => format!("{} handle", size.path),
                Hold::Point(point) => format!("{} handle", point.paths[0]),
                Hold::Gap(gap) => format!("Insert {}.{}", gap.lists[0], gap.place + 1),
            };
            let at =
                knob.outline[if knob.outline.len() > 2 { knob.outline.len() * 2 / 3 } else { knob.outline.len() - 1 }];
            let place = egui::Rect::from_center_size(at, vec2(2.0, 2.0));
            let response = ui.interact(place, ui.scope_id().with(("knob", index)), egui::Sense::hover());
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
        }
    }
}
