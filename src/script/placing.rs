//! What placing needs of the scripts.

use super::calls::field_direction;
use super::host::Host;
use crate::world::components::placing;

/// Stands `upright` things against the scripted fields that the world could not ask.
pub fn straighten_under_scripted_fields(host: &Host) {
    let poses = placing::unsure_poses(&host.world.borrow(), &|id, point| field_direction(host, id, point));
    if !poses.is_empty() {
        let mut world = host.world.borrow_mut();
        placing::forget_unsure(&mut world);
        for (id, pose) in poses {
            placing::restart_at(&mut world, id, pose);
        }
    }
}
