//! A copy of all that is kept of a run, which any thread can play again without touching the game.

use super::{Journal, Launch, Runtime, Snapshot};
use std::ops::Range;
use std::sync::Arc;

/// The most snapshots that one stretch spans: about half a minute.
const LONGEST_STRETCH: usize = 16;

#[derive(Clone)]
pub struct PastRun {
    /// How it began, unless its start has been forgotten.
    pub launch: Option<Arc<Launch>>,
    /// Oldest first, and never empty.
    pub keyframes: Vec<Snapshot>,
    pub journal: Journal,
}

impl PastRun {
    /// Of a runtime that has no history, if its journal is whole.
    pub fn of(runtime: &Runtime) -> Option<Self> {
        let launch = runtime.launch.clone().filter(|_| runtime.journal.is_whole())?;
        let (start, _) = Runtime::launched(&launch).ok()?;
        Some(Self { launch: Some(launch), keyframes: vec![start.snapshot()], journal: runtime.journal.clone() })
    }

    pub fn start(&self) -> u64 {
        self.keyframes[0].frame
    }

    pub fn end(&self) -> u64 {
        self.journal.frames_played
    }

    /// A runtime that plays it, once it is given one of the keyframes.
    pub fn player(&self) -> Runtime {
        Runtime { journal: self.journal.clone(), ..Runtime::empty() }
    }

    /// Ranges of keyframes that cover it all, latest first. The first ones are short, so that news of them comes soon.
    pub fn stretches(&self) -> Vec<Range<usize>> {
        let (mut stretches, mut end, mut length) = (Vec::new(), self.keyframes.len(), 1);
        while end > 0 {
            stretches.push(end.saturating_sub(length)..end);
            (end, length) = (end.saturating_sub(length), LONGEST_STRETCH.min(length * 2));
        }
        stretches
    }

    /// Plays on up to a keyframe, or past the last to the end. `after` follows each tick, and the entries that came
    /// after the last. Returns false if that has asked to stop.
    pub fn play_to(&self, runtime: &mut Runtime, keyframe: usize, mut after: impl FnMut(&Runtime) -> bool) -> bool {
        let next = self.keyframes.get(keyframe);
        while runtime.frame() < next.map_or(self.end(), |next| next.frame) {
            runtime.tick();
            runtime.take_output();
            if !after(runtime) {
                return false;
            }
        }
        if next.is_none_or(|next| next.cursor > runtime.journal.cursor()) {
            runtime.catch_up();
            runtime.take_output();
            return after(runtime);
        }
        true
    }
}
