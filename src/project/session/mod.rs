//! A level that is running and being edited: it ties the runtime to the document, the reloader and the recorder.

mod editing;
mod opening;
mod recording;
pub mod reloader;
mod repeat;
mod saving;
mod time;

use super::document::Document;
use super::document::merging::Overlaid;
use super::recorder::Recorder;
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::{Assets, Level};
use crate::runtime::{Entry, Launch, Runtime, Setting, Timeline};
use crate::script::{Output, Saved};
use reloader::{Prepared, Reloader};
use repeat::Repeat;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A file is often empty, missing or half written for a moment in a save. An error must last this long to be shown.
const GRACE: Duration = Duration::from_millis(200);

/// Something to tell the designer.
#[derive(Clone, Debug)]
pub enum Notice {
    Print(String),
    /// An error or a warning.
    Diagnostic(Diagnostic),
    Reloaded(String),
    /// What one of the tools has done.
    Remark(String),
}

pub struct Session {
    /// `None` until the level has loaded once.
    pub runtime: Option<Runtime>,
    /// Why the last save was refused, and the errors of suspended scripts. A good save clears them.
    pub errors: Vec<Diagnostic>,
    pub document: Document,
    /// The recording could not be written, and has stopped.
    pub has_lost_recording: bool,
    /// Why the last save was refused is among `errors`.
    is_refused: bool,
    settings: Vec<Setting>,
    saved: Saved,
    /// The bytes of history to keep, once there is a runtime.
    budget: Option<usize>,
    pub(super) timeline: Option<Timeline>,
    recorder: Option<Recorder>,
    repeat: Repeat,
    edit_count: u64,
    reloader: Reloader,
    /// The errors of a save, until they have lasted for `GRACE`.
    held_back: Option<(Instant, Vec<Diagnostic>)>,
    notices: Vec<Notice>,
}

impl Session {
    pub fn open(assets: Arc<Assets>, path: &str, settings: Vec<Setting>) -> Self {
        Self::launch(assets, path, settings, Saved::default())
    }

    /// As `open`, with what the player has saved.
    pub fn launch(assets: Arc<Assets>, path: &str, settings: Vec<Setting>, saved: Saved) -> Self {
        let level = Level::load(&assets, path);
        let mut session = Self { saved, ..Self::unstarted(assets, path, settings) };
        if let Err(errors) = level.and_then(|level| session.begin(level)) {
            session.refuse(errors);
        }
        session
    }

    /// For a runtime that a test or a recording has started, and will drive.
    pub fn around(runtime: Runtime) -> Self {
        let level = runtime.world().level.clone();
        Self { runtime: Some(runtime), ..Self::unstarted(level.assets.clone(), level.path(), Vec::new()) }
    }

    fn unstarted(assets: Arc<Assets>, path: &str, settings: Vec<Setting>) -> Self {
        Self {
            runtime: None,
            errors: Vec::new(),
            is_refused: false,
            settings,
            saved: Saved::default(),
            budget: None,
            timeline: None,
            recorder: None,
            has_lost_recording: false,
            repeat: Repeat::default(),
            edit_count: 0,
            document: Document::default(),
            reloader: Reloader::new(path, assets),
            held_back: None,
            notices: Vec::new(),
        }
    }

    /// The level file being played.
    pub fn path(&self) -> String {
        self.reloader.target().path.clone()
    }

    pub fn level(&self) -> Option<Arc<Level>> {
        self.runtime.as_ref().map(|runtime| runtime.world().level.clone())
    }

    /// Starts watching every file that has been read or tried. `wake` is called, on another thread, when `poll` has news.
    pub fn watch(&mut self, wake: impl Fn() + Send + 'static) {
        self.reloader.start(wake);
    }

    fn begin(&mut self, level: Arc<Level>) -> Result<String, Vec<Diagnostic>> {
        let (runtime, warnings) =
            Runtime::launched(&Launch { level, settings: self.settings.clone(), saved: self.saved.clone() })?;
        self.runtime = Some(runtime);
        self.begin_keeping();
        self.notices.extend(warnings.into_iter().map(Notice::Diagnostic));
        Ok(String::new())
    }

    fn refuse(&mut self, errors: Vec<Diagnostic>) {
        self.notices.extend(errors.iter().cloned().map(Notice::Diagnostic));
        self.is_refused = true;
        self.errors = errors.into_iter().filter(|diagnostic| diagnostic.is_error).collect();
    }

    /// Applies any save that is ready, and returns what has happened since the last call. Call it between ticks.
    pub fn poll(&mut self) -> Vec<Notice> {
        self.take_output();
        while let Some(prepared) = self.reloader.take() {
            self.commit(prepared);
        }
        if let Some((_, errors)) = self.held_back.take_if(|(since, _)| since.elapsed() >= GRACE) {
            self.refuse(errors);
        }
        self.take_output();
        if self.recorder.as_ref().is_some_and(Recorder::is_due) {
            self.flush_recording().ok();
        }
        if let Some(level) = self.level() {
            self.reloader.follow(&level, &self.document.files);
        }
        self.take_notices()
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    fn take_output(&mut self) {
        for output in self.runtime.iter().flat_map(Runtime::take_output) {
            self.notices.push(match output {
                Output::Print(line) => Notice::Print(line),
                Output::Warning(warning) => Notice::Diagnostic(warning),
                Output::Error(error) => {
                    if let Some((timeline, runtime)) = self.timeline.as_mut().zip(self.runtime.as_ref()) {
                        timeline.mark_error(runtime, &error);
                    }
                    self.errors.push(error.clone());
                    Notice::Diagnostic(error.note("this script is suspended until the next save"))
                }
            });
        }
    }

    /// Runs a save, or holds back its errors.
    pub(super) fn commit(&mut self, prepared: Prepared) {
        let changed = prepared.changed.clone();
        let level = self.level().map_or_else(|| self.path(), |level| level.path().into());
        let overlaid = prepared.brought_up_to_date(&level, &self.document.files, &self.document.written);
        self.held_back = None;
        match overlaid.and_then(|overlaid| self.reload(overlaid)) {
            Ok(None) => {}
            Ok(Some(summary)) => {
                self.errors.clear();
                self.is_refused = false;
                let tick = self.runtime.as_ref().map_or(0, |runtime| runtime.world().tick);
                let summary = if summary.is_empty() { summary } else { format!(": {summary}") };
                self.notices.push(Notice::Reloaded(format!("reloaded {} at tick {tick}{summary}", changed.join(", "))));
            }
            Err(errors) => self.held_back = Some((Instant::now(), errors)),
        }
        // Whether or not the save was taken, the disk no longer has these files as the run began with them.
        self.flush_recording().ok();
        if let Some(writer) = recording::writer(&mut self.recorder) {
            for path in &changed {
                writer.note_saved(path);
            }
        }
        self.flush_recording().ok();
    }

    /// Returns a summary of what changed, unless that is nothing.
    fn reload(&mut self, Overlaid { level, files, lost }: Overlaid) -> Result<Option<String>, Vec<Diagnostic>> {
        let summary = match self.level() {
            None => Some(self.begin(level)?),
            Some(running) if self.errors.is_empty() && running.assets.differing(&level.assets).is_empty() => None,
            Some(running) => {
                let reply = self.submit(Entry::Reload(level.clone()))?;
                self.finish_edit();
                self.document.history.insert_save(&running, &level);
                self.tell_new_warnings(&running, reply.warnings);
                Some(reply.text)
            }
        };
        if self.document.rebase(files) {
            self.keep_unsaved();
        }
        for edit in lost {
            let message =
                format!("an unsaved edit has ended, because it does not fit the file as it was saved: {edit}");
            self.warn(Problem::new(message, "make it again if you still want it"));
        }
        Ok(summary)
    }

    fn tell_new_warnings(&mut self, before: &Level, warnings: Vec<Diagnostic>) {
        let is_new = |warning: &Diagnostic| before.warnings.iter().all(|known| known.message != warning.message);
        self.notices.extend(warnings.into_iter().filter(is_new).map(Notice::Diagnostic));
    }

    pub fn remark(&mut self, what: String) {
        self.notices.push(Notice::Remark(what));
    }

    fn warn(&mut self, problem: impl Into<Diagnostic>) {
        self.notices.push(Notice::Diagnostic(problem.into().warning()));
    }
}
