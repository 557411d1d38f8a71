//! From checked values to Rust types, through serde, and back.

use super::value::{Key, Parts, Text, Value, as_typed};
use super::{Depth, Kind, Typed, set_through_whole};
use crate::diagnostic::Problem;
use crate::geometry::Vec3;
use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

/// A file's path, already joined to the folder of the file that named it.
pub type FilePath = String;

#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(transparent)]
pub struct EntityName(pub Text);

/// The scripts of an entity or of the level, in the order in which they are called.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptList(Vec<FilePath>);

impl ScriptList {
    /// The world notes which have started in the bits of one word.
    pub const MOST: usize = 64;
}

impl std::ops::Deref for ScriptList {
    type Target = [FilePath];

    fn deref(&self) -> &[FilePath] {
        &self.0
    }
}

/// A designer's own keys and values, sorted by key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params(pub Parts);

pub fn deserialize<T: DeserializeOwned>(value: &Value) -> Result<T, Problem> {
    T::deserialize(Reader::Whole(value)).map_err(|error| Problem::new(error.to_string(), "see the level reference"))
}

#[derive(Clone, Copy)]
enum Reader<'a> {
    Whole(&'a Value),
    /// What follows a variant's name.
    Parts(&'a Value),
}

impl<'de> IntoDeserializer<'de> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Parts(value) if value.parts().is_empty() => visitor.visit_unit(),
            Self::Parts(value) | Self::Whole(value @ (Value::Record(_) | Value::Map(_))) => visitor
                .visit_map(MapDeserializer::new(value.parts().iter().map(|(key, part)| (&**key, Self::Whole(part))))),
            Self::Whole(value @ Value::Variant(name, _)) => {
                let entry = std::iter::once((&**name, Self::Parts(value)));
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entry)))
            }
            Self::Whole(Value::None) => visitor.visit_none(),
            Self::Whole(Value::Bool(flag)) => visitor.visit_bool(*flag),
            Self::Whole(Value::Number(number)) if number.fract() == 0.0 => visitor.visit_i64(*number as i64),
            Self::Whole(Value::Number(number)) => visitor.visit_f64(*number),
            Self::Whole(Value::Text(text) | Value::Entity(text)) => visitor.visit_str(text),
            Self::Whole(Value::File(path)) => visitor.visit_str(path),
            Self::Whole(Value::Triple(triple)) => {
                visitor.visit_seq(SeqDeserializer::new(triple.to_array().into_iter()))
            }
            Self::Whole(Value::List(items)) => visitor.visit_seq(SeqDeserializer::new(items.iter().map(Self::Whole))),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if matches!(self, Self::Whole(Value::None)) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

macro_rules! typed_through_serde {
    ($($type:ty, $is_reference:literal => $to_value:expr $(; $plain:pat => $typed:expr)?,)+) => {$(
        impl Typed for $type {
            fn to_value(&self) -> Value {
                $to_value(self)
            }

            fn from_value(value: &Value) -> Result<Self, Problem> {
                $(if let $plain = value {
                    return Ok($typed);
                })?
                deserialize(value)
            }

            fn visit_references(&self, path: &mut Vec<Key>, visit: &mut dyn FnMut(&[Key], &Value)) {
                if $is_reference {
                    visit(path, &self.to_value());
                }
            }
        }
    )+};
}

// Each with whether it names a file. What scripts write in every tick need not go through serde. A sum turns -0 into 0.
typed_through_serde! {
    bool, false => |flag: &bool| Value::Bool(*flag); Value::Bool(flag) => *flag,
    f32, false => |number: &f32| Value::Number(as_typed(*number)); Value::Number(number) => (number + 0.0) as f32,
    f64, false => |number: &f64| Value::Number(*number); Value::Number(number) => number + 0.0,
    i32, false => |number: &i32| Value::Number((*number).into()),
    u32, false => |number: &u32| Value::Number((*number).into()),
    Vec3, false => |triple: &Vec3| Value::Triple(*triple); Value::Triple(triple) => *triple,
    Text, false => |text: &Text| Value::Text(text.clone()),
    FilePath, true => |path: &FilePath| Value::File(path.clone()),
}

impl Typed for EntityName {
    fn to_value(&self) -> Value {
        Value::Entity(self.0.clone())
    }

    fn from_value(value: &Value) -> Result<Self, Problem> {
        deserialize(value).map(Self)
    }
}

impl Typed for ScriptList {
    fn to_value(&self) -> Value {
        match &self.0[..] {
            [] => Value::None,
            [only] => only.to_value(),
            _ => self.0.to_value(),
        }
    }

    fn from_value(value: &Value) -> Result<Self, Problem> {
        if let Value::File(path) = value { Ok(Self(vec![path.clone()])) } else { Vec::from_value(value).map(Self) }
    }
}

impl Typed for Params {
    fn to_value(&self) -> Value {
        Value::Map(self.0.clone())
    }

    fn from_value(value: &Value) -> Result<Self, Problem> {
        let given = value.parts().iter().filter(|(_, part)| *part != Value::None);
        let mut parts: Parts = given.cloned().collect();
        for (_, part) in parts.iter_mut().filter(|(_, part)| matches!(part, Value::Map(_))) {
            *part = Value::Map(Self::from_value(part)?.0);
        }
        parts.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Self(parts))
    }

    fn read_at(&self, path: &[&str], depth: Depth) -> Option<Value> {
        let Some((key, rest)) = path.split_first() else {
            return Some(if depth == Depth::Whole { self.to_value() } else { Value::Map(Vec::new()) });
        };
        match self.0.iter().find(|(own, _)| own == key) {
            Some((_, Value::Map(_))) if rest.is_empty() && depth == Depth::Outline => Some(Value::Map(Vec::new())),
            Some((_, part)) => part.at(rest),
            None => rest.is_empty().then_some(Value::None),
        }
    }

    fn kind_within(&self, own: &'static Kind, path: &[&str]) -> Option<&'static Kind> {
        [own, &Kind::Any].get(path.len()).copied()
    }

    fn set_at(&mut self, path: &[&str], value: &Value) -> Result<(), Problem> {
        match self.0.iter_mut().find(|(own, _)| path == [&**own]) {
            Some((_, part)) if !matches!(value, Value::None | Value::Map(_)) => part.clone_from(value),
            _ => set_through_whole(self, path, value)?,
        }
        Ok(())
    }
}

impl<T: Typed> Typed for Option<T> {
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::None, T::to_value)
    }

    fn from_value(value: &Value) -> Result<Self, Problem> {
        if *value == Value::None { Ok(None) } else { T::from_value(value).map(Some) }
    }

    fn read_at(&self, path: &[&str], depth: Depth) -> Option<Value> {
        self.as_ref().map_or(path.is_empty().then_some(Value::None), |inner| inner.read_at(path, depth))
    }

    #[inline]
    fn kind_within(&self, own: &'static Kind, path: &[&str]) -> Option<&'static Kind> {
        if path.is_empty() { Some(own) } else { self.as_ref()?.kind_within(own, path) }
    }

    fn set_at(&mut self, path: &[&str], value: &Value) -> Result<(), Problem> {
        match self {
            Some(inner) if !path.is_empty() => inner.set_at(path, value),
            _ => set_through_whole(self, path, value),
        }
    }

    fn visit_references(&self, path: &mut Vec<Key>, visit: &mut dyn FnMut(&[Key], &Value)) {
        if let Some(inner) = self {
            inner.visit_references(path, visit);
        }
    }
}

/// For large records that few entities have.
impl<T: Typed> Typed for Box<T> {
    fn to_value(&self) -> Value {
        T::to_value(self)
    }

    fn from_value(value: &Value) -> Result<Self, Problem> {
        T::from_value(value).map(Box::new)
    }

    fn read_at(&self, path: &[&str], depth: Depth) -> Option<Value> {
        T::read_at(self, path, depth)
    }

    fn kind_within(&self, own: &'static Kind, path: &[&str]) -> Option<&'static Kind> {
        T::kind_within(self, own, path)
    }

    fn set_at(&mut self, path: &[&str], value: &Value) -> Result<(), Problem> {
        T::set_at(self, path, value)
    }
}

impl<T: Typed> Typed for Vec<T> {
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }

    fn from_value(value: &Value) -> Result<Self, Problem> {
        let Value::List(items) = value else { return Ok(Vec::new()) };
        items.iter().map(T::from_value).collect()
    }
}

/// For keys that the loader takes out before the rest is typed.
impl Typed for () {
    fn to_value(&self) -> Value {
        Value::None
    }

    fn from_value(_: &Value) -> Result<Self, Problem> {
        Ok(())
    }
}
