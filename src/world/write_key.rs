//! A script's write to one of an entity's keys.

use super::World;
use super::component::{Cause, Transition};
use super::define::build;
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::level::{EntityDef, Record, Typed, Value, rules};
use std::sync::Arc;

impl World {
    /// The entity's keys with one changed, if that is allowed.
    pub(super) fn checked_def(&self, id: EntityId, path: &[&str], value: Value) -> Result<EntityDef, Problem> {
        let mut def = EntityDef::clone(self.whole_def(&self[id]));
        def.put(path, value)?;
        self.check_def(id, &def).map(|()| def)
    }

    pub(super) fn check_def(&self, id: EntityId, def: &EntityDef) -> Result<(), Problem> {
        let old = &self[id].def;
        rules::entity_problems(def).into_iter().next().map_or(Ok(()), Err)?;
        def.name.as_deref().filter(|_| def.name != old.name).map_or(Ok(()), |name| self.check_name_is_free(name))?;
        self.check_joints(id, def)?;
        if let Some(follow) = def.follow.as_ref().filter(|_| def.follow != old.follow)
            && self.living(id, &follow.owner.to_value())? == Some(id)
        {
            return Err(Problem::new("an entity cannot follow itself", "name another owner"));
        }
        Ok(())
    }

    pub(super) fn write_key(&mut self, id: EntityId, path: &[&str], value: Value) -> Result<(), Problem> {
        let entity = &mut self[id];
        let mut spare = entity.spare_def.take();
        if World::is_passive(path[0]) {
            entity.def_mut().set_at(path, &value)?;
        } else {
            let mut def = spare.unwrap_or_else(|| entity.def.clone());
            Arc::make_mut(&mut def).set_at(path, &value)?;
            let address = Arc::as_ptr(&def);
            let old = match only_tunes(&entity.def, &def, path[0], &value) {
                true => self.retune(id, def, path)?,
                false => self.rewrite(id, def, path)?,
            };
            // A component may have changed the keys again.
            spare = Some(old).filter(|_| self.get(id).is_some_and(|entity| Arc::as_ptr(&entity.def) == address));
        }
        if spare.as_mut().and_then(Arc::get_mut).is_some_and(|spare| spare.set_at(path, &value).is_ok()) {
            *self[id].spare_def = spare;
        }
        Ok(())
    }

    /// Returns the keys that it had.
    fn rewrite(&mut self, id: EntityId, def: Arc<EntityDef>, path: &[&str]) -> Result<Arc<EntityDef>, Problem> {
        self.check_def(id, &def)?;
        let geometry = self.geometry_for(id, &def)?;
        Ok(self.redefine(id, def, geometry, Cause::Script(path)))
    }

    /// As `rewrite`, without all that a tuning cannot affect.
    fn retune(&mut self, id: EntityId, def: Arc<EntityDef>, path: &[&str]) -> Result<Arc<EntityDef>, Problem> {
        rules::problem_under(&def, path[0]).map_or(Ok(()), Err)?;
        let (old, cause) = (self[id].swap_def(def.clone()), Cause::Script(path));
        let change = Transition { id, old: Some(&old), new: Some(&def), left_mode: None, new_geometry: None, cause };
        self.sync_those_tuned_by(path[0], &change);
        Ok(old)
    }
}

/// Whether a write leaves the entity's name, tags, mode, geometry and files as they were.
fn only_tunes(old: &EntityDef, new: &EntityDef, key: &str, value: &Value) -> bool {
    matches!(value, Value::Bool(_) | Value::Number(_) | Value::Triple(_))
        && match key {
            "character" => build(old) == build(new),
            "spin" => old.spin.is_some(),
            // Only the window reads these.
            "emitter" | "sound" => true,
            _ => World::is_tunable(key),
        }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Vec3;
    use crate::hashes::Hashes;
    use crate::level::Kind;
    use crate::level::value::Key;
    use crate::tests::{Game, seeded};
    use proptest::prelude::*;
    use std::cell::RefCell;

    const LEVEL: &str = r#"Level(entities: [
        (shape: Box(size: (30, 1, 30)), position: (0, -0.5, 0), magnetic_cycle: (on: 0.1, off: 0.1)),
        (name: "hero", character: (), player: true, magnet: (), position: (0, 1, 0), emitter: ()),
        (shape: Box(size: (1, 1, 1)), body: (compound: true), position: (2, 0.5, 0), children: [
            (shape: Sphere(radius: 0.5), position: (0, 1, 0)),
        ]),
        (shape: Sphere(radius: 0.5), body: (), magnet: (), position: (4, 1.6, 0)),
        (shape: Box(size: (2, 1, 2)), position: (4, 0.5, 0), spin: (0, 30, 0),
            path: (keys: [(time: 0), (time: 1, position: (0, 1, 0))])),
        (position: (1, 2, 0), field: (source: Point, range: 4, cycle: (on: 0.1, off: 0.1))),
        (field: (source: Direction(1, 0, 0), additive: true, within: Sphere(radius: 3), fade: 1)),
        (shape: Box(size: (9, 2, 9)), water: ()),
        (shape: Sphere(radius: 0.2), follow: (owner: "hero")),
    ])"#;

    fn plain_paths(value: &Value) -> Vec<Vec<String>> {
        let under = |(key, part): &(Key, Value)| {
            plain_paths(part).into_iter().map(|rest| [vec![key.to_string()], rest].concat()).collect::<Vec<_>>()
        };
        if value.has_parts() { value.parts().iter().flat_map(under).collect() } else { vec![Vec::new()] }
    }

    fn hash_after_ticks(world: &RefCell<World>) -> u64 {
        for _ in 0..2 {
            world.borrow_mut().begin_tick();
            World::step(world, &|_, _| Vec3::ZERO, &|_| {});
        }
        let mut hashes = Hashes::default();
        world.borrow().digest(&mut hashes);
        hashes.whole()
    }

    proptest! {
        #![proptest_config(seeded(12))]

        /// This is what holds the `tuned by` lists to the truth.
        #[test]
        fn a_tuning_has_the_effect_of_a_full_sync(number in prop::sample::select(&[0.0, 0.25, 1.0, 3.0][..]), flag: bool, skip in 1..5usize) {
            let start = Game::of(LEVEL).runtime.world().clone();
            let [quick, full] = [(); 2].map(|()| RefCell::new(start.clone()));
            let values = [Value::Number(number), Value::Bool(flag), Value::Triple(Vec3::splat(number as f32))];
            let mut tunings = 0;
            for entity in start.entities() {
                for path in plain_paths(&entity.def.to_value()).into_iter().step_by(skip) {
                    let path: Vec<&str> = path.iter().map(String::as_str).collect();
                    let old = full.borrow()[entity.id].def.clone();
                    let (kind, mut def) = (old.kind_at(&path).unwrap(), EntityDef::clone(&old));
                    let quick_kind = old.kind_within(&Kind::Any, &path).unwrap_or(&kind);
                    prop_assert!(values.iter().all(|it| quick_kind.plainly_takes(it) == kind.plainly_takes(it)));
                    let Some(value) = values.iter().find(|value| kind.plainly_takes(value)) else { continue };
                    if def.set_at(&path, value).is_ok() && only_tunes(&old, &def, path[0], value) {
                        let is_taken = quick.borrow_mut().write_key(entity.id, &path, value.clone()).is_ok();
                        prop_assert_eq!(is_taken, full.borrow_mut().rewrite(entity.id, Arc::new(def), &path).is_ok());
                        prop_assert_eq!(hash_after_ticks(&quick), hash_after_ticks(&full), "{:?}", path);
                        tunings += 1;
                    }
                }
            }
            prop_assert!(tunings > 20);
        }
    }
}
