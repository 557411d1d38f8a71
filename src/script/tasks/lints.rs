//! Mistakes with tasks that a script's text shows.

use crate::diagnostic::{Diagnostic, Problem, closest, suggest};
use crate::lua_text::{self, Call, Value, Word};
use crate::script::callback::{CALLBACKS, ON_TICK};
use crate::script::vm::module::{Module, Modules};
use std::collections::BTreeSet;
use std::rc::Rc;

/// Callbacks that are no event to wait for, each with what to do instead.
const UNHEARD: [(&str, &str); 3] = [
    ("tick", "write `wait()` to go on in the next tick"),
    ("start", "every entity has started by the first tick: write `wait()`"),
    ("reload", "write an `on_reload` function"),
];

pub fn unheard_event(name: &str) -> Option<Problem> {
    let (_, hint) = UNHEARD.iter().find(|(own, _)| *own == name)?;
    Some(Problem::new(format!("`{name}` is not an event to wait for"), *hint).about(name))
}

pub fn built_in_events<'a>() -> impl Iterator<Item = &'a str> {
    CALLBACKS.iter().map(|callback| &callback.name["on_".len()..]).filter(|name| unheard_event(name).is_none())
}

/// The names of the events that a call of `wait` or `wait_any` waits for.
pub fn awaited(call: &Call) -> Vec<&Word> {
    fn text(value: Option<&Value>) -> Option<&Word> {
        if let Value::Text(word) = value? { Some(word) } else { None }
    }
    let is_wait = call.receiver.steps.is_empty() && matches!(&*call.name.text, "wait" | "wait_any");
    let pairs = call
        .arguments
        .iter()
        .filter_map(|it| if let Value::Table(items) = it { text(items.get(1).map(|it| &it.1)) } else { None });
    if is_wait { pairs.chain(text(call.arguments.get(1))).collect() } else { Vec::new() }
}

/// The events that the scripts emit. `None` if some name is only known while the game runs.
pub fn emitted(modules: &[Rc<Module>]) -> Option<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for module in modules.iter().filter(|module| module.source.text.contains("emit")) {
        for call in
            lua_text::outline(&module.source.text).calls.iter().filter(|it| it.has_colon && it.name.text == "emit")
        {
            let Some(Value::Text(name)) = call.arguments.first() else { return None };
            names.insert(name.text.clone());
        }
    }
    Some(names)
}

pub fn findings(modules: &Modules) -> Vec<Diagnostic> {
    let loaded: Vec<Rc<Module>> = modules.loaded.borrow().values().cloned().collect();
    let (mut found, emitted) = (Vec::new(), std::cell::LazyCell::new(|| emitted(&loaded)));
    for module in loaded.iter().filter(|it| it.rewritten.is_some() || it.source.text.contains("override")) {
        let outline = lua_text::outline(&module.source.text);
        let at = |problem: Problem, word: &Word| problem.at(module.source.span(word.range.clone()));
        for event in outline.calls.iter().filter(|_| module.rewritten.is_some()).flat_map(awaited) {
            let known = || built_in_events().chain(emitted.iter().flatten().map(String::as_str));
            if let Some(problem) = unheard_event(&event.text) {
                found.push(at(problem, event));
            } else if emitted.is_some() && !known().any(|name| name == event.text) {
                // A test, or a script that is only named while the game runs, may yet send it.
                let (message, plain) =
                    (format!("nothing sends the event `{}`", event.text), event.text.trim_start_matches("on_"));
                found.push(match closest(plain, known()) {
                    Some(_) => at(Problem::new(message, suggest(plain, known())), event),
                    None => {
                        at(Problem::new(message, format!("send it with `:emit(\"{}\")`", event.text)), event).warning()
                    }
                });
            }
        }
        let has_own = module.table.get::<mlua::Function>("override").is_ok();
        for call in
            outline.calls.iter().filter(|it| it.has_colon && it.name.text == "override" && !it.is_protected && !has_own)
        {
            let waits = module
                .rewritten
                .iter()
                .flat_map(|it| &it.functions)
                .any(|it| it.range.contains(&call.name.range.start));
            if !waits && CALLBACKS.iter().any(|callback| call.within.as_deref() == Some(callback.name)) {
                found.push(at(outside_a_task(), &call.name));
            }
        }
        found.extend(wait_in_every_tick(module));
    }
    found
}

pub fn outside_a_task() -> Problem {
    let hint = "it lasts as long as the function that waits: add a `wait` after it, or assign the property to change it for good";
    Problem::new("an override needs a task to hold it, and this function does not wait", hint).about("override")
}

/// A wait that `on_tick` always comes to, and that is for more than the next tick.
fn wait_in_every_tick(module: &Module) -> Option<Diagnostic> {
    let function = module.task_functions(&mlua::Value::Function(module.callback(ON_TICK)?.clone())).next()?;
    let wait =
        module.wait(function.unavoidable?).filter(|wait| !module.source.text[wait.range.clone()].ends_with("()"))?;
    let hint = "write a loop in `on_start` instead: `while true do ... wait(1) end`";
    Some(
        Problem::new("`on_tick` starts a task in every tick, and they pile up at this wait", hint)
            .at(module.source.span(wait.range.clone())),
    )
}
