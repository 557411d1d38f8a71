//! Gives winit's keys and mouse buttons the names that levels use.

use super::{Controls, Source};
use crate::level::controls::BUTTONS;
use winit::event::MouseButton;
use winit::keyboard::{KeyCode, PhysicalKey};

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

pub fn button(controls: &mut Controls, button: MouseButton, is_pressed: bool) {
    let name = match button {
        MouseButton::Left => "MouseLeft",
        MouseButton::Right => "MouseRight",
        MouseButton::Middle => "MouseMiddle",
        _ => return,
    };
    controls.set(Source::Mouse, name, is_pressed);
}
