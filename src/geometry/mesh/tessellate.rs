//! Meshes for the analytic shapes. Bodies collide with some of them, so they are the same on every platform.

use super::data::{Mesh, Part};
use super::material::Material;
use crate::geometry::{Shape, Spline, Vec3, prism};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// How far a chord may stray from a curve, in metres. A surface that curves both ways strays twice as far.
const TOLERANCE: f32 = 0.005;
/// A very long tube gets fewer sides, to keep within this many vertices.
const TUBE_VERTICES: usize = 250_000;
/// The largest tile on a tube, in metres.
const TILE: f32 = 2.0;

/// How many sides a whole circle of some radius gets.
pub type Sides<'a> = &'a dyn Fn(f32) -> usize;

pub fn shape(shape: &Shape, sides: Sides) -> Mesh {
    let mut mesh = match *shape {
        Shape::Sphere { radius } => lathe(sides(radius), &[arc(sides, radius, [0.0, 0.0], -FRAC_PI_2, PI)]),
        Shape::Box { size } => cuboid(size * 0.5),
        Shape::Ramp { size } => extrude(&prism::ramp(size * 0.5), size.x * 0.5),
        Shape::Stairs { size, steps } => extrude(&prism::stairs(size * 0.5, steps), size.x * 0.5),
        Shape::Capsule { radius, height } => {
            let half = (height * 0.5 - radius).max(0.0);
            let mut profile = arc(sides, radius, [0.0, -half], -FRAC_PI_2, FRAC_PI_2);
            profile.extend(arc(sides, radius, [0.0, half], 0.0, FRAC_PI_2).into_iter().skip(usize::from(half == 0.0)));
            lathe(sides(radius), &[profile])
        }
        Shape::Cylinder { radius, height } => {
            let half = height * 0.5;
            lathe(sides(radius), &edges(&[[0.0, -half], [radius, -half], [radius, half], [0.0, half]]))
        }
        Shape::Cone { radius, height } => {
            let half = height * 0.5;
            lathe(sides(radius), &edges(&[[0.0, -half], [radius, -half], [0.0, half]]))
        }
        Shape::Torus { radius, tube_radius } => torus(sides, radius, tube_radius),
        Shape::Tube { ref points, radius, closed } => return tube(sides, &Spline::new(points, closed), radius),
        Shape::Mesh { .. } => return Mesh::default(),
    };
    mesh.uvs = vec![[0.0; 2]; mesh.positions.len()];
    mesh.parts = vec![Part { triangles: 0..mesh.triangles.len(), ..Part::default() }];
    mesh
}

/// Sides for a whole circle: a multiple of four, so that the mesh reaches the shape's full extent on each axis.
pub fn sides_within_tolerance(radius: f32) -> usize {
    ((PI * (radius / (2.0 * TOLERANCE)).sqrt()).ceil() as usize).clamp(16, 256).next_multiple_of(4)
}

/// Cosine and sine, exactly zero on the axes so that poles close.
fn direction(angle: f32) -> [f32; 2] {
    let (sin, cos) = libm::sincosf(angle);
    [cos, sin].map(|value| if value.abs() < 1e-6 { 0.0 } else { value })
}

/// A place on a profile, as distance from the axis and height along it.
#[derive(Clone, Copy)]
struct ProfilePoint {
    at: [f32; 2],
    normal: [f32; 2],
}

fn arc(sides: Sides, radius: f32, centre: [f32; 2], from: f32, sweep: f32) -> Vec<ProfilePoint> {
    let steps = ((sides(radius) as f32 * sweep / TAU).round() as usize).max(1);
    let point = |step: usize| {
        let normal = direction(from + sweep * step as f32 / steps as f32);
        ProfilePoint { at: [centre[0] + normal[0] * radius, centre[1] + normal[1] * radius], normal }
    };
    (0..=steps).map(point).collect()
}

/// Straight profiles that meet at sharp edges.
fn edges(corners: &[[f32; 2]]) -> Vec<Vec<ProfilePoint>> {
    let edge = |ends: &[[f32; 2]]| {
        let normal = glamx::Vec2::new(ends[1][1] - ends[0][1], ends[0][0] - ends[1][0]).normalize_or_zero().into();
        ends.iter().map(|&at| ProfilePoint { at, normal }).collect()
    };
    corners.windows(2).map(edge).collect()
}

fn torus(sides: Sides, radius: f32, tube_radius: f32) -> Mesh {
    // A tube fatter than the ring leaves no hole, and its profile stops at the axis.
    let reach = libm::acosf((-radius / tube_radius).max(-1.0));
    let mut profile = arc(sides, tube_radius, [radius, 0.0], -reach, 2.0 * reach);
    let last = profile.len() - 1;
    if radius > tube_radius {
        profile[last] = profile[0];
    } else {
        (profile[0].at[0], profile[last].at[0]) = (0.0, 0.0);
    }
    lathe(sides(radius + tube_radius), &[profile])
}

/// Where a ring of vertices lies: `across` and `along` are unit length and at right angles.
#[derive(Clone, Copy)]
struct Frame {
    centre: Vec3,
    along: Vec3,
    across: Vec3,
}

/// Turns profiles, each running upward on the outside, about +Y.
fn lathe(sides: usize, profiles: &[Vec<ProfilePoint>]) -> Mesh {
    let frame = Frame { centre: Vec3::ZERO, along: Vec3::Y, across: Vec3::X };
    let mut mesh = Mesh::default();
    for profile in profiles {
        skin(&mut mesh, sides, profile.iter().map(|point| (frame, *point)));
    }
    mesh
}

/// Adds a ring of vertices for each item, and joins each ring to the one before.
fn skin(mesh: &mut Mesh, sides: usize, rings: impl Iterator<Item = (Frame, ProfilePoint)>) {
    let circle: Vec<_> = (0..sides).map(|side| direction(TAU * side as f32 / sides as f32)).collect();
    let sides = sides as u32;
    for (index, (frame, ProfilePoint { at, normal })) in rings.enumerate() {
        let first = mesh.positions.len() as u32;
        for [cos, sin] in &circle {
            let outward = frame.across * *cos + frame.along.cross(frame.across) * *sin;
            mesh.positions.push(frame.centre + frame.along * at[1] + outward * at[0] + Vec3::ZERO);
            mesh.normals.push(outward * normal[0] + frame.along * normal[1]);
        }
        if index == 0 {
            continue;
        }
        for side in 0..sides {
            let (here, next) = (first + side, first + (side + 1) % sides);
            for triangle in [[here - sides, next - sides, next], [here - sides, next, here]] {
                let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
                if a != b && b != c && c != a {
                    mesh.triangles.push(triangle);
                }
            }
        }
    }
}

fn cuboid(half: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for normal in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
        let across = Vec3::new(normal.y, normal.z, normal.x);
        let up = normal.cross(across);
        let first = mesh.positions.len() as u32;
        mesh.positions.extend([-across - up, across - up, across + up, up - across].map(|to| (normal + to) * half));
        mesh.normals.extend([normal; 4]);
        mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
    mesh
}

fn extrude(profile: &[glamx::Vec2], half_width: f32) -> Mesh {
    let mut mesh = Mesh::default();
    let mut add_fan = |corners: Vec<Vec3>, normal: Vec3| {
        let (first, count) = (mesh.positions.len() as u32, corners.len());
        mesh.triangles.extend((first + 2..first + count as u32).map(|last| [first, last - 1, last]));
        mesh.normals.extend(std::iter::repeat_n(normal, count));
        mesh.positions.extend(corners);
    };
    for ([from, to], normal) in prism::edges(profile) {
        let corners = [(-1.0, from), (1.0, from), (1.0, to), (-1.0, to)];
        add_fan(corners.map(|(end, at)| prism::lift(end * half_width, at)).into(), prism::lift(0.0, normal));
    }
    add_fan(profile.iter().map(|at| prism::lift(-half_width, *at)).collect(), Vec3::NEG_X);
    let backward = profile[..1].iter().chain(profile[1..].iter().rev());
    add_fan(backward.map(|at| prism::lift(half_width, *at)).collect(), Vec3::X);
    mesh
}

fn tube(sides: Sides, spline: &Spline, radius: f32) -> Mesh {
    let mut points = spline.polyline(TOLERANCE);
    points.dedup();
    let closed = spline.is_closed();
    let frames = frames(&points, closed);
    let (first, last) = (frames[0], frames[frames.len() - 1]);
    let wall = ProfilePoint { at: [radius, 0.0], normal: [1.0, 0.0] };
    let mut rings: Vec<_> = frames.iter().map(|frame| (*frame, wall)).collect();
    if closed {
        rings.push((first, wall));
    } else {
        let mut start = arc(sides, radius, [0.0, 0.0], -FRAC_PI_2, FRAC_PI_2);
        start.pop();
        rings.splice(0..0, start.into_iter().map(|point| (first, point)));
        rings.extend(arc(sides, radius, [0.0, 0.0], 0.0, FRAC_PI_2).into_iter().skip(1).map(|point| (last, point)));
    }
    let mut mesh = Mesh::default();
    let sides = sides(radius).min((TUBE_VERTICES / rings.len()).max(8).next_multiple_of(4));
    skin(&mut mesh, sides, rings.iter().copied());
    mesh.uvs = tube_tiles(&rings, radius, sides);
    let material = Material { is_tiled: true, ..Material::default() };
    mesh.parts = vec![Part { triangles: 0..mesh.triangles.len(), material }];
    mesh
}

/// Counts near-square tiles along a tube, and from one side of it round both ways to the other, which needs no seam.
fn tube_tiles(rings: &[(Frame, ProfilePoint)], radius: f32, sides: usize) -> Vec<[f32; 2]> {
    let step = |pair: &[(Frame, ProfilePoint)]| {
        let [from, to] = [pair[0].1.at, pair[1].1.at].map(glamx::Vec2::from);
        pair[0].0.centre.distance(pair[1].0.centre) + from.distance(to)
    };
    let length: f32 = rings.windows(2).map(step).sum();
    let half_round = (PI * radius / TILE).round().max(4.0);
    // An even count, so that a loop's chequers meet.
    let along = 2.0 * (length * half_round / (TAU * radius)).round().max(1.0);
    let mut uvs = Vec::with_capacity(rings.len() * sides);
    let mut travelled = 0.0;
    for distance in std::iter::once(0.0).chain(rings.windows(2).map(step)) {
        travelled += distance;
        let round = |side: usize| 0.5 + half_round * 2.0 * side.min(sides - side) as f32 / sides as f32;
        uvs.extend((0..sides).map(|side| [round(side), 0.5 + along * travelled / length]));
    }
    uvs
}

/// Carries one frame along the points without twisting it. A loop shares out the turn that is left over.
fn frames(points: &[Vec3], closed: bool) -> Vec<Frame> {
    let count = points.len();
    let chord = |from: usize| match from + 1 < count || closed {
        true => points[(from + 1) % count] - points[from],
        false => Vec3::ZERO,
    };
    let carry = |from: Frame, centre: Vec3, along: Vec3| {
        // The shortest rotation from one tangent to the next, as a reflection.
        let halfway = (from.along + along).normalize_or_zero();
        let across = from.across - halfway * (2.0 * from.across.dot(halfway));
        Frame {
            centre,
            along,
            across: across.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector()),
        }
    };
    let mut frames: Vec<Frame> = Vec::with_capacity(count);
    for (index, &centre) in points.iter().enumerate() {
        let previous = frames.last().copied();
        let bisector = chord((index + count - 1) % count).normalize_or_zero() + chord(index).normalize_or_zero();
        let along = bisector.normalize_or(previous.map_or(Vec3::Y, |frame| frame.along));
        frames.push(match previous {
            Some(previous) => carry(previous, centre, along),
            None => Frame { centre, along, across: along.any_orthonormal_vector() },
        });
    }
    if closed {
        let first = frames[0];
        let arrived = carry(frames[count - 1], first.centre, first.along).across;
        let twist = libm::atan2f(arrived.cross(first.across).dot(first.along), arrived.dot(first.across));
        let length: f32 = (0..count).map(|index| chord(index).length()).sum();
        let mut travelled = 0.0;
        for (index, frame) in frames.iter_mut().enumerate() {
            let (sin, cos) = libm::sincosf(twist * travelled / length);
            frame.across = frame.across * cos + frame.along.cross(frame.across) * sin;
            travelled += chord(index).length();
        }
    }
    frames
}
