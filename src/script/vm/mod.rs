//! The code that is loaded, and what is remembered to save time. None of it is state.

pub mod budget;
pub mod compile;
pub mod errors;
pub mod fingerprint;
pub mod frozen;
pub mod handle;
pub mod loading;
pub mod module;
pub mod sandbox;

use crate::diagnostic::{Diagnostic, Source};
use crate::id::EntityId;
use crate::level::Assets;
use errors::Sources;
use mlua::{Function, Lua, LuaString, Table};
use module::{Module, Modules};
use rustc_hash::FxHashSet;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// Our own Lua functions and tables.
pub struct Helpers {
    pub environment: Table,
    /// Makes a read-only copy of a table.
    pub copy: Function,
    pub entity_methods: Table,
    pub level_methods: Table,
}

/// Everything that has some callback, with its script.
pub type Listeners = Rc<[(EntityId, Rc<Module>)]>;

pub struct Vm {
    pub helpers: OnceCell<Helpers>,
    modules: RefCell<Rc<Modules>>,
    /// The test file and what it requires, if one is loaded.
    pub test_modules: RefCell<Option<Rc<Modules>>>,
    /// Has a key for every name that some script's table has. No other needs looking for there.
    pub own_names: Table,
    /// Where the texts of those names, and of the methods' names, are. Lua has one copy of each, which the tables keep
    /// alive, so a key that is anywhere else can only be a property.
    function_names: RefCell<FxHashSet<usize>>,
    /// Those that have `on_tick`, as of a version of the world's scripts.
    pub ticking: RefCell<Option<(u64, Listeners)>>,
    /// The latest text of every file that has been run, for its errors.
    pub sources: RefCell<Vec<Arc<Source>>>,
    /// Scripted fields that ran away while they were only being looked at. Asking again would freeze the window.
    pub unfit_to_look_at: RefCell<Vec<String>>,
}

impl Vm {
    pub fn new(lua: &Lua, assets: Arc<Assets>) -> mlua::Result<Self> {
        Ok(Self {
            helpers: OnceCell::new(),
            modules: RefCell::new(Rc::new(Modules::new(assets))),
            test_modules: RefCell::default(),
            own_names: lua.create_table()?,
            function_names: RefCell::default(),
            ticking: RefCell::default(),
            sources: RefCell::default(),
            unfit_to_look_at: RefCell::default(),
        })
    }

    pub fn helpers(&self) -> &Helpers {
        self.helpers.get().expect("the sandbox has been built")
    }

    pub fn note_own_name(&self, name: &LuaString) -> mlua::Result<()> {
        self.own_names.raw_set(name, true).map(|()| self.note_function_name(name))
    }

    /// Some table must keep the name for as long as the machine lasts.
    pub fn note_function_name(&self, name: &LuaString) {
        self.function_names.borrow_mut().insert(name.as_bytes().as_ptr().addr());
    }

    /// `key` is Lua's own copy.
    #[inline]
    pub fn may_name_a_function(&self, key: &str) -> bool {
        self.function_names.borrow().contains(&key.as_ptr().addr())
    }

    pub fn modules(&self) -> Rc<Modules> {
        self.modules.borrow().clone()
    }

    /// Returns those that were in use.
    pub fn use_modules(&self, modules: Rc<Modules>) -> Rc<Modules> {
        self.ticking.take();
        self.unfit_to_look_at.take();
        self.modules.replace(modules)
    }

    /// Keeps a file's text, so that an error in it can show its line even if it never finishes loading.
    pub fn note_source(&self, source: &Arc<Source>) {
        let mut sources = self.sources.borrow_mut();
        sources.retain(|known| known.path != source.path);
        sources.push(source.clone());
    }

    /// `running` is the callback that was called, if the error is from one.
    pub fn explain(&self, error: &mlua::Error, running: Option<(&Module, &Function)>) -> Diagnostic {
        let in_use: Vec<_> = self.modules().loaded.borrow().values().map(|module| module.source.clone()).collect();
        let latest = self.sources.borrow().clone();
        // While a file loads, its newest text is the one that failed. At other times the running version's is.
        let sources = if running.is_some() { [in_use, latest] } else { [latest, in_use] };
        Sources(sources.concat()).explain(error, running.map(|(module, function)| module.span_of(function)))
    }
}
