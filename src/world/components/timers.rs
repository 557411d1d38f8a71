//! Timers, and the sleep of tasks. A timer names a method rather than hold a function, so it outlives a reload or a rewind.

use super::prelude::*;
use crate::id::TaskId;
use crate::level::Text;
use std::collections::BTreeMap;

/// In microseconds, which absorbs the rounding of adding up ticks; then the order in which they were set.
pub type Slot = (u64, u64);

#[derive(Clone)]
struct Timer {
    target: EntityId,
    method: Text,
    due: f64,
    period: Option<f64>,
    /// The task that it wakes. `method` is then only that task's name.
    task: Option<TaskId>,
}

pub enum Due {
    Method(EntityId, Text),
    Task(TaskId, Slot),
}

#[derive(Clone, Default)]
pub struct Timers {
    queue: Shared<BTreeMap<Slot, Timer>>,
    slots: Shared<BTreeMap<(EntityId, Text), Slot>>,
    set_so_far: u64,
    /// Those that are disabled. Each of their timers has the time `NEVER`, and for `due` the seconds that are left.
    paused: Group,
}

const NEVER: u64 = u64::MAX;

fn microseconds(time: f64) -> u64 {
    (time * 1e6).round() as u64
}

impl Timers {
    /// It fires in the first tick that reaches its time, and never in this one.
    fn add(&mut self, timer: Timer, now: f64) -> Slot {
        self.set_so_far += 1;
        self.file(timer, self.set_so_far, now)
    }

    fn file(&mut self, mut timer: Timer, order: u64, now: f64) -> Slot {
        let mut slot = (microseconds(timer.due).max(microseconds(now) + 2), order);
        if self.paused.binary_search(&timer.target).is_ok() {
            (timer.due, slot.0) = (timer.due - now, NEVER);
        }
        self.queue.insert(slot, timer);
        slot
    }

    fn set_paused(&mut self, id: EntityId, is_paused: bool, now: f64) {
        self.paused.set(id, is_paused);
        let own: Vec<Slot> = self.queue.iter().filter(|(_, timer)| timer.target == id).map(|(slot, _)| *slot).collect();
        for old in own {
            let Some(mut timer) = self.queue.remove(&old) else { continue };
            timer.due += if old.0 == NEVER { now } else { 0.0 };
            let name = timer.task.is_none().then(|| (id, timer.method.clone()));
            let slot = self.file(timer, old.1, now);
            self.slots.extend(name.map(|name| (name, slot)));
        }
    }

    /// Where a task's timer now is. A pause changes its time, and keeps its order.
    fn find(&self, slot: Slot) -> Option<Slot> {
        if self.queue.contains_key(&slot) { Some(slot) } else { self.queue.keys().copied().find(|it| it.1 == slot.1) }
    }

    /// Replaces any timer of the same name.
    pub fn set(&mut self, target: EntityId, method: Text, now: f64, due: f64, period: Option<f64>) {
        let slot = self.add(Timer { target, method: method.clone(), due, period, task: None }, now);
        if let Some(old) = self.slots.insert((target, method), slot) {
            self.queue.remove(&old);
        }
    }

    pub fn wake_task(&mut self, task: TaskId, owner: EntityId, name: Text, now: f64, due: f64) -> Slot {
        self.add(Timer { target: owner, method: name, due, period: None, task: Some(task) }, now)
    }

    pub fn seconds_left(&self, slot: Slot, now: f64) -> f64 {
        self.find(slot).map_or(0.0, |slot| self.queue[&slot].due - if slot.0 == NEVER { 0.0 } else { now })
    }

    pub fn cancel_waking(&mut self, slot: Slot) {
        if let Some(slot) = self.find(slot) {
            self.queue.remove(&slot);
        }
    }

    pub fn cancel(&mut self, target: EntityId, method: Text) {
        if let Some(slot) = self.slots.remove(&(target, method)) {
            self.queue.remove(&slot);
        }
    }

    pub fn cancel_all(&mut self, target: EntityId) {
        if self.slots.is_empty() {
            return;
        }
        while let Some(((_, method), _)) =
            self.slots.range((target, Text::default())..).next().filter(|((owner, _), _)| *owner == target)
        {
            self.cancel(target, method.clone());
        }
    }

    /// Has a timer that could not be served come due again in the next tick, unless it has been set anew or repeats.
    pub fn retry(&mut self, target: EntityId, method: Text, now: f64) {
        if !self.slots.contains_key(&(target, method.clone())) {
            self.set(target, method, now, now, None);
        }
    }

    pub fn pending(&self) -> impl Iterator<Item = &(EntityId, Text)> {
        self.slots.keys()
    }

    /// Those that will fire once, soonest first, each with its time.
    pub fn single(&self) -> impl Iterator<Item = (EntityId, &Text, f64)> {
        self.queue
            .range(..(NEVER, 0))
            .map(|(_, it)| it)
            .filter(|it| it.period.is_none())
            .map(|it| (it.target, &it.method, it.due))
    }

    pub fn has(&self, target: EntityId, method: &Text) -> bool {
        self.queue.values().any(|it| it.target == target && it.method == *method)
    }

    pub fn next_due(&mut self, now: f64) -> Option<Due> {
        self.queue.first_key_value().filter(|((due, _), _)| *due <= microseconds(now) + 1)?;
        let (slot, Timer { target, method, due, period, task }) = self.queue.pop_first()?;
        match (task, period) {
            (Some(task), _) => return Some(Due::Task(task, slot)),
            (_, Some(period)) => self.set(target, method.clone(), now, (due + period).max(now), Some(period)),
            (_, None) => self.cancel(target, method.clone()),
        }
        Some(Due::Method(target, method))
    }
}

/// Whether none of the scripts that may have set a timer is left.
fn is_replaced(old: &[String], new: &[String]) -> bool {
    !old.is_empty() && !old.iter().any(|script| new.contains(script))
}

impl Component for Timers {
    const KEYS: Keys = keys![script];

    fn sync(world: &mut World, change: &Transition) {
        let (id, now) = (change.id, world.time());
        match (change.old, change.new) {
            (Some(old), Some(new)) if !is_replaced(&old.script, &new.script) => {}
            (Some(_), _) => world.timers.cancel_all(id),
            (None, _) => {}
        }
        if change.is_toggled {
            world.timers.set_paused(id, !world[id].is_enabled, now);
        } else if change.new.is_none() && !world[id].is_enabled {
            world.timers.paused.set(id, false);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { queue, slots: _, set_so_far: _, paused: _ } = self;
        for Timer { target, method, due, period, task } in queue.values() {
            hashes.level.id(*target).text(method).number(*due).number(period.unwrap_or(-1.0)).id(task.map(|it| it.0));
        }
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.queue.unshared_bytes(&other.queue, self.queue.len() * 160)
    }

    fn sync_level(world: &mut World, old: Option<&Settings>) {
        if old.is_some_and(|old| is_replaced(&old.script, &world.settings.script)) {
            world.timers.cancel_all(EntityId::LEVEL);
        }
    }
}
