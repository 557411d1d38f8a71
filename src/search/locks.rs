//! Soft locks: changes to the world, such as a door that shuts for good, after which no place leads to the goal, or with
//! no goal back to the start.
//!
//! A place counts as safe once any way on from it is known, in whatever state the world then was. So a way on is searched
//! for afresh from moments that hold changes with which none is known, and from each side of what a switch moves.

use super::archive::Cell;
use super::attempt::Ending;
use super::facts::{Fact, Sort, flip_of};
use super::findings::{Finding, Kind, route_of};
use super::landmarks;
use super::place::{Manner, Spot, Stance};
use super::question::{Condition, Question, Rules};
use super::route::{Route, Way};
use super::search_loop::Search;
use super::steering::Aim;
use super::workers::Workers;
use crate::diagnostic::Diagnostic;
use crate::geometry::{Aabb, Vec3};
use crate::id::EntityId;
use crate::runtime::{Runtime, Snapshot};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A search in vain goes on for this many times the ticks that first found the goal, and this many more.
const EFFORT: (u64, u64) = (6, 15_000);
/// With no goal, finding the way back is taken to cost this many times the way there.
const COST_OF_RETURNING: u64 = 4;
/// It goes on for up to this many times as long, while it is still finding something.
const OVERTIME: u64 = 3;
/// The most of a survey that they may take together, in percent.
const SHARE: u64 = 40;
/// In places: a player this far from a door is beside it, and clear of it.
const BESIDE: std::ops::Range<f32> = 0.3..2.5;

/// A switch, which of its doors, and which face of that.
type Side = (EntityId, usize, usize);

pub struct Locks {
    /// For each wired switch, where its doors are while it is off and while it is on.
    doors: Vec<Vec<Aabb>>,
    /// The ticks that it took to find the goal.
    first_found: Option<u64>,
    spent: u64,
    checked_sides: BTreeSet<Side>,
    /// For each lock that has been found, the places that are left to the player, and the changes.
    found: Vec<(FxHashSet<u64>, Vec<Fact>)>,
}

/// A moment from which to search, with the way there.
struct Suspect {
    from: Arc<Snapshot>,
    spot: Spot,
    route: Route,
    changes: Vec<Fact>,
}

impl Locks {
    pub fn new(rules: &Rules) -> Self {
        let switches = if rules.question.is_survey { &rules.baseline.switches[..] } else { &[] };
        let doors = switches.iter().map(|wired| wired.door_bounds(rules.root.world())).collect();
        let (first_found, spent, checked_sides, found) = Default::default();
        Self { doors, first_found, spent, checked_sides, found }
    }

    /// Call after each try.
    pub fn note(&mut self, search: &Search) {
        self.first_found = self.first_found.or(search.solution.as_ref().map(|_| search.report.ticks));
    }

    /// Adds to the search's findings, out of its budget.
    pub fn look_into(&mut self, search: &mut Search, workers: &mut dyn Workers) -> Result<(), Diagnostic> {
        let budget = search.rules.question.ticks;
        while self.spent < budget / 100 * SHARE
            && search.report.ticks < budget
            && let Some(cell) = self.next_cell(search)
        {
            let before = search.report.ticks;
            if let Some(suspect) = settle(search, cell, workers) {
                self.search_from(suspect, search, workers)?;
            }
            self.spent += search.report.ticks - before;
        }
        Ok(())
    }

    /// How many moments there was no time to look into.
    pub fn left_over(&self, search: &Search) -> usize {
        self.unchecked_changes(search).len() + self.unchecked_sides(search).len()
    }

    /// The next to look into, which then counts as checked.
    fn next_cell(&mut self, search: &mut Search) -> Option<usize> {
        let most_open = |(open, cell): &(usize, usize)| (*open, Reverse(search.archive.cells[*cell].tally.cost));
        if let Some((_, cell)) = self.unchecked_changes(search).into_iter().max_by_key(most_open) {
            search.wins.add([search.archive.cells[cell].changes.clone()]);
            return Some(cell);
        }
        let (side, cell) = self.unchecked_sides(search).pop_first()?;
        self.checked_sides.insert(side);
        Some(cell)
    }

    fn search_from(
        &mut self,
        suspect: Suspect,
        search: &mut Search,
        workers: &mut dyn Workers,
    ) -> Result<(), Diagnostic> {
        let (Suspect { from, spot, route, changes }, mut runtime) = (suspect, Runtime::empty());
        runtime.branch_from(&from);
        let Some(start) = Stance::of(&runtime.world(), search.rules.unit) else { return Ok(()) };
        let own = &search.rules.question;
        let effort = self.first_found.unwrap_or(route.ticks() * COST_OF_RETURNING) * EFFORT.0 + EFFORT.1;
        let ticks = (effort * OVERTIME).min(own.ticks.saturating_sub(search.report.ticks));
        // It shares the memory that has been stated with the survey, which is waiting.
        let memory = own.memory.saturating_sub(search.peak_bytes());
        let goal = own.goal.or(Some(Condition::Near(search.home.spot)));
        let question = Question { goal, is_survey: false, wanted: Vec::new(), ticks, memory, ..own.clone() };
        // A script may have taken the goal's shape away.
        let Ok(rules) = Rules::new(&runtime, question).map(Arc::new) else { return Ok(()) };
        let mut again = Search::new(rules.clone(), start, landmarks::find(&runtime, &rules, start.position), None);
        let has_way_on = |it: &Search| it.solution.is_some() || it.has_left;
        let is_in_vain = |it: &Search| it.report.ticks >= effort && it.is_exhausted();
        again.run(workers, ticks, |it| !has_way_on(it) && !is_in_vain(it))?;
        search.report.ticks += again.report.ticks;
        search.report.time_in_ticks += again.report.time_in_ticks;
        if has_way_on(&again) {
            return Ok(());
        }
        if is_in_vain(&again) && again.peak_bytes() < memory / 10 * 9 {
            search.report.findings.push(Finding { kind: Kind::Lock(again.tries() as u32), spot, route });
            self.found.push((again.archive.places.iter().map(|place| place.stance.place()).collect(), changes));
        } else {
            search.report.undecided += 1;
        }
        Ok(())
    }

    /// Where the player has a footing in a safe place, and is in no known lock. None while a goal has yet to be found.
    fn safe_cells<'a>(&'a self, search: &'a Search) -> impl Iterator<Item = (usize, &'a Cell)> {
        let (archive, can_tell) = (&search.archive, self.first_found.is_some() || search.rules.question.goal.is_none());
        let is_locked = |cell: &Cell| {
            let locks = self.found.iter().filter(|(places, _)| places.contains(&cell.stance.place()));
            locks.flat_map(|(_, changes)| changes).any(|fact| cell.changes.contains(fact))
        };
        let is_safe = move |cell: &Cell| {
            archive.places[cell.place].has_way_on && cell.stance.manner != Manner::Airborne && !is_locked(cell)
        };
        archive.open_cells().filter(move |(_, cell)| can_tell && is_safe(cell))
    }

    /// The cheapest cell for each set of changes, after how many of those have yet to be shown harmless.
    fn unchecked_changes(&self, search: &Search) -> Vec<(usize, usize)> {
        let mut cheapest: BTreeMap<Vec<Fact>, (u32, usize)> = BTreeMap::new();
        // Only what is solid stands between the player and the start.
        let matters = |fact: &&Fact| search.rules.question.goal.is_some() || fact.sort == Sort::Physical;
        for (index, cell) in self.safe_cells(search) {
            let known = cheapest.entry(cell.changes.iter().filter(matters).copied().collect()).or_insert((u32::MAX, 0));
            *known = (cell.tally.cost, index).min(*known);
        }
        let count = search.wins.unchecked(&search.archive);
        cheapest.into_iter().map(|(changes, (_, cell))| (count(&changes), cell)).filter(|(open, _)| *open > 0).collect()
    }

    /// The cheapest cell on each side of each door, while its switch is flipped.
    fn unchecked_sides(&self, search: &Search) -> BTreeMap<Side, usize> {
        let (mut cheapest, cells) = (BTreeMap::new(), &search.archive.cells);
        for (wired, doors) in search.rules.baseline.switches.iter().zip(&self.doors) {
            let flip = flip_of(wired);
            for (index, cell) in self.safe_cells(search).filter(|(_, cell)| cell.changes.contains(&flip)) {
                for (door, bounds) in doors.iter().enumerate() {
                    let Some(face) = face_beside(bounds, &cell.stance) else { continue };
                    let known = cheapest.entry((wired.id, door, face)).or_insert(index);
                    *known = std::cmp::min_by_key(*known, index, |at| cells[*at].tally.cost);
                }
            }
        }
        cheapest.retain(|side, _| !self.checked_sides.contains(side));
        cheapest
    }
}

/// Which of a box's six faces the player is in front of.
fn face_beside(bounds: &Aabb, stance: &Stance) -> Option<usize> {
    let offset: Vec3 = (stance.position - stance.position.clamp(bounds.mins, bounds.maxs)) / stance.cell;
    let axis = offset.abs().max_position();
    let is_square_on = offset.abs().element_sum() - offset[axis].abs() < BESIDE.start;
    (is_square_on && BESIDE.contains(&offset[axis].abs())).then_some(axis * 2 + usize::from(offset[axis] < 0.0))
}

/// A cell's moment, once the player has stood there until every switch has done its work. `None` if that ended the level.
fn settle(search: &mut Search, cell: usize, workers: &mut dyn Workers) -> Option<Suspect> {
    let (rules, cell) = (search.rules.clone(), &search.archive.cells[cell]);
    let (from, spot, before, tally) = (cell.snapshot.clone()?, cell.stance.spot, cell.way.clone(), cell.tally);
    let changes = cell.changes.iter().copied().filter(|fact| search.archive.counts(fact)).collect();
    let times = rules.baseline.switches.iter().map(|wired| wired.seconds_to_settle(from.world(), rules.root.world()));
    let seconds = times.fold(0.0, f32::max);
    if seconds == 0.0 {
        return Some(Suspect { from, spot, changes, route: route_of(&rules, before.as_deref(), tally.ticks) });
    }
    let outcome = workers.run(search.job(from, tally, Aim::Outwait, seconds + 0.3, false));
    search.report.count(&outcome);
    let Ending::Waited(from) = outcome.ending else { return None };
    let way = Way { before, length: outcome.steps.len(), steps: outcome.steps.into() };
    let spot = outcome.last_footing.map_or(spot, |stance| stance.spot);
    Some(Suspect { from, spot, changes, route: route_of(&rules, Some(&way), outcome.tally.ticks) })
}
