//! Tests, as Lua sees them. A test is a coroutine that asks for ticks and input, and whoever runs it supplies them.

mod event_log;
mod reach_arguments;

use crate::diagnostic::{Diagnostic, Problem, Source, Span, suggest};
use crate::level::{Assets, Text, Typed, paths};
use crate::script::Data;
use crate::script::Saved;
use crate::script::Scripts;
use crate::script::host::Host;
use crate::script::properties::convert::{self, data_of};
use crate::script::turn::{Act, Caller};
use crate::script::vm::compile::own_chunk;
use crate::script::vm::errors::Located;
use crate::script::vm::handle::{handle, id_of, to_vector};
use crate::script::vm::loading::load_into;
use crate::script::vm::module::Modules;
use crate::search::margins::Margin;
use crate::world::{Detail, Event, EventKind, World};
use event_log::EventLog;
use mlua::{Function, Lua, Table, Thread};
pub use reach_arguments::{ReachArguments, Target};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub enum TestLevel {
    File(String),
    Text(Arc<Source>),
}

/// One `test(...)` of a file.
#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub level: TestLevel,
    pub span: Span,
}

/// Something that a test has done, for the journal.
pub enum TestRequest {
    Stick([f32; 2]),
    Look([f32; 2]),
    Action(Text, bool),
    /// Selects an item of the open menu, and perhaps chooses it.
    Menu(usize, bool),
    Act(Act),
}

/// Something that a test waits for, which takes no time in the game.
pub enum TestCommand {
    /// With nothing given, what is saved stays.
    Relaunch(Option<Saved>),
    Screenshot(String),
    /// Of this action.
    Margins(Text),
}

pub enum TestStatus {
    /// It wants this many ticks before it goes on.
    Waiting(u64),
    Command(TestCommand),
    Searching(ReachArguments),
    Passed,
    Failed(Diagnostic),
}

#[derive(Default)]
struct Shared {
    cases: Vec<(Case, Function)>,
    requests: Vec<TestRequest>,
    events: EventLog,
    command: Option<TestCommand>,
    /// Why the last command failed.
    refusal: Option<Problem>,
    search: Option<ReachArguments>,
    /// The seconds of the last search's route, or why it fails the test.
    searched: Option<Result<f64, Diagnostic>>,
    margins: Vec<Margin>,
}

/// A loaded test file, of which one case can be run.
pub struct Test {
    shared: Rc<RefCell<Shared>>,
    t: Table,
    running: Option<Thread>,
}

impl Test {
    pub fn load(scripts: &mut Scripts, assets: &Arc<Assets>, path: &str) -> Result<Self, Diagnostic> {
        static COMPILED: OnceLock<Vec<u8>> = OnceLock::new();
        let (lua, host, shared) = (&scripts.lua, &scripts.host, Rc::default());
        host.budget.begin_call();
        let load = || {
            let arguments = (natives(lua, host, &shared)?, &host.vm.helpers().environment);
            let (environment, t): (Table, Table) =
                own_chunk(lua, include_str!("harness.lua"), &COMPILED)?.call(arguments)?;
            let modules = Rc::new(Modules::for_tests(assets.clone(), environment));
            host.vm.test_modules.replace(Some(modules.clone()));
            load_into(host, lua, &modules, path).map(|_| t)
        };
        let t = load().map_err(|error| host.vm.explain(&error, None))?;
        Ok(Self { shared, t, running: None })
    }

    pub fn cases(&self) -> Vec<Case> {
        self.shared.borrow().cases.iter().map(|(case, _)| case.clone()).collect()
    }

    /// Runs a case until it next waits. What it did on the way is added to `requests`.
    pub fn resume(&mut self, scripts: &mut Scripts, case: usize, requests: &mut Vec<TestRequest>) -> TestStatus {
        let (host, body) = (&scripts.host, self.shared.borrow().cases[case].1.clone());
        host.budget.begin_call();
        let mut lent = host.outbox.forgotten.replace(Some(Default::default())).unwrap_or_default();
        host.world.borrow_mut().swap_forgotten(&mut lent);
        let resumed = host.turn.as_caller(Caller::Test, || {
            let thread = self.running.take().map_or_else(|| scripts.lua.create_thread(body), Ok)?;
            let wanted: mlua::Value = self.running.insert(thread.clone()).resume(&self.t)?;
            Ok((thread, wanted))
        });
        host.world.borrow_mut().swap_forgotten(&mut lent);
        lent.extend(host.outbox.forgotten.take().into_iter().flatten());
        host.outbox.forgotten.replace(Some(lent));
        note_acts(host, &mut self.shared.borrow_mut());
        requests.append(&mut self.shared.borrow_mut().requests);
        match resumed {
            Ok((thread, wanted)) if thread.is_resumable() => {
                let command = self.shared.borrow_mut().command.take();
                let search = self.shared.borrow_mut().search.take();
                let asked = command.map(TestStatus::Command).or(search.map(TestStatus::Searching));
                asked.unwrap_or(TestStatus::Waiting(wanted.as_u64().unwrap_or(1)))
            }
            Ok(_) => TestStatus::Passed,
            Err(error) => TestStatus::Failed(host.vm.explain(&error, None)),
        }
    }

    /// The variables that hold entities, where the test has failed.
    pub fn entities_at_failure(&self, scripts: &Scripts) -> Vec<(String, crate::id::EntityId)> {
        let in_scope = |thread| crate::script::vm::frames::entities_in_scope(&scripts.lua, thread);
        self.running.as_ref().map(in_scope).unwrap_or_default()
    }

    /// Makes the call that asked for the last command fail, when the test goes on.
    pub fn refuse(&self, problem: Problem) {
        self.shared.borrow_mut().refusal = Some(problem);
    }

    /// What the call that asked for the last search gives, when the test goes on.
    pub fn end_search(&self, result: Result<f64, Diagnostic>) {
        self.shared.borrow_mut().searched = Some(result);
    }

    /// What `t:margins` gives, when the test goes on.
    pub fn end_measuring(&self, margins: Vec<Margin>) {
        self.shared.borrow_mut().margins = margins;
    }

    pub fn observe(&self, tick: u64, events: &[Event]) {
        self.shared.borrow_mut().events.add(tick, events);
    }
}

/// One that has no place of its own gets that of the call.
fn raised(error: Diagnostic) -> mlua::Error {
    if error.span.is_some() { Located(error).into() } else { Problem::new(error.message, error.hint).into() }
}

/// Keeps the test's writes in order with its input.
fn note_acts(host: &Host, shared: &mut Shared) {
    shared.requests.extend(host.outbox.acts.take().into_iter().map(TestRequest::Act));
}

fn number(value: &mlua::Value, what: &str, least: f64, most: f64) -> Result<f64, Problem> {
    let number = value.as_number().or(value.as_integer().map(|whole| whole as f64));
    number.filter(|number| (least..=most).contains(number)).ok_or_else(|| {
        let found = number.map_or(value.type_name().into(), |number| number.to_string());
        Problem::new(format!("{what} must be a number, not {found}"), format!("use one from {least} to {most}"))
    })
}

fn natives(lua: &Lua, host: &Rc<Host>, shared: &Rc<RefCell<Shared>>) -> mlua::Result<Table> {
    let native = lua.create_table()?;
    macro_rules! bind {
        ($name:literal, |$lua:pat_param, $host:pat_param, $shared:pat_param, $arguments:tt: $types:ty| $body:expr) => {{
            let (own_host, own_shared) = (host.clone(), shared.clone());
            let function = move |$lua: &Lua, $arguments: $types| {
                let ($host, $shared) = (&own_host, &own_shared);
                $body
            };
            native.set($name, lua.create_function(function)?)?;
        }};
    }
    type Any = mlua::Value;
    let request = |host: &Host, shared: &RefCell<Shared>, request: TestRequest| {
        note_acts(host, &mut shared.borrow_mut());
        shared.borrow_mut().requests.push(request);
        Ok(())
    };
    bind!("test", |lua, host, shared, (name, level, body): (Any, Any, Any)| declare(
        lua, host, shared, &name, &level, &body
    ));
    bind!("fail", |_, _, _, (message, hint): (String, String)| Err::<(), _>(Problem::new(message, hint).into()));
    bind!("no_method", |_, _, _, (name, known): (String, Vec<String>)| Err::<(), _>(
        Problem::new(format!("`t` has no `{name}`"), suggest(&name, known.iter().map(String::as_str)))
            .about(name)
            .into()
    ));
    bind!("search", |lua, host, shared, (should_reach, goal, options): (bool, Any, Any)| {
        drop(host.world_mut()?);
        shared.borrow_mut().search = Some(ReachArguments::read(host, lua, should_reach, &goal, &options)?);
        Ok(())
    });
    bind!("search_seconds", |_, _, shared, (): ()| shared.borrow_mut().searched.take().transpose().map_err(raised));
    bind!("whole_ticks", |_, _, _, count: Any| Ok(number(&count, "a count of ticks", 0.0, 1e9)?.round()));
    bind!("ticks_in", |_, host, _, seconds: Any| Ok((number(&seconds, "a time in seconds", 0.0, 1e6)?
        * f64::from(host.world()?.settings.tick_rate))
    .round()));
    bind!("show", |lua, host, _, value: Any| Ok(data_of(host, lua, &value)
        .map_or(value.type_name().into(), |data| data.show(&|id| host.world.borrow().label(id)))));
    bind!("same", |lua, host, _, (a, b): (Any, Any)| Ok(
        data_of(host, lua, &a).is_ok_and(|a| data_of(host, lua, &b).is_ok_and(|b| a == b))
    ));
    bind!("events", |lua, host, shared, (kind, entity): (Any, Any)| {
        refuse_in_search(host, "events")?;
        events(lua, host, &shared.borrow(), &kind, &entity)
    });
    bind!("sounds", |lua, host, _, (): ()| {
        refuse_in_search(host, "sounds")?;
        crate::script::api::sounds_heard(lua, host)
    });
    bind!("move", |_, host, shared, (right, forward): (Any, Any)| {
        let stick = [
            number(&right, "the stick's `right`", -1e6, 1e6)? as f32,
            number(&forward, "the stick's `forward`", -1e6, 1e6)? as f32,
        ];
        host.world_mut()?.input.stick = stick;
        request(host, shared, TestRequest::Stick(stick))
    });
    bind!("look", |_, host, shared, (right, up): (Any, Any)| {
        let turn = [
            number(&right, "the turn to the right", -1e6, 1e6)? as f32,
            number(&up, "the turn upward", -1e6, 1e6)? as f32,
        ];
        host.world_mut()?.look(turn[0], turn[1]);
        request(host, shared, TestRequest::Look(turn))
    });
    bind!("action", |_, host, shared, (action, is_pressed): (Any, bool)| {
        let action: Text = action.to_string()?.into();
        // A tap may have loaded a level that lacks the action, before its release.
        if is_pressed {
            host.world()?.check_action(&action)?;
        }
        host.world_mut()?.set_action(&action, is_pressed);
        request(host, shared, TestRequest::Action(action, is_pressed))
    });
    bind!("shown", |_, host, _, key: Any| Ok(shown(&*host.world()?, &text(&key, "shown", "key")?)));
    bind!("has_quit", |_, host, _, (): ()| Ok(host.world()?.has_quit()));
    bind!("select", |_, host, shared, (item, is_chosen): (Any, bool)| {
        let item = find_item(&*host.world()?, &item)?;
        host.world_mut()?.menu.select(item, is_chosen);
        request(host, shared, TestRequest::Menu(item, is_chosen))
    });
    bind!("relaunch", |lua, host, shared, saved: Any| {
        let saved = if saved.is_nil() { None } else { Some(Saved::new(data_of(host, lua, &saved)?)?) };
        let mut shared = shared.borrow_mut();
        host.outbox.cues.take();
        (shared.command, shared.events) = (Some(TestCommand::Relaunch(saved)), EventLog::default());
        Ok(())
    });
    bind!("screenshot", |lua, host, shared, file: Any| {
        let file = text(&file, "screenshot", "file")?;
        if !file.to_lowercase().ends_with(".png") {
            return Err(Problem::new(
                "a screenshot's name must end in `.png`",
                "call it as `t:screenshot(\"moon.png\")`",
            )
            .into());
        }
        shared.borrow_mut().command = Some(TestCommand::Screenshot(paths::join(&host.folder(lua), &file)));
        Ok(())
    });
    bind!("measure", |_, host, shared, action: Any| {
        refuse_in_search(host, "margins")?;
        let action: Text = text(&action, "margins", "action")?.into();
        host.world()?.check_action(&action)?;
        shared.borrow_mut().command = Some(TestCommand::Margins(action));
        Ok(())
    });
    bind!("margins", |lua, _, shared, (): ()| margins(lua, &shared.borrow().margins));
    bind!("check_command", |_, _, shared, (): ()| shared
        .borrow_mut()
        .refusal
        .take()
        .map_or(Ok(()), |it| Err(it.into())));
    Ok(native)
}

/// A test's log holds what was really played, so a search that asked it would never see its own tries.
fn refuse_in_search(host: &Host, method: &str) -> Result<(), Problem> {
    if host.caller() != Caller::Goal {
        return Ok(());
    }
    let hint = "ask about the present, as with `level.player.touching` or `level.state`, or give the entity itself";
    Err(Problem::new(
        format!("`t:{method}` cannot be read in a search, since it does not hold what is only tried"),
        hint,
    ))
}

fn text(value: &mlua::Value, method: &str, parameter: &str) -> Result<String, Problem> {
    value.as_string().map(|text| text.to_string_lossy()).ok_or_else(|| {
        Problem::new(
            format!("`{method}` takes text, not {}", value.type_name()),
            format!("call it as `t:{method}({parameter})`"),
        )
    })
}

/// A menu's text is its items, each on a line.
fn shown(world: &World, key: &str) -> Option<String> {
    let label = world.screen.labels().iter().find(|label| &*label.key == key).map(|label| label.text.to_string());
    label.or_else(|| world.menu.open().filter(|menu| &*menu.key == key).map(|menu| menu.items.join("\n")))
}

/// By its text, or its place from 1.
fn find_item(world: &World, item: &mlua::Value) -> Result<usize, Problem> {
    let none = || Problem::new("no menu is open", "wait for it, or press what opens it");
    let menu = world.menu.open().ok_or_else(none)?;
    if item.is_number() || item.is_integer() {
        return Ok(number(item, "an item's place", 1.0, menu.items.len() as f64)? as usize - 1);
    }
    let name = text(item, "choose", "item")?;
    menu.items.iter().position(|known| **known == name).ok_or_else(|| {
        Problem::new(
            format!("the menu `{}` has no item `{name}`", menu.key),
            suggest(&name, menu.items.iter().map(|it| &**it)),
        )
    })
}

fn declare(
    lua: &Lua,
    host: &Host,
    shared: &RefCell<Shared>,
    name: &mlua::Value,
    level: &mlua::Value,
    body: &mlua::Value,
) -> mlua::Result<()> {
    let usage = "write `test(\"name\", \"level.ron\", function(t) ... end)`";
    let (Some(name), Some(level), Some(body)) = (name.as_string(), level.as_string(), body.as_function()) else {
        return Err(Problem::new("`test` takes a name, a level and a function", usage).into());
    };
    if host.caller() != Caller::Loading {
        return Err(
            Problem::new("a test cannot be declared inside another", "move it to the top level of the file").into()
        );
    }
    host.budget.spend(200)?;
    // A helper may declare tests for a file, and it is the file's own line that a designer wants.
    let frames = (0..40).map_while(|depth| {
        lua.inspect_stack(depth, |frame| frame.source().source.map(String::from).zip(frame.current_line()))
    });
    let sources = host.vm.sources.borrow();
    let places = frames.flatten().filter_map(|(file, line)| {
        Some(sources.iter().find(|source| file.strip_prefix('=') == Some(&source.path))?.line_span(line))
    });
    let places: Vec<Span> = places.collect();
    let (Some(caller), Some(span)) = (places.first(), places.last().cloned()) else {
        return Err(Problem::new("`test` was not called from a file", usage).into());
    };
    let text = level.to_string_lossy();
    let is_commented_level = text.contains('\n') && text.contains("//");
    let level = if text.trim_end().to_lowercase().ends_with(".ron") && !is_commented_level {
        TestLevel::File(paths::join(paths::folder(&caller.source.path), &text))
    } else {
        TestLevel::Text(inline_source(&span.source, text))
    };
    shared.borrow_mut().cases.push((Case { name: name.to_string_lossy(), level, span }, body.clone()));
    Ok(())
}

/// Level text that stands word for word in the test file gets that file's lines and columns.
fn inline_source(file: &Arc<Source>, text: String) -> Arc<Source> {
    let whole = file.text.replace("\r\n", "\n");
    let Some(at) = whole.find(&text).filter(|_| !text.is_empty()) else {
        return Source::new(format!("{} (level text)", file.path), text);
    };
    let indent = " ".repeat(whole[..at].chars().rev().take_while(|letter| *letter != '\n').count());
    Arc::new(Source {
        path: file.path.clone(),
        text: indent + &text,
        first_line: whole[..at].matches('\n').count() + 1,
    })
}

fn events(lua: &Lua, host: &Host, shared: &Shared, kind: &mlua::Value, entity: &mlua::Value) -> mlua::Result<Table> {
    let name = kind.to_string()?;
    let kind = *EventKind::ALL.iter().find(|kind| kind.name() == name).ok_or_else(|| {
        Problem::new(
            format!("there is no event `{name}`"),
            suggest(name.trim_start_matches("on_"), EventKind::ALL.iter().map(|kind| kind.name())),
        )
    })?;
    let id = entity.as_light_userdata().map(id_of).ok_or_else(|| {
        Problem::new(
            format!("`events` takes an entity, not {}", entity.type_name()),
            "call it as `t:events(\"landed\", hero)`",
        )
    })?;
    let list = lua.create_table()?;
    for (tick, detail) in shared.events.of(id, kind) {
        let mode =
            |mode: &crate::level::Mode| convert::to_data(&host.world.borrow(), id, &mode.to_value(), &String::new);
        let event = match detail {
            Detail::Other(other) => lua.create_table_from([("other", handle(*other))])?,
            Detail::On(is_on) => lua.create_table_from([("on", *is_on)])?,
            Detail::Contact(it) => lua.create_table_from([
                ("other", handle(it.other)),
                ("point", to_vector(it.point)),
                ("normal", to_vector(it.normal)),
            ])?,
            Detail::Modes(new, old) => {
                lua.create_table_from([("new", mode(new).to_lua(lua, false)?), ("old", mode(old).to_lua(lua, false)?)])?
            }
            Detail::Name(key, name) => lua.create_table_from([(*key, &**name)])?,
            Detail::Key(index) => {
                lua.create_table_from([("index", Data::Number((*index).into()).to_lua(lua, false)?)])?
            }
        };
        event.set("tick", tick)?;
        list.push(event)?;
    }
    Ok(list)
}

fn margins(lua: &Lua, margins: &[Margin]) -> mlua::Result<Table> {
    let list = lua.create_table()?;
    for margin in margins {
        let ticks = [("tick", margin.tick), ("earliest", margin.earliest), ("latest", margin.latest)];
        let row = lua.create_table_from(ticks.map(|(key, tick)| (key, tick as f64)))?;
        row.set("seconds", margin.milliseconds() as f64 / 1000.0)?;
        row.set("lands_on", margin.lands_on.as_str())?;
        list.push(row)?;
    }
    Ok(list)
}
