//! Everything that has entered the world from outside, in order.

use crate::id::EntityId;
use crate::level::diff::Change;
use crate::level::patch::Patch;
use crate::level::{Level, Text};
use crate::script::observer::Scope;
use crate::script::{Act, Saved};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Weak};

#[derive(Clone)]
pub enum Entry {
    /// Right and forward, held until the next.
    Stick([f32; 2]),
    /// A turn of the heading to the right and upward, in degrees.
    Look([f32; 2]),
    Action(Text, bool),
    /// Selects an item of the open menu, and perhaps chooses it.
    Menu {
        item: usize,
        is_chosen: bool,
    },
    /// The file of saved progress has been changed by hand.
    Saved(Saved),
    /// A test begins again, as if the program had.
    Launch(Arc<super::Launch>),
    /// A test's write or call.
    Act(Act),
    /// A line of Lua.
    Console(String),
    /// One property, changed as an edit of the text would change it.
    Tune(EntityId, Change),
    /// A new version of the files, already read and checked.
    Reload(Arc<Level>),
    /// A change to the text, made in the window. While the level that it makes is still there, that is not made again.
    Edit(Arc<Patch>, Weak<Level>),
    /// The designer starts the level again, as it last began.
    Restart,
    /// The clock or memory stopped a script after this much work, in the next entry or else in the coming tick.
    Timeout(u64),
}

impl Entry {
    /// Whether it came from the player's hands.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Stick(_) | Self::Look(_) | Self::Action(..) | Self::Menu { .. })
    }

    /// Whose doing it is, for an observer.
    pub(super) fn scope(&self) -> Option<Scope> {
        match self {
            Self::Stick(_) | Self::Look(_) | Self::Action(..) | Self::Menu { .. } | Self::Timeout(_) => None,
            Self::Saved(_) | Self::Tune(..) | Self::Reload(_) | Self::Edit(..) => Some(Scope::Save),
            Self::Launch(_) | Self::Act(_) => Some(Scope::Test),
            Self::Console(_) => Some(Scope::Console),
            Self::Restart => Some(Scope::Restart),
        }
    }
}

/// Positions count from the start of play, so they stay valid when old entries are forgotten.
#[derive(Clone, Default)]
pub struct Journal {
    /// Each with the number of ticks that had run when it came.
    entries: VecDeque<(u64, Entry)>,
    forgotten: usize,
    cursor: usize,
    /// How far the world has been played. Ticks before this are repeats.
    pub frames_played: u64,
    /// How many times played ticks have been dropped, and from which frame they last were.
    pub last_cut: (u64, u64),
}

impl Journal {
    /// The position of the next entry to apply.
    pub fn cursor(&self) -> usize {
        self.cursor
    }

    /// Adds an entry that has just been applied, in place of any future that the journal held.
    pub fn record(&mut self, frame: u64, entry: Entry) {
        self.cut(frame);
        self.entries.push_back((frame, entry));
        self.cursor += 1;
    }

    /// Drops everything that has not been applied, and makes `frame` the end.
    pub(super) fn cut(&mut self, frame: u64) {
        self.entries.truncate(self.cursor - self.forgotten);
        if frame < self.frames_played {
            self.last_cut = (self.last_cut.0 + 1, frame);
        }
        self.frames_played = frame;
    }

    /// Adds an entry for a tick to apply when it gets there.
    pub(super) fn schedule(&mut self, frame: u64, entry: Entry) {
        self.entries.push_back((frame, entry));
    }

    /// The entries from a position on, each with its frame.
    pub fn since(&self, position: usize) -> impl Iterator<Item = &(u64, Entry)> {
        self.entries.range(position.saturating_sub(self.forgotten).min(self.entries.len())..)
    }

    /// The entries that come before the ticks which start at those frames.
    pub fn during(&self, frames: Range<u64>) -> impl Iterator<Item = &(u64, Entry)> {
        let place = |frame| self.entries.partition_point(|(at, _)| *at < frame);
        self.entries.range(place(frames.start)..place(frames.end))
    }

    /// Takes what another runtime has played over those frames, in place of all that it holds from their start on.
    pub fn replace(&mut self, frames: Range<u64>, entries: Vec<(u64, Entry)>) {
        self.entries.truncate(self.entries.partition_point(|(at, _)| *at < frames.start));
        self.entries.extend(entries);
        self.frames_played = frames.end;
    }

    /// Makes a save the next entry to apply. Those that follow stay, but for other saves, which would undo it.
    pub fn insert_save(&mut self, frame: u64, level: Arc<Level>) {
        let later = self.entries.split_off(self.cursor - self.forgotten);
        self.entries.push_back((frame, Entry::Reload(level)));
        self.entries.extend(later.into_iter().filter(|(_, entry)| !matches!(entry, Entry::Reload(_))));
    }

    pub fn entries_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.entries.iter_mut().map(|(_, entry)| entry)
    }

    /// Whether it still holds all since the start of play.
    pub fn is_whole(&self) -> bool {
        self.forgotten == 0
    }

    pub(super) fn next_due(&mut self, frame: u64) -> Option<Entry> {
        let (_, entry) = self.entries.get(self.cursor - self.forgotten).filter(|(due, _)| *due <= frame)?;
        self.cursor += 1;
        Some(entry.clone())
    }

    pub(super) fn rewind_to(&mut self, cursor: usize) {
        self.cursor = cursor.clamp(self.forgotten, self.forgotten + self.entries.len());
    }

    /// Drops the entries before a position, once no snapshot is that old.
    pub fn forget_before(&mut self, position: usize) {
        let count = position.min(self.cursor).saturating_sub(self.forgotten);
        self.entries.drain(..count);
        self.forgotten += count;
    }
}
