//! Where the copies of an entity go.

use super::placement::Placement;
use super::standing::{Footing, tilt};
use crate::diagnostic::Problem;
use crate::geometry::{Build, Geometry, Mesh, Quat, Shape, Spline, Vec3, frame};
use crate::level::schema::defs::{Copies, EntityDef};
use crate::random::Random;
use std::collections::HashMap;
use std::f64::consts::TAU;

/// A scatter gives up after this many tries in a row find no room.
const MOST_MISSES: usize = 1500;
/// How far from the ground a scattered `position` is, in metres: enough to say which side of a shell is meant.
const OFF_THE_GROUND: f32 = 0.01;

/// One copy's `position` and `rotation`.
#[derive(Clone, Copy, PartialEq)]
pub struct Spot {
    pub position: Vec3,
    pub rotation: Vec3,
}

/// The keys that the entity written with `copies` keeps for itself. All others are its copies'.
pub const HOLDER_KEYS: [&str; 7] = ["name", "prefab", "parent", "cuts", "position", "copies", "children"];

/// What stands for all the copies: it has their name and their place, and is nothing to see or touch.
pub fn holder_of(whole: &EntityDef) -> EntityDef {
    let EntityDef { name, prefab, parent, on, cuts, lift, upright, position, rotation, copies, .. } = whole.clone();
    EntityDef { name, prefab, parent, on, cuts, lift, upright, position, rotation, copies, ..EntityDef::default() }
}

/// A spot for each copy. `others` gives the points of `ground` that something else has taken.
pub fn lay(
    holder: &EntityDef,
    ground: Option<&Geometry>,
    others: impl FnOnce() -> Vec<Vec3>,
) -> Result<Vec<Spot>, Problem> {
    let (centre, rotation) = (holder.position, holder.rotation);
    let Some(copies) = &holder.copies else { return Ok(Vec::new()) };
    let count = copies.count();
    let share = |index: usize| index as f32 / (count - 1).max(1) as f32;
    // `way` is the direction of travel there.
    let along = |index: usize, position: Vec3, way: Vec3, up: Vec3, aligned: bool, lean: &[f32]| {
        let facing = match ground.map(|ground| Footing::nearest(ground, position).normal) {
            _ if !aligned => Quat::IDENTITY,
            Some(normal) => tilt(normal).inverse() * frame::standing(normal, frame::level(way, normal)),
            None => frame::standing(frame::level(up, way), way),
        };
        let turn = facing * frame::from_degrees(Vec3::NEG_Z * eased(lean, share(index)));
        let is_turned = turn != Quat::IDENTITY;
        Spot {
            position,
            rotation: if is_turned { frame::to_degrees(turn * frame::from_degrees(rotation)) } else { rotation },
        }
    };
    Ok(match copies {
        Copies::Line { to, .. } => {
            (0..count).map(|index| Spot { position: centre + (*to - centre) * share(index), rotation }).collect()
        }
        Copies::Ring { radius, axis, arc, rise, aligned, lean, .. } => {
            let (plane, radians) = (tilt(*axis), f64::from(*arc).to_radians());
            let spot = |index: usize| {
                let part = index as f64 / count as f64;
                let (sin, cos) = libm::sincos(radians * part);
                let (outward, onward) =
                    (Vec3::new(cos as f32, 0.0, -sin as f32), Vec3::new(-sin as f32, 0.0, -cos as f32));
                let offset = outward * *radius + Vec3::Y * (*rise * part as f32);
                let way = (onward * (*radius * radians as f32) + Vec3::Y * *rise).normalize_or(onward);
                along(index, centre + plane * offset, plane * way, plane * Vec3::Y, *aligned, lean)
            };
            (0..count).map(spot).collect()
        }
        Copies::Curve { points, closed, aligned, lean, .. } => {
            let stations = evenly_along(&Spline::new(points, *closed), count).into_iter().enumerate();
            stations.map(|(index, (offset, way))| along(index, centre + offset, way, Vec3::Y, *aligned, lean)).collect()
        }
        &Copies::Scatter { spacing, seed, clear, turn, .. } => {
            let Some(ground) = ground else { return Ok(vec![Spot { position: centre, rotation }; count]) };
            let others = Crowd::of(clear, if clear > 0.0 { others() } else { Vec::new() });
            let places = scatter(ground, centre, count, seed, Crowd::of(spacing, Vec::new()), &others)?;
            let turned =
                |(position, share): (Vec3, f32)| Spot { position, rotation: rotation + Vec3::Y * turn * share };
            places.into_iter().map(turned).collect()
        }
    })
}

/// What a scatter keeps clear of: all else that is on its ground or attached to it, but for copies that come later.
pub fn taken_ground(list: &[Placement], holder: usize, ground: &Geometry) -> Vec<Vec3> {
    let is_there = |it: &&Placement| {
        it.parent == list[holder].parent
            && it.def.copies.is_none()
            && it.def.cuts.is_none()
            && !(it.is_copy() && it.owner >= Some(holder))
    };
    list.iter().filter(is_there).map(|it| Footing::nearest(ground, it.def.position).point).collect()
}

/// Passes through each of `values` in turn as `share` goes from 0 to 1, and is level at each.
fn eased(values: &[f32], share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    let place = share * last as f32;
    let (from, part) = (place as usize, place.fract());
    values[from] + (values[(from + 1).min(last)] - values[from]) * part * part * (3.0 - 2.0 * part)
}

/// Points an equal length apart, each with the curve's direction there.
fn evenly_along(curve: &Spline, count: usize) -> Vec<(Vec3, Vec3)> {
    let mut line = curve.polyline(0.0005);
    if curve.is_closed() {
        line.push(line[0]);
    }
    let lengths = running_totals(line.windows(2).map(|ends| ends[0].distance(ends[1])));
    let gaps = if curve.is_closed() { count } else { (count - 1).max(1) };
    let station = |index: usize| {
        let (link, part) = find_share(&lengths, index as f64 / gaps as f64);
        (line[link].lerp(line[link + 1], part), (line[link + 1] - line[link]).normalize_or(Vec3::NEG_Z))
    };
    (0..count).map(station).collect()
}

fn running_totals(sizes: impl Iterator<Item = f32>) -> Vec<f64> {
    let mut total = 0.0;
    let add = |size| {
        total += f64::from(size);
        total
    };
    sizes.map(add).collect()
}

/// The piece in which that share of the whole falls, and how far through it.
fn find_share(totals: &[f64], share: f64) -> (usize, f32) {
    let wanted = share * totals[totals.len() - 1];
    let piece = totals.partition_point(|total| *total < wanted).min(totals.len() - 1);
    let before = piece.checked_sub(1).map_or(0.0, |before| totals[before]);
    (piece, ((wanted - before) / (totals[piece] - before).max(1e-12)) as f32)
}

/// Each place with a random number of its own. The tries come in one order whatever `count` is, so more copies only add.
fn scatter(
    ground: &Geometry,
    side: Vec3,
    count: usize,
    seed: u32,
    mut taken: Crowd,
    others: &Crowd,
) -> Result<Vec<(Vec3, f32)>, Problem> {
    // A cut only takes places away, so that moving one does not shuffle all that stands on the ground.
    let (cut, ground) = (ground.cut.as_deref(), ground.cut.as_ref().map_or(ground, |cut| &cut.whole));
    let (skin, mut random) = (Skin::of(ground), Random(seed.into()));
    let is_inside = ground.build == Build::Hollow && ground.contains(side);
    let (mut places, mut misses) = (Vec::with_capacity(count), 0);
    while misses < MOST_MISSES {
        misses += 1;
        let [piece, across, along, own] = [(); 4].map(|()| random.unit());
        let Footing { point, normal } = skin.footing(ground, piece, across, along);
        if taken.has_room(point) && others.has_room(point) && cut.is_none_or(|cut| !cut.removes(point)) {
            misses = 0;
            taken.add(point);
            places.push((point + normal * if is_inside { -OFF_THE_GROUND } else { OFF_THE_GROUND }, own as f32));
            if places.len() == count {
                return Ok(places);
            }
        }
    }
    let keys = if others.room > 0.0 { "`count`, `spacing` or `clear`" } else { "`count` or `spacing`" };
    let message = format!("only {} of these {count} copies fit on their ground", places.len());
    Err(Problem::new(message, format!("use a smaller {keys}, or a larger ground")).about("copies"))
}

/// A surface, to take points from evenly.
enum Skin {
    /// Not by triangles, whose number changes with the radius and would shuffle what stands on it.
    Ball(f32),
    Triangles(Vec<[Vec3; 3]>, Vec<f64>),
}

impl Skin {
    fn of(ground: &Geometry) -> Self {
        let mut triangles = Vec::new();
        match ground.shape {
            Shape::Sphere { radius } => return Self::Ball(radius),
            // The order decides where each copy of a scatter stands.
            Shape::Mesh { .. } if let Some(mesh) = ground.triangles() => {
                let all = mesh.bvh().intersect_aabb(&ground.bounds).map(|index| mesh.triangle(index));
                triangles.extend(all.map(|it| [it.a, it.b, it.c]));
            }
            _ => {
                let mesh = Mesh::of_shape(&ground.shape);
                triangles.extend(mesh.triangles.iter().map(|corners| corners.map(|at| mesh.positions[at as usize])));
            }
        }
        let areas = running_totals(triangles.iter().map(|[a, b, c]| (*b - *a).cross(*c - *a).length()));
        Self::Triangles(triangles, areas)
    }

    /// On the outside, from three random numbers.
    fn footing(&self, ground: &Geometry, piece: f64, across: f64, along: f64) -> Footing {
        match self {
            Self::Ball(radius) => {
                let (height, (sin, cos)) = (2.0 * across - 1.0, libm::sincos(TAU * along));
                let ring = (1.0 - height * height).sqrt();
                let normal = Vec3::new((ring * cos) as f32, height as f32, (ring * sin) as f32);
                Footing { point: normal * *radius, normal }
            }
            Self::Triangles(triangles, areas) => {
                let [a, b, c] = triangles[find_share(areas, piece).0];
                let point = a.lerp(b.lerp(c, along as f32), across.sqrt() as f32);
                if matches!(ground.shape, Shape::Mesh { .. }) {
                    return Footing { point, normal: (b - a).cross(c - a).normalize_or(Vec3::Y) };
                }
                let gap = ground.nearest(point, &mut 0);
                Footing { point: gap.point, normal: gap.normal }
            }
        }
    }
}

/// Points that nothing may come within `room` of.
struct Crowd {
    room: f32,
    /// Only looked into, so its order cannot matter.
    cells: HashMap<[i32; 3], Vec<Vec3>>,
}

impl Crowd {
    fn of(room: f32, points: Vec<Vec3>) -> Self {
        let mut crowd = Self { room, cells: HashMap::new() };
        for point in points {
            crowd.add(point);
        }
        crowd
    }

    /// Twice the room across, so that what is near a point lies in eight cells at most.
    fn cell(&self, point: Vec3) -> [i32; 3] {
        (point / (2.0 * self.room).max(1e-3)).to_array().map(|part| part.floor() as i32)
    }

    fn add(&mut self, point: Vec3) {
        if self.room > 0.0 {
            self.cells.entry(self.cell(point)).or_default().push(point);
        }
    }

    fn has_room(&self, point: Vec3) -> bool {
        let (low, high) = (self.cell(point - self.room), self.cell(point + self.room));
        let span = |axis: usize| low[axis]..=high[axis];
        let cells = span(0).flat_map(|x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z])));
        cells.filter_map(|cell| self.cells.get(&cell)).flatten().all(|other| other.distance(point) >= self.room)
    }
}
