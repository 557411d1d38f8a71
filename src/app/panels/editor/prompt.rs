//! Asks for a name or an amount, beside the pointer.

use super::grip::Grip;
use egui::{Key, Pos2, Ui};

pub enum Purpose {
    Rename,
    MakePrefab,
    Amount(Box<Grip>),
}

pub struct Prompt {
    pub purpose: Purpose,
    pub text: String,
    question: String,
    at: Pos2,
    is_new: bool,
}

impl Prompt {
    pub fn new(purpose: Purpose, question: &str, text: String, at: Pos2) -> Self {
        Self { purpose, text, question: question.into(), at, is_new: true }
    }

    /// `Some` once it has closed, with whether the text was entered.
    pub fn ui(&mut self, ui: &Ui, frame: egui::Frame) -> Option<bool> {
        let area = egui::Area::new(egui::Id::unique("prompt")).order(egui::Order::Foreground).fade_in(false);
        let style = ui.style().clone();
        let body = |ui: &mut Ui| {
            ui.set_style(style);
            ui.label(&self.question);
            let mut field = egui::TextEdit::singleline(&mut self.text).desired_width(170.0).show(ui);
            let response = field.response.response.clone().accessible_name("Answer");
            if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
                response.request_focus();
                let all = [0, self.text.chars().count()].map(egui::text::CCursor::new);
                field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(all[0], all[1])));
                field.state.store(ui.ctx(), response.id);
            }
            response.lost_focus().then(|| ui.input(|input| input.key_pressed(Key::Enter)))
        };
        area.fixed_pos(self.at + egui::vec2(12.0, 12.0)).show(ui.ctx(), |ui| frame.show(ui, body).inner).inner
    }
}
