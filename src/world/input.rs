//! The stick and the buttons, as the journal has left them.

use super::World;
use crate::diagnostic::{Problem, suggest};
use crate::level::{Settings, Text};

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

    /// What the hand is still doing when another level begins.
    pub(super) fn carried_over(&self, settings: &Settings) -> Self {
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
        for index in 0..self.groups.players.len() {
            let id = self.groups.players[index];
            self[id].actor_mut().pilot.look(right.to_radians(), up.to_radians());
        }
    }

    pub(super) fn take_actions(&mut self) -> Vec<(Text, bool)> {
        let actions = std::mem::take(&mut self.input.pending);
        for (action, _) in actions.iter().filter(|(_, is_pressed)| *is_pressed) {
            for index in 0..self.groups.players.len() {
                let id = self.groups.players[index];
                match &**action {
                    "jump" if self[id].is_striding() || self[id].mode == crate::level::Mode::Rolling => {
                        self[id].actor_mut().pilot.ask_jump(false)
                    }
                    "magnet" => self.toggle_magnet(id),
                    _ => {}
                }
            }
        }
        actions
    }
}
