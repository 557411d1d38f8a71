//! Finds the triangles in a box, and the first along a ray.

use super::{Node, Triangle, TriangleTree, WIDTH, greater, lanes_where, least, lesser};
use crate::geometry::Aabb;
use parry3d::query::{Ray, RayCast, RayIntersection};

/// The lanes in which a box that `extent` gives by axis and lane meets `region`.
#[inline(always)]
fn meeting(region: Aabb, extent: impl Fn(usize, usize) -> (f32, f32)) -> impl Iterator<Item = usize> {
    let mut apart = [f32::MIN; WIDTH];
    for (axis, (from, to)) in region.mins.to_array().into_iter().zip(region.maxs.to_array()).enumerate() {
        for (lane, apart) in apart.iter_mut().enumerate() {
            let (low, high) = extent(axis, lane);
            *apart = greater(*apart, greater(low - to, from - high));
        }
    }
    let mut lanes = lanes_where(|lane| apart[lane] <= 0.0);
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize % WIDTH);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

impl TriangleTree {
    /// Visits each triangle whose box meets `region`. A visit may shrink that.
    pub fn within(&self, region: &mut Aabb, visit: &mut impl FnMut(Triangle, &mut Aabb)) {
        if let Some(root) = self.nodes.last() {
            self.visit_node(root, region, visit);
        }
    }

    fn visit_node(&self, node: &Node, region: &mut Aabb, visit: &mut impl FnMut(Triangle, &mut Aabb)) {
        for lane in meeting(*region, |axis, lane| (node.lows[axis][lane], node.highs[axis][lane])) {
            let child = node.children[lane] as usize;
            if !node.is_lowest {
                self.visit_node(&self.nodes[child], region, visit);
                continue;
            }
            let leaf = &self.leaves[child];
            let extent = |axis: usize, lane: usize| {
                let [a, b, c] = &leaf.corners;
                let (a, b, c) = (a[axis][lane], b[axis][lane], c[axis][lane]);
                (lesser(lesser(a, b), c), greater(greater(a, b), c))
            };
            for lane in meeting(*region, extent).take_while(|lane| *lane < leaf.count.into()) {
                visit(leaf.triangle(lane), region);
            }
        }
    }

    /// The first triangle along a ray, from either side.
    pub fn cast_ray(&self, ray: &Ray, most: f32) -> Option<RayIntersection> {
        let mut first = None;
        self.cast_in(self.nodes.last()?, ray, &mut { most }, &mut first);
        first
    }

    fn cast_in(&self, node: &Node, ray: &Ray, most: &mut f32, first: &mut Option<RayIntersection>) {
        let mut times = std::array::from_fn(|lane| {
            let bounds = node.child_bounds(lane);
            let time = bounds.mins.is_finite().then(|| bounds.cast_local_ray(ray, *most, true));
            time.flatten().unwrap_or(f32::INFINITY)
        });
        while let lane = least(&times)
            && std::mem::replace(&mut times[lane], f32::INFINITY) <= most.min(f32::MAX)
        {
            let child = node.children[lane] as usize;
            if !node.is_lowest {
                self.cast_in(&self.nodes[child], ray, most, first);
                continue;
            }
            for triangle in self.leaves[child].triangles().map(parry3d::shape::Triangle::from) {
                if let Some(hit) = triangle.cast_local_ray_and_get_normal(ray, *most, true) {
                    (*most, *first) = (hit.time_of_impact, Some(hit));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{BoundingVolume, Piece};
    use crate::tests::point;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(100))]

        #[test]
        fn a_box_and_a_ray_find_what_a_scan_finds(
            places in prop::collection::vec((point(3.0), point(1.0), point(1.0)), 1..300),
            (from, way) in (point(3.0), point(1.0)),
        ) {
            let triangles: Vec<Triangle> = places.into_iter().map(|(at, b, c)| [at, at + b, at + c]).collect();
            let (tree, mut region) = (TriangleTree::new(triangles.clone()), Aabb::from_half_extents(from, way.abs()));
            let (mut found, mut scanned) = (Vec::new(), triangles.clone());
            tree.within(&mut region, &mut |triangle, _| found.push(triangle));
            scanned.retain(|it| Piece::Triangle(*it).bounds().intersects(&region));
            prop_assert!(found.len() == scanned.len() && scanned.iter().all(|it| found.contains(it)));

            let ray = Ray::new(from, way);
            let times = triangles.into_iter().filter_map(|it| parry3d::shape::Triangle::from(it).cast_local_ray(&ray, 9.0, true));
            prop_assert_eq!(tree.cast_ray(&ray, 9.0).map(|hit| hit.time_of_impact), times.reduce(f32::min));
        }
    }
}
