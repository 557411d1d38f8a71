//! What this program does when `plumb export` has put a game at its end.

use super::{Finish, Status, picture, terminal};
use crate::app::{About, Exported, Game};
use crate::diagnostic::{Diagnostic, printable};
use crate::level::Assets;
use crate::project::export::Archive;
use crate::project::progress::{Progress, folder_of};
use crate::project::{Notice, Session};
use clap::{CommandFactory, FromArgMatches};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// A player has no terminal, so the last launch's errors are kept here, for them to send.
static LOG: OnceLock<PathBuf> = OnceLock::new();

#[derive(clap::Parser)]
struct Arguments {
    /// Play in a window of this size in pixels, whatever the settings say
    #[arg(long, value_name = "WxH", value_parser = picture::size)]
    size: Option<[u32; 2]>,
    /// Print the licence notices
    #[arg(long, alias = "licences")]
    licenses: bool,
}

/// This program's own file, if it is a game.
pub fn program() -> Option<PathBuf> {
    std::env::current_exe().ok().filter(|program| Archive::is_at_end_of(program))
}

pub fn run(program: &std::path::Path) -> Finish {
    play(program).inspect_err(|errors| {
        for error in errors.iter() {
            log(error);
        }
        #[cfg(windows)]
        show_in_a_box(&errors.iter().map(|it| format!("{}\n\n{}\n", it.message, it.hint)).collect::<String>());
    })
}

fn play(program: &std::path::Path) -> Finish {
    let (archive, manifest) = Archive::open(program).map_err(|problem| vec![problem.into()])?;
    let name = printable(&manifest.name).into_owned();
    let matches = Arguments::command().about(name.clone()).get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let notices = archive.notices();
    if arguments.licenses {
        for line in notices.lines() {
            terminal::line(line);
        }
        return Ok(Status::Fine);
    }
    let folder = folder_of(&manifest.id);
    if let Ok(folder) = &folder {
        std::fs::remove_file(LOG.get_or_init(|| folder.join("errors.txt"))).ok();
    }
    let about = About { name, notices: notices.lines().map(String::from).collect() };
    let mut exported = Exported::new(about, folder.as_deref().ok(), manifest.is_fullscreen);
    if arguments.size.is_some() {
        exported.keep_to_a_window();
    }
    let (progress, saved) = Progress::open(folder);
    let session = Session::launch(Assets::new(Arc::new(archive)), &manifest.level, Vec::new(), saved);
    if session.runtime.is_none() {
        return Err(session.errors);
    }
    // The notes of these errors are for designers.
    let for_players = |error: Diagnostic| vec![Diagnostic { notes: Vec::new(), ..error }];
    crate::app::play(Game::exported(session, exported, report).keeping(Some(progress)), arguments.size)
        .map_err(for_players)?;
    Ok(Status::Fine)
}

fn report(notice: &Notice) {
    terminal::notice(notice);
    if let Notice::Diagnostic(diagnostic) = notice {
        log(diagnostic);
    }
}

fn log(diagnostic: &Diagnostic) {
    let Some((path, folder)) = LOG.get().and_then(|path| Some((path, path.parent()?))) else { return };
    let file =
        std::fs::create_dir_all(folder).and_then(|()| std::fs::File::options().create(true).append(true).open(path));
    file.and_then(|mut file| writeln!(file, "{}\n", diagnostic.render(false))).ok();
}

/// A game for Windows has no console, so without this it would end with no word of why.
#[cfg(windows)]
fn show_in_a_box(text: &str) {
    #[link(name = "user32")]
    unsafe extern "system" {
        fn MessageBoxW(owner: isize, text: *const u16, caption: *const u16, kind: u32) -> i32;
    }
    const WITH_ERROR_ICON: u32 = 0x10;
    let text: Vec<u16> = text.encode_utf16().chain([0]).collect();
    // SAFETY: the text ends in a zero and outlives the call, and the owner and the caption may be null.
    unsafe { MessageBoxW(0, text.as_ptr(), std::ptr::null(), WITH_ERROR_ICON) };
}
