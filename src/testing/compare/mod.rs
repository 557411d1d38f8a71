//! One test, run before and after an edit.

mod difference;
mod pairs;
mod reachable;

pub use difference::Difference;
pub use reachable::Reachable;

use super::{Failure, Options, Planned, TestRun};
use crate::geometry::Vec3;
use crate::runtime::{Runtime, Snapshot};
use crate::search::margins::{Margin, Run};
use difference::Watch;

/// How a test went in one version.
pub struct Version {
    pub result: Result<(), Failure>,
    /// Which of the settings applied to its level.
    pub applied: Vec<bool>,
    /// `None` if it could not be started.
    pub start: Option<Snapshot>,
    /// `None` too if it was too long to keep.
    pub run: Option<Run>,
    /// The player after each tick, until the first level ends.
    pub trail: Vec<Vec3>,
}

pub struct Compared {
    /// Before and after. `None` where there is no such test.
    pub versions: [Option<Version>; 2],
    pub differs: Option<Difference>,
}

/// A jump of the earlier run, of the later, or of both.
pub type JumpPair = [Option<Margin>; 2];

struct Running {
    run: TestRun,
    runtime: Runtime,
    start: Snapshot,
    result: Option<Result<(), Failure>>,
    trail: Vec<Vec3>,
}

impl Running {
    fn start(test: &Planned, options: &Options) -> Result<Self, Failure> {
        let (run, runtime) = TestRun::start(&test.assets, &test.file, test.index, options)?;
        Ok(Self { run, start: runtime.snapshot(), runtime, result: None, trail: Vec::new() })
    }

    /// Returns whether it ran a tick.
    fn advance(&mut self) -> bool {
        let frame = self.runtime.frame();
        if self.result.is_none() {
            self.result = self.run.advance(&mut self.runtime);
            self.run.trim(&mut self.runtime);
        }
        let world = self.runtime.world();
        if world.tick == self.trail.len() as u64 + 1 && world.tick == self.runtime.frame() {
            self.trail.extend(world.player().map(|player| world.pose(player).translation));
        }
        self.runtime.frame() > frame
    }

    fn finish(mut self) -> Version {
        while self.advance() {}
        let (run, result) = (self.run.played(&self.runtime).ok(), self.result.expect("a test ticks until it ends"));
        Version { result, applied: self.run.applied, start: Some(self.start), run, trail: self.trail }
    }
}

/// `options` are for the later version.
pub fn compare(tests: &[Option<Planned>; 2], options: &Options) -> Compared {
    let options = [&Options { settings: Vec::new(), ..options.clone() }, options];
    let mut sides = [0, 1].map(|side| tests[side].as_ref().map(|test| Running::start(test, options[side])));
    let mut differs = None;
    if let [Some(Ok(before)), Some(Ok(after))] = &mut sides {
        let mut watch = Watch::new([&before.runtime, &after.runtime]);
        while differs.is_none() && before.advance() && after.advance() {
            differs = watch.after_tick([&before.runtime, &after.runtime]);
        }
    }
    let unusable = |failure| {
        let applied = vec![true; options[1].settings.len()];
        Version { result: Err(failure), applied, start: None, run: None, trail: Vec::new() }
    };
    Compared { versions: sides.map(|side| Some(side?.map_or_else(unusable, Running::finish))), differs }
}

/// In order, where both runs have as many jumps, and otherwise each with the nearest within `slack` ticks.
pub fn pair_jumps([before, mut after]: [Vec<Margin>; 2], slack: u64) -> Vec<JumpPair> {
    let slack = if before.len() == after.len() { None } else { Some(slack) };
    let mut pairs = Vec::new();
    for old in before {
        let distances = after.iter().map(|new| new.tick.abs_diff(old.tick)).zip(0..);
        let at = slack.map_or(Some(0), |slack| distances.filter(|(ticks, _)| *ticks <= slack).min().map(|(_, at)| at));
        pairs.push([Some(old), at.map(|at| after.remove(at))]);
    }
    pairs.extend(after.into_iter().map(|new| [None, Some(new)]));
    pairs
}
