//! Keeps the whole run on disk as it is played, so that it can be saved at any moment and costs no memory.

use crate::diagnostic::{Diagnostic, Problem};
use crate::level::Assets;
use crate::output::{Format, Output};
use crate::project::disk::Disk;
use crate::runtime::Runtime;
use crate::runtime::recording::{Recording, Writer};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Under a second, so that a kill loses less than one.
const FLUSH_EVERY: Duration = Duration::from_millis(900);
/// A living run has written this long after any save of a file that it uses.
const NOTICES_A_SAVE_WITHIN: Duration = Duration::from_secs(2);

pub struct Recorder {
    /// `None` until the level has loaded.
    pub writer: Option<Writer>,
    /// The level in which the run began.
    pub level: String,
    /// `None` for a file that vanishes with the process.
    output: Option<Output>,
    heading: String,
    /// Made with the first lines, so that a level that never loads costs no older recording.
    file: Option<File>,
    flushed: Instant,
}

impl Recorder {
    pub fn new(level: String, path: Option<&str>, heading: String) -> Result<Self, Problem> {
        let output = path.map(|path| Output::claim(path, Format::RECORDING)).transpose()?;
        Ok(Self { writer: None, level, output, heading, file: None, flushed: Instant::now() })
    }

    pub fn begin(&mut self, runtime: &Runtime, level: &str) {
        self.writer.get_or_insert_with(|| Writer::new(runtime, level, self.output.is_some()));
    }

    pub fn is_due(&self) -> bool {
        self.flushed.elapsed() >= FLUSH_EVERY
    }

    pub fn flush(&mut self) -> Result<(), Problem> {
        let Some(lines) = self.writer.as_mut().map(Writer::take) else { return Ok(()) };
        self.flushed = Instant::now();
        let stopped = |error: io::Error| Problem::new(format!("recording has stopped: {error}"), "is the disk full?");
        let begin = |file: &mut File| file.write_all((self.heading.clone() + &lines).as_bytes());
        self.file = Some(match (&mut self.file, &self.output) {
            (Some(file), _) => return file.write_all(lines.as_bytes()).map_err(stopped),
            (None, Some(output)) => output.write_with(begin)?,
            (None, None) => tempfile::tempfile().and_then(|mut it| begin(&mut it).map(|()| it)).map_err(stopped)?,
        });
        Ok(())
    }

    /// Adds all that has been flushed, without its heading.
    pub fn read_back(&self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let Some(mut file) = self.file.as_ref() else { return Ok(()) };
        file.seek(SeekFrom::Start(self.heading.len() as u64))?;
        file.read_to_end(bytes).map(drop)
    }
}

pub fn read_recording(path: &str) -> Result<Recording, Diagnostic> {
    let mut recording = Recording::read(path, &Assets::new(Arc::new(Disk)).bytes(path)?)?;
    let saved_at = |path: &str| std::fs::metadata(path).and_then(|it| it.modified()).ok();
    let end = saved_at(path).map(|last_line| last_line + NOTICES_A_SAVE_WITHIN);
    recording.use_spares(|file| saved_at(file) <= end);
    Ok(recording)
}
