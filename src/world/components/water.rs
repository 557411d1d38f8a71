//! Water: who is in it, and how deep.

use super::prelude::*;
use crate::geometry::frame;
use crate::movement::{Immersion, SURFACE_DRAG};
use crate::physics::Relation;

#[derive(Clone, Default)]
pub struct Waters {
    members: Group,
}

/// Whenever water changes, the bodies that sleep there must feel for it again.
impl Component for Waters {
    const KEYS: Keys = keys![water];

    fn sync(world: &mut World, change: &Transition) {
        let (id, [old, new]) = (change.id, change.in_play(world, |def| def.water.as_ref()));
        if old != new || (new.is_some() && change.is_reshaped()) {
            let has_come_or_gone = change.old.is_none() || change.new.is_none();
            world.fields.disturb(has_come_or_gone.then(|| world.physics[id].bounds()));
            world.waters.members.set(id, new.is_some());
        }
    }

    fn digest(&self, _: &mut Hashes) {
        let Self { members: _ } = self;
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.members.unshared_bytes(&other.members)
    }

    #[inline]
    fn moved(world: &mut World, id: EntityId, how: Move) {
        if world.waters.members.binary_search(&id).is_ok() {
            world.fields.disturb((how == Move::Driven).then(|| world.physics[id].swept_bounds()));
        }
    }

    fn follows(def: &EntityDef) -> bool {
        def.water.is_some()
    }
}

pub fn has_water(world: &World) -> bool {
    !world.waters.members.is_empty()
}

/// Whether a character would swim with its centre at `point`.
pub fn is_under_water(world: &World, id: EntityId, point: Vec3) -> bool {
    let holds = |pool: &crate::physics::Object| {
        world[pool.id].def.water.is_some()
            && world.physics[id].relation(pool) == Relation::Touch
            && pool
                .geometry
                .as_ref()
                .is_some_and(|it| it.signed_distance(pool.pose.inverse_transform_point(point)) <= 0.0)
    };
    has_water(world) && world.physics.sensors_within(&crate::geometry::Aabb::new(point, point)).any(holds)
}

/// The torque with which water levels a flat body at its surface, as its ends dip deeper or lift out.
pub fn righting_torque(world: &World, id: EntityId, immersion: &Immersion, gravity: Vec3) -> Vec3 {
    let (own, pool) = (&world.physics[id], &world.physics[immersion.pool]);
    let Some((shape, water)) = own.geometry.as_ref().zip(pool.geometry.as_ref()) else { return Vec3::ZERO };
    // Four points this far out have the same leverage as the whole slab. A ball or a cube has none.
    let half = shape.bounds.half_extents();
    let out = ((half * half - half.min_element().powi(2)) / 3.0).map(f32::sqrt);
    if out.max_element() < 1e-3 {
        return Vec3::ZERO;
    }
    let (vertical, top) = (-gravity.normalize_or_zero(), shape.core);
    let (mut leverage, mut is_afloat) = (Vec3::ZERO, false);
    for signs in [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]] {
        let arm = own.pose.rotation * (out * Vec3::from(signs));
        let height = water.signed_distance(pool.pose.inverse_transform_point(own.position() + arm + vertical * top));
        leverage += arm * (1.0 - height / (top * 2.0).max(1e-3)).clamp(0.0, 1.0) / 4.0;
        is_afloat |= height > 0.0;
    }
    if !is_afloat {
        return Vec3::ZERO;
    }
    let rocking = frame::flatten(own.angular, vertical);
    let drag =
        world.physics.inertia(id, rocking.normalize_or_zero()) * (SURFACE_DRAG * immersion.share).min(0.4 / world.dt());
    gravity.cross(leverage) * immersion.water.buoyancy * own.traits.mass - rocking * drag
}

/// The water that an actor is in. `vertical` says which side of the water is its surface.
pub fn immersion(world: &World, id: EntityId, vertical: Vec3) -> Option<Immersion> {
    let (own, is_character) = (&world.physics[id], world[id].def.character.is_some());
    let capsule = world.capsule(id);
    let (centre, top) = (capsule.centre, capsule.half.length() + capsule.radius);
    let region = capsule.bounds();
    let mut deepest: Option<Immersion> = None;
    for other in world.physics.sensors_within(&region).filter(|other| own.relation(other) == Relation::Touch) {
        let (Some(water), Some(geometry)) = (world[other.id].def.water, &other.geometry) else { continue };
        let height_over =
            |rise: f32| geometry.signed_distance(other.pose.inverse_transform_point(centre + vertical * rise));
        let is_in = height_over(0.0) <= 0.0 || (!is_character && height_over(-top) <= 0.0);
        if is_in {
            let (rise, band) =
                if is_character { (Immersion::CHARACTER_BAND, Immersion::CHARACTER_BAND) } else { (top, top * 2.0) };
            let share = (1.0 - height_over(rise) / band.max(1e-3)).clamp(0.0, 1.0);
            if deepest.is_none_or(|known| share > known.share) {
                deepest = Some(Immersion {
                    water,
                    pool: other.id,
                    share,
                    is_top_out: height_over(top) > 0.0,
                    velocity: other.velocity_at(centre),
                });
            }
        }
    }
    deepest
}
