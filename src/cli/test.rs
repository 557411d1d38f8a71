//! `plumb test`.

use super::terminal::{self, quoted};
use super::{Finish, Settings, Status};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::files::assets::Storage;
use crate::level::{Assets, paths};
use crate::output::{Format, Output};
use crate::project::{Disk, Watcher, find_files, path_text};
use crate::testing::junit::Junit;
use crate::testing::{self, Failure, Options, Outcome, Planned};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Arguments {
    /// Test files, or folders to search for *.test.lua [default: this folder]
    paths: Vec<PathBuf>,
    /// Run only the tests whose name holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Repeat every tick from a snapshot, and fail if it comes out differently
    #[arg(long)]
    verify: bool,
    /// Keep running, and rerun the tests that a save affects
    #[arg(long)]
    watch: bool,
    /// Run only the Kth of every N tests, to split them across machines
    #[arg(long, value_name = "K/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// How many tests to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    settings: Settings,
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let parts = text.split_once('/').and_then(|(own, all)| Some((own.parse().ok()?, all.parse().ok()?)));
    parts.filter(|(own, all)| (1..=*all).contains(own)).ok_or_else(|| "write it like 2/3, counting from 1".into())
}

type Files = BTreeMap<String, Arc<Assets>>;

fn junit(arguments: &Arguments) -> Result<Option<Output>, Vec<Diagnostic>> {
    let claimed = arguments.junit.as_ref().map(|path| Output::claim(path, Format::JUNIT));
    claimed.transpose().map_err(|problem| vec![problem.into()])
}

pub fn run(arguments: &Arguments) -> Finish {
    // A slip in the path is reported before the tests have taken their time.
    junit(arguments)?;
    let mut files: Files = discover(arguments).into_iter().map(|file| (file, super::disk_assets())).collect();
    let finish = run_files(arguments, &files);
    if !arguments.watch {
        return finish;
    }
    terminal::diagnostics(&finish.err().unwrap_or_default());
    terminal::remark("watching; press Ctrl-C to stop");
    let mut watcher = Watcher::new();
    loop {
        let mut changes = watcher.changes(&files.values().flat_map(|assets| assets.files()).collect());
        // A file that is empty or missing is probably in the middle of being saved.
        if changes.iter().any(|(_, contents)| contents.as_ref().map_or(true, |bytes| bytes.is_empty())) {
            std::thread::sleep(std::time::Duration::from_millis(100));
            for (path, contents) in &mut changes {
                *contents = Disk.read(path);
            }
        }
        let found = discover(arguments);
        files.retain(|file, _| found.contains(file));
        let mut affected = Files::new();
        for file in found {
            let own = files.get(&file).map(|assets| (assets, assets.files()));
            match own {
                None => affected.insert(file, super::disk_assets()),
                Some((assets, read))
                    if changes.iter().any(|(path, new)| read.get(path).is_some_and(|old| old != new)) =>
                {
                    affected.insert(
                        file,
                        assets.with_changes(changes.iter().filter(|(path, _)| read.contains_key(path)).cloned()),
                    )
                }
                Some(_) => None,
            };
        }
        if !affected.is_empty() {
            terminal::remark(&format!("\nrerunning {}", affected.keys().cloned().collect::<Vec<_>>().join(", ")));
            terminal::diagnostics(&run_files(arguments, &affected).err().unwrap_or_default());
            files.extend(affected);
        }
    }
}

fn discover(arguments: &Arguments) -> Vec<String> {
    match &arguments.paths[..] {
        [] => find_files("", ".test.lua"),
        paths => paths.iter().flat_map(|path| find_files(&path_text(path), ".test.lua")).collect(),
    }
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    is_unusable: bool,
    junit: Junit,
}

impl Tally {
    fn add(&mut self, file: &str, name: &str, outcome: &Outcome) {
        terminal::lines(&outcome.printed);
        self.junit.add(file, name, outcome);
        let Err(failure) = &outcome.result else {
            self.passed += 1;
            return terminal::verdict("ok   ", true, &format!("{file}: {name}"));
        };
        self.failed += 1;
        self.is_unusable |= failure.is_unusable;
        terminal::verdict("FAIL ", false, &format!("{file}: {name}"));
        terminal::diagnostics(&failure.diagnostics);
    }
}

fn run_files(arguments: &Arguments, files: &Files) -> Finish {
    let mut tally = Tally::default();
    let mut planned: Vec<Planned> = Vec::new();
    for (file, assets) in files {
        let wrong_kind = || {
            Problem::new(
                format!("`{file}` is not a test file"),
                "tests are in files named like `jump.test.lua`, which name their level",
            )
        };
        match if file.ends_with(".ron") { Err(wrong_kind().into()) } else { testing::plan(assets, file) } {
            Ok((tests, printed)) => {
                terminal::lines(&printed);
                planned.extend(tests);
            }
            Err(error) => {
                let result = Err(Failure { diagnostics: vec![error], is_unusable: true });
                tally.add(
                    file,
                    "(loading the file)",
                    &Outcome { result, printed: Vec::new(), seconds: 0.0, applied: Vec::new() },
                );
            }
        }
    }
    let declared = planned.len();
    planned.retain(|test| arguments.filter.as_ref().is_none_or(|filter| test.name.contains(filter)));
    if planned.is_empty() && tally.failed == 0 {
        return Err(vec![no_tests(arguments, declared)]);
    }
    let (own, all) = arguments.shard.unwrap_or((1, 1));
    let planned: Vec<Planned> = planned.into_iter().skip(own - 1).step_by(all).collect();

    let settings = arguments.settings.list.clone();
    let options = Options { verify: arguments.verify, settings, explains_failures: true, ..Options::default() };
    let mut applied = vec![planned.is_empty() || all > 1; options.settings.len()];
    testing::run_all(
        &planned,
        arguments.jobs,
        |test| test.run(&options),
        |test, outcome| {
            tally.add(&test.file, &test.name, &outcome);
            for (any, this) in applied.iter_mut().zip(&outcome.applied) {
                *any |= this;
            }
            if outcome.result.is_err_and(|failure| !failure.is_unusable) {
                let sets = arguments.settings.flags();
                terminal::line(&format!(
                    "     to watch it: plumb play --test {} --filter {}{sets}",
                    quoted(&test.file),
                    quoted(&test.name)
                ));
            }
        },
    );
    for (setting, _) in options.settings.iter().zip(applied).filter(|(_, applied)| !applied) {
        terminal::diagnostic(&setting.unused());
        tally.is_unusable = true;
    }
    warn_of_letter_case(files);
    terminal::line(&format!("{} passed, {} failed", tally.passed, tally.failed));
    if let Some(report) = junit(arguments)? {
        report.write(tally.junit.into_xml().as_bytes()).map_err(|problem| vec![problem.into()])?;
    }
    Ok(match (tally.is_unusable, tally.failed) {
        (true, _) => Status::Unusable,
        (_, 0) => Status::Fine,
        _ => Status::Failed,
    })
}

/// A test that passes on Windows or macOS with such a path fails in CI.
fn warn_of_letter_case(files: &Files) {
    let mut spelling = paths::Spelling::new(|folder| Disk.list(folder));
    let mut read = BTreeMap::new();
    for (test, assets) in files {
        read.extend(assets.files().into_iter().filter(|(_, contents)| contents.is_ok()).map(|(path, _)| (path, test)));
    }
    for problem in read.iter().filter_map(|(path, test)| spelling.problem(paths::folder(test), path)) {
        terminal::diagnostic(&Diagnostic::from(problem).warning());
    }
}

fn no_tests(arguments: &Arguments, declared: usize) -> Diagnostic {
    match &arguments.filter {
        Some(filter) if declared > 0 => {
            Problem::new(format!("no test's name holds `{filter}`"), format!("there are {declared} without `--filter`"))
        }
        _ => Problem::new(
            "no tests were found",
            "a test is a `test(name, level, function(t) ... end)` in a file named like `jump.test.lua`",
        ),
    }
    .into()
}
