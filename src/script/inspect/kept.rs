//! One value in `state` or `saved`, at any moment of a turn.

use crate::digest::Digest;
use crate::id::EntityId;
use crate::level::value::axis;
use crate::script::host::Host;
use crate::script::properties::convert::{data_of, unwrap};
use crate::script::state::ScriptState;
use crate::script::state::data::Data;
use crate::script::state::table::{Item, Key};
use crate::script::state::view::push_item;
use crate::script::turn::Caller;
use crate::script::vm::stack::{self, Slot, Stack};
use mlua::{IntoLua, Lua, Value};

/// Where a value is kept.
#[derive(Clone, Copy)]
pub struct KeptValue<'a> {
    /// `None` for `level.saved`.
    pub owner: Option<EntityId>,
    /// One that is written as a number may be a place in a list.
    pub keys: &'a [String],
}

impl KeptValue<'_> {
    /// As far as the heap leads: the item there, and the keys that are left. `None` if nothing is there.
    fn in_heap(&self, host: &Host, state: &ScriptState) -> Option<(Item, &[String])> {
        let root = self.owner.map_or(state.saved_root, |id| state.roots.get(id).copied());
        let (mut item, mut keys) = (Item::Table(root?), self.keys);
        while let (Item::Table(id), [key, rest @ ..]) = (&item, keys)
            && !host.turn.fresh.borrow().has(*id)
        {
            let table = &state.heap[*id];
            let numbered = || table.get(Key::of(Slot::Number(key.parse().ok()?))?);
            (item, keys) = (table.get(Key::Text(key.as_bytes())).or_else(numbered)?.clone(), rest);
        }
        Some((item, keys))
    }
}

/// A cheap number that changes whenever the value does. `None` while the value is in a table that Lua has made in this
/// turn, which any instruction can change.
pub fn fingerprint(host: &Host, kept: KeptValue) -> Option<u64> {
    let (state, mut digest) = (host.state.borrow(), Digest::default());
    match kept.in_heap(host, &state) {
        Some((Item::Table(id), _)) => {
            for id in state.heap.reach([id]).into_keys() {
                if host.turn.fresh.borrow().has(id) {
                    return None;
                }
                state.heap[id].digest(&mut digest);
            }
        }
        Some((item, left)) => _ = item.digest(&mut digest).word(left.len() as u64),
        None => _ = digest.word(if kept.owner.is_none() { state.saved.hash } else { 0 }),
    }
    Some(digest.finish())
}

pub fn kept_value(host: &Host, kept: KeptValue) -> Data {
    let state = host.state.borrow();
    let found = kept.in_heap(host, &state);
    if kept.owner.is_none() && state.saved_root.is_none() {
        return state.saved.data().at(kept.keys);
    }
    drop(state);
    let (item, keys) = match found {
        None if kept.keys.is_empty() => return Data::Table(Vec::new()),
        None => return Data::Nil,
        Some((Item::Number(number), [])) => return Data::Number(number),
        Some(found) => found,
    };
    let copy = || {
        let lua = host.vm.lua.upgrade();
        let push = |stack: Stack| {
            push_item(host, stack, &item);
            Ok(())
        };
        let mut value: Value = stack::run(&lua, (), push)?;
        for key in keys {
            value = part(&lua, unwrap(host, &lua, value)?, key)?;
        }
        data_of(host, &lua, &value)
    };
    // As a script, so that a fresh table is not copied first.
    let data = host.budget.unmetered(|| host.turn.as_caller(Caller::Script, copy));
    data.unwrap_or_else(|_| Data::Text("(too deep to show)".into()))
}

fn part(lua: &Lua, whole: Value, key: &str) -> mlua::Result<Value> {
    match (whole, axis(key)) {
        (Value::Table(table), _) => match (table.raw_get(key)?, key.parse::<f64>()) {
            (Value::Nil, Ok(number)) => table.raw_get(number),
            (found, _) => Ok(found),
        },
        (Value::Vector(vector), Some(axis)) => [vector.x(), vector.y(), vector.z()][axis].into_lua(lua),
        _ => Ok(Value::Nil),
    }
}

impl Data {
    /// What lies under those keys, or nil.
    pub fn at(&self, keys: &[String]) -> Self {
        let [key, rest @ ..] = keys else { return self.clone() };
        let is_it = |own: &Self| match own {
            Self::Text(text) => text == key,
            Self::Number(number) => key.parse() == Ok(*number),
            _ => false,
        };
        match (self, axis(key)) {
            (Self::Table(entries), _) => entries.iter().find(|it| is_it(&it.0)).map_or(Self::Nil, |it| it.1.at(rest)),
            (Self::Vector(vector), Some(axis)) if rest.is_empty() => Self::Number(vector[axis].into()),
            _ => Self::Nil,
        }
    }
}
