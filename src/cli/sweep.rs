//! `plumb sweep`.

use super::{Finish, Settings, Status, terminal};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::Kind;
use crate::project::{find_files, path_text};
use crate::runtime::Setting;
use crate::testing::sweep::{Sample, Sweep, ranges};
use crate::testing::{self, Options, Planned, TestRun};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use std::path::PathBuf;

const STRIP_WIDTH: usize = 60;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A test file, or a folder of them
    test_file: PathBuf,
    /// The number to vary, as in moon.field.strength
    property: String,
    /// One end of the range to try
    #[arg(value_parser = number)]
    from: f64,
    /// The other end
    #[arg(value_parser = number)]
    to: f64,
    /// Gaps in the first, even pass. A range narrower than one of them can be missed
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    steps: u32,
    /// How closely to find each edge [default: about a thousandth of the span]
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    precision: Option<f64>,
    /// Run only the tests whose name holds this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Answer in JSON
    #[arg(long)]
    json: bool,
    /// How many values to try at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    settings: Settings,
}

fn number(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|number: &f64| number.abs() <= 1e12).ok_or_else(|| "write a number, such as -2.5".into())
}

fn amount(text: &str) -> Result<f64, String> {
    number(text).ok().filter(|number| *number >= 1e-9).ok_or_else(|| "write a number above 0, such as 0.01".into())
}

/// The first test that failed at a value.
struct Failed {
    test: String,
    reason: String,
}

pub fn run(arguments: &Arguments) -> Finish {
    let (tests, is_whole) = find_tests(arguments)?;
    let (from, to) = (arguments.from.min(arguments.to), arguments.from.max(arguments.to));
    let precision = arguments.precision.unwrap_or(10f64.powf(((to - from).max(1e-6) / 1000.0).log10().floor()));
    let sweep = Sweep { from, to, steps: arguments.steps, precision, is_whole, jobs: arguments.jobs };
    let attempt = |value: f64| {
        let swept = Setting { property: arguments.property.clone(), value: value.to_string() };
        let options = Options { settings: [&arguments.settings.list[..], &[swept]].concat(), ..Options::default() };
        tests.iter().try_for_each(|test| {
            test.run(&options).result.map_err(|failure| Failed {
                test: test.name.clone(),
                reason: failure.diagnostics.first().map_or(String::new(), |first| first.message.clone()),
            })
        })
    };
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} values, about {eta} left");
    let bar = ProgressBar::new(u64::from(sweep.steps) + 1).with_style(style.expect("the template is valid"));
    let samples = sweep.run(attempt, |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    if arguments.json {
        terminal::line(&to_json(&arguments.property, &sweep, &samples).to_string());
    } else {
        report(&arguments.property, tests.len(), is_whole, &samples);
    }
    Ok(if ranges(&samples).is_empty() { Status::Failed } else { Status::Fine })
}

/// The tests whose level has the property, and whether it is a whole number.
fn find_tests(arguments: &Arguments) -> Result<(Vec<Planned>, bool), Vec<Diagnostic>> {
    let (assets, path) = (super::disk_assets(), path_text(&arguments.test_file));
    if path.ends_with(".ron") {
        let hint = "give the `*.test.lua` file that says what passing means";
        return Err(vec![Problem::new(format!("`{path}` is not a test file"), hint).into()]);
    }
    let options = Options { settings: arguments.settings.list.clone(), ..Options::default() };
    let mut unused: Vec<&Setting> = options.settings.iter().collect();
    let mut refusal = Problem::new(format!("no tests were found in `{path}`"), "check the path, and any `--filter`");
    let (mut tests, mut is_whole) = (Vec::new(), false);
    for file in find_files(&path, ".test.lua") {
        let (mut planned, _) = testing::plan(&assets, &file).map_err(|error| vec![error])?;
        planned.retain(|test| arguments.filter.as_ref().is_none_or(|filter| test.name.contains(filter)));
        for test in planned {
            let (_, runtime) = TestRun::start(&assets, &file, test.index, &options).map_err(|it| it.diagnostics)?;
            unused.retain(|setting| !runtime.has_subject(setting));
            let world = runtime.world();
            let Ok((id, steps)) = world.find_property(&arguments.property).map_err(|problem| refusal = problem) else {
                continue;
            };
            let kind = world.kind_of(id, &steps.iter().map(String::as_str).collect::<Vec<_>>());
            match kind.map_err(|problem| vec![problem.into()])?.required() {
                Kind::Whole(_) => is_whole = true,
                Kind::Number(_) | Kind::Any => {}
                _ => {
                    let hint = "name one number in it, as in `moon.position.y` or `moon.field.strength`";
                    return Err(vec![Problem::new(format!("`{}` is not a number", arguments.property), hint).into()]);
                }
            }
            tests.push(test);
        }
    }
    match unused.first() {
        _ if tests.is_empty() => Err(vec![refusal.into()]),
        Some(setting) => Err(vec![setting.unused()]),
        None => Ok((tests, is_whole)),
    }
}

fn report(property: &str, tests: usize, is_whole: bool, samples: &[Sample<Failed>]) {
    let (from, to, passing) = (samples[0].0, samples[samples.len() - 1].0, ranges(samples));
    // A range narrower than a cell still gets one.
    let cell = |value: f64| (((value - from) / (to - from) * STRIP_WIDTH as f64) as usize).min(STRIP_WIDTH - 1);
    let passes = |at| passing.iter().any(|(low, high)| from == to || (cell(*low)..=cell(*high)).contains(&at));
    let strip: String = (0..STRIP_WIDTH).map(|at| if passes(at) { '█' } else { '·' }).collect();
    let counts = [terminal::counted(tests, "test"), terminal::counted(samples.len(), "value")];
    terminal::line(&format!("{property}: {}\n\n  {from} {strip} {to}\n", counts.join(", ")));
    for run in samples.chunk_by(|a, b| a.1.is_ok() == b.1.is_ok()) {
        let span = match run {
            [(only, _)] => format!("at {only}"),
            _ => format!("at the {} values tried from {} to {}", run.len(), run[0].0, run[run.len() - 1].0),
        };
        match &run[run.len() / 2] {
            (_, Ok(())) => terminal::verdict("passes ", true, &span),
            (value, Err(Failed { test, reason })) => {
                terminal::verdict("fails  ", false, &format!("{span} (at {value}, {test}: {reason})"))
            }
        }
    }
    let widest = samples.windows(2).map(|pair| pair[1].0 - pair[0].0).fold(0.0, f64::max);
    if widest > if is_whole { 1.0 } else { 0.0 } {
        let widest = (widest * 1e9).round() / 1e9;
        terminal::line(&format!(
            "\nValues up to {widest} apart were tried. What lies between may differ: --steps tries more."
        ));
    }
}

fn to_json(property: &str, sweep: &Sweep, samples: &[Sample<Failed>]) -> serde_json::Value {
    let sample = |(value, result): &Sample<Failed>| match result {
        Ok(()) => json!({ "value": value, "passed": true }),
        Err(Failed { test, reason }) => json!({ "value": value, "passed": false, "test": test, "reason": reason }),
    };
    json!({
        "property": property,
        "from": sweep.from,
        "to": sweep.to,
        "precision": if sweep.is_whole { sweep.precision.max(1.0) } else { sweep.precision },
        "ranges": ranges(samples).iter().map(|(from, to)| json!({ "from": from, "to": to })).collect::<Vec<_>>(),
        "samples": samples.iter().map(sample).collect::<Vec<_>>(),
    })
}
