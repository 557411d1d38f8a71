//! Rewinding. Looking at the past changes nothing; only resuming from it does.
//!
//! In the past, the world is the recorded one with the designer's latest edits laid on top. Those edits are not in the
//! journal, so the recorded future is still there to scrub through and to predict from.

use super::history::History;
use super::latest::Latest;
use super::marks::{Mark, MarkKind, Marks};
use super::past::PastRun;
use super::{Entry, Reply, Runtime, Snapshot, Trail};
use crate::diagnostic::Diagnostic;
use crate::id::EntityId;
use crate::level::patch::Patch;
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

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

/// What came after a frame from which play has since gone another way.
pub struct Future {
    pub frame: u64,
    end: u64,
    entries: Vec<(u64, Entry)>,
}

pub enum Happened {
    Cut,
    Tick,
}

fn replay_to(runtime: &mut Runtime, from: &Snapshot, frame: u64) {
    runtime.restore(from);
    while runtime.frame() < frame {
        runtime.tick();
        runtime.take_output();
    }
}

impl Future {
    /// What the journal holds beyond the runtime's moment.
    fn of(runtime: &Runtime) -> Self {
        let entries = runtime.journal.since(runtime.journal.cursor()).cloned().collect();
        Self { frame: runtime.frame(), end: runtime.journal.frames_played, entries }
    }

    pub fn ticks(&self) -> u64 {
        self.end - self.frame
    }
}

impl Timeline {
    /// Starts at the runtime's present, and keeps about `budget` bytes.
    pub fn new(runtime: &Runtime, budget: usize) -> Self {
        let latest = Latest(runtime.world().level.clone());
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

    /// A copy of all that it keeps, for a question.
    pub fn past_run(&self, runtime: &Runtime) -> PastRun {
        let keyframes: Vec<Snapshot> = self.history.snapshots().cloned().collect();
        let launch = if keyframes[0].frame == 0 && keyframes[0].cursor == 0 { runtime.launch.clone() } else { None };
        PastRun { launch, keyframes, journal: runtime.journal.clone() }
    }

    pub fn marks(&self) -> &VecDeque<Mark> {
        &self.marks.list
    }

    pub fn mark_error(&mut self, runtime: &Runtime, error: &Diagnostic) {
        if self.past.is_none() {
            self.marks.add(runtime.frame(), MarkKind::Error, error.message.clone());
        }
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
            self.note_latest(runtime);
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
            self.note_latest(runtime);
        }
        let keyframe = self.history.before(frame);
        let from = shown.as_ref().filter(|shown| (keyframe.frame..=frame).contains(&shown.frame)).unwrap_or(keyframe);
        self.past = runtime.muted(|runtime| {
            replay_to(runtime, from, frame);
            if frame == *range.end() {
                runtime.catch_up();
                return None;
            }
            let recorded = runtime.snapshot();
            Some(Past { recorded, edits: self.latest.bring_up(runtime).into_iter().collect() })
        });
        if self.past.is_none() {
            self.bring_up(runtime);
        }
    }

    /// Journals whatever the present lacks of the latest edits, as when they were made in the past.
    fn bring_up(&mut self, runtime: &mut Runtime) {
        if let Some(entry) = runtime.muted(|runtime| self.latest.bring_up(runtime)) {
            runtime.journal.record(runtime.frame(), entry);
        }
        self.note_latest(runtime);
    }

    fn note_latest(&mut self, runtime: &Runtime) {
        self.latest = Latest(runtime.world().level.clone());
    }

    /// Makes the frame on show the present: cuts the journal there, and appends the latest edits.
    /// `on_cut` is called between the two. Returns what was cut off.
    pub fn resume(&mut self, runtime: &mut Runtime, on_cut: impl FnOnce(&Runtime)) -> Option<Future> {
        let past = self.past.take()?;
        let future = self.cut(runtime);
        on_cut(runtime);
        // Afresh, so that nothing that the window asked of the world meanwhile can have left a trace.
        past.reapply(runtime);
        for entry in past.edits {
            runtime.journal.record(runtime.frame(), entry);
        }
        self.note_latest(runtime);
        Some(future)
    }

    fn cut(&mut self, runtime: &mut Runtime) -> Future {
        let future = Future::of(runtime);
        runtime.journal.cut(runtime.frame());
        self.history.cut(runtime);
        self.marks.cut(runtime);
        future
    }

    /// Puts back a future that was cut off, by playing it again, and returns the one that it replaces.
    /// `None` if its start is no longer kept.
    pub fn swap_future(
        &mut self,
        runtime: &mut Runtime,
        future: Future,
        mut note: impl FnMut(&Runtime, Happened),
    ) -> Option<Future> {
        self.range(runtime).contains(&future.frame).then_some(())?;
        if self.past.take().is_none() {
            self.note_latest(runtime);
        }
        let replaced = runtime.muted(|runtime| {
            replay_to(runtime, self.history.before(future.frame), future.frame);
            let replaced = self.cut(runtime);
            note(runtime, Happened::Cut);
            let mut entries = future.entries.into_iter().peekable();
            loop {
                while let Some((frame, entry)) = entries.next_if(|(due, _)| *due <= runtime.frame()) {
                    runtime.journal.schedule(frame, entry);
                }
                if runtime.frame() == future.end {
                    runtime.catch_up();
                    return replaced;
                }
                // It is a repeat, in which the clock must stop no script.
                runtime.journal.frames_played = runtime.frame() + 1;
                runtime.tick();
                runtime.take_output();
                note(runtime, Happened::Tick);
                self.after_tick(runtime, 0.0);
            }
        });
        self.bring_up(runtime);
        Some(replaced)
    }

    /// A moment no later than `frame`, or the oldest that is kept, and all that the journal holds after it.
    pub fn recorded_from(&self, runtime: &Runtime, frame: u64) -> (Snapshot, Vec<(u64, Entry)>) {
        let start = self.history.before(frame);
        (start.clone(), runtime.journal.since(start.cursor).cloned().collect())
    }

    /// As `recorded_from`, had the latest edits all been made at `frame`. Past the frame on show there is only input.
    pub fn edited_from(&self, runtime: &Runtime, frame: u64) -> (Snapshot, Vec<(u64, Entry)>) {
        let (start, mut entries) = self.recorded_from(runtime, frame);
        let is_of_files = |entry: &Entry| matches!(entry, Entry::Edit(..) | Entry::Reload(_));
        let (level, applied) = (runtime.world().level.clone(), runtime.journal.cursor().saturating_sub(start.cursor));
        let mut later = entries.split_off(applied.min(entries.len()));
        later.retain(|(_, entry)| entry.is_input());
        entries.retain(|(due, entry)| *due < frame || !is_of_files(entry));
        let reload = (!Arc::ptr_eq(&level, &start.world.level)).then_some(Entry::Reload(level));
        let live = self.past.iter().flat_map(|past| &past.edits).filter(|entry| !is_of_files(entry)).cloned();
        let at = entries.partition_point(|(due, _)| *due < frame);
        entries.splice(at..at, reload.into_iter().chain(live).map(|entry| (frame, entry)));
        entries.append(&mut later);
        (start, entries)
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
        // Only where a drag stops counts, not what it pushed aside on the way. Nor do saves pile up.
        let joined = match (self.edits.last(), &entry) {
            (Some(Entry::Edit(last, _)), Entry::Edit(next, made)) => {
                Some(Entry::Edit(Arc::new(Patch::clone(last).then(next)), made.clone()))
            }
            (Some(Entry::Reload(_)), Entry::Reload(_)) => Some(entry.clone()),
            _ => None,
        };
        let replaced = self.edits.pop_if(|_| joined.is_some());
        if replaced.is_some() {
            self.reapply(runtime);
        }
        let entry = joined.unwrap_or(entry);
        let reply = runtime.apply(&entry);
        if reply.is_ok() || matches!(entry, Entry::Console(_)) {
            self.edits.push(entry);
        } else if let Some(replaced) = replaced {
            self.edits.push(replaced);
            self.reapply(runtime);
        }
        reply
    }

    fn reapply(&self, runtime: &mut Runtime) {
        runtime.muted(|runtime| {
            runtime.restore(&self.recorded);
            for entry in self.edits.iter() {
                drop(runtime.apply(entry));
            }
        });
    }
}
