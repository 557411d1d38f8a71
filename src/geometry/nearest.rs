//! Finds the nearest of many triangles. Boxes and triangles are laid out to be measured eight at once, with no branch
//! and no pointer to follow, which takes about half the time of a search of parry's binary tree.

use super::{Aabb, Vec3};

const WIDTH: usize = 8;

type Triangle = [Vec3; 3];
/// A point for each lane, by axis.
type Points = [[f32; WIDTH]; 3];

fn in_lane(points: &Points, lane: usize) -> Vec3 {
    Vec3::new(points[0][lane], points[1][lane], points[2][lane])
}

fn across_lanes(point: impl Fn(usize) -> Vec3) -> Points {
    std::array::from_fn(|axis| std::array::from_fn(|lane| point(lane)[axis]))
}

/// The corners of eight triangles. Where there are fewer, the last is repeated.
struct Leaf([Points; 3]);

struct Node {
    /// Each child's box. An unused child is infinitely far from everything.
    lows: Points,
    highs: Points,
    children: [u32; WIDTH],
    /// Whether the children are leaves, and not nodes.
    is_lowest: bool,
}

#[derive(Default)]
pub struct NearestTree {
    /// The root is last.
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
}

/// The square of a distance, a leaf and a lane. Of two that are equally near the first wins, whichever was found first.
type Found = (f32, u32, usize);

impl NearestTree {
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        let mut tree = Self::default();
        tree.add_node(&mut triangles);
        tree
    }

    /// Returns its number and its bounds.
    fn add_node(&mut self, triangles: &mut [Triangle]) -> (u32, Aabb) {
        let size = WIDTH.pow(triangles.len().saturating_sub(1).max(WIDTH).ilog(WIDTH));
        gather(triangles, size);
        let (mut children, mut boxes) = ([0; WIDTH], [Aabb::new(Vec3::INFINITY, Vec3::NEG_INFINITY); WIDTH]);
        for (lane, group) in triangles.chunks_mut(size).enumerate() {
            (children[lane], boxes[lane]) = if size == WIDTH { self.add_leaf(group) } else { self.add_node(group) };
        }
        let (lows, highs) = (across_lanes(|lane| boxes[lane].mins), across_lanes(|lane| boxes[lane].maxs));
        self.nodes.push(Node { lows, highs, children, is_lowest: size == WIDTH });
        let whole = boxes.iter().fold(boxes[0], |all, one| Aabb::new(all.mins.min(one.mins), all.maxs.max(one.maxs)));
        (self.nodes.len() as u32 - 1, whole)
    }

    fn add_leaf(&mut self, group: &[Triangle]) -> (u32, Aabb) {
        let corners = [0, 1, 2].map(|corner| across_lanes(|lane| group[lane.min(group.len() - 1)][corner]));
        self.leaves.push(Leaf(corners));
        (self.leaves.len() as u32 - 1, Aabb::from_points(group.iter().flatten().copied()))
    }

    /// `hint` remembers a leaf that bounds the next search. It changes the cost and never the answer.
    pub fn nearest(&self, point: Vec3, hint: &mut u32) -> Option<Triangle> {
        let guess = (*hint).min((self.leaves.len() as u32).checked_sub(1)?);
        let mut best = self.measure(guess, point);
        self.search(self.nodes.last()?, point, guess, &mut best);
        *hint = best.1;
        Some(self.leaves[best.1 as usize].0.each_ref().map(|corner| in_lane(corner, best.2)))
    }

    fn search(&self, node: &Node, point: Vec3, measured: u32, best: &mut Found) {
        let mut squares = [0.0; WIDTH];
        for ((lows, highs), at) in node.lows.iter().zip(&node.highs).zip(point.to_array()) {
            for lane in 0..WIDTH {
                let outside = greater(greater(lows[lane] - at, at - highs[lane]), 0.0);
                squares[lane] += outside * outside;
            }
        }
        // A box and what it holds round differently.
        let reach = |best: &Found| lesser(best.0 * 1.0001 + 1e-9, f32::MAX);
        let mut lanes = (0..WIDTH).fold(0u32, |lanes, lane| lanes | u32::from(squares[lane] <= reach(best)) << lane);
        // The nearest box first, so that a poor guess is soon bettered.
        let mut lane = least(&squares);
        while lanes != 0 {
            match node.children[lane] {
                _ if squares[lane] > reach(best) => {}
                child if !node.is_lowest => self.search(&self.nodes[child as usize], point, measured, best),
                leaf if leaf != measured => {
                    let found = self.measure(leaf, point);
                    if found < *best {
                        *best = found;
                    }
                }
                _ => {}
            }
            lanes &= !(1 << lane);
            lane = lanes.trailing_zeros() as usize;
        }
    }

    fn measure(&self, leaf: u32, point: Vec3) -> Found {
        let ([a, b, c], mut squares) = (&self.leaves[leaf as usize].0, [0.0; WIDTH]);
        for (lane, square) in squares.iter_mut().enumerate() {
            *square = squared_distance(point, [in_lane(a, lane), in_lane(b, lane), in_lane(c, lane)]);
        }
        let lane = least(&squares);
        (squares[lane], leaf, lane)
    }
}

/// It has no branch, so that the compiler does several at once.
#[inline(always)]
pub fn squared_distance(point: Vec3, [a, b, c]: Triangle) -> f32 {
    let face = (b - a).cross(c - a);
    let (first, second, third) =
        (edge(point - a, b - a, face), edge(point - b, c - b, face), edge(point - c, a - c, face));
    let height = (point - a).dot(face);
    let to_face = height * (height / face.length_squared());
    let to_edges = lesser(lesser(first.0, second.0), third.0);
    if lesser(lesser(first.1, second.1), third.1) > 0.0 { lesser(to_face, to_edges) } else { to_edges }
}

/// The square of the distance to an edge, and a number that is positive on the face's side of it.
#[inline(always)]
fn edge(offset: Vec3, along: Vec3, face: Vec3) -> (f32, f32) {
    let share = offset.dot(along) / greater(along.length_squared(), f32::MIN_POSITIVE);
    ((offset - along * lesser(greater(share, 0.0), 1.0)).length_squared(), along.cross(offset).dot(face))
}

/// `f32::max` and `min` also mind NaN, which takes three instructions for one.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The first lane that holds the least.
fn least(lanes: &[f32; WIDTH]) -> usize {
    let least = lanes.iter().copied().fold(f32::INFINITY, lesser);
    (0..WIDTH).fold(0u32, |found, lane| found | u32::from(lanes[lane] == least) << lane).trailing_zeros() as usize
        % WIDTH
}

/// Orders `triangles` so that each run of `size` lies close together.
fn gather(triangles: &mut [Triangle], size: usize) {
    if triangles.len() <= size {
        return;
    }
    let spread = Aabb::from_points(triangles.iter().map(|[a, b, c]| *a + *b + *c)).extents();
    let (axis, middle) = (spread.max_position(), triangles.len().div_ceil(size) / 2 * size);
    let place = |[a, b, c]: &Triangle| a[axis] + b[axis] + c[axis];
    triangles.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
    let (low, high) = triangles.split_at_mut(middle);
    gather(low, size);
    gather(high, size);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Whole coordinates make ties and flat triangles common.
    fn point(reach: i8) -> impl Strategy<Value = Vec3> {
        [-reach..=reach, -reach..=reach, -reach..=reach].prop_map(|parts| Vec3::from(parts.map(f32::from)))
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(100))]

        #[test]
        fn any_hint_finds_what_a_scan_finds(
            places in prop::collection::vec((point(9), point(1), point(1)), 1..700),
            from in point(14),
            mut hint in 0..100u32,
        ) {
            let triangles: Vec<Triangle> = places.into_iter().map(|(at, b, c)| [at, at + b, at + c]).collect();
            let scanned = triangles.iter().map(|it| squared_distance(from, *it)).fold(f32::MAX, f32::min);
            let tree = NearestTree::new(triangles);
            let found = tree.nearest(from, &mut hint).unwrap();
            prop_assert_eq!(squared_distance(from, found), scanned);
            prop_assert_eq!(Some(found), tree.nearest(from, &mut 0));
        }
    }
}
