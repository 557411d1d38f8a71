//! Snapshots of the past, kept within a budget of bytes. Any tick between two of them is found by replaying.

use super::{Entry, Runtime, Snapshot};
use crate::level::{EntityDef, Level, Placement};
use std::collections::VecDeque;
use std::sync::Arc;

/// For snapshots, the journal and the versions of the level that they pin. A quarter of 64 MB is left for what the
/// estimates miss.
pub const HISTORY_BUDGET: usize = 48 << 20;
/// The usual number of ticks between snapshots.
const INTERVAL: u64 = 120;
/// Where ticks are slow, snapshots come sooner, to keep seeking quick. Any closer and they would fill the budget at once.
const SHORTEST_INTERVAL: u64 = 15;
/// Seconds of replaying that call for a new snapshot.
const COST: f64 = 0.015;
/// Thinning may leave this many seconds of replaying between two snapshots, and this many ticks.
const THINNED_COST: f64 = 0.03;
const THINNED_INTERVAL: u64 = INTERVAL * 8;

struct Keyframe {
    snapshot: Snapshot,
    /// What it does not share with the one before. The first shares nearly all with the running world.
    bytes: usize,
    /// What leads up to it from the one before.
    stretch: Stretch,
}

#[derive(Clone, Copy, Default)]
struct Stretch {
    seconds: f64,
    journal_bytes: usize,
}

pub struct History {
    /// Never empty.
    keyframes: VecDeque<Keyframe>,
    /// What has happened since the last keyframe.
    open: Stretch,
    /// How much of the journal has been counted, and the level that it led to.
    counted: (usize, Arc<Level>),
    /// The first frame that can be sought.
    start: u64,
    budget: usize,
    bytes: usize,
}

impl History {
    pub fn new(runtime: &Runtime, budget: usize) -> Self {
        let mut history = Self {
            keyframes: VecDeque::new(),
            open: Stretch::default(),
            counted: (runtime.journal.cursor(), runtime.world().level.clone()),
            start: runtime.frame(),
            budget,
            bytes: 0,
        };
        history.take_keyframe(runtime);
        history
    }

    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The latest snapshot from which `frame` can be reached.
    pub fn before(&self, frame: u64) -> &Snapshot {
        let later = self.keyframes.partition_point(|keyframe| keyframe.snapshot.frame <= frame);
        &self.keyframes[later.saturating_sub(1)].snapshot
    }

    /// Oldest first.
    pub fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        self.keyframes.iter().map(|keyframe| &keyframe.snapshot)
    }

    /// Call at the end of the journal, after a tick that took `seconds`.
    pub fn after_tick(&mut self, runtime: &mut Runtime, seconds: f64) {
        self.count(runtime, seconds);
        let ticks = runtime.frame() - self.before(u64::MAX).frame;
        if ticks >= INTERVAL || (ticks >= SHORTEST_INTERVAL && self.open.seconds >= COST) {
            self.take_keyframe(runtime);
        }
        self.fit(runtime);
    }

    /// Call at the end of the journal, after entries that took `seconds` to apply.
    pub fn after_entries(&mut self, runtime: &mut Runtime, seconds: f64) {
        self.count(runtime, seconds);
        self.fit(runtime);
    }

    /// Forgets what came after the runtime's frame, where the journal has just been cut.
    pub fn cut(&mut self, runtime: &Runtime) {
        while self.keyframes.len() > 1 && self.before(u64::MAX).frame > runtime.frame() {
            self.open = self.keyframes.pop_back().map_or(self.open, |keyframe| keyframe.stretch);
        }
        let kept = self.keyframes.iter().map(|keyframe| keyframe.bytes + keyframe.stretch.journal_bytes);
        self.bytes = kept.sum::<usize>() + self.open.journal_bytes;
        self.counted.0 = runtime.journal.cursor();
    }

    fn count(&mut self, runtime: &Runtime, seconds: f64) {
        let mut bytes = 0;
        let mut pin = |level: &Arc<Level>| {
            let before = std::mem::replace(&mut self.counted.1, level.clone());
            if Arc::ptr_eq(&before, level) { 0 } else { level_bytes(level, &before) }
        };
        for (_, entry) in runtime.journal.since(self.counted.0) {
            // Twice, since the journal's buffer grows by doubling.
            bytes += 2 * size_of::<(u64, Entry)>();
            bytes += match entry {
                Entry::Reload(level) => pin(level),
                Entry::Edit(patch, _) => patch.bytes(),
                Entry::Console(line) => line.len(),
                Entry::Tune(..) | Entry::Act(_) => 256,
                _ => 0,
            };
        }
        self.counted.0 = runtime.journal.cursor();
        self.open.seconds += seconds;
        self.open.journal_bytes += bytes;
        self.bytes += bytes;
    }

    fn take_keyframe(&mut self, runtime: &Runtime) {
        let snapshot = runtime.snapshot();
        let bytes = snapshot.unshared_bytes(self.keyframes.back().map_or(&snapshot, |last| &last.snapshot));
        // Only a snapshot holds on to the level that an edit made, or that a script went on to.
        let (level, before) =
            (&snapshot.world.level, std::mem::replace(&mut self.counted.1, snapshot.world.level.clone()));
        let pinned = if Arc::ptr_eq(level, &before) { 0 } else { level_bytes(level, &before) };
        self.open.journal_bytes += pinned;
        self.bytes += bytes + pinned;
        self.keyframes.push_back(Keyframe { snapshot, bytes, stretch: std::mem::take(&mut self.open) });
    }

    fn fit(&mut self, runtime: &mut Runtime) {
        while self.bytes > self.budget {
            if self.thin() {
                continue;
            }
            if self.keyframes.len() == 1 {
                if self.open.journal_bytes <= self.budget / 2 {
                    return;
                }
                // Saves alone have filled it. This snapshot may hold entries of its own frame, which is then past undoing.
                self.take_keyframe(runtime);
                self.start = runtime.frame() + 1;
            }
            let dropped = self.keyframes.pop_front().map_or(0, |keyframe| keyframe.bytes);
            let first = &mut self.keyframes[0];
            self.bytes -= dropped + std::mem::take(&mut first.stretch).journal_bytes;
            self.start = self.start.max(first.snapshot.frame);
            runtime.journal.forget_before(first.snapshot.cursor);
        }
    }

    /// Drops the oldest snapshot that seeking can do without. Those in the latest quarter stay, as they are used most.
    fn thin(&mut self) -> bool {
        let can_go = |at: &usize| {
            let [before, this, after] = [at - 1, *at, at + 1].map(|at| &self.keyframes[at]);
            let ticks = after.snapshot.frame - before.snapshot.frame;
            let is_quick = this.stretch.seconds + after.stretch.seconds <= THINNED_COST;
            ticks <= if is_quick { THINNED_INTERVAL } else { INTERVAL }
        };
        let Some(at) = (1..self.keyframes.len() * 3 / 4).find(can_go) else { return false };
        let Some(Keyframe { bytes, stretch, .. }) = self.keyframes.remove(at) else { return false };
        let joined = self.keyframes[at].snapshot.unshared_bytes(&self.keyframes[at - 1].snapshot);
        self.bytes = self.bytes + joined - bytes - std::mem::replace(&mut self.keyframes[at].bytes, joined);
        self.keyframes[at].stretch.seconds += stretch.seconds;
        self.keyframes[at].stretch.journal_bytes += stretch.journal_bytes;
        true
    }
}

/// About what a version of the level takes beyond what it shares with the one before.
fn level_bytes(level: &Level, before: &Level) -> usize {
    /// A file is held as bytes and as text, and compiled or indexed as well.
    const PER_FILE_BYTE: usize = 6;
    let placements = level.entities.len() + level.prefabs.values().map(Vec::len).sum::<usize>();
    let changed = before.assets.differing(&level.assets);
    let changed: usize = changed.iter().filter_map(|path| level.assets.bytes(path).ok()).map(|it| it.len()).sum();
    size_of::<Level>()
        + placements * (size_of::<Placement>() + size_of::<EntityDef>() + 400)
        + level.assets.file_count() * 200
        + level.span.source.text.len()
        + changed * PER_FILE_BYTE
}
