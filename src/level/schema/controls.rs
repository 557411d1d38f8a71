//! The names of keys and buttons, and what each does unless a level says otherwise.

use crate::diagnostic::{Hint, Problem, closest};
use crate::level::{Settings, Value};

/// Keys are named for their place on a US keyboard, so that WASD is the same shape on every layout.
#[rustfmt::skip]
pub const BUTTONS: &[&str] = &[
    "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N", "O", "Q", "R", "S", "T", "U", "V", "W", "X",
    "Y", "Z", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9",
    "Space", "Enter", "Backspace", "Shift", "Ctrl", "Alt", "Up", "Down", "Left", "Right",
    "Insert", "Delete", "Home", "End", "PageUp", "PageDown",
    "Minus", "Equal", "BracketLeft", "BracketRight", "Backslash", "Semicolon", "Quote", "Backquote", "Slash",
    "MouseLeft", "MouseRight", "MouseMiddle", "WheelUp", "WheelDown",
    "PadSouth", "PadEast", "PadWest", "PadNorth", "PadUp", "PadDown", "PadLeft", "PadRight", "PadStart", "PadSelect",
    "PadLeftBumper", "PadRightBumper", "PadLeftTrigger", "PadRightTrigger", "PadLeftStick", "PadRightStick",
];

/// The window's tools have these.
const RESERVED: &[&str] = &[
    "Escape", "Tab", "P", "Comma", "Period", ",", ".", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10",
    "F11", "F12",
];

/// What other engines and keyboards call some of them.
#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("Return", "Enter"), ("Spacebar", "Space"), (" ", "Space"), ("Control", "Ctrl"), ("LeftShift", "Shift"),
    ("RightShift", "Shift"), ("LShift", "Shift"), ("LeftCtrl", "Ctrl"), ("LeftAlt", "Alt"), ("ArrowUp", "Up"),
    ("ArrowDown", "Down"), ("ArrowLeft", "Left"), ("ArrowRight", "Right"), ("LeftMouse", "MouseLeft"),
    ("RightMouse", "MouseRight"), ("LeftClick", "MouseLeft"), ("RightClick", "MouseRight"), ("PadA", "PadSouth"),
    ("PadB", "PadEast"), ("PadX", "PadWest"), ("PadY", "PadNorth"), ("MouseWheelUp", "WheelUp"),
    ("MouseWheelDown", "WheelDown"), ("ScrollUp", "WheelUp"), ("ScrollDown", "WheelDown"),
];

/// A level rebinds these under `actions`. Those that move and look become the stick and the heading.
pub const DEFAULT_BINDINGS: [(&str, &[&str]); 11] = [
    ("move_forward", &["W", "PadUp"]),
    ("move_left", &["A", "PadLeft"]),
    ("move_back", &["S", "PadDown"]),
    ("move_right", &["D", "PadRight"]),
    ("look_up", &["Up"]),
    ("look_left", &["Left"]),
    ("look_down", &["Down"]),
    ("look_right", &["Right"]),
    ("jump", &["Space", "PadSouth"]),
    ("crouch", &["Shift", "C", "PadEast"]),
    ("magnet", &["E", "MouseRight", "PadWest"]),
];

/// What a player calls the buttons whose names are made for levels. A pad's are those of an Xbox pad.
#[rustfmt::skip]
const LABELS: &[(&str, &str)] = &[
    ("MouseLeft", "Left click"), ("MouseRight", "Right click"), ("MouseMiddle", "Middle click"),
    ("WheelUp", "Wheel up"), ("WheelDown", "Wheel down"), ("PageUp", "Page Up"), ("PageDown", "Page Down"),
    ("PadSouth", "A"), ("PadEast", "B"), ("PadWest", "X"), ("PadNorth", "Y"), ("PadStart", "Start"), ("PadSelect", "Select"),
    ("PadUp", "D-pad up"), ("PadDown", "D-pad down"), ("PadLeft", "D-pad left"), ("PadRight", "D-pad right"),
    ("PadLeftBumper", "LB"), ("PadRightBumper", "RB"), ("PadLeftTrigger", "LT"), ("PadRightTrigger", "RT"),
    ("PadLeftStick", "Left stick click"), ("PadRightStick", "Right stick click"),
];

#[cfg_attr(not(feature = "window"), allow(dead_code))]
pub fn label(button: &str) -> &str {
    LABELS.iter().find(|(name, _)| *name == button).map_or(button, |(_, label)| label)
}

/// Each action that the level names, with its buttons as written.
pub fn declared(settings: &Settings) -> impl Iterator<Item = (&str, Vec<&str>)> {
    settings.actions.0.iter().map(|(action, buttons)| {
        let buttons = if let Value::List(list) = buttons { &list[..] } else { &[] };
        let names = buttons.iter().filter_map(|it| if let Value::Text(name) = it { Some(&**name) } else { None });
        (&**action, names.collect())
    })
}

/// One for each button under `actions` that cannot be bound.
pub fn problems(settings: &Settings) -> Vec<Problem> {
    let mut found = Vec::new();
    for (action, buttons) in declared(settings) {
        for (index, name) in buttons.into_iter().enumerate().filter(|(_, name)| !BUTTONS.contains(name)) {
            found.push(problem(name).about(format!("actions.{action}.{}", index + 1)));
        }
    }
    found
}

fn problem(name: &str) -> Problem {
    if RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(name)) {
        let hint = "the tools have Escape, Tab, P, comma, period and the F keys; choose another";
        return Problem::new(format!("`{name}` cannot be bound to an action"), hint);
    }
    let bare = ["Key", "Digit"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let same = BUTTONS.iter().copied().find(|known| known.eq_ignore_ascii_case(bare));
    let alias = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map(|(_, known)| *known);
    let near = || closest(name, BUTTONS.iter().copied().filter(|known| known.len() > 1));
    let hint = match same.or(alias).or_else(near) {
        Some(known) => Hint::did_you_mean(known),
        None => "write a letter, a digit, or a name such as `Space`, `Shift`, `Up`, `MouseLeft` or `PadSouth`".into(),
    };
    Problem::new(format!("there is no key or button `{name}`"), hint)
}
