//! Chooses what to try next: where to start from, and what to make for.
//!
//! Several ways of choosing take turns, since each alone has levels that defeat it.

use super::archive::{Archive, Cell};
use super::guide::Guide;
use super::landmarks::Landmark;
use super::place::{Spot, Stance};
use super::question::{Condition, Rules};
use super::steering::{Aim, Pace};
use super::switches::weights;
use crate::geometry::{Vec3, frame};
use crate::random::Random;
use std::sync::Arc;

/// In units: how much further from its target a cell may be, for each time that it has not been tried.
const PER_TRY: f32 = 2.0;
/// In marks of a guide.
const STRETCH: usize = 12;
/// The longest wait for a mover or a cycle, in seconds.
pub const LONGEST_WAIT: f32 = 30.0;

pub struct Choice {
    pub cell: usize,
    pub aim: Aim,
    pub seconds: f32,
}

pub struct Planner<'a> {
    pub archive: &'a Archive,
    pub landmarks: &'a mut [Landmark],
    pub rules: &'a Rules,
    pub rng: &'a mut Random,
}

/// The index of the item with the least score. Equal scores go to the first.
pub fn least<T>(items: impl Iterator<Item = (usize, T)>, mut score: impl FnMut(T) -> f32) -> Option<usize> {
    items.map(|(index, item)| (index, score(item))).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

impl Planner<'_> {
    /// `pushes` is whether loose bodies are worth moving about.
    pub fn explore(&mut self, pushes: bool) -> Choice {
        let chosen = match self.rng.below(100) {
            0..25 if let Some(Condition::Near(spot)) = self.rules.question.goal => self.make_for(spot),
            0..25 => self.pursue(|it| it.is_asked_for).or_else(|| self.build_on_the_best()),
            25..50 => self.pursue(|_| true),
            50..70 => self.build_on_the_best(),
            70..72 => self.wait(),
            72 => self.catch_a_ride().or_else(|| self.wait()),
            73..85 if pushes => self.shove().or_else(|| self.push()),
            _ => None,
        };
        chosen.unwrap_or_else(|| self.wander())
    }

    fn make_for(&mut self, spot: Spot) -> Option<Choice> {
        let cell = least(self.archive.open_cells(), |cell| {
            let wear = cell.tries as f32 * PER_TRY + self.rng.between(0.0, 3.0);
            spot.then.distance(cell.stance.position) / self.rules.unit + wear
        })?;
        Some(Choice { cell, aim: Aim::Spot(spot), seconds: 1.5 })
    }

    /// Makes for a landmark that has not been met, from the nearest cell that is not worn out.
    fn pursue(&mut self, counts: impl Fn(&Landmark) -> bool) -> Option<Choice> {
        let unmet = self.landmarks.iter().enumerate().filter(|(_, it)| it.is_awaited() && counts(it));
        let rng = &mut *self.rng;
        let chosen = least(unmet, |it| {
            it.nearest / self.rules.unit + it.misses as f32 * if it.reacts { 2.0 } else { 4.0 } + rng.between(0.0, 4.0)
        })?;
        let (landmark, places) = (&mut self.landmarks[chosen], &self.archive.places);
        landmark.misses += 1;
        let greed = rng.pick(&[0.0, 0.0, 10.0]);
        let cells = self.archive.open_cells().filter(|(_, cell)| !landmark.starts_disabled || cell.has(landmark.id));
        let cell = least(cells, |cell| {
            let wear = cell.tries as f32 * PER_TRY + places[cell.place].tries as f32 * 0.5;
            landmark.distance(cell.stance.position) / self.rules.unit
                + wear
                + cell.tally.cost as f32 * 0.01 / self.rules.slowness
                - cell.worth * greed
                + rng.between(0.0, 3.0)
        })?;
        Some(Choice { cell, aim: Aim::Entity(landmark.id), seconds: 1.5 })
    }

    /// From where the most has been achieved, makes for something that has not been met with that much done.
    fn build_on_the_best(&mut self) -> Option<Choice> {
        let rng = &mut *self.rng;
        let best =
            least(self.archive.open_cells(), |cell| -cell.worth + cell.tries as f32 * 0.1 + rng.between(0.0, 0.2))?;
        let own @ Cell { worth, stance, newcomers, .. } = &self.archive.cells[best];
        if !newcomers.is_empty() && rng.chance(0.3) {
            return Some(Choice { cell: best, aim: Aim::Entity(rng.pick(newcomers)), seconds: 1.5 });
        }
        let is_due =
            |it: &Landmark| *worth > 0.0 && it.reacts && it.met_at.is_none_or(|met| met < *worth) && own.has(it.id);
        let due = self.landmarks.iter().enumerate().filter(|(_, it)| is_due(it));
        let score = |it: &Landmark| {
            it.distance(stance.position) / self.rules.unit + it.misses as f32 * 4.0 + it.meetings as f32 * 6.0
        };
        let chosen = least(due, |it| score(it) + rng.between(0.0, 4.0))?;
        let landmark = &mut self.landmarks[chosen];
        landmark.misses += 1;
        let peers = self.archive.open_cells().filter(|(_, cell)| cell.worth >= *worth);
        let cell = least(peers, |cell| {
            landmark.distance(cell.stance.position) / self.rules.unit
                + cell.tries as f32 * PER_TRY
                + rng.between(0.0, 2.0)
        })?;
        Some(Choice { cell, aim: Aim::Entity(landmark.id), seconds: 1.5 })
    }

    fn wait(&mut self) -> Option<Choice> {
        let round = Some(self.rules.baseline.longest_round).filter(|round| *round > 0.0).unwrap_or(3.0);
        let riders = self.archive.open_cells().filter(|(_, cell)| cell.stance.spot.on.is_some());
        let rider = least(riders, |cell| cell.tries as f32 + self.rng.between(0.0, 3.0));
        let cell = if self.rng.chance(0.5) && rider.is_some() { rider } else { self.little_tried() }?;
        Some(Choice { cell, aim: Aim::Wait, seconds: self.rng.between(0.2, 1.0) * round.min(LONGEST_WAIT) })
    }

    /// One who has just missed a ferry finds nothing new until it is back, which no short try lives to see.
    fn catch_a_ride(&mut self) -> Option<Choice> {
        let rng = &mut *self.rng;
        let within = self.archive.cells.last()?.stance.abilities.easy_jump();
        let rides = self.landmarks.iter().enumerate().filter(|(_, it)| it.is_ride && it.nearest < within);
        let ride = &self.landmarks[least(rides, |_| rng.between(0.0, 1.0))?];
        let ashore = self.archive.open_cells().filter(|(_, cell)| cell.stance.base.is_some_and(|it| it != ride.id));
        let cell = least(ashore, |cell| ride.distance(cell.stance.position) / self.rules.unit + rng.between(0.0, 3.0))?;
        Some(Choice {
            cell,
            aim: Aim::Ride(ride.id),
            seconds: (self.rules.baseline.longest_round * 1.5).min(LONGEST_WAIT),
        })
    }

    /// Most of the time, if there is a switch that a loose body works: pushes one onto it.
    fn shove(&mut self) -> Option<Choice> {
        let (baseline, world) = (&self.rules.baseline, self.rules.root.world());
        let pairs = baseline
            .switches
            .iter()
            .flat_map(|wired| weights(world, wired.id, &baseline.bodies).into_iter().map(|body| (body, wired.id)));
        let pairs: Vec<_> = pairs.collect();
        if pairs.is_empty() || self.rng.chance(0.2) {
            return None;
        }
        let (body, onto) = self.rng.pick(&pairs);
        let cell = least(self.archive.open_cells(), |cell| {
            let world = cell.snapshot.as_ref().map(|it| it.world()).filter(|it| !it.switches.state(onto).is_met);
            let Some((body, onto)) = world.and_then(|it| it.physics.get(body).zip(it.physics.get(onto))) else {
                return f32::MAX;
            };
            let way = body.position().distance(cell.stance.position) + 2.0 * body.position().distance(onto.position());
            way / self.rules.unit + cell.tries as f32 * PER_TRY - cell.worth * 10.0 + self.rng.between(0.0, 3.0)
        })?;
        Some(Choice { cell, aim: Aim::Shove { body, onto }, seconds: 8.0 })
    }

    /// Pushes a loose body toward a landmark that has not been met, or climbs onto it.
    fn push(&mut self) -> Option<Choice> {
        let (rng, unit) = (&mut *self.rng, self.rules.unit);
        let body = rng.choice(&self.rules.baseline.bodies)?;
        let unmet = self.landmarks.iter().enumerate().filter(|(_, it)| it.met_at.is_none());
        let landmark = least(unmet, |_| rng.between(0.0, 1.0)).map(|at| &self.landmarks[at]);
        let (aim, greed) =
            if rng.chance(0.7) { (Aim::Push(body), rng.pick(&[0.0, 1.0])) } else { (Aim::Entity(body), 1.0) };
        let cell = least(self.archive.open_cells(), |cell| {
            let Some(object) = cell.snapshot.as_ref().and_then(|it| it.world().physics.get(body)) else {
                return f32::MAX;
            };
            let onward = landmark.map_or(Vec3::ZERO, |it| it.nearest_point(object.position()) - object.position());
            let behind =
                object.position() - frame::flatten(onward, cell.stance.up).normalize_or_zero() * cell.stance.cell;
            (behind.distance(cell.stance.position) * 2.0 + onward.length() * greed) / unit
                + cell.tries as f32 * PER_TRY
                + rng.between(0.0, 2.0)
        })?;
        Some(Choice { cell, aim, seconds: rng.between(1.0, 4.0) })
    }

    /// The least tried of a few, the newer and the worthier first.
    fn little_tried(&mut self) -> Option<usize> {
        let (cells, places, rng) = (&self.archive.cells, &self.archive.places, &mut *self.rng);
        let recent = rng.pick(&[40, 200, usize::MAX]).min(cells.len());
        let few: Vec<usize> = (0..12).map(|_| cells.len() - 1 - rng.below(recent)).collect();
        let open = few.into_iter().map(|at| (at, &cells[at])).filter(|(_, cell)| cell.snapshot.is_some());
        least(open, |cell| {
            (cell.tries * 2 + places[cell.place].tries) as f32 + places[cell.place].sources.len() as f32
                - cell.worth * 0.1
        })
    }

    fn wander(&mut self) -> Choice {
        let cell = self.little_tried().unwrap_or(0);
        Choice {
            cell,
            aim: self.toward_the_unknown(&self.archive.cells[cell].stance),
            seconds: self.rng.between(1.0, 3.0),
        }
    }

    /// The best of a few directions: the one with the fewest known places along it.
    fn toward_the_unknown(&mut self, stance: &Stance) -> Aim {
        let rng = &mut *self.rng;
        let ways = [(); 3].map(|()| frame::level(Vec3::from([(); 3].map(|()| rng.between(-1.0, 1.0))), stance.up));
        let known_along = |way: &Vec3| {
            let further = |places: &f32| {
                let spot = Spot { local: stance.spot.local + *way * *places * stance.cell, ..stance.spot };
                self.archive.place_at(&Stance { spot, ..*stance }).is_some()
            };
            [1.0, 2.0, 3.0].into_iter().filter(further).count()
        };
        Aim::Along(ways.into_iter().min_by_key(known_along).unwrap_or(Vec3::X))
    }

    /// Looks for a way on from a place that has none yet. Returns that place too.
    pub fn find_exit(&mut self) -> Option<(usize, Choice)> {
        let (archive, rng) = (self.archive, &mut *self.rng);
        let open_cell = |place: usize| {
            archive.places[place].cells.iter().copied().filter(|at| archive.cells[*at].snapshot.is_some())
        };
        let dead_ends = archive.dead_ends().filter(|(at, _)| open_cell(*at).next().is_some());
        let place = least(dead_ends, |place| place.exit_tries as f32 + rng.between(0.0, 0.9))?;
        let cell = open_cell(place).min_by_key(|at| archive.cells[*at].tries)?;
        let stance = &archive.cells[cell].stance;
        let spread = rng.pick(&[1.0, 4.0, 12.0]) * self.rules.unit;
        let safe = archive.places.iter().enumerate().filter(|(_, place)| place.has_way_on);
        let nearest = least(safe, |it| it.stance.position.distance(stance.position) + rng.between(0.0, spread));
        let aim = match nearest {
            Some(nearest) if rng.chance(0.65) => Aim::Spot(archive.places[nearest].stance.spot),
            _ if rng.chance(0.1) => Aim::Wait,
            _ => self.toward_the_unknown(stance),
        };
        let seconds =
            if matches!(aim, Aim::Wait) { self.rules.baseline.longest_round.clamp(3.0, LONGEST_WAIT) } else { 1.5 };
        Some((place, Choice { cell, aim, seconds }))
    }

    /// Goes on from the cell that promises the earliest finish. `None` if none could beat `to_beat`.
    pub fn race(&mut self, guide: &Arc<Guide>, to_beat: u32) -> Option<Choice> {
        let (step_ticks, rng) = (self.rules.step_ticks as f32, &mut *self.rng);
        // Wear is shared along a stretch, or the many cheap cells before an obstacle would take all the tries.
        let mut wear = vec![0.0; guide.marks.len() / STRETCH + 1];
        for cell in &self.archive.cells {
            wear[cell.tally.reached / STRETCH] += cell.tries as f32 * 10.0;
        }
        // Some tries go to whatever is furthest on, however late it is.
        let haste = if rng.chance(0.4) { 6.0 } else { 1.5 };
        let hopeful = self.archive.open_cells().filter(|(_, cell)| cell.tally.cost < to_beat);
        let cell = least(hopeful, |cell| {
            let left = (guide.marks.len() - cell.tally.reached) as f32 * step_ticks;
            // A rider can match a mark in its base's frame while that is somewhere else.
            let astray = guide.marks[cell.tally.reached].spot.then.distance(cell.stance.position)
                * step_ticks
                * 2.0
                * self.rules.slowness
                / self.rules.unit;
            cell.tally.cost as f32
                + (left + astray) * haste
                + cell.tries as f32 * 25.0
                + wear[cell.tally.reached / STRETCH]
        })?;
        // The longer that nobody has got further, the more it takes to do so.
        let reached = self.archive.cells[cell].tally.reached;
        let stalls: u32 = self.archive.cells.iter().filter(|it| it.tally.reached >= reached).map(|it| it.tries).sum();
        let round = self.rules.baseline.longest_round.min(LONGEST_WAIT / 3.0);
        let things = guide.things_ahead(reached);
        let pace = match rng.below(10) {
            _ if stalls == 0 => Pace::default(),
            _ if stalls > 4 && !things.is_empty() && rng.chance(0.4) => {
                Pace { thing: Some(rng.pick(&things[..things.len().min(2)])), ..Pace::default() }
            }
            0..3 => Pace { lead: 3, copies_buttons: true, ..Pace::default() },
            _ => Pace { lead: rng.pick(&[3, 6, 12, 25, 60, 200]), ..Pace::default() },
        };
        let delay = if stalls > 4 && rng.chance(0.35) { rng.between(0.0, round) } else { 0.0 };
        let pace = Pace { delay: self.rules.steps(delay), is_calm: stalls < 12 || rng.chance(0.7), ..pace };
        Some(Choice { cell, aim: Aim::Race(guide.clone(), pace), seconds: 2.0 + delay })
    }
}
