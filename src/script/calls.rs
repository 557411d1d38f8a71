//! Calling into scripts, and what happens when one fails.

use super::callback::{CALLBACKS, ON_START, Which};
use super::host::Host;
use super::observer::{Happening, Scope};
use super::state::Missed;
use super::state::data::Data;
use super::tasks;
use super::turn::{Callback, Caller, Output};
use super::vm::Listeners;
use super::vm::handle::{handle, to_vec3, to_vector};
use super::vm::module::Module;
use crate::diagnostic::{Diagnostic, Problem};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::FieldSource;
use crate::world::components::scripted;
use mlua::{FromLuaMulti, Function, IntoLuaMulti};
use std::rc::Rc;

/// Callbacks that call callbacks, through `send` and `spawn`, use the machine's stack as well as Lua's.
const DEEPEST_CALL: usize = 40;
/// A callback that fails after spawning more than this has them taken back.
const STORM: u32 = 500;

/// Calls a script's function from inside a binding. Its error is the binding's. With an `entity` it is a callback of that
/// entity's, and so no part of whatever task is running.
#[inline]
pub fn call_nested<R: FromLuaMulti>(
    host: &Host,
    entity: Option<EntityId>,
    function: &Function,
    arguments: impl IntoLuaMulti,
) -> mlua::Result<R> {
    check_depth(host)?;
    let _scope = host.scope(|| Scope::Call(entity));
    let (turn, tasks_below) = (&host.turn, host.turn.running.borrow().len());
    let outer = turn.callback.get();
    if let Some(entity) = entity {
        turn.callback.set(Callback { entity, tasks_below, ..outer });
    }
    turn.has_run.set(true);
    turn.depth.set(turn.depth.get() + 1);
    let result = function.call(arguments);
    turn.depth.set(turn.depth.get() - 1);
    turn.callback.set(outer);
    if result.is_err() {
        tasks::unwind(host, tasks_below);
    }
    result
}

pub fn check_depth(host: &Host) -> Result<(), Problem> {
    if host.turn.depth.get() < DEEPEST_CALL {
        return Ok(());
    }
    Err(Problem::new(
        "scripts have called each other too deeply",
        "look for a `send` or a `spawn` that leads back to itself",
    ))
}

/// Calls a script's function on the engine's behalf. An error suspends the script, and gives `None`.
pub fn call<R: FromLuaMulti>(
    host: &Host,
    id: EntityId,
    module: &Module,
    function: &Function,
    arguments: impl IntoLuaMulti,
) -> Option<R> {
    if host.is_suspended(module.path()) {
        return None;
    }
    let is_outermost = host.turn.depth.get() == 0;
    if is_outermost && host.turn.act_folder.borrow().is_none() {
        host.budget.enter();
    }
    let started = (is_outermost && host.outbox.timings.borrow().is_some()).then(std::time::Instant::now);
    let first_new = host.world.borrow().next_serial();
    let result = call_nested(host, Some(id), function, arguments);
    if let Some(started) = started {
        host.book(module.path(), started);
    }
    let Err(error) = result else { return result.ok() };
    let mut diagnostic = host.vm.explain(&error, Some((module, function)));
    if super::vm::errors::is_about_nil(&error) && host.state.borrow().started_before_a_save.contains(&id) {
        let entity =
            if id == EntityId::LEVEL { "the level with F5" } else { "it alone with \"Start afresh\" in the inspector" };
        diagnostic.hint =
            format!("`on_start` has changed since it ran, and a save does not run it again: restart {entity}");
    }
    fail(host, id, module.path(), diagnostic);
    if is_outermost {
        host.budget.forgive();
        undo_spawn_storm(host, first_new);
    }
    None
}

/// A loop that runs away leaves thousands of things in one place, and physics would try every pair of them.
fn undo_spawn_storm(host: &Host, first_new: u32) {
    let Ok(mut world) = host.world_mut() else { return };
    if world.next_serial() - first_new > STORM {
        let new: Vec<EntityId> = world.entities().map(|entity| entity.id).filter(|id| id.serial >= first_new).collect();
        for id in new.into_iter().rev() {
            world.despawn(id);
        }
    }
}

pub fn fail(host: &Host, id: EntityId, path: &str, mut diagnostic: Diagnostic) {
    if host.caller() == Caller::Preview {
        host.vm.unfit_to_look_at.borrow_mut().extend(host.budget.is_spent().then(|| path.into()));
    } else if !host.state.borrow_mut().suspended.insert(path.into()) {
        return;
    }
    let world = host.world.borrow();
    diagnostic.notes.insert(0, format!("in the script of {}, at tick {}", world.describe(id), world.tick));
    host.observe(|| Happening::Error(&diagnostic));
    host.outbox.output.borrow_mut().push(Output::Error(diagnostic));
}

/// Calls a callback of one of an entity's scripts, unless it has lost that script or is out of the game.
pub fn notify(host: &Host, id: EntityId, path: &str, callback: Which, arguments: impl IntoLuaMulti) -> Option<()> {
    let module = host.running(id, path)?;
    module.callback(callback).map_or(Some(()), |function| call(host, id, &module, function, arguments))
}

/// Sends an event to an entity's script, and to the tasks that wait for it. If the script fails, or has, it hears of this when it is mended.
pub fn tell(host: &Host, id: EntityId, callback: Which, arguments: &[Data]) {
    let event = &CALLBACKS[callback.0].name["on_".len()..];
    // A task that this very callback starts waits for the next time.
    let waiting = tasks::listeners(host, id, event);
    let scope = host.scope(|| Scope::Event(id, event, arguments.into()));
    for module in host.modules_of(id) {
        tell_script(host, id, &module, callback, arguments);
    }
    if !waiting.is_empty() {
        tasks::hear(host, &waiting, id, event, &tasks::locals_of(arguments));
    }
    drop(scope);
    tasks::run_ready(host);
}

fn tell_script(host: &Host, id: EntityId, module: &Module, callback: Which, arguments: &[Data]) {
    /// A script may stay broken for as long as its designer likes.
    const MOST_MISSED: usize = 1000;
    let Some(function) = module.callback(callback).filter(|_| host.is_active(id)) else { return };
    let was_suspended = host.is_suspended(module.path());
    if call::<()>(host, id, module, function, Arguments(id, arguments)).is_some() {
        return;
    }
    // What goes on happening will come again by itself, and a press means nothing once its moment has passed.
    let name = CALLBACKS[callback.0].name;
    let is_stale =
        name == "on_touching" || (was_suspended && matches!((name, arguments), ("on_action", [_, Data::Bool(true)])));
    let missed = &mut host.state.borrow_mut().missed;
    if !is_stale && missed.len() < MOST_MISSED {
        missed.push(Missed {
            target: id,
            script: module.path().into(),
            callback: name.into(),
            arguments: arguments.into(),
        });
    }
}

/// Gives the scripts that a save has mended what they missed, in order.
pub fn tell_missed(host: &Host) {
    let missed = std::mem::take(&mut host.state.borrow_mut().missed);
    for event in missed.iter() {
        if let Some(which) = CALLBACKS.iter().position(|it| it.name == event.callback)
            && let Some(module) = host.running(event.target, &event.script)
        {
            tell_script(host, event.target, &module, Which(which), &event.arguments);
        }
    }
}

/// `self`, and then the rest.
struct Arguments<'a>(EntityId, &'a [Data]);

impl IntoLuaMulti for Arguments<'_> {
    fn into_lua_multi(self, lua: &mlua::Lua) -> mlua::Result<mlua::MultiValue> {
        [Ok(handle(self.0))].into_iter().chain(self.1.iter().map(|it| it.to_lua(lua, false))).collect()
    }
}

/// Runs `on_start` for all that wait for it, whatever has made them or given them their script.
#[inline]
pub fn start_waiting(host: &Host) {
    if !host.world.borrow().scripted.has_waiting() || !host.state.borrow().has_begun {
        return;
    }
    let set_started = |id: EntityId, path: &str, has_started: bool| {
        let world = &mut *host.world.borrow_mut();
        let place = world.script_place(id, path).filter(|_| world.get(id).is_some() || id == EntityId::LEVEL)?;
        let had_started = world.scripted.has_started(id, place);
        world.scripted.set_started(id, place, has_started);
        Some(had_started)
    };
    let waiting = scripted::take_waiting(&mut host.world.borrow_mut());
    for id in waiting {
        let _scope = host.scope(|| Scope::Start(id));
        for module in host.modules_of(id) {
            let path = module.path();
            if set_started(id, path, true) == Some(false) && notify(host, id, path, ON_START, handle(id)).is_none() {
                set_started(id, path, false);
            }
        }
    }
}

/// As a level begins or is edited, with the work of several ticks. Switches see what `on_start` has done.
pub fn start_all(host: &Host) {
    host.budget.begin_tick(host.world.borrow().count() * 10);
    scripted::retry_starts(&mut host.world.borrow_mut());
    start_waiting(host);
    if host.state.borrow().has_begun {
        host.world.borrow_mut().end_tick();
        start_waiting(host);
    }
}

/// Everything that has a callback, the level first.
pub fn listeners(host: &Host, callback: Which) -> Listeners {
    let (world, modules) = (host.world.borrow(), host.vm.modules());
    let mut found: Vec<(EntityId, Rc<Module>)> = Vec::new();
    for (path, users) in world.scripted.users() {
        if let Some(module) = modules.get(path).filter(|module| module.callback(callback).is_some()) {
            let active = users.iter().filter(|id| world.get(**id).is_none_or(|entity| entity.is_enabled));
            found.extend(active.map(|id| (*id, module.clone())));
        }
    }
    let place = |(id, module): &(EntityId, Rc<Module>)| world.script_place(*id, module.path());
    found.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| place(a).cmp(&place(b))));
    found.into()
}

pub fn method(host: &Host, id: EntityId, name: &str) -> Result<(Rc<Module>, Function), Problem> {
    let modules = host.modules_of(id);
    if let Some(found) = modules.iter().find_map(|module| Some((module.clone(), module.table.get(name).ok()?))) {
        return Ok(found);
    }
    if modules.is_empty() {
        let message = format!("{} has no script, so it has no `{name}`", host.world.borrow().describe(id));
        return Err(Problem::new(message, "give it `script: \"name.lua\"`"));
    }
    Err(super::lints::no_function(&modules, name).about(name))
}

pub fn field_direction(host: &Host, id: EntityId, point: Vec3) -> Vec3 {
    let source = host.world.borrow().fields.get(id).map(|field| field.def.source.clone());
    let Some((module, function)) = source.and_then(|source| match source {
        FieldSource::Script { method: name } => {
            method(host, id, &name).map_err(|problem| fail_at_text(host, id, problem)).ok()
        }
        _ => None,
    }) else {
        return Vec3::ZERO;
    };
    let is_look = matches!(host.caller(), Caller::Preview | Caller::Question);
    if is_look && host.vm.unfit_to_look_at.borrow().iter().any(|path| path == module.path()) {
        return Vec3::ZERO;
    }
    if host.turn.depth.get() == 0 {
        // It is asked once for each body, which says nothing of whether it runs away.
        host.budget.forgive();
    }
    let caller = if is_look { Caller::Preview } else { Caller::Field };
    match host.turn.as_caller(caller, || call(host, id, &module, &function, (handle(id), to_vector(point)))) {
        Some(mlua::Value::Vector(direction)) if to_vec3(direction).is_finite() => return to_vec3(direction),
        Some(other) => {
            let found = if other.is_vector() { "one that is not finite" } else { other.type_name() };
            let problem = Problem::new(
                format!("a field's function must return a vector, not {found}"),
                "end it with `return vec(0, -1, 0)`, or the like",
            );
            fail(host, id, module.path(), Diagnostic { span: module.span_of(&function), ..problem.into() });
        }
        None => {}
    }
    Vec3::ZERO
}

fn fail_at_text(host: &Host, id: EntityId, problem: Problem) {
    if let Some(module) = host.modules_of(id).first().filter(|module| !host.is_suspended(module.path())) {
        let diagnostic = host.world.borrow().locate(id, problem.about("script"));
        fail(host, id, module.path(), diagnostic);
    }
}
