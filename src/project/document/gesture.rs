//! Edits that will be one step, such as a drag.

use crate::level::Level;
use crate::level::patch::Patch;
use std::sync::Arc;

pub struct Gesture {
    pub what: String,
    /// The edits that stay, and the level that they led to.
    pub settled: Patch,
    pub base: Arc<Level>,
    /// The edit that the next try will replace, and the level that it led to.
    pub tried: Patch,
    pub shown: Arc<Level>,
}

impl Gesture {
    /// Makes the last try stay.
    pub fn settled(self) -> Self {
        Self { settled: self.settled.then(&self.tried), base: self.shown.clone(), tried: Patch::default(), ..self }
    }
}
