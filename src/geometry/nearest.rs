//! Finds the nearest of many things. A node's boxes are laid out to be measured all at once, which makes a search of a
//! mesh several times quicker than in parry's binary tree.

use super::{Aabb, Vec3};

const WIDTH: usize = 8;

#[derive(Clone)]
struct Node {
    /// For each axis, the low and the high side of each child. An unused child is infinitely far from everything.
    lows: [[f32; WIDTH]; 3],
    highs: [[f32; WIDTH]; 3],
    /// Nodes, or in the lowest nodes the things themselves.
    children: [u32; WIDTH],
    is_lowest: bool,
}

/// The root is last.
#[derive(Default)]
pub struct NearestTree(Vec<Node>);

/// A thing's number, and the square of its distance.
pub type Found = (u32, f32);

impl NearestTree {
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let mut tree = Self::default();
        tree.add(&mut (0..).zip(boxes).collect::<Vec<_>>());
        tree
    }

    /// Adds a node over `things`, and returns its number and bounds.
    fn add(&mut self, things: &mut [(u32, Aabb)]) -> (u32, Aabb) {
        let (is_lowest, far) = (things.len() <= WIDTH, [[f32::INFINITY; WIDTH]; 3]);
        let mut node = Node { lows: far, highs: far, children: [0; WIDTH], is_lowest };
        // Whole multiples of the width leave only the last of the lowest nodes part empty.
        let size = if is_lowest { 1 } else { things.len().div_ceil(WIDTH).next_multiple_of(WIDTH) };
        gather(things, size);
        let mut whole = Aabb::new_invalid();
        for (lane, group) in things.chunks_mut(size).enumerate() {
            let (child, bounds) = if is_lowest { group[0] } else { self.add(group) };
            node.children[lane] = child;
            for axis in 0..3 {
                (node.lows[axis][lane], node.highs[axis][lane]) = (bounds.mins[axis], bounds.maxs[axis]);
            }
            whole = Aabb::new(whole.mins.min(bounds.mins), whole.maxs.max(bounds.maxs));
        }
        self.0.push(node);
        (self.0.len() as u32 - 1, whole)
    }

    /// `guess` bounds the search. Of things equally near, the first wins, so the guess never changes the answer.
    pub fn nearest(&self, point: Vec3, guess: u32, squared_distance: impl Fn(u32) -> f32) -> u32 {
        let mut best = (guess, squared_distance(guess));
        self.0.last().into_iter().for_each(|root| self.search(root, point.to_array(), &squared_distance, &mut best));
        best.0
    }

    fn search(&self, node: &Node, point: [f32; 3], squared_distance: &impl Fn(u32) -> f32, best: &mut Found) {
        let mut squares = [0.0; WIDTH];
        for ((lows, highs), at) in node.lows.iter().zip(&node.highs).zip(point) {
            for lane in 0..WIDTH {
                let outside = greater(greater(lows[lane] - at, at - highs[lane]), 0.0);
                squares[lane] += outside * outside;
            }
        }
        // A box and what it holds round differently.
        let reach = |best: &Found| (best.1 * 1.0001 + 1e-9).min(f32::MAX);
        let mut lanes = (0..WIDTH).fold(0u32, |lanes, lane| lanes | u32::from(squares[lane] <= reach(best)) << lane);
        // The nearest box first, so that a poor guess is soon bettered.
        let mut lane = (0..WIDTH).fold(0, |least, lane| if squares[lane] < squares[least] { lane } else { least });
        while lanes != 0 {
            let child = node.children[lane];
            if squares[lane] <= reach(best) {
                if node.is_lowest {
                    let found = (child, squared_distance(child));
                    *best = if (found.1, found.0) < (best.1, best.0) { found } else { *best };
                } else {
                    self.search(&self.0[child as usize], point, squared_distance, best);
                }
            }
            lanes &= !(1 << lane);
            lane = lanes.trailing_zeros() as usize;
        }
    }
}

/// `f32::max` also minds NaN, which takes three instructions for one.
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Orders `things` so that each run of `size` lies close together.
fn gather(things: &mut [(u32, Aabb)], size: usize) {
    if size == 1 || things.len() <= size {
        return;
    }
    let centres = Aabb::from_points(things.iter().map(|(_, bounds)| bounds.center()));
    let (axis, middle) = (centres.extents().max_position(), things.len().div_ceil(size) / 2 * size);
    let place = |(_, bounds): &(u32, Aabb)| bounds.mins[axis] + bounds.maxs[axis];
    things.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
    let (low, high) = things.split_at_mut(middle);
    gather(low, size);
    gather(high, size);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(200))]

        /// Whole coordinates make ties common.
        #[test]
        fn any_guess_finds_what_a_scan_finds(
            places in prop::collection::vec([-6..6i8, -6..6, -2..2], 1..700),
            point in [-9..9i8, -9..9, -9..9],
            guess in any::<prop::sample::Index>(),
        ) {
            let [places, point] = [places, vec![point]].map(|list| list.iter().map(|it| Vec3::from(it.map(f32::from))).collect::<Vec<_>>());
            let tree = NearestTree::new(places.iter().map(|place| Aabb::new(*place, *place)));
            let squared = |index: u32| places[index as usize].distance_squared(point[0]);
            let first_nearest = (0..places.len() as u32).min_by(|a, b| squared(*a).total_cmp(&squared(*b)));
            prop_assert_eq!(Some(tree.nearest(point[0], guess.index(places.len()) as u32, squared)), first_nearest);
        }
    }
}
