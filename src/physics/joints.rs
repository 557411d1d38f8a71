//! Keeps rapier's joints in step with ours, and finds those that break.

use super::bodies::EXTRA_SUBSTEPS;
use super::{Physics, Role};
use crate::geometry::{Pose, Quat, Vec3};
use crate::id::EntityId;
use crate::level::{JointKeys, JointKind, Text};
use rapier3d::prelude::*;

/// What a joint holds to has been teleported if it is this far, in metres, from where it was left.
const JUMP: f32 = 0.5;
/// A breakable joint closes a gap at this rate, in 1/s. Much faster, and a chain of them rings.
const MENDING: f32 = 200.0;
/// Long ticks ring sooner, so it is at most this many times the tick rate.
const MENDING_PER_TICK: f32 = MENDING / 60.0;
/// Rapier solves motors one at a time, so a chain of breakable joints trembles without this many more passes at 60 Hz.
/// Longer ticks need more, up to the second figure.
const EXTRA_PASSES: usize = 2;
const MOST_PASSES: usize = 16;
/// The damping that makes a motor as good as rigid.
const RIGID: f32 = 1e9;

/// A joint, as it is asked for.
#[derive(Clone, PartialEq)]
pub struct Coupling {
    pub kind: JointKind,
    pub keys: JointKeys,
    /// `None` for the world.
    pub to: Option<EntityId>,
    /// The body that `to` is attached to, which takes the strain.
    pub bearer: Option<EntityId>,
    /// Where the body was placed, in the frame of `to`.
    pub placed: Pose,
}

impl Coupling {
    pub fn length(&self) -> f32 {
        self.keys.length.unwrap_or_else(|| self.placed.transform_point(self.keys.at).distance(self.keys.anchor))
    }

    /// Its two ends, in the frames of `to` and of the body. Its axis is their X.
    pub fn frames(&self) -> [Pose; 2] {
        let on_body = Pose::from_parts(self.keys.at, Quat::from_rotation_arc(Vec3::X, self.keys.axis.normalize()));
        [if self.kind.is_line() { Pose::from_translation(self.keys.anchor) } else { self.placed * on_body }, on_body]
    }

    /// How far, in metres, a body with that pose in the frame of `to` is from where the joint lets it be.
    pub fn gap(&self, body: Pose) -> f32 {
        let offset = self.frames()[0].inverse_transform_point(body.transform_point(self.keys.at));
        match self.kind {
            JointKind::Hinge | JointKind::Ball => offset.length(),
            JointKind::Fixed => offset.length().max(body.translation.distance(self.placed.translation)),
            JointKind::Slider => {
                let along = self.keys.limits.map_or(offset.x, |it| offset.x.max(it.min).min(it.max));
                offset.distance(Vec3::X * along)
            }
            JointKind::Rope => (offset.length() - self.length()).max(0.0),
            JointKind::Spring => 0.0,
        }
    }

    fn passes_through(&self) -> [Option<EntityId>; 2] {
        if self.keys.collides.unwrap_or(self.kind.is_line()) { [None; 2] } else { [self.to, self.bearer] }
    }

    fn is_driven(&self) -> bool {
        self.keys.motor.is_some_and(|motor| motor.speed != 0.0 && motor.force > 0.0)
    }

    /// The directions in which it holds the body still.
    fn held_axes(&self) -> &'static [JointAxis] {
        const LINEAR: [JointAxis; 3] = [JointAxis::LinX, JointAxis::LinY, JointAxis::LinZ];
        match self.kind {
            JointKind::Hinge | JointKind::Ball | JointKind::Fixed => &LINEAR,
            JointKind::Slider => &LINEAR[1..],
            JointKind::Rope | JointKind::Spring => &[],
        }
    }

    fn for_rapier(&self, dt: f32) -> GenericJoint {
        let JointKeys { limits, motor, stiffness, damping, breaks_at, .. } = self.keys;
        let mut joint = match self.kind {
            JointKind::Hinge => GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES),
            JointKind::Slider => GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES),
            JointKind::Ball => GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES),
            JointKind::Fixed => GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES),
            JointKind::Rope => RopeJoint::new(self.length()).data,
            JointKind::Spring => SpringJoint::new(self.length(), stiffness, damping).data,
        };
        [joint.local_frame1, joint.local_frame2] = self.frames();
        let (free, unit) =
            if self.kind == JointKind::Hinge { (JointAxis::AngX, 1f32.to_radians()) } else { (JointAxis::LinX, 1.0) };
        if let Some(limits) = limits {
            joint.set_limits(free, [limits.min * unit, limits.max * unit]);
        }
        if let Some(motor) = motor {
            joint.set_motor(free, 0.0, motor.speed * unit, 0.0, RIGID).set_motor_max_force(free, motor.force);
        }
        // A lock passes on any blow before it can be found broken. A motor passes on no more than it can bear.
        for (&axis, most) in self.held_axes().iter().zip(breaks_at.into_iter().cycle()) {
            joint.locked_axes.remove(axis.into());
            joint
                .set_motor(axis, 0.0, 0.0, RIGID * MENDING.min(MENDING_PER_TICK / dt), RIGID)
                .set_motor_max_force(axis, most);
        }
        joint
    }
}

#[derive(Clone)]
pub struct Tie {
    coupling: Coupling,
    /// `None` while neither end is a simulated body.
    made: Option<Made>,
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
            passed.into_iter().flatten().for_each(|other| self.set_excused(body, other, false));
            passes.into_iter().flatten().for_each(|other| self.set_excused(body, other, true));
        }
        if let Some(Tie { coupling, made }) = old {
            self.unmake(made);
            self.count_joint(body, &coupling, -1);
        }
        if let Some(coupling) = coupling {
            self.count_joint(body, &coupling, 1);
            self.joints.insert(key, Tie { coupling, made: None });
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
            stand_in.into_iter().for_each(|body| self.rapier.world.remove_body(body));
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
        object.body.filter(|_| object.traits.role == Role::Body)
    }

    /// Readies the joints for a step. Rapier drops one whenever it is given a new body for either end.
    pub(super) fn prepare_joints(&mut self) {
        if self.joints.is_empty() {
            return;
        }
        let mut stale = Vec::new();
        for (key, Tie { coupling, made }) in self.joints.iter() {
            let simulated = [self.bearer(coupling).or(coupling.to), Some(key.0)].map(|id| self.simulated(id));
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
        for (key, Tie { coupling, made }) in self.joints.clone().iter() {
            let Some(made) = made else { continue };
            if let Some((bearer, to)) = self.bearer(coupling).zip(coupling.to) {
                self.move_end(made.joint, self[bearer].pose.inv_mul(&self[to].pose) * coupling.frames()[0]);
            }
            let (ends, placed) = ([coupling.to, Some(key.0)], usize::from(made.simulated[0].is_some()));
            let has_moved =
                made.stand_in.zip(ends[placed]).is_some_and(|(stand_in, id)| self.move_stand_in(stand_in, id));
            if has_moved || coupling.is_driven() {
                ends.into_iter().flatten().for_each(|id| self.wake(id));
            }
            if coupling.kind == JointKind::Rope && self.is_jerked_apart(coupling, made.joint) {
                self.snap(key);
            }
        }
        // Rapier's pipeline would keep its order of joints from step to step, and a snapshot has a fresh pipeline.
        let _ = self.rapier.world.impulse_joints.iter_mut();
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
            if at.translation.distance(object.previous.translation) > JUMP {
                body.set_position(object.previous, true);
            }
            body.set_next_kinematic_position(object.pose);
        }
        at != object.pose
    }

    /// Whether stopping the ends of a rope that comes taut in this step would take more than it can bear.
    fn is_jerked_apart(&self, coupling: &Coupling, joint: ImpulseJointHandle) -> bool {
        let world = &self.rapier.world;
        let Some((most, joint)) = coupling.keys.breaks_at.zip(world.impulse_joints.get(joint)) else { return false };
        let bodies = [joint.body1(), joint.body2()].map(|body| &world.bodies[body]);
        let frames = [joint.data.local_frame1, joint.data.local_frame2];
        let points = [0, 1].map(|end| bodies[end].position().transform_point(frames[end].translation));
        let (along, span) = (points[1] - points[0]).normalize_and_length();
        let velocity = |end: usize| match bodies[end].is_dynamic() {
            true => bodies[end].velocity_at_point(points[end]),
            false => (bodies[end].next_position().transform_point(frames[end].translation) - points[end]) / self.dt,
        };
        let give = |end: usize| {
            let (mass, arm) =
                (bodies[end].mass_properties(), (points[end] - bodies[end].center_of_mass()).cross(along));
            mass.effective_inv_mass.x + arm.dot(mass.effective_world_inv_inertia.mul_vec(arm))
        };
        let parting = (velocity(1) - velocity(0)).dot(along);
        span + parting * self.dt > coupling.length() && parting > most * self.dt * (give(0) + give(1))
    }

    fn snap(&mut self, key: &(EntityId, Text)) {
        self.set_joint(key.0, &key.1, None);
        self.broken_joints.push(key.clone());
    }

    /// Rapier keeps each joint's impulses from its last substep.
    pub(super) fn break_joints(&mut self) {
        let world = &self.rapier.world;
        let substep = self.dt / (world.integration_parameters.num_solver_iterations + EXTRA_SUBSTEPS) as f32;
        let is_broken = |Tie { coupling, made }: &Tie| {
            let (most, joint) = (coupling.keys.breaks_at?, &world.impulse_joints.get(made.as_ref()?.joint)?.data);
            let lengthwise = match coupling.kind {
                JointKind::Rope | JointKind::Slider => joint.limits[0].impulse,
                _ => joint.motors[0].impulse,
            };
            let impulse = Vec3::new(lengthwise, joint.motors[1].impulse, joint.motors[2].impulse);
            Some(impulse.length() >= most * substep * 0.9999)
        };
        let broken = self.joints.iter().filter(|(_, tie)| is_broken(tie) == Some(true));
        for key in broken.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.snap(&key);
        }
    }
}
