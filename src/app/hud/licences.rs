//! The licence notices that an exported game carries.

use super::style::{FAINT, TEXT, card};
use egui::{Align2, RichText, vec2};

/// `scroll` is in points, downward.
pub fn licences(egui: &egui::Context, lines: &[String], scroll: f32) {
    let room = egui.content_rect().size() * 0.85;
    let size = (room.x / 70.0).min(room.y / 30.0).round().max(6.0);
    let area = egui::Area::new(egui::Id::unique("licences")).order(egui::Order::Foreground).fade_in(false);
    area.anchor(Align2::CENTER_CENTER, [0.0; 2]).show(egui, |ui| {
        card().show(ui, |ui| {
            ui.set_min_size(room);
            ui.set_max_size(room);
            ui.label(RichText::new("Licences. Esc goes back").color(FAINT).size(size));
            let font = egui::FontId::monospace(size);
            let height = ui.fonts_mut(|fonts| fonts.row_height(&font));
            ui.spacing_mut().item_spacing.y = 0.0;
            egui::ScrollArea::both().auto_shrink(false).show_rows(ui, height, lines.len(), |ui, shown| {
                ui.scroll_with_delta(vec2(0.0, -scroll));
                for line in &lines[shown] {
                    ui.add(
                        egui::Label::new(RichText::new(line).font(font.clone()).color(TEXT)).extend().selectable(false),
                    );
                }
            });
        });
    });
}
