//! One press: what it did in the run, and whether it does the same at another tick.

use super::run::{Press, Run};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Text;
use crate::runtime::{Runtime, Snapshot};
use crate::search::background::Cancel;
use crate::search::place::{Manner, Spot, Stance, contacts};
use std::collections::BTreeMap;
use std::sync::Arc;

/// How near to where the run is the player must be, a second after its landing, in metres.
const SAME_END: f32 = 2.0;
/// A flight that has lasted this long, in seconds, and twice as long as a jump on the flat, has no landing.
const LONGEST_FLIGHT: f32 = 15.0;
/// The most to which weak gravity lengthens that limit, in seconds.
const LONGEST_FLOAT: f32 = 180.0;
/// Frames between the snapshots from which tries start.
const KEYFRAME_EVERY: u64 = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Margin {
    pub action: Text,
    /// When it was pressed, and the first and last tick at which it works.
    pub tick: u64,
    pub earliest: u64,
    pub latest: u64,
    pub seconds: f64,
    /// `None` in water or in flight.
    pub ground: Option<EntityId>,
    pub lands_on: String,
    /// Whether the run ends somewhere else without it, and whether on other ground.
    pub is_needed: bool,
    pub changes_ground: bool,
    /// For each tick of the span, the player's feet and a point a metre above them.
    pub band: Vec<[Spot; 2]>,
}

impl Margin {
    pub fn ticks(&self) -> u64 {
        self.latest - self.earliest + 1
    }

    pub fn milliseconds(&self) -> u64 {
        (self.seconds * 1000.0).round() as u64
    }

    /// As in "jump at tick 30 onto far".
    pub fn title(&self) -> String {
        format!("{} at tick {} onto {}", self.action, self.tick, self.lands_on)
    }

    pub fn to_json(&self) -> serde_json::Value {
        let Self { tick, earliest, latest, lands_on, .. } = self;
        let seconds = self.milliseconds() as f64 / 1000.0;
        serde_json::json!({ "tick": tick, "earliest": earliest, "latest": latest, "seconds": seconds, "lands_on": lands_on })
    }
}

/// Why a press has no margin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unmeasured {
    DoesNothing,
    NeverLands,
}

/// The player after a tick.
#[derive(Clone, Copy, Default, PartialEq)]
struct Sample {
    position: Option<Vec3>,
    ground: Option<EntityId>,
    has_footing: bool,
}

impl Sample {
    fn of(runtime: &Runtime) -> Self {
        let Some(stance) = Stance::of(&runtime.world(), 1.0) else { return Self::default() };
        Self { position: Some(stance.position), ground: stance.base, has_footing: stance.manner != Manner::Airborne }
    }

    fn is_like(&self, other: &Self) -> bool {
        let distance = self.position.zip(other.position).map(|(a, b)| a.distance(b));
        self.ground == other.ground && distance.map_or(self.position == other.position, |it| it <= SAME_END)
    }
}

/// Where the player's feet are at each frame, in the frame of the last ground.
#[derive(Default)]
struct Feet {
    at: BTreeMap<u64, [Spot; 2]>,
    last_ground: Option<EntityId>,
}

impl Feet {
    fn note(&mut self, runtime: &Runtime) {
        let world = runtime.world();
        let Some(stance) = Stance::of(&world, 1.0) else { return };
        self.last_ground = stance.base.or(self.last_ground).filter(|id| world.get(*id).is_some());
        let feet = stance.position - stance.up * stance.height;
        self.at
            .insert(runtime.frame(), [feet, feet + stance.up].map(|point| Spot::new(&world, self.last_ground, point)));
    }
}

/// What to measure.
#[derive(Clone)]
pub struct Subject {
    pub run: Arc<Run>,
    pub press: Press,
    /// A moment of the run at least a second before the press, or its start.
    pub from: Arc<Snapshot>,
    /// For a route: what it is heading for. A jump then also works if it gets there, or onto the same new ground.
    pub goal: Option<EntityId>,
    pub cancel: Cancel,
}

pub struct Jump {
    pub subject: Subject,
    /// The frame of the press that is known to work.
    pub frame: u64,
    keyframes: Vec<Snapshot>,
    /// The frame at which a try is judged, and the run's player then. `None` if only `enough` counts.
    end: (u64, Option<Sample>),
    /// For a route's jump: the goal that it is enough to meet, or the new ground that it is enough to stand on.
    pub enough: Option<EntityId>,
    pub ground: Option<EntityId>,
    lands_on: String,
    pub is_needed: bool,
    changes_ground: bool,
    feet: Feet,
}

fn meets(runtime: &Runtime, id: EntityId) -> bool {
    let world = runtime.world();
    let Some(player) = world.player() else { return false };
    let is_part = |other: EntityId| {
        let is_copy = world.get(id).is_some_and(|whole| whole.members().any(|member| member == other));
        is_copy || other == id
    };
    contacts(&world, &runtime.events, player)
        .any(|(other, _)| other == id || (world.get(other).is_some() && world.ancestors(other).any(is_part)))
}

impl Jump {
    /// Plays the run with its press at `frame`, and once without it.
    pub fn trace(runtime: &mut Runtime, subject: Subject, frame: u64) -> Result<Self, Unmeasured> {
        let (Subject { run, press, from, goal, cancel }, second) = (&subject, subject.run.tick_rate());
        let (mut keyframes, mut feet) = (vec![Snapshot::clone(from)], Feet::default());
        runtime.branch_from(from);
        feet.note(runtime);
        if from.frame < frame {
            run.play(runtime, from, Some((press, None)), |runtime| {
                feet.note(runtime);
                let left = frame - runtime.frame();
                if left.is_multiple_of(KEYFRAME_EVERY) {
                    keyframes.push(runtime.snapshot());
                }
                left > 0
            });
        }
        let (at_press, take_off_ground) = (&keyframes[keyframes.len() - 1], feet.last_ground);
        let abilities = Stance::of(at_press.world(), 1.0).ok_or(Unmeasured::DoesNothing)?.abilities;
        let flight = (2.0 * abilities.flight_time(abilities.jump_speed, 0.0)).clamp(LONGEST_FLIGHT, LONGEST_FLOAT);

        // A press may be buffered, so the jump begins where the run first differs from one without it.
        let mut without = Vec::new();
        run.play(runtime, at_press, Some((press, None)), |runtime| {
            feet.note(runtime);
            without.push(Sample::of(runtime));
            runtime.frame() < frame + second
        });
        let after_a_second = runtime.snapshot();

        let (mut samples, mut landing, mut met_goal) = (Vec::new(), Err(Unmeasured::DoesNothing), None);
        let (mut effect, mut has_flown, mut labels) = (None, false, BTreeMap::new());
        run.play(runtime, at_press, Some((press, Some(frame))), |runtime| {
            let (now, sample) = (samples.len(), Sample::of(runtime));
            samples.push(sample);
            if let Some(ground) = sample.ground {
                labels.entry(ground).or_insert_with(|| runtime.world().label(ground));
            }
            if effect.is_none() && without.get(now).is_some_and(|it| *it != sample) {
                effect = Some(now);
            }
            let Some(effect) = effect else { return now < without.len() };
            if landing.is_err() && goal.is_some_and(|goal| meets(runtime, goal)) {
                (landing, met_goal) = (Ok(now), *goal);
            } else if landing.is_err() {
                has_flown |= !sample.has_footing;
                landing = match (has_flown, sample.has_footing) {
                    (true, true) => Ok(now),
                    (true, false) => Err(Unmeasured::NeverLands),
                    _ if now < effect + second as usize / 2 => landing,
                    _ if &*press.action == "jump" => return false,
                    // Such as a magnet that takes hold of the ground underfoot.
                    _ => Ok(effect),
                };
            }
            !cancel.is_set() && landing.map_or((now as f32) < flight * second as f32, |at| now < at + second as usize)
        });
        let landing = landing?;
        let (ground, last) = (samples[landing].ground, samples[samples.len() - 1]);
        let new_ground = ground.filter(|ground| goal.is_some() && Some(*ground) != take_off_ground);
        let lands_on = match met_goal {
            Some(goal) => at_press.world().label(goal),
            None => ground.and_then(|ground| labels.remove(&ground)).unwrap_or_else(|| "no ground".into()),
        };
        let (end, enough) =
            ((frame + samples.len() as u64, met_goal.is_none().then_some(last)), met_goal.or(new_ground));
        let mut jump = Self {
            subject,
            frame,
            keyframes,
            end,
            enough,
            ground,
            lands_on,
            is_needed: true,
            changes_ground: true,
            feet,
        };
        let from = if enough.is_some() { &jump.keyframes[jump.keyframes.len() - 1] } else { &after_a_second };
        let works_without = jump.judge(runtime, from, None);
        (jump.is_needed, jump.changes_ground) = (!works_without, Sample::of(runtime).ground != last.ground);
        Ok(jump)
    }

    /// Whether the jump still works with its press at `frame`.
    pub fn works(&self, runtime: &mut Runtime, frame: u64) -> bool {
        let from = self.keyframes.iter().rfind(|it| it.frame <= frame).unwrap_or(&self.keyframes[0]);
        !self.subject.cancel.is_set() && self.judge(runtime, from, Some(frame))
    }

    fn judge(&self, runtime: &mut Runtime, from: &Snapshot, frame: Option<u64>) -> bool {
        let mut has_met = false;
        self.subject.run.play(runtime, from, Some((&self.subject.press, frame)), |runtime| {
            let is_there = |id| {
                if self.subject.goal == Some(id) { meets(runtime, id) } else { Sample::of(runtime).ground == Some(id) }
            };
            has_met = runtime.frame() > self.frame && self.enough.is_some_and(is_there);
            !has_met && runtime.frame() < self.end.0
        });
        has_met || self.end.1.is_some_and(|end| end.is_like(&Sample::of(runtime)))
    }

    /// How many ticks earlier, and later, the press may be moved.
    pub fn room(&self) -> [u64; 2] {
        let Subject { run, from, .. } = &self.subject;
        [self.frame.saturating_sub(run.first_frame.max(from.frame)).min(run.tick_rate()), run.tick_rate()]
    }

    /// Given how many ticks earlier and later it works.
    pub fn margin(&self, [before, after]: [u64; 2]) -> Margin {
        let (earliest, latest, press) = (self.frame - before, self.frame + after, &self.subject.press);
        Margin {
            action: press.action.clone(),
            tick: press.frame,
            earliest,
            latest,
            seconds: (before + after + 1) as f64 / self.subject.run.tick_rate() as f64,
            ground: self.ground,
            lands_on: self.lands_on.clone(),
            is_needed: self.is_needed,
            changes_ground: self.changes_ground,
            band: self.feet.at.range(earliest..=latest).map(|(_, feet)| *feet).collect(),
        }
    }
}
