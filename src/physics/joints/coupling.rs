//! A joint as the level asks for it, and as rapier is given it.

use crate::geometry::{Pose, Quat, Vec3};
use crate::id::EntityId;
use crate::level::{JointKeys, JointKind};
use rapier3d::prelude::*;

/// A breakable joint closes a gap at this rate, in 1/s. Much faster, and a chain of them rings.
const MENDING: f32 = 200.0;
/// Long ticks ring sooner, so it is at most this many times the tick rate.
const MENDING_PER_TICK: f32 = MENDING / 60.0;
/// The damping that makes a motor as good as rigid.
const RIGID: f32 = 1e9;
/// A joint that has given way closes its gap at this rate, in 1/s, and from no farther than this many metres.
const RETURN: (f32, f32) = (20.0, 0.5);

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
    /// A radian counts as a metre.
    pub fn gap(&self, body: Pose) -> f32 {
        let offset = self.frames()[0].inverse_transform_point(body.transform_point(self.keys.at));
        let turned =
            if self.kind == JointKind::Fixed { body.translation.distance(self.placed.translation) } else { 0.0 };
        let twist = self.twist(self.frames()[0].rotation.inverse() * body.rotation * self.frames()[1].rotation);
        self.error(offset).length().max(turned).max(twist)
    }

    /// About how many radians of `turn`, from one end to the other, the joint does not allow.
    pub(super) fn twist(&self, turn: Quat) -> f32 {
        match self.kind {
            JointKind::Hinge => (turn * Vec3::X).distance(Vec3::X),
            JointKind::Slider | JointKind::Fixed => turn.xyz().length() * 2.0,
            JointKind::Ball | JointKind::Rope | JointKind::Spring => 0.0,
        }
    }

    /// The part of `offset`, from one end to the other in the first one's frame, that the joint does not allow.
    pub(super) fn error(&self, offset: Vec3) -> Vec3 {
        match self.kind {
            JointKind::Hinge | JointKind::Ball | JointKind::Fixed => offset,
            JointKind::Slider => {
                offset - Vec3::X * self.keys.limits.map_or(offset.x, |it| offset.x.max(it.min).min(it.max))
            }
            JointKind::Rope => offset - offset.clamp_length_max(self.length()),
            JointKind::Spring => Vec3::ZERO,
        }
    }

    pub(super) fn passes_through(&self) -> [Option<EntityId>; 2] {
        if self.keys.collides.unwrap_or(self.kind.is_line()) { [None; 2] } else { [self.to, self.bearer] }
    }

    pub(super) fn is_driven(&self) -> bool {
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

    pub(super) fn for_rapier(&self, dt: f32) -> GenericJoint {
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

    /// As `for_rapier`, but it pulls ends that are `offset` apart together with at most `force`. With a `torque`, it
    /// turns them straight with at most that.
    pub(super) fn giving_way(&self, dt: f32, offset: Vec3, force: f32, torque: Option<f32>) -> GenericJoint {
        let (mut joint, error) = (self.for_rapier(dt), self.error(offset));
        let (rate, farthest) = RETURN;
        let aim = offset - error.clamp_length_max(farthest);
        let is_past_limit = matches!(self.kind, JointKind::Rope | JointKind::Slider) && error != Vec3::ZERO;
        let is_lengthwise = is_past_limit && (self.kind == JointKind::Rope || error.x != 0.0);
        for &axis in self.held_axes().iter().chain(is_lengthwise.then_some(&JointAxis::LinX)) {
            let target = if self.kind == JointKind::Rope { aim.length() } else { aim[axis as usize] };
            joint.locked_axes.remove(axis.into());
            joint.limit_axes.remove(axis.into());
            joint.set_motor(axis, target, 0.0, RIGID * rate, RIGID).set_motor_max_force(axis, force);
        }
        for axis in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ] {
            if let Some(torque) = torque
                && joint.locked_axes.contains(axis.into())
            {
                joint.locked_axes.remove(axis.into());
                joint.set_motor(axis, 0.0, 0.0, RIGID * rate, RIGID).set_motor_max_force(axis, torque);
            }
        }
        joint
    }
}
