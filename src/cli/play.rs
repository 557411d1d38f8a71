//! `plumb play`: a level in a window.

use super::{Finish, LevelChoice, Settings, picture};
#[cfg(feature = "window")]
use crate::{
    diagnostic::{Diagnostic, Problem},
    project::progress::{Progress, folder_of},
    project::{Identity, Session},
    search::Route,
};
use std::path::PathBuf;

#[derive(clap::Args, Default)]
pub struct Arguments {
    #[command(flatten)]
    level: LevelChoice,
    /// The window's size in pixels [default: 1280x720, or more on a dense screen]
    #[arg(long, value_name = "WxH", value_parser = picture::size)]
    size: Option<[u32; 2]>,
    /// Record the run into this file as it is played
    #[arg(long, value_name = "FILE", conflicts_with_all = ["replay", "test"])]
    record: Option<PathBuf>,
    /// Watch a recording, and stop at the first tick that differs
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Watch a test from this file, and stop at the tick where it fails
    #[arg(long, value_name = "FILE", conflicts_with_all = ["replay", "level", "tour"])]
    test: Option<PathBuf>,
    /// With --test, the test of this name, or else the first whose name holds it [default: the first]
    #[arg(long, value_name = "TEXT", requires = "test")]
    filter: Option<String>,
    /// Play this input first. `plumb explore` gives the code
    #[arg(long, value_name = "CODE", conflicts_with_all = ["replay", "test"])]
    route: Option<String>,
    /// Start with no saved progress, and keep none
    #[arg(long, conflicts_with_all = ["replay", "test"])]
    fresh: bool,
    #[command(flatten)]
    settings: Settings,
}

impl Arguments {
    pub fn tour() -> Self {
        Self { level: LevelChoice::tour(), ..Self::default() }
    }

    pub(super) fn for_debugger(launch: &crate::debug::LaunchArguments, level: LevelChoice, settings: Settings) -> Self {
        let (replay, test, filter) = (launch.replay.clone(), launch.test.clone(), launch.filter.clone());
        Self { level, replay, test, filter, settings, ..Self::default() }
    }
}

#[cfg(feature = "window")]
pub fn run(arguments: &Arguments) -> Finish {
    crate::app::play(game(arguments, super::terminal::notice)?, arguments.size).map_err(|error| vec![error])?;
    Ok(super::Status::Fine)
}

#[cfg(feature = "window")]
pub fn game(arguments: &Arguments, report: fn(&crate::project::Notice)) -> Result<crate::app::Game, Vec<Diagnostic>> {
    use crate::app::{Game, Show};
    use crate::project::path_text;
    let mut progress = None;
    let (show, session) = if let Some(file) = &arguments.test {
        let options = crate::testing::Options {
            settings: arguments.settings.list.clone(),
            explains_failures: true,
            ..Default::default()
        };
        let filter = arguments.filter.as_deref().unwrap_or_default();
        let (show, session) = Show::test(&super::disk_assets(), &path_text(file), filter, options)?;
        (Some(show), session)
    } else if let Some(file) = &arguments.replay {
        let (playback, runtime) = super::replay::start(file, &arguments.level, &arguments.settings)?;
        let (show, session) = Show::recording(&path_text(file), playback, runtime);
        (Some(show), session)
    } else {
        let session;
        (session, progress) = open(arguments)?;
        (None, session)
    };
    Ok(Game::new(session, show, report).keeping(progress))
}

#[cfg(feature = "window")]
fn open(arguments: &Arguments) -> Result<(Session, Option<Progress>), Vec<Diagnostic>> {
    // A search starts in the level itself, with nothing saved.
    let has_route = arguments.route.is_some();
    let (assets, path) = if has_route { arguments.level.open() } else { arguments.level.open_at_title() }?;
    // A level that is there but broken opens, and comes alive when it is mended. A mistyped name should not.
    assets.bytes(&path).map_err(|problem| vec![problem.into()])?;
    let nameless = |_| Problem::new("progress is not kept, as `plumb.ron` has an error", "mend it, and start again");
    let folder = || Identity::of(&assets, &path).map_err(nameless).and_then(|game| folder_of(&game.id()));
    let (progress, saved) = (!arguments.fresh && !has_route).then(folder).map(Progress::open).unzip();
    let mut session = Session::launch(assets, &path, arguments.settings.list.clone(), saved.unwrap_or_default());
    if let Some(folder) = crate::project::rescue_folder() {
        session.rescue_into(&folder);
    }
    if let Some((code, runtime)) = arguments.route.as_ref().zip(session.runtime.as_ref()) {
        let route = Route::read(code, &runtime.world()).map_err(|problem| vec![problem.into()])?;
        session.play_input(0, route.entries(0));
    }
    let file = arguments.record.as_deref().map(crate::project::path_text);
    match session.record(file.as_deref()) {
        Err(problem) if file.is_some() => return Err(vec![problem.into()]),
        // Nobody asked for a recording yet, so the game can do without.
        Err(problem) => super::terminal::diagnostic(&Diagnostic::from(problem).warning()),
        Ok(()) => {}
    }
    Ok((session, progress))
}

#[cfg(not(feature = "window"))]
pub fn run(_: &Arguments) -> Finish {
    Err(vec![picture::no_window("`plumb play`")])
}
