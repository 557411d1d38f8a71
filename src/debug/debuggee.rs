//! The run that is being debugged: what leads it, going back in it, and saves.

use crate::diagnostic::Diagnostic;
use crate::level::{Assets, Level};
use crate::project::Disk;
use crate::runtime::recording::Playback;
use crate::runtime::{Entry, Runtime, Snapshot};
use crate::testing::{self, Options, TestRun};
use std::ops::Range;
use std::sync::Arc;

/// Ticks between snapshots at first. When there are too many, every other one goes.
const FIRST_INTERVAL: u64 = 60;
const MOST_KEYFRAMES: usize = 256;

/// Where each new tick's input comes from.
enum Lead {
    /// Nobody, up to this tick.
    Nobody(u64),
    /// With whether a save has taken the run off the recording's course.
    Recording(Box<Playback>, bool),
    /// A coroutine is in no snapshot, so going back starts the test again.
    Test(Box<TestRun>, String, Options),
    Window,
}

/// What is said of a run that has ended, and its errors.
pub type Ending = (String, Vec<Diagnostic>);

pub struct Debuggee {
    pub runtime: Runtime,
    /// The tick that `advance` runs next. 0 is the launch.
    pub next_tick: u64,
    lead: Lead,
    /// From between two ticks, oldest first.
    keyframes: Vec<Snapshot>,
    interval: u64,
    /// The files as the disk last had them, with errors or not.
    files: Arc<Assets>,
}

impl Debuggee {
    fn new(runtime: Runtime, lead: Lead) -> Self {
        let assets = runtime.world().level.assets.clone();
        let files = assets.with_changes(Disk::changed_texts(&assets));
        Self { runtime, next_tick: 0, lead, keyframes: Vec::new(), interval: FIRST_INTERVAL, files }
    }

    pub fn level(runtime: Runtime, ticks: Option<u64>) -> Self {
        Self::new(runtime, Lead::Nobody(ticks.unwrap_or(u64::MAX)))
    }

    /// `runtime` has been launched as the window's was.
    pub fn behind_window(runtime: Runtime) -> Self {
        Self::new(runtime, Lead::Window)
    }

    pub fn recording(playback: Playback, runtime: Runtime) -> Self {
        Self::new(runtime, Lead::Recording(Box::new(playback), false))
    }

    /// The test that `filter` names, or else the first whose name holds it.
    pub fn test(files: &Arc<Assets>, file: &str, filter: &str, options: Options) -> Result<Self, Vec<Diagnostic>> {
        let (run, runtime) = testing::start_one(files, file, filter, &options)?;
        Ok(Self::new(runtime, Lead::Test(Box::new(run), file.into(), options)))
    }

    pub fn is_led_by_window(&self) -> bool {
        matches!(self.lead, Lead::Window)
    }

    /// Whether the next tick is a new one, in a run that may never end.
    pub fn is_idling(&self) -> bool {
        matches!(self.lead, Lead::Nobody(u64::MAX)) && !self.has_played_next()
    }

    pub fn has_played_next(&self) -> bool {
        self.next_tick <= self.runtime.journal.frames_played
    }

    /// Runs the launch or a tick. What scripts say is left to the observer.
    pub fn advance(&mut self) -> Option<Ending> {
        if self.next_tick == 0 {
            let launch = self.runtime.launch.clone().expect("it has been launched");
            self.runtime.take_output();
            self.runtime.launch(&launch).ok();
            self.next_tick = 1;
            return None;
        }
        let frame = self.runtime.frame();
        let is_due = self.keyframes.last().is_none_or(|last| frame >= last.frame + self.interval);
        if is_due && !matches!(self.lead, Lead::Test(..)) {
            self.take_keyframe();
        }
        let ending = if self.has_played_next() {
            self.runtime.tick();
            None
        } else {
            self.lead_on()
        };
        self.runtime.take_output();
        self.next_tick += 1;
        ending
    }

    fn lead_on(&mut self) -> Option<Ending> {
        let runtime = &mut self.runtime;
        runtime.catch_up();
        let (verdict, errors) = match &mut self.lead {
            Lead::Nobody(last) if runtime.frame() >= *last || runtime.world().has_quit() => ("the run ended", vec![]),
            Lead::Nobody(_) | Lead::Window => {
                runtime.tick();
                return None;
            }
            Lead::Recording(playback, is_changed) => {
                let frame = runtime.frame();
                match playback.advance(runtime)? {
                    Ok(()) if !*is_changed => (playback.success(), vec![]),
                    Err(difference) if !*is_changed => ("the replay stopped", vec![difference]),
                    _ if runtime.frame() > frame => return None,
                    _ => ("the replay's input has been played with the saved changes, unchecked, and ended", vec![]),
                }
            }
            Lead::Test(run, ..) => {
                let result = run.advance(runtime);
                run.printed.clear();
                result?
                    .map_or_else(|failure| ("the test failed", failure.diagnostics), |()| ("the test passed", vec![]))
            }
        };
        Some((format!("{verdict} at tick {}, hash {:016x}", runtime.frame(), runtime.hash()), errors))
    }

    fn take_keyframe(&mut self) {
        if self.keyframes.len() == MOST_KEYFRAMES {
            self.keyframes = std::mem::take(&mut self.keyframes).into_iter().step_by(2).collect();
            self.interval *= 2;
        }
        self.keyframes.push(self.runtime.snapshot());
    }

    /// Makes `next_tick` that tick or an earlier one. A test gets a new runtime.
    pub fn rewind_to(&mut self, tick: u64) -> Result<(), Vec<Diagnostic>> {
        if let Lead::Test(run, file, options) = &self.lead {
            let (pinned, files) = (self.runtime.launch.as_ref().map(|it| it.level.assets.clone()), self.files.clone());
            *self = Self {
                files,
                ..Self::test(&pinned.unwrap_or(self.files.clone()), file, &run.case.name, options.clone())?
            };
            return Ok(());
        }
        let later = self.keyframes.partition_point(|keyframe| keyframe.frame < tick);
        if let Some(keyframe) = self.keyframes.get(later.saturating_sub(1)) {
            self.runtime.restore(keyframe);
        }
        self.next_tick = if tick == 0 { 0 } else { self.runtime.frame() + 1 };
        Ok(())
    }

    /// Takes what the window has played. Returns whether that replaces ticks which have been run here.
    pub fn follow(&mut self, frames: Range<u64>, entries: Vec<(u64, Entry)>) -> bool {
        self.keyframes.retain(|keyframe| keyframe.frame <= frames.start);
        let is_behind = frames.start < self.runtime.frame();
        self.runtime.journal.replace(frames, entries);
        is_behind
    }

    /// Takes up the files that have been saved, and returns their names. A test starts again with them. Any other run
    /// has them from its next tick on, with the input that it already had.
    pub fn take_saves(&mut self) -> Result<Vec<String>, Vec<Diagnostic>> {
        // A recording may hold other versions of its files, which are no reason to reload.
        let running = self.runtime.world().level.clone();
        for path in running.assets.files().keys() {
            self.files.bytes(path).ok();
        }
        let changes = if self.is_led_by_window() { Vec::new() } else { Disk::changed_texts(&self.files) };
        let names: Vec<String> = changes.iter().map(|(path, _)| path.clone()).collect();
        if names.is_empty() {
            return Ok(names);
        }
        self.files = self.files.with_changes(changes);
        if let Lead::Test(run, file, options) = &self.lead {
            *self = Self::test(&self.files, file, &run.case.name, options.clone())?;
            return Ok(names);
        }
        let level = Level::load(&self.files, running.path())?;
        self.runtime.scripts.check(&level)?;
        let frame = self.runtime.frame();
        self.keyframes.retain(|keyframe| keyframe.frame <= frame);
        self.runtime.journal.insert_save(frame, level);
        if let Lead::Recording(_, is_changed) = &mut self.lead {
            *is_changed = true;
        }
        Ok(names)
    }
}
