//! A switch shown on or off in the editor. That is done to a copy of the world, so the game never knows.

use super::session::Session;
use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::sets;
use crate::world::World;
use crate::world::components::switches;
use std::cell::{Ref, RefCell};

#[derive(Clone, Copy, PartialEq)]
pub enum Showing {
    On,
    Off,
    /// On, and edits go into its `sets`.
    Recording,
}

#[derive(Default)]
pub struct Preview {
    pub switch: Option<(EntityId, Showing)>,
    world: Option<RefCell<World>>,
    /// With the session's count of edits and its frame.
    made_for: Option<((EntityId, Showing), u64, u64)>,
    /// What the switch that is being recorded sets, and on which entity.
    recorded: Vec<(EntityId, Change)>,
}

impl Preview {
    pub fn recording(&self) -> Option<EntityId> {
        self.switch.filter(|(_, showing)| *showing == Showing::Recording).map(|(id, _)| id)
    }

    pub fn world(&self) -> Option<Ref<'_, World>> {
        self.world.as_ref().map(RefCell::borrow)
    }

    /// The values that the tools show in place of those in an entity's text, or the level's.
    pub fn recorded(&self, id: EntityId) -> impl Iterator<Item = &Change> {
        self.recorded.iter().filter(move |(own, _)| *own == id).map(|(_, change)| change)
    }

    /// Call after anything that may have changed the world, or `switch`.
    pub fn refresh(&mut self, session: &Session) {
        let Some(runtime) = &session.runtime else { return };
        self.switch.take_if(|(id, _)| runtime.world().get(*id).is_none_or(|entity| entity.def.switch.is_none()));
        let wanted = self.switch.map(|switch| (switch, session.edit_count(), runtime.frame()));
        if wanted == self.made_for {
            return;
        }
        *self = Self { switch: self.switch, made_for: wanted, ..Self::default() };
        let Some((id, showing)) = self.switch else { return };
        let mut world = runtime.world().clone();
        switches::preview(&mut world, id, showing != Showing::Off);
        if showing == Showing::Recording {
            for (owner, target, value) in switches::targets(&world, id) {
                let path = target.steps().into_iter().map(|step| step.to_owned().into()).collect();
                self.recorded.push((owner, Change { path, value: sets::meant(value) }));
            }
        }
        self.world = Some(RefCell::new(world));
    }
}
