//! The one owner of the designer's edits: each file's text where it differs from the disk's, and the steps to undo.

pub mod merging;
pub mod rescue;

use crate::diagnostic::Source;
use crate::level::patch::Patch;
use crate::level::{Assets, Level};
use crate::runtime::{Entry, Future};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// The oldest steps are forgotten past this many, or past this many bytes of text.
const MOST_STEPS: usize = 1000;
const MOST_BYTES: usize = 128 << 20;

/// A file that has been edited.
#[derive(Clone, PartialEq)]
pub struct Unsaved {
    pub saved: Arc<[u8]>,
    pub edited: Arc<[u8]>,
}

/// By path.
pub type Files = BTreeMap<String, Unsaved>;

/// The same files without the unsaved edits.
pub fn as_saved(assets: &Assets, unsaved: &Files) -> Arc<Assets> {
    let on_disk = unsaved.iter().filter(|(path, _)| !path.to_lowercase().ends_with(".lua"));
    assets.with_changes(on_disk.map(|(path, file)| (path.clone(), Ok(file.saved.clone()))))
}

pub struct Step {
    /// As in `moved gem`.
    pub what: String,
    pub effect: Effect,
}

pub enum Effect {
    /// A patch, and the text that it left in each of its files.
    Text(Patch, Vec<Arc<Source>>),
    /// A change to the running game alone: the entry that made it, and one that takes it back.
    Live(Entry, Entry),
    /// Play went on from the past, and this had been its future.
    Cut(Future),
}

/// Edits that will be one step, such as a drag.
pub struct Gesture {
    pub what: String,
    /// What is settled, and the level that it led to.
    pub settled: Patch,
    pub base: Arc<Level>,
    /// What the next try will replace, and the level that it led to.
    pub tried: Patch,
    pub shown: Arc<Level>,
}

#[derive(Default)]
pub struct Document {
    pub files: Files,
    pub done: VecDeque<Step>,
    pub undone: VecDeque<Step>,
    pub gesture: Option<Gesture>,
    /// False while all that is unsaved came from `--set`.
    pub is_by_hand: bool,
    /// The running level as the disk has it, once that has been asked for.
    pub saved_level: Option<Arc<Level>>,
}

impl Effect {
    pub fn of_patch(patch: Patch, level: &Level) -> Self {
        let texts = patch.0.keys().filter_map(|path| level.source(path).ok()).collect();
        Self::Text(patch, texts)
    }
}

impl Document {
    /// Takes note of the files that a patch has changed.
    pub fn follow(&mut self, patch: &Patch, old: &Level, new: &Level) {
        for path in patch.0.keys() {
            let bytes = |level: &Level| match path == level.path() && level.is_inline() {
                true => level.span.source.text.as_bytes().into(),
                false => level.assets.bytes(path).unwrap_or_default(),
            };
            let saved = self.files.remove(path).map_or_else(|| bytes(old), |file| file.saved);
            let file = Unsaved { saved, edited: bytes(new) };
            self.files.extend((file.saved != file.edited).then(|| (path.clone(), file)));
        }
    }

    pub fn forget_cuts(&mut self) {
        for steps in [&mut self.done, &mut self.undone] {
            steps.retain(|step| !matches!(step.effect, Effect::Cut(_)));
        }
    }

    pub fn add_step(&mut self, step: Step) {
        self.undone.clear();
        self.done.push_back(step);
        let mut bytes = 0;
        let fits = |step: &&Step| {
            if let Effect::Text(_, texts) = &step.effect {
                bytes += texts.iter().map(|source| source.text.len()).sum::<usize>();
            }
            bytes <= MOST_BYTES
        };
        let kept = self.done.iter().rev().take(MOST_STEPS).take_while(fits).count().max(1);
        self.done.drain(..self.done.len() - kept);
    }
}
