//! On macOS, winit's reports are always motion, and a key's label is known once it has been pressed.

use crate::app::input::Report;
use glamx::Vec2;
use winit::error::EventLoopError;
use winit::event_loop::{EventLoop, EventLoopBuilder};

pub struct System(Vec<Report>);

impl System {
    pub fn start(builder: &mut EventLoopBuilder<()>) -> Result<(EventLoop<()>, Self), EventLoopError> {
        Ok((builder.build()?, Self(Vec::new())))
    }

    pub fn note_winit_motion(&mut self, values: Vec2) {
        self.0.push(Report::Motion(values));
    }

    pub fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.0)
    }

    pub fn letter(&self, _scancode: u32) -> Option<char> {
        None
    }
}
