//! Bodies that rest on movers.

use super::{Object, Physics, Role};
use crate::geometry::{Vec3, frame};
use crate::id::EntityId;
use smallvec::SmallVec;

impl Physics {
    /// Each body that a mover touches, with the normal toward the body.
    fn cargo(&self, mover: &Object) -> SmallVec<[(EntityId, Vec3); 16]> {
        let mut found = SmallVec::new();
        self.contacts_of(mover.id, |contact| found.push((contact.other, -contact.normal)));
        found
    }

    /// Wakes what a mover or a conveyor carries, however slowly it moves.
    pub(super) fn wake_cargo(&mut self, slot: u32) {
        let Some(collider) = self.objects[slot as usize].collider else { return };
        let world = &self.rapier.world;
        let pairs = world.narrow_phase.contact_pairs_with(collider).filter(|pair| pair.has_any_active_contact());
        let others = pairs.filter_map(|pair| {
            world.colliders.get(if pair.collider1 == collider { pair.collider2 } else { pair.collider1 })
        });
        let cargo: SmallVec<[EntityId; 16]> = others.map(|other| self.objects[other.user_data as usize].id).collect();
        cargo.into_iter().for_each(|body| self.wake(body));
    }

    /// Rapier steps a body along the tangent, so even one that grips a turntable spirals off it. This takes back any
    /// slip that is no more than such a step makes. True sliding soon outgrows that.
    pub(super) fn hold_cargo(&mut self) {
        for index in 0..self.moving.len() {
            let mover = &self.objects[self.moving[index] as usize];
            if mover.traits.role != Role::Mover || mover.angular == Vec3::ZERO {
                continue;
            }
            for (id, normal) in self.cargo(mover) {
                let (mover, body) = (&self.objects[self.moving[index] as usize], &self[id]);
                let slip = frame::flatten(body.position() - mover.carry(body.previous.translation), normal);
                let turn = mover.angular * self.dt;
                let overshoot = turn.cross(turn.cross(body.position() - mover.position())).length();
                if body.traits.role == Role::Body
                    && !body.has_joints()
                    && slip != Vec3::ZERO
                    && slip.length() < overshoot
                {
                    self.objects[id.index()].pose.translation -= slip;
                    self.teleport_in_rapier(id.slot);
                }
            }
        }
    }
}
