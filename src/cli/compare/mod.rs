//! `plumb compare`.

mod before;
mod report;

use super::picture::{self, Photographer};
use super::{Finish, Settings, Status, Threads, terminal};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::{Assets, Text};
use crate::project::{find_files, path_text};
use crate::runtime::{Runtime, Snapshot};
use crate::search::DEFAULT_TICKS;
use crate::search::margins::measure_all;
use crate::testing::compare::{Compared, Reachable, compare, pair_jumps};
use crate::testing::{self, Options, Planned};
use before::Before;
use indicatif::{ProgressIterator, ProgressStyle};
use report::{Row, Surveyed};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(clap::Args)]
#[command(mut_arg("screenshot", |it| it.help("Save a picture of both trails of the test that changed most, and of the ground gained and lost. It implies --explore")))]
#[command(mut_arg("camera", |it| it.help("See from this point [default: where all that was reached shows]")))]
pub struct Arguments {
    /// Test files, or folders to search for *.test.lua [default: this folder]
    paths: Vec<PathBuf>,
    /// The git revision, or the copy of this folder, that is "before" [default: HEAD, or with --set the files as they are]
    #[arg(long, value_name = "REV_OR_FOLDER")]
    against: Option<String>,
    /// Compare only the tests whose name holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Also survey the levels that have changed, and name the grounds and pickups that can be reached in only one version
    #[arg(long)]
    explore: bool,
    /// How many ticks each survey simulates
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TICKS)]
    ticks: u64,
    /// The action whose presses are measured
    #[arg(long, value_name = "ACTION", default_value = "jump")]
    action: String,
    /// Do not measure jumps, which takes most of the time
    #[arg(long)]
    no_margins: bool,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    picture: picture::Arguments,
}

/// A test as it was and as it is.
type TestPair = [Option<Planned>; 2];

pub fn run(arguments: &Arguments) -> Finish {
    let mut paths: Vec<String> = arguments.paths.iter().map(|path| path_text(path)).collect();
    if let Some(path) =
        arguments.paths.iter().find(|path| !path.exists() || path.extension().is_some_and(|it| it == "ron"))
    {
        let hint = "name test files, or folders that hold them; a revision goes after `--against`";
        return Err(vec![Problem::new(format!("`{}` is not a test file or a folder", path_text(path)), hint).into()]);
    }
    paths.resize(paths.len().max(1), String::new());
    let before = Arc::new(match &arguments.against {
        None if !arguments.settings.list.is_empty() => Before::as_it_is(),
        against => Before::open(against.as_deref().unwrap_or("HEAD"), &paths[0]).map_err(|it| vec![it.into()])?,
    });
    let mut photographer = Photographer::new(&arguments.picture)?;
    let tests = plan(&paths, &before, arguments.filter.as_deref()).map_err(|error| vec![error])?;
    let threads = arguments.threads.count();
    let options = Options { settings: arguments.settings.list.clone(), skips_screenshots: true, ..Options::default() };
    let mut rows = Vec::new();
    testing::run_all(
        &tests,
        Some(threads),
        |pair| compare(pair, &options),
        |pair, compared| {
            let Planned { file, name, .. } =
                pair.iter().flatten().next().expect("a test is on one side at least").clone();
            rows.push(Row { file, name, compared, jumps: Vec::new() });
        },
    );
    // With the same files on both sides, only a setting can keep a test from starting.
    let refusal = |row: &Row| match &row.compared.versions {
        [Some(before), Some(after)] if before.start.is_some() && after.start.is_none() => after.result.clone().err(),
        _ => None,
    };
    if let Some(failure) =
        rows.iter().find_map(refusal).filter(|_| arguments.against.is_none() && !options.settings.is_empty())
    {
        return Err(failure.diagnostics);
    }
    let applies = |index: usize| rows.iter().flat_map(|row| &row.compared.versions[1]).any(|it| it.applied[index]);
    if let Some(unused) = (0..options.settings.len()).find(|index| !applies(*index)) {
        return Err(vec![options.settings[unused].unused()]);
    }

    let is_edited: Vec<bool> = tests.iter().zip(&rows).map(|(pair, row)| is_edited(pair, &row.compared)).collect();
    if !arguments.no_margins {
        // Only JSON gives the figures that have not changed.
        let shown = rows.iter_mut().zip(&is_edited).filter(|(_, is_edited)| **is_edited || arguments.json);
        measure(shown.map(|(row, _)| row).collect(), &arguments.action.as_str().into(), threads)
            .map_err(|problem| vec![problem.into()])?;
    }
    let mut levels = Vec::new();
    if arguments.explore || arguments.picture.screenshot.is_some() {
        let edited = rows.iter().zip(&is_edited).filter(|(_, is_edited)| **is_edited);
        let mut wanted: Vec<_> = edited.filter_map(|(row, _)| starts(&row.compared)).collect();
        if wanted.is_empty() && arguments.picture.screenshot.is_some() {
            wanted.extend(rows.iter().find_map(|row| starts(&row.compared)));
        }
        levels = survey(wanted, arguments.ticks, threads).map_err(|error| vec![error])?;
    }
    if arguments.json {
        terminal::json(&report::json(&rows, &levels));
    } else {
        report::print(&before.name, &rows, &levels);
    }
    if arguments.picture.screenshot.is_some() {
        let (row, level) = most_changed(&rows, &levels).ok_or_else(|| {
            vec![Problem::new("there is nothing to draw", "no test has a level with a player in both versions").into()]
        })?;
        let mut runtime = Runtime::empty();
        runtime.branch_from(&level.starts[1]);
        photographer.show_comparison(&runtime, &row.compared, &level.reachable, level.starts[0].world());
        photographer.finish(&arguments.picture, &runtime)?;
        terminal::remark(&format!("the picture is of {}: {}", row.file, row.name));
    }
    Ok(if rows.iter().any(Row::has_broken) { Status::Failed } else { Status::Fine })
}

/// Pairs the tests of both versions by their file and name.
fn plan(paths: &[String], before: &Arc<Before>, filter: Option<&str>) -> Result<Vec<TestPair>, Diagnostic> {
    let old_files: BTreeSet<String> = paths.iter().flat_map(|path| before.test_files(path)).collect();
    let new_files = paths.iter().flat_map(|path| find_files(path, ".test.lua"));
    let (old_assets, mut pairs) = (Assets::new(before.clone()), Vec::new());
    for file in new_files.chain(old_files.iter().cloned()).collect::<BTreeSet<_>>() {
        let old = if old_files.contains(&file) { testing::plan(&old_assets, &file) } else { Ok(Default::default()) };
        let mut old = old.map(|(tests, _)| tests).unwrap_or_else(|error| {
            terminal::diagnostic(&error.note(format!("in {}, so its tests count as added", before.name)).warning());
            Vec::new()
        });
        let assets = super::disk_assets();
        let new = match testing::plan(&assets, &file) {
            _ if !Path::new(&file).exists() => Vec::new(),
            Ok((tests, _)) => tests,
            Err(error) if old.is_empty() => return Err(error),
            // Each of its tests now fails, with that error.
            Err(_) => old.iter().map(|test| Planned { assets: assets.clone(), ..test.clone() }).collect(),
        };
        for test in new {
            let same = old.iter().position(|it| it.name == test.name);
            pairs.push([same.map(|at| old.remove(at)), Some(test)]);
        }
        pairs.extend(old.into_iter().map(|test| [Some(test), None]));
    }
    pairs.retain(|pair| pair.iter().flatten().all(|test| test.name.contains(filter.unwrap_or_default())));
    match pairs.is_empty() {
        true => Err(Problem::new("no tests were found", "check the path, and any `--filter`").into()),
        false => Ok(pairs),
    }
}

/// Whether a setting applied to a test that has run, or a file that it read differs.
fn is_edited(pair: &TestPair, compared: &Compared) -> bool {
    let ([Some(before), Some(after)], Some(version)) = (pair, &compared.versions[1]) else { return true };
    version.applied.contains(&true) || !before.assets.differing(&after.assets).is_empty()
}

fn measure(rows: Vec<&mut Row>, action: &Text, threads: usize) -> Result<(), Problem> {
    let worlds = rows.iter().filter_map(|row| Some(row.compared.versions[1].as_ref()?.start.as_ref()?.world()));
    worlds.map(|world| world.check_action(action)).reduce(Result::or).transpose()?;
    let style = ProgressStyle::with_template("{bar:40} measuring test {pos} of {len}").expect("the template is valid");
    for row in rows.into_iter().progress_with_style(style) {
        if let [Some(before), Some(after)] = row.compared.versions.each_mut().map(|it| it.as_mut()?.run.take()) {
            let second = after.tick_rate();
            row.jumps = pair_jumps([before, after].map(|run| measure_all(run, action, threads).0), second);
        }
    }
    Ok(())
}

fn starts(compared: &Compared) -> Option<[&Snapshot; 2]> {
    let [before, after] = compared.versions.each_ref().map(|it| it.as_ref()?.start.as_ref());
    [before, after].iter().all(|it| it.is_some_and(|it| it.world().player().is_some())).then_some([before?, after?])
}

fn is_same_level(a: &Snapshot, b: &Snapshot) -> bool {
    let (a, b) = (&a.world().level, &b.world().level);
    a.path() == b.path() && a.span.text() == b.span.text()
}

/// Each level once, however many tests begin in it.
fn survey(wanted: Vec<[&Snapshot; 2]>, ticks: u64, threads: usize) -> Result<Vec<Surveyed>, Diagnostic> {
    let mut levels: Vec<Surveyed> = Vec::new();
    for starts in wanted {
        if !levels.iter().any(|known| is_same_level(&known.starts[1], starts[1])) {
            terminal::remark(&format!("exploring {}", starts[1].world().level.path()));
            let starts = starts.map(Snapshot::clone);
            levels.push(Surveyed { reachable: Reachable::survey(&starts, ticks, threads)?, starts });
        }
    }
    Ok(levels)
}

fn most_changed<'a>(rows: &'a [Row], levels: &'a [Surveyed]) -> Option<(&'a Row, &'a Surveyed)> {
    let with_level = |row: &'a Row| {
        let [_, start] = starts(&row.compared)?;
        Some((row, levels.iter().find(|level| is_same_level(&level.starts[1], start))?))
    };
    rows.iter()
        .filter_map(with_level)
        .min_by_key(|(row, level)| (row.word(), level.reachable.only.iter().all(Vec::is_empty)))
}
