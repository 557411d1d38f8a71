//! `self.state` and `level.state`: the only Lua data that outlives a callback.

use super::data::{DEEPEST_TABLE, Data, to_vec3};
use super::host::{Caller, Host, handle, id_of};
use crate::diagnostic::Problem;
use crate::digest::Digest;
use crate::id::EntityId;
use mlua::{Lua, Table};
use std::collections::BTreeSet;

/// Something in a state that a snapshot could not copy.
pub struct Flaw {
    pub problem: Problem,
    /// The function at fault, which knows where it was written.
    pub function: Option<mlua::Function>,
}

impl Host {
    pub fn state_of(&self, lua: &Lua, id: EntityId) -> mlua::Result<mlua::Value> {
        let known: Option<Table> = self.states.borrow().raw_get(handle(id))?;
        if self.caller.get() != Caller::Script {
            let state = known.map_or_else(|| lua.create_table(), Ok)?;
            return self.helpers().copy.call((state, true));
        }
        self.note_reached(id);
        let state = known.map_or_else(
            || lua.create_table().and_then(|new| self.states.borrow().raw_set(handle(id), &new).map(|()| new)),
            Ok,
        )?;
        Ok(mlua::Value::Table(state))
    }

    fn note_reached(&self, id: EntityId) {
        let mut reached = self.reached.borrow_mut();
        if !reached.iter().rev().take(4).any(|known| *known == id) {
            reached.push(id);
        }
    }

    pub fn replace_state(&self, lua: &Lua, id: EntityId, data: &Data) -> mlua::Result<()> {
        if !matches!(data, Data::Table(_) | Data::Nil) {
            return Err(
                Problem::new("`state` is a table", "keep the value under a name, as in `self.state.count`").into()
            );
        }
        self.note_reached(id);
        self.states.borrow().raw_set(handle(id), data.to_lua(lua, false)?)
    }

    pub fn state_data(&self, id: EntityId) -> Data {
        let state = self.states.borrow().raw_get(handle(id)).unwrap_or_default();
        self.budget
            .unmetered(|| Data::from_lua(self, &state))
            .unwrap_or_else(|_| Data::Text("(too deep to show)".into()))
    }

    /// Returns the copy and about how many bytes it takes.
    pub fn copy_states(&self, lua: &Lua, states: &Table) -> (Table, usize) {
        // Snapshots are ours, so they neither fail at the scripts' limit nor count toward it.
        lua.set_memory_limit(0).ok();
        let before = lua.used_memory();
        let copy =
            self.budget.unmetered(|| self.helpers().copy.call::<Table>(states)).expect("checked state can be copied");
        let bytes = lua.used_memory().saturating_sub(before);
        self.copied_bytes.set((self.copied_bytes.get() + bytes).min(lua.used_memory()));
        lua.set_memory_limit(super::budget::HARD_MEMORY + self.copied_bytes.get()).ok();
        (copy, bytes)
    }

    /// Checks the states that scripts have reached, and takes out whatever is not plain data.
    pub fn check_states(&self) -> Vec<(EntityId, Flaw)> {
        let mut reached = self.reached.borrow_mut();
        reached.sort_unstable();
        reached.dedup();
        let mut flaws = Vec::new();
        for id in reached.drain(..) {
            let states = self.states.borrow();
            if id != EntityId::LEVEL && self.world.borrow().get(id).is_none() {
                states.raw_set(handle(id), mlua::Nil).ok();
            } else if let Ok(state) = states.raw_get::<Table>(handle(id)) {
                let mut walk = Walk::default();
                walk.check(&state);
                flaws.extend(walk.flaw.map(|flaw| (id, flaw)));
            }
        }
        flaws
    }

    pub fn state_hashes(&self) -> Vec<(EntityId, u64)> {
        let mut hashes = Vec::new();
        let each = self.states.borrow().for_each(|key: mlua::LightUserData, state: Table| {
            if !state.is_empty() {
                let mut digest = Digest::default();
                visit(&mlua::Value::Table(state), &mut BTreeSet::new(), &mut |value| digest_one(value, &mut digest));
                hashes.push((id_of(key), digest.finish()));
            }
            Ok(())
        });
        each.expect("states are tables under handles");
        hashes.sort_unstable();
        hashes
    }

    /// Forgets the despawned entities that nothing can name any more, once there are enough of them to matter.
    pub fn sweep_graveyard(&self) {
        let mut world = self.world.borrow_mut();
        if self.is_testing.get() || world.graveyard.len() < self.graves_when_swept.get() * 2 + 256 {
            return;
        }
        let mut held: BTreeSet<EntityId> = world.still_mentioned().chain(world.placed().iter().copied()).collect();
        let states = mlua::Value::Table(self.states.borrow().clone());
        visit(&states, &mut BTreeSet::new(), &mut |value| held.extend(value.as_light_userdata().map(id_of)));
        world.graveyard.retain(|id, _| held.contains(id));
        self.graves_when_swept.set(world.graveyard.len());
    }
}

/// Visits every key and value, and each table once.
fn visit(value: &mlua::Value, seen: &mut BTreeSet<usize>, each: &mut impl FnMut(&mlua::Value)) {
    each(value);
    if let Some(table) = value.as_table().filter(|table| seen.insert(table.to_pointer().addr())) {
        let walked = table.for_each(|key: mlua::Value, part: mlua::Value| {
            each(&key);
            visit(&part, seen, each);
            Ok(())
        });
        walked.expect("any value converts to itself");
        each(&mlua::Value::Nil);
    }
}

fn digest_one(value: &mlua::Value, digest: &mut Digest) {
    match value {
        mlua::Value::Boolean(flag) => digest.word(1).flag(*flag),
        mlua::Value::Integer(number) => digest.word(2).number(*number as f64),
        mlua::Value::Number(number) if !number.is_nan() => digest.word(2).number(*number),
        mlua::Value::String(text) => digest.word(3).bytes(&text.as_bytes()),
        mlua::Value::Vector(vector) if !to_vec3(*vector).is_nan() => digest.word(4).vector(to_vec3(*vector)),
        mlua::Value::LightUserData(pointer) => digest.word(5).word(id_of(*pointer).serial.into()),
        other => digest.word(6).flag(other.is_table()),
    };
}

#[derive(Default)]
struct Walk {
    /// The tables below the top, which is all that most states have.
    seen: BTreeSet<usize>,
    path: Vec<mlua::Value>,
    flaw: Option<Flaw>,
}

impl Walk {
    fn check(&mut self, table: &Table) {
        if table.metatable().is_some() {
            self.report(None, "a table with a metatable", None);
            if !table.is_readonly() {
                table.set_metatable(None).ok();
            }
        }
        let mut refused = Vec::new();
        let walked = table.for_each(|key: mlua::Value, part: mlua::Value| {
            let what = match &part {
                _ if key.is_table() || key.is_function() || key.is_userdata() => Some("a table or a function as a key"),
                mlua::Value::Function(_) => Some("a function"),
                mlua::Value::UserData(_) => Some("a live part of an entity"),
                mlua::Value::Table(_) if self.path.len() >= DEEPEST_TABLE => Some("tables that nest too deep"),
                mlua::Value::Table(inner) => {
                    if self.seen.insert(inner.to_pointer().addr()) {
                        self.path.push(key.clone());
                        self.check(inner);
                        self.path.pop();
                    }
                    (inner.is_readonly() && self.flaw.is_some()).then_some("")
                }
                _ => None,
            };
            if let Some(what) = what {
                self.report(Some(&key), what, part.as_function().cloned());
                refused.push(key);
            }
            Ok(())
        });
        walked.expect("any value converts to itself");
        for key in refused {
            table.raw_set(key, mlua::Nil).ok();
        }
    }

    fn report(&mut self, key: Option<&mlua::Value>, what: &str, function: Option<mlua::Function>) {
        let names: Vec<String> = self
            .path
            .iter()
            .chain(key)
            .filter(|key| key.is_string() || key.is_integer())
            .filter_map(|key| key.to_string().ok())
            .collect();
        let hint = match function {
            Some(_) => {
                "a function cannot survive a reload or a rewind: keep its name, and call it with `self:send(name)`"
            }
            None => {
                "only numbers, text, booleans, vectors, entities and plain tables of those survive a reload or a rewind"
            }
        };
        let place = ["state".into()].into_iter().chain(names.iter().cloned()).collect::<Vec<String>>().join(".");
        let problem =
            Problem::new(format!("`{place}` holds {what}"), hint).about(names.last().map_or("state", String::as_str));
        self.flaw.get_or_insert(Flaw { problem, function });
    }
}
