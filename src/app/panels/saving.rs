//! Undo and Save, and the questions about unsaved edits: before closing, and after a crash.

use super::{BACKDROP, FAINT, GOLD, RED};
use crate::diagnostic::printable;
use crate::editor::EditContext;
use crate::project::{Notice, Session};
use egui::{Button, RichText, Ui};

/// No more than this many unsaved edits are listed.
const MOST_LISTED: usize = 200;

#[derive(Default)]
pub struct Saving {
    pub is_asking: bool,
    /// The designer has answered, and the window is to close.
    pub wants_to_close: bool,
    frames_until_save: Option<u8>,
    /// A line for each unsaved edit, and the session's count of edits when they were found.
    unsaved: (Vec<String>, u64),
}

impl Saving {
    /// Finding them costs by the size of the level, so it waits for a drag to end.
    fn unsaved(&mut self, session: &mut Session) -> &[String] {
        let is_stale = self.unsaved.1 != session.edit_count() || self.unsaved.0.is_empty() == session.has_unsaved();
        if is_stale && !session.is_editing() {
            self.unsaved = (session.unsaved(), session.edit_count());
        }
        &self.unsaved.0
    }

    /// A text box takes two frames to give up its value.
    pub fn save_soon(&mut self) {
        self.frames_until_save = Some(2);
    }

    pub fn save_if_due(&mut self, context: &mut EditContext, notices: &mut Vec<Notice>) {
        if self.frames_until_save == Some(0) {
            save(context, notices);
        }
        self.frames_until_save = self.frames_until_save.and_then(|frames| frames.checked_sub(1));
    }

    /// Returns whether Undo or Redo was clicked: `true` for Undo.
    pub fn bar(&mut self, ui: &mut Ui, context: &mut EditContext) -> Option<bool> {
        ui.add_space(6.0);
        if let Some(refusal) = context.refusal.text() {
            ui.colored_label(RED, refusal);
        }
        let mut clicked = None;
        ui.horizontal(|ui| {
            for (name, what, key) in
                [("Undo", context.session.next_undo(), "Z"), ("Redo", context.session.next_redo(), "Y")]
            {
                let button = ui.add_enabled(what.is_some(), Button::new(name));
                if button.on_hover_text(format!("{} (Ctrl+{key})", printable(what.unwrap_or("")))).clicked() {
                    clicked = Some(name == "Undo");
                }
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let save = ui.add_enabled(context.session.has_unsaved(), Button::new("Save"));
                if save.on_hover_text("Write the edits into the level's files (Ctrl+S)").clicked() {
                    self.save_soon();
                }
                let kept =
                    context.session.document.rescue.file().map(|file| format!("Kept meanwhile in {}", file.display()));
                let unsaved = self.unsaved(context.session);
                if !unsaved.is_empty() {
                    ui.colored_label(GOLD, format!("{} unsaved", unsaved.len())).on_hover_ui(|ui| {
                        list(ui, unsaved);
                        if let Some(kept) = kept {
                            ui.colored_label(FAINT, printable(&kept));
                        }
                    });
                }
            });
        });
        clicked
    }

    pub fn may_close(&mut self, session: &mut Session) -> bool {
        session.finish_edit();
        self.is_asking = !self.wants_to_close && session.document.has_unsaved_work();
        !self.is_asking
    }

    pub fn ask_before_closing(&mut self, ui: &Ui, context: &mut EditContext, notices: &mut Vec<Notice>) {
        if !self.is_asking {
            return;
        }
        let lines = self.unsaved(context.session).to_vec();
        let answers = ["Save and quit", "Quit without saving", "Cancel"];
        match ask(ui, "Save your edits?", context.refusal.text(), answers, |ui| list(ui, &lines)) {
            Some(0) => self.wants_to_close = save(context, notices),
            Some(1) => {
                notices.extend(lines.iter().map(|line| Notice::Remark(format!("not saved: {line}"))));
                context.session.document.rescue.discard();
                self.wants_to_close = true;
            }
            Some(_) => self.is_asking = false,
            None => {}
        }
        self.is_asking &= !self.wants_to_close;
    }
}

/// Offers what an earlier run left unsaved.
pub fn offer_leftover(ui: &Ui, context: &mut EditContext) {
    let Some((files, kept)) = context.session.leftover() else { return };
    let body = |ui: &mut Ui| {
        ui.label("Plumb ended with edits to these files that were not saved:");
        list(ui, &files);
        ui.colored_label(FAINT, printable(&format!("They are kept in {}", kept.display())));
    };
    match ask(ui, "Restore your edits?", context.refusal.text(), ["Restore", "Discard", "Not now"], body) {
        Some(0) => {
            let restored = context.session.restore_leftover();
            context.mind(restored);
        }
        Some(answer) => context.session.document.rescue.drop_leftover(answer == 1),
        None => {}
    }
}

fn save(context: &mut EditContext, notices: &mut Vec<Notice>) -> bool {
    let saved = context.session.save();
    notices.extend(context.session.poll());
    notices.push(match &saved {
        Ok(files) if files.is_empty() => Notice::Remark("there is nothing to save".into()),
        Ok(files) => Notice::Remark(format!("saved {}", files.join(", "))),
        Err(error) => Notice::Diagnostic(error.clone().warning()),
    });
    context.mind(saved).is_some()
}

fn list(ui: &mut Ui, lines: &[String]) {
    egui::ScrollArea::vertical().max_height(200.0).show(ui, |ui| {
        for line in lines.iter().take(MOST_LISTED) {
            ui.add(egui::Label::new(RichText::new(printable(line)).color(GOLD).monospace()).truncate());
        }
    });
}

/// Returns the answer's place. Enter gives the first, and Esc the last.
fn ask(
    ui: &Ui,
    question: &str,
    refusal: Option<&str>,
    answers: [&str; 3],
    body: impl FnOnce(&mut Ui),
) -> Option<usize> {
    let style = ui.style().clone();
    let frame = egui::Frame::popup(&style).fill(BACKDROP).inner_margin(18);
    let modal = egui::Modal::new(egui::Id::unique(question)).frame(frame).show(ui.ctx(), |ui| {
        ui.set_style(style);
        ui.set_width(400.0);
        ui.heading(question);
        ui.add_space(6.0);
        body(ui);
        if let Some(refusal) = refusal {
            ui.colored_label(RED, refusal);
        }
        ui.add_space(8.0);
        ui.horizontal(|ui| answers.map(|answer| ui.button(answer).clicked()))
            .inner
            .iter()
            .position(|is_clicked| *is_clicked)
    });
    let is_entered = ui.input(|input| input.key_pressed(egui::Key::Enter));
    modal.inner.or(is_entered.then_some(0)).or(modal.should_close().then_some(2))
}
