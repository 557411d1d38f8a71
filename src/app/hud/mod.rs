//! What is drawn over the game: all that its scripts show, and what Plumb itself has to say.

mod bidi;
mod block;
mod controls;
mod files;
mod licences;
mod menu;
mod notes;
mod screen;
mod style;

pub use controls::controls;
pub use licences::licences;
pub use menu::{Pointed, Row};
pub use notes::{Toast, errors, legend};
pub use screen::{Drawn, Sight, own_menu, screen};
pub use style::set_style;

use egui::{Pos2, Rect};

/// Where the game itself was clicked in this frame, rather than anything of egui's.
pub fn click_on_game(egui: &egui::Context, screen: Rect) -> Option<Pos2> {
    let point =
        egui.input(|input| if input.pointer.primary_clicked() { input.pointer.interact_pos() } else { None })?;
    let is_covered = egui.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background);
    (screen.contains(point) && !is_covered && !egui.egui_is_using_pointer()).then_some(point)
}
