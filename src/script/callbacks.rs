//! Calling into scripts, and what happens when one fails.

use super::Scripts;
use super::data::{to_vec3, to_vector};
use super::host::{Caller, Host, Output, Request, Ticking, handle};
use super::modules::{Module, Modules};
use crate::diagnostic::{Diagnostic, Problem, Source, Span, suggest};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::value::snake_case;
use crate::level::{FieldSource, Level, Text, Typed, Value};
use crate::world::{Detail, Edited, Event};
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua};
use std::rc::Rc;
use std::sync::Arc;

pub struct Callback {
    pub name: &'static str,
    /// As `name: Type`, with LuaLS types.
    pub parameters: &'static str,
    pub doc: &'static str,
}

const fn callback(name: &'static str, parameters: &'static str, doc: &'static str) -> Callback {
    Callback { name, parameters, doc }
}

const CONTACT: &str = "other: Entity, point: Vector, normal: Vector";

/// The events come first, in the order of `EventKind`.
pub static CALLBACKS: [Callback; 17] = [
    callback("on_path_key", "index: integer", "Its path has reached a key, counted from 1."),
    callback("on_crushed", "other: Entity", "A mover has left this character no room, and goes on."),
    callback("on_field_exit", "field: Entity", "It has left a field, or the field has gone off."),
    callback("on_field_enter", "field: Entity", "A field has begun to hold it, whether or not that field wins."),
    callback("on_bump", CONTACT, "Two solids have met. Sent once, to both."),
    callback("on_hit_wall", CONTACT, "It has run into something that it cannot stand on."),
    callback("on_landed", CONTACT, "It has come down on the ground."),
    callback("on_mode_changed", "new: string, old: string", "Its mode has changed."),
    callback("on_magnet_off", "source: Entity", "Its magnet has let go."),
    callback("on_magnet_on", "source: Entity", "Its magnet has engaged."),
    callback("on_untouch", "other: Entity", "An overlap has ended. Sent once, to both."),
    callback("on_touch", "other: Entity", "An overlap with a trigger has begun. Sent once, to both."),
    callback("on_touching", "other: Entity", "Sent to both in every tick of an overlap, the first included."),
    callback("on_start", "", "The level has begun, or the entity has been spawned. Every entity exists by then."),
    callback("on_tick", "dt: number", "Sent in every tick, before anything moves."),
    callback("on_reload", "", "Its code or its `params` have been changed by a save."),
    callback("on_action", "name: string, pressed: boolean", "The player has pressed or released an action."),
];
const ON_START: usize = 13;
const ON_TICK: usize = 14;
const ON_RELOAD: usize = 15;
const ON_ACTION: usize = 16;

/// Callbacks that call callbacks, through `send` and `spawn`, use the machine's stack as well as Lua's.
const DEEPEST_CALL: usize = 40;
/// A callback that fails after spawning more than this has them taken back.
const STORM: u32 = 500;
/// `on_start` may load another level, whose own may do the same.
const MOST_CHANGES_OF_LEVEL: usize = 8;

impl Host {
    /// Calls a script's function from inside a binding. Its error is the binding's.
    pub fn call_nested<R: FromLuaMulti>(&self, function: &Function, arguments: impl IntoLuaMulti) -> mlua::Result<R> {
        self.check_depth()?;
        self.has_run.set(true);
        self.depth.set(self.depth.get() + 1);
        let result = function.call(arguments);
        self.depth.set(self.depth.get() - 1);
        result
    }

    pub fn check_depth(&self) -> Result<(), Problem> {
        if self.depth.get() < DEEPEST_CALL {
            return Ok(());
        }
        Err(Problem::new(
            "scripts have called each other too deeply",
            "look for a `send` or a `spawn` that leads back to itself",
        ))
    }

    /// Asks for a change of level, unless that is what the last few levels each did as they started.
    pub fn request(&self, request: Request) -> Result<(), Problem> {
        if self.changes_of_level.get() >= MOST_CHANGES_OF_LEVEL {
            return Err(Problem::new(
                "levels keep restarting or loading each other as they start",
                "do not call `restart` or `load` from every `on_start`",
            ));
        }
        self.request.replace(Some(request));
        Ok(())
    }

    /// Calls a script's function on the engine's behalf. An error suspends the script, and gives `None`.
    fn call<R: FromLuaMulti>(
        &self,
        id: EntityId,
        module: &Module,
        function: &Function,
        arguments: impl IntoLuaMulti,
    ) -> Option<R> {
        if self.suspended.borrow().contains(module.path()) {
            return None;
        }
        let is_outermost = self.depth.get() == 0;
        if is_outermost && self.act_folder.borrow().is_none() {
            self.budget.enter();
        }
        let started = (is_outermost && self.timings.borrow().is_some()).then(std::time::Instant::now);
        let first_new = self.world.borrow().next_serial();
        let result = self.call_nested(function, arguments);
        if let Some((timings, started)) = self.timings.borrow_mut().as_mut().zip(started) {
            *timings.entry(module.path().into()).or_default() += started.elapsed().as_secs_f64();
        }
        let Err(error) = result else { return result.ok() };
        self.fail(id, module.path(), self.explain(&error, Some((module, function))));
        if is_outermost {
            self.budget.forgive();
            self.undo_spawn_storm(first_new);
        }
        None
    }

    /// A loop that runs away leaves thousands of things in one place, and physics would try every pair of them.
    fn undo_spawn_storm(&self, first_new: u32) {
        let Ok(mut world) = self.world_mut() else { return };
        if world.next_serial() - first_new > STORM {
            let new: Vec<EntityId> =
                world.entities().map(|entity| entity.id).filter(|id| id.serial >= first_new).collect();
            new.into_iter().rev().for_each(|id| self.reached.borrow_mut().extend(world.despawn(id)));
        }
    }

    fn fail(&self, id: EntityId, path: &str, mut diagnostic: Diagnostic) {
        if self.suspended.borrow_mut().insert(path.into()) {
            let world = self.world.borrow();
            diagnostic.notes.insert(0, format!("in the script of {}, at tick {}", world.describe(id), world.tick));
            self.output.borrow_mut().push(Output::Error(diagnostic));
        }
    }

    fn is_present(&self, id: EntityId) -> bool {
        id == EntityId::LEVEL || self.world.borrow().get(id).is_some()
    }

    fn notify(&self, id: EntityId, callback: usize, arguments: impl IntoLuaMulti) -> Option<()> {
        let module = self.module_of(id).filter(|_| self.is_present(id))?;
        module.callbacks[callback].as_ref().map_or(Some(()), |function| self.call(id, &module, function, arguments))
    }

    /// Runs `on_start`, unless it has already run to its end.
    pub fn start(&self, id: EntityId) {
        let set_started = |has_started: bool| match id {
            EntityId::LEVEL => self.has_level_started.replace(has_started),
            _ if self.is_present(id) => std::mem::replace(&mut self.world.borrow_mut()[id].has_started, has_started),
            _ => true,
        };
        if self.module_of(id).is_some() && !set_started(true) && self.notify(id, ON_START, handle(id)).is_none() {
            set_started(false);
        }
    }

    fn start_all(&self) {
        let mut ids: Vec<EntityId> = self.world.borrow().placed().to_vec();
        ids.extend(
            self.world
                .borrow()
                .scripted
                .values()
                .flat_map(|group| group.iter())
                .filter(|id| self.world.borrow().is_spawned(**id)),
        );
        self.budget.begin_tick(ids.len() * 10);
        [EntityId::LEVEL].into_iter().chain(ids).for_each(|id| self.start(id));
    }

    /// Everything that has a callback, the level first.
    fn listeners(&self, callback: usize) -> Ticking {
        let (world, modules) = (self.world.borrow(), self.modules.borrow());
        let listening = |path: &String| modules.get(path).filter(|module| module.callbacks[callback].is_some());
        let mut found: Vec<(EntityId, Rc<Module>)> =
            world.settings.script.iter().filter_map(listening).map(|module| (EntityId::LEVEL, module)).collect();
        for (module, group) in world.scripted.iter().filter_map(|(path, group)| Some((listening(path)?, group))) {
            found.extend(group.iter().map(|id| (*id, module.clone())));
        }
        found.sort_by_key(|(id, _)| *id);
        found.into()
    }

    pub fn method(&self, id: EntityId, name: &str) -> Result<(Rc<Module>, Function), Problem> {
        let module = self.module_of(id).ok_or_else(|| {
            Problem::new(
                format!("{} has no script, so it has no `{name}`", self.world.borrow().describe(id)),
                "give it `script: \"name.lua\"`",
            )
        })?;
        match module.table.get(name) {
            Ok(function) => Ok((module, function)),
            Err(_) => {
                let hint = suggest(name, module.function_names().iter().map(String::as_str));
                Err(Problem::new(format!("`{}` has no function `{name}`", module.path()), hint).about(name))
            }
        }
    }

    /// A warning for each function that a running timer names, and that the scripts had until this reload.
    fn orphaned_timers(&self, old: &Modules) -> Vec<Diagnostic> {
        let mut orphans = std::collections::BTreeMap::new();
        for (id, name) in self.world.borrow().timers.pending() {
            let has_it = |module: &Rc<Module>| module.table.get::<Function>(&**name).is_ok();
            let module =
                self.module_of(*id).filter(|it| !has_it(it) && old.get(it.path()).as_ref().is_some_and(has_it));
            orphans.extend(module.map(|module| ((module.path().to_owned(), name.clone()), module)));
        }
        let warn = |((_, name), module): ((String, Text), Rc<Module>)| {
            let message = format!("a running timer calls `{name}`, which this script no longer has");
            let hint = "`on_start` does not run again: restart with F5, or set the new timer in `on_reload`";
            Problem::new(message, hint).at(module.source.line_span(1)).warning()
        };
        orphans.into_iter().map(warn).collect()
    }

    pub fn field_direction(&self, id: EntityId, point: Vec3) -> Vec3 {
        let source = self.world.borrow().fields.get(id).map(|field| field.def.source.clone());
        let Some((module, function)) = source.and_then(|source| match source {
            FieldSource::Script { method } => {
                self.method(id, &method).map_err(|problem| self.fail_at_text(id, problem)).ok()
            }
            _ => None,
        }) else {
            return Vec3::ZERO;
        };
        if self.depth.get() == 0 {
            // The camera and the overlays ask too, and what they ask must not use up the tick's work.
            self.budget.forgive();
        }
        match self.as_caller(Caller::Field, || self.call(id, &module, &function, (handle(id), to_vector(point)))) {
            Some(mlua::Value::Vector(direction)) if to_vec3(direction).is_finite() => return to_vec3(direction),
            Some(other) => {
                let found = if other.is_vector() { "one that is not finite" } else { other.type_name() };
                let problem = Problem::new(
                    format!("a field's function must return a vector, not {found}"),
                    "end it with `return vec(0, -1, 0)`, or the like",
                );
                self.fail(id, module.path(), Diagnostic { span: module.span_of(&function), ..problem.into() });
            }
            None => {}
        }
        Vec3::ZERO
    }

    fn fail_at_text(&self, id: EntityId, problem: Problem) {
        if let Some(module) = self.module_of(id).filter(|module| !self.suspended.borrow().contains(module.path())) {
            let diagnostic = self.world.borrow().locate(id, problem.about("script"));
            self.fail(id, module.path(), diagnostic);
        }
    }

    /// After scripts have run: checks what they kept, and changes level if one asked to.
    pub fn finish_turn(&self, lua: &Lua) {
        for round in 0.. {
            self.check_what_is_kept(lua);
            let Some(request) = self.request.take() else { break };
            self.changes_of_level.set(round + 1);
            let (world, modules, state) = match request {
                Request::Restart(state) => (self.world.borrow().restarted(), self.modules.borrow().clone(), state),
                Request::Load(level, modules, state) => (self.world.borrow().followed_by(level), modules, state),
            };
            self.replace_world(lua, world, modules);
            self.replace_state(lua, EntityId::LEVEL, &state).ok();
            self.start_all();
        }
        self.changes_of_level.set(0);
        self.sweep_graveyard();
    }

    fn check_what_is_kept(&self, lua: &Lua) {
        for (id, flaw) in self.check_states() {
            let modules = self.modules.borrow().clone();
            let loaded = modules.loaded.borrow();
            let written =
                flaw.function.as_ref().and_then(|function| loaded.values().find_map(|module| module.span_of(function)));
            let mentioned = || {
                self.module_of(id)
                    .iter()
                    .chain(loaded.values())
                    .find_map(|module| assignment(&module.source, &flaw.problem.path))
            };
            let span = mentioned()
                .filter(|_| written.as_ref().is_none_or(|line| line.find_word(&flaw.problem.path).is_none()))
                .or(written);
            let path = span.as_ref().map(|span| span.source.path.clone()).unwrap_or_default();
            self.fail(id, &path, Diagnostic { span, ..flaw.problem.into() });
        }
        if !self.has_run.replace(false) {
            return;
        }
        let modules = self.modules.borrow().clone();
        for module in modules.loaded.borrow().values() {
            for local in module.watched.iter().filter(|local| local.undo_change(lua)) {
                let name = &local.name;
                let hint = format!(
                    "it would not survive a reload or a rewind, and every entity shares it: use `self.state.{name}`"
                );
                let span = assignment(&module.source, name).or_else(|| module.span_of(&local.function));
                let user = self.world.borrow().scripted.get(module.path()).and_then(|group| group.first().copied());
                let problem = Problem::new(format!("a callback changed the file-level local `{name}`"), hint);
                self.fail(user.unwrap_or(EntityId::LEVEL), module.path(), Diagnostic { span, ..problem.into() });
            }
        }
    }

    pub fn evaluate(&self, lua: &Lua, line: &str) -> Result<String, Diagnostic> {
        let compile = |text: String| {
            let source = Source::new("[console]", text);
            self.note_source(&source);
            self.compile(lua, &source, &self.helpers().environment)
        };
        self.budget.begin_call();
        let shown = compile(format!("return {line}")).or_else(|_| compile(line.into())).and_then(|function| {
            let values: mlua::MultiValue = self.call_nested(&function, ())?;
            let show = |value| Ok(self.data_of(lua, value)?.show(&|id| self.world.borrow().label(id)));
            values.iter().map(show).collect::<mlua::Result<Vec<String>>>()
        });
        shown.map(|values| values.join("\t")).map_err(|error| self.explain(&error, None))
    }
}

/// The first place where `name` is assigned and not declared.
fn assignment(source: &Arc<Source>, name: &str) -> Option<Span> {
    let lines = (1..).zip(source.text.lines()).filter(|(_, line)| line.contains(name) && !line.starts_with("local "));
    lines.filter_map(|(number, _)| source.line_span(number).find_word(name)).find(|span| {
        let rest = source.text[span.range.end..].trim_start().trim_start_matches(['+', '-', '*', '/', '.']);
        rest.starts_with('=') && !rest.starts_with("==")
    })
}

impl Scripts {
    /// The level's `on_start`, then the entities' in file order.
    pub fn start(&self) {
        self.host.has_begun.set(true);
        self.host.start_all();
        self.host.finish_turn(&self.lua);
    }

    /// The actions, the timers that are due, and `on_tick`.
    pub fn begin_tick(&self, actions: &[(Text, bool)]) {
        let host = &*self.host;
        let (now, dt) = {
            let world = host.world.borrow();
            host.budget.begin_tick(world.level.entities.len());
            (world.time(), 1.0 / f64::from(world.settings.tick_rate))
        };
        for (action, is_pressed) in actions {
            for (id, _) in host.listeners(ON_ACTION).iter() {
                host.notify(*id, ON_ACTION, (handle(*id), &**action, *is_pressed));
            }
        }
        while let Some((id, name)) = { host.world.borrow_mut().timers.next_due(now) } {
            // An edit may have removed the method, and the reload has then said so.
            let Ok((module, function)) = host.method(id, &name) else { continue };
            if host.call::<()>(id, &module, &function, handle(id)).is_none() && host.is_present(id) {
                // The script is suspended. Its timers wait for the save that mends it.
                host.world.borrow_mut().timers.retry(id, name, now);
            }
        }
        let version = host.world.borrow().scripted_version;
        let known = host.ticking.borrow().as_ref().filter(|(known, _)| *known == version).map(|(_, list)| list.clone());
        let ticking = known.unwrap_or_else(|| host.listeners(ON_TICK));
        host.ticking.replace(Some((version, ticking.clone())));
        for (id, module) in ticking.iter() {
            match &module.callbacks[ON_TICK] {
                Some(function) if host.world.borrow().scripted_version == version => {
                    host.call(*id, module, function, (handle(*id), dt))
                }
                _ => host.notify(*id, ON_TICK, (handle(*id), dt)),
            };
        }
    }

    pub fn deliver(&self, event: &Event) {
        let (host, id, callback) = (&self.host, event.target, event.kind as usize);
        if host.world.borrow().get(id).is_none_or(|entity| entity.def.script.is_none()) {
            return;
        }
        let name = |mode: crate::level::Mode| {
            if let Value::Variant(name, _) = mode.to_value() { snake_case(&name) } else { String::new() }
        };
        match event.detail {
            Detail::Other(other) => host.notify(id, callback, (handle(id), handle(other))),
            Detail::Contact(it) => {
                host.notify(id, callback, (handle(id), handle(it.other), to_vector(it.point), to_vector(it.normal)))
            }
            Detail::Modes(new, old) => host.notify(id, callback, (handle(id), name(new), name(old))),
            Detail::Key(index) => host.notify(id, callback, (handle(id), index)),
        };
    }

    pub fn finish_tick(&self) {
        self.host.finish_turn(&self.lua);
    }

    /// Swaps in a new version of the level and its code, or changes nothing. Returns what changed, and the warnings.
    pub fn reload(&self, level: Arc<Level>) -> Result<(Edited, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (host, lua) = (&self.host, &self.lua);
        let (modules, mut warnings) = host.prepare(lua, &level)?;
        // Scripts that other scripts assigned are named nowhere in the level.
        let assigned: Vec<String> = host
            .world
            .borrow()
            .scripted
            .iter()
            .filter(|(_, group)| !group.is_empty())
            .map(|(path, _)| path.clone())
            .collect();
        for path in assigned.iter().filter(|path| level.assets.bytes(path).is_ok()) {
            host.budget.begin_call();
            if let Err(error) = host.load_into(lua, &modules, path) {
                return Err(vec![host.explain(&error, None)]);
            }
        }
        let (old, level_script) = (host.modules.borrow().clone(), host.world.borrow().settings.script.clone());
        host.use_modules(modules.clone());
        host.suspended.take();
        let edited = host.world.borrow_mut().reload(level);
        host.reached.borrow_mut().extend(&edited.removed);
        host.has_level_started.set(host.has_level_started.get() && level_script == host.world.borrow().settings.script);

        let listeners = host.listeners(ON_RELOAD);
        let paths: std::collections::BTreeSet<&str> = listeners.iter().map(|(_, module)| module.path()).collect();
        let rewritten: Vec<&str> = paths.into_iter().filter(|path| old.differs(&modules, path)).collect();
        let retuned: std::collections::BTreeSet<EntityId> = edited
            .changed
            .iter()
            .filter(|(_, changes)| changes.iter().any(|change| change.path[0] == "params"))
            .map(|(id, _)| *id)
            .collect();
        let has_started = |id: EntityId| {
            if id == EntityId::LEVEL { host.has_level_started.get() } else { host.world.borrow()[id].has_started }
        };
        let affected = listeners
            .iter()
            .filter(|(id, module)| has_started(*id) && (rewritten.contains(&module.path()) || retuned.contains(id)));
        let affected: Vec<EntityId> = affected.map(|(id, _)| *id).collect();
        host.start_all();
        for id in affected {
            host.notify(id, ON_RELOAD, handle(id));
        }
        host.finish_turn(lua);
        warnings.extend(host.orphaned_timers(&old));
        Ok((edited, warnings))
    }

    /// Changes one property as an edit of the text would, with the same effect on its script.
    pub fn tune(&self, id: EntityId, change: crate::level::diff::Change) -> Result<(), Diagnostic> {
        let (host, lua) = (&self.host, &self.lua);
        let key = change.path.first().cloned().unwrap_or_default();
        host.budget.begin_call();
        if let ("script", Value::File(path)) = (&*key, &change.value) {
            host.load_script(lua, path).map_err(|error| host.explain(&error, None))?;
        }
        host.world.borrow_mut().tune(id, change)?;
        if host.has_begun.get() {
            match &*key {
                "params" => drop(host.notify(id, ON_RELOAD, handle(id))),
                "script" => {
                    host.has_level_started.set(host.has_level_started.get() && id != EntityId::LEVEL);
                    host.start(id);
                }
                _ => {}
            }
            host.finish_turn(lua);
        }
        Ok(())
    }
}
