//! What flies straight on at its velocity, and stops at walls.

use super::prelude::*;
use crate::movement::projectile;
use crate::physics::Role;

/// How far movers have pushed each is kept with the characters', since both are pushed alike.
#[derive(Clone, Default)]
pub struct Projectiles {
    pub(super) members: Group,
}

impl Component for Projectiles {
    fn sync(world: &mut World, change: &Transition) {
        let is_projectile = change.new.is_some() && world[change.id].mode == Mode::Projectile;
        world.projectiles.members.set(change.id, is_projectile);
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Sweeps {
            for id in world.projectiles.members.members() {
                step_projectile(world, id);
            }
        }
    }

    fn digest(&self, _: &mut Hashes) {
        let Self { members: _ } = self;
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.members.unshared_bytes(&other.members)
    }
}

fn step_projectile(world: &mut World, id: EntityId) {
    let pushed = std::mem::take(&mut world.characters[id].pushed);
    let (dt, object) = (world.dt(), &world.physics[id]);
    let (position, velocity, hit) =
        projectile::fly(&world.physics, object, object.velocity * dt - pushed, &mut world.vicinity);
    let (momentum, mass, rotation) = (object.velocity - velocity, object.traits.mass, object.pose.rotation);
    world.physics.place(id, Pose::from_parts(position, rotation), velocity);
    world.physics.report_contacts(id, hit.map(|hit| hit.contact()).as_slice());
    let Some(hit) = hit else { return };
    world.emit(id, EventKind::HitWall, Detail::Contact(hit.contact()));
    if hit.role == Role::Body {
        let body = &world.physics[hit.other];
        world.physics.set_velocity(hit.other, body.velocity + momentum * (mass / (mass + body.traits.mass)));
    }
}
