//! The state's hash: what the simulation is, not how its files were spelt or where they are kept.

use super::{CoreOf, World};
use crate::hashes::Hashes;
use crate::level::Typed;

impl World {
    pub fn digest(&self, hashes: &mut Hashes) {
        let CoreOf {
            settings,
            physics,
            tick,
            entities,
            changed_holders,
            events,
            random,
            epoch: (epoch_tick, epoch_time),
            vicinity: _,
            // These are the text, and what the designer has done to it. Their effect is in the rest.
            level: _,
            placed: _,
            tuning: _,
        } = self.core();
        settings.to_value().digest(&mut hashes.level);
        hashes.level.word(*tick).word(random.0).word(*epoch_tick).number(*epoch_time);
        for event in events {
            hashes.level.id(event.target).word(event.kind as u64).id(event.other());
        }
        entities.digest(hashes);
        hashes.table(changed_holders, |whole, digest| whole.to_value().digest(digest));
        physics.digest(hashes);
        self.digest_components(hashes);
    }

    /// About how much memory it does not share with `other`, an earlier copy.
    pub fn unshared_bytes(&self, other: &Self) -> usize {
        size_of::<Self>()
            + self.entities.unshared_bytes(&other.entities)
            + self.changed_holders.unshared_bytes(&other.changed_holders)
            + self.physics.unshared_bytes(&other.physics)
            + self.unshared_component_bytes(other)
    }
}
