//! Snapshots, tests and searches.

use super::{Game, assets_of};
use crate::id::EntityId;
use crate::level::{Assets, Level};
use crate::project::{Disk, Session, path_text};
use crate::runtime::{Runtime, Snapshot};
use crate::script::Data;
use crate::search::{self, Question};
use crate::testing::harness::{Test, TestStatus};
use crate::testing::{self, Options, TestRun};
use std::path::Path;
use std::sync::Arc;

pub struct Moment(Snapshot);

impl Moment {
    pub fn unshared_bytes(&self, earlier: &Self) -> usize {
        self.0.unshared_bytes(&earlier.0)
    }
}

impl Game {
    pub fn open(level: &Path) -> Self {
        Self(Session::open(Assets::new(Arc::new(Disk)), &path_text(level), Vec::new()))
    }

    fn runtime_mut(&mut self) -> &mut Runtime {
        self.0.runtime.as_mut().expect("a valid level")
    }

    pub fn snapshot(&self) -> Moment {
        Moment(self.runtime().snapshot())
    }

    pub fn restore(&mut self, moment: &Moment) {
        self.runtime_mut().restore(&moment.0);
    }

    /// A tick as `--verify` runs it.
    pub fn tick_twice(&mut self) {
        let before = self.snapshot();
        self.runtime_mut().tick_twice(&before.0).expect("the tick repeats");
    }

    /// Returns the ticks that it simulated.
    pub fn survey(&self, ticks: u64, threads: usize) -> u64 {
        let question = Question { is_survey: true, ticks, ..Question::default() };
        search::search_on_threads(self.runtime(), question, threads, &mut |_| true).expect("a player").ticks
    }
}

/// Runs the first test of the first file, which must pass.
pub fn run_test(files: super::Files) {
    let (tests, _) = testing::plan(&assets_of(files), files[0].0).expect("a valid test");
    tests[0].run(&Options::default()).result.expect("it passes");
}

/// The ticks after which the first test of a file has set a key of `level.state`.
pub fn ticks_until_test_sets(file: &Path, key: &str) -> u64 {
    let assets = Assets::new(Arc::new(Disk));
    let (mut run, mut runtime) =
        TestRun::start(&assets, &path_text(file), 0, &Options::default()).expect("a valid test");
    let has_key =
        |state| matches!(state, Data::Table(entries) if entries.iter().any(|(own, _)| *own == Data::Text(key.into())));
    while !has_key(runtime.scripts.state(EntityId::LEVEL)) {
        assert!(run.advance(&mut runtime).is_none(), "the test has ended");
    }
    runtime.frame()
}

pub struct Reached {
    pub route_ticks: Option<u64>,
    pub ticks: u64,
    /// The seconds that went to ticks.
    pub seconds_in_ticks: f64,
}

/// What `t:reach` does for a goal, which is a Lua expression.
pub fn reach(level: &Path, goal: &str, seed: u64) -> Reached {
    let test = format!("test('', '.ron', function(t) t:reach(function() return {goal} end, {{ seed = {seed} }}) end)");
    let mut runtime = Runtime::empty();
    let mut test = Test::load(&mut runtime.scripts, &assets_of(&[("a.lua", test)]), "a.lua").expect("a valid test");
    let level = Level::load(&Assets::new(Arc::new(Disk)), &path_text(level)).expect("a valid level");
    runtime.prepare(level).expect("valid scripts");
    runtime.scripts.start();
    let TestStatus::Searching(arguments) = test.resume(&mut runtime.scripts, 0, &mut Vec::new()) else {
        panic!("no search")
    };
    let report = search::search_here(&mut runtime, testing::question_of(&arguments), &arguments).expect("a valid goal");
    let seconds_in_ticks = report.time_in_ticks.as_secs_f64();
    Reached { route_ticks: report.route.map(|route| route.ticks()), ticks: report.ticks, seconds_in_ticks }
}
