//! What physics adds to the state's hash, and to a snapshot's size.

use super::{Object, Physics};
use crate::digest::Digest;
use crate::hashes::Hashes;
use crate::id::EntityId;

impl Physics {
    /// Rapier's own caches are left out, as are the indexes: a difference there shows in the next poses.
    pub fn digest(&self, hashes: &mut Hashes) {
        let Self {
            objects,
            meetings,
            awake,
            rapier,
            crushed,
            joints,
            touches: _,
            // It only hastens a walker's next plan, which shows in that walker.
            has_scenery_changed: _,
            // These follow from the objects and the level's keys.
            riders: _,
            conveyors: _,
            obstacles: _,
            sensors: _,
            body_count: _,
            dormant_count: _,
            moving: _,
            touch_checks: _,
            dt: _,
            // These mean nothing between ticks.
            fast: _,
            bumps: _,
            broken_joints: _,
            loads: _,
            has_driven: _,
            is_loading: _,
        } = self;
        hashes.slots(objects, |object| object.id, digest_object);
        meetings.digest(&mut hashes.level);
        for (a, b) in self.touch_pairs().iter().chain(crushed) {
            hashes.level.id(*a).id(*b);
        }
        for tie in joints.values() {
            tie.digest(&mut hashes.level);
        }
        for body in awake.iter().filter_map(|slot| objects[*slot as usize].body) {
            hashes.level.number(rapier.world.bodies[body].activation().time_since_can_sleep);
        }
    }

    /// About how much memory is not shared with `other`.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        self.objects.unshared_bytes(&other.objects, |_| 0)
            + self.riders.unshared_bytes(&other.riders, self.riders.len() * 32)
            + self.obstacles.unshared_bytes(&other.obstacles)
            + self.sensors.unshared_bytes(&other.sensors)
            + self.joints.unshared_bytes(&other.joints, self.joints.len() * size_of::<super::joints::Tie>())
            + self.meetings.unshared_bytes(&other.meetings)
            + size_of_val(self.touch_pairs()) * 2
            + self.rapier.bytes()
    }
}

fn digest_object(object: &Object, digest: &mut Digest) {
    let Object {
        id,
        pose,
        previous,
        velocity,
        angular,
        base,
        is_awake,
        is_shifted,
        // These follow from the entity's keys, or only say where it is listed.
        geometry: _,
        traits: _,
        body: _,
        collider: _,
        needs_touch_check: _,
        is_moving: _,
        is_dormant: _,
        searched_at: _,
        contacts: _,
        curved_contacts: _,
        joints: _,
        excused: _,
    } = object;
    if *id != EntityId::LEVEL {
        digest.pose(pose).pose(previous).vector(*velocity).vector(*angular).id(*base).flag(*is_awake).flag(*is_shifted);
    }
}
