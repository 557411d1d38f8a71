//! Slips that show once a script is loaded, before any callback runs.

use super::callback::CALLBACKS;
use super::vm::module::{Module, Modules};
use crate::diagnostic::{Diagnostic, Problem, Span, closest, suggest};
use crate::id::EntityId;
use crate::level::{FieldSource, Placement};
use crate::lua_text;
use crate::world::World;
use mlua::Function;
use std::rc::Rc;

/// For a function that none of an entity's scripts has.
pub fn no_function(modules: &[Rc<Module>], name: &str) -> Problem {
    let known: Vec<String> = modules.iter().flat_map(|module| module.function_names()).collect();
    let message = match modules {
        [only] => format!("`{}` has no function `{name}`", only.path()),
        _ => format!("none of its scripts has a function `{name}`"),
    };
    Problem::new(message, suggest(name, known.iter().map(String::as_str)))
}

/// Callbacks run in each of an entity's scripts. Any other function must be in only one.
pub fn shared_function(modules: &[Rc<Module>]) -> Option<Problem> {
    if modules.len() < 2 {
        return None;
    }
    let mut seen = std::collections::BTreeMap::new();
    for module in modules {
        for name in module.function_names().into_iter().filter(|name| !name.starts_with("on_")) {
            if let Some(first) = seen.insert(name.clone(), module) {
                let message = format!("`{}` and `{}` both have a function `{name}`", first.path(), module.path());
                return Some(Problem::new(message, "rename one, or make it a `local function`").about("script"));
            }
        }
    }
    None
}

pub fn missing_field_function(entity: &Placement, modules: &[Rc<Module>]) -> Option<Diagnostic> {
    let FieldSource::Script { method } = &entity.def.field.as_ref()?.source else { return None };
    let Some((module, function)) = modules.iter().find_map(|it| Some((it, it.table.get::<Function>(&**method).ok()?)))
    else {
        return Some(entity.locate(no_function(modules, method).about("field.source")));
    };
    module.task_functions(&mlua::Value::Function(function.clone())).next()?;
    let hint = "it must answer at once; wait in another function";
    let problem = Problem::new(format!("`{method}` is a field's function, so it cannot wait"), hint);
    Some(Diagnostic { span: module.span_of(&function), ..problem.into() })
}

pub fn untouchable(entity: &Placement, module: &Module) -> Option<Diagnostic> {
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
pub fn misnamed_callbacks(module: &Module, modules: &Modules) -> Vec<Diagnostic> {
    let known = || CALLBACKS.iter().map(|callback| callback.name);
    let mentions = |name: &str| {
        let loaded = modules.loaded.borrow();
        let counts = loaded.values().map(|other| lua_text::mentions(&other.source.text, name));
        counts.fold((0, 0), |sum, (whole, partial)| (sum.0 + whole, sum.1 + partial))
    };
    let emitted = std::cell::LazyCell::new(|| {
        super::tasks::lints::emitted(&modules.loaded.borrow().values().cloned().collect::<Vec<_>>())
    });
    let suspects = module
        .function_names()
        .into_iter()
        .filter(|name| name.to_lowercase().starts_with("on") && !known().any(|it| it == name));
    let report = |name: String| {
        // It hears an event of the game's own.
        if name.strip_prefix("on_").is_some_and(|event| emitted.as_ref().is_some_and(|all| all.contains(event))) {
            return None;
        }
        let near = closest(&name, known());
        let span = module.span_of(&module.table.get(name.as_str()).ok()?)?;
        let diagnostic =
            Problem::new(format!("`{name}` is not a callback, so nothing calls it"), suggest(&name, known()))
                .at(span.find_word(&name).unwrap_or(span));
        let (whole, partial) = if known().any(|it| it.starts_with(&name)) { (1, 0) } else { mentions(&name) };
        match near {
            _ if whole > 1 => None,
            // A comment or a longer text may tell of a name that is put together, so the script still loads.
            Some(_) if whole + partial <= 1 => Some(diagnostic),
            _ => (near.is_some() || name.starts_with("on_")).then(|| diagnostic.warning()),
        }
    };
    suspects.filter_map(report).collect()
}

/// Where a function first assigns a file-level local.
pub fn change_of_local(module: &Module, name: &str) -> Option<Span> {
    Some(module.source.span(lua_text::outline(&module.source.text).change_of_local(name)?))
}

/// Where a key is first given a value.
pub fn change_of_key(module: &Module, name: &str) -> Option<Span> {
    Some(module.source.span(lua_text::outline(&module.source.text).change_of_key(name)?))
}

/// A value in a script's table that the script reads through `self`, where a property of that name comes first.
pub fn hidden_values(module: &Module) -> Vec<Diagnostic> {
    let is_hidden =
        |name: &&str| module.table.raw_get::<mlua::Value>(*name).is_ok_and(|it| !it.is_nil() && !it.is_function());
    let warn = |name: &str| {
        let span = module.source.span(0..module.source.text.len()).find_word(&format!("self.{name}"))?;
        let message = format!("`self.{name}` is the entity's property, and not the script's own value");
        Some(Problem::new(message, "give the value another name, or make it a file-level local").at(span).warning())
    };
    World::property_names(EntityId { serial: 1, slot: 0 }).filter(is_hidden).filter_map(warn).collect()
}
