//! A level that is running and being edited. Files are read and checked on another thread, so a frame never waits.

pub mod editing;
pub mod recorder;
pub mod recording;
pub mod repeat;
pub mod save;
pub mod time;
pub mod unsaved;

use super::disk::watcher::Watcher;
use super::document::merging::{Overlaid, overlay};
use super::document::rescue::{Leftover, Rescue};
use super::document::{Document, Files, as_saved};
use crate::diagnostic::{Diagnostic, Problem};
use crate::level::{Assets, Level};
use crate::runtime::{Entry, Launch, Runtime, Setting, Timeline};
use crate::script::{Output, Saved};
use recorder::Recorder;
use repeat::Repeat;
use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError, Weak};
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

/// What is being played.
#[derive(Clone)]
struct Target {
    path: String,
    /// The version of the files that it runs on.
    assets: Arc<Assets>,
    unsaved: Files,
}

/// A save, read and checked.
pub(in crate::project) struct Prepared {
    path: String,
    changed: Vec<String>,
    disk: Arc<Assets>,
    on_disk: Result<Arc<Level>, Vec<Diagnostic>>,
    /// The edits that were unsaved at the time, and the level with them laid over it.
    unsaved: Files,
    overlaid: Result<Overlaid, Vec<Diagnostic>>,
}

impl Prepared {
    pub fn new(path: String, changed: Vec<String>, disk: Arc<Assets>, unsaved: Files) -> Self {
        let on_disk = Level::load(&disk, &path);
        Self { overlaid: overlay(&path, &disk, &on_disk, &unsaved), path, changed, disk, on_disk, unsaved }
    }
}

pub struct Session {
    /// `None` until the level has loaded once.
    pub runtime: Option<Runtime>,
    /// Why the last save was refused, and the errors of suspended scripts. A good save clears them.
    pub errors: Vec<Diagnostic>,
    /// Why the last save was refused is among `errors`.
    pub(in crate::project) is_refused: bool,
    pub(in crate::project) settings: Vec<Setting>,
    saved: Saved,
    /// The bytes of history to keep, once there is a runtime.
    pub(in crate::project) budget: Option<usize>,
    pub(in crate::project) timeline: Option<Timeline>,
    pub(in crate::project) recorder: Option<Recorder>,
    /// The recording could not be written, and has stopped.
    pub has_lost_recording: bool,
    pub(in crate::project) repeat: Repeat,
    pub(in crate::project) edit_count: u64,
    pub(in crate::project) document: Document,
    /// What Plumb itself last saved in each file.
    pub(in crate::project) written: BTreeMap<String, Arc<[u8]>>,
    pub(in crate::project) rescue: Option<Rescue>,
    /// Unsaved edits from earlier runs, which the designer has yet to answer for.
    pub(in crate::project) leftovers: Vec<Leftover>,
    target: Arc<Mutex<Target>>,
    prepared: Option<Receiver<Prepared>>,
    pub(in crate::project) held_back: Option<(Instant, Vec<Diagnostic>)>,
    pub(in crate::project) notices: Vec<Notice>,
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
            written: BTreeMap::new(),
            rescue: None,
            leftovers: Vec::new(),
            target: Arc::new(Mutex::new(Target { path: path.to_owned(), assets, unsaved: Files::new() })),
            prepared: None,
            held_back: None,
            notices: Vec::new(),
        }
    }

    /// The level file being played.
    pub fn path(&self) -> String {
        self.target.lock().unwrap_or_else(PoisonError::into_inner).path.clone()
    }

    /// Starts watching every file that has been read or tried. `wake` is called, on another thread, when `poll` has news.
    pub fn watch(&mut self, wake: impl Fn() + Send + 'static) {
        if !self.target.lock().unwrap_or_else(PoisonError::into_inner).assets.storage().can_change() {
            return;
        }
        let ((sender, receiver), target) = (channel(), Arc::downgrade(&self.target));
        self.prepared = Some(receiver);
        std::thread::spawn(move || prepare_saves(&target, &sender, wake));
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
        while let Some(prepared) = self.prepared.as_ref().and_then(|receiver| receiver.try_recv().ok()) {
            self.commit(prepared);
        }
        if let Some((_, errors)) = self.held_back.take_if(|(since, _)| since.elapsed() >= GRACE) {
            self.refuse(errors);
        }
        self.take_output();
        self.flush_recording(false);
        if let Some(level) = self.level() {
            let mut target = self.target.lock().unwrap_or_else(PoisonError::into_inner);
            if target.path != level.path()
                || !Arc::ptr_eq(&target.assets, &level.assets)
                || target.unsaved != self.document.files
            {
                *target = Target {
                    path: level.path().into(),
                    assets: level.assets.clone(),
                    unsaved: self.document.files.clone(),
                };
            }
        }
        self.take_notices()
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }

    pub(in crate::project) fn take_output(&mut self) {
        for output in self.runtime.iter().flat_map(Runtime::take_output) {
            self.notices.push(match output {
                Output::Print(line) => Notice::Print(line),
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

    pub(in crate::project) fn commit(&mut self, prepared: Prepared) {
        // It may have been read just before Plumb's own save, which it must not take back.
        let is_ahead = |(path, bytes): &(&String, &Arc<[u8]>)| {
            prepared.disk.bytes(path).as_ref() != Ok(bytes) && prepared.disk.storage().read(path).as_ref() == Ok(bytes)
        };
        let ahead: Vec<_> =
            self.written.iter().filter(is_ahead).map(|(path, it)| (path.clone(), Ok(it.clone()))).collect();
        let Prepared { path, changed, disk, on_disk, unsaved, overlaid } = match ahead.is_empty() {
            true => prepared,
            false => Prepared::new(
                prepared.path,
                prepared.changed,
                prepared.disk.with_changes(ahead),
                self.document.files.clone(),
            ),
        };
        let (running, files) = (self.level(), &self.document.files);
        let overlaid = match &running {
            // The player may have gone on to another level while this one was being read, and the designer may have edited.
            Some(running) if running.path() != path => {
                overlay(running.path(), &disk, &Level::load(&disk, running.path()), files)
            }
            _ if unsaved != *files => overlay(&path, &disk, &on_disk, files),
            _ => overlaid,
        };
        self.held_back = None;
        let applied = overlaid.and_then(|Overlaid { level, files, lost }| {
            let is_same = running.as_ref().is_some_and(|running| running.assets.differing(&level.assets).is_empty());
            let summary = match &running {
                _ if is_same && self.errors.is_empty() => None,
                None => Some(self.begin(level)?),
                Some(running) => {
                    let reply = self.submit(Entry::Reload(level))?;
                    self.tell_new_warnings(running, reply.warnings);
                    Some(reply.text)
                }
            };
            self.document.saved_level = None;
            if std::mem::replace(&mut self.document.files, files) != self.document.files {
                self.keep_unsaved();
            }
            for edit in lost {
                let message =
                    format!("an unsaved edit has ended, because it does not fit the file as it was saved: {edit}");
                self.warn(Problem::new(message, "make it again if you still want it"));
            }
            Ok(summary)
        });
        match applied {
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
        self.record_save(&changed);
    }

    pub(in crate::project) fn tell_new_warnings(&mut self, before: &Level, warnings: Vec<Diagnostic>) {
        let is_new = |warning: &Diagnostic| before.warnings.iter().all(|known| known.message != warning.message);
        self.notices.extend(warnings.into_iter().filter(is_new).map(Notice::Diagnostic));
    }
}

/// Runs until the session is dropped.
fn prepare_saves(target: &Weak<Mutex<Target>>, sender: &Sender<Prepared>, wake: impl Fn()) -> Option<()> {
    let current = || {
        let mut target = target.upgrade()?.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if !target.unsaved.is_empty() {
            target.assets = as_saved(&target.assets, &target.unsaved);
        }
        Some(target)
    };
    let mut watcher = Watcher::new();
    // The newest version of the files on the disk, good or not.
    let mut latest = current()?.assets;
    loop {
        // The running version may have read files of its own since, for `require` or the next level.
        let mut known = current()?.assets.files();
        known.extend(latest.files());
        let changes = watcher.changes(&known);
        if changes.is_empty() {
            continue;
        }
        let Target { path, assets: running, unsaved } = current()?;
        let changed = changes.iter().map(|(path, _)| path.clone()).collect();
        let (own, theirs) = (latest.files(), running.files());
        latest = latest.with_changes(theirs.into_iter().filter(|(path, _)| !own.contains_key(path)).chain(changes));
        sender.send(Prepared::new(path, changed, latest.clone(), unsaved)).ok()?;
        wake();
    }
}
