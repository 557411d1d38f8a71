//! One place where a name is written.

use super::slot::{Named, Slot};
use crate::level::Kind;
use std::ops::Range;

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
    /// Whether it is only compared with something, which can do no more than come out false.
    pub is_compared: bool,
}

impl Mention {
    pub fn thing(&self) -> Option<usize> {
        self.level?.1
    }

    /// Whether it is plain text in `params`, which names an entity only if a script declares that it does.
    pub fn is_param_text(&self) -> bool {
        self.named == Named::Entity && matches!(self.slot.kind, Kind::Any)
    }

    /// A cursor at either end is on it.
    pub fn holds(&self, offset: usize) -> bool {
        (self.range.start..=self.range.end).contains(&offset)
    }
}
