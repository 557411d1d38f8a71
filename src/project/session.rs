//! A level that is running and being edited. Files are read and checked on another thread, so a frame never waits.

use super::Watcher;
use super::recorder::Recorder;
use super::time::Repeat;
use crate::diagnostic::Diagnostic;
use crate::level::{Assets, Level};
use crate::runtime::{Entry, Launch, Runtime, Setting, Timeline};
use crate::script::{Output, Saved};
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

/// The level file being played, and the version of the files that it runs on.
type Target = Mutex<(String, Arc<Assets>)>;

pub(super) struct Prepared {
    pub path: String,
    pub changed: Vec<String>,
    pub level: Result<Arc<Level>, Vec<Diagnostic>>,
}

pub struct Session {
    /// `None` until the level has loaded once.
    pub runtime: Option<Runtime>,
    /// Why the last save was refused, and the errors of suspended scripts. A good save clears them.
    pub errors: Vec<Diagnostic>,
    /// Why the last save was refused is among `errors`.
    pub(super) is_refused: bool,
    pub(super) settings: Vec<Setting>,
    saved: Saved,
    /// The bytes of history to keep, once there is a runtime.
    pub(super) budget: Option<usize>,
    pub(super) timeline: Option<Timeline>,
    pub(super) recorder: Option<Recorder>,
    pub(super) repeat: Repeat,
    pub(super) edit_count: u64,
    target: Arc<Target>,
    prepared: Option<Receiver<Prepared>>,
    pub(super) held_back: Option<(Instant, Vec<Diagnostic>)>,
    pub(super) notices: Vec<Notice>,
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
            repeat: Repeat::default(),
            edit_count: 0,
            target: Arc::new(Mutex::new((path.to_owned(), assets))),
            prepared: None,
            held_back: None,
            notices: Vec::new(),
        }
    }

    /// The level file being played.
    pub fn path(&self) -> String {
        self.target.lock().unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    /// Starts watching every file that has been read or tried. `wake` is called, on another thread, when `poll` has news.
    pub fn watch(&mut self, wake: impl Fn() + Send + 'static) {
        if !self.target.lock().unwrap_or_else(PoisonError::into_inner).1.storage().can_change() {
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
        if let Some(level) = self.runtime.as_ref().map(|runtime| runtime.world().level.clone()) {
            let mut target = self.target.lock().unwrap_or_else(PoisonError::into_inner);
            if target.0 != level.path() || !Arc::ptr_eq(&target.1, &level.assets) {
                *target = (level.path().into(), level.assets.clone());
            }
        }
        std::mem::take(&mut self.notices)
    }

    pub(super) fn take_output(&mut self) {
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

    pub(super) fn commit(&mut self, Prepared { path, changed, level }: Prepared) {
        let running = self.runtime.as_ref().map(|runtime| runtime.world().level.clone());
        // The player may have gone on to another level while this one was being read.
        let level = match (&running, level) {
            (Some(running), Ok(stale)) if running.path() != path => Level::load(&stale.assets, running.path()),
            (_, level) => level,
        };
        self.held_back = None;
        let is_same = |level: &Arc<Level>| {
            running.as_ref().is_some_and(|running| running.assets.differing(&level.assets).is_empty())
        };
        if self.errors.is_empty() && level.as_ref().is_ok_and(is_same) {
            return;
        }
        let applied = level.and_then(|level| match self.runtime {
            None => self.begin(level),
            Some(_) => self
                .minding_tuning("a save changed that property or removed its entity", |it| {
                    it.submit(Entry::Reload(level))
                })
                .map(|reply| {
                    let is_new = |warning: &Diagnostic| {
                        running.iter().flat_map(|level| &level.warnings).all(|known| known.message != warning.message)
                    };
                    self.notices.extend(reply.warnings.into_iter().filter(is_new).map(Notice::Diagnostic));
                    reply.text
                }),
        });
        match applied {
            Ok(summary) => {
                self.errors.clear();
                self.is_refused = false;
                let tick = self.runtime.as_ref().map_or(0, |runtime| runtime.world().tick);
                let summary = if summary.is_empty() { summary } else { format!(": {summary}") };
                self.notices.push(Notice::Reloaded(format!("reloaded {} at tick {tick}{summary}", changed.join(", "))));
            }
            Err(errors) => self.held_back = Some((Instant::now(), errors)),
        }
    }
}

/// Runs until the session is dropped.
fn prepare_saves(target: &Weak<Target>, sender: &Sender<Prepared>, wake: impl Fn()) -> Option<()> {
    let current = || Some(target.upgrade()?.lock().unwrap_or_else(PoisonError::into_inner).clone());
    let mut watcher = Watcher::new();
    // The newest version of the files, good or not.
    let mut latest = current()?.1;
    loop {
        // The running version may have read files of its own since, for `require` or the next level.
        let mut known = current()?.1.files();
        known.extend(latest.files());
        let changes = watcher.changes(&known);
        if changes.is_empty() {
            continue;
        }
        let (path, running) = current()?;
        let changed = changes.iter().map(|(path, _)| path.clone()).collect();
        let (own, theirs) = (latest.files(), running.files());
        latest = latest.with_changes(theirs.into_iter().filter(|(path, _)| !own.contains_key(path)).chain(changes));
        sender.send(Prepared { level: Level::load(&latest, &path), path, changed }).ok()?;
        wake();
    }
}
