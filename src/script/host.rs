//! What every binding shares.

use super::budget::Budget;
use super::data::Data;
use super::modules::{Module, Modules};
use crate::diagnostic::{Diagnostic, Problem};
use crate::id::EntityId;
use crate::level::{Level, paths};
use crate::world::World;
use mlua::{Function, LightUserData, Lua, Table};
use serde::{Deserialize, Serialize};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

/// Whose code is running, which decides what it may do.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    /// The top of a file. There is no world yet.
    Loading,
    Script,
    /// A scripted field, which may only read.
    Field,
    /// A test. It runs once, so its changes go through the journal.
    Test,
}

/// A change that a test made, in a form that can be done again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Act {
    Write { target: EntityId, path: Vec<String>, value: Data, folder: String },
    Call { target: EntityId, method: String, arguments: Vec<Data>, folder: String },
}

#[derive(Clone, Debug)]
pub enum Output {
    Print(String),
    /// A script failed, and is suspended.
    Error(Diagnostic),
}

/// A change of level, which waits until no callback is running.
pub enum Request {
    Restart(Data),
    Load(Arc<Level>, Rc<Modules>, Data),
}

/// Our own Lua functions and tables.
pub struct Helpers {
    pub environment: Table,
    pub copy: Function,
    pub entity_methods: Table,
    pub level_methods: Table,
    pub names: super::access::Names,
}

pub struct Host {
    pub world: Rc<RefCell<World>>,
    pub helpers: std::cell::OnceCell<Helpers>,
    pub modules: RefCell<Rc<Modules>>,
    /// Whether some script defines a function named like a property that has a fast path.
    pub is_shadowed: Cell<bool>,
    /// Each `state`, by handle.
    pub states: RefCell<Table>,
    /// The states that have been reached, and so perhaps changed, since they were last checked.
    pub reached: RefCell<Vec<EntityId>>,
    /// The entities that have `on_tick`, as of a version of `World::scripted`.
    pub ticking: RefCell<Option<(u64, Ticking)>>,
    pub suspended: RefCell<BTreeSet<String>>,
    pub has_level_started: Cell<bool>,
    /// False while `--set` is being applied, before any `on_start`.
    pub has_begun: Cell<bool>,
    /// Whether any script has run since file-level locals were last checked.
    pub has_run: Cell<bool>,
    pub request: RefCell<Option<Request>>,
    /// How many times the level has changed since the last tick or call ended.
    pub changes_of_level: Cell<usize>,
    pub output: RefCell<Vec<Output>>,
    pub acts: RefCell<Vec<Act>>,
    pub budget: Budget,
    pub caller: Cell<Caller>,
    /// How many callbacks are running, one inside another.
    pub depth: Cell<usize>,
    /// What paths are relative to while an act is done again, when there is no Lua file to ask.
    pub act_folder: RefCell<Option<String>>,
    /// What the paths in a copied part are made relative to.
    pub part_folder: RefCell<String>,
    /// A test may hold any handle, so no despawned entity is forgotten.
    pub is_testing: Cell<bool>,
    pub test_modules: RefCell<Option<Rc<Modules>>>,
    pub graves_when_swept: Cell<usize>,
    /// The most Lua memory that snapshots may be holding.
    pub copied_bytes: Cell<usize>,
    /// The latest text of every file that has been run, for its errors.
    pub other_sources: RefCell<Vec<Arc<crate::diagnostic::Source>>>,
    pub timings: RefCell<Option<BTreeMap<String, f64>>>,
}

pub type Ticking = Rc<[(EntityId, Rc<Module>)]>;

pub fn handle(id: EntityId) -> mlua::Value {
    mlua::Value::LightUserData(LightUserData(std::ptr::without_provenance_mut(id.to_bits() as usize)))
}

pub fn id_of(handle: LightUserData) -> EntityId {
    EntityId::from_bits(handle.0.addr() as u64)
}

const _: () = assert!(usize::BITS == 64, "an entity's id travels through Lua as a 64-bit pointer");

impl From<Problem> for mlua::Error {
    fn from(problem: Problem) -> Self {
        mlua::Error::external(problem)
    }
}

impl Host {
    pub fn new(lua: &Lua, world: Rc<RefCell<World>>) -> mlua::Result<Self> {
        let modules = Rc::new(Modules::new(world.borrow().level.assets.clone()));
        Ok(Self {
            world,
            helpers: Default::default(),
            modules: RefCell::new(modules),
            is_shadowed: Cell::new(false),
            states: RefCell::new(lua.create_table()?),
            reached: RefCell::default(),
            ticking: RefCell::default(),
            suspended: RefCell::default(),
            has_level_started: Cell::new(false),
            has_begun: Cell::new(false),
            has_run: Cell::new(false),
            request: RefCell::default(),
            changes_of_level: Cell::new(0),
            output: RefCell::default(),
            acts: RefCell::default(),
            budget: Budget::default(),
            caller: Cell::new(Caller::Script),
            depth: Cell::new(0),
            act_folder: RefCell::default(),
            part_folder: RefCell::default(),
            is_testing: Cell::new(false),
            test_modules: RefCell::default(),
            graves_when_swept: Cell::new(0),
            copied_bytes: Cell::new(0),
            other_sources: RefCell::default(),
            timings: RefCell::default(),
        })
    }

    pub fn helpers(&self) -> &Helpers {
        self.helpers.get().expect("the sandbox has been built")
    }

    pub fn as_caller<T>(&self, caller: Caller, run: impl FnOnce() -> T) -> T {
        let before = self.caller.replace(caller);
        let result = run();
        self.caller.set(before);
        result
    }

    pub fn world(&self) -> Result<Ref<'_, World>, Problem> {
        if self.caller.get() == Caller::Loading {
            return Err(Problem::new(
                "the level does not exist yet while a file is loading",
                "do this inside a function, such as `on_start`",
            ));
        }
        Ok(self.world.borrow())
    }

    pub fn world_mut(&self) -> Result<RefMut<'_, World>, Problem> {
        drop(self.world()?);
        let world = self.world.try_borrow_mut().ok().filter(|_| self.caller.get() != Caller::Field);
        world.ok_or_else(|| {
            Problem::new(
                "a field's function may change nothing",
                "it runs whenever gravity is asked for; change things in `on_tick`",
            )
        })
    }

    /// The file of the nearest Lua function that is not our own.
    pub fn calling_file(&self, lua: &Lua) -> Option<String> {
        let files =
            (0..12).map_while(|level| lua.inspect_stack(level, |frame| frame.source().source.map(String::from)));
        files.flatten().find_map(|name| name.strip_prefix('=').filter(|name| !name.starts_with('[')).map(String::from))
    }

    /// What a path in the running code is relative to.
    pub fn folder(&self, lua: &Lua) -> String {
        let of_act = self.act_folder.borrow().clone().filter(|_| self.depth.get() == 0);
        of_act.unwrap_or_else(|| {
            paths::folder(&self.calling_file(lua).unwrap_or_else(|| self.world.borrow().level.path().into())).into()
        })
    }

    pub fn use_modules(&self, modules: Rc<Modules>) {
        self.is_shadowed.set(modules.shadows_fast_properties());
        self.modules.replace(modules);
        self.ticking.take();
    }

    pub fn replace_world(&self, lua: &Lua, world: World, modules: Rc<Modules>) {
        self.world.replace(world);
        self.use_modules(modules);
        self.states.borrow().clear().ok();
        self.suspended.take();
        self.reached.take();
        self.has_level_started.set(false);
        lua.gc_step().ok();
    }
}
