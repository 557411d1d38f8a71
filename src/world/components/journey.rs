//! `go_to`: steers each walker along its way, and rations the work of finding ways between ticks.

use super::prelude::*;
use crate::digest::Digest;
use crate::gravity::Scripted;
use crate::gravity::magnet::Clinger;
use crate::movement::wayfinding::{Ending, Journey, Scout, Target, Traveller};
use crate::physics::Vicinity;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The scout's strides in each second for each walker, which cost a little less than that walker's own moving.
const STRIDES: f32 = 150.0;
/// Fewer walkers than this share the strides of this many.
const FEWEST_WALKERS: usize = 100;
/// Unused strides are saved for this many seconds, and spent at up to this many times the usual rate.
const SAVING: (f32, f32) = (1.5, 4.0);
/// How far past a ledge a walker may go, as a share of its radius. Any farther and it would slip off.
const OVERHANG: f32 = 0.49;

pub const ACTIVITY: &str = "the end of a walk";

#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Entity(EntityId),
    Point(Vec3),
}

/// What a call of `go_to` asks for.
#[derive(Clone, Copy)]
pub struct Order {
    pub destination: Destination,
    /// In metres.
    pub within: f32,
    /// As a share of the walker's own.
    pub speed: f32,
}

/// A walker that is on its way in this tick.
struct Going<'a> {
    traveller: Traveller<'a>,
    target: Target,
    outcome: Result<(), Ending>,
}

#[derive(Clone, Default)]
pub struct Journeys {
    walks: ById<(Order, Journey)>,
    members: Group,
    /// For each walker whose last journey failed, the nearest that it could get and where its target was.
    failures: ById<[Vec3; 2]>,
    /// The strides that have been spent and not yet made up.
    spent: f32,
}

impl Component for Journeys {
    fn sync(world: &mut World, change: &Transition) {
        let (id, is_present) = (change.id, change.new.is_some());
        let can_walk = is_present && world[id].is_striding();
        if !can_walk {
            world.journeys.failures.remove(id);
        }
        // A walker that is disabled goes on when it is enabled.
        if can_walk || (is_present && !world[id].is_enabled && world[id].def.character.is_some()) {
            if world.journeys.walks.contains(id) {
                world.journeys.members.set(id, can_walk);
            }
        } else {
            end(world, id, Some(false));
        }
    }

    fn plan(world: &RefCell<World>, scripted: Scripted) {
        guide_all(world, scripted);
    }

    fn stop(world: &mut World, id: EntityId, activity: &str) {
        if activity == ACTIVITY {
            cancel(world, id);
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase != Phase::Report {
            return;
        }
        for id in world.journeys.members.members() {
            let mut scratch = std::mem::take(&mut world.vicinity);
            let target = target(world, &world.journeys.walks[id].0);
            let is_there = target.is_some_and(|target| target.is_reached_by(&traveller(world, id), &mut scratch));
            world.vicinity = scratch;
            if is_there {
                end(world, id, Some(true));
            }
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        // Failures are only there to be drawn.
        let Self { walks, members: _, failures: _, spent } = self;
        hashes.table(walks, |(Order { destination, within, speed }, journey), digest: &mut Digest| {
            match destination {
                Destination::Entity(id) => digest.id(*id),
                Destination::Point(point) => digest.vector(*point),
            };
            journey.digest(digest.number(*within).number(*speed));
        });
        if *spent > 0.0 {
            hashes.level.number(*spent);
        }
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.walks.slots().unshared_bytes(other.walks.slots(), |(_, (_, journey))| journey.bytes())
            + self.members.unshared_bytes(&other.members)
            + self.failures.unshared_bytes(&other.failures)
    }
}

impl Journeys {
    /// Each walker that is on its way.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Journey)> {
        self.members.iter().map(|id| (*id, &self.walks[*id].1))
    }

    /// Each walker that has given up, with the nearest that it could get and where its target was.
    pub fn failures(&self) -> impl Iterator<Item = (EntityId, &[Vec3; 2])> {
        self.failures.iter()
    }

    /// Works out every walker's steering, or how its journey ends. It only reads the world, so a field can be a script.
    fn guide(
        &mut self,
        world: &World,
        scripted: Scripted,
        has_scenery_changed: bool,
        scratch: &mut Vicinity,
    ) -> Vec<(EntityId, Result<Vec3, Ending>)> {
        let (mut results, mut going) = (Vec::with_capacity(self.members.len()), Vec::new());
        for &id in self.members.iter() {
            let (traveller, (order, journey)) = (traveller(world, id), &mut self.walks[id]);
            let Some(target) = target(world, order) else {
                results.push((id, Err(Ending::GaveUp(traveller.object.position()))));
                continue;
            };
            let outcome = journey.watch(&traveller, &target, order.speed, has_scenery_changed, scratch);
            going.push(Going { traveller, target, outcome });
        }

        let rate = STRIDES * self.members.len().max(FEWEST_WALKERS) as f32;
        let most = (rate * SAVING.0).min(self.spent + rate * SAVING.1 * world.dt());
        // The largest search has half the strides. If all took equal turns, a crowd would have no answer until all did.
        let half = (self.spent + most) / 2.0;
        let sizes = going.iter().enumerate().filter_map(|(index, walker)| Some((self.search_size(walker)?, index)));
        if let Some((_, index)) = sizes.max() {
            while self.spent < half && self.search_size(&going[index]).is_some() {
                self.work(world, scripted, scratch, &mut going, index);
            }
        }
        let mut waiting: BinaryHeap<_> = (0..going.len()).filter_map(|index| self.turn(&going, index)).collect();
        while self.spent < most
            && let Some((_, Reverse(index))) = waiting.pop()
        {
            if going[index].outcome.is_ok() {
                self.work(world, scripted, scratch, &mut going, index);
                waiting.extend(self.turn(&going, index));
            }
        }

        for Going { traveller, target, outcome } in going {
            let id = traveller.object.id;
            results.push((id, outcome.map(|()| self.walks[id].1.steer(&traveller, &target))));
        }
        results
    }

    /// The size of a walker's search, if that can go on now.
    fn search_size(&self, Going { traveller, outcome, .. }: &Going) -> Option<usize> {
        let can_go_on = outcome.is_ok() && traveller.object.base.is_some();
        if can_go_on { self.walks[traveller.object.id].1.search_size() } else { None }
    }

    /// A walker's place in the queue for work, if it has any to do.
    fn turn(&self, going: &[Going], index: usize) -> Option<(i32, Reverse<usize>)> {
        let Going { traveller, outcome, .. } = &going[index];
        outcome.as_ref().ok()?;
        let seconds = self.walks[traveller.object.id].1.urgency(traveller)?;
        Some(((seconds * 1e4) as i32, Reverse(index)))
    }

    /// Does one walker's next piece of work.
    fn work(&mut self, world: &World, scripted: Scripted, scratch: &mut Vicinity, going: &mut [Going], index: usize) {
        let Going { traveller, target, .. } = going[index];
        let id = traveller.object.id;
        let up_at = |clinger: &Clinger| actor::walking_up_at(world, id, clinger, scripted);
        let mut scout = Scout::new(traveller, target.entity, &up_at, scratch);
        let mut journey = std::mem::take(&mut self.walks[id].1);
        let outcome = journey.work(&mut scout, &target, |other| self.walks.get(other).map(|(_, journey)| journey));
        self.walks[id].1 = journey;
        self.spent += scout.strides as f32;
        if let Err(Ending::ShutOut(_, enclosure)) = &outcome {
            for other in going.iter_mut().filter(|other| other.outcome.is_ok()) {
                let is_same_goal = (other.target.point, other.target.within) == (target.point, target.within);
                if is_same_goal && are_alike(world, id, other.traveller.object.id) {
                    other.outcome = self.walks[other.traveller.object.id].1.learn(&other.traveller, enclosure);
                }
            }
        }
        going[index].outcome = outcome;
    }
}

/// Whether two characters can walk the same ground.
fn are_alike(world: &World, a: EntityId, b: EntityId) -> bool {
    let build = |id: EntityId| {
        let (def, is_crouching) = (&world[id].def, world.characters[id].is_crouching);
        let character = def.character.filter(|it| it.plane.is_none() && def.magnet.is_none())?;
        let size =
            [character.radius, character.height, character.crouch_height, character.step_height, character.max_slope];
        Some((size, is_crouching, world[id].mode, def.gravity_scale, def.collide, def.player, &def.tags))
    };
    build(a).is_some() && build(a) == build(b)
}

fn guide_all(cell: &RefCell<World>, scripted: Scripted) {
    let (mut journeys, mut scratch, has_scenery_changed) = {
        let world = &mut *cell.borrow_mut();
        let has_scenery_changed = std::mem::take(&mut world.physics.has_scenery_changed);
        let earned = STRIDES * world.journeys.members.len().max(FEWEST_WALKERS) as f32 * world.dt();
        world.journeys.spent = (world.journeys.spent - earned).max(0.0);
        if world.journeys.members.is_empty() {
            return;
        }
        (std::mem::take(&mut world.journeys), std::mem::take(&mut world.vicinity), has_scenery_changed)
    };
    let results = journeys.guide(&cell.borrow(), scripted, has_scenery_changed, &mut scratch);
    let world = &mut *cell.borrow_mut();
    (world.journeys, world.vicinity) = (journeys, scratch);
    for (id, result) in results {
        match result {
            Ok(steering) => world.actors[id].pilot.steering = steering,
            Err(Ending::Arrived) => end(world, id, Some(true)),
            Err(Ending::GaveUp(nearest) | Ending::ShutOut(nearest, _)) => {
                let aim = target(world, &world.journeys.walks[id].0).map_or(nearest, |target| target.point);
                world.journeys.failures.insert(id, [nearest, aim]);
                end(world, id, Some(false));
            }
        }
    }
}

fn traveller(world: &World, id: EntityId) -> Traveller<'_> {
    let entity = &world[id];
    Traveller {
        physics: &world.physics,
        object: &world.physics[id],
        settings: entity.def.character.as_ref().expect("only a character has a journey"),
        walker: &world.characters[id],
        plane: character::plane_of(world, id),
        is_free: matches!(entity.mode, Mode::Swimming | Mode::Flying),
        dt: world.dt(),
    }
}

/// `None` once it has been despawned or disabled.
fn target(world: &World, order: &Order) -> Option<Target> {
    let (point, entity, is_falling) = match order.destination {
        Destination::Point(point) => (point, None, false),
        Destination::Entity(id) => {
            let is_falling = matches!(world.get(id).filter(|it| it.is_enabled)?.mode, Mode::Falling | Mode::Rolling);
            (world.pose(id).translation, Some(id), is_falling)
        }
    };
    Some(Target { point, entity, is_falling, within: order.within })
}

pub fn begin(world: &mut World, id: EntityId, order: Order) -> Result<(), Problem> {
    if !world[id].is_striding() {
        let message = format!("{} cannot find its own way", world.describe(id));
        let hint = if !world[id].is_enabled {
            "set its `enabled` to true first"
        } else if world[id].def.character.is_some() {
            "set its `mode` to \"walking\" first"
        } else {
            "only a character can: add `character: ()`, or use `steer` or `tween`"
        };
        return Err(world.explain_for_copies(id, Problem::new(message, hint)));
    }
    if order.destination == Destination::Entity(id) {
        return Err(Problem::new("a character cannot go to itself", "give another entity, or a point"));
    }
    // A script may ask again in every tick, and a search must still get to its end.
    let is_same = |old: &Order| {
        let (old_target, new) = target(world, old).zip(target(world, &order))?;
        let slack = new.point.distance(world.pose(id).translation) / 10.0;
        Some(old.within == order.within && old_target.point.distance(new.point) <= slack)
    };
    let kept = world.journeys.walks.get(id).filter(|(old, _)| is_same(old) == Some(true));
    let journey = kept.map(|(_, journey)| journey.clone()).unwrap_or_default();
    world.journeys.walks.insert(id, (order, journey));
    world.journeys.members.set(id, true);
    world.journeys.failures.remove(id);
    world.actors[id].pilot.overhang = Some(OVERHANG);
    Ok(())
}

pub fn cancel(world: &mut World, id: EntityId) {
    end(world, id, None);
}

/// Ends a journey, if there is one, and lets go of the steering. One that is cancelled has no answer.
fn end(world: &mut World, id: EntityId, has_arrived: Option<bool>) {
    if world.journeys.walks.remove(id).is_some() {
        world.activities.finish(id, ACTIVITY, has_arrived.map(Value::Bool).into_iter().collect());
        world.journeys.members.set(id, false);
        if world.actor(id).is_some() {
            let pilot = &mut world.actors[id].pilot;
            (pilot.steering, pilot.overhang) = (Vec3::ZERO, None);
        }
    }
}
