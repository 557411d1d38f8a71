//! Keeps the whole run on disk as it is played, so that it can be saved at any moment and costs no memory.

use super::disk::Disk;
use crate::diagnostic::Diagnostic;
use crate::level::Assets;
use crate::runtime::Runtime;
use crate::runtime::recording::{Recording, Writer};
use std::fs::File;
use std::sync::Arc;
use std::time::Instant;

pub struct Recorder {
    /// `None` until the level has loaded.
    pub writer: Option<Writer>,
    /// The level in which the run began.
    pub level: String,
    pub file: File,
    pub heading_bytes: u64,
    pub flushed: Instant,
}

impl Recorder {
    pub fn begin(&mut self, runtime: &Runtime, level: &str) {
        self.writer.get_or_insert_with(|| Writer::new(runtime, level));
    }
}

pub fn read_recording(path: &str) -> Result<Recording, Diagnostic> {
    Recording::read(path, &Assets::new(Arc::new(Disk)).bytes(path)?)
}
