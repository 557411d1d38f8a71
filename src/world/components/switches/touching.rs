//! Which switches are being touched. It is found from whatever can touch one, since those are few.

use super::{Wiring, keys_of};
use crate::id::EntityId;
use crate::level::{Condition, Switch};
use crate::physics::{Relation, are_within};
use crate::world::{Entity, World};
use std::collections::BTreeSet;

/// The cosine of the steepest slope on which a body counts as resting on a switch, rather than leaning on it.
const RESTING: f32 = 0.3;
/// How near the player must be to press a solid switch, in metres.
const REACH: f32 = 0.25;

fn accepts(switch: &Switch, toucher: &Entity) -> bool {
    if switch.by.is_empty() { toucher.def.player } else { switch.by.iter().any(|tag| toucher.def.has_tag(tag)) }
}

pub(super) fn touched(world: &World, wiring: &Wiring) -> BTreeSet<EntityId> {
    let (mut touched, player) = (BTreeSet::new(), world.player().filter(|id| world[*id].is_enabled));
    let mut note = |id: EntityId, toucher: EntityId| {
        let switch = keys_of(world, id).filter(|switch| switch.when == Condition::Touched);
        if switch
            .zip(world.get(toucher))
            .is_some_and(|(switch, toucher)| toucher.is_enabled && accepts(switch, toucher))
        {
            touched.insert(id);
        }
    };
    for &(a, b) in world.physics.touch_pairs() {
        note(a, b);
        note(b, a);
    }
    for toucher in wiring.touchers.iter().flat_map(|tag| world.tagged(tag)).copied().chain(player) {
        let object = &world.physics[toucher];
        // Before the first tick no touch has been looked for, and nothing has yet come down on anything.
        if world.tick == 0 {
            for other in world.physics.overlapping(object) {
                if object.relation(&world.physics[other]) == Relation::Touch {
                    note(other, toucher);
                }
            }
        } else if let Some(base) = object.base {
            note(base, toucher);
        } else if let Some(actor) = world.actor(toucher)
            && world[toucher].is_simulated()
        {
            let up = (-actor.felt).try_normalize();
            world.physics.contacts_of(toucher, |contact| {
                if up.is_none_or(|up| contact.normal.dot(up) > RESTING) {
                    note(contact.other, toucher);
                }
            });
        }
    }
    let held = wiring.pressed.iter().filter(|(action, _)| world.input.reaches_game(action));
    for (id, player) in held.flat_map(|(_, ids)| ids).filter_map(|id| Some((*id, player?))) {
        let [own, other] = [player, id].map(|it| world.physics.get(it));
        let is_near = own.zip(other).is_some_and(|(own, other)| {
            other.geometry.is_some() && are_within(own, other, if other.traits.is_solid { REACH } else { 0.0 })
        });
        let touches = is_near || world.touching(player).any(|it| it == id);
        if touches && keys_of(world, id).is_some_and(|switch| accepts(switch, &world[player])) {
            touched.insert(id);
        }
    }
    touched
}
