//! The designer's tools, over the running game. They change the world only through the session.

mod choosers;
mod console;
mod explorer;
mod fields;
mod inspector;
mod keep;
mod live;
mod margins;
mod overrides;
mod plot;
mod questions;
mod saving;
mod solver;
mod stats;
mod switch;
mod tasks;
#[cfg(test)]
mod tests;
mod timeline;
mod trails;

use super::clock::Clock;
use crate::editor::theme::*;
use crate::editor::widgets;
use crate::editor::{EditContext, Editor, Refusal, Selection, Surroundings};
use crate::level::Bindings;
use crate::project::arrange::Site;
use crate::project::{Notice, Session};
use crate::render::Scene;
use crate::view::View;
use egui::{Key, Modifiers};

#[derive(Default)]
pub struct Panels {
    /// The editor, the inspector and the timeline.
    pub is_open: bool,
    pub saving: saving::Saving,
    /// What the designer should be told, until the game takes it.
    pub notices: Vec<Notice>,
    /// They were opened by a pause, and close when it ends.
    is_open_for_pause: bool,
    was_paused: bool,
    /// Edits that an earlier run left unsaved are being offered.
    is_offering: bool,
    has_begun: bool,
    selection: Selection,
    refusal: Refusal,
    editor: Editor,
    explorer: explorer::Explorer,
    inspector: inspector::Inspector,
    console: console::Console,
    questions: questions::Questions,
    plot: plot::Plot,
    trails: trails::Trails,
    pub margins: margins::Margins,
    solver: solver::Solver,
    stats: stats::Stats,
    keeper: keep::Keeper,
}

impl Panels {
    /// Whether they need the pointer, so that the game must not hold it.
    pub fn want_mouse(&self) -> bool {
        self.is_open || self.console.is_open || self.saving.is_asking || self.is_offering
    }

    /// Call once a frame, before any tick.
    pub fn update(&mut self, session: &mut Session, dt: f32) {
        self.keeper.poll(false, &mut self.notices);
        self.stats.update(session, dt);
        let selected = session.runtime.as_ref().map(|runtime| self.subject(&runtime.world()));
        self.explorer.update(session, selected, dt);
        self.refusal.age(dt, session, &self.selection);
    }

    /// Call after each tick that is new, as opposed to one from the history.
    pub fn note_tick(&mut self, session: &Session) {
        if let Some(runtime) = &session.runtime {
            let selected = self.subject(&runtime.world());
            self.console.note_events(runtime, selected);
            self.plot.note_tick(runtime, selected);
            self.questions.note_tick(session);
        }
    }

    pub fn hear(&mut self, session: &Session, notice: &Notice) {
        self.console.hear(session, notice);
    }

    fn subject(&mut self, world: &crate::world::World) -> crate::id::EntityId {
        self.selection.refresh(world);
        self.selection.subject(world).id(world)
    }

    /// The world to draw in place of the game's, while a switch is being previewed or recorded.
    pub fn preview(&mut self, session: &Session) -> Option<std::cell::Ref<'_, crate::world::World>> {
        self.selection.preview.refresh(session);
        self.selection.preview.world()
    }

    /// Adds the trails, and the marks on what is selected.
    pub fn draw(&mut self, session: &mut Session, clock: &Clock, scene: &mut Scene) {
        let Some(runtime) = &session.runtime else { return };
        let selected = self.subject(&runtime.world());
        if self.is_open {
            let site = Site::new(runtime, &self.selection.hidden, &self.selection.preview);
            self.editor.draw(&site, &self.selection, scene);
        }
        let followed = runtime.world().player().unwrap_or(selected);
        self.trails.update(session, clock.is_paused.then_some(followed));
        self.trails.draw(scene);
        self.explorer.draw(session, scene);
        self.margins.update(session, clock.is_paused.then_some(self.trails.seconds));
        self.margins.draw(session, scene);
    }

    /// Whether the window may close now. If not, the designer is asked about their edits.
    pub fn may_close(&mut self, session: &mut Session) -> bool {
        session.finish_recording();
        self.keeper.poll(true, &mut self.notices);
        self.saving.may_close(session)
    }

    pub fn ui(
        &mut self,
        ui: &mut egui::Ui,
        session: &mut Session,
        clock: &mut Clock,
        view: &mut View,
        bindings: &Bindings,
    ) {
        if session.runtime.is_none() {
            return;
        }
        if !std::mem::replace(&mut self.has_begun, true) && clock.show.is_none() {
            session.adopt_settings();
        }
        if !ui.ctx().text_edit_focused() && !self.editor.is_asking() {
            self.hotkeys(ui.ctx(), session, clock);
        }
        self.typing_hotkeys(ui.ctx(), session, clock);
        // A preview pauses the game, and ends when that goes on.
        if !self.is_open || (self.was_paused && !clock.is_paused) {
            (self.selection.preview.switch, self.selection.pending) = (None, None);
        }
        clock.is_paused |= self.selection.preview.switch.is_some();
        self.follow_pause(clock);
        let frame = egui::Frame::new().fill(BACKDROP).inner_margin(egui::Margin::symmetric(10, 8));
        let outer = ui.style().clone();
        widgets::set_style(ui.style_mut());
        self.questions.update(ui, session, clock, &mut self.notices);
        if self.is_open || clock.is_unusual(session) || self.questions.is_open() {
            egui::Panel::bottom("timeline")
                .frame(frame)
                .resizable(false)
                .show(ui, |ui| self.timeline(ui, session, clock));
        }
        let mut context = EditContext::new(session, &mut self.selection, &mut self.refusal);
        self.saving.save_if_due(&mut context, &mut self.notices);
        let mut reversal = None;
        if self.is_open {
            let panel = egui::Panel::right("inspector").frame(frame).default_size(350.0).size_range(330.0..=700.0);
            panel.show(ui, |ui| {
                let bar = egui::Panel::bottom("saving").frame(egui::Frame::new()).resizable(false);
                reversal = bar.show(ui, |ui| self.saving.bar(ui, &mut context)).inner;
                self.editor.wanted = self.inspector.ui(ui, &mut context, &self.plot);
            });
        }
        if self.console.is_open {
            let panel = egui::Panel::bottom("console").frame(frame).resizable(true).default_size(170.0).min_size(90.0);
            panel.show(ui, |ui| self.console.ui(ui, context.session));
            context.refresh();
        }
        if self.questions.is_open() && (self.is_open || self.console.is_open) {
            let panel =
                egui::Panel::bottom("questions").frame(frame).resizable(true).default_size(150.0).min_size(70.0);
            panel.show(ui, |ui| self.questions.ui(ui, context.session, clock, &mut self.notices));
            context.refresh();
        }
        self.explorer.ui(ui, context.session, clock, &view.scene, frame);
        context.refresh();
        if self.is_open {
            self.editor.ui(ui, &mut context, Surroundings { view, bindings, is_paused: clock.is_paused, frame });
        } else {
            self.editor.close(view);
        }
        if !ui.input(|input| input.pointer.any_down()) {
            context.session.finish_edit();
        }
        self.stats.ui(ui, context.session, frame);
        self.margins.ui(ui, context.session, &view.scene);
        if let Some((present, kind)) = self.inspector.to_solve.take() {
            self.solver.ask(&context, present, kind);
        }
        if self.is_open {
            self.solver.ui(ui, &mut context, &self.margins, frame);
        }
        self.saving.ask_before_closing(ui, &mut context, &mut self.notices);
        saving::offer_leftover(ui, &mut context);
        self.is_offering = session.leftover().is_some();
        if let Some(is_undo) = reversal {
            self.reverse(is_undo, session, clock);
        }
        ui.set_style(outer);
    }

    /// Undoes, or else redoes.
    fn reverse(&mut self, is_undo: bool, session: &mut Session, clock: &mut Clock) {
        let frame = session.runtime.as_ref().map(|runtime| runtime.frame());
        let result = if is_undo { session.undo() } else { session.redo() };
        // It has brought back a future, which playing on would drop again.
        clock.is_paused |= session.is_in_past() || frame != session.runtime.as_ref().map(|runtime| runtime.frame());
        self.notices.extend(result.clone().err().map(|error| Notice::Diagnostic(error.warning())));
        EditContext::new(session, &mut self.selection, &mut self.refusal).mind(result);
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
            self.reverse(false, session, clock);
        } else if pressed(Modifiers::COMMAND, Key::Z) {
            self.reverse(true, session, clock);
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
        if pressed(Modifiers::NONE, Key::F10) {
            self.explorer.toggle();
        }
        if !egui.input(|input| input.modifiers.shift) && pressed(Modifiers::COMMAND, Key::S) {
            // What is still being typed is meant to be saved too, so it is entered first.
            egui.memory_mut(egui::Memory::stop_text_input);
            self.saving.save_soon();
        }
        if pressed(Modifiers::COMMAND, Key::F) {
            (self.is_open, self.inspector.wants_search) = (true, true);
        }
    }
}
