//! `plumb check`: every error and warning, without running.

use super::{Finish, Settings, Status, terminal};
use crate::checking::findings;
use crate::diagnostic::{Diagnostic, Problem};
use crate::project::{find_files, path_text};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Levels, scripts, tests, or folders of them [default: this folder]
    paths: Vec<PathBuf>,
    /// Write the findings to standard output as a JSON array, for editors
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(arguments: &Arguments) -> Finish {
    let roots: Vec<String> = if arguments.paths.is_empty() {
        vec![String::new()]
    } else {
        arguments.paths.iter().map(|path| path_text(path)).collect()
    };
    let mut files: Vec<String> =
        roots.iter().flat_map(|root| [".ron", ".test.lua"].map(|ending| find_files(root, ending))).flatten().collect();
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.clone()));

    let mut found = findings(&files, &roots, &arguments.settings.list);
    if files.is_empty() {
        found.push(
            Problem::new("there is nothing to check here", "name a `.ron` or `.lua` file, or a folder that has some")
                .into(),
        );
    }

    let errors = found.iter().filter(|diagnostic| diagnostic.is_error).count();
    if arguments.json {
        terminal::json(&found.iter().map(Diagnostic::to_json).collect());
    } else {
        for diagnostic in found.iter() {
            terminal::diagnostic(diagnostic);
        }
        let counts = [(files.len(), "file"), (errors, "error"), (found.len() - errors, "warning")]
            .map(|(count, thing)| terminal::counted(count, thing));
        terminal::line(&format!("checked {}: {}, {}", counts[0], counts[1], counts[2]));
    }
    Ok(if errors > 0 { Status::Unusable } else { Status::Fine })
}
