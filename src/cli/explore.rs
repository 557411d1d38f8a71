//! `plumb explore`: what a player can reach in a level, and what can go wrong for them.

use super::picture::{self, Photographer};
use super::terminal::{self, counted, quoted};
use super::{Finish, LevelChoice, Settings, Status, Threads};
use crate::diagnostic::{Diagnostic, Problem, printable, suggest};
use crate::geometry::Vec3;
use crate::output::{Format, Output};
use crate::project::{path_from, path_text};
use crate::runtime::Runtime;
use crate::search::margins::{Margin, tightest_jump};
use crate::search::{self, Cancel, Condition, Finding, Kind, Question, Report, Route};
use crate::world::World;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(mut_arg("screenshot", |it| it.help("Save a picture of the ground that was reached, and of each finding. It implies --survey")))]
#[command(mut_arg("camera", |it| it.help("See from this point [default: where all that was reached shows]")))]
pub struct Arguments {
    #[command(flatten)]
    level: LevelChoice,
    /// Find a route on which the player touches, bumps or stands on this entity
    #[arg(long, value_name = "NAME")]
    goal: Option<String>,
    /// Ask for every entity with this tag
    #[arg(long, value_name = "TAG")]
    all: Vec<String>,
    /// Spend the whole budget, and look for traps and ways out of the world too. It is the default with no goal or tag
    #[arg(long)]
    survey: bool,
    /// Never use this action
    #[arg(long, value_name = "ACTION")]
    without: Vec<String>,
    /// How many ticks to simulate before giving up
    #[arg(long, value_name = "N", default_value_t = search::DEFAULT_TICKS)]
    ticks: u64,
    /// Another seed makes other tries
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    threads: Threads,
    /// The most that snapshots may take, in megabytes
    #[arg(long, value_name = "MB", default_value_t = (Question::default().memory >> 20) as u32, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// End with one line of JSON
    #[arg(long)]
    json: bool,
    /// Write the route as a test, in a file that does not exist yet
    #[arg(long, value_name = "FILE", requires = "goal")]
    test: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    picture: picture::Arguments,
}

pub fn run(arguments: &Arguments) -> Finish {
    let mut runtime = super::start(&arguments.level, &arguments.settings)?;
    let mut photographer = Photographer::new(&arguments.picture)?;
    let status = explore(arguments, &mut runtime, &mut photographer).map_err(|error| vec![error])?;
    photographer.finish(&arguments.picture, &runtime)?;
    Ok(status)
}

fn explore(
    arguments: &Arguments,
    runtime: &mut Runtime,
    photographer: &mut Photographer,
) -> Result<Status, Diagnostic> {
    let test = arguments.test.as_ref().map(|path| Output::claim(path, Format::TEST)).transpose()?;
    for output in runtime.take_output() {
        if let crate::script::Output::Error(error) = output {
            terminal::diagnostic(&error);
            return Ok(Status::Failed);
        }
    }
    let question = question(arguments, &runtime.world())?;
    let style = ProgressStyle::with_template("{bar:40} {human_pos} of {human_len} ticks, {msg}");
    let bar = ProgressBar::new(question.ticks).with_style(style.expect("the template is valid"));
    let threads = arguments.threads.count();
    let report = search::search_on_threads(runtime, question.clone(), threads, &mut |progress| {
        bar.set_position(progress.ticks());
        bar.set_message(counted(progress.places(), "place"));
        true
    });
    bar.finish_and_clear();
    let report = report?;
    photographer.show_map(runtime, &report);

    if let Some(((output, path), (route, Some(Condition::Meets(goal))))) =
        test.zip(arguments.test.as_ref()).zip(report.route.as_ref().map(|route| (route, question.goal)))
    {
        let path = path_text(path);
        let level = path_from(crate::level::paths::folder(&path), runtime.world().level.path());
        let flags = arguments.settings.flags();
        let needs = format!("-- It holds only under{}\n", printable(&flags));
        let test = crate::testing::route_test(runtime, route, goal, &level);
        output.write(if flags.is_empty() { test } else { needs + &test }.as_bytes())?;
        terminal::remark(&format!("wrote {path}"));
        if !flags.is_empty() {
            let hint = format!("write those values into the level, or run `plumb test{flags}`");
            terminal::diagnostic(
                &Diagnostic::from(Problem::new("a test does not keep what `--set` gave", hint)).warning(),
            );
        }
    }
    for tag in arguments.all.iter().filter(|tag| report.spawned_tags.contains(tag.as_str())) {
        let message = format!("more things tagged `{tag}` are spawned during play, and those were not asked for");
        let hint = "`--all` takes those that are there at the start: prove the others with `t:reach`";
        terminal::diagnostic(&Diagnostic::from(Problem::new(message, hint)).warning());
    }
    let tightest = match (&report.route, question.goal) {
        (Some(route), Some(Condition::Meets(goal))) => {
            tightest_jump(runtime.snapshot(), route, goal, threads, &Cancel::default())
        }
        _ => None,
    };
    let printer = Printer { arguments, world: &runtime.world(), question: &question, report: &report, tightest };
    if arguments.json {
        terminal::json(&printer.json());
    } else {
        printer.print();
    }
    let is_fine =
        printer.is_reached() && report.unreached.is_empty() && report.findings.is_empty() && printer.doubt().is_none();
    Ok(if is_fine { Status::Fine } else { Status::Failed })
}

fn question(arguments: &Arguments, world: &World) -> Result<Question, Problem> {
    let mut wanted = Vec::new();
    for tag in &arguments.all {
        // What a switch has yet to enable counts too.
        let tagged: Vec<_> = world.entities().filter(|it| it.def.has_tag(tag)).map(|entity| entity.id).collect();
        if tagged.is_empty() {
            let known = world.entities().flat_map(|entity| &entity.def.tags).map(|tag| &**tag);
            return Err(Problem::new(format!("nothing has the tag `{tag}`"), suggest(tag, known)));
        }
        wanted.extend(tagged);
    }
    Ok(Question {
        goal: arguments.goal.as_ref().map(|name| world.find_or_suggest(name).map(Condition::Meets)).transpose()?,
        is_survey: arguments.survey
            || arguments.picture.screenshot.is_some()
            || (arguments.goal.is_none() && arguments.all.is_empty()),
        without: arguments.without.iter().map(|action| action.as_str().into()).collect(),
        ticks: arguments.ticks,
        seed: arguments.seed,
        memory: (arguments.memory as usize) << 20,
        wanted,
        ..Question::default()
    })
}

struct Printer<'a> {
    arguments: &'a Arguments,
    world: &'a World,
    question: &'a Question,
    report: &'a Report,
    tightest: Option<Margin>,
}

pub fn rounded(point: Vec3) -> [f64; 3] {
    point.to_array().map(|part| (f64::from(part) * 10.0).round() / 10.0 + 0.0)
}

pub fn spelt(point: Vec3) -> String {
    let [x, y, z] = rounded(point);
    format!("({x}, {y}, {z})")
}

impl Printer<'_> {
    /// The goal, or with none, everything that was asked for.
    fn is_reached(&self) -> bool {
        self.question.goal.map_or(self.report.unreached.is_empty(), |_| self.report.route.is_some())
    }

    /// Why the search was too short for its answer. A route, or everything that was asked for, needs no more.
    fn doubt(&self) -> Option<String> {
        let has_all = self.is_reached() && self.report.unreached.is_empty();
        if has_all && !self.question.is_survey { None } else { self.report.doubt() }
    }

    fn seconds(&self, route: &Route) -> f64 {
        (route.ticks() as f64 / f64::from(self.world.settings.tick_rate) * 100.0).round() / 100.0
    }

    /// What shows a route in the window.
    fn command(&self, route: &Route) -> String {
        let is_tour = !self.world.level.assets.storage().can_change();
        let settings = self.arguments.settings.flags();
        let level = if is_tour { "--tour".into() } else { quoted(self.world.level.path()) };
        format!("plumb play {level}{settings} --route {}", route.code())
    }

    fn say(&self, word: &str, is_good: bool, text: &str, route: Option<&Route>) {
        terminal::verdict(&format!("{word:>9}"), is_good, &format!(" {text}"));
        if let Some(route) = route {
            terminal::line(&format!("          {}", self.command(route)));
        }
    }

    fn print(&self) {
        let Self { world, question, report, .. } = self;
        match (question.goal, &report.route) {
            (Some(Condition::Meets(goal)), Some(route)) => {
                self.say(
                    "reached",
                    true,
                    &format!("{} in {} s", world.describe(goal), self.seconds(route)),
                    Some(route),
                );
                if let Some(jump) = &self.tightest {
                    let place =
                        jump.band.first().map_or(String::new(), |[feet, _]| format!(", from {}", spelt(feet.then)));
                    let text = format!(
                        "{} ms at its easiest timing: the jump onto {}{place}",
                        jump.milliseconds(),
                        jump.lands_on
                    );
                    self.say("tightest", true, &text, None);
                }
            }
            (Some(Condition::Meets(goal)), None) => {
                let text = format!("{} {}", world.describe(goal), report.miss());
                self.say("missed", false, &text, report.closest.as_ref().map(|closest| &closest.route));
            }
            _ => {}
        }
        if !question.wanted.is_empty() {
            let count = question.wanted.len();
            let text = format!(
                "{} of the {count} tagged `{}`",
                count - report.unreached.len(),
                self.arguments.all.join("`, `")
            );
            self.say("reached", report.unreached.is_empty(), &text, None);
        }
        for (id, route, distance) in &report.unreached {
            let text = format!(
                "{} at {}: the player came within {distance:.1} m",
                world.describe(*id),
                spelt(world.pose(*id).translation)
            );
            self.say("unreached", false, &text, Some(route));
        }
        for Finding { kind, spot, route } in &report.findings {
            let end = if report.route.is_some() { "on to the goal" } else { "back to the start" };
            let (word, text) = match kind {
                Kind::Trap(tries) => ("trap", format!("no way {end} was found in {tries} tries")),
                Kind::Lock(tries) => {
                    ("trap", format!("after what this route changes, no way {end} was found in {tries} tries"))
                }
                Kind::Escape => ("escape", "the player falls from here, and nothing brings them back".into()),
                Kind::Error(error) => {
                    terminal::diagnostic(error);
                    ("error", error.message.clone())
                }
            };
            self.say(word, false, &format!("at {}: {text}", spelt(spot.then)), Some(route));
        }
        if let Some(doubt) = self.doubt() {
            self.say("undecided", false, &format!("{doubt}: go on with --ticks {}", report.ticks_to_go_on()), None);
        }
        let is_clean = question.is_survey && report.findings.is_empty() && self.doubt().is_none();
        let clean = if is_clean { ", and no trap or escape" } else { "" };
        terminal::remark(&format!("found {}{clean} in {} ticks", counted(report.places, "place"), report.ticks));
    }

    fn json(&self) -> serde_json::Value {
        let Self { world, report, .. } = self;
        let all = |is_it: fn(&Kind) -> bool| {
            let one = |Finding { kind, spot, route }: &Finding| {
                let mut finding = json!({ "position": rounded(spot.then), "command": self.command(route) });
                if let Kind::Error(error) = kind {
                    finding["message"] = error.message.clone().into();
                }
                finding
            };
            report.findings.iter().filter(|finding| is_it(&finding.kind)).map(one).collect::<Vec<_>>()
        };
        let closest = if report.route.is_none() { report.closest.as_ref() } else { None };
        json!({
            "reached": self.is_reached(),
            "seconds": report.route.as_ref().map(|route| self.seconds(route)),
            "ticks": report.ticks,
            "unreached": report.unreached.iter().map(|(id, ..)| world.label(*id)).collect::<Vec<_>>(),
            "traps": all(|kind| matches!(kind, Kind::Trap(_) | Kind::Lock(_))),
            "escapes": all(|kind| *kind == Kind::Escape),
            "errors": all(|kind| matches!(kind, Kind::Error(_))),
            "command": report.route.as_ref().map(|route| self.command(route)),
            "closest": closest.map(|it| json!({ "distance": it.distance, "position": rounded(it.position) })),
            "tightest": self.tightest.as_ref().map(Margin::to_json),
            "places": report.places,
            "undecided": report.undecided,
            "snapshot_bytes": report.bytes,
            "still_finding": report.is_still_finding,
            "decided": self.doubt().is_none(),
        })
    }
}
