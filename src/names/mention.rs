//! One place where a name is written.

use super::slot::Slot;
use std::ops::Range;

/// What a piece of text is the name of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Named {
    Prefab,
    /// With the names of its owners before it, as in `post/lamp`.
    Entity,
    /// An entity by its own name alone, as `child` takes it.
    Child,
    Tag,
    Action,
    Button,
    /// A function of a script.
    Method,
    Clip,
    /// What a character can be doing, as a key of `clips`.
    Gait,
    File,
}

/// What a call or an assignment in Lua is made on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Receiver {
    Level,
    This,
    Other,
}

#[derive(Clone)]
pub struct Mention {
    pub named: Named,
    /// For a file, its whole path.
    pub text: String,
    /// Without the quotes.
    pub range: Range<usize>,
    /// The key or the parameter that it is given for.
    pub slot: Slot,
    /// Whether it gives the name, where others use it.
    pub is_definition: bool,
    /// In a level: which of the file's levels, and which of that one's things, if any.
    pub level: Option<(usize, Option<usize>)>,
    pub in_lua: Option<InLua>,
}

#[derive(Clone)]
pub struct InLua {
    pub receiver: Receiver,
    /// The function that it is passed to, if any.
    pub call: Option<String>,
    /// False when the code may mean something else by it, or may be meant to fail.
    pub is_sure: bool,
}

impl Mention {
    pub fn thing(&self) -> Option<usize> {
        self.level?.1
    }

    /// A cursor at either end is on it.
    pub fn holds(&self, offset: usize) -> bool {
        (self.range.start..=self.range.end).contains(&offset)
    }
}
