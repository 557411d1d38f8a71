//! A spatial index of boxes, some of which move. Those have a tree of their own, which keeps moving them cheap and
//! leaves the larger tree as good as it was built.

use super::{Aabb, BoundingVolume, Vec3};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};

/// Slack round a box that has moved, so that small moves do not touch the tree. There is more on the side that it is going to.
const SLACK: f32 = 0.3;

#[derive(Clone, Default)]
pub struct Index {
    still: Bvh,
    moving: Bvh,
    /// By key, each with whether it has moved.
    boxes: Vec<Option<(Aabb, bool)>>,
    /// How many are still, and how many have moved.
    counts: [usize; 2],
    version: u64,
    is_deferred: bool,
}

impl Index {
    /// Collects boxes until `build`, which is faster than one at a time and makes a better tree.
    pub fn deferred() -> Self {
        Self { is_deferred: true, ..Self::default() }
    }

    pub fn build(&mut self) {
        let leaves = self.boxes.iter().enumerate().filter_map(|(key, entry)| Some((key, (*entry)?.0)));
        self.still = match self.still_count() {
            ..=2 => leaves.fold(Bvh::new(), |mut tree, (key, bounds)| {
                tree.insert(bounds, key as u32);
                tree
            }),
            _ => Bvh::from_iter(BvhBuildStrategy::Binned, leaves),
        };
        (self.is_deferred, self.version) = (false, self.version + 1);
    }

    pub fn is_empty(&self) -> bool {
        self.counts == [0; 2]
    }

    pub fn still_count(&self) -> usize {
        self.counts[0]
    }

    /// Goes up whenever the still boxes change.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn set(&mut self, key: u32, bounds: Aabb) {
        if self.boxes.len() <= key as usize {
            self.boxes.resize(key as usize + 1, None);
        }
        match self.boxes[key as usize] {
            Some((old, _)) if old.contains(&bounds) => {}
            Some((old, _)) if !self.is_deferred => {
                let onward = bounds.translated((bounds.center() - old.center()).clamp_length_max(SLACK * 2.0));
                self.insert(key, bounds.merged(&onward).loosened(SLACK), true);
            }
            _ => self.insert(key, bounds, false),
        }
    }

    fn insert(&mut self, key: u32, bounds: Aabb, has_moved: bool) {
        self.remove(key);
        self.boxes[key as usize] = Some((bounds, has_moved));
        self.counts[usize::from(has_moved)] += 1;
        self.version += u64::from(!has_moved);
        if !self.is_deferred {
            if has_moved { &mut self.moving } else { &mut self.still }.insert(bounds, key);
        }
    }

    pub fn remove(&mut self, key: u32) {
        if let Some((_, has_moved)) = self.boxes.get_mut(key as usize).and_then(Option::take) {
            self.counts[usize::from(has_moved)] -= 1;
            self.version += u64::from(!has_moved);
            if has_moved { &mut self.moving } else { &mut self.still }.remove(key);
        }
    }

    /// The keys of every box that meets `region`, and of some that nearly do.
    pub fn within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.passing(move |node| meets(node.mins(), node.maxs(), region))
    }

    pub fn still_within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.still.leaves(|node| meets(node.mins(), node.maxs(), region))
    }

    pub fn moving_within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.moving.leaves(|node| meets(node.mins(), node.maxs(), region))
    }

    /// Whether `within` would give this key.
    #[inline]
    pub fn is_within(&self, key: u32, region: &Aabb) -> bool {
        self.boxes[key as usize].is_some_and(|(bounds, _)| meets(bounds.mins, bounds.maxs, region))
    }

    pub fn passing<'a>(&'a self, test: impl Fn(&BvhNode) -> bool + Copy + 'a) -> impl Iterator<Item = u32> + 'a {
        self.still.leaves(test).chain(self.moving.leaves(test))
    }

    pub fn bytes(&self) -> usize {
        self.still.heap_memory_size() + self.moving.heap_memory_size() + size_of_val(&self.boxes[..])
    }
}

/// Parry's own test is a call, with a branch for each side. Finding the greatest part would mind NaN, at a cost.
#[inline]
fn meets(low: Vec3, high: Vec3, region: &Aabb) -> bool {
    (low.cmple(region.maxs) & high.cmpge(region.mins)).all()
}
