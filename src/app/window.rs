//! Opens the window, and passes its events to egui and to the game.

use super::Game;
use super::display::Display;
use super::input::{Mouse, Pads, System, keys};
use super::painter::cannot_draw;
use super::shaders::ShaderWatch;
use crate::diagnostic::Diagnostic;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::Key;
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::{Fullscreen, UserAttentionType, WindowId};

/// The least time between frames where nothing waits for the screen, and where the processor does the drawing.
const SHORTEST_FRAME: [Duration; 2] = [Duration::from_millis(2), Duration::from_millis(25)];
/// A window that cannot be seen gets no frames. The game goes on, and reloads, this often.
const HIDDEN_FRAME: Duration = Duration::from_millis(50);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

struct App {
    game: Game,
    size: Option<[u32; 2]>,
    display: Option<Display>,
    shaders: Option<ShaderWatch>,
    pads: Pads,
    mouse: Mouse,
    system: System,
    /// Gamepads speak to every window at once, so only the one in front listens.
    is_focused: bool,
    failure: Option<Diagnostic>,
    last_update: Instant,
    next_frame: Instant,
    title: String,
    is_fullscreen: bool,
}

/// Plays until the window is closed. Except on Windows, it must be called on the main thread. `size` is in pixels.
pub fn play(mut game: Game, size: Option<[u32; 2]>) -> Result<(), Diagnostic> {
    let hint = "start it from a desktop; on Linux, DISPLAY or WAYLAND_DISPLAY must name a running one";
    let mut builder = EventLoop::builder();
    // The default menu's Quit ends the process without asking.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let (event_loop, system) =
        System::start(&mut builder).map_err(|_| cannot_draw("there is no display to open a window on", hint))?;
    game.controls.labels.read(&system);
    game.sound.speakers = Some(crate::audio::Speakers::open());
    let now = Instant::now();
    let (shaders, title) = (game.has_tools().then(ShaderWatch::start).flatten(), String::new());
    // A second interrupt is for a window that has stopped answering.
    let interrupt = || {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(interrupt).ok();
    let mut app = App {
        game,
        size,
        display: None,
        shaders,
        pads: Pads::start(),
        mouse: Mouse::default(),
        system,
        is_focused: true,
        failure: None,
        last_update: now,
        next_frame: now,
        title,
        is_fullscreen: false,
    };
    let ended = event_loop.run_app(&mut app);
    app.game.finish();
    app.failure.map_or(Ok(()), Err)?;
    ended.map_err(|error| cannot_draw(format!("the display was lost: {error}"), hint))
}

impl App {
    fn update(&mut self) -> f32 {
        let now = Instant::now();
        let dt = (now - std::mem::replace(&mut self.last_update, now)).as_secs_f32();
        while let Some((number, event)) = self.pads.next_event() {
            if self.is_focused {
                self.game.controls.pad(number, event);
            }
        }
        for report in self.system.take_reports() {
            let motion = self.mouse.motion(report);
            if self.game.is_mouse_captured {
                self.game.controls.move_mouse(motion.x, motion.y);
            }
        }
        self.game.update(dt);
        dt
    }

    fn draw(&mut self) {
        // This is what waits for the screen, so the ticks come after it, with the latest time.
        let frame = self.display.as_mut().and_then(Display::next_frame);
        let dt = self.update();
        let (Some(display), Some(frame), game) = (&mut self.display, frame, &mut self.game) else {
            self.next_frame = self.last_update + HIDDEN_FRAME;
            return;
        };
        self.next_frame = self.last_update + SHORTEST_FRAME[usize::from(display.painter.gpu.is_software())];
        if let Some(result) = self.shaders.as_ref().and_then(|shaders| shaders.apply(&mut display.painter)) {
            game.shaders_changed(result);
        }
        game.compose(dt, frame.texture.width() as f32 / frame.texture.height() as f32);
        let input = display.egui.take_egui_input(&display.window);
        let mut ui = display.painter.egui.run_ui(input, |ui| game.ui(ui));
        if game.is_mouse_captured {
            ui.platform_output.cursor_icon = egui::CursorIcon::None;
        }
        display.egui.handle_platform_output(&display.window, std::mem::take(&mut ui.platform_output));
        display.capture_mouse(game.is_mouse_captured);
        display.present(frame, &game.view.scene, ui);
        game.warn_of_meshes(display.painter.renderer.take_warnings());
        self.dress_window();
    }

    fn dress_window(&mut self) {
        let (Some(Display { window, .. }), game) = (&self.display, &self.game) else { return };
        if self.title != game.title() {
            self.title = game.title();
            window.set_title(&self.title);
        }
        if std::mem::replace(&mut self.is_fullscreen, game.is_fullscreen()) != game.is_fullscreen() {
            window.set_fullscreen(self.is_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
    }

    fn close(&mut self, event_loop: &ActiveEventLoop) {
        if self.game.may_close() {
            event_loop.exit();
        } else if let Some(Display { window, .. }) = &self.display {
            // The designer is being asked something, which a window in the task bar would hide.
            window.set_minimized(false);
            window.focus_window();
            window.request_user_attention(Some(UserAttentionType::Informational));
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.display.is_none() {
            match Display::open(event_loop, self.size) {
                Ok(display) => (self.display, self.last_update) = (Some(display), Instant::now()),
                Err(error) => {
                    self.failure = Some(error);
                    event_loop.exit();
                }
            }
            self.dress_window();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let (Some(display), game) = (&mut self.display, &mut self.game) else { return };
        let is_button = matches!(event, WindowEvent::MouseInput { .. } | WindowEvent::MouseWheel { .. });
        if !(is_button && game.is_mouse_captured) {
            let _ = display.egui.on_window_event(&display.window, &event);
        }
        match event {
            WindowEvent::RedrawRequested => self.draw(),
            WindowEvent::CloseRequested => self.close(event_loop),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Focused(is_focused) => {
                self.is_focused = is_focused;
                game.set_focus(is_focused);
                display.capture_mouse(game.is_mouse_captured);
            }
            WindowEvent::ModifiersChanged(modifiers) => game.controls.is_command_held = modifiers.state().super_key(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                let (is_pressed, is_typing) = (event.state.is_pressed(), display.painter.egui.text_edit_focused());
                if let Key::Character(text) = event.key_without_modifiers() {
                    game.controls.labels.note(event.physical_key, text.chars().next().unwrap_or_default());
                }
                if is_pressed && keys::is_quit(&game.controls, &event.logical_key) {
                    self.close(event_loop);
                } else if event.repeat {
                    keys::repeat(&mut game.controls, event.physical_key);
                } else {
                    keys::key(&mut game.controls, event.physical_key, is_pressed, is_typing);
                }
            }
            WindowEvent::MouseWheel { delta, .. } if game.takes_wheel() => keys::wheel(&mut game.controls, delta),
            WindowEvent::MouseInput { button, state, .. } => {
                keys::button(&mut game.controls, button, state.is_pressed() && game.is_mouse_captured);
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (right, down) } = event {
            self.system.note_winit_motion(glamx::Vec2::new(right as f32, down as f32));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(failure) = self.display.as_ref().and_then(Display::failure) {
            self.failure = Some(failure);
            return event_loop.exit();
        }
        if IS_INTERRUPTED.load(Ordering::Relaxed) {
            return event_loop.exit();
        }
        if self.game.wants_to_close() {
            self.close(event_loop);
        }
        let is_due = Instant::now() >= self.next_frame;
        if is_due && let Some(display) = &self.display {
            display.window.request_redraw();
        }
        if self.last_update.elapsed() > HIDDEN_FRAME * 10 {
            self.update();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(if is_due {
            Instant::now() + HIDDEN_FRAME
        } else {
            self.next_frame
        }));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // On macOS, Quit in the Dock ends the process as soon as this returns.
        self.game.finish();
        // Some drivers crash if the surface outlives the connection to the display.
        self.display = None;
    }
}
