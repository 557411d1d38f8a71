//! The manual's tables. Each stands between `<!-- table: NAME -->` and `<!-- end -->` in a page.

use super::words::{default_of, kind_text};
use super::{Function, Group, callbacks, library, lua_type, meaning, methods};
use crate::id::EntityId;
use crate::level::load::project::ProjectKeys;
use crate::level::schema::{Choice, Property, Schema};
use crate::level::{JointKeys, Record, Value};
use crate::script::api;
use crate::world::World;
use std::collections::BTreeMap;

/// Every table but the commands', by name.
pub fn all() -> BTreeMap<String, String> {
    let groups = Group::all().into_iter().map(|group| match group {
        Group::Keys(schema) => (group.class(), keys(schema)),
        Group::Variants(choice) => (group.class(), variants(choice)),
    });
    let readings = [("entity readings", EntityId { serial: 1, slot: 0 }), ("level readings", EntityId::LEVEL)].map(
        |(name, id)| {
            let rows = World::readings(id).map(|reading| {
                let Property { name, kind, .. } = reading.property;
                let access = if reading.is_writable { "yes" } else { "no" };
                [code(name), code(&lua_type(kind).replace("|nil", "?")), access.into(), meaning(&reading.property)]
            });
            (name, table(["Property", "Type", "Can be set", "Meaning"], rows))
        },
    );
    let others = [
        ("joint keys", keys(JointKeys::schema())),
        ("project", keys(ProjectKeys::schema())),
        ("callbacks", functions("", &callbacks())),
        ("entity methods", functions("e:", &methods(api::ENTITY))),
        ("level methods", functions("level:", &methods(api::LEVEL))),
        ("vector methods", functions("v:", library::VECTOR)),
        ("test methods", functions("t:", library::TESTER)),
        ("globals", functions("", library::GLOBALS)),
        ("luau", functions("", library::LUAU)),
    ];
    groups.chain(readings.into_iter().chain(others).map(|(name, text)| (name.into(), text))).collect()
}

pub fn code(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("`{text}`") }
}

pub fn table<const N: usize>(heads: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    let head = line(heads.map(String::from)) + &"|---".repeat(N) + "|\n";
    rows.map(line).fold(head, |text, row| text + &row)
}

fn functions(receiver: &str, list: &[Function]) -> String {
    let call = |it: &Function| code(&format!("{receiver}{}({})", it.name, it.parameters));
    if list.iter().all(|it| it.returns.is_empty()) {
        return table(["Function", "Meaning"], list.iter().map(|it| [call(it), it.doc.into()]));
    }
    table(["Call", "Returns", "Meaning"], list.iter().map(|it| [call(it), code(it.returns), it.doc.into()]))
}

fn keys(schema: &Schema) -> String {
    let defaults = (schema.defaults)();
    if defaults == Value::None {
        let rows = schema.properties.iter().map(|key| [code(key.name), takes(key), key.doc.trim().into()]);
        return table(["Key", "Takes", "Meaning"], rows);
    }
    let rows = schema.properties.iter().map(|key| {
        let default = default_of(schema, key).map_or("required".into(), |value| code(&value));
        [code(key.name), takes(key), default, key.doc.trim().into()]
    });
    table(["Key", "Takes", "Default", "Meaning"], rows)
}

fn variants(choice: &Choice) -> String {
    let rows = choice.variants.iter().map(|variant| {
        [code(if variant.example.is_empty() { variant.name } else { variant.example }), variant.doc.trim().into()]
    });
    table(["Written as", "Meaning"], rows)
}

fn takes(key: &Property) -> String {
    let link = |name: &str| format!("[{name}](#{})", name.replace('\'', "").replace(' ', "-"));
    let unit = if key.unit.is_empty() { String::new() } else { format!(" ({})", key.unit) };
    kind_text(key.kind, &link) + &unit
}
