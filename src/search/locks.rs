//! Soft locks: changes to the world, such as a door that shuts for good, after which no place leads to the goal.
//!
//! A place counts as safe once any way on from it is known, in whatever state the world then was. So the goal is
//! searched for afresh from moments that hold changes with which it has yet to be reached.

use super::archive::Cell;
use super::facts::Fact;
use super::findings::{Finding, Kind, route_of};
use super::landmarks;
use super::place::{Manner, Stance};
use super::question::{Question, Rules};

use super::search_loop::Search;
use super::workers::Workers;
use crate::diagnostic::Diagnostic;
use crate::runtime::Runtime;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A search in vain goes on for this many times the ticks that first found the goal, and this many more.
const EFFORT: (u64, u64) = (6, 15_000);
/// It goes on for up to this many times as long, while it is still finding something.
const OVERTIME: u64 = 3;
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
            let Some(cell) = unchecked(search).into_iter().max_by_key(|(open, cell)| (*open, Reverse(cell.tally.cost)))
            else {
                break;
            };
            let Cell { snapshot: Some(from), changes, stance, way, tally, .. } = cell.1 else { break };
            let (from, changes, spot) = (from.clone(), changes.clone(), stance.spot);
            let route = route_of(&search.rules, way.as_deref(), tally.ticks);
            search.wins.add([changes].into_iter(), false);
            let mut runtime = Runtime::empty();
            runtime.branch_from(&from);
            let Some(start) = Stance::of(&runtime.world(), search.rules.unit) else { continue };
            let (wanted, ticks) = (Vec::new(), (effort * OVERTIME).min(budget - search.report.ticks));
            // It shares the memory that has been stated with the survey, which is waiting.
            let memory = search.rules.question.memory.saturating_sub(search.peak_bytes());
            let question = Question { is_survey: false, wanted, ticks, memory, ..search.rules.question.clone() };
            // A script may have taken the goal's shape away.
            let Ok(rules) = Rules::new(&runtime, question).map(Arc::new) else { continue };
            let mut again = Search::new(rules.clone(), start, landmarks::find(&runtime, &rules, start.position), None);
            let has_way_on = |it: &Search| it.solution.is_some() || it.has_left;
            let is_in_vain = |it: &Search| it.report.ticks >= effort && it.is_exhausted();
            again.run(workers, ticks, |it| !has_way_on(it) && !is_in_vain(it))?;
            self.spent += again.report.ticks;
            search.report.ticks += again.report.ticks;
            search.report.time_in_ticks += again.report.time_in_ticks;
            if has_way_on(&again) {
                continue;
            }
            if is_in_vain(&again) && again.peak_bytes() < memory / 10 * 9 {
                search.report.findings.push(Finding { kind: Kind::Lock(again.tries() as u32), spot, route });
            } else {
                search.report.undecided += 1;
            }
        }
        Ok(())
    }

    /// How many moments there was no time to look into.
    pub fn left_over(&self, search: &Search) -> usize {
        if self.first_found.is_some() { unchecked(search).len() } else { 0 }
    }
}

/// The cheapest moment in a safe place for each set of changes, with how many of them have yet to be shown harmless.
fn unchecked(Search { archive, wins, .. }: &Search) -> Vec<(usize, &Cell)> {
    let mut cheapest: BTreeMap<&[Fact], &Cell> = BTreeMap::new();
    for (_, cell) in archive.open_cells() {
        if archive.places[cell.place].has_way_on && cell.stance.manner != Manner::Airborne {
            let known = cheapest.entry(&cell.changes).or_insert(cell);
            *known = std::cmp::min_by_key(*known, cell, |it| it.tally.cost);
        }
    }
    let count = wins.unchecked(archive);
    cheapest.into_iter().map(|(changes, cell)| (count(changes), cell)).filter(|(open, _)| *open > 0).collect()
}
