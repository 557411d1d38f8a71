//! Characters weigh on the bodies that they stand on, and are knocked by those that strike them.

use super::{Physics, Role};
use crate::geometry::{Vec3, frame};
use crate::id::EntityId;
use rapier3d::prelude::{ColliderSet, MassProperties, RigidBody};
use smallvec::SmallVec;

/// A rider resists turning as if its mass were this far from its feet, in metres.
const GYRATION: f32 = 0.5;
/// Its legs take the rocking out of that mass at this rate, in 1/s.
const LEGS: f32 = 8.0;
/// The most bodies under a rider that are steadied.
const DEEPEST_STACK: usize = 12;

/// A character on a body, for one step.
#[derive(Clone, Copy)]
pub struct Load {
    pub body: EntityId,
    pub point: Vec3,
    pub mass: f32,
    pub pull: Vec3,
    /// The velocity of a landing that it passes on in this step.
    pub landing: Vec3,
}

/// What acted on a body before it was loaded.
pub(super) struct Unloaded {
    id: EntityId,
    force: Vec3,
    torque: Vec3,
    angular_damping: f32,
}

/// Gives a body a mass besides its own, leaving every point of it as fast as it was. Returns how its centre moved.
fn set_added_mass(body: &mut RigidBody, added: MassProperties, colliders: &ColliderSet) -> Vec3 {
    let before = body.center_of_mass();
    body.set_additional_mass_properties(added, false);
    body.recompute_mass_properties_from_colliders(colliders);
    let shift = body.center_of_mass() - before;
    body.set_linvel(body.linvel() + body.angvel().cross(shift), false);
    shift
}

impl Physics {
    /// Makes each rider part of its body for the step. As a force alone, 70 kg would hurl a light plank away.
    pub(super) fn load_bodies(&mut self) -> SmallVec<[Unloaded; 4]> {
        let (mut loads, mut unloaded) = (std::mem::take(&mut self.loads), SmallVec::new());
        loads.retain(|load| self[load.body].is_awake);
        loads.sort_by_key(|load| load.body);
        for riders in loads.chunk_by(|a, b| a.body == b.body) {
            unloaded.extend(self.load_body(riders));
        }
        for riders in loads.chunk_by(|a, b| a.body == b.body) {
            self.steady_stack(riders, &mut unloaded);
        }
        loads.clear();
        self.loads = loads;
        unloaded
    }

    fn load_body(&mut self, riders: &[Load]) -> Option<Unloaded> {
        let (object, dt) = (&self[riders[0].body], self.dt);
        let inertia = |load: &Load| load.mass * GYRATION * GYRATION;
        let place = |load: &Load| object.pose.inverse_transform_point(load.point);
        let added = riders.iter().map(|it| MassProperties::new(place(it), it.mass, Vec3::splat(inertia(it)))).sum();
        let own_damping = object.traits.body?.damping;
        let (unloaded, body) = self.add_mass(object.id, added)?;
        // What stills a rocking crate would also hold up a plank that should tip.
        body.set_angular_damping(own_damping);
        for load in riders {
            let rocking = frame::flatten(body.angvel(), load.pull.normalize_or_zero());
            body.add_torque(-rocking * inertia(load) * LEGS.min(0.5 / dt), false);
            body.add_force_at_point(load.pull * load.mass, load.point, false);
            body.apply_impulse_at_point(load.landing * load.mass, load.point, false);
        }
        Some(unloaded)
    }

    /// Rapier's contacts are as stiff as their bodies are massive, so a light crate under a loaded one would squash and
    /// throw it off. Each is lent inertia, with no weight, to match the load.
    fn steady_stack(&mut self, riders: &[Load], unloaded: &mut SmallVec<[Unloaded; 4]>) {
        let (mass, up) = (riders.iter().map(|load| load.mass).sum::<f32>(), -riders[0].pull.normalize_or_zero());
        let (mut stack, mut next) = (SmallVec::<[EntityId; 8]>::from_slice(&[riders[0].body]), 0);
        while let Some(&above) = stack.get(next)
            && next < DEEPEST_STACK
        {
            self.contacts_of(above, |contact| {
                let is_under = self[contact.other].traits.role == Role::Body && contact.normal.dot(up) > 0.5;
                if is_under && !stack.contains(&contact.other) {
                    stack.push(contact.other);
                }
            });
            next += 1;
        }
        for id in stack {
            let lacking = mass - self[id].traits.mass;
            if let Some(body) = self[id].body
                && lacking > 0.0
                && unloaded.iter().all(|it| it.id != id)
            {
                let mut added = self.rapier.world.bodies[body].mass_properties().local_mprops;
                added.set_mass(lacking, true);
                unloaded.extend(self.add_mass(id, added).map(|(unloaded, _)| unloaded));
            }
        }
    }

    fn add_mass(&mut self, id: EntityId, added: MassProperties) -> Option<(Unloaded, &mut RigidBody)> {
        let (handle, collider) = self[id].body.zip(self[id].collider)?;
        self.set_substeps(id, true);
        // Rapier holds contacts relative to the centre of mass, which moves.
        self.rapier.keep_contacts_fresh(collider);
        let world = &mut self.rapier.world;
        let body = &mut world.bodies[handle];
        let (force, torque, angular_damping) = (body.user_force(), body.user_torque(), body.angular_damping());
        let shift = set_added_mass(body, added, &world.colliders);
        body.add_torque(force.cross(shift), false);
        Some((Unloaded { id, force, torque, angular_damping }, body))
    }

    pub(super) fn unload_bodies(&mut self, unloaded: &[Unloaded]) {
        for &Unloaded { id, force, torque, angular_damping } in unloaded {
            let Some(handle) = self[id].body else { continue };
            let world = &mut self.rapier.world;
            let body = &mut world.bodies[handle];
            set_added_mass(body, MassProperties::default(), &world.colliders);
            body.set_angular_damping(angular_damping);
            body.reset_forces(false);
            body.add_force(force, false);
            body.reset_torques(false);
            body.add_torque(torque, false);
            self.set_substeps(id, false);
        }
    }

    /// Each body that struck a character in the last step, with the velocity that the two have yet to gain.
    ///
    /// Rapier stopped it as a wall would. Sharing that impulse between both masses makes it a true collision.
    /// A character that stands on something only gives way across `up`.
    pub fn knocks(&self, id: EntityId, up: Option<Vec3>) -> SmallVec<[(EntityId, Vec3); 2]> {
        let (own, world) = (&self[id], &self.rapier.world);
        let pairs = own.collider.into_iter().flat_map(|collider| world.narrow_phase.contact_pairs_with(collider));
        let knock = pairs.filter(|pair| pair.has_any_active_contact()).filter_map(|pair| {
            let is_first = own.collider == Some(pair.collider1);
            let other = world.colliders.get(if is_first { pair.collider2 } else { pair.collider1 })?;
            let body = Some(&self.objects[other.user_data as usize])
                .filter(|it| it.traits.role == Role::Body && it.is_awake)?;
            let impulse = pair.total_impulse() * if is_first { -1.0 } else { 1.0 };
            let impulse = up.map_or(impulse, |up| frame::flatten(impulse, up));
            (impulse != Vec3::ZERO).then(|| (body.id, impulse / (own.traits.mass + body.traits.mass)))
        });
        knock.collect()
    }
}
