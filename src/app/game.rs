//! The loop: saves, then ticks, then the picture, then the interface. It knows neither winit nor the GPU.

use super::clock::Clock;
use super::exported::Exported;
use super::hud::{self, Sight, Toast};
use super::input::Controls;
use super::panels::Panels;
use super::show::Show;
use super::soundscape::{Hearing, Soundscape};
use crate::diagnostic::Diagnostic;
use crate::project::progress::Progress;
use crate::project::{Notice, Session};
use crate::render::MeshWarning;
use crate::runtime::{Entry, Runtime};
use crate::view::View;
use crate::view::camera::{Moment, usable_tilt};
use crate::world::World;
use egui::Key;
use std::time::{Duration, Instant};

/// After a stall longer than this many seconds, the lost time is let go rather than raced through.
const LONGEST_CATCH_UP: f32 = 0.25;
/// A level too heavy for real time runs slow rather than freezing the window: a frame ticks for no longer than this.
const TICK_BUDGET: Duration = Duration::from_millis(50);

/// Half widths of the picture in a second, as it slides aside for a panel.
const SLIDE_SPEED: f32 = 2.0;

pub struct Game {
    pub session: Session,
    pub view: View,
    pub sound: Soundscape,
    pub controls: Controls,
    pub clock: Clock,
    /// The designer's tools. A game plays without them.
    pub panels: Option<Panels>,
    /// The debugger that has opened this window, which then says when the game stands still.
    pub debugger: Option<crate::debug::WindowLink>,
    /// What it has in their place, if it is an exported one.
    exported: Option<Exported>,
    progress: Option<Progress>,
    pub is_mouse_captured: bool,
    /// The panels or a menu took the mouse from the game, and give it back when they close.
    is_mouse_lent: bool,
    /// `None` until the system has said.
    is_focused: Option<bool>,
    /// An exported game keeps this among its settings.
    is_fullscreen: bool,
    /// A script has called `quit`, and the window has not yet been told.
    is_quitting: bool,
    was_paused: bool,
    /// How much of the next tick is due, from 0 to 1. The picture is as far through the last one.
    alpha: f32,
    /// The middle of the room that the panels leave, as `Scene::centre` has it.
    room_centre: glamx::Vec2,
    toast: Toast,
    /// It has a place of its own, so that what follows it does not hide it.
    warning: Toast,
    /// What the clock has had to say since the last poll.
    notices: Vec<Notice>,
    shows_controls: bool,
    shader_error: Option<Diagnostic>,
    /// Writes to the terminal.
    report: fn(&Notice),
}

impl Game {
    /// With a `show`, that plays the game in place of the player.
    pub fn new(mut session: Session, show: Option<Show>, report: fn(&Notice)) -> Self {
        if show.is_none() {
            session.watch(|| {});
        }
        session.keep_history(crate::runtime::HISTORY_BUDGET);
        let toast = Toast::new("Click to look with the mouse. F1 shows the controls", 5.0);
        Self { clock: Clock::new(show), panels: Some(Panels::default()), toast, ..Self::plain(session, report) }
    }

    pub fn exported(session: Session, exported: Exported, report: fn(&Notice)) -> Self {
        Self { exported: Some(exported), is_mouse_lent: true, ..Self::plain(session, report) }
    }

    /// Keeps `level.saved` in the player's file.
    pub fn keeping(self, progress: Option<Progress>) -> Self {
        Self { progress, ..self }
    }

    fn plain(session: Session, report: fn(&Notice)) -> Self {
        Self {
            session,
            view: View::default(),
            sound: Soundscape::default(),
            controls: Controls::default(),
            clock: Clock::new(None),
            panels: None,
            debugger: None,
            exported: None,
            progress: None,
            notices: Vec::new(),
            is_mouse_captured: false,
            is_mouse_lent: false,
            is_focused: None,
            is_fullscreen: false,
            is_quitting: false,
            was_paused: false,
            alpha: 0.0,
            room_centre: glamx::Vec2::ZERO,
            toast: Toast::new("Esc has the settings", 4.0),
            warning: Toast::new("", 0.0),
            shows_controls: false,
            shader_error: None,
            report,
        }
    }

    pub fn has_tools(&self) -> bool {
        self.panels.is_some()
    }

    fn world_is(&self, test: impl FnOnce(&World) -> bool) -> bool {
        self.session.runtime.as_ref().is_some_and(|runtime| test(&runtime.world()))
    }

    fn is_in_esc_menu(&self) -> bool {
        self.exported.as_ref().is_some_and(Exported::is_menu_open)
    }

    fn is_in_menu(&self) -> bool {
        self.is_in_esc_menu() || (!self.clock.is_paused && self.world_is(|world| world.menu.open().is_some()))
    }

    /// Lets `dt` seconds of real time pass.
    pub fn update(&mut self, dt: f32) {
        let dt = dt.min(LONGEST_CATCH_UP);
        self.warning.age(dt);
        self.toast.age(if self.is_in_esc_menu() { 0.0 } else { dt });
        self.clock.update(&mut self.session, dt, &mut self.notices);
        if let Some(panels) = &mut self.panels {
            panels.update(&mut self.session, dt);
        }
        if let Some(exported) = &mut self.exported {
            exported.update(&mut self.controls, dt);
            self.sound.volume = exported.settings.volume;
        }
        self.poll();
        if let Some(debugger) = &mut self.debugger {
            let show_has_ended = self.clock.show.as_ref().map(Show::has_ended);
            self.is_quitting |= !debugger.update(&mut self.session, &mut self.clock.is_paused, show_has_ended);
            self.clock.is_by_hand = show_has_ended.is_none();
        }
        if let Some(runtime) = &self.session.runtime {
            let (world, is_in_esc_menu) = (runtime.world(), self.is_in_esc_menu());
            self.controls.update(&world.settings, dt);
            match &mut self.view.director.free {
                Some(free) => free.fly(self.controls.flight(), std::mem::take(&mut self.controls.look), dt),
                None if is_in_esc_menu || !(self.clock.is_paused || world.can_look()) => self.controls.look = [0.0; 2],
                None => self.controls.look[1] = usable_tilt(&world, self.controls.look[1]),
            }
        }
        if !self.is_in_esc_menu() {
            self.run_ticks(dt);
        }
        self.sync_progress();
        if let Some(runtime) = &self.session.runtime {
            let hearing = Hearing::under(&self.clock, self.is_in_esc_menu() || self.world_is(World::is_still));
            let problems = self.sound.play(runtime, &mut self.view, dt, hearing);
            self.notices.extend(problems.into_iter().map(|it| Notice::Diagnostic(Diagnostic::from(it).warning())));
        }
        self.poll();
    }

    /// The past that a rewind shows is not the player's progress until play goes on from it.
    fn sync_progress(&mut self) {
        let Some((progress, runtime)) = self.progress.as_mut().zip(self.session.present()) else { return };
        if let Some(edited) = progress.sync(runtime.scripts.saved())
            && self.session.submit(Entry::Saved(edited)).is_ok()
        {
            self.notices.push(Notice::Remark("took up a change to the file of saved progress".into()));
        }
    }

    /// Decides how many ticks to run, and runs each.
    fn run_ticks(&mut self, dt: f32) {
        let Some(tick) = self.session.runtime.as_ref().map(|runtime| runtime.world().dt()) else { return };
        // While paused, looking only moves the camera, and resuming takes up the heading as it was.
        if std::mem::replace(&mut self.was_paused, self.clock.is_paused) && !self.clock.is_paused {
            self.controls.look = [0.0; 2];
            self.controls.forget_taps();
        }
        let orbit = self.controls.look;
        for _ in 0..std::mem::take(&mut self.clock.steps) {
            self.controls.look = [0.0; 2];
            self.tick();
            self.controls.look = orbit;
        }
        let began = Instant::now();
        self.alpha += dt * self.clock.pace() / tick;
        while self.alpha >= 1.0 && !self.clock.is_paused && began.elapsed() < TICK_BUDGET {
            self.tick();
            self.alpha -= 1.0;
        }
        self.alpha = if self.clock.is_paused { 1.0 } else { self.alpha.fract() };
    }

    /// How far through the last tick the picture is. A world that stands still has come to the end of it.
    fn shown_alpha(&self) -> f32 {
        if self.world_is(World::is_still) { 1.0 } else { self.alpha }
    }

    fn tick(&mut self) {
        let had_quit = self.world_is(|world| world.flow.has_quit);
        let (controls, director) = (&mut self.controls, &mut self.view.director);
        let is_playing = director.free.as_ref().is_none_or(|free| !free.has_controls());
        if self.session.is_repeating_input() && controls.has_taps() && is_playing {
            self.session.resume(false);
        }
        let steer = |runtime: &mut Runtime| {
            let look = controls.submit(runtime, is_playing);
            director.looked(look);
        };
        if self.clock.tick(&mut self.session, steer, &mut self.notices)
            && let Some(panels) = &mut self.panels
        {
            panels.note_tick(&self.session);
        }
        if let Some(runtime) = &self.session.runtime {
            director.keep_up(&runtime.world());
        }
        let is_by_hand = self.clock.show.is_none() && !self.session.is_repeating_input();
        self.is_quitting |= is_by_hand && !had_quit && self.world_is(|world| world.flow.has_quit);
    }

    fn poll(&mut self) {
        let mut notices = self.session.poll();
        notices.append(&mut self.notices);
        if let Some(panels) = &mut self.panels {
            notices.append(&mut panels.notices);
        }
        for notice in notices {
            self.notify(notice);
        }
        let of_files = self.progress.iter_mut().flat_map(|it| it.warnings.drain(..));
        let mut lines = Vec::new();
        for warning in Vec::from_iter(of_files.chain(self.exported.iter_mut().flat_map(|it| it.warnings.drain(..)))) {
            lines.push(format!("{}: {}", warning.message, warning.hint));
            self.notify(Notice::Diagnostic(warning));
            (self.toast, self.warning) = (Toast::new(&lines.join("\n"), 12.0), Toast::new("", 0.0));
        }
    }

    /// Everything that the designer is told passes through here.
    fn notify(&mut self, notice: Notice) {
        (self.report)(&notice);
        if let Some(panels) = &mut self.panels {
            panels.hear(&self.session, &notice);
        }
        match &notice {
            Notice::Diagnostic(it) if it.is_error && !self.has_tools() => {
                self.toast = Toast::new(&format!("Something has gone wrong in the game: {}", it.message), 12.0);
            }
            _ if !self.has_tools() => {}
            Notice::Remark(text) => self.toast = Toast::new(text, 2.0 + text.len() as f32 / 25.0),
            Notice::Reloaded(text) => self.toast = Toast::new(text, 2.5),
            Notice::Diagnostic(it) if !it.is_error => self.warning.add_line(&format!("warning: {}", it.message), 10.0),
            _ => {}
        }
    }

    /// Fills `view.scene`. `aspect` is the picture's width over its height.
    pub fn compose(&mut self, dt: f32, aspect: f32) {
        let Some(runtime) = &self.session.runtime else { return };
        let moment = Moment { alpha: self.shown_alpha(), dt, look: self.controls.look, aspect };
        let preview = self.panels.as_mut().and_then(|panels| panels.preview(&self.session));
        self.view.compose_from(runtime, &preview.unwrap_or_else(|| runtime.world()), moment);
        let centre = &mut self.view.scene.centre;
        *centre = centre.move_towards(self.room_centre, dt * SLIDE_SPEED);
        if let Some(panels) = &mut self.panels {
            panels.draw(&mut self.session, &self.clock, &mut self.view.scene);
        }
    }

    /// Draws all of the interface.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        self.hotkeys(ui.ctx());
        if let Some(panels) = &mut self.panels {
            panels.ui(ui, &mut self.session, &mut self.clock, &mut self.view, &self.controls.bindings);
        }
        self.share_mouse(ui.ctx());
        // The rest keeps to the room that the panels leave.
        let (screen, whole) = (ui.available_rect_before_wrap(), ui.ctx().content_rect());
        let offset = (screen.center() - whole.center()) / whole.size().max(egui::Vec2::splat(1.0));
        self.room_centre = (glamx::Vec2::new(offset.x, -offset.y) * 2.0).map(|part| part.clamp(-0.8, 0.8));
        let is_menu_click = self.show_screen(ui, screen);
        if self.shows_controls {
            hud::controls(ui.ctx(), &self.controls, self.has_tools());
        }
        if self.has_tools() {
            self.show_errors(ui.ctx(), screen);
        }
        if hud::click_on_game(ui.ctx(), screen).is_some() && !is_menu_click && !self.is_in_menu() {
            self.is_mouse_captured =
                self.session.runtime.is_some() && !self.panels.as_ref().is_some_and(Panels::want_mouse);
        }
    }

    fn show_errors(&mut self, egui: &egui::Context, screen: egui::Rect) {
        let (runtime, errors) = (self.session.runtime.as_ref(), self.session.errors.iter().chain(&self.shader_error));
        let stale = runtime.map(|it| it.scripts.suspended_with_old_start()).unwrap_or_default();
        let offer = match (&stale[..], runtime) {
            ([only], Some(runtime)) => Some(format!("Start {} afresh", runtime.world().label(*only))),
            ([_, ..], _) => Some(format!("Start these {} entities afresh", stale.len())),
            _ => None,
        };
        if hud::errors(egui, screen, &Vec::from_iter(errors), runtime.is_some(), offer.as_deref())
            && let Err(error) = self.session.start_afresh(&stale)
        {
            self.notices.push(Notice::Diagnostic(error.warning()));
        }
    }

    /// Draws what scripts show, any menu, and the toast. Returns whether a menu was clicked.
    fn show_screen(&mut self, ui: &egui::Ui, screen: egui::Rect) -> bool {
        let (alpha, is_in_esc_menu) = (self.shown_alpha(), self.is_in_esc_menu());
        let mut drawn = hud::Drawn::default();
        if let Some(world) = self.session.runtime.as_ref().map(Runtime::world) {
            if !is_in_esc_menu {
                drawn = hud::screen(ui.painter(), screen, &world, &Sight { scene: &self.view.scene, alpha });
            }
            hud::legend(ui.painter(), screen, &self.view.overlays.legend);
            if let Some(exported) = &mut self.exported {
                exported.ui(ui.ctx(), &world, &self.controls);
            }
        }
        if !is_in_esc_menu {
            drawn.places.extend(self.toast.show(ui.painter(), screen, &drawn.places));
            self.warning.show(ui.painter(), screen, &drawn.places);
        }
        self.notices.extend(drawn.warnings.into_iter().map(Notice::Diagnostic));
        // While the panels are open a click is for them, so that a title screen can be edited without quitting it.
        let is_for_tools = self.clock.is_paused || self.panels.as_ref().is_some_and(Panels::want_mouse);
        let (Some(pointed), false) = (drawn.pointed, is_for_tools) else { return false };
        if !matches!(self.controls.pointed, Some((_, true))) {
            self.controls.pointed = Some((pointed.item, pointed.is_clicked));
        }
        // Whoever chooses with the mouse will look with it.
        self.is_mouse_lent |= pointed.is_clicked;
        pointed.is_clicked
    }

    fn share_mouse(&mut self, egui: &egui::Context) {
        if !self.is_in_menu() && !self.panels.as_ref().is_some_and(Panels::want_mouse) {
            self.is_mouse_captured |= self.is_focused != Some(false) && std::mem::take(&mut self.is_mouse_lent);
            return;
        }
        self.is_mouse_lent |= std::mem::take(&mut self.is_mouse_captured);
        // The frame of the press may also hold the way there.
        let is_dragging = |pointer: &egui::PointerState| pointer.secondary_down() && !pointer.secondary_pressed();
        let drag = egui.input(|input| is_dragging(&input.pointer).then(|| input.pointer.delta()));
        if let Some(drag) = drag {
            self.controls.move_mouse(2.0 * drag.x, 2.0 * drag.y);
        }
    }

    /// Whether the wheel is the game's, as opposed to the panels'.
    pub fn takes_wheel(&self) -> bool {
        self.is_mouse_captured || (self.is_in_menu() && !self.panels.as_ref().is_some_and(Panels::want_mouse))
    }

    /// A designer watches the game from their editor, so only an exported one stops.
    pub fn set_focus(&mut self, is_focused: bool) {
        let was_focused = self.is_focused.replace(is_focused) == Some(true);
        if is_focused {
            return;
        }
        self.controls.release_all();
        (self.is_mouse_captured, self.is_mouse_lent) = (false, !self.has_tools());
        let is_playing = was_focused && self.world_is(World::is_in_play);
        if is_playing && let Some(exported) = &mut self.exported {
            exported.open_menu();
        }
    }

    /// The tools' keys. `level::controls` keeps levels from binding them.
    fn hotkeys(&mut self, egui: &egui::Context) {
        let pressed = |key| egui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
        self.shows_controls ^= pressed(Key::F1);
        if let Some(exported) = &mut self.exported {
            exported.settings.is_fullscreen ^= pressed(Key::F11);
            if pressed(Key::Escape) && !std::mem::take(&mut self.shows_controls) {
                exported.escape();
            }
            return;
        }
        self.is_fullscreen ^= pressed(Key::F11);
        self.view.overlays.is_on ^= pressed(Key::F3);
        if egui.input(|input| input.key_pressed(Key::Escape)) {
            (self.is_mouse_captured, self.shows_controls) = (false, false);
        }
        let Some(runtime) = &self.session.runtime else { return };
        if pressed(Key::F4) {
            self.view.director.toggle_free(&runtime.world(), self.view.scene.camera);
            let is_free = self.view.director.free.is_some();
            self.toast =
                Toast::new(if is_free { "Free camera. F4 goes back" } else { "Back to the game's camera" }, 2.0);
        }
        if pressed(Key::F5) && self.session.submit(Entry::Restart).is_ok() {
            self.toast = Toast::new("Restarted", 1.5);
        }
    }

    /// Asked when the window's close button is pressed.
    pub fn may_close(&mut self) -> bool {
        let may_close = self.panels.as_mut().is_none_or(|panels| panels.may_close(&mut self.session));
        self.poll();
        may_close
    }

    /// Whether the game has quit, or the designer has since answered the question that `may_close` put.
    pub fn wants_to_close(&mut self) -> bool {
        std::mem::take(&mut self.is_quitting)
            || self.exported.as_ref().is_some_and(|exported| exported.has_quit)
            || (self.panels.as_ref().is_some_and(|panels| panels.saving.wants_to_close) && self.may_close())
    }

    /// Writes all that is still to be written, however the window has ended. Calling it again does no harm.
    pub fn finish(&mut self) {
        self.session.finish_recording();
        self.session.leave_unsaved();
        if let Some(progress) = &mut self.progress {
            progress.finish(self.session.present().map(|runtime| runtime.scripts.saved()));
        }
        if let Some(exported) = &mut self.exported {
            exported.keep_settings();
        }
        self.poll();
    }

    pub fn is_fullscreen(&self) -> bool {
        self.exported.as_ref().map_or(self.is_fullscreen, |exported| exported.settings.is_fullscreen)
    }

    pub fn title(&self) -> String {
        if let Some(exported) = &self.exported {
            return exported.about.name.clone();
        }
        let Some(world) = self.session.runtime.as_ref().map(|runtime| runtime.world()) else { return "Plumb".into() };
        let name = if world.settings.name.is_empty() { world.level.path() } else { &world.settings.name };
        let mark = if self.session.has_unsaved() { " *" } else { "" };
        format!("{}{mark} - Plumb", crate::diagnostic::printable(name))
    }

    pub fn shaders_changed(&mut self, result: Result<(), Diagnostic>) {
        self.shader_error = result.clone().err();
        self.notify(result.map_or_else(Notice::Diagnostic, |()| Notice::Reloaded("reloaded the shaders".into())));
    }

    pub fn warn_of_meshes(&mut self, warnings: Vec<MeshWarning>) {
        let located = self.session.runtime.as_ref().map(|runtime| self.view.mesh_warnings(&runtime.world(), warnings));
        for warning in located.into_iter().flatten() {
            self.notify(Notice::Diagnostic(warning));
        }
    }
}
