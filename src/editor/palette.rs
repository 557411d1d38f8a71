//! A list to search, of what can be added to a level or of the levels to open.

use super::adding::Spot;
use super::catalog::Item;
use super::prompt::typed_ahead;
use super::theme::{FAINT, TEXT};
use crate::diagnostic::printable;
use crate::level::Level;
use egui::{Button, Key, Pos2, RichText, Ui};
use std::sync::{Arc, Weak};

const ROWS: usize = 12;

pub struct Palette {
    pub spot: Spot,
    /// The level in which `spot` was found.
    pub level: Weak<Level>,
    at: Pos2,
    title: &'static str,
    items: Vec<Item>,
    search: String,
    /// Its place among those that match.
    highlighted: usize,
    is_new: bool,
}

impl Palette {
    pub fn new(level: &Arc<Level>, title: &'static str, items: Vec<Item>, spot: Spot, at: Pos2) -> Self {
        Self {
            spot,
            level: Arc::downgrade(level),
            at,
            title,
            items,
            search: String::new(),
            highlighted: 0,
            is_new: true,
        }
    }

    /// `Some` once it has closed, with what was chosen.
    pub fn ui(&mut self, ui: &Ui, frame: egui::Frame) -> Option<Option<Item>> {
        let area = egui::Area::new(egui::Id::unique("palette"))
            .order(egui::Order::Foreground)
            .fixed_pos(self.at)
            .fade_in(false);
        let style = ui.style().clone();
        let shown = area.show(ui.ctx(), |ui| {
            ui.set_style(style);
            frame.show(ui, |ui| self.list(ui)).inner
        });
        let is_dismissed = ui.input(|input| {
            let is_outside = input.pointer.interact_pos().is_some_and(|at| !shown.response.rect.contains(at));
            input.key_pressed(Key::Escape) || (input.pointer.any_pressed() && is_outside)
        });
        shown.inner.map(Some).or(is_dismissed.then_some(None))
    }

    fn list(&mut self, ui: &mut Ui) -> Option<Item> {
        ui.set_width(250.0);
        let pressed = |ui: &Ui, key| ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
        let (step, is_entered) = (
            isize::from(pressed(ui, Key::ArrowDown)) - isize::from(pressed(ui, Key::ArrowUp)),
            pressed(ui, Key::Enter),
        );
        if self.is_new {
            self.search += &typed_ahead(ui);
        }
        let search =
            ui.add(egui::TextEdit::singleline(&mut self.search).hint_text(self.title).desired_width(f32::INFINITY));
        let search = search.accessible_name("Find what to add");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            search.request_focus();
        }
        let wanted = self.search.trim().to_lowercase();
        let mut found: Vec<&Item> = self
            .items
            .iter()
            .filter(|it| format!("{} {}", it.name.to_lowercase(), it.sort).contains(&wanted))
            .collect();
        found.sort_by_key(|it| (it.name.to_lowercase() != wanted, !it.name.to_lowercase().starts_with(&wanted)));
        self.highlighted = if search.changed() {
            0
        } else {
            self.highlighted.saturating_add_signed(step).min(found.len().saturating_sub(1))
        };
        let mut chosen = found.get(self.highlighted).copied().filter(|_| is_entered);
        let row = ui.spacing().interact_size.y;
        let height = (row + ui.spacing().item_spacing.y) * found.len().clamp(1, ROWS) as f32;
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false).show(ui, |ui| {
            for (place, item) in found.iter().enumerate() {
                let button = Button::selectable(place == self.highlighted, printable(&item.name));
                let mut button = ui.add_sized(
                    [ui.available_width(), row],
                    button
                        .right_text(RichText::new(printable(&item.sort)).color(if place == self.highlighted {
                            TEXT
                        } else {
                            FAINT
                        }))
                        .truncate(),
                );
                if place == self.highlighted && step != 0 {
                    button.scroll_to_me(None);
                }
                if !item.about.is_empty() {
                    button = button.on_hover_text(printable(&item.about));
                }
                if button.accessible_name(format!("{} {}", item.name, item.sort)).clicked() {
                    chosen = Some(item);
                }
            }
            if found.is_empty() {
                ui.colored_label(FAINT, "Nothing has that name.");
            }
        });
        chosen.cloned()
    }
}
