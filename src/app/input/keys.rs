//! Gives winit's keys and mouse buttons the names that levels use.

use super::{Controls, Source, System};
use crate::level::controls::{BUTTONS, label};
use std::collections::BTreeMap;
use winit::event::{MouseButton, MouseScrollDelta};
use winit::keyboard::{Key, KeyCode, PhysicalKey};
use winit::platform::scancode::PhysicalKeyExtScancode;

/// A touchpad scrolls this many pixels where a wheel turns by a notch.
const PIXELS_IN_A_NOTCH: f32 = 40.0;

/// The signs on a US keyboard's keys, where a level names them by a word.
#[rustfmt::skip]
const SIGNS: [(&str, char); 11] = [
    ("Minus", '-'), ("Equal", '='), ("BracketLeft", '['), ("BracketRight", ']'), ("Backslash", '\\'), ("Semicolon", ';'),
    ("Quote", '\''), ("Backquote", '`'), ("Slash", '/'), ("Comma", ','), ("Period", '.'),
];

/// What the player's own keyboard has on each key, by the key's name in a level.
#[derive(Default)]
pub struct Labels(BTreeMap<String, char>);

impl Labels {
    /// Every key that has a letter or a sign is among the first 64 scancodes.
    pub fn read(&mut self, system: &System) {
        for scancode in 0..64 {
            if let Some(letter) = system.letter(scancode) {
                self.note(PhysicalKey::from_scancode(scancode), letter);
            }
        }
    }

    /// Takes note of what a key types with no modifier. Keyboards for other scripts show the Latin letters too.
    pub fn note(&mut self, key: PhysicalKey, letter: char) {
        let PhysicalKey::Code(code) = key else { return };
        let own = format!("{code:?}");
        let name = own.strip_prefix("Key").or(SIGNS.iter().map(|(name, _)| *name).find(|name| *name == own));
        if let (Some(name), '!'..='~' | '¡'..='ÿ') = (name, letter) {
            self.0.insert(name.into(), letter.to_ascii_uppercase());
        }
    }

    /// What to call a key, a mouse button or a pad's button in front of a player.
    pub fn of(&self, button: &str) -> String {
        let sign = || SIGNS.iter().find(|(name, _)| *name == button).map(|(_, sign)| sign);
        self.0.get(button).or_else(sign).map_or_else(|| label(button).into(), char::to_string)
    }
}

fn name(code: KeyCode) -> Option<&'static str> {
    let own = format!("{code:?}");
    let plain = match code {
        KeyCode::ShiftLeft | KeyCode::ShiftRight => "Shift",
        KeyCode::ControlLeft | KeyCode::ControlRight => "Ctrl",
        KeyCode::AltLeft | KeyCode::AltRight => "Alt",
        _ => ["Key", "Digit", "Arrow", "Numpad"].iter().find_map(|prefix| own.strip_prefix(prefix)).unwrap_or(&own),
    };
    BUTTONS.iter().copied().find(|known| *known == plain)
}

/// A release always counts, so that no key sticks when a text box takes the keyboard.
pub fn key(controls: &mut Controls, key: PhysicalKey, is_pressed: bool, is_typing: bool) {
    let PhysicalKey::Code(code) = key else { return };
    if let Some(name) = name(code) {
        controls.set(Source::Key(code as u32), name, is_pressed && !is_typing && !controls.is_in_shortcut(name));
    }
}

/// Cmd+Q goes by the letter, wherever the layout has it. Other systems close windows by themselves.
pub fn is_quit(controls: &Controls, key: &Key) -> bool {
    cfg!(target_os = "macos")
        && controls.is_command_held
        && key.to_text().is_some_and(|it| it.eq_ignore_ascii_case("q"))
}

/// A key that is held down steps through a menu again and again.
pub fn repeat(controls: &mut Controls, key: PhysicalKey) {
    if let PhysicalKey::Code(code) = key
        && let Some(name) = name(code)
    {
        controls.repeat(name);
    }
}

pub fn wheel(controls: &mut Controls, turn: MouseScrollDelta) {
    controls.turn_wheel(match turn {
        MouseScrollDelta::LineDelta(_, up) => up,
        MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_IN_A_NOTCH,
    });
}

pub fn button(controls: &mut Controls, button: MouseButton, is_pressed: bool) {
    let name = match button {
        MouseButton::Left => "MouseLeft",
        MouseButton::Right => "MouseRight",
        MouseButton::Middle => "MouseMiddle",
        _ => return,
    };
    controls.set(Source::Mouse, name, is_pressed);
}
