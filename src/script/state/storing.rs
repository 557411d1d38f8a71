//! From Lua's values to the heap's items.

use super::data::DEEPEST_TABLE;
use super::table::{Item, Key, TableId};
use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::script::host::Host;
use crate::script::vm::budget::{HARD_MEMORY, out_of_memory};
use crate::script::vm::stack::{self, Place, Slot, Stack, Tag};
use mlua::Lua;
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::Instant;

/// The tables that Lua has made and this turn has put in the heap.
#[derive(Default)]
pub struct Fresh {
    by_address: FxHashMap<usize, TableId>,
    in_order: Vec<TableId>,
}

impl Fresh {
    pub fn has(&self, id: TableId) -> bool {
        self.in_order.contains(&id)
    }
}

/// Why a value is not plain data.
#[derive(Clone)]
pub enum Flaw {
    /// With its chunk's name and its first line.
    Function(String, usize),
    Metatable,
    Part,
    Key,
    TooMuch,
}

/// A flaw that was found as a turn ended, and was left out.
pub struct Found {
    pub owner: EntityId,
    pub problem: Problem,
    pub flaw: Flaw,
}

impl Flaw {
    /// `path` leads to the value.
    pub fn problem(&self, path: &[String]) -> Problem {
        let plain =
            "only numbers, text, booleans, vectors, entities and plain tables of those survive a reload or a rewind";
        let (what, hint) = match self {
            Self::TooMuch => return out_of_memory().about(&path[0]),
            Self::Function(..) => (
                "a function",
                "a function cannot survive a reload or a rewind: keep its name, and call it with `self:send(name)`",
            ),
            Self::Metatable => ("a table with a metatable", plain),
            Self::Part => ("a live part of an entity", plain),
            Self::Key => ("a table or a function as a key", plain),
        };
        Problem::new(format!("`{}` holds {what}", path.join(".")), hint).about(&path[path.len() - 1])
    }
}

pub fn id_of_view(bytes: &[u8]) -> TableId {
    TableId::from_le_bytes(bytes.try_into().expect("a view holds its table's id"))
}

/// `None` for nil. A table of Lua's becomes a fresh one of `owner`'s.
#[inline]
pub fn item_at(host: &Host, stack: Stack, place: Place, owner: EntityId) -> Result<Option<Item>, Flaw> {
    match stack.get(place) {
        Slot::Object(Tag::View, bytes) => Ok(Some(Item::Table(id_of_view(bytes)))),
        Slot::Object(..) | Slot::Other => Err(Flaw::Part),
        Slot::Table => table_item(host, stack, place, owner).map(Some),
        Slot::Function => Err(function_flaw(stack, place)),
        single => Ok(Item::single(single)),
    }
}

/// As `item_at`, with a look inside a table, so that what is wrong there is refused at the line that puts it in. The
/// flaw comes with the keys that lead to it.
#[inline]
pub fn checked_item_at(
    host: &Host,
    stack: Stack,
    place: Place,
    owner: EntityId,
) -> Result<Option<Item>, (Flaw, Vec<String>)> {
    if matches!(stack.get(place), Slot::Table) {
        let top = stack.top();
        stack.push_copy(place);
        let checked = look_inside(host, stack, &mut FxHashSet::default(), 0);
        stack.truncate(top);
        checked?;
    }
    item_at(host, stack, place, owner).map_err(|flaw| (flaw, Vec::new()))
}

/// Looks at the table on top. What lies deeper than this goes is found as the turn ends.
fn look_inside(
    host: &Host,
    stack: Stack,
    seen: &mut FxHashSet<usize>,
    depth: usize,
) -> Result<(), (Flaw, Vec<String>)> {
    let (table, address, mut cursor) = (stack.top(), stack.address(-1), 0);
    let is_constant = stack.is_read_only(table) && host.vm.constant_at(address).is_some_and(|it| it.is_plain);
    let is_fresh = host.turn.fresh.borrow().by_address.contains_key(&address);
    if is_constant || is_fresh || depth > DEEPEST_TABLE || (depth > 0 && !seen.insert(address)) {
        return Ok(());
    }
    if stack.has_metatable(table) {
        return Err((Flaw::Metatable, Vec::new()));
    }
    stack.reserve(4);
    while let Some(next) = stack.push_entry(table, cursor) {
        let key = stack.get(-2);
        let checked = match stack.get(-1) {
            _ if Key::of(key).is_none() => Err((Flaw::Key, Vec::new())),
            Slot::Table => look_inside(host, stack, seen, depth + 1),
            Slot::Function => Err((function_flaw(stack, -1), Vec::new())),
            Slot::Object(Tag::Part, _) | Slot::Other => Err((Flaw::Part, Vec::new())),
            _ => Ok(()),
        };
        if let Err((flaw, keys)) = checked {
            return Err((flaw, Item::single(key).and_then(|key| key.name()).into_iter().chain(keys).collect()));
        }
        stack.pop(2);
        cursor = next;
    }
    Ok(())
}

fn function_flaw(stack: Stack, place: Place) -> Flaw {
    stack.push_copy(place);
    let (chunk, line) = stack.origin_of_function();
    stack.pop(1);
    Flaw::Function(chunk, line)
}

fn table_item(host: &Host, stack: Stack, place: Place, owner: EntityId) -> Result<Item, Flaw> {
    let address = stack.address(place);
    if stack.is_read_only(place)
        && let Some(constant) = host.vm.constant_at(address).filter(|it| it.is_plain)
    {
        return Ok(Item::Constant(constant));
    }
    if stack.has_metatable(place) {
        return Err(Flaw::Metatable);
    }
    let Fresh { by_address, in_order } = &mut *host.turn.fresh.borrow_mut();
    let id = *by_address.entry(address).or_insert_with(|| {
        let id = host.state.borrow_mut().heap.allocate(owner);
        in_order.push(id);
        stack.push_copy(place);
        stack.push_registered(&host.vm.views);
        stack.push_copy(-2);
        stack.set_item(-2, id + 1);
        stack.pop(2);
        id
    });
    Ok(Item::Table(id))
}

/// The names that lead to a table, and whose they are. `None` if nothing that lasts holds it.
pub fn path_to(host: &Host, mut id: TableId) -> Option<(Vec<String>, EntityId)> {
    let state = host.state.borrow();
    let mut roots: Vec<_> = state.named_roots().map(|(id, name, owner)| (id, name.to_owned(), owner)).collect();
    roots.extend(crate::script::tasks::tables_in_locals(host));
    let (reached, mut path) = (state.heap.reach(roots.iter().map(|it| it.0)), Vec::new());
    while let Some((holder, key)) = reached.get(&id)? {
        path.extend(key.name());
        id = *holder;
    }
    let (_, name, owner) = roots.into_iter().find(|it| it.0 == id)?;
    path.push(name);
    path.reverse();
    Some((path, owner))
}

/// Copies the fresh tables into the heap, and lets Lua's go. Returns what was not plain data.
pub fn store_fresh(host: &Host, lua: &Lua) -> Vec<Found> {
    /// Naming one costs by the size of the heap, and the first already stops its script.
    const MOST_FLAWS: usize = 8;
    if host.turn.fresh.borrow().in_order.is_empty() {
        return Vec::new();
    }
    let mut flaws = Vec::new();
    // Storing takes next to none of Lua's memory, but a script may have left it none at all.
    lua.set_memory_limit(0).ok();
    let stored = stack::run::<()>(lua, (), |stack| {
        stack.push_registered(&host.vm.views);
        for next in 0.. {
            let Some(id) = host.turn.fresh.borrow().in_order.get(next).copied() else { break };
            let started = host.outbox.timings.borrow().is_some().then(Instant::now);
            stack.push_item(1, id + 1);
            flaws.extend(store_table(host, stack, id).map(|(key, flaw)| (id, key, flaw)));
            stack.pop(1);
            if let Some(started) = started {
                let owner = host.state.borrow().heap[id].owner;
                host.book(host.modules_of(owner).first().map_or("", |module| module.path()), started);
            }
        }
        for id in host.turn.fresh.take().in_order {
            stack.push(Slot::Nil);
            stack.set_item(1, id + 1);
        }
        stack.truncate(0);
        Ok(())
    });
    stored.expect("storing raises no error");
    lua.set_memory_limit(HARD_MEMORY).ok();
    let name = |(id, key, flaw): (TableId, Option<String>, Flaw)| {
        let (mut path, owner) = path_to(host, id)?;
        path.extend(key);
        Some(Found { owner, problem: flaw.problem(&path), flaw })
    };
    flaws.into_iter().take(MOST_FLAWS).filter_map(name).collect()
}

/// Stores the table on top. Returns its first flaw, and the key of that.
fn store_table(host: &Host, stack: Stack, id: TableId) -> Option<(Option<String>, Flaw)> {
    let (table, owner, is_read_only) = (stack.top(), host.state.borrow().heap[id].owner, stack.is_read_only(-1));
    let mut first = stack.has_metatable(table).then_some((None, Flaw::Metatable));
    host.state.borrow_mut().heap.change(id, |table| table.is_read_only = is_read_only);
    let mut cursor = 0;
    while let Some(next) = stack.push_entry(table, cursor) {
        let key = stack.get(-2);
        let item = match Key::of(key) {
            None => Err(Flaw::Key),
            Some(_) if host.state.borrow().bytes() > HARD_MEMORY => Err(Flaw::TooMuch),
            Some(_) => item_at(host, stack, -1, owner),
        };
        match item {
            Ok(item) => host.state.borrow_mut().heap.change(id, |table| table.set(key, item)),
            Err(flaw) => _ = first.get_or_insert((Item::single(key).and_then(|key| key.name()), flaw)),
        }
        stack.pop(2);
        cursor = next;
    }
    first
}
