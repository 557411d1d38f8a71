//! Pausing and quitting. While the game stands still, a tick serves only its menu, its fade and the level's input.

use super::input::Action;
use super::prelude::*;

#[derive(Clone, Default)]
pub struct Flow {
    pub is_paused: bool,
    /// From the call until the next tick. It outlasts a change of level, which `has_quit` does not.
    pub is_quitting: bool,
    pub has_quit: bool,
}

impl World {
    pub fn has_quit(&self) -> bool {
        self.flow.is_quitting || self.flow.has_quit
    }

    pub fn is_still(&self) -> bool {
        self.flow.is_paused || self.has_quit()
    }

    /// All that the world does in a tick while it stands still. Returns what the level's script is to hear.
    pub fn stand_still(&mut self) -> Vec<Action> {
        self.flow.has_quit |= std::mem::take(&mut self.flow.is_quitting);
        if self.flow.has_quit {
            self.input.take_while_still();
            return Vec::new();
        }
        self.work_menu();
        self.screen.fade.advance(self.dt());
        self.input.take_while_still()
    }

    /// Takes over what goes on from one level to the next.
    pub fn carry_on_from(&mut self, old: &World) {
        self.flow.is_quitting = old.flow.is_quitting;
        self.screen.fade = old.screen.fade.clearing();
    }
}

impl Component for Flow {
    fn sync(_: &mut World, _: &Transition) {}

    fn step(_: &mut World, _: Phase) {}

    fn digest(&self, hashes: &mut Hashes) {
        let Self { is_paused, is_quitting, has_quit } = *self;
        hashes.level.flag(is_paused).flag(is_quitting).flag(has_quit);
    }

    fn unshared_bytes(&self, _: &Self) -> usize {
        0
    }
}
