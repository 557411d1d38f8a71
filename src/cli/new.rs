//! `plumb new`: a project that plays and passes its tests as it stands.

use super::{Finish, Status, terminal};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::load::project::PROJECT_FILE;
use crate::level::paths;
use crate::project::{Tour, path_text};
use crate::reference::{DEFINITIONS_FILE, definitions};
use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};

type File<'a> = (&'a str, &'a [u8]);

const GAME: [File; 6] = [
    ("levels/title.ron", include_bytes!("starter/levels/title.ron")),
    ("scripts/title.lua", include_bytes!("starter/scripts/title.lua")),
    ("tests/menus.test.lua", include_bytes!("starter/tests/menus.test.lua")),
    ("levels/main.ron", include_bytes!("starter/levels/main.ron")),
    ("scripts/game.lua", include_bytes!("starter/scripts/game.lua")),
    ("tests/main.test.lua", include_bytes!("starter/tests/main.test.lua")),
];

/// The game runs without these, so one that the folder already has is kept.
const SET_UP: [File; 6] = [
    ("README.md", include_bytes!("starter/readme.md")),
    (".github/workflows/test.yml", include_bytes!("starter/workflow.yml")),
    (".luarc.json", include_bytes!("starter/luarc.json")),
    (".nvim.lua", include_bytes!("starter/nvim.lua")),
    (".helix/languages.toml", include_bytes!("starter/helix.toml")),
    (".vscode/extensions.json", include_bytes!("starter/extensions.json")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder. It is made if need be, and no file in it is ever overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Start from a copy of the tour and the examples, to take apart
    #[arg(long)]
    tour: bool,
}

pub fn run(arguments: &Arguments) -> Finish {
    let (folder, definitions) = (&arguments.folder, definitions());
    let (tour, (name, id)) = (Tour::built_in(), name_and_id(folder));
    let (path, text) = match tour.files().find(|(path, _)| arguments.tour && path.ends_with(PROJECT_FILE)) {
        Some((path, text)) => (path, String::from_utf8_lossy(text).replace("\"plumb-tour\"", &format!("{id:?}"))),
        None => (
            PROJECT_FILE,
            include_str!("starter/plumb.ron").replace("ID,", &format!("{id:?},")).replacen(
                "NAME",
                &format!("{name:?}"),
                1,
            ),
        ),
    };
    let is_wanted = |(name, _): &File| if arguments.tour { *name != path } else { name.starts_with("kit/") };
    let mut game: Vec<File> = tour.files().filter(is_wanted).collect();
    if !arguments.tour {
        game.extend(GAME);
    }
    game.push((path, text.as_bytes()));
    let set_up = SET_UP.into_iter().chain([(DEFINITIONS_FILE, definitions.as_bytes())]);
    // A link that leads nowhere is in the way too.
    let is_taken = |(name, _): &File| folder.join(name).symlink_metadata().is_ok();
    if let Some((name, _)) = game.iter().find(|file| is_taken(file)) {
        let message = format!("`{}` already exists, so nothing was written", folder.join(name).display());
        return Err(vec![Problem::new(message, "choose another folder, or move that file away").into()]);
    }
    let (kept, missing): (Vec<File>, Vec<File>) = set_up.partition(is_taken);
    write_all(folder, &[game, missing].concat()).map_err(|error| vec![error])?;

    for (name, _) in kept.iter() {
        terminal::remark(&format!("kept your own {name}"));
    }
    terminal::line(&format!("Started a game in {}. Next:\n", folder.display()));
    if folder != Path::new(".") {
        terminal::line(&format!("    cd {}", terminal::quoted(&folder.to_string_lossy())));
    }
    terminal::line("    plumb play\n    plumb test");
    Ok(Status::Fine)
}

/// From the folder's name: `moon-hop` is "Moon hop". The id has a random end, as many games will have one name.
fn name_and_id(folder: &Path) -> (String, String) {
    let whole = path_text(&std::path::absolute(folder).unwrap_or_default());
    let words = paths::file_name(&whole).split(['-', '_', ' ']).filter(|word| !word.is_empty()).collect::<Vec<_>>();
    let words = if words.is_empty() { vec!["my", "game"] } else { words };
    let (spaced, random) = (words.join(" "), std::hash::RandomState::new().hash_one(()) & 0xff_ffff);
    let mut letters = spaced.chars();
    let name = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    (name, format!("{}-{random:06x}", words.join("-").to_lowercase()))
}

/// Writes every file, or takes back those that it has written, so that trying again finds nothing in the way.
fn write_all(folder: &Path, files: &[File]) -> Result<(), Diagnostic> {
    let mut made = Vec::new();
    for (name, contents) in files {
        let path = folder.join(name);
        let created =
            path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::File::create_new(&path));
        let written = created.and_then(|mut file| {
            made.push(path.clone());
            file.write_all(contents)
        });
        if let Err(error) = written {
            for path in made.iter() {
                drop(std::fs::remove_file(path));
            }
            let message = format!("cannot write `{}`: {error}", path.display());
            return Err(Problem::new(message, "choose a folder that you can write to").into());
        }
    }
    Ok(())
}
