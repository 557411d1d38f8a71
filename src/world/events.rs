//! What entities are told.

use super::World;
use crate::id::EntityId;
use crate::level::{Mode, Text};
use crate::physics::Contact;

/// Each row is `Kind "name" (the callback's parameters, with LuaLS types)`. Its callback is `on_name`.
macro_rules! events {
    ($($(#[doc = $doc:literal])+ $kind:ident $name:literal ($parameters:expr),)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum EventKind {
            $($kind,)+
        }

        impl EventKind {
            pub const ALL: &[Self] = &[$(Self::$kind,)+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)+
                }
            }

            /// The name, the parameters and the meaning of its callback.
            pub const fn callback(self) -> [&'static str; 3] {
                match self {
                    $(Self::$kind => [concat!("on_", $name), $parameters, concat!($($doc),+).trim_ascii()],)+
                }
            }
        }
    };
}

const CONTACT: &str = "other: Entity, point: Vector, normal: Vector";

// In the order in which one tick's events are delivered.
events! {
    /// Its path has reached a key, counted from 1.
    PathKey "path_key" ("index: integer"),
    /// A mover has left this character or player no room, and goes on.
    Crushed "crushed" ("other: Entity"),
    /// One of its joints has broken, and is gone.
    JointBroke "joint_broke" ("name: string"),
    /// It has left a field, or the field has gone off.
    FieldExit "field_exit" ("field: Entity"),
    /// A field has begun to hold it, whether or not that field wins.
    FieldEnter "field_enter" ("field: Entity"),
    /// Two solids have met. Sent once, to both.
    Bump "bump" (CONTACT),
    /// It has run into something that it cannot stand on.
    HitWall "hit_wall" (CONTACT),
    /// It has come down on the ground.
    Landed "landed" (CONTACT),
    /// Its mode has changed.
    ModeChanged "mode_changed" ("new: string, old: string"),
    /// Its magnet has let go.
    MagnetOff "magnet_off" ("source: Entity"),
    /// Its magnet has engaged.
    MagnetOn "magnet_on" ("source: Entity"),
    /// A clip that `animate` played once has ended.
    AnimationEnd "animation_end" ("clip: string"),
    /// An overlap has ended. Sent once, to both.
    Untouch "untouch" ("other: Entity"),
    /// An overlap with a trigger has begun. Sent once, to both.
    Touch "touch" ("other: Entity"),
    /// Sent to both in every tick of an overlap, the first included.
    Touching "touching" ("other: Entity"),
    /// Its switch has gone on or off.
    Switch "switch" ("on: boolean"),
}

#[derive(Clone, Debug)]
pub enum Detail {
    Other(EntityId),
    Contact(Contact),
    /// The new, then the old.
    Modes(Mode, Mode),
    On(bool),
    /// From 1.
    Key(u32),
    /// With what a test finds it under, as `("clip", name)`.
    Name(&'static str, Text),
}

#[derive(Clone, Debug)]
pub struct Event {
    pub target: EntityId,
    pub kind: EventKind,
    pub detail: Detail,
    pub(super) order: u32,
}

impl Event {
    pub fn other(&self) -> Option<EntityId> {
        self.detail.other()
    }
}

impl Detail {
    pub fn other(&self) -> Option<EntityId> {
        match *self {
            Detail::Other(other) | Detail::Contact(Contact { other, .. }) => Some(other),
            Detail::Modes(..) | Detail::On(_) | Detail::Key(_) | Detail::Name(..) => None,
        }
    }
}

impl World {
    pub(super) fn emit(&mut self, target: EntityId, kind: EventKind, detail: Detail) {
        self.events.push(Event { target, kind, detail, order: self.events.len() as u32 });
    }

    /// Those that are yet to be delivered, as they happened.
    pub fn waiting_events(&self) -> &[Event] {
        &self.events
    }

    /// Swaps the waiting events into `events`: by kind, then by receiver, then as they happened.
    pub fn take_events(&mut self, events: &mut Vec<Event>) {
        events.clear();
        std::mem::swap(events, &mut self.events);
        // A magnet's on and off alternate, so those two stay as they happened.
        let rank = |kind| if kind == EventKind::MagnetOn { EventKind::MagnetOff } else { kind };
        events.sort_unstable_by_key(|event| (rank(event.kind), event.target, event.order));
    }

    pub fn touching(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        let other = move |&(a, b): &(EntityId, EntityId)| (a == id).then_some(b).or((b == id).then_some(a));
        self.physics.touch_pairs().iter().filter_map(other).filter(|other| self.get(*other).is_some())
    }
}
