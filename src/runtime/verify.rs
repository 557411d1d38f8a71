//! Proves that a tick depends on nothing outside the snapshot and the journal.

use super::{Runtime, Snapshot};
use crate::diagnostic::{Diagnostic, Problem};
use crate::script::Output;

impl Runtime {
    /// Runs the next tick, goes back to `before`, and runs it again from the journal. The second run is the one that stands.
    /// Returns what the first run printed.
    pub fn tick_twice(&mut self, before: &Snapshot) -> Result<Vec<Output>, Diagnostic> {
        self.tick();
        let (first, output) = (self.hashes(), self.take_output());
        let events: Vec<_> = self.events.iter().map(|event| (event.target, event.kind, event.other())).collect();
        self.restore(before);
        self.tick();
        self.take_output();

        let second = self.hashes();
        let in_state = first
            .iter()
            .chain(&second)
            .find(|one| first.binary_search(one).is_err() || second.binary_search(one).is_err());
        let repeated: Vec<_> = self.events.iter().map(|event| (event.target, event.kind, event.other())).collect();
        let in_events = || {
            (0..events.len().max(repeated.len()))
                .find(|at| events.get(*at) != repeated.get(*at))
                .and_then(|at| events.get(at).or(repeated.get(at)))
        };
        let Some(id) = in_state.map(|(id, _)| *id).or_else(|| in_events().map(|(id, ..)| *id)) else {
            return Ok(output);
        };
        let world = self.world();
        let message =
            format!("tick {} came out differently when it was repeated, first in {}", world.tick, world.describe(id));
        let hint = "a script may depend on the order of a table whose keys are tables or functions; if not, this is a fault in Plumb";
        Err(world.locate(id, Problem::new(message, hint)))
    }
}
