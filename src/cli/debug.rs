//! `plumb debug`: the debugger, on standard input and output.

use super::{Finish, LevelChoice, Settings, Status};
use crate::debug::{self, Debuggee, LaunchArguments, OnClose, WindowLink};
use crate::diagnostic::{Diagnostic, Problem};
use crate::project::path_text;
use crate::runtime::{Launch, Runtime};
use crate::testing::Options;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

#[derive(clap::Args)]
pub struct Arguments {}

/// What the main thread is asked for, since only it can have a window on every system.
struct WantedWindow {
    arguments: super::play::Arguments,
    link: WindowLink,
    on_close: OnClose,
    opened: Sender<Result<Arc<Launch>, Vec<Diagnostic>>>,
}

pub fn run(_: &Arguments) -> Finish {
    let (windows, wanted) = channel();
    let serve = move || {
        let launch = |arguments: &LaunchArguments, window| launch(arguments, window, &windows);
        debug::serve(std::io::BufReader::new(std::io::stdin()), std::io::stdout(), &launch);
    };
    let server =
        std::thread::Builder::new().stack_size(crate::script::STACK).spawn(serve).expect("a thread can be started");
    for window in wanted {
        show(window);
    }
    server.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    Ok(Status::Fine)
}

fn launch(
    arguments: &LaunchArguments,
    window: Option<(WindowLink, OnClose)>,
    windows: &Sender<WantedWindow>,
) -> Result<Debuggee, Vec<Diagnostic>> {
    let refuse = |message: String, hint: &str| vec![Diagnostic::from(Problem::new(message, hint))];
    if let Some(folder) = &arguments.cwd {
        let hint = "`cwd` is the folder that the other paths start from";
        std::env::set_current_dir(folder)
            .map_err(|error| refuse(format!("cannot go to `{}`: {error}", folder.display()), hint))?;
    }
    if arguments.test.is_some() && (arguments.replay.is_some() || arguments.level.is_some()) {
        return Err(refuse("a `test` names its own level and input".into(), "leave out `level` and `replay`"));
    }
    let setting = |text: &String| text.parse().map_err(|hint: String| refuse(format!("`{text}` cannot be set"), &hint));
    let settings = Settings { list: arguments.set.iter().map(setting).collect::<Result<_, _>>()? };
    let level = arguments.level.as_deref().map(LevelChoice::at).unwrap_or_default();
    let debuggee = if let Some(file) = &arguments.test {
        let (filter, settings) = (arguments.filter.as_deref().unwrap_or_default(), settings.list.clone());
        Some(Debuggee::test(
            &super::disk_assets(),
            &path_text(file),
            filter,
            Options { settings, explains_failures: true, ..Options::default() },
        )?)
    } else if let Some(file) = &arguments.replay {
        let (playback, runtime) = super::replay::start(file, &level, &settings)?;
        Some(Debuggee::recording(playback, runtime))
    } else {
        None
    };
    let Some((link, on_close)) = window else {
        return debuggee.map_or_else(|| Ok(Debuggee::level(super::start(&level, &settings)?, arguments.ticks)), Ok);
    };
    let (opened, reply) = channel();
    let arguments = super::play::Arguments::for_debugger(arguments, level, settings);
    windows.send(WantedWindow { arguments, link, on_close, opened }).ok();
    let launch = reply.recv().expect("the main thread answers")?;
    debuggee.map_or_else(|| Ok(Debuggee::behind_window(Runtime::launched(&launch)?.0)), Ok)
}

#[cfg(feature = "window")]
fn show(WantedWindow { arguments, link, on_close, opened }: WantedWindow) {
    // Standard output is the protocol's, and the debugger tells the editor what scripts say.
    let started = super::play::game(&arguments, |_| {}).and_then(|game| {
        let launch = game.session.runtime.as_ref().and_then(|runtime| runtime.launch.clone());
        Ok((launch.ok_or_else(|| game.session.errors.clone())?, game))
    });
    match started {
        Ok((launch, mut game)) => {
            opened.send(Ok(launch)).ok();
            game.debugger = Some(link);
            on_close(crate::app::play(game, None).err());
        }
        Err(errors) => _ = opened.send(Err(errors)),
    }
}

#[cfg(not(feature = "window"))]
fn show(window: WantedWindow) {
    window.opened.send(Err(vec![super::picture::no_window("`window`")])).ok();
}
