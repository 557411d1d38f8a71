//! A wire cage for any volume that can say how deep a point is in it.

use crate::geometry::{Aabb, BoundingVolume, Vec3};

/// Each slice is halved this many times, so a circle has about a hundred sides.
const HALVINGS: u32 = 5;

pub type Wire = [Vec3; 2];

pub fn of_box(size: Vec3) -> Vec<Wire> {
    let corner = |bits: u32| size * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))).filter(|(from, to)| from != to);
    edges.map(|(from, to)| [corner(from), corner(to)]).collect()
}

/// Meridians and parallels, as on a globe. `depth` is positive inside, and never more than the distance to the edge.
pub fn of_volume(bounds: &Aabb, mut depth: impl FnMut(Vec3) -> f32) -> Vec<Wire> {
    let (centre, half) = (bounds.center(), bounds.half_extents());
    // The axis is the side least like the other two, which is that of a rod and of a disk alike.
    let likeness = |axis: &usize| (half[(axis + 1) % 3] - half[(axis + 2) % 3]).abs();
    let axis = [1, 0, 2].into_iter().min_by(|a, b| likeness(a).total_cmp(&(likeness(b) - 1e-3))).unwrap_or(1);
    let wider = bounds.loosened(0.02 * half.min_element()).half_extents() * 1.02;
    let [along, first, second] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
    let mut wires = Vec::new();
    for height in [-0.99, -0.55, 0.0, 0.55, 0.99] {
        trace(centre + along * half * height, [first * wider, second * wider], HALVINGS, &mut depth, &mut wires);
    }
    for across in [first, second, first + second, first - second] {
        trace(centre, [along * wider, across * wider], HALVINGS, &mut depth, &mut wires);
    }
    wires
}

/// Marching squares over a rectangle with these half sides, skipping the parts that the edge cannot reach.
fn trace(centre: Vec3, [u, v]: [Vec3; 2], halvings: u32, depth: &mut dyn FnMut(Vec3) -> f32, wires: &mut Vec<Wire>) {
    let corners = [u + v, u - v, -u - v, v - u];
    if depth(centre).abs() > (u + v).length() {
        return;
    }
    if halvings > 0 {
        for to in corners.iter() {
            trace(centre + to / 2.0, [u / 2.0, v / 2.0], halvings - 1, depth, wires);
        }
        return;
    }
    let is_inside = corners.map(|corner| depth(centre + corner) >= 0.0);
    let crossing = |side: usize| {
        let (mut near, mut far) = (centre + corners[side], centre + corners[(side + 1) % 4]);
        for _ in 0..8 {
            let middle = near.midpoint(far);
            *(if (depth(middle) >= 0.0) == is_inside[side] { &mut near } else { &mut far }) = middle;
        }
        near.midpoint(far)
    };
    let crossings: Vec<_> = (0..4).filter(|side| is_inside[*side] != is_inside[(side + 1) % 4]).map(crossing).collect();
    wires.extend(crossings.as_chunks::<2>().0);
}
