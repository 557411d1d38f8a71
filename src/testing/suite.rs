//! Many tests, on every core, reported in order.

use super::harness::Test;
use super::{Failure, Options, TestRun};
use crate::diagnostic::{Diagnostic, Problem, suggest};
use crate::level::Assets;
use crate::runtime::Runtime;
use crate::script::Output;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Instant;

/// A test that is to be run.
#[derive(Clone)]
pub struct Planned {
    /// Shared by a file's tests, so that they read each mesh once, and so that it is known what they depend on.
    pub assets: Arc<Assets>,
    pub file: String,
    pub index: usize,
    pub name: String,
}

pub struct Outcome {
    pub result: Result<(), Failure>,
    pub printed: Vec<String>,

    pub seconds: f64,
    /// Which of the settings applied to its level.
    pub applied: Vec<bool>,
}

/// The tests that a file declares, and what it printed on the way.
pub fn plan(assets: &Arc<Assets>, file: &str) -> Result<(Vec<Planned>, Vec<String>), Diagnostic> {
    let mut runtime = Runtime::empty();
    let cases = Test::load(&mut runtime.scripts, assets, file)?.cases().into_iter().enumerate();
    let planned =
        cases.map(|(index, case)| Planned { assets: assets.clone(), file: file.into(), index, name: case.name });
    let printed = runtime
        .take_output()
        .into_iter()
        .filter_map(|output| if let Output::Print(line) = output { Some(line) } else { None });
    Ok((planned.collect(), printed.collect()))
}

/// Starts the test named `filter`, or else the first whose name holds it. Every setting must apply to its level.
pub fn start_one(
    assets: &Arc<Assets>,
    file: &str,
    filter: &str,
    options: &Options,
) -> Result<(TestRun, Runtime), Vec<Diagnostic>> {
    let test = choose(assets, file, filter).map_err(|error| vec![error])?;
    let (run, runtime) = TestRun::start(assets, file, test.index, options).map_err(|it| it.diagnostics)?;
    match run.applied.iter().position(|applied| !applied) {
        Some(unused) => Err(vec![options.settings[unused].unused()]),
        None => Ok((run, runtime)),
    }
}

fn choose(assets: &Arc<Assets>, file: &str, filter: &str) -> Result<Planned, Diagnostic> {
    if file.ends_with(".ron") {
        return Err(Problem::new(format!("`{file}` is not a test file"), "play a level without `--test`").into());
    }
    let (tests, _) = plan(assets, file)?;
    let chosen = tests.iter().find(|test| test.name == filter).or(tests.iter().find(|test| test.name.contains(filter)));
    let problem = match tests.is_empty() {
        true => Problem::new(format!("`{file}` has no tests"), "write `test(name, level, function(t) ... end)`"),
        false => {
            Problem::new(format!("no test's name holds `{filter}`"), suggest(filter, tests.iter().map(|it| &*it.name)))
        }
    };
    chosen.cloned().ok_or_else(|| problem.into())
}

impl Planned {
    pub fn run(&self, options: &Options) -> Outcome {
        let started = Instant::now();
        let (result, printed, applied) = match TestRun::start(&self.assets, &self.file, self.index, options) {
            Err(failure) => (Err(failure), Vec::new(), vec![true; options.settings.len()]),
            Ok((mut run, mut runtime)) => (run.finish(&mut runtime), run.printed, run.applied),
        };
        Outcome { result, printed, seconds: started.elapsed().as_secs_f64(), applied }
    }
}

/// Does `work` for each item on up to `jobs` threads, and gives `report` the results in the items' order.
pub fn run_all<T: Sync, R: Send>(
    items: &[T],
    jobs: Option<usize>,
    work: impl Fn(&T) -> R + Sync,
    mut report: impl FnMut(&T, R),
) {
    let (next, (sender, results)) = (AtomicUsize::new(0), mpsc::channel());
    std::thread::scope(|scope| {
        for _ in 0..jobs.unwrap_or_else(crate::search::cores).clamp(1, items.len().max(1)) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            let worker = move || {
                // With several tests at once, the cores are busy already.
                crate::threads::set_thread_count(usize::from(items.len() > 1));
                while let index = next.fetch_add(1, Ordering::Relaxed)
                    && let Some(item) = items.get(index)
                {
                    sender.send((index, work(item))).ok();
                }
            };
            std::thread::Builder::new()
                .stack_size(crate::script::STACK)
                .spawn_scoped(scope, worker)
                .expect("a thread can be started");
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                report(&items[due], result);
                due += 1;
            }
        }
    });
}
