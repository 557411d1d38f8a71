//! A Lua expression that may only read. An entity's name stands for that entity.

use super::looking;
use super::values::LuaValue;
use crate::diagnostic::{Diagnostic, Problem, Source, suggest};
use crate::script::host::Host;
use crate::script::properties::convert::data_of;
use crate::script::state::data::{DEEPEST_TABLE, Data};
use crate::script::vm::compile::compile;
use crate::script::vm::handle::handle;
use mlua::{Function, Lua, Table, Value};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;

pub struct Expression {
    source: Arc<Source>,
    function: Function,
}

impl Expression {
    pub fn new(host: &Host, text: &str) -> Result<Self, Diagnostic> {
        Self::among(host, text, &[])
    }

    /// With the variables of a running function, as they are now. A later one hides an earlier one of its name.
    pub fn among(host: &Host, text: &str, variables: &[(String, LuaValue)]) -> Result<Self, Diagnostic> {
        let source = Source::new("[expression]", text);
        let compiled = looking(host, |lua| {
            let mut used = FxHashMap::default();
            for (name, value) in variables.iter().filter(|(name, _)| text.contains(name.as_str())) {
                used.insert(name.clone(), harmless(host, lua, &value.0, &mut FxHashMap::default(), 0)?);
            }
            compile(lua, &Source::new(&source.path, format!("return {text}")), &globals(host.shared(), lua, used)?)
        });
        let function = compiled.map_err(|error| {
            let hint = "write one expression, such as `hero.position.y > 3`; it can only read";
            let message = format!("`{text}` is not an expression: {}", host.vm.explain(&error, None).message);
            Diagnostic::from(Problem::new(message, hint))
        })?;
        Ok(Self { source, function })
    }

    pub fn value(&self, host: &Host) -> Result<LuaValue, Diagnostic> {
        looking(host, |_| self.function.call(()).map(LuaValue)).map_err(|error| self.explain(host, &error))
    }

    pub fn data(&self, host: &Host) -> Result<Data, Diagnostic> {
        looking(host, |lua| data_of(host, lua, &self.function.call(())?)).map_err(|error| self.explain(host, &error))
    }

    fn explain(&self, host: &Host, error: &mlua::Error) -> Diagnostic {
        host.vm.note_source(&self.source);
        host.vm.explain(error, None)
    }
}

fn globals(host: Rc<Host>, lua: &Lua, variables: FxHashMap<String, Value>) -> mlua::Result<Table> {
    let index = lua.create_function(move |_, (_, name): (Value, String)| {
        if let Some(value) = variables.get(&name) {
            return Ok(value.clone());
        }
        let built_in: Value = host.vm.helpers().environment.raw_get(name.as_str())?;
        if !built_in.is_nil() {
            return Ok(built_in);
        }
        let world = host.world.borrow();
        let Some(id) = world.find(&name).or_else(|| world.placed_as(&name)) else {
            let names = world.entities().filter_map(|entity| entity.def.name.as_deref());
            let hint = suggest(&name, ["level"].into_iter().chain(names));
            return Err(Problem::new(format!("there is no variable or entity named `{name}`"), hint)
                .about(name)
                .into());
        };
        Ok(handle(id))
    })?;
    let globals = lua.create_table()?;
    globals.set_metatable(Some(lua.create_table_from([("__index", index)])?))?;
    globals.set_readonly(true);
    Ok(globals)
}

/// What stands for a running function's variable: through a table or a closure of its own, an expression could change it.
fn harmless(
    host: &Host,
    lua: &Lua,
    value: &Value,
    copies: &mut FxHashMap<usize, Table>,
    depth: usize,
) -> mlua::Result<Value> {
    let address = value.to_pointer().addr();
    match value {
        _ if host.vm.constant_at(address).is_some() => Ok(value.clone()),
        Value::Function(function) if function.info().what != "C" => {
            let hint = "it could change the variables round it; file-level functions and methods can be called";
            let refusal = Problem::new("a local function cannot be called from here", hint);
            lua.create_function(move |_, ()| Err::<(), _>(refusal.clone().into())).map(Value::Function)
        }
        Value::Table(_) if let Some(copy) = copies.get(&address) => Ok(Value::Table(copy.clone())),
        Value::Table(_) if depth > DEEPEST_TABLE => Ok(Value::Nil),
        Value::Table(table) => {
            let copy = lua.create_table()?;
            copies.insert(address, copy.clone());
            table.for_each(|key: Value, part| copy.raw_set(key, harmless(host, lua, &part, copies, depth + 1)?))?;
            if let Some(metatable) = table.metatable() {
                let metatable = harmless(host, lua, &Value::Table(metatable), copies, depth + 1)?;
                copy.set_metatable(metatable.as_table().cloned())?;
            }
            copy.set_readonly(true);
            Ok(Value::Table(copy))
        }
        _ => Ok(value.clone()),
    }
}
