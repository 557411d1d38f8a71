//! Which changes to the world have been shown to leave a way on.
//!
//! Order matters: losing a key is harmless once its door is open. So a change is cleared only for moments that have
//! got as far as one from which the player went on to win with it.

use super::archive::Archive;
use super::facts::{Fact, Sort};
use crate::digest::Digest;
use std::collections::BTreeSet;

/// A moment's changes, with those that are alike taken as one, such as any coin or any count of coins.
type Kinds = BTreeSet<u64>;

#[derive(Default)]
pub struct Wins {
    /// The changes of each moment that needs no more checking.
    moments: BTreeSet<Vec<Fact>>,
    /// The changes with which the goal was reached.
    at_goal: BTreeSet<Vec<Fact>>,
}

fn kinds(archive: &Archive, changes: &[Fact]) -> Kinds {
    let kind = |fact: &Fact| match fact.sort {
        Sort::Other => fact.value,
        Sort::State if archive.value_count(fact.subject) > 3 => fact.subject,
        _ => Digest::default().word(fact.subject).word(fact.value).finish(),
    };
    changes.iter().filter(|fact| archive.counts(fact)).map(kind).collect()
}

impl Wins {
    pub fn add(&mut self, moments: impl IntoIterator<Item = Vec<Fact>>) {
        self.moments.extend(moments);
    }

    pub fn add_at_goal(&mut self, changes: Vec<Fact>) {
        self.at_goal.insert(changes);
    }

    /// Gives a function that counts how many of a moment's changes have yet to be cleared.
    pub fn unchecked(&self, archive: &Archive) -> impl Fn(&[Fact]) -> usize {
        let at_goal = self.at_goal.iter().map(|changes| kinds(archive, changes));
        let needed = at_goal.reduce(|all, one| &all & &one).unwrap_or_default();
        // Each moment's changes, after those of them that its way on may have depended on.
        let with_needs = |changes: &Vec<Fact>| {
            let solid: Vec<Fact> = changes.iter().filter(|fact| fact.sort == Sort::Physical).copied().collect();
            let all = kinds(archive, changes);
            (&(&all & &needed) | &kinds(archive, &solid), all)
        };
        let moments: BTreeSet<(Kinds, Kinds)> = self.moments.iter().map(with_needs).collect();
        move |changes| {
            let own = kinds(archive, changes);
            let no_further: Vec<_> =
                moments.iter().filter(|(needs, _)| needs.is_subset(&own)).map(|(_, all)| all).collect();
            own.iter().filter(|kind| !no_further.iter().any(|moment| moment.contains(kind))).count()
        }
    }
}
