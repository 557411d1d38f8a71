//! Where each joint is, what it holds, and how it may move.

use super::{LegendRow, Pen, nearest};
use crate::geometry::{Pose, Quat, Vec3};
use crate::level::JointKind;
use crate::view::scene::{joint_ends, pose_at};
use crate::world::World;

const COLOR: Vec3 = Vec3::new(1.0, 0.3, 0.95);
/// Half the width of a joint's mark, in metres.
const SIZE: f32 = 0.2;

pub(super) fn add(world: &World, alpha: f32, focus: Vec3, pen: &mut Pen) -> Option<LegendRow> {
    let centre = |id| pose_at(&world.physics[id], alpha).translation;
    let joints = nearest(world.physics.joints(), |(body, _)| centre(*body).distance(focus));
    for &(body, joint) in &joints {
        let [held, own] = joint_ends(world, body, joint, alpha);
        for (end, holder) in [(own, Some(body)), (held, joint.to)] {
            pen.line([end.translation, holder.map_or(end.translation, centre)], COLOR, 0.35, 1.5);
        }
        let mut line = |frame: &Pose, ends: [Vec3; 2]| pen.line(ends.map(|end| *frame * end), COLOR, 1.0, 2.5);
        let mut arc = |frame: &Pose, [from, to]: [f32; 2], radius: f32| {
            let at = |step: u8| {
                Quat::from_rotation_x((from + (to - from) * f32::from(step) / 24.0).to_radians()) * Vec3::Y * radius
            };
            for step in 0..24 {
                line(frame, [at(step), at(step + 1)]);
            }
            [at(0), at(24)]
        };
        let limits = joint.keys.limits.map(|limits| [limits.min, limits.max]);
        match joint.kind {
            JointKind::Hinge => {
                let stops = arc(&held, limits.unwrap_or([0.0, 360.0]), SIZE * 3.0);
                if limits.is_some() {
                    for stop in stops {
                        line(&held, [stop * 0.7, stop * 1.2]);
                    }
                }
                line(&own, [Vec3::ZERO, Vec3::Y * SIZE * 3.0]);
                line(&own, [Vec3::NEG_X * SIZE * 4.0, Vec3::X * SIZE * 4.0]);
            }
            JointKind::Ball => {
                for axis in Vec3::AXES {
                    arc(&(own * Pose::from_rotation(Quat::from_rotation_arc(Vec3::X, axis))), [0.0, 360.0], SIZE);
                }
            }
            JointKind::Slider => {
                let along = held.inverse_transform_point(own.translation).x;
                let ends = limits.unwrap_or([along - 2.0, along + 2.0]).map(|end| Vec3::X * end);
                line(&held, ends);
                let stops = if limits.is_some() { &ends[..] } else { &[] };
                for stop in stops.iter().copied().chain([Vec3::X * along]) {
                    for across in [Vec3::Y, Vec3::Z] {
                        line(&held, [stop - across * SIZE, stop + across * SIZE]);
                    }
                }
            }
            JointKind::Fixed | JointKind::Rope | JointKind::Spring => {
                line(&Pose::IDENTITY, [held.translation, own.translation]);
                for (end, axis) in [held, own].into_iter().flat_map(|end| Vec3::AXES.map(|axis| (end, axis))) {
                    line(&end, [-axis * SIZE, axis * SIZE]);
                }
            }
        }
    }
    (!joints.is_empty()).then(|| LegendRow { color: COLOR, text: "joints".into(), is_active: false })
}
