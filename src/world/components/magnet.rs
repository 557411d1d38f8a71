//! Magnets: touching, engaging, holding on and letting go.

use super::actor::nearest_on;
use super::prelude::*;
use crate::digest::Digest;
use crate::gravity::magnet::toward;
use crate::level::MagnetPull;
use crate::physics::{Contact, Role};
use crate::world::Entity;
use smallvec::SmallVec;

#[derive(Clone, Default)]
pub struct Cling {
    pub source: Option<EntityId>,
    /// The magnetic thing that it last touched, and when.
    pub touched: Option<(EntityId, f64)>,
    /// The point that it is pulled to, in the source's frame, and when that was searched for.
    pub target: Option<(Vec3, f64)>,
    pub last_pull: Vec3,
}

#[derive(Clone, Default)]
pub struct Magnets {
    /// For each entity with a magnet.
    clings: ById<Cling>,
    members: Group,
    /// When each `magnetic_cycle` was set.
    cycle_starts: ById<f64>,
}

impl Component for Magnets {
    const KEYS: Keys = keys![magnet, magnetic_cycle, body, character, player];
    const READINGS: &[Reading] =
        &[Reading::new("magnet.attached_to", Kind::Optional(&Kind::Entity), "", "The source of its engaged magnet.")];

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, .. }: &Query) -> Option<Answer> {
        matches!(path, ["magnet", "attached_to"]).then(|| world.attached_to(entity.id).into())
    }

    fn sync(world: &mut World, change: &Transition) {
        let id = change.id;
        let [old_cycle, cycle] = change.both(|def| def.magnetic_cycle.as_ref());
        // Setting a cycle starts it again, even when it is the same one.
        if old_cycle != cycle || matches!(change.cause, Cause::Script(["magnetic_cycle"])) {
            match cycle {
                Some(_) => world.magnets.cycle_starts.insert(id, world.time()),
                None => _ = world.magnets.cycle_starts.remove(id),
            }
        }
        let has_magnet =
            change.new.is_some_and(|def| def.magnet.is_some() && world[id].is_actor() && world[id].is_enabled);
        if has_magnet != world.magnets.clings.contains(id) {
            if change.new.is_some() {
                release_magnet(world, id);
            }
            world.magnets.members.set(id, has_magnet);
            match has_magnet {
                true => world.magnets.clings.insert(id, Cling::default()),
                false => drop(world.magnets.clings.remove(id)),
            }
        }
        if change.new.is_none() || change.is_toggled {
            for holder in world.magnets.members.members() {
                if world.attached_to(holder) == Some(id) {
                    release_magnet(world, holder);
                }
            }
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Report {
            update_magnets(world);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { clings, members: _, cycle_starts } = self;
        hashes.table(clings, digest_cling);
        hashes.table(cycle_starts, |start, digest| _ = digest.number(*start));
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.clings.unshared_bytes(&other.clings) + self.cycle_starts.unshared_bytes(&other.cycle_starts)
    }
}

fn digest_cling(Cling { source, touched, target, last_pull }: &Cling, digest: &mut Digest) {
    digest.id(*source).vector(*last_pull);
    if let Some((other, when)) = touched {
        digest.id(*other).number(*when);
    }
    if let Some((point, when)) = target {
        digest.vector(*point).number(*when);
    }
}

impl World {
    pub fn cling(&self, id: EntityId) -> Option<&Cling> {
        self.magnets.clings.get(id)
    }

    pub fn is_magnetic(&self, id: EntityId) -> bool {
        self.get(id).is_some_and(|Entity { def, .. }| {
            def.magnetic
                && def.is_solid()
                && def.magnetic_cycle.is_none_or(|cycle| cycle.is_on(self.time() - self.magnets.cycle_starts[id]))
        })
    }

    /// What it could engage with now, and for how much longer. `None` there means for ever.
    pub fn magnet_window(&self, id: EntityId) -> Option<(EntityId, Option<f64>)> {
        let (magnet, (other, when)) = self[id].def.magnet.zip(self.cling(id)?.touched)?;
        let left = magnet.window.map(|window| window - (self.time() - when));
        (left.is_none_or(|left| left > -1e-6) && self.is_magnetic(other)).then_some((other, left))
    }

    pub fn attached_to(&self, id: EntityId) -> Option<EntityId> {
        self.cling(id)?.source
    }

    /// The point that an engaged magnet pulls to, the direction, and whether that took a new search.
    pub fn magnet_target(&self, entity: &Entity) -> Option<(Vec3, Vec3, bool)> {
        let magnet = entity.def.magnet.as_ref()?;
        let (cling, hint) = (self.cling(entity.id)?, self.actors[entity.id].hint);
        let (source, position) = (self.physics.get(cling.source?)?, self.physics[entity.id].position());
        let known = match (magnet.pull, cling.target) {
            (MagnetPull::Point, _) => Some(source.position()),
            (_, Some((local, when))) if self.time() - when < magnet.refresh - 1e-6 => {
                Some(source.pose.transform_point(local))
            }
            _ => None,
        };
        known.map(|point| (point, (point - position).normalize_or_zero(), false)).or_else(|| {
            let gap =
                actor::clinger(self, entity.id, cling.last_pull).choose(|point| nearest_on(source, point, hint))?;
            Some((gap.point, toward(&gap), true))
        })
    }
}

/// Those whose magnet is engaged.
pub fn clinging(world: &World) -> impl Iterator<Item = EntityId> {
    world.magnets.members.iter().copied().filter(|id| world.attached_to(*id).is_some())
}

/// Returns whether it is now engaged.
pub fn engage_magnet(world: &mut World, id: EntityId) -> Result<bool, Problem> {
    if world[id].def.magnet.is_none() {
        return Err(Problem::new(format!("{} has no magnet", world.describe(id)), "give it `magnet: ()`"));
    }
    if let Some((source, _)) =
        world.magnet_window(id).filter(|(source, _)| world.attached_to(id).is_none() && is_in_range(world, id, *source))
    {
        cling_to(world, id, source);
    }
    Ok(world.attached_to(id).is_some())
}

fn cling_to(world: &mut World, id: EntityId, source: EntityId) {
    let cling = &mut world.magnets.clings[id];
    (cling.source, cling.target) = (Some(source), None);
    world.physics.wake(id);
    world.emit(id, EventKind::MagnetOn, Detail::Other(source));
}

pub fn release_magnet(world: &mut World, id: EntityId) {
    if let Some(source) = world.attached_to(id) {
        world.magnets.clings[id] = Cling::default();
        world.physics.wake(id);
        world.emit(id, EventKind::MagnetOff, Detail::Other(source));
    }
}

pub fn toggle_magnet(world: &mut World, id: EntityId) {
    match world.attached_to(id) {
        Some(_) => release_magnet(world, id),
        // A player with no magnet has nothing to toggle.
        None => drop(engage_magnet(world, id)),
    }
}

pub fn jumped(world: &mut World, id: EntityId) {
    if world[id].def.magnet.is_some_and(|magnet| magnet.release_on_jump) {
        release_magnet(world, id);
    }
}

fn is_in_range(world: &World, id: EntityId, source: EntityId) -> bool {
    let gap = nearest_on(&world.physics[source], world.physics[id].position(), world.actors[id].hint);
    gap.zip(world[id].def.magnet).is_some_and(|(gap, magnet)| gap.distance.abs() <= magnet.range)
}

pub fn magnet_pull(world: &World, entity: &Entity) -> Option<(EntityId, Vec3)> {
    let source = world.attached_to(entity.id)?;
    Some((source, world.magnet_target(entity)?.1 * entity.def.magnet?.strength))
}

/// Notes what an actor with a magnet is touching.
///
/// An engaged magnet passes to a new source when it is steered into it, or has left the old one for it.
/// That is what takes it over tiles and round inner corners made of separate entities.
pub fn note_magnetic_touches(world: &mut World, id: EntityId, contacts: &[Contact]) {
    if world[id].def.magnet.is_none() {
        return;
    }
    let (source, last_pull) = (world.attached_to(id), world.magnets.clings[id].last_pull);
    let steering = actor::clinger(world, id, last_pull).steering;
    let is_on_source = contacts.iter().any(|contact| Some(contact.other) == source);
    // A loose crate does not take a clinging ball off its wall.
    let is_firm = |other: EntityId| matches!(world.physics[other].traits.role, Role::Scenery | Role::Mover);
    let can_hold =
        |contact: &&Contact| world.is_magnetic(contact.other) && (source.is_none() || is_firm(contact.other));
    let appeal = |contact: &Contact| {
        -contact.normal.dot(steering.normalize_or_zero()) + if is_firm(contact.other) { 0.0 } else { -2.0 }
    };
    let others = contacts.iter().filter(|contact| Some(contact.other) != source).filter(can_hold);
    let best = others.max_by(|a, b| appeal(a).total_cmp(&appeal(b))).filter(|best| !is_on_source || appeal(best) > 0.3);
    let Some(other) = best.map(|contact| contact.other).or(source.filter(|_| is_on_source)) else { return };
    world.magnets.clings[id].touched = Some((other, world.time()));
    if let Some(old) = source.filter(|old| *old != other) {
        world.emit(id, EventKind::MagnetOff, Detail::Other(old));
        cling_to(world, id, other);
    }
}

fn update_magnets(world: &mut World) {
    for id in world.magnets.members.members() {
        if world[id].is_simulated() {
            let mut contacts: SmallVec<[Contact; 8]> = SmallVec::new();
            world.physics.contacts_of(id, |contact| contacts.push(contact));
            note_magnetic_touches(world, id, &contacts);
        }
        let Some(source) = world.attached_to(id) else { continue };
        let holds = world.is_magnetic(source) && is_in_range(world, id, source);
        let Some((point, direction, is_new)) = world.magnet_target(&world[id]).filter(|_| holds) else {
            release_magnet(world, id);
            continue;
        };
        let target = (world.pose(source).inverse_transform_point(point), world.time());
        let cling = &mut world.magnets.clings[id];
        cling.last_pull = direction;
        cling.target = Some(target).filter(|_| is_new).or(cling.target);
    }
}
