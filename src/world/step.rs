//! The order of a tick.

use super::World;
use super::events::{Detail, EventKind};
use crate::gravity::Scripted;
use crate::movement::ride::Phase;
use crate::physics::Role;
use std::cell::RefCell;

/// The parts of a tick, in order.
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
    /// Starts the next tick, ahead of its timers and `on_tick`. Returns the actions pressed and released for it.
    pub fn begin_tick(&mut self) -> Vec<(crate::level::Text, bool)> {
        // The window after a touch is measured up to the press, which came before this tick.
        let actions = self.take_actions();
        self.tick += 1;
        self.screen.expire(self.time());
        actions
    }

    /// Moves everything. The world is lent out while gravity is sensed, so that a scripted field can read it.
    pub fn step(cell: &RefCell<World>, scripted: Scripted, lap: Stopwatch) {
        let (disturbed, mut sensed) = {
            let world = &mut *cell.borrow_mut();
            // Not before the scripts, which must still see how fast each mover went in the last tick.
            world.physics.begin_tick();
            world.step_movers();
            world.wake_steered_bodies();
            (world.fields.take_disturbed(), std::mem::take(&mut world.scratch.sensed))
        };
        lap(Stage::Movers);
        cell.borrow().sense_all(disturbed, scripted, &mut sensed);

        let world = &mut *cell.borrow_mut();
        for sensed in &sensed {
            world.remember(sensed);
            if world.physics[sensed.id].traits.role == Role::Body {
                world.pull_body(sensed.id, &sensed.surroundings);
            }
        }
        lap(Stage::Gravity);
        for sensed in &sensed[..world.groups.characters.len()] {
            world.step_character(sensed.id, sensed.surroundings);
        }
        for index in 0..world.groups.projectiles.len() {
            world.step_projectile(world.groups.projectiles[index]);
        }
        sensed.clear();
        world.scratch.sensed = sensed;
        lap(Stage::Characters);
        world.physics.step(&mut world.scratch.vicinity);
        lap(Stage::Bodies);
        world.catch_up();
        world.finish_step();
        lap(Stage::Touches);
    }

    /// Brings along what is attached to, riding on or following the things that have just moved themselves.
    fn catch_up(&mut self) {
        self.follow_free_entities();
        if self.find_rides(Phase::Bodies).is_none() && !self.scratch.rides.is_empty() {
            self.commit_rides();
            self.follow_free_entities();
        }
        self.place_trailers(false);
    }

    fn follow_free_entities(&mut self) {
        for index in 0..self.groups.carriers.len() {
            let id = self.groups.carriers[index];
            if !self.physics[id].is_asleep() {
                self.follow_up(id);
            }
        }
    }

    fn finish_step(&mut self) {
        for index in 0..self.groups.cycling_fields.len() {
            self.switch_field(self.groups.cycling_fields[index]);
        }
        self.update_magnets();
        self.report_bumps();
        for index in 0..self.groups.passengers.len() {
            self.physics.stir(self.groups.passengers[index]);
        }
        let events = &mut self.events;
        let mut tell_both = |(a, b), kind| {
            for (target, other) in [(a, b), (b, a)] {
                events.push(super::Event { target, kind, detail: Detail::Other(other), order: events.len() as u32 });
            }
        };
        self.physics.update_touches(|pair, has_begun| {
            tell_both(pair, if has_begun { EventKind::Touch } else { EventKind::Untouch })
        });
        self.physics.touch_pairs().iter().for_each(|pair| tell_both(*pair, EventKind::Touching));
    }
}
