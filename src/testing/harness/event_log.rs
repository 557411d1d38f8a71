//! Every event of a test so far, for `t:events`.

use crate::id::EntityId;
use crate::world::{Detail, Event, EventKind};
use std::collections::BTreeMap;

/// An event, or the same one in each of several ticks in a row. An overlap then takes no more memory as it goes on.
struct Run {
    detail: Detail,
    /// The level's tick, and the log's own count of ticks, which goes on through a restart.
    first: (u64, u64),
    length: u64,
}

#[derive(Default)]
pub struct EventLog {
    runs: BTreeMap<(EntityId, EventKind), Vec<Run>>,
    /// The latest run of `touching` for each entity and what it touches.
    overlaps: BTreeMap<(EntityId, EntityId), usize>,
    ticks_seen: u64,
}

impl EventLog {
    pub fn add(&mut self, tick: u64, events: &[Event]) {
        self.ticks_seen += 1;
        let now = (tick, self.ticks_seen);
        for event in events {
            let runs = self.runs.entry((event.target, event.kind)).or_default();
            if let (EventKind::Touching, Some(other)) = (event.kind, event.other()) {
                let latest = self.overlaps.entry((event.target, other)).or_insert(runs.len());
                if let Some(run) = runs.get_mut(*latest).filter(|run| run.tick(run.length) == now) {
                    run.length += 1;
                    continue;
                }
                *latest = runs.len();
            }
            runs.push(Run { detail: event.detail.clone(), first: now, length: 1 });
        }
    }

    /// In the order in which they came, each with its tick.
    pub fn of(&self, id: EntityId, kind: EventKind) -> Vec<(u64, &Detail)> {
        let runs = self.runs.get(&(id, kind)).into_iter().flatten();
        let mut all: Vec<_> = runs.flat_map(|run| (0..run.length).map(|at| (run.tick(at), &run.detail))).collect();
        if kind == EventKind::Touching {
            all.sort_by_key(|((_, seen), detail)| (*seen, detail.other()));
        }
        all.into_iter().map(|((tick, _), detail)| (tick, detail)).collect()
    }
}

impl Run {
    fn tick(&self, at: u64) -> (u64, u64) {
        (self.first.0 + at, self.first.1 + at)
    }
}
