//! The steps that can be undone and redone.

use crate::diagnostic::Source;
use crate::level::patch::Patch;
use crate::level::{FileType, Level, paths};
use crate::runtime::{Entry, Future};
use std::collections::VecDeque;
use std::sync::Arc;

/// The oldest steps are forgotten past this many, or past this many bytes of text.
const MOST_STEPS: usize = 1000;
const MOST_BYTES: usize = 128 << 20;

pub struct Step {
    /// As in `moved gem`.
    pub what: String,
    pub effect: Effect,
}

pub enum Effect {
    /// A patch, and the text that it left in each of its files.
    Text(Patch, Vec<Arc<Source>>),
    /// A save from a text editor: each file's text before and after.
    Saved(Vec<[Arc<Source>; 2]>),
    /// A change to the running game alone: the entry that made it, and one that takes it back.
    Live(Entry, Entry),
    /// Play went on from the past, and this had been its future.
    Cut(Future),
}

impl Effect {
    pub fn of_patch(patch: Patch, level: &Level) -> Self {
        let texts = patch.0.keys().filter_map(|path| level.source(path).ok()).collect();
        Self::Text(patch, texts)
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Text(_, texts) => texts.iter().map(|source| source.text.len()).sum(),
            Self::Saved(texts) => texts.iter().flatten().map(|source| source.text.len()).sum(),
            Self::Live(..) | Self::Cut(_) => 0,
        }
    }
}

#[derive(Default)]
pub struct History {
    pub done: VecDeque<Step>,
    pub undone: VecDeque<Step>,
}

impl History {
    /// A new edit, after which nothing can be redone.
    pub fn add(&mut self, what: impl Into<String>, effect: Effect) {
        self.undone.clear();
        self.insert(what, effect);
    }

    /// A step that leaves those that were undone to be redone.
    pub fn insert(&mut self, what: impl Into<String>, effect: Effect) {
        self.done.push_back(Step { what: what.into(), effect });
        let mut bytes = 0;
        let fits = |step: &&Step| {
            bytes += step.effect.bytes();
            bytes <= MOST_BYTES
        };
        let kept = self.done.iter().rev().take(MOST_STEPS).take_while(fits).count().max(1);
        self.done.drain(..self.done.len() - kept);
    }

    /// Makes a save from outside a step, so that what it overwrote can be brought back.
    pub fn insert_save(&mut self, old: &Level, new: &Level) {
        let mut changed = old.assets.differing(&new.assets);
        changed.retain(|path| FileType::of(path) == Some(FileType::Level));
        let texts: Vec<_> =
            changed.iter().filter_map(|it| Some([old.source(it).ok()?, new.source(it).ok()?])).collect();
        if texts.iter().any(|[before, after]| before.text != after.text) {
            let names: Vec<&str> = texts.iter().map(|[_, after]| paths::file_name(&after.path)).collect();
            self.insert(format!("saved {} outside", names.join(", ")), Effect::Saved(texts));
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Effect) -> bool) {
        for steps in [&mut self.done, &mut self.undone] {
            steps.retain(|step| is_kept(&step.effect));
        }
    }
}
