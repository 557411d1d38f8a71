//! One try: from a snapshot, a few seconds of play.

use super::facts::{Facts, Noise, Reader};
use super::flight::{Limits, is_hopeless};
use super::place::{Footprint, Manner, Spot, Stance, contacts};
use super::question::{Condition, Oracle, Rules, is_asking, is_held};
use super::route::Input;
use super::steering::{Aim, Controller, steer_in_fall};
use super::switches::{LONGEST_TIME, for_the_player};
use crate::diagnostic::Diagnostic;
use crate::digest::Digest;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::{self, Value};
use crate::physics::Object;
use crate::runtime::{Runtime, Snapshot};
use crate::script::Output;
use crate::world::EventKind;
use rustc_hash::FxHashMap;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

/// What a change of the stick, and of a button, counts for against a route, in ticks.
const STICK_COST: u32 = 1;
const PRESS_COST: u32 = 4;
/// The most that a try goes on while it is getting nearer, in seconds.
const LONGEST_PURSUIT: f32 = 12.0;
/// The longest that a try spends in one run of menus, in seconds.
const LONGEST_TALK: f32 = 10.0;
/// The longest that a try waits to be given control back, in seconds.
const LONGEST_SCENE: f32 = 30.0;
/// A try ends when control is taken from it more often than this, as by a sign that it keeps reading.
const MOST_SCENES: usize = 4;
/// How near is `Condition::Near`, in places.
const NEAR: f32 = 0.75;

/// The least cost at which each situation has been reached. It only ever falls, so a try that reads it early may keep a
/// snapshot that is then thrown away, but never lacks one that is wanted.
pub type Seen = Arc<RwLock<FxHashMap<u64, u32>>>;

pub enum Plan {
    Steer {
        aim: Aim,
        seed: u64,
        seconds: f32,
    },
    /// These steps, and no more. Every step is reported.
    Replay {
        steps: Arc<[Input]>,
        untouchable: Vec<EntityId>,
    },
}

/// Where a try starts, or has got to.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Since the search's root.
    pub ticks: u64,
    /// The ticks, and a little for each change of input.
    pub cost: u32,
    pub held: Option<Input>,
    /// The furthest mark of a guide that has been matched.
    pub reached: usize,
}

pub struct Job {
    pub rules: Arc<Rules>,
    pub from: Arc<Snapshot>,
    pub tally: Tally,
    pub plan: Plan,
    /// Whether to see a hopeless fall through.
    pub follows_falls: bool,
    /// Whether the places of loose bodies are facts.
    pub reads_bodies: bool,
    pub noise: Noise,
    pub seen: Seen,
}

pub struct Visit {
    /// How many steps led here.
    pub step: usize,
    pub tally: Tally,
    pub stance: Stance,
    pub facts: Facts,
    /// A hash of the place and the facts.
    pub situation: u64,
    pub progress: Option<f64>,
    /// With the bytes that it adds. `None` if the situation has been reached as cheaply before.
    pub snapshot: Option<(Arc<Snapshot>, usize)>,
}

#[derive(Default)]
pub enum Ending {
    #[default]
    Spent,
    Reached,
    /// The level restarted, or another was loaded.
    Left,
    /// The player is falling, with nothing in sight to land on.
    Falling(Arc<Snapshot>),
    /// The player fell for so many ticks, and nothing brought them back.
    Lost(u64),
    /// A long wait is over.
    Waited(Arc<Snapshot>),
    ScriptError(Diagnostic),
    /// One of the oracle's functions failed.
    BadQuestion(Diagnostic),
}

#[derive(Default)]
pub struct Outcome {
    pub steps: Vec<Input>,
    pub visits: Vec<Visit>,
    pub footprints: Vec<Footprint>,
    /// Each first meeting, and each later start of a touch, with the steps and the ticks since the root by then.
    pub met: Vec<(EntityId, usize, u64)>,
    /// The nearest that the player came to the goal, where, and after how many steps, and ticks since the root.
    pub closest: Option<(f32, Vec3, usize, u64)>,
    /// Where the player last had a footing.
    pub last_footing: Option<Stance>,
    /// In a survey: where a flight from there was last above that ground, at the height of standing on it.
    pub rim: Option<Spot>,
    /// In a survey: the facts as the goal was reached.
    pub at_goal: Option<Facts>,
    pub tally: Tally,
    pub ticks: u64,
    pub time_in_ticks: Duration,
    pub ending: Ending,
}

struct Attempt<'a> {
    job: &'a Job,
    runtime: &'a mut Runtime,
    oracle: Option<&'a dyn Oracle>,
    reader: &'a mut Reader,
    outcome: Outcome,
    /// What the player has met in the last step.
    met: Vec<EntityId>,
    /// Whether the player has landed in it, if only to jump again.
    has_landed: bool,
}

pub fn run(job: &Job, runtime: &mut Runtime, oracle: Option<&dyn Oracle>, reader: &mut Reader) -> Outcome {
    runtime.branch_from(&job.from);
    let outcome = Outcome { tally: job.tally, ..Outcome::default() };
    let mut attempt = Attempt { job, runtime, oracle, reader, outcome, met: Vec::new(), has_landed: false };
    let ended = match &job.plan {
        Plan::Steer { aim, seed, seconds } => attempt.steer(aim, *seed, *seconds),
        Plan::Replay { steps, untouchable } => attempt.replay(steps, untouchable),
    };
    if let (Err(Ending::Reached), true, Some(stance)) = (&ended, job.rules.question.is_survey, attempt.stance()) {
        attempt.outcome.at_goal = Some(attempt.facts(&stance));
    }
    Outcome { ending: ended.err().unwrap_or(Ending::Spent), ..attempt.outcome }
}

impl Attempt<'_> {
    fn stance(&self) -> Option<Stance> {
        Stance::of(&self.runtime.world(), self.job.rules.unit)
    }

    fn facts(&mut self, stance: &Stance) -> Facts {
        let Job { rules, noise, reads_bodies, .. } = self.job;
        self.reader.read(self.runtime, &rules.root, &rules.baseline, stance, noise, *reads_bodies)
    }

    fn replay(&mut self, steps: &[Input], untouchable: &[EntityId]) -> Result<(), Ending> {
        for id in untouchable {
            self.runtime.suppose(*id, &["collide", "actors"], &Value::Bool(false));
        }
        for input in steps {
            if let Some(stance) = self.stance() {
                self.visit(&stance, true)?;
            }
            self.step(*input)?;
        }
        Ok(())
    }

    fn steer(&mut self, aim: &Aim, seed: u64, seconds: f32) -> Result<(), Ending> {
        let (rules, tally) = (&*self.job.rules, self.job.tally);
        let mut controller = Controller::new(aim.clone(), seed, rules, tally.held.unwrap_or_default(), tally.reached);
        let slowness = if aim.is_timed() { 1.0 } else { rules.slowness };
        let (mut last_step, mut least_distance) =
            (rules.steps(seconds * slowness) + controller.steps_to_hold(), f32::MAX);
        let (mut now, mut steps_aloft) = (self.stance(), 0usize);
        let Some(mut limits) = now.map(|stance| Limits::at_take_off(rules, &stance)) else { return Ok(()) };
        self.outcome.last_footing = now.filter(|stance| stance.manner != Manner::Airborne);
        let mut was_held = tally.ticks > 0 && is_held(&self.runtime.world());
        let mut scenes = 0;
        for step in 1.. {
            if scenes > MOST_SCENES || !self.answer_the_game(&mut controller)? {
                break;
            }
            if !was_held && is_held(&self.runtime.world()) {
                if !self.sit_through_scene(&mut controller, seconds.max(LONGEST_SCENE))? {
                    break;
                }
                (now, steps_aloft) = (self.stance(), 0);
            }
            let (world, reached) = (self.runtime.world(), self.outcome.tally.reached);
            let input = now.map(|stance| match steps_aloft.checked_sub(limits.flight) {
                Some(late) => steer_in_fall(&world, &stance, late as f32 / (limits.fall - limits.flight) as f32),
                None => controller.decide(&world, &stance, &rules.buttons, reached),
            });
            drop(world);
            was_held = is_held(&self.runtime.world());
            self.step(input.unwrap_or_default())?;
            now = self.stance();
            if !was_held && is_held(&self.runtime.world()) {
                scenes += 1;
                continue;
            }
            steps_aloft = match now {
                Some(stance) if stance.manner != Manner::Airborne => 0,
                Some(_) if self.has_landed => 1,
                _ => steps_aloft + 1,
            };
            // A player who has died may yet be replaced.
            let Some(stance) = now else { if steps_aloft > limits.hang { return Ok(()) } else { continue } };
            if let Aim::Race(guide, _) = aim {
                self.outcome.tally.reached = guide.advance(&self.runtime.world(), &stance, &self.met, reached);
            }
            self.note_closeness(&stance);
            if steps_aloft == 1 {
                limits = Limits::at_take_off(rules, &stance);
            }
            if steps_aloft > 0 {
                self.note_rim(&stance);
                self.check_flight(&stance, steps_aloft, limits)?;
                continue;
            }
            if !rules.bounds.contains_local_point(stance.position) && stance.base.is_none() {
                return Ok(());
            }
            (self.outcome.last_footing, self.outcome.rim) = (Some(stance), None);
            self.visit(&stance, false)?;
            let (distance, is_waiting) =
                controller.progress(&self.runtime.world(), &stance, self.outcome.tally.reached);
            let is_nearer =
                distance.is_some_and(|distance| distance < least_distance - 0.2 * stance.abilities.size / slowness);
            if is_nearer {
                least_distance = distance.unwrap_or(least_distance);
            }
            let longest = LONGEST_PURSUIT * slowness + if controller.is_at_switch { LONGEST_TIME } else { 0.0 };
            if (is_nearer || (is_waiting && distance.is_some())) && step < rules.steps(longest) {
                last_step = last_step.max(step + rules.steps(0.6 * slowness));
            }
            let is_done = match aim {
                Aim::Entity(id) => {
                    self.outcome.met.iter().any(|(met, ..)| met == id) && !self.outcome.visits.is_empty()
                }
                Aim::Outlast(task) => !self.runtime.scripts.is_running(*task),
                Aim::Shove { onto, .. } => self.runtime.world().switches.state(*onto).is_met,
                _ => false,
            };
            if step >= last_step || controller.is_stuck() || is_done {
                break;
            }
        }
        match aim {
            Aim::Outwait | Aim::Outlast(_) => Err(Ending::Waited(Arc::new(self.runtime.snapshot()))),
            _ => Ok(()),
        }
    }

    /// Works through any menu or pause. Returns whether play goes on.
    fn answer_the_game(&mut self, controller: &mut Controller) -> Result<bool, Ending> {
        let rules = &*self.job.rules;
        for step in 0..rules.steps(LONGEST_TALK) {
            if !is_asking(&self.runtime.world()) {
                let is_free = step > 0 && !is_held(&self.runtime.world());
                if let Some(stance) = self.stance().filter(|it| is_free && it.manner != Manner::Airborne) {
                    self.visit(&stance, false)?;
                }
                return Ok(true);
            }
            let input = controller.answer(&self.runtime.world(), &rules.buttons);
            self.step(input)?;
        }
        Ok(false)
    }

    /// Waits until the player has control again, and returns whether that came. If not, a script may be steering by the
    /// stick, so the moment at which control was lost is kept to try from.
    fn sit_through_scene(&mut self, controller: &mut Controller, seconds: f32) -> Result<bool, Ending> {
        let (rules, visits) = (&*self.job.rules, self.outcome.visits.len());
        self.stance().map_or(Ok(()), |stance| self.visit(&stance, false))?;
        let waited = (0..rules.steps(seconds)).find_map(|_| {
            let input = controller.answer_or_watch(&self.runtime.world(), &rules.buttons);
            Some(self.step(input)).filter(|stepped| stepped.is_err() || !is_held(&self.runtime.world()))
        });
        let Some(stepped) = waited else { return Ok(false) };
        self.outcome.visits.truncate(visits);
        stepped.map(|()| true)
    }

    /// Ends a try whose player is in the air with no hope, or has been for too long.
    fn check_flight(&mut self, stance: &Stance, steps_aloft: usize, limits: Limits) -> Result<(), Ending> {
        let rules = &*self.job.rules;
        if self.job.follows_falls {
            return if steps_aloft > limits.fall {
                Err(Ending::Lost(steps_aloft as u64 * rules.step_ticks))
            } else {
                Ok(())
            };
        }
        let is_hopeless =
            steps_aloft > 4 && is_hopeless(&self.runtime.world(), rules, stance, self.outcome.last_footing);
        if is_hopeless || steps_aloft >= limits.flight {
            let snapshot = rules.question.is_survey.then(|| Arc::new(self.runtime.snapshot()));
            return Err(snapshot.map_or(Ending::Spent, Ending::Falling));
        }
        let is_hanging = steps_aloft > limits.hang && steps_aloft.is_multiple_of(rules.steps(1.0));
        if is_hanging && rules.bounds.contains_local_point(stance.position) {
            self.visit(stance, false)
        } else {
            Ok(())
        }
    }

    fn note_rim(&mut self, stance: &Stance) {
        let (true, Some(footing)) = (self.job.rules.question.is_survey, self.outcome.last_footing) else { return };
        let (world, depth) = (self.runtime.world(), (stance.position - footing.position).dot(stance.up) + stance.cell);
        let is_that_ground = |object: &Object| Some(object.id) == footing.base;
        if depth > 0.0
            && let Some((hit, _)) = world.physics.raycast(stance.position, -stance.up, depth, is_that_ground)
        {
            self.outcome.rim = Some(Spot::new(&world, footing.spot.on, hit.point + stance.up * stance.height));
        }
    }

    fn note_closeness(&mut self, stance: &Stance) {
        let world = self.runtime.world();
        let parts = self.job.rules.goal_parts.iter().filter_map(|part| world.physics.get(*part));
        let away = |part: &Object| part.position().distance_squared(stance.position);
        let Some(goal) = parts.min_by(|a, b| away(a).total_cmp(&away(b))) else { return };
        let local = goal.pose.inverse_transform_point(stance.position);
        let distance = goal.geometry.as_ref().map_or(local.length(), |it| it.nearest(local, &mut 0).distance.abs());
        if self.outcome.closest.is_none_or(|(known, ..)| distance < known) {
            self.outcome.closest =
                Some((distance, stance.position, self.outcome.steps.len(), self.outcome.tally.ticks));
        }
    }

    fn step(&mut self, input: Input) -> Result<(), Ending> {
        let (rules, tally) = (&*self.job.rules, &mut self.outcome.tally);
        let before = tally.held.replace(input);
        for entry in input.entries(before, &rules.actions) {
            self.runtime.submit(entry).ok();
        }
        let before = before.unwrap_or_default();
        tally.cost += STICK_COST * u32::from(before.direction != input.direction)
            + PRESS_COST * (input.buttons & !before.buttons).count_ones();
        self.outcome.steps.push(input);
        self.met.clear();
        self.has_landed = false;
        (0..rules.step_ticks).try_for_each(|_| self.tick())
    }

    fn tick(&mut self) -> Result<(), Ending> {
        let player = self.runtime.world().player();
        let started = Instant::now();
        self.runtime.tick();
        let outcome = &mut self.outcome;
        outcome.time_in_ticks += started.elapsed();
        (outcome.ticks, outcome.tally.ticks, outcome.tally.cost) =
            (outcome.ticks + 1, outcome.tally.ticks + 1, outcome.tally.cost + 1);
        for output in self.runtime.take_output() {
            if let Output::Error(error) = output {
                return Err(Ending::ScriptError(error));
            }
        }
        let has_left = self.runtime.world().tick == 0;
        if let Some(player) = player {
            self.note_meetings(player);
        }

        let question = &self.job.rules.question;
        let holds =
            |condition, ask: fn(&dyn Oracle, &Runtime) -> Result<bool, Diagnostic>| match (condition, self.oracle) {
                (Some(Condition::Meets(id)), _) => Ok(self.met.contains(&id)),
                // What it asks about may be gone with the level.
                (Some(Condition::Asked), Some(oracle)) => ask(oracle, self.runtime)
                    .or_else(|error| if has_left { Ok(false) } else { Err(Ending::BadQuestion(error)) }),
                _ => Ok(false),
            };
        if holds(question.avoid, |oracle, runtime| oracle.is_avoided(runtime))? {
            self.outcome.met.retain(|(.., ticks)| *ticks < self.outcome.tally.ticks);
            return Err(Ending::Spent);
        }
        if holds(question.goal, |oracle, runtime| oracle.is_goal(runtime))? {
            return Err(Ending::Reached);
        }
        match self.runtime.world().has_quit() {
            true => Err(Ending::Spent),
            false if has_left => Err(Ending::Left),
            false => Ok(()),
        }
    }

    /// A switch is only met once it has been worked, unless the question names it.
    fn note_meetings(&mut self, player: EntityId) {
        let (world, events, rules) = (self.runtime.world(), &self.runtime.events, &self.job.rules);
        self.has_landed |= events.iter().any(|it| it.kind == EventKind::Landed && it.target == player);
        let switch = |id: EntityId| for_the_player(&world, id).filter(|_| !rules.names(id));
        let is_worked = |id: EntityId| world.switches.state(id).is_met;
        let touched = contacts(&world, events, player).filter(|(id, _)| switch(*id).is_none() || is_worked(*id));
        let is_pressed = |id: &EntityId| {
            switch(*id).is_some_and(|it| matches!(it.when, level::Condition::Pressed { .. })) && is_worked(*id)
        };
        let pressed = world.switches.awake().iter().copied().filter(is_pressed).map(|id| (id, false));
        for (other, has_begun) in touched.chain(pressed) {
            let has_begun = has_begun || events.iter().any(|it| it.kind == EventKind::Switch && it.target == other);
            for id in self.job.rules.with_wholes(other) {
                if !self.met.contains(&id) {
                    self.met.push(id);
                }
                if has_begun || !self.outcome.met.iter().rev().any(|(known, ..)| *known == id) {
                    self.outcome.met.push((id, self.outcome.steps.len(), self.outcome.tally.ticks));
                }
            }
        }
    }

    fn visit(&mut self, stance: &Stance, is_traced: bool) -> Result<(), Ending> {
        let (Job { rules, seen, .. }, tally) = (self.job, self.outcome.tally);
        if let Some(Condition::Near(spot)) = rules.question.goal
            && spot.position(&self.runtime.world()).distance(stance.position) < NEAR * stance.cell
        {
            return Err(Ending::Reached);
        }
        if rules.question.is_survey && stance.manner != Manner::Airborne && !is_traced {
            self.outcome.footprints.push(stance.footprint(&self.runtime.world()));
        }
        let facts = self.facts(stance);
        let asked = self.oracle.map(|oracle| oracle.progress(self.runtime)).transpose();
        let progress = asked.map_err(Ending::BadQuestion)?.flatten();
        let mut digest = Digest::default();
        let situation = digest.word(stance.place()).word(facts.hash()).word(tally.reached as u64 / 4);
        let situation = situation.number(progress.map_or(0.0, |it| (it * 4.0).floor())).finish();
        if !is_traced && self.outcome.visits.last().is_some_and(|last| last.situation == situation) {
            return Ok(());
        }
        let is_wanted = || is_cheaper(&seen.read().unwrap_or_else(PoisonError::into_inner), situation, tally.cost);
        let snapshot = (!is_traced && is_wanted()).then(|| self.runtime.snapshot()).map(|snapshot| {
            let bytes = snapshot.unshared_bytes(&rules.root);
            (Arc::new(snapshot), bytes)
        });
        let step = self.outcome.steps.len();
        self.outcome.visits.push(Visit { step, tally, stance: *stance, facts, situation, progress, snapshot });
        Ok(())
    }
}

/// Whether `cost` beats the known way to a situation by enough to be worth another snapshot.
pub fn is_cheaper(seen: &FxHashMap<u64, u32>, situation: u64, cost: u32) -> bool {
    seen.get(&situation).is_none_or(|known| cost + 6 < *known)
}
