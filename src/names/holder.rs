//! What each step of a property path can lead to, by the schema alone.

use crate::id::EntityId;
use crate::level::schema::{NUMBER, Property};
use crate::level::{EntityDef, Kind, Record, Settings};
use crate::world::World;

const fn axis(name: &'static str) -> Property {
    Property { name, kind: NUMBER, unit: "", doc: "" }
}

static AXES: [Property; 3] = [axis("x"), axis("y"), axis("z")];
const ANY_ENTITY: EntityId = EntityId { serial: 1, slot: 1 };

/// What a path starts at, or has come to.
#[derive(Clone, Copy)]
pub enum Holder {
    Entity,
    Level,
    /// A property, by its name.
    Value(&'static str, Kind),
}

impl Holder {
    /// With its article, for a message.
    pub fn noun(self) -> String {
        match self {
            Self::Entity => "an entity".into(),
            Self::Level => "the level".into(),
            Self::Value(name, _) => format!("`{name}`"),
        }
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::Value(_, Kind::Triple(_) | Kind::Direction | Kind::Color))
    }

    /// Each step that may come next. It is empty for a single value, and where the designer chooses the keys.
    pub fn parts(self) -> Vec<(&'static str, &'static Property)> {
        let named = |property: &'static Property| (property.name, property);
        let of_handle = |id, keys: &'static [Property]| {
            let all = World::readings(id).map(|reading| &reading.property).chain(keys);
            all.filter(|it| World::property_names(id).any(|name| name == it.name)).map(named).collect()
        };
        match self {
            Self::Entity => of_handle(ANY_ENTITY, EntityDef::schema().properties),
            Self::Level => of_handle(EntityId::LEVEL, Settings::schema().properties),
            Self::Value(name, Kind::Record(schema)) => {
                let readings = World::readings(ANY_ENTITY).chain(World::readings(EntityId::LEVEL));
                let live = readings.filter_map(|reading| {
                    Some((reading.property.name.strip_prefix(name)?.strip_prefix('.')?, &reading.property))
                });
                schema().properties.iter().map(named).chain(live).collect()
            }
            Self::Value(_, Kind::Choice(choice)) => {
                let mut parts: Vec<_> = choice().variants.iter().flat_map(|it| it.parts).map(named).collect();
                parts.sort_by_key(|(name, _)| *name);
                parts.dedup_by_key(|(name, _)| *name);
                parts
            }
            _ if self.is_vector() => AXES.iter().map(named).collect(),
            Self::Value(..) => Vec::new(),
        }
    }

    pub fn step(self, step: &str) -> Option<Self> {
        let (name, kind) = match self {
            Self::Value(name, Kind::List(item) | Kind::Map(item)) => (name, *item),
            _ => self.parts().into_iter().find(|(name, _)| *name == step).map(|(name, part)| (name, part.kind))?,
        };
        Some(match kind.required() {
            Kind::Entity => Self::Entity,
            kind => Self::Value(name, kind),
        })
    }

    /// How many of the steps can be taken, and what the last of those leads to.
    pub fn follow<'a>(mut self, steps: impl IntoIterator<Item = &'a str>) -> (usize, Self) {
        let mut taken = 0;
        for step in steps {
            let Some(next) = self.step(step) else { break };
            (taken, self) = (taken + 1, next);
        }
        (taken, self)
    }
}
