//! The stick and the buttons, as the journal has left them.

use super::prelude::*;
use crate::diagnostic::suggest;
use crate::level::Text;

#[derive(Clone, Default)]
pub struct Input {
    /// Right and forward.
    pub stick: [f32; 2],
    pub held: Vec<Text>,
    /// Presses and releases since the last tick.
    pending: Vec<(Text, bool)>,
}

impl Input {
    pub fn is_held(&self, action: &str) -> bool {
        self.held.iter().any(|held| &**held == action)
    }

    pub(in crate::world) fn take_pending(&mut self) -> Vec<(Text, bool)> {
        std::mem::take(&mut self.pending)
    }

    /// What the hand is still doing when another level begins.
    pub(in crate::world) fn carried_over(&self, settings: &Settings) -> Self {
        let held = self.held.iter().filter(|action| settings.action_names().any(|known| known == &***action));
        Self { stick: self.stick, held: held.cloned().collect(), pending: Vec::new() }
    }
}

impl World {
    pub fn check_action(&self, action: &str) -> Result<(), Problem> {
        if self.settings.action_names().any(|known| known == action) {
            return Ok(());
        }
        let hint =
            format!("{}; a level declares its own under `actions`", suggest(action, self.settings.action_names()));
        Err(Problem::new(format!("there is no action `{action}`"), hint))
    }

    pub fn set_action(&mut self, action: &Text, is_pressed: bool) {
        if self.input.is_held(action) != is_pressed {
            self.input.held.retain(|held| held != action);
            self.input.held.extend(is_pressed.then(|| action.clone()));
            self.input.pending.push((action.clone(), is_pressed));
        }
    }

    /// In degrees, to the right and upward.
    pub fn look(&mut self, right: f32, up: f32) {
        for id in self.actors.players.members() {
            self.actors[id].pilot.look(right.to_radians(), up.to_radians());
        }
    }
}

impl Component for Input {
    fn sync(_: &mut World, _: &Transition) {}

    fn step(world: &mut World, phase: Phase) {
        if phase != Phase::Input {
            return;
        }
        for (action, _) in world.input.pending.clone().into_iter().filter(|(_, is_pressed)| *is_pressed) {
            for id in world.actors.players.members() {
                match &*action {
                    "jump" if world[id].is_striding() || world[id].mode == Mode::Rolling => {
                        world.actors[id].pilot.ask_jump(false)
                    }
                    "magnet" => world.toggle_magnet(id),
                    _ => {}
                }
            }
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let (Self { stick: [right, forward], held, pending }, digest) = (self, &mut hashes.level);
        digest.number(*right).number(*forward);
        for action in held {
            digest.text(action);
        }
        for (action, is_pressed) in pending {
            digest.flag(*is_pressed).text(action);
        }
    }

    fn bytes_beyond(&self, _: &Self) -> usize {
        size_of_val(&self.held[..])
    }
}
