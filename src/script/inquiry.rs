//! What a search asks of the scripts, without running them.

use super::callback::ON_ACTION;
use super::scripts::Scripts;
use super::state::ScriptState;
use super::state::tasks::{Job, Task, Wait};
use crate::id::{EntityId, TaskId};

/// A function of one entity, as a task that is not as it was earlier.
pub struct TaskChange {
    pub owner: EntityId,
    /// A hash of its name.
    pub function: u64,
    /// The number of the wait for an event that it is at, or 0, now and then.
    pub stages: [usize; 2],
    /// The task, if it has begun since and needs nothing but time to go on.
    pub under_way: Option<TaskId>,
}

fn function_and_stage(task: &Task) -> Option<(EntityId, u64, usize)> {
    let Task { owner, job: Job::Script(frame) } = task else { return None };
    let is_for_event = frame.waits.iter().any(|wait| matches!(wait, Wait::Event(_, name) if !name.is_empty()));
    Some((*owner, frame.function.hash, if is_for_event { frame.wait } else { 0 }))
}

impl Scripts {
    /// Whether one of an entity's scripts has `on_action`.
    pub fn hears_actions(&self, id: EntityId) -> bool {
        self.host.modules_of(id).into_iter().any(|module| module.callback(ON_ACTION).is_some())
    }

    pub fn is_running(&self, task: TaskId) -> bool {
        self.host.state.borrow().tasks.is_running(task)
    }

    /// One for each entity's function that has or had a task. Of several tasks of one function, the latest counts.
    pub fn task_changes(&self, earlier: &ScriptState) -> Vec<TaskChange> {
        let (state, mut changes) = (self.host.state.borrow(), Vec::<TaskChange>::new());
        for both in state.tasks.differences(&earlier.tasks) {
            for (side, task) in both.into_iter().enumerate() {
                let Some((id, (owner, function, stage))) =
                    task.and_then(|(id, task)| Some((id, function_and_stage(task)?)))
                else {
                    continue;
                };
                let at = changes.iter().position(|it| (it.owner, it.function) == (owner, function));
                let at = at.unwrap_or_else(|| {
                    changes.push(TaskChange { owner, function, stages: [0; 2], under_way: None });
                    changes.len() - 1
                });
                changes[at].stages[side] = stage;
                if side == 0 && stage == 0 && earlier.tasks.get(id).is_none() {
                    changes[at].under_way = Some(id);
                }
            }
        }
        changes
    }
}
