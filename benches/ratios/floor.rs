//! The floor: a bare rapier program with the same bodies and settings as Plumb's, and one hand-written force.

use crate::scenes::{CRATE_SIZE, GRAVITY, Planet};
use rapier3d::prelude::*;

pub struct Floor {
    pub world: PhysicsWorld,
    crates: Vec<RigidBodyHandle>,
}

impl Floor {
    pub fn new(planet: &Planet) -> Self {
        let mut world = plumb::bench::rapier_world();
        let half = CRATE_SIZE / 2.0;
        let add = |place: &Vector| {
            let body = RigidBodyBuilder::dynamic().translation(*place).can_sleep(planet.can_sleep);
            world.insert(body, ColliderBuilder::cuboid(half, half, half).mass(1.0)).0
        };
        let crates = planet.crates.iter().map(add).collect();
        world.insert_collider(ColliderBuilder::ball(planet.radius), None);
        Self { crates, world }
    }

    pub fn tick(&mut self) {
        for handle in &self.crates {
            let body = &mut self.world.bodies[*handle];
            body.reset_forces(false);
            body.add_force(body.translation().normalize() * -GRAVITY, false);
        }
        self.world.step();
    }

    pub fn awake(&self) -> Vec<Vector> {
        let bodies = self.crates.iter().map(|handle| &self.world.bodies[*handle]);
        bodies.filter(|body| !body.is_sleeping()).map(RigidBody::translation).collect()
    }
}
