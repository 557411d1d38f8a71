//! Questions about the past: why a value changed, what an expression has been, and what would have been printed.

mod list;
mod question;
mod strip;

pub use question::Ask;
pub use strip::Scale;

use super::{FAINT, GOLD};
use crate::app::clock::Clock;
use crate::diagnostic::{Diagnostic, printable};
use crate::id::EntityId;
use crate::project::{Notice, Session};
use egui::{Button, Rect, RichText, Ui, pos2, vec2};
use question::Question;

/// Each has a strip under the timeline. One more takes the place of the oldest.
const MOST_QUESTIONS: usize = 5;

#[derive(Default)]
pub struct Questions {
    /// Oldest first.
    all: Vec<Question>,
    /// The one whose answer is listed.
    shown: usize,
}

fn mailbox() -> egui::Id {
    egui::Id::unique("question")
}

/// Any panel may ask. The question is taken up in the same frame or the next.
pub fn ask(ui: &Ui, ask: Ask) {
    ui.data_mut(|data| data.insert_temp(mailbox(), Some(ask)));
}

/// While the pointer is on a value's row, offers "Why?" at the end of its name's column.
pub fn offer_why(ui: &mut Ui, column: Rect, id: EntityId, path: &[&str]) {
    if ui.rect_contains_pointer(Rect::from_x_y_ranges(ui.clip_rect().x_range(), column.y_range())) {
        let place = Rect::from_min_max(pos2(column.right() - 50.0, column.top()), column.right_bottom());
        let button = ui
            .place(place, Button::new(RichText::new("Why?").color(GOLD)).small().wrap_mode(egui::TextWrapMode::Extend));
        if button.on_hover_text("List each change of this value, with its causes").clicked() {
            ask(ui, Ask::Why(id, path.iter().map(|step| step.to_string()).collect()));
        }
    } else {
        // The row's control must keep its id when the pointer leaves, or what is being typed in it is lost.
        ui.skip_ahead_auto_ids(1);
    }
}

impl Questions {
    pub fn is_open(&self) -> bool {
        !self.all.is_empty()
    }

    /// Call after each tick that is new.
    pub fn note_tick(&mut self, session: &Session) {
        for question in &mut self.all {
            question.note_tick(session);
        }
    }

    /// Takes up a new question, and what has been found for the others.
    pub fn update(&mut self, ui: &Ui, session: &mut Session, clock: &Clock, notices: &mut Vec<Notice>) {
        if let Some(ask) = ui.data_mut(|data| data.remove_temp::<Option<Ask>>(mailbox())).flatten() {
            match Question::new(session, ask) {
                Ok(question) => {
                    self.all.retain(|other| other.title != question.title);
                    self.all.drain(..self.all.len().saturating_sub(MOST_QUESTIONS - 1));
                    self.shown = self.all.len();
                    self.all.push(question);
                }
                Err(error) => notices.push(Notice::Diagnostic(error.warning())),
            }
        }
        let is_at_rest = clock.is_paused && !session.is_editing();
        for question in &mut self.all {
            question.update(session, is_at_rest);
        }
    }

    /// Draws each question along a stretch of the timeline. Returns the frame that was clicked.
    pub fn strips(&self, ui: &mut Ui, scale: Scale) -> Option<u64> {
        let mut clicked = None;
        for question in &self.all {
            clicked = strip::show(ui, question, scale, true).or(clicked);
        }
        clicked
    }

    /// The same along the whole history, thinly, for the question that is listed.
    pub fn overview(&self, ui: &mut Ui, scale: Scale) -> Option<u64> {
        strip::show(ui, self.all.get(self.shown)?, scale, false)
    }

    pub fn ui(&mut self, ui: &mut Ui, session: &mut Session, clock: &mut Clock, notices: &mut Vec<Notice>) {
        let mut closed = None;
        ui.horizontal_wrapped(|ui| {
            for (index, question) in self.all.iter().enumerate() {
                let title: String = printable(&question.title).chars().take(48).collect();
                ui.selectable_value(&mut self.shown, index, title);
                if ui.small_button("×").accessible_name(format!("Close {}", question.title)).clicked() {
                    closed = Some(index);
                }
            }
            let Some(question) = self.all.get(self.shown) else { return };
            if let Some(share) = question.progress() {
                ui.add_sized(vec2(90.0, 8.0), egui::ProgressBar::new(share).desired_height(6.0))
                    .accessible_name("Looking");
            } else if let Some(frame) = question.answered_up_to(session) {
                ui.colored_label(FAINT, format!("up to tick {frame}; pause to look further"));
            }
        });
        let now = session.runtime.as_ref().map_or(0, |runtime| runtime.frame());
        match self.all.get(self.shown).and_then(|question| list::show(ui, question, now)) {
            Some(list::Click::Frame(frame)) => clock.seek(session, frame),
            Some(list::Click::Place(place)) => {
                let source = session.level().map(|level| level.assets.source(&place.file));
                let opened = source.map(|source| crate::open_line::open_line(&source?.line_span(place.line)));
                notices
                    .extend(opened.and_then(Result::err).map(|it| Notice::Diagnostic(Diagnostic::from(it).warning())));
            }
            None => {}
        }
        if let Some(index) = closed {
            self.all.remove(index);
            self.shown = (self.shown - usize::from(self.shown > index)).min(self.all.len().saturating_sub(1));
        }
    }
}
