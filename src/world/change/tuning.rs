//! One key given a value as an edit of the text would give it, with no text: `--set` and sweeps.

use super::Update;
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::{EntityDef, Keys, Record, Value};
use crate::world::World;
use crate::world::component::{Proposal, Settle};
use std::sync::Arc;

/// A value that differs from the level's text.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    pub target: EntityId,
    pub change: Change,
}

impl World {
    /// Gives an entity, or a holder and its copies, the keys that `change` has led to. `parent` is the new one, if that
    /// changes. A refusal changes nothing.
    pub(in crate::world) fn edit_keys(
        &mut self,
        id: EntityId,
        mut def: EntityDef,
        change: Change,
        parent: Option<Option<EntityId>>,
    ) -> Result<(), Problem> {
        self.complete(Some(id), &mut def)?;
        self.check(&Proposal { parent: parent.flatten(), ..Proposal::of(id, &def, Keys::ALL) })?;
        if def.copies.is_some() || self[id].def.copies.is_some() {
            return self.change_copies(id, def, parent);
        }
        let geometry = self.geometry_for(id, &def, Keys::ALL)?;
        let edits = [change];
        self.apply(Update { geometry, parent, ..Update::edit(id, Arc::new(def), &edits) });
        self.settle(Settle::Edited(id, &edits));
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
            self.write(id, &path, &change.value)?;
        } else {
            self.get(id).ok_or_else(|| self.despawned(id))?;
            if path == ["prefab"] {
                return Err(Problem::new("`prefab` cannot be tuned", "change it in the level's text"));
            }
            let mut def = EntityDef::clone(self.whole_def(&self[id]));
            def.put(&path, change.value.clone())?;
            let parent =
                matches!(path[..], ["parent" | "on" | "cuts"]).then(|| self.living(id, &change.value)).transpose()?;
            self.settle(Settle::BeforeEdit);
            self.edit_keys(id, def, change.clone(), parent)?;
            // As a save would, a scatter covers the new shape afresh. One that no longer fits stays as it stands.
            let attached = if path[0] == "shape" { self[id].attached.clone() } else { Vec::new() };
            for holder in attached {
                if self.get(holder).is_some_and(|it| it.def.copies.is_some() && it.def.on.is_some()) {
                    self.change_copies(holder, EntityDef::clone(self.whole_def(&self[holder])), None).ok();
                }
            }
            self.finish_edit(&[], true);
        }
        if self.tick == 0 && id == EntityId::LEVEL {
            self.settle(Settle::BeforeEdit);
            self.finish_edit(&[], true);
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
