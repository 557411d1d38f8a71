//! The loop: saves, then ticks, then the picture, then the interface. It knows neither winit nor the GPU.

use super::camera::{Moment, usable_tilt};
use super::hud::{self, Toast};
use super::input::Controls;
use super::view::View;
use crate::diagnostic::Diagnostic;
use crate::project::{Notice, Session};
use crate::render::MeshWarning;
use crate::runtime::Entry;
use egui::Key;
use std::time::{Duration, Instant};

/// After a stall longer than this many seconds, the lost time is let go rather than raced through.
const LONGEST_CATCH_UP: f32 = 0.25;
/// A level too heavy for real time runs slow rather than freezing the window: a frame ticks for no longer than this.
const TICK_BUDGET: Duration = Duration::from_millis(50);

pub struct Game {
    pub session: Session,
    pub view: View,
    pub controls: Controls,
    pub is_mouse_captured: bool,
    /// How much of the next tick is due, from 0 to 1. The picture is as far through the last one.
    alpha: f32,
    toast: Toast,
    shows_controls: bool,
    shader_error: Option<Diagnostic>,
    /// Writes to the terminal.
    report: fn(&Notice),
}

impl Game {
    pub fn new(mut session: Session, report: fn(&Notice)) -> Self {
        session.watch(|| {});
        Self {
            session,
            view: View::default(),
            controls: Controls::default(),
            is_mouse_captured: false,
            alpha: 0.0,
            toast: Toast::new("Click to look with the mouse. F1 shows the controls", 5.0),
            shows_controls: false,
            shader_error: None,
            report,
        }
    }

    /// Lets `dt` seconds of real time pass.
    pub fn update(&mut self, dt: f32) {
        let dt = dt.min(LONGEST_CATCH_UP);
        self.toast.age(dt);
        self.poll();
        if let Some(runtime) = &self.session.runtime {
            let world = runtime.world();
            self.controls.update(&world.settings, dt);
            match &mut self.view.director.free {
                Some(free) => free.fly(self.controls.flight(), std::mem::take(&mut self.controls.look), dt),
                None => self.controls.look[1] = usable_tilt(&world, self.controls.look[1]),
            }
        }
        self.run_ticks(dt);
        self.poll();
    }

    /// Decides how many ticks to run, and runs each.
    fn run_ticks(&mut self, dt: f32) {
        let Some(runtime) = &mut self.session.runtime else { return };
        let began = Instant::now();
        self.alpha += dt / runtime.world().dt();
        while self.alpha >= 1.0 && began.elapsed() < TICK_BUDGET {
            let look = self.controls.submit(runtime, self.view.director.free.is_none());
            self.view.director.looked(look);
            runtime.tick();
            self.view.director.keep_up(&runtime.world());
            self.alpha -= 1.0;
        }
        self.alpha = self.alpha.fract();
    }

    fn poll(&mut self) {
        self.session.poll().into_iter().for_each(|notice| self.notify(notice));
    }

    /// Everything that the designer is told passes through here.
    fn notify(&mut self, notice: Notice) {
        (self.report)(&notice);
        match &notice {
            Notice::Reloaded(text) => self.toast = Toast::new(text, 2.5),
            Notice::Diagnostic(it) if !it.is_error => self.toast = Toast::new(&format!("warning: {}", it.message), 6.0),
            _ => {}
        }
    }

    /// Fills `view.scene`. `aspect` is the picture's width over its height.
    pub fn compose(&mut self, dt: f32, aspect: f32) {
        let Some(runtime) = &self.session.runtime else { return };
        self.view.compose(runtime, Moment { alpha: self.alpha, dt, look: self.controls.look, aspect });
    }

    /// Draws all of the interface.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        self.hotkeys(ui.ctx());
        // Panels go above this line, and the rest keeps to the room that they leave.
        let screen = ui.available_rect_before_wrap();
        if let Some(runtime) = &self.session.runtime {
            hud::labels(ui.painter(), screen, &runtime.world().screen.labels);
            hud::legend(ui.painter(), screen, &self.view.overlays.legend);
        }
        self.toast.show(ui.painter(), screen);
        if self.shows_controls {
            hud::controls(ui.ctx(), &self.controls.bindings);
        }
        let errors: Vec<_> = self.session.errors.iter().chain(&self.shader_error).collect();
        hud::errors(ui.ctx(), screen, &errors, self.session.runtime.is_some());
        if let Some(point) = hud::click_on_game(ui.ctx(), screen) {
            self.click(point, ui.ctx().content_rect());
        }
    }

    /// A click on the game itself. `View::ray` says what is under it.
    fn click(&mut self, _point: egui::Pos2, _screen: egui::Rect) {
        self.is_mouse_captured = self.session.runtime.is_some();
    }

    /// The tools' keys. `level::controls` keeps levels from binding them.
    fn hotkeys(&mut self, egui: &egui::Context) {
        let pressed = |key| egui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
        self.shows_controls ^= pressed(Key::F1);
        self.view.overlays.is_on ^= pressed(Key::F3);
        if egui.input(|input| input.key_pressed(Key::Escape)) {
            (self.is_mouse_captured, self.shows_controls) = (false, false);
        }
        let Some(runtime) = &mut self.session.runtime else { return };
        if pressed(Key::F4) {
            self.view.director.toggle_free(&runtime.world(), self.view.scene.camera);
            let is_free = self.view.director.free.is_some();
            self.toast =
                Toast::new(if is_free { "Free camera. F4 goes back" } else { "Back to the game's camera" }, 2.0);
        }
        if pressed(Key::F5) && runtime.submit(Entry::Console("level:restart()".into())).is_ok() {
            self.toast = Toast::new("Restarted", 1.5);
        }
    }

    /// Asked when the window's close button is pressed.
    pub fn may_close(&mut self) -> bool {
        true
    }

    pub fn title(&self) -> String {
        let Some(world) = self.session.runtime.as_ref().map(|runtime| runtime.world()) else { return "Plumb".into() };
        let name = if world.settings.name.is_empty() { world.level.path() } else { &world.settings.name };
        format!("{} - Plumb", crate::diagnostic::printable(name))
    }

    pub fn shaders_changed(&mut self, result: Result<(), Diagnostic>) {
        self.shader_error = result.clone().err();
        self.notify(result.map_or_else(Notice::Diagnostic, |()| Notice::Reloaded("reloaded the shaders".into())));
    }

    pub fn warn_of_meshes(&mut self, warnings: Vec<MeshWarning>) {
        let located = self.session.runtime.as_ref().map(|runtime| self.view.mesh_warnings(&runtime.world(), warnings));
        located.into_iter().flatten().for_each(|warning| self.notify(Notice::Diagnostic(warning)));
    }
}
