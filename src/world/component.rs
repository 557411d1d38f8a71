//! What a component is, and how the world is put together from them.

use super::World;
use super::entities::Entity;
use crate::diagnostic::Problem;
use crate::geometry::{Geometry, Vec3};
use crate::gravity::Scripted;
use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::schema::{Depth, Property};
use crate::level::{EntityDef, Keys, Kind, Mode, Placement, Settings, Value};
use std::cell::RefCell;
use std::sync::Arc;

/// One feature's state and behaviour. A clone of it is its snapshot, so whatever grows with the level is kept in the
/// containers of `store`.
#[expect(unused_variables, reason = "a component takes up only the calls that it needs")]
pub trait Component: Clone + Default + Send + Sync {
    /// The keys that `check`, `prepare`, `sync` and `finish` read. Those run only when one of these keys has been
    /// written, and for every spawn, despawn, and change of mode, geometry or parent.
    const KEYS: Keys = Keys::NONE;
    /// What `read` and `read_level` give that no key does.
    const READINGS: &'static [Reading] = &[];
    const LEVEL_READINGS: &'static [Reading] = &[];

    /// Adds all of its state. Destructure with no `..`, so that a new field cannot be forgotten.
    fn digest(&self, hashes: &mut Hashes);

    /// About how much memory it does not share with `other`, an earlier copy.
    fn unshared_bytes(&self, other: &Self) -> usize;

    /// Refuses keys that the running world cannot take. Nothing has changed yet.
    fn check(world: &World, proposal: &Proposal) -> Result<(), Problem> {
        Ok(())
    }

    /// Runs before any component's `sync`, and may add to the change.
    fn prepare(world: &mut World, change: &mut Transition) {}

    /// Brings its state in step with an entity that has changed.
    fn sync(world: &mut World, change: &Transition) {}

    /// Runs after every component's `sync`.
    fn finish(world: &mut World, change: &Transition) {}

    /// As `sync`, for the level's own keys. `old` is `None` as a level begins.
    fn sync_level(world: &mut World, old: Option<&Settings>) {}

    /// Its part of what waits until a whole spawn or edit is in place.
    fn settle(world: &mut World, stage: Settle) {}

    /// Its part of each phase of a tick.
    fn step(world: &mut World, phase: Phase) {}

    /// Runs after `Wake`, to choose where its entities steer. As in `sense`, a scripted field can answer.
    fn plan(world: &RefCell<World>, scripted: Scripted) {}

    /// Runs between `plan` and `Pull`. Only while the world is not borrowed for writing can a scripted field answer.
    fn sense(world: &RefCell<World>, scripted: Scripted) {}

    /// Called once an entity is somewhere else. A body or a character that moves itself is only reported if `follows`.
    fn moved(world: &mut World, id: EntityId, how: Move) {}

    fn follows(def: &EntityDef) -> bool {
        false
    }

    /// A property that it keeps, in place of the entity's key. Components are asked from the last to the first.
    #[inline(always)]
    fn read(world: &World, query: &Query) -> Option<Answer> {
        None
    }

    #[inline(always)]
    fn read_level(world: &World, key: &str) -> Option<Answer> {
        None
    }

    /// Takes a write to such a property of an entity or the level. `None` leaves it to an earlier component.
    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        None
    }

    /// Stops one of its activities, whose task has been cancelled.
    fn stop(world: &mut World, id: EntityId, activity: &str) {}

    /// Takes over what goes on from one level to the next.
    fn carry_over(world: &mut World, old: &World) {}

    /// Adds the entities that it may yet show to a script, even if they have been despawned.
    fn mentions(&self, found: &mut Vec<EntityId>) {}
}

/// A property that the running game has and a file does not.
pub struct Reading {
    pub property: Property,
    pub is_writable: bool,
}

impl Reading {
    pub const fn new(name: &'static str, kind: Kind, unit: &'static str, doc: &'static str) -> Self {
        Self { property: Property { name, kind, unit, doc }, is_writable: false }
    }

    pub const fn writable(self) -> Self {
        Self { is_writable: true, ..self }
    }
}

pub struct Query<'a> {
    pub entity: &'a Entity,
    /// One key, or a key and one of its parts.
    pub path: &'a [&'a str],
    pub depth: Depth,
    pub scripted: Scripted<'a>,
}

/// A property's value. An entity comes as its id, which is cheaper than its name.
pub enum Answer {
    Value(Value),
    Entity(EntityId),
}

/// Keys that an entity is about to be given, or spawned with.
pub struct Proposal<'a> {
    /// `None` for a spawn.
    pub id: Option<EntityId>,
    pub def: &'a EntityDef,
    pub keys: Keys,
    /// Its parent or its ground, if that is a new one.
    pub parent: Option<EntityId>,
    /// All that a spawn makes.
    pub members: &'a [Placement],
}

/// The stages of a spawn or an edit as a whole, in order. `None` stands for every entity.
#[derive(Clone, Copy)]
pub enum Settle<'a> {
    BeforeEdit,
    /// An entity, or the level, has been given these values.
    Edited(EntityId, &'a [Change]),
    /// The names that these entities use can now be resolved.
    Linked(&'a [EntityId]),
    /// All of a new level's entities exist.
    Loaded,
    /// These have had no tick yet, so they start where their new text starts them.
    Restart(&'a [EntityId]),
    /// Gravity is known, so these can stand against it.
    Stand(Option<&'a [EntityId]>),
    /// These come to rest on what is under them.
    Rest(&'a [EntityId]),
    /// These go to what they follow.
    Follow(Option<&'a [EntityId]>),
    /// Everything is where it starts.
    Placed,
    AfterEdit,
    /// The end of every spawn, despawn, write and edit, before a script can look.
    Done,
}

/// The parts of a tick, in order. Within each, components act in the order in which `World` lists them.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Before the clock advances, and before any script.
    Input,
    /// After the clock advances, and before any script.
    Begin,
    /// After `on_tick`: what is driven moves.
    Movers,
    /// Sleepers are woken. Then every actor that is awake senses what pulls it.
    Wake,
    /// What was sensed is put to use.
    Pull,
    /// What finds its own way by sweeps moves.
    Sweeps,
    /// Rapier moves the bodies.
    Bodies,
    /// What rides on, hangs from or follows those catches up.
    Follow,
    /// Nothing moves any more, and what has happened becomes events.
    Report,
    /// Scripts have heard of it all. This also comes once as a level begins, and after each edit.
    End,
}

/// Who is changing an entity. A script's change keeps it where it is; an edit puts it where the text would.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause<'a> {
    /// With the path that it wrote, if it wrote a key.
    Script(&'a [&'a str]),
    Edit,
    /// A component records what has happened, as that a path has ended or a joint has broken.
    Simulation,
}

/// The entity is in the world throughout, and already has its new keys and mode.
pub struct Transition<'a> {
    pub id: EntityId,
    /// `None` for a spawn.
    pub old: Option<&'a EntityDef>,
    /// `None` for a despawn.
    pub new: Option<&'a EntityDef>,
    /// Those that have been written, though perhaps with the values that they had.
    pub keys: Keys,
    pub cause: Cause<'a>,
    /// The mode that it has just left, or started afresh, and the velocity that it had there.
    pub left_mode: Option<(Mode, Vec3)>,
    /// What it now collides as, if that changes.
    pub new_geometry: Option<Option<Arc<Geometry>>>,
    /// The parent that a spawn or an edit gives it, if that changes.
    pub new_parent: Option<Option<EntityId>>,
    /// Whether it has just been enabled, or ceased to be.
    pub is_toggled: bool,
}

impl<'a> Transition<'a> {
    /// For an entity whose keys stay as they are.
    pub fn structural(id: EntityId, def: &'a EntityDef) -> Self {
        Self {
            id,
            old: Some(def),
            new: Some(def),
            keys: Keys::STRUCTURE,
            cause: Cause::Script(&[]),
            left_mode: None,
            new_geometry: None,
            new_parent: None,
            is_toggled: false,
        }
    }

    /// An optional key as it was and as it is.
    #[inline]
    pub fn both<T: ?Sized>(&self, key: impl Fn(&'a EntityDef) -> Option<&'a T>) -> [Option<&'a T>; 2] {
        [self.old.and_then(&key), self.new.and_then(&key)]
    }

    /// As `both`, for a key that counts only while the entity is enabled.
    #[inline]
    pub fn in_play<T>(&self, world: &World, key: impl Fn(&'a EntityDef) -> Option<&'a T>) -> [Option<&'a T>; 2] {
        let (is_enabled, [old, new]) = (world[self.id].is_enabled, self.both(key));
        [if is_enabled != self.is_toggled { old } else { None }, if is_enabled { new } else { None }]
    }

    /// Whether a key has changed. A spawn or a despawn changes them all.
    #[inline]
    pub fn changes<T: PartialEq>(&self, key: impl Fn(&'a EntityDef) -> T) -> bool {
        self.old.map(&key) != self.new.map(&key)
    }

    pub fn is_reshaped(&self) -> bool {
        self.new_geometry.is_some()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    /// Over this tick, passing through what lies between.
    Driven,
    Teleported(Riders),
}

/// What becomes of those who stand on something that is teleported.
#[derive(Clone, Copy, PartialEq)]
pub enum Riders {
    Carried,
    CarriedIfNear,
}

/// Returns the first answer to a call, asking from the last component to the first.
macro_rules! last_first {
    ([] $call:ident $arguments:tt) => {};
    ([$first:ty, $($rest:ty,)*] $call:ident $arguments:tt) => {
        last_first!([$($rest,)*] $call $arguments);
        if let Some(found) = <$first>::$call $arguments {
            return Some(found);
        }
    };
}

/// Declares `World` around its core's fields, and everything that must reach every component.
macro_rules! world {
    (
        core { $($(#[$doc:meta])* $access:vis $field:ident: $type:ty,)+ }
        components { $($seen:vis $name:ident: $component:ty,)+ }
    ) => {
        #[derive(Clone)]
        pub struct World {
            $($(#[$doc])* $access $field: $type,)+
            $($seen $name: $component,)+
        }

        /// All of a world but its components, to make one from.
        struct Core {
            $($field: $type,)+
        }

        /// The same, to destructure.
        #[expect(dead_code, reason = "some are named only to be left out")]
        struct CoreOf<'a> {
            $($field: &'a $type,)+
        }

        impl World {
            const READINGS: [&'static [&'static [Reading]]; 2] =
                [&[$(<$component>::READINGS,)+], &[$(<$component>::LEVEL_READINGS,)+]];

            fn around(core: Core) -> Self {
                Self { $($field: core.$field,)+ $($name: Default::default(),)+ }
            }

            fn core(&self) -> CoreOf<'_> {
                CoreOf { $($field: &self.$field,)+ }
            }

            #[inline]
            fn check_components(&self, proposal: &Proposal) -> Result<(), Problem> {
                $(if proposal.keys.meets(<$component>::KEYS) {
                    <$component>::check(self, proposal)?;
                })+
                Ok(())
            }

            /// Tells the components whose keys it concerns of a change.
            fn sync_components(&mut self, mut change: Transition) {
                $(if change.keys.meets(<$component>::KEYS.and(Keys::STRUCTURE)) {
                    <$component>::prepare(self, &mut change);
                })+
                let keys = change.keys;
                $(if keys.meets(<$component>::KEYS.and(Keys::STRUCTURE)) {
                    <$component>::sync(self, &change);
                })+
                $(if keys.meets(<$component>::KEYS.and(Keys::STRUCTURE)) {
                    <$component as Component>::finish(self, &change);
                })+
            }

            fn sync_level(&mut self, old: Option<&Settings>) {
                $(<$component>::sync_level(self, old);)+
            }

            #[inline(always)]
            fn settle(&mut self, stage: Settle) {
                $(<$component>::settle(self, stage);)+
            }

            #[inline(always)]
            fn run_phase(&mut self, phase: Phase) {
                $(<$component>::step(self, phase);)+
            }

            fn run_plans(world: &std::cell::RefCell<Self>, scripted: crate::gravity::Scripted) {
                $(<$component>::plan(world, scripted);)+
            }

            fn run_senses(world: &std::cell::RefCell<Self>, scripted: crate::gravity::Scripted) {
                $(<$component>::sense(world, scripted);)+
            }

            fn report_move(&mut self, id: EntityId, how: Move) {
                $(<$component>::moved(self, id, how);)+
            }

            fn is_followed(def: &EntityDef) -> bool {
                $(<$component>::follows(def))||+
            }

            #[inline(always)]
            fn read_components(&self, query: &Query) -> Option<Answer> {
                last_first!([$($component,)+] read(self, query));
                None
            }

            fn read_level(&self, key: &str) -> Option<Answer> {
                last_first!([$($component,)+] read_level(self, key));
                None
            }

            #[inline]
            fn write_components(&mut self, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
                last_first!([$($component,)+] write(self, id, path, value));
                None
            }

            fn stop_activity(&mut self, id: EntityId, activity: &str) {
                $(<$component>::stop(self, id, activity);)+
            }

            fn carry_over(&mut self, old: &Self) {
                $(<$component>::carry_over(self, old);)+
            }

            fn component_mentions(&self, found: &mut Vec<EntityId>) {
                $(self.$name.mentions(found);)+
            }

            fn digest_components(&self, hashes: &mut Hashes) {
                $(self.$name.digest(hashes);)+
            }

            fn unshared_component_bytes(&self, other: &Self) -> usize {
                0 $(+ self.$name.unshared_bytes(&other.$name))+
            }
        }
    };
}

pub(super) use {last_first, world};
