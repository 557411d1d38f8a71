//! How Lua sees the heap. A **view** is a userdata that acts as its table, so only what a script touches costs anything.
//! `sandbox.lua` teaches the table library about views.

use super::data::Data;
use super::saved::Saved;
use super::storing::{Flaw, checked_item_at, id_of_view, path_to};
use super::table::{Item, Key, TableId};
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::script::host::Host;
use crate::script::observer::Happening;
use crate::script::properties::convert::data_of;
use crate::script::turn::Caller;
use crate::script::vm::stack::{self, Place, Slot, Stack, Tag};
use mlua::{Lua, Table};
use std::ffi::c_int;
use std::rc::Rc;

/// A text counts in the budget once for each of these many bytes.
const BYTES_TO_A_STEP: usize = 256;

/// `self.state`, or `level.saved`.
#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    State(EntityId),
    Saved,
}

/// Adds the functions that `sandbox.lua` needs.
pub fn install(lua: &Lua, host: &Rc<Host>, native: &Table) -> mlua::Result<()> {
    let function = |name, run| stack::function(lua, name, host, run);
    let (metatable, next) = (lua.create_table_from([("__type", "table")])?, function(c"next", next)?);
    metatable.set("__index", function(c"index", index)?)?;
    metatable.set("__newindex", function(c"assign", assign)?)?;
    metatable.set("__len", function(c"length", length)?)?;
    native.set("view_metatable", &metatable)?;
    native.set("next", next)?;
    native.set("shift", function(c"shift", shift)?)?;
    native.set("contents", function(c"contents", contents)?)?;
    native.set("type", function(c"type", type_of)?)?;
    stack::set_metatable(lua, Tag::View, metatable)
}

/// Pushes an item, perhaps above other values.
#[inline]
pub fn push_item(host: &Host, stack: Stack, item: &Item) {
    match item {
        Item::Table(id) => push_table(host, stack, *id),
        Item::Constant(constant) => _ = stack.with_lua(&[], |lua, ()| host.constant(lua, constant)),
        single => stack.push(single.slot()),
    }
}

#[inline]
fn push_table(host: &Host, stack: Stack, id: TableId) {
    stack.push_registered(&host.vm.views);
    stack.push_item(-1, id + 1);
    if stack.object(-1, Tag::View).is_none() {
        if matches!(stack.get(-1), Slot::Nil) {
            stack.pop(1);
            stack.push(Slot::Object(Tag::View, &id.to_le_bytes()));
            stack.push_copy(-1);
            stack.set_item(-3, id + 1);
        } else if host.caller() != Caller::Script {
            // Nothing guards a fresh table from a write.
            copy_top(host, stack, true);
        }
    }
    stack.replace(-2);
}

/// Replaces the table on top with a copy of it and all that it holds.
fn copy_top(host: &Host, stack: Stack, is_read_only: bool) {
    stack.push_registered(&host.vm.helpers().copy);
    stack.push_copy(-2);
    stack.push(Slot::Bool(is_read_only));
    stack.call(2);
    stack.replace(-2);
}

/// Pushes the table that a script may change. A test gets a read-only copy, which it may keep for as long as it likes.
#[inline]
pub fn push_root(host: &Host, stack: Stack, root: Root) -> mlua::Result<c_int> {
    let known = match root {
        Root::State(id) => host.state.borrow().roots.get(id).copied(),
        Root::Saved => host.state.borrow().saved_root,
    };
    match (known, root) {
        (Some(id), _) => {
            push_table(host, stack, id);
            if matches!(host.caller(), Caller::Test | Caller::Goal) {
                copy_top(host, stack, true);
            }
        }
        (None, Root::State(id)) if host.caller() == Caller::Script && host.is_present(id) => {
            let table = host.state.borrow_mut().heap.allocate(id);
            host.state.borrow_mut().roots.insert(id, table);
            push_table(host, stack, table);
        }
        (None, _) => {
            let data =
                if root == Root::Saved { host.state.borrow().saved.data().clone() } else { Data::Table(Vec::new()) };
            stack.with_lua(&[], |lua, ()| data.to_lua(lua, host.caller() != Caller::Script));
            if host.caller() == Caller::Script {
                set_root(host, stack, root, stack.top())?;
            }
        }
    }
    Ok(1)
}

/// Makes the table at a place the whole of a `state`, or of `saved`. One that cannot be changed is copied.
pub fn set_root(host: &Host, stack: Stack, root: Root, place: Place) -> mlua::Result<()> {
    let (name, owner) = if let Root::State(id) = root { ("state", id) } else { ("saved", EntityId::LEVEL) };
    stack.push_copy(place);
    match stack.get(-1) {
        Slot::Nil => stack.push_table(),
        Slot::Table if stack.is_read_only(-1) => copy_top(host, stack, false),
        Slot::Object(Tag::View, id) if host.state.borrow().heap[id_of_view(id)].is_read_only => {
            copy_top(host, stack, false)
        }
        Slot::Object(Tag::Part, _) => {
            _ = stack.with_lua(&[-1], |lua, part| data_of(host, lua, &part)?.to_lua(lua, false))
        }
        _ => {}
    }
    let item = checked_item_at(host, stack, -1, owner);
    let item = item.map_err(|(flaw, keys)| flaw.problem(&[vec![name.into()], keys].concat()))?;
    let Some(Item::Table(table)) = item else {
        let hint = format!(
            "keep the value under a name, as in `{}.{name}.count`",
            if root == Root::Saved { "level" } else { "self" }
        );
        return Err(Problem::new(format!("`{name}` is a table"), hint).into());
    };
    if root == Root::Saved {
        stack.with_lua(&[-1], |lua, table| Ok(Saved::new(data_of(host, lua, &table)?).map(drop)?));
        host.state.borrow_mut().saved_root = Some(table);
        host.turn.has_changed_saved.set(true);
    } else if host.is_present(owner) {
        host.state.borrow_mut().roots.insert(owner, table);
    }
    host.observe(|| Happening::Wrote);
    Ok(())
}

/// As `set_root`, from outside Lua.
pub fn set_root_to(host: &Host, lua: &Lua, root: Root, data: &Data) -> mlua::Result<()> {
    stack::run(lua, data.to_lua(lua, false)?, |stack| set_root(host, stack, root, 1))
}

/// A copy of a `state` or of `saved`, as it stands.
pub fn root_data(host: &Host, lua: &Lua, root: Root) -> mlua::Result<Data> {
    let copy = || data_of(host, lua, &stack::run(lua, (), |stack| push_root(host, stack, root).map(drop))?);
    host.budget.unmetered(|| host.turn.as_caller(Caller::Preview, copy))
}

/// Takes note of what this turn has done to `level.saved`. If a file could not hold that, it goes back to what it was.
pub fn note_saved(host: &Host, lua: &Lua) -> Result<(), Problem> {
    if !host.turn.has_changed_saved.take() {
        return Ok(());
    }
    let data = root_data(host, lua, Root::Saved).map_err(|error| {
        crate::script::vm::errors::problem_of(&error).0.within("`saved` cannot be kept").about("saved")
    });
    let state = &mut *host.state.borrow_mut();
    match data.and_then(Saved::new) {
        Ok(saved) if saved == state.saved => {}
        Ok(saved) => state.saved = saved,
        Err(problem) => {
            state.saved_root = None;
            return Err(problem);
        }
    }
    let reached: Vec<TableId> = state.heap.reach(state.saved_root).into_keys().collect();
    for id in reached {
        if !state.heap[id].is_saved {
            state.heap.change(id, |table| table.is_saved = true);
        }
    }
    Ok(())
}

#[inline(always)]
fn viewed(stack: Stack) -> TableId {
    id_of_view(stack.object(1, Tag::View).expect("only a view leads here"))
}

fn index(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    let state = host.state.borrow();
    match Key::of(stack.get(2)).and_then(|key| state.heap[viewed(stack)].get(key)) {
        Some(item) => push_item(host, stack, item),
        None => stack.push(Slot::Nil),
    }
    Ok(1)
}

/// Refuses a write that this caller or this table does not allow. Returns whose the table is.
#[inline]
fn check_write(host: &Host, id: TableId) -> mlua::Result<EntityId> {
    if host.caller() != Caller::Script {
        drop(host.world_mut()?);
    }
    let table = &host.state.borrow().heap[id];
    if table.is_read_only {
        return Err(mlua::Error::runtime("attempt to modify a readonly table"));
    }
    if table.is_saved {
        host.turn.has_changed_saved.set(true);
    }
    Ok(table.owner)
}

fn assign(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    let (id, key) = (viewed(stack), stack.get(2));
    let owner = check_write(host, id)?;
    let item = match (Key::of(key), key) {
        (Some(_), _) => checked_item_at(host, stack, 3, owner),
        (None, Slot::Nil) => return Err(mlua::Error::runtime("table index is nil")),
        (None, Slot::Number(_) | Slot::Vector(_)) => return Err(mlua::Error::runtime("table index is NaN")),
        (None, _) => Err((Flaw::Key, Vec::new())),
    };
    let item = item.map_err(|(flaw, keys)| {
        let mut path = path_to(host, id).map_or_else(|| vec!["state".into()], |(path, _)| path);
        path.extend(Item::single(key).and_then(|key| key.name()));
        flaw.problem(&[path, keys].concat())
    })?;
    if let Some(Item::Text(text)) = &item {
        host.check_room_for(text.len())?;
        host.budget.spend((text.len() / BYTES_TO_A_STEP) as u64)?;
    }
    host.state.borrow_mut().heap.change(id, |table| table.set(key, item));
    host.observe(|| Happening::Wrote);
    Ok(0)
}

fn length(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    stack.push(Slot::Number(host.state.borrow().heap[viewed(stack)].length().into()));
    Ok(1)
}

fn next(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    // A script can come by this function, through `pairs`.
    let Some(id) = stack.object(1, Tag::View).map(id_of_view) else { return Ok(0) };
    let state = host.state.borrow();
    let Some((key, value)) = state.heap[id].after(Key::of(stack.get(2))) else {
        stack.push(Slot::Nil);
        return Ok(1);
    };
    push_item(host, stack, key);
    push_item(host, stack, value);
    Ok(2)
}

/// `shift(view, first, last, by)` moves those items one place up or down.
fn shift(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    let (id, [first, last, by]) = (viewed(stack), [2, 3, 4].map(|place| stack.number_argument(place)));
    check_write(host, id)?;
    let count = (last - first + 1.0).max(0.0) as u64;
    host.budget.spend(count / 16)?;
    host.state.borrow_mut().heap.change(id, |table| {
        for step in 0..count {
            let from = if by > 0.0 { last - step as f64 } else { first + step as f64 };
            let item = Key::of(Slot::Number(from)).and_then(|key| table.get(key)).cloned();
            table.set(Slot::Number(from + by), item);
        }
    });
    Ok(0)
}

/// A table of Lua's with the same entries as a view. Anything else stays as it is.
pub fn contents(host: &Host, stack: Stack) -> mlua::Result<c_int> {
    stack.truncate(1);
    if let Some(id) = stack.object(1, Tag::View).map(id_of_view) {
        stack.push_table();
        for (key, value) in host.state.borrow().heap[id].entries() {
            push_item(host, stack, key);
            push_item(host, stack, value);
            stack.set_entry(2);
        }
        stack.replace(1);
    }
    Ok(1)
}

/// Lua's `type`, to which a view is a table.
fn type_of(_: &Host, stack: Stack) -> mlua::Result<c_int> {
    stack.push(Slot::Text(if stack.object(1, Tag::View).is_some() { b"table" } else { stack.type_name(1) }));
    Ok(1)
}
