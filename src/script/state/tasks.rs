//! Tasks as plain data, which is all that they are between ticks.

use super::table::Item;
use crate::digest::Digest;
use crate::hashes::Hashes;
use crate::id::{EntityId, TaskId};
use crate::level::Text;
use crate::script::vm::frozen::Constant;
use crate::store::{ById, Shared};
use crate::world::components::timers::Slot;
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::sync::Arc;

/// What a local holds across a wait.
#[derive(Clone)]
pub enum Local {
    Nil,
    Item(Item),
    /// A property that has parts, such as `self.params`.
    Part(Arc<[u8]>),
}

pub type Locals = SmallVec<[Local; 3]>;

#[derive(Clone, PartialEq)]
pub enum Wait {
    /// With its time, and once it is set, its timer.
    Time(f64, Slot),
    /// The end of a task is an event with no name.
    Event(EntityId, Text),
}

#[derive(Clone)]
pub struct Frame {
    pub function: Constant,
    /// `None` if one of them is not plain data.
    pub arguments: Option<Locals>,
    /// The number in its file of the wait that it is at, or 0 before the first.
    pub wait: usize,
    pub locals: Locals,
    /// It goes on with the first of these.
    pub waits: SmallVec<[Wait; 1]>,
    pub is_any: bool,
    /// Tasks go on in the order in which they began to wait.
    pub order: u64,
    /// What the wait gives, once it has ended.
    pub given: Locals,
    pub has_overrides: bool,
    /// The tick in which it began, if that was from `on_tick`.
    pub ticked: Option<u64>,
}

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "each lies alone on the heap")]
pub enum Job {
    Script(Frame),
    /// One of the world's, by its name.
    Activity(Text),
    /// What it returned. It is kept for as long as something holds the task.
    Ended(Locals),
}

#[derive(Clone)]
pub struct Task {
    pub owner: EntityId,
    pub job: Job,
}

#[derive(Clone, Default)]
pub struct Tasks {
    all: ById<Task>,
    free_slots: Shared<Vec<u32>>,
    slots_used: u32,
    count: usize,
    serial: u32,
    /// Each entity with each of its running tasks.
    owned: Shared<BTreeSet<(EntityId, TaskId)>>,
    pub waits_so_far: u64,
    /// An event, whose it is, and a task that waits for it, with its order.
    pub listeners: Shared<BTreeSet<(EntityId, Text, u64, TaskId)>>,
    /// Those whose wait has ended, each with its order.
    pub ready: Vec<(u64, TaskId)>,
}

const NO_TASK: TaskId = TaskId(EntityId { serial: 0, slot: 0 });

impl Local {
    fn digest(&self, digest: &mut Digest) {
        match self {
            Self::Nil => digest.word(0),
            Self::Item(item) => item.digest(digest),
            Self::Part(bytes) => digest.bytes(bytes),
        };
    }
}

impl Task {
    /// All the values that it holds.
    pub fn values(&self) -> impl Iterator<Item = &Local> {
        let lists = match &self.job {
            Job::Script(frame) => [&frame.locals[..], &frame.given, frame.arguments.as_deref().unwrap_or_default()],
            Job::Ended(results) => [&results[..], &[], &[]],
            Job::Activity(_) => [&[][..]; 3],
        };
        lists.into_iter().flatten()
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.values().filter_map(|it| if let Local::Item(item) = it { Some(item) } else { None })
    }

    fn digest(&self, digest: &mut Digest) {
        digest.id(self.owner);
        if let Job::Script(frame) = &self.job {
            digest.word(frame.function.hash).word(frame.wait as u64).word(frame.order).word(frame.waits.len() as u64);
        }
        for value in self.values() {
            value.digest(digest);
        }
    }
}

impl Tasks {
    /// What is left of them when another level begins: no handle to an old task finds a new one.
    pub fn carried_over(&self) -> Self {
        Self { serial: self.serial, ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        self.count * size_of::<Task>()
    }

    pub fn iter(&self) -> impl Iterator<Item = (TaskId, &Task)> {
        self.all.iter().map(|(id, task)| (TaskId(id), task))
    }

    pub fn get(&self, id: TaskId) -> Option<&Task> {
        self.all.get(id.0)
    }

    pub fn is_running(&self, id: TaskId) -> bool {
        self.get(id).is_some_and(|task| !matches!(task.job, Job::Ended(_)))
    }

    pub fn frame(&self, id: TaskId) -> Option<&Frame> {
        if let Job::Script(frame) = &self.get(id)?.job { Some(frame) } else { None }
    }

    pub fn frame_mut(&mut self, id: TaskId) -> Option<&mut Frame> {
        if let Job::Script(frame) = &mut self.all.get_mut(id.0)?.job { Some(frame) } else { None }
    }

    /// An entity's running tasks, oldest first.
    pub fn of(&self, owner: EntityId) -> impl Iterator<Item = TaskId> {
        self.owned.range((owner, NO_TASK)..).take_while(move |(own, _)| *own == owner).map(|(_, id)| *id)
    }

    /// Those that wait for any of an entity's events, each with the event.
    pub fn listening_to(&self, id: EntityId) -> impl Iterator<Item = (&Text, TaskId)> {
        let later = self.listeners.range((id, Text::default(), 0, NO_TASK)..);
        later.take_while(move |it| it.0 == id).map(|(_, event, _, task)| (event, *task))
    }

    pub fn add(&mut self, owner: EntityId, job: Job) -> TaskId {
        let slot = self.free_slots.pop().unwrap_or(self.slots_used);
        (self.slots_used, self.serial) = (self.slots_used.max(slot + 1), self.serial.wrapping_add(1));
        let id = TaskId::new(self.serial, slot);
        self.all.insert(id.0, Task { owner, job });
        self.owned.insert((owner, id));
        self.count += 1;
        id
    }

    /// Returns it as it was while it ran.
    pub fn end(&mut self, id: TaskId, results: &Locals) -> Option<Task> {
        let task = self.is_running(id).then(|| self.all.remove(id.0))??;
        self.owned.remove(&(task.owner, id));
        if results.is_empty() {
            self.forget(id);
        } else {
            self.all.insert(id.0, Task { owner: task.owner, job: Job::Ended(results.clone()) });
        }
        Some(task)
    }

    pub fn forget(&mut self, id: TaskId) {
        self.all.remove(id.0);
        self.free_slots.push(id.0.slot);
        self.count -= 1;
    }

    /// The tasks that have changed since the two parted, as both have them.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = [Option<(TaskId, &'a Task)>; 2]> {
        self.all
            .slots()
            .differences(other.all.slots())
            .map(|both| both.map(|it| it.map(|(id, task)| (TaskId(*id), task))))
    }

    pub fn digest(&self, hashes: &mut Hashes) {
        // Listeners follow from the frames.
        let Self {
            all,
            ready,
            serial,
            free_slots: _,
            slots_used: _,
            count: _,
            owned: _,
            waits_so_far: _,
            listeners: _,
        } = self;
        hashes.slots(all.slots(), |(_, task)| task.owner, |(id, task), digest| task.digest(digest.id(*id)));
        hashes.level.word((*serial).into()).word(ready.len() as u64);
    }

    pub fn unshared_bytes(&self, other: &Self) -> usize {
        self.all.unshared_bytes(&other.all)
            + self.owned.unshared_bytes(&other.owned, self.owned.len() * 24)
            + self.listeners.unshared_bytes(&other.listeners, self.listeners.len() * 56)
    }
}
