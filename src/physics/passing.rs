//! Pairs of solids that do not block each other: those that are joined, and those that are being crushed together.

use super::{Physics, SKIN, queries};
use crate::id::EntityId;

impl Physics {
    /// Each reason to excuse a pair is counted, and must be taken back by itself.
    pub(super) fn set_excused(&mut self, id: EntityId, other: EntityId, is_excused: bool) {
        let excused = &mut self.objects[id.index()].excused;
        match excused.iter().position(|known| *known == other) {
            _ if is_excused => excused.push(other),
            Some(at) => drop(excused.remove(at)),
            None => {}
        }
        self.update_in_rapier(id.slot);
        self.wake(id);
    }

    /// Lets `crusher` pass through `id`, until they are clear of each other.
    pub fn let_pass(&mut self, id: EntityId, crusher: EntityId) {
        self.crushed.push((id, crusher));
        self.set_excused(id, crusher, true);
    }

    pub fn is_being_crushed(&self, id: EntityId) -> bool {
        self.crushed.iter().any(|(crushed, _)| *crushed == id)
    }

    pub(super) fn forget_crushers(&mut self) {
        for (id, crusher) in std::mem::take(&mut self.crushed) {
            match (self.get(id), self.get(crusher)) {
                (Some(a), Some(b)) if queries::are_within(a, b, SKIN * 2.0) || queries::overlap(a, b) => {
                    self.crushed.push((id, crusher));
                }
                (Some(_), _) => self.set_excused(id, crusher, false),
                (None, _) => {}
            }
        }
    }
}
