//! Between Lua's data and properties' values. What Lua writes is checked by the same code as a level file.

use crate::diagnostic::Problem;
use crate::id::EntityId;
use crate::level::check::check_lua_value;
use crate::level::syntax::{Entry, Form, Node};
use crate::level::value::{as_typed, snake_case};
use crate::level::{Kind, Value, paths};
use crate::script::host::Host;
use crate::script::state::data::Data;
use crate::script::state::view;
use crate::script::vm::stack::{self, Tag};
use crate::world::{World, id_reference};
use mlua::Lua;

/// The key under which a constructor such as `Sphere { radius = 2 }` notes its name.
pub const VARIANT: &str = "variant";

/// What `pairs` walks: a part's or a view's entries as a table of Lua's, and anything else as it is.
pub fn unwrap(host: &Host, lua: &Lua, value: mlua::Value) -> mlua::Result<mlua::Value> {
    stack::run(lua, value, |stack| match stack.object(1, Tag::Part) {
        Some(part) => {
            let (id, value) = super::whole(host, part)?;
            stack.with_lua(&[], |lua, ()| {
                to_data(&host.world.borrow(), id, &value, &|| host.folder(lua)).to_lua(lua, true)
            });
            stack.replace(1);
            Ok(())
        }
        None => view::contents(host, stack).map(drop),
    })
}

/// Lua's value as plain data, with any paths in it relative to the running file.
pub fn data_of(host: &Host, lua: &Lua, value: &mlua::Value) -> mlua::Result<Data> {
    let (data, count) = Data::from_lua(value, &|object| unwrap(host, lua, object.clone()))?;
    host.budget.spend((count as u64 - 1) * 4)?;
    Ok(data)
}

pub fn to_value(data: &Data, kind: Kind, name: &str, folder: &str) -> Result<Value, Problem> {
    check_lua_value(&node(data)?, kind, name, folder)
}

fn node(data: &Data) -> Result<Node, Problem> {
    let number = |number: f32| Form::Number(as_typed(number)).into();
    let form = match data {
        Data::Nil => Form::None,
        Data::Bool(flag) => Form::Bool(*flag),
        Data::Number(number) => Form::Number(*number),
        Data::Text(text) => Form::Text(text.clone()),
        Data::Bytes(_) => return Err(Problem::new("this text is not UTF-8", "only `state` can hold raw bytes")),
        Data::Vector(triple) => Form::Tuple(None, triple.to_array().map(number).into()),
        Data::Entity(id) => Form::Tuple(Some("Entity".into()), vec![Form::Text(id_reference(*id).to_string()).into()]),
        Data::Table(entries) if Data::is_list(entries) => {
            Form::List(entries.iter().map(|(_, item)| node(item)).collect::<Result<_, _>>()?)
        }
        Data::Table(entries) => {
            let (mut variant, mut keyed) = (None, Vec::new());
            for (key, part) in entries {
                match (key, part) {
                    (Data::Text(key), Data::Text(name)) if key == VARIANT && name.starts_with(char::is_uppercase) => {
                        variant = Some(name.clone())
                    }
                    (Data::Text(key), _) => keyed.push(Entry { key: key.clone(), key_range: 0..0, value: node(part)? }),
                    _ => {
                        return Err(Problem::new(
                            "this table mixes names with other keys",
                            "use only names, or only a plain list",
                        ));
                    }
                }
            }
            Form::Keyed(variant, keyed)
        }
    };
    Ok(form.into())
}

/// `owner` is whose property it is, and `folder` is what the reader's paths are relative to.
pub fn to_data(world: &World, owner: EntityId, value: &Value, folder: &dyn Fn() -> String) -> Data {
    let named = |value: &Value| {
        let parts = value.parts().iter().filter(|(_, part)| *part != Value::None);
        parts.map(|(key, part)| (Data::Text(key.to_string()), to_data(world, owner, part, folder))).collect::<Vec<_>>()
    };
    match value {
        Value::None => Data::Nil,
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Number(number) => Data::Number(*number),
        Value::Text(text) => Data::Text(text.to_string()),
        Value::File(path) => Data::Text(paths::relative(&folder(), path)),
        Value::Entity(name) => {
            world.resolve(owner, name).or_else(|| world.placed_as(name)).map_or(Data::Nil, Data::Entity)
        }
        Value::Triple(triple) => Data::Vector(*triple),
        Value::List(items) => Data::Table(
            (1..)
                .zip(items)
                .map(|(place, item)| (Data::Number(f64::from(place)), to_data(world, owner, item, folder)))
                .collect(),
        ),
        Value::Record(_) | Value::Map(_) => Data::Table(named(value)),
        Value::Variant(name, parts) if parts.is_empty() => Data::Text(snake_case(name)),
        Value::Variant(name, _) => {
            Data::Table([named(value), vec![(Data::Text(VARIANT.into()), Data::Text(name.to_string()))]].concat())
        }
    }
}
