//! A spatial index of boxes, some of which move.

use super::{Aabb, BoundingVolume, Vec3};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};

/// Slack round a box that has moved, so that small moves do not touch the tree.
const SLACK: f32 = 0.3;

#[derive(Clone, Default)]
pub struct Index {
    tree: Bvh,
    boxes: Vec<Option<Aabb>>,
    count: usize,
    is_deferred: bool,
}

impl Index {
    /// Collects boxes until `build`, which is faster than one at a time and makes a better tree.
    pub fn deferred() -> Self {
        Self { is_deferred: true, ..Self::default() }
    }

    pub fn build(&mut self) {
        let leaves = self.boxes.iter().enumerate().filter_map(|(key, bounds)| Some((key, (*bounds)?)));
        self.tree = match self.count {
            ..=2 => leaves.fold(Bvh::new(), |mut tree, (key, bounds)| {
                tree.insert(bounds, key as u32);
                tree
            }),
            _ => Bvh::from_iter(BvhBuildStrategy::Binned, leaves),
        };
        self.is_deferred = false;
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether `within` would give this key for the point.
    #[inline]
    pub fn touches(&self, key: u32, point: Vec3) -> bool {
        self.boxes[key as usize]
            .is_some_and(|bounds| (bounds.mins - point).max(point - bounds.maxs).max_element() <= 0.0)
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn set(&mut self, key: u32, mut bounds: Aabb) {
        if self.boxes.len() <= key as usize {
            self.boxes.resize(key as usize + 1, None);
        }
        if let Some(old) = self.boxes[key as usize] {
            if old.contains(&bounds) {
                return;
            }
            self.remove(key);
            bounds.loosen(SLACK);
        }
        self.boxes[key as usize] = Some(bounds);
        self.count += 1;
        if !self.is_deferred {
            self.tree.insert(bounds, key);
        }
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, key: u32) -> bool {
        let was_there = self.boxes.get_mut(key as usize).and_then(Option::take).is_some();
        if was_there {
            self.count -= 1;
            self.tree.remove(key);
        }
        was_there
    }

    /// The keys of every box that meets `region`, and of some that nearly do.
    pub fn within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.tree.leaves(|node| meets(node, region))
    }

    pub fn passing<'a>(&'a self, test: impl Fn(&BvhNode) -> bool + 'a) -> impl Iterator<Item = u32> + 'a {
        self.tree.leaves(test)
    }

    pub fn bytes(&self) -> usize {
        self.tree.heap_memory_size() + size_of_val(&self.boxes[..])
    }
}

/// Parry's own test is a call, with a branch for each side.
#[inline]
pub fn meets(node: &BvhNode, region: &Aabb) -> bool {
    (node.mins() - region.maxs).max(region.mins - node.maxs()).max_element() <= 0.0
}
