//! A whole search: finding a route, then shortening it.

use super::findings::Report;
use super::landmarks;
use super::locks::Locks;
use super::place::{Footprint, Stance};
use super::question::{Oracle, Question, Rules};
use super::route::Route;
use super::search_loop::Search;
use super::shorten::Shortener;
use super::workers::{self, Inline, Workers};
use crate::diagnostic::{Diagnostic, Problem};
use crate::runtime::Runtime;
use std::sync::Arc;

/// The ticks after which a search that is held up hurries its way there. They double each time, up to so many times.
const FIRST_ROUND: u64 = 20_000;
const LONGEST_ROUND: usize = 4;

/// A search, as whoever waits for it can see it.
pub struct Progress<'a>(&'a Search);

impl Progress<'_> {
    pub fn ticks(&self) -> u64 {
        self.0.report.ticks
    }

    pub fn places(&self) -> usize {
        self.0.places()
    }

    /// The list only grows.
    pub fn ground(&self) -> &[Footprint] {
        &self.0.report.ground
    }

    /// The report so far, which is slow to make. A trap in it may yet turn out to have a way out.
    pub fn conclusions(&self) -> Report {
        self.0.conclusions()
    }
}

/// Called after each try. The search ends early if it returns false.
pub type Watcher<'a> = &'a mut dyn FnMut(Progress) -> bool;

/// Searches from the runtime's present with the runtime itself, and leaves no trace in it.
pub fn search_here(runtime: &mut Runtime, question: Question, oracle: &dyn Oracle) -> Result<Report, Diagnostic> {
    let search = begin(runtime, question)?;
    runtime.speculate(|runtime| finish(search, &mut Inline::new(runtime, Some(oracle)), &mut |_| true))
}

/// The same answer as `search_here`, for a question that needs no oracle.
pub fn search_on_threads(
    runtime: &Runtime,
    question: Question,
    threads: usize,
    watcher: Watcher,
) -> Result<Report, Diagnostic> {
    let search = begin(runtime, question)?;
    workers::with_threads(threads, |workers| finish(search, workers, watcher))
}

struct Prepared {
    search: Search,
    start: Stance,
    reacting: std::collections::BTreeSet<crate::id::EntityId>,
}

fn begin(runtime: &Runtime, question: Question) -> Result<Prepared, Problem> {
    let rules = Arc::new(Rules::new(runtime, question)?);
    let start = Stance::of(&runtime.world(), rules.unit).expect("the rules have found a player");
    let landmarks = landmarks::find(runtime, &rules, start.position);
    let reacting = landmarks.iter().filter(|landmark| landmark.reacts).map(|landmark| landmark.id).collect();
    Ok(Prepared { search: Search::new(rules, start, landmarks, None), start, reacting })
}

fn finish(
    Prepared { mut search, start, reacting }: Prepared,
    workers: &mut dyn Workers,
    watcher: Watcher,
) -> Result<Report, Diagnostic> {
    let (rules, mut is_wanted) = (search.rules.clone(), true);
    let mut locks = Locks::new(&rules);
    for turn in 0.. {
        // Rounds shorten toward the end, so that there is time to look into what the last long one found.
        let half_of_rest = (rules.question.ticks.saturating_sub(search.report.ticks) / 2).max(FIRST_ROUND);
        let until =
            rules.question.ticks.min(search.report.ticks + half_of_rest.min(FIRST_ROUND << turn.min(LONGEST_ROUND)));
        search.run(workers, until, |search| {
            is_wanted = watcher(Progress(search));
            locks.note(search);
            is_wanted && !search.is_answered()
        })?;
        if is_wanted && rules.question.is_survey {
            locks.look_into(&mut search, workers)?;
        }
        let left = rules.question.ticks.saturating_sub(search.report.ticks);
        if !is_wanted || search.is_answered() || left == 0 {
            break;
        }
        // The way so far has dawdled, and the level may give only so much time.
        if left > FIRST_ROUND.max(rules.question.ticks / 4)
            && let Some(way) = search.frontier(turn)
        {
            let mut shortener =
                Shortener { rules: &rules, start, reacting: &reacting, workers, report: &mut search.report };
            shortener.hasten(&way, left / 2)?.inspect(|race| search.take_over(race));
        }
    }
    let mut report = search.conclusions();
    if rules.question.is_survey {
        report.undecided += locks.left_over(&search);
    }
    report.ground = std::mem::take(&mut search.report.ground);
    let (Some(solution), true) = (search.solution.take(), is_wanted) else { return Ok(report) };
    drop(search);
    let confirmed =
        Shortener { rules: &rules, start, reacting: &reacting, workers, report: &mut report }.shorten(solution)?;
    let hint = "run the level's tests with `--verify`, which names what does not repeat";
    let best = confirmed
        .ok_or_else(|| Problem::new("a route was found, and did not get there when it was played again", hint))?;
    report.route = Some(Route::new(&rules.actions, &best.steps, rules.step_ticks, best.tally.ticks));
    Ok(report)
}
