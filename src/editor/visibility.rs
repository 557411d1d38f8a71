//! Hiding and locking. Both are the editor's own: no file holds them, and the game knows nothing of them.

use super::context::EditContext;
use super::picking::wholes;
use crate::id::EntityId;
use crate::level::load::placement::family;
use crate::project::arrange::Site;
use std::collections::BTreeSet;

/// An entity and its parts. What has cuts goes alone, which leaves the rooms and caves in it to be seen.
fn with_parts(site: &Site, index: usize) -> Vec<EntityId> {
    let list = site.list();
    let is_cut = list[index].geometry.as_ref().is_some_and(|it| it.cut.is_some());
    let is_part = |at: &usize| *at == index || (!is_cut && wholes(list, *at).any(|whole| whole == index));
    family(list, index).filter(is_part).map(|at| site.world.placed()[at]).collect()
}

/// Adds them all, unless all are there already, when it takes them out.
fn toggle(set: &mut BTreeSet<EntityId>, ids: Vec<EntityId>) {
    if ids.iter().all(|id| set.contains(id)) {
        set.retain(|id| !ids.contains(id));
    } else {
        set.extend(ids);
    }
}

impl EditContext<'_> {
    fn ids_with_parts(&self, indices: &[usize]) -> Vec<EntityId> {
        let site = self.site();
        indices.iter().flat_map(|index| with_parts(&site, *index)).collect()
    }

    pub fn toggle_hidden(&mut self, indices: &[usize]) {
        let ids = self.ids_with_parts(indices);
        toggle(&mut self.selection.hidden, ids);
    }

    pub fn toggle_locked(&mut self, indices: &[usize]) {
        let ids = self.ids_with_parts(indices);
        toggle(&mut self.selection.locked, ids);
    }

    /// Hides all but these and what is attached to them.
    pub fn isolate(&mut self, indices: &[usize]) {
        let site = self.site();
        let others = (0..site.list().len()).filter(|at| !site.goes_with(*at, indices));
        let hidden: Vec<EntityId> = others.map(|at| site.world.placed()[at]).collect();
        drop(site);
        self.selection.hidden.extend(hidden);
    }
}
