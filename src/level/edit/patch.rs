//! A change to the text of some files, which can be undone, joined to another, and followed.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

/// `old`, which starts at that byte, becomes `new`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Splice(pub usize, pub String, pub String);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FilePatch {
    /// In order and apart. Places count in the old text.
    splices: Vec<Splice>,
    /// Where an entity that was cut out started, and where it now starts.
    moves: Vec<(usize, usize)>,
}

/// By each file's path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch(pub BTreeMap<String, FilePatch>);

impl Splice {
    fn end(&self) -> usize {
        self.0 + self.1.len()
    }

    fn growth(&self) -> isize {
        self.2.len() as isize - self.1.len() as isize
    }
}

impl FilePatch {
    /// The one splice that leads from a text to another.
    pub fn between(old: &str, new: &str) -> Self {
        let same = |(a, b): &(char, char)| a == b;
        let start: usize = old.chars().zip(new.chars()).take_while(same).map(|(it, _)| it.len_utf8()).sum();
        let (old, new) = (&old[start..], &new[start..]);
        let end: usize = old.chars().rev().zip(new.chars().rev()).take_while(same).map(|(it, _)| it.len_utf8()).sum();
        let mut patch = Self::default();
        patch.push(Splice(start, old[..old.len() - end].into(), new[..new.len() - end].into()));
        patch
    }

    /// Adds a change to the text as this patch leaves it.
    pub fn push(&mut self, next: Splice) {
        for (_, to) in self.moves.iter_mut().filter(|(_, to)| *to >= next.end()) {
            *to = to.saturating_add_signed(next.growth());
        }
        let (mut first, mut shift) = (0, 0);
        let now = |splice: &Splice, shift: isize| splice.0.saturating_add_signed(shift);
        while let Some(before) = self.splices.get(first).filter(|it| now(it, shift) + it.2.len() < next.0) {
            (first, shift) = (first + 1, shift + before.growth());
        }
        // It swallows those that it touches. `covered` is the end of what `old` accounts for, in the present text.
        let start = self.splices.get(first).map_or(next.0, |touched| now(touched, shift).min(next.0));
        let (at, mut last, mut covered) = (start.saturating_add_signed(-shift), first, start);
        let (mut old, mut head, mut tail) = (String::new(), "", "");
        while let Some(touched) = self.splices.get(last).filter(|it| now(it, shift) <= next.end()) {
            let from = now(touched, shift);
            if from > covered {
                old += &next.1[covered - next.0..from - next.0];
            }
            old += &touched.1;
            if from < next.0 {
                head = &touched.2[..next.0 - from];
            }
            tail = &touched.2[(next.end() - from).min(touched.2.len())..];
            (covered, last, shift) = (from + touched.2.len(), last + 1, shift + touched.growth());
        }
        old += &next.1[(covered - next.0).min(next.1.len())..];
        let joined = Splice(at, old, [head, &next.2, tail].concat());
        self.splices.splice(first..last, (joined.1 != joined.2).then_some(joined));
    }

    /// Says that the entity which started at `from` in the old text now starts at `to`.
    pub fn note_move(&mut self, from: usize, to: usize) {
        self.moves.push((from, to));
    }

    pub fn inverse(&self) -> Self {
        let mut shift = 0;
        let undo = |splice: &Splice| {
            let at = splice.0.saturating_add_signed(shift);
            shift += splice.growth();
            Splice(at, splice.2.clone(), splice.1.clone())
        };
        let moves = self.moves.iter().map(|(from, to)| (*to, *from)).collect();
        Self { splices: self.splices.iter().map(undo).collect(), moves }
    }

    fn then(&mut self, next: &Self) {
        let undone = self.inverse();
        let back = undone.follower();
        let moved = next.moves.iter().filter_map(|(from, to)| Some((back.entity(*from)?, *to)));
        let moved: Vec<_> = moved.collect();
        self.moves.retain(|(from, _)| moved.iter().all(|(again, _)| again != from));
        for splice in next.splices.iter().rev() {
            self.push(splice.clone());
        }
        self.moves.extend(moved);
    }

    /// `None` if it was made for another text.
    pub fn apply(&self, text: &str) -> Option<String> {
        let (mut new, mut done) = (String::with_capacity(text.len() + 256), 0);
        for splice in &self.splices {
            new += text.get(done..splice.0)?;
            done = splice.0.checked_add(splice.1.len()).filter(|end| text.get(splice.0..*end) == Some(&splice.1))?;
            new += &splice.2;
        }
        Some(new + &text[done..])
    }

    pub fn follower(&self) -> Follower<'_> {
        let mut shifts = vec![0];
        for splice in &self.splices {
            shifts.push(shifts[shifts.len() - 1] + splice.growth());
        }
        Follower { patch: self, shifts }
    }
}

/// Finds in the new text what was in the old.
pub struct Follower<'a> {
    patch: &'a FilePatch,
    /// How much the text has grown before each splice, and after the last.
    shifts: Vec<isize>,
}

impl Follower<'_> {
    fn passed(&self, at: usize) -> usize {
        self.patch.splices.partition_point(|splice| splice.end() <= at)
    }

    /// `None` if that byte was replaced.
    pub fn byte(&self, at: usize) -> Option<usize> {
        let passed = self.passed(at);
        let is_kept = self.patch.splices.get(passed).is_none_or(|next| next.0 > at);
        is_kept.then(|| at.saturating_add_signed(self.shifts[passed]))
    }

    /// An entity is its opening bracket, wherever that has been taken.
    pub fn entity(&self, start: usize) -> Option<usize> {
        let moved = self.patch.moves.iter().find(|(from, _)| *from == start);
        moved.map(|(_, to)| *to).or_else(|| self.byte(start))
    }

    /// `None` if anything within it has changed.
    pub fn untouched(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let passed = self.passed(range.start);
        let start = range.start.saturating_add_signed(self.shifts[passed]);
        self.patch.splices.get(passed).is_none_or(|next| next.0 >= range.end).then(|| start..start + range.len())
    }
}

impl Patch {
    pub fn is_empty(&self) -> bool {
        self.0.values().all(|file| file.splices.is_empty())
    }

    pub fn inverse(&self) -> Self {
        Self(self.0.iter().map(|(path, file)| (path.clone(), file.inverse())).collect())
    }

    /// This one, and then the next.
    pub fn then(mut self, next: &Self) -> Self {
        for (path, file) in &next.0 {
            self.0.entry(path.clone()).or_default().then(file);
        }
        self.0.retain(|_, file| !file.splices.is_empty());
        self
    }

    pub fn bytes(&self) -> usize {
        let splices = self.0.values().flat_map(|file| &file.splices);
        self.0.len() * 512 + splices.map(|it| size_of::<Splice>() + it.1.len() + it.2.len()).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(2000))]

        #[test]
        fn joined_patches_do_what_their_splices_did_in_turn(
            rounds in prop::collection::vec(prop::collection::vec((0..30usize, 0..4usize, "[0-9]{0,3}"), 1..5), 1..4),
        ) {
            let first = "abcdefghijklmnopqrstuvwxyz";
            let (mut text, mut whole) = (first.to_owned(), FilePatch::default());
            for splices in rounds {
                let mut patch = FilePatch::default();
                for (at, length, new) in splices {
                    let range = at.min(text.len())..(at + length).min(text.len());
                    patch.push(Splice(range.start, text[range.clone()].into(), new.clone()));
                    text.replace_range(range, &new);
                }
                whole.then(&patch);
            }
            prop_assert_eq!(whole.apply(first), Some(text.clone()));
            prop_assert_eq!(whole.inverse().apply(&text), Some(first.to_owned()));
            for (at, letter) in first.char_indices() {
                prop_assert_eq!(whole.follower().byte(at), text.find(letter));
            }
        }
    }
}
