//! What `benches/` needs of the engine. This is no promise: it changes whenever the benchmarks do.
//!
//! A benchmark's scene is our own, so anything wrong with one is a panic.

mod moments;
mod questions;

use crate::geometry::{Build, Geometry, Shape, Vec3};
use crate::gravity::{EnclosingFields, Subject};
use crate::level::write_back::{Edit, Place};
use crate::level::{Assets, Level};
use crate::project::{Disk, Notice, Session, path_text};
use crate::runtime::{Entry, HISTORY_BUDGET, Runtime};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

#[cfg(feature = "window")]
pub use crate::app::Designer;
pub use crate::physics::rapier_world;
pub use crate::threads::set_thread_count;
pub use moments::{reach, run_test, ticks_until_test_sets};

/// Each file's name and text. The first is the level.
type Files<'a> = &'a [(&'a str, String)];

fn assets_of(files: Files) -> Arc<Assets> {
    let files = files.iter().map(|(name, text)| (name.to_string(), Arc::from(text.as_bytes())));
    Assets::new(Arc::new(files.collect::<BTreeMap<String, Arc<[u8]>>>()))
}

fn tune(session: &mut Session, setting: &str) {
    let runtime = session.runtime.as_ref().expect("a valid level");
    let (id, change) = runtime.read_setting(&setting.parse().expect("a setting")).expect("a property");
    let place = runtime.world().placed_index(id).map_or(Place::Level, Place::Entity);
    session.try_edit("tuned", |rewrite| rewrite.set(&[Edit { place, change }])).expect("a valid value");
}

#[cfg(feature = "window")]
impl Designer {
    /// Runs forward for `ticks`, makes a full jump, plays on for three seconds, and rewinds to just before the press.
    pub fn jump_and_rewind(&mut self, ticks: u64) {
        let session = self.session();
        for (entry, ticks) in [(Entry::Stick([0.0, 1.0]), ticks), (Entry::Action("jump".into(), true), 180)] {
            session.submit(entry).expect("a valid entry");
            for _ in 0..ticks {
                session.tick();
            }
        }
        session.seek(session.runtime.as_ref().expect("a valid level").frame() - 200);
    }

    /// `setting` is written as for `--set`.
    pub fn tune(&mut self, setting: &str) {
        tune(self.session(), setting);
    }
}

/// A level being played, as `plumb play` plays it.
pub struct Game(Session);

impl Game {
    pub fn new(files: Files) -> Self {
        Self(Session::open(assets_of(files), files[0].0, Vec::new()))
    }

    /// Runs from files, and watches them.
    pub fn watching(level: &std::path::Path) -> Self {
        let mut session = Session::open(Assets::new(Arc::new(Disk)), &path_text(level), Vec::new());
        session.watch(|| {});
        Self(session)
    }

    fn runtime(&self) -> &Runtime {
        assert!(self.0.errors.is_empty(), "{:?}", self.0.errors);
        self.0.runtime.as_ref().expect("a valid level")
    }

    fn submit(&mut self, entry: Entry) -> String {
        self.0.submit(entry).expect("a valid entry").text
    }

    pub fn tick(&mut self) {
        self.0.tick();
    }

    /// Applies any save that is ready, and returns whether there was one.
    pub fn poll(&mut self) -> bool {
        self.0.poll().iter().any(|notice| matches!(notice, Notice::Reloaded(_)))
    }

    pub fn hold_stick(&mut self, right: f32, forward: f32) {
        self.submit(Entry::Stick([right, forward]));
    }

    pub fn look(&mut self, right: f32) {
        self.submit(Entry::Look([right, 0.0]));
    }

    pub fn hold(&mut self, action: &str, is_held: bool) {
        self.submit(Entry::Action(action.into(), is_held));
    }

    /// `setting` is written as for `--set`.
    pub fn tune(&mut self, setting: &str) {
        tune(&mut self.0, setting);
    }

    pub fn reload(&mut self, files: Files) {
        let changes = files.iter().map(|(name, text)| (name.to_string(), Ok(Arc::from(text.as_bytes()))));
        let assets = self.runtime().world().level.assets.with_changes(changes);
        self.submit(Entry::Reload(Level::load(&assets, files[0].0).expect("a valid level")));
    }

    pub fn keep_history(&mut self) {
        self.0.keep_history(HISTORY_BUDGET);
    }

    /// Returns the frame that it reached.
    pub fn seek(&mut self, frame: u64) -> u64 {
        self.0.seek(frame);
        self.runtime().frame()
    }

    /// Where the player will go.
    pub fn trail(&mut self, ticks: u64) -> Vec<Vec3> {
        let player = self.runtime().world().player().expect("a player");
        self.0.trail(player, ticks, Duration::MAX).points
    }

    pub fn hash(&self) -> u64 {
        self.runtime().hash()
    }

    /// The value of a Lua expression.
    pub fn number(&mut self, lua: &str) -> f64 {
        self.runtime();
        self.submit(Entry::Console(lua.into())).parse().expect("a number")
    }

    /// Where the awake bodies are.
    pub fn awake(&self) -> Vec<Vec3> {
        let physics = &self.runtime().world().physics;
        (0..physics.awake_count()).map(|index| physics.awake_body(index).position()).collect()
    }

    /// Where the characters are.
    pub fn characters(&self) -> Vec<Vec3> {
        let world = self.runtime().world();
        world.entities().filter(|entity| entity.is_striding()).map(|entity| world.pose(entity.id).translation).collect()
    }

    pub fn fields_holding(&self, point: Vec3) -> usize {
        let (mut holders, world) = (EnclosingFields::new(), self.runtime().world());
        world.fields.sample(point, &mut Subject::default(), &|_, _| Vec3::ZERO, Some(&mut holders));
        holders.len()
    }
}

/// A mesh, as one body's magnet or `Surface` field searches it.
pub struct Surface {
    geometry: Arc<Geometry>,
    hint: u32,
}

impl Surface {
    pub fn new(obj: &str) -> Self {
        let shape = Shape::Mesh { file: "mesh.obj".into(), scale: Vec3::ONE, node: None };
        let geometry = assets_of(&[("mesh.obj", obj.into())]).geometry(&shape, Build::Scenery).expect("a valid mesh");
        Self { geometry, hint: 0 }
    }

    pub fn nearest(&mut self, point: Vec3) -> Vec3 {
        self.geometry.nearest(point, &mut self.hint).point
    }
}

/// All of a frame's work that comes before the GPU's.
#[cfg(feature = "window")]
#[derive(Default)]
pub struct Frame {
    builder: crate::view::scene::SceneBuilder,
    scene: crate::render::Scene,
    particles: crate::view::particles::Particles,
    batches: crate::render::Batches,
}

#[cfg(feature = "window")]
impl Frame {
    /// Looks at the origin. Returns how many things are in view, and the number of draw calls.
    pub fn prepare(&mut self, game: &Game, eye: Vec3) -> (usize, usize) {
        self.scene.camera = crate::render::Camera::looking_at(eye, Vec3::ZERO, Vec3::Y);
        self.builder.build(&game.runtime().world(), 0.5, &mut self.scene);
        self.particles
            .add_to(&mut self.scene, &game.runtime().world(), &self.builder.emitters, 0.5, &|_, _| Vec3::ZERO);
        let stats = self.batches.prepare(&self.scene, [1920, 1080]);
        (stats.visible, stats.draw_calls)
    }

    pub fn particle_count(&self) -> usize {
        self.scene.particles.len()
    }
}
