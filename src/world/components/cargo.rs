//! Bodies go along with what they rest on or hang from: when it is teleported, and from the moment that they start.

use super::pose::NUDGE;
use super::prelude::*;
use crate::geometry::{BoundingVolume, frame};
use crate::movement::rolling;
use crate::physics::{Capsule, Relation, Role, SKIN};
use std::collections::{BTreeMap, BTreeSet};

/// A body that is placed within this many metres above something starts on it.
const STARTS_ON: f32 = 0.4;

#[derive(Clone, Default)]
pub struct Cargo {
    /// Bodies that have been placed at rest, and have not yet had a step.
    pub(in crate::world) fresh: Group,
}

impl Component for Cargo {
    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Wake && !world.cargo.fresh.is_empty() {
            start_with_bases(world);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { fresh } = self;
        for id in fresh.iter() {
            hashes.level.id(*id);
        }
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.fresh.unshared_bytes(&other.fresh)
    }
}

fn bodies_resting_on(world: &World, id: EntityId) -> Vec<EntityId> {
    let mut resting = Vec::new();
    world.physics.contacts_of(id, |contact| resting.push(contact.other));
    resting.retain(|body| world.get(*body).is_some_and(|it| it.is_simulated()) && world.base(*body) == Some(id));
    resting.sort_unstable();
    resting.dedup();
    resting
}

/// Takes along the bodies that rest on or hang from the parts of `root`, which have been teleported from those poses.
pub fn bring_cargo(world: &mut World, root: EntityId, jumped: Vec<(EntityId, Pose)>, riders: Riders) {
    // The body that a child is attached to stays put when only the child is moved.
    let mut haul = Haul { jumped, moved: world.entities.ancestors(root).collect(), riders };
    // What is joined to a body, or to its children, follows when its joints are mended.
    let is_mended = world[root].is_simulated() && riders == Riders::CarriedIfNear;
    let mut next = 0;
    while let Some(&(id, before)) = haul.jumped.get(next) {
        if !(is_mended && world.entities.ancestors(id).any(|it| it == root)) {
            haul.bring_what_hangs(world, id, before);
        }
        haul.bring_what_rests(world, id, before);
        next += 1;
    }
}

/// As `bring_cargo`, but what rests on the parts stays behind.
pub fn bring_what_hangs(world: &mut World, jumped: Vec<(EntityId, Pose)>) {
    let moved = world.entities.ancestors(jumped[0].0).collect();
    let (mut haul, mut next) = (Haul { jumped, moved, riders: Riders::CarriedIfNear }, 0);
    while let Some(&(id, before)) = haul.jumped.get(next) {
        haul.bring_what_hangs(world, id, before);
        next += 1;
    }
}

/// One teleport, and all that it takes along. No body is moved twice, however many ways lead to it.
struct Haul {
    /// What has been moved and may have more to bring, with where it was.
    jumped: Vec<(EntityId, Pose)>,
    moved: BTreeSet<EntityId>,
    riders: Riders,
}

impl Haul {
    /// Claims those of `first` that have not been moved, and every body that rests on one of them or, with
    /// `by_joints`, is joined to one.
    fn claim(&mut self, world: &World, mut first: Vec<EntityId>, by_joints: bool) -> Vec<EntityId> {
        first.retain(|body| self.moved.insert(*body));
        let (mut bodies, mut next) = (first, 0);
        while let Some(&body) = bodies.get(next) {
            let mut more = bodies_resting_on(world, body);
            if by_joints {
                let tops = world.joints.partners_of(body).filter_map(|it| world.entities.ancestors(it).last());
                more.extend(tops.filter(|it| world[*it].is_simulated()));
            }
            bodies.extend(more.into_iter().filter(|it| self.moved.insert(*it)));
            next += 1;
        }
        bodies
    }

    fn carry(&mut self, world: &mut World, body: EntityId, pose: Pose) {
        let (pose, mut parts) = (Pose::from_parts(pose.translation, pose.rotation.normalize()), Vec::new());
        pose::jump_alone(world, body, pose, self.riders, &mut parts);
        // What rests on the body itself has been claimed with it.
        self.jumped.extend(parts.into_iter().filter(|(part, _)| *part != body));
    }

    /// A nudge only tugs at what hangs. After an edit, only the bodies that are placed in its frame come along.
    fn bring_what_hangs(&mut self, world: &mut World, id: EntityId, before: Pose) {
        // A new trailer has no place until it has found its leader.
        let is_arriving = world[id].mode == Mode::Trailer && world[id].untouched_since == Some(world.tick);
        if world[id].is_simulated() || is_arriving || !world.physics[id].has_joints() {
            return;
        }
        let change = world.pose(id) * before.inverse();
        let mut hanging = world.joints.holders_of(id);
        hanging.retain(|body| {
            let position = world.pose(*body).translation;
            world[*body].is_simulated()
                && match self.riders {
                    Riders::Carried => world[*body].parent == Some(id),
                    Riders::CarriedIfNear => change.transform_point(position).distance(position) > NUDGE,
                }
        });
        for body in self.claim(world, hanging, true) {
            self.carry(world, body, change * world.pose(body));
        }
    }

    fn bring_what_rests(&mut self, world: &mut World, id: EntityId, before: Pose) {
        let (change, is_edit) = (world.pose(id) * before.inverse(), self.riders == Riders::Carried);
        for first in bodies_resting_on(world, id) {
            let motion = change.transform_point(world.pose(first).translation) - world.pose(first).translation;
            let is_carried = is_edit || motion.length() <= NUDGE;
            // One that is left behind must not be left inside its floor.
            if !is_carried && !world.physics.is_sunk_in(first, id) {
                continue;
            }
            let vertical = body::vertical_of_body(world, first);
            let change = if is_carried { change } else { Pose::from_translation(vertical * motion.dot(vertical)) };
            for body in self.claim(world, vec![first], false) {
                let mut pose = change * world.pose(body);
                if !is_edit && is_carried {
                    pose.translation = stopped_by_walls(world, body, id, pose.translation);
                }
                self.carry(world, body, pose);
            }
        }
    }
}

fn stopped_by_walls(world: &mut World, body: EntityId, base: EntityId, goal: Vec3) -> Vec3 {
    let (object, motion) = (&world.physics[body], goal - world.pose(body).translation);
    let Some(core) = object.core() else { return goal };
    let core = Capsule { radius: (core.radius - SKIN).max(0.0), ..core };
    let region = core.swept_bounds(motion);
    world.vicinity.clear();
    for other in world.physics.fixtures_within(&region).filter(|it| it.id != base && it.traits.role != Role::Swept) {
        if object.relation(other) == Relation::Block {
            world.vicinity.add(other, &region);
        }
    }
    let Some(hit) = world.vicinity.sweep(&core, motion) else { return goal };
    object.position() + motion * hit.share + frame::flatten(motion * (1.0 - hit.share), hit.normal)
}

/// Gives each fresh body the motion of what it starts on, once movers have shown what that is.
fn start_with_bases(world: &mut World) {
    let mut fresh = std::mem::take(&mut world.cargo.fresh).to_vec();
    fresh.retain(|id| world.get(*id).is_some_and(|it| it.is_simulated()) && world.physics[*id].velocity == Vec3::ZERO);
    let mut bases: BTreeMap<EntityId, EntityId> =
        fresh.iter().filter_map(|id| Some((*id, moving_base_under(world, *id)?))).collect();
    let mut waiting: Vec<(EntityId, EntityId)> = bases.iter().map(|(id, base)| (*id, *base)).collect();
    while let Some((id, base)) = waiting.pop() {
        let mut beside: Vec<EntityId> = world.joints.partners_of(id).collect();
        world.physics.bodies_within(&world.physics[id].bounds().loosened(SKIN * 5.0), |other| beside.push(other.id));
        beside.retain(|other| fresh.binary_search(other).is_ok() && !bases.contains_key(other));
        for other in beside {
            bases.insert(other, base);
            waiting.push((other, base));
        }
    }
    for (id, base) in bases {
        let (base, centre) = (&world.physics[base], world.physics[id].pivot());
        let (velocity, angular) = match base.traits.role {
            Role::Mover => ((base.carry(centre) - centre) / world.dt(), base.angular),
            _ => (base.velocity_at(centre), base.angular),
        };
        world.physics.set_velocity(id, velocity);
        world.physics.set_angular(id, angular);
    }
}

/// The mover, or the heavier body, that a body starts on or joined to, if that is under way.
fn moving_base_under(world: &World, id: EntityId) -> Option<EntityId> {
    let own = &world.physics[id];
    let is_under_way = |other: &crate::physics::Object| match other.traits.role {
        Role::Mover => other.has_moved(),
        Role::Body => {
            other.traits.mass > own.traits.mass && (other.velocity, other.angular) != (Vec3::ZERO, Vec3::ZERO)
        }
        Role::Scenery | Role::Swept => false,
    };
    let mut nearest = world.joints.partners_of(id).find(|it| is_under_way(&world.physics[*it])).map(|it| (0.0, it));
    let vertical = std::cell::LazyCell::new(|| actor::surroundings_now(world, id).vertical().unwrap_or_default());
    world.physics.obstacles_within(&own.bounds().loosened(STARTS_ON), |other| {
        if is_under_way(other)
            && own.relation(other) == Relation::Block
            && let Some((gap, normal)) = own.gap_to_start_of(other, STARTS_ON)
            && normal.dot(*vertical) > rolling::FLOOR
            && nearest.is_none_or(|(least, _)| gap < least)
        {
            nearest = Some((gap, other.id));
        }
    });
    nearest.map(|(_, base)| base)
}
