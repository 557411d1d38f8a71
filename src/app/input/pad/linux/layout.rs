//! What each button and axis of a joystick device is on a gamepad.
//!
//! A device numbers its buttons and axes in the order of their kernel codes, and sysfs says which codes it has.

use crate::app::input::PadEvent;
use std::path::Path;

/// The drivers for Sony's and Nintendo's pads name the face buttons by their place. The rest go by an Xbox pad's
/// letters, and the kernel's code for X is that for north.
const NAMED_BY_PLACE: [&str; 2] = ["054c", "057e"];

// From the kernel's `input-event-codes.h`.
const BTN_JOYSTICK: usize = 0x120;
const BTN_SOUTH: usize = 0x130;
const BTN_C: usize = 0x132;
const BTN_THUMBR: usize = 0x13e;
const ABS_X: usize = 0;
const ABS_Y: usize = 1;
const ABS_Z: usize = 2;
const ABS_RX: usize = 3;
const ABS_RY: usize = 4;
const ABS_RZ: usize = 5;
const ABS_GAS: usize = 9;
const ABS_BRAKE: usize = 10;
const ABS_HAT0X: usize = 0x10;
const ABS_HAT0Y: usize = 0x11;

/// Each button's name in SDL's mappings, and ours. A pad with no driver of its own gets codes that only count its
/// buttons, and most of those have them in this order.
#[rustfmt::skip]
const BUTTONS: [(&str, &str); 16] = [
    ("x", "PadWest"), ("a", "PadSouth"), ("b", "PadEast"), ("y", "PadNorth"),
    ("leftshoulder", "PadLeftBumper"), ("rightshoulder", "PadRightBumper"),
    ("lefttrigger", "PadLeftTrigger"), ("righttrigger", "PadRightTrigger"),
    ("back", "PadSelect"), ("start", "PadStart"), ("leftstick", "PadLeftStick"), ("rightstick", "PadRightStick"),
    ("dpup", "PadUp"), ("dpdown", "PadDown"), ("dpleft", "PadLeft"), ("dpright", "PadRight"),
];
const COUNTED_BUTTONS: usize = 12;
const STICK_AXES: [&str; 4] = ["leftx", "lefty", "rightx", "righty"];

/// A button or an axis of the device, by its number.
#[derive(Clone, Copy)]
enum Input {
    Button(usize),
    /// With the sign to give its value, and the value past which it presses a button.
    Axis(usize, f32, f32),
}

#[derive(Clone, Copy)]
enum Control {
    Button(&'static str),
    /// An index into `STICK_AXES`.
    Stick(usize),
}

pub struct Layout(Vec<(Input, Control)>);

/// The kernel's code for each of a device's buttons and axes.
struct Codes {
    buttons: Vec<usize>,
    axes: Vec<usize>,
}

impl Layout {
    /// `None` for anything but a gamepad. `mappings` has lines in SDL's form, as Steam gives to the games that it starts.
    pub fn read(folder: &Path, mappings: &str) -> Option<Self> {
        let text = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap_or_default().trim().to_owned();
        // A set of codes is written as words of bits, the highest first.
        let set = |name: &str| -> Vec<usize> {
            let text = text(name);
            let words = text.split_whitespace().rev().map(|word| usize::from_str_radix(word, 16).unwrap_or(0));
            let bits = words.flat_map(|word| (0..usize::BITS).map(move |bit| word >> bit & 1 == 1));
            bits.enumerate().filter(|(_, is_set)| *is_set).map(|(code, _)| code).collect()
        };
        let buttons = set("capabilities/key").into_iter().filter(|code| *code >= BTN_JOYSTICK).collect();
        let codes = Codes { buttons, axes: set("capabilities/abs") };
        // A motion sensor has its pad's ids, and no buttons.
        codes.buttons.first()?;
        let id = |name: &str| u16::from_str_radix(&text(name), 16).unwrap_or(0).swap_bytes();
        let ids = format!("{:04x}0000{:04x}", id("id/vendor"), id("id/product"));
        let is_its_own = |line: &&str| line.get(8..20).is_some_and(|it| it.eq_ignore_ascii_case(&ids));
        Some(Self(match mappings.lines().rfind(is_its_own) {
            Some(line) => line.split(',').filter_map(|entry| codes.mapped(entry)).collect(),
            None => codes.usual(NAMED_BY_PLACE.contains(&text("id/vendor").as_str()))?,
        }))
    }

    /// A record is a time, a value, a kind and a number.
    pub fn translate(&self, [.., first, second, kind, number]: [u8; 8]) -> impl Iterator<Item = PadEvent> {
        let (raw, number) = (f32::from(i16::from_ne_bytes([first, second])), usize::from(number));
        self.0.iter().filter_map(move |(input, control)| {
            // The top bit of the kind marks the state on opening.
            let (value, threshold) = match (kind & 0x7f, *input) {
                (1, Input::Button(own)) if own == number => (raw, 0.0),
                (2, Input::Axis(own, sign, threshold)) if own == number => {
                    (sign * raw / f32::from(i16::MAX), threshold)
                }
                _ => return None,
            };
            Some(match *control {
                Control::Button(name) => PadEvent::Button(name, value > threshold),
                Control::Stick(at) => PadEvent::Stick { stick: at / 2, axis: at % 2, value: [value, -value][at % 2] },
            })
        })
    }
}

impl Codes {
    fn axis(&self, code: usize, sign: f32, threshold: f32) -> Option<Input> {
        Some(Input::Axis(self.axes.iter().position(|own| *own == code)?, sign, threshold))
    }

    /// One entry of a mapping, such as `a:b1`, `lefty:a1~`, `dpup:-a3` or `dpup:h0.1`.
    fn mapped(&self, entry: &str) -> Option<(Input, Control)> {
        let (name, input) = entry.split_once(':')?;
        let button = BUTTONS.iter().find(|(theirs, _)| *theirs == name).map(|(_, ours)| Control::Button(ours));
        let control = button.or(STICK_AXES.iter().position(|it| *it == name).map(Control::Stick))?;
        let (kind, number) = input.trim_end_matches('~').split_at(input.find(|it: char| it.is_ascii_digit())?);
        let sign = if input.ends_with('~') { -1.0 } else { 1.0 };
        let input = match (kind, number) {
            ("b", _) => Input::Button(number.parse().ok()?),
            ("a", _) => Input::Axis(number.parse().ok()?, sign, 0.0),
            ("+a", _) => Input::Axis(number.parse().ok()?, sign, 0.5),
            ("-a", _) => Input::Axis(number.parse().ok()?, -sign, 0.5),
            ("h", "0.1") => self.axis(ABS_HAT0Y, -1.0, 0.5)?,
            ("h", "0.2") => self.axis(ABS_HAT0X, 1.0, 0.5)?,
            ("h", "0.4") => self.axis(ABS_HAT0Y, 1.0, 0.5)?,
            ("h", "0.8") => self.axis(ABS_HAT0X, -1.0, 0.5)?,
            _ => return None,
        };
        Some((input, control))
    }

    /// By the codes alone. `None` for flight sticks, wheels and some mice, which pass for joysticks too.
    fn usual(&self, is_named_by_place: bool) -> Option<Vec<(Input, Control)>> {
        let (has_button, has_axis) = (|code| self.buttons.contains(&code), |code| self.axes.contains(&code));
        let is_counted = match has_button(BTN_SOUTH) {
            // No pad with a driver has a C button, and one that is made for Android counts up to the right stick's.
            true => has_button(BTN_C) && !has_button(BTN_THUMBR),
            false if self.axes == [ABS_X, ABS_Y, ABS_Z, ABS_RZ, ABS_HAT0X, ABS_HAT0Y] => true,
            false => return None,
        };
        // Many pads have their right stick where the others have their triggers.
        let (right, triggers) = match has_axis(ABS_RX) && !(is_counted && has_axis(ABS_RZ)) {
            true => ([ABS_RX, ABS_RY], [ABS_Z, ABS_RZ]),
            false => ([ABS_Z, ABS_RZ], [ABS_BRAKE, ABS_GAS]),
        };
        let mut layout = Vec::new();
        for (at, code) in [[ABS_X, ABS_Y], right].concat().into_iter().enumerate() {
            layout.extend(self.axis(code, 1.0, 0.0).map(|input| (input, Control::Stick(at))));
        }
        for (code, name) in triggers.into_iter().zip(["PadLeftTrigger", "PadRightTrigger"]) {
            layout.extend(self.axis(code, 1.0, 0.0).map(|input| (input, Control::Button(name))));
        }
        layout.extend("dpup:h0.1,dpdown:h0.4,dpleft:h0.8,dpright:h0.2".split(',').filter_map(|it| self.mapped(it)));
        for (number, code) in self.buttons.iter().enumerate() {
            let name = match is_counted {
                true => BUTTONS[..COUNTED_BUTTONS].get(number).map(|(_, ours)| *ours),
                false => button_name(*code, is_named_by_place),
            };
            // Where a trigger is an axis as well, the axis speaks for it.
            let is_wanted = |name: &&str| !name.ends_with("Trigger") || !has_axis(triggers[0]);
            layout.extend(name.filter(is_wanted).map(|name| (Input::Button(number), Control::Button(name))));
        }
        Some(layout)
    }
}

fn button_name(code: usize, is_named_by_place: bool) -> Option<&'static str> {
    Some(match code {
        BTN_SOUTH => "PadSouth",
        0x131 => "PadEast",
        0x133 | 0x134 if (code == 0x133) == is_named_by_place => "PadNorth",
        0x133 | 0x134 => "PadWest",
        0x136..=0x13b => BUTTONS[4 + code - 0x136].1,
        0x13d => "PadLeftStick",
        BTN_THUMBR => "PadRightStick",
        0x220..=0x223 => BUTTONS[COUNTED_BUTTONS + code - 0x220].1,
        _ => return None,
    })
}
