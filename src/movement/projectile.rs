//! Projectiles: straight on, and never through a wall.

use crate::geometry::{BoundingVolume, Shape, Vec3};
use crate::physics::{Capsule, Hit, Object, Physics, Vicinity};

/// The capsule that stands for a shape travelling along `direction`: as wide as its narrowest, and as long as its nose.
pub fn capsule(object: &Object, direction: Vec3) -> Capsule {
    let centre = object.position();
    let Some(geometry) = &object.geometry else { return Capsule { centre, half: Vec3::ZERO, radius: 0.0 } };
    let half = match geometry.shape {
        Shape::Sphere { .. } => Vec3::ZERO,
        Shape::Capsule { radius, height } => object.pose.rotation * Vec3::Y * (height / 2.0 - radius),
        _ => {
            let nose = (object.pose.rotation.inverse() * direction).abs().dot(geometry.bounds.half_extents());
            direction * (nose - geometry.core).max(0.0)
        }
    };
    Capsule { centre, half, radius: geometry.core }
}

/// Returns where it ends, its new velocity, and what it struck. It stops there, unless one of the two bounces.
pub fn fly(physics: &Physics, object: &Object, motion: Vec3, scratch: &mut Vicinity) -> (Vec3, Vec3, Option<Hit>) {
    let capsule = capsule(object, motion.normalize_or_zero());
    scratch.gather(physics, object, &capsule.swept_bounds(motion).loosened(0.01));
    let Some(hit) = scratch.sweep(&capsule, motion) else { return (capsule.centre + motion, object.velocity, None) };
    let bounce = object.traits.bounce.max(physics[hit.other].traits.bounce);
    let closing = (object.velocity - hit.velocity).dot(hit.normal).min(0.0);
    let velocity = match bounce > 0.0 {
        true => object.velocity - hit.normal * closing * (1.0 + bounce),
        false => hit.normal * hit.velocity.dot(hit.normal).max(0.0),
    };
    // Keeping pace with a wall that it has already met is no new hit.
    (capsule.centre + motion * hit.share, velocity, Some(hit).filter(|_| closing < -1e-2))
}
