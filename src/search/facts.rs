//! A coarse sign of what has changed in the world since a search began: keys taken, switches thrown, lifts on their way.
//!
//! The whole state's hash would make every moment new. So only what takes few values counts, one fact at a time.

use super::place::Stance;
use super::switches::{self, Wired, is_for_show};
use crate::digest::Digest;
use crate::geometry::{Quat, Vec3};
use crate::id::{EntityId, TaskId};
use crate::level::diff::{self, Change};
use crate::level::{EntityDef, Settings, Value};
use crate::movement::path;
use crate::physics::Role;
use crate::runtime::{Runtime, Snapshot};
use crate::script::TaskChange;
use crate::world::World;
use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

/// The timing of what is nearer than this many places matters to what the player can do next.
const NEAR: f32 = 2.5;
/// Only so many loose bodies count, the nearest to the start first.
const MOST_BODIES: usize = 32;
/// The most parts into which a mover's or a cycle's round is cut.
const PHASES: f64 = 6.0;
/// The parts into which a switch's `hold` is cut, since a door with more time left is a better one.
const PARTS_OF_A_HOLD: f64 = 4.0;
/// Only so many timers count, the soonest first.
pub const MOST_TIMERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    /// What it is about, as a hash.
    pub subject: u64,
    /// A hash, which is the same for like changes to things that are alike.
    pub value: u64,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// It comes round with time, and is no achievement.
    Timing,
    /// It may open a way, or close one: it is about a solid, a field, the player or the level's own keys.
    Physical,
    /// It is about anything else in the world, such as a pickup.
    Other,
    /// A value in a script's `state`.
    State,
    /// Where a loose body has got to, which is no achievement either.
    Loose,
}

impl Sort {
    pub fn is_earned(self) -> bool {
        !matches!(self, Self::Timing | Self::Loose)
    }
    fn of(def: &EntityDef) -> Self {
        if (def.shape.is_some() && def.is_solid()) || def.field.is_some() || def.player {
            Self::Physical
        } else {
            Self::Other
        }
    }
}

/// Subjects that take too many values to mean anything, such as a count of ticks.
pub type Noise = Arc<BTreeSet<u64>>;

#[derive(Clone, Default)]
pub struct Facts {
    /// Sorted.
    pub list: Vec<Fact>,
    /// What has been spawned or enabled since, and reacts to a touch.
    pub newcomers: Vec<EntityId>,
    /// The tasks that have begun since and go on by themselves, each with a hash of its function.
    pub tasks: Vec<(TaskId, u64)>,
}

impl Facts {
    pub fn earned(&self) -> impl Iterator<Item = Fact> {
        self.list.iter().filter(|fact| fact.sort.is_earned()).copied()
    }

    pub fn hash(&self) -> u64 {
        self.list.iter().fold(Digest::default(), |mut all, fact| *all.word(fact.subject).word(fact.value)).finish()
    }
}

/// What is known of the level as the search begins.
pub struct Baseline {
    /// Solids that move, and whatever has a cycle.
    clocks: Vec<EntityId>,
    /// The longest of their rounds, in seconds.
    pub longest_round: f32,
    /// What the player might push.
    pub bodies: Vec<EntityId>,
    pub switches: Vec<Wired>,
}

impl Baseline {
    pub fn new(runtime: &Runtime, start: Vec3) -> Self {
        let world = runtime.world();
        let rounds = world.entities().filter_map(|entity| {
            let def = &entity.def;

            let cycles = [def.field.as_ref().and_then(|field| field.cycle), def.magnetic_cycle].into_iter().flatten();
            let of_path = def.path.as_ref().map(|path| path::duration(path) * 2.0);
            let of_spin = def.spin.map(|spin| f64::from(360.0 / spin.length().max(1.0)));
            let is_felt =
                of_path.or(of_spin).is_some() && (def.field.is_some() || world.is_or_carries_solid(entity.id));
            let of_motion = if is_felt { [of_path, of_spin] } else { [None; 2] };
            let longest = cycles.map(|cycle| cycle.on + cycle.off + cycle.delay).chain(of_motion.into_iter().flatten());
            Some((entity.id, longest.reduce(f64::max)? as f32))
        });
        let (clocks, rounds): (Vec<_>, Vec<_>) = rounds.unzip();
        let loose = world.entities().filter(|it| it.is_simulated() && it.def.is_solid() && !it.def.player);
        let mut bodies: Vec<EntityId> = loose.map(|entity| entity.id).collect();
        let distance = |id: &EntityId| world.pose(*id).translation.distance(start);
        bodies.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        bodies.truncate(MOST_BODIES);
        Self {
            clocks,
            bodies,
            switches: switches::wired(&world),
            longest_round: rounds.into_iter().fold(0.0, f32::max),
        }
    }
}

/// Reads facts from a running world. It remembers the slow parts of its last answer.
#[derive(Default)]
pub struct Reader {
    /// The snapshot that the remembered facts are changes from.
    root: Weak<Snapshot>,
    defs: Vec<(EntityId, Arc<EntityDef>, Vec<Fact>)>,
    settings: Option<(Arc<Settings>, Vec<Fact>)>,
}

impl Reader {
    pub fn read(
        &mut self,
        runtime: &Runtime,
        root: &Arc<Snapshot>,
        baseline: &Baseline,
        stance: &Stance,
        noise: &Noise,
        reads_bodies: bool,
    ) -> Facts {
        if self.root.as_ptr() != Arc::as_ptr(root) {
            *self = Self { root: Arc::downgrade(root), ..Self::default() };
        }
        let (world, then, mut facts) = (runtime.world(), root.world(), Facts::default());
        for id in world.changed_since(then).filter(|id| *id != stance.player) {
            self.read_entity(runtime, then, id, &mut facts);
        }
        if !Arc::ptr_eq(&world.settings, &then.settings) {
            let known = self.settings.take().filter(|(settings, _)| Arc::ptr_eq(settings, &world.settings));
            let (_, list) = self.settings.insert(known.unwrap_or_else(|| {
                (
                    world.settings.clone(),
                    of_changes(EntityId::LEVEL, 0, diff::changes(&*then.settings, &*world.settings), Sort::Physical),
                )
            }));
            facts.list.extend(&*list);
        }
        if let Some(before) = then.get(stance.player) {
            self.read_keys(&world, &before.def, stance.player, &mut facts);
        }
        runtime.scripts.visit_changed_values(root.scripts(), |id, key, value| {
            facts.list.push(Fact { subject: Digest::default().id(id).word(key).finish(), value, sort: Sort::State });
        });
        for change in runtime.scripts.task_changes(root.scripts()) {
            read_task(&change, &mut facts);
        }
        for wired in &baseline.switches {
            read_switch(&world, then, wired, stance.cell, &mut facts.list);
        }
        if reads_bodies {
            facts.list.extend(baseline.bodies.iter().filter_map(|id| displacement(&world, then, *id, stance.cell)));
        }
        facts.list.extend(baseline.clocks.iter().filter_map(|id| timing(&world, *id, stance)));
        for (id, method, _) in
            world.timers.single().filter(|(id, method, _)| !then.timers.has(*id, method)).take(MOST_TIMERS)
        {
            facts.list.push(Fact {
                subject: Digest::default().id(id).text(method).finish(),
                value: 0,
                sort: Sort::Timing,
            });
        }
        facts.list.retain(|fact| !noise.contains(&fact.subject));
        facts.list.sort_unstable();
        facts.list.dedup();
        facts
    }

    fn read_entity(&mut self, runtime: &Runtime, then: &World, id: EntityId, facts: &mut Facts) {
        let world = runtime.world();
        let sort = then.get(id).or(world.get(id)).map_or(Sort::Other, |entity| Sort::of(&entity.def));
        let mut add = |subject: &mut Digest, value| facts.list.push(Fact { subject: subject.finish(), value, sort });
        match (then.get(id), world.get(id)) {
            (Some(_), None) if then.physics[id].geometry.is_some() || then[id].def.field.is_some() => {
                add(Digest::default().id(id).text("alive"), likeness(&then[id].def));
            }
            (None, Some(entity)) => {
                let (object, reacts) = (&world.physics[id], runtime.scripts.reacts_to_contact(id));
                if reacts || (object.geometry.is_some() && object.traits.is_obstacle()) || entity.def.field.is_some() {
                    add(
                        Digest::default().text(entity.def.prefab.as_deref().unwrap_or_default()),
                        likeness(&entity.def),
                    );
                    facts.newcomers.extend(reacts.then_some(id));
                }
            }
            (Some(before), Some(_)) => {
                let (was, object) = (&then.physics[id], &world.physics[id]);
                if world[id].is_enabled && !before.is_enabled && runtime.scripts.reacts_to_contact(id) {
                    facts.newcomers.push(id);
                }
                if object.traits.role == Role::Scenery && object.traits.is_solid && object.pose != was.pose {
                    let cell = (object.position() / 2.0).round();
                    add(
                        Digest::default().id(id).text("pose"),
                        Digest::default().vector(cell).word(turn(object.pose.rotation)).finish(),
                    );
                }
                self.read_keys(&world, &before.def, id, facts);
            }
            _ => {}
        }
    }

    fn read_keys(&mut self, world: &World, before: &Arc<EntityDef>, id: EntityId, facts: &mut Facts) {
        let now = &world[id].def;
        if Arc::ptr_eq(before, now) {
            return;
        }
        let at = self.defs.binary_search_by_key(&id, |(known, ..)| *known).unwrap_or_else(|at| {
            self.defs.insert(at, (id, before.clone(), Vec::new()));
            at
        });
        if !Arc::ptr_eq(&self.defs[at].1, now) {
            let sort = Sort::of(before).min(Sort::of(now));
            self.defs[at] = (id, now.clone(), of_changes(id, likeness(before), diff::changes(&**before, &**now), sort));
        }
        facts.list.extend(&self.defs[at].2);
    }
}

fn of_changes(id: EntityId, likeness: u64, changes: Vec<Change>, sort: Sort) -> Vec<Fact> {
    let counts = |change: &Change| !is_for_show(id, &change.path[0]);
    let fact = |Change { path, value }: Change| {
        let mut digest = Digest::default();
        match value {
            Value::Number(number) => _ = digest.number(number.round()),
            other => other.digest(&mut digest),
        }
        let key = path.join(".");
        Fact {
            subject: Digest::default().id(id).text(&key).finish(),
            value: digest.text(&key).word(likeness).finish(),
            sort,
        }
    };
    changes.into_iter().filter(counts).map(fact).collect()
}

/// A task that waits for another event than it did has got further. One that only takes time is no achievement.
fn read_task(&TaskChange { owner, function, stages: [now, then], under_way }: &TaskChange, facts: &mut Facts) {
    let subject = |what: &str| Digest::default().id(owner).word(function).text(what).finish();
    if now != then {
        facts.list.push(Fact { subject: subject("stage"), value: now as u64, sort: Sort::State });
    }
    if let Some(task) = under_way {
        facts.list.push(Fact { subject: subject("under way"), value: 0, sort: Sort::Timing });
        facts.tasks.push((task, function));
    }
}

/// The fact that holds while a switch is not as it was when the search began.
pub fn flip_of(wired: &Wired) -> Fact {
    let subject = Digest::default().id(wired.id).text("switch").finish();
    Fact { subject, value: subject, sort: if wired.opens_ways { Sort::Physical } else { Sort::Other } }
}

fn read_switch(world: &World, then: &World, wired: &Wired, cell: f32, facts: &mut Vec<Fact>) {
    let state = world.switches.state(wired.id);
    if state.is_on != then.switches.is_on(wired.id) {
        facts.push(flip_of(wired));
    }
    let hold = switches::keys(world, wired.id).and_then(|switch| switch.hold);
    let left = state.until.zip(hold).map(|(until, hold)| (until - world.time()) / f64::from(hold));
    let (door, is_delayed) = (wired.moving_door(world), state.since.is_some() && !state.is_met);
    if left.is_some() || door.is_some() || is_delayed {
        let mut value = Digest::default();
        value.number(left.map_or(0.0, |left| (left * PARTS_OF_A_HOLD).ceil())).flag(is_delayed);
        value.vector(door.map_or(Vec3::ZERO, |door| (door / cell).round() + 0.0));
        let subject = Digest::default().id(wired.id).text("switching").finish();
        facts.push(Fact { subject, value: value.finish(), sort: Sort::Timing });
    }
}

/// How far a body is from where it began, in places.
fn displacement(world: &World, then: &World, id: EntityId, cell: f32) -> Option<Fact> {
    let moved = ((world.physics.get(id)?.position() - then.physics[id].position()) / cell).round();
    let (subject, value) =
        (Digest::default().id(id).text("moved").finish(), Digest::default().vector(moved + 0.0).finish());
    (moved != Vec3::ZERO).then_some(Fact { subject, value, sort: Sort::Loose })
}

/// The same for things that are alike, such as coins, and different for one with a name of its own.
fn likeness(def: &EntityDef) -> u64 {
    let name = def.name.as_deref().or(def.prefab.as_deref()).unwrap_or_default();
    def.tags.iter().fold(*Digest::default().text(name), |mut all, tag| *all.text(tag)).finish()
}

/// One of a few numbers, by which way a rotation points its axes.
fn turn(rotation: Quat) -> u64 {
    let side = |axis: Vec3| {
        let turned = rotation * axis;
        let longest = turned.abs().max_position();
        longest as u64 * 2 + u64::from(turned[longest] < 0.0)
    };
    side(Vec3::X) * 6 + side(Vec3::Y)
}

/// Which part of its round a mover or a cycle is in, if the player is near enough to care.
fn timing(world: &World, id: EntityId, stance: &Stance) -> Option<Fact> {
    let (entity, object) = (world.get(id)?, &world.physics[id]);
    let is_ridden = stance.base.is_some_and(|base| world.ancestors(base).any(|above| above == id));
    let reach = world.fields.get(id).map_or(Some(object.bounds()), |field| field.bounds());
    let is_near =
        reach.is_none_or(|it| stance.position.clamp(it.mins, it.maxs).distance(stance.position) < NEAR * stance.cell);
    if !is_ridden && !is_near {
        return None;
    }
    let (travel, mut digest) = (world.travel(id), Digest::default());
    if let Some(path) = &entity.def.path {
        digest.number((travel.time / (path::duration(path) / PHASES).max(1.0)).floor()).flag(travel.is_reversed);
    }
    // Beside a turntable, one moment is as good as another.
    let is_round = object.geometry.as_ref().is_some_and(|geometry| geometry.is_curved());
    digest.word(if is_ridden || !is_round { turn(travel.spun) } else { 0 });
    digest.flag(world.fields.get(id).is_some_and(|field| field.is_on)).flag(world.is_magnetic(id));
    Some(Fact { subject: Digest::default().id(id).text("timing").finish(), value: digest.finish(), sort: Sort::Timing })
}
