//! Keeps the whole run on disk as it is played, so that it can be saved at any moment and costs no memory.

use super::disk::{Disk, path_from};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::{Assets, paths};
use crate::output::{Format, Output};
use crate::runtime::recording::{self, Recording, Writer};
use crate::runtime::{Runtime, Setting};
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
    /// The level in which the run began, and what `--set` gave it.
    level: String,
    settings: Vec<Setting>,
    /// `None` for a file that vanishes with the process.
    output: Option<Output>,
    heading: String,
    /// Made with the first lines, so that a level that never loads costs no older recording.
    file: Option<File>,
    flushed: Instant,
}

fn heading(path: &str, level: &str, settings: &[Setting]) -> String {
    recording::heading(&path_from(paths::folder(path), level), settings)
}

impl Recorder {
    pub fn new(level: String, settings: Vec<Setting>, path: Option<&str>) -> Result<Self, Problem> {
        let output = path.map(|path| Output::claim(path, Format::RECORDING)).transpose()?;
        let heading = path.map_or(String::new(), |path| heading(path, &level, &settings));
        Ok(Self { writer: None, level, settings, output, heading, file: None, flushed: Instant::now() })
    }

    pub fn begin(&mut self, runtime: &Runtime) {
        self.writer.get_or_insert_with(|| Writer::new(runtime, &self.level, self.output.is_some()));
    }

    pub fn is_due(&self) -> bool {
        self.flushed.elapsed() >= FLUSH_EVERY
    }

    /// Writes out all that is new. `present` is `None` while the past is on show.
    pub fn flush(&mut self, present: Option<&Runtime>) -> Result<(), Problem> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        if let Some(runtime) = present {
            writer.note_entries(runtime);
            writer.note_hash(runtime);
        }
        let lines = writer.take();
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

    /// All that has been flushed, as the bytes of a whole recording at `path`.
    pub fn bytes(&self, path: &str) -> Result<Vec<u8>, Problem> {
        let mut bytes = heading(path, &self.level, &self.settings).into_bytes();
        if let Some(mut file) = self.file.as_ref() {
            let read = file.seek(SeekFrom::Start(self.heading.len() as u64)).and_then(|_| file.read_to_end(&mut bytes));
            read.map_err(|why| Problem::new(format!("cannot read the run back: {why}"), "is the disk still there?"))?;
        }
        bytes.extend(recording::last_line().bytes());
        Ok(bytes)
    }

    pub fn recording(&self) -> Result<Recording, Diagnostic> {
        let mut recording = Recording::read(&self.level, &self.bytes(&self.level)?)?;
        recording.level = self.level.clone();
        Ok(recording)
    }
}

pub fn read_recording(path: &str) -> Result<Recording, Diagnostic> {
    let mut recording = Recording::read(path, &Assets::new(Arc::new(Disk)).bytes(path)?)?;
    let saved_at = |path: &str| std::fs::metadata(path).and_then(|it| it.modified()).ok();
    let end = saved_at(path).map(|last_line| last_line + NOTICES_A_SAVE_WITHIN);
    recording.use_spares(|file| saved_at(file) <= end);
    Ok(recording)
}
