//! Gamepads through Linux's joystick devices, each read on a thread of its own.
//!
//! A device numbers its buttons and axes in the order of their kernel codes, and sysfs says which codes it has.

use super::PadEvent;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

const BETWEEN_SEARCHES: Duration = Duration::from_secs(1);
/// The drivers for Sony's and Nintendo's pads name the face buttons by their place. The rest go by an Xbox pad's
/// letters, and the kernel's code for X is that for north.
const NAMED_BY_PLACE: [&str; 2] = ["054c", "057e"];

// From the kernel's `input-event-codes.h`.
const BTN_JOYSTICK: usize = 0x120;
const BTN_SOUTH: usize = 0x130;
const ABS_Z: usize = 2;
const ABS_RX: usize = 3;
const ABS_RZ: usize = 5;
const ABS_GAS: usize = 9;
const ABS_BRAKE: usize = 10;

type Events = Sender<(usize, PadEvent)>;

pub struct Pads(Receiver<(usize, PadEvent)>);

impl Pads {
    pub fn start() -> Self {
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            let mut opened = BTreeSet::new();
            loop {
                open_new(Path::new("/dev/input"), Path::new("/sys/class/input"), &mut opened, &sender);
                std::thread::sleep(BETWEEN_SEARCHES);
            }
        });
        Self(receiver)
    }

    /// With the number of its pad. It never waits.
    pub fn next_event(&mut self) -> Option<(usize, PadEvent)> {
        self.0.try_recv().ok()
    }
}

/// `opened` holds inodes, as a pad that is plugged in again has its old name. One that cannot be opened is tried
/// again next time: its permissions arrive a moment after it does.
fn open_new(devices: &Path, descriptions: &Path, opened: &mut BTreeSet<u64>, sender: &Events) {
    let entries = std::fs::read_dir(devices).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("js")) {
        let Some(inode) = entry.metadata().ok().map(|it| it.ino()).filter(|it| !opened.contains(it)) else { continue };
        let Some(layout) = Layout::read(&descriptions.join(entry.file_name()).join("device")) else { continue };
        let Ok(device) = File::open(entry.path()) else { continue };
        opened.insert(inode);
        let (number, sender) = (opened.len(), sender.clone());
        std::thread::spawn(move || {
            let (mut device, mut record) = (BufReader::new(device), [0; 8]);
            let send = |event| sender.send((number, event)).unwrap_or_default();
            while device.read_exact(&mut record).is_ok() {
                layout.translate(record).into_iter().for_each(send);
            }
            send(PadEvent::Unplugged);
        });
    }
}

/// The kernel's code for each of a pad's buttons and axes.
struct Layout {
    is_named_by_place: bool,
    buttons: Vec<usize>,
    axes: Vec<usize>,
}

impl Layout {
    /// `None` for anything but a gamepad. Motion sensors and some mice pass for joysticks too.
    fn read(folder: &Path) -> Option<Self> {
        let text = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap_or_default();
        // A set of codes is written as words of bits, the highest first.
        let codes = |name: &str| -> Vec<usize> {
            let text = text(name);
            let words = text.split_whitespace().rev().map(|word| usize::from_str_radix(word, 16).unwrap_or(0));
            let bits = words.flat_map(|word| (0..usize::BITS).map(move |bit| word >> bit & 1 == 1));
            bits.enumerate().filter(|(_, is_set)| *is_set).map(|(code, _)| code).collect()
        };
        let buttons: Vec<_> = codes("capabilities/key").into_iter().filter(|code| *code >= BTN_JOYSTICK).collect();
        let is_named_by_place = NAMED_BY_PLACE.contains(&text("id/vendor").trim());
        buttons.contains(&BTN_SOUTH).then(|| Self { is_named_by_place, buttons, axes: codes("capabilities/abs") })
    }

    /// A record is a time, a value, a kind and a number.
    fn translate(&self, [.., first, second, kind, number]: [u8; 8]) -> Vec<PadEvent> {
        let (value, number) = (f32::from(i16::from_ne_bytes([first, second])), usize::from(number));
        // The top bit marks the state on opening.
        match (kind & 0x7f, self.buttons.get(number), self.axes.get(number)) {
            (1, Some(code), _) => Vec::from_iter(self.button(*code).map(|name| PadEvent::Button(name, value != 0.0))),
            (2, _, Some(code)) => self.axis(*code, value / f32::from(i16::MAX)),
            _ => Vec::new(),
        }
    }

    fn button(&self, code: usize) -> Option<&'static str> {
        // Where a trigger is an axis as well, the axis speaks for it.
        let has_trigger_axes = self.axes.contains(&ABS_GAS) || [ABS_RX, ABS_Z].iter().all(|it| self.axes.contains(it));
        Some(match code {
            BTN_SOUTH => "PadSouth",
            0x131 => "PadEast",
            0x133 | 0x134 if (code == 0x133) == self.is_named_by_place => "PadNorth",
            0x133 | 0x134 => "PadWest",
            0x136 => "PadLeftBumper",
            0x137 => "PadRightBumper",
            0x138 if !has_trigger_axes => "PadLeftTrigger",
            0x139 if !has_trigger_axes => "PadRightTrigger",
            0x13a => "PadSelect",
            0x13b => "PadStart",
            0x13d => "PadLeftStick",
            0x13e => "PadRightStick",
            0x220..=0x223 => ["PadUp", "PadDown", "PadLeft", "PadRight"][code - 0x220],
            _ => return None,
        })
    }

    fn axis(&self, code: usize, value: f32) -> Vec<PadEvent> {
        let stick = |stick, axis| vec![PadEvent::Stick { stick, axis, value: if axis == 1 { -value } else { value } }];
        let pair = |less, more| vec![PadEvent::Button(less, value < -0.5), PadEvent::Button(more, value > 0.5)];
        match code {
            0 | 1 => stick(0, code),
            3 | 4 => stick(1, code - ABS_RX),
            // Many wireless pads have their right stick where the others have their triggers.
            ABS_Z | ABS_RZ if !self.axes.contains(&ABS_RX) => stick(1, usize::from(code == ABS_RZ)),
            ABS_Z | ABS_BRAKE => vec![PadEvent::Button("PadLeftTrigger", value > 0.0)],
            ABS_RZ | ABS_GAS => vec![PadEvent::Button("PadRightTrigger", value > 0.0)],
            0x10 => pair("PadLeft", "PadRight"),
            0x11 => pair("PadUp", "PadDown"),
            _ => Vec::new(),
        }
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::PadEvent::{Button, Stick, Unplugged};
    use super::*;

    /// What comes of a device with this description that sends these kinds, numbers and values.
    fn events(vendor: &str, keys: &str, axes: &str, sent: &[(u8, u8, i16)]) -> Vec<PadEvent> {
        let root = tempfile::tempdir().unwrap();
        let write = |path: &str, bytes: &[u8]| {
            std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(path), bytes).unwrap();
        };
        for (name, text) in [("id/vendor", vendor), ("capabilities/key", keys), ("capabilities/abs", axes)] {
            write(&format!("sys/js0/device/{name}"), format!("{text}\n").as_bytes());
        }
        let record =
            |&(kind, number, value): &(u8, u8, i16)| [&[0; 4][..], &value.to_ne_bytes(), &[kind, number]].concat();
        write("dev/js0", &sent.iter().flat_map(record).collect::<Vec<_>>());
        let ((sender, receiver), mut opened) = (channel(), BTreeSet::new());
        for _ in 0..2 {
            open_new(&root.path().join("dev"), &root.path().join("sys"), &mut opened, &sender);
        }
        drop(sender);
        receiver.iter().map(|(_, event)| event).collect()
    }

    #[test]
    fn three_makes_of_pad_give_the_same_events() {
        let expected = [
            Button("PadWest", true),
            Stick { stick: 0, axis: 1, value: 1.0 },
            Stick { stick: 1, axis: 0, value: 1.0 },
            Button("PadLeftTrigger", true),
            Button("PadUp", true),
            Button("PadDown", false),
            Unplugged,
        ];
        let sent = |west, right, trigger| {
            [(1, west, 1), (0x82, 1, -32767), (2, right, 32767), (2, trigger, 9), (2, 7, -32767)]
        };
        assert_eq!(events("045e", "7cdb000000000000 0 0 0 0", "3003f", &sent(2, 3, 2)), expected, "wired Xbox");
        assert_eq!(events("045e", "7fff000000000000 0 0 0 0", "30627", &sent(3, 2, 5)), expected, "wireless Xbox");
        assert_eq!(events("054c", "7fdb000000000000 0 0 0 0", "3003f", &sent(3, 3, 2)), expected, "Sony");
    }

    #[test]
    fn a_motion_sensor_is_no_gamepad() {
        assert_eq!(events("054c", "0", "3f", &[(2, 0, 32767)]), []);
    }
}
