//! Naming an entity by clicking it. An edit that leaves a name blank waits until the designer has.

use super::context::EditContext;
use super::selection::{Pending, Subject};
use crate::level::diff::Change;
use crate::level::value::Key;
use crate::level::{Condition, EntityName, Typed, Value};

/// In place of the name of an entity that has yet to be clicked.
pub fn blank() -> Value {
    Value::Entity("".into())
}

/// The steps to the first blank in a value.
fn first_blank(value: &Value) -> Option<Vec<Key>> {
    let mut found = None;
    value.visit_references(&mut Vec::new(), &mut |path, reference| {
        if *reference == blank() {
            found.get_or_insert_with(|| path.to_vec());
        }
    });
    found
}

impl Pending {
    fn values(&mut self) -> Vec<(&[Key], &mut Value)> {
        match self {
            Self::Tune(changes) => changes.iter_mut().map(|Change { path, value }| (&path[..], value)).collect(),
            Self::Add { keys, .. } => vec![(&[][..], keys)],
            Self::Condition => Vec::new(),
        }
    }

    /// The property that the next click is for.
    fn wanted(&mut self) -> Option<String> {
        self.values().into_iter().find_map(|(path, value)| Some([path, &first_blank(value)?].concat().join(".")))
    }

    fn fill(&mut self, name: Value) -> Option<()> {
        let (steps, value) = self.values().into_iter().find_map(|(_, value)| Some((first_blank(value)?, value)))?;
        value.put(&steps.iter().map(|step| &**step).collect::<Vec<_>>(), name)
    }
}

impl EditContext<'_> {
    /// Makes an edit, or keeps it until its blanks have been filled. `continues` is as for `tune`.
    pub fn make_or_ask(&mut self, mut edit: Pending, continues: bool) -> Option<()> {
        if let Some(property) = edit.wanted() {
            self.selection.pending = Some((format!("Click the entity for {property}"), edit));
            return Some(());
        }
        match edit {
            Pending::Tune(changes) => self.tune(changes, continues),
            Pending::Add { what, first, keys } => {
                let added = self.edit(&what, |rewrite| rewrite.set(&first).and_then(|()| rewrite.add(keys)))?;
                self.select([Subject::Placed(added)]);
            }
            Pending::Condition => {}
        }
        Some(())
    }

    /// Answers the question that is pending with what was clicked. A click on nothing leaves it open.
    pub fn point_at(&mut self, subject: Option<Subject>) -> Option<()> {
        let Subject::Placed(index) = subject? else {
            return self.refuse("no file has that, so it cannot be named", "click one of the level's own entities");
        };
        let (_, mut edit) = self.selection.pending.take()?;
        if matches!(edit, Pending::Condition) {
            edit = self.condition_on(index)?;
            if edit.wanted().is_none() {
                return self.make_or_ask(edit, false);
            }
        }
        let (site, mut naming) = (self.site(), Vec::new());
        let name = match &mut edit {
            Pending::Add { first, .. } => site.name(index, first),
            _ => site.name_for(self.selection.placed().pop(), index, &mut naming),
        };
        drop(site);
        let Some(name) = name else {
            return self.refuse("this part of a prefab has no name", "rename it first");
        };
        edit.fill(Value::Entity(name))?;
        if matches!(edit, Pending::Tune(_)) {
            self.prepare_selection()?;
            self.edit("named an entity", |rewrite| rewrite.set(&naming))?;
        }
        self.make_or_ask(edit, true)
    }

    /// The edit that has the selected switch wait for another as well, whose name is left blank, or for a tag to be gone.
    fn condition_on(&mut self, index: usize) -> Option<Pending> {
        let (level, own) = (self.session.level()?, self.selection.placed().pop()?);
        let (other, unnamed) = (level.entities[index].written(), EntityName("".into()));
        let mut when = level.entities[own].written().switch.as_ref()?.when.clone();
        match (&mut when, other.tags.first()) {
            (Condition::All { switches } | Condition::Any { switches }, _) if other.switch.is_some() => {
                switches.push(unnamed)
            }
            _ if other.switch.is_some() => when = Condition::All { switches: vec![unnamed] },
            (_, Some(tag)) => when = Condition::Gone { tag: tag.clone() },
            (_, None) => return self.refuse("that is no switch, and has no tag", "record it first, or give it `tags`"),
        }
        Some(Pending::Tune(vec![Change { path: vec!["switch".into(), "when".into()], value: when.to_value() }]))
    }
}
