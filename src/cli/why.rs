//! `plumb why`: each change of one value, with its causes.

use super::{Finish, LevelChoice, Settings, Status, terminal};
use crate::diagnostic::Diagnostic;
use crate::past::{Following, Subject};
use crate::project::path_text;
use crate::runtime::Runtime;
use crate::script::Output;
use crate::testing::{self, Options};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;

/// Ticks between one look at the progress bar's clock and the next.
const SHOW_EVERY: u64 = 256;

#[derive(clap::Args)]
pub struct Arguments {
    /// A property, a reading such as gem.alive, or a place in `state` or `saved`, such as level.state.keys.red
    property: String,
    #[command(flatten)]
    level: LevelChoice,
    /// Ask about this recording
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Ask about a test from this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["replay", "level", "tour"])]
    test: Option<PathBuf>,
    /// With --test, the test of this name, or else the first whose name holds it [default: the first]
    #[arg(long, value_name = "TEXT", requires = "test")]
    filter: Option<String>,
    /// How many ticks to run [default: 600, or all of a --replay or a --test]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// End with one line of JSON: each change, with its causes
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

/// Runs one more tick. Once the run has ended, it gives what went wrong.
type Advance = Box<dyn FnMut(&mut Runtime) -> Option<Vec<Diagnostic>>>;

/// With the number of ticks that it will take, if that is known.
fn start(arguments: &Arguments) -> Result<(Runtime, Advance, Option<u64>), Vec<Diagnostic>> {
    if let Some(file) = &arguments.test {
        let filter = arguments.filter.as_deref().unwrap_or_default();
        let options =
            Options { settings: arguments.settings.list.clone(), skips_screenshots: true, ..Options::default() };
        let (mut run, runtime) = testing::start_one(&super::disk_assets(), &path_text(file), filter, &options)?;
        let advance = move |runtime: &mut Runtime| {
            run.printed.clear();
            Some(run.advance(runtime)?.err().map_or(Vec::new(), |failure| failure.diagnostics))
        };
        return Ok((runtime, Box::new(advance), None));
    }
    if let Some(file) = &arguments.replay {
        let (mut playback, runtime) = super::replay::start(file, &arguments.level, &arguments.settings)?;
        let ticks = playback.recording.ticks();
        let advance = move |runtime: &mut Runtime| Some(playback.advance(runtime)?.err().into_iter().collect());
        return Ok((runtime, Box::new(advance), Some(ticks)));
    }
    let ticks = arguments.ticks.unwrap_or(super::run::DEFAULT_TICKS);
    let advance = move |runtime: &mut Runtime| {
        runtime.tick();
        (runtime.frame() >= ticks || runtime.world().has_quit()).then(Vec::new)
    };
    Ok((super::start(&arguments.level, &arguments.settings)?, Box::new(advance), Some(ticks)))
}

/// The run's own errors are shown, and do not fail the command: they are often what is being asked about.
pub fn run(arguments: &Arguments) -> Finish {
    let (mut runtime, mut advance, length) = start(arguments)?;
    let subject = Subject::parse(&runtime.world(), &arguments.property).map_err(|problem| vec![problem.into()])?;
    let following = Following::start(&mut runtime, subject);
    let length = length.into_iter().chain(arguments.ticks).min();
    let template = if length.is_some() { "{bar:40} {human_pos} of {human_len} ticks" } else { "{human_pos} ticks" };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let (bar, mut errors) = (ProgressBar::new(length.unwrap_or(0)).with_style(style), Vec::new());
    while arguments.ticks.is_none_or(|ticks| runtime.frame() < ticks) {
        let ending = advance(&mut runtime);
        runtime.journal.forget_before(usize::MAX);
        let error = |output| if let Output::Error(error) = output { Some(error) } else { None };
        errors.extend(runtime.take_output().into_iter().filter_map(error));
        if let Some(last) = ending {
            errors.extend(last);
            break;
        }
        if runtime.frame() % SHOW_EVERY == 0 {
            bar.set_position(runtime.frame());
        }
    }
    bar.finish_and_clear();
    terminal::diagnostics(&errors);
    let answer = following.finish(&mut runtime).map_err(|problem| vec![problem.into()])?;
    if arguments.json {
        terminal::json(&answer.to_json());
    } else {
        terminal::line(&answer.beginning(true));
        for change in &answer.changes {
            terminal::lines(&answer.lines(change));
        }
    }
    terminal::remark(&format!("ran to tick {}, hash {:016x}", runtime.frame(), runtime.hash()));
    Ok(Status::Fine)
}
