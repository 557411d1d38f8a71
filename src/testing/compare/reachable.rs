//! The grounds and pickups that can be reached in only one version of a level.

use super::pairs::Pairs;
use crate::diagnostic::Diagnostic;
use crate::id::EntityId;
use crate::runtime::{Runtime, Snapshot};
use crate::search::{Footprint, Question, Report, pickups, search_on_threads};
use std::collections::BTreeSet;

pub struct Reachable {
    pub pairs: Pairs,
    /// What was lost and what was gained, each as an entity of its own side.
    pub only: [Vec<EntityId>; 2],
    /// Where the player has stood, before and after.
    pub ground: [Vec<Footprint>; 2],
    /// Why the answer may be incomplete.
    pub doubt: Option<String>,
}

struct Side {
    runtime: Runtime,
    pickups: Vec<EntityId>,
    reached: BTreeSet<EntityId>,
    ground: Vec<Footprint>,
}

impl Side {
    fn survey(&mut self, wanted: Vec<EntityId>, ticks: u64, threads: usize) -> Result<Report, Diagnostic> {
        let question = Question { is_survey: true, wanted, ticks, ..Question::default() };
        let mut report = search_on_threads(&self.runtime, question, threads, &mut |_| true)?;
        self.reached.extend(self.pickups.iter().filter(|id| report.met.contains_key(id)));
        self.reached.extend(report.ground.iter().filter_map(|it| it.spot.on));
        self.reached.retain(|id| self.runtime.world().get(*id).is_some());
        self.ground.append(&mut report.ground);
        Ok(report)
    }
}

impl Reachable {
    pub fn survey(starts: &[Snapshot; 2], ticks: u64, threads: usize) -> Result<Self, Diagnostic> {
        let pairs = Pairs::of(starts.each_ref().map(Snapshot::world));
        let mut sides = starts.each_ref().map(|start| {
            let mut runtime = Runtime::empty();
            runtime.branch_from(start);
            Side { pickups: pickups(start), runtime, reached: BTreeSet::new(), ground: Vec::new() }
        });
        let mut doubt = None;
        for side in &mut sides {
            let report = side.survey(side.pickups.clone(), ticks, threads)?;
            doubt = doubt.or(Report { undecided: 0, ..report }.doubt());
        }
        let only = |sides: &[Side; 2], side: usize| -> Vec<EntityId> {
            let is_shared =
                |id: &EntityId| pairs.other(side, *id).is_some_and(|it| sides[1 - side].reached.contains(&it));
            sides[side].reached.iter().copied().filter(|id| !is_shared(id)).collect()
        };
        // One survey may have come by something by luck, so the other is sent for it before it is named.
        for side in 0..2 {
            let mut wanted: Vec<_> =
                only(&sides, 1 - side).into_iter().filter_map(|id| pairs.other(1 - side, id)).collect();
            wanted.retain(|id| !starts[side].world().is_part(*id));
            if !wanted.is_empty() {
                sides[side].survey(wanted, ticks / 4, threads)?;
            }
        }
        let only = [0, 1].map(|side| only(&sides, side));
        Ok(Self { pairs, only, ground: sides.map(|side| side.ground), doubt })
    }
}
