//! What a session does with its recorder: starting it, writing the run out, and reading it back.

use super::Session;
use super::recorder::Recorder;
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::paths;
use crate::project::{create_file, path_from};
use crate::runtime::recording::{self, Recording, Writer};

impl Session {
    /// Records the run into a file, or with `None` into one that vanishes with the process. Call before the first tick.
    pub fn record(&mut self, path: Option<&str>) -> Result<(), Problem> {
        let level = self.path();
        let heading = path.map_or(String::new(), |path| self.heading(path, &level));
        self.recorder = Some(Recorder::new(level, path, heading)?);
        self.begin_keeping();
        self.write_out()
    }

    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    fn heading(&self, path: &str, level: &str) -> String {
        recording::heading(&path_from(paths::folder(path), level), &self.settings)
    }

    fn writer(&mut self) -> Option<&mut Writer> {
        self.recorder.as_mut()?.writer.as_mut()
    }

    fn write_out(&mut self) -> Result<(), Problem> {
        let runtime = self.runtime.as_ref().filter(|_| !self.is_in_past());
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        if let Some((writer, runtime)) = recorder.writer.as_mut().zip(runtime) {
            writer.note_entries(runtime);
            writer.note_hash(runtime);
        }
        recorder.flush().inspect_err(|_| (self.recorder, self.has_lost_recording) = (None, true))
    }

    pub(in crate::project) fn flush_recording(&mut self, is_urgent: bool) {
        if self.recorder.as_ref().is_some_and(|recorder| is_urgent || recorder.is_due())
            && let Err(problem) = self.write_out()
        {
            self.warn(problem);
        }
    }

    /// Whether or not the save was taken, the disk no longer has these files as the run began with them.
    pub(in crate::project) fn record_save(&mut self, paths: &[String]) {
        self.flush_recording(true);
        for path in paths {
            self.writer().into_iter().for_each(|writer| writer.note_saved(path));
        }
        self.flush_recording(true);
    }

    /// Writes out the last of the run. Call before the process ends.
    pub fn finish_recording(&mut self) {
        self.flush_recording(true);
        if let Some((level, writer)) = self.level().zip(self.writer()) {
            writer.note_end(|path| level.assets.storage().read(path));
        }
        self.flush_recording(true);
    }

    /// The whole run so far, as the bytes of a file at `path`.
    fn recording_bytes(&mut self, path: &str) -> Result<Vec<u8>, Problem> {
        self.flush_recording(true);
        let none = || Problem::new("this run is not being recorded", "start it with `plumb play LEVEL`");
        let recorder = self.recorder.as_ref().ok_or_else(none)?;
        let mut bytes = self.heading(path, &recorder.level).into_bytes();
        let read = recorder.read_back(&mut bytes);
        read.map_err(|error| Problem::new(format!("cannot read the run back: {error}"), "is the disk still there?"))?;
        Ok(bytes)
    }

    pub fn recording(&mut self) -> Result<Recording, Diagnostic> {
        let path = self.recorder.as_ref().map_or(String::new(), |recorder| recorder.level.clone());
        let mut recording = Recording::read(&path, &self.recording_bytes(&path)?)?;
        recording.level = path;
        Ok(recording)
    }

    /// Saves the whole run so far, in a file that does not exist yet.
    pub fn save_recording(&mut self, path: &str) -> Result<(), Problem> {
        create_file(path, &self.recording_bytes(path)?)
    }
}
