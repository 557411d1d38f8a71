//! Sweeps any shape, where characters and projectiles sweep only capsules.

use super::queries::collider_of;
use super::{Object, Physics, SKIN};
use crate::geometry::{BoundingVolume, Pose, Vec3, frame};
use parry3d::query::{self, ShapeCastOptions};
use smallvec::SmallVec;

impl Physics {
    /// How far `own` gets of `motion`, sliding along whatever `blocks` it.
    pub fn sweep_shape(&self, own: &Object, mut motion: Vec3, blocks: impl Fn(&Object) -> bool) -> Vec3 {
        let mut near: SmallVec<[_; 8]> = SmallVec::new();
        let region = own.bounds().loosened(motion.length() + SKIN * 3.0);
        self.obstacles_within(&region, |other| near.extend((other.id != own.id && blocks(other)).then_some(other.id)));
        let others = || near.iter().map(|id| &self[*id]);
        let at = |offset: Vec3| Pose::from_parts(own.position() + offset, own.pose.rotation);

        // It is swept a skin's width off what it rests against, or it would stop at once, or at the first seam.
        let (mut lift, mut walls) = (Vec3::ZERO, SmallVec::<[Vec3; 8]>::new());
        for other in others().chain(others()) {
            let contact = query::contact(&other.pose, collider_of(other), &at(lift), collider_of(own), SKIN * 0.9);
            if let Some(contact) = contact.ok().flatten().filter(|contact| contact.dist > -SKIN * 2.0) {
                lift += contact.normal1 * (SKIN - contact.dist);
                walls.push(contact.normal1);
            }
        }
        let options = ShapeCastOptions { max_time_of_impact: 1.0, stop_at_penetration: false, ..Default::default() };
        let mut moved = Vec3::ZERO;
        for _ in 0..4 {
            motion = frame::clip(motion, &walls);
            let hits = others().filter_map(|other| {
                let (shape, from) = (collider_of(other), at(lift + moved));
                let hit = query::cast_shapes(&other.pose, Vec3::ZERO, shape, &from, motion, collider_of(own), options);
                let (hit, geometry) = (hit.ok()??, other.geometry.as_ref()?);
                // Parry's normals wobble, which would send a long slide astray.
                let normal = geometry.nearest(hit.witness1 + hit.normal1 * SKIN * 5.0, &mut 0).normal;
                Some((hit.time_of_impact, other.pose.rotation * normal))
            });
            let Some((share, normal)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else { return moved + motion };
            let share = (share - SKIN / 10.0 / motion.length()).max(0.0);
            (moved, motion) = (moved + motion * share, motion * (1.0 - share));
            walls.push(normal);
        }
        moved
    }
}
