//! On Windows, each raw input message says what it holds. It is read just before winit is given it.

use crate::app::input::Report;
use glamx::Vec2;
use std::cell::Cell;
use std::ffi::c_void;
use std::rc::Rc;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{MAPVK_VK_TO_CHAR, MAPVK_VSC_TO_VK, MapVirtualKeyW};
use windows_sys::Win32::UI::Input::{GetRawInputData, RAWINPUT, RAWINPUTHEADER, RID_INPUT};
use windows_sys::Win32::UI::WindowsAndMessaging::{MSG, WM_INPUT};
use winit::error::EventLoopError;
use winit::event_loop::{EventLoop, EventLoopBuilder};
use winit::platform::windows::EventLoopBuilderExtWindows;

const MOUSE_MOVE_ABSOLUTE: u16 = 1;
/// A position counts up to this across the screen.
const FULL_SCALE: f32 = 65535.0;

pub struct System {
    is_position: Rc<Cell<bool>>,
    reports: Vec<Report>,
}

/// Whether a raw input message holds a position, if it is a mouse's.
fn holds_position(message: &MSG) -> bool {
    let (mut size, header_size) = (size_of::<RAWINPUT>() as u32, size_of::<RAWINPUTHEADER>() as u32);
    // SAFETY: `RAWINPUT` is plain numbers, for which any bits are valid. The call checks the handle, and writes no more
    // than `size` bytes.
    unsafe {
        let mut input: RAWINPUT = std::mem::zeroed();
        GetRawInputData(message.lParam, RID_INPUT, (&raw mut input).cast(), &mut size, header_size);
        input.data.mouse.usFlags & MOUSE_MOVE_ABSOLUTE != 0
    }
}

impl System {
    pub fn start(builder: &mut EventLoopBuilder<()>) -> Result<(EventLoop<()>, Self), EventLoopError> {
        let system = Self { is_position: Rc::default(), reports: Vec::new() };
        let is_position = system.is_position.clone();
        builder.with_any_thread(true).with_msg_hook(move |message: *const c_void| {
            // SAFETY: winit passes a pointer to the `MSG` that it is about to dispatch.
            let message = unsafe { &*message.cast::<MSG>() };
            if message.message == WM_INPUT {
                is_position.set(holds_position(message));
            }
            false
        });
        Ok((builder.build()?, system))
    }

    pub fn note_winit_motion(&mut self, values: Vec2) {
        let report =
            if self.is_position.get() { Report::Position(values / FULL_SCALE) } else { Report::Motion(values) };
        self.reports.push(report);
    }

    pub fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.reports)
    }

    pub fn letter(&self, scancode: u32) -> Option<char> {
        // SAFETY: the calls take and give only numbers.
        let letter = unsafe { MapVirtualKeyW(MapVirtualKeyW(scancode, MAPVK_VSC_TO_VK), MAPVK_VK_TO_CHAR) };
        // The top bit marks a dead key.
        char::from_u32(letter & 0xffff)
    }
}
