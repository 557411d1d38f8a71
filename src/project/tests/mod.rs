//! Sessions in a small project on the disk, driven as the window drives them.

mod capture;
mod endings;
mod recordings;
mod rescue;
mod rewind;
mod saving;

use super::document::as_saved;
use super::session::reloader::Prepared;
use super::{Disk, Session, path_text};
use crate::diagnostic::Diagnostic;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Assets;
use crate::level::write_back::{Edit, Place};
use crate::runtime::recording::{Playback, Recording};
use crate::runtime::{Entry, HISTORY_BUDGET, Runtime};
use std::cell::Ref;
use std::sync::Arc;

/// A jump of 6 m/s at a run of 6 m/s covers 72/g metres: 3.6 at 20 m/s², and 7.2 at 10. The gap is 6.
pub const GAP: &str = r#"// Two ledges.
Level(
    entities: [
        (name: "hero", position: (0, 0.9, 0), character: (), player: true),
        (name: "near", position: (0, -0.5, 0), shape: Box(size: (6, 1, 8))),
        (name: "far", position: (0, -0.5, -20), shape: Box(size: (6, 1, 20))),
        (
            name: "moon",
            field: (source: Direction(0, -1, 0), strength: 20), // too strong
        ),
    ],
)
"#;

/// Bodies, spawns, despawns, timers, random numbers and state.
const BUSY: &str = r#"Level(
    script: "rain.lua",
    params: { "lift": 3 },
    prefabs: { "crate": (shape: Box(size: (0.6, 0.6, 0.6)), body: (), script: "crate.lua", bounce: 0.1) },
    entities: [
        (name: "planet", shape: Sphere(radius: 6), field: (source: Point, strength: 12)),
        (name: "hero", position: (0, 6.9, 0), character: (), player: true),
        (name: "ball", position: (1, 8, -2), shape: Sphere(radius: 0.5), body: ()),
        (name: "disc", position: (0, 5.5, -4), shape: Cylinder(radius: 2, height: 0.4), spin: (0, 60, 0)),
        // more
    ],
)
"#;

const RAIN: &str = r#"local rain = {}
function rain:on_start() self:every(0.3, "drop") end
function rain:drop()
    self.state.count = (self.state.count or 0) + 1
    print("drop", self.state.count)
    level:spawn("crate", { position = vec(math.random() * 4 - 2, 6 + self.params.lift, math.random() * 4 - 2) })
end
return rain
"#;

const CRATE: &str = r#"local crate = {}
function crate:on_start() self:after(1.5, "vanish") end
function crate:vanish() self:despawn() end
function crate:on_bump(other) self.state[other] = (self.state[other] or 0) + 1 end
return crate
"#;

pub struct Project {
    folder: tempfile::TempDir,
    pub session: Session,
}

impl Project {
    pub fn new(level: &str) -> Self {
        Self::with_budget(level, HISTORY_BUDGET)
    }

    fn with_budget(level: &str, budget: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("level.ron", level), ("rain.lua", RAIN), ("crate.lua", CRATE)] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let mut session = Session::open(disk(), &path_text(&folder.path().join("level.ron")), Vec::new());
        assert_eq!(session.errors, []);
        session.keep_history(budget);
        session.record(None).unwrap();
        Self { folder, session }
    }

    pub fn path(&self, name: &str) -> String {
        path_text(&self.folder.path().join(name))
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn runtime(&self) -> &Runtime {
        self.session.runtime.as_ref().unwrap()
    }

    pub fn world(&self) -> Ref<'_, crate::world::World> {
        self.runtime().world()
    }

    pub fn id(&self, name: &str) -> EntityId {
        self.world().find(name).unwrap()
    }

    pub fn position(&self, name: &str) -> Vec3 {
        self.world().pose(self.id(name)).translation
    }

    pub fn value(&self, property: &str) -> Option<crate::level::Value> {
        let (id, path) = self.world().find_property(property).ok()?;
        self.world().authored(id, &path.iter().map(String::as_str).collect::<Vec<_>>())
    }

    pub fn ticks(&mut self, count: u64) {
        for _ in 0..count {
            self.session.tick();
        }
    }

    pub fn submit(&mut self, entry: Entry) {
        self.session.submit(entry).unwrap();
    }

    /// As the inspector would: in the entity's own text, or in its prefab's if it was spawned.
    pub fn tune(&mut self, setting: &str) {
        let (id, change) = self.runtime().read_setting(&setting.parse().unwrap()).unwrap();
        let prefab = self.world().get(id).and_then(|it| it.def.prefab.clone());
        let place = self.world().placed_index(id).map(Place::Entity).or(prefab.map(|it| Place::Prefab(it, 0)));
        let edit = Edit { place: place.unwrap_or(Place::Level), change };
        self.session.edit(setting, |rewrite| rewrite.set(&[edit])).unwrap();
        self.session.finish_edit();
    }

    /// Saves a file from an editor, and delivers it as the watcher would.
    pub fn edit(&mut self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
        let unsaved = self.session.document.files.clone();
        let disk = as_saved(&self.world().level.assets, &unsaved)
            .with_changes([(self.path(name), Ok(text.as_bytes().into()))]);
        self.session.commit(Prepared::new(self.session.path(), vec![name.into()], disk, unsaved));
    }

    /// The warnings since this was last called.
    fn warnings(&mut self) -> Vec<String> {
        let warning = |notice| if let super::Notice::Diagnostic(it) = notice { Some(it.message) } else { None };
        self.session.poll().into_iter().filter_map(warning).collect()
    }

    /// In `GAP`: runs, jumps from the edge at tick 42, and goes on until tick 150.
    pub fn jump(&mut self) {
        self.submit(Entry::Stick([0.0, 1.0]));
        self.ticks(42);
        self.submit(Entry::Action("jump".into(), true));
        self.ticks(108);
    }
}

fn disk() -> Arc<Assets> {
    Assets::new(Arc::new(Disk))
}

/// Plays from tick 0 in a new runtime, with no snapshot.
fn replay(recording: Recording) -> Result<Runtime, Diagnostic> {
    let (mut playback, mut runtime, _) = Playback::start(&disk(), recording).map_err(|errors| errors[0].clone())?;
    loop {
        if let Some(result) = playback.advance(&mut runtime) {
            return result.map(|()| runtime);
        }
    }
}
