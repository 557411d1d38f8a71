//! Which solids are in contact, so that each meeting is reported once.

use super::{Object, Physics, Role};
use crate::digest::Digest;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::store::Shared;
use rapier3d::prelude::ContactPair;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Rapier reports a pair while it is still 2 cm apart. It has met once it pushes, or is this close.
const MET: f32 = 0.001;
/// A body that is this close to something still rests on it.
const RESTING: f32 = 0.015;

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub other: EntityId,
    pub point: Vec3,
    /// Toward the one whose contact this is.
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Bump {
    pub id: EntityId,
    pub contact: Contact,
}

/// Who says that a pair is in contact. Rapier and a character can both know of the same one.
#[derive(Clone, Copy, Default)]
struct Witnesses {
    rapier: bool,
    own_sweeps: bool,
    is_curved: bool,
    /// The normal with which they met, and how many pairs had met before.
    normal: Vec3,
    order: u64,
}

#[derive(Clone, Default)]
pub struct Meetings {
    /// Each pair both ways round.
    pairs: Shared<BTreeMap<(EntityId, EntityId), Witnesses>>,
    approaching: Vec<(EntityId, EntityId)>,
    met: u64,
    /// The contacts that have ended in this tick.
    pub parted: Vec<(EntityId, Vec3)>,
    pub changes: Vec<(u32, u32, bool)>,
    /// Those with a new collider. Rapier will report the contacts that they keep, and not those that they lose.
    pub reshaped: Vec<EntityId>,
}

impl Meetings {
    pub(super) fn digest(&self, digest: &mut Digest) {
        // Between ticks `changes` is empty, and `parted` is only waiting to be cleared.
        let Self { pairs, approaching, met: _, parted: _, changes: _, reshaped } = self;
        for ((own, other), Witnesses { rapier, own_sweeps, is_curved: _, normal, order }) in pairs.iter() {
            digest.id(*own).id(*other).flag(*rapier).flag(*own_sweeps).vector(*normal).word(*order);
        }
        for id in approaching.iter().flat_map(|(a, b)| [a, b]).chain(reshaped) {
            digest.id(*id);
        }
    }

    pub(super) fn unshared_bytes(&self, other: &Self) -> usize {
        self.pairs.unshared_bytes(&other.pairs, self.pairs.len() * 64)
    }

    fn of(&self, id: EntityId) -> SmallVec<[(EntityId, Witnesses); 8]> {
        let all = (id, EntityId::from_bits(0))..=(id, EntityId::from_bits(u64::MAX));
        self.pairs.range(all).map(|((_, other), witnesses)| (*other, *witnesses)).collect()
    }
}

impl Physics {
    fn meet(&mut self, id: EntityId, contact: Contact, by_rapier: bool) {
        if !self.meetings.pairs.contains_key(&(id, contact.other)) {
            self.bumps.push(Bump { id, contact });
            self.meetings.met += 1;
            for (own, other, normal) in [(id, contact.other, contact.normal), (contact.other, id, -contact.normal)] {
                let surface = &self[other];
                let is_curved = !surface.traits.is_character
                    && surface.geometry.as_ref().is_some_and(|geometry| geometry.is_curved());
                self.objects[own.index()].contacts += 1;
                self.objects[own.index()].curved_contacts += u32::from(is_curved);
                self.meetings.pairs.insert(
                    (own, other),
                    Witnesses { is_curved, normal, order: self.meetings.met, ..Witnesses::default() },
                );
            }
        }
        self.testify(id, contact.other, by_rapier, true);
    }

    fn testify(&mut self, id: EntityId, other: EntityId, by_rapier: bool, is_in_contact: bool) {
        let mut is_witnessed = false;
        for pair in [(id, other), (other, id)] {
            let Some(witnesses) = self.meetings.pairs.get_mut(&pair) else { return };
            if by_rapier {
                witnesses.rapier = is_in_contact;
            } else if pair.0 == id {
                witnesses.own_sweeps = is_in_contact;
            }
            is_witnessed |= witnesses.rapier || witnesses.own_sweeps;
        }
        if !is_witnessed {
            self.part(id, other);
        }
    }

    fn part(&mut self, id: EntityId, other: EntityId) {
        for pair in [(id, other), (other, id)] {
            if let Some(witnesses) = self.meetings.pairs.remove(&pair) {
                self.meetings.parted.push((pair.0, witnesses.normal));
                self.objects[pair.0.index()].contacts -= 1;
                self.objects[pair.0.index()].curved_contacts -= u32::from(witnesses.is_curved);
            }
        }
    }

    pub(super) fn forget_meetings(&mut self, id: EntityId) {
        self.meetings.of(id).into_iter().for_each(|(other, _)| self.part(id, other));
    }

    pub(super) fn forget_rapier_meetings(&mut self, id: EntityId) {
        self.meetings.of(id).into_iter().for_each(|(other, _)| self.testify(id, other, true, false));
    }

    /// Takes the whole list of what a character or a projectile is now in contact with.
    pub fn report_contacts(&mut self, id: EntityId, contacts: &[Contact]) {
        let known = self.meetings.of(id);
        for (other, witnesses) in &known {
            if witnesses.own_sweeps && !contacts.iter().any(|contact| contact.other == *other) {
                self.testify(id, *other, false, false);
            }
        }
        for contact in contacts {
            if !known.iter().any(|(other, witnesses)| *other == contact.other && witnesses.own_sweeps) {
                self.meet(id, *contact, false);
            }
        }
    }

    pub(super) fn update_meetings(&mut self) {
        while let Some(id) = self.meetings.reshaped.pop() {
            for (other, _) in self.meetings.of(id) {
                if self.active_pair(&self[id], &self[other]).is_none() {
                    self.testify(id, other, true, false);
                }
            }
        }
        let mut changes = std::mem::take(&mut self.meetings.changes);
        let mut approaching = std::mem::take(&mut self.meetings.approaching);
        for (a, b, has_started) in changes.drain(..) {
            let (a, b) = (self.objects[a as usize].id, self.objects[b as usize].id);
            if has_started {
                approaching.push((a.min(b), a.max(b)));
            } else {
                self.testify(a, b, true, false);
            }
        }
        approaching.sort_unstable();
        approaching.dedup();
        approaching.retain(|&(a, b)| {
            let Some((own, other)) = self.get(a).zip(self.get(b)) else { return false };
            let Some(pair) = self.active_pair(own, other) else { return false };
            let mut first = None;
            self.contacts_in(pair, own, MET, |contact| first = first.or(Some(contact)));
            first.map(|contact| self.meet(a, contact, true)).is_none()
        });
        (self.meetings.changes, self.meetings.approaching) = (changes, approaching);
    }

    fn active_pair(&self, a: &Object, b: &Object) -> Option<&ContactPair> {
        // Rapier searches all the pairs of the first, so that must not be the ground.
        let is_first = a.traits.role == Role::Body && (b.traits.role != Role::Body || a.contacts <= b.contacts);
        let [first, second] = if is_first { [a, b] } else { [b, a] };
        self.rapier
            .world
            .narrow_phase
            .contact_pair(first.collider?, second.collider?)
            .filter(|pair| pair.has_any_active_contact())
    }

    fn contacts_in(&self, pair: &ContactPair, own: &Object, within: f32, mut visit: impl FnMut(Contact)) {
        let colliders = [pair.collider1, pair.collider2].map(|handle| self.rapier.world.colliders.get(handle));
        let [Some(first), Some(second)] = colliders else { return };
        let is_first = own.collider == Some(pair.collider1);
        let other = &self.objects[if is_first { second.user_data } else { first.user_data } as usize];
        for manifold in pair.solver_manifolds().iter().filter(|manifold| !manifold.data.solver_contacts.is_empty()) {
            let touching = manifold.points.iter().filter(|point| point.dist < within || point.data.impulse > 0.0);
            let Some(deepest) = touching.min_by(|a, b| a.dist.total_cmp(&b.dist)) else { continue };
            let on_first = first.position().transform_point(
                manifold.subshape_pos1().map_or(deepest.local_p1, |part| part.transform_point(deepest.local_p1)),
            );
            let on_second = second.position().transform_point(
                manifold.subshape_pos2().map_or(deepest.local_p2, |part| part.transform_point(deepest.local_p2)),
            );
            // A body has moved on since the contact was found, so the still side's point is the true one.
            let point = match (own.traits.role == Role::Body, other.traits.role == Role::Body) {
                (true, true) => on_first.midpoint(on_second),
                (is_body, _) if is_body == is_first => on_second,
                _ => on_first,
            };
            visit(Contact { other: other.id, point, normal: manifold.data.normal * if is_first { -1.0 } else { 1.0 } });
        }
    }

    /// Whether a body had no floor when it met `other`.
    pub fn is_first_floor(&self, id: EntityId, other: EntityId, is_floor: impl Fn(Vec3) -> bool) -> bool {
        let known = self.meetings.of(id);
        let order = known.iter().find(|(with, _)| *with == other).map_or(u64::MAX, |(_, meeting)| meeting.order);
        !known.iter().any(|(_, meeting)| meeting.order < order && is_floor(meeting.normal))
            && !self.meetings.parted.iter().any(|(own, normal)| *own == id && is_floor(*normal))
    }

    /// Visits everything that a body rests against.
    pub fn contacts_of(&self, id: EntityId, mut visit: impl FnMut(Contact)) {
        let own = &self[id];
        for pair in
            own.collider.iter().flat_map(|collider| self.rapier.world.narrow_phase.contact_pairs_with(*collider))
        {
            self.contacts_in(pair, own, RESTING, &mut visit);
        }
    }
}
