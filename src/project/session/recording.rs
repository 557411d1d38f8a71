//! When a session starts, flushes and ends its recorder.

use super::Session;
use crate::diagnostic::{Diagnostic, Problem};
use crate::output::create_file;
use crate::project::recorder::Recorder;
use crate::runtime::recording::{Recording, Writer};

pub(super) fn writer(recorder: &mut Option<Recorder>) -> Option<&mut Writer> {
    recorder.as_mut()?.writer.as_mut()
}

impl Session {
    /// Records the run into a file, or with `None` into one that vanishes with the process. Call before the first tick.
    pub fn record(&mut self, path: Option<&str>) -> Result<(), Problem> {
        let mut recorder = Recorder::new(self.path(), self.settings.clone(), path)?;
        if let Some(runtime) = &self.runtime {
            recorder.begin(runtime);
        }
        recorder.flush(self.present())?;
        self.recorder = Some(recorder);
        Ok(())
    }

    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    /// Writes the run out. A recorder that fails is dropped, with a warning.
    pub(super) fn flush_recording(&mut self) -> Result<&Recorder, Problem> {
        if let Some(mut recorder) = self.recorder.take() {
            match recorder.flush(self.present()) {
                Ok(()) => self.recorder = Some(recorder),
                Err(problem) => {
                    self.has_lost_recording = true;
                    self.warn(problem);
                }
            }
        }
        let none = || Problem::new("this run is not being recorded", "start it with `plumb play LEVEL`");
        self.recorder.as_ref().ok_or_else(none)
    }

    /// Writes out the last of the run. Call before the process ends.
    pub fn finish_recording(&mut self) {
        self.flush_recording().ok();
        if let Some((level, writer)) = self.level().zip(writer(&mut self.recorder)) {
            writer.note_end(|path| level.assets.storage().read(path));
        }
        self.flush_recording().ok();
    }

    pub fn recording(&mut self) -> Result<Recording, Diagnostic> {
        self.flush_recording()?.recording()
    }

    /// Saves the whole run so far, in a file that does not exist yet.
    pub fn save_recording(&mut self, path: &str) -> Result<(), Problem> {
        create_file(path, &self.flush_recording()?.bytes(path)?)
    }
}
