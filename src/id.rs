//! The identity of an entity, or of a task.

use serde::{Deserialize, Serialize};

/// Slots are reused and serials never are, so a stale id finds nothing. Ids sort in order of creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId {
    pub serial: u32,
    pub slot: u32,
}

impl EntityId {
    /// Stands for the level wherever it acts like an entity: it has properties, a script, state and timers.
    pub const LEVEL: Self = Self { serial: 0, slot: u32::MAX };

    pub fn index(self) -> usize {
        self.slot as usize
    }

    pub fn to_bits(self) -> u64 {
        (u64::from(self.serial) << 32) | u64::from(self.slot)
    }

    pub fn from_bits(bits: u64) -> Self {
        Self { serial: (bits >> 32) as u32, slot: bits as u32 }
    }
}

/// Something that ends later. Lua holds one as it does an entity, so the two share one kind of id, and the top bit of
/// the serial tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskId(pub EntityId);

impl TaskId {
    const MARK: u32 = 1 << 31;

    pub fn new(serial: u32, slot: u32) -> Self {
        Self(EntityId { serial: serial | Self::MARK, slot })
    }

    #[inline]
    pub fn of(handle: EntityId) -> Option<Self> {
        (handle.serial & Self::MARK != 0).then_some(Self(handle))
    }
}
