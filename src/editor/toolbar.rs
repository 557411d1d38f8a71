//! The bar over the view: which handles show, in which frame, and how they snap.

use super::actions::{Action, EDIT, FILE, SHOW, VIEW};
use super::grip::Snap;
use super::keys::Keys;
use super::lens::FLAT_FOV;
use crate::view::camera::Free;
use egui::{DragValue, Key, Modifiers, Ui};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Place,
    Move,
    Turn,
    Size,
}

/// Whose axes the arrows and rings have.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Axes {
    World,
    #[default]
    Own,
    Gravity,
}

const TOOLS: [(Tool, &str, Key, &str); 4] = [
    (Tool::Place, "Place", Key::Q, "Drag things over the ground"),
    (Tool::Move, "Move", Key::W, "Arrows"),
    (Tool::Turn, "Turn", Key::E, "Rings"),
    (Tool::Size, "Size", Key::R, "Handles on shapes and fields"),
];
const AXES: [(Axes, &str); 3] =
    [(Axes::Own, "Own axes"), (Axes::World, "World axes"), (Axes::Gravity, "Gravity's axes")];

#[derive(Default)]
pub struct Toolbar {
    pub tool: Tool,
    pub axes: Axes,
    pub snap: Snap,
    /// Until it is chosen, the grid shows with Snap and in a flat view.
    pub shows_grid: Option<bool>,
    /// Until it is chosen, the outline shows if the window is wide enough.
    pub shows_outline: Option<bool>,
}

impl Toolbar {
    fn axes_place(&self) -> usize {
        AXES.iter().position(|(axes, _)| *axes == self.axes).unwrap_or(0)
    }

    fn next_axes(&mut self) {
        self.axes = AXES[(self.axes_place() + 1) % AXES.len()].0;
    }

    pub fn shows_outline(&self, ui: &Ui) -> bool {
        self.shows_outline.unwrap_or(ui.ctx().content_rect().width() >= 1200.0)
    }

    pub fn shows_grid(&self, is_flat: bool) -> bool {
        self.shows_grid.unwrap_or(self.snap.is_on || is_flat)
    }

    pub fn hotkeys(&mut self, keys: &Keys) {
        if let Some((tool, ..)) = TOOLS.iter().find(|(_, _, key, _)| keys.is_pressed(Modifiers::NONE, *key)) {
            self.tool = *tool;
        }
        if keys.is_pressed(Modifiers::NONE, Key::X) {
            self.next_axes();
        }
    }

    /// `free_camera` is there while the view is not the game's, and is emptied to go back to that.
    pub fn ui(&mut self, ui: &mut Ui, has_selection: bool, free_camera: &mut Option<Free>) -> Option<Action> {
        let (mut action, is_flat) = (None, free_camera.as_ref().is_some_and(|free| free.camera.fov == FLAT_FOV));
        ui.horizontal_wrapped(|ui| {
            ui.menu_button("File", |ui| action = Action::menu(ui, &[FILE], has_selection));
            if ui.button("Add…").on_hover_text("In the middle of the view. Ctrl+A adds at the pointer").clicked() {
                action = Some(Action::Add);
            }
            ui.menu_button("Edit", |ui| action = Action::menu(ui, &[EDIT], has_selection));
            ui.menu_button("View", |ui| {
                action = Action::menu(ui, &[SHOW, VIEW], has_selection);
                let mut shows_outline = self.shows_outline(ui);
                if ui.checkbox(&mut shows_outline, "Outline").changed() {
                    self.shows_outline = Some(shows_outline);
                }
                let mut shows_grid = self.shows_grid(is_flat);
                if ui.checkbox(&mut shows_grid, "Grid").changed() {
                    self.shows_grid = Some(shows_grid);
                }
            });
            ui.separator();
            for (tool, name, key, what) in TOOLS {
                ui.selectable_value(&mut self.tool, tool, name).on_hover_text(format!("{what} ({})", key.name()));
            }
            ui.separator();
            if ui.button(AXES[self.axes_place()].1).on_hover_text("The frame of the arrows and rings (X)").clicked() {
                self.next_axes();
            }
            ui.toggle_value(&mut self.snap.is_on, "Snap").on_hover_text("Holding Ctrl in a drag does the opposite");
            if self.snap.is_on && self.tool == Tool::Turn {
                ui.add(DragValue::new(&mut self.snap.degrees).range(0.1..=180.0).speed(0.2).suffix("°"))
                    .accessible_name("Snap angle");
            } else if self.snap.is_on {
                ui.add(DragValue::new(&mut self.snap.metres).range(0.01..=100.0).speed(0.01).suffix(" m"))
                    .accessible_name("Snap length");
            }
            let give_back = ui.add_enabled(free_camera.is_some(), egui::Button::new("Game's view"));
            if give_back.on_hover_text("Give the camera back (F4)").clicked() {
                *free_camera = None;
            }
        });
        action
    }
}
