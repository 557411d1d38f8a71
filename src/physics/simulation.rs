//! Rapier's state. Its own `PhysicsWorld` cannot be copied, and holds kilobytes of working space that a snapshot does not need.

use crate::geometry::Vec3;
use crate::store::Scratch;
use rapier3d::prelude::*;

#[derive(Clone)]
pub struct Simulation {
    pub integration_parameters: IntegrationParameters,
    pub broad_phase: BroadPhaseBvh,
    pub narrow_phase: NarrowPhase,
    pub bodies: RigidBodySet,
    pub colliders: ColliderSet,
    pub impulse_joints: ImpulseJointSet,
    islands: IslandManager,
    multibody_joints: MultibodyJointSet,
    soft_bodies: SoftBodySet,
    ccd_solver: CCDSolver,
    /// A copy with a fresh one goes on identically.
    pipeline: Scratch<Option<Box<PhysicsPipeline>>>,
}

impl From<PhysicsWorld> for Simulation {
    fn from(world: PhysicsWorld) -> Self {
        Self {
            integration_parameters: world.integration_parameters,
            broad_phase: world.broad_phase,
            narrow_phase: world.narrow_phase,
            bodies: world.bodies,
            colliders: world.colliders,
            impulse_joints: world.impulse_joints,
            islands: world.islands,
            multibody_joints: world.multibody_joints,
            soft_bodies: world.soft_bodies,
            ccd_solver: world.ccd_solver,
            pipeline: Scratch::default(),
        }
    }
}

impl Simulation {
    pub fn step(&mut self, hooks: &dyn PhysicsHooks, events: &dyn EventHandler) {
        self.pipeline.get_or_insert_default().step(
            Vec3::ZERO,
            &self.integration_parameters,
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut self.impulse_joints,
            &mut self.multibody_joints,
            &mut self.soft_bodies,
            &mut self.ccd_solver,
            hooks,
            events,
        );
    }

    pub fn queries<'a>(&'a self, filter: QueryFilter<'a>) -> QueryPipeline<'a> {
        self.broad_phase.as_query_pipeline(self.narrow_phase.query_dispatcher(), &self.bodies, &self.colliders, filter)
    }

    pub fn active_bodies(&self) -> impl Iterator<Item = &RigidBody> {
        self.islands.active_bodies().filter_map(|handle| self.bodies.get(handle))
    }

    pub fn wake_up(&mut self, body: RigidBodyHandle) {
        self.islands.wake_up(&mut self.bodies, body, true);
    }

    pub fn insert_collider(&mut self, collider: ColliderBuilder, body: Option<RigidBodyHandle>) -> ColliderHandle {
        match body {
            Some(body) => self.colliders.insert_with_parent(collider, body, &mut self.bodies),
            None => self.colliders.insert(collider),
        }
    }

    pub fn remove_collider(&mut self, collider: ColliderHandle) {
        self.colliders.remove(collider, &mut self.islands, &mut self.bodies, &mut self.soft_bodies, true);
    }

    /// Its collider goes too.
    pub fn remove_body(&mut self, body: RigidBodyHandle) {
        let Self { bodies, islands, colliders, impulse_joints, multibody_joints, soft_bodies, .. } = self;
        bodies.remove(body, islands, colliders, impulse_joints, multibody_joints, soft_bodies, true);
    }
}
