//! Asks for a name or an amount, beside the pointer.

use super::grip::Grip;
use egui::{Key, Pos2, Ui};

pub enum Purpose {
    Rename,
    MakePrefab,
    NewLevel,
    SaveAs,
    Amount(Box<Grip>),
}

pub struct Prompt {
    pub purpose: Purpose,
    pub text: String,
    question: String,
    at: Pos2,
    is_new: bool,
    /// The text is still the one that was offered, which typing replaces.
    is_offer: bool,
}

/// A new text box takes two frames to get the keyboard. This is what was typed meanwhile.
pub fn typed_ahead(ui: &Ui) -> String {
    let text = |event: &egui::Event| if let egui::Event::Text(text) = event { Some(text.clone()) } else { None };
    ui.input(|input| input.events.iter().filter_map(text).collect())
}

impl Prompt {
    pub fn new(purpose: Purpose, question: &str, text: String, at: Pos2) -> Self {
        Self { purpose, text, question: question.into(), at, is_new: true, is_offer: true }
    }

    /// `Some` once it has closed, with whether the text was entered.
    pub fn ui(&mut self, ui: &Ui, frame: egui::Frame) -> Option<bool> {
        let area = egui::Area::new(egui::Id::unique("prompt")).order(egui::Order::Foreground).fade_in(false);
        let style = ui.style().clone();
        let typed = if self.is_new { typed_ahead(ui) } else { String::new() };
        if !typed.is_empty() && std::mem::take(&mut self.is_offer) {
            self.text.clear();
        }
        self.text += &typed;
        let body = |ui: &mut Ui| {
            ui.set_style(style);
            ui.label(&self.question);
            let mut field = egui::TextEdit::singleline(&mut self.text).desired_width(170.0).show(ui);
            let response = field.response.response.clone().accessible_name("Answer");
            if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
                response.request_focus();
                let end = self.text.chars().count();
                let all = [if self.is_offer { 0 } else { end }, end].map(egui::text::CCursor::new);
                field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(all[0], all[1])));
                field.state.store(ui.ctx(), response.id);
            }
            let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
            (is_entered || response.lost_focus()).then_some(is_entered)
        };
        area.fixed_pos(self.at + egui::vec2(12.0, 12.0)).show(ui.ctx(), |ui| frame.show(ui, body).inner).inner
    }
}
