//! A tree of triangles. Boxes and triangles are laid out to be measured eight at once, with no branch and no pointer to
//! follow, which takes about half the time of a search of parry's binary tree.

mod nearest;
mod region;

#[cfg(test)]
pub use nearest::squared_distance;

use super::{Aabb, BoundingVolume, Vec3};

const WIDTH: usize = 8;

type Triangle = [Vec3; 3];
/// A point for each lane, by axis.
type Points = [[f32; WIDTH]; 3];

#[inline(always)]
fn in_lane(points: &Points, lane: usize) -> Vec3 {
    Vec3::new(points[0][lane], points[1][lane], points[2][lane])
}

fn across_lanes(point: impl Fn(usize) -> Vec3) -> Points {
    std::array::from_fn(|axis| std::array::from_fn(|lane| point(lane)[axis]))
}

#[derive(Clone)]
struct Leaf {
    /// Of eight triangles. Where there are fewer, the last is repeated.
    corners: [Points; 3],
    count: u8,
}

#[derive(Clone)]
struct Node {
    /// Each child's box. An unused child is infinitely far from everything.
    lows: Points,
    highs: Points,
    children: [u32; WIDTH],
    /// Whether the children are leaves, and not nodes.
    is_lowest: bool,
}

#[derive(Default)]
pub struct TriangleTree {
    /// The root is last.
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
}

/// A node's or a leaf's number, and its bounds.
type Child = (u32, Aabb);

impl Leaf {
    #[inline(always)]
    fn triangle(&self, lane: usize) -> Triangle {
        let [a, b, c] = &self.corners;
        [in_lane(a, lane), in_lane(b, lane), in_lane(c, lane)]
    }

    fn triangles(&self) -> impl Iterator<Item = Triangle> {
        (0..self.count.into()).map(|lane| self.triangle(lane))
    }
}

impl Node {
    fn child_bounds(&self, lane: usize) -> Aabb {
        Aabb::new(in_lane(&self.lows, lane), in_lane(&self.highs, lane))
    }

    fn bounds(&self) -> Aabb {
        (1..WIDTH).fold(self.child_bounds(0), |all, lane| all.merged(&self.child_bounds(lane)))
    }
}

impl TriangleTree {
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        let mut tree = Self::default();
        tree.add_node(&mut triangles, WIDTH, |[a, b, c]| *a + *b + *c, Self::add_leaf);
        tree
    }

    /// One tree of all their triangles, for the cost of copying them.
    pub fn joined<'a>(trees: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let (mut all, mut roots) = (Self::default(), Vec::new());
        all.leaves.reserve_exact(trees.clone().map(|tree| tree.leaves.len()).sum());
        for tree in trees.filter(|tree| !tree.leaves.is_empty()) {
            let (nodes, leaves) = (all.nodes.len() as u32, all.leaves.len() as u32);
            let moved = |node: &Node| Node {
                children: node.children.map(|child| child + if node.is_lowest { leaves } else { nodes }),
                ..node.clone()
            };
            all.nodes.extend(tree.nodes.iter().map(moved));
            all.leaves.extend_from_slice(&tree.leaves);
            roots.extend(all.nodes.last().map(|root| (all.nodes.len() as u32 - 1, root.bounds())));
        }
        all.add_node(&mut roots, 1, |(_, bounds)| bounds.center(), |_, root| root[0]);
        all
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.leaves.iter().flat_map(Leaf::triangles)
    }

    /// `None` if it has no triangles.
    pub fn bounds(&self) -> Option<Aabb> {
        self.leaves.first().and(self.nodes.last()).map(Node::bounds)
    }

    /// Adds a node over `items`, so many of which go into each `lowest` child.
    fn add_node<T>(
        &mut self,
        items: &mut [T],
        to_a_child: usize,
        place: impl Fn(&T) -> Vec3 + Copy,
        lowest: fn(&mut Self, &[T]) -> Child,
    ) -> Child {
        let size = WIDTH.pow(items.len().saturating_sub(1).max(to_a_child).ilog(WIDTH));
        gather(items, size, place);
        let (mut children, mut boxes) = ([0; WIDTH], [Aabb::new(Vec3::INFINITY, Vec3::NEG_INFINITY); WIDTH]);
        for (lane, group) in items.chunks_mut(size).enumerate() {
            (children[lane], boxes[lane]) =
                if size == to_a_child { lowest(self, group) } else { self.add_node(group, to_a_child, place, lowest) };
        }
        let (lows, highs) = (across_lanes(|lane| boxes[lane].mins), across_lanes(|lane| boxes[lane].maxs));
        let node = Node { lows, highs, children, is_lowest: size == WIDTH && to_a_child == WIDTH };
        let child = (self.nodes.len() as u32, node.bounds());
        self.nodes.push(node);
        child
    }

    fn add_leaf(&mut self, group: &[Triangle]) -> Child {
        let corners = [0, 1, 2].map(|corner| across_lanes(|lane| group[lane.min(group.len() - 1)][corner]));
        self.leaves.push(Leaf { corners, count: group.len() as u8 });
        (self.leaves.len() as u32 - 1, Aabb::from_points(group.iter().flatten().copied()))
    }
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
    lanes_where(|lane| lanes[lane] == least).trailing_zeros() as usize % WIDTH
}

/// A bit for each lane of which this holds.
#[inline(always)]
fn lanes_where(holds: impl Fn(usize) -> bool) -> u32 {
    (0..WIDTH).fold(0, |lanes, lane| lanes | u32::from(holds(lane)) << lane)
}

/// Orders `items` so that each run of `size` lies close together.
fn gather<T>(items: &mut [T], size: usize, place: impl Fn(&T) -> Vec3 + Copy) {
    if items.len() <= size {
        return;
    }
    let spread = Aabb::from_points(items.iter().map(place)).extents();
    let (axis, middle) = (spread.max_position(), items.len().div_ceil(size) / 2 * size);
    items.select_nth_unstable_by(middle, |a, b| place(a)[axis].total_cmp(&place(b)[axis]));
    let (low, high) = items.split_at_mut(middle);
    gather(low, size, place);
    gather(high, size, place);
}
