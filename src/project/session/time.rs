//! A session's way through time: ticking, rewinding and looking ahead.

use super::Session;
use super::recording::writer;
use super::repeat::Repeat;
use crate::diagnostic::{Diagnostic, Problem};
use crate::id::EntityId;
use crate::project::document::history::Effect;
use crate::runtime::{Entry, Future, Happened, Reply, Runtime, Timeline, Trail};
use std::time::{Duration, Instant};

/// History is spaced by what it would cost to replay. A test must not depend on how busy its machine is.
fn cost_since(started: Instant) -> f64 {
    if cfg!(test) { 5e-5 } else { started.elapsed().as_secs_f64() }
}

impl Session {
    /// Makes rewinding possible from now on, within about `budget` bytes. Without it, nothing of the past is kept.
    pub fn keep_history(&mut self, budget: usize) {
        self.budget = Some(budget);
        self.begin_keeping();
    }

    pub(super) fn begin_keeping(&mut self) {
        let Some(runtime) = &self.runtime else { return };
        self.timeline = self.timeline.take().or_else(|| Some(Timeline::new(runtime, self.budget?)));
        if let Some(recorder) = &mut self.recorder {
            recorder.begin(runtime);
        }
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_ref()
    }

    /// Goes up with every edit, reload and console line, so that what was foreseen is known to be stale.
    pub fn edit_count(&self) -> u64 {
        self.edit_count
    }

    pub fn is_in_past(&self) -> bool {
        self.timeline.as_ref().is_some_and(Timeline::is_in_past)
    }

    /// The runtime, unless it is showing the past.
    pub fn present(&self) -> Option<&Runtime> {
        if self.is_in_past() { None } else { self.runtime.as_ref() }
    }

    /// Runs a tick. In the past, that first makes it the present.
    pub fn tick(&mut self) {
        if self.is_in_past() {
            self.resume(false);
        }
        let Some(runtime) = &mut self.runtime else { return };
        while let Some((_, input)) = self.repeat.input.pop_front_if(|(due, _)| *due <= runtime.frame()) {
            runtime.submit(input).ok();
        }
        self.drive(Runtime::tick);
        if let Some(runtime) = &self.runtime {
            self.repeat.run_over(runtime);
        }
    }

    /// Lets a test or a recording run at most one tick in the present.
    pub fn drive<T>(&mut self, run: impl FnOnce(&mut Runtime) -> T) -> Option<T> {
        let runtime = self.runtime.as_mut()?;
        let (frame, started) = (runtime.frame(), Instant::now());
        let result = run(runtime);
        if runtime.frame() == frame {
            self.after_entries(started);
            return Some(result);
        }
        let seconds = cost_since(started);
        if let Some(writer) = writer(&mut self.recorder) {
            writer.note_tick(runtime);
        }
        match &mut self.timeline {
            Some(timeline) => timeline.after_tick(runtime, seconds),
            None => runtime.journal.forget_before(usize::MAX),
        }
        self.take_output();
        if self.recorder.as_ref().is_some_and(|recorder| recorder.is_due()) {
            self.flush_recording().ok();
        }
        Some(result)
    }

    /// Applies input or an edit. In the past, input is ignored, and an edit leaves the recorded future as it is.
    pub fn submit(&mut self, entry: Entry) -> Result<Reply, Vec<Diagnostic>> {
        let (started, Some(runtime)) = (Instant::now(), &mut self.runtime) else { return Ok(Reply::default()) };
        self.edit_count += u64::from(!entry.is_input());
        // A window reports its input every frame, and only changes are worth keeping.
        let is_news = match &entry {
            Entry::Stick(stick) => runtime.world().input.stick != *stick,
            Entry::Look(turn) => *turn != [0.0; 2],
            Entry::Action(action, is_pressed) => runtime.world().input.is_held(action) != *is_pressed,
            _ => true,
        };
        let reply = match &mut self.timeline {
            _ if !is_news => return Ok(Reply::default()),
            Some(timeline) => timeline.submit(runtime, entry),
            None => runtime.submit(entry),
        };
        self.after_entries(started);
        reply
    }

    fn after_entries(&mut self, started: Instant) {
        let (false, Some(runtime)) = (self.is_in_past(), &mut self.runtime) else { return };
        let seconds = cost_since(started);
        if let Some(writer) = writer(&mut self.recorder) {
            writer.note_entries(runtime);
        }
        match &mut self.timeline {
            Some(timeline) => timeline.after_entries(runtime, seconds),
            None => runtime.journal.forget_before(usize::MAX),
        }
    }

    /// Shows another frame, with the latest edits in force.
    pub fn seek(&mut self, frame: u64) {
        self.take_output();
        if !self.is_in_past() {
            self.flush_recording().ok();
        }
        if let Some((timeline, runtime)) = self.timeline.as_mut().zip(self.runtime.as_mut()) {
            timeline.seek(runtime, frame);
            self.after_entries(Instant::now());
        }
    }

    /// Makes the frame on show the present. The input that followed it is played again, or else dropped, which can be undone.
    pub fn resume(&mut self, repeats_input: bool) {
        let Some((timeline, runtime)) = self.timeline.as_mut().zip(self.runtime.as_mut()) else { return };
        let repeat = std::mem::take(&mut self.repeat);
        if repeats_input {
            self.repeat = repeat.renewed(runtime);
        }
        let (started, writer) = (Instant::now(), writer(&mut self.recorder));
        let future = timeline.resume(runtime, |runtime| {
            if let Some(writer) = writer {
                writer.note_cut(runtime);
            }
        });
        if !self.is_refused && runtime.scripts.suspended().is_empty() {
            self.errors.clear();
        }
        let dt = runtime.world().dt();
        self.after_entries(started);
        // A cut of any kind ends the run that an earlier one could have been swapped into.
        if let Some(future) = future {
            self.finish_edit();
            self.document.history.retain(|effect| !matches!(effect, Effect::Cut(_)));
            if !repeats_input {
                let what =
                    format!("played on from tick {}, dropping {:.1} s", future.frame, future.ticks() as f32 * dt);
                self.remark(format!("{what}. Ctrl+Z brings that back"));
                self.document.history.insert(what, Effect::Cut(future));
            }
        }
    }

    /// Goes back to a frame, and plays on from there with this input in place of the player's.
    pub fn play_input(&mut self, from: u64, input: Vec<(u64, Entry)>) {
        self.seek(from);
        if self.is_in_past() {
            self.resume(false);
        }
        self.repeat = Repeat::of(input);
    }

    /// Puts back a future that was cut off, and shows its first frame. Returns the one that it replaces.
    pub(super) fn swap_future(&mut self, future: Future) -> Result<Future, Problem> {
        let gone = || Problem::new("that moment is no longer in the history", "history holds about ten minutes");
        let (timeline, runtime) = self.timeline.as_mut().zip(self.runtime.as_mut()).ok_or_else(gone)?;
        let (frame, mut writer) = (future.frame, writer(&mut self.recorder));
        let note = |runtime: &Runtime, happened| match (&mut writer, happened) {
            (Some(writer), Happened::Cut) => writer.note_cut(runtime),
            (Some(writer), Happened::Tick) => writer.note_tick(runtime),
            (None, _) => {}
        };
        let replaced = timeline.swap_future(runtime, future, note).ok_or_else(gone)?;
        (self.repeat, self.edit_count) = (Default::default(), self.edit_count + 1);
        self.after_entries(Instant::now());
        self.seek(frame);
        Ok(replaced)
    }

    /// Whether recorded input is steering, so that the player's own should wait.
    pub fn is_repeating_input(&self) -> bool {
        self.runtime.as_ref().is_some_and(|runtime| runtime.frame() < self.repeat.until)
    }

    /// Where an entity will go if the recorded input meets the present values. A slow level's stops after `time_limit`.
    pub fn trail(&mut self, id: EntityId, ticks: u64, time_limit: Duration) -> Trail {
        let (started, Some(runtime)) = (Instant::now(), &mut self.runtime) else { return Trail::default() };
        let end = runtime.frame() + ticks;
        let input = runtime.recorded_input().chain(&self.repeat.input).take_while(|(frame, _)| *frame < end);
        let input = input.cloned().collect();
        runtime.predict(id, ticks, input, || started.elapsed() < time_limit)
    }

    /// Where it went when this was played. Empty in the present.
    pub fn recorded_trail(&mut self, id: EntityId, ticks: u64, time_limit: Duration) -> Trail {
        let (started, both) = (Instant::now(), self.timeline.as_ref().zip(self.runtime.as_mut()));
        both.map_or_else(Trail::default, |(timeline, runtime)| {
            timeline.recorded_trail(runtime, id, ticks, || started.elapsed() < time_limit)
        })
    }
}
