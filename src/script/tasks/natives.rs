//! What the rewritten text of a function that waits calls.

use super::{Running, end, push_all, unwind, with_place};
use crate::diagnostic::Problem;
use crate::id::{EntityId, TaskId};
use crate::script::host::Host;
use crate::script::observer::Happening;
use crate::script::state::storing::checked_item_at;
use crate::script::state::table::Item;
use crate::script::state::tasks::{Frame, Job, Local, Locals, Wait};
use crate::script::turn::Caller;
use crate::script::vm::stack::{self, Place, Slot, Stack, Tag, as_text};
use mlua::{Lua, Table};
use std::cell::RefMut;
use std::ffi::c_int;
use std::rc::Rc;

/// So many ticks in a row, each of whose `on_tick` has left the same task waiting, are a mistake.
const PILE: u64 = 50;
/// What starting a task counts for in the budget.
const TASK_WORK: u64 = 20;

pub fn install(lua: &Lua, host: &Rc<Host>, globals: &Table, native: &Table) -> mlua::Result<()> {
    let natives: [(_, stack::Native<Host>); 7] = [
        (c"__enter", enter),
        (c"__wait", |host, stack| wait(host, stack, false)),
        (c"__wait_any", |host, stack| wait(host, stack, true)),
        (c"__suspend", suspend),
        (c"__restore", restore),
        (c"__results", results),
        (c"__finish", finish),
    ];
    for (name, run) in natives {
        globals.set(name.to_string_lossy(), stack::function(lua, name, host, run)?)?;
    }
    for name in [c"wait", c"wait_any"] {
        globals
            .set(name.to_string_lossy(), stack::function(lua, name, host, |host, _| Err(cannot_wait(host).into()))?)?;
    }
    native.set("is_native", lua.create_function(|_, function: mlua::Function| Ok(function.info().what == "C"))?)?;
    native.set("unwind_tasks", stack::function(lua, c"unwind", host, unwind_caught)?)
}

fn cannot_wait(host: &Host) -> Problem {
    let (message, hint) = match host.caller() {
        Caller::Field | Caller::Preview => {
            ("a field's function cannot wait", "it must answer at once; wait in another function")
        }
        Caller::Goal => {
            ("a function that a search asks cannot wait", "it is asked at every tick, and must answer at once")
        }
        Caller::Question => ("this expression cannot wait", "it may only read"),
        Caller::Test => {
            ("a test waits with `t:wait`", "write `t:wait(seconds)`, or `t:wait_until(function() ... end)`")
        }
        Caller::Loading => ("a file cannot wait while it loads", "call this from a function, such as `on_start`"),
        Caller::Script => ("nothing can wait here", "call `wait(...)` by its name, in a script's own function"),
    };
    Problem::new(message, hint).about("wait")
}

fn innermost(host: &Host) -> Result<RefMut<'_, Running>, Problem> {
    RefMut::filter_map(host.turn.running.borrow_mut(), |running| running.last_mut()).map_err(|_| cannot_wait(host))
}

/// The values from `first` to the top, as a task keeps them. `name` is asked of the one that cannot be kept.
pub fn locals_from(
    host: &Host,
    stack: Stack,
    first: Place,
    owner: EntityId,
    name: impl Fn(usize) -> String,
) -> Result<Locals, Problem> {
    let mut locals = Locals::new();
    for place in first..=stack.top() {
        let slot = stack.get(place);
        let constant = matches!(slot, Slot::Table | Slot::Function).then(|| host.vm.constant_at(stack.address(place)));
        locals.push(match (slot, constant.flatten()) {
            (_, Some(constant)) => Local::Item(Item::Constant(constant)),
            (Slot::Object(Tag::Part, bytes), _) => Local::Part(bytes.into()),
            _ => match checked_item_at(host, stack, place, owner) {
                Ok(item) => item.map_or(Local::Nil, Local::Item),
                Err((flaw, keys)) => {
                    let message = &flaw.problem(&[vec![name(locals.len())], keys].concat()).message;
                    let hint = "only what `state` can hold, and file-level constants, survive a save or a rewind";
                    return Err(
                        Problem::new(format!("{message}, which cannot be kept across a wait"), hint).about("wait")
                    );
                }
            },
        });
    }
    Ok(locals)
}

/// Whose a new task is: the `self` of the nearest method, or else whoever the engine has called.
fn owner_of_new(host: &Host, stack: Stack) -> EntityId {
    let callback = host.turn.callback.get();
    let running = host.turn.running.borrow();
    let outer = running.get(callback.tasks_below..).and_then(<[_]>::last);
    let levels = outer.map_or(stack.depth(), |outer| stack.depth() - outer.depth);
    let in_method = (1..levels).map_while(|level| stack.self_at(level)).flatten().find(|it| TaskId::of(*it).is_none());
    in_method.or(outer.map(|outer| outer.owner)).unwrap_or(callback.entity)
}

/// The first thing that a task's function does. Gives the number of the wait to go to, or 0 to start from the top.
fn enter(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    let resumed = host.turn.resuming.take();
    let id = match resumed {
        Some(id) => id,
        None => begin(host, stack)?,
    };
    let tasks = &host.state.borrow().tasks;
    let (task, frame) = tasks.get(id).zip(tasks.frame(id)).ok_or_else(|| cannot_wait(host))?;
    host.turn.running.borrow_mut().push(Running {
        id,
        owner: task.owner,
        depth: stack.depth() - 1,
        is_new: resumed.is_none(),
        waits: Default::default(),
        is_any: false,
        given: frame.given.clone(),
    });
    stack.push(Slot::Number(frame.wait as f64));
    Ok(1)
}

fn begin(host: &Host, stack: Stack) -> mlua::Result<TaskId> {
    let function = host.vm.constant_at(stack.function_at(1)).filter(|_| host.caller() == Caller::Script);
    let (function, owner) = (function.ok_or_else(|| cannot_wait(host))?, owner_of_new(host, stack));
    host.budget.spend(TASK_WORK)?;
    let frame = Frame {
        function,
        arguments: locals_from(host, stack, 1, owner, |_| String::new()).ok(),
        wait: 0,
        locals: Locals::new(),
        waits: Default::default(),
        is_any: false,
        order: 0,
        given: Locals::new(),
        has_overrides: false,
        ticked: host.turn.callback.get().is_on_tick.then(|| host.world.borrow().tick),
    };
    Ok(host.state.borrow_mut().tasks.add(owner, Job::Script(frame)))
}

/// Reads what is to be waited for. Gives false if that has ended already.
fn wait(host: &Host, stack: Stack, is_any: bool) -> mlua::Result<c_int> {
    let mut waits = smallvec::SmallVec::new();
    match (stack.top(), is_any) {
        (0, false) => waits.push(Wait::Time(host.world.borrow().time(), (0, 0))),
        (2, false) if matches!(stack.get(1), Slot::Entity(id) if TaskId::of(id).is_none()) => {
            waits.push(event(stack, 1, 2)?)
        }
        (1, false) | (1.., true) => {
            for place in 1..=stack.top() {
                waits.push(one_wait(host, stack, place)?);
            }
        }
        _ => return Err(misuse("this is not something to wait for").into()),
    }
    let (state, mut running) = (host.state.borrow(), innermost(host)?);
    let outcome = |wait: &Wait| match *wait {
        Wait::Event(id, _) => match TaskId::of(id) {
            Some(task) if task == running.id => Some(Err(misuse("a task cannot wait for itself"))),
            Some(task) if state.tasks.is_running(task) => None,
            Some(task) => Some(Ok(state.tasks.get(task).map(|it| it.values().cloned().collect()).unwrap_or_default())),
            None => (!host.is_present(id)).then(|| Ok(Locals::new())),
        },
        Wait::Time(..) => None,
    };
    let ended = waits.iter().enumerate().find_map(|(place, wait)| Some((place, outcome(wait)?)));
    // A task that has been cancelled while it ran goes no further.
    stack.push(Slot::Bool(ended.is_none() || !state.tasks.is_running(running.id)));
    match ended {
        Some((place, given)) => running.given = with_place(is_any.then_some(place), &given?),
        None => (running.waits, running.is_any) = (waits, is_any),
    }
    Ok(1)
}

fn misuse(message: impl Into<String>) -> Problem {
    let hint =
        "write `wait(seconds)`, `wait(entity, \"event\")`, `wait(task)`, or `wait_any(2, task, { entity, \"event\" })`";
    Problem::new(message, hint).about("wait")
}

fn one_wait(host: &Host, stack: Stack, place: Place) -> Result<Wait, Problem> {
    match stack.get(place) {
        Slot::Number(seconds) if (0.0..=1e9).contains(&seconds) => {
            Ok(Wait::Time(host.world.borrow().time() + seconds, (0, 0)))
        }
        Slot::Number(seconds) => {
            Err(misuse(format!("a wait takes a finite number of seconds, 0 or more, not {seconds}")))
        }
        Slot::Entity(id) if TaskId::of(id).is_some() => Ok(Wait::Event(id, Default::default())),
        Slot::Entity(_) => Err(misuse("a wait for an entity needs the name of an event")),
        Slot::Table | Slot::Object(Tag::View, _) => {
            stack.reserve(4);
            for item in [1.0, 2.0] {
                stack.push(Slot::Number(item));
                stack.index(place);
            }
            let wait = event(stack, -2, -1);
            stack.pop(2);
            wait
        }
        Slot::Nil => Err(Problem::new(
            "there is nothing to wait for: this is nil",
            "only a function with a `wait` in it gives a task",
        )
        .about("wait")),
        _ => Err(misuse(format!("a {} is not something to wait for", String::from_utf8_lossy(stack.type_name(place))))),
    }
}

fn event(stack: Stack, entity: Place, name: Place) -> Result<Wait, Problem> {
    match (stack.get(entity), stack.text(name).and_then(as_text)) {
        (Slot::Entity(id), Some(name)) if TaskId::of(id).is_none() && !name.is_empty() => {
            super::lints::unheard_event(name).map_or(Ok(Wait::Event(id, name.into())), Err)
        }
        _ => Err(misuse("a wait for an event takes an entity and the event's name")),
    }
}

/// Keeps the number of the wait and the locals, and gives the task.
fn suspend(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    let (number, (id, owner)) = (stack.number_argument(1) as usize, innermost(host).map(|it| (it.id, it.owner))?);
    let name = |place: usize| {
        let module = host.state.borrow().tasks.frame(id).and_then(|it| host.vm.modules().get(&it.function.path));
        module.and_then(|it| Some(it.wait(number)?.locals.get(place)?.name.clone())).unwrap_or_default()
    };
    let locals = locals_from(host, stack, 2, owner, name)?;
    if innermost(host)?.is_new {
        check_pile(host, id, owner)?;
        host.observe(|| Happening::TaskWaits(id));
    }
    let Running { mut waits, is_any, .. } = host.turn.running.borrow_mut().pop().expect("it has just been seen");
    let tasks = &mut host.state.borrow_mut().tasks;
    tasks.waits_so_far += 1;
    let order = tasks.waits_so_far;
    if let Some(name) = tasks.frame(id).map(|frame| frame.function.name.clone()) {
        for wait in &mut waits {
            match wait {
                Wait::Time(due, timer) => {
                    let world = &mut *host.world.borrow_mut();
                    *timer = world.timers.wake_task(id, owner, name.clone(), world.time(), *due);
                }
                Wait::Event(target, event) => _ = tasks.listeners.insert((*target, event.clone(), order, id)),
            }
        }
    }
    if let Some(frame) = tasks.frame_mut(id) {
        (frame.wait, frame.locals, frame.waits, frame.is_any, frame.order) = (number, locals, waits, is_any, order);
        frame.given.clear();
    }
    stack.push(Slot::Entity(id.0));
    Ok(1)
}

fn check_pile(host: &Host, id: TaskId, owner: EntityId) -> Result<(), Problem> {
    let tasks = &host.state.borrow().tasks;
    let Some((function, now)) = tasks.frame(id).and_then(|it| Some((&it.function, it.ticked?))) else { return Ok(()) };
    let alike = tasks.of(owner).filter_map(|it| tasks.frame(it)).filter(|it| it.function.hash == function.hash);
    let ticks: std::collections::BTreeSet<u64> =
        alike.filter_map(|it| it.ticked).filter(|it| now - it < PILE).collect();
    if (ticks.len() as u64) < PILE {
        return Ok(());
    }
    let name = function.name.trim_start_matches('.');
    let hint = "start it once, from `on_start`, with a loop inside; or keep the task in `state`, and check that it is not `running`";
    Err(Problem::new(format!("`{name}` is started in every tick, and {PILE} of them are waiting"), hint).about("wait"))
}

fn restore(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    let id = innermost(host)?.id;
    Ok(push_all(host, stack, host.state.borrow().tasks.frame(id).map_or(&[], |frame| &frame.locals)))
}

fn results(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    let given = std::mem::take(&mut innermost(host)?.given);
    Ok(push_all(host, stack, &given))
}

/// Ends the task with the values that it returns, and gives the task.
fn finish(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    let (id, owner) = innermost(host).map(|it| (it.id, it.owner))?;
    let results = locals_from(host, stack, 1, owner, |place| format!("result {}", place + 1))?;
    host.turn.running.borrow_mut().pop();
    end(host, id, results);
    host.observe(|| Happening::Wrote);
    stack.push(Slot::Entity(id.0));
    Ok(1)
}

/// `pcall` has caught an error, so each task that was running above it is no longer.
fn unwind_caught(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    // This is called by our own function that has taken `pcall`'s place on the stack.
    let outer = host.turn.running.borrow().iter().take_while(|it| it.depth < stack.depth() - 1).count();
    unwind(host, outer.max(host.turn.callback.get().tasks_below));
    Ok(0)
}
