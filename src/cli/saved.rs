//! `plumb saved`: see or clear a game's saved progress.

use super::{Finish, LevelChoice, Status, terminal};
use crate::diagnostic::Problem;
use crate::project::Identity;
use crate::project::progress::{Progress, folder_of};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    level: LevelChoice,
    /// Print only the path of its file, to open in an editor
    #[arg(long)]
    path: bool,
    /// Start afresh. The old file is kept beside the new one
    #[arg(long, conflicts_with = "path")]
    clear: bool,
}

pub fn run(arguments: &Arguments) -> Finish {
    let (assets, level) = arguments.level.open()?;
    let id = Identity::of(&assets, &level)?.id();
    let found = assets.bytes(&level).and_then(|_| folder_of(&id));
    found.and_then(|folder| act(arguments, &folder)).map_err(|problem| vec![problem.into()])?;
    Ok(Status::Fine)
}

fn act(arguments: &Arguments, folder: &std::path::Path) -> Result<(), Problem> {
    let mut store = Progress::store(folder);
    let path = store.path().display().to_string();
    if arguments.path {
        terminal::line(&path);
    } else if store.read().is_ok_and(|saved| saved.is_empty()) {
        terminal::remark(&format!("nothing is saved yet; it will go in {path}"));
    } else if arguments.clear {
        let kept = store.clear().map_err(|error| {
            Problem::new(format!("cannot clear `{path}`: {error}"), "check the folder's permissions")
        })?;
        terminal::remark(&format!("cleared; the old progress is kept as {}", kept.display()));
    } else {
        terminal::line(&store.read()?.data().show(&|_| String::new()));
        terminal::remark(&format!("from {path}"));
    }
    Ok(())
}
