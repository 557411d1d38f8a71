//! What a key takes, in words, for the manual and for editors.

use super::Group;
use crate::level::schema::{Limits, Property, SIGNED, Schema};
use crate::level::{Kind, Value};

/// As it would be written. `None` for a key that is required.
pub fn default_of(schema: &Schema, key: &Property) -> Option<String> {
    Some(match (key.kind, (schema.defaults)().at(&[key.name]).unwrap_or_default()) {
        _ if schema.required.contains(&key.name) => return None,
        (Kind::Record(_), _) => "()".into(),
        (Kind::List(_), Value::None) => "[]".into(),
        (Kind::Map(_), _) => "{}".into(),
        (_, value) => value.to_ron(""),
    })
}

/// `link` dresses the name of a group of keys or of a choice.
pub fn kind_text(kind: Kind, link: &dyn Fn(&str) -> String) -> String {
    let named = |group: Group| {
        let name = group.noun().trim_start_matches("a ").trim_start_matches("an ").trim_start_matches("the ");
        link(&name.replace('`', ""))
    };
    match kind {
        Kind::Bool => "`true` or `false`".into(),
        Kind::Number(limits) => bounded("number", limits),
        Kind::Whole(limits) => bounded("whole number", limits),
        Kind::Triple(limits) => bounded("triple", limits),
        Kind::Direction => "triple, not zero".into(),
        Kind::Color => "colour".into(),
        Kind::Text => "text".into(),
        Kind::File(_) => "file".into(),
        Kind::Entity => "entity's name".into(),
        Kind::List(item) => format!("list of {}", kind_text(*item, link)),
        Kind::Optional(inner) => kind_text(*inner, link),
        Kind::Map(item) => format!("map to {}", kind_text(*item, link)),
        Kind::Record(schema) => named(Group::Keys(schema())),
        Kind::Choice(choice) => named(Group::Variants(choice())),
        Kind::Several(item) => format!("{}, or a list", kind_text(*item, link)),
        Kind::OfProperty => "that property's value".into(),
        Kind::Any => "any data".into(),
    }
}

/// The general bound of a million is left unsaid.
fn bounded(what: &str, Limits { least, most }: Limits) -> String {
    match (least > SIGNED.least, most < SIGNED.most) {
        (_, true) => format!("{what}, {least} to {most}"),
        (true, _) => format!("{what}, {least} or more"),
        _ => what.into(),
    }
}
