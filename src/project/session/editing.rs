//! Edits to the running level. Each is made in the text, and the world runs what the text then says.

use super::Session;
use crate::diagnostic::{Diagnostic, Problem, Source};
use crate::id::EntityId;
use crate::level::patch::Patch;
use crate::level::write_back::{Edit, Place, Rewrite};
use crate::level::{Level, paths};
use crate::lua_text;
use crate::project::document::gesture::Gesture;
use crate::project::document::history::{Effect, Step};
use crate::project::document::merging::redo_in;
use crate::runtime::Entry;
use crate::world::id_reference;
use std::sync::Arc;

pub(super) fn first_error(errors: Vec<Diagnostic>) -> Diagnostic {
    errors.into_iter().find(|it| it.is_error).unwrap_or_else(|| Problem::default().into())
}

impl Session {
    /// Makes an edit, or changes nothing. It is one step with those that follow, until `finish_edit`.
    pub fn edit<T>(
        &mut self,
        what: &str,
        make: impl FnOnce(&mut Rewrite) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        self.document.gesture = self.document.gesture.take().map(Gesture::settled);
        let made = self.try_edit(what, make);
        self.document.gesture = self.document.gesture.take().map(Gesture::settled);
        made
    }

    /// The same, in place of the last try: a drag is one edit that keeps being made afresh.
    pub fn try_edit<T>(
        &mut self,
        what: &str,
        make: impl FnOnce(&mut Rewrite) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        if !self.is_editing() {
            self.adopt_settings();
        }
        let shown = self.running()?;
        let gesture = self.document.gesture.as_ref();
        let mut rewrite = Rewrite::new(gesture.map_or(&shown, |it| &it.base).clone());
        let made = make(&mut rewrite)?;
        let step = gesture.map_or_else(Patch::default, |it| it.tried.inverse()).then(&rewrite.patch);
        let level = if step.is_empty() { shown.clone() } else { rewrite.level };
        self.show_patch(step, &level)?;
        let (settled, base) =
            self.document.gesture.take().map_or((Patch::default(), shown), |it| (it.settled, it.base));
        self.document.gesture = Some(Gesture { what: what.into(), settled, base, tried: rewrite.patch, shown: level });
        self.document.is_by_hand = true;
        Ok(made)
    }

    /// Whether an edit is unfinished. One ends by itself if a save or a script changes the level under it.
    pub fn is_editing(&mut self) -> bool {
        let is_current = |it: &Gesture| self.level().is_some_and(|level| Arc::ptr_eq(&level, &it.shown));
        if !self.document.gesture.as_ref().is_some_and(is_current) {
            self.finish_edit();
        }
        self.document.gesture.is_some()
    }

    pub fn finish_edit(&mut self) {
        if let Some(Gesture { what, settled, shown, .. }) = self.document.gesture.take().map(Gesture::settled)
            && !settled.is_empty()
        {
            self.remark(what.clone());
            self.document.history.add(what, Effect::of_patch(settled, &shown));
            self.keep_unsaved();
        }
    }

    /// Takes back all that is unfinished.
    pub fn cancel_edit(&mut self) {
        if self.is_editing()
            && let Some(gesture) = self.document.gesture.take()
        {
            self.apply_patch(&gesture.settled().settled.inverse()).ok();
        }
    }

    /// Loads what a patch makes of the level, and runs it.
    pub(super) fn apply_patch(&mut self, patch: &Patch) -> Result<Arc<Level>, Diagnostic> {
        let mut rewrite = Rewrite::new(self.running()?);
        rewrite.apply(patch)?;
        self.show_patch(rewrite.patch, &rewrite.level).map(|()| rewrite.level)
    }

    fn show_patch(&mut self, patch: Patch, level: &Arc<Level>) -> Result<(), Diagnostic> {
        let (Some(old), false) = (self.level(), patch.is_empty()) else { return Ok(()) };
        let patch = Arc::new(patch);
        let reply = self.submit(Entry::Edit(patch.clone(), Arc::downgrade(level))).map_err(first_error)?;
        self.document.follow(&patch, &old, level);
        self.tell_new_warnings(&old, reply.warnings);
        Ok(())
    }

    /// Changes the running game and no text, as a step that `back` undoes. More of the same `what` join it.
    pub fn edit_live(&mut self, what: &str, entry: Entry, back: Entry, continues: bool) -> Result<(), Diagnostic> {
        self.finish_edit();
        self.submit(entry.clone()).map_err(first_error)?;
        match self.document.history.done.back_mut() {
            Some(Step { effect: Effect::Live(last, _), .. }) if continues => *last = entry,
            _ => {
                self.remark(what.into());
                self.document.history.add(what, Effect::Live(entry, back));
            }
        }
        Ok(())
    }

    /// Runs the `on_start` of these entities again, on an empty `state`. It is a console line, so the journal has it.
    pub fn start_afresh(&mut self, ids: &[EntityId]) -> Result<(), Diagnostic> {
        let calls: Vec<String> =
            ids.iter().map(|id| format!("level:find(\"{}\"):start_afresh()", id_reference(*id))).collect();
        self.submit(Entry::Console(calls.join(" "))).map_err(first_error)?;
        if !self.is_refused && self.runtime.as_ref().is_some_and(|runtime| runtime.scripts.suspended().is_empty()) {
            self.errors.clear();
        }
        Ok(())
    }

    /// Writes what `--set` gave into the text, so that it is shown, undone and saved like any other edit.
    pub fn adopt_settings(&mut self) {
        let Some(world) = self.runtime.as_ref().map(|runtime| runtime.world()) else { return };
        let mut rewrite = Rewrite::new(world.level.clone());
        for tuning in &world.tuning {
            let index = world.placed().iter().position(|id| *id == tuning.target);
            let mut next = rewrite.clone();
            let place = match index {
                _ if tuning.target == EntityId::LEVEL => Some(Place::Level),
                Some(index) if world.level.entities.len() == next.level.entities.len() => {
                    let is_one_of_many = crate::level::load::placement::owners(&next.level.entities, index)
                        .any(|at| next.level.entities[at].is_copy());
                    (!is_one_of_many).then(|| next.unshare(index).ok().map(Place::Entity)).flatten()
                }
                _ => None,
            };
            if place.is_some_and(|place| next.set(&[Edit { place, change: tuning.change.clone() }]).is_ok()) {
                rewrite = next;
            }
        }
        drop(world);
        if !rewrite.patch.is_empty() && self.show_patch(rewrite.patch.clone(), &rewrite.level).is_ok() {
            let effect = Effect::of_patch(rewrite.patch, &rewrite.level);
            self.document.history.add("took the values from --set", effect);
        }
    }

    /// A rename follows the level's own text, and cannot know what a script means by the old name.
    pub fn warn_of_name_in_scripts(&mut self, name: &str) {
        let Some(assets) = self.level().map(|level| level.assets.clone()) else { return };
        let scripts = assets.files().into_keys().filter(|path| paths::is_lua(path));
        for source in scripts.filter_map(|path| assets.source(&path).ok()) {
            let mut strings = lua_text::tokens(&source.text).flatten().filter_map(|token| lua_text::string_of(&token));
            if let Some(word) = strings.find(|it| it.text == name) {
                let problem = Problem::new(
                    format!("`{}` still says \"{name}\"", source.path),
                    "rename it there too, if it means that entity",
                );
                self.warn(problem.at(source.span(word.range)));
            }
        }
    }

    pub fn next_undo(&self) -> Option<&str> {
        self.document.history.done.back().map(|step| step.what.as_str())
    }

    pub fn next_redo(&self) -> Option<&str> {
        self.document.history.undone.back().map(|step| step.what.as_str())
    }

    /// A step that no longer fits the level is passed over, and the error says why.
    pub fn undo(&mut self) -> Result<(), Diagnostic> {
        self.finish_edit();
        let Some(step) = self.document.history.done.pop_back() else { return Ok(()) };
        let step = self.reverse(step, "undid")?;
        self.document.history.undone.push_back(step);
        Ok(())
    }

    pub fn redo(&mut self) -> Result<(), Diagnostic> {
        self.finish_edit();
        let Some(step) = self.document.history.undone.pop_back() else { return Ok(()) };
        let step = self.reverse(step, "redid")?;
        self.document.history.done.push_back(step);
        Ok(())
    }

    /// Returns the step that reverses this in turn.
    fn reverse(&mut self, Step { what, effect }: Step, verb: &str) -> Result<Step, Diagnostic> {
        let is_elsewhere =
            |path: &&String| self.level().is_some_and(|it| it.path() != *path && !it.included.contains(*path));
        let other = if let Effect::Text(patch, _) = &effect { patch.0.keys().find(is_elsewhere) } else { None };
        let place = other.map(|path| format!(", in `{}`", paths::file_name(path))).unwrap_or_default();
        let reversed = match effect {
            Effect::Text(patch, texts) => self.reverse_patch(&patch, &texts),
            Effect::Saved(texts) => self.reverse_save(&texts),
            Effect::Live(entry, back) => {
                self.submit(back.clone()).map(|_| Effect::Live(back, entry)).map_err(first_error)
            }
            Effect::Cut(future) => self.swap_future(future).map(Effect::Cut).map_err(Diagnostic::from),
        };
        let effect = reversed
            .map_err(|error| Diagnostic { message: format!("`{what}` is passed over: {}", error.message), ..error })?;
        self.remark(format!("{verb}: {what}{place}"));
        self.keep_unsaved();
        Ok(Step { what, effect })
    }

    fn reverse_patch(&mut self, patch: &Patch, texts: &[Arc<Source>]) -> Result<Effect, Diagnostic> {
        let (level, mut back) = (self.running()?, patch.inverse());
        for after in texts {
            // A text editor has saved the file since.
            if level.source(&after.path)?.text != after.text {
                let before = back.0.remove(&after.path).and_then(|it| it.apply(&after.text)).unwrap_or_default();
                back = back.then(&undo_in(&level, &before, after)?);
            }
        }
        self.apply_reversal(back)
    }

    fn reverse_save(&mut self, texts: &[[Arc<Source>; 2]]) -> Result<Effect, Diagnostic> {
        let (level, mut back) = (self.running()?, Patch::default());
        for [before, after] in texts {
            back = back.then(&undo_in(&level, &before.text, after)?);
        }
        self.apply_reversal(back)
    }

    fn apply_reversal(&mut self, back: Patch) -> Result<Effect, Diagnostic> {
        if back.is_empty() {
            return Err(Problem::new("the text is already as that would leave it", "try the next step").into());
        }
        let level = self.apply_patch(&back)?;
        self.document.is_by_hand = true;
        Ok(Effect::of_patch(back, &level))
    }
}

/// The patch that takes back, in a file as it is now, what led from `before` to `after`.
fn undo_in(level: &Level, before: &str, after: &Source) -> Result<Patch, Problem> {
    match redo_in(level, &after.path, &after.text, before)? {
        (patch, lost) if lost.is_empty() => Ok(patch),
        _ => Err(Problem::new("the text has changed there since", "change it back in the text")),
    }
}
