//! The end of a turn: what scripts kept is stored and checked, and the level changes if one asked it to.

use super::calls::{fail, method, start_all, start_waiting};
use super::host::Host;
use super::lints;
use super::observer::{Happening, Scope};
use super::state::data::Data;
use super::state::storing::{Flaw, Found, store_fresh};
use super::state::view::{Root, note_saved, set_root_to};
use super::tasks;
use super::turn::{Output, Request};
use super::vm::module::{Module, Modules};
use crate::diagnostic::{Diagnostic, Problem};
use crate::id::EntityId;
use crate::store::Shared;
use crate::world::World;
use crate::world::components::menu;
use mlua::Lua;
use std::rc::Rc;

/// `on_start` may load another level, whose own may do the same.
const MOST_CHANGES_OF_LEVEL: usize = 8;

/// Asks for a change of level, unless that is what the last few levels each did as they started.
pub fn request(host: &Host, request: Request) -> Result<(), Problem> {
    if host.turn.changes_of_level.get() >= MOST_CHANGES_OF_LEVEL {
        return Err(Problem::new(
            "levels keep restarting or loading each other as they start",
            "do not call `restart` or `load` from every `on_start`",
        ));
    }
    host.turn.request.replace(Some(request));
    Ok(())
}

pub fn finish_turn(host: &Host, lua: &Lua) {
    for round in 0.. {
        super::placing::straighten_under_scripted_fields(host);
        settle(host);
        for Found { owner, problem, flaw } in store_fresh(host, lua) {
            report_flaw(
                host,
                owner,
                "state",
                problem,
                if let Flaw::Function(chunk, line) = flaw { Some((chunk, line)) } else { None },
            );
        }
        if let Err(problem) = note_saved(host, lua) {
            report_flaw(host, EntityId::LEVEL, "saved", problem, None);
        }
        check_locals(host, lua);
        let Some(request) = host.turn.request.take() else { break };
        host.turn.changes_of_level.set(round + 1);
        let (world, modules, arrival) = match request {
            Request::Restart(state) => (host.world.borrow().restarted(), host.vm.modules(), state),
            Request::Load(level, modules, state) => (host.world.borrow().followed_by(level), modules, state),
        };
        let _scope = host.scope(|| Scope::NewWorld);
        replace_world(host, world, modules);
        arrive_with(host, lua, arrival);
        start_all(host);
    }
    host.turn.changes_of_level.set(0);
    let refusals = std::mem::take(&mut host.world.borrow_mut().switches.refusals);
    for (id, problem) in refusals {
        let error = host.world.borrow().locate(id, problem);
        host.observe(|| Happening::Error(&error));
        host.outbox.output.borrow_mut().push(Output::Error(error));
    }
    host.state.borrow_mut().sweep_if_due();
    let forgotten = host.world.borrow_mut().forget_despawned(|| host.state.borrow().entities());
    if let (Some(forgotten), Some(kept)) = (forgotten, &mut *host.outbox.forgotten.borrow_mut()) {
        kept.extend(forgotten);
    }
}

/// Does all that follows from what the turn has done, and from what that does in its turn.
fn settle(host: &Host) {
    loop {
        start_waiting(host);
        tasks::run_ready(host);
        forget_dropped_scripts(host);
        let gone: Vec<EntityId> = host.world.borrow_mut().scripted.take_despawned().collect();
        if gone.is_empty() {
            menu::uncover(&mut host.world.borrow_mut());
            if host.world.borrow().activities.ended.is_empty() {
                return;
            }
        }
        for id in gone {
            tasks::forget_entity(host, id);
            host.state.borrow_mut().roots.remove(id);
        }
    }
}

/// Ends the tasks and the timers of each script that an entity has lost.
fn forget_dropped_scripts(host: &Host) {
    let dropped = std::mem::take(&mut host.world.borrow_mut().scripted.dropped);
    for (id, path) in dropped.into_iter().filter(|(id, _)| host.is_present(*id)) {
        let Some(module) = host.vm.modules().get(&path).filter(|_| host.running(id, &path).is_none()) else { continue };
        tasks::cancel_those_of(host, id, |function| function.path == path);
        for name in module.function_names().iter().filter(|name| method(host, id, name).is_err()) {
            host.world.borrow_mut().timers.cancel(id, name.as_str().into());
        }
    }
}

/// Puts a new world in place, with no state.
pub fn replace_world(host: &Host, world: World, modules: Rc<Modules>) {
    host.world.replace(world);
    host.vm.use_modules(modules);
    host.state.replace(host.state.take().carried_over());
}

fn arrive_with(host: &Host, lua: &Lua, arrival: Data) {
    if arrival != Data::Nil {
        set_root_to(host, lua, Root::State(EntityId::LEVEL), &arrival).ok();
    }
    host.state.borrow_mut().arrival = Shared::new(arrival);
}

/// `function` is the file and the line of one that was kept.
fn report_flaw(host: &Host, id: EntityId, root: &str, problem: Problem, function: Option<(String, usize)>) {
    let modules = host.vm.modules();
    let written =
        function.and_then(|(chunk, line)| Some(modules.get(chunk.strip_prefix('=')?)?.source.line_span(line)));
    let loaded = modules.loaded.borrow();
    let mentioned = host
        .modules_of(id)
        .iter()
        .chain(loaded.values())
        .find_map(|module| lints::change_of_key(module, &problem.path));
    let span =
        mentioned.filter(|_| written.as_ref().is_none_or(|line| line.find_word(&problem.path).is_none())).or(written);
    let uses_root = |module: &Rc<Module>| module.source.span(0..module.source.text.len()).find_word(root);
    let span = span.or_else(|| loaded.values().find_map(uses_root));
    let path = span.as_ref().map(|span| span.source.path.clone()).unwrap_or_default();
    fail(host, id, &path, Diagnostic { span, ..problem.into() });
}

/// Puts back any file-level local that a callback has changed, and reports it.
pub fn check_locals(host: &Host, lua: &Lua) {
    if !host.turn.has_run.replace(false) {
        return;
    }
    let modules = host.vm.modules();
    for module in modules.loaded.borrow().values() {
        for local in module.watched.iter().filter(|local| local.undo_change(lua)) {
            let name = &local.name;
            let hint = format!(
                "it would not survive a reload or a rewind, and every entity shares it: use `self.state.{name}`"
            );
            let span = lints::change_of_local(module, name).or_else(|| module.span_of(&local.function));
            let span = span.or_else(|| module.source.span(0..module.source.text.len()).find_word(name));
            let user = host.world.borrow().scripted.first_user(module.path());
            let problem = Problem::new(format!("a callback changed the file-level local `{name}`"), hint);
            fail(host, user.unwrap_or(EntityId::LEVEL), module.path(), Diagnostic { span, ..problem.into() });
        }
    }
}
