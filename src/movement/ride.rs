//! Being carried by a base and pushed by movers.

use super::{Footing, Plane};
use crate::geometry::{BoundingVolume, Quat, Vec3};
use crate::id::EntityId;
use crate::physics::{Capsule, Object, Physics, Relation, Role, SKIN, Vicinity};
use smallvec::SmallVec;

/// Pushes smaller than this, in metres, are rounding.
const NEGLIGIBLE: f32 = 2e-4;
/// If this many rounds of pushing do not find room, there is none.
const ROUNDS: usize = 10;

/// Movers move before characters do, and bodies after, so each has its own pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Movers,
    Bodies,
}

pub struct Rider<'a> {
    pub object: &'a Object,
    pub capsule: Capsule,
    pub footing: Option<Footing>,
    pub plane: Option<Plane>,
}

pub struct Ride {
    pub position: Vec3,
    /// How the base turned.
    pub turn: Quat,
    /// How far it was pushed from where its base would have put it.
    pub pushed: Vec3,
    /// The last mover that struck it, and how much of `pushed` came from such blows.
    pub struck: Option<(EntityId, Vec3)>,
    /// The mover that left it no room. It has then not been moved.
    pub squeezed_by: Option<EntityId>,
}

impl Ride {
    pub fn to(position: Vec3) -> Self {
        Self { position, turn: Quat::IDENTITY, pushed: Vec3::ZERO, struck: None, squeezed_by: None }
    }
}

impl Rider<'_> {
    fn is_moved_by(&self, other: &Object, phase: Phase) -> bool {
        let is_carried = other.traits.carrier.is_some();
        other.has_moved()
            && match other.traits.role {
                Role::Mover => is_carried == (phase == Phase::Bodies),
                Role::Body => phase == Phase::Bodies && self.object.yields_to(other),
                Role::Scenery | Role::Swept => false,
            }
    }

    /// `None` when nothing near it has moved.
    pub fn ride(&self, physics: &Physics, phase: Phase, scratch: &mut Vicinity) -> Option<Ride> {
        let start = self.capsule.centre;
        let base = self.footing.and_then(|footing| Some((footing, physics.get(footing.base)?)));
        let moved_base = base
            .filter(|(footing, base)| base.pose != footing.base_pose && self.object.relation(base) == Relation::Block);
        let (carried, turn) = moved_base.map_or((start, Quat::IDENTITY), |(footing, base)| {
            let has_turned = base.pose.rotation != footing.base_pose.rotation;
            let turn = if has_turned {
                (base.pose.rotation * footing.base_pose.rotation.inverse()).normalize()
            } else {
                Quat::IDENTITY
            };
            (base.pose.transform_point(footing.anchor), self.plane.map_or(turn, |plane| plane.twist(turn)))
        });
        let base = moved_base.map(|(_, base)| base.id);
        let capsule = Capsule { half: turn * self.capsule.half, ..self.capsule };

        let mut ride = Ride { turn, ..Ride::to(self.plane.map_or(carried, |plane| plane.nearest(carried))) };
        let mut culprit = base;
        for _ in 0..ROUNDS {
            // Each obstacle is swept in its own frame, from where the rider stood relative to it.
            let mut near: SmallVec<[(EntityId, Option<Vec3>); 8]> = SmallVec::new();
            let region = capsule.at(start).swept_bounds(ride.position - start).loosened(SKIN);
            let mut consider = |other: &Object| {
                let from = if Some(other.id) == base {
                    Some(carried)
                } else {
                    self.is_moved_by(other, phase).then(|| other.carry(start))
                };
                let is_firm = from.is_some() || matches!(other.traits.role, Role::Scenery | Role::Mover);
                if is_firm && self.object.relation(other) == Relation::Block {
                    near.push((other.id, from));
                }
            };
            for slot in physics.fixtures_within(&region) {
                consider(slot);
            }
            if phase == Phase::Bodies {
                physics.bodies_within(&region, consider);
            }
            if culprit.is_none() && near.iter().all(|(_, from)| from.is_none()) {
                return None;
            }
            let mut is_clear = true;
            for (id, moved_from) in near {
                let from = capsule.at(moved_from.unwrap_or(start));
                let motion = ride.position - from.centre;
                if motion.length() < 1e-5 {
                    continue;
                }
                scratch.clear();
                scratch.add(&physics[id], &from.swept_bounds(motion));
                let Some(hit) = scratch.sweep(&from, motion) else { continue };
                let depth = -motion.dot(hit.normal) * (1.0 - hit.share) + (SKIN / 2.0 - hit.gap).clamp(0.0, SKIN);
                if depth > NEGLIGIBLE {
                    let push = self.plane.map_or(hit.normal, |plane| plane.way_along(hit.normal)) * depth;
                    ride.position += push;
                    is_clear = false;
                    if moved_from.is_some() && Some(id) != base {
                        culprit = Some(id);
                        ride.struck = Some((id, ride.struck.map_or(push, |(_, earlier)| earlier + push)));
                    }
                }
            }
            if is_clear {
                ride.pushed = ride.position - carried;
                // The floor or a wall may have turned the blow.
                ride.struck = ride.struck.map(|(mover, blow)| (mover, if base.is_none() { ride.pushed } else { blow }));
                return Some(ride);
            }
        }
        Some(Ride { squeezed_by: culprit, ..Ride::to(start) })
    }
}
