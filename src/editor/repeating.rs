//! Turns one thing into several, laid out at a size that suits it.

use super::context::EditContext;
use crate::geometry::{Vec3, frame};
use crate::level::write_back::{Edit, Place};
use crate::level::{Copies, Placement, Typed};
use crate::project::arrange::rounded;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Line,
    Ring,
    Curve,
    Scatter,
}

pub const LAYOUTS: [(Layout, &str); 4] = [
    (Layout::Line, "In a line"),
    (Layout::Ring, "In a ring"),
    (Layout::Curve, "Along a curve"),
    (Layout::Scatter, "Scattered over its ground"),
];

impl EditContext<'_> {
    /// One that no scatter has, and nor has any after it.
    pub fn free_seed(&self) -> u32 {
        let seed_of = |it: &Placement| match it.def.copies {
            Some(Copies::Scatter { seed, .. }) => Some(seed.wrapping_add(1)),
            _ => None,
        };
        self.site().list().iter().filter_map(seed_of).max().unwrap_or(0)
    }

    /// `aside` is the way from one copy to the next, in the world.
    pub fn repeat(&mut self, layout: Layout, aside: Vec3) -> Option<()> {
        let held = self.take_hold()?.pop()?;
        let (site, gap) = (self.site(), rounded(aside.length(), 0.1));
        let to_frame = site.frame(held.index).rotation.inverse();
        let up = to_frame * held.footing.map_or(held.start.rotation * Vec3::Y, |it| it.normal);
        let step = frame::level(to_frame * aside, up) * gap;
        let tidy = |triple: Vec3| triple.map(|part| rounded(part, 0.1));
        let (aligned, lean) = (false, Vec::new());
        let copies = match layout {
            Layout::Line => Copies::Line { count: 4, to: tidy(held.def.position + 3.0 * step) },
            Layout::Ring => {
                let axis = up.map(|part| rounded(part, 0.01));
                Copies::Ring { count: 6, radius: rounded(1.5 * gap, 0.5), axis, arc: 360.0, rise: 0.0, aligned, lean }
            }
            Layout::Curve => {
                let points = [Vec3::ZERO, 1.5 * step + up.cross(step), 3.0 * step].map(tidy).into();
                Copies::Curve { count: 4, points, closed: false, aligned, lean }
            }
            Layout::Scatter => {
                Copies::Scatter { count: 10, spacing: gap, seed: self.free_seed(), clear: gap, turn: 360.0 }
            }
        };
        drop(site);
        let mut edits = self.in_scope(vec![Edit::new(Place::Entity(held.index), "copies", copies.to_value())]);
        // A scatter covers all of its ground, wherever it was.
        if layout == Layout::Scatter && held.footing.is_some() && !self.selection.edits_prefab {
            edits.push(Edit::new(Place::Entity(held.index), "position", Vec3::ZERO.to_value()));
        }
        self.set(&format!("made copies of {}", self.describe(&[held.index])), &edits)
    }
}
