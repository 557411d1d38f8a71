//! Joints: what each holds to, and how its body was placed.

mod mending;

use super::pose::NUDGE;
use super::prelude::*;
use crate::digest::Digest;
use crate::level::names::OWNER;
use crate::level::{DEEPEST, Joint, Placement, Text};
use crate::movement::path;
use crate::physics::Coupling;
use std::collections::BTreeSet;

#[derive(Clone)]
struct Link {
    name: Text,
    /// `None` for the world.
    to: Option<EntityId>,
    /// The body's pose in the frame of `to`. Limits are measured from it.
    placed: Pose,
    /// One of its ends is not enabled, so it holds nothing.
    is_idle: bool,
}

#[derive(Clone, Default)]
pub struct Joints {
    /// By body.
    links: ById<Vec<Link>>,
    /// Each entity that is held to, with each body that holds to it.
    holders: Shared<BTreeSet<(EntityId, EntityId)>>,
    /// Bodies whose joints may have changed. What those name may not exist until a whole spawn or reload is done.
    changed: Group,
    /// Those of them that an edit has placed anew.
    edited: Group,
    /// Jointed bodies that have been teleported since the last step.
    jumped: Group,
}

impl Component for Joints {
    const KEYS: Keys = keys![joints, body];

    fn check(world: &World, proposal: &Proposal) -> Result<(), Problem> {
        match proposal.id {
            Some(id) => check_joints(world, id, proposal.def),
            None => check_spawned_joints(world, proposal.members),
        }
    }

    #[inline]
    fn settle(world: &mut World, stage: Settle) {
        if let Settle::Placed = stage {
            link_joints(world);
        }
    }

    fn sync(world: &mut World, change: &Transition) {
        let id = change.id;
        if change.new.is_none() {
            for body in world.joints.holders_of(id) {
                let links = world.joints.links[body].iter().filter(|link| link.to == Some(id));
                for name in links.map(|link| link.name.clone()).collect::<Vec<_>>() {
                    remove_joint(world, body, &name);
                }
            }
        }
        if change.new.is_some() && world.physics[id].has_joints() {
            let is_stale = |it: &Coupling| it.to == Some(id) && it.bearer != bearer_of(world, id);
            let mut holders = world.joints.holders_of(id);
            holders.retain(|body| world.physics.joints_of(*body).any(is_stale));
            for body in holders {
                world.joints.changed.set(body, true);
            }
        }
        if change.is_toggled {
            for body in world.joints.holders_of(id).into_iter().chain(world.joints.links.contains(id).then_some(id)) {
                world.joints.changed.set(body, true);
            }
        }
        let [old, new] = [change.old, change.new].map(|def| def.map_or(&[][..], |def| &def.joints.0));
        if old == new || change.cause == Cause::Simulation {
            return;
        }
        let is_among = |all: &[(Text, Joint)], (name, joint): &(Text, Joint)| {
            all.iter().any(|(own, it)| own == name && it.kind == joint.kind && it.keys.to == joint.keys.to)
        };
        for (name, _) in old.iter().filter(|joint| !is_among(new, joint)) {
            unlink(world, id, name);
        }
        world.joints.changed.set(id, change.new.is_some());
        if change.cause == Cause::Edit && new.iter().any(|joint| !is_among(old, joint)) {
            world.joints.edited.set(id, true);
        }
        if change.old.is_some() && change.cause != Cause::Edit {
            link_joints(world);
        }
    }

    fn step(world: &mut World, phase: Phase) {
        match phase {
            Phase::Movers => {
                link_joints(world);
                mending::mend_joints(world);
            }
            Phase::Report => {
                for (body, name) in std::mem::take(&mut world.physics.broken_joints) {
                    remove_joint(world, body, &name);
                    world.emit(body, EventKind::JointBroke, Detail::Name("name", name));
                }
            }
            _ => {}
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { links, holders: _, changed, edited, jumped } = self;
        hashes.table(links, |links, digest: &mut Digest| {
            for Link { name, to, placed, is_idle: _ } in links {
                digest.text(name).id(*to).pose(placed);
            }
        });
        for id in changed.iter().chain(edited.iter()).chain(jumped.iter()) {
            hashes.level.id(*id);
        }
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.links.slots().unshared_bytes(other.links.slots(), |(_, links)| size_of_val(&links[..]))
            + self.holders.unshared_bytes(&other.holders, self.holders.len() * 32)
    }

    #[inline]
    fn moved(world: &mut World, id: EntityId, how: Move) {
        let Move::Teleported(riders) = how else { return };
        if !world.physics[id].has_joints() {
            return;
        }
        if world[id].is_simulated() {
            world.joints.jumped.set(id, true);
        }
        if riders == Riders::Carried || world[id].untouched_since == Some(world.tick) {
            let own = world.joints.links.contains(id).then_some(id);
            for body in world.joints.holders_of(id).into_iter().chain(own) {
                world.joints.changed.set(body, true);
                world.joints.edited.set(body, true);
            }
        }
    }
}

impl Joints {
    /// The bodies that have a joint to `id`.
    pub(in crate::world) fn holders_of(&self, id: EntityId) -> Vec<EntityId> {
        let all = (id, EntityId::from_bits(0))..=(id, EntityId::from_bits(u64::MAX));
        self.holders.range(all).map(|(_, body)| *body).collect()
    }

    /// Everything at the other end of a joint from `id`.
    pub(in crate::world) fn partners_of(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        let held = self.links.get(id).into_iter().flatten().filter_map(|link| link.to);
        held.chain(self.holders_of(id))
    }
}

/// Refuses new keys for `id` if one of their joints holds to nothing, or to `id` itself.
fn check_joints(world: &World, id: EntityId, def: &EntityDef) -> Result<(), Problem> {
    let is_new =
        |(name, joint): &&(Text, Joint)| world[id].def.joints.get(name).is_none_or(|old| old.keys.to != joint.keys.to);
    for to in def.joints.0.iter().filter(is_new).filter_map(|(_, joint)| joint.keys.to.as_ref()) {
        if world.living(id, &to.to_value())? == Some(id) {
            let hint = "name another entity, or leave `to` out for the world";
            return Err(Problem::new("a joint cannot hold a body to itself", hint));
        }
    }
    Ok(())
}

/// Refuses to spawn a prefab's `members` if a joint holds to something that is neither among them nor in the level.
fn check_spawned_joints(world: &World, members: &[Placement]) -> Result<(), Problem> {
    let held = members.iter().flat_map(|member| {
        let named = member.def.joints.0.iter().filter_map(|(_, joint)| joint.keys.to.as_ref());
        named.filter(|to| member.owner.is_none() || &*to.0 != OWNER)
    });
    let is_member = |name: &Text| {
        members.iter().any(|it| [&it.own_name, &it.def.name].iter().any(|own| own.as_ref() == Some(name)))
    };
    held.filter(|to| !is_member(&to.0)).try_for_each(|to| world.living(EntityId::LEVEL, &to.to_value()).map(drop))
}

/// Makes the joints that are new, and brings the rest up to date.
pub fn link_joints(world: &mut World) {
    if world.joints.changed.is_empty() {
        return;
    }
    let edited = std::mem::take(&mut world.joints.edited);
    for body in std::mem::take(&mut world.joints.changed).members() {
        let Some(def) = world.get(body).map(|entity| entity.def.clone()) else { continue };
        for (name, joint) in &def.joints.0 {
            link(world, body, name, joint, edited.contains(&body));
        }
    }
}

fn link(world: &mut World, body: EntityId, name: &Text, joint: &Joint, is_edited: bool) {
    let known = world.joints.links.get(body).and_then(|links| links.iter().find(|link| link.name == *name)).cloned();
    let find = |name: &str| world.resolve(body, name).filter(|to| world.get(*to).is_some() && *to != body);
    let to = match (&known, &joint.keys.to) {
        (Some(link), _) => link.to,
        (None, None) => None,
        (None, Some(to)) => match find(&to.0) {
            None => return remove_joint(world, body, name),
            found => found,
        },
    };
    let frame = to.map_or(Pose::IDENTITY, |to| world.pose(to));
    let is_written = world.placement(body).is_some_and(|it| it.def.joints.get(name).is_some());
    let is_fresh = world[body].untouched_since == Some(world.tick);
    let placed = match &known {
        // Its owner may have been moved since they were made.
        None if is_fresh && world[body].is_free() && to.is_some() && to == world[body].parent => world[body].home,
        _ if is_fresh && (is_edited || known.is_none()) => frame.inv_mul(&world.pose(body)),
        _ if is_edited && is_written => {
            to.map_or(Pose::IDENTITY, |to| written_pose(world, to)).inv_mul(&written_pose(world, body))
        }
        Some(link) => link.placed,
        None => frame.inv_mul(&world.pose(body)),
    };
    let is_placed_anew =
        known.is_none_or(|link| link.is_idle || !link.placed.translation.abs_diff_eq(placed.translation, 1e-3));
    let is_idle = [Some(body), to].into_iter().flatten().any(|end| !world[end].is_enabled);
    let links = world.joints.links.get_or_default(body);
    links.retain(|link| link.name != *name);
    links.push(Link { name: name.clone(), to, placed, is_idle });
    world.joints.holders.extend(to.map(|to| (to, body)));
    if is_idle {
        return world.physics.set_joint(body, name, None);
    }
    let bearer = to.and_then(|to| bearer_of(world, to)).filter(|bearer| *bearer != body);
    let coupling = Coupling { kind: joint.kind, keys: joint.keys.clone(), to, bearer, placed };
    let is_torn = mending::is_torn(world, body, &coupling);
    world.physics.set_joint(body, name, Some(coupling));

    // The joint would drag a body that has wandered back through whatever lies between.
    let is_anchored = to.is_none_or(|to| !world[to].is_simulated()) && !joint.kind.is_line();
    let is_astray = is_anchored && (frame * placed).translation.distance(world.pose(body).translation) > NUDGE;
    if is_placed_anew && (is_astray || is_torn) && world[body].is_simulated() {
        mending::put_beside(world, body, to, placed);
    }
}

/// The body that an entity is attached to, however indirectly.
fn bearer_of(world: &World, id: EntityId) -> Option<EntityId> {
    world.entities.ancestors(id).last().filter(|top| *top != id && world[*top].def.body.is_some())
}

/// Where an entity's keys start it.
fn written_pose(world: &World, id: EntityId) -> Pose {
    let parent_of = |inner: &EntityId| {
        trailer::leader(world, *inner).or(world[*inner].parent.filter(|parent| world.get(*parent).is_some()))
    };
    // What is free remembers the frame that it started in, so scripts can close a cycle.
    std::iter::successors(Some(id), parent_of).take(DEEPEST + 1).fold(Pose::IDENTITY, |inner, id| {
        let entity = &world[id];
        let along = entity.def.path.as_ref().map_or(Pose::IDENTITY, |it| path::pose_at(it, it.time));
        let own = match trailer::leader(world, id) {
            Some(leader) => world.pose(leader).inv_mul(&world.pose(id)),
            None if entity.is_free() => placing::start_pose(world, id),
            None => entity.home * along,
        };
        own * inner
    })
}

fn unlink(world: &mut World, body: EntityId, name: &Text) {
    let Some(links) = world.joints.links.get_mut(body) else { return };
    let Some(gone) = links.extract_if(.., |link| link.name == *name).next() else { return };
    if let Some(to) = gone.to.filter(|to| links.iter().all(|link| link.to != Some(*to))) {
        world.joints.holders.remove(&(to, body));
    }
    if world.joints.links[body].is_empty() {
        world.joints.links.remove(body);
    }
    world.physics.set_joint(body, name, None);
}

/// Takes a joint out of its body's keys too.
fn remove_joint(world: &mut World, body: EntityId, name: &Text) {
    unlink(world, body, name);
    world.write_key(body, &["joints", name], &Value::None, Cause::Simulation).ok();
}
