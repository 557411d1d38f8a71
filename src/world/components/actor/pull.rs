//! What pulls each actor: fields, its magnet, a spider's surface, and water.

use crate::geometry::{Aabb, Gap};
use crate::gravity::magnet::{Clinger, toward};
use crate::gravity::{EnclosingFields, Nearby, Pull, Scripted, Subject, Verdict};
use crate::level::MagnetPull;
use crate::movement::Surroundings;
use crate::physics::{Object, Relation, Role};
use crate::world::components::prelude::*;
use std::cell::RefCell;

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
    enclosing: EnclosingFields,
}

impl World {
    pub fn gravity_at(&self, point: Vec3, scripted: Scripted) -> Pull {
        self.fields.sample(point, &mut Subject::default(), scripted, None)
    }

    /// What pulls an entity where it is now.
    pub fn pull_on(&self, id: EntityId, scripted: Scripted) -> Pull {
        pull_at(
            self,
            id,
            self.above_ground(id, self.physics[id].position()),
            &mut subject(self, id, None),
            scripted,
            None,
        )
    }

    pub fn explain_pull(&self, id: EntityId, scripted: Scripted) -> Vec<Verdict> {
        self.fields.explain(self.above_ground(id, self.physics[id].position()), &subject(self, id, None), scripted)
    }
}

fn subject<'a>(world: &'a World, id: EntityId, nearby: Option<&'a mut Nearby>) -> Subject<'a> {
    Subject { id: Some(id), tags: &world[id].def.tags, hint: world.actor(id).map_or(0, |actor| actor.hint), nearby }
}

fn pull_at(
    world: &World,
    id: EntityId,
    point: Vec3,
    subject: &mut Subject,
    scripted: Scripted,
    enclosing: Option<&mut EnclosingFields>,
) -> Pull {
    let entity = &world[id];
    let pull = world.fields.sample(point, subject, scripted, enclosing).scaled(entity.def.gravity_scale);
    if let Some((source, acceleration)) = magnet::magnet_pull(world, entity) {
        return Pull { gravity: acceleration, wind: Vec3::ZERO, winner: Some(source) };
    }
    let spider = (entity.mode == Mode::Spider).then(|| clinger(world, id, -world.characters[id].vertical));
    let surface = spider.and_then(|clinger| spider_surface(world, id, &clinger));
    surface.map_or(pull, |gap| Pull {
        gravity: toward(&gap) * pull.gravity.length().max(SPIDER_PULL),
        winner: None,
        ..pull
    })
}

pub fn clinger(world: &World, id: EntityId, last_pull: Vec3) -> Clinger {
    let (capsule, actor) = (world.capsule(id), &world.actors[id]);
    let vertical = if last_pull == Vec3::ZERO { actor.pilot.up } else { -last_pull };
    let steering = super::steering::intent(world, id, vertical).along_ground;
    Clinger { position: capsule.centre, size: capsule.half.length() + capsule.radius, steering, last_pull }
}

/// Which way would be up for a character that stood as `clinger` does. `None` where it would swim.
pub fn walking_up_at(world: &World, id: EntityId, clinger: &Clinger, scripted: Scripted) -> Option<Vec3> {
    let (entity, point) = (&world[id], clinger.position);
    if entity.mode != Mode::Spider && water::is_under_water(world, id, point) {
        return None;
    }
    let source = entity.def.magnet.and_then(|magnet| Some((world.physics.get(world.attached_to(id)?)?, magnet.pull)));
    let clung = match source {
        Some((source, MagnetPull::Point)) => Some(source.position() - point),
        Some((source, _)) => clinger.choose(|point| nearest_on(source, point, 0)).map(|gap| toward(&gap)),
        None if entity.mode == Mode::Spider => spider_surface(world, id, clinger).map(|gap| toward(&gap)),
        None => None,
    };
    let pull = clung.unwrap_or_else(|| {
        world.fields.sample(point, &mut subject(world, id, None), scripted, None).gravity * entity.def.gravity_scale
    });
    let gravity = character::plane_of(world, id).map_or(pull, |plane| plane.flatten(pull));
    Surroundings { gravity, ..Surroundings::default() }.vertical().or((-clinger.last_pull).try_normalize())
}

fn spider_surface(world: &World, id: EntityId, clinger: &Clinger) -> Option<Gap> {
    let (own, actor) = (&world.physics[id], &world.actors[id]);
    let reach = clinger.size + SPIDER_REACH;
    clinger.choose(|point| {
        let mut best: Option<Gap> = None;
        world.physics.obstacles_within(&Aabb::from_half_extents(point, Vec3::splat(reach)), |other| {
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

fn sense(world: &World, id: EntityId, scripted: Scripted, nearby: Option<&mut Nearby>) -> Sensed {
    let object = &world.physics[id];
    let lead = match object.traits.role {
        Role::Body => BODY_LEAD,
        _ if object.base.is_none() => CHARACTER_LEAD,
        _ => 0.0,
    };
    let (mut subject, mut enclosing) = (subject(world, id, nearby), EnclosingFields::new());
    let ahead = object.position() + object.velocity * (lead * world.dt());
    let mut pull = pull_at(world, id, ahead, &mut subject, scripted, Some(&mut enclosing));
    // A field on a mover is already where it will be when the step ends, and a body is not.
    let winner = pull.winner.filter(|_| object.traits.role == Role::Body).map(|winner| &world.physics[winner]);
    if let Some(mover) = winner.filter(|it| it.traits.role == Role::Mover && it.velocity != Vec3::ZERO) {
        enclosing.clear();
        let point = ahead + mover.velocity * ((1.0 - lead) * world.dt());
        pull = pull_at(world, id, point, &mut subject, scripted, Some(&mut enclosing));
    }
    let mut surroundings = Surroundings { gravity: pull.gravity, wind: pull.wind, water: None, source: pull.winner };
    if water::has_water(world) {
        surroundings.water = water::immersion(world, id, surroundings.vertical().unwrap_or(world.actors[id].pilot.up));
    }
    Sensed { id, surroundings, hint: subject.hint, enclosing }
}

pub fn surroundings_now(world: &World, id: EntityId) -> Surroundings {
    sense(world, id, &|_, _| Vec3::ZERO, None).surroundings
}

/// Senses for every actor that is awake, and for each sleeper whose gravity may have changed.
pub fn sense_all(cell: &RefCell<World>, scripted: Scripted) {
    let (disturbed, mut sensed, mut nearby) = {
        let World { fields, actors, .. } = &mut *cell.borrow_mut();
        (fields.take_disturbed(), std::mem::take(&mut actors.sensed), std::mem::take(&mut actors.nearby))
    };
    sensed.clear();
    let world = cell.borrow();
    let has_many_fields = world.fields.are_many();
    visit_those_who_sense(&world, disturbed, |id| {
        if has_many_fields && nearby.len() <= id.index() {
            nearby.resize(id.index() + 1, Nearby::default());
        }
        sensed.push(sense(&world, id, scripted, nearby.get_mut(id.index())));
    });
    drop(world);
    let actors = &mut cell.borrow_mut().actors;
    (actors.sensed, actors.nearby) = (sensed, nearby);
}

fn visit_those_who_sense(world: &World, disturbed: Option<Aabb>, mut visit: impl FnMut(EntityId)) {
    let physics = &world.physics;
    let awake = (0..physics.awake_count()).map(|index| physics.awake_body(index).id);
    for id in world.characters.striding.iter().chain(world.actors.others.iter()).copied().chain(awake) {
        visit(id);
    }
    if physics.awake_count() == physics.body_count() {
        return;
    }
    for id in magnet::clinging(world).filter(|id| physics[*id].is_asleep()) {
        visit(id);
    }
    if let Some(region) = disturbed {
        physics.bodies_within(&region, |body| {
            if body.is_asleep() && world.attached_to(body.id).is_none() {
                visit(body.id);
            }
        });
    }
}

/// Keeps what was sensed, and reports the fields that were entered and left.
pub(super) fn remember(world: &mut World, sensed: &Sensed) {
    let actor = &mut world.actors[sensed.id];
    actor.hint = sensed.hint;
    if actor.enclosing != sensed.enclosing {
        let before = std::mem::replace(&mut actor.enclosing, sensed.enclosing.clone());
        for (kind, from, to) in
            [(EventKind::FieldExit, &before, &sensed.enclosing), (EventKind::FieldEnter, &sensed.enclosing, &before)]
        {
            for field in from.iter().filter(|field| !to.contains(field)) {
                world.emit(sensed.id, kind, Detail::Other(*field));
            }
        }
    }
}

pub fn nearest_on(object: &Object, point: Vec3, mut hint: u32) -> Option<Gap> {
    Some(object.geometry.as_ref()?.nearest(object.pose.inverse_transform_point(point), &mut hint).placed(&object.pose))
}
