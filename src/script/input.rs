//! Tells scripts what the player has pressed and chosen.

use super::callback::{ON_ACTION, ON_MENU};
use super::calls::{listeners, tell};
use super::host::Host;
use super::state::data::Data;
use crate::id::EntityId;
use crate::world::Action;
use std::collections::BTreeSet;

pub fn deliver(host: &Host, actions: &[Action]) {
    let choice = host.world.borrow_mut().menu.take_choice();
    if let Some(menu) = choice {
        let [key, item] = [&menu.key, &menu.items[menu.selected]].map(|text| Data::Text(text.to_string()));
        tell(host, EntityId::LEVEL, ON_MENU, &[key, item, Data::Number((menu.selected + 1) as f64)]);
    }
    for action in actions {
        let awaited: Vec<EntityId> =
            host.state.borrow().tasks.listeners.iter().filter(|it| &*it.1 == "action").map(|it| it.0).collect();
        let hearing: BTreeSet<EntityId> = listeners(host, ON_ACTION).iter().map(|(id, _)| *id).chain(awaited).collect();
        for id in hearing.iter().filter(|id| action.is_for(**id)) {
            tell(host, *id, ON_ACTION, &[Data::Text(action.name.to_string()), Data::Bool(action.is_pressed)]);
        }
    }
}
