//! Checking one level, script or test, with all that it names.

use super::distance;
use crate::diagnostic::{Diagnostic, Source};
use crate::gravity::lint;
use crate::level::{Assets, Level, art, paths};
use crate::physics::Role;
use crate::runtime::{Runtime, Setting};
use crate::testing::harness::{Test, TestLevel};
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Checked {
    pub found: Vec<Diagnostic>,
    pub included: Vec<String>,
}

pub fn check_file(assets: &Arc<Assets>, file: &str, settings: &[Setting]) -> Checked {
    let only = |found| Checked { found, included: Vec::new() };
    match assets.source(file) {
        Err(problem) => only(vec![problem.into()]),
        Ok(_) if file.to_lowercase().ends_with(".test.lua") => only(check_tests(assets, file)),
        Ok(_) if file.to_lowercase().ends_with(".lua") => {
            let level = format!("Level(script: {:?})", paths::file_name(file));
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
    let mut seen = BTreeSet::new();
    let cases = cases.into_iter().filter(|case| match &case.level {
        TestLevel::File(path) => assets.bytes(path).is_err() || seen.insert(path.clone()),
        TestLevel::Text(_) => true,
    });
    let sources = cases.map(|case| match case.level {
        TestLevel::File(path) => assets.source(&path).map_err(|problem| problem.at(case.span)),
        TestLevel::Text(source) => Ok(source),
    });
    // A test's level is often odd on purpose, so only its errors count.
    let found = sources
        .flat_map(|source| source.map_or_else(|error| vec![error], |source| check_level(assets, source, &[]).found));
    found.filter(|diagnostic| diagnostic.is_error).collect()
}

fn check_level(assets: &Arc<Assets>, source: Arc<Source>, settings: &[Setting]) -> Checked {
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
            found.extend(settings.iter().filter_map(|setting| runtime.apply_setting(setting).err()));
            let world = runtime.world();
            let warnings = lint::warnings(
                &world.fields,
                |id| world.describe(id),
                |id| world.physics[id].traits.role != Role::Scenery,
            );
            found.extend(warnings.into_iter().take(100).map(|(id, problem)| world.locate(id, problem).warning()));
            found.extend(distance::warning(&world));
        }
    }
    Checked { found, included }
}
