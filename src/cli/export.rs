//! `plumb export`: one program that plays the project, with no tools.

use super::{Finish, LevelChoice, Status, terminal};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::{Assets, Level, paths};
use crate::project::export::{Contents, Manifest, Program, Reach};
use crate::project::{Disk, Identity, find_files, path_text};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A longer list of files is cut short.
const MOST_LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The project's folder, or its first level [default: this folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The program to write. One for Windows gains `.exe`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Another platform's `plumb`, of this version, to make the game from [default: this one]
    #[arg(long, value_name = "FILE")]
    runtime: Option<PathBuf>,
    /// Print the name of every file that goes in
    #[arg(long)]
    list: bool,
}

pub fn run(arguments: &Arguments) -> Finish {
    let refuse = |problem: Problem| vec![Diagnostic::from(problem)];
    let given = arguments.folder.as_deref().unwrap_or(Path::new("."));
    let choice = LevelChoice::at(given);
    let ((assets, start), (_, first)) = (choice.open()?, choice.open_at_title()?);
    let identity = Identity::of(&assets, &first)?;
    let mut candidates = find_files(&identity.folder, "");
    candidates.extend(find_files(&path_text(given), ""));
    let roots = [vec![first.clone(), start.clone()], listed_files(&identity)?].concat();
    let reach = Reach::search(Arc::new(Disk), roots, candidates);
    check_all(&reach, &[&first, &start])?;

    let own = std::env::current_exe().unwrap_or_default();
    let program = Program::read(arguments.runtime.as_ref().unwrap_or(&own)).map_err(refuse)?;
    if let Some(problem) = program.missing_runtime() {
        terminal::diagnostic(&Diagnostic::from(problem).warning());
    }
    let out = program.destination(&arguments.out);
    let contents = Contents::new(&reach, manifest(&assets, &identity, first)?).map_err(refuse)?;
    let bytes = program.write(&contents, &out).map_err(refuse)?;

    if identity.given_id().is_none() {
        let message =
            format!("its progress is kept as that of `{}`, which another game may be called", contents.manifest.id);
        let hint = "give it a name of its own in plumb.ron, as in `Project(name: \"Moon Hop\")`";
        terminal::diagnostic(&Diagnostic::from(Problem::new(message, hint)).warning());
    }
    if arguments.list {
        for path in contents.files.keys() {
            terminal::line(path);
        }
    }
    list("taken, as they fit names that scripts put together", reach.guessed.iter().map(String::as_str).collect());
    list("left out, as nothing names them; `files` in plumb.ron adds any", reach.left_out());
    let (name, files) = (&contents.manifest.name, terminal::counted(contents.files.len(), "file"));
    terminal::line(&format!("exported {name} to {}: {files}, {:.1} MB", out.display(), bytes as f64 / 1e6));
    Ok(Status::Fine)
}

/// What the project lists under `files`, with each folder opened.
fn listed_files(identity: &Identity) -> Result<Vec<String>, Vec<Diagnostic>> {
    let Some(project) = &identity.project else { return Ok(Vec::new()) };
    let (assets, mut files) = (super::disk_assets(), Vec::new());
    for (place, listed) in (1..).zip(&project.keys.files) {
        for file in find_files(listed, "") {
            if file == *listed || Reach::can_use(&file) {
                assets.bytes(&file).map_err(|it| vec![project.locate(it.about(format!("files.{place}")))])?;
                files.push(file);
            }
        }
    }
    Ok(files)
}

/// Shows the warnings in what the game can reach, and returns the errors.
fn check_all(reach: &Reach, first_levels: &[&String]) -> Result<(), Vec<Diagnostic>> {
    let mut files: Vec<String> =
        reach.files().into_keys().filter(|path| path.to_lowercase().ends_with(".ron")).collect();
    files.extend(
        first_levels.iter().map(|path| path.to_string()).filter(|path| !files.contains(path)).collect::<Vec<_>>(),
    );
    let mut found = crate::checking::findings(&files, &[], &[]);
    found.extend(
        reach.problems().into_iter().filter(|new| found.iter().all(|it| it.message != new.message)).collect::<Vec<_>>(),
    );
    if found.iter().any(|diagnostic| diagnostic.is_error) {
        found.push(Problem::new("nothing was exported", "mend the errors above").into());
        return Err(found);
    }
    for diagnostic in found.iter().chain(&reach.loose_ends()) {
        terminal::diagnostic(diagnostic);
    }
    Ok(())
}

fn manifest(assets: &Arc<Assets>, identity: &Identity, level: String) -> Result<Manifest, Vec<Diagnostic>> {
    let of_level = Some(Level::load(assets, &level)?.settings.name.to_string()).filter(|name| !name.is_empty());
    let name = identity.name().or(of_level).unwrap_or_else(|| paths::file_name(&identity.whole_path()).into());
    let is_fullscreen = identity.project.as_ref().is_none_or(|project| project.keys.fullscreen);
    Ok(Manifest { id: identity.given_id().unwrap_or(name.clone()), name, level, is_fullscreen })
}

fn list(heading: &str, files: Vec<&str>) {
    if !files.is_empty() {
        let more = files.len().checked_sub(MOST_LISTED + 1).map(|count| format!("\n    and {} more", count + 1));
        let shown = files[..files.len().min(MOST_LISTED)].join("\n    ");
        terminal::remark(&format!("{heading}:\n    {shown}{}", more.unwrap_or_default()));
    }
}
