//! Which bounded fields may hold a point.
//!
//! Most fields never move, and a body stays among the same ones for many ticks. So each subject keeps a list of the
//! still fields round it, which is good until it leaves that region or any still field changes. The lists only save
//! time: what is found depends on the point alone.

use crate::geometry::{Aabb, BoundingVolume, Index, Vec3};
use smallvec::SmallVec;

/// Half the width of a list's region, in metres. Wider ones last longer, and hold more fields to check.
const REACH: f32 = 0.75;
/// With fewer still fields than this, the tree is as quick as a list.
pub const WORTH_LISTS: usize = 16;

/// One subject's list. It is good for one index only, and not for a copy that has since gone another way.
#[derive(Clone, Default)]
pub struct Nearby {
    version: Option<u64>,
    centre: Vec3,
    slots: SmallVec<[u32; 12]>,
}

/// Visits what `index.within` would give for the point, in another order.
#[inline]
pub fn near(index: &Index, point: Vec3, list: Option<&mut Nearby>, mut visit: impl FnMut(u32)) {
    let here = Aabb::new(point, point);
    let (Some(list), true) = (list, index.still_count() >= WORTH_LISTS) else {
        for slot in index.within(&here) {
            visit(slot);
        }
        return;
    };
    for slot in index.moving_within(&here) {
        visit(slot);
    }
    // The region is a little wider than this, so that rounding cannot lose a field at its edge.
    if list.version != Some(index.version()) || !point.abs_diff_eq(list.centre, REACH * 0.9) {
        (list.version, list.centre) = (Some(index.version()), point);
        list.slots.clear();
        list.slots.extend(index.still_within(&here.loosened(REACH)));
    }
    for slot in list.slots.iter().copied().filter(|slot| index.is_within(*slot, &here)) {
        visit(slot);
    }
}
