//! Plain Lua data as JSON that a person can edit. What JSON lacks is an object with one key that starts with `$`.

use super::data::Data;
use super::saved::Saved;
use crate::geometry::Vec3;
use crate::level::value::as_typed;
use serde_json::{Value, json};

impl Saved {
    pub fn to_json(&self) -> Value {
        to_json(self.data())
    }

    /// The error says what is wrong.
    pub fn from_json(value: &Value) -> Result<Self, String> {
        match from_json(value)? {
            table @ Data::Table(_) => Self::new(table).map_err(|problem| problem.message.clone()),
            _ => Err("it has no table where one should be".into()),
        }
    }
}

fn to_json(data: &Data) -> Value {
    let is_name = |key: &Data| matches!(key, Data::Text(name) if !name.starts_with('$'));
    match data {
        Data::Nil | Data::Entity(_) | Data::Bytes(_) => Value::Null,
        Data::Bool(flag) => json!(flag),
        Data::Number(number) => number_to_json(*number),
        Data::Text(text) => json!(text),
        Data::Vector(vector) => json!({ "$vector": vector.to_array().map(|part| number_to_json(as_typed(part))) }),
        Data::Table(entries) if entries.iter().all(|(key, _)| is_name(key)) => {
            let named = |(key, part): &(Data, Data)| Some((to_json(key).as_str()?.to_owned(), to_json(part)));
            Value::Object(entries.iter().filter_map(named).collect())
        }
        Data::Table(entries) if Data::is_list(entries) => entries.iter().map(|(_, item)| to_json(item)).collect(),
        Data::Table(entries) => {
            json!({ "$pairs": entries.iter().map(|(key, part)| [to_json(key), to_json(part)]).collect::<Vec<_>>() })
        }
    }
}

fn number_to_json(number: f64) -> Value {
    let whole = number as i64;
    if !number.is_finite() {
        json!({ "$number": number.to_string() })
    } else if (whole as f64).to_bits() == number.to_bits() && whole.unsigned_abs() < 1 << 53 {
        json!(whole)
    } else {
        json!(number)
    }
}

fn from_json(value: &Value) -> Result<Data, String> {
    Ok(match value {
        Value::Null => Data::Nil,
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Number(number) => Data::Number(number.as_f64().unwrap_or_default()),
        Value::String(text) => Data::Text(text.clone()),
        Value::Array(items) => table((1..).zip(items).map(|(place, item)| (Ok(Data::Number(place.into())), item)))?,
        Value::Object(parts) => match parts.iter().find(|(key, _)| key.starts_with('$')) {
            None => table(parts.iter().map(|(key, part)| (Ok(Data::Text(key.clone())), part)))?,
            Some((tag, part)) => tagged(tag, part)
                .filter(|_| parts.len() == 1)
                .ok_or_else(|| format!("its `{tag}` is not written as Plumb writes it"))?,
        },
    })
}

fn tagged(tag: &str, part: &Value) -> Option<Data> {
    let number = |value| if let Ok(Data::Number(number)) = from_json(value) { Some(number as f32) } else { None };
    match (tag, part.as_array().map(Vec::as_slice)) {
        ("$number", _) => part.as_str()?.parse().ok().map(Data::Number),
        ("$vector", Some([x, y, z])) => Some(Data::Vector(Vec3::new(number(x)?, number(y)?, number(z)?))),
        ("$pairs", Some(pairs)) => {
            let pair = |pair| Value::as_array(pair)?.as_array::<2>();
            let pairs = pairs.iter().map(pair).collect::<Option<Vec<_>>>()?;
            table(pairs.into_iter().map(|[key, part]| (from_json(key), part))).ok()
        }
        _ => None,
    }
}

fn table<'a>(entries: impl Iterator<Item = (Result<Data, String>, &'a Value)>) -> Result<Data, String> {
    let mut table = Vec::new();
    for (key, part) in entries.filter(|(_, part)| !part.is_null()) {
        match key? {
            Data::Nil | Data::Table(_) => return Err("a key is null or a table".into()),
            Data::Number(number) if number.is_nan() => return Err("a key is not a number".into()),
            key => table.push((key, from_json(part)?)),
        }
    }
    // As Lua's tables are kept, so that the order of a file's keys changes nothing.
    table.sort_by(|(a, _), (b, _)| a.key_order().partial_cmp(&b.key_order()).unwrap_or(std::cmp::Ordering::Equal));
    Ok(Data::Table(table))
}
