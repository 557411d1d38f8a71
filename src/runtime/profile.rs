//! Where ticks go. It reads the clock, and nothing in the world depends on it.

use super::Runtime;
use crate::world::Stage;
use std::cell::Cell;
use std::time::Instant;

#[derive(Default)]
pub struct Profile {
    ticks: Cell<u64>,
    last: Cell<Option<Instant>>,
    seconds: [Cell<f64>; Stage::ALL.len()],
}

/// Mean seconds in a tick.
#[derive(Clone, Default)]
pub struct Costs {
    pub stages: Vec<(Stage, f64)>,
    /// The slowest first. These are parts of the stages, not more on top.
    pub scripts: Vec<(String, f64)>,
}

impl Profile {
    pub(super) fn begin_tick(&self) {
        self.ticks.set(self.ticks.get() + 1);
        self.last.set(Some(Instant::now()));
    }

    pub(super) fn lap(&self, stage: Stage) {
        let now = Instant::now();
        let total = &self.seconds[stage as usize];
        total.set(total.get() + (now - self.last.replace(Some(now)).unwrap_or(now)).as_secs_f64());
    }
}

impl Runtime {
    /// Starts or stops measuring, and returns what has been measured since the last call.
    pub fn measure(&mut self, is_on: bool) -> Costs {
        let profile = std::mem::replace(&mut self.profile, is_on.then(Profile::default)).unwrap_or_default();
        let ticks = profile.ticks.get().max(1) as f64;
        let mut scripts: Vec<_> =
            self.scripts.time_scripts(is_on).into_iter().map(|(path, seconds)| (path, seconds / ticks)).collect();
        scripts.sort_by(|a, b| b.1.total_cmp(&a.1));
        Costs {
            stages: Stage::ALL.iter().map(|stage| (*stage, profile.seconds[*stage as usize].get() / ticks)).collect(),
            scripts,
        }
    }
}
