//! What a walker is going to, and when it is there.

use super::place::Place;
use super::scout::{Scout, Stand, Traveller};
use crate::geometry::{BoundingVolume, Vec3};
use crate::id::EntityId;
use crate::physics::{Relation, Role, SKIN, Vicinity};

/// The farthest below a falling target that its ground is looked for, in metres.
const LONGEST_FALL: f32 = 100.0;
/// In the walker's radii.
const LARGEST_SAMPLED: f32 = 8.0;

/// A target as it is in this tick.
#[derive(Clone, Copy)]
pub struct Target {
    pub point: Vec3,
    pub entity: Option<EntityId>,
    /// It is under gravity, so it is to be met on the ground below it.
    pub is_falling: bool,
    /// How near the two centres must come, in metres.
    pub within: f32,
}

impl Target {
    /// Whether the character is near enough, or touches the target and so can come no nearer.
    pub fn is_reached_by(&self, traveller: &Traveller, scratch: &mut Vicinity) -> bool {
        let Traveller { physics, object, settings, walker, .. } = *traveller;
        if is_near(traveller, self.point - object.position(), walker.vertical, self.within) {
            return true;
        }
        let Some(other) = self.entity.map(|id| &physics[id]) else { return false };
        let capsule = walker.capsule(settings, object.pose.rotation * Vec3::Y, object.position());
        let region = capsule.bounds().loosened(SKIN * 4.0);
        if !region.intersects(&other.bounds()) || object.relation(other) != Relation::Block {
            return false;
        }
        scratch.clear();
        scratch.add(other, &region);
        scratch.deepest(&capsule, SKIN * 4.0, |_| true).is_some()
    }
}

/// A point at the walker's feet or head may be out of reach of its centre, so standing at one counts as well.
fn is_near(traveller: &Traveller, offset: Vec3, up: Vec3, within: f32) -> bool {
    let (within, rise) = (within.max(SKIN * 2.0), offset.dot(up));
    let is_beside = rise.abs() <= traveller.half_height() + SKIN * 10.0;
    let across = (offset - up * rise).length();
    offset.length() <= within || (is_beside && across <= (within * 0.4).min(traveller.radius()))
}

/// A target as it was when a plan began. It stays where it was on the ground beneath it.
#[derive(Clone, Copy)]
pub struct Goal {
    pub place: Place,
    pub within: f32,
    /// If it is solid, the scout arrives by bumping into it: how far it reaches from its place, in metres. Otherwise 0.
    pub extent: f32,
    /// How the target is moving over its ground, in world axes.
    pub velocity: Vec3,
}

impl Goal {
    pub fn new(target: &Target, scout: &Scout) -> Self {
        let Traveller { physics, object, walker, .. } = scout.traveller;
        let up = scout.up_at(target.point, Vec3::ZERO, Vec3::ZERO).unwrap_or(walker.vertical);
        let (mut point, mut ground, mut extent) = (target.point, None, 0.0);
        if let Some(entity) = target.entity.map(|id| &physics[id]) {
            ground = entity.base;
            if let Some(geometry) = &entity.geometry
                && entity.traits.role != Role::Swept
                && object.relation(entity) == Relation::Block
            {
                extent = geometry.bounds.mins.abs().max(geometry.bounds.maxs.abs()).length();
            }
            if ground.is_none()
                && let Some((below, _)) = physics.raycast(point, -up, LONGEST_FALL, |other| {
                    other.id != entity.id
                        && other.traits.role != Role::Swept
                        && object.relation(other) == Relation::Block
                })
            {
                ground = Some(below.other);
                if target.is_falling {
                    point = below.point + up * scout.traveller.half_height();
                }
            }
        }
        let of_ground = ground.and_then(|ground| physics.get(ground)).map_or(Vec3::ZERO, |it| it.velocity_at(point));
        let velocity =
            target.entity.map_or(Vec3::ZERO, |id| scout.traveller.flatten(physics[id].velocity - of_ground, up));
        Self { place: Place::on(physics, ground, point, up), within: target.within, extent, velocity }
    }

    pub fn is_reached_at(&self, traveller: &Traveller, stand: &Stand) -> bool {
        let offset = self.place.centre_now(traveller.physics) - stand.centre;
        stand.touches_target || is_near(traveller, offset, stand.up, self.within)
    }

    /// A sample of the places from which it may be reached. `None` if it is too large for a sample to stand for them.
    pub fn stands(&self, scout: &mut Scout) -> Option<Vec<Stand>> {
        let traveller = scout.traveller;
        if self.extent > traveller.radius() * LARGEST_SAMPLED {
            return None;
        }
        let (point, up) = (self.place.centre_now(traveller.physics), self.place.up_now(traveller.physics));
        let touching = if self.extent > 0.0 { self.extent + traveller.radius() * 1.2 } else { 0.0 };
        let (reach, half_height) = (self.within.max(touching), traveller.half_height());
        let may_reach = |stand: &Stand| {
            self.is_reached_at(&traveller, stand)
                || (touching > 0.0 && stand.centre.distance(point) < touching + half_height)
        };
        let (a, b) = up.any_orthonormal_pair();
        let ring = [a, a + b, b, b - a, -a, -a - b, -b, a - b].map(Vec3::normalize);
        let offsets = [0.35, 0.7, 0.95].into_iter().flat_map(|share| ring.map(|way| way * share * reach));
        let mut stands = Vec::new();
        for offset in offsets.chain([Vec3::ZERO]) {
            for rise in [SKIN * 3.0, half_height * 1.5, reach + half_height * 2.0] {
                let stand =
                    scout.drop_from(point + traveller.flatten(offset, up) + up * rise, up, rise + reach + half_height);
                if let Some(stand) = stand.filter(may_reach) {
                    stands.push(stand);
                    break;
                }
            }
        }
        Some(stands)
    }
}
