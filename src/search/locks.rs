//! Soft locks: changes to the world, such as a door that shuts for good, after which no place leads to the goal.
//!
//! A place counts as safe once any way on from it is known, in whatever state the world then was. So the goal is
//! searched for afresh from moments that hold changes with which it has yet to be reached.

use super::facts::Fact;
use super::findings::{Finding, Kind, route_of};
use super::landmarks;
use super::place::{Manner, Spot, Stance};
use super::question::{Question, Rules};
use super::route::Route;
use super::search_loop::Search;
use super::workers::Workers;
use crate::diagnostic::Diagnostic;
use crate::runtime::{Runtime, Snapshot};
use std::cmp::Reverse;
use std::sync::Arc;

/// A search in vain shows a lock after this many times the ticks that first found the goal, and this many more.
const EFFORT: (u64, u64) = (6, 15_000);
/// The most of a survey that they may take together, in percent.
const SHARE: u64 = 40;

#[derive(Default)]
pub struct Locks {
    /// The ticks that it took to find the goal.
    first_found: Option<u64>,
    spent: u64,
}

impl Locks {
    /// Call after each try.
    pub fn note(&mut self, search: &Search) {
        self.first_found = self.first_found.or(search.solution.as_ref().map(|_| search.report.ticks));
    }

    /// Adds to the search's findings, out of its budget.
    pub fn look_into(&mut self, search: &mut Search, workers: &mut dyn Workers) -> Result<(), Diagnostic> {
        let Some(first_found) = self.first_found else { return Ok(()) };
        let (effort, budget) = (first_found * EFFORT.0 + EFFORT.1, search.rules.question.ticks);
        while self.spent < budget / 100 * SHARE && search.report.ticks < budget {
            let Some((from, spot, route)) = next_unchecked(search) else { break };
            let mut runtime = Runtime::empty();
            runtime.branch_from(&from);
            let Some(start) = Stance::of(&runtime.world()) else { continue };
            let (wanted, ticks) = (Vec::new(), effort.min(budget - search.report.ticks));
            // It shares the memory that has been stated with the survey, which is waiting.
            let memory = search.rules.question.memory.saturating_sub(search.peak_bytes());
            let question = Question { is_survey: false, wanted, ticks, memory, ..search.rules.question.clone() };
            // A script may have taken the goal's shape away.
            let Ok(rules) = Rules::new(&runtime, question).map(Arc::new) else { continue };
            let mut again = Search::new(rules.clone(), start, landmarks::find(&runtime, &rules, start.position), None);
            let has_way_on = |it: &Search| it.solution.is_some() || it.has_left;
            again.run(workers, ticks, |it| !has_way_on(it))?;
            self.spent += again.report.ticks;
            search.report.ticks += again.report.ticks;
            search.report.time_in_ticks += again.report.time_in_ticks;
            if has_way_on(&again) {
                continue;
            }
            if ticks == effort && !again.report.is_ground_still_turning_up() && again.peak_bytes() < memory / 10 * 9 {
                search.report.findings.push(Finding { kind: Kind::Lock(again.tries() as u32), spot, route });
            } else {
                search.report.undecided += 1;
            }
        }
        Ok(())
    }
}

/// A moment in a safe place, with the most changes to the world that have yet to be shown harmless.
fn next_unchecked(Search { archive, checked, rules, .. }: &mut Search) -> Option<(Arc<Snapshot>, Spot, Route)> {
    let is_open = |it: &&Fact| {
        !checked.contains(it) && !archive.automatic.contains(&it.subject) && !archive.noise.contains(&it.subject)
    };
    let cells = archive.open_cells().map(|(_, cell)| cell);
    let safe = cells.filter(|cell| archive.places[cell.place].has_way_on && cell.stance.manner != Manner::Airborne);
    let counted = safe.map(|cell| (cell.changes.iter().filter(is_open).count(), cell)).filter(|(open, _)| *open > 0);
    let (_, cell) = counted.max_by_key(|(open, cell)| (*open, Reverse(cell.tally.cost)))?;
    checked.extend(&cell.changes);
    Some((cell.snapshot.clone()?, cell.stance.spot, route_of(rules, cell.way.as_deref(), cell.tally.ticks)))
}
