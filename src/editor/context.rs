//! What every tool works on, and how an edit of the selection reaches the right text.

use super::selection::{Selection, Subject};
use crate::diagnostic::{Diagnostic, printable};
use crate::level::diff::Change;
use crate::level::load::placement::label;
use crate::level::write_back::{Edit, Place, Rewrite};
use crate::level::{Value, spell};
use crate::project::Session;
use crate::project::arrange::Site;
use crate::runtime::Entry;

/// Why the last edit was refused.
#[derive(Default)]
pub struct Refusal {
    text: Option<String>,
    /// The session's count of edits, and the selection's version, when it was.
    moment: (u64, u64),
    seconds: f32,
}

impl Refusal {
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// It goes when anything else is done, or once there has been time to read it.
    pub fn age(&mut self, dt: f32, session: &Session, selection: &Selection) {
        self.seconds += dt;
        let is_stale = |text: &mut String| self.seconds > 5.0 + text.len() as f32 / 15.0;
        self.text.take_if(|text| is_stale(text) || self.moment != (session.edit_count(), selection.version));
    }
}

pub struct EditContext<'a> {
    pub session: &'a mut Session,
    pub selection: &'a mut Selection,
    pub refusal: &'a mut Refusal,
}

fn set_or_record(rewrite: &mut Rewrite, switch: Option<usize>, edits: &[Edit]) -> Result<(), Diagnostic> {
    match switch {
        Some(switch) => rewrite.record(switch, edits),
        None => rewrite.arrange(edits),
    }
}

impl<'a> EditContext<'a> {
    pub fn new(session: &'a mut Session, selection: &'a mut Selection, refusal: &'a mut Refusal) -> Self {
        let mut context = Self { session, selection, refusal };
        context.refresh();
        context
    }

    /// Call after anything that may have changed the level.
    pub fn refresh(&mut self) {
        if let Some(runtime) = &self.session.runtime {
            self.selection.refresh(&runtime.world());
        }
        self.selection.preview.refresh(self.session);
    }

    /// The tools show only while a level runs.
    pub fn site(&self) -> Site<'_> {
        let runtime = self.session.runtime.as_ref().expect("a running level");
        Site::new(runtime, &self.selection.hidden, &self.selection.preview)
    }

    pub fn select(&mut self, subjects: impl IntoIterator<Item = Subject>) {
        if let Some(runtime) = &self.session.runtime {
            self.selection.set(&runtime.world(), subjects);
        }
        self.selection.preview.refresh(self.session);
    }

    pub fn toggle(&mut self, subject: Subject) {
        if let Some(runtime) = &self.session.runtime {
            self.selection.toggle(&runtime.world(), subject);
        }
    }

    /// Shows why, if something was refused, and gives what was made if not.
    pub fn mind<T>(&mut self, result: Result<T, impl Into<Diagnostic>>) -> Option<T> {
        self.refresh();
        let (made, error) = match result {
            Ok(made) => (Some(made), None),
            Err(error) => (None, Some(error.into())),
        };
        let text = error.map(|error| printable(&format!("{}: {}", error.message, error.hint)).into());
        *self.refusal = Refusal { text, moment: (self.session.edit_count(), self.selection.version), seconds: 0.0 };
        made
    }

    pub fn edit<T>(&mut self, what: &str, make: impl FnOnce(&mut Rewrite) -> Result<T, Diagnostic>) -> Option<T> {
        let result = self.session.edit(what, make);
        self.mind(result)
    }

    /// The index of the switch that is being recorded.
    fn recording(&self) -> Option<usize> {
        self.site().world.placed_index(self.selection.preview.recording()?)
    }

    /// Gives properties values, or has the switch that is being recorded set them.
    pub fn set(&mut self, what: &str, edits: &[Edit]) -> Option<()> {
        let switch = self.recording();
        self.edit(what, |rewrite| set_or_record(rewrite, switch, edits))
    }

    /// The same, in place of the last try.
    pub fn try_edits(&mut self, what: &str, edits: &[Edit]) {
        let switch = self.recording();
        let what = switch.map_or(what.into(), |index| format!("recorded in {}: {what}", self.describe(&[index])));
        let result = self.session.try_edit(&what, |rewrite| set_or_record(rewrite, switch, edits));
        self.mind(result);
    }

    /// As in `moon`, or `3 entities`.
    pub fn describe(&self, indices: &[usize]) -> String {
        match indices {
            [only] => label(self.site().list(), *only),
            _ => format!("{} entities", indices.len()),
        }
    }

    /// Unless the prefab is what is being edited, gives the selected parts of prefabs text of their own. A switch that
    /// is being recorded leaves their text alone, and needs them to have names.
    pub fn prepare_selection(&mut self) -> Option<()> {
        if let Some(switch) = self.recording() {
            let (site, mut naming) = (self.site(), Vec::new());
            for index in self.selection.placed().into_iter().filter(|index| *index != switch) {
                site.name_for(Some(switch), index, &mut naming);
            }
            drop(site);
            return if naming.is_empty() { Some(()) } else { self.edit("named an entity", |it| it.set(&naming)) };
        }
        while !self.selection.edits_prefab {
            let Some(index) = self.selection.placed().into_iter().find(|at| self.site().list()[*at].is_shared) else {
                break;
            };
            self.edit("gave a part of a prefab its own text", |rewrite| rewrite.unshare(index))?;
        }
        Some(())
    }

    /// The text of the prefab is changed in place of the entity's, if that is what is being edited.
    pub fn in_scope(&self, mut edits: Vec<Edit>) -> Vec<Edit> {
        let site = self.site();
        for Edit { place, change } in &mut edits {
            if let Place::Entity(index) = *place {
                *place =
                    self.selection.place(&site.world, Subject::Placed(index), &change.path[0]).unwrap_or(place.clone());
            }
        }
        edits
    }

    /// Gives one property a value, in all that is selected and has it. `continues` a drag of that same property.
    /// Any further changes go with the first.
    pub fn tune(&mut self, changes: Vec<Change>, continues: bool) {
        let Some(change) = changes.first().cloned() else { return };
        let subject = self.selection.subject(&self.site().world);
        if self.selection.last().is_none() {
            self.select([subject]);
        }
        if !continues {
            self.session.finish_edit();
            if self.prepare_selection().is_none() {
                return;
            }
        }
        let (site, steps) = (self.site(), change.steps());
        let (level, subject) = (site.world.level.clone(), self.selection.subject(&site.world));
        let Some(main) = self.selection.place(&site.world, subject, steps[0]) else {
            let id = subject.id(&site.world);
            let back = Change { path: change.path.clone(), value: site.world.authored(id, &steps).unwrap_or_default() };
            let what = format!("set {}.{}, which no file holds", site.world.label(id), steps.join("."));
            drop(site);
            let result = self.session.edit_live(&what, Entry::Tune(id, change), Entry::Tune(id, back), continues);
            self.mind(result);
            return;
        };
        let has_it = |place: &Place| {
            steps[0] != "name"
                && (steps.len() == 1
                    || (place.value(&level, &steps) == Value::None) == (main.value(&level, &steps) == Value::None)
                        && place.value(&level, &steps[..steps.len() - 1]) != Value::None)
        };
        let mut places: Vec<Place> = self
            .selection
            .all()
            .filter_map(|it| self.selection.place(&site.world, it, steps[0]))
            .filter(has_it)
            .collect();
        places.push(main.clone());
        places.sort();
        places.dedup();
        let owner = if places.len() == 1 { main.label(&level) } else { format!("({} entities)", places.len()) };
        let what = format!("tuned {owner}.{}={}", steps.join("."), spell::in_full(&change.value, ""));
        drop(site);
        let edits = |place: Place| changes.iter().map(move |it| Edit { place: place.clone(), change: it.clone() });
        self.try_edits(&what, &places.into_iter().flat_map(edits).collect::<Vec<_>>());
    }
}
