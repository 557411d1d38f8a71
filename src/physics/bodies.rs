//! Keeps rapier's bodies and colliders in step with our objects.

use super::simulation::Simulation;
use super::{Object, Physics, Role};
use crate::geometry::{BoundingVolume, Shape, Vec3};
use crate::id::EntityId;
use rapier3d::prelude::*;

/// Anything closer than this may be resting on, or flush with, its neighbour.
pub const NEAR: f32 = 0.03;
/// No body goes faster, in metres a second.
pub const TOP_SPEED: f32 = 2000.0;

/// Below these speeds, in m/s and rad/s, a crate on a curved surface is only rocking.
const ROCKING_SPEED: f32 = 0.5;
const ROCKING_SPIN: f32 = 1.5;
/// What is left of the rocking, in m/s, still counts as rest. It is twice rapier's own threshold.
const ROCKING_REST: f32 = 0.1;
/// On one contact point a crate rocks for ever. This stills it; half as much does not.
const ROCKING_DAMPING: f32 = 40.0;

/// A jointed body that is slower than this, in m/s and rad/s, may be hanging at rest.
const HANGING: f32 = 0.01;
/// Joints and riders put heavy things on light ones, which takes this many substeps more than the usual four.
pub const EXTRA_SUBSTEPS: usize = 12;

/// An empty world with our settings.
pub fn rapier_world() -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.gravity = Vec3::ZERO;
    world.integration_parameters.normalized_max_linear_velocity = TOP_SPEED;
    world.integration_parameters.warmstart_joints = true;
    // Slack in proportion to a body's size, so that one that only rocks leaves the tree alone.
    world.broad_phase.adaptive_change_detection_margin = true;
    world
}

#[derive(Clone)]
pub struct Rapier {
    pub world: Simulation,
    /// Rapier only moves bodies, so it stays empty and idle until a level has one.
    pub is_running: bool,
    /// If a collider's index is used again before the next step, rapier never frees its pairs. These hold such indices.
    stand_ins: Vec<ColliderHandle>,
}

impl Rapier {
    pub fn new() -> Self {
        Self { world: rapier_world().into(), is_running: false, stand_ins: Vec::new() }
    }

    pub fn free_indices(&mut self) {
        self.stand_ins.drain(..).for_each(|handle| self.world.remove_collider(handle));
    }

    /// Only a hook stops rapier from reusing a collider's contacts until something has moved 5 cm.
    pub fn keep_contacts_fresh(&mut self, collider: ColliderHandle) {
        if self.world.colliders[collider].active_hooks().is_empty() {
            self.world.colliders[collider].set_active_hooks(ActiveHooks::FILTER_CONTACT_PAIRS);
        }
    }

    /// Tells rapier where a mover or a character will be when the next step ends.
    pub fn aim(&mut self, object: &Object) {
        let Some(handle) = object.body.filter(|_| object.traits.role != Role::Body) else { return };
        if *self.world.bodies[handle].next_position() != object.pose {
            self.world.bodies[handle].set_next_kinematic_position(object.pose);
        }
    }

    pub fn bytes(&self) -> usize {
        let Simulation { bodies, colliders, narrow_phase, impulse_joints, .. } = &self.world;
        let manifolds: usize = narrow_phase.contact_pairs().map(|pair| pair.manifolds().len()).sum();
        // The constants stand for each one's share of the trees, graphs and contact points.
        bodies.len() * (size_of::<RigidBody>() + 100)
            + colliders.len() * (size_of::<Collider>() + 200)
            + narrow_phase.contact_pairs().count() * (size_of::<ContactPair>() + 100)
            + impulse_joints.len() * (size_of::<ImpulseJoint>() + 100)
            + manifolds * (size_of::<ContactManifold>() + 600)
    }
}

impl Physics {
    pub(super) fn start_rapier(&mut self) {
        self.rapier.is_running = true;
        // For each new pair, rapier searches all the pairs of whichever came first. That must not be the ground.
        let mut slots: Vec<u32> =
            self.objects.iter().filter(|it| it.id != EntityId::LEVEL).map(|it| it.id.slot).collect();
        slots.sort_by_key(|slot| self.objects[*slot as usize].traits.role != Role::Body);
        for slot in slots {
            if !self.lie_dormant(slot) {
                self.add_to_rapier(slot);
            }
        }
    }

    pub(super) fn belongs_in_rapier(&self, slot: u32) -> bool {
        let object = &self.objects[slot as usize];
        object.geometry.is_some() && object.traits.is_obstacle()
    }

    pub(super) fn add_to_rapier(&mut self, slot: u32) {
        if !self.rapier.is_running {
            if self.body_count > 0 && !self.is_loading {
                self.start_rapier();
            }
            return;
        }
        let belongs = self.belongs_in_rapier(slot);
        let object = &mut self.objects[slot as usize];
        let Some(geometry) = object.geometry.as_ref().filter(|_| belongs) else { return };
        let collider = ColliderBuilder::new(geometry.for_bodies.clone()).user_data(slot.into());
        let body = match object.traits.role {
            Role::Scenery => None,
            // Rapier would otherwise hold a body to 45° a tick.
            Role::Body => Some(
                RigidBodyBuilder::dynamic().linvel(object.velocity).angvel(object.angular).allow_fast_rotation(true),
            ),
            Role::Mover | Role::Swept => Some(RigidBodyBuilder::kinematic_position_based()),
        };
        let world = &mut self.rapier.world;
        object.body = body.map(|body| world.bodies.insert(body.pose(object.pose).user_data(slot.into())));
        let collider = if object.body.is_some() { collider } else { collider.position(object.pose) };
        object.collider = Some(world.insert_collider(collider, object.body));
        self.update_in_rapier(slot);
    }

    pub(super) fn remove_from_rapier(&mut self, slot: u32) {
        let object = &mut self.objects[slot as usize];
        let world = &mut self.rapier.world;
        match (object.body.take(), object.collider.take()) {
            (Some(body), _) => world.remove_body(body),
            (None, Some(collider)) => world.remove_collider(collider),
            (None, None) => return,
        }
        self.rapier.stand_ins.push(world.insert_collider(ColliderBuilder::ball(NEAR).enabled(false), None));
    }

    pub(super) fn update_in_rapier(&mut self, slot: u32) {
        let object = &self.objects[slot as usize];
        let (Some(handle), Some(geometry)) = (object.collider, &object.geometry) else { return };
        let (traits, world) = (object.traits, &mut self.rapier.world);
        let collider = &mut world.colliders[handle];
        // Only this makes rapier look at resting contacts again, and so see a new friction.
        collider.set_shape(geometry.for_bodies.clone());
        collider.set_friction(traits.friction);
        collider.set_restitution(traits.bounce);
        collider.set_restitution_combine_rule(CoefficientCombineRule::Max);
        let mut hooks = collider.active_hooks();
        hooks.set(ActiveHooks::FILTER_CONTACT_PAIRS, traits.needs_filter() || !object.excused.is_empty());
        if traits.surface_velocity != Vec3::ZERO {
            hooks.insert(ActiveHooks::MODIFY_SOLVER_CONTACTS);
        }
        collider.set_active_hooks(hooks);
        if let (Role::Body, Some(def), Some(body)) = (traits.role, traits.body, object.body) {
            collider.set_mass(def.mass);
            collider.set_active_events(ActiveEvents::COLLISION_EVENTS);
            let body = &mut world.bodies[body];
            body.set_linear_damping(def.damping);
            body.set_angular_damping(def.damping);
            *body.activation_mut() =
                if def.can_sleep { RigidBodyActivation::active() } else { RigidBodyActivation::cannot_sleep() };
            body.recompute_mass_properties_from_colliders(&world.colliders);
        }
        self.set_substeps(self.objects[slot as usize].id, false);
        self.announce(slot);
    }

    pub(super) fn set_substeps(&mut self, id: EntityId, is_loaded: bool) {
        let extra = if is_loaded || self[id].has_joints() { EXTRA_SUBSTEPS } else { 0 };
        if let Some(body) = self.dynamic(id) {
            body.set_additional_solver_iterations(extra);
        }
    }

    pub(super) fn teleport_in_rapier(&mut self, slot: u32) {
        let Object { body, collider: Some(collider), pose, .. } = self.objects[slot as usize] else { return };
        if let Some(body) = body {
            self.rapier.world.bodies[body].set_position(pose, true);
        }
        let collider = &mut self.rapier.world.colliders[collider];
        collider.set_position(pose);
        if body.is_none() {
            // Or rapier would reuse its contacts with what was moved along, which it holds in the world's frame.
            collider.set_shape(collider.shared_shape().clone());
        }
        self.announce(slot);
    }

    /// After a collider appears or jumps: lets queries find a body at once, and finds scenery's seams.
    fn announce(&mut self, slot: u32) {
        let object = &self.objects[slot as usize];
        let (Some(handle), world) = (object.collider, &mut self.rapier.world) else { return };
        if object.traits.role == Role::Body {
            world.broad_phase.set_aabb(&world.integration_parameters, handle, object.bounds().loosened(NEAR));
            return;
        }
        // Watching for seams turns off rapier's reuse of contacts, so it is only done where there can be one.
        let has_flat_faces = |object: &&Object| {
            object.traits.role != Role::Swept
                && object.geometry.as_ref().is_some_and(|it| {
                    it.shape.box_size().is_some()
                        || it.cut.is_some()
                        || matches!(it.shape, Shape::Cylinder { .. } | Shape::Mesh { .. })
                })
        };
        if !has_flat_faces(&object) {
            return;
        }
        let mut watch = |object: &Object| {
            let hooks = ActiveHooks::MODIFY_SOLVER_CONTACTS;
            if let Some(handle) =
                object.collider.filter(|handle| !world.colliders[*handle].active_hooks().contains(hooks))
            {
                let collider = &mut world.colliders[handle];
                collider.set_active_hooks(collider.active_hooks() | hooks);
            }
        };
        let region = object.bounds().loosened(NEAR);
        let others = self.obstacles.within(&region).filter(|other| *other != slot).take(64);
        let neighbours = others
            .map(|other| &self.objects[other as usize])
            .filter(has_flat_faces)
            .inspect(|other| watch(other))
            .count();
        if neighbours > 0
            || object.traits.role == Role::Mover
            || object.geometry.as_ref().is_some_and(|it| it.mesh.is_some() || it.cut.is_some())
        {
            watch(object);
        }
    }

    fn dynamic(&mut self, id: EntityId) -> Option<&mut RigidBody> {
        let object = &self.objects[id.index()];
        self.rapier.world.bodies.get_mut(object.body.filter(|_| object.traits.role == Role::Body)?)
    }

    pub fn wake(&mut self, id: EntityId) {
        let object = &mut self.objects[id.index()];
        if object.traits.role == Role::Body {
            if !std::mem::replace(&mut object.is_awake, true) {
                self.awake.push(id.slot);
            }
            object.body.into_iter().for_each(|body| self.rapier.world.wake_up(body));
        }
    }

    pub fn set_velocity(&mut self, id: EntityId, velocity: Vec3) {
        let velocity = velocity.clamp_length_max(TOP_SPEED);
        self.objects[id.index()].velocity = velocity;
        self.wake(id);
        if let Some(body) = self.dynamic(id) {
            body.set_linvel(velocity, false);
        }
    }

    pub fn set_angular(&mut self, id: EntityId, angular: Vec3) {
        self.objects[id.index()].angular = angular;
        self.wake(id);
        if let Some(body) = self.dynamic(id) {
            body.set_angvel(angular, false);
        }
    }

    /// Adds to what acts on a body during the next step.
    pub fn push(&mut self, id: EntityId, force: Vec3) {
        self.wake(id);
        if let Some(body) = self.dynamic(id) {
            body.add_force(force, false);
        }
    }

    /// Sets what acts on an awake body during the next step. A sleeping one keeps what it had, ready for a knock.
    pub fn accelerate(&mut self, id: EntityId, acceleration: Vec3, torque: Vec3) {
        let object = &self.objects[id.index()];
        let (Some(handle), Some(def), Some(geometry)) = (object.body, &object.traits.body, &object.geometry) else {
            return;
        };
        let is_rocking = object.curved_contacts > 0
            && def.can_sleep
            && !object.has_joints()
            && torque == Vec3::ZERO
            && object.velocity.length_squared() < ROCKING_SPEED * ROCKING_SPEED
            && object.angular.length_squared() < ROCKING_SPIN * ROCKING_SPIN
            && !geometry.is_round();
        // Rapier sweeps a fast body against fixed things by itself, and against other bodies on request. It would
        // sweep against where a mover ends up and stop a body that the mover is chasing, so `crossings` sees to those.
        let is_fast = object.velocity.length() * self.dt > geometry.core;
        let wants_sweep = is_fast && {
            self.fast.push(id.slot);
            let region = object.bounds().loosened(object.velocity.length() * self.dt);
            !self.obstacles.within(&region).any(|slot| self.objects[slot as usize].has_moved())
        };
        let body = &mut self.rapier.world.bodies[handle];
        body.reset_forces(false);
        body.add_force(acceleration * def.mass, false);
        body.reset_torques(false);
        body.add_torque(torque, false);
        body.set_angular_damping(if is_rocking { ROCKING_DAMPING.max(def.damping) } else { def.damping });
        body.enable_ccd(wants_sweep);
        if def.can_sleep {
            body.activation_mut().normalized_linear_threshold =
                if is_rocking { ROCKING_REST } else { RigidBodyActivation::default_normalized_linear_threshold() };
        }
        // Rapier would put a slow drifter to sleep in mid-air.
        let is_astir = match object.has_joints() {
            true => object.velocity.length().max(object.angular.length()) > HANGING,
            false => object.contacts == 0 && object.velocity.length_squared().max(acceleration.length_squared()) > 1e-6,
        };
        if is_astir {
            body.activation_mut().time_since_can_sleep = 0.0;
        }
    }

    /// The length of the steps in which an entity is moved, in seconds.
    pub fn step_length(&self, id: EntityId) -> f32 {
        match self[id].traits.role {
            Role::Body if self[id].has_joints() => self.substep(),
            Role::Body => self.dt / self.rapier.world.integration_parameters.num_solver_iterations as f32,
            _ => self.dt,
        }
    }

    /// How hard a body is to spin about `axis`.
    pub fn inertia(&self, id: EntityId, axis: Vec3) -> f32 {
        let object = &self[id];
        let Some(body) = object.body else { return 0.0 };
        let local = object.pose.rotation.inverse() * axis;
        local.dot(self.rapier.world.bodies[body].mass_properties().local_mprops.reconstruct_inertia_matrix() * local)
    }
}
