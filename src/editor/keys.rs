//! The keys that the editor may have. One that a game is being played with is the game's.

use crate::level::Bindings;
use egui::{Key, Modifiers};

#[derive(Default)]
pub struct Keys {
    /// In this frame.
    presses: Vec<(Key, Modifiers)>,
    /// By their places on the keyboard.
    held: Vec<Key>,
}

impl Keys {
    /// `playing` has the game's bindings while they steer the player or the free camera.
    pub fn read(&mut self, egui: &egui::Context, playing: Option<&Bindings>, is_asking: bool) {
        let is_bound =
            |name: &str| playing.iter().flat_map(|it| &it.0).any(|(_, buttons)| buttons.iter().any(|it| it == name));
        let is_typing = is_asking || egui.text_edit_focused();
        self.presses.clear();
        egui.input(|input| {
            if is_typing || !input.focused {
                self.held.clear();
            }
            for event in &input.events {
                let &egui::Event::Key { key, physical_key, pressed, repeat: false, modifiers } = event else {
                    continue;
                };
                let place = physical_key.unwrap_or(key);
                self.held.retain(|held| *held != place);
                if !pressed || is_typing {
                    continue;
                }
                self.held.push(place);
                // A shortcut goes by the letter on its key. Shift changes digits and signs, so those go by place.
                let is_letter = |key: Key| (Key::A..=Key::Z).contains(&key);
                if !is_bound(place.name()) || (modifiers.command && !is_bound("Ctrl")) {
                    self.presses.push((if is_letter(key) || is_letter(place) { key } else { place }, modifiers));
                }
            }
        });
    }

    pub fn is_pressed(&self, modifiers: Modifiers, key: Key) -> bool {
        self.presses.iter().any(|(pressed, with)| *pressed == key && with.matches_exact(modifiers))
    }

    pub fn axis(&self, less: Key, more: Key) -> f32 {
        f32::from(self.held.contains(&more)) - f32::from(self.held.contains(&less))
    }
}
