//! Loaded code. One [`Modules`] is one version of it all, to which files are only ever added.

use super::frozen::{Constants, Watched};
use crate::diagnostic::{Source, Span};
use crate::level::Assets;
use crate::lua_text::waits::{Rewritten, TaskFunction, Wait};
use crate::script::callback::Which;
use mlua::{Function, Table};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

pub struct Module {
    pub source: Arc<Source>,
    pub value: mlua::Value,
    /// What it returned, or an empty table if that was not one.
    pub table: Table,
    pub registered: mlua::RegistryKey,
    /// In the order of `CALLBACKS`.
    pub callbacks: Vec<Option<Function>>,
    pub watched: Vec<Watched>,
    pub constants: Constants,
    /// If it has functions that wait.
    pub rewritten: Option<Arc<Rewritten>>,
}

impl Module {
    pub fn path(&self) -> &str {
        &self.source.path
    }

    pub fn callback(&self, which: Which) -> Option<&Function> {
        self.callbacks[which.0].as_ref()
    }

    pub fn wait(&self, number: usize) -> Option<&Wait> {
        self.rewritten.as_ref()?.waits.get(number.checked_sub(1)?)
    }

    /// The functions that wait, among those that start on the same line as this one.
    pub fn task_functions(&self, function: &mlua::Value) -> impl Iterator<Item = &TaskFunction> + use<'_> {
        let line = function.as_function().and_then(|function| self.span_of(function)).map(|span| span.line());
        self.rewritten.iter().flat_map(|it| &it.functions).filter(move |it| Some(it.line) == line)
    }

    pub fn function_names(&self) -> Vec<String> {
        let functions =
            self.table.pairs::<mlua::Value, mlua::Value>().flatten().filter(|(_, value)| value.is_function());
        let mut names: Vec<String> =
            functions.filter_map(|(key, _)| Some(key.as_string()?.to_string_lossy())).collect();
        names.sort();
        names
    }

    /// The line on which a function starts, if that is in this file.
    pub fn span_of(&self, function: &Function) -> Option<Span> {
        let info = function.info();
        info.line_defined
            .filter(|_| info.source == Some(format!("={}", self.path())))
            .map(|line| self.source.line_span(line))
    }
}

pub struct Modules {
    pub assets: Arc<Assets>,
    pub loaded: RefCell<BTreeMap<String, Rc<Module>>>,
    /// What each file has required.
    pub requires: RefCell<BTreeMap<String, BTreeSet<String>>>,
    pub loading: RefCell<Vec<String>>,
    /// Tests have globals of their own, and are not frozen.
    pub test_environment: Option<Table>,
}

impl Modules {
    pub fn new(assets: Arc<Assets>) -> Self {
        Self {
            assets,
            loaded: RefCell::default(),
            requires: RefCell::default(),
            loading: RefCell::default(),
            test_environment: None,
        }
    }

    pub fn for_tests(assets: Arc<Assets>, environment: Table) -> Self {
        Self { test_environment: Some(environment), ..Self::new(assets) }
    }

    pub fn is_for_tests(&self) -> bool {
        self.test_environment.is_some()
    }

    pub fn get(&self, path: &str) -> Option<Rc<Module>> {
        self.loaded.borrow().get(path).cloned()
    }

    /// `path` and everything that it requires, however indirectly.
    fn closure(&self, path: &str) -> BTreeSet<String> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![path.to_owned()]);
        while let Some(path) = waiting.pop() {
            if found.insert(path.clone()) {
                waiting.extend(self.requires.borrow().get(&path).into_iter().flatten().cloned());
            }
        }
        found
    }

    /// The next version, which shares every module whose files are all unchanged.
    pub fn successor(&self, assets: &Arc<Assets>) -> Self {
        let next = Self::new(assets.clone());
        let loaded = self.loaded.borrow();
        let is_same = |path: &String| {
            loaded.get(path).is_some_and(|module| assets.source(path).is_ok_and(|new| new.text == module.source.text))
        };
        let same: BTreeSet<&String> = loaded.keys().filter(|path| is_same(path)).collect();
        for (path, module) in
            loaded.iter().filter(|(path, _)| self.closure(path).iter().all(|part| same.contains(part)))
        {
            next.loaded.borrow_mut().insert(path.clone(), module.clone());
            next.requires
                .borrow_mut()
                .extend(self.requires.borrow().get(path).map(|parts| (path.clone(), parts.clone())));
        }
        next
    }

    /// Whether both have the very same module for a file.
    pub fn shares(&self, other: &Modules, path: &str) -> bool {
        self.get(path).zip(other.get(path)).is_some_and(|(own, theirs)| Rc::ptr_eq(&own, &theirs))
    }

    /// Whether a script, or anything that it requires, does something else in `new`. Comments and layout do not count.
    pub fn differs(&self, new: &Modules, path: &str) -> bool {
        let code = |modules: &Modules, path: &str| super::fingerprint::of(&modules.assets.source(path).ok()?.text);
        !self.shares(new, path) && self.closure(path).iter().any(|part| code(self, part) != code(new, part))
    }
}
