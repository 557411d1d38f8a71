//! Finds room for something that has been placed inside a solid.

use crate::geometry::{BoundingVolume, Vec3};
use crate::id::EntityId;
use crate::physics::{Capsule, Object, Physics, SKIN, Vicinity};

/// The nearest place, preferring `up`, where `capsule` overlaps no scenery. `None` if there is none within 10 km.
///
/// A mesh is only a surface, so being inside one is allowed unless it is among the `volumes`.
pub fn free_place(
    physics: &Physics,
    own: &Object,
    capsule: Capsule,
    up: Vec3,
    volumes: &[EntityId],
    scratch: &mut Vicinity,
) -> Option<Vec3> {
    let mut is_free = |centre: Vec3| {
        let is_inside = |volume: &Object| {
            volume.geometry.as_ref().is_some_and(|it| it.contains(volume.pose.inverse_transform_point(centre)))
        };
        let region = capsule.at(centre).bounds().loosened(SKIN);
        scratch.gather_firm(physics, own, &region);
        scratch.deepest(&capsule.at(centre), -SKIN, |_| true).is_none()
            && !volumes.iter().filter_map(|id| physics.get(*id)).any(is_inside)
    };
    if is_free(capsule.centre) {
        return Some(capsule.centre);
    }
    let (side, ahead) = up.any_orthonormal_pair();
    let ring =
        [side, ahead, -side, -ahead, side + ahead, side - ahead, ahead - side, -side - ahead].map(Vec3::normalize);
    let mut distance = capsule.radius / 4.0;
    while distance < 1e4 {
        // Up reaches twice as far in each round, and down half: under the floor is the worst place to come out.
        let slanted = ring.map(|across| (across + up).normalize());
        for direction in [up, up * 1.5, up * 2.0].into_iter().chain(ring).chain(slanted).chain([up * -0.25]) {
            if is_free(capsule.centre + direction * distance) {
                let (mut blocked, mut free) = (0.0, distance);
                for _ in 0..12 {
                    let middle = (blocked + free) / 2.0;
                    *(if is_free(capsule.centre + direction * middle) { &mut free } else { &mut blocked }) = middle;
                }
                return Some(capsule.centre + direction * free);
            }
        }
        distance *= 1.3;
    }
    None
}
