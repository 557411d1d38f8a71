//! `t:reach` and `t:cannot_reach`: a search from where a test stands, and what the test makes of it.

use super::harness::{ReachArguments, Target};
use crate::diagnostic::{Diagnostic, Problem};
use crate::runtime::{Entry, Runtime};
use crate::search::{self, Condition, Finding, Kind, Oracle, Question, Route};
use std::collections::VecDeque;

/// What a test plays after a search.
#[derive(Default)]
pub struct RoutePlayback {
    /// Each change of input, with the ticks that follow it.
    input: VecDeque<(Vec<Entry>, u64)>,
    /// The route's code, if it leads to a script's error.
    leads_to_error: Option<String>,
}

impl RoutePlayback {
    fn of(route: &Route) -> Self {
        Self { input: route.changes().collect(), leads_to_error: None }
    }

    /// Makes the next change of input, and returns how many ticks it lasts.
    pub fn play_next(&mut self, runtime: &mut Runtime) -> Option<u64> {
        let (entries, ticks) = self.input.pop_front()?;
        for entry in entries {
            runtime.submit(entry).ok();
        }
        Some(ticks)
    }

    pub fn explain(&self, error: Diagnostic) -> Diagnostic {
        match &self.leads_to_error {
            Some(code) => error.note(format!("a search ran into this, by the route {code}")),
            None => error,
        }
    }
}

impl Oracle for ReachArguments {
    fn is_goal(&self, runtime: &Runtime) -> Result<bool, Diagnostic> {
        ReachArguments::holds(Some(&self.goal), &runtime.scripts)
    }

    fn is_avoided(&self, runtime: &Runtime) -> Result<bool, Diagnostic> {
        ReachArguments::holds(self.avoid.as_ref(), &runtime.scripts)
    }

    fn progress(&self, runtime: &Runtime) -> Result<Option<f64>, Diagnostic> {
        ReachArguments::progress(self, &runtime.scripts)
    }
}

/// Returns what to play, and then the route's seconds or why the test fails. A route that should not exist is played
/// before that, as is the closest that a miss came, so that the window shows them.
pub fn follow(arguments: &ReachArguments, runtime: &mut Runtime) -> (RoutePlayback, Result<f64, Diagnostic>) {
    let goal = match arguments.goal {
        Target::Entity(id) => runtime.world().describe(id),
        Target::Function(_) => "the goal".into(),
    };
    let report = match arguments.is_goal(runtime) {
        Ok(true) if arguments.should_reach => return (RoutePlayback::default(), Ok(0.0)),
        Ok(true) => {
            Err(Problem::new("the goal is true before the player has done anything", "check the function").into())
        }
        Ok(false) => search::search_here(runtime, question_of(arguments), arguments),
        Err(error) => Err(error),
    };
    let report = match report {
        Ok(report) => report,
        Err(error) => return (RoutePlayback::default(), Err(error)),
    };
    if let Some(Finding { kind: Kind::Error(error), route, .. }) = report.findings.first() {
        return (RoutePlayback { leads_to_error: Some(route.code()), ..RoutePlayback::of(route) }, Err(error.clone()));
    }
    let seconds = |route: &Route| route.ticks() as f64 / f64::from(runtime.world().settings.tick_rate);
    let failure = |message: String, hint: String| Err(Problem::new(message, hint).into());
    match (&report.route, arguments.should_reach) {
        (Some(route), true) => (RoutePlayback::of(route), Ok(seconds(route))),
        (None, false) if report.doubt().is_some() => {
            let message = format!("undecided: {goal} {}", report.miss());
            let hint = format!(
                "give it more, as in `{{ ticks = {} }}`, or close off the ground that is beside the point",
                report.ticks_to_go_on()
            );
            (RoutePlayback::default(), failure(message, hint))
        }
        (None, false) => (RoutePlayback::default(), Ok(0.0)),
        (Some(route), false) => {
            let message = format!("{goal} can be reached, in {:.2} s", seconds(route));
            (RoutePlayback::of(route), failure(message, format!("the route is {}", route.code())))
        }
        (None, true) => {
            let hint = match report.doubt().is_some() {
                true => "give it more `ticks`, or reach a place on the way first",
                false => "`plumb explore` with `--screenshot` shows the ground that can be reached",
            };
            let closest = report.closest.as_ref().map(|closest| RoutePlayback::of(&closest.route)).unwrap_or_default();
            (closest, failure(format!("{goal} {}", report.miss()), hint.into()))
        }
    }
}

pub fn question_of(arguments: &ReachArguments) -> Question {
    let condition = |target: &Target| match target {
        Target::Entity(id) => Condition::Meets(*id),
        Target::Function(_) => Condition::Asked,
    };
    Question {
        goal: Some(condition(&arguments.goal)),
        avoid: arguments.avoid.as_ref().map(condition),
        stops_at_error: true,
        without: arguments.without.clone(),
        ticks: arguments.ticks.unwrap_or(search::DEFAULT_TICKS),
        seed: arguments.seed,
        ..Question::default()
    }
}
