//! Rotations and directions, for any up.

use super::{Quat, Vec3};
use glamx::EulerRot;

/// Degrees about X, Y and Z, applied about Z first, then X, then Y.
pub fn from_degrees(degrees: Vec3) -> Quat {
    if degrees == Vec3::ZERO {
        return Quat::IDENTITY;
    }
    let about = |axis: Vec3, degrees: f32| {
        let (sin, cos) = libm::sincos(f64::from(degrees).to_radians() / 2.0);
        let axis = axis * sin as f32;
        Quat::from_xyzw(axis.x, axis.y, axis.z, cos as f32)
    };
    (about(Vec3::Y, degrees.y) * about(Vec3::X, degrees.x) * about(Vec3::Z, degrees.z)).normalize()
}

pub fn to_degrees(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    Vec3::new(x.to_degrees(), y.to_degrees(), z.to_degrees()) + Vec3::ZERO
}

/// The part of `vector` that lies across `up`.
pub fn flatten(vector: Vec3, up: Vec3) -> Vec3 {
    vector - up * vector.dot(up)
}

/// The unit direction across `up` that is nearest to `direction`.
pub fn level(direction: Vec3, up: Vec3) -> Vec3 {
    let flat = flatten(direction, up);
    if flat.length_squared() > 1e-10 { flatten(flat.normalize(), up).normalize() } else { up.any_orthonormal_vector() }
}

/// The rotation whose +Y is `up` and whose -Z is `forward`, which must be at right angles.
pub fn standing(up: Vec3, forward: Vec3) -> Quat {
    Quat::from_rotation_axes(forward.cross(up), up, -forward).normalize()
}

pub fn angle_between(from: Vec3, to: Vec3) -> f32 {
    libm::atan2f(from.cross(to).length(), from.dot(to))
}

/// Turns `from` toward `to` by at most `most` radians. An exact reversal turns about `reversal_axis`.
pub fn turn_toward(from: Vec3, to: Vec3, most: f32, reversal_axis: Vec3) -> Quat {
    let across = from.cross(to);
    let (sin, cos) = (across.length(), from.dot(to));
    let axis = match sin {
        ..1e-3 if cos < 0.0 => level(reversal_axis, from),
        ..1e-9 => return Quat::IDENTITY,
        _ => across / sin,
    };
    Quat::from_axis_angle(axis, libm::atan2f(sin, cos).min(most))
}

/// The axis of a rotation, as long as its angle in radians, the short way round.
pub fn scaled_axis(rotation: Quat) -> Vec3 {
    let (axis, cos) = (rotation.xyz() * rotation.w.signum(), rotation.w.abs());
    let sin = axis.length();
    if sin < 1e-9 { Vec3::ZERO } else { axis * (2.0 * libm::atan2f(sin, cos) / sin) }
}

/// What is left of `motion` when it may not go into any of the planes with these normals.
pub fn clip(motion: Vec3, normals: &[Vec3]) -> Vec3 {
    let slack = -1e-5 * motion.length();
    let is_free = |candidate: Vec3| normals.iter().all(|normal| candidate.dot(*normal) >= slack);
    if is_free(motion) {
        return motion;
    }
    let into = normals.iter().filter(|normal| motion.dot(**normal) < 0.0);
    let along_one = into.map(|normal| flatten(motion, *normal)).find(|candidate| is_free(*candidate));
    along_one.unwrap_or_else(|| {
        let pairs = normals.iter().enumerate().flat_map(|(index, a)| normals[..index].iter().map(move |b| a.cross(*b)));
        let creases = pairs.filter(|crease| crease.length_squared() > 1e-8).map(|crease| motion.project_onto(crease));
        let free = creases.filter(|candidate| is_free(*candidate));
        free.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    })
}
