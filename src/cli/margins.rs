//! `plumb margins`.

use super::{Finish, LevelChoice, Settings, Status, Threads, terminal};
use crate::diagnostic::Diagnostic;
use crate::level::Text;
use crate::project::path_text;
use crate::runtime::Runtime;
use crate::search::margins::{Margin, Run, measure_all};
use crate::testing::{self, Options};
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("run").required(true).args(["test", "replay"])))]
pub struct Arguments {
    /// Measure a test from this file
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// With --test, the test of this name, or else the first whose name holds it [default: the first]
    #[arg(long, value_name = "TEXT", conflicts_with = "replay")]
    filter: Option<String>,
    /// Measure this recording
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// The action whose presses are measured
    #[arg(long, value_name = "ACTION", default_value = "jump")]
    action: String,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    settings: Settings,
}

/// A run, the runtime at its end, and whatever went wrong in it.
type Played = (Run, Runtime, Vec<Diagnostic>);

pub fn run(arguments: &Arguments) -> Finish {
    let (run, runtime, errors) = match (&arguments.test, &arguments.replay) {
        (Some(file), _) => play_test(file, arguments)?,
        (_, file) => play_recording(file.as_ref().expect("one of the two is required"), &arguments.settings)?,
    };
    let action = Text::from(arguments.action.as_str());
    let is_known = run.start.world().check_action(&action).or_else(|_| runtime.world().check_action(&action));
    is_known.map_err(|problem| vec![problem.into()])?;
    terminal::diagnostics(&errors);
    let (margins, falls) = measure_all(run, &action, arguments.threads.count());
    if arguments.json {
        let mut answer = json!({ "jumps": margins.iter().map(Margin::to_json).collect::<Vec<_>>() });
        if !falls.is_empty() {
            answer["never_land"] = json!(falls);
        }
        terminal::json(&answer);
    } else {
        print(&action, &margins, &falls);
    }
    Ok(if errors.iter().any(|it| it.is_error) { Status::Failed } else { Status::Fine })
}

fn play_test(file: &Path, arguments: &Arguments) -> Result<Played, Vec<Diagnostic>> {
    let (file, filter) = (path_text(file), arguments.filter.as_deref().unwrap_or_default());
    let options = Options { settings: arguments.settings.list.clone(), skips_screenshots: true, ..Options::default() };
    let (mut run, mut runtime) = testing::start_one(&super::disk_assets(), &file, filter, &options)?;
    terminal::remark(&format!("{file}: {}", run.case.name));
    let errors = run.finish(&mut runtime).err().map_or(Vec::new(), |failure| failure.diagnostics);
    Ok((run.played(&runtime).map_err(|problem| vec![problem.into()])?, runtime, errors))
}

/// Its input is played to the end, even if it no longer has the same effect.
fn play_recording(file: &Path, settings: &Settings) -> Result<Played, Vec<Diagnostic>> {
    let (mut playback, mut runtime) = super::replay::start(file, &LevelChoice::default(), settings)?;
    let (start, mut difference) = (runtime.snapshot(), None);
    loop {
        let is_at_end = runtime.frame() >= playback.recording.ticks();
        let result = playback.advance(&mut runtime);
        difference = difference.or(result.and_then(Result::err));
        runtime.take_output();
        if is_at_end {
            break;
        }
    }
    let warnings = if playback.is_varied { None } else { difference.map(Diagnostic::warning) };
    Ok((Run::since(start, &runtime), runtime, warnings.into_iter().collect()))
}

fn print(action: &str, margins: &[Margin], falls: &[u64]) {
    let line = |it: &Margin| {
        let spare = if it.is_needed { "" } else { ", and the run ends the same without it" };
        (
            it.tick,
            format!("{:>5} ms  {}: works from {} to {}{spare}", it.milliseconds(), it.title(), it.earliest, it.latest),
        )
    };
    let fall = |tick: &u64| (*tick, format!("    none  {action} at tick {tick} never lands"));
    let mut lines: Vec<_> = margins.iter().map(line).chain(falls.iter().map(fall)).collect();
    lines.sort();
    if lines.is_empty() {
        terminal::remark(&format!("no press of `{action}` moves the player in this run"));
    }
    for (_, text) in lines {
        terminal::line(&text);
    }
}
