//! What is selected, kept through edits, saves and rewinds.

use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::load::placement::owners;
use crate::level::write_back::{Edit, Place};
use crate::level::{Level, Value};
use crate::project::Preview;
use crate::world::World;
use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

/// The keys that say which one this is and where, and so are never its prefab's.
const OWN_KEYS: [&str; 7] = ["name", "parent", "on", "cuts", "position", "rotation", "velocity"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Level,
    /// An index into the level's entities.
    Placed(usize),
    Spawned(EntityId),
}

/// An edit that waits for an entity to be clicked.
pub enum Pending {
    Tune(Vec<Change>),
    /// A new entity, and the edits that come `first`.
    Add {
        what: String,
        first: Vec<Edit>,
        keys: Value,
    },
    /// What the selected switch is to wait for.
    Condition,
}

#[derive(Default)]
pub struct Selection {
    /// The last is the one that the inspector shows.
    items: Vec<(Subject, EntityId)>,
    /// The level that the indices are into.
    level: Weak<Level>,
    /// Edits go into the prefab, and so reach all that use it.
    pub edits_prefab: bool,
    /// The property of the point or key that is selected within it, as in `path.keys.2.position`.
    pub point: Option<String>,
    /// With the question that it puts.
    pub pending: Option<(String, Pending)>,
    pub preview: Preview,
    /// Goes up whenever the designer selects something else.
    pub version: u64,
    /// What is not drawn while the editor is open, and what cannot be picked or changed.
    pub hidden: BTreeSet<EntityId>,
    pub locked: BTreeSet<EntityId>,
    /// The level file that those are of.
    path: String,
}

impl Subject {
    pub fn of(world: &World, id: EntityId) -> Self {
        match world.placed_index(id) {
            _ if id == EntityId::LEVEL => Self::Level,
            Some(index) => Self::Placed(
                world.level.entities[index].owner.filter(|_| world.level.entities[index].is_copy()).unwrap_or(index),
            ),
            None => Self::Spawned(id),
        }
    }

    pub fn id(self, world: &World) -> EntityId {
        match self {
            Self::Level => EntityId::LEVEL,
            Self::Placed(index) => world.placed()[index],
            Self::Spawned(id) => id,
        }
    }

    /// The text of the prefab that it comes from, if any.
    pub fn prefab(self, world: &World) -> Option<(Arc<str>, Place)> {
        let level = &world.level;
        let entity = match self {
            Self::Level => return None,
            Self::Placed(index) => &level.entities[index],
            Self::Spawned(id) => world.placement(id)?,
        };
        if !entity.is_shared {
            return entity.written().prefab.clone().map(|name| (name.clone(), Place::Prefab(name, 0)));
        }
        let text = &entity.origins[0];
        let (name, members) = level.prefabs.iter().find(|(_, members)| {
            members[0].origins[0].source.path == text.source.path
                && members[0].origins[0].range.contains(&text.range.start)
        })?;
        Some((name.clone(), Place::Prefab(name.clone(), members.iter().position(|it| it.is_written_at(text))?)))
    }
}

impl Selection {
    /// Call before any use in a frame, and after any edit.
    pub fn refresh(&mut self, world: &World) {
        if self.path != world.level.path() {
            *self = Self { path: world.level.path().into(), version: self.version + 1, ..Self::default() };
        }
        let is_same_level = self.level.as_ptr() == Arc::as_ptr(&world.level);
        self.level = Arc::downgrade(&world.level);
        if !is_same_level {
            self.pending = None;
        }
        let count = self.items.len();
        self.items.retain_mut(|(subject, id)| match subject {
            Subject::Level => true,
            Subject::Spawned(_) => world.get(*id).is_some(),
            // What an edit added has another id after a rewind, and the same place in the level.
            Subject::Placed(index) if is_same_level => {
                *id = world.placed()[*index];
                true
            }
            Subject::Placed(index) => {
                let found = world.placed_index(*id).or_else(|| world.placed().iter().position(|it| it == id));
                found.inspect(|found| *index = *found).is_some()
            }
        });
        if self.items.len() != count {
            self.reset();
        }
    }

    fn reset(&mut self) {
        (self.edits_prefab, self.point, self.pending, self.version) = (false, None, None, self.version + 1);
        if self.preview.recording().is_none() {
            self.preview.switch = None;
        }
    }

    pub fn set(&mut self, world: &World, subjects: impl IntoIterator<Item = Subject>) {
        let items: Vec<_> = subjects.into_iter().map(|subject| (subject, subject.id(world))).collect();
        self.level = Arc::downgrade(&world.level);
        if items != self.items {
            self.items = items;
            self.reset();
        }
    }

    pub fn toggle(&mut self, world: &World, subject: Subject) {
        let others = self.all().filter(|it| *it != subject && *it != Subject::Level);
        let all: Vec<_> = others.chain(Some(subject).filter(|it| !self.has(*it))).collect();
        self.set(world, all);
    }

    pub fn all(&self) -> impl Iterator<Item = Subject> {
        self.items.iter().map(|(subject, _)| *subject)
    }

    pub fn has(&self, subject: Subject) -> bool {
        self.all().any(|it| it == subject)
    }

    pub fn last(&self) -> Option<Subject> {
        self.all().last()
    }

    /// What is selected, or else the player, or else the level.
    pub fn subject(&self, world: &World) -> Subject {
        self.last().or(world.player().map(|id| Subject::of(world, id))).unwrap_or(Subject::Level)
    }

    pub fn placed(&self) -> Vec<usize> {
        self.all().filter_map(|it| if let Subject::Placed(index) = it { Some(index) } else { None }).collect()
    }

    /// Without those that go wherever another of them goes.
    pub fn outermost(&self, level: &Level) -> Vec<usize> {
        let (list, mut placed) = (&level.entities, self.placed());
        let chosen: BTreeSet<usize> = placed.iter().copied().collect();
        placed.retain(|index| {
            let above = std::iter::successors(Some(*index), |at| list[*at].parent).flat_map(|at| owners(list, at));
            !above.skip(1).any(|at| chosen.contains(&at))
        });
        placed
    }

    /// The text in which an edit of one of a subject's keys belongs. `None` where no text has it.
    pub fn place(&self, world: &World, subject: Subject, key: &str) -> Option<Place> {
        let wants_prefab = self.edits_prefab || matches!(subject, Subject::Spawned(_));
        let prefab = wants_prefab.then(|| subject.prefab(world)).flatten().map(|(_, place)| place);
        let prefab = prefab.filter(|place| !(matches!(place, Place::Prefab(_, 0)) && OWN_KEYS.contains(&key)));
        match subject {
            Subject::Level => Some(Place::Level),
            Subject::Placed(index) => prefab.or(Some(Place::Entity(index))),
            Subject::Spawned(_) => prefab,
        }
    }
}
