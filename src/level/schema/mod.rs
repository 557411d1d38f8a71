//! How properties are described. The checker, Lua, the inspector, reload and the reference all read this.

pub mod bindings;
pub mod controls;
pub mod defs;
pub mod keys;
pub mod names;
pub mod params;
pub mod rules;
pub mod sets;
pub mod spell;
pub mod typing;
pub mod value;

use crate::diagnostic::{Problem, suggest};
use crate::geometry::Vec3;
pub use crate::level::FileType;
use value::{Key, Value};

#[derive(Clone, Copy)]
pub enum Kind {
    Bool,
    Number(Limits),
    Whole(Limits),
    Triple(Limits),
    /// A triple that must not be zero.
    Direction,
    Color,
    Text,
    File(FileType),
    Entity,
    List(&'static Kind),
    Optional(&'static Kind),
    /// None, one, or a list of different ones.
    Several(&'static Kind),
    Record(fn() -> &'static Schema),
    Choice(fn() -> &'static Choice),
    /// Keys of the designer's choosing.
    Map(&'static Kind),
    /// In a map: the kind of the property whose path is the key.
    OfProperty,
    /// Any plain data.
    Any,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub least: f64,
    pub most: f64,
}

pub const fn between(least: f64, most: f64) -> Limits {
    Limits { least, most }
}

/// Past a million, 32-bit positions are coarser than a hand's width.
const LARGEST: f64 = 1e6;
pub const SIGNED: Limits = between(-LARGEST, LARGEST);
/// Anything thinner than a millimetre is lost in the contact tolerances.
pub const SIZE: Limits = between(0.001, LARGEST);
pub const NUMBER: Kind = Kind::Number(SIGNED);
pub const POSITIVE: Kind = Kind::Number(SIZE);
pub const AMOUNT: Kind = Kind::Number(between(0.0, LARGEST));
pub const FRACTION: Kind = Kind::Number(between(0.0, 1.0));
pub const TRIPLE: Kind = Kind::Triple(SIGNED);
pub const TEXTS: Kind = Kind::List(&Kind::Text);

pub struct Property {
    pub name: &'static str,
    pub kind: Kind,
    pub unit: &'static str,
    pub doc: &'static str,
}

pub struct Schema {
    /// With its article: "a field".
    pub noun: &'static str,
    pub properties: &'static [Property],
    pub required: &'static [&'static str],
    pub defaults: fn() -> Value,
}

pub struct Choice {
    pub noun: &'static str,
    pub variants: &'static [Variant],
}

pub struct Variant {
    pub name: &'static str,
    pub doc: &'static str,
    pub parts: &'static [Property],
    /// The parts that may be left out.
    pub optional: &'static [&'static str],
    /// Whether its one part is written with no key, as in `Direction(0, -1, 0)`.
    pub is_positional: bool,
    /// Valid RON for it, which is only ever shown or inserted.
    pub example: &'static str,
}

impl Variant {
    pub fn requires(&self, part: &str) -> bool {
        !self.optional.contains(&part)
    }
}

pub fn find_property(properties: &'static [Property], owner: &str, key: &str) -> Result<&'static Property, Problem> {
    properties.iter().find(|property| property.name == key).ok_or_else(|| {
        let hint = match key {
            "size" | "radius" if properties.iter().any(|known| known.name == "model") => {
                "sizes are in the shape, as in `shape: Box(size: (2, 2, 2))`; a mesh and a `model` each take a `scale`"
                    .into()
            }
            _ => suggest(key, properties.iter().map(|known| known.name)),
        };
        Problem::new(format!("{owner} has no key `{key}`"), hint)
    })
}

impl Kind {
    pub fn required(self) -> Kind {
        if let Kind::Optional(inner) | Kind::Several(inner) = self { *inner } else { self }
    }

    /// For the kind of a map's items: that of the one under `key`.
    pub fn under(self, key: &str) -> Result<Kind, Problem> {
        if matches!(self, Kind::OfProperty) { sets::Target::of(key).map(|target| target.kind) } else { Ok(self) }
    }

    /// Whether a flag, a number or a triple is fine as it is. If not, the checker may yet take it, or says why not.
    #[inline]
    pub fn plainly_takes(self, value: &Value) -> bool {
        let is_within = |number: f64, Limits { least, most }| (least..=most).contains(&number);
        let are_within = |triple: &Vec3, limits| triple.to_array().iter().all(|it| is_within((*it).into(), limits));
        match (self.required(), value) {
            (Kind::Bool | Kind::Any, Value::Bool(_)) => true,
            (Kind::Number(limits), Value::Number(number)) => is_within(*number, limits),
            (Kind::Whole(limits), Value::Number(number)) => is_within(*number, limits) && number.fract() == 0.0,
            (Kind::Any, Value::Number(number)) => number.is_finite(),
            (Kind::Triple(limits), Value::Triple(triple)) => are_within(triple, limits),
            (Kind::Any, Value::Triple(triple)) => are_within(triple, SIGNED),
            (Kind::Color, Value::Triple(triple)) => are_within(triple, between(0.0, 1.0)),
            _ => false,
        }
    }

    /// For the kind of a property that a running level has.
    pub fn can_name_a_file(self) -> bool {
        let any = |properties: &[Property]| properties.iter().any(|property| property.kind.can_name_a_file());
        match self {
            Kind::File(_) | Kind::OfProperty => true,
            Kind::List(inner) | Kind::Optional(inner) | Kind::Several(inner) | Kind::Map(inner) => {
                inner.can_name_a_file()
            }
            Kind::Record(schema) => any(schema().properties),
            Kind::Choice(choice) => choice().variants.iter().any(|variant| any(variant.parts)),
            _ => false,
        }
    }

    /// The kind of one part of `current`, which is a value of this kind called `name`.
    pub fn part(self, name: &str, current: &Value, step: &str) -> Result<Kind, Problem> {
        let no_part = |hint: String| Problem::new(format!("`{name}` has no part `{step}`"), hint);
        match (self.required(), current) {
            (_, Value::None) => Err(no_part(format!("there is no `{name}` here yet: set it as a whole first"))),
            (Kind::Record(schema), _) => Ok(find_property(schema().properties, schema().noun, step)?.kind),
            (Kind::Choice(choice), Value::Variant(chosen, _)) => {
                let parts =
                    choice().variants.iter().find(|variant| variant.name == chosen).map_or(&[][..], |v| v.parts);
                Ok(find_property(parts, &format!("`{chosen}`"), step)?.kind)
            }
            (kind, Value::Triple(_)) => match (kind, value::axis(step)) {
                (_, None) => Err(no_part("a triple has `x`, `y` and `z`".into())),
                (Kind::Triple(limits), _) => Ok(Kind::Number(limits)),
                (Kind::Color, _) => Ok(FRACTION),
                _ => Ok(NUMBER),
            },
            (kind, Value::List(items)) => match (kind, current.part(step)) {
                (_, None) => Err(no_part(format!("its items count from 1 to {}", items.len()))),
                (Kind::List(item), _) => Ok(*item),
                _ => Ok(kind),
            },
            (Kind::Map(item), _) => item.under(step),
            (Kind::Any, Value::Map(_)) => Ok(Kind::Any),
            _ => Err(no_part("it is a single value".into())),
        }
    }

    /// Finds a required key that is absent. Prefabs can supply keys, so this waits until they are merged.
    pub fn require_keys(self, value: &Value) -> Result<(), Problem> {
        let under = |step: &dyn std::fmt::Display, problem: Problem| {
            let path = if problem.path.is_empty() { step.to_string() } else { format!("{step}.{}", problem.path) };
            problem.about(path)
        };
        match (self.required(), value) {
            (Kind::Record(schema), Value::Record(parts)) => {
                let Schema { noun, properties, required, defaults } = schema();
                if let Some(key) = required.iter().find(|key| value.part(key).is_none()) {
                    let example = defaults().at(&[key]).unwrap_or_default().to_ron("");
                    return Err(Problem::new(
                        format!("{noun} needs `{key}`"),
                        format!("add it, as in `{key}: {example}`"),
                    ));
                }
                let mut nested = parts.iter().filter(|(_, part)| matches!(part, Value::Record(_) | Value::List(_)));
                nested.try_for_each(|(key, part)| {
                    find_property(properties, noun, key)?.kind.require_keys(part).map_err(|problem| under(key, problem))
                })
            }
            (Kind::List(kind), Value::List(items)) => (1..)
                .zip(items)
                .try_for_each(|(place, item)| kind.require_keys(item).map_err(|problem| under(&place, problem))),
            _ => Ok(()),
        }
    }
}

/// A Rust type that a property can have.
pub trait Typed: Sized {
    fn to_value(&self) -> Value;
    fn from_value(value: &Value) -> Result<Self, Problem>;

    /// One part, or with no path all of it. Types with many parts do this, and what follows, without copying the rest.
    fn read_at(&self, path: &[&str], _: Depth) -> Option<Value> {
        if path.is_empty() { Some(self.to_value()) } else { self.to_value().at(path) }
    }

    /// The kind of a part, given its `own`. `None` where that takes a closer look, or there is no such part.
    #[inline]
    fn kind_within(&self, own: &'static Kind, path: &[&str]) -> Option<&'static Kind> {
        path.is_empty().then_some(own)
    }

    /// Sets a part to a value that has been checked against its kind. If that fails, nothing has changed.
    fn set_at(&mut self, path: &[&str], value: &Value) -> Result<(), Problem> {
        set_through_whole(self, path, value)
    }

    /// Visits each file and entity that it names, with the steps that lead there.
    fn visit_references(&self, path: &mut Vec<Key>, visit: &mut dyn FnMut(&[Key], &Value)) {
        self.to_value().visit_references(path, visit);
    }
}

/// How much of a record or a map is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Whole,
    /// Only that it is one.
    Outline,
}

pub fn set_through_whole<T: Typed>(target: &mut T, path: &[&str], value: &Value) -> Result<(), Problem> {
    if path.is_empty() {
        return T::from_value(value).map(|new| *target = new);
    }
    let mut whole = target.to_value();
    let nowhere = || Problem::new(format!("`{}` cannot be set", path.join(".")), "set what holds it instead");
    whole.put(path, value.clone()).ok_or_else(nowhere)?;
    T::from_value(&whole).map(|new| *target = new)
}

/// A struct whose fields are properties, addressed by path.
pub trait Record: Typed {
    const KEYS: &'static [&'static str];

    fn schema() -> &'static Schema;
    /// The set of that one key, which is empty if there is no such key.
    fn key(name: &str) -> keys::Keys;
    fn kind_of_key(key: &str) -> Result<Kind, Problem>;
    fn get(&self, key: &str) -> Option<Value>;
    fn set(&mut self, key: &str, value: &Value) -> Result<(), Problem>;

    fn at(&self, path: &[&str]) -> Option<Value> {
        self.read_at(path, Depth::Whole)
    }

    fn kind_at(&self, path: &[&str]) -> Result<Kind, Problem> {
        let Some(key) = path.first() else { return Ok(Kind::Record(Self::schema)) };
        let mut kind = Self::kind_of_key(key)?;
        for depth in 1..path.len() {
            kind = kind.part(
                path[depth - 1],
                &self.read_at(&path[..depth], Depth::Outline).unwrap_or_default(),
                path[depth],
            )?;
        }
        Ok(kind)
    }

    fn put(&mut self, path: &[&str], value: Value) -> Result<(), Problem> {
        self.kind_at(path)?;
        self.set_at(path, &value)
    }
}

/// Declares a struct, its defaults and its schema at once. Each field is `name: Type = default, kind, unit;`.
macro_rules! record {
    ($(#[$meta:meta])* $name:ident, $noun:literal, requires $required:tt {
        $($(#[doc = $doc:literal])+ $key:ident: $type:ty = $default:expr, $kind:expr, $unit:literal;)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[doc = $doc])+ pub $key: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)+ }
            }
        }

        impl Typed for $name {
            fn to_value(&self) -> Value {
                Value::Record(vec![$((stringify!($key).into(), self.$key.to_value()),)+])
            }

            fn from_value(value: &Value) -> Result<Self, Problem> {
                let mut record = Self::default();
                value.parts().iter().try_for_each(|(key, part)| record.set(key, part))?;
                Ok(record)
            }

            fn read_at(&self, path: &[&str], depth: $crate::level::schema::Depth) -> Option<Value> {
                match path {
                    [] if depth == $crate::level::schema::Depth::Outline => Some(Value::Record(Vec::new())),
                    [] => Some(self.to_value()),
                    $([stringify!($key), rest @ ..] => self.$key.read_at(rest, depth),)+
                    _ => None,
                }
            }

            fn kind_within(&self, own: &'static Kind, path: &[&str]) -> Option<&'static Kind> {
                match path {
                    [] => Some(own),
                    $([stringify!($key), rest @ ..] => self.$key.kind_within(const { &$kind }, rest),)+
                    _ => None,
                }
            }

            fn set_at(&mut self, path: &[&str], value: &Value) -> Result<(), Problem> {
                match path {
                    $([stringify!($key), rest @ ..] => self.$key.set_at(rest, value),)+
                    _ => $crate::level::schema::set_through_whole(self, path, value),
                }
            }

            fn visit_references(
                &self,
                path: &mut Vec<$crate::level::value::Key>,
                visit: &mut dyn FnMut(&[$crate::level::value::Key], &Value),
            ) {
                $(
                    path.push(stringify!($key).into());
                    self.$key.visit_references(path, visit);
                    path.pop();
                )+
            }
        }

        impl Record for $name {
            const KEYS: &'static [&'static str] = &[$(stringify!($key),)+];

            #[inline]
            fn key(name: &str) -> $crate::level::Keys {
                match name {
                    $(stringify!($key) => const { $crate::level::Keys::among(Self::KEYS, &[stringify!($key)]) },)+
                    _ => $crate::level::Keys::NONE,
                }
            }

            fn schema() -> &'static Schema {
                static SCHEMA: Schema = Schema {
                    noun: $noun,
                    properties: &[$(Property { name: stringify!($key), kind: $kind, unit: $unit, doc: concat!($($doc),+) },)+],
                    required: &$required,
                    defaults: || $name::default().to_value(),
                };
                &SCHEMA
            }

            fn kind_of_key(key: &str) -> Result<Kind, Problem> {
                match key {
                    $(stringify!($key) => Ok(const { $kind }),)+
                    _ => $crate::level::schema::find_property(Self::schema().properties, $noun, key).map(|it| it.kind),
                }
            }

            fn get(&self, key: &str) -> Option<Value> {
                match key {
                    $(stringify!($key) => Some(self.$key.to_value()),)+
                    _ => None,
                }
            }

            fn set(&mut self, key: &str, value: &Value) -> Result<(), Problem> {
                match key {
                    $(stringify!($key) => self.$key = Typed::from_value(value)?,)+
                    _ => drop(find_property(Self::schema().properties, $noun, key)?),
                }
                Ok(())
            }
        }
    };
}

/// Describes an enum that serde can type. Each variant is `Name "example" { part: kind, unit; }`, then
/// `optional [part]` if some may be left out, or `positional [part]` if its one part is written with no key.
macro_rules! describe_choice {
    ($name:ident, $noun:literal {
        $(
            $(#[doc = $doc:literal])+ $variant:ident $example:literal { $($part:ident: $kind:expr, $unit:literal;)* }
            $(optional [$($optional:ident),+])? $(positional [$positional:ident])?
        )+
    }) => {
        impl $name {
            pub fn choice() -> &'static Choice {
                static CHOICE: Choice = Choice {
                    noun: $noun,
                    variants: &[$(Variant {
                        name: stringify!($variant),
                        doc: concat!($($doc),+),
                        example: $example,
                        optional: &[$($(stringify!($optional)),+)?],
                        is_positional: !concat!($(stringify!($positional))?).is_empty(),
                        parts: &[$(Property { name: stringify!($part), kind: $kind, unit: $unit, doc: "" },)*],
                    },)+],
                };
                &CHOICE
            }
        }

        impl Typed for $name {
            fn to_value(&self) -> Value {
                match self {
                    $(Self::$variant { $($part,)* } => {
                        Value::Variant(stringify!($variant).into(), vec![$((stringify!($part).into(), $part.to_value()),)*])
                    })+
                }
            }

            fn from_value(value: &Value) -> Result<Self, Problem> {
                $crate::level::schema::typing::deserialize(value)
            }
        }
    };
}

/// Declares an enum of bare variants and describes it.
macro_rules! choice {
    ($name:ident, $noun:literal { $($(#[doc = $doc:literal])+ $variant:ident,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
        pub enum $name {
            $($(#[doc = $doc])+ $variant,)+
        }

        describe_choice!($name, $noun { $($(#[doc = $doc])+ $variant "" {})+ });
    };
}

pub(crate) use {choice, describe_choice, record};
