//! The code that is loaded, and what is remembered to save time. None of it is state.

pub mod budget;
pub mod compile;
pub mod errors;
pub mod fingerprint;
pub mod frames;
pub mod frozen;
pub mod handle;
pub mod loading;
pub mod module;
pub mod sandbox;
pub mod stack;

use crate::diagnostic::{Diagnostic, Source};
use crate::id::EntityId;
use crate::level::Assets;
use errors::Sources;
use mlua::{Function, Lua, LuaString, RegistryKey, Table};
use module::{Module, Modules};
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// Our own Lua functions and tables.
pub struct Helpers {
    pub environment: Table,
    /// Copies a table and all that it holds. Its second argument says whether the copy is read-only.
    pub copy: RegistryKey,
}

/// A name that may be a function's.
pub struct Name {
    /// Lua has one copy of each text, which this keeps at its address.
    _text: LuaString,
    /// Whether some script's table has it.
    pub is_own: bool,
    /// The built-in method of entities, that of the level, and that of tasks.
    pub methods: [Option<RegistryKey>; 3],
}

/// Everything that has some callback, with its script.
pub type Listeners = Rc<[(EntityId, Rc<Module>)]>;

/// A function that waits, and its file.
pub type TaskCode = Rc<(Rc<Module>, Function)>;

pub struct Vm {
    pub helpers: OnceCell<Helpers>,
    modules: RefCell<Rc<Modules>>,
    /// The test file and what it requires, if one is loaded.
    pub test_modules: RefCell<Option<Rc<Modules>>>,
    /// By the address of its text. A key that is anywhere else can only be a property.
    names: RefCell<FxHashMap<usize, Name>>,
    /// Whether some script inherits through a function, which could answer to any name.
    pub has_open_names: std::cell::Cell<bool>,
    /// For each table of the heap, at its id plus 1: its view, or the fresh table itself.
    pub views: RegistryKey,
    /// Those that have `on_tick`, as of a version of the world's scripts.
    pub ticking: RefCell<Option<(u64, Listeners)>>,
    /// The functions of tasks, by their constants' addresses, which these keep in use.
    pub functions: RefCell<FxHashMap<usize, (frozen::Constant, TaskCode)>>,
    pub lua: mlua::WeakLua,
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
            names: RefCell::default(),
            has_open_names: Default::default(),
            views: lua.create_registry_value(lua.create_table()?)?,
            ticking: RefCell::default(),
            functions: RefCell::default(),
            lua: lua.weak(),
            sources: RefCell::default(),
            unfit_to_look_at: RefCell::default(),
        })
    }

    pub fn helpers(&self) -> &Helpers {
        self.helpers.get().expect("the sandbox has been built")
    }

    pub fn note_name(&self, text: LuaString, note: impl FnOnce(&mut Name)) {
        let address = text.as_bytes().as_ptr().addr();
        note(self.names.borrow_mut().entry(address).or_insert(Name {
            _text: text,
            is_own: false,
            methods: Default::default(),
        }));
    }

    /// `key` is Lua's own copy.
    #[inline]
    pub fn name(&self, key: &str) -> Option<Ref<'_, Name>> {
        Ref::filter_map(self.names.borrow(), |names| names.get(&key.as_ptr().addr())).ok()
    }

    /// The file-level table or function at an address.
    pub fn constant_at(&self, address: usize) -> Option<frozen::Constant> {
        self.modules.borrow().loaded.borrow().values().find_map(|module| module.constants.at(address).cloned())
    }

    pub fn modules(&self) -> Rc<Modules> {
        self.modules.borrow().clone()
    }

    pub fn module_or_test(&self, path: &str) -> Option<Rc<Module>> {
        self.modules().get(path).or_else(|| self.test_modules.borrow().as_ref()?.get(path))
    }

    /// Returns those that were in use.
    pub fn use_modules(&self, modules: Rc<Modules>) -> Rc<Modules> {
        self.ticking.take();
        self.functions.take();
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
