//! Loading scripts and what they require. One [`Modules`] is one version of all the code, and never changes.

use super::callbacks::CALLBACKS;
use super::frozen::{self, Watched};
use super::host::{Caller, Host};
use super::{errors, fast, sandbox};
use crate::diagnostic::{Diagnostic, Problem, Source, Span, closest, suggest};
use crate::id::EntityId;
use crate::level::{Assets, DEEPEST, FieldSource, Level, Placement, paths};
use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Table};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

/// Compiling is not metered, so size stands in for it.
const LARGEST_SCRIPT: usize = 4 << 20;

pub struct Module {
    pub source: Arc<Source>,
    pub value: mlua::Value,
    /// What it returned, or an empty table if that was not one.
    pub table: Table,
    /// In the order of `CALLBACKS`.
    pub callbacks: Vec<Option<Function>>,
    pub watched: Vec<Watched>,
}

impl Module {
    pub fn path(&self) -> &str {
        &self.source.path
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
    requires: RefCell<BTreeMap<String, BTreeSet<String>>>,
    loading: RefCell<Vec<String>>,
    /// Tests have globals of their own, and are not frozen.
    test_environment: Option<Table>,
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

    pub fn shadows_fast_properties(&self) -> bool {
        let shadows =
            |module: &Rc<Module>| fast::PROPERTIES.iter().any(|name| module.table.raw_get::<Function>(*name).is_ok());
        self.loaded.borrow().values().any(shadows)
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
    fn successor(&self, assets: &Arc<Assets>) -> Self {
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

    /// Whether a script, or anything that it requires, does something else in `new`. Comments and layout do not count.
    pub fn differs(&self, new: &Modules, path: &str) -> bool {
        let code = |modules: &Modules, path: &str| super::fingerprint::of(&modules.assets.source(path).ok()?.text);
        let is_shared = self.get(path).zip(new.get(path)).is_some_and(|(old, new)| Rc::ptr_eq(&old, &new));
        !is_shared && self.closure(path).iter().any(|part| code(self, part) != code(new, part))
    }
}

/// Whether `name` is assigned anywhere but where it is declared. It may be wrong, but only toward yes.
fn is_assigned(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (text[..at].trim_end(), text[at + name.len()..].trim_start());
        let is_declared = before.ends_with("local") || before.ends_with("local function");
        let is_compound = after.trim_start_matches(['+', '-', '*', '/', '%', '^', '.']).starts_with('=');
        !is_declared
            && (is_compound || after.starts_with(',') || after.starts_with("--") || before.ends_with("function"))
    })
}

impl Host {
    pub fn module_of(&self, id: EntityId) -> Option<Rc<Module>> {
        let world = self.world.borrow();
        let script = match world.get(id) {
            _ if id == EntityId::LEVEL => world.settings.script.as_ref(),
            Some(entity) => entity.def.script.as_ref(),
            None => world.graveyard.get(&id)?.def.script.as_ref(),
        };
        self.modules.borrow().get(script?)
    }

    pub fn require(&self, lua: &Lua, name: &mlua::Value) -> mlua::Result<mlua::Value> {
        let name = name
            .as_string()
            .ok_or_else(|| Problem::new("`require` takes a file's name", "write it like `require(\"./helpers\")`"))?;
        let (name, from) = (name.to_string_lossy(), self.calling_file(lua).unwrap_or_default());
        let path = paths::join(&self.folder(lua), &if name.ends_with(".lua") { name } else { name + ".lua" });
        let modules = match self.test_modules.borrow().as_ref().filter(|_| self.caller.get() == Caller::Test) {
            Some(tests) => tests.clone(),
            None => self.modules.borrow().clone(),
        };
        modules.requires.borrow_mut().entry(from).or_default().insert(path.clone());
        Ok(self.load_into(lua, &modules, &path)?.value.clone())
    }

    pub fn load_into(&self, lua: &Lua, modules: &Rc<Modules>, path: &str) -> mlua::Result<Rc<Module>> {
        if let Some(module) = modules.get(path) {
            return Ok(module);
        }
        let chain = modules.loading.borrow().clone();
        if chain.iter().any(|open| open == path) || chain.len() > DEEPEST {
            return Err(Problem::new(
                "these files require each other",
                format!("remove one link of {} → {path}", chain.join(" → ")),
            )
            .into());
        }
        let source = modules.assets.source(path)?;
        self.note_source(&source);
        modules.loading.borrow_mut().push(path.into());
        let outer = self.modules.replace(modules.clone());
        let module = self.as_caller(Caller::Loading, || self.run_file(lua, modules, source)).map(Rc::new);
        self.modules.replace(outer);
        modules.loading.borrow_mut().pop();
        modules.loaded.borrow_mut().insert(path.into(), module.clone()?);
        self.is_shadowed.set(
            self.is_shadowed.get()
                || fast::PROPERTIES
                    .iter()
                    .any(|name| module.iter().any(|it| it.table.raw_get::<Function>(*name).is_ok())),
        );
        module
    }

    /// Keeps a file's text, so that an error in it can show its line even if it never finishes loading.
    pub fn note_source(&self, source: &Arc<Source>) {
        let mut sources = self.other_sources.borrow_mut();
        sources.retain(|known| known.path != source.path);
        sources.push(source.clone());
    }

    pub fn compile(&self, lua: &Lua, source: &Arc<Source>, environment: &Table) -> mlua::Result<Function> {
        if source.text.len() > LARGEST_SCRIPT {
            return Err(Problem::new(
                format!("`{}` is larger than {} MB", source.path, LARGEST_SCRIPT >> 20),
                "split it with `require`",
            )
            .into());
        }
        // Only text is ever compiled, so a file cannot smuggle in bytecode. Old Macs end their lines with CR alone.
        let text = if source.text.contains('\n') {
            source.text.replace('\0', "\u{1}")
        } else {
            source.text.replace('\r', "\n")
        };
        let bytecode = sandbox::compiler(2).compile(text).map_err(|error| errors::syntax_error(source, &error))?;
        lua.load(bytecode)
            .set_name(format!("={}", source.path))
            .set_mode(ChunkMode::Binary)
            .set_environment(environment.clone())
            .into_function()
    }

    fn run_file(&self, lua: &Lua, modules: &Modules, source: Arc<Source>) -> mlua::Result<Module> {
        let environment = modules.test_environment.as_ref().unwrap_or(&self.helpers().environment);
        let value: mlua::Value = self.compile(lua, &source, environment)?.call(())?;
        let table = value.as_table().cloned().map_or_else(|| lua.create_table(), Ok)?;
        if modules.is_for_tests() {
            return Ok(Module { source, value, table, callbacks: Vec::new(), watched: Vec::new() });
        }
        // This is also what stops a half-written file from loading.
        if value.is_nil() {
            return Err(errors::Located(not_a_script(&source)).into());
        }
        let callbacks = CALLBACKS
            .iter()
            .map(|callback| Ok(table.get::<mlua::Value>(callback.name)?.as_function().cloned()))
            .collect::<mlua::Result<_>>()?;
        let watched =
            frozen::freeze(lua, &value, &format!("={}", source.path), |name| is_assigned(&source.text, name))?;
        Ok(Module { source, value, table, callbacks, watched })
    }

    /// Loads a script that is named while the level runs.
    pub fn load_script(&self, lua: &Lua, path: &str) -> mlua::Result<Rc<Module>> {
        let modules = self.modules.borrow().clone();
        let module = self.load_into(lua, &modules, path)?;
        if module.value.is_table() { Ok(module) } else { Err(errors::Located(not_a_script(&module.source)).into()) }
    }

    /// Loads every script that a level names into a new version of the code, and checks them. Nothing running changes.
    pub fn prepare(&self, lua: &Lua, level: &Level) -> Result<(Rc<Modules>, Vec<Diagnostic>), Vec<Diagnostic>> {
        let modules = Rc::new(self.modules.borrow().successor(&level.assets));
        let (mut scripts, mut found) = (BTreeMap::new(), Vec::new());
        let mut load = |path: &String, locate: &dyn Fn(Problem) -> Diagnostic, found: &mut Vec<Diagnostic>| {
            let loaded = scripts.entry(path.clone()).or_insert_with(|| {
                if self.depth.get() == 0 {
                    self.budget.begin_call();
                }
                let module =
                    level.assets.bytes(path).map_err(|problem| locate(problem.about("script"))).and_then(|_| {
                        let module = self.load_into(lua, &modules, path).map_err(|error| self.explain(&error, None))?;
                        if module.value.is_table() { Ok(module) } else { Err(not_a_script(&module.source)) }
                    });
                module.map_err(|error| found.extend((!found.contains(&error)).then_some(error))).ok()
            });
            loaded.clone()
        };
        if let Some(path) = &level.settings.script {
            load(path, &|problem| level.locate(problem), &mut found);
        }
        for entity in level.entities.iter().chain(level.prefabs.values().flatten()) {
            let module =
                entity.def.script.as_ref().and_then(|path| load(path, &|problem| entity.locate(problem), &mut found));
            let missing = module
                .and_then(|module| missing_field_function(entity, &module).or_else(|| untouchable(entity, &module)));
            found.extend(missing.filter(|error| found.len() < 100 && !found.contains(error)));
        }
        for module in scripts.values().flatten() {
            found.extend(misnamed_callbacks(module, &modules));
        }
        if found.iter().any(|diagnostic| diagnostic.is_error) { Err(found) } else { Ok((modules, found)) }
    }
}

fn not_a_script(source: &Arc<Source>) -> Diagnostic {
    let last_line = source.text.trim_end().lines().count();
    Problem::new("a script must return its table", "start it with `local thing = {}` and end it with `return thing`")
        .at(source.line_span(last_line))
}

fn missing_field_function(entity: &Placement, module: &Module) -> Option<Diagnostic> {
    let FieldSource::Script { method } = &entity.def.field.as_ref()?.source else { return None };
    module.table.get::<Function>(&**method).is_err().then(|| {
        let hint = suggest(method, module.function_names().iter().map(String::as_str));
        entity
            .locate(Problem::new(format!("`{}` has no function `{method}`", module.path()), hint).about("field.source"))
    })
}

fn untouchable(entity: &Placement, module: &Module) -> Option<Diagnostic> {
    let def = &entity.def;
    let is_only_drawn = def.model.is_some() && def.shape.is_none() && def.character.is_none() && def.mode.is_none();
    (is_only_drawn && module.table.get::<Function>("on_touch").is_ok()).then(|| {
        let hint = "a model is only drawn: add a shape too, as in `shape: Sphere(radius: 0.5)`";
        entity
            .locate(Problem::new("nothing can touch this entity, so `on_touch` never runs", hint).about("model"))
            .warning()
    })
}

/// A function that looks like a callback, is not one, and is not called by name anywhere.
fn misnamed_callbacks(module: &Module, modules: &Modules) -> Vec<Diagnostic> {
    let known = || CALLBACKS.iter().map(|callback| callback.name);
    let uses = |name: &str| {
        modules.loaded.borrow().values().map(|other| other.source.text.matches(name).count()).sum::<usize>()
    };
    let suspects = module
        .function_names()
        .into_iter()
        .filter(|name| name.to_lowercase().starts_with("on") && !known().any(|it| it == name));
    let report = |name: String| {
        let near = closest(&name, known());
        let span = module.span_of(&module.table.get(name.as_str()).ok()?)?;
        let diagnostic =
            Problem::new(format!("`{name}` is not a callback, so nothing calls it"), suggest(&name, known()))
                .at(span.find_word(&name).unwrap_or(span));
        match near {
            _ if uses(&name) > 1 && !known().any(|it| it.starts_with(&name)) => None,
            Some(_) => Some(diagnostic),
            None => name.starts_with("on_").then(|| diagnostic.warning()),
        }
    };
    suspects.filter_map(report).collect()
}
