//! Water: who is in it, and how deep.

use super::prelude::*;
use crate::movement::Immersion;
use crate::physics::Relation;

#[derive(Clone, Default)]
pub struct Waters {
    members: Group,
}

/// Whenever water changes, the bodies that sleep there must feel for it again.
impl Component for Waters {
    fn sync(world: &mut World, change: &Transition) {
        let (id, [old, new]) = (change.id, change.both(|def| def.water.as_ref()));
        if old != new || (new.is_some() && change.is_reshaped()) {
            let has_come_or_gone = change.old.is_none() || change.new.is_none();
            world.fields.disturb(has_come_or_gone.then(|| world.physics[id].bounds()));
            world.waters.members.set(id, new.is_some());
        }
    }

    fn step(_: &mut World, _: Phase) {}

    fn digest(&self, _: &mut Hashes) {
        let Self { members: _ } = self;
    }

    fn bytes_beyond(&self, other: &Self) -> usize {
        self.members.bytes_beyond(&other.members)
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

impl World {
    pub(super) fn has_water(&self) -> bool {
        !self.waters.members.is_empty()
    }

    /// The water that an actor is in. `vertical` says which side of the water is its surface.
    pub(super) fn immersion(&self, id: EntityId, vertical: Vec3) -> Option<Immersion> {
        let (own, is_character) = (&self.physics[id], self[id].def.character.is_some());
        let capsule = self.capsule(id);
        let (centre, top) = (capsule.centre, capsule.half.length() + capsule.radius);
        let region = capsule.bounds();
        let mut deepest: Option<Immersion> = None;
        for other in self.physics.sensors_within(&region).filter(|other| own.relation(other) == Relation::Touch) {
            let (Some(water), Some(geometry)) = (self[other.id].def.water, &other.geometry) else { continue };
            let height_over =
                |rise: f32| geometry.signed_distance(other.pose.inverse_transform_point(centre + vertical * rise));
            let is_in = height_over(0.0) <= 0.0 || (!is_character && height_over(-top) <= 0.0);
            if is_in {
                let (rise, band) = if is_character {
                    (Immersion::CHARACTER_BAND, Immersion::CHARACTER_BAND)
                } else {
                    (top, top * 2.0)
                };
                let share = (1.0 - height_over(rise) / band.max(1e-3)).clamp(0.0, 1.0);
                if deepest.is_none_or(|known| share > known.share) {
                    deepest = Some(Immersion {
                        water,
                        share,
                        is_top_out: height_over(top) > 0.0,
                        velocity: other.velocity_at(centre),
                    });
                }
            }
        }
        deepest
    }
}
