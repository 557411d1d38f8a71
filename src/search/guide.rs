//! A known route as a line to race against.

use super::place::{Manner, Spot, Stance};
use super::route::Input;
use crate::id::EntityId;
use crate::world::World;

/// A player this near to a mark, in metres, is as far on as the route was there.
const NEAR: f32 = 1.0;

/// Where the route was as one of its steps began.
#[derive(Clone)]
pub struct Mark {
    pub spot: Spot,
    pub player: EntityId,
    pub manner: Manner,
    pub input: Input,
    /// What the step before met, if the goal depends on that.
    pub must_meet: Option<EntityId>,
}

pub struct Guide {
    pub marks: Vec<Mark>,
}

impl Guide {
    /// The first mark after `reached` that cannot be skipped, or else the last.
    pub fn next_duty(&self, reached: usize) -> usize {
        (reached + 1..self.marks.len()).find(|at| self.marks[*at].must_meet.is_some()).unwrap_or(self.marks.len() - 1)
    }

    /// The furthest mark that the player has now matched.
    pub fn advance(&self, world: &World, stance: &Stance, met: &[EntityId], reached: usize) -> usize {
        let duty = self.next_duty(reached);
        if self.marks[duty].must_meet.is_some_and(|id| met.contains(&id)) {
            return duty;
        }
        let is_here = |at: &usize| {
            let mark = &self.marks[*at];
            (mark.player, mark.manner) == (stance.player, stance.manner)
                && mark.manner != Manner::Airborne
                && mark.spot.position(world).distance(stance.position) < NEAR
        };
        (reached + 1..duty).rev().find(is_here).unwrap_or(reached)
    }
}
