//! Keeps a character that is finding its own way from walking off a ledge.

use super::footing::Ground;
use super::stride::Stride;
use crate::geometry::{Vec3, frame};
use crate::physics::{Capsule, SKIN};

impl Stride<'_> {
    /// How far past a ledge the character may go, as a share of its radius. `None` if nothing holds it back, as when
    /// it has been struck.
    pub(super) fn allowed_overhang(&self) -> Option<f32> {
        let is_struck =
            self.walker.pushed != Vec3::ZERO || self.walker.walk.length() > self.settings.ground_speed * 1.05;
        if is_struck { None } else { self.pilot.overhang }
    }

    /// Takes back the part of a move from `start` that leaves the character more than `allowed` past a ledge.
    pub(super) fn keep_from_ledge(&mut self, start: Vec3, from: Ground, to: Option<Ground>, allowed: f32) -> Ground {
        if let Some(ground) = to {
            let (vertical, radius) = (self.walker.vertical, self.settings.radius);
            let overhang = ground.overhang();
            if overhang <= allowed {
                return ground;
            }
            let outward_of = |ground: Ground| frame::level(frame::flatten(ground.hit.normal, ground.face), vertical);
            let outward = outward_of(ground);
            if self.has_step_below(ground.hit.point, outward) {
                return ground;
            }
            let is_coming_in = (self.position - start).normalize_or_zero().dot(outward) < -0.3;
            if is_coming_in && overhang <= from.overhang() {
                return ground;
            }
            // In a pit's corner it goes on along the other edge. The far side of a gap is another matter.
            let is_cornered = from.overhang() > allowed / 2.0 && outward_of(from).dot(outward) > -0.5;
            if !is_coming_in || is_cornered {
                self.advance(vertical * (radius * overhang * overhang + SKIN));
                self.advance(-outward * radius * (overhang - allowed));
                if let Some(ground) = self.find_ground(radius + SKIN * 2.0) {
                    self.walker.walk -= outward * self.walker.walk.dot(outward).max(0.0);
                    self.outcome.has_met_ledge = true;
                    return ground;
                }
            }
        }
        (self.position, self.walker.walk, self.outcome.has_met_ledge) = (start, Vec3::ZERO, true);
        from
    }

    /// Whether there is ground to stand on within a step below an edge.
    fn has_step_below(&self, edge: Vec3, outward: Vec3) -> bool {
        let (vertical, step) = (self.walker.vertical, self.settings.step_height + SKIN / 2.0);
        // The second try reaches past a steep bevel.
        for distance in [self.settings.radius / 10.0 + SKIN * 2.0, self.settings.radius * 0.75 + SKIN * 2.0] {
            let toe = Capsule::point(edge + (outward + vertical) * distance);
            let Some(hit) = self.around.sweep(&toe, -vertical * (distance * 2.5 + step)) else { return false };
            if self.is_walkable(hit.normal) {
                return (edge - hit.point).dot(hit.normal) <= step;
            }
        }
        false
    }
}
