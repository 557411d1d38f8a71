//! What every binding shares.

use super::happening::Happening;
use super::state::ScriptState;
use super::turn::{Caller, Outbox, Turn};
use super::vm::Vm;
use super::vm::budget::{Budget, HARD_MEMORY, out_of_memory};
use super::vm::frozen::Constant;
use super::vm::loading::load_into;
use super::vm::module::Module;
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::level::paths;
use crate::world::World;
use mlua::Lua;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::{Rc, Weak};
use std::time::Instant;

pub struct Host {
    pub world: Rc<RefCell<World>>,
    pub vm: Vm,
    /// With the world, all that a snapshot holds.
    pub state: RefCell<ScriptState>,
    pub turn: Turn,
    pub budget: Budget,
    pub outbox: Outbox,
    pub observation: Observation,
    this: Weak<Self>,
}

/// It may read the world and the scripts, and must change neither.
pub trait Observer {
    fn see(&self, host: &Host, happening: &Happening);
}

#[derive(Default)]
pub struct Observation {
    /// False too while the observer itself runs, and while the runtime is muted.
    pub(super) is_on: Cell<bool>,
    pub(super) observer: RefCell<Option<Rc<dyn Observer>>>,
}

impl Observation {
    /// Returns whether it was on.
    pub fn switch(&self, is_on: bool) -> bool {
        self.is_on.replace(is_on)
    }
}

impl Host {
    pub fn new(lua: &Lua, world: Rc<RefCell<World>>) -> mlua::Result<Rc<Self>> {
        let vm = Vm::new(lua, world.borrow().level.assets.clone())?;
        let (state, turn, budget, outbox, observation) = Default::default();
        Ok(Rc::new_cyclic(|this| Self { world, vm, state, turn, budget, outbox, observation, this: this.clone() }))
    }

    pub fn shared(&self) -> Rc<Self> {
        self.this.upgrade().expect("it is in use")
    }

    pub fn caller(&self) -> Caller {
        self.turn.caller.get()
    }

    #[inline]
    pub fn check_loaded(&self) -> Result<(), Problem> {
        if self.caller() == Caller::Loading {
            return Err(Problem::new(
                "the level does not exist yet while a file is loading",
                "do this inside a function, such as `on_start`",
            ));
        }
        Ok(())
    }

    pub fn world(&self) -> Result<Ref<'_, World>, Problem> {
        self.check_loaded().map(|()| self.world.borrow())
    }

    pub fn world_mut(&self) -> Result<RefMut<'_, World>, Problem> {
        drop(self.world()?);
        if self.caller() == Caller::Goal {
            let hint = "it is asked at every tick of every try; change things before the search or after it";
            return Err(Problem::new("a function that a search asks may change nothing", hint));
        }
        if self.caller() == Caller::Question {
            let hint = "asking leaves the run as it was; change things from a script, or in the window's console";
            return Err(Problem::new("this expression may only read", hint));
        }
        let world =
            self.world.try_borrow_mut().ok().filter(|_| !matches!(self.caller(), Caller::Field | Caller::Preview));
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
        let of_act = self.turn.act_folder.borrow().clone().filter(|_| self.turn.depth.get() == 0);
        of_act.unwrap_or_else(|| {
            paths::folder(&self.calling_file(lua).unwrap_or_else(|| self.world.borrow().level.path().into())).into()
        })
    }

    /// The scripts of an entity, even a despawned one, or of the level.
    #[inline]
    pub fn modules_of(&self, id: EntityId) -> smallvec::SmallVec<[Rc<Module>; 2]> {
        let (world, modules) = (self.world.borrow(), self.vm.modules());
        world.scripts(id).iter().filter_map(|path| modules.get(path)).collect()
    }

    /// Its script at that path, if it runs.
    pub fn running(&self, id: EntityId, path: &str) -> Option<Rc<Module>> {
        self.modules_of(id).into_iter().find(|module| module.path() == path && self.is_active(id))
    }

    /// The table or the function itself. Its file is loaded if this machine has not yet needed it.
    pub fn constant(&self, lua: &Lua, constant: &Constant) -> mlua::Result<mlua::Value> {
        let module = load_into(self, lua, &self.vm.modules(), &constant.path)?;
        Ok(module.constants.named(&constant.name).map(|(_, value)| value.clone()).unwrap_or_default())
    }

    /// Refuses to keep that many more bytes, if scripts have hoarded all that they may.
    pub fn check_room_for(&self, bytes: usize) -> Result<(), Problem> {
        if self.state.borrow().bytes() + bytes > HARD_MEMORY { Err(out_of_memory()) } else { Ok(()) }
    }

    /// Adds the time since `started` to a script's.
    pub fn book(&self, script: &str, started: Instant) {
        if let Some(timings) = &mut *self.outbox.timings.borrow_mut() {
            *timings.entry(script.into()).or_default() += started.elapsed().as_secs_f64();
        }
    }

    pub fn is_present(&self, id: EntityId) -> bool {
        id == EntityId::LEVEL || self.world.borrow().get(id).is_some()
    }

    /// Whether its scripts run.
    pub fn is_active(&self, id: EntityId) -> bool {
        id == EntityId::LEVEL || self.world.borrow().get(id).is_some_and(|entity| entity.is_enabled)
    }

    pub fn is_suspended(&self, path: &str) -> bool {
        self.state.borrow().suspended.contains(path)
    }
}
