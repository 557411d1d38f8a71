//! A whole search: the hunt, then the shortening of its route.

use super::crew::{self, Alone, Workers};
use super::findings::Report;
use super::hunt::{MOST_THREADS, Search};
use super::landmarks;
use super::locks::Locks;
use super::place::{Footprint, Stance};
use super::question::{Oracle, Question, Rules};
use super::route::Route;
use super::shorten::Shortener;
use crate::diagnostic::{Diagnostic, Problem};
use crate::runtime::Runtime;
use std::sync::Arc;

/// The ticks after which a search that is held up hurries its way there. They double each time, up to so many times.
const FIRST_STINT: u64 = 20_000;
const LONGEST_STINT: usize = 4;

/// A search, as whoever waits for it can see it.
pub struct Progress<'a>(&'a Search);

impl Progress<'_> {
    pub fn ticks(&self) -> u64 {
        self.0.report.ticks
    }

    pub fn places(&self) -> usize {
        self.0.places()
    }

    /// It only grows.
    pub fn ground(&self) -> &[Footprint] {
        &self.0.report.ground
    }

    /// This takes a while. A trap in it may yet turn out to have a way out.
    pub fn conclusions(&self) -> Report {
        self.0.conclusions()
    }
}

/// Called after each try. The search ends early if it returns false.
pub type Watcher<'a> = &'a mut dyn FnMut(Progress) -> bool;

/// Searches from the runtime's present with the runtime itself, and leaves no trace in it.
pub fn search_here(runtime: &mut Runtime, question: Question, oracle: &dyn Oracle) -> Result<Report, Diagnostic> {
    let hunt = begin(runtime, question)?;
    runtime.speculate(|runtime| finish(hunt, &mut Alone::new(runtime, Some(oracle)), &mut |_| true))
}

/// The same answer as `search_here`, for a question that needs no oracle.
pub fn search_on_threads(
    runtime: &Runtime,
    question: Question,
    threads: usize,
    watcher: Watcher,
) -> Result<Report, Diagnostic> {
    let hunt = begin(runtime, question)?;
    crew::with_threads(threads.min(MOST_THREADS), |crew| finish(hunt, crew, watcher))
}

struct Begun {
    hunt: Search,
    start: Stance,
    reacting: std::collections::BTreeSet<crate::id::EntityId>,
}

fn begin(runtime: &Runtime, question: Question) -> Result<Begun, Problem> {
    let rules = Arc::new(Rules::new(runtime, question)?);
    let start = Stance::of(&runtime.world()).expect("the rules have found a player");
    let landmarks = landmarks::find(runtime, &rules, start.position);
    let reacting = landmarks.iter().filter(|landmark| landmark.reacts).map(|landmark| landmark.id).collect();
    Ok(Begun { hunt: Search::new(rules, start, landmarks, None), start, reacting })
}

fn finish(
    Begun { mut hunt, start, reacting }: Begun,
    crew: &mut dyn Workers,
    watcher: Watcher,
) -> Result<Report, Diagnostic> {
    let (rules, mut is_wanted) = (hunt.rules.clone(), true);
    let mut locks = Locks::default();
    for turn in 0.. {
        let until = rules.question.ticks.min(hunt.report.ticks + (FIRST_STINT << turn.min(LONGEST_STINT)));
        hunt.run(crew, until, |hunt| {
            is_wanted = watcher(Progress(hunt));
            locks.note(hunt);
            is_wanted && !hunt.is_answered()
        })?;
        if is_wanted && rules.question.is_survey {
            locks.look_into(&mut hunt, crew)?;
        }
        let left = rules.question.ticks.saturating_sub(hunt.report.ticks);
        if !is_wanted || hunt.is_answered() || left == 0 {
            break;
        }
        // The way so far has dawdled, and the level may give only so much time.
        if let Some(way) = hunt.frontier(turn).filter(|_| left > FIRST_STINT) {
            let mut shortener = Shortener { rules: &rules, start, reacting: &reacting, crew, report: &mut hunt.report };
            shortener.hasten(&way, left / 2)?.inspect(|race| hunt.take_over(race));
        }
    }
    let mut report = hunt.conclusions();
    report.ground = std::mem::take(&mut hunt.report.ground);
    let Some(solution) = hunt.solution.take().filter(|_| is_wanted) else { return Ok(report) };
    drop(hunt);
    let confirmed =
        Shortener { rules: &rules, start, reacting: &reacting, crew, report: &mut report }.shorten(solution)?;
    let hint = "run the level's tests with `--verify`, which names what does not repeat";
    let best = confirmed
        .ok_or_else(|| Problem::new("a route was found, and did not get there when it was played again", hint))?;
    report.route = Some(Route::new(&rules.actions, &best.steps, rules.step_ticks, best.tally.ticks));
    Ok(report)
}
