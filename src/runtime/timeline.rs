//! Rewinding. Looking at the past changes nothing; only resuming from it does.
//!
//! In the past, the world is the recorded one with the designer's latest edits laid on top. Those edits are not in the
//! journal, so the recorded future is still there to scrub through and to predict from.

use super::history::History;
use super::latest::{Latest, Tuned};
use super::marks::{Mark, MarkKind, Marks};
use super::{Entry, Reply, Runtime, Snapshot, Trail};
use crate::diagnostic::Diagnostic;
use crate::id::EntityId;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

pub struct Timeline {
    history: History,
    latest: Latest,
    marks: Marks,
    past: Option<Past>,
}

struct Past {
    /// The world as it was recorded, before any entry of its frame.
    recorded: Snapshot,
    edits: Vec<Entry>,
}

impl Timeline {
    /// Starts at the runtime's present, and keeps about `budget` bytes.
    pub fn new(runtime: &Runtime, budget: usize) -> Self {
        let latest = Latest::new(&runtime.world());
        Self { history: History::new(runtime, budget), latest, marks: Marks::default(), past: None }
    }

    pub fn is_in_past(&self) -> bool {
        self.past.is_some()
    }

    /// The frames that can be sought.
    pub fn range(&self, runtime: &Runtime) -> RangeInclusive<u64> {
        let end = runtime.journal.frames_played;
        self.history.start().min(end)..=end
    }

    pub fn bytes(&self) -> usize {
        self.history.bytes()
    }

    pub fn marks(&self) -> &VecDeque<Mark> {
        &self.marks.list
    }

    pub fn mark_error(&mut self, runtime: &Runtime, error: &Diagnostic) {
        if self.past.is_none() {
            self.marks.add(runtime.frame(), MarkKind::Error, error.message.clone());
        }
    }

    /// Each level that has been played, with its tuning.
    pub fn tuned(&self) -> impl Iterator<Item = &Tuned> {
        self.latest.levels.values()
    }

    /// Call once a level that is not being played has had its tuning saved.
    pub fn forget_tuning(&mut self, path: &str) {
        self.latest.levels.remove(path);
    }

    /// Call after each tick in the present, with the time that it took.
    pub fn after_tick(&mut self, runtime: &mut Runtime, seconds: f64) {
        self.marks.note_entries(runtime);
        self.marks.note_events(runtime);
        self.history.after_tick(runtime, seconds);
        self.marks.forget_before(self.history.start());
    }

    /// Call after submitting or resuming, with the time that it took.
    pub fn after_entries(&mut self, runtime: &mut Runtime, seconds: f64) {
        if self.past.is_none() {
            self.marks.note_entries(runtime);
            self.history.after_entries(runtime, seconds);
        }
    }

    /// As `Runtime::submit`. In the past, input is ignored and an edit waits for `resume` to be journalled.
    pub fn submit(&mut self, runtime: &mut Runtime, entry: Entry) -> Result<Reply, Vec<Diagnostic>> {
        let is_edit = !entry.is_input();
        let reply = match &mut self.past {
            None => runtime.submit(entry),
            Some(_) if !is_edit => Ok(Reply::default()),
            Some(past) => past.edit(runtime, entry),
        };
        if is_edit {
            self.latest.note(&runtime.world());
        }
        reply
    }

    /// Shows a frame, or the nearest that is kept. At the last one, edits made in the past enter the journal.
    pub fn seek(&mut self, runtime: &mut Runtime, frame: u64) {
        let range = self.range(runtime);
        let frame = frame.clamp(*range.start(), *range.end());
        if frame == runtime.frame() {
            return;
        }
        let shown = self.past.take().map(|past| past.recorded);
        if shown.is_none() {
            self.latest.note(&runtime.world());
        }
        let keyframe = self.history.before(frame);
        let from = shown.as_ref().filter(|shown| (keyframe.frame..=frame).contains(&shown.frame)).unwrap_or(keyframe);
        self.past = runtime.muted(|runtime| {
            runtime.restore(from);
            while runtime.frame() < frame {
                runtime.tick();
                runtime.take_output();
            }
            if frame == *range.end() {
                runtime.catch_up();
                return None;
            }
            let recorded = runtime.snapshot();
            Some(Past { recorded, edits: self.latest.bring_up(runtime) })
        });
        if self.past.is_none() {
            self.bring_up(runtime);
        }
    }

    /// Journals whatever the present lacks of the latest edits, as on coming back to a level that was tuned.
    pub fn bring_up(&mut self, runtime: &mut Runtime) {
        for entry in runtime.muted(|runtime| self.latest.bring_up(runtime)) {
            runtime.journal.record(runtime.frame(), entry);
        }
        self.latest.note(&runtime.world());
    }

    /// Makes the frame on show the present: cuts the journal there, and appends the latest edits.
    /// `on_cut` is called between the two.
    pub fn resume(&mut self, runtime: &mut Runtime, on_cut: impl FnOnce(&Runtime)) {
        let Some(past) = self.past.take() else { return };
        runtime.journal.cut(runtime.frame());
        on_cut(runtime);
        self.history.cut(runtime);
        self.marks.cut(runtime);
        // Afresh, so that nothing that the window asked of the world meanwhile can have left a trace.
        past.reapply(runtime);
        past.edits.into_iter().for_each(|entry| runtime.journal.record(runtime.frame(), entry));
        self.latest.note(&runtime.world());
        self.latest.forget_unborn(&runtime.world());
    }

    /// Where an entity really went from the frame on show. It ends where the journal does.
    pub fn recorded_trail(&self, runtime: &mut Runtime, id: EntityId, ticks: u64, go_on: impl Fn() -> bool) -> Trail {
        let Some(past) = &self.past else { return Trail::default() };
        let ticks = ticks.min(runtime.journal.frames_played - runtime.frame());
        runtime.aside(|runtime| {
            runtime.restore(&past.recorded);
            Trail::follow(runtime, id, ticks, go_on)
        })
    }
}

impl Past {
    fn edit(&mut self, runtime: &mut Runtime, entry: Entry) -> Result<Reply, Vec<Diagnostic>> {
        let reply = runtime.apply(&entry);
        if reply.is_err() && !matches!(entry, Entry::Console(_)) {
            return reply;
        }
        // Only where a slider stops counts, not what it pushed aside on the way. Nor do saves pile up.
        let is_tuned =
            !self.recorded.world.tuning.is_empty() || self.edits.iter().any(|it| matches!(it, Entry::Tune(..)));
        let is_replaced = |last: &mut Entry| match (&*last, &entry) {
            (Entry::Tune(a, old), Entry::Tune(b, new)) => a == b && old.path == new.path,
            (Entry::Reload(_), Entry::Reload(_)) => !is_tuned,
            _ => false,
        };
        let replaced = self.edits.pop_if(is_replaced);
        self.edits.push(entry);
        if replaced.is_some() {
            self.reapply(runtime);
        }
        reply
    }

    fn reapply(&self, runtime: &mut Runtime) {
        runtime.muted(|runtime| {
            runtime.restore(&self.recorded);
            self.edits.iter().for_each(|entry| drop(runtime.apply(entry)));
        });
    }
}
