//! One search in progress: it plans tries, and takes in what they found.

use super::archive::{Archive, Cell};
use super::attempt::{Ending, Job, Outcome, Plan, Tally, Visit};
use super::checklist::Checklist;
use super::facts::{Fact, Facts, Sort};
use super::findings::{self, Closest, Finding, Kind, Report, route_of};
use super::guide::Guide;
use super::landmarks::Landmark;
use super::place::{Footprint, Stance};
use super::planner::{Choice, LONGEST_WAIT, Planner, least};
use super::question::Rules;
use super::route::{Input, Way};
use super::steering::Aim;
use super::waits::Waits;
use super::wins::Wins;
use super::workers::{MOST_THREADS, Workers};
use crate::diagnostic::Diagnostic;
use crate::digest::Digest;
use crate::id::EntityId;
use crate::random::Random;
use crate::runtime::Snapshot;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

/// How many tries are planned before the first of them has come back. Few, while each builds on the last, and more as
/// the search goes on, for more threads to share.
const AHEAD: (usize, usize) = (4, MOST_THREADS);

const TRIES_TO_ONE_MORE_AHEAD: usize = 64;
/// How long the player first does nothing, in seconds, to see what changes by itself.
const IDLING: f32 = 4.0;
/// In units: one fall is followed from each patch of edge this wide, and one footprint kept for each this wide.
const EDGE_PATCH: f32 = 5.0;
const FOOTPRINT: f32 = 0.7;
/// Each is a different message, at a different line.
const MOST_ERRORS: usize = 20;
/// How many of a race's moments the search goes on from.
const TAKEN_OVER: usize = 8;
/// How many of the nearest things are made for after a long wait or a new change, in case they can now be had.
const FOLLOW_UPS: usize = 3;
/// A subject that takes so many new values in one try is a clock: the first while the player does nothing.
const VALUES_OF_A_CLOCK: (usize, usize) = (3, 8);

/// A way to the goal, or toward it.
#[derive(Clone)]
pub struct Solution {
    pub steps: Arc<[Input]>,
    pub tally: Tally,
}

/// What is remembered of a try while it runs.
#[derive(Clone)]
struct Origin {
    way: Option<Arc<Way>>,
    place: usize,
    worth: f32,
    is_idling: bool,
    /// Whether the player does nothing in it, and whether it is from the checklist.
    is_waiting: bool,
    is_listed: bool,
    /// Whether it drives a count on purpose, which is then no clock however fast it goes.
    is_repeating: bool,
    /// Where the fall that it follows began.
    fell_from: Option<(Stance, u64)>,
}

/// A try that comes before any other: a fall to follow, a ride to take, or what a race has handed on.
struct QueuedTry {
    origin: Origin,
    from: Arc<Snapshot>,
    tally: Tally,
    aim: Aim,
    seconds: f32,
}

impl Origin {
    fn of(cell: &Cell, aim: &Aim) -> Self {
        let (way, place, worth, is_waiting) = (cell.way.clone(), cell.place, cell.worth, aim.is_timed());
        let is_repeating = matches!(aim, Aim::Repeat(_));
        Self { way, place, worth, is_waiting, is_repeating, is_idling: false, is_listed: false, fell_from: None }
    }
}

impl QueuedTry {
    fn from(cell: &Cell, aim: Aim, seconds: f32) -> Option<Self> {
        let tally = Tally { reached: 0, ..cell.tally };
        Some(Self { origin: Origin::of(cell, &aim), from: cell.snapshot.clone()?, tally, aim, seconds })
    }
}

pub struct Search {
    pub rules: Arc<Rules>,
    pub solution: Option<Solution>,
    pub report: Report,
    pub(super) archive: Archive,
    landmarks: Vec<Landmark>,
    rng: Random,
    /// The route that a race follows, and the cost to beat.
    guide: Option<(Arc<Guide>, u32)>,
    running: VecDeque<Origin>,
    tries: usize,
    queue: VecDeque<QueuedTry>,
    waits: Waits,
    checklist: Checklist,
    /// The ticks of its own tries, less those from the checklist, and how many there were when something last turned up.
    explored: (u64, u64),
    pub(super) wins: Wins,
    /// Whether a try has ended in a restart or a load.
    pub has_left: bool,
    /// Where the player starts, or first comes down.
    pub(super) home: Stance,
    edges_fallen_from: FxHashSet<u64>,
    escapes: Vec<Finding>,
    footprints: FxHashSet<u64>,
    places_aside: FxHashSet<u64>,
    unmet: BTreeSet<EntityId>,
}

impl Search {
    pub fn new(rules: Arc<Rules>, start: Stance, landmarks: Vec<Landmark>, guide: Option<(Arc<Guide>, u32)>) -> Self {
        let mut archive = Archive::new(rules.question.memory, rules.question.is_survey && guide.is_none());
        let (tally, facts, snapshot) = (Tally::default(), Facts::default(), Some((rules.root.clone(), 0)));
        archive.add(
            Visit { step: 0, tally, stance: start, facts, situation: 0, progress: None, snapshot },
            0.0,
            || None,
        );
        archive.note_way_on(0);
        let mut search = Self {
            solution: None,
            report: Report::default(),
            rng: Random(rules.question.seed),
            running: VecDeque::new(),
            tries: 0,
            queue: VecDeque::new(),
            waits: Waits::default(),
            checklist: Checklist::default(),
            explored: (0, 0),
            wins: Wins::default(),
            has_left: false,
            home: start,
            edges_fallen_from: FxHashSet::default(),
            escapes: Vec::new(),
            footprints: FxHashSet::default(),
            places_aside: FxHashSet::default(),
            unmet: rules.question.wanted.iter().copied().collect(),
            archive,
            landmarks,
            guide,
            rules,
        };
        search.measure_landmarks(&start);
        search
    }

    pub fn is_answered(&self) -> bool {
        let question = &self.rules.question;
        let has_failed = self.report.findings.iter().any(|finding| matches!(finding.kind, Kind::Error(_)));
        let has_all = self.unmet.is_empty() && (question.goal.is_none() || self.solution.is_some());
        (!question.is_survey || self.guide.is_some()) && (has_all || (has_failed && question.stops_at_error))
    }

    /// Searches until `go_on` says no, or the ticks are spent. It asks after each try.
    pub fn run(
        &mut self,
        workers: &mut dyn Workers,
        ticks: u64,
        mut go_on: impl FnMut(&Self) -> bool,
    ) -> Result<(), Diagnostic> {
        let mut result = Ok(());
        let mut is_over = false;
        loop {
            is_over = is_over || result.is_err() || self.report.ticks >= ticks || !go_on(self);
            let ahead = (AHEAD.0 + self.tries / TRIES_TO_ONE_MORE_AHEAD).min(AHEAD.1);
            // What the first try finds changes how all others are checked.
            let ahead = if self.archive.cells[0].tries <= 1 && self.report.ticks == 0 { 1 } else { ahead };
            while !is_over && self.running.len() < ahead {
                let Some(job) = self.plan() else { break };
                workers.submit(job);
            }
            let Some(origin) = self.running.pop_front() else { return result };
            result = result.and(self.take_in(origin, workers.collect()));
        }
    }

    fn plan(&mut self) -> Option<Job> {
        self.tries += 1;
        if self.guide.is_none() {
            let holes = self.checklist.holes(&self.archive, &self.rules).into_iter();
            self.queue.extend(holes.filter_map(|it| QueuedTry::from(&self.archive.cells[it.cell], it.aim, it.seconds)));
        }
        if let Some(QueuedTry { origin, from, tally, aim, seconds }) = self.queue.pop_front() {
            let is_fall = origin.fell_from.is_some() || matches!(aim, Aim::Drop(_));
            self.running.push_back(origin);
            return Some(self.job(from, tally, aim, seconds, is_fall));
        }
        let is_idling = self.tries == 1 && self.guide.is_none();
        // The last of a survey goes to the dead ends.
        let exit_tries = match self.report.ticks * 10 / self.rules.question.ticks.max(1) {
            _ if !self.rules.question.is_survey => 0.0,
            0..6 => 0.25,
            6..8 => 0.7,
            _ => 1.0,
        };
        let seeks_exit = self.rng.chance(exit_tries);
        let listed = match self.guide {
            None if !is_idling => self.checklist.next(&self.archive, &self.landmarks, &self.rules, self.report.ticks),
            _ => None,
        };
        let is_listed = listed.is_some();
        let mut planner =
            Planner { archive: &self.archive, landmarks: &mut self.landmarks, rules: &self.rules, rng: &mut self.rng };
        let (dead_end, Choice { cell, aim, seconds }) = match &self.guide {
            Some((guide, to_beat)) => (None, planner.race(guide, *to_beat)?),
            None if is_idling => (None, Choice { cell: 0, aim: Aim::Wait, seconds: IDLING }),
            None if let Some(choice) = listed => (None, choice),
            None => match seeks_exit.then(|| planner.find_exit()).flatten() {
                Some((place, choice)) => (Some(place), choice),
                None => (None, planner.explore(self.checklist.has_stalled())),
            },
        };
        let cell = &mut self.archive.cells[cell];
        cell.tries += 1;
        self.archive.places[cell.place].tries += 1;
        if let Some(dead_end) = dead_end {
            self.archive.places[dead_end].exit_tries += 1;
        }
        self.running.push_back(Origin { is_idling, is_listed, ..Origin::of(cell, &aim) });
        let (snapshot, tally) = (cell.snapshot.clone()?, cell.tally);
        // The way out of a trap may be to fall and be put back.
        let follows_falls = dead_end.is_some() || self.rng.chance(0.03);
        Some(self.job(snapshot, tally, aim, seconds, follows_falls))
    }

    pub(super) fn job(
        &mut self,
        from: Arc<Snapshot>,
        tally: Tally,
        aim: Aim,
        seconds: f32,
        follows_falls: bool,
    ) -> Job {
        let (plan, archive) = (Plan::Steer { aim, seed: self.rng.word(), seconds }, &self.archive);
        let (noise, seen) = (archive.noise.clone(), archive.seen.clone());
        let reads_bodies = self.checklist.has_stalled();
        Job { rules: self.rules.clone(), from, tally, plan, follows_falls, reads_bodies, noise, seen }
    }

    fn take_in(&mut self, origin: Origin, outcome: Outcome) -> Result<(), Diagnostic> {
        self.report.count(&outcome);
        if !origin.is_listed && self.guide.is_none() {
            self.explored.0 += outcome.ticks;
            self.checklist.count(outcome.ticks, &self.rules);
        }
        let (fresh, mut newest) = (self.note_values(&outcome.visits, &origin), None);
        let Outcome { steps, visits, footprints, met, closest, last_footing, rim, at_goal, tally, ending, .. } =
            outcome;
        let steps: Arc<[Input]> = steps.into();
        let way = |length| Arc::new(Way { before: origin.way.clone(), steps: steps.clone(), length });
        let (mut place, mut worths) = (origin.place, vec![(0, origin.worth)]);
        if self.rules.question.is_survey && matches!(ending, Ending::Reached | Ending::Left) {
            self.wins.add(visits.iter().map(|visit| visit.facts.earned().collect()));
        }
        if let Some(facts) = at_goal {
            self.wins.add_at_goal(facts.earned().collect());
        }
        for visit in visits {
            let (step, stance, places) = (visit.step, visit.stance, self.archive.places.len());
            let worth = if self.guide.is_some() { visit.tally.reached as f32 } else { self.archive.worth(&visit) };
            let (next, cell) = self.archive.add(visit, worth, || Some(way(step)));
            self.archive.link(std::mem::replace(&mut place, next), next);
            worths.push((step, worth));
            if let Some(cell) = cell {
                newest = Some(cell);
                self.measure_landmarks(&stance);
                self.consider_waiting(cell);
                self.note_newcomers(cell);
            }
            if self.places_aside.insert(stance.place_aside()) && next == places {
                self.note_novelty();
            }
            // A player who starts in the air cannot get back there, so the start is where they first come down.
            if origin.is_idling && worths.len() == 2 {
                self.archive.note_way_on(next);
                self.home = stance;
            }
        }
        for &(id, step, ticks) in &met {
            self.unmet.remove(&id);
            let soonest = self.report.met.entry(id).or_insert(ticks);
            *soonest = ticks.min(*soonest);
            let (_, worth) = worths.iter().find(|(at, _)| *at >= step).unwrap_or(&worths[worths.len() - 1]);
            self.note_meeting(id, *worth, newest);
        }
        if let Some(cell) = newest
            && self.guide.is_none()
        {
            self.follow_up(cell, &fresh, met.iter().map(|(id, ..)| *id));
        }
        self.note_footprints(footprints);
        if let Some((distance, position, step, ticks)) = closest
            && self.report.closest.as_ref().is_none_or(|known| distance < known.distance - 0.01)
        {
            self.report.closest =
                Some(Closest { distance, position, route: route_of(&self.rules, Some(&way(step)), ticks) });
        }

        let (whole, here) = (way(steps.len()), last_footing.unwrap_or(self.archive.places[place].stance));
        let (rules, edge) = (self.rules.clone(), Stance { spot: rim.unwrap_or(here.spot), ..here });
        let finding = |kind, spot, ticks| Finding { kind, spot, route: route_of(&rules, Some(&whole), ticks) };
        match ending {
            Ending::Spent => {}
            Ending::Left => {
                self.archive.note_way_on(place);
                self.has_left = true;
            }
            Ending::Reached => {
                self.archive.note_way_on(place);
                if self.solution.as_ref().is_none_or(|known| tally.cost < known.tally.cost) {
                    self.solution = Some(Solution { steps: whole.steps().into(), tally });
                }
            }
            Ending::Falling(snapshot) if self.is_new_edge(&edge) => {
                let fell_from = Some((edge, tally.ticks));
                let origin = Origin { way: Some(whole), place, is_idling: false, fell_from, ..origin.clone() };
                self.queue.push_back(QueuedTry { origin, from: snapshot, tally, aim: Aim::Wait, seconds: 0.0 });
            }
            Ending::Falling(_) => {}
            // Nothing shows for it, but a script may be looking at the time.
            Ending::Waited(from) if fresh.is_empty() => {
                let origin = Origin { way: Some(whole), place, is_waiting: false, ..origin.clone() };
                for aim in self.nearest_aims(&here, |it| it.reacts || it.is_asked_for) {
                    self.queue.push_back(QueuedTry {
                        origin: origin.clone(),
                        from: from.clone(),
                        tally,
                        aim,
                        seconds: 1.5,
                    });
                }
            }
            Ending::Waited(_) => {}
            Ending::Lost(ticks_aloft) => {
                // Enough of the fall to see it, and not all that was followed.
                let (from, ticks) = origin
                    .fell_from
                    .unwrap_or((edge, tally.ticks.saturating_sub(ticks_aloft) + self.rules.tick_rate * 3));
                let escape = finding(Kind::Escape, from.spot, ticks + self.rules.tick_rate);
                if self.rules.question.is_survey && (origin.fell_from.is_some() || self.is_new_edge(&edge)) {
                    self.escapes.push(escape);
                }
            }
            Ending::ScriptError(error) => {
                let is_same = |it: &Finding| matches!(&it.kind, Kind::Error(known) if (&known.message, &known.span) == (&error.message, &error.span));
                if self.report.findings.len() < MOST_ERRORS && !self.report.findings.iter().any(is_same) {
                    self.report.findings.push(finding(Kind::Error(error), here.spot, tally.ticks));
                }
            }
            Ending::BadQuestion(error) => return Err(error),
        }
        Ok(())
    }

    fn nearest_aims(&self, from: &Stance, counts: fn(&Landmark) -> bool) -> Vec<Aim> {
        let mut things: Vec<_> = self.landmarks.iter().filter(|it| it.has_appeared && counts(it)).collect();
        things.sort_by(|a, b| a.distance(from.position).total_cmp(&b.distance(from.position)));
        things.into_iter().take(FOLLOW_UPS).map(|it| Aim::Entity(it.id)).collect()
    }

    /// A new change shows in one cell among thousands, so what it may have made possible is tried at once.
    fn follow_up(&mut self, cell: usize, fresh: &[Fact], met: impl DoubleEndedIterator<Item = EntityId>) {
        let cell = &self.archive.cells[cell];
        let is_count = |fact: &Fact| fact.sort == Sort::State && self.archive.value_count(fact.subject) > 1;
        let reacts = |id: &EntityId| self.landmarks.iter().any(|it| it.id == *id && it.reacts);
        if !fresh.is_empty() && fresh.iter().all(is_count) {
            let again = met.rev().find(reacts).and_then(|id| QueuedTry::from(cell, Aim::Repeat(id), 4.0));
            self.queue.extend(again);
        }
        let may_open = |fact: &Fact| fact.sort == Sort::Physical || (self.checklist.has_stalled() && !is_count(fact));
        if fresh.iter().any(may_open) {
            let aims = self.nearest_aims(&cell.stance, |it| it.met_at.is_none() && (it.reacts || it.is_asked_for));
            self.queue.extend(aims.into_iter().filter_map(|aim| QueuedTry::from(cell, aim, 1.5)));
        }
    }

    /// Returns the player's achievements that have never held before. Any such fact is as new as new ground.
    fn note_values(&mut self, visits: &[Visit], origin: &Origin) -> Vec<Fact> {
        if origin.is_idling {
            let subjects = visits.iter().flat_map(|visit| &visit.facts.list).map(|fact| fact.subject);
            self.archive.automatic.extend(subjects);
        }
        let mut fresh: BTreeMap<u64, (Fact, usize)> = BTreeMap::new();
        for fact in visits.iter().flat_map(|visit| self.archive.note_values(&visit.facts.list)) {
            fresh.entry(fact.subject).or_insert((fact, 0)).1 += 1;
        }
        let mut earned = Vec::new();
        for (fact, count) in fresh.into_values() {
            if !origin.is_repeating
                && count >= if origin.is_waiting { VALUES_OF_A_CLOCK.0 } else { VALUES_OF_A_CLOCK.1 }
            {
                self.archive.clocks.insert(fact.subject);
            }
            if self.archive.counts(&fact) && !self.archive.clocks.contains(&fact.subject) {
                self.note_novelty();
                earned.extend(fact.sort.is_earned().then_some(fact));
            }
        }
        if !earned.is_empty() {
            self.checklist.note_progress();
        }
        earned
    }

    fn note_novelty(&mut self) {
        (self.report.last_new_ground, self.explored.1) = (self.report.ticks, self.explored.0);
    }

    /// Whether something new has turned up in the last fifth of the search.
    pub fn is_still_finding(&self) -> bool {
        self.explored.1 >= self.explored.0 / 10 * 8
    }

    /// Whether it has looked long enough for finding nothing to mean something.
    pub fn is_exhausted(&self) -> bool {
        !self.is_still_finding() && self.checklist.is_done()
    }

    fn consider_waiting(&mut self, cell: usize) {
        let cell = &self.archive.cells[cell];
        if self.guide.is_none() {
            let waits = [self.waits.for_a_ride(cell, self.rules.root.world()), self.waits.for_timers(cell)];
            self.queue.extend(waits.into_iter().filter_map(|seconds| QueuedTry::from(cell, Aim::Wait, seconds?)));
            let for_switches = self.waits.for_switches(cell, &self.rules.baseline.switches);
            self.queue.extend(for_switches.and_then(|seconds| QueuedTry::from(cell, Aim::Outwait, seconds)));
            self.queue.extend(self.waits.for_a_task(cell).and_then(|aim| QueuedTry::from(cell, aim, LONGEST_WAIT)));
        }
    }

    fn note_newcomers(&mut self, cell: usize) {
        let cell @ Cell { snapshot, newcomers, .. } = &self.archive.cells[cell];
        for landmark in self.landmarks.iter_mut().filter(|it| !it.has_appeared) {
            landmark.has_appeared = cell.has(landmark.id);
        }
        let spawned = newcomers.iter().filter(|id| self.rules.root.world().get(**id).is_none());
        let spawned = spawned.filter_map(|id| snapshot.as_ref()?.world().get(*id));
        self.report.spawned_tags.extend(spawned.flat_map(|entity| &entity.def.tags).cloned());
    }

    fn is_new_edge(&mut self, from: &Stance) -> bool {
        self.edges_fallen_from.insert(
            Digest::default().id(from.base).vector((from.spot.local / (EDGE_PATCH * self.rules.unit)).floor()).finish(),
        )
    }

    fn measure_landmarks(&mut self, stance: &Stance) {
        for landmark in self.landmarks.iter_mut().filter(|landmark| landmark.met_at.is_none()) {
            landmark.nearest = landmark.nearest.min(landmark.distance(stance.position));
        }
    }

    /// `cell` is the newest of the try that met it.
    fn note_meeting(&mut self, id: EntityId, worth: f32, cell: Option<usize>) {
        let Ok(at) = self.landmarks.binary_search_by_key(&id, |landmark| landmark.id) else { return };
        let landmark = &mut self.landmarks[at];
        if landmark.met_at.is_none() {
            self.checklist.note_progress();
            // What does no harm after all that has been done may do some to a player who comes straight to it.
            if self.rules.question.is_survey && landmark.reacts && worth > 1.0 {
                let score = |it: &Cell| landmark.distance(it.stance.position) / self.rules.unit + it.worth * 20.0;
                let bare = least(self.archive.open_cells(), score).map(|at| &self.archive.cells[at]);
                self.queue.extend(bare.and_then(|cell| QueuedTry::from(cell, Aim::Entity(id), 1.5)));
            }
        }
        if landmark.met_at.is_none_or(|known| worth > known) {
            // What vanishes when it is met is still there, and as promising as ever, on every other way.
            (landmark.met_at, landmark.misses) = (Some(worth), 0);
            if let Some(cell) = cell
                && landmark.hears_actions
            {
                let uses = self.rules.buttons.for_using().map(|button| Aim::Stay(id, button));
                self.queue.extend(uses.filter_map(|aim| QueuedTry::from(&self.archive.cells[cell], aim, 2.5)));
            }
            landmark.meetings += u32::from(self.archive.open_cells().last().is_none_or(|(_, cell)| cell.has(id)));
        }
    }

    fn note_footprints(&mut self, footprints: Vec<Footprint>) {
        let key = |it: &Footprint| {
            let size = if it.spot.on.is_some() { FOOTPRINT } else { FOOTPRINT * 3.0 } * self.rules.unit;
            Digest::default().id(it.spot.on).vector((it.spot.local / size).floor()).vector(it.normal.round()).finish()
        };
        self.report.ground.extend(footprints.into_iter().filter(|it| self.footprints.insert(key(it))));
    }

    /// The report as it now stands, without its ground and its route.
    pub fn conclusions(&self) -> Report {
        let (archive, rules, report) = (&self.archive, &*self.rules, &self.report);
        let nearest = |id: &EntityId| {
            let landmark = &self.landmarks[self.landmarks.binary_search_by_key(id, |it| it.id).ok()?];
            let distances = archive.cells.iter().map(|cell| (cell, landmark.distance(cell.stance.position)));
            let (cell, distance) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
            Some((*id, route_of(rules, cell.way.as_deref(), cell.tally.ticks), distance))
        };
        let (traps, undecided) = if rules.question.is_survey {
            findings::traps(archive, rules, self.is_still_finding())
        } else {
            (Vec::new(), 0)
        };
        Report {
            route: None,
            ground: Vec::new(),
            unreached: self.unmet.iter().filter_map(nearest).collect(),
            findings: [report.findings.clone(), traps, findings::distinct_escapes(&self.escapes, rules.unit)].concat(),
            closest: report.closest.clone(),
            spawned_tags: report.spawned_tags.clone(),
            met: report.met.clone(),
            places: archive.places.len(),
            is_still_finding: self.is_still_finding(),
            has_made_slow_tries: self.checklist.is_done(),
            undecided: report.undecided + undecided,
            bytes: archive.peak_bytes,
            ..*report
        }
    }

    /// The most, in ticks, that a race is ahead of its guide.
    pub fn lead(&self) -> f32 {
        let gain = |it: &Cell| (it.tally.reached as u64 * self.rules.step_ticks).saturating_sub(it.tally.ticks);
        self.archive.cells.iter().map(gain).max().unwrap_or(0) as f32
    }

    /// The furthest mark that a race has matched.
    pub fn front(&self) -> usize {
        self.archive.cells.iter().map(|cell| cell.tally.reached).max().unwrap_or(0)
    }

    /// The way to where the search is held up: beside one of the nearest things not yet met, which take turns.
    pub fn frontier(&self, turn: usize) -> Option<Solution> {
        let mut unmet: Vec<_> =
            self.landmarks.iter().filter(|it| it.is_awaited() && (it.reacts || it.is_asked_for)).collect();
        unmet.sort_by(|a, b| b.is_asked_for.cmp(&a.is_asked_for).then(a.nearest.total_cmp(&b.nearest)));
        let landmark = unmet.get(turn % unmet.len().max(1))?;
        let score = |it: &Cell| landmark.distance(it.stance.position) / self.rules.unit + it.tally.cost as f32 * 0.002;
        let cell = self.archive.cells.iter().min_by(|a, b| score(a).total_cmp(&score(b)))?;
        Some(Solution { steps: cell.way.as_ref()?.steps().into(), tally: cell.tally })
    }

    /// Goes on from the furthest that a race has got.
    pub fn take_over(&mut self, race: &Self) {
        self.solution = self.solution.take().or_else(|| race.solution.clone());
        let mut cells: Vec<&Cell> = race.archive.open_cells().map(|(_, cell)| cell).collect();
        cells.sort_by_key(|cell| (usize::MAX - cell.tally.reached, cell.tally.cost));
        for cell in cells.into_iter().take(TAKEN_OVER) {
            let place = self.archive.place_at(&cell.stance).unwrap_or(0);
            let Some(due) = QueuedTry::from(cell, Aim::Along(cell.stance.velocity), 0.5) else { continue };
            self.queue.push_back(QueuedTry { origin: Origin { place, worth: 0.0, ..due.origin }, ..due });
        }
    }

    /// The most that its snapshots have taken.
    pub fn peak_bytes(&self) -> usize {
        self.archive.peak_bytes
    }

    pub fn tries(&self) -> usize {
        self.tries
    }

    pub fn places(&self) -> usize {
        self.archive.places.len()
    }
}

impl Report {
    pub(super) fn count(&mut self, outcome: &Outcome) {
        self.ticks += outcome.ticks;
        self.time_in_ticks += outcome.time_in_ticks;
    }
}
