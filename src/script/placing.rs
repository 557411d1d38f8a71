//! What placing needs of the scripts.

use super::calls::{field_direction, start};
use super::host::Host;
use crate::id::EntityId;

/// After a write to an entity: if it holds copies, those that are new or have a new script start.
#[inline]
pub fn start_copies(host: &Host, id: EntityId) {
    if host.world.borrow().get(id).is_some_and(|entity| entity.def.copies.is_some()) {
        let all = host.world.borrow().with_copies(id);
        host.budget.spend(all.len() as u64 * 50).ok();
        for copy in all {
            start(host, copy);
        }
    }
}

/// Stands `upright` things against the scripted fields that the world could not ask.
pub fn straighten_under_scripted_fields(host: &Host) {
    let poses = host.world.borrow().unsure_poses(&|id, point| field_direction(host, id, point));
    if !poses.is_empty() {
        let mut world = host.world.borrow_mut();
        world.forget_unsure();
        for (id, pose) in poses {
            world.restart_at(id, pose);
        }
    }
}
