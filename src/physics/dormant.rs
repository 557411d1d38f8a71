//! Scenery stays out of rapier until a body comes near it. Every collider there slows each step a little, and is
//! copied into each snapshot.

use super::{Physics, Role};
use crate::geometry::{Aabb, BoundingVolume, Vec3};
use smallvec::SmallVec;

/// How far a body may go, in metres, before its surroundings are searched again.
const LEEWAY: f32 = 2.0;

impl Physics {
    /// Call as rapier starts, in place of adding the object. Returns false for one that cannot wait.
    pub(super) fn lie_dormant(&mut self, slot: u32) -> bool {
        let can_wait = self.objects[slot as usize].traits.role == Role::Scenery && self.belongs_in_rapier(slot);
        self.objects[slot as usize].is_dormant = can_wait;
        self.dormant_count += usize::from(can_wait);
        can_wait
    }

    /// Does nothing for an object that is not dormant.
    pub(super) fn admit(&mut self, slot: u32) {
        if std::mem::take(&mut self.objects[slot as usize].is_dormant) {
            self.dormant_count -= 1;
            self.add_to_rapier(slot);
        }
    }

    /// Admits what each awake body may meet on its way by `motion`, and visits each such body and piece of scenery.
    pub(super) fn admit_near_bodies(
        &mut self,
        motion: impl Fn(&super::Object) -> Vec3,
        mut visit: impl FnMut(u32, u32),
    ) {
        for index in 0..if self.dormant_count > 0 { self.awake.len() } else { 0 } {
            let slot = self.awake[index];
            let body = &mut self.objects[slot as usize];
            let (here, there) = (body.position(), body.position() + motion(body));
            if [here, there].iter().all(|place| place.abs_diff_eq(body.searched_at, LEEWAY)) {
                continue;
            }
            body.searched_at = here;
            let size = body.geometry.as_ref().map_or(0.0, |it| it.bounds.mins.abs().max(it.bounds.maxs.abs()).length());
            // The extra metre is for contacts that rapier sees coming, and for turning about an off-centre mass.
            let region = Aabb::new(here.min(there), here.max(there)).loosened(size * 2.0 + LEEWAY + 1.0);
            let near = self.obstacles.within(&region).filter(|other| self.objects[*other as usize].is_dormant);
            for other in near.collect::<SmallVec<[u32; 16]>>() {
                self.admit(other);
                visit(slot, other);
            }
        }
    }
}
