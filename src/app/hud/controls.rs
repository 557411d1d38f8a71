//! The list of controls.

use super::style::*;
use crate::app::input::Controls;
use crate::diagnostic::printable;
use egui::{Align, Align2, RichText, vec2};

const TOOLS: &[(&str, &str)] = &[
    ("Click, Esc", "Capture and free the mouse"),
    ("F1", "These controls"),
    ("Tab", "Editor; right-click for its keys"),
    ("{pause}", "Pause, or play from here"),
    ("Shift+{pause}", "Repeat the recorded input"),
    ("{steps}", "Step; with Shift, by marks"),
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

/// Each action that has a button, with its keys and its pad's buttons.
fn rows(Controls { bindings, labels, .. }: &Controls) -> Vec<Vec<String>> {
    let buttons = |action: &str, is_pad: bool| -> Vec<String> {
        let own = bindings.buttons(action).iter().filter(|button| button.starts_with("Pad") == is_pad);
        own.map(|button| labels.of(button)).collect()
    };
    let keys = |actions: [&str; 4]| {
        let first_keys: Vec<_> =
            actions.iter().filter_map(|action| buttons(action, false).into_iter().next()).collect();
        first_keys.join(" ")
    };
    let looking = format!("Mouse, {}", keys(["look_up", "look_left", "look_down", "look_right"]));
    let mut rows = vec![
        vec!["Move".into(), keys(["move_forward", "move_left", "move_back", "move_right"]), "Left stick".into()],
        vec!["Look".into(), looking.trim_end_matches([',', ' ']).into(), "Right stick".into()],
    ];
    for (action, _) in bindings.actions().iter().filter(|(_, buttons)| !buttons.is_empty()) {
        let mut name = printable(action).replace('_', " ");
        name.get_mut(..1).map(str::make_ascii_uppercase);
        rows.push(vec![name, buttons(action, false).join(", "), buttons(action, true).join(", ")]);
    }
    rows
}

/// The level's bindings beside the tools' keys.
pub fn controls(egui: &egui::Context, controls: &Controls, has_tools: bool) {
    let (heading, tools) = if has_tools { ("Tools", TOOLS) } else { ("Also", WITHOUT_TOOLS) };
    // These go by their places, as a level's keys do.
    let [pause, back, forward] = ["P", "Comma", "Period"].map(|key| controls.labels.of(key));
    let spell = |keys: &str| keys.replace("{pause}", &pause).replace("{steps}", &format!("{back}  and  {forward}"));
    let tools = tools.iter().map(|(keys, what)| vec![what.to_string(), spell(keys)]).collect();
    let tables = [(vec!["Playing", "Keyboard and mouse", "Gamepad"], rows(controls)), (vec![heading], tools)];
    let area =
        egui::Area::new(egui::Id::unique("controls")).order(egui::Order::Foreground).interactable(false).fade_in(false);
    // It shrinks to fit a small window.
    let scale = (egui.content_rect().size() / if has_tools { vec2(900.0, 520.0) } else { vec2(860.0, 600.0) })
        .min_elem()
        .clamp(0.4, if has_tools { 1.0 } else { 4.0 });
    area.anchor(Align2::CENTER_CENTER, [0.0; 2]).show(egui, |ui| {
        card().inner_margin(20.0 * scale).show(ui, |ui| {
            ui.spacing_mut().interact_size *= scale;
            ui.with_layout(egui::Layout::left_to_right(Align::Min), |ui| {
                for (titles, rows) in tables {
                    egui::Grid::new(titles[0]).spacing(vec2(18.0, 7.0) * scale).show(ui, |ui| {
                        ui.label(RichText::new(titles[0]).color(TEXT).size(20.0 * scale));
                        for title in &titles[1..] {
                            ui.label(RichText::new(*title).color(FAINT).size(13.0 * scale));
                        }
                        ui.end_row();
                        for row in rows {
                            for (text, color) in row.into_iter().zip([TEXT, GOLD, GOLD]) {
                                ui.label(RichText::new(text).color(color).size(15.0 * scale));
                            }
                            ui.end_row();
                        }
                    });
                    ui.add_space(16.0 * scale);
                }
            });
        });
    });
}
