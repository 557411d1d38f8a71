//! One Lua machine, bound to one world. Whatever takes `&self` here only looks.

use super::acts::perform;
use super::callback::ON_TICK;
use super::calls::{call, call_nested, field_direction, listeners, method, notify, start_all, tell};
use super::cues::{Cue, Cues};
use super::finish::{check_locals, finish_turn, replace_world, request};
use super::host::Host;
use super::properties::convert::{self, data_of};
use super::reload;
use super::state::ScriptState;
use super::state::data::Data;
use super::state::saved::Saved;
use super::state::view::{Root, root_data};
use super::tasks::{self, TaskInfo};
use super::turn::{Act, Callback, Caller, Output, Request};
use super::vm::compile::compile;
use super::vm::handle::handle;
use super::vm::loading::{load_for_world, prepare};
use super::vm::module::Module;
use super::vm::sandbox;
use crate::diagnostic::{Diagnostic, Source};
use crate::gravity::Scripted;
use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::id::TaskId;
use crate::level::diff::Change;
use crate::level::patch::Patch;
use crate::level::{Level, Mode, Typed};
use crate::world::components::timers::Due;
use crate::world::{Action, Detail, Event, ReloadReport, World};
use mlua::Lua;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub struct Scripts {
    pub host: Rc<Host>,
    pub lua: Lua,
}

/// Output, timings and cues that have been set aside.
pub struct Heard(Vec<Output>, Option<BTreeMap<String, f64>>, Cues);

impl Scripts {
    pub fn new(world: Rc<RefCell<World>>) -> Self {
        let (lua, host) = sandbox::build(world).expect("the sandbox is built from our own code");
        Self { host, lua }
    }

    /// Loads and checks every script that a level names, without running any callback. Returns the warnings.
    pub fn check(&self, level: &Level) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        prepare(&self.host, &self.lua, level).map(|(_, warnings)| warnings)
    }

    /// Puts a new world in place, with no state. `on_start` waits for `start`.
    pub fn begin(&mut self, level: Arc<Level>) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let (modules, warnings) = prepare(&self.host, &self.lua, &level)?;
        self.host.state.take();
        replace_world(&self.host, World::new(level), modules);
        Ok(warnings)
    }

    /// The level's `on_start`, then the entities' in file order.
    pub fn start(&mut self) {
        self.host.state.borrow_mut().has_begun = true;
        start_all(&self.host);
        self.finish_turn();
    }

    /// Starts the level again, with the state that it last began with.
    pub fn restart(&mut self) {
        let arrival = Data::clone(&self.host.state.borrow().arrival);
        request(&self.host, Request::Restart(arrival)).ok();
        self.finish_turn();
    }

    /// The actions, the timers that are due, and `on_tick`.
    pub fn begin_tick(&mut self, actions: &[Action]) {
        let host = &*self.host;
        let (now, dt) = {
            let world = host.world.borrow();
            host.budget.begin_tick(world.level.entities.len());
            (world.time(), 1.0 / f64::from(world.settings.tick_rate))
        };
        // A tween may have made copies.
        super::calls::start_waiting(host);
        super::input::deliver(host, actions);
        while let Some(due) = { host.world.borrow_mut().timers.next_due(now) } {
            let (id, name) = match due {
                Due::Method(id, name) => (id, name),
                Due::Task(task, timer) => {
                    tasks::wake(host, task, timer);
                    continue;
                }
            };
            let _scope = host.scope(|| super::observer::Scope::Timer(id, name.clone()));
            let found = method(host, id, &name).ok();
            let has_run =
                found.and_then(|(module, function)| call::<()>(host, id, &module, &function, handle(id))).is_some();
            if !has_run && host.is_present(id) {
                // The script is suspended, or an edit has taken the method away. The timer waits for the save that mends it.
                host.world.borrow_mut().timers.retry(id, name, now);
            }
        }
        tasks::run_ready(host);
        host.turn.callback.update(|callback| Callback { is_on_tick: true, ..callback });
        let version = host.world.borrow().scripted.version();
        let known = host.vm.ticking.take().filter(|(known, _)| *known == version);
        let ticking = known.map_or_else(|| listeners(host, ON_TICK), |(_, list)| list);
        host.vm.ticking.replace(Some((version, ticking.clone())));
        for (id, module) in ticking.iter() {
            match module.callback(ON_TICK) {
                Some(function) if host.world.borrow().scripted.version() == version => {
                    call(host, *id, module, function, (handle(*id), dt))
                }
                _ => notify(host, *id, module.path(), ON_TICK, (handle(*id), dt)),
            };
        }
        host.turn.callback.take();
        tasks::run_ready(host);
    }

    /// All of a tick in which the world stands still.
    pub fn hear_while_still(&mut self, actions: &[Action]) {
        self.host.budget.begin_tick(0);
        self.host.turn.is_still.set(true);
        super::input::deliver(&self.host, actions);
        self.finish_turn();
        self.host.turn.is_still.set(false);
    }

    pub fn saved(&self) -> Saved {
        self.host.state.borrow().saved.clone()
    }

    pub fn set_saved(&mut self, saved: Saved) {
        let state = &mut *self.host.state.borrow_mut();
        (state.saved, state.saved_root) = (saved, None);
    }

    /// The first syntax error in a file, which is not run.
    pub fn syntax_error(&self, source: &Arc<Source>) -> Option<Diagnostic> {
        self.host.vm.note_source(source);
        compile(&self.lua, source, &self.host.vm.helpers().environment).err().map(|it| self.host.vm.explain(&it, None))
    }

    /// Lets scripted fields answer during a step of the world.
    pub fn step_with_fields(&mut self, step: impl FnOnce(Scripted)) {
        step(&|id, point| field_direction(&self.host, id, point));
    }

    pub fn deliver(&mut self, event: &Event) {
        let (host, id, callback) = (&*self.host, event.target, event.kind.into());
        let is_scripted = host.world.borrow().get(id).is_some_and(|entity| !entity.def.script.is_empty());
        if !is_scripted && host.state.borrow().tasks.listeners.is_empty() {
            return;
        }
        let name = |mode: &Mode| convert::to_data(&host.world.borrow(), id, &mode.to_value(), &String::new);
        match &event.detail {
            Detail::Other(other) => tell(host, id, callback, &[Data::Entity(*other)]),
            Detail::Contact(it) => {
                tell(host, id, callback, &[Data::Entity(it.other), Data::Vector(it.point), Data::Vector(it.normal)])
            }
            Detail::Modes(new, old) => tell(host, id, callback, &[name(new), name(old)]),
            Detail::On(is_on) => tell(host, id, callback, &[Data::Bool(*is_on)]),
            Detail::Key(index) => tell(host, id, callback, &[Data::Number((*index).into())]),
            Detail::Name(_, name) => tell(host, id, callback, &[Data::Text(name.to_string())]),
        }
    }

    /// Stores what scripts kept, and changes level if one asked to.
    pub fn finish_turn(&mut self) {
        finish_turn(&self.host, &self.lua);
    }

    /// Swaps in a new version of the level and its code, or changes nothing. Returns what changed, and the warnings.
    pub fn reload(
        &mut self,
        level: Arc<Level>,
        patch: Option<&Patch>,
    ) -> Result<(ReloadReport, Vec<Diagnostic>), Vec<Diagnostic>> {
        reload::reload(&self.host, &self.lua, level, patch)
    }

    /// Changes one property as an edit of the text would, with the same effect on its script.
    pub fn tune(&mut self, id: EntityId, change: Change) -> Result<(), Diagnostic> {
        reload::tune(&self.host, &self.lua, id, change)
    }

    /// Does again what a test once did. What it was told then, error or result, is of no use now.
    pub fn repeat(&mut self, act: &Act) {
        self.host.budget.begin_call();
        self.host.turn.as_caller(Caller::Script, || perform(&self.host, &self.lua, act)).ok();
        self.finish_turn();
    }

    /// Runs a line from the console, and returns its values as text.
    pub fn evaluate(&mut self, line: &str) -> Result<String, Diagnostic> {
        let (host, lua) = (&*self.host, &self.lua);
        let compile = |text: String| {
            let source = Source::new("[console]", text);
            host.vm.note_source(&source);
            compile(lua, &source, &host.vm.helpers().environment)
        };
        host.budget.begin_call();
        let shown = compile(format!("return {line}")).or_else(|_| compile(line.into())).and_then(|function| {
            let values: mlua::MultiValue = call_nested(host, None, &function, ())?;
            let show = |value| Ok(data_of(host, lua, value)?.show(&|id| host.world.borrow().label(id)));
            values.iter().map(show).collect::<mlua::Result<Vec<String>>>()
        });
        let shown = shown.map(|values| values.join("\t")).map_err(|error| host.vm.explain(&error, None));
        self.finish_turn();
        shown
    }

    /// Lets scripted fields answer while `read` looks at the world. Nothing that they do or print leaves a trace.
    pub fn with_fields<T>(&self, read: impl FnOnce(Scripted) -> T) -> T {
        self.try_with_fields(read).0
    }

    /// As `with_fields`, with the first error of a field, which then counted as pulling nowhere.
    pub fn try_with_fields<T>(&self, read: impl FnOnce(Scripted) -> T) -> (T, Option<Diagnostic>) {
        let host = &*self.host;
        let heard = (host.outbox.output.take(), host.outbox.timings.take());
        let look = || {
            let result = read(&|id, point| field_direction(host, id, point));
            check_locals(host, &self.lua);
            result
        };
        let result = host.budget.apart(|| host.turn.as_caller(Caller::Preview, look));
        host.outbox.timings.replace(heard.1);
        let error = host.outbox.output.replace(heard.0).into_iter().find_map(|output| match output {
            Output::Error(error) => Some(error),
            Output::Print(_) | Output::Warning(_) => None,
        });
        (result, error)
    }

    /// A copy of an entity's `state`, or the level's.
    pub fn state(&self, id: EntityId) -> Data {
        root_data(&self.host, &self.lua, Root::State(id)).unwrap_or_else(|_| Data::Text("(too deep to show)".into()))
    }

    /// An entity's tasks, or the level's, oldest first.
    pub fn tasks(&self, owner: EntityId) -> Vec<TaskInfo> {
        let ids: Vec<TaskId> = self.host.state.borrow().tasks.of(owner).collect();
        ids.into_iter().filter_map(|id| tasks::describe(&self.host, &self.lua, id)).collect()
    }

    /// Whether a save has changed an entity's `on_start` since it ran.
    pub fn has_old_start(&self, id: EntityId) -> bool {
        self.host.state.borrow().started_before_a_save.contains(&id)
    }

    /// The entities whose script is suspended, and has an `on_start` that has changed since it ran.
    pub fn suspended_with_old_start(&self) -> Vec<EntityId> {
        let ids = self.host.state.borrow().started_before_a_save.clone();
        let is_suspended =
            |id: &EntityId| self.host.modules_of(*id).into_iter().any(|module| self.host.is_suspended(module.path()));
        ids.iter().copied().filter(|id| self.host.world.borrow().get(*id).is_some()).filter(is_suspended).collect()
    }

    /// Whose a running task is, and what it is doing.
    pub fn task(&self, id: TaskId) -> Option<(EntityId, TaskInfo)> {
        let owner = self.host.state.borrow().tasks.get(id)?.owner;
        Some((owner, tasks::describe(&self.host, &self.lua, id)?))
    }

    /// Whether an entity's script, or a task, hears of its being touched or bumped.
    pub fn reacts_to_contact(&self, id: EntityId) -> bool {
        use crate::world::EventKind::{Bump, Touch, Touching, Untouch};
        let hears = |module: Rc<Module>| {
            [Touch, Touching, Untouch, Bump].iter().any(|it| module.callback((*it).into()).is_some())
        };
        let is_awaited = |(event, _): (&crate::level::Text, _)| {
            [Touch, Touching, Untouch, Bump].iter().any(|it| it.name() == &**event)
        };
        self.host.modules_of(id).into_iter().any(hears)
            || self.host.state.borrow().tasks.listening_to(id).any(is_awaited)
    }

    /// See [`ScriptState::visit_changed_values`].
    pub fn visit_changed_values(&self, earlier: &ScriptState, visit: impl FnMut(EntityId, u64, u64)) {
        self.host.state.borrow().visit_changed_values(earlier, visit);
    }

    /// The script files that an error has stopped until the next save.
    pub fn suspended(&self) -> Vec<String> {
        self.host.state.borrow().suspended.iter().cloned().collect()
    }

    pub fn snapshot(&self) -> ScriptState {
        self.host.state.borrow().clone()
    }

    /// Call once the world has been put back. The snapshot may be from any machine.
    pub fn restore(&mut self, snapshot: &ScriptState) {
        self.host.state.replace(snapshot.clone());
        load_for_world(&self.host, &self.lua);
    }

    pub fn digest(&self, hashes: &mut Hashes) {
        self.host.state.borrow().digest(hashes);
    }

    /// Of the `state` tables alone.
    pub fn digest_tables(&self, hashes: &mut Hashes) {
        self.host.state.borrow().digest_tables(hashes);
    }

    pub fn take_output(&self) -> Vec<Output> {
        self.host.outbox.output.take()
    }

    pub fn take_cues(&self) -> Vec<Cue> {
        self.host.outbox.cues.borrow_mut().take()
    }

    /// Adds a warning to the output, among the scripts' prints.
    pub fn warn(&self, warning: Diagnostic) {
        self.host.outbox.output.borrow_mut().push(Output::Warning(warning));
    }

    /// Sets aside the output, cues and timings so far. `unmute` puts them back, in place of whatever came between.
    pub fn mute(&mut self) -> Heard {
        Heard(self.host.outbox.output.take(), self.host.outbox.timings.take(), self.host.outbox.cues.take())
    }

    pub fn unmute(&mut self, Heard(output, timings, cues): Heard) {
        self.host.outbox.cues.replace(cues);
        self.host.outbox.output.replace(output);
        self.host.outbox.timings.replace(timings);
    }

    /// In a replay neither the clock nor memory stops a script, since it must only do what it did the first time.
    pub fn set_replaying(&mut self, is_replaying: bool) {
        self.host.budget.set_replaying(is_replaying);
    }

    /// The amounts of work at which the clock or memory has stopped a script, since this was last called.
    pub fn take_timeouts(&mut self) -> Vec<u64> {
        self.host.budget.take_stops()
    }

    /// Stops a script where the clock or memory once did, until `take_timeouts`.
    pub fn expect_timeout(&mut self, work: u64) {
        self.host.budget.expect_stop(work);
    }

    /// Starts or stops timing each script, and returns the seconds that each has taken since last asked.
    pub fn time_scripts(&mut self, is_on: bool) -> BTreeMap<String, f64> {
        self.host.outbox.timings.replace(is_on.then(Default::default)).unwrap_or_default()
    }

    /// The memory of the machine and of the states.
    pub fn lua_bytes(&self) -> usize {
        self.lua.used_memory() + self.host.state.borrow().bytes()
    }
}
