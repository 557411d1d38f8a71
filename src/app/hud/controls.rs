//! The list of controls.

use super::style::*;
use crate::diagnostic::printable;
use crate::level::Bindings;
use egui::{Align, Align2, RichText, vec2};

const TOOLS: &[(&str, &str)] = &[
    ("Click, Esc", "Capture and free the mouse"),
    ("F1", "These controls"),
    ("Tab", "Editor; right-click for its keys"),
    ("P", "Pause, or play from here"),
    ("Shift+P", "Repeat the recorded input"),
    ("Comma, period", "Step; with Shift, by marks"),
    ("Ctrl+S, Z, Y", "Save edits, undo, redo"),
    ("F2", "Console"),
    ("F3", "Gravity overlays"),
    ("F4", "Free camera"),
    ("F5", "Restart"),
    ("F6", "Slow motion"),
    ("F7", "Stats"),
    ("F8", "Save a recording"),
    ("F9", "Save the run as a test"),
    ("F10", "Explore from here"),
    ("F11", "Fullscreen"),
];

const WITHOUT_TOOLS: &[(&str, &str)] =
    &[("Esc", "Settings, and quitting"), ("F1", "These controls"), ("F11", "Fullscreen")];

/// The level's bindings beside the tools' keys.
pub fn controls(egui: &egui::Context, bindings: &Bindings, has_tools: bool) {
    let keys = |actions: [&str; 4]| {
        let first = |action| bindings.buttons(action).iter().find(|it| !it.starts_with("Pad")).map(String::as_str);
        actions.into_iter().filter_map(first).collect::<Vec<_>>().join(" ")
    };
    let mut rows = vec![
        (keys(["move_forward", "move_left", "move_back", "move_right"]) + ", left stick", "Move".to_owned()),
        (format!("Mouse, {}, right stick", keys(["look_up", "look_left", "look_down", "look_right"])), "Look".into()),
    ];
    for (action, buttons) in bindings.actions() {
        let mut name = printable(action).replace('_', " ");
        name.get_mut(..1).map(str::make_ascii_uppercase);
        rows.push((if buttons.is_empty() { "(no key)".into() } else { buttons.join(", ") }, name));
    }
    let (heading, tools) = if has_tools { ("Tools", TOOLS) } else { ("Also", WITHOUT_TOOLS) };
    let tools = tools.iter().map(|(keys, what)| (keys.to_string(), what.to_string())).collect();
    let area =
        egui::Area::new(egui::Id::unique("controls")).order(egui::Order::Foreground).interactable(false).fade_in(false);
    // It shrinks to fit a small window.
    let scale = (egui.content_rect().size() / if has_tools { vec2(860.0, 520.0) } else { vec2(860.0, 600.0) })
        .min_elem()
        .clamp(0.4, if has_tools { 1.0 } else { 4.0 });
    area.anchor(Align2::CENTER_CENTER, [0.0; 2]).show(egui, |ui| {
        card().inner_margin(20.0 * scale).show(ui, |ui| {
            ui.spacing_mut().interact_size *= scale;
            ui.with_layout(egui::Layout::left_to_right(Align::Min), |ui| {
                for (title, rows) in [("Playing", rows), (heading, tools)] {
                    egui::Grid::new(title).spacing(vec2(18.0, 7.0) * scale).show(ui, |ui| {
                        ui.label(RichText::new(title).color(TEXT).size(20.0 * scale));
                        ui.end_row();
                        for (keys, what) in rows {
                            ui.label(RichText::new(what).color(TEXT).size(15.0 * scale));
                            ui.label(RichText::new(keys).color(GOLD).size(15.0 * scale));
                            ui.end_row();
                        }
                    });
                    ui.add_space(16.0 * scale);
                }
            });
        });
    });
}
