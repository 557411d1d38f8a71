//! A known route as a line to race against.

use super::place::{Manner, Spot, Stance};
use super::route::Input;
use crate::id::EntityId;
use crate::world::World;

/// A player this near to a mark, in places, is as far on as the route was there.
const NEAR: f32 = 0.5;

/// Where the route was as one of its steps began.
#[derive(Clone)]
pub struct Mark {
    pub spot: Spot,
    pub player: EntityId,
    pub manner: Manner,
    pub base: Option<EntityId>,
    pub input: Input,
    /// What the step before met, if the goal depends on that.
    pub must_meet: Option<EntityId>,
}

pub struct Guide {
    pub marks: Vec<Mark>,
}

impl Guide {
    /// The first mark after `reached` that cannot be skipped, or else the last.
    pub fn next_required(&self, reached: usize) -> usize {
        (reached + 1..self.marks.len()).find(|at| self.marks[*at].must_meet.is_some()).unwrap_or(self.marks.len() - 1)
    }

    /// The furthest mark that the player has now matched.
    pub fn advance(&self, world: &World, stance: &Stance, met: &[EntityId], reached: usize) -> usize {
        let required = self.next_required(reached);
        if self.marks[required].must_meet.is_some_and(|id| met.contains(&id)) {
            return required;
        }
        let is_here = |at: &usize| {
            let mark = &self.marks[*at];
            (mark.player, mark.manner) == (stance.player, stance.manner)
                && mark.manner != Manner::Airborne
                && mark.spot.position(world).distance(stance.position) < NEAR * stance.cell
        };
        // Anywhere on new ground is as good as where the route first came to it.
        let is_same_ground =
            |mark: &Mark| (mark.player, mark.manner, mark.base) == (stance.player, stance.manner, stance.base);
        let on_ground = || {
            self.marks[..required].iter().position(is_same_ground).filter(|at| stance.base.is_some() && *at > reached)
        };
        // One who is back on ground that the route has left for good has lost the way since.
        let fallen_back = || {
            let since = self.marks[..=reached].iter().rposition(|mark| mark.must_meet.is_some()).unwrap_or(0);
            let last = self.marks.iter().rposition(is_same_ground)?;
            (stance.base.is_some() && (since..reached).contains(&last)).then_some(last)
        };
        (reached + 1..required).rev().find(is_here).or_else(on_ground).or_else(fallen_back).unwrap_or(reached)
    }

    /// What the route stood on for the first time after `reached`, in order, up to what it next had to meet.
    pub fn things_ahead(&self, reached: usize) -> Vec<EntityId> {
        let required = self.next_required(reached);
        let mut things = Vec::new();
        for base in self.marks[reached..required].iter().filter_map(|mark| mark.base) {
            if !things.contains(&base) && self.marks[..=reached].iter().all(|mark| mark.base != Some(base)) {
                things.push(base);
            }
        }
        things.extend(self.marks[required].must_meet);
        things
    }
}
