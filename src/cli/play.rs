//! `plumb play`: a level in a window.

use super::{Finish, LevelChoice, Settings, picture};

#[derive(clap::Args, Default)]
pub struct Arguments {
    #[command(flatten)]
    level: LevelChoice,
    /// The window's size in pixels [default: 1280x720, or more on a dense screen]
    #[arg(long, value_name = "WxH", value_parser = picture::size)]
    size: Option<[u32; 2]>,
    #[command(flatten)]
    settings: Settings,
}

impl Arguments {
    pub fn tour() -> Self {
        Self { level: LevelChoice::tour(), ..Self::default() }
    }
}

#[cfg(feature = "window")]
pub fn run(arguments: &Arguments) -> Finish {
    let (assets, path) = arguments.level.open()?;
    // A level that is there but broken opens, and comes alive when it is mended. A mistyped name should not.
    assets.bytes(&path).map_err(|problem| vec![problem.into()])?;
    let session = crate::project::Session::open(assets, &path, arguments.settings.list.clone());
    let game = crate::app::Game::new(session, super::terminal::notice);
    crate::app::play(game, arguments.size).map_err(|error| vec![error])?;
    Ok(super::Status::Fine)
}

#[cfg(not(feature = "window"))]
pub fn run(_: &Arguments) -> Finish {
    Err(vec![picture::no_window("`plumb play`")])
}
