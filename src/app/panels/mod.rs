//! The designer's tools, over the running game. They change the world only through the session.

mod console;
mod edits;
mod fields;
mod inspector;
mod keep;
mod live;
mod plot;
mod pointing;
mod stats;
#[cfg(test)]
mod tests;
mod timeline;
mod trails;
mod widgets;

use super::clock::Clock;
use crate::geometry::Vec3;
use crate::project::{Notice, Session};
use crate::render::Scene;
use egui::{Color32, Key, Modifiers};

const BACKDROP: Color32 = Color32::from_rgb(20, 22, 38);
const WELL: Color32 = Color32::from_rgb(11, 12, 24);
const TEXT: Color32 = Color32::from_rgb(228, 232, 246);
const FAINT: Color32 = Color32::from_rgb(150, 158, 188);
/// Tuning, and what follows from it.
const GOLD: Color32 = Color32::from_rgb(255, 208, 96);
const BLUE: Color32 = Color32::from_rgb(120, 190, 255);
const GREEN: Color32 = Color32::from_rgb(120, 226, 150);
const RED: Color32 = Color32::from_rgb(255, 112, 104);

#[derive(Default)]
pub struct Panels {
    /// The inspector and the timeline.
    pub is_open: bool,
    pub edits: edits::Edits,
    /// What the designer should be told, until the game takes it.
    pub notices: Vec<Notice>,
    /// They were opened by a pause, and close when it ends.
    is_open_for_pause: bool,
    was_paused: bool,
    inspector: inspector::Inspector,
    console: console::Console,
    plot: plot::Plot,
    trails: trails::Trails,
    stats: stats::Stats,
    keeper: keep::Keeper,
}

impl Panels {
    /// Whether they need the pointer, so that the game must not hold it.
    pub fn want_mouse(&self) -> bool {
        self.is_open || self.console.is_open || self.edits.is_asking
    }

    /// Call once a frame, before any tick.
    pub fn update(&mut self, session: &mut Session, dt: f32) {
        self.keeper.poll(false, &mut self.notices);
        self.stats.update(session, dt);
    }

    /// Call after each tick that is new, as opposed to one from the history.
    pub fn note_tick(&mut self, session: &Session) {
        if let Some(runtime) = &session.runtime {
            let selected = self.inspector.subject(&runtime.world());
            self.console.note_events(runtime, selected);
            self.plot.note_tick(runtime, selected);
        }
    }

    pub fn hear(&mut self, session: &Session, notice: &Notice) {
        self.console.hear(session, notice);
    }

    /// Adds the trails, and the mark on what is selected.
    pub fn draw(&mut self, session: &mut Session, clock: &Clock, scene: &mut Scene) {
        let Some(runtime) = &session.runtime else { return };
        let selected = self.inspector.subject(&runtime.world());
        if self.is_open && self.inspector.selected.is_some() {
            pointing::outline(&runtime.world(), selected, scene);
        }
        let followed = runtime.world().player().unwrap_or(selected);
        self.trails.update(session, clock.is_paused.then_some(followed));
        self.trails.draw(scene);
    }

    /// Selects what a ray from the camera meets first.
    pub fn pick(&mut self, session: &Session, (from, direction): (Vec3, Vec3)) {
        let picked = session.runtime.as_ref().and_then(|runtime| pointing::pick(&runtime.world(), from, direction));
        self.inspector.selected = picked.or(self.inspector.selected);
    }

    /// Whether the window may close now. If not, the designer is asked about their tuning.
    pub fn may_close(&mut self, session: &mut Session) -> bool {
        session.finish_recording();
        self.keeper.poll(true, &mut self.notices);
        self.edits.may_close(session)
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, session: &mut Session, clock: &mut Clock) {
        if session.runtime.is_none() {
            return;
        }
        if !ui.ctx().text_edit_focused() {
            self.hotkeys(ui.ctx(), session, clock);
        }
        self.typing_hotkeys(ui.ctx(), session, clock);
        self.follow_pause(clock);
        let frame = egui::Frame::new().fill(BACKDROP).inner_margin(egui::Margin::symmetric(10, 8));
        let outer = ui.style().clone();
        widgets::set_style(ui.style_mut());
        if self.is_open || clock.is_unusual(session) {
            egui::Panel::bottom("timeline")
                .frame(frame)
                .resizable(false)
                .show(ui, |ui| self.timeline(ui, session, clock));
        }
        if self.is_open {
            let panel = egui::Panel::right("inspector").frame(frame).default_size(350.0).size_range(330.0..=700.0);
            panel.show(ui, |ui| self.inspector(ui, session));
        }
        if self.console.is_open {
            let panel = egui::Panel::bottom("console").frame(frame).resizable(true).default_size(170.0).min_size(90.0);
            panel.show(ui, |ui| self.console.ui(ui, session));
        }
        self.stats.ui(ui, session, frame);
        self.edits.finish_gesture(ui.ctx(), &mut self.notices);
        self.edits.ask_before_closing(ui, session, &mut self.notices);
        ui.set_style(outer);
    }

    fn follow_pause(&mut self, clock: &Clock) {
        match (std::mem::replace(&mut self.was_paused, clock.is_paused), clock.is_paused) {
            (false, true) => (self.is_open_for_pause, self.is_open) = (!self.is_open, true),
            (true, false) if self.is_open_for_pause && clock.is_by_hand => self.is_open = false,
            _ => {}
        }
    }

    fn hotkeys(&mut self, egui: &egui::Context, session: &mut Session, clock: &mut Clock) {
        // By place and not by letter, since Shift changes the letter on most layouts.
        let presses = egui.input(|input| {
            let press = |event: &egui::Event| match *event {
                egui::Event::Key { key, physical_key, pressed: true, repeat, modifiers } => {
                    Some((physical_key.unwrap_or(key), repeat, modifiers))
                }
                _ => None,
            };
            input.events.iter().filter_map(press).collect::<Vec<_>>()
        });
        for (key, is_repeat, modifiers) in presses {
            match (key, modifiers.shift) {
                (Key::Comma, false) => clock.step(session, -1),
                (Key::Period, false) => clock.step(session, 1),
                (Key::Comma, true) => clock.go_to_mark(session, false),
                (Key::Period, true) => clock.go_to_mark(session, true),
                _ if is_repeat => {}
                (Key::P, true) if session.is_in_past() => clock.repeat_input(session),
                (Key::P, _) => clock.toggle_pause(session),
                (Key::Tab, _) if !modifiers.alt && !modifiers.command => {
                    (self.is_open, self.is_open_for_pause) = (!self.is_open, false);
                    // Or else egui would give a button the keyboard, and the next jump would press it.
                    egui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
                }
                _ => {}
            }
        }
        let pressed = |modifiers, key| egui.input_mut(|input| input.consume_key(modifiers, key));
        if pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || pressed(Modifiers::COMMAND, Key::Y) {
            self.edits.redo(session);
        } else if pressed(Modifiers::COMMAND, Key::Z) {
            self.edits.undo(session);
        }
    }

    /// The keys that work in a text box too.
    fn typing_hotkeys(&mut self, egui: &egui::Context, session: &mut Session, clock: &mut Clock) {
        let pressed = |modifiers, key| egui.input_mut(|input| input.consume_key(modifiers, key));
        if pressed(Modifiers::NONE, Key::F2) {
            self.console.toggle();
        }
        if pressed(Modifiers::NONE, Key::F6) {
            clock.next_speed();
        }
        self.stats.is_open ^= pressed(Modifiers::NONE, Key::F7);
        if pressed(Modifiers::NONE, Key::F8) {
            keep::save_recording(session, &mut self.notices);
        }
        if pressed(Modifiers::NONE, Key::F9) {
            self.keeper.save_test(session, &mut self.notices);
        }
        if pressed(Modifiers::COMMAND, Key::S) {
            // What is still being typed is meant to be saved too, so it is entered first.
            egui.memory_mut(egui::Memory::stop_text_input);
            self.edits.save_soon();
        }
        if pressed(Modifiers::COMMAND, Key::F) {
            (self.is_open, self.inspector.wants_search) = (true, true);
        }
        self.edits.save_if_due(session, &mut self.notices);
    }
}
