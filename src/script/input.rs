//! Tells scripts what the player has pressed and chosen.

use super::callback::{ON_ACTION, ON_MENU};
use super::calls::{listeners, notify};
use super::host::Host;
use super::vm::handle::handle;
use crate::id::EntityId;
use crate::world::Action;

pub fn deliver(host: &Host, actions: &[Action]) {
    let choice = host.world.borrow_mut().menu.take_choice();
    if let Some(menu) = choice {
        let arguments = (handle(EntityId::LEVEL), &*menu.key, &*menu.items[menu.selected], menu.selected + 1);
        notify(host, EntityId::LEVEL, ON_MENU, arguments);
    }
    for action in actions {
        for (id, _) in listeners(host, ON_ACTION).iter().filter(|(id, _)| action.is_for(*id)) {
            notify(host, *id, ON_ACTION, (handle(*id), &*action.name, action.is_pressed));
        }
    }
}
