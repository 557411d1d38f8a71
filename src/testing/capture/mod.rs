//! Turns a played run into a test file.
//!
//! A test starts from the level's files, with none of the run's edits along the way. So the input is played again from
//! the start under the latest values, and the checks describe that run. Where it is not the one played, a remark says so.

pub(super) mod lua;
mod outcome;

use super::{Options, TestRun};
use crate::diagnostic::{Diagnostic, Problem};
use crate::geometry::Vec3;
use crate::level::write_back::Differences;
use crate::level::{Assets, Level, paths};
use crate::project::{Session, path_from};
use crate::runtime::recording::{Recording, Step};
use crate::runtime::{Entry, Runtime};
use lua::Script;
use outcome::Observer;
use std::sync::Arc;

/// What a test is made from. Making it takes as long as two runs, and can be done on another thread.
pub struct Capture {
    recording: Recording,
    assets: Arc<Assets>,
    /// The running level as it is saved, and the edits that are not.
    unsaved: (Arc<Level>, Differences),
    /// Where the player really ended, unless the designer is looking at the past.
    played_end: Option<Vec3>,
}

pub struct Captured {
    pub text: String,
    /// What the designer should know about it. They are comments in it too.
    pub remarks: Vec<String>,
}

fn player_position(runtime: &Runtime) -> Option<Vec3> {
    let world = runtime.world();
    world.player().map(|player| world.pose(player).translation)
}

impl Capture {
    pub fn of(session: &mut Session) -> Result<Self, Diagnostic> {
        let (recording, unsaved) = (session.recording()?, session.differences());
        let (Some(runtime), Some(unsaved), 1..) = (&session.runtime, unsaved, recording.ticks()) else {
            return Err(Problem::new("nothing has been played yet", "play first, then save the test").into());
        };
        if !runtime.world().level.assets.storage().can_change() {
            let hint = "`plumb new` makes a project with files of its own";
            return Err(Problem::new("the built-in tour has no files for a test to name", hint).into());
        }
        Ok(Self {
            recording,
            assets: unsaved.0.assets.clone(),
            unsaved,
            played_end: if session.is_in_past() { None } else { player_position(runtime) },
        })
    }

    /// The level in which the run began.
    pub fn level(&self) -> &str {
        &self.recording.level
    }

    /// The text of a test file at `path`, which has been run and passes.
    pub fn to_test(&self, path: &str) -> Result<Captured, Diagnostic> {
        // A console line may do what a test may not, such as writing `state`.
        let has_lines = self.recording.steps.iter().any(|(_, step)| matches!(step, Step::Entry(Entry::Console(_))));
        self.attempt(path, true).or_else(|error| if has_lines { self.attempt(path, false) } else { Err(error) })
    }

    fn attempt(&self, path: &str, keeps_console: bool) -> Result<Captured, Diagnostic> {
        let mut script = Script {
            name: paths::file_name(path).trim_end_matches(".test.lua").replace(['_', '-'], " "),
            level: path_from(paths::folder(path), self.level()),
            ticks: self.recording.ticks(),
            ..Script::default()
        };
        self.add_tuning(&mut script);
        let edits = self.add_input(&mut script, keeps_console);
        let mut observer = Observer::default();
        let runtime = self.run(path, &script, |runtime| observer.watch(runtime))?;
        let strayed = self.played_end.zip(player_position(&runtime)).map(|(played, again)| played.distance(again));
        // It matters most, so it goes first.
        script.remarks.splice(..0, match strayed {
            Some(metres) if metres > outcome::PLAYER_TOLERANCE => Some(format!(
                "Under the latest values from the start, this input ends {metres:.1} m from where it did in play. The checks are of that run."
            )),
            None if edits > 0 || !self.unsaved.1.values.is_empty() || self.played_end.is_none() => {
                Some("The checks are of this input under the latest values, from the start.".into())
            }
            _ => None,
        });
        observer.add_checks(&runtime, &mut script);
        self.run(path, &script, |_| {})?;
        Ok(Captured { text: script.to_lua(), remarks: script.remarks })
    }

    fn add_tuning(&self, script: &mut Script) {
        let (level, Differences { values, others }) = &self.unsaved;
        script
            .remarks
            .extend(others.iter().map(|edit| format!("This is not saved, so the test runs without it: {edit}.")));
        for edit in values {
            let line = if level.path() == self.level() { lua::assignment(level, edit) } else { None };
            let fate = if line.is_some() { "the test sets it itself" } else { "the test runs without it" };
            script.remarks.push(format!("{} was tuned and not saved, so {fate}.", edit.property(level)));
            script.tuning.extend(line);
        }
    }

    /// Returns how many edits were made along the way.
    fn add_input(&self, script: &mut Script, keeps_console: bool) -> usize {
        let mut edits = 0;
        script.saved = Some(&self.recording.saved).filter(|it| !it.is_empty()).map(|it| lua::table(it.data()));
        for (frame, step) in self.recording.steps.iter().filter(|(frame, _)| *frame < script.ticks) {
            match step {
                Step::Entry(Entry::Console(line)) if !lua::is_statement(line) => {}
                Step::Entry(Entry::Console(line)) if !keeps_console => {
                    script.remarks.push(format!("This console line is left out: {line}"))
                }
                Step::Entry(Entry::Timeout(_)) | Step::Hash(_) => {}
                Step::Entry(entry) => script.input.push((*frame, entry.clone())),
                Step::Tune(..) | Step::Edit(_) | Step::Reload(..) => edits += 1,
            }
        }
        edits
    }

    /// Runs it through the real test runner, showing `watch` the start and every tick.
    fn run(&self, path: &str, script: &Script, mut watch: impl FnMut(&Runtime)) -> Result<Runtime, Diagnostic> {
        // From the level's own folder, it is named as the session names it, and so is read from the same version.
        let beside = paths::join(paths::folder(self.level()), paths::file_name(path));
        let text = Script { level: paths::file_name(self.level()).into(), ..script.clone() }.to_lua();
        let assets = self.assets.with_changes([(beside.clone(), Ok(text.into_bytes().into()))]);
        let failed = |failure: super::Failure| {
            let first = failure.diagnostics.into_iter().next().unwrap_or_else(|| Problem::default().into());
            Diagnostic { message: format!("this run would fail as a test: {}", first.message), ..first }
        };
        let (mut run, mut runtime) = TestRun::start(&assets, &beside, 0, &Options::default()).map_err(failed)?;
        loop {
            watch(&runtime);
            if let Some(result) = run.advance(&mut runtime) {
                return result.map(|()| runtime).map_err(failed);
            }
            run.printed.clear();
            runtime.journal.forget_before(usize::MAX);
        }
    }
}
