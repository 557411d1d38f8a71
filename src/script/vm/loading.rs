//! Loading scripts and what they require.

use super::compile::compile_script;
use super::module::{Module, Modules};
use super::{errors, frozen};
use crate::diagnostic::{Diagnostic, Problem, Source};
use crate::level::{DEEPEST, Level, ScriptList, Typed, Value, paths};
use crate::lua_text;
use crate::script::callback::CALLBACKS;
use crate::script::host::Host;
use crate::script::lints::{hidden_values, misnamed_callbacks, missing_field_function, shared_function, untouchable};
use crate::script::turn::Caller;
use mlua::{Lua, Table};
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub fn require(host: &Host, lua: &Lua, name: &mlua::Value) -> mlua::Result<mlua::Value> {
    let name = name
        .as_string()
        .ok_or_else(|| Problem::new("`require` takes a file's name", "write it like `require(\"./helpers\")`"))?;
    let (name, from) = (name.to_string_lossy(), host.calling_file(lua).unwrap_or_default());
    let modules = match host.vm.test_modules.borrow().as_ref().filter(|_| host.caller() == Caller::Test) {
        Some(tests) => tests.clone(),
        None => host.vm.modules(),
    };
    let ((usual, exact), folder) = (paths::required(&name), host.folder(lua));
    let exact = exact.map(|it| paths::join(&folder, &it)).filter(|it| modules.assets.bytes(it).is_ok());
    let path = &exact.unwrap_or_else(|| paths::join(&folder, &usual));
    modules.requires.borrow_mut().entry(from).or_default().insert(path.clone());
    Ok(load_into(host, lua, &modules, path)?.value.clone())
}

pub fn load_into(host: &Host, lua: &Lua, modules: &Rc<Modules>, path: &str) -> mlua::Result<Rc<Module>> {
    if let Some(module) = modules.get(path) {
        return Ok(module);
    }
    let chain = modules.loading.borrow().clone();
    if chain.iter().any(|open| open == path) {
        let hint = format!("remove one link of {} → {path}", chain.join(" → "));
        return Err(Problem::new("these files require each other", hint).into());
    }
    if chain.len() > DEEPEST {
        return Err(Problem::new(format!("`require` nests at most {DEEPEST} deep"), "require it from higher up").into());
    }
    let source = modules.assets.source(path).map_err(|problem| match problem.span {
        Some(_) => mlua::Error::from(errors::Located(problem.into())),
        None => problem.into(),
    })?;
    host.vm.note_source(&source);
    modules.loading.borrow_mut().push(path.into());
    let outer = host.vm.use_modules(modules.clone());
    let module = host
        .budget
        .apart(|| host.turn.as_caller(Caller::Loading, || run_file(host, lua, modules, source)))
        .map(Rc::new);
    host.vm.use_modules(outer);
    modules.loading.borrow_mut().pop();
    modules.loaded.borrow_mut().insert(path.into(), module.clone()?);
    module
}

fn run_file(host: &Host, lua: &Lua, modules: &Modules, source: Arc<Source>) -> mlua::Result<Module> {
    let environment = modules.test_environment.as_ref().unwrap_or(&host.vm.helpers().environment);
    let rewrite = || host.budget.off_the_clock(|| lua_text::with_waits_rewritten(&source.text));
    let rewritten = if modules.is_for_tests() { None } else { rewrite() };
    let compiled = compile_script(lua, &source, environment, rewritten.as_deref())?;
    if let Some(error) = host.budget.off_the_clock(|| modules.assets.params(&source.path)).errors.first() {
        return Err(errors::Located(error.clone()).into());
    }
    let value: mlua::Value = compiled.call(())?;
    let table = value.as_table().cloned().map_or_else(|| lua.create_table(), Ok)?;
    let registered = lua.create_registry_value(&table)?;
    if modules.is_for_tests() {
        let (callbacks, watched, constants) = Default::default();
        return Ok(Module { source, value, table, registered, callbacks, watched, constants, rewritten });
    }
    // This is also what stops a half-written file from loading.
    if value.is_nil() {
        return Err(errors::Located(not_a_script(&source)).into());
    }
    let callbacks = CALLBACKS
        .iter()
        .map(|callback| Ok(table.get::<mlua::Value>(callback.name)?.as_function().cloned()))
        .collect::<mlua::Result<_>>()?;
    note_names(host, &table);
    let outline = LazyCell::new(|| host.budget.off_the_clock(|| lua_text::outline(&source.text)));
    let (constants, watched) = frozen::freeze(
        lua,
        &value,
        &source.path,
        |address| host.vm.constant_at(address),
        |name| outline.may_assign(name),
    )?;
    Ok(Module { source, value, table, registered, callbacks, watched, constants, rewritten })
}

/// Notes the names that a script's table answers to, inherited ones included.
fn note_names(host: &Host, table: &Table) {
    let inherited = |table: &mlua::Value| table.as_table()?.metatable()?.raw_get::<mlua::Value>("__index").ok();
    for holder in std::iter::successors(Some(mlua::Value::Table(table.clone())), inherited).take(DEEPEST) {
        if let mlua::Value::Table(table) = holder {
            for (key, _) in table.pairs::<mlua::Value, mlua::Value>().flatten() {
                if let mlua::Value::String(name) = key {
                    host.vm.note_name(name, |name| name.is_own = true);
                }
            }
        } else if holder.is_function() {
            host.vm.has_open_names.set(true);
        }
    }
}

/// Loads what a `script` that is given while the level runs names.
pub fn load_scripts(host: &Host, lua: &Lua, value: &Value) -> mlua::Result<()> {
    let mut loaded = Vec::new();
    for path in ScriptList::from_value(value)?.iter() {
        let module = load_into(host, lua, &host.vm.modules(), path)?;
        if !module.value.is_table() {
            return Err(errors::Located(not_a_script(&module.source)).into());
        }
        loaded.push(module);
    }
    shared_function(&loaded).map_or(Ok(()), |problem| Err(problem.into()))
}

/// A script's params are read from its text, so all that is left to do is to refuse a call that was not seen there.
pub fn param(host: &Host, lua: &Lua, name: Option<String>) -> Result<(), Problem> {
    let declared = host.vm.modules().assets.params(&host.calling_file(lua).unwrap_or_default());
    if host.caller() == Caller::Loading && declared.params.iter().any(|it| Some(&*it.name) == name.as_deref()) {
        return Ok(());
    }
    let hint = "write `param(\"speed\", { default = 3 })` at the top of the script, outside any function";
    Err(Problem::new("a param cannot be declared here", hint).about("param"))
}

/// Loads every script that a level names into a new version of the code, and checks them. Nothing running changes.
pub fn prepare(host: &Host, lua: &Lua, level: &Level) -> Result<(Rc<Modules>, Vec<Diagnostic>), Vec<Diagnostic>> {
    let modules = Rc::new(host.vm.modules().successor(&level.assets));
    let (mut scripts, mut found) = (BTreeMap::new(), Vec::new());
    let mut load = |path: &String, locate: &dyn Fn(Problem) -> Diagnostic, found: &mut Vec<Diagnostic>| {
        let loaded = scripts.entry(path.clone()).or_insert_with(|| {
            if host.turn.depth.get() == 0 {
                host.budget.begin_call();
            }
            let module = level.assets.bytes(path).map_err(|problem| locate(problem.about("script"))).and_then(|_| {
                let module = load_into(host, lua, &modules, path).map_err(|error| host.vm.explain(&error, None))?;
                if module.value.is_table() { Ok(module) } else { Err(not_a_script(&module.source)) }
            });
            module.map_err(|error| found.extend((!found.contains(&error)).then_some(error))).ok()
        });
        loaded.clone()
    };
    let mut shared = BTreeMap::new();
    let mut load_all = |paths: &ScriptList, locate: &dyn Fn(Problem) -> Diagnostic, found: &mut Vec<Diagnostic>| {
        let loaded: Vec<Option<Rc<Module>>> = paths.iter().map(|path| load(path, locate, found)).collect();
        let loaded: Vec<Rc<Module>> = loaded.into_iter().collect::<Option<_>>().unwrap_or_default();
        if loaded.len() > 1 && shared.insert(paths.clone(), ()).is_none() {
            found.extend(shared_function(&loaded).map(locate));
        }
        loaded
    };
    load_all(&level.settings.script, &|problem| level.locate(problem), &mut found);
    for entity in level.entities.iter().chain(level.prefabs.values().flatten()).filter(|it| !it.def.script.is_empty()) {
        let loaded = load_all(&entity.def.script, &|problem| entity.locate(problem), &mut found);
        let missing = loaded.first().and_then(|_| missing_field_function(entity, &loaded));
        let missing = missing.or_else(|| loaded.iter().find_map(|module| untouchable(entity, module)));
        found.extend(missing.filter(|error| found.len() < 100 && !found.contains(error)));
    }
    // A script that has failed to load may be the one that calls it by name.
    let are_all_loaded = scripts.values().all(Option::is_some);
    for module in scripts.values().flatten() {
        found.extend(hidden_values(module));
        if are_all_loaded {
            found.extend(misnamed_callbacks(module, &modules));
        }
    }
    found.extend(crate::script::tasks::lints::findings(&modules));
    found.extend(crate::script::art_lints::art_findings(level, &modules));
    if found.iter().any(|diagnostic| diagnostic.is_error) { Err(found) } else { Ok((modules, found)) }
}

/// Makes the code match the world, after that has been put back from a snapshot. What fails to load now failed then.
pub fn load_for_world(host: &Host, lua: &Lua) {
    let (level, mut modules) = (host.world.borrow().level.clone(), host.vm.modules());
    host.budget.begin_call();
    let heard = host.outbox.output.borrow().len();
    if !Arc::ptr_eq(&modules.assets, &level.assets) {
        modules = prepare(host, lua, &level).map_or_else(|_| Rc::new(modules.successor(&level.assets)), |(new, _)| new);
        host.vm.use_modules(modules.clone());
    }
    let is_missing = |path: &&str| !modules.loaded.borrow().contains_key(*path);
    let missing: Vec<String> = host.world.borrow().scripted.ever_used().filter(is_missing).map(String::from).collect();
    for path in missing {
        load_into(host, lua, &modules, &path).ok();
    }
    host.vm.ticking.take();
    host.outbox.output.borrow_mut().truncate(heard);
}

fn not_a_script(source: &Arc<Source>) -> Diagnostic {
    let last_line = source.text.trim_end().lines().count();
    Problem::new("a script must return its table", "start it with `local thing = {}` and end it with `return thing`")
        .at(source.line_span(last_line))
}
