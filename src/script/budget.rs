//! Stops scripts that run away.
//!
//! Work is counted, so that a replay stops at the same place. A step can cost a microsecond or a millisecond, so a
//! clock backs the count up. What the clock decides goes into the journal.

use crate::diagnostic::Problem;
use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

/// Loop rounds and calls that one callback may make. An empty loop gets through them in about a tenth of a second.
const CALL_WORK: u64 = 5_000_000;
/// What all of a tick's callbacks may do together, plus a share for each entity of the level.
const TICK_WORK: u64 = 10_000_000;
const WORK_PER_ENTITY: u64 = 200;
const BACKSTOP: Duration = Duration::from_millis(750);
/// The clock is read once in this many steps.
const CLOCK_EVERY: u64 = 16;
/// Past this, a callback that takes more is stopped at its line.
const MEMORY: usize = 128 << 20;
/// Past this, Lua itself refuses, which stops even one huge allocation but cannot say where it was.
pub const HARD_MEMORY: usize = MEMORY * 5;

pub fn out_of_memory() -> Problem {
    Problem::new(
        format!("scripts have used more than {} MB of memory", MEMORY >> 20),
        "look for a table or a text that only ever grows",
    )
}

#[derive(Default)]
pub struct Budget {
    /// Since the tick began.
    work: Cell<u64>,
    tick_limit: Cell<u64>,
    /// Where the running callback must stop. 0 while only our own Lua runs.
    limit: Cell<u64>,
    next_look: Cell<u64>,
    started: Cell<Option<Instant>>,
    /// How much memory was in use when the running callback first found it past the limit.
    excess_from: Cell<Option<usize>>,
    is_replaying: Cell<bool>,
    timeouts: RefCell<Vec<u64>>,
    expected: RefCell<Vec<u64>>,
}

impl Budget {
    pub fn begin_tick(&self, entities: usize) {
        self.work.set(0);
        self.tick_limit.set(TICK_WORK + WORK_PER_ENTITY * entities as u64);
    }

    /// Makes room for one callback outside any tick.
    pub fn begin_call(&self) {
        self.begin_tick(0);
        self.enter();
    }

    pub fn enter(&self) {
        let work = self.work.get();
        let expected = self.expected.borrow().iter().copied().filter(|at| *at > work).min();
        self.limit.set((work + CALL_WORK).min(self.tick_limit.get().max(work + 1)).min(expected.unwrap_or(u64::MAX)));
        self.next_look.set(work + CLOCK_EVERY);
        self.started.set(None);
        self.excess_from.set(None);
    }

    /// After a script has been stopped, the others get a full tick's work.
    pub fn forgive(&self) {
        self.tick_limit.set(self.work.get() + TICK_WORK);
    }

    /// Runs our own Lua, which is neither counted nor stopped.
    pub fn unmetered<T>(&self, run: impl FnOnce() -> T) -> T {
        let limit = self.limit.replace(0);
        let result = run();
        self.limit.set(limit);
        result
    }

    /// Runs something slow that the script is not to blame for, such as reading a level.
    pub fn off_the_clock<T>(&self, run: impl FnOnce() -> T) -> T {
        let result = run();
        self.started.set(None);
        result
    }

    /// Once the budget is spent every step fails, so `pcall` cannot outlast it.
    pub fn spend(&self, amount: u64) -> Result<(), Problem> {
        if self.limit.get() == 0 {
            return Ok(());
        }
        let work = (self.work.get() + amount).min(self.limit.get());
        self.work.set(work);
        if work >= self.next_look.get() && work < self.limit.get() && !self.is_replaying.get() {
            self.next_look.set(work + CLOCK_EVERY);
            let now = Instant::now();
            if now - self.started.get().unwrap_or(now) > BACKSTOP {
                self.timeouts.borrow_mut().push(work);
                self.limit.set(work);
            }
            self.started.set(self.started.get().or(Some(now)));
        }
        if work < self.limit.get() {
            return Ok(());
        }
        Err(Problem::new(
            "this script ran for too long",
            "look for a loop that never ends, or spread the work over several ticks",
        ))
    }

    /// What one script has hoarded does not stop the others, so only growth past the limit fails.
    pub fn check_memory(&self, used: usize, in_snapshots: usize) -> Result<(), Problem> {
        if used <= MEMORY + in_snapshots || self.limit.get() == 0 {
            return Ok(());
        }
        let from = self.excess_from.get().unwrap_or(used);
        self.excess_from.set(Some(from));
        if used > from + (1 << 20) { Err(out_of_memory()) } else { Ok(()) }
    }

    pub fn set_replaying(&self, is_replaying: bool) {
        self.is_replaying.set(is_replaying);
    }

    pub fn take_timeouts(&self) -> Vec<u64> {
        self.expected.borrow_mut().clear();
        self.timeouts.take()
    }

    pub fn expect_timeout(&self, work: u64) {
        self.expected.borrow_mut().push(work);
    }
}
