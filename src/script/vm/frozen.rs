//! File-level data is outside any snapshot, so it must not change: its tables are frozen and its locals watched.

use super::stack::{self, Slot};
use crate::digest::Digest;
use crate::level::paths;
use mlua::{Function, Lua, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::sync::Arc;

/// A file-level local that some function can reach.
pub struct Watched {
    pub function: Function,
    pub name: String,
    index: i32,
    value: Value,
}

/// A file-level table or function, by a name that is the same wherever the file is loaded, and outlasts an edit of it.
pub type Constant = Arc<ConstantName>;

pub struct ConstantName {
    pub path: String,
    /// A local's name, or none for the file's own table, and then the keys: `STEPS.2`, `.on_touch`.
    pub name: crate::level::Text,
    pub hash: u64,
    /// Whether it holds nothing but plain data.
    pub is_plain: bool,
}

#[derive(Default)]
pub struct Constants {
    by_name: FxHashMap<String, (Constant, Value)>,
    by_address: FxHashMap<usize, Constant>,
}

impl Constants {
    pub fn at(&self, address: usize) -> Option<&Constant> {
        self.by_address.get(&address)
    }

    pub fn named(&self, name: &str) -> Option<&(Constant, Value)> {
        self.by_name.get(name)
    }
}

/// Freezes every table that `root` can reach, unless another file `has` it. Returns the constants, and the locals that
/// `may_change` says are ever assigned.
pub fn freeze(
    lua: &Lua,
    root: &Value,
    path: &str,
    has: impl Fn(usize) -> Option<Constant>,
    may_change: impl Fn(&str) -> bool,
) -> mlua::Result<(Constants, Vec<Watched>)> {
    let address = |value: &Value| value.to_pointer().addr();
    let (mut waiting, mut found, mut watched) =
        (VecDeque::from([(root.clone(), String::new())]), Vec::new(), Vec::new());
    let (mut seen, mut holders, mut flawed) = (FxHashSet::default(), FxHashMap::<_, Vec<_>>::default(), Vec::new());
    while let Some((value, name)) = waiting.pop_front() {
        match (&value, has(address(&value))) {
            _ if !seen.insert(address(&value)) => continue,
            (_, Some(foreign)) => {
                flawed.extend((!foreign.is_plain).then(|| address(&value)));
                continue;
            }
            // A library's table belongs to no file.
            (Value::Table(table), _) if table.is_readonly() => {
                flawed.push(address(&value));
                continue;
            }
            (Value::Table(table), _) => {
                table.set_readonly(true);
                let mut inner: Vec<_> =
                    table.metatable().map(|it| (Value::Table(it), format!("{name}:"))).into_iter().collect();
                flawed.extend(inner.first().map(|_| address(&value)));
                table.for_each(|key: Value, part: Value| {
                    let is_whole = |it: &Value| it.is_table() || it.is_function() || it.is_userdata();
                    if is_whole(&key) {
                        flawed.push(address(&value));
                        inner.extend([key, part].map(|it| (it, format!("{name}.?"))));
                    } else if is_whole(&part) {
                        holders.entry(address(&part)).or_default().push(address(&value));
                        inner.push((part, format!("{name}.{}", key.to_string().unwrap_or_default())));
                    }
                    Ok(())
                })?;
                inner.sort_by(|a, b| a.1.cmp(&b.1));
                waiting.extend(inner);
            }
            (Value::Function(function), _) => {
                flawed.push(address(&value));
                let info = function.info();
                if info.what == "C" && info.num_upvalues == 3 && upvalue(lua, function, 1)?.0.is_string() {
                    // An iterator from `string.gmatch`, whose third upvalue is how far it has got.
                    let value = upvalue(lua, function, 3)?.0;
                    watched.push(Watched { function: function.clone(), name: name.clone(), index: 3, value });
                }
                if info.what == "C" || info.source.as_deref() == Some("=[plumb]") {
                    continue;
                }
                for index in 1..=i32::from(info.num_upvalues) {
                    let (value, name) = upvalue(lua, function, index)?;
                    waiting.push_back((value.clone(), name.clone()));
                    if info.source.as_deref().and_then(|it| it.strip_prefix('=')) != Some(path) || may_change(&name) {
                        watched.push(Watched { function: function.clone(), name, index, value });
                    }
                }
            }
            _ => continue,
        }
        found.push((value, name));
    }
    // Whatever holds something that is not plain data is not plain either.
    let mut is_flawed = FxHashSet::default();
    while let Some(address) = flawed.pop() {
        if is_flawed.insert(address) {
            flawed.extend(holders.remove(&address).unwrap_or_default());
        }
    }
    let mut constants = Constants::default();
    for (value, mut name) in found {
        if constants.by_name.contains_key(&name) {
            name = format!("{name}#{}", constants.by_name.len());
        }
        let hash = Digest::default().text(paths::file_name(path)).text(&name).finish();
        let is_plain = !is_flawed.contains(&address(&value));
        let constant = Arc::new(ConstantName { path: path.into(), name: name.as_str().into(), hash, is_plain });
        constants.by_address.insert(address(&value), constant.clone());
        constants.by_name.insert(name, (constant, value));
    }
    Ok((constants, watched))
}

fn upvalue(lua: &Lua, function: &Function, index: i32) -> mlua::Result<(Value, String)> {
    let mut name = String::new();
    let (_, value): (Value, Value) = stack::run(lua, function, |stack| {
        name.extend(stack.push_upvalue(1, index).map(|it| it.to_string_lossy()));
        Ok(())
    })?;
    Ok((value, name))
}

impl Watched {
    /// Puts the local back if it has changed, and says whether it had.
    pub fn undo_change(&self, lua: &Lua) -> bool {
        let mut has_changed = false;
        let checked = stack::run::<()>(lua, (&self.function, &self.value), |stack| {
            stack.push_upvalue(1, self.index);
            let is_nan = |place| matches!(stack.get(place), Slot::Number(number) if number.is_nan());
            has_changed = !(stack.are_same(2, 3) || (is_nan(2) && is_nan(3)));
            stack.truncate(2);
            stack.set_upvalue(1, self.index);
            Ok(())
        });
        checked.is_ok() && has_changed
    }
}
