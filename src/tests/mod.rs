//! Tests that cross modules and need more than the command line shows.

mod edits;
mod gravity;
mod joint_trees;
mod joints;
mod mutation;
mod placing;
mod reload;
mod rounding;
mod snapshots;
mod switches;
mod tasks;
mod waits;
mod wayfinding;

use crate::diagnostic::Diagnostic;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::{Assets, Level, Value};
use crate::runtime::{Entry, Runtime};
use crate::script::Output;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeMap;
use std::sync::Arc;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from)
}

/// Whole coordinates make ties and flat triangles common.
pub fn whole_point(reach: i8) -> impl Strategy<Value = Vec3> {
    [-reach..=reach, -reach..=reach, -reach..=reach].prop_map(|parts| Vec3::from(parts.map(f32::from)))
}

/// A running level whose files are in memory. The first file is the level.
pub struct Game {
    pub runtime: Runtime,
}

impl Game {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let storage: BTreeMap<String, Arc<[u8]>> =
            files.iter().map(|(name, text)| (name.to_string(), text.as_bytes().into())).collect();
        let started =
            Level::load(&Assets::new(Arc::new(storage)), files[0].0).and_then(|level| Runtime::new(level, &[]));
        Self { runtime: started.unwrap_or_else(|errors| panic!("{}", errors[0].render(false))).0 }
    }

    pub fn of(level: &str) -> Self {
        Self::new(&[("a.ron", level)])
    }

    /// Returns the warnings.
    pub fn try_save(&mut self, files: &[(&str, &str)]) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let old = self.runtime.world().level.clone();
        let assets =
            old.assets.with_changes(files.iter().map(|(name, text)| (name.to_string(), Ok(text.as_bytes().into()))));
        self.runtime.submit(Entry::Reload(Level::load(&assets, old.path())?)).map(|reply| reply.warnings)
    }

    pub fn save(&mut self, name: &str, text: &str) {
        self.try_save(&[(name, text)]).unwrap_or_else(|errors| panic!("{}", errors[0].render(false)));
    }

    /// Saves a file with one piece of its text replaced.
    #[track_caller]
    pub fn edit(&mut self, name: &str, from: &str, to: &str) {
        let old = self.runtime.world().level.assets.source(name).unwrap();
        assert!(old.text.contains(from), "`{from}` is not in {name}");
        self.save(name, &old.text.replacen(from, to, 1));
    }

    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.runtime.tick();
        }
    }

    #[track_caller]
    pub fn lua(&mut self, line: &str) -> String {
        self.runtime
            .submit(Entry::Console(line.into()))
            .unwrap_or_else(|errors| panic!("{}", errors[0].render(false)))
            .text
    }

    /// What has been printed since the last call, with errors among the lines.
    pub fn said(&self) -> Vec<String> {
        let line = |output| match output {
            Output::Print(line) => line,
            Output::Warning(warning) => format!("warning: {}", warning.message),
            Output::Error(error) => format!("error: {}", error.message),
        };
        self.runtime.take_output().into_iter().map(line).collect()
    }

    pub fn id(&self, name: &str) -> EntityId {
        self.runtime.world().find(name).unwrap_or_else(|| panic!("no `{name}`"))
    }

    pub fn read(&self, id: EntityId, key: &str) -> Value {
        self.runtime.world().read(id, &[key], &|_, _| Vec3::ZERO).unwrap()
    }

    pub fn position(&self, name: &str) -> Vec3 {
        self.runtime.world().pose(self.id(name)).translation
    }
}

#[track_caller]
fn assert_near(actual: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(actual.distance(expected) <= tolerance, "expected {expected} within {tolerance}, got {actual}");
}
