//! What the schema expects at a place in a level, or in a table that Lua passes.

use crate::level::schema::{Property, Schema, Variant};
use crate::level::syntax::{Form, Node};
use crate::level::{EntityDef, Kind, Record};

/// What a piece of text is the name of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Named {
    Prefab,
    /// With the names of its owners before it, as in `post/lamp`.
    Entity,
    /// An entity by its own name alone, as `child` takes it.
    Child,
    Tag,
    Action,
    Button,
    /// A function of a script.
    Method,
    Clip,
    /// What a character can be doing, as a key of `clips`.
    Gait,
    File,
    /// A key of `params`.
    Param,
    /// The steps to a property, as in `field.strength`.
    Path,
    /// As `wait` and `emit` take it, with no `on_`.
    Event,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub kind: Kind,
    /// The nearest key of the schema. The items of a list and the values of a map share their holder's.
    pub key: &'static str,
    /// The key above that one.
    pub holder: &'static str,
}

impl Slot {
    pub fn new(kind: Kind, key: &'static str, holder: &'static str) -> Self {
        Self { kind: kind.required(), key, holder }
    }

    pub fn of(self, property: &Property) -> Self {
        Self { kind: property.kind.required(), key: property.name, holder: self.key }
    }

    pub fn schema(self) -> Option<&'static Schema> {
        if let Kind::Record(schema) = self.kind { Some(schema()) } else { None }
    }

    pub fn is_entity(self) -> bool {
        self.schema().is_some_and(|schema| std::ptr::eq(schema, EntityDef::schema()))
    }

    pub fn variant(self, node: &Node) -> Option<&'static Variant> {
        let (Kind::Choice(choice), Form::Tuple(Some(word), _) | Form::Keyed(Some(word), _)) = (self.kind, &node.form)
        else {
            return None;
        };
        choice().variants.iter().find(|variant| variant.name == word)
    }

    /// The keys that may stand between this node's brackets.
    pub fn properties(self, node: &Node) -> &'static [Property] {
        let parts = || self.variant(node).filter(|it| !it.is_positional).map(|it| it.parts);
        self.schema().map(|schema| schema.properties).or_else(parts).unwrap_or_default()
    }

    /// What stands under a key, which is one of `properties` unless the designer chooses the keys.
    pub fn under(self, properties: &[Property], key: &str) -> Option<Self> {
        match self.kind {
            Kind::Map(item) => Some(Self { kind: item.under(key).ok()?.required(), ..self }),
            Kind::Any => Some(self),
            _ => properties.iter().find(|property| property.name == key).map(|property| self.of(property)),
        }
    }

    /// What stands between this node's brackets with no key.
    pub fn item(self, node: &Node) -> Option<Self> {
        match (self.kind, &node.form) {
            (Kind::Entity | Kind::Any, Form::Tuple(Some(word), _)) if word == "Entity" => {
                Some(Self { kind: Kind::Entity, ..self })
            }
            (Kind::List(item), _) => Some(Self { kind: item.required(), ..self }),
            (Kind::Any, _) | (Kind::File(_), Form::List(_)) => Some(self),
            _ => self.variant(node).filter(|it| it.is_positional).map(|variant| self.of(&variant.parts[0])),
        }
    }

    /// What text here is the name of. A `name` is not among these, since only an entity's is one.
    pub fn named(self) -> Option<Named> {
        Some(match (self.kind, self.holder, self.key) {
            (Kind::File(_), ..) => Named::File,
            (Kind::Entity, ..) => Named::Entity,
            (Kind::Text, "child", "name") => Named::Child,
            (Kind::Text, _, "clips" | "clip" | "animation" | "playing") => Named::Clip,
            (Kind::Text, _, "prefab") => Named::Prefab,
            (Kind::Text, _, "tag" | "tags" | "affects" | "by") => Named::Tag,
            (Kind::Text, _, "action" | "without") => Named::Action,
            (Kind::Text, _, "actions") => Named::Button,
            (Kind::Text, _, "method") => Named::Method,
            (Kind::Text, _, "path") => Named::Path,
            (Kind::Text, _, "event") => Named::Event,
            _ => return None,
        })
    }

    /// Whether its keys are property paths, as those of a switch's `sets` are.
    pub fn takes_paths(self) -> bool {
        matches!(self.kind, Kind::Map(Kind::OfProperty))
    }

    /// What the designer's own keys here give names to.
    pub fn keys_name(self) -> Option<Named> {
        match (self.kind, self.key) {
            (Kind::Map(_), "prefabs") => Some(Named::Prefab),
            (Kind::Map(_), "actions") => Some(Named::Action),
            (Kind::Map(_), "clips") => Some(Named::Gait),
            (Kind::Map(_), "params") => Some(Named::Param),
            _ => None,
        }
    }
}
