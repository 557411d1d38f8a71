//! Which bounded fields may hold a point.
//!
//! Most fields never move, and a body stays among the same ones for many ticks. So each subject keeps a list of the
//! still fields round it, which is good until it leaves that region or any still field changes. The lists only save
//! time: what is found depends on the point alone.

use crate::geometry::{Aabb, BoundingVolume, Index, Vec3};
use crate::id::EntityId;
use smallvec::SmallVec;
use std::cell::RefCell;

/// Half the width of a list's region, in metres. Wider ones last longer, and hold more fields to check.
const REACH: f32 = 0.75;
/// With fewer still fields than this, the tree is as quick as a list.
const WORTH_LISTS: usize = 16;

#[derive(Clone)]
pub struct Lookup {
    still: Index,
    moving: Index,
    /// Goes up whenever `still` changes. No list is of version 0.
    version: u64,
    lists: Lists,
}

/// By the subject's slot. A snapshot leaves them out.
#[derive(Default)]
struct Lists(RefCell<Vec<List>>);

impl Clone for Lists {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone, Default)]
struct List {
    version: u64,
    centre: Vec3,
    slots: SmallVec<[u32; 12]>,
}

impl Lookup {
    /// Nothing still is found until `build`.
    pub fn new() -> Self {
        Self { still: Index::deferred(), moving: Index::default(), version: 1, lists: Lists::default() }
    }

    pub fn build(&mut self) {
        self.still.build();
        self.version += 1;
    }

    pub fn insert(&mut self, slot: u32, bounds: Aabb) {
        self.still.set(slot, bounds);
        self.version += 1;
    }

    pub fn move_to(&mut self, slot: u32, bounds: Aabb) {
        self.version += u64::from(self.still.remove(slot));
        self.moving.set(slot, bounds);
    }

    pub fn remove(&mut self, slot: u32) {
        self.version += u64::from(self.still.remove(slot));
        self.moving.remove(slot);
    }

    /// Visits the slot of every field whose bounds hold `point`, and of some that nearly do.
    #[inline]
    pub fn near(&self, point: Vec3, subject: Option<EntityId>, mut visit: impl FnMut(u32)) {
        let here = Aabb::new(point, point);
        if !self.moving.is_empty() {
            self.moving.within(&here).for_each(&mut visit);
        }
        match subject.filter(|id| self.still.len() >= WORTH_LISTS && *id != EntityId::LEVEL) {
            None if self.still.is_empty() => {}
            None => self.still.within(&here).for_each(visit),
            Some(id) => {
                let mut lists = self.lists.0.borrow_mut();
                if lists.len() <= id.index() {
                    lists.resize(id.index() + 1, List::default());
                }
                let list = &mut lists[id.index()];
                // The region is a little wider than this, so that rounding cannot lose a field at its edge.
                if list.version != self.version || (point - list.centre).abs().max_element() > REACH * 0.9 {
                    (list.version, list.centre) = (self.version, point);
                    list.slots.clear();
                    list.slots.extend(self.still.within(&here.loosened(REACH)));
                }
                list.slots.iter().copied().filter(|slot| self.still.touches(*slot, point)).for_each(visit);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.still.bytes() + self.moving.bytes()
    }
}
