//! `level.saved` between turns: plain data that outlasts the level.

use super::data::Data;
use crate::diagnostic::Problem;
use crate::digest::Digest;
use std::sync::Arc;

const KEY: &str = "saved";
/// Within what JSON readers take, with three brackets to a table.
const DEEPEST: usize = 32;
/// It is copied in each turn that changes it. A text counts once more for each 64 bytes.
const MOST_VALUES: usize = 100_000;

/// A table that a file can hold. Copies share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Saved {
    data: Arc<Data>,
    pub hash: u64,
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

    pub fn unshared_bytes(&self, other: &Self) -> usize {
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
        Data::Bytes(_) => return refuse(keys, "text that is not UTF-8", "keep bytes as a list of numbers".into()),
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
