//! The command line, with a file for each command.

mod check;
mod choice;
mod compare;
mod completions;
mod debug;
mod definitions;
mod explore;
mod export;
#[cfg(feature = "window")]
mod exported;
mod lsp;
mod margins;
mod new;
mod picture;
mod play;
mod printing;
mod probe;
#[cfg(test)]
mod reference;
mod replay;
mod run;
mod saved;
mod sweep;
mod terminal;
mod test;
mod why;

use crate::diagnostic::Diagnostic;
use crate::level::{Assets, Level};
use crate::project::{Disk, Folders, Tour};
use crate::runtime::{Runtime, Setting};
use choice::LevelChoice;
use clap::{Args, Parser, Subcommand};
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::Arc;

/// Play, tune and test levels with planetary gravity. With no command, it plays the tour.
#[derive(Parser)]
#[command(name = "plumb", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Play a level in a window, and see each save at once
    Play(play::Arguments),
    /// Run tests, with no display or GPU
    Test(test::Arguments),
    /// Simulate a level with no window
    Run(run::Arguments),
    /// List each change of one value in a run, a recording or a test, with its causes
    Why(why::Arguments),
    /// Report every error and warning without running
    Check(check::Arguments),
    /// Say what gravity is at a point, and why
    Probe(probe::Arguments),
    /// Search a level for a route to its goal, for what cannot be reached, and for traps and ways out of the world
    Explore(explore::Arguments),
    /// Find the values of a property for which tests pass
    Sweep(sweep::Arguments),
    /// Measure how much room each jump of a test or a recording has
    Margins(margins::Arguments),
    /// Run the tests before and after an edit, and say what it changed
    Compare(compare::Arguments),
    /// Start a project: a level, scripts, tests, a CI workflow and editor set-up
    New(new::Arguments),
    /// Write one program that plays the project with no tools, to send to someone
    Export(export::Arguments),
    /// See or clear a game's saved progress
    Saved(saved::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
    /// Print the definitions that give an editor completion and type checks for Lua
    Definitions(definitions::Arguments),
    /// Serve an editor with messages, completion and names, by the Language Server Protocol
    Lsp(lsp::Arguments),
    /// Serve an editor with a debugger that can step back, by the Debug Adapter Protocol
    Debug(debug::Arguments),
}

#[derive(Args, Clone, Default)]
struct Settings {
    /// Change a property before the level starts, as in moon.field.strength=4. The value is RON
    #[arg(long = "set", value_name = "PROPERTY=VALUE")]
    list: Vec<Setting>,
}

impl Settings {
    /// Each flag as it would be typed, after a space.
    fn flags(&self) -> String {
        self.list
            .iter()
            .map(|it| format!(" --set {}", terminal::quoted(&format!("{}={}", it.property, it.value))))
            .collect()
    }
}

#[derive(clap::Args)]
struct Threads {
    /// How many threads to use. The answer is the same with any number [default: all cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Threads {
    fn count(&self) -> usize {
        self.jobs.map_or_else(crate::search::cores, NonZeroUsize::get)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    /// A test or a script failed while running.
    Failed = 1,
    Unusable = 2,
}

/// A command's result. An error is unusable input.
type Finish = Result<Status, Vec<Diagnostic>>;

/// Runs the `plumb` command with this process's arguments. `tour` holds the built-in `levels` and `scripts`.
pub fn main(tour: Folders) -> ExitCode {
    Tour::provide(tour);
    #[cfg(feature = "window")]
    {
        crate::testing::screenshot::provide_camera(picture::for_a_test);
        if let Some(program) = exported::program() {
            return run_to_end(true, move || exported::run(&program));
        }
    }
    let command = match CommandLine::try_parse() {
        Ok(line) => line.command.unwrap_or_else(|| Command::Play(play::Arguments::tour())),
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => {
            terminal::note_written(help.print());
            return exit_code(Status::Fine);
        }
    };
    let opens_window = matches!(command, Command::Play(_) | Command::Debug(_));
    let run = move || match command {
        Command::Play(arguments) => play::run(&arguments),
        Command::Test(arguments) => test::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Why(arguments) => why::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Probe(arguments) => probe::run(&arguments),
        Command::Explore(arguments) => explore::run(&arguments),
        Command::Sweep(arguments) => sweep::run(&arguments),
        Command::Margins(arguments) => margins::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::New(arguments) => new::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Saved(arguments) => saved::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments),
        Command::Definitions(arguments) => definitions::run(&arguments),
        Command::Lsp(arguments) => lsp::run(&arguments),
        Command::Debug(arguments) => debug::run(&arguments),
    };
    run_to_end(opens_window, run)
}

fn run_to_end(opens_window: bool, run: impl FnOnce() -> Finish + Send + 'static) -> ExitCode {
    // macOS opens windows only from the main thread. Windows does not mind, and is the one that gives it little stack.
    let finish = if opens_window && !cfg!(windows) {
        run()
    } else {
        let thread =
            std::thread::Builder::new().stack_size(crate::script::STACK).spawn(run).expect("a thread can be started");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    };
    let status = finish.unwrap_or_else(|errors| {
        terminal::diagnostics(&errors);
        Status::Unusable
    });
    exit_code(status)
}

fn exit_code(status: Status) -> ExitCode {
    ExitCode::from(if terminal::has_lost_output() { Status::Unusable } else { status } as u8)
}

/// Every command and flag, for completions and the manual.
pub fn outline() -> clap::Command {
    <CommandLine as clap::CommandFactory>::command()
}

fn disk_assets() -> Arc<Assets> {
    Assets::new(Arc::new(Disk))
}

/// A level at tick 0, with its warnings shown.
fn start(level: &LevelChoice, settings: &Settings) -> Result<Runtime, Vec<Diagnostic>> {
    let (assets, path) = level.open()?;
    let (runtime, warnings) = Runtime::new(Level::load(&assets, &path)?, &settings.list)?;
    terminal::diagnostics(&warnings);
    Ok(runtime)
}
