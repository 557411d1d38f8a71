//! A run as data, and playing it again with one press moved.

use crate::level::Text;
use crate::runtime::{Entry, Runtime, Snapshot};
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Run {
    pub start: Snapshot,
    /// All that entered the world after `start`, in order, each with its frame. The last input is held for ever.
    pub entries: Vec<(u64, Entry)>,
    /// No press is moved to before this frame.
    pub first_frame: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Press {
    pub action: Text,
    pub frame: u64,
    /// Indices into the run's entries.
    pub(super) index: usize,
    pub(super) release: Option<usize>,
}

impl Run {
    pub fn new(start: Snapshot, entries: Vec<(u64, Entry)>) -> Self {
        Self { first_frame: start.frame, start, entries }
    }

    /// What a runtime has played since `start`. Its journal must still hold that.
    pub fn since(start: Snapshot, runtime: &Runtime) -> Self {
        let entries = runtime.journal.since(start.cursor).cloned().collect();
        Self::new(start, entries)
    }

    pub fn tick_rate(&self) -> u64 {
        self.start.world().settings.tick_rate.into()
    }

    /// Pressing what is already held is no press.
    pub fn presses(&self) -> Vec<Press> {
        let mut presses: Vec<Press> = Vec::new();
        // For each action that has changed, the press that holds it down.
        let mut held: BTreeMap<&Text, Option<usize>> = BTreeMap::new();
        let is_held = |held: &BTreeMap<&Text, Option<usize>>, action: &Text| {
            held.get(action).map_or(self.start.world().input.is_held(action), Option::is_some)
        };
        for (index, (frame, entry)) in self.entries.iter().enumerate() {
            match entry {
                Entry::Action(action, true) if !is_held(&held, action) => {
                    held.insert(action, Some(presses.len()));
                    presses.push(Press { action: action.clone(), frame: *frame, index, release: None });
                }
                Entry::Action(action, false) => {
                    if let Some(press) = held.insert(action, None).flatten() {
                        presses[press].release = Some(index);
                    }
                }
                _ => {}
            }
        }
        presses.retain(|press| press.frame >= self.first_frame);
        presses
    }

    /// Plays on from `from` until `go_on`, which sees every tick, says no. `moved` is a press, and the frame at which it
    /// now comes or `None` to leave it out. `from` must be a moment that this does not alter.
    pub(super) fn play(
        &self,
        runtime: &mut Runtime,
        from: &Snapshot,
        moved: Option<(&Press, Option<u64>)>,
        mut go_on: impl FnMut(&Runtime) -> bool,
    ) {
        runtime.branch_from(from);
        let is_moved = |index: usize| {
            let Some((press, _)) = moved else { return false };
            let is_own = matches!(&self.entries[index].1, Entry::Action(action, _) if *action == press.action);
            is_own && (press.index..=press.release.unwrap_or(usize::MAX)).contains(&index)
        };
        let mut shifted = Vec::new();
        if let Some((press, Some(frame))) = moved {
            let indices = [press.index].into_iter().chain(press.release);
            shifted.extend(indices.map(|index| (self.entries[index].0 - press.frame + frame, index)));
        }
        let first = self.entries.partition_point(|(frame, _)| *frame < from.frame);
        let mut others = (first..self.entries.len()).peekable();
        let mut due = Vec::new();
        loop {
            let now = runtime.frame();
            while let Some(index) = others.next_if(|index| self.entries[*index].0 <= now) {
                if !is_moved(index) {
                    due.push(index);
                }
            }
            due.extend(shifted.iter().filter(|(frame, _)| *frame == now).map(|(_, index)| index));
            due.sort_unstable();
            for index in due.drain(..) {
                runtime.submit(self.entries[index].1.clone()).ok();
            }
            runtime.tick();
            runtime.take_output();
            if !go_on(runtime) {
                return;
            }
        }
    }
}
