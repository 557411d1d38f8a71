//! Scripts as the parts of an entity: what has to go with adding one or taking one away.

use super::catalog;
use super::pointing::blank;
use crate::geometry::Vec3;
use crate::level::diff::Change;
use crate::level::params::{self, Param};
use crate::level::value::Parts;
use crate::level::{FileType, Kind, Level, Value};

/// Something to start from, where there was nothing.
pub fn example(kind: Kind) -> Value {
    match kind.required() {
        Kind::Record(schema) => (schema().defaults)(),
        Kind::Number(limits) | Kind::Whole(limits) => Value::Number(10f64.clamp(limits.least, limits.most)),
        Kind::Triple(limits) => Value::Triple(Vec3::splat(if limits.least > 0.0 { 1.0 } else { 0.0 })),
        Kind::Direction => Value::Triple(Vec3::Y),
        Kind::Color => Value::Triple(Vec3::splat(0.8)),
        Kind::Bool => Value::Bool(true),
        Kind::Entity => blank(),
        Kind::List(Kind::Entity) => Value::List(vec![blank()]),
        Kind::List(_) => Value::List(Vec::new()),
        Kind::Map(_) => Value::Map(Vec::new()),
        Kind::Any => Value::Number(0.0),
        _ => Value::Text("new".into()),
    }
}

/// A first value for each param that these scripts require and `given` lacks.
pub fn missing_params(level: &Level, scripts: &[String], given: &Value) -> Parts {
    let is_missing = |it: &Param| !it.is_optional && it.default == Value::None && given.part(&it.name).is_none();
    let start = |param: Param| {
        let value = match param.kind {
            Kind::File(_) => catalog::files(level, FileType::Any).pop().map(Value::File).unwrap_or_default(),
            kind => example(kind),
        };
        (param.name.to_string().into(), value)
    };
    params::declared(&level.assets, scripts).into_iter().filter(is_missing).map(start).collect()
}

/// The changes that take an entity, or the level, from one list of scripts to another. Its params are `given`.
pub fn script_changes(level: &Level, old: &[String], new: &[String], given: &Value) -> Vec<Change> {
    let files = |paths: &[String]| paths.iter().cloned().map(Value::File).collect::<Vec<_>>();
    let value = if new.len() > 1 { Value::List(files(new)) } else { files(new).pop().unwrap_or_default() };
    let mut changes = vec![Change { path: vec!["script".into()], value }];
    let kept = params::declared(&level.assets, new);
    let gone = params::declared(&level.assets, old).into_iter().filter(|it| kept.iter().all(|own| own.name != it.name));
    for (name, value) in
        gone.map(|it| (it.name.to_string().into(), Value::None)).chain(missing_params(level, new, given))
    {
        changes.push(Change { path: vec!["params".into(), name], value });
    }
    changes
}
