//! The panels in the whole game loop, worked by clicks, drags and keys.

mod asking;
mod blocking;
mod building;
mod margins;
mod shipped;
mod tuning;
mod wiring;

use crate::app::{Game, Show, hud};
use crate::editor::Lens;
use crate::geometry::Vec3;
use crate::level::{Assets, Value};
use crate::project::tests::{GAP, Project};
use crate::project::{Disk, Session, read_recording};
use crate::runtime::recording::Playback;
use crate::runtime::{Entry, Runtime};
use egui::{Key, Modifiers, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use std::sync::Arc;

struct Bench {
    harness: Harness<'static, Game>,
    project: Project,
}

fn disk() -> Arc<Assets> {
    Assets::new(Arc::new(Disk))
}

impl Bench {
    /// Paused, with the panels open, after `play`.
    fn new(level: &str, play: impl FnOnce(&mut Project)) -> Self {
        let mut project = Project::new(level);
        play(&mut project);
        let session = std::mem::replace(&mut project.session, Session::around(Runtime::empty()));
        let mut bench = Self::of(project, session, None);
        bench.harness.run_steps(2);
        bench
    }

    fn of(project: Project, session: Session, show: Option<Show>) -> Self {
        Self::sized(project, session, show, [1280.0, 1400.0])
    }

    fn sized(project: Project, session: Session, show: Option<Show>, size: [f32; 2]) -> Self {
        let is_paused = show.is_none();
        let mut game = Game::new(session, show, |_| {});
        game.clock.is_paused = is_paused;
        let frame = move |ui: &mut egui::Ui, game: &mut Game| {
            game.update(1.0 / 60.0 + 1e-6);
            game.compose(1.0 / 60.0, size[0] / size[1]);
            game.ui(ui);
        };
        let builder = Harness::builder().with_size(size).with_context_setup(hud::set_style);
        Self { harness: builder.build_ui_state(frame, game), project }
    }

    fn game(&mut self) -> &mut Game {
        self.harness.state_mut()
    }

    fn runtime(&self) -> &Runtime {
        self.harness.state().session.runtime.as_ref().unwrap()
    }

    fn value(&self, property: &str) -> String {
        let world = self.runtime().world();
        let (id, path) = world.find_property(property).unwrap();
        world.authored(id, &path.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or(Value::None).to_ron("")
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn rect(&self, name: &str) -> egui::Rect {
        self.harness.query_all_by_label(name).last().unwrap_or_else(|| panic!("no `{name}` is shown")).rect()
    }

    fn click(&mut self, name: &str) {
        let at = self.rect(name).center();
        self.drag(&[at]);
    }

    fn drag(&mut self, points: &[Pos2]) {
        self.harness.hover_at(points[0]);
        self.harness.drag_at(points[0]);
        for point in points.iter() {
            self.harness.hover_at(*point);
        }
        self.harness.drop_at(points[points.len() - 1]);
        self.harness.run_steps(3);
    }

    /// Across a control, by shares of its width.
    fn slide(&mut self, name: &str, shares: &[f32]) {
        let rect = self.rect(name);
        self.drag(&shares.iter().map(|share| rect.left_center() + vec2(rect.width() * share, 0.0)).collect::<Vec<_>>());
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(4);
    }

    fn tap(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    fn type_in(&mut self, name: &str, text: &str) {
        self.click(name);
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.into()));
        self.harness.step();
    }

    fn enter(&mut self, name: &str, text: &str) {
        self.type_in(name, text);
        self.tap(Key::Enter);
    }

    /// Where a point of the world is in the window.
    fn seen(&self, point: impl Into<Vec3>) -> Pos2 {
        Lens::new(&self.harness.state().view.scene, self.harness.ctx.content_rect()).project(point.into()).unwrap()
    }

    fn selected(&self) -> Vec<String> {
        let (world, panels) = (self.runtime().world(), self.harness.state().panels.as_ref().unwrap());
        panels.selection.placed().into_iter().map(|index| world.level.entities[index].label()).collect()
    }

    fn run_until_paused(&mut self) {
        for _ in 0..1000 {
            if self.game().clock.is_paused {
                return self.harness.run_steps(3);
            }
            self.harness.step();
        }
        panic!("it never paused");
    }
}
