//! What characters and bodies do to each other: pushing, weighing and knocking.

use crate::geometry::frame;
use crate::movement::{Outcome, Surroundings, rolling};
use crate::physics::{Load, Role};
use crate::world::components::prelude::*;

/// Knees take up a landing at this many m/s², or a hard one in about this many seconds.
const KNEES: (f32, f32) = (50.0, 0.1);
/// In characters.
const TALLEST_STACK: usize = 8;

/// Pushes the bodies that a character leaned on. Returns the speed that it gets back.
pub(super) fn push_bodies(world: &mut World, id: EntityId, outcome: &Outcome) -> Vec3 {
    let mut regained = Vec3::ZERO;
    for push in &outcome.pushes {
        let (body, force) = (&world.physics[push.body], super::settings_of(world, id).push_force);
        let gain = push.direction * push.speed.min(force * world.dt() / body.traits.mass);
        // As a blow at the start of the step, it would strain a joint by more than `push_force`.
        world.physics.push(push.body, gain * body.traits.mass / world.dt());
        // The body stopped it before giving way, so it gets back as much speed as the body took up.
        regained += gain;
    }
    if outcome.ground.is_some() && regained != Vec3::ZERO {
        world.characters[id].walk += regained;
    }
    regained
}

/// Keeps a body that slides underfoot from giving a character speed for nothing. `old_base` and `old_walk` are from
/// before this tick's stride. Returns the velocity that the character loses with that body.
pub(super) fn tread_on_base(
    world: &mut World,
    id: EntityId,
    outcome: &Outcome,
    old_base: Option<EntityId>,
    old_walk: Vec3,
) -> Vec3 {
    let (physics, walker) = (&world.physics, &world.characters[id]);
    let as_body = |base: Option<EntityId>| physics.get(base?).filter(|base| base.traits.role == Role::Body);
    let Some(body) = as_body(physics[id].base) else { return Vec3::ZERO };
    let (base, position) = (body.id, physics[id].position());
    if old_base != Some(base) || outcome.has_changed_base || outcome.has_landed {
        // To come back to the same body, it has crossed other ground or the air.
        let old_base = if old_base == Some(base) { None } else { old_base };
        // Bodies move after characters, and this one has already taken its step for the tick.
        let ahead = body.velocity_at(position) - as_body(old_base).map_or(Vec3::ZERO, |old| old.velocity_at(position));
        let back = body.pose.rotation.inverse() * frame::flatten(ahead, walker.vertical) * world.dt();
        if let Some(footing) = &mut world.characters[id].footing {
            footing.anchor -= back;
        }
    } else if body.traits.mass < physics[id].traits.mass
        && walker.walk != old_walk
        && let Some(floor) = rolling::floor(physics, base, walker.vertical)
    {
        // What the character gains along a light body's slide, that body loses, until it has stopped.
        let floor = &physics[floor.other];
        let under = floor.velocity_at(body.pivot()) + floor.belt_velocity(walker.vertical);
        let (along, slide) = frame::flatten(body.velocity - under, walker.vertical).normalize_and_length();
        let loss = along * (walker.walk - old_walk).dot(along).clamp(0.0, slide);
        if loss != Vec3::ZERO {
            world.physics.set_velocity(base, body.velocity - loss);
            world.characters[id].launch -= loss;
            return loss;
        }
    }
    Vec3::ZERO
}

/// Puts a character's weight, and the blow of its landing, on the body that it stands on.
pub(super) fn weigh_on_base(world: &mut World, id: EntityId, outcome: &Outcome, surroundings: &Surroundings) {
    let Some(ground) = outcome.ground else { return };
    let landing = absorb_impact(world, id);
    let (mut base, mut point) = (&world.physics[ground.other], ground.point);
    // One that it stands on passes the weight down to its own feet.
    for _ in 0..TALLEST_STACK {
        let Some(below) = base.base.filter(|_| base.traits.is_character).and_then(|it| world.physics.get(it)) else {
            break;
        };
        let capsule = world.capsule(base.id);
        point = capsule.centre - world.characters[base.id].vertical * (capsule.half.length() + capsule.radius);
        base = below;
    }
    // What is fixed to a body passes the weight on to it.
    let body = base.traits.carrier.filter(|_| world[base.id].is_attached).unwrap_or(base.id);
    if world.physics.get(body).is_none_or(|body| body.traits.role != Role::Body) {
        return;
    }
    // A body that pulls the character is pulled back as hard.
    let is_the_body = |source| world.get(source).is_some() && world.entities.ancestors(source).any(|it| it == body);
    let settings = super::settings_of(world, id);
    if settings.weight == 0.0 || world[id].mode == Mode::Spider || surroundings.source.is_some_and(is_the_body) {
        return;
    }
    if !outcome.is_idle || landing != Vec3::ZERO {
        world.physics.wake(body);
    }
    let (mass, pull) = (settings.mass * settings.weight, surroundings.gravity);
    world.physics.loads.push(Load { body, point, mass, pull, landing });
}

/// The part of its landing's velocity that its knees pass on in this tick. All at once would topple a stack.
fn absorb_impact(world: &mut World, id: EntityId) -> Vec3 {
    let (impact, (least, seconds)) = (world.characters[id].impact, KNEES);
    if impact == 0.0 {
        return Vec3::ZERO;
    }
    let absorbed = impact.min(least.max(impact / seconds) * world.dt());
    world.characters[id].impact -= absorbed;
    -world.characters[id].vertical * absorbed
}

/// Wakes the body that a character stands on, because its weight is about to change.
pub(super) fn wake_base(world: &mut World, base: Option<EntityId>) {
    if let Some(base) = base.and_then(|base| world.physics.get(base)) {
        let body = base.traits.carrier.filter(|body| world.get(*body).is_some()).unwrap_or(base.id);
        if world.physics[body].is_asleep() {
            world.physics.wake(body);
        }
    }
}

/// Gives way to the bodies that have just struck it, unless its feet can hold against them.
pub(super) fn take_knocks(world: &mut World, id: EntityId) {
    let (walker, base) = (&world.characters[id], world.physics[id].base);
    for (body, gain) in world.physics.knocks(id, base.map(|_| walker.vertical)) {
        if let Some(base) = base {
            let braking = super::settings_of(world, id).acceleration * world.physics[base].traits.grip * world.dt();
            if world.characters[id].walk == Vec3::ZERO && gain.length() <= braking {
                continue;
            }
            world.characters[id].walk += gain;
        }
        for knocked in [id, body] {
            world.physics.set_velocity(knocked, world.physics[knocked].velocity + gain);
        }
    }
}
