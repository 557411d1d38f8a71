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
    let Some(list) = list.filter(|_| index.still_count() >= WORTH_LISTS) else {
        return index.within(&here).for_each(visit);
    };
    index.moving_within(&here).for_each(&mut visit);
    // The region is a little wider than this, so that rounding cannot lose a field at its edge.
    if list.version != Some(index.version()) || !point.abs_diff_eq(list.centre, REACH * 0.9) {
        (list.version, list.centre) = (Some(index.version()), point);
        list.slots.clear();
        list.slots.extend(index.still_within(&here.loosened(REACH)));
    }
    list.slots.iter().copied().filter(|slot| index.is_within(*slot, &here)).for_each(visit);
}
