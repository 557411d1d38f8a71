//! Fits what is added to where it is put: a doorway to its wall, a tunnel to its planet, and a wall to its room.

use crate::geometry::{Aabb, Pose, Quat, Shape, Vec3, frame};
use crate::level::standing::tilt;
use crate::level::write_back::Edit;
use crate::level::{Typed, Value};
use crate::project::arrange::{Site, Surface, degrees, rounded};
use parry3d::query::Ray;

/// Farther than this, in metres, a wall or a ceiling is no part of the same room.
const LARGEST_ROOM: f32 = 40.0;
/// A doorway that is put higher than this many metres above the floor is a window.
const HIGHEST_DOORWAY: f32 = 4.0;
/// How far a ray starts from the surface that it leaves, in metres. A curve's triangles lie within it.
const CLEAR: f32 = 0.02;
/// A doorway goes through at most this many walls that stand back to back.
const MOST_WALLS: usize = 3;

pub type Keys = Vec<(&'static str, Value)>;

fn tidy(triple: Vec3) -> Vec3 {
    triple.map(|part| rounded(part, 0.001))
}

/// How far it is to the first scenery that way, hidden or not.
fn room_toward(site: &Site, from: Vec3, direction: Vec3, most: f32) -> Option<f32> {
    site.world.physics.raycast(from, direction, most, |it| !it.traits.is_actor).map(|(_, distance)| distance)
}

fn thickness(site: &Site, surface: Surface) -> Option<f32> {
    let ray = Ray::new(surface.point - surface.normal * CLEAR, -surface.normal);
    let geometry = site.list()[surface.ground].geometry.as_ref()?;
    let through = geometry.collider.cast_ray(&site.pose(surface.ground), &ray, f32::MAX, false);
    Some(through.filter(|_| geometry.build != crate::geometry::Build::Hollow).unwrap_or(0.0) + CLEAR)
}

/// The wall that begins where this one ends.
fn wall_behind(site: &Site, surface: Surface, thickness: f32) -> Option<Surface> {
    let point = surface.point - surface.normal * thickness;
    let within = point - surface.normal * CLEAR;
    let holds = |it: &&crate::physics::Object| {
        !it.traits.is_actor
            && it.geometry.as_ref().is_some_and(|shape| shape.contains(it.pose.inverse_transform_point(within)))
    };
    let id = site.world.physics.fixtures_within(&Aabb::new(within, within)).filter(holds).map(|it| it.id).min()?;
    Some(Surface { ground: site.world.placed_index(id).filter(|at| *at != surface.ground)?, point, ..surface })
}

fn cut_keys(site: &Site, ground: usize, pose: Pose, shape: Shape, naming: &mut Vec<Edit>) -> Option<Keys> {
    let local = site.pose(ground).inv_mul(&pose);
    Some(vec![
        ("cuts", Value::Entity(site.name(ground, naming)?)),
        ("position", Value::Triple(tidy(local.translation))),
        ("rotation", degrees(local.rotation)),
        ("shape", shape.to_value()),
    ])
}

/// The keys of a cut in `surface`, and of one in each wall behind it. `name` says how it is fitted.
pub fn cuts(
    site: &Site,
    name: &str,
    shape: &Shape,
    surface: Surface,
    step: f32,
    naming: &mut Vec<Edit>,
) -> Option<Vec<Keys>> {
    let (mut surface, mut all) = (site.snapped(surface, step), Vec::new());
    // A curve falls away from the point that was snapped.
    if site.list()[surface.ground].geometry.as_ref()?.whole().is_curved() {
        surface = site.nearest(surface.ground, surface.point)?;
    }
    let (normal, own) = (surface.normal, site.pose(surface.ground).rotation);
    let square = own * tilt(own.inverse() * normal);
    let up = site.up_at(surface.point + normal * 0.1, None).filter(|up| up.dot(normal).abs() < 0.7);
    let upright = up.map_or(square * Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2), |up| {
        frame::standing(frame::level(up, normal), -normal)
    });
    let floor = up.and_then(|up| room_toward(site, surface.point + normal * CLEAR, -up, HIGHEST_DOORWAY));
    while all.len() < MOST_WALLS {
        let depth = thickness(site, surface)?;
        // A curved wall stands out beside the point that was measured.
        let is_curved = site.list()[surface.ground].geometry.as_ref()?.whole().is_curved();
        let length = if is_curved { rounded(depth + 2.0, 0.1) } else { rounded(depth, 0.001) };
        let middle = surface.point - normal * depth / 2.0;
        let (pose, shape) = match (name, shape) {
            ("doorway", Shape::Box { size }) => {
                let rise = floor.map_or(0.0, |floor| size.y / 2.0 - floor);
                (Pose::from_parts(middle + upright * Vec3::Y * rise, upright), Shape::Box { size: size.with_z(length) })
            }
            ("tunnel", &Shape::Cylinder { radius, .. }) => {
                (Pose::from_parts(middle, square), Shape::Cylinder { radius, height: length })
            }
            _ => {
                return Some(vec![cut_keys(
                    site,
                    surface.ground,
                    Pose::from_parts(surface.point, square),
                    shape.clone(),
                    naming,
                )?]);
            }
        };
        all.push(cut_keys(site, surface.ground, pose, shape, naming)?);
        let Some(next) = wall_behind(site, surface, depth) else { break };
        surface = next;
    }
    Some(all)
}

/// The word for how a cut of this shape is fitted.
pub fn kind_of(shape: &Shape) -> &'static str {
    match shape {
        Shape::Box { size } if size.z < size.x.min(size.y) => "doorway",
        Shape::Cylinder { .. } => "tunnel",
        _ => "cave",
    }
}

/// The cuts that carry those that are chosen on through the walls behind.
pub fn other_halves(site: &Site, chosen: &[usize]) -> Vec<usize> {
    let half = |at: usize| Some(site.list()[at].def.cuts.as_ref().and(site.list()[at].geometry.as_ref())?.bounds.maxs);
    let goes_on = |from: usize, to: usize| {
        let Some((own, other)) = half(from).zip(half(to)) else { return false };
        let between = site.pose(from).inv_mul(&site.pose(to));
        let is_along = |axis: Vec3| {
            ((between.translation.abs() + (own - other).abs()) * (Vec3::ONE - axis)).length() < CLEAR
                && between.translation.dot(axis).abs() < (own + other).dot(axis) + CLEAR
        };
        between.rotation.angle_between(Quat::IDENTITY) < 0.01 && [Vec3::Y, Vec3::Z].into_iter().any(is_along)
    };
    let mut all = chosen.to_vec();
    // A copy lies where its original does, so each wall has only one half.
    let is_next = |all: &[usize], to: usize| {
        all.iter().all(|at| site.list()[*at].parent != site.list()[to].parent) && all.iter().any(|at| goes_on(*at, to))
    };
    while chosen.iter().all(|at| half(*at).is_some())
        && let Some(next) = (0..site.list().len()).find(|to| is_next(&all, *to))
    {
        all.push(next);
    }
    all.split_off(chosen.len())
}

/// The quarter turn on the spot that has something face most nearly `forward`.
pub fn facing(site: &Site, surface: Surface, forward: Vec3) -> (Vec3, Quat) {
    let own = site.pose(surface.ground).rotation;
    let unturned = own * tilt(own.inverse() * surface.normal);
    let ahead = unturned.inverse() * forward;
    let angle = rounded((-ahead.x).atan2(-ahead.z).to_degrees(), 90.0);
    let turn = Vec3::Y * if angle == -180.0 { 180.0 } else { angle };
    (turn + Vec3::ZERO, unturned * frame::from_degrees(turn))
}

/// The place and size of a wall that reaches the walls on either side and the ceiling, where there are any.
pub fn wall(site: &Site, surface: Surface, rotation: Quat, mut size: Vec3) -> (Surface, Vec3) {
    let (from, across) = (surface.point + surface.normal * 0.5, rotation * Vec3::X);
    let [left, right, above] = [-across, across, surface.normal].map(|way| room_toward(site, from, way, LARGEST_ROOM));
    size.y = above.map_or(size.y, |above| above + 0.5);
    let Some((left, right)) = left.zip(right) else { return (surface, tidy(size)) };
    (Surface { point: surface.point + across * (right - left) / 2.0, ..surface }, tidy(size.with_x(left + right)))
}
