//! When it pays to stand still. Each moment that a search keeps is shown here, and a few are waited out.

use super::archive::Cell;
use super::facts::MOST_TIMERS;
use super::planner::LONGEST_WAIT;
use super::steering::Aim;
use super::switches::Wired;
use crate::id::EntityId;
use crate::level::Text;
use crate::world::World;
use rustc_hash::FxHashMap;

/// Which of the moments on a mover, or with a timer running, are waited out.
const WAITED_OUT: [usize; 4] = [1, 3, 12, 40];
/// Fewer are for a task, since one that chases the player never ends.
const TASKS_WAITED_OUT: [usize; 2] = [1, 12];
/// A door that takes longer than this, in seconds, is waited for.
const SLOW_DOOR: f32 = 1.0;
/// A timer that runs out sooner than the first, in seconds, does so during any try. Nobody waits for one after the second.
const TIMERS_WAITED_FOR: std::ops::Range<f32> = 0.5..120.0;

#[derive(Default)]
pub struct Waits {
    /// How many moments have been kept on each thing that follows a path.
    boardings: FxHashMap<EntityId, usize>,
    /// How many have been kept while a timer of each name ran.
    countdowns: FxHashMap<Text, usize>,
    /// How many while each switch was acting, and while a task of each function was under way.
    switchings: FxHashMap<EntityId, usize>,
    tasks: FxHashMap<u64, usize>,
}

fn is_chosen(count: &mut usize) -> bool {
    *count += 1;
    WAITED_OUT.contains(count)
}

impl Waits {
    /// A restless player gets off a ferry before it leaves, so some of the first to board one stay for these seconds.
    pub fn for_a_ride(&mut self, cell: &Cell, at_start: &World) -> Option<f32> {
        let mut above = at_start.ancestors(cell.stance.spot.on.filter(|base| at_start.get(*base).is_some())?);
        let (mover, path) = above.find_map(|id| Some((id, at_start[id].def.path.as_ref()?)))?;
        let seconds = (crate::movement::path::duration(path) as f32).min(LONGEST_WAIT);
        is_chosen(self.boardings.entry(mover).or_default()).then_some(seconds)
    }

    /// A door may open for one who only waits.
    pub fn for_timers(&mut self, cell: &Cell) -> Option<f32> {
        let (world, mut longest) = (cell.snapshot.as_ref()?.world(), None);
        let timers = world.timers.single().filter(|(.., due)| (due - world.time()) as f32 >= TIMERS_WAITED_FOR.start);
        for (_, method, due) in timers.take(MOST_TIMERS) {
            let left = (due - world.time()) as f32;
            if TIMERS_WAITED_FOR.contains(&left) && is_chosen(self.countdowns.entry(method.clone()).or_default()) {
                longest = Some(left + 0.3);
            }
        }
        longest
    }

    /// A switch may have a `delay`, and its door may be slow.
    pub fn for_switches(&mut self, cell: &Cell, switches: &[Wired]) -> Option<f32> {
        let world = cell.snapshot.as_ref()?.world();
        let acting = switches.iter().map(|wired| (wired.id, wired.seconds_to_act(world)));
        let mut slow = acting.filter(|(_, seconds)| *seconds > SLOW_DOOR);
        slow.find(|(id, _)| is_chosen(self.switchings.entry(*id).or_default())).map(|(_, seconds)| seconds + 0.3)
    }

    /// A task may go through many waits before it opens anything.
    pub fn for_a_task(&mut self, cell: &Cell) -> Option<Aim> {
        let is_due = |count: &mut usize| is_chosen(count) && TASKS_WAITED_OUT.contains(count);
        let (task, _) = cell.tasks.iter().find(|(_, function)| is_due(self.tasks.entry(*function).or_default()))?;
        Some(Aim::Outlast(*task))
    }
}
