//! Systems on which gamepads are not read.

use super::PadEvent;

pub struct Pads;

impl Pads {
    pub fn start() -> Self {
        Self
    }

    pub fn next_event(&mut self) -> Option<(usize, PadEvent)> {
        None
    }
}
