//! Naming an entity by clicking it. An edit that leaves a name blank waits until the designer has.

use super::context::EditContext;
use super::selection::{Pending, Subject};
use crate::level::Value;
use crate::level::diff::Change;
use crate::level::value::Key;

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
        }
        Some(())
    }

    /// Answers the question that is pending with what was clicked. A click on nothing leaves it open.
    pub fn point_at(&mut self, subject: Option<Subject>) -> Option<()> {
        let Subject::Placed(index) = subject? else {
            return self.refuse("no file has that, so it cannot be named", "click one of the level's own entities");
        };
        let (_, mut edit) = self.selection.pending.take()?;
        let (site, mut naming) = (self.site(), Vec::new());
        let name = match &mut edit {
            Pending::Add { first, .. } => site.name(index, first),
            Pending::Tune(_) => site.name_for(self.selection.placed().pop(), index, &mut naming),
        };
        drop(site);
        let Some(name) = name else {
            return self.refuse("this part of a prefab has no name", "rename it first");
        };
        edit.fill(Value::Entity(name))?;
        if matches!(edit, Pending::Tune(_)) {
            self.unshare()?;
            self.edit("named an entity", |rewrite| rewrite.set(&naming))?;
        }
        self.make_or_ask(edit, true)
    }
}
