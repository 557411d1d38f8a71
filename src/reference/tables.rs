//! The manual's tables. Each stands between `<!-- table: NAME -->` and `<!-- end -->` in a page.

use super::{Function, Group, callbacks, library, lua_type, meaning, methods};
use crate::level::schema::{Choice, Limits, Property, SIGNED, Schema};
use crate::level::{Kind, Value};
use crate::script::api;
use crate::world::{LEVEL_READINGS, READINGS};
use std::collections::BTreeMap;

/// Every table, by name.
pub fn all() -> BTreeMap<String, String> {
    let groups = Group::all().into_iter().map(|group| match group {
        Group::Keys(schema) => (group.class(), keys(schema)),
        Group::Variants(choice) => (group.class(), variants(choice)),
    });
    let readings = [("entity readings", &READINGS[..]), ("level readings", &LEVEL_READINGS[..])].map(|(name, list)| {
        let rows = list.iter().map(|reading| {
            let Property { name, kind, .. } = reading.property;
            let access = if reading.is_writable { "yes" } else { "no" };
            [code(name), code(&lua_type(kind).replace("|nil", "?")), access.into(), meaning(&reading.property)]
        });
        (name, table(["Property", "Type", "Can be set", "Meaning"], rows))
    });
    let lua = [
        ("callbacks", functions("", &callbacks())),
        ("entity methods", functions("e:", &methods(api::ENTITY))),
        ("level methods", functions("level:", &methods(api::LEVEL))),
        ("vector methods", functions("v:", library::VECTOR)),
        ("test methods", functions("t:", library::TESTER)),
        ("globals", functions("", library::GLOBALS)),
        ("luau", functions("", library::LUAU)),
    ];
    let mut plumb = crate::cli::outline().disable_help_subcommand(true);
    plumb.build();
    let commands = plumb.get_subcommands().map(|it| (format!("plumb {}", it.get_name()), command(it)));
    groups.chain(readings.into_iter().chain(lua).map(|(name, text)| (name.into(), text))).chain(commands).collect()
}

fn command(command: &clap::Command) -> String {
    let rows = command.get_arguments().filter(|it| it.get_id() != "help" && !it.is_hide_set()).map(|argument| {
        let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
        assert!(!help.is_empty(), "`{argument}` of `{}` has no help", command.get_name());
        if argument.get_action().takes_values() {
            let choices: Vec<String> = argument.get_possible_values().iter().map(|it| code(it.get_name())).collect();
            help.extend((!choices.is_empty()).then(|| format!(": {}", choices.join(", "))));
            help.extend(argument.get_default_values().iter().map(|it| format!(" [default: {}]", it.display())));
        }
        [code(&argument.to_string()), help.replace('*', "\\*")]
    });
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
    format!("`{usage}`\n\n{}.\n\n{}", command.get_about().unwrap(), table(["Argument", "Meaning"], rows))
}

fn code(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("`{text}`") }
}

fn table<const N: usize>(heads: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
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
        let default = match (key.kind, defaults.at(&[key.name]).unwrap_or_default()) {
            _ if schema.required.contains(&key.name) => "required".into(),
            (Kind::Record(_), _) => code("()"),
            (Kind::List(_), Value::None) => code("[]"),
            (Kind::Map(_), _) => code("{}"),
            (_, value) => code(&value.to_ron("")),
        };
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
    let unit = if key.unit.is_empty() { String::new() } else { format!(" ({})", key.unit) };
    kind_text(key.kind.required()) + &unit
}

fn kind_text(kind: Kind) -> String {
    let link = |group: Group| {
        let name = group.noun().trim_start_matches("a ").trim_start_matches("an ").trim_start_matches("the ");
        let name = name.replace('`', "");
        format!("[{name}](#{})", name.replace('\'', "").replace(' ', "-"))
    };
    match kind {
        Kind::Bool => "`true` or `false`".into(),
        Kind::Number(limits) => bounded("number", limits),
        Kind::Whole(limits) => bounded("whole number", limits),
        Kind::Triple(limits) => bounded("triple", limits),
        Kind::Direction => "triple, not zero".into(),
        Kind::Color => "colour".into(),
        Kind::Text => "text".into(),
        Kind::File => "file".into(),
        Kind::Entity => "entity's name".into(),
        Kind::List(item) => format!("list of {}", kind_text(*item)),
        Kind::Optional(inner) => kind_text(*inner),
        Kind::Map(item) => format!("map to {}", kind_text(*item)),
        Kind::Record(schema) => link(Group::Keys(schema())),
        Kind::Choice(choice) => link(Group::Variants(choice())),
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
