//! Ropes and springs.

use super::{linear, pose_at};
use crate::geometry::{Pose, Quat, Vec3};
use crate::id::EntityId;
use crate::level::JointKind;
use crate::physics::Coupling;
use crate::render::{Geometry, Instance, Scene};
use crate::world::World;
use std::f32::consts::TAU;

/// Each one's colour, and its thickness in metres.
const ROPE: (Vec3, f32) = (Vec3::new(0.85, 0.7, 0.45), 0.07);
const WIRE: (Vec3, f32) = (Vec3::new(0.78, 0.82, 0.9), 0.05);
/// A slack rope is drawn in this many pieces.
const SAG_PIECES: u32 = 12;
/// A spring has this many turns of this many pieces, and this radius in metres.
const COIL: (u32, u32, f32) = (8, 8, 0.16);
/// From farther than this, in metres, a spring is drawn as a plain rod.
const COIL_DISTANCE: f32 = 60.0;

/// A joint's frames in the world: on what it holds to, and on its body.
pub fn joint_ends(world: &World, body: EntityId, joint: &Coupling, alpha: f32) -> [Pose; 2] {
    let pose = |id: Option<EntityId>| id.map_or(Pose::IDENTITY, |id| pose_at(&world.physics[id], alpha));
    let [on_other, on_body] = joint.frames();
    [pose(joint.to) * on_other, pose(Some(body)) * on_body]
}

pub fn add(world: &World, alpha: f32, scene: &mut Scene) {
    for (body, joint) in world
        .physics
        .joints()
        .filter(|(_, joint)| joint.kind.is_line() && joint.keys.visible)
        .filter(|(body, _)| world[*body].is_enabled)
    {
        let [from, to] = joint_ends(world, body, joint, alpha).map(|end| end.translation);
        let (color, thickness) = if joint.kind == JointKind::Rope { ROPE } else { WIRE };
        let is_near = from.distance(scene.camera.position) < COIL_DISTANCE;
        let mut strand = |pieces: u32, at: &dyn Fn(f32) -> Vec3| {
            for piece in 0..pieces {
                let [start, end] = [piece, piece + 1].map(|step| at(step as f32 / pieces as f32));
                let turn = Quat::from_rotation_arc(Vec3::Y, (end - start).normalize_or(Vec3::Y));
                let size = Vec3::new(thickness, start.distance(end) + thickness, thickness);
                let color = linear(joint.keys.color.unwrap_or(color));
                scene.instances.push(Instance::new(
                    Geometry::Capsule,
                    Pose::from_parts(start.midpoint(end), turn),
                    size,
                    color,
                ));
            }
        };
        let sag = sag(from.distance(to), joint.length());
        match joint.kind {
            JointKind::Rope if sag > 0.0 => {
                let down = world.actor(body).map_or(Vec3::ZERO, |actor| actor.felt).normalize_or(Vec3::NEG_Y);
                strand(SAG_PIECES, &|share| from.lerp(to, share) + down * (4.0 * sag * share * (1.0 - share)));
            }
            JointKind::Spring if is_near => {
                let (turns, in_turn, radius) = COIL;
                // Turned from the frame of its body, so that the coil does not spin as it swings.
                let own = pose_at(&world.physics[body], alpha).rotation;
                let first = own * joint.placed.inverse_transform_point(joint.keys.anchor).normalize_or(Vec3::Y);
                let across = own * (own.inverse() * first).any_orthonormal_vector();
                let axis = (from - to).normalize_or(first);
                let across = Quat::from_rotation_arc(first, axis) * across;
                strand(turns * in_turn, &|share| {
                    let width = radius * (share.min(1.0 - share) * turns as f32 * 2.0).min(1.0);
                    from.lerp(to, share) + Quat::from_axis_angle(axis, TAU * turns as f32 * share) * across * width
                });
            }
            _ => strand(1, &|share| from.lerp(to, share)),
        }
    }
}

/// How far the middle of a rope hangs, taking it for a parabola. One within a centimetre of taut is straight.
fn sag(span: f32, length: f32) -> f32 {
    let slack = (length - span - 0.01).max(0.0);
    (3.0 * span * slack / 8.0).sqrt().max(slack / 2.0)
}
