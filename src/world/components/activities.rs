//! What the world is doing that ends later, and that a script may wait for: a tween, a fade, a clip, a menu.
//!
//! An **activity** has a name that is its entity's alone, such as `fade`. The component that carries it out calls
//! `finish`, and is told to `stop` if the task is cancelled.

use super::prelude::*;
use crate::id::TaskId;
use crate::level::Text;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Activities {
    running: Shared<BTreeMap<(EntityId, Text), TaskId>>,
    /// The tasks that have ended, with what each gives, until the scripts take them.
    pub ended: Vec<(TaskId, Vec<Value>)>,
}

impl Activities {
    /// An earlier one of the same name ends, with nothing to give.
    pub fn begin(&mut self, id: EntityId, name: Text, task: TaskId) {
        self.ended.extend(self.running.insert((id, name), task).map(|old| (old, Vec::new())));
    }

    pub fn finish(&mut self, id: EntityId, name: &str, results: Vec<Value>) {
        if !self.running.is_empty() {
            self.ended.extend(self.running.remove(&(id, name.into())).map(|task| (task, results)));
        }
    }
}

/// Stops the activity that a task stands for, if that is still under way.
pub fn cancel(world: &mut World, id: EntityId, name: &Text, task: TaskId) {
    if world.activities.running.get(&(id, name.clone())) == Some(&task) {
        world.activities.running.remove(&(id, name.clone()));
        if id == EntityId::LEVEL || world.get(id).is_some() {
            world.stop_activity(id, name);
        }
    }
}

impl Component for Activities {
    fn digest(&self, hashes: &mut Hashes) {
        let Self { running, ended } = self;
        for task in running.values().chain(ended.iter().map(|(task, _)| task)) {
            hashes.level.id(task.0);
        }
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.running.unshared_bytes(&other.running, self.running.len() * 80)
    }
}
