//! A character, a mover or a winch pulls on a joint with endless force. This keeps that from dragging a body through
//! a wall, and a character from lifting itself.

use super::{Hold, Key};
use crate::geometry::{BoundingVolume, Vec3};
use crate::id::EntityId;
use crate::level::JointKind;
use crate::physics::queries::are_within;
use crate::physics::{Object, Physics, Relation, Role};

/// A dragged body is caught once it is this deep in something and going deeper, in metres.
const SUNK: f32 = 0.015;
/// Or once its joint is this far open. The joint is firm again when a fifth of that is left.
const OPEN: f32 = 0.05;
/// A radian of twist counts as this many metres of that.
const TWIST: f32 = 0.15;
/// A joint that gives way can still bear twice the weight that it drags, and speed that up by this many m/s².
const TUG: f32 = 60.0;
/// The most bodies that are followed from one.
const LARGEST_ASSEMBLY: usize = 64;

impl Physics {
    /// `first` and the bodies that are joined to it, however indirectly. `more` adds to those of each.
    pub(super) fn assembly(&self, first: EntityId, more: impl Fn(EntityId, &mut Vec<EntityId>)) -> Vec<EntityId> {
        let (mut bodies, mut next) = (vec![first], 0);
        let joints = &self.rapier.world;
        while next < bodies.len().min(LARGEST_ASSEMBLY) {
            let mut others = Vec::new();
            more(bodies[next], &mut others);
            for (a, b, ..) in
                self[bodies[next]].body.into_iter().flat_map(|body| joints.impulse_joints.attached_joints(body))
            {
                let simulated = [a, b].map(|body| &joints.bodies[body]).into_iter().filter(|body| body.is_dynamic());
                others.extend(simulated.map(|body| self.objects[body.user_data as usize].id));
            }
            for other in others {
                if self[other].traits.role == Role::Body && !bodies.contains(&other) {
                    bodies.push(other);
                }
            }
            next += 1;
        }
        bodies
    }

    /// Whether the joint would pull on its own far end, as on a character who stands on its body or has jumped off that.
    fn is_bootstrap(&self, key: &Key) -> bool {
        let tie = &self.joints[key];
        let Some(to) = tie.coupling.to.map(|to| &self[to]) else { return false };
        let holder = to.traits.carrier.and_then(|carrier| self.get(carrier)).unwrap_or(to);
        if !holder.traits.is_character {
            // A body would tow itself by what only goes along with it, such as its own child.
            let is_passive = holder.id != to.id && tie.coupling.bearer != Some(holder.id);
            return is_passive
                && holder.traits.role == Role::Body
                && self.assembly(key.0, |_, _| {}).contains(&holder.id);
        }
        let up = holder.pose.rotation * Vec3::Y;
        let Some(base) = holder.base.and_then(|base| self.get(base)) else {
            return tie.hold == Hold::Slack && (holder.position() - self[key.0].position()).dot(up) > 0.0;
        };
        let below = |id: EntityId, others: &mut Vec<EntityId>| {
            self.contacts_of(id, |contact| others.extend((contact.normal.dot(up) > 0.5).then_some(contact.other)));
            // Rapier has no contacts until its first step.
            if others.is_empty() {
                let body = &self[id];
                self.bodies_within(&body.bounds().loosened(OPEN), |other| {
                    let is_lower = (body.position() - other.position()).dot(up) > 0.0;
                    others.extend((is_lower && are_within(body, other, OPEN)).then_some(other.id));
                });
            }
        };
        let base = base.traits.carrier.and_then(|carrier| self.get(carrier)).unwrap_or(base);
        base.traits.role == Role::Body && self.assembly(base.id, below).contains(&key.0)
    }

    pub(super) fn slacken_joints(&mut self) {
        for (key, tie) in self.joints.clone().iter() {
            match (self.is_bootstrap(key), tie.hold) {
                (true, Hold::Firm | Hold::GivingWay) => self.set_hold(key, Hold::Slack),
                (false, Hold::Slack) => self.set_hold(key, Hold::GivingWay),
                _ => {}
            }
        }
    }

    fn set_hold(&mut self, key: &Key, hold: Hold) {
        if self.joints[key].hold != hold {
            self.joints.entry(key.clone()).and_modify(|tie| tie.hold = hold);
            self.wake(key.0);
        }
    }

    /// Whether a body was dragged deeper into scenery or a mover in the last step.
    fn is_caught(&self, body: &Object) -> bool {
        let deepest = body.geometry.as_ref().map_or(SUNK, |geometry| SUNK.min(geometry.core / 4.0));
        let before = Object { pose: body.previous, ..body.clone() };
        self.fixtures_within(&body.bounds().loosened(SUNK)).any(|other| {
            let gap = |body: &Object| body.gap_to_start_of(other, 0.0).map_or(0.0, |(gap, _)| gap);
            let is_firm = other.traits.role != Role::Swept && body.relation(other) == Relation::Block;
            is_firm && gap(body) < -deepest && gap(body) < gap(&before)
        })
    }

    /// Whether scenery or a mover would stop a body from going by `motion`. A firm joint would win against that.
    fn is_in_the_way(&self, body: &Object, motion: Vec3) -> bool {
        let is_firm = |other: &Object| {
            matches!(other.traits.role, Role::Scenery | Role::Mover)
                && !other.has_moved()
                && body.relation(other) == Relation::Block
        };
        body.geometry.is_some()
            && motion.length() > SUNK
            && self.sweep_shape(body, motion, is_firm).distance(motion) > SUNK
    }

    /// Lets a joint give way, or hold firm again. `is_dragged` says that an end that is not simulated has moved.
    pub(super) fn limit_force(&mut self, key: &Key, is_dragged: bool) {
        let tie = &self.joints[key];
        let Some(handle) = tie.made.map(|made| made.joint) else { return };
        let (coupling, was_giving_way) = (&tie.coupling, tie.hold == Hold::GivingWay);
        let Some(ends) = self.ends(handle) else { return };
        let (offset, centre) = (ends.offset(), ends.frames[1].translation);
        let twist = coupling.twist(ends.frames[0].rotation.inverse() * ends.frames[1].rotation) * TWIST;
        let gap = coupling.error(offset).length().max(twist);
        // A rope is reeled in a little at a time. Any other joint may be torn open by a nudge, or by its neighbours.
        let is_open = gap > if coupling.kind == JointKind::Rope { OPEN / 50.0 } else { OPEN };
        if !(is_dragged || was_giving_way || is_open) {
            return;
        }
        let simulated = [Some(key.0), coupling.bearer, coupling.to].into_iter().flatten();
        let Some(first) = simulated.into_iter().find(|id| self[*id].traits.role == Role::Body) else { return };
        let bodies = self.assembly(first, |_, _| {});
        let is_towed = is_dragged && !coupling.kind.is_line() && first == key.0;
        let tower = if is_towed { coupling.to.map(|to| &self[to]) } else { None };
        let is_blocked = |id: &EntityId| {
            let body = &self[*id];
            let motion = match tower {
                Some(tower) if *id == first => tower.carry(body.position()) - body.position(),
                _ => body.velocity * self.dt,
            };
            self.is_caught(body) || (tower.is_some() && self.is_in_the_way(body, motion))
        };
        let gives_way = coupling.kind != JointKind::Spring
            && (gap > if was_giving_way { OPEN / 5.0 } else { OPEN } || bodies.iter().any(is_blocked));
        if !gives_way && !was_giving_way {
            return;
        }
        let riders = self.loads.iter().filter(|load| bodies.contains(&load.body));
        let own = bodies.iter().filter_map(|id| self[*id].body).map(|body| &self.rapier.world.bodies[body]);
        let loads = riders
            .map(|load| (load.mass, load.pull * load.mass))
            .chain(own.map(|body| (body.mass(), body.user_force())));
        let force: f32 = loads.map(|(mass, weight)| mass * TUG + weight.length() * 2.0).sum();
        let lever = bodies.iter().map(|id| self[*id].pivot().distance(centre)).fold(TWIST, f32::max);
        let torque = (twist > OPEN / 5.0).then_some(force * lever);
        let data = match gives_way {
            true => {
                coupling.giving_way(self.dt, offset, force.min(coupling.keys.breaks_at.unwrap_or(f32::MAX)), torque)
            }
            false => coupling.for_rapier(self.dt),
        };
        if let Some(joint) = self.rapier.world.impulse_joints.get_mut(handle, false) {
            joint.data = rapier3d::prelude::GenericJoint { local_frame1: joint.data.local_frame1, ..data };
            joint.impulses = Default::default();
        }
        self.set_hold(key, if gives_way { Hold::GivingWay } else { Hold::Firm });
    }
}
