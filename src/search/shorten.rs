//! Turns a way that was stumbled on into one that looks meant.
//!
//! Cutting steps out of a route spoils all that follows, since the player is then somewhere else. So the route is
//! traced, and a new search races it with steady steering, skipping whatever the goal turns out not to need.

use super::attempt::{Ending, Job, Outcome, Plan};

use super::findings::Report;
use super::guide::{Guide, Mark};
use super::place::Stance;
use super::question::Rules;
use super::search_loop::{Search, Solution};
use super::workers::Workers;
use crate::diagnostic::Diagnostic;
use crate::id::EntityId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A race may simulate this many times the ticks in which the route has input, and this many more than the route's own.
const EFFORT: (u64, u64) = (9, 3000);
/// A later one may only simulate this many times them.
const LATER_EFFORT: u64 = 6;
/// It goes on for up to this many times as long, while it is well ahead and still getting further.
const OVERTIME: u64 = 5;
/// Another race follows while the last has saved more than this share.
const WORTH_ANOTHER: f32 = 0.12;
const MOST_RACES: usize = 3;
/// In marks.
const NEARLY_THERE: usize = 5;

/// Plays a solution again from the start.
pub fn replay(rules: &Arc<Rules>, solution: &Solution, untouchable: Vec<EntityId>) -> Job {
    let (plan, from) = (Plan::Replay { steps: solution.steps.clone(), untouchable }, rules.root.clone());
    let (tally, noise, seen) = Default::default();
    Job { rules: rules.clone(), from, tally, plan, follows_falls: false, reads_bodies: false, noise, seen }
}

pub struct Shortener<'a> {
    pub rules: &'a Arc<Rules>,
    pub start: Stance,
    /// Those that a script may hear of being touched.
    pub reacting: &'a BTreeSet<EntityId>,
    pub workers: &'a mut dyn Workers,
    pub report: &'a mut Report,
}

impl Shortener<'_> {
    /// The best solution that a replay has confirmed.
    pub fn shorten(&mut self, mut best: Solution) -> Result<Option<Solution>, Diagnostic> {
        let Some(mut trace) = self.confirm(&best) else { return Ok(None) };
        let needless = self.needless(&best, &trace);
        for done in 0..MOST_RACES {
            let Some(guide) = self.guide(&trace, &needless) else { break };
            // The first race gains the most, so only it gets overtime.
            let most_ticks =
                if done == 0 { u64::MAX } else { self.busy_ticks(&best) * (LATER_EFFORT - 1) + best.tally.ticks };
            let race = self.race(guide, &best, most_ticks, 0)?;
            let Some(new) = race.solution.filter(|new| new.tally.cost < best.tally.cost) else { break };
            let Some(new_trace) = self.confirm(&new) else { break };
            let saved = 1.0 - new.tally.cost as f32 / best.tally.cost as f32;
            (best, trace) = (new, new_trace);
            if saved < WORTH_ANOTHER {
                break;
            }
        }
        Ok(Some(best))
    }

    /// Races a way that does not reach the goal, stopping for nothing on it.
    pub fn hasten(&mut self, way: &Solution, most_ticks: u64) -> Result<Option<Search>, Diagnostic> {
        let trace = self.workers.run(replay(self.rules, way, Vec::new()));
        self.report.count(&trace);
        self.guide(&trace, self.reacting).map(|guide| self.race(guide, way, most_ticks, NEARLY_THERE)).transpose()
    }

    /// It ends at the goal, or on matching one of the `last_marks`.
    fn race(&mut self, guide: Guide, old: &Solution, most_ticks: u64, last_marks: usize) -> Result<Search, Diagnostic> {
        let end = guide.marks.len().saturating_sub(last_marks);
        let mut race = Search::new(self.rules.clone(), self.start, Vec::new(), Some((Arc::new(guide), old.tally.cost)));
        let (effort, mut front) = (self.busy_ticks(old) * EFFORT.0 + EFFORT.1 + old.tally.ticks, (0, 0));
        race.run(self.workers, most_ticks.min(effort * OVERTIME), |race| {
            let ticks = race.report.ticks;
            front = if race.front() > front.0 { (race.front(), ticks) } else { front };
            let is_promising = || ticks < front.1 + effort && race.lead() > old.tally.cost as f32 * WORTH_ANOTHER;
            race.solution.is_none() && front.0 < end && (ticks < effort || is_promising())
        })?;
        self.report.ticks += race.report.ticks;
        self.report.time_in_ticks += race.report.time_in_ticks;
        Ok(race)
    }

    fn busy_ticks(&self, solution: &Solution) -> u64 {
        solution.steps.iter().filter(|input| **input != Default::default()).count() as u64 * self.rules.step_ticks
    }

    fn confirm(&mut self, solution: &Solution) -> Option<Outcome> {
        let outcome = self.workers.run(replay(self.rules, solution, Vec::new()));
        self.report.count(&outcome);
        (matches!(outcome.ending, Ending::Reached) && outcome.ticks == solution.tally.ticks).then_some(outcome)
    }

    /// What was met on the way and changed the facts, each with the step that followed.
    fn effects(&self, trace: &Outcome) -> impl Iterator<Item = (EntityId, usize)> {
        let earned = |step: usize| {
            let visit = trace.visits.iter().rfind(|visit| visit.step <= step);
            visit.map(|visit| visit.facts.earned().collect::<Vec<_>>())
        };
        let met = trace
            .met
            .iter()
            .filter(|(id, ..)| self.reacting.contains(id) || self.rules.root.world().get(*id).is_none());
        met.filter(move |(_, step, _)| earned(step - 1) != earned(*step)).map(|(id, step, _)| (*id, *step))
    }

    /// The kinds of thing, such as coins, without whose touch the same steps still reach the goal.
    fn needless(&mut self, solution: &Solution, trace: &Outcome) -> BTreeSet<EntityId> {
        let world = self.rules.root.world();
        let mut kinds: BTreeMap<_, Vec<EntityId>> = BTreeMap::new();
        let kind_of = |id: EntityId| world.get(id).and_then(|it| Some((it.def.script.first()?, &it.def.prefab)));
        let met: BTreeSet<_> = self.effects(trace).filter_map(|(id, _)| kind_of(id)).collect();
        for entity in world.entities().filter(|it| !it.def.is_solid()) {
            if let Some(kind) = kind_of(entity.id).filter(|kind| met.contains(kind)) {
                kinds.entry(kind).or_default().push(entity.id);
            }
        }
        for kind in kinds.values() {
            self.workers.submit(replay(self.rules, solution, kind.clone()));
        }
        let mut needless = BTreeSet::new();
        for kind in kinds.into_values() {
            let outcome = self.workers.collect();
            self.report.count(&outcome);
            if matches!(outcome.ending, Ending::Reached) {
                needless.extend(kind);
            }
        }
        needless
    }

    fn guide(&self, trace: &Outcome, needless: &BTreeSet<EntityId>) -> Option<Guide> {
        let required: BTreeMap<usize, EntityId> =
            self.effects(trace).filter(|(id, _)| !needless.contains(id)).map(|(id, step)| (step, id)).collect();
        let mut marks: Vec<Mark> = (trace.visits.iter())
            .map(|visit| {
                let Stance { spot, player, manner, base, .. } = visit.stance;
                let (input, must_meet) = (trace.steps[visit.step], required.get(&visit.step).copied());
                Mark { spot, player, manner, base, input, must_meet }
            })
            .collect();
        // The goal itself, if the last step met something, and otherwise a little beyond where that step began.
        let (last, end) = (marks.last()?.clone(), trace.visits.last()?.stance);
        let onward = end.velocity * 0.3;
        let spot = super::place::Spot { local: last.spot.local + onward, then: last.spot.then + onward, ..last.spot };
        let met = trace.met.last().filter(|(.., ticks)| *ticks == trace.tally.ticks).map(|(id, ..)| *id);
        marks.push(Mark { spot, must_meet: met, ..last });
        Some(Guide { marks })
    }
}
