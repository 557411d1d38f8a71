//! What `benches/` needs of the engine. This is no promise: it changes whenever the benchmarks do.
//!
//! A benchmark's scene is our own, so anything wrong with one is a panic.

use crate::geometry::{Build, Geometry, Shape, Vec3};
use crate::gravity::{Holders, Subject};
use crate::level::{Assets, Level};
use crate::project::{Disk, Notice, Session, path_text};
use crate::runtime::{Entry, Runtime};
use std::collections::BTreeMap;
use std::sync::Arc;

pub use crate::physics::{rapier_settings, set_thread_count};

/// Each file's name and text. The first is the level.
type Files<'a> = &'a [(&'a str, String)];

fn assets_of(files: Files) -> Arc<Assets> {
    let files = files.iter().map(|(name, text)| (name.to_string(), Arc::from(text.as_bytes())));
    Assets::new(Arc::new(files.collect::<BTreeMap<String, Arc<[u8]>>>()))
}

fn number(runtime: &mut Runtime, lua: &str) -> f64 {
    let output = runtime.take_output();
    assert!(output.is_empty(), "{output:?}");
    runtime.submit(Entry::Console(lua.into())).expect("valid Lua").text.parse().expect("a number")
}

/// A level that runs from memory.
pub struct Game(Runtime);

impl Game {
    pub fn new(files: Files) -> Self {
        let level = Level::load(&assets_of(files), files[0].0).expect("a valid level");
        Self(Runtime::new(level, &[]).expect("valid scripts").0)
    }

    pub fn tick(&mut self) {
        self.0.tick();
    }

    pub fn hold_stick(&mut self, right: f32, forward: f32) {
        self.0.submit(Entry::Stick([right, forward])).expect("input is never refused");
    }

    pub fn reload(&mut self, files: Files) {
        let changes = files.iter().map(|(name, text)| (name.to_string(), Ok(Arc::from(text.as_bytes()))));
        let assets = self.0.world().level.assets.with_changes(changes);
        self.0.submit(Entry::Reload(Level::load(&assets, files[0].0).expect("a valid level"))).expect("valid scripts");
    }

    /// Empties the journal, as a run that keeps no history does.
    pub fn forget_the_past(&mut self) {
        self.0.journal.forget_before(self.0.journal.cursor());
    }

    pub fn hash(&self) -> u64 {
        self.0.hash()
    }

    /// The value of a Lua expression.
    pub fn number(&mut self, lua: &str) -> f64 {
        number(&mut self.0, lua)
    }

    /// Where the awake bodies are.
    pub fn awake(&self) -> Vec<Vec3> {
        let physics = &self.0.world().physics;
        (0..physics.awake_count()).map(|index| physics.awake_body(index).position()).collect()
    }

    /// Where the characters are.
    pub fn characters(&self) -> Vec<Vec3> {
        let world = self.0.world();
        world.entities().filter(|entity| entity.is_striding()).map(|entity| world.pose(entity.id).translation).collect()
    }

    pub fn fields_holding(&self, point: Vec3) -> usize {
        let mut holders = Holders::new();
        self.0.world().fields.sample(point, &mut Subject::default(), &|_, _| Vec3::ZERO, Some(&mut holders));
        holders.len()
    }
}

/// A level that runs from files, and watches them.
pub struct Editing(Session);

impl Editing {
    pub fn open(level: &std::path::Path) -> Self {
        let mut session = Session::open(Assets::new(Arc::new(Disk)), &path_text(level), Vec::new());
        session.watch(|| {});
        Self(session)
    }

    /// Applies any save and runs a tick. Returns whether there was a save.
    pub fn frame(&mut self) -> bool {
        let has_reloaded = self.0.poll().iter().any(|notice| matches!(notice, Notice::Reloaded(_)));
        assert!(self.0.errors.is_empty(), "{:?}", self.0.errors);
        self.runtime().tick();
        has_reloaded
    }

    pub fn number(&mut self, lua: &str) -> f64 {
        number(self.runtime(), lua)
    }

    fn runtime(&mut self) -> &mut Runtime {
        self.0.runtime.as_mut().expect("a valid level")
    }
}

/// A mesh, as one body's magnet or `Surface` field searches it.
pub struct Surface {
    geometry: Arc<Geometry>,
    hint: u32,
}

impl Surface {
    pub fn new(obj: &str) -> Self {
        let shape = Shape::Mesh { file: "mesh.obj".into(), scale: Vec3::ONE };
        let geometry = assets_of(&[("mesh.obj", obj.into())]).geometry(&shape, Build::Scenery).expect("a valid mesh");
        Self { geometry, hint: 0 }
    }

    pub fn nearest(&mut self, point: Vec3) -> Vec3 {
        self.geometry.nearest(point, &mut self.hint).point
    }
}

/// All of a frame that needs no GPU: the camera, the scene, culling and batching.
#[cfg(feature = "window")]
#[derive(Default)]
pub struct Frames(crate::app::View, crate::render::Batches);

#[cfg(feature = "window")]
impl Frames {
    /// Returns how many instances there are, how many are in view, and the draw calls.
    pub fn prepare(&mut self, game: &Game) -> [usize; 3] {
        self.0.compose(&game.0, crate::app::Moment { alpha: 0.5, dt: 1.0 / 60.0, look: [0.0; 2], aspect: 16.0 / 9.0 });
        let crate::render::Stats { instances, visible, draw_calls } = self.1.prepare(&self.0.scene, [1280, 720]);
        [instances, visible, draw_calls]
    }
}
