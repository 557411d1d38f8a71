//! The state hash: what the simulation is, not how its files were spelt or where they are kept.

use super::{Entity, World};
use crate::digest::Digest;
use crate::level::Typed;

impl World {
    pub fn entity_hash(&self, entity: &Entity) -> u64 {
        let def_hash = entity.def_hash.get().unwrap_or_else(|| {
            let mut digest = Digest::default();
            entity.def.to_value().digest(&mut digest);
            digest.finish()
        });
        entity.def_hash.set(Some(def_hash));
        let (object, travel) = (&self.physics[entity.id], &entity.travel);
        let mut digest = Digest::default();
        digest
            .word(def_hash)
            .word(entity.mode as u64)
            .pose(&object.pose)
            .vector(object.velocity)
            .vector(object.angular);
        digest
            .vector(entity.drift)
            .number(travel.time)
            .flag(travel.is_reversed)
            .word(travel.goal.map_or(0, |key| key as u64 + 1));
        digest.number(entity.cycles_began[0]).number(entity.cycles_began[1]).flag(object.is_asleep());
        let actor = entity.actor.as_deref();
        for link in [entity.parent, object.base, actor.and_then(|actor| actor.cling.source)] {
            digest.word(link.map_or(0, |id| id.serial.into()));
        }
        if let Some(actor) = actor {
            actor.pilot.digest(&mut digest);
            actor.walker.digest(&mut digest);
            digest
                .number(actor.cling.touched.map_or(-1.0, |(_, when)| when))
                .pose(&actor.checkpoint.map(|it| it.pose).unwrap_or_default());
        }
        digest.finish()
    }

    /// Everything that belongs to no one entity.
    pub fn level_hash(&self) -> u64 {
        let mut digest = Digest::default();
        let settings = &self.settings;
        digest
            .word(self.tick)
            .word(self.random)
            .vector(settings.gravity)
            .word(settings.ties as u64)
            .word(settings.tick_rate.into());
        settings.params.0.iter().for_each(|(key, value)| value.digest(digest.text(key)));
        digest.number(self.input.stick[0]).number(self.input.stick[1]);
        for text in self.input.held.iter().chain(self.screen.labels.iter().map(|label| &label.text)) {
            digest.text(text);
        }
        for (a, b) in self.physics.touch_pairs() {
            digest.word(a.serial.into()).word(b.serial.into());
        }
        self.timers.digest(&mut digest);
        digest.finish()
    }
}
