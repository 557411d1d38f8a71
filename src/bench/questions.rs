//! Questions about a game's past.

use super::Game;
use crate::past::{self, Inquiry, Subject};
use crate::runtime::PastRun;

impl Game {
    fn past(&self) -> PastRun {
        self.0.timeline().expect("history is kept").past_run(self.runtime())
    }

    fn subject(&self, property: &str) -> Subject {
        Subject::parse(&self.runtime().world(), property).expect("a property")
    }

    /// Plays all of its history again in another runtime, with no question, and returns the hash at the end.
    pub fn replay_past(&self) -> u64 {
        let past = self.past();
        let mut runtime = past.player();
        runtime.restore(&past.keyframes[0]);
        past.play_to(&mut runtime, past.keyframes.len(), |_| true);
        runtime.hash()
    }

    /// Returns the last tick of each change.
    pub fn why(&self, property: &str) -> Vec<u64> {
        let answer = past::why(&self.past(), &self.subject(property), &mut |_, _| true).expect("it is not stopped");
        answer.changes.iter().map(|change| change.until).collect()
    }

    /// Asks on another thread, as the window does, and returns the tick of the first change that it is told of.
    pub fn latest_change(&self, property: &str) -> u64 {
        let (past, subject) = (self.past(), self.subject(property));
        let mut inquiry = Inquiry::start(move |progress| past::why(&past, &subject, progress));
        loop {
            if let Some(tick) = inquiry.take_news().and_then(|answer| Some(answer.changes.last()?.until)) {
                return tick;
            }
            assert!(inquiry.progress().is_some(), "`{property}` has never changed");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }

    /// Returns how many values the expression has had.
    pub fn watch(&self, expression: &str) -> usize {
        past::series(&self.past(), expression, &mut |_, _| true).expect("an expression").0.len()
    }
}
