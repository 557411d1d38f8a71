//! Looking ahead: where something will go, found by running the world and then putting it back.

use super::{Entry, Journal, Runtime, Snapshot};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Value;
use crate::world::{Event, EventKind};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trail {
    /// Where it is now, and then after each tick.
    pub points: Vec<Vec3>,
    /// Each as an index into `points`, with the name of what it landed on.
    pub landings: Vec<(usize, String)>,
}

impl Trail {
    /// Ends early if the entity goes, the level changes, or `go_on` says so.
    pub(super) fn follow(runtime: &mut Runtime, id: EntityId, ticks: u64, go_on: impl Fn() -> bool) -> Self {
        let mut trail = Self::default();
        let first_tick = runtime.world().tick;
        for done in 0..=ticks {
            if done > 0 {
                runtime.tick();
                runtime.take_output();
            }
            let world = runtime.world();
            if world.get(id).is_none() || world.tick != first_tick + done {
                break;
            }
            let is_landing = |event: &&Event| done > 0 && event.target == id && event.kind == EventKind::Landed;
            let landed_on = runtime.events.iter().find(is_landing).and_then(Event::other);
            trail.landings.extend(landed_on.map(|other| (trail.points.len(), world.label(other))));
            trail.points.push(world.pose(id).translation);
            if !go_on() {
                break;
            }
        }
        trail
    }
}

impl Runtime {
    /// Runs something muted, and then undoes it. It must not add to the journal.
    pub(super) fn aside<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (before, events) = (self.snapshot(), std::mem::take(&mut self.events));
        let result = self.muted(run);
        self.restore(&before);
        self.events = events;
        result
    }

    /// The input that the journal holds beyond this moment.
    pub fn recorded_input(&self) -> impl Iterator<Item = &(u64, Entry)> {
        self.journal.since(self.journal.cursor()).filter(|(_, entry)| entry.is_input())
    }

    /// Where an entity would go under the present values and scripts. After the last of `input`, it is held as it is.
    pub fn predict(&mut self, id: EntityId, ticks: u64, input: Vec<(u64, Entry)>, go_on: impl Fn() -> bool) -> Trail {
        self.speculate(|runtime| {
            for (frame, entry) in input {
                runtime.journal.schedule(frame, entry);
            }
            Trail::follow(runtime, id, ticks, go_on)
        })
    }

    /// Runs anything at all, with a journal of its own, and then puts everything back.
    pub fn speculate<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.aside(|runtime| {
            let real = std::mem::take(&mut runtime.journal);
            let result = run(runtime);
            runtime.journal = real;
            result
        })
    }

    /// Takes up a snapshot with an empty journal, to play on from there in a new way.
    pub fn branch_from(&mut self, snapshot: &Snapshot) {
        self.journal = Journal::default();
        self.restore(snapshot);
    }

    /// For asking what would happen if a property had another value. It is not journalled, and may be refused.
    pub fn suppose(&mut self, id: EntityId, path: &[&str], value: &Value) {
        self.world.borrow_mut().write(id, path, value).ok();
    }
}
