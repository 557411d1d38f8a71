//! Bodies and characters that take something along as they move: children, a field, water.

use super::prelude::*;

#[derive(Clone, Default)]
pub struct Carriers {
    members: Group,
}

impl Component for Carriers {
    fn sync(world: &mut World, change: &Transition) {
        match change.new {
            Some(_) => world.note_what_is_carried(change.id),
            None => world.carriers.members.set(change.id, false),
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Follow {
            world.bring_along_what_is_carried();
        }
    }

    fn digest(&self, _: &mut Hashes) {
        let Self { members: _ } = self;
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.members.unshared_bytes(&other.members)
    }
}

impl World {
    pub(in crate::world) fn note_what_is_carried(&mut self, id: EntityId) {
        let entity = &self[id];
        let carries = entity.is_free() && (!entity.attached.is_empty() || World::is_followed(&entity.def));
        self.carriers.members.set(id, carries);
    }

    pub(super) fn bring_along_what_is_carried(&mut self) {
        for id in self.carriers.members.members() {
            if !self.physics[id].is_asleep() {
                self.follow_up(id);
            }
        }
    }
}
