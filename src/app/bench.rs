//! The whole game with its tools, worked by a mouse, with no window and no GPU: for `benches/`.

use super::game::Game;
use super::hud;
use crate::geometry::Vec3;
use crate::project::Session;
use crate::render::{Batches, Camera};
use crate::view::camera::Free;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, vec2};

const SIZE: [u32; 2] = [1920, 1080];
const DT: f32 = 1.0 / 60.0 + 1e-6;

pub struct Designer {
    game: Game,
    egui: egui::Context,
    batches: Batches,
    /// For the next frame.
    events: Vec<Event>,
    pointer: Pos2,
}

impl Designer {
    /// With the panels open, and the pointer on the origin as seen from `eye`.
    pub fn open(level: &std::path::Path, eye: Vec3, is_paused: bool) -> Self {
        let assets = crate::level::Assets::new(std::sync::Arc::new(crate::project::Disk));
        let mut session = Session::open(assets, &crate::project::path_text(level), Vec::new());
        session.record(None).expect("a temporary file");
        let (game, egui) = (Game::new(session, None, |_| {}), egui::Context::default());
        hud::set_style(&egui);
        let tab = |pressed| Event::Key {
            key: Key::Tab,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        let events = vec![tab(true), tab(false)];
        let mut designer = Self { game, egui, batches: Batches::default(), events, pointer: Pos2::ZERO };
        designer.frame();
        designer.game.view.director.free = Some(Free::borrowed(Camera::looking_at(eye, Vec3::ZERO, Vec3::Y)));
        for _ in 0..90 {
            designer.frame();
        }
        designer.game.clock.is_paused = is_paused;
        let (screen, centre) = (designer.egui.content_rect(), designer.game.view.scene.centre);
        designer.move_pointer((screen.size() * vec2(1.0 + centre.x, 1.0 - centre.y) / 2.0).into());
        designer.frame();
        designer
    }

    /// By that many points.
    pub fn move_pointer(&mut self, by: [f32; 2]) {
        self.pointer += by.into();
        self.events.push(Event::PointerMoved(self.pointer));
    }

    pub fn hold_button(&mut self, pressed: bool) {
        let (pos, button) = (self.pointer, PointerButton::Primary);
        self.events.push(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }

    /// All of a frame's work that comes before the GPU's.
    pub fn frame(&mut self) {
        let size = vec2(SIZE[0] as f32, SIZE[1] as f32);
        self.game.update(DT);
        self.game.compose(DT, size.x / size.y);
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, size));
        let input = egui::RawInput { screen_rect, events: std::mem::take(&mut self.events), ..Default::default() };
        let mut output = self.egui.run_ui(input, |ui| self.game.ui(ui));
        output.textures_delta.clear();
        std::hint::black_box(self.egui.tessellate(output.shapes, 1.0));
        self.batches.prepare(&self.game.view.scene, SIZE);
    }

    pub(crate) fn session(&mut self) -> &mut Session {
        &mut self.game.session
    }

    /// The milliseconds of the trail's first margin, once it has followed the latest edit. The first may not be final.
    pub fn margin(&self, is_final: bool) -> Option<u64> {
        let margins = &self.game.panels.as_ref()?.margins;
        let shown = margins.shown.values().next()?.milliseconds();
        margins.progress(&self.game.session)[usize::from(is_final)].then_some(shown)
    }

    pub fn position(&self, name: &str) -> Vec3 {
        let world = self.game.session.runtime.as_ref().expect("a valid level").world();
        world.pose(world.find(name).expect("an entity")).translation
    }
}
