//! A spatial index of boxes, some of which move. Those have a tree of their own, which keeps moving them cheap and
//! leaves the larger tree as good as it was built.

use super::{Aabb, BoundingVolume, Vec3};
use crate::store::Shared;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};

/// Slack round a box that has moved, so that small moves do not touch the tree. There is more on the side that it is going to.
const SLACK: f32 = 0.3;

#[derive(Clone, Default)]
pub struct Index {
    still: Shared<Still>,
    /// Its leaves are places in `moved`, since a tree takes memory by its highest leaf and is copied in each snapshot.
    moving: Bvh,
    moved: Vec<(u32, Aabb)>,
    free_places: Vec<u32>,
    still_count: usize,
    version: u64,
    is_deferred: bool,
}

/// What only changes when a box comes, goes or first moves.
#[derive(Clone, Default)]
struct Still {
    tree: Bvh,
    /// By key.
    places: Vec<Place>,
}

#[derive(Clone, Copy)]
enum Place {
    Nowhere,
    Still(Aabb),
    Moved(u32),
}

impl Index {
    /// Collects boxes until `build`, which is faster than one at a time and makes a better tree.
    pub fn deferred() -> Self {
        Self { is_deferred: true, ..Self::default() }
    }

    pub fn build(&mut self) {
        let leaves = self.still.places.iter().enumerate().filter_map(|(key, place)| match place {
            Place::Still(bounds) => Some((key, *bounds)),
            _ => None,
        });
        self.still.tree = match self.still_count {
            ..=2 => leaves.fold(Bvh::new(), |mut tree, (key, bounds)| {
                tree.insert(bounds, key as u32);
                tree
            }),
            _ => Bvh::from_iter(BvhBuildStrategy::Binned, leaves),
        };
        (self.is_deferred, self.version) = (false, self.version + 1);
    }

    pub fn is_empty(&self) -> bool {
        self.still_count == 0 && self.moved.len() == self.free_places.len()
    }

    pub fn still_count(&self) -> usize {
        self.still_count
    }

    /// Goes up whenever the still boxes change.
    pub fn version(&self) -> u64 {
        self.version
    }

    fn place(&self, key: u32) -> Place {
        self.still.places.get(key as usize).copied().unwrap_or(Place::Nowhere)
    }

    #[inline]
    pub fn set(&mut self, key: u32, bounds: Aabb) {
        let known = match self.still.places.get(key as usize) {
            Some(Place::Still(old)) => Some(old),
            Some(Place::Moved(place)) => Some(&self.moved[*place as usize].1),
            _ => None,
        };
        if !known.is_some_and(|it| (it.mins.cmple(bounds.mins) & it.maxs.cmpge(bounds.maxs)).all()) {
            self.put(key, bounds);
        }
    }

    fn put(&mut self, key: u32, bounds: Aabb) {
        let with_slack = |old: Aabb| {
            let onward = bounds.translated((bounds.center() - old.center()).clamp_length_max(SLACK * 2.0));
            bounds.merged(&onward).loosened(SLACK)
        };
        match self.place(key) {
            Place::Moved(place) => {
                self.moving.remove(place);
                self.insert_moved(place, key, with_slack(self.moved[place as usize].1));
            }
            Place::Still(old) if !self.is_deferred => {
                self.remove(key);
                let place = self.free_places.pop().unwrap_or_else(|| {
                    self.moved.push((key, old));
                    self.moved.len() as u32 - 1
                });
                self.still.places[key as usize] = Place::Moved(place);
                self.insert_moved(place, key, with_slack(old));
            }
            Place::Still(_) | Place::Nowhere => self.insert_still(key, bounds),
        }
    }

    fn insert_moved(&mut self, place: u32, key: u32, bounds: Aabb) {
        self.moved[place as usize] = (key, bounds);
        self.moving.insert(bounds, place);
    }

    fn insert_still(&mut self, key: u32, bounds: Aabb) {
        self.remove(key);
        let Still { tree, places } = &mut *self.still;
        if places.len() <= key as usize {
            places.resize(key as usize + 1, Place::Nowhere);
        }
        places[key as usize] = Place::Still(bounds);
        if !self.is_deferred {
            tree.insert(bounds, key);
        }
        (self.still_count, self.version) = (self.still_count + 1, self.version + 1);
    }

    pub fn remove(&mut self, key: u32) {
        match self.place(key) {
            Place::Nowhere => return,
            Place::Still(_) => {
                self.still.tree.remove(key);
                (self.still_count, self.version) = (self.still_count - 1, self.version + 1);
            }
            Place::Moved(place) => {
                self.moving.remove(place);
                self.free_places.push(place);
            }
        }
        self.still.places[key as usize] = Place::Nowhere;
    }

    /// The keys of every box that meets `region`, and of some that nearly do.
    pub fn within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.passing(move |node| meets(node.mins(), node.maxs(), region))
    }

    pub fn still_within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.still.tree.leaves(|node| meets(node.mins(), node.maxs(), region))
    }

    pub fn moving_within<'a>(&'a self, region: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.moving.leaves(|node| meets(node.mins(), node.maxs(), region)).map(|place| self.moved[place as usize].0)
    }

    /// Whether `still_within` would give this key.
    #[inline]
    pub fn is_within(&self, key: u32, region: &Aabb) -> bool {
        matches!(self.place(key), Place::Still(bounds) if meets(bounds.mins, bounds.maxs, region))
    }

    pub fn passing<'a>(&'a self, test: impl Fn(&BvhNode) -> bool + Copy + 'a) -> impl Iterator<Item = u32> + 'a {
        self.still.tree.leaves(test).chain(self.moving.leaves(test).map(|place| self.moved[place as usize].0))
    }

    /// The memory that is not shared with `other`.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        let still = self.still.tree.heap_memory_size() + size_of_val(&self.still.places[..]);
        self.still.unshared_bytes(&other.still, still) + self.moving.heap_memory_size() + size_of_val(&self.moved[..])
    }
}

/// Parry's own test is a call, with a branch for each side. Finding the greatest part would mind NaN, at a cost.
#[inline]
fn meets(low: Vec3, high: Vec3, region: &Aabb) -> bool {
    (low.cmple(region.maxs) & high.cmpge(region.mins)).all()
}
