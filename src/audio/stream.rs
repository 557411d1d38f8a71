//! Feeds a long sound to kira a little at a time: five minutes, decoded, would take 100 MB.

use crate::diagnostic::Problem;
use crate::media::{Decoder, Sound};
use kira::Frame;
use std::sync::Arc;
use std::sync::mpsc::Sender;

pub struct Stream {
    sound: Arc<Sound>,
    /// `None` past the end, or past any damage.
    decoder: Option<Decoder>,
    problems: Sender<Problem>,
}

impl Stream {
    pub fn new(sound: Arc<Sound>, problems: Sender<Problem>) -> Self {
        Self { decoder: sound.decoder().ok(), sound, problems }
    }

    /// The next few frames, until there are no more.
    pub fn read(&mut self) -> Option<Vec<Frame>> {
        let mut frames = Vec::new();
        match self.decoder.as_mut()?.read(&mut frames) {
            Ok(true) => return Some(frames.into_iter().map(|[left, right]| Frame::new(left, right)).collect()),
            Ok(false) => {}
            Err(problem) => drop(self.problems.send(problem)),
        }
        self.decoder = None;
        None
    }
}

impl kira::sound::streaming::Decoder for Stream {
    type Error = std::convert::Infallible;

    fn sample_rate(&self) -> u32 {
        self.sound.rate
    }

    fn num_frames(&self) -> usize {
        self.sound.frames as usize
    }

    /// Kira asks until it has every frame that was promised, so any that are missing are silence.
    fn decode(&mut self) -> Result<Vec<Frame>, Self::Error> {
        Ok(self.read().unwrap_or_else(|| vec![Frame::ZERO; 1024]))
    }

    /// Only a loop seeks, and only to the start.
    fn seek(&mut self, _: usize) -> Result<usize, Self::Error> {
        self.decoder = self.sound.decoder().ok();
        Ok(0)
    }
}
