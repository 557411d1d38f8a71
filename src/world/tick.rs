//! The phases of a tick, around the scripts' turns.

use super::World;
use super::component::{Phase, Settle};
use super::events::{Detail, Event, EventKind};
use crate::gravity::Scripted;
use std::cell::RefCell;

/// What a profile tells apart, in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Scripts,
    Movers,
    Gravity,
    Characters,
    Bodies,
    Touches,
    Events,
}

impl Stage {
    pub const ALL: [Self; 7] =
        [Self::Scripts, Self::Movers, Self::Gravity, Self::Characters, Self::Bodies, Self::Touches, Self::Events];
}

/// Told as each stage ends, by whoever has a clock.
pub type Stopwatch<'a> = &'a dyn Fn(Stage);

impl World {
    /// Starts the next tick, ahead of its timers and `on_tick`.
    pub fn begin_tick(&mut self) {
        // The window after a touch is measured up to the press, which came before this tick.
        self.run_phase(Phase::Input);
        self.tick += 1;
        self.run_phase(Phase::Begin);
    }

    /// Moves everything. The world is lent out while gravity is sensed, so that a scripted field can read it.
    pub fn step(cell: &RefCell<World>, scripted: Scripted, lap: Stopwatch) {
        {
            let world = &mut *cell.borrow_mut();
            // Not before the scripts, which must still see how fast each mover went in the last tick.
            world.physics.begin_tick();
            world.run_phase(Phase::Movers);
            world.settle(Settle::Done);
            world.run_phase(Phase::Wake);
        }
        lap(Stage::Movers);
        World::run_plans(cell, scripted);
        lap(Stage::Characters);
        World::run_senses(cell, scripted);

        let world = &mut *cell.borrow_mut();
        world.run_phase(Phase::Pull);
        lap(Stage::Gravity);
        world.run_phase(Phase::Sweeps);
        lap(Stage::Characters);
        world.run_phase(Phase::Bodies);
        lap(Stage::Bodies);
        world.run_phase(Phase::Follow);
        world.run_phase(Phase::Report);
        world.report_touches();
        lap(Stage::Touches);
    }

    /// Ends a tick once its events have been delivered. This may leave more of them.
    pub fn end_tick(&mut self) {
        self.run_phase(Phase::End);
    }

    fn report_touches(&mut self) {
        let events = &mut self.events;
        let mut tell_both = |(a, b), kind| {
            for (target, other) in [(a, b), (b, a)] {
                events.push(Event { target, kind, detail: Detail::Other(other), order: events.len() as u32 });
            }
        };
        self.physics.update_touches(|pair, has_begun| {
            tell_both(pair, if has_begun { EventKind::Touch } else { EventKind::Untouch })
        });
        for pair in self.physics.touch_pairs() {
            tell_both(*pair, EventKind::Touching);
        }
    }
}
