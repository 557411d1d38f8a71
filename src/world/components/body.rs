//! Puts gravity, water and steering on bodies, and turns their collisions into events.

use super::prelude::*;
use crate::movement::Surroundings;
use crate::movement::rolling::{self, Ball, Effort};
use crate::physics::{Bump, Contact, Role};

/// A sleeper wakes when its gravity changes by more than this share, plus this many m/s².
const NOTICEABLE: (f32, f32) = (0.005, 0.001);

/// Their motion is kept in `Physics`.
#[derive(Clone, Default)]
pub struct Bodies {
    /// Those that input or a script steers, or that the camera follows.
    pub(in crate::world) steered: Group,
}

impl Component for Bodies {
    const KEYS: Keys = keys![player, body, character];
    const READINGS: &[Reading] = &[
        Reading::new("grounded", Kind::Bool, "", "Whether it stands or rests on something."),
        Reading::new("base", Kind::Optional(&Kind::Entity), "", "What it stands or rests on."),
        Reading::new("asleep", Kind::Bool, "", "Whether a body has come to rest and stopped being simulated."),
    ];

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, .. }: &Query) -> Option<Answer> {
        match path {
            ["grounded"] => Some(world.base(entity.id).is_some().into()),
            ["base"] => Some(world.base(entity.id).into()),
            ["asleep"] => Some(world.physics[entity.id].is_asleep().into()),
            _ => None,
        }
    }

    fn sync(world: &mut World, change: &Transition) {
        let entity = &world.entities[change.id];
        let is_steered = entity.is_simulated() && (entity.mode != Mode::Falling || entity.def.player);
        world.bodies.steered.set(change.id, change.new.is_some() && is_steered);
    }

    fn step(world: &mut World, phase: Phase) {
        match phase {
            Phase::Wake => wake_steered_bodies(world),
            Phase::Pull => {
                let sensed = std::mem::take(&mut world.actors.sensed);
                for sensed in sensed.iter() {
                    if world.physics[sensed.id].traits.role == Role::Body {
                        pull_body(world, sensed.id, &sensed.surroundings);
                    }
                }
                world.actors.sensed = sensed;
            }
            Phase::Bodies => world.physics.step(&mut world.vicinity),
            Phase::Report => report_bumps(world),
            _ => {}
        }
    }

    fn digest(&self, _: &mut Hashes) {
        let Self { steered: _ } = self;
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.steered.unshared_bytes(&other.steered)
    }
}

impl World {
    /// What a character stands on, or a body rests on.
    pub fn base(&self, id: EntityId) -> Option<EntityId> {
        match self[id].is_simulated() {
            true => rolling::floor(&self.physics, id, vertical_of_body(self, id)).map(|floor| floor.other),
            false => self.physics[id].base,
        }
    }
}

fn pull_body(world: &mut World, id: EntityId, surroundings: &Surroundings) {
    let Surroundings { gravity, wind, water, source: _ } = *surroundings;
    let (object, dt) = (&world.physics[id], world.dt());
    let felt = gravity * water.map_or(1.0, |water| 1.0 - water.water.buoyancy * water.share) + wind;
    let mut acceleration = water.map_or(gravity, |water| water.acceleration(object.velocity, gravity, dt)) + wind;
    let mut torque = water.map_or(Vec3::ZERO, |water| {
        let inertia = world.physics.inertia(id, object.angular.normalize_or_zero());
        -object.angular * inertia * (water.water.drag * water.share).min(0.5 / dt)
            + water::righting_torque(world, id, &water, gravity)
    });
    if object.is_asleep() {
        let before = world.actors[id].felt;
        if felt.distance(before) <= before.length() * NOTICEABLE.0 + NOTICEABLE.1 {
            return;
        }
        world.physics.wake(id);
    }
    world.actors[id].felt = felt;
    let entity = &world[id];
    if entity.mode != Mode::Falling || entity.def.player {
        let effort = steer_body(world, id, surroundings);
        acceleration = effort.acceleration + if world[id].mode == Mode::Flying { wind } else { acceleration };
        torque += effort.torque;
        if let Some(velocity) = effort.jump {
            world.physics.set_velocity(id, velocity);
            magnet::jumped(world, id);
        }
    }
    world.physics.accelerate(id, acceleration, torque);
}

fn steer_body(world: &mut World, id: EntityId, surroundings: &Surroundings) -> Effort {
    let (dt, settings, mode) = (world.dt(), world[id].def.body.unwrap_or_default(), world[id].mode);
    let vertical = surroundings.vertical().unwrap_or(world.actors[id].pilot.up);
    actor::keep_course(world, id, world.actors[id].pilot.up, surroundings);
    let intent = actor::intent(world, id, vertical);
    let pilot = &mut world.actors[id].pilot;
    rolling::align(pilot, vertical, dt);
    let ball = Ball { physics: &world.physics, id, settings: &settings, vertical, dt };
    match mode {
        Mode::Rolling => ball.roll(pilot, &intent),
        Mode::Flying => ball.fly(&intent),
        _ => Effort::default(),
    }
}

fn wake_steered_bodies(world: &mut World) {
    for id in world.bodies.steered.members() {
        let pilot = &world.actors[id].pilot;
        if pilot.jump_asked.is_some() || actor::intent(world, id, pilot.up).through_space != Vec3::ZERO {
            world.physics.wake(id);
        }
    }
}

pub fn vertical_of_body(world: &World, id: EntityId) -> Vec3 {
    -world.actors[id].felt.normalize_or_zero()
}

fn report_bumps(world: &mut World) {
    let mut bumps = std::mem::take(&mut world.physics.bumps);
    for Bump { id, contact } in bumps.drain(..) {
        for (id, contact) in [(id, contact), (contact.other, Contact { other: id, normal: -contact.normal, ..contact })]
        {
            world.emit(id, EventKind::Bump, Detail::Contact(contact));
            if world.physics.get(id).is_some_and(|object| object.traits.role == Role::Body) {
                report_arrival(world, id, contact);
            }
        }
    }
    world.physics.bumps = bumps;
}

fn report_arrival(world: &mut World, id: EntityId, contact: Contact) {
    let vertical = vertical_of_body(world, id);
    if contact.normal.dot(vertical) < rolling::FLOOR {
        return world.emit(id, EventKind::HitWall, Detail::Contact(contact));
    }
    // Rolling from one tile to the next is no landing, and coming down on two at once is one.
    if world.physics.is_first_floor(id, contact.other, |normal| normal.dot(vertical) >= rolling::FLOOR) {
        world.emit(id, EventKind::Landed, Detail::Contact(contact));
    }
}
