//! `plumb check`: every error and warning, without running.

use super::{Finish, Settings, Status, terminal};
use crate::diagnostic::{Diagnostic, Problem, Source};
use crate::gravity::lint;
use crate::level::{Assets, Level, art};
use crate::physics::Role;
use crate::project::{find_files, path_text};
use crate::runtime::Runtime;
use crate::script::{Test, TestLevel};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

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

    let mut found = findings(&files, &roots, &arguments.settings);
    if files.is_empty() {
        found.push(
            Problem::new("there is nothing to check here", "name a `.ron` or `.lua` file, or a folder that has some")
                .into(),
        );
    }

    let errors = found.iter().filter(|diagnostic| diagnostic.is_error).count();
    if arguments.json {
        terminal::line(&serde_json::Value::Array(found.iter().map(Diagnostic::to_json).collect()).to_string());
    } else {
        found.iter().for_each(terminal::diagnostic);
        let counts = [(files.len(), "file"), (errors, "error"), (found.len() - errors, "warning")]
            .map(|(count, thing)| terminal::counted(count, thing));
        terminal::line(&format!("checked {}: {}, {}", counts[0], counts[1], counts[2]));
    }
    Ok(if errors > 0 { Status::Unusable } else { Status::Fine })
}

/// `named` are those that were asked for by name, which are checked alone even if a level includes them.
pub(super) fn findings(files: &[String], named: &[String], settings: &Settings) -> Vec<Diagnostic> {
    let assets = super::disk_assets();
    let mut results: Vec<_> = files.iter().map(|file| (file, check_file(&assets, file, settings))).collect();
    // A file that only makes sense inside the level that includes it has been checked there.
    let included: BTreeSet<String> = results.iter().flat_map(|(_, checked)| checked.included.clone()).collect();
    results.retain(|(file, checked)| {
        named.contains(file) || !included.contains(*file) || checked.included.iter().any(|it| it == *file)
    });
    let mut found: Vec<Diagnostic> = Vec::new();
    for diagnostic in results.into_iter().flat_map(|(_, checked)| checked.found) {
        found.extend(Some(diagnostic).filter(|new| !found.contains(new)));
    }
    found.extend(art::other_damage(&assets, &found));
    found
}

#[derive(Default)]
struct Checked {
    found: Vec<Diagnostic>,
    included: Vec<String>,
}

fn check_file(assets: &Arc<Assets>, file: &str, settings: &Settings) -> Checked {
    let only = |found| Checked { found, included: Vec::new() };
    match assets.source(file) {
        Err(problem) => only(vec![problem.into()]),
        Ok(_) if file.to_lowercase().ends_with(".test.lua") => only(check_tests(assets, file)),
        Ok(_) if file.to_lowercase().ends_with(".lua") => {
            let level = format!("Level(script: {:?})", crate::level::paths::file_name(file));
            only(check_level(assets, Source::new(format!("{file} (alone)"), level), settings).found)
        }
        Ok(source) => check_level(assets, source, settings),
    }
}

fn check_tests(assets: &Arc<Assets>, file: &str) -> Vec<Diagnostic> {
    let mut runtime = Runtime::empty();
    let cases = match Test::load(&mut runtime.scripts, assets, file) {
        Ok(test) => test.cases(),
        Err(error) => return vec![error],
    };
    let sources = cases.into_iter().map(|case| match case.level {
        TestLevel::File(path) => assets.source(&path).map_err(|problem| problem.at(case.span)),
        TestLevel::Text(source) => Ok(source),
    });
    // A test's level is often odd on purpose, so only its errors count.
    let found = sources.flat_map(|source| {
        source.map_or_else(|error| vec![error], |source| check_level(assets, source, &Settings::default()).found)
    });
    found.filter(|diagnostic| diagnostic.is_error).collect()
}

fn check_level(assets: &Arc<Assets>, source: Arc<Source>, settings: &Settings) -> Checked {
    let (level, mut found) = Level::salvage(assets, source);
    let (mut runtime, included) = (Runtime::empty(), level.included.clone());
    if !found.is_empty() {
        found.extend(runtime.scripts.check(&level).unwrap_or_else(|errors| errors));
        return Checked { found, included };
    }
    match runtime.prepare(level.clone()) {
        Err(errors) => found.extend(level.warnings.iter().cloned().chain(errors)),
        Ok(warnings) => {
            found.extend(warnings.into_iter().chain(art::damage(&level)));
            found.extend(settings.list.iter().filter_map(|setting| runtime.apply_setting(setting).err()));
            let world = runtime.world();
            let warnings = lint::warnings(
                &world.fields,
                |id| world.describe(id),
                |id| world.physics[id].traits.role != Role::Scenery,
            );
            found.extend(warnings.into_iter().take(100).map(|(id, problem)| world.locate(id, problem).warning()));
        }
    }
    Checked { found, included }
}
