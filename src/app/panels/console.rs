//! Prints, events and errors as they happen, and a line of Lua to run.

use super::questions::{Ask, ask};
use super::{BLUE, FAINT, GOLD, GREEN, RED, TEXT};
use crate::diagnostic::{Diagnostic, printable};
use crate::id::EntityId;
use crate::project::{Notice, Session};
use crate::runtime::{Entry, Runtime};
use crate::world::EventKind;
use egui::{Color32, Key, RichText, Ui};
use std::collections::VecDeque;

const MOST_LINES: usize = 2000;
const LONGEST_LINE: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Print,
    Event,
    Error,
    /// What was typed, and remarks. These always show.
    Talk,
}

#[derive(Default)]
pub struct Console {
    pub is_open: bool,
    wants_focus: bool,
    hidden: Vec<Sort>,
    lines: VecDeque<(u64, Sort, Color32, String)>,
    typing: String,
    typed: Vec<String>,
    /// How far back in `typed` the Up key has gone.
    recalled: usize,
}

impl Console {
    pub fn toggle(&mut self) {
        self.is_open ^= true;
        self.wants_focus = self.is_open;
    }

    fn add(&mut self, frame: u64, sort: Sort, color: Color32, text: &str) {
        for line in text.lines().take(100) {
            self.lines.push_back((frame, sort, color, printable(line).chars().take(LONGEST_LINE).collect()));
        }
        self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
    }

    fn add_diagnostic(&mut self, frame: u64, sort: Sort, it: &Diagnostic) {
        let span = it.span.as_ref().filter(|span| !span.source.path.starts_with('['));
        let place = span.map_or(String::new(), |span| format!("{}:{}: ", span.source.path, span.line()));
        self.add(frame, sort, if it.is_error { RED } else { GOLD }, &format!("{place}{}", it.message));
        self.add(frame, sort, FAINT, &it.hint);
    }

    pub fn hear(&mut self, session: &Session, notice: &Notice) {
        let frame = session.runtime.as_ref().map_or(0, Runtime::frame);
        match notice {
            Notice::Print(text) => self.add(frame, Sort::Print, TEXT, text),
            Notice::Diagnostic(it) => self.add_diagnostic(frame, Sort::Error, it),
            Notice::Reloaded(text) | Notice::Remark(text) => self.add(frame, Sort::Talk, FAINT, text),
        }
    }

    /// Those of the player and of what is selected. Everyone's would bury them.
    pub fn note_events(&mut self, runtime: &Runtime, selected: EntityId) {
        let world = runtime.world();
        let is_watched = |id| id == selected || Some(id) == world.player();
        for event in runtime.events.iter().filter(|it| it.kind != EventKind::Touching && is_watched(it.target)) {
            self.add(runtime.frame(), Sort::Event, GREEN, &event.describe(&world));
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, session: &mut Session) {
        egui::Panel::bottom("prompt").frame(egui::Frame::new()).show_separator_line(false).show(ui, |ui| {
            ui.add_space(4.0);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
                if ui.button("Clear").clicked() {
                    self.lines.clear();
                }
                for (sort, name) in [(Sort::Error, "errors"), (Sort::Event, "events"), (Sort::Print, "prints")] {
                    let mut is_shown = !self.hidden.contains(&sort);
                    ui.toggle_value(&mut is_shown, name);
                    self.hidden.retain(|hidden| *hidden != sort);
                    self.hidden.extend((!is_shown).then_some(sort));
                }
                if ui
                    .button("Past prints")
                    .on_hover_text("What the scripts, as they are now, would have printed so far")
                    .clicked()
                {
                    ask(ui, Ask::Prints);
                }
                let expression = Some(&self.typing).filter(|text| !text.trim().is_empty()).or(self.typed.last());
                let hint = "Work this expression out over the whole past. An entity's name stands for it";
                let watch = ui.add_enabled(expression.is_some(), egui::Button::new("Watch"));
                if let Some(text) = expression
                    && watch.on_hover_text(hint).clicked()
                {
                    ask(ui, Ask::Watch(text.trim().into()));
                }
                self.prompt(ui, session);
            });
        });
        let shown: Vec<_> = self.lines.iter().filter(|(_, sort, ..)| !self.hidden.contains(sort)).collect();
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = ui.text_style_height(&egui::TextStyle::Monospace);
        let list = egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true);
        list.show_rows(ui, ui.spacing().interact_size.y, shown.len(), |ui, rows| {
            for (frame, _, color, text) in &shown[rows] {
                ui.horizontal(|ui| {
                    ui.label(RichText::new(format!("{frame:>6}")).monospace().color(FAINT));
                    ui.add(egui::Label::new(RichText::new(text).monospace().color(*color)).truncate().selectable(true));
                });
            }
        });
    }

    fn prompt(&mut self, ui: &mut Ui, session: &mut Session) {
        let field = egui::TextEdit::singleline(&mut self.typing).font(egui::TextStyle::Monospace);
        let field = field.hint_text("Lua, such as level.player.velocity").desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Lua");
        let pressed = |key| ui.input(|input| input.key_pressed(key));
        if field.has_focus() && (pressed(Key::ArrowUp) || pressed(Key::ArrowDown)) {
            let step = if pressed(Key::ArrowUp) { 1 } else { -1 };
            self.recalled = self.recalled.saturating_add_signed(step).min(self.typed.len());
            self.typing = self.typed.get(self.typed.len() - self.recalled).cloned().unwrap_or_default();
        }
        if field.lost_focus() && pressed(Key::Enter) && !self.typing.trim().is_empty() {
            let (line, frame) = (std::mem::take(&mut self.typing), session.runtime.as_ref().map_or(0, Runtime::frame));
            self.add(frame, Sort::Talk, BLUE, &format!("> {line}"));
            match session.submit(Entry::Console(line.clone())) {
                Ok(reply) => self.add(frame, Sort::Talk, TEXT, &reply.text),
                Err(errors) => {
                    for error in errors.iter() {
                        self.add_diagnostic(frame, Sort::Talk, error);
                    }
                }
            }
            self.typed.push(line);
            (self.recalled, self.wants_focus) = (0, true);
        }
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
    }
}
