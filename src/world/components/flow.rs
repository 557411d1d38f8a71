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
        menu::work_menu(self);
        screen::advance_fade(self);
        self.input.take_while_still()
    }
}

impl Component for Flow {
    const LEVEL_READINGS: &[Reading] =
        &[Reading::new("paused", Kind::Bool, "", "While it is true, the world and its time stand still.").writable()];

    fn read_level(world: &World, key: &str) -> Option<Answer> {
        (key == "paused").then(|| world.flow.is_paused.into())
    }

    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        let (EntityId::LEVEL, ["paused"]) = (id, path) else { return None };
        world.flow.is_paused = *value == Value::Bool(true);
        Some(Ok(()))
    }

    fn carry_over(world: &mut World, old: &World) {
        world.flow.is_quitting = old.flow.is_quitting;
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { is_paused, is_quitting, has_quit } = *self;
        hashes.level.flag(is_paused).flag(is_quitting).flag(has_quit);
    }

    fn unshared_bytes(&self, _: &Self) -> usize {
        0
    }
}
