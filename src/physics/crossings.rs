//! Keeps fast bodies and fast movers from passing through each other between two steps.

use super::{Capsule, Object, Physics, Relation, Role, Vicinity};
use crate::geometry::{BoundingVolume, Vec3};
use smallvec::SmallVec;

/// Rapier sees a contact coming from this far, in metres, so anything shallower is left to it.
const FORESIGHT: f32 = 0.02;

impl Physics {
    /// Puts each such body back at the surface that it met. It keeps its velocity, so the next step bounces it truly.
    pub(super) fn undo_crossings(&mut self, scratch: &mut Vicinity) {
        let mut pairs: SmallVec<[(u32, u32); 16]> = SmallVec::new();
        for mover in self.moving.iter().map(|slot| &self.objects[*slot as usize]) {
            if mover.traits.role == Role::Mover && mover.collider.is_some() {
                self.bodies_within(&mover.swept_bounds().loosened(FORESIGHT), |body| {
                    pairs.push((body.id.slot, mover.id.slot))
                });
            }
        }
        // A body that was knocked hard in this step may have reached scenery that rapier did not have.
        self.admit_near_bodies(
            |body| body.previous.translation - body.position(),
            |body, scenery| pairs.push((body, scenery)),
        );
        for slot in self.fast.drain(..) {
            let region = self.objects[slot as usize].swept_bounds();
            let kinematic = self
                .obstacles
                .within(&region)
                .filter(|other| self.objects[*other as usize].traits.role != Role::Scenery);
            pairs.extend(kinematic.map(|other| (slot, other)));
        }
        for (body, mover) in pairs {
            let (body, mover) = (&self.objects[body as usize], &self.objects[mover as usize]);
            let Some(correction) = correction(body, mover, scratch) else { continue };
            let id = body.id;
            self.objects[id.index()].pose.translation += correction;
            self.teleport_in_rapier(id.slot);
            self.wake(id);
        }
    }
}

fn correction(body: &Object, mover: &Object, scratch: &mut Vicinity) -> Option<Vec3> {
    let geometry = body.geometry.as_ref()?;
    // In the mover's frame it stands still, and the body does all the moving.
    let start = mover.carry(body.previous.transform_point(geometry.centre));
    let motion = body.pivot() - start;
    if motion.length() < FORESIGHT || mover.relation(body) != Relation::Block || mover.yields_to(body) {
        return None;
    }
    let core = Capsule { centre: start, half: Vec3::ZERO, radius: geometry.core };
    scratch.clear();
    scratch.add(mover, &core.swept_bounds(motion));
    let hit = scratch.sweep(&core, motion)?;
    let depth = -motion.dot(hit.normal) * (1.0 - hit.share) - hit.gap.max(0.0);
    (depth > FORESIGHT).then_some(hit.normal * depth)
}
