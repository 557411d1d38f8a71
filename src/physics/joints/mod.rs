//! Keeps rapier's joints in step with ours.

mod breaking;
mod coupling;
mod giving;

pub use coupling::Coupling;

use super::bodies::EXTRA_SUBSTEPS;
use super::{Physics, Role};
use crate::digest::Digest;
use crate::geometry::{Pose, Vec3};
use crate::id::EntityId;
use crate::level::{JointKind, Text};
use rapier3d::prelude::*;

/// What a joint holds to has been teleported if it is this far, in metres or radians, from where it was left.
const JUMP: (f32, f32) = (0.5, 0.2);
/// Rapier solves motors one at a time, so a chain of breakable joints trembles without this many more passes at 60 Hz.
/// Longer ticks need more, up to the second figure.
const EXTRA_PASSES: usize = 2;
const MOST_PASSES: usize = 16;
/// A spring that swings through more than this many radians in a substep needs the solver's own damping to stay stable.
const STIFF: f32 = 0.5;

type Key = (EntityId, Text);

/// How firmly a joint holds for now. An end that is not simulated pulls with endless force, which is not always safe.
#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Firm,
    /// What it drags has been caught on something, so its force is limited until it has closed again.
    GivingWay,
    /// Its far end rides on its body, and would otherwise lift both.
    Slack,
}

#[derive(Clone)]
pub struct Tie {
    coupling: Coupling,
    /// `None` while neither end is a simulated body.
    made: Option<Made>,
    hold: Hold,
    /// How long it has been at its `breaks_at`, in seconds.
    strained_for: f32,
}

impl Tie {
    pub(super) fn digest(&self, digest: &mut Digest) {
        // The rest follows from the entity's keys.
        if self.hold != Hold::Firm || self.strained_for > 0.0 {
            digest.word(self.hold as u64).number(self.strained_for);
        }
    }
}

/// Where a joint's two ends are in rapier.
struct Ends<'a> {
    bodies: [&'a RigidBody; 2],
    frames: [Pose; 2],
}

impl Ends<'_> {
    /// From the first to the second, in the first one's frame.
    fn offset(&self) -> Vec3 {
        self.frames[0].inverse_transform_point(self.frames[1].translation)
    }

    /// One over the mass that a pull between them has to move.
    fn inverse_mass(&self) -> f32 {
        let along = (self.frames[1].translation - self.frames[0].translation).normalize_or_zero();
        let of_end = |end: usize| {
            let mass = self.bodies[end].mass_properties();
            let arm = (self.frames[end].translation - self.bodies[end].center_of_mass()).cross(along);
            mass.effective_inv_mass.x + arm.dot(mass.effective_world_inv_inertia.mul_vec(arm))
        };
        of_end(0) + of_end(1)
    }
}

#[derive(Clone, Copy)]
struct Made {
    joint: ImpulseJointHandle,
    /// Rapier's body for `to` and for the body, where that is simulated.
    simulated: [Option<RigidBodyHandle>; 2],
    /// Stands for the end that is not, which may be the world or have no shape.
    stand_in: Option<RigidBodyHandle>,
}

impl Physics {
    /// Makes, changes or with `None` removes a joint.
    pub fn set_joint(&mut self, body: EntityId, name: &Text, coupling: Option<Coupling>) {
        let key = (body, name.clone());
        if self.joints.get(&key).map(|tie| &tie.coupling) == coupling.as_ref() {
            return;
        }
        let old = self.joints.remove(&key);
        let [passed, passes] = [old.as_ref().map(|tie| &tie.coupling), coupling.as_ref()]
            .map(|it| it.map_or([None; 2], Coupling::passes_through));
        if passed != passes {
            for (others, is_excused) in [(passed, false), (passes, true)] {
                for other in others.into_iter().flatten() {
                    self.set_excused(body, other, is_excused);
                }
            }
        }
        let hold = old.as_ref().map_or(Hold::Firm, |tie| tie.hold);
        if let Some(Tie { coupling, made, .. }) = old {
            self.unmake(made);
            self.count_joint(body, &coupling, -1);
        }
        if let Some(coupling) = coupling {
            self.count_joint(body, &coupling, 1);
            self.joints.insert(key, Tie { coupling, made: None, hold, strained_for: 0.0 });
        }
    }

    fn count_joint(&mut self, body: EntityId, coupling: &Coupling, change: i16) {
        for id in [Some(body), coupling.to, coupling.bearer].into_iter().flatten() {
            let count = &mut self.objects[id.index()].joints;
            *count = count.saturating_add_signed(change);
            self.wake(id);
            self.set_substeps(id, false);
        }
    }

    fn unmake(&mut self, made: Option<Made>) {
        if let Some(Made { joint, stand_in, .. }) = made {
            self.rapier.world.impulse_joints.remove(joint, true);
            if let Some(body) = stand_in {
                self.rapier.world.remove_body(body);
            }
        }
    }

    /// Each joint with its body.
    pub fn joints(&self) -> impl Iterator<Item = (EntityId, &Coupling)> {
        self.joints.iter().map(|((body, _), tie)| (*body, &tie.coupling))
    }

    pub fn joints_of(&self, body: EntityId) -> impl Iterator<Item = &Coupling> {
        let from_its_first = self.joints.range((body, Text::default())..);
        from_its_first.take_while(move |((own, _), _)| *own == body).map(|(_, tie)| &tie.coupling)
    }

    fn simulated(&self, id: Option<EntityId>) -> Option<RigidBodyHandle> {
        let object = &self[id?];
        if object.traits.role == Role::Body { object.body } else { None }
    }

    /// Readies the joints for a step. Rapier drops one whenever it is given a new body for either end.
    pub(super) fn prepare_joints(&mut self) {
        if self.joints.is_empty() {
            return;
        }
        self.slacken_joints();
        let mut stale = Vec::new();
        for (key, Tie { coupling, made, hold, .. }) in self.joints.iter() {
            let ends =
                if *hold == Hold::Slack { [None; 2] } else { [self.bearer(coupling).or(coupling.to), Some(key.0)] };
            let simulated = ends.map(|id| self.simulated(id));
            if made.map_or([None; 2], |made| made.simulated) != simulated {
                stale.push((key.clone(), simulated));
            }
        }
        for (key, simulated) in stale {
            self.unmake(self.joints[&key].made);
            let made =
                (simulated != [None; 2]).then(|| self.make(key.0, &self.joints[&key].coupling.clone(), simulated));
            self.joints.entry(key).and_modify(|tie| tie.made = made);
        }
        for (key, Tie { coupling, made, hold, .. }) in self.joints.clone().iter() {
            let Some(made) = made else { continue };
            if let Some((bearer, to)) = self.bearer(coupling).zip(coupling.to) {
                self.move_end(made.joint, self[bearer].pose.inv_mul(&self[to].pose) * coupling.frames()[0]);
            }
            if coupling.kind == JointKind::Spring {
                self.set_spring_damping(key.0, coupling, made.joint);
            }
            let (ends, placed) = ([coupling.to, Some(key.0)], usize::from(made.simulated[0].is_some()));
            let has_moved =
                made.stand_in.zip(ends[placed]).is_some_and(|(stand_in, id)| self.move_stand_in(stand_in, id));
            if has_moved || coupling.is_driven() {
                for id in ends.into_iter().flatten() {
                    self.wake(id);
                }
            }
            if coupling.kind == JointKind::Rope && *hold == Hold::Firm && self.is_jerked_apart(coupling, made.joint) {
                self.snap(key);
            } else {
                self.limit_force(key, has_moved);
            }
        }
        // Rapier's pipeline would keep its order of joints from step to step, and a snapshot has a fresh pipeline.
        let _ = self.rapier.world.impulse_joints.iter_mut();
    }

    fn ends(&self, joint: ImpulseJointHandle) -> Option<Ends<'_>> {
        let joint = self.rapier.world.impulse_joints.get(joint)?;
        let bodies = [joint.body1(), joint.body2()].map(|body| &self.rapier.world.bodies[body]);
        let frames = [*bodies[0].position() * joint.data.local_frame1, *bodies[1].position() * joint.data.local_frame2];
        Some(Ends { bodies, frames })
    }

    /// The length of the steps that jointed bodies take, in seconds.
    pub(super) fn substep(&self) -> f32 {
        self.dt / (self.rapier.world.integration_parameters.num_solver_iterations + EXTRA_SUBSTEPS) as f32
    }

    /// Rapier steps a spring implicitly, which damps it by its stiffness times the substep. This takes that back out.
    fn set_spring_damping(&mut self, body: EntityId, coupling: &Coupling, joint: ImpulseJointHandle) {
        let Some(ends) = self.ends(joint) else { return };
        let (stiffness, substep) = (coupling.keys.stiffness, self.substep());
        let sharing =
            self[body].joints.max(self.bearer(coupling).or(coupling.to).map_or(0, |to| self[to].joints).min(8));
        let swing = (stiffness * ends.inverse_mass() * f32::from(sharing)).sqrt() * substep;
        // Rapier divides by what is left, so a trace stays.
        let least = stiffness * substep * if swing > STIFF { 1.0 } else { 1e-5 };
        if let Some(joint) = self.rapier.world.impulse_joints.get_mut(joint, false) {
            joint.data.motors[0].damping = coupling.keys.damping.max(least) - stiffness * substep;
        }
    }

    fn bearer(&self, coupling: &Coupling) -> Option<EntityId> {
        coupling.bearer.filter(|bearer| self.simulated(Some(*bearer)).is_some())
    }

    /// Rounding alone must not move it, or its bodies would never sleep.
    fn move_end(&mut self, joint: ImpulseJointHandle, frame: Pose) {
        let joints = &mut self.rapier.world.impulse_joints;
        let is_there = |at: &Pose| {
            at.translation.abs_diff_eq(frame.translation, 1e-4) && at.rotation.abs_diff_eq(frame.rotation, 1e-5)
        };
        if joints.get(joint).is_some_and(|it| !is_there(&it.data.local_frame1))
            && let Some(joint) = joints.get_mut(joint, true)
        {
            joint.data.local_frame1 = frame;
        }
    }

    fn make(&mut self, body: EntityId, coupling: &Coupling, simulated: [Option<RigidBodyHandle>; 2]) -> Made {
        if coupling.keys.breaks_at.is_some() && !coupling.kind.is_line() {
            let passes = EXTRA_PASSES * (self.dt * 60.0).round().max(1.0).powi(2) as usize;
            for body in simulated.into_iter().flatten() {
                self.rapier.world.bodies[body].set_additional_pgs_iterations(passes.min(MOST_PASSES));
            }
        }
        let mut stand_in = None;
        let [to, own] = [(coupling.to, simulated[0]), (Some(body), simulated[1])].map(|(id, simulated)| {
            simulated.unwrap_or_else(|| {
                let builder = match id {
                    Some(id) => RigidBodyBuilder::kinematic_position_based().pose(self[id].previous),
                    None => RigidBodyBuilder::fixed(),
                };
                *stand_in.insert(self.rapier.world.bodies.insert(builder))
            })
        });
        let joint = self.rapier.world.impulse_joints.insert(to, own, coupling.for_rapier(self.dt), true);
        Made { joint, simulated, stand_in }
    }

    /// Returns whether it has anywhere to go.
    fn move_stand_in(&mut self, stand_in: RigidBodyHandle, id: EntityId) -> bool {
        let (object, at) = (&self.objects[id.index()], *self.rapier.world.bodies[stand_in].position());
        if at != object.pose {
            let body = &mut self.rapier.world.bodies[stand_in];
            let turn = (at.rotation.inverse() * object.previous.rotation).xyz().length() * 2.0;
            if at.translation.distance(object.previous.translation) > JUMP.0 || turn > JUMP.1 {
                body.set_position(object.previous, true);
            }
            body.set_next_kinematic_position(object.pose);
        }
        at != object.pose
    }
}
