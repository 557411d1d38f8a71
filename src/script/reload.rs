//! Edits, and what they mean for running scripts.

use super::callback::ON_RELOAD;
use super::calls::{listeners, notify, start_all, tell_missed};
use super::finish::finish_turn;
use super::host::Host;
use super::state::storing::item_at;
use super::state::table::Item;
use super::tasks;
use super::vm::frozen::Constant;
use super::vm::handle::handle;
use super::vm::loading::{load_into, load_scripts, prepare};
use super::vm::module::{Module, Modules};
use super::vm::stack;
use crate::diagnostic::{Diagnostic, Problem};
use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::patch::Patch;
use crate::level::{Level, Text};
use crate::world::ReloadReport;
use mlua::{Function, Lua};
use std::rc::Rc;
use std::sync::Arc;

pub fn reload(
    host: &Host,
    lua: &Lua,
    level: Arc<Level>,
    patch: Option<&Patch>,
) -> Result<(ReloadReport, Vec<Diagnostic>), Vec<Diagnostic>> {
    let (modules, mut warnings) = prepare(host, lua, &level)?;
    // Scripts that other scripts assigned are named nowhere in the level.
    let assigned: Vec<String> = host.world.borrow().scripted.users().map(|(path, _)| path.into()).collect();
    for path in assigned.iter().filter(|path| level.assets.bytes(path).is_ok()) {
        host.budget.begin_call();
        if let Err(error) = load_into(host, lua, &modules, path) {
            return Err(vec![host.vm.explain(&error, None)]);
        }
    }
    tasks::load_files(host, lua);
    let held = held_constants(host, lua, &modules);
    let old = host.vm.use_modules(modules.clone());
    for (table, key, constant, value) in held {
        let owner = host.state.borrow().heap[table].owner;
        let item = successor(host, lua, &constant, value, owner);
        host.state.borrow_mut().heap.change(table, |table| {
            host.turn.has_changed_saved.update(|has| has || table.is_saved);
            table.set(key.slot(), item);
        });
    }
    warnings.extend(tasks::migrate(host, lua, &old));
    note_changed_starts(host, &old);
    // An edit in the window mends no script.
    if patch.is_none() {
        host.state.borrow_mut().suspended.clear();
    }
    let edited = host.world.borrow_mut().reload(level, patch);

    let listeners = listeners(host, ON_RELOAD);
    let paths: std::collections::BTreeSet<&str> = listeners.iter().map(|(_, module)| module.path()).collect();
    let rewritten: Vec<&str> = paths.into_iter().filter(|path| old.differs(&modules, path)).collect();
    let retuned: std::collections::BTreeSet<EntityId> = edited
        .changed
        .iter()
        .filter(|(_, changes)| changes.iter().any(|change| change.path[0] == "params"))
        .map(|(id, _)| *id)
        .collect();
    let affected = listeners.iter().filter(|(id, module)| {
        has_started(host, *id, module.path()) && (rewritten.contains(&module.path()) || retuned.contains(id))
    });
    let affected: Vec<_> = affected.collect();
    start_all(host);
    for (id, module) in affected {
        notify(host, *id, module.path(), ON_RELOAD, handle(*id));
    }
    if patch.is_none() {
        tell_missed(host);
    }
    finish_turn(host, lua);
    warnings.extend(orphaned_timers(host, &old));
    Ok((edited, warnings))
}

fn has_started(host: &Host, id: EntityId, path: &str) -> bool {
    let world = host.world.borrow();
    world.script_place(id, path).is_some_and(|place| world.scripted.has_started(id, place))
}

/// Notes the entities whose `on_start` the new code has changed, or added.
fn note_changed_starts(host: &Host, old: &Modules) {
    let start = |module: Rc<Module>| {
        let line = module.span_of(module.callback(super::callback::ON_START)?)?;
        // A function at file level ends with an `end` at the start of a line.
        let rest = &module.source.text[line.range.start..];
        crate::lua_text::on_one_line(&rest[..rest.find("\nend").unwrap_or(rest.len())])
    };
    let (world, new) = (host.world.borrow(), host.vm.modules());
    for (path, users) in world.scripted.users().filter(|(path, _)| !old.shares(&new, path)) {
        if old.get(path).and_then(start) != new.get(path).and_then(start) {
            host.state
                .borrow_mut()
                .started_before_a_save
                .extend(users.iter().filter(|id| has_started(host, **id, path)));
        }
    }
}

/// Each entry of the heap that holds a constant of a file which `new` replaces: its table, its key, and the constant.
fn held_constants(host: &Host, lua: &Lua, new: &Modules) -> Vec<(u32, Item, Constant, mlua::Value)> {
    let (old, heap, mut held) = (host.vm.modules(), host.state.borrow().heap.clone(), Vec::new());
    for table in heap.tables().filter(|table| table.has_constants) {
        for (key, value) in table.entries() {
            if let Item::Constant(constant) = value
                && let Ok(value) = host.constant(lua, constant)
                && !old.shares(new, &constant.path)
            {
                held.push((table.id, key.clone(), constant.clone(), value));
            }
        }
    }
    held
}

/// What takes a constant's place under new code: the one of the same name, or else a read-only copy of its `value`.
pub fn successor(host: &Host, lua: &Lua, old: &Constant, value: mlua::Value, owner: EntityId) -> Option<Item> {
    let module = load_into(host, lua, &host.vm.modules(), &old.path).ok();
    let same =
        module.and_then(|it| it.constants.named(&old.name).filter(|(new, _)| new.is_plain >= old.is_plain).cloned());
    let mut item = same.map(|(new, _)| Item::Constant(new));
    if item.is_none() && old.is_plain {
        let copy = |stack: stack::Stack| {
            item = item_at(host, stack, 1, owner).unwrap_or_default();
            Ok(())
        };
        stack::run::<()>(lua, value, copy).ok();
    }
    item
}

pub fn tune(host: &Host, lua: &Lua, id: EntityId, change: Change) -> Result<(), Diagnostic> {
    let key = change.path.first().cloned().unwrap_or_default();
    host.budget.begin_call();
    if change.path == ["script"] {
        load_scripts(host, lua, &change.value).map_err(|error| host.vm.explain(&error, None))?;
    }
    host.world.borrow_mut().tune(id, change)?;
    if host.state.borrow().has_begun {
        if key == "params" {
            for module in host.modules_of(id) {
                notify(host, id, module.path(), ON_RELOAD, handle(id));
            }
        }
        start_all(host);
        finish_turn(host, lua);
    }
    Ok(())
}

/// A warning for each function that a running timer names, and that the scripts had until this reload.
fn orphaned_timers(host: &Host, old: &Modules) -> Vec<Diagnostic> {
    let mut orphans = std::collections::BTreeMap::new();
    for (id, name) in host.world.borrow().timers.pending() {
        let has_it = |module: &Rc<Module>| module.table.get::<Function>(&**name).is_ok();
        let modules = Some(host.modules_of(*id)).filter(|all| !all.iter().any(has_it)).unwrap_or_default();
        let module = modules.into_iter().find(|it| old.get(it.path()).as_ref().is_some_and(has_it));
        orphans.extend(module.map(|module| ((module.path().to_owned(), name.clone()), module)));
    }
    let warn = |((_, name), module): ((String, Text), Rc<Module>)| {
        let message = format!("a running timer calls `{name}`, which this script no longer has");
        let hint = "the timer waits until the method is back; or restart with F5, or set the new timer in `on_reload`";
        Problem::new(message, hint).at(module.source.line_span(1)).warning()
    };
    orphans.into_iter().map(warn).collect()
}
