//! The smooth curve behind both `Spline` fields and `Tube` shapes.

use super::{Aabb, BoundingVolume, Vec3};

/// Points tried along each span before refining. Too few and a tight bend hides its nearest point.
const SAMPLES_PER_SPAN: usize = 12;

/// A centripetal Catmull-Rom curve: it passes through every point and never loops between two of them.
#[derive(Debug)]
pub struct Spline {
    spans: Vec<Cubic>,
    closed: bool,
}

#[derive(Debug)]
struct Cubic {
    coefficients: [Vec3; 4],
    centre: Vec3,
    reach: f32,
}

impl Spline {
    pub fn new(points: &[Vec3], closed: bool) -> Self {
        let mut points = points.to_vec();
        points.dedup_by(|a, b| a.distance(*b) < 1e-5);
        if closed && points.len() > 1 && points[0].distance(points[points.len() - 1]) < 1e-5 {
            points.pop();
        }
        if points.len() < 2 {
            let only = points.first().copied().unwrap_or_default();
            return Self { spans: vec![Cubic::hermite(only, Vec3::ZERO, only, Vec3::ZERO)], closed: false };
        }
        let count = points.len() as isize;
        let closed = closed && count > 2;
        let at = |index: isize| match index {
            _ if closed => points[index.rem_euclid(count) as usize],
            -1 => points[0] * 2.0 - points[1],
            _ if index == count => points[index as usize - 1] * 2.0 - points[index as usize - 2],
            _ => points[index as usize],
        };
        let spans = if closed { count } else { count - 1 };
        Self { spans: (0..spans).map(|i| Cubic::between([at(i - 1), at(i), at(i + 1), at(i + 2)])).collect(), closed }
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn bounds(&self) -> Aabb {
        let boxes = self.spans.iter().map(|span| Aabb::from_half_extents(span.centre, Vec3::splat(span.reach)));
        boxes.fold(Aabb::new_invalid(), |all, one| all.merged(&one))
    }

    /// Points on the curve, in order, whose chords stray from it by about `tolerance` at most.
    /// A closed curve does not repeat its first point.
    pub fn polyline(&self, tolerance: f32) -> Vec<Vec3> {
        let mut points = Vec::new();
        for span in &self.spans {
            let bend = span.second_derivative(0.0).length().max(span.second_derivative(1.0).length());
            let steps = ((bend / (8.0 * tolerance)).sqrt().ceil() as usize).clamp(1, 64);
            points.extend((0..steps).map(|step| span.point(step as f32 / steps as f32)));
        }
        if !self.closed {
            points.extend(self.spans.last().map(|span| span.point(1.0)));
        }
        points
    }

    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let mut best = self.spans[0].point(0.0);
        for span in &self.spans {
            if span.coefficients[0].distance_squared(point) < best.distance_squared(point) {
                best = span.coefficients[0];
            }
        }
        for span in &self.spans {
            if span.centre.distance(point) - span.reach <= best.distance(point) {
                span.for_each_local_nearest(point, |found| {
                    if found.distance_squared(point) < best.distance_squared(point) {
                        best = found;
                    }
                });
            }
        }
        best
    }
}

impl Cubic {
    fn between([before, from, to, after]: [Vec3; 4]) -> Self {
        let [a, b, c] = [before.distance(from), from.distance(to), to.distance(after)].map(f32::sqrt);
        let leaving = ((from - before) / a - (to - before) / (a + b) + (to - from) / b) * b;
        let arriving = ((to - from) / b - (after - from) / (b + c) + (after - to) / c) * b;
        Self::hermite(from, leaving, to, arriving)
    }

    fn hermite(from: Vec3, leaving: Vec3, to: Vec3, arriving: Vec3) -> Self {
        let centre = (from + to) * 0.5;
        let controls = [from, from + leaving / 3.0, to - arriving / 3.0];
        let chord = to - from;
        Self {
            coefficients: [from, leaving, chord * 3.0 - leaving * 2.0 - arriving, leaving + arriving - chord * 2.0],
            centre,
            reach: controls.iter().map(|control| control.distance(centre)).fold(0.0, f32::max),
        }
    }

    fn point(&self, t: f32) -> Vec3 {
        let [a, b, c, d] = self.coefficients;
        a + (b + (c + d * t) * t) * t
    }

    fn derivative(&self, t: f32) -> Vec3 {
        let [_, b, c, d] = self.coefficients;
        b + (c * 2.0 + d * (3.0 * t)) * t
    }

    fn second_derivative(&self, t: f32) -> Vec3 {
        self.coefficients[2] * 2.0 + self.coefficients[3] * (6.0 * t)
    }

    /// Visits the far end, and each place where the distance to `point` stops falling.
    fn for_each_local_nearest(&self, point: Vec3, mut visit: impl FnMut(Vec3)) {
        let slope = |t: f32| (self.point(t) - point).dot(self.derivative(t));
        let mut previous = slope(0.0);
        for sample in 1..=SAMPLES_PER_SPAN {
            let mut high = sample as f32 / SAMPLES_PER_SPAN as f32;
            let current = slope(high);
            if previous < 0.0 && current >= 0.0 {
                let mut low = (sample - 1) as f32 / SAMPLES_PER_SPAN as f32;
                for _ in 0..18 {
                    let middle = (low + high) * 0.5;
                    if slope(middle) < 0.0 { low = middle } else { high = middle }
                }
                visit(self.point((low + high) * 0.5));
            }
            previous = current;
        }
        visit(self.point(1.0));
    }
}
