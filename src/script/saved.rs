//! `level.saved`: a table while a turn uses it, and plain data that outlasts the level between turns.

use super::data::Data;
use super::host::Host;
use super::turn::Caller;
use crate::diagnostic::Problem;
use crate::digest::Digest;
use mlua::{Lua, Table};
use std::sync::Arc;

/// Its key among the turn's open tables.
const KEY: &str = "saved";
/// Within what JSON readers take, with three brackets to a table.
const DEEPEST: usize = 32;
/// It is copied in each turn that uses it. A text counts once more for each 64 bytes.
const MOST_VALUES: usize = 100_000;

/// A table that a file can hold. Copies share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Saved {
    data: Arc<Data>,
    pub(super) hash: u64,
    values: usize,
}

impl Default for Saved {
    fn default() -> Self {
        Self { data: Arc::new(Data::Table(Vec::new())), hash: 0, values: 0 }
    }
}

impl Saved {
    /// The problem is about the last key on the way to the fault.
    pub fn new(data: Data) -> Result<Self, Problem> {
        match data {
            Data::Nil => Ok(Self::default()),
            Data::Table(entries) if entries.is_empty() => Ok(Self::default()),
            Data::Table(_) => {
                let (values, mut digest) = (count(&data, &mut vec![KEY])?, Digest::default());
                data.digest(&mut digest);
                Ok(Self { data: Arc::new(data), hash: digest.finish(), values })
            }
            _ => Err(Problem::new("`saved` is a table", "keep the value under a name, as in `level.saved.stars`")),
        }
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn is_empty(&self) -> bool {
        self.values == 0
    }

    pub(super) fn bytes_beyond(&self, other: &Self) -> usize {
        if Arc::ptr_eq(&self.data, &other.data) { 0 } else { self.values * 2 * size_of::<Data>() }
    }
}

fn count<'a>(data: &'a Data, keys: &mut Vec<&'a str>) -> Result<usize, Problem> {
    let refuse = |keys: &[&str], what: &str, hint: String| {
        let names: Vec<&str> = keys.iter().copied().filter(|key| !key.is_empty()).collect();
        Err(Problem::new(format!("`{}` holds {what}", names.join(".")), hint).about(names[names.len() - 1]))
    };
    let entries = match data {
        Data::Entity(_) => {
            return refuse(keys, "an entity", "it will not exist at the next launch: save its name".into());
        }
        Data::Table(_) if keys.len() > DEEPEST => {
            return refuse(&[KEY], "too deep a table", format!("they nest at most {DEEPEST} deep"));
        }
        Data::Table(entries) => entries,
        Data::Text(text) => return Ok(1 + text.len() / 64),
        _ => return Ok(1),
    };
    let mut values = 1;
    for (key, part) in entries {
        if matches!(key, Data::Table(_)) {
            return refuse(keys, "a table as a key", "use names or numbers as keys".into());
        }
        values += count(key, keys)? - 1;
        keys.push(if let Data::Text(name) = key { name } else { "" });
        values += count(part, keys)?;
        keys.pop();
    }
    if values > MOST_VALUES {
        refuse(&[KEY], "too much", format!("keep it under {MOST_VALUES} values"))
    } else {
        Ok(values)
    }
}

/// The table that a script may change, or a read-only copy for anybody else.
pub fn saved_table(host: &Host, lua: &Lua) -> mlua::Result<mlua::Value> {
    let (open, is_script): (Option<Table>, _) = (host.turn.open_tables.raw_get(KEY)?, host.caller() == Caller::Script);
    match open {
        Some(table) if is_script => Ok(mlua::Value::Table(table)),
        Some(table) => host.vm.helpers().copy.call(table),
        None => {
            let table = host.state.borrow().saved.data.to_lua(lua, !is_script)?;
            if is_script {
                host.turn.open_tables.raw_set(KEY, &table)?;
                host.turn.has_opened_saved.set(true);
            }
            Ok(table)
        }
    }
}

pub fn replace_saved(host: &Host, saved: Saved) -> mlua::Result<()> {
    host.state.borrow_mut().saved = saved;
    host.turn.has_opened_saved.set(false);
    host.turn.open_tables.raw_set(KEY, mlua::Nil)
}

/// Stores the table, if this turn has used it. One that a file could not hold leaves what was saved as it was.
pub fn close_saved(host: &Host) -> Result<(), Problem> {
    if !host.turn.has_opened_saved.get() {
        return Ok(());
    }
    let old = host.state.borrow().saved.clone();
    let no_parts =
        |_: &_| Err(Problem::new("a live part of an entity is not plain data", "save its values one by one").into());
    let data = host.turn.open_tables.raw_get(KEY).and_then(|table| Data::from_lua(&table, &no_parts));
    let new = match data {
        Ok((data, _)) if data == *old.data => Ok(old.clone()),
        Ok((data, _)) => Saved::new(data),
        Err(error) => {
            let Problem { message, hint, .. } = error.downcast_ref::<Problem>().cloned().unwrap_or_default();
            Err(Problem::new(format!("`saved` cannot be kept: {message}"), hint.replace(" entities,", "")).about(KEY))
        }
    };
    replace_saved(host, new.clone().unwrap_or(old)).ok();
    new.map(drop)
}
