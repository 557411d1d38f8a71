//! One test, run a tick at a time, so that the window can show it as well as the command line run it.

use super::harness::{Case, Test, TestCommand, TestLevel, TestRequest, TestStatus};
use super::reach::{self, RoutePlayback};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::{Assets, Level};
use crate::runtime::{Entry, Launch, Runtime, Setting, Snapshot};
use crate::script::Output;
use crate::search::cores;
use crate::search::margins::{Run, measure_all};
use std::sync::Arc;

/// Over nine hours at 60 Hz. A test that goes past this is taken to be waiting for ever.
const MOST_TICKS: u64 = 2_000_000;
/// The same for relaunches, screenshots and searches, between which no tick need pass.
const MOST_COMMANDS: u64 = 10_000;

/// A test that prints in every tick of a long run keeps only this many lines.
const MOST_PRINTED: usize = 100_000;
/// A longer journal is let go, and the run can then not be measured.
const MOST_ENTRIES: usize = 500_000;

#[derive(Clone, Default)]
pub struct Options {
    /// Take no screenshots, for a run that must write nothing.
    pub skips_screenshots: bool,
    /// Repeat every tick from a snapshot, and fail if it differs.
    pub verify: bool,
    /// Each applies to the levels that have the entity that it names.
    pub settings: Vec<Setting>,
    /// End a failed check with the last change of the value that it read, which takes playing the test again.
    pub explains_failures: bool,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub diagnostics: Vec<Diagnostic>,
    /// The test could not be started, as opposed to going wrong.
    pub is_unusable: bool,
}

pub struct TestRun {
    pub case: Case,
    /// What the test and the level's scripts have printed, until it is taken.
    pub printed: Vec<String>,
    /// Which of the settings applied to this test's level.
    pub applied: Vec<bool>,
    test: Test,
    explains_failures: bool,
    index: usize,
    launch: Launch,
    commands: u64,
    ticks_wanted: u64,
    /// What is left of a search's route.
    route: RoutePlayback,
    /// The state before the test's latest changes, when verifying.
    before: Option<Snapshot>,
    /// Tick 0, while the journal holds all that came after.
    start: Option<Snapshot>,
    skips_screenshots: bool,
}

impl TestRun {
    /// Starts a file's `index`th test in a fresh world, which is returned with it.
    pub fn start(
        assets: &Arc<Assets>,
        file: &str,
        index: usize,
        options: &Options,
    ) -> Result<(Self, Runtime), Failure> {
        let unusable = |diagnostics| Failure { diagnostics, is_unusable: true };
        let mut runtime = Runtime::empty();
        let test = Test::load(&mut runtime.scripts, assets, file).map_err(|error| unusable(vec![error]))?;
        let gone = || {
            Problem::new(format!("`{file}` no longer has that test"), "a file must declare the same tests each time")
        };
        let case = test.cases().into_iter().nth(index).ok_or_else(|| unusable(vec![gone().into()]))?;
        // The top of the file has printed once already, when its tests were listed.
        runtime.take_output();
        let source = match &case.level {
            TestLevel::File(path) => {
                assets.source(path).map_err(|problem| unusable(vec![problem.at(case.span.clone())]))?
            }
            TestLevel::Text(source) => source.clone(),
        };
        let level = Level::from_source(assets, source).map_err(unusable)?;
        runtime.prepare(level.clone()).map_err(unusable)?;
        let mut launch = Launch { level, settings: Vec::new(), saved: Default::default() };
        let applied: Vec<bool> = options.settings.iter().map(|setting| runtime.has_subject(setting)).collect();
        for (setting, _) in options.settings.iter().zip(&applied).filter(|(_, applies)| **applies) {
            runtime.apply_setting(setting).map_err(|error| unusable(vec![error]))?;
            launch.settings.push(setting.clone());
        }
        runtime.launch = Some(Arc::new(launch.clone()));
        runtime.scripts.start();
        let before = options.verify.then(|| runtime.snapshot());
        let (printed, route, commands, ticks_wanted) = Default::default();
        let (start, skips_screenshots) = (Some(runtime.snapshot()), options.skips_screenshots);
        Ok((
            Self {
                case,
                printed,
                applied,
                test,
                explains_failures: options.explains_failures,
                index,
                launch,
                commands,
                ticks_wanted,
                route,
                before,
                start,
                skips_screenshots,
            },
            runtime,
        ))
    }

    /// Lets the test act if it is its turn, then runs one tick. Returns the result once there is one.
    pub fn advance(&mut self, runtime: &mut Runtime) -> Option<Result<(), Failure>> {
        let result = self.try_advance(runtime).transpose()?;
        Some(result.map_err(|error| Failure { diagnostics: vec![error], is_unusable: false }))
    }

    /// Runs the rest of the test, with nobody watching.
    pub fn finish(&mut self, runtime: &mut Runtime) -> Result<(), Failure> {
        loop {
            if let Some(result) = self.advance(runtime) {
                return result;
            }
            self.trim(runtime);
        }
    }

    /// Lets go of prints, and of a journal, that have grown too long. Without a window, call this after each tick.
    pub fn trim(&mut self, runtime: &mut Runtime) {
        self.printed.truncate(MOST_PRINTED);
        self.start.take_if(|start| runtime.journal.cursor() - start.cursor > MOST_ENTRIES);
        if self.start.is_none() {
            runtime.journal.forget_before(self.before.as_ref().map_or(usize::MAX, |before| before.cursor));
        }
    }

    /// All that the test has played so far.
    pub fn played(&self, runtime: &Runtime) -> Result<Run, Problem> {
        let is_kept =
            |start: &&Snapshot| runtime.journal.since(start.cursor).count() + start.cursor >= runtime.journal.cursor();
        let too_long =
            || Problem::new("this test has made too many changes for its input to be kept", "measure a shorter test");
        Ok(Run::since(self.start.as_ref().filter(is_kept).ok_or_else(too_long)?.clone(), runtime))
    }

    fn try_advance(&mut self, runtime: &mut Runtime) -> Result<Option<()>, Diagnostic> {
        self.collect(runtime.take_output())?;
        while self.ticks_wanted == 0 {
            if let Some(ticks) = self.route.play_next(runtime) {
                self.ticks_wanted = ticks;
                continue;
            }
            let mut requests = Vec::new();
            let status = self.test.resume(&mut runtime.scripts, self.index, &mut requests);
            for request in requests {
                runtime.journal.record(runtime.frame(), entry_for(request));
            }
            self.collect(runtime.take_output())?;
            match status {
                // The test has caught the error at its line, and goes on asking.
                TestStatus::Command(_) | TestStatus::Searching(_) if self.commands > MOST_COMMANDS => {
                    self.count_command().map_err(|error| Diagnostic { span: Some(self.case.span.clone()), ..error })?;
                }
                TestStatus::Waiting(ticks) => self.ticks_wanted = ticks,
                TestStatus::Command(command) => {
                    if let Err(error) = self.run_command(command, runtime) {
                        self.test.refuse(Problem::new(error.message, error.hint));
                    }
                    self.collect(runtime.take_output())?;
                }
                TestStatus::Searching(arguments) => {
                    let (route, result) = match self.count_command() {
                        Ok(()) => reach::follow(&arguments, runtime),
                        Err(error) => (RoutePlayback::default(), Err(error)),
                    };
                    self.route = route;
                    self.test.end_search(result);
                }
                TestStatus::Passed => return Ok(Some(())),
                TestStatus::Failed(mut error) => {
                    let world = runtime.world();
                    error.notes.insert(0, format!("at tick {} ({:.2} s)", world.tick, world.time()));
                    if let Some(check) = error.span.as_ref()
                        && self.explains_failures
                    {
                        let variables = self.test.entities_at_failure(&runtime.scripts);
                        error.notes.extend(crate::past::last_change_of_checked(runtime, check, &variables));
                    }
                    error.span.get_or_insert(self.case.span.clone());
                    return Err(error);
                }
            }
        }
        if runtime.frame() + self.ticks_wanted > MOST_TICKS {
            let hint = "look for a loop that waits for something that never happens";
            return Err(Problem::new(format!("this test asks for more than {MOST_TICKS} ticks"), hint)
                .at(self.case.span.clone()));
        }
        self.ticks_wanted -= 1;
        let tick = runtime.world().tick + 1;
        match &self.before {
            None => runtime.tick(),
            Some(before) => {
                let output = runtime.tick_twice(before)?;
                self.before = Some(runtime.snapshot());
                self.collect(output)?;
            }
        }
        self.test.observe(tick, &runtime.events);
        self.collect(runtime.take_output()).map(|()| None)
    }

    fn count_command(&mut self) -> Result<(), Diagnostic> {
        self.commands += 1;
        if self.commands <= MOST_COMMANDS {
            return Ok(());
        }
        let message =
            format!("this test asks for more than {MOST_COMMANDS} relaunches, screenshots, searches and margins");
        Err(Problem::new(message, "look for a loop that never ends").into())
    }

    fn run_command(&mut self, command: TestCommand, runtime: &mut Runtime) -> Result<(), Diagnostic> {
        self.count_command()?;
        match command {
            TestCommand::Relaunch(saved) => {
                let launch = Launch { saved: saved.unwrap_or_else(|| runtime.scripts.saved()), ..self.launch.clone() };
                runtime.submit(Entry::Launch(launch.into())).map_err(|mut errors| errors.remove(0))?;
            }
            TestCommand::Margins(action) => {
                self.test.end_measuring(measure_all(self.played(runtime)?, &action, cores()).0)
            }
            TestCommand::Screenshot(_) if self.skips_screenshots => {}
            TestCommand::Screenshot(file) => self.printed.extend(super::screenshot::take(runtime, &file)?),
        }
        Ok(())
    }

    fn collect(&mut self, output: Vec<Output>) -> Result<(), Diagnostic> {
        for output in output {
            match output {
                Output::Print(line) => self.printed.push(line),
                Output::Warning(warning) => self.printed.push(format!("warning: {}", warning.message)),
                Output::Error(error) => return Err(self.route.explain(error)),
            }
        }
        Ok(())
    }
}

fn entry_for(request: TestRequest) -> Entry {
    match request {
        TestRequest::Stick(stick) => Entry::Stick(stick),
        TestRequest::Look(turn) => Entry::Look(turn),
        TestRequest::Action(action, is_pressed) => Entry::Action(action, is_pressed),
        TestRequest::Menu(item, is_chosen) => Entry::Menu { item, is_chosen },
        TestRequest::Act(act) => Entry::Act(act),
    }
}
