//! Lua's values as a tree, for the debugger.

use super::looking;
use crate::id::{EntityId, TaskId};
use crate::lua_text::StatementLines;
use crate::script::host::Host;
use crate::script::properties::convert::{data_of, unwrap};
use crate::script::state::data::Data;
use crate::script::tasks;
use crate::script::vm::frames::{self, Frame};
use crate::script::vm::handle::{handle, id_of};
use crate::world::World;
use mlua::{Function, Lua, Value};

/// In letters. The rest shows when it is unfolded.
const LONGEST_SUMMARY: usize = 200;

#[derive(Clone)]
pub struct LuaValue(pub(super) Value);

fn times_declared_again(host: &Host, frame: &Frame, name: &str) -> usize {
    let source = host.vm.module_or_test(&frame.file).map(|module| module.source.clone());
    source.map_or(0, |source| StatementLines::of(&source.text).times_declared_again(name, frame.line))
}

impl LuaValue {
    pub fn of_entity(id: EntityId) -> Self {
        Self(handle(id))
    }

    /// What a running function can name: the variables round it, and then its own. Those that the rewriting of waits
    /// has added are left out, and those that it has renamed have their names back.
    pub fn variables(host: &Host, frame: &Frame) -> [Vec<(String, Self)>; 2] {
        frames::variables(&host.vm.lua.upgrade(), frame).map(|variables| {
            let (mut found, mut hidden): (Vec<(String, Self)>, _) = (Vec::new(), Vec::new());
            for (name, value) in variables.into_iter().filter(|(name, _)| !name.starts_with("__")) {
                let numbered = name.rsplit_once("__").filter(|(_, number)| number.parse::<usize>().is_ok());
                let name = numbered.map_or(name.as_str(), |(name, _)| name);
                let Some((_, known)) = found.iter_mut().find(|(own, _)| own == name) else {
                    found.push((name.into(), Self(value)));
                    continue;
                };
                hidden.push(name.to_owned());
                // A function that waits declares a block's locals at its top, where they hide nothing yet.
                let is_unset = known.0.is_nil() && tasks::running_at(host, frame.depth).is_some();
                if is_unset || hidden.iter().filter(|it| *it == name).count() <= times_declared_again(host, frame, name)
                {
                    *known = Self(value);
                }
            }
            // A task keeps across a wait only what it uses later.
            if let Some((_, own)) = found.iter_mut().find(|(name, value)| name == "self" && value.0.is_nil())
                && let Some((owner, _)) =
                    tasks::running_at(host, frame.depth).and_then(|id| tasks::waiting_at(host, id))
            {
                *own = Self::of_entity(owner);
            }
            found.sort_by_key(|(name, _)| name != "self");
            found
        })
    }

    /// The entity or the level that it is.
    pub fn entity(&self) -> Option<EntityId> {
        self.0.as_light_userdata().map(id_of).filter(|id| TaskId::of(*id).is_none())
    }

    pub fn is_true(&self) -> bool {
        !matches!(self.0, Value::Nil | Value::Boolean(false))
    }

    pub fn has_parts(&self) -> bool {
        matches!(self.0, Value::Table(_) | Value::UserData(_) | Value::Vector(_)) || self.entity().is_some()
    }

    pub fn type_name(&self) -> &'static str {
        match self.0 {
            Value::LightUserData(_) if self.entity().is_some() => "entity",
            Value::LightUserData(_) => "task",
            Value::UserData(_) => "table",
            Value::Integer(_) => "number",
            _ => self.0.type_name(),
        }
    }

    /// As `print` would write it, with text as it is.
    pub fn plain_text(&self, host: &Host) -> String {
        self.0.as_string().map_or_else(|| self.summary(host), |text| text.to_string_lossy())
    }

    pub fn summary(&self, host: &Host) -> String {
        let text = match looking(host, |lua| data_of(host, lua, &self.0)) {
            Ok(data) => data.show(&|id| host.world.borrow().label(id)),
            Err(_) if self.has_parts() => "{ ... }".into(),
            Err(_) => self.type_name().into(),
        };
        match text.char_indices().nth(LONGEST_SUMMARY) {
            Some((end, _)) if self.has_parts() => format!("{} ...", &text[..end]),
            _ => text,
        }
    }

    /// Each with its key. An entity has its `state` first, and then every property that it has a value for.
    pub fn parts(&self, host: &Host) -> Vec<(Data, Self)> {
        let parts = looking(host, |lua| match (self.entity(), &self.0) {
            (Some(id), _) => {
                let kept: &[&str] = if id == EntityId::LEVEL { &["state", "saved"] } else { &["state"] };
                let mut names: Vec<&str> = World::property_names(id).collect();
                names.sort_unstable();
                names.dedup();
                self.read(lua, &[kept, &names].concat())
            }
            (_, Value::Vector(_)) => self.read(lua, &["x", "y", "z"]),
            _ => {
                let mut parts = Vec::new();
                if let Value::Table(table) = unwrap(host, lua, self.0.clone())? {
                    table.for_each(|key: Value, part| {
                        let name = || Data::Text(format!("({})", key.type_name()));
                        parts.push((data_of(host, lua, &key).unwrap_or_else(|_| name()), Self(part)));
                        Ok(())
                    })?;
                }
                parts
                    .sort_by(|a, b| a.0.key_order().partial_cmp(&b.0.key_order()).unwrap_or(std::cmp::Ordering::Equal));
                Ok(parts)
            }
        });
        parts.unwrap_or_default()
    }

    fn read(&self, lua: &Lua, names: &[&str]) -> mlua::Result<Vec<(Data, Self)>> {
        let index: Function =
            lua.load("local whole, key = ... return whole[key]").set_name("=[plumb]").into_function()?;
        let part = |name: &&str| {
            let value = index.call::<Value>((&self.0, *name)).ok().filter(|value| !value.is_nil())?;
            Some((Data::Text(name.to_string()), Self(value)))
        };
        Ok(names.iter().filter_map(part).collect())
    }
}
