//! What pulls each actor: fields, its magnet, a spider's surface, and water.

use super::World;
use super::events::{Detail, EventKind};
use crate::geometry::{Aabb, Gap, Vec3};
use crate::gravity::magnet::{Clinger, toward};
use crate::gravity::{Holders, Pull, Scripted, Subject, Verdict};
use crate::id::EntityId;
use crate::level::Mode;
use crate::movement::{Immersion, Surroundings};
use crate::physics::{Object, Relation, Role};

/// Rapier holds a force over four substeps. Sampled this far along the step, an orbit neither grows nor decays.
const BODY_LEAD: f32 = 0.375;
/// The same for a character, whose step is exact for the middle of its arc.
const CHARACTER_LEAD: f32 = 0.5;
/// A spider is held to any surface within this distance of its feet, in metres, by this acceleration at least.
const SPIDER_REACH: f32 = 1.5;
const SPIDER_PULL: f32 = 20.0;

/// What an actor feels in one tick. Sensing only reads the world, which is what lets a field be a script.
pub struct Sensed {
    pub id: EntityId,
    pub surroundings: Surroundings,
    hint: u32,
    holders: Holders,
}

impl World {
    pub fn gravity_at(&self, point: Vec3, scripted: Scripted) -> Pull {
        self.fields.sample(point, &mut Subject::default(), scripted, None)
    }

    fn subject(&self, id: EntityId) -> Subject<'_> {
        let entity = &self[id];
        Subject { id: Some(id), tags: &entity.def.tags, hint: entity.actor.as_ref().map_or(0, |actor| actor.hint) }
    }

    /// What pulls an entity where it is now.
    pub fn pull_on(&self, id: EntityId, scripted: Scripted) -> Pull {
        self.pull_at(id, self.physics[id].position(), &mut self.subject(id), scripted, None)
    }

    pub fn explain_pull(&self, id: EntityId, scripted: Scripted) -> Vec<Verdict> {
        self.fields.explain(self.physics[id].position(), &self.subject(id), scripted)
    }

    fn pull_at(
        &self,
        id: EntityId,
        point: Vec3,
        subject: &mut Subject,
        scripted: Scripted,
        holders: Option<&mut Holders>,
    ) -> Pull {
        let entity = &self[id];
        let pull = self.fields.sample(point, subject, scripted, holders).scaled(entity.def.gravity_scale);
        if let Some((source, acceleration)) = self.magnet_pull(entity) {
            return Pull { gravity: acceleration, wind: Vec3::ZERO, winner: Some(source) };
        }
        let surface = (entity.mode == Mode::Spider).then(|| self.spider_surface(id)).flatten();
        surface.map_or(pull, |gap| Pull {
            gravity: toward(&gap) * pull.gravity.length().max(SPIDER_PULL),
            winner: None,
            ..pull
        })
    }

    pub(super) fn clinger(&self, id: EntityId, last_pull: Vec3) -> Clinger {
        let (capsule, actor) = (self.capsule(id), self[id].actor());
        let vertical = if last_pull == Vec3::ZERO { actor.pilot.up } else { -last_pull };
        let steering = self.intent(id, vertical).along_ground;
        Clinger { position: capsule.centre, size: capsule.half.length() + capsule.radius, steering, last_pull }
    }

    fn spider_surface(&self, id: EntityId) -> Option<Gap> {
        let (own, actor) = (&self.physics[id], self[id].actor());
        let clinger = self.clinger(id, -actor.walker.vertical);
        let reach = clinger.size + SPIDER_REACH;
        clinger.choose(|point| {
            let mut best: Option<Gap> = None;
            self.physics.obstacles_within(&Aabb::from_half_extents(point, Vec3::splat(reach)), |other| {
                let is_ground = match other.traits.role {
                    Role::Scenery | Role::Mover => true,
                    Role::Body => other.traits.mass > own.traits.mass,
                    Role::Swept => false,
                };
                let gap = (is_ground && own.relation(other) == Relation::Block)
                    .then(|| nearest_on(other, point, actor.hint))
                    .flatten();
                best = gap.filter(|gap| gap.distance.abs() < best.map_or(reach, |best| best.distance.abs())).or(best);
            });
            best
        })
    }

    /// The water that an actor is in. `vertical` says which side of the water is its surface.
    fn immersion(&self, id: EntityId, vertical: Vec3) -> Option<Immersion> {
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

    fn sense(&self, id: EntityId, scripted: Scripted) -> Sensed {
        let object = &self.physics[id];
        let lead = match object.traits.role {
            Role::Body => BODY_LEAD,
            _ if object.base.is_none() => CHARACTER_LEAD,
            _ => 0.0,
        };
        let (mut subject, mut holders) = (self.subject(id), Holders::new());
        let pull = self.pull_at(
            id,
            object.position() + object.velocity * (lead * self.dt()),
            &mut subject,
            scripted,
            Some(&mut holders),
        );
        let mut surroundings = Surroundings { gravity: pull.gravity, wind: pull.wind, water: None };
        if !self.groups.waters.is_empty() {
            surroundings.water = self.immersion(id, surroundings.vertical().unwrap_or(self[id].actor().pilot.up));
        }
        Sensed { id, surroundings, hint: subject.hint, holders }
    }

    pub(super) fn surroundings_now(&self, id: EntityId) -> Surroundings {
        self.sense(id, &|_, _| Vec3::ZERO).surroundings
    }

    /// Senses for every actor that is awake, and for each sleeper whose gravity may have changed.
    pub(super) fn sense_all(&self, disturbed: Option<Aabb>, scripted: Scripted, sensed: &mut Vec<Sensed>) {
        let groups = &self.groups;
        sensed.extend(groups.characters.iter().chain(groups.passengers.iter()).map(|id| self.sense(*id, scripted)));
        sensed.extend(
            (0..self.physics.awake_count()).map(|index| self.sense(self.physics.awake_body(index).id, scripted)),
        );
        if self.physics.awake_count() < self.physics.body_count() {
            let is_clinging =
                |id: &EntityId| self[*id].actor.as_ref().is_some_and(|actor| actor.cling.source.is_some());
            let clinging = groups.magnets.iter().filter(|id| is_clinging(id) && self.physics[**id].is_asleep());
            sensed.extend(clinging.map(|id| self.sense(*id, scripted)));
            if let Some(region) = disturbed {
                self.physics.bodies_within(&region, |body| {
                    if body.is_asleep() && !is_clinging(&body.id) {
                        sensed.push(self.sense(body.id, scripted));
                    }
                });
            }
        }
    }

    /// Keeps what was sensed, and reports the fields that were entered and left.
    pub(super) fn remember(&mut self, sensed: &Sensed) {
        let actor = self[sensed.id].actor_mut();
        actor.hint = sensed.hint;
        if actor.holders != sensed.holders {
            let before = std::mem::replace(&mut actor.holders, sensed.holders.clone());
            for (kind, from, to) in
                [(EventKind::FieldExit, &before, &sensed.holders), (EventKind::FieldEnter, &sensed.holders, &before)]
            {
                from.iter()
                    .filter(|field| !to.contains(field))
                    .for_each(|field| self.emit(sensed.id, kind, Detail::Other(*field)));
            }
        }
    }
}

pub fn nearest_on(object: &Object, point: Vec3, mut hint: u32) -> Option<Gap> {
    Some(object.geometry.as_ref()?.nearest(object.pose.inverse_transform_point(point), &mut hint).placed(&object.pose))
}
