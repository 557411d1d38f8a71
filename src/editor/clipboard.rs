//! Copy and paste. The clipboard holds the entities' own text, so a text editor can be at either end.

use super::adding::Spot;
use super::context::EditContext;
use super::fitting;
use super::grip::{can_stand, carry};
use super::selection::Subject;
use crate::geometry::Vec3;
use crate::level::Level;
use crate::level::write_back::{self, Edit, Place};
use crate::project::arrange::{Held, Site, Surface};
use std::sync::Arc;

/// What was last copied here, and the level that knows its prefabs and where its paths lead from.
pub struct Copied {
    pub text: String,
    level: Arc<Level>,
}

impl EditContext<'_> {
    pub fn copy(&mut self) -> Option<Copied> {
        self.select_other_halves();
        let (level, chosen) = (self.session.level()?, self.selection.placed());
        if chosen.is_empty() {
            return self.refuse("no entity is selected", "click one first");
        }
        self.session.remark(format!("copied {}", self.describe(&chosen)));
        Some(Copied { text: write_back::copy(&level, &chosen), level })
    }

    /// They go to the spot, and are selected. A cut that has nothing to cut there goes that far `aside`.
    pub fn paste(&mut self, text: &str, copied: Option<&Copied>, spot: Spot, aside: Vec3) -> Option<()> {
        // Windows gives text back with other line ends.
        let source = copied.filter(|it| it.text.lines().eq(text.lines())).map(|it| &*it.level);
        let (site, mut naming) = (self.site(), Vec::new());
        let ground = spot.surface.and_then(|it| site.name(it.ground, &mut naming));
        let ids = site.world.placed().to_vec();
        drop(site);
        let pasted = self.edit("pasted", |it| it.set(&naming).and_then(|()| it.paste(text, source, ground)))?;
        self.select(pasted.iter().copied().map(Subject::Placed));
        let (held, site) = (self.take_hold()?, self.site());
        let lead = held.last()?;
        let surface =
            spot.surface.and_then(|it| Some(Surface { ground: site.world.placed_index(ids[it.ground])?, ..it }));
        let edits = match (surface, surface.and_then(|it| fit_cuts(&site, &held, it, spot.step))) {
            (_, Some(edits)) => edits,
            (Some(surface), _) if can_stand(&lead.def) => carry(&site, &held, surface, spot.step),
            _ => {
                let by = if lead.def.cuts.is_some() { aside } else { spot.point - lead.start.translation };
                held.iter().flat_map(|it| it.moved(by, spot.step)).collect()
            }
        };
        drop(site);
        self.set(&format!("pasted {}", self.describe(&pasted)), &edits)
    }
}

/// Fits pasted cuts as Add would, if there is a wall for each.
fn fit_cuts(site: &Site, held: &[Held], surface: Surface, step: f32) -> Option<Vec<Edit>> {
    let (shape, mut edits) = (held.last()?.def.shape.as_ref()?, Vec::new());
    held.iter().all(|it| it.def.cuts.is_some()).then_some(())?;
    let walls = fitting::cuts(site, fitting::kind_of(shape), shape, surface, step, &mut edits)?;
    (walls.len() >= held.len()).then_some(())?;
    for (cut, keys) in held.iter().zip(walls) {
        edits.extend(keys.into_iter().map(|(key, value)| Edit::new(Place::Entity(cut.index), key, value)));
    }
    Some(edits)
}
