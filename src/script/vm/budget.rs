//! Stops scripts that run away.
//!
//! Work is counted, so that a replay stops at the same place. A step can cost a microsecond or a millisecond, and take
//! any amount of memory, so the processor's clock and the heap's size back the count up. Neither is the same twice, so
//! what they decide goes into the journal.

use crate::diagnostic::Problem;
use cpu_time::ThreadTime;
use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

/// Loop rounds and calls that one callback may make. An empty loop gets through them in about a tenth of a second.
const CALL_WORK: u64 = 5_000_000;
/// What all of a tick's callbacks may do together, plus a share for each entity of the level.
const TICK_WORK: u64 = 10_000_000;
const WORK_PER_ENTITY: u64 = 200;
/// Processor time for one callback. Time spent waiting for a core does not count.
const BACKSTOP: Duration = Duration::from_millis(750);
/// The wall clock is read once in this many steps, and the far dearer processor's clock when that has gone on so long.
const CLOCK_EVERY: (u64, Duration) = (16, Duration::from_millis(5));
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

/// Which limit ends the running callback.
#[derive(Clone, Copy, Default)]
enum Limit {
    #[default]
    Call,
    Tick,
    Clock,
    Memory,
    /// The journal says that the clock or memory did.
    Recorded,
}

#[derive(Default)]
pub struct Budget {
    /// Since the tick began.
    work: Cell<u64>,
    tick_limit: Cell<u64>,
    /// Where the running callback must stop, and why. 0 while only our own Lua runs.
    limit: Cell<(u64, Limit)>,
    next_look: Cell<u64>,
    last_look: Cell<Option<Instant>>,
    started: Cell<Option<ThreadTime>>,
    /// How much memory the running callback may reach before garbage is collected, and the least that it has kept.
    heap: Cell<(usize, Option<usize>)>,
    is_replaying: Cell<bool>,
    /// The amounts of work at which the clock or memory stopped a script, and at which the journal says that they will.
    stops: RefCell<Vec<u64>>,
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
        let mut limit = match self.tick_limit.get().max(work + 1) {
            of_tick if of_tick < work + CALL_WORK => (of_tick, Limit::Tick),
            _ => (work + CALL_WORK, Limit::Call),
        };
        for &at in self.expected.borrow().iter() {
            if (work + 1..limit.0).contains(&at) {
                limit = (at, Limit::Recorded);
            }
        }
        self.limit.set(limit);
        self.next_look.set(work + CLOCK_EVERY.0);
        self.restart_clock();
        self.heap.set((MEMORY, None));
    }

    fn restart_clock(&self) {
        self.last_look.set(None);
        self.started.set(None);
    }

    /// After a script has been stopped, the others get a full tick's work.
    pub fn forgive(&self) {
        self.tick_limit.set(self.work.get() + TICK_WORK);
    }

    /// Whether the running callback has been told to stop.
    pub fn is_spent(&self) -> bool {
        (1..=self.work.get()).contains(&self.limit.get().0)
    }

    /// Runs our own Lua, which is neither counted nor stopped.
    pub fn unmetered<T>(&self, run: impl FnOnce() -> T) -> T {
        let limit = self.limit.take();
        let result = run();
        self.limit.set(limit);
        result
    }

    /// Runs something with a callback's work of its own, and then as if it had never run. Whether a file has been
    /// loaded already, or anybody has been looking, then makes no difference to the game.
    pub fn apart<T>(&self, run: impl FnOnce() -> T) -> T {
        let (work, tick_limit, next_look) = (self.work.get(), self.tick_limit.get(), self.next_look.get());
        let (limit, stops) = (self.limit.replace((work + CALL_WORK, Limit::Call)), self.stops.borrow().len());
        let result = run();
        self.stops.borrow_mut().truncate(stops);
        self.work.set(work);
        self.tick_limit.set(tick_limit);
        self.next_look.set(next_look);
        self.limit.set(limit);
        result
    }

    /// Runs something slow that the script is not to blame for, such as reading a level.
    pub fn off_the_clock<T>(&self, run: impl FnOnce() -> T) -> T {
        let result = run();
        self.restart_clock();
        result
    }

    /// Once the budget is spent every step fails, so `pcall` cannot outlast it.
    #[inline]
    pub fn spend(&self, amount: u64) -> Result<(), Problem> {
        let (limit, _) = self.limit.get();
        if limit == 0 {
            return Ok(());
        }
        let work = self.work.get().saturating_add(amount).min(limit);
        self.work.set(work);
        if work < limit && work < self.next_look.get() { Ok(()) } else { self.look() }
    }

    fn look(&self) -> Result<(), Problem> {
        if !self.is_spent() {
            self.next_look.set(self.work.get() + CLOCK_EVERY.0);
            if self.is_overdue() {
                self.stop(Limit::Clock);
            }
        }
        if self.is_spent() { Err(self.problem()) } else { Ok(()) }
    }

    fn is_overdue(&self) -> bool {
        let now = Instant::now();
        let last = self.last_look.get().unwrap_or(now);
        let is_due = now - last >= CLOCK_EVERY.1;
        self.last_look.set(Some(if is_due { now } else { last }));
        if !is_due || self.is_told_what_to_do() {
            return false;
        }
        let started = self.started.get().unwrap_or_else(ThreadTime::now);
        self.started.set(Some(started));
        started.elapsed() > BACKSTOP
    }

    fn is_told_what_to_do(&self) -> bool {
        self.is_replaying.get() || !self.expected.borrow().is_empty()
    }

    fn stop(&self, reason: Limit) {
        self.stops.borrow_mut().push(self.work.get());
        self.limit.set((self.work.get(), reason));
    }

    #[cold]
    fn problem(&self) -> Problem {
        let spread = "look for a loop that never ends, or spread the work over several ticks";
        let (limit, hint) = match self.limit.get().1 {
            Limit::Memory => return out_of_memory(),
            Limit::Call => (format!("one callback may take {} million steps", CALL_WORK / 1_000_000), spread),
            Limit::Tick => (format!("one tick's callbacks may take {} million steps", TICK_WORK / 1_000_000), spread),
            Limit::Clock => (
                format!("one callback may take {} s of the processor's time", BACKSTOP.as_secs_f32()),
                "look for something slow that is done many times, such as a pattern search of a long text",
            ),
            Limit::Recorded => ("it ran out of time or memory here when this was recorded".into(), spread),
        };
        Problem::new(format!("this script ran for too long: {limit}"), hint)
    }

    /// `collect` frees the garbage and says how much is then in use. What one script has hoarded does not stop the
    /// others, so only growth past the limit fails.
    #[inline]
    pub fn check_memory(&self, used: usize, collect: impl FnOnce() -> usize) -> Result<(), Problem> {
        let (collect_at, least) = self.heap.get();
        if used <= collect_at || self.limit.get().0 == 0 || self.is_told_what_to_do() {
            return Ok(());
        }
        let kept = collect();
        if kept > MEMORY && least.is_some_and(|least| kept > least + (1 << 20)) {
            self.stop(Limit::Memory);
            return Err(self.problem());
        }
        // The room keeps a script that lives near the limit from collecting at every step.
        self.heap.set((MEMORY.max(kept + MEMORY / 16), Some(least.unwrap_or(kept).min(kept))));
        Ok(())
    }

    pub fn set_replaying(&self, is_replaying: bool) {
        self.is_replaying.set(is_replaying);
    }

    pub fn take_stops(&self) -> Vec<u64> {
        self.expected.borrow_mut().clear();
        self.stops.take()
    }

    pub fn expect_stop(&self, work: u64) {
        self.expected.borrow_mut().push(work);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_stops_a_callback_and_then_a_tick_and_says_which() {
        let budget = Budget::default();
        budget.begin_tick(0);
        budget.enter();
        assert!(budget.spend(CALL_WORK - 1).is_ok());
        assert!(budget.spend(1).unwrap_err().message.ends_with("one callback may take 5 million steps"));
        budget.enter();
        assert!(budget.spend(1).is_ok());
        budget.enter();
        assert!(budget.spend(CALL_WORK).unwrap_err().message.ends_with("callbacks may take 10 million steps"));
    }
}
