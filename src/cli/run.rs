//! `plumb run`: a level with no window.

use super::picture::{self, Photographer};
use super::printing::Printer;
use super::{Finish, Settings, Status, terminal};
use crate::level::value::snake_case;
use crate::level::{Typed, Value};
use crate::project::{Session, path_text};
use crate::runtime::{Costs, Runtime};
use crate::script::Output;
use crate::world::World;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

pub const DEFAULT_TICKS: u64 = 600;
/// After a stall longer than this, the lost time is let go rather than raced through.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    level: super::LevelChoice,
    /// How many ticks to run [default: 600, or all of a --replay, or no end with --watch]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// End with one line of JSON: the tick, the state hash and every named entity
    #[arg(long)]
    json: bool,
    /// With --json, add each script's `state`, and what is saved
    #[arg(long, requires = "json")]
    state: bool,
    /// Write `tick: value` whenever this Lua expression changes. An entity's name stands for it. It can be repeated
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    print: Vec<String>,
    /// Run in real time, and reload when a file is saved
    #[arg(long, conflicts_with = "screenshot")]
    watch: bool,
    /// Play a recording again, and fail at the first tick that differs
    #[arg(long, value_name = "FILE", conflicts_with = "watch")]
    replay: Option<PathBuf>,
    /// With --watch, record the run and its reloads
    #[arg(long, value_name = "FILE", requires = "watch")]
    record: Option<PathBuf>,
    /// Show where a tick's time goes, by stage and by script
    #[arg(long)]
    stats: bool,
    /// The most threads to use for many bodies. The result is the same with any number [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    picture: picture::Arguments,
}

pub fn run(arguments: &Arguments) -> Finish {
    crate::threads::set_thread_count(arguments.threads.map_or(0, usize::from));
    let (mut runtime, status) = match &arguments.replay {
        Some(recording) => replay(arguments, recording)?,
        None if arguments.watch => watch(arguments)?,
        None => flat_out(arguments)?,
    };
    if arguments.stats {
        show_costs(&runtime.measure(false));
    }
    if arguments.json {
        terminal::json(&summary(&runtime, arguments.state));
    } else {
        let world = runtime.world();
        terminal::remark(&format!("ran to tick {} ({:.2} s), hash {:016x}", world.tick, world.time(), runtime.hash()));
    }
    Ok(status)
}

fn flat_out(arguments: &Arguments) -> Result<(Runtime, Status), Vec<crate::diagnostic::Diagnostic>> {
    let mut runtime = super::start(&arguments.level, &arguments.settings)?;
    runtime.measure(arguments.stats);
    let mut photographer = Photographer::new(&arguments.picture)?;
    let mut printer = Printer::new(&runtime, &arguments.print)?;
    photographer.follow(&runtime);
    let mut status = show_output(&runtime);
    printer.follow(&runtime);
    while status == Status::Fine
        && !runtime.world().has_quit()
        && runtime.frame() < arguments.ticks.unwrap_or(DEFAULT_TICKS)
    {
        runtime.tick();
        photographer.follow(&runtime);
        status = show_output(&runtime);
        printer.follow(&runtime);
    }
    photographer.finish(&arguments.picture, &runtime)?;
    Ok((runtime, status.max(printer.finish())))
}

fn replay(arguments: &Arguments, file: &Path) -> Result<(Runtime, Status), Vec<crate::diagnostic::Diagnostic>> {
    let (mut playback, mut runtime) = super::replay::start(file, &arguments.level, &arguments.settings)?;
    runtime.measure(arguments.stats);
    let mut photographer = Photographer::new(&arguments.picture)?;
    let (mut status, end) = (Status::Fine, playback.recording.ticks());
    let mut printer = Printer::new(&runtime, &arguments.print)?;
    printer.follow(&runtime);
    // A script's error did not end the run that was recorded, so it does not end this one.
    let result = loop {
        photographer.follow(&runtime);
        let is_cut_short = arguments.ticks.is_some_and(|ticks| ticks < end && runtime.frame() >= ticks);
        let result = if is_cut_short { Some(playback.verdict(&runtime)) } else { playback.advance(&mut runtime) };
        runtime.journal.forget_before(usize::MAX);
        status = status.max(show_output(&runtime));
        printer.follow(&runtime);
        if let Some(result) = result {
            break result;
        }
    };
    match &result {
        Ok(()) => terminal::remark(playback.success()),
        Err(difference) => {
            let notes = super::replay::what_differs(file, &arguments.level, &arguments.settings, &runtime);
            terminal::diagnostic(&notes.into_iter().fold(difference.clone(), |it, note| it.note(note)));
        }
    }
    photographer.finish(&arguments.picture, &runtime)?;
    Ok((runtime, if result.is_ok() { status } else { Status::Failed }.max(printer.finish())))
}

fn show_output(runtime: &Runtime) -> Status {
    let show = |output| match output {
        Output::Print(line) => (terminal::line(&line), Status::Fine).1,
        Output::Warning(warning) => (terminal::diagnostic(&warning), Status::Fine).1,
        Output::Error(error) => (terminal::diagnostic(&error), Status::Failed).1,
    };
    runtime.take_output().into_iter().map(show).max().unwrap_or(Status::Fine)
}

fn watch(arguments: &Arguments) -> Result<(Runtime, Status), Vec<crate::diagnostic::Diagnostic>> {
    static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let (assets, path) = arguments.level.open()?;
    let mut session = Session::open(assets, &path, arguments.settings.list.clone());
    if let Some(file) = &arguments.record {
        session.record(Some(&path_text(file))).map_err(|problem| vec![problem.into()])?;
        ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Relaxed)).ok();
    }
    let this_thread = std::thread::current();
    session.watch(move || this_thread.unpark());
    terminal::remark(&format!("watching {path}; press Ctrl-C to stop"));
    let (mut due, mut printer) = (Instant::now(), None);
    loop {
        for notice in session.poll() {
            terminal::notice(&notice);
        }
        if let Some(runtime) = &session.runtime {
            match &mut printer {
                Some(printer) => printer,
                none => none.insert(Printer::new(runtime, &arguments.print)?),
            }
            .follow(runtime);
        }
        if IS_INTERRUPTED.load(Relaxed) {
            session.finish_recording();
            std::process::exit(130);
        }
        let is_done = |runtime: &mut Runtime| {
            runtime.world().has_quit() || arguments.ticks.is_some_and(|ticks| runtime.frame() >= ticks)
        };
        if session.runtime.as_mut().is_some_and(is_done) {
            session.finish_recording();
            for notice in session.take_notices() {
                terminal::notice(&notice);
            }
        }
        if let Some(runtime) = session.runtime.take_if(is_done) {
            let status = if runtime.scripts.suspended().is_empty() && !session.has_lost_recording {
                Status::Fine
            } else {
                Status::Failed
            };
            return Ok((runtime, status.max(printer.map_or(status, |it| it.finish()))));
        }
        let now = Instant::now();
        match &mut session.runtime {
            _ if now < due => std::thread::park_timeout(due - now),
            None => due = now + LONGEST_CATCH_UP / 5,
            Some(runtime) => {
                if arguments.stats && runtime.profile.is_none() {
                    runtime.measure(true);
                }
                let dt = Duration::from_secs_f32(runtime.world().dt());
                session.tick();
                due = if now - due > LONGEST_CATCH_UP { now } else { due } + dt;
            }
        }
    }
}

fn summary(runtime: &Runtime, has_state: bool) -> serde_json::Value {
    let world = runtime.world();
    let plain = |data: &crate::script::Data| data.to_plain_json(&|id| world.label(id));
    let mut named: Vec<_> = world.entities().filter_map(|entity| Some((entity, entity.def.name.as_ref()?))).collect();
    named.sort_by_key(|(entity, _)| entity.id);
    let entities = named.into_iter().map(|(entity, name)| {
        let mode = if let Value::Variant(mode, _) = entity.mode.to_value() { snake_case(&mode) } else { String::new() };
        let [position, velocity] =
            [world.pose(entity.id).translation, world.velocity(entity.id)].map(World::typed_triple);
        let mut json = json!({ "position": position, "velocity": velocity, "mode": mode });
        if has_state {
            json["state"] = plain(&runtime.scripts.state(entity.id));
        }
        (name.to_string(), json)
    });
    let entities: serde_json::Map<_, _> = entities.collect();
    let mut json = json!({ "tick": world.tick, "hash": format!("{:016x}", runtime.hash()), "entities": entities });
    if has_state {
        json["state"] = plain(&runtime.scripts.state(crate::id::EntityId::LEVEL));
        json["saved"] = plain(runtime.scripts.saved().data());
    }
    json
}

fn show_costs(costs: &Costs) {
    let total: f64 = costs.stages.iter().map(|(_, seconds)| seconds).sum();
    let row = |name: &str, seconds: f64| {
        terminal::remark(&format!("  {:>10.1} µs {:>4.0}%  {name}", seconds * 1e6, seconds / total.max(1e-12) * 100.0))
    };
    terminal::remark(&format!("a tick takes {:.1} µs on average", total * 1e6));
    for (stage, seconds) in &costs.stages {
        row(&format!("{stage:?}").to_lowercase(), *seconds);
    }
    if !costs.scripts.is_empty() {
        terminal::remark("of which, in scripts:");
        for (path, seconds) in &costs.scripts {
            row(path, *seconds);
        }
    }
}
