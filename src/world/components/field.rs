//! Gravity fields: keeps `gravity` told of where each is, and switches those that have a cycle.

use super::prelude::*;
use crate::gravity::{Fields, PlacedField};
use crate::level::{Field, Ties};

#[derive(Clone)]
pub struct FieldSet {
    placed: Fields,
    /// When each cycle was set.
    cycle_starts: ById<f64>,
    cycling: Group,
}

impl Default for FieldSet {
    fn default() -> Self {
        Self { placed: Fields::new(Vec3::ZERO, Ties::Sum), cycle_starts: ById::default(), cycling: Group::default() }
    }
}

impl std::ops::Deref for FieldSet {
    type Target = Fields;

    fn deref(&self) -> &Fields {
        &self.placed
    }
}

impl std::ops::DerefMut for FieldSet {
    fn deref_mut(&mut self) -> &mut Fields {
        &mut self.placed
    }
}

impl Component for FieldSet {
    const KEYS: Keys = keys![field];

    #[inline]
    fn settle(world: &mut World, stage: Settle) {
        if let Settle::Loaded = stage {
            world.fields.build();
        }
    }

    fn sync(world: &mut World, change: &Transition) {
        let (id, [old, new]) = (change.id, change.in_play(world, |def| def.field.as_ref()));
        if old.is_none() && new.is_none() {
            return;
        }
        let [old_cycle, cycle] = [old, new].map(|field| field?.cycle);
        // Setting a cycle starts it again, even when it is the same one.
        if old_cycle != cycle || matches!(change.cause, Cause::Script(["field"] | ["field", "cycle"])) {
            let now = world.time();
            world.fields.cycling.set(id, cycle.is_some());
            match cycle {
                Some(_) => world.fields.cycle_starts.insert(id, now),
                None => drop(world.fields.cycle_starts.remove(id)),
            }
        }
        let Some(field) = new else { return world.fields.remove(id) };
        let reaches_alike =
            |old: &Field| old.range == field.range && old.source == field.source && old.within == field.within;
        if change.is_reshaped() || !old.is_some_and(reaches_alike) {
            let object = &world.physics[id];
            world.fields.insert(PlacedField::new(id, field, object.pose, object.geometry.clone()));
        } else if old != new {
            world.fields.retune(id, field);
        }
        switch(world, id);
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Report {
            for id in world.fields.cycling.members() {
                switch(world, id);
            }
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { placed, cycle_starts, cycling: _ } = self;
        placed.digest(hashes);
        hashes.table(cycle_starts, |start, digest| _ = digest.number(*start));
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.placed.unshared_bytes(&other.placed) + self.cycle_starts.unshared_bytes(&other.cycle_starts)
    }

    fn sync_level(world: &mut World, old: Option<&Settings>) {
        let (gravity, ties) = (world.settings.gravity, world.settings.ties);
        if old.is_none_or(|old| (old.gravity, old.ties) != (gravity, ties)) {
            world.fields.set_rules(gravity, ties);
        }
    }

    #[inline]
    fn moved(world: &mut World, id: EntityId, _: Move) {
        if world.fields.get(id).is_some() {
            world.fields.move_to(id, &world.physics[id].pose);
        }
    }

    fn follows(def: &EntityDef) -> bool {
        def.field.is_some()
    }
}

fn switch(world: &mut World, id: EntityId) {
    let is_on = world[id].def.field.as_ref().is_some_and(|field| {
        field.enabled && field.cycle.is_none_or(|cycle| cycle.is_on(world.time() - world.fields.cycle_starts[id]))
    });
    world.fields.switch(id, is_on);
}
