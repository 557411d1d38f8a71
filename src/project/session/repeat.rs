//! Input from a future that was cut off, being played again under new values.

use crate::level::Mode;
use crate::runtime::{Entry, Runtime};
use std::collections::VecDeque;

const OVERTIME_SECONDS: u64 = 5;

#[derive(Default)]
pub struct Repeat {
    pub input: VecDeque<(u64, Entry)>,
    pub until: u64,
    /// Ticks by which it may yet run over, so that a jump that now lasts longer is seen to its landing.
    overtime: u64,
}

impl Repeat {
    /// Input that was never recorded, such as a search's route. It is in order of frame.
    pub fn of(input: Vec<(u64, Entry)>) -> Self {
        // One tick more, for the last change, which lets everything go.
        Self { until: input.last().map_or(0, |(frame, _)| frame + 1), input: input.into(), overtime: 0 }
    }

    /// What the runtime's journal holds from here on, and then what was still to be repeated.
    pub fn renewed(self, runtime: &Runtime) -> Self {
        Self {
            input: runtime.recorded_input().cloned().chain(self.input).collect(),
            until: self.until.max(runtime.journal.frames_played),
            overtime: OVERTIME_SECONDS * u64::from(runtime.world().settings.tick_rate),
        }
    }

    pub fn run_over(&mut self, runtime: &Runtime) {
        let world = runtime.world();
        if runtime.frame() == self.until
            && self.overtime > 0
            && world
                .player()
                .is_some_and(|id| world.base(id).is_none() && matches!(world[id].mode, Mode::Falling | Mode::Rolling))
        {
            (self.until, self.overtime) = (self.until + 1, self.overtime - 1);
        }
    }
}
