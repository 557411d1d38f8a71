//! The slow tries that a stalled search owes before it may say no: standing on each thing, holding each action there,
//! outwaiting a clock, and dropping into each small hole. A restless player never does these by chance.

use super::archive::{Archive, Cell};
use super::holes::hole_in_place;
use super::landmarks::Landmark;
use super::place::Manner;
use super::planner::{Choice, least};
use super::question::Rules;
use super::steering::Aim;
use crate::digest::Digest;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// A search is stalled after so many ticks with nothing new met or done, or after a fifth of its budget.
const STALL: u64 = 6000;
/// The seconds of a stay and of a wait in the first pass. Each later pass takes `GROWTH` times as long over them.
const STAY: f32 = 6.0;
const WAIT: f32 = 75.0;
const GROWTH: f32 = 4.0;
/// For each tick of other tries, so many go to the list.
const SHARE: f32 = 0.3;
const TRIES_AT_A_HOLE: usize = 3;

#[derive(Default)]
pub struct Checklist {
    /// Each aim with its seconds. The cell to start from is chosen when its turn comes, except for that of the start.
    waiting: VecDeque<(Aim, f32, Option<usize>)>,
    /// The passes that have been begun since the last progress.
    passes: i32,
    /// In ticks of other tries: how many there have been, and how many at the last progress.
    ticks: u64,
    last_progress: u64,
    /// The ticks that the list may spend.
    credit: f32,
    has_stalled: bool,
    /// How many places have been looked at for holes, and the patches in which one was found.
    probed: usize,
    holes: FxHashSet<u64>,
}

impl Checklist {
    /// Call after each try that is not from the list.
    pub fn count(&mut self, ticks: u64, rules: &Rules) {
        self.ticks += ticks;
        if self.is_stalled(rules) {
            self.credit += ticks as f32 * SHARE;
            self.has_stalled = true;
        }
    }

    /// What was tried before may work now, so the list begins again.
    pub fn note_progress(&mut self) {
        if self.passes > 1 {
            self.waiting.clear();
        }
        (self.last_progress, self.passes) = (self.ticks, 0);
    }

    fn is_stalled(&self, rules: &Rules) -> bool {
        self.ticks - self.last_progress >= ((STALL as f32 * rules.slowness) as u64).min(rules.question.ticks / 5)
    }

    pub fn has_stalled(&self) -> bool {
        self.has_stalled
    }

    /// Whether the first pass has been made since the last progress.
    pub fn is_done(&self) -> bool {
        self.passes > 1 || (self.passes == 1 && self.waiting.is_empty())
    }

    /// The next try, if it is time for one. The first pass waits for no credit once half of the budget is `spent`.
    pub fn next(&mut self, archive: &Archive, landmarks: &[Landmark], rules: &Rules, spent: u64) -> Option<Choice> {
        if !self.is_stalled(rules) {
            return None;
        }
        if self.waiting.is_empty() {
            self.begin_pass(archive, landmarks, rules);
        }
        let (ticks, budget) = (self.waiting.front()?.1 * rules.tick_rate as f32, rules.question.ticks);
        let is_urgent = self.passes <= 1 && spent > budget / 2;
        if !is_urgent && (self.credit < ticks || ticks > budget.saturating_sub(spent) as f32 / 2.0) {
            return None;
        }
        self.credit -= ticks;
        let (aim, seconds, cell) = self.waiting.pop_front()?;
        let cell = cell.filter(|cell| archive.cells[*cell].snapshot.is_some());
        Some(Choice { cell: cell.or_else(|| start_for(&aim, archive, landmarks, rules))?, aim, seconds })
    }

    /// The tries at any holes in the places that have not yet been looked at.
    pub fn holes(&mut self, archive: &Archive, rules: &Rules) -> Vec<Choice> {
        let mut tries = Vec::new();
        while self.has_stalled
            && let Some(place) = archive.places.get(self.probed)
        {
            self.probed += 1;
            let open = place.cells.iter().find_map(|at| Some((*at, archive.cells[*at].snapshot.as_ref()?)));
            let (Some((cell, snapshot)), Manner::Standing) = (open, place.stance.manner) else { continue };
            let Some(hole) = hole_in_place(snapshot.world(), &archive.cells[cell].stance) else { continue };
            if self
                .holes
                .insert(Digest::default().id(hole.on).vector((hole.local / (3.0 * rules.unit)).floor()).finish())
            {
                tries.extend((0..TRIES_AT_A_HOLE).map(|_| Choice { cell, aim: Aim::Drop(hole), seconds: 2.5 }));
            }
        }
        tries
    }

    fn begin_pass(&mut self, archive: &Archive, landmarks: &[Landmark], rules: &Rules) {
        let longer = libm::powf(GROWTH, self.passes as f32);
        self.passes += 1;
        for landmark in landmarks.iter().filter(|it| it.reacts && it.meetings > 0) {
            let buttons = match self.passes {
                1 if landmark.hears_actions => rules.buttons.for_using().collect(),
                1 => rules.buttons.own.clone(),
                _ => rules.buttons.all(),
            };
            for held in [0].iter().chain(&buttons) {
                self.waiting.push_back((Aim::Stay(landmark.id, *held), STAY * longer, None));
            }
        }
        self.waiting.push_back((Aim::Outwait, WAIT * longer, Some(0)));
        if archive.cells.iter().any(|cell| cell.worth > 0.0) {
            self.waiting.push_back((Aim::Outwait, WAIT * longer, None));
        }
    }
}

/// Where most has been achieved, and for a stay near to its entity.
fn start_for(aim: &Aim, archive: &Archive, landmarks: &[Landmark], rules: &Rules) -> Option<usize> {
    let landmark = landmarks.iter().find(|it| matches!(aim, Aim::Stay(id, _) if *id == it.id));
    let score = |cell: &Cell| {
        let distance = landmark.map_or(0.0, |it| it.distance(cell.stance.position) / rules.unit);
        distance - cell.worth * 2.0 + cell.tries as f32 * 0.2 + cell.tally.cost as f32 * 1e-4
    };
    least(archive.open_cells().filter(|(_, cell)| cell.stance.manner != Manner::Airborne), score)
}
