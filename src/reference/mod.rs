//! What is derived from the descriptions of keys and calls: the editor's definitions and the manual's tables.

#[cfg(test)]
pub mod current;
mod editor;
mod library;
#[cfg(test)]
pub mod tables;
#[cfg(test)]
mod tests;
mod words;

pub use editor::{DEFINITIONS_FILE, DEFINITIONS_HEADING, definitions};
pub use words::{default_of, kind_text};

use crate::level::schema::{Choice, Property, Schema, Variant};
use crate::level::value::snake_case;
use crate::level::{EntityDef, Kind, Record, Settings};
use crate::script::api::{self, MENU_OPTIONS, Methods, TEXT_OPTIONS};

/// A function as a designer calls it. Its types are LuaLS types.
#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    /// As `name: Type`. An optional one is `name?: Type`.
    parameters: &'static str,
    pub returns: &'static str,
    doc: &'static str,
}

impl Function {
    /// Each name, with its `?`, and its type.
    pub fn parameters(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.parameters.split(", ").filter_map(|parameter| parameter.split_once(": "))
    }
}

fn methods(lists: Methods) -> Vec<Function> {
    let all = lists.iter().flat_map(|list| list.iter());
    all.map(|it| Function { name: it.name, parameters: it.parameters, returns: it.returns, doc: it.doc }).collect()
}

fn callbacks() -> Vec<Function> {
    let all = crate::script::CALLBACKS.iter();
    all.map(|it| Function { name: it.name, parameters: it.parameters, returns: "", doc: it.doc }).collect()
}

/// What a method is called on.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Entity,
    Level,
    Tester,
    Vector,
}

pub fn functions(owner: Owner) -> Vec<Function> {
    match owner {
        Owner::Entity => methods(api::ENTITY),
        Owner::Level => methods(api::LEVEL),
        Owner::Tester => library::TESTER.to_vec(),
        Owner::Vector => library::VECTOR.to_vec(),
    }
}

pub fn function(owner: Owner, name: &str) -> Option<Function> {
    functions(owner).into_iter().find(|function| function.name == name)
}

pub fn callback(name: &str) -> Option<Function> {
    callbacks().into_iter().find(|function| function.name == name)
}

/// The keys that a parameter of that LuaLS type takes.
pub fn schema_of_class(class: &str) -> Option<&'static Schema> {
    Group::all().into_iter().find_map(|group| match group {
        Group::Keys(schema) if !group.is_entity_or_level() && group.class() == class => Some(schema),
        _ => None,
    })
}

/// The variant that a global of that name makes.
pub fn variant(name: &str) -> Option<&'static Variant> {
    let choices =
        Group::all().into_iter().filter_map(|it| if let Group::Variants(choice) = it { Some(choice) } else { None });
    choices.flat_map(|choice| choice.variants).find(|variant| variant.name == name && !variant.parts.is_empty())
}

/// A group of keys or a set of variants.
#[derive(Clone, Copy)]
enum Group {
    Keys(&'static Schema),
    Variants(&'static Choice),
}

impl Group {
    fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::List(inner) | Kind::Optional(inner) | Kind::Map(inner) => Self::of(*inner),
            Kind::Record(schema) => Some(Self::Keys(schema())),
            Kind::Choice(choice) => Some(Self::Variants(choice())),
            _ => None,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Keys(schema) => schema.noun,
            Self::Variants(choice) => choice.noun,
        }
    }

    /// Every group that a level or a call can hold, each after the first that names it.
    fn all() -> Vec<Self> {
        fn visit(group: Group, found: &mut Vec<Group>) {
            if found.iter().all(|known| known.noun() != group.noun()) {
                found.push(group);
                let keys: Vec<&Property> = match group {
                    Group::Keys(schema) => schema.properties.iter().collect(),
                    Group::Variants(choice) => choice.variants.iter().flat_map(|variant| variant.parts).collect(),
                };
                for inner in keys.into_iter().filter_map(|key| Group::of(key.kind)) {
                    visit(inner, found);
                }
            }
        }
        let mut found = Vec::new();
        let roots = [
            Settings::schema(),
            &TEXT_OPTIONS,
            &MENU_OPTIONS,
            &api::QUERY_OPTIONS,
            crate::level::params::ParamOptions::schema(),
            &api::WALK_OPTIONS,
            &api::SIGHT_OPTIONS,
            crate::level::PlayOptions::schema(),
            crate::level::SoundOptions::schema(),
        ];
        for root in roots {
            visit(Self::Keys(root), &mut found);
        }
        found
    }

    /// Its name as a type: "a path's key" is `PathKey`.
    fn class(self) -> String {
        if self.noun() == TEXT_OPTIONS.noun {
            return "TextOptions".into();
        }
        let plain = self.noun().replace("'s", "").replace('`', "");
        let words = plain.split(' ').filter(|word| !["a", "an", "the"].contains(word));
        words.map(|word| word[..1].to_uppercase() + &word[1..]).collect()
    }

    fn is_entity_or_level(self) -> bool {
        [EntityDef::schema().noun, Settings::schema().noun].contains(&self.noun())
    }
}

fn lua_type(kind: Kind) -> String {
    match kind {
        Kind::Bool => "boolean".into(),
        Kind::Number(_) => "number".into(),
        Kind::Whole(_) => "integer".into(),
        Kind::Triple(_) | Kind::Direction => "Vector".into(),
        Kind::Color => "Vector|string".into(),
        Kind::Text | Kind::File(_) => "string".into(),
        Kind::Entity => "Entity".into(),
        Kind::List(item) => format!("{}[]", lua_type(*item)),
        Kind::Optional(inner) => format!("{}|nil", lua_type(*inner)),
        Kind::Several(item) => format!("{0}|{0}[]|nil", lua_type(*item)),
        Kind::OfProperty => "any".into(),
        Kind::Map(item) => format!("table<string, {}>", lua_type(*item)),
        Kind::Record(schema) => Group::Keys(schema()).class(),
        Kind::Choice(choice) => {
            let (bare, built): (Vec<_>, Vec<_>) = choice().variants.iter().partition(|it| it.parts.is_empty());
            let class = Group::Variants(choice()).class();
            let names = bare.iter().map(|variant| format!("\"{}\"", snake_case(variant.name)));
            names.chain(built.first().map(|_| class)).collect::<Vec<_>>().join("|")
        }
        Kind::Any => "any".into(),
    }
}

/// A property's meaning, with its unit.
fn meaning(property: &Property) -> String {
    let unit = if property.unit.is_empty() { String::new() } else { format!(" ({})", property.unit) };
    format!("{}{unit}", property.doc).trim().into()
}
