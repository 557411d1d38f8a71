//! Proves that a tick depends on nothing outside the snapshot and the journal.

use super::{Runtime, Snapshot};
use crate::diagnostic::{Diagnostic, Problem};
use crate::hashes::Hashes;
use crate::script::Output;
use crate::world::Event;

impl Runtime {
    /// Runs the next tick, goes back to `before`, and runs it again from the journal. The second run is the one that stands.
    /// Returns what the first run printed.
    pub fn tick_twice(&mut self, before: &Snapshot) -> Result<Vec<Output>, Diagnostic> {
        self.tick();
        let (first, hash, output) = (self.snapshot(), self.hash(), self.take_output());
        let events = std::mem::take(&mut self.events);
        self.restore(before);
        self.muted(Self::tick);

        let in_state = (hash != self.hash()).then(|| {
            let [first, second] = [&first, &self.snapshot()].map(|snapshot| {
                let mut hashes = Hashes::with_shares();
                snapshot.digest(&mut hashes);
                hashes
            });
            first.first_difference(&second)
        });
        let in_events = || {
            let gist = |events: &[Event], at: usize| events.get(at).map(|it| (it.target, it.kind, it.other()));
            let at =
                (0..events.len().max(self.events.len())).find(|at| gist(&events, *at) != gist(&self.events, *at))?;
            Some(events.get(at).or(self.events.get(at))?.target)
        };
        let Some(id) = in_state.or_else(in_events) else { return Ok(output) };
        let world = self.world();
        let message =
            format!("tick {} came out differently when it was repeated, first in {}", world.tick, world.describe(id));
        let hint = "a script may depend on the order of a table whose keys are tables or functions; if not, this is a fault in Plumb";
        Err(world.locate(id, Problem::new(message, hint)))
    }
}
