//! One key given a value as an edit of the text would give it, with no text: `--set`, and the keys that place an entity.

use super::World;
use super::edit::{Redefinition, Tuning};
use crate::diagnostic::Problem;
use crate::geometry::frame;
use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::{Copies, EntityDef, Record, Value};
use std::sync::Arc;

impl World {
    /// Whether a script's write to this key needs `write_placing`.
    #[inline]
    pub(super) fn is_placing_key(&self, id: EntityId, key: &str) -> bool {
        let def = &self[id].def;
        (def.copies.is_some() && key != "prefab")
            || key == "on"
            || key == "copies"
            || (key == "parent" && def.on.is_some())
    }

    /// A script speaks of places in the world, and the keys are in the parent's frame.
    pub(super) fn write_placing(&mut self, id: EntityId, path: &[&str], value: Value) -> Result<(), Problem> {
        let (mut def, triple) = (EntityDef::clone(self.whole_def(&self[id])), value.triple().unwrap_or_default());
        let (before, to_frame, mut parent) = (def.position, self.frame_of(id).inverse(), None);
        match path {
            ["on" | "parent"] => {
                let new = self.living(id, &value)?;
                if def.copies.is_none() && (path == ["parent"] || new.is_none()) {
                    if def.on.is_some() && (new.is_some() || self[id].is_at_home()) {
                        self.set_parent(id, new)?;
                    }
                    def.on = None;
                    self.redefine(
                        id,
                        Arc::new(def),
                        self.physics[id].geometry.clone(),
                        super::component::Cause::Script(path),
                    );
                    return Ok(());
                }
                (def.on, def.parent, parent) = (None, None, Some(new));
                def.position =
                    self.in_frame(new, Default::default()).inverse_transform_point(self.pose(id).translation);
                def.put(path, value)?;
            }
            ["position"] => def.position = to_frame * triple,
            ["local_position"] => def.position = triple,
            ["rotation"] if def.on.is_none() => {
                def.rotation = frame::to_degrees(to_frame.rotation * frame::from_degrees(triple))
            }
            ["local_rotation"] => def.rotation = triple,
            _ => def.put(path, value)?,
        }
        if let Some(Copies::Line { to, .. }) = &mut def.copies {
            *to += def.position - before;
        }
        self.change_keys(id, def, Change { path: vec![path[0].to_owned().into()], value: Value::None }, parent)
    }

    /// `parent` is the new one, if that changes. A refusal changes nothing.
    fn change_keys(
        &mut self,
        id: EntityId,
        def: EntityDef,
        change: Change,
        parent: Option<Option<EntityId>>,
    ) -> Result<(), Problem> {
        self.check_def(id, &def)?;
        if let Some(parent) = parent.flatten() {
            self.check_depth(parent, Some(id))?;
            def.on.as_ref().map_or(Ok(()), |_| self.check_ground(parent))?;
        }
        if def.copies.is_some() || self[id].def.copies.is_some() {
            return self.change_copies(id, def, parent);
        }
        let geometry = self.geometry_for(id, &def)?;
        self.apply_keys(Redefinition { id, def: Arc::new(def), geometry, changes: vec![change], parent });
        Ok(())
    }

    /// What the level's text gives a property, ignoring tuning and scripts.
    pub fn written(&self, id: EntityId, path: &[&str]) -> Option<Value> {
        if id == EntityId::LEVEL { self.level.settings.at(path) } else { self.placement(id)?.written().at(path) }
    }

    /// A property as a level file would have it: `position` is where it starts, in its parent's frame.
    pub fn authored(&self, id: EntityId, path: &[&str]) -> Option<Value> {
        if id == EntityId::LEVEL { self.settings.at(path) } else { self.whole_def(self.get(id)?).at(path) }
    }

    /// Changes one property as an edit of the text would. A refused value changes nothing.
    pub fn tune(&mut self, id: EntityId, change: Change) -> Result<(), Problem> {
        let path = change.steps();
        self.kind_of(id, &path)?;
        if id == EntityId::LEVEL {
            self.write(id, &path, change.value.clone())?;
        } else {
            self.get(id).ok_or_else(|| self.despawned(id))?;
            if path == ["prefab"] {
                return Err(Problem::new("`prefab` cannot be tuned", "change it in the level's text"));
            }
            let mut def = EntityDef::clone(self.whole_def(&self[id]));
            def.put(&path, change.value.clone())?;
            let parent = matches!(path[..], ["parent" | "on"]).then(|| self.living(id, &change.value)).transpose()?;
            let enclosed = self.enclosures();
            self.change_keys(id, def, change.clone(), parent)?;
            // As a save would, a scatter covers the new shape afresh. One that no longer fits stays as it stands.
            for holder in self[id].attached.clone().into_iter().filter(|_| path[0] == "shape") {
                if self.get(holder).is_some_and(|it| it.def.copies.is_some() && it.def.on.is_some()) {
                    self.change_copies(holder, EntityDef::clone(self.whole_def(&self[holder])), None).ok();
                }
            }
            self.finish_edit(&[], &enclosed, true);
        }
        if self.tick == 0 && id == EntityId::LEVEL {
            self.finish_edit(&[], &self.enclosures(), true);
        }
        // One entry covers a property and all its parts, and a triple is kept whole.
        let covering = self
            .tuning
            .iter()
            .filter(|it| it.target == id && it.change.overlaps(&change.path))
            .map(|it| it.change.path.len());
        let in_triple =
            (1..path.len()).find(|depth| matches!(self.authored(id, &path[..*depth]), Some(Value::Triple(_))));
        let depth = covering.chain(in_triple).fold(path.len(), usize::min);
        let whole = Change {
            path: change.path[..depth].to_vec(),
            value: self.authored(id, &path[..depth]).unwrap_or_default(),
        };
        self.tuning.retain(|it| !(it.target == id && it.change.overlaps(&whole.path)));
        if self.written(id, &path[..depth]).unwrap_or_default() != whole.value {
            self.tuning.push(Tuning { target: id, change: whole });
        }
        Ok(())
    }

    /// Splits `moon.field.strength` into an entity and its property. `level.gravity`, or just `gravity`, is the level's.
    pub fn find_property(&self, dotted: &str) -> Result<(EntityId, Vec<String>), Problem> {
        let steps = |path: &str| path.split('.').map(String::from).collect::<Vec<_>>();
        // A name may itself hold dots, so the longest that exists wins.
        let mut splits = dotted.rmatch_indices('.').map(|(at, _)| (&dotted[..at], &dotted[at + 1..]));
        if let Some(found) = splits.find_map(|(name, path)| Some((self.find(name)?, steps(path)))) {
            return Ok(found);
        }
        let (first, rest) = dotted.split_once('.').unwrap_or((dotted, ""));
        match first {
            "level" => Ok((EntityId::LEVEL, steps(rest))),
            _ if self.settings.get(first).is_some() => Ok((EntityId::LEVEL, steps(dotted))),
            _ => self.find_or_suggest(first).and_then(|_| {
                Err(Problem::new(
                    format!("`{first}` is an entity, not a property"),
                    format!("write it like `{first}.field.strength`"),
                ))
            }),
        }
    }
}
