//! The camera, the scene, input and the overlays, tested as data with no window and no GPU.

mod camera;
mod hud;
mod input;
mod joints;
mod overlays;
mod scene;

use crate::diagnostic::Diagnostic;
use crate::geometry::Vec3;
use crate::level::{Assets, Level};
use crate::render::Camera;
use crate::runtime::{Entry, Runtime};
use crate::view::View;
use crate::view::camera::Moment;
use std::collections::BTreeMap;
use std::sync::Arc;

const DT: f32 = 1.0 / 60.0;
/// A floor whose top is at 0, and a player who stands on it.
const FLOOR: &str = r#"(name: "floor", position: (0, -0.5, 0), shape: Box(size: (200, 1, 200))),
    (name: "hero", player: true, character: (), position: (0, 0.9, 0)),"#;

fn load(text: &str) -> Result<Arc<Level>, Vec<Diagnostic>> {
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let mut picture = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(40, 20).write_to(&mut picture, image::ImageFormat::Png).unwrap();
    let files = [
        ("level.ron", text.as_bytes()),
        ("triangle.obj", triangle.as_bytes()),
        ("wide.png", picture.get_ref()),
        ("even.ttf", epaint_default_fonts::HACK_REGULAR),
        ("hollow.ttf", b"\0\x01\0\0\0\0\0\0\0\0\0\0"),
    ];
    let files: BTreeMap<String, Arc<[u8]>> = files.map(|(path, bytes)| (path.into(), bytes.into())).into();
    Level::load(&Assets::new(Arc::new(files)), "level.ron")
}

/// A running level and what is seen of it.
struct Rig {
    runtime: Runtime,
    view: View,
}

impl Rig {
    fn new(settings: &str, entities: &str) -> Self {
        let level = load(&format!("Level({settings} entities: [{entities}])")).unwrap();
        let mut rig = Self { runtime: Runtime::new(level, &[]).unwrap().0, view: View::default() };
        rig.show(1.0, [0.0; 2]);
        rig
    }

    /// A frame that takes no time.
    fn show(&mut self, alpha: f32, look: [f32; 2]) -> Camera {
        self.view.compose(&self.runtime, Moment { alpha, dt: 0.0, look, aspect: 2.0 });
        self.view.scene.camera
    }

    /// Draws a frame after each.
    fn ticks(&mut self, count: usize) -> Camera {
        for _ in 0..count {
            self.runtime.tick();
            self.view.compose(&self.runtime, Moment { alpha: 1.0, dt: DT, look: [0.0; 2], aspect: 2.0 });
        }
        self.view.scene.camera
    }

    fn submit(&mut self, entry: Entry) {
        self.runtime.submit(entry).unwrap();
    }

    fn lua(&mut self, line: &str) {
        self.submit(Entry::Console(line.into()));
    }

    fn position(&self, name: &str) -> Vec3 {
        let world = self.runtime.world();
        world.pose(world.find(name).unwrap()).translation
    }
}

#[track_caller]
fn assert_near(actual: Vec3, expected: Vec3, tolerance: f32) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
