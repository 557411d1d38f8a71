//! What entities are told.

use super::World;
use crate::id::EntityId;
use crate::level::Mode;
use crate::physics::Contact;

/// In the order in which one tick's events are delivered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventKind {
    PathKey,
    Crushed,
    FieldExit,
    FieldEnter,
    Bump,
    HitWall,
    Landed,
    ModeChanged,
    MagnetOff,
    MagnetOn,
    Untouch,
    Touch,
    Touching,
}

impl EventKind {
    /// Each with its name, in order.
    pub const ALL: [(Self, &str); 13] = [
        (Self::PathKey, "path_key"),
        (Self::Crushed, "crushed"),
        (Self::FieldExit, "field_exit"),
        (Self::FieldEnter, "field_enter"),
        (Self::Bump, "bump"),
        (Self::HitWall, "hit_wall"),
        (Self::Landed, "landed"),
        (Self::ModeChanged, "mode_changed"),
        (Self::MagnetOff, "magnet_off"),
        (Self::MagnetOn, "magnet_on"),
        (Self::Untouch, "untouch"),
        (Self::Touch, "touch"),
        (Self::Touching, "touching"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Detail {
    Other(EntityId),
    Contact(Contact),
    /// The new, then the old.
    Modes(Mode, Mode),
    /// From 1.
    Key(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub target: EntityId,
    pub kind: EventKind,
    pub detail: Detail,
    pub(super) order: u32,
}

impl Event {
    pub fn other(&self) -> Option<EntityId> {
        match self.detail {
            Detail::Other(other) | Detail::Contact(Contact { other, .. }) => Some(other),
            Detail::Modes(..) | Detail::Key(_) => None,
        }
    }
}

impl World {
    pub(super) fn emit(&mut self, target: EntityId, kind: EventKind, detail: Detail) {
        self.events.push(Event { target, kind, detail, order: self.events.len() as u32 });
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

    /// The despawned entities that an event still to come will name.
    pub fn still_mentioned(&self) -> impl Iterator<Item = EntityId> {
        let in_pairs = self.physics.touch_pairs().iter().flat_map(|(a, b)| [*a, *b]);
        let in_holders =
            self.entities().filter_map(|entity| entity.actor.as_ref()).flat_map(|actor| actor.holders.iter().copied());
        in_pairs.chain(in_holders).chain(self.events.iter().filter_map(Event::other))
    }
}
