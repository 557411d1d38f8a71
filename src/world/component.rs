//! What a component is, and how the world is put together from them.

use super::World;
use crate::geometry::Geometry;
use crate::hashes::Hashes;
use crate::id::EntityId;
use crate::level::{EntityDef, Mode, Settings};
use std::sync::Arc;

/// One feature's state and behaviour. A clone of it is its snapshot, so whatever grows with the level is kept in the
/// containers of `store`.
pub trait Component: Clone + Default + Send + Sync {
    /// Brings its state in step with an entity that has been spawned or despawned, or whose keys, mode or parent may
    /// have changed. It is called for every entity, so it should be quick to find that one is none of its business.
    fn sync(world: &mut World, change: &Transition);

    /// Its part of each phase of a tick.
    fn step(world: &mut World, phase: Phase);

    /// Adds all of its state. Destructure with no `..`, so that a new field cannot be forgotten.
    fn digest(&self, hashes: &mut Hashes);

    /// About how much memory it does not share with `other`, an earlier copy.
    fn unshared_bytes(&self, other: &Self) -> usize;

    /// As `sync`, for the level's own keys. `old` is `None` as a level begins.
    fn sync_level(_world: &mut World, _old: Option<&Settings>) {}

    /// Called once an entity is somewhere else. A body or a character that moves itself is only reported if `follows`.
    fn moved(_world: &mut World, _id: EntityId, _how: Move) {}

    fn follows(_def: &EntityDef) -> bool {
        false
    }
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
}

/// Who is changing an entity. A script's change keeps it where it is; an edit puts it where the text would.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause<'a> {
    /// With the path that it wrote, if it wrote a key.
    Script(&'a [&'a str]),
    Edit,
}

/// The entity is in the world throughout, and already has its new keys and mode.
pub struct Transition<'a> {
    pub id: EntityId,
    /// `None` for a spawn.
    pub old: Option<&'a EntityDef>,
    /// `None` for a despawn.
    pub new: Option<&'a EntityDef>,
    /// The mode that it has just left, or started afresh.
    pub left_mode: Option<Mode>,
    /// What it now collides as, if that changes.
    pub new_geometry: Option<Option<Arc<Geometry>>>,
    pub cause: Cause<'a>,
}

impl<'a> Transition<'a> {
    /// An optional key as it was and as it is.
    #[inline]
    pub fn both<T: ?Sized>(&self, key: impl Fn(&'a EntityDef) -> Option<&'a T>) -> [Option<&'a T>; 2] {
        [self.old.and_then(&key), self.new.and_then(&key)]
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

/// Declares `World`, and everything that must reach every component. Each of an entity's keys must be listed once:
/// beside the component that owns it, as one that the core handles, or as `passive`.
///
/// A change of any other key syncs every component. The exception is one number, flag or triple under a key that some
/// components are `tuned by`, which syncs only those.
macro_rules! world {
    (
        core [$($core_key:ident),+] { $($(#[$doc:meta])* $access:vis $field:ident: $type:ty,)+ }
        components { $($seen:vis $name:ident: $component:ty [$($key:ident),*] $(tuned by [$($tuning:ident),+])?,)+ }
        passive [$($passive:ident),+ $(,)?]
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

        const _: fn(EntityDef) = |EntityDef { $($core_key: _,)+ $($($key: _,)*)+ $($passive: _,)+ }| {};

        impl World {
            fn around(core: Core) -> Self {
                Self { $($field: core.$field,)+ $($name: Default::default(),)+ }
            }

            fn core(&self) -> CoreOf<'_> {
                CoreOf { $($field: &self.$field,)+ }
            }

            pub fn is_passive(key: &str) -> bool {
                matches!(key, $(stringify!($passive))|+)
            }

            fn sync_components(&mut self, change: &Transition) {
                $(<$component>::sync(self, change);)+
            }

            fn is_tunable(key: &str) -> bool {
                false $($(|| matches!(key, $(stringify!($tuning))|+))?)+
            }

            fn sync_those_tuned_by(&mut self, key: &str, change: &Transition) {
                $($(if matches!(key, $(stringify!($tuning))|+) {
                    <$component>::sync(self, change);
                })?)+
            }

            fn sync_level(&mut self, old: Option<&Settings>) {
                $(<$component>::sync_level(self, old);)+
            }

            #[inline(always)]
            fn run_phase(&mut self, phase: Phase) {
                $(<$component>::step(self, phase);)+
            }

            fn report_move(&mut self, id: EntityId, how: Move) {
                $(<$component>::moved(self, id, how);)+
            }

            fn is_followed(def: &EntityDef) -> bool {
                $(<$component>::follows(def))||+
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

pub(super) use world;
