//! Tuning as the designer thinks of it: gestures that can be undone, and values that are not saved yet.

use super::{GOLD, RED};
use crate::diagnostic::{Diagnostic, printable};
use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::{Value, spell};
use crate::project::{Notice, Session};
use crate::runtime::Entry;

const MOST_UNDOS: usize = 1000;

/// One drag, click or typed value.
struct Gesture {
    id: EntityId,
    /// As in `moon.field.strength`.
    property: String,
    before: Change,
    after: Change,
}

impl Gesture {
    fn remark(&self, change: &Change) -> String {
        format!("tuned {}={}", self.property, spell::in_full(&change.value, ""))
    }
}

#[derive(Default)]
pub struct Edits {
    /// Why the last change or save was refused.
    pub refusal: Option<String>,
    pub is_asking: bool,
    /// The designer has answered, and the window is to close.
    pub wants_to_close: bool,
    done: Vec<Gesture>,
    undone: Vec<Gesture>,
    /// The last of `done` is still being dragged.
    is_in_gesture: bool,
    /// What `--set` gave is not worth a question.
    has_tuned: bool,
    frames_until_save: Option<u8>,
    /// What an undo or a redo has set, until it is said.
    unsaid: Vec<String>,
}

fn in_a_line(error: &Diagnostic) -> String {
    printable(&format!("{}: {}", error.message, error.hint)).into()
}

impl Edits {
    pub fn tune(&mut self, session: &mut Session, id: EntityId, after: Change) {
        let Some(world) = session.runtime.as_ref().map(|runtime| runtime.world()) else { return };
        let before =
            Change { path: after.path.clone(), value: world.authored(id, &after.steps()).unwrap_or(Value::None) };
        let property = format!("{}.{}", world.label(id), after.path.join("."));
        drop(world);
        if before == after || !self.apply(session, id, &after) {
            return;
        }
        match self.done.last_mut().filter(|last| self.is_in_gesture && last.id == id && last.after.path == after.path) {
            Some(last) => last.after = after,
            None => self.done.push(Gesture { id, property, before, after }),
        }
        self.done.drain(..self.done.len().saturating_sub(MOST_UNDOS));
        self.undone.clear();
        self.is_in_gesture = true;
    }

    fn apply(&mut self, session: &mut Session, id: EntityId, change: &Change) -> bool {
        let errors = session.submit(Entry::Tune(id, change.clone())).err();
        self.refusal = errors.iter().flatten().next().map(in_a_line);
        self.has_tuned |= errors.is_none();
        errors.is_none()
    }

    /// Each finished change is said in the terminal, where it outlasts even a crash.
    pub fn finish_gesture(&mut self, egui: &egui::Context, notices: &mut Vec<Notice>) {
        if !egui.input(|input| input.pointer.any_down())
            && std::mem::take(&mut self.is_in_gesture)
            && let Some(gesture) = self.done.last()
        {
            self.unsaid.push(gesture.remark(&gesture.after));
        }
        notices.extend(self.unsaid.drain(..).map(Notice::Remark));
    }

    pub fn next_undo(&self) -> Option<&str> {
        self.done.last().map(|gesture| gesture.property.as_str())
    }

    pub fn next_redo(&self) -> Option<&str> {
        self.undone.last().map(|gesture| gesture.property.as_str())
    }

    /// One that is refused, as for an entity that has gone, is passed over and says why.
    pub fn undo(&mut self, session: &mut Session) {
        let Some(gesture) = self.done.pop() else { return };
        self.is_in_gesture = false;
        self.go_back_to(session, &gesture, &gesture.before);
        self.undone.push(gesture);
    }

    pub fn redo(&mut self, session: &mut Session) {
        let Some(gesture) = self.undone.pop() else { return };
        self.go_back_to(session, &gesture, &gesture.after);
        self.done.push(gesture);
    }

    fn go_back_to(&mut self, session: &mut Session, gesture: &Gesture, change: &Change) {
        if self.apply(session, gesture.id, change) {
            self.unsaid.push(gesture.remark(change));
        }
    }

    /// A text box takes two frames to give up its value.
    pub fn save_soon(&mut self) {
        self.frames_until_save = Some(2);
    }

    pub fn save_if_due(&mut self, session: &mut Session, notices: &mut Vec<Notice>) {
        if self.frames_until_save == Some(0) {
            self.save(session, notices);
        }
        self.frames_until_save = self.frames_until_save.and_then(|frames| frames.checked_sub(1));
    }

    fn save(&mut self, session: &mut Session, notices: &mut Vec<Notice>) -> bool {
        let saved = session.save_tuning();
        self.refusal = saved.as_ref().err().map(in_a_line);
        notices.extend(session.poll());
        notices.push(match saved {
            Ok(files) if files.is_empty() => Notice::Remark("there is no tuning to save".into()),
            Ok(files) => Notice::Remark(format!("saved {}", files.join(", "))),
            Err(error) => Notice::Diagnostic(error.warning()),
        });
        self.refusal.is_none()
    }

    pub fn may_close(&mut self, session: &Session) -> bool {
        self.is_asking = self.has_tuned && !self.wants_to_close && !session.unsaved().is_empty();
        !self.is_asking
    }

    pub fn ask_before_closing(&mut self, ui: &egui::Ui, session: &mut Session, notices: &mut Vec<Notice>) {
        if !self.is_asking {
            return;
        }
        let (lines, style) = (session.unsaved_settings(), ui.style().clone());
        let frame = egui::Frame::popup(&style).fill(super::BACKDROP).inner_margin(18);
        let modal = egui::Modal::new(egui::Id::unique("unsaved")).frame(frame).show(ui.ctx(), |ui| {
            ui.set_style(style);
            ui.set_width(400.0);
            ui.heading("Save your tuning?");
            ui.add_space(6.0);
            egui::ScrollArea::vertical().max_height(200.0).show(ui, |ui| {
                lines
                    .iter()
                    .for_each(|line| drop(ui.label(egui::RichText::new(printable(line)).color(GOLD).monospace())));
            });
            self.refusal.iter().for_each(|refusal| drop(ui.colored_label(RED, refusal)));
            ui.add_space(8.0);
            ui.horizontal(|ui| {
                if ui.button("Save and quit").clicked() {
                    self.wants_to_close = self.save(session, notices);
                }
                if ui.button("Quit without saving").clicked() {
                    notices.extend(lines.iter().map(|line| Notice::Remark(format!("not saved: {line}"))));
                    self.wants_to_close = true;
                }
                ui.button("Cancel").clicked()
            })
        });
        self.is_asking = !(modal.inner.inner || modal.should_close() || self.wants_to_close);
    }
}
