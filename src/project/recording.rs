//! What a session does with its recorder: starting it, writing the run out, and reading it back.

use super::recorder::Recorder;
use super::save::{cannot_write, create_file, path_from};
use super::session::Session;
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::paths;
use crate::runtime::recording::{self, Recording};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

/// Under a second, so that a kill loses less than one.
const FLUSH_EVERY: Duration = Duration::from_millis(900);

impl Session {
    /// Records the run into a file, or with `None` into one that vanishes with the process. Call before the first tick.
    pub fn record(&mut self, path: Option<&str>) -> Result<(), Problem> {
        let (level, name) = (self.path(), path.unwrap_or("a temporary file"));
        let heading = path.map_or(String::new(), |path| self.heading(path, &level));
        let file = path.map_or_else(tempfile::tempfile, |path| {
            std::fs::create_dir_all(Path::new(path).parent().unwrap_or(Path::new("")))?;
            File::options().read(true).write(true).create(true).truncate(false).open(path)
        });
        let mut file = file.map_err(|error| cannot_write(name, &error))?;
        // A slip such as `--record moon.ron` must not cost a level.
        let mut start = Vec::new();
        (&file).take(15).read_to_end(&mut start).map_err(|error| cannot_write(name, &error))?;
        if !b"PlumbRecording(".starts_with(&start) {
            let hint = format!("choose a new name, such as `run{}`", recording::ENDING);
            return Err(Problem::new(format!("`{name}` exists, and is not a recording"), hint));
        }
        let begun = file.set_len(0).and_then(|()| file.rewind()).and_then(|()| file.write_all(heading.as_bytes()));
        begun.map_err(|error| cannot_write(name, &error))?;
        let heading_bytes = heading.len() as u64;
        self.recorder = Some(Recorder { writer: None, level, file, heading_bytes, flushed: Instant::now() });
        self.begin_keeping();
        self.flush_recording(true);
        Ok(())
    }

    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    fn heading(&self, path: &str, level: &str) -> String {
        recording::heading(&path_from(paths::folder(path), level), &self.settings)
    }

    pub(super) fn flush_recording(&mut self, is_urgent: bool) {
        let is_in_past = self.is_in_past();
        let Some(Recorder { writer: Some(writer), file, flushed, .. }) = &mut self.recorder else { return };
        if !is_urgent && flushed.elapsed() < FLUSH_EVERY {
            return;
        }
        if let Some(runtime) = self.runtime.as_ref().filter(|_| !is_in_past) {
            writer.note_entries(runtime);
            writer.note_hash(runtime);
        }
        *flushed = Instant::now();
        if let Err(error) = file.write_all(writer.take().as_bytes()) {
            self.recorder = None;
            self.warn(Problem::new(format!("recording has stopped: {error}"), "is the disk full?"));
        }
    }

    /// Writes out the last of the run. Call before the process ends.
    pub fn finish_recording(&mut self) {
        self.flush_recording(true);
    }

    /// The whole run so far, as the bytes of a file at `path`.
    fn recording_bytes(&mut self, path: &str) -> Result<Vec<u8>, Problem> {
        self.flush_recording(true);
        let none = || Problem::new("this run is not being recorded", "start it with `plumb play LEVEL`");
        let Recorder { level, file, heading_bytes, .. } = self.recorder.as_ref().ok_or_else(none)?;
        let (mut file, mut bytes) = (file, self.heading(path, level).into_bytes());
        let read = file.seek(SeekFrom::Start(*heading_bytes)).and_then(|_| file.read_to_end(&mut bytes));
        read.map_err(|error| Problem::new(format!("cannot read the run back: {error}"), "is the disk still there?"))?;
        Ok(bytes)
    }

    pub fn recording(&mut self) -> Result<Recording, Diagnostic> {
        let path = self.recorder.as_ref().map_or(String::new(), |recorder| recorder.level.clone());
        let recording = Recording::read(&path, &self.recording_bytes(&path)?)?;
        Ok(Recording { level: path, ..recording })
    }

    /// Saves the whole run so far, in a file that does not exist yet.
    pub fn save_recording(&mut self, path: &str) -> Result<(), Problem> {
        create_file(path, &self.recording_bytes(path)?)
    }
}
