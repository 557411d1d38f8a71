//! Finds the triangle that is nearest to a point.

use super::{Node, Triangle, TriangleTree, Vec3, WIDTH, greater, lanes_where, least, lesser};

/// The square of a distance, a leaf and a lane. Of two that are equally near the first wins, whichever was found first.
type Found = (f32, u32, usize);

impl TriangleTree {
    /// `hint` remembers a leaf that bounds the next search. It changes the cost and never the answer.
    pub fn nearest(&self, point: Vec3, hint: &mut u32) -> Option<Triangle> {
        let guess = (*hint).min((self.leaves.len() as u32).checked_sub(1)?);
        let mut best = self.measure(guess, point);
        self.search(self.nodes.last()?, point, guess, &mut best);
        *hint = best.1;
        Some(self.leaves[best.1 as usize].triangle(best.2))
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
        let mut lanes = lanes_where(|lane| squares[lane] <= reach(best));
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
        let (triangles, mut squares) = (&self.leaves[leaf as usize], [0.0; WIDTH]);
        for (lane, square) in squares.iter_mut().enumerate() {
            *square = squared_distance(point, triangles.triangle(lane));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::whole_point;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(100))]

        #[test]
        fn any_hint_finds_what_a_scan_finds(
            places in prop::collection::vec((whole_point(9), whole_point(1), whole_point(1)), 1..700),
            from in whole_point(14),
            mut hint in 0..100u32,
            part in prop_oneof![1..20usize, 20..800usize],
        ) {
            let triangles: Vec<Triangle> = places.into_iter().map(|(at, b, c)| [at, at + b, at + c]).collect();
            let scanned = triangles.iter().map(|it| squared_distance(from, *it)).fold(f32::MAX, f32::min);
            let parts: Vec<_> = triangles.chunks(part).map(|part| TriangleTree::new(part.to_vec())).collect();
            let tree = TriangleTree::joined(parts.iter());
            let found = tree.nearest(from, &mut hint).unwrap();
            prop_assert_eq!(squared_distance(from, found), scanned);
            prop_assert_eq!(Some(found), tree.nearest(from, &mut 0));
        }
    }
}
