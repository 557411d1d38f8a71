//! Bodies and characters that take something along as they move: children, a field, water.

use super::prelude::*;

#[derive(Clone, Default)]
pub struct Carriers {
    members: Group,
}

impl Component for Carriers {
    const KEYS: Keys = keys![children, field, water];

    fn sync(world: &mut World, change: &Transition) {
        match change.new {
            Some(_) => note_what_is_carried(world, change.id),
            None => world.carriers.members.set(change.id, false),
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Follow {
            bring_along_what_is_carried(world);
        }
    }

    fn digest(&self, _: &mut Hashes) {
        let Self { members: _ } = self;
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.members.unshared_bytes(&other.members)
    }
}

fn note_what_is_carried(world: &mut World, id: EntityId) {
    let entity = &world[id];
    let carries = entity.is_free() && (!entity.attached.is_empty() || World::is_followed(&entity.def));
    world.carriers.members.set(id, carries);
}

pub fn bring_along_what_is_carried(world: &mut World) {
    for id in world.carriers.members.members() {
        if !world.physics[id].is_asleep() {
            pose::follow_up(world, id);
        }
    }
}
