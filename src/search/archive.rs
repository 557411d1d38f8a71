//! What a search has found: the places, the ways between them, and a few snapshots of each.

use super::attempt::{Seen, Tally, Visit, is_cheaper};
use super::facts::{Fact, Facts, Noise, Sort};
use super::place::{Manner, Stance};
use super::route::Way;
use crate::id::{EntityId, TaskId};
use crate::runtime::Snapshot;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, PoisonError};

/// A subject that takes more values than this is noise. A count that the player drives, or a body, may take the second.
const MOST_VALUES: (usize, usize) = (16, 128);
/// What each further value of such a count is worth, where a fact is worth 1.
const WORTH_OF_A_COUNT: f32 = 0.25;
/// What a physical fact is worth, since it is the likeliest to have opened a way.
const WORTH_OF_A_SOLID: f32 = 1.5;
/// Snapshots of one place, with different facts.
const MOST_VARIANTS: usize = 10;

/// One way of being in a place.
pub struct Cell {
    pub place: usize,
    /// `None` once the snapshot has made room for others.
    pub snapshot: Option<Arc<Snapshot>>,
    pub way: Option<Arc<Way>>,
    pub tally: Tally,
    pub stance: Stance,
    /// How much has been achieved on the way here.
    pub worth: f32,
    pub newcomers: Vec<EntityId>,
    pub tasks: Vec<(TaskId, u64)>,
    /// The earned facts that hold here.
    pub changes: Vec<Fact>,
    pub tries: u32,
    situation: u64,
    bytes: usize,
}

impl Cell {
    /// Whether an entity is in the game here.
    pub fn has(&self, id: EntityId) -> bool {
        self.snapshot.as_ref().is_some_and(|it| it.world().get(id).is_some_and(|entity| entity.is_enabled))
    }
}

pub struct Place {
    /// The first that was found comes first.
    pub cells: Vec<usize>,
    pub stance: Stance,
    pub tries: u32,
    /// Whether a way is known from here to the goal, or back to the start.
    pub has_way_on: bool,
    /// The tries that have looked for a way on.
    pub exit_tries: u32,
    /// The places from which it has been reached.
    pub sources: Vec<usize>,
    facts: BTreeSet<Fact>,
    best_worth: f32,
    least_cost: u32,
}

#[derive(Default)]
pub struct Archive {
    pub cells: Vec<Cell>,
    pub places: Vec<Place>,
    pub seen: Seen,
    pub noise: Noise,
    /// What changes while the player does nothing, and so is no achievement.
    pub automatic: BTreeSet<u64>,
    /// The most that snapshots have taken.
    pub peak_bytes: usize,
    place_of: FxHashMap<u64, usize>,
    /// The values that each subject has taken, in the order in which they turned up.
    values: BTreeMap<u64, Vec<u64>>,
    /// Subjects that run on by themselves once they have begun.
    pub clocks: BTreeSet<u64>,
    /// In a survey, the fewest changes with which each has held. One that is harmless late may be a lock early.
    fewest_changes: Option<BTreeMap<Fact, usize>>,
    bytes: usize,
    memory: usize,
}

impl Archive {
    pub fn new(memory: usize, is_survey: bool) -> Self {
        Self { memory, fewest_changes: is_survey.then(BTreeMap::new), ..Self::default() }
    }

    /// The cells that can be played on from.
    pub fn open_cells(&self) -> impl Iterator<Item = (usize, &Cell)> {
        self.cells.iter().enumerate().filter(|(_, cell)| cell.snapshot.is_some())
    }

    pub fn place_at(&self, stance: &Stance) -> Option<usize> {
        self.place_of.get(&stance.place()).copied()
    }

    pub fn worth(&self, visit: &Visit) -> f32 {
        let of_fact = |fact: Fact| {
            let is_count = fact.sort == Sort::State && !self.clocks.contains(&fact.subject);
            let rank = || self.values.get(&fact.subject)?.iter().position(|value| *value == fact.value);
            let own = if fact.sort == Sort::Physical { WORTH_OF_A_SOLID } else { 1.0 };
            own + if is_count { rank().unwrap_or(0).saturating_sub(1) as f32 * WORTH_OF_A_COUNT } else { 0.0 }
        };
        let of_facts: f32 = visit.facts.earned().filter(|fact| self.counts(fact)).map(of_fact).sum();
        of_facts + visit.progress.unwrap_or(0.0) as f32 * 4.0
    }

    /// Whether a fact is the player's doing, and means something.
    pub fn counts(&self, fact: &Fact) -> bool {
        !self.automatic.contains(&fact.subject) && !self.noise.contains(&fact.subject)
    }

    pub fn value_count(&self, subject: u64) -> usize {
        self.values.get(&subject).map_or(0, Vec::len)
    }

    /// Returns the place, and the cell if the visit has made or improved one.
    pub fn add(&mut self, visit: Visit, worth: f32, way: impl FnOnce() -> Option<Arc<Way>>) -> (usize, Option<usize>) {
        let index = *self.place_of.entry(visit.stance.place()).or_insert(self.places.len());
        if index == self.places.len() {
            let (cells, sources, facts, tries, exit_tries, has_way_on) = Default::default();
            let (stance, best_worth, least_cost) = (visit.stance, f32::MIN, u32::MAX);
            let place = Place { cells, stance, tries, has_way_on, exit_tries, sources, facts, best_worth, least_cost };
            self.places.push(place);
        }
        let Visit { tally, stance, facts, situation, snapshot, .. } = visit;
        let mut seen = self.seen.write().unwrap_or_else(PoisonError::into_inner);
        let (Some((snapshot, bytes)), true) = (snapshot, is_cheaper(&seen, situation, tally.cost)) else {
            return (index, None);
        };
        seen.insert(situation, tally.cost);
        drop(seen);

        let is_earlier = self.note_fewest_changes(&facts);
        let place = &mut self.places[index];
        let fresh_facts =
            facts.list.iter().filter(|it| !self.noise.contains(&it.subject) && place.facts.insert(**it)).count();
        let is_new = is_earlier
            || fresh_facts > 0
            || worth > place.best_worth
            || tally.cost.saturating_add(30) < place.least_cost;
        (place.best_worth, place.least_cost) = (place.best_worth.max(worth), place.least_cost.min(tally.cost));
        let same = place.cells.iter().copied().find(|cell| self.cells[*cell].situation == situation);
        if !is_new && same.is_none() {
            return (index, None);
        }
        let tries = same.map_or(0, |same| self.cells[same].tries);
        let (snapshot, changes, newcomers) = (Some(snapshot), facts.earned().collect(), facts.newcomers);
        let (place, way, tasks) = (index, way(), facts.tasks);
        let cell =
            Cell { place, snapshot, way, tally, stance, worth, newcomers, tasks, changes, tries, situation, bytes };
        let at = same.or_else(|| self.least_useful_of_too_many(index)).unwrap_or(self.cells.len());
        if at == self.cells.len() {
            self.places[index].cells.push(at);
            self.cells.push(cell);
        } else {
            self.drop_snapshot(at);
            self.cells[at] = cell;
        }
        self.bytes += bytes;
        self.fit_memory(at);
        (index, Some(at))
    }

    /// Returns whether some change now holds with fewer others than it ever has.
    fn note_fewest_changes(&mut self, facts: &Facts) -> bool {
        let changes: Vec<Fact> = facts.earned().filter(|fact| self.counts(fact)).collect();
        let (Some(known), mut is_fewer) = (&mut self.fewest_changes, false) else { return false };
        for fact in &changes {
            let fewest = known.entry(*fact).or_insert(usize::MAX);
            is_fewer |= changes.len() < *fewest;
            *fewest = changes.len().min(*fewest);
        }
        is_fewer
    }

    /// Returns the facts that have never held before.
    pub fn note_values(&mut self, facts: &[Fact]) -> Vec<Fact> {
        let mut fresh = Vec::new();
        for fact in facts.iter().filter(|fact| fact.sort != Sort::Timing) {
            let is_driven = matches!(fact.sort, Sort::State | Sort::Loose) && !self.clocks.contains(&fact.subject);
            let values = self.values.entry(fact.subject).or_default();
            if self.noise.contains(&fact.subject) || values.contains(&fact.value) {
                continue;
            }
            values.push(fact.value);
            fresh.push(*fact);
            if values.len() > if is_driven { MOST_VALUES.1 } else { MOST_VALUES.0 } {
                Arc::make_mut(&mut self.noise).insert(fact.subject);
            }
        }
        fresh
    }

    fn least_useful_of_too_many(&self, place: usize) -> Option<usize> {
        let Place { cells, best_worth, .. } = Some(&self.places[place]).filter(|it| it.cells.len() >= MOST_VARIANTS)?;
        let uselessness = |at: &usize| {
            let cell = &self.cells[*at];
            (cell.snapshot.is_none(), cell.worth < *best_worth, cell.tries, cell.tally.cost)
        };
        cells[1..].iter().copied().max_by_key(uselessness)
    }

    fn drop_snapshot(&mut self, at: usize) {
        if self.cells[at].snapshot.take().is_some() {
            self.bytes -= self.cells[at].bytes;
        }
    }

    /// Lets go of the snapshots that have been tried most, a tenth at a time. The start's and the newest stay.
    fn fit_memory(&mut self, newest: usize) {
        if self.bytes > self.memory {
            let mut order: Vec<usize> =
                self.open_cells().map(|(at, _)| at).filter(|at| ![0, newest].contains(at)).collect();
            let is_spare = |at: usize| self.places[self.cells[at].place].cells[0] != at;
            order.sort_by_key(|at| {
                (
                    self.cells[*at].tries + self.places[self.cells[*at].place].tries + u32::from(is_spare(*at)),
                    usize::MAX - at,
                )
            });
            while self.bytes > self.memory / 10 * 9
                && let Some(at) = order.pop()
            {
                self.drop_snapshot(at);
            }
        }
        self.peak_bytes = self.peak_bytes.max(self.bytes);
    }

    pub fn link(&mut self, from: usize, to: usize) {
        if from != to && !self.places[to].sources.contains(&from) {
            self.places[to].sources.push(from);
            if self.places[to].has_way_on {
                self.note_way_on(from);
            }
        }
    }

    /// Marks a place, and every place that leads to it, as having a way on.
    pub fn note_way_on(&mut self, place: usize) {
        let mut waiting = vec![place];
        while let Some(place) = waiting.pop().map(|at| &mut self.places[at]) {
            if !std::mem::replace(&mut place.has_way_on, true) {
                waiting.extend(&place.sources);
            }
        }
    }

    /// The places with a footing from which no way on is known.
    pub fn dead_ends(&self) -> impl Iterator<Item = (usize, &Place)> {
        self.places.iter().enumerate().filter(|(_, it)| !it.has_way_on && it.stance.manner != Manner::Airborne)
    }
}
