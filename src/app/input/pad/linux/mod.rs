//! Gamepads through Linux's joystick devices, each read on a thread of its own.

mod layout;

use super::PadEvent;
use layout::Layout;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

const BETWEEN_SEARCHES: Duration = Duration::from_secs(1);

type Events = Sender<(usize, PadEvent)>;

pub struct Pads(Receiver<(usize, PadEvent)>);

impl Pads {
    pub fn start() -> Self {
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            let (mut opened, mappings) =
                (BTreeSet::new(), std::env::var("SDL_GAMECONTROLLERCONFIG").unwrap_or_default());
            loop {
                open_new(Path::new("/dev/input"), Path::new("/sys/class/input"), &mappings, &mut opened, &sender);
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
fn open_new(devices: &Path, descriptions: &Path, mappings: &str, opened: &mut BTreeSet<u64>, sender: &Events) {
    let entries = std::fs::read_dir(devices).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("js")) {
        let Some(inode) = entry.metadata().ok().map(|it| it.ino()).filter(|it| !opened.contains(it)) else { continue };
        let Some(layout) = Layout::read(&descriptions.join(entry.file_name()).join("device"), mappings) else {
            continue;
        };
        let Ok(device) = File::open(entry.path()) else { continue };
        opened.insert(inode);
        let (number, sender) = (opened.len(), sender.clone());
        std::thread::spawn(move || {
            let (mut device, mut record) = (BufReader::new(device), [0; 8]);
            let send = |event| sender.send((number, event)).unwrap_or_default();
            while device.read_exact(&mut record).is_ok() {
                for event in layout.translate(record) {
                    send(event);
                }
            }
            send(PadEvent::Unplugged);
        });
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::PadEvent::{Button, Stick, Unplugged};
    use super::*;

    const MAPPINGS: &str = "# Two pads\n\
        03000000790000000700000010010000,Another,x:b0,platform:Linux,\n\
        03000000790000000600000010010000,Odd,x:b3,lefty:a1,rightx:a3~,lefttrigger:b6,dpup:h0.1,dpdown:h0.4,platform:Linux,";

    /// What comes of a device with this description that sends these kinds, numbers and values.
    fn events(vendor: &str, keys: &str, axes: &str, sent: &[(u8, u8, i16)]) -> Vec<PadEvent> {
        let root = tempfile::tempdir().unwrap();
        let write = |path: &str, bytes: &[u8]| {
            std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(path), bytes).unwrap();
        };
        for (name, text) in
            [("id/vendor", vendor), ("id/product", "0006"), ("capabilities/key", keys), ("capabilities/abs", axes)]
        {
            write(&format!("sys/js0/device/{name}"), format!("{text}\n").as_bytes());
        }
        let record =
            |&(kind, number, value): &(u8, u8, i16)| [&[0; 4][..], &value.to_ne_bytes(), &[kind, number]].concat();
        write("dev/js0", &sent.iter().flat_map(record).collect::<Vec<_>>());
        let ((sender, receiver), mut opened) = (channel(), BTreeSet::new());
        for _ in 0..2 {
            open_new(&root.path().join("dev"), &root.path().join("sys"), MAPPINGS, &mut opened, &sender);
        }
        drop(sender);
        receiver.iter().map(|(_, event)| event).collect()
    }

    #[test]
    fn every_make_of_pad_gives_the_same_events() {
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
        let plain = |west, right| [(1, west, 1), (2, 1, -32767), right, (1, 6, 1), (2, 5, -32767)];
        assert_eq!(
            events("0f0d", "3fff000000000000 0 0 0 0", "30027", &plain(0, (2, 2, 32767))),
            expected,
            "plain HID"
        );
        assert_eq!(events("046d", "fff00000000 0 0 0 0", "30027", &plain(0, (2, 2, 32767))), expected, "DirectInput");
        assert_eq!(events("0079", "fff00000000 0 0 0 0", "3000f", &plain(3, (2, 3, -32767))), expected, "mapped");
    }

    #[test]
    fn a_motion_sensor_or_a_flight_stick_is_no_gamepad() {
        assert_eq!(events("046d", "fff00000000 0 0 0 0", "30063", &[(2, 0, 32767)]), []);
        assert_eq!(events("054c", "0", "3f", &[(2, 0, 32767)]), []);
    }
}
