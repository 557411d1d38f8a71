//! On X11, through a connection of our own. Wayland's reports, which come from winit, are always motion.
//!
//! The server sends each report twice to the connection that has grabbed the pointer, which is winit's.

use crate::app::input::Report;
use glamx::Vec2;
use std::collections::BTreeMap;
use winit::error::EventLoopError;
use winit::event_loop::{EventLoop, EventLoopBuilder};
use winit::platform::x11::EventLoopExtX11;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{self, ConnectionExt as _, Fp3232, RawMotionEvent, ValuatorMode, XIEventMask};
use x11rb::protocol::xproto::{ConnectionExt as _, Screen};
use x11rb::rust_connection::RustConnection;

/// A device is known to report positions once they have been the pointer's own this many times running.
const ECHOES_NEEDED: u8 = 3;
/// X11's codes for keys are the kernel's, plus this.
const KEYCODE_OFFSET: u32 = 8;

pub struct System {
    /// Under Wayland there is often an X server too, which knows the keyboard's layout.
    server: Option<(RustConnection, Screen)>,
    is_mouse_from_server: bool,
    devices: BTreeMap<u16, Device>,
    reports: Vec<Report>,
}

#[derive(Default)]
struct Device {
    /// The least and the most that it reports, if those are positions.
    range: Option<[Vec2; 2]>,
    /// Its latest values, since a position leaves out a part that has not changed.
    last: Vec2,
    echoes: u8,
}

fn number(Fp3232 { integral, frac }: Fp3232) -> f32 {
    (f64::from(integral) + f64::from(frac) / 4_294_967_296.0) as f32
}

fn listen(connection: &RustConnection, screen: &Screen) -> Option<()> {
    connection.xinput_xi_query_version(2, 2).ok()?.reply().ok()?;
    let masks = [
        xinput::EventMask { deviceid: xinput::Device::ALL_MASTER.into(), mask: vec![XIEventMask::RAW_MOTION] },
        xinput::EventMask { deviceid: xinput::Device::ALL.into(), mask: vec![XIEventMask::HIERARCHY] },
    ];
    connection.xinput_xi_select_events(screen.root, &masks).ok()?.check().ok()
}

/// `None` for a device that says that it reports motion.
fn position_range(connection: &RustConnection, device: u16) -> Option<[Vec2; 2]> {
    let info = connection.xinput_xi_query_device(device).ok()?.reply().ok()?.infos.pop()?;
    let axis = |index| info.classes.iter().filter_map(|class| class.data.as_valuator()).find(|it| it.number == index);
    let (x, y) = axis(0).zip(axis(1)).filter(|(x, _)| x.mode == ValuatorMode::ABSOLUTE)?;
    let [least, most] = [[x.min, y.min], [x.max, y.max]].map(|corner| Vec2::from(corner.map(number)));
    most.cmpgt(least).all().then_some([least, most])
}

impl Device {
    fn report(&mut self, event: &RawMotionEvent) -> Report {
        let (mask, mut given) = (event.valuator_mask.first().unwrap_or(&0), event.axisvalues_raw.iter().copied());
        let mut motion = Vec2::ZERO;
        for axis in (0..2).filter(|axis| mask >> axis & 1 == 1) {
            motion[axis] = given.next().map_or(0.0, number);
            self.last[axis] = motion[axis];
        }
        match self.range {
            Some([least, most]) => Report::Position((self.last - least) / (most - least)),
            None => Report::Motion(motion),
        }
    }

    /// The pointers of VNC and RDP servers say that they report motion, and report where they have put the pointer.
    fn compare_with_pointer(&mut self, connection: &RustConnection, screen: &Screen) -> Option<()> {
        let pointer = connection.query_pointer(screen.root).ok()?.reply().ok()?;
        let is_echo =
            self.last.min_element() > 0.0 && self.last == Vec2::new(pointer.root_x.into(), pointer.root_y.into());
        self.echoes = if is_echo { self.echoes + 1 } else { 0 };
        if self.echoes == ECHOES_NEEDED {
            self.range = Some([Vec2::ZERO, Vec2::new(screen.width_in_pixels.into(), screen.height_in_pixels.into())]);
        }
        Some(())
    }
}

impl System {
    pub fn start(builder: &mut EventLoopBuilder<()>) -> Result<(EventLoop<()>, Self), EventLoopError> {
        let event_loop = builder.build()?;
        let server = x11rb::connect(None).ok().and_then(|(connection, screen)| {
            let screen = connection.setup().roots.get(screen)?.clone();
            Some((connection, screen))
        });
        let is_mouse_from_server = event_loop.is_x11()
            && server.as_ref().and_then(|(connection, screen)| listen(connection, screen)).is_some();
        Ok((event_loop, Self { server, is_mouse_from_server, devices: BTreeMap::new(), reports: Vec::new() }))
    }

    pub fn note_winit_motion(&mut self, values: Vec2) {
        if !self.is_mouse_from_server {
            self.reports.push(Report::Motion(values));
        }
    }

    /// All since the last call.
    pub fn take_reports(&mut self) -> Vec<Report> {
        if let Some((connection, screen)) = &self.server {
            let mut moved = None;
            while let Ok(Some(event)) = connection.poll_for_event() {
                match event {
                    Event::XinputRawMotion(motion) => {
                        let new = || Device { range: position_range(connection, motion.sourceid), ..Device::default() };
                        self.reports.push(self.devices.entry(motion.sourceid).or_insert_with(new).report(&motion));
                        moved = Some(motion.sourceid);
                    }
                    // A device that is plugged in may take the number of one that has gone.
                    Event::XinputHierarchy(_) => self.devices.clear(),
                    _ => {}
                }
            }
            if let Some(device) = moved.and_then(|id| self.devices.get_mut(&id)).filter(|it| it.range.is_none()) {
                device.compare_with_pointer(connection, screen);
            }
        }
        std::mem::take(&mut self.reports)
    }

    /// What a key types, if that is a Latin-1 letter or sign, whose code is then its key symbol.
    pub fn letter(&self, scancode: u32) -> Option<char> {
        let (connection, _) = self.server.as_ref()?;
        let mapping = connection.get_keyboard_mapping((scancode + KEYCODE_OFFSET).try_into().ok()?, 1).ok()?;
        u8::try_from(*mapping.reply().ok()?.keysyms.first()?).ok().map(char::from)
    }
}
