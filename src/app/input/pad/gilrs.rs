//! Gamepads through gilrs.

use super::PadEvent;
use gilrs::ev::filter::axis_dpad_to_button;
use gilrs::{Axis, Button, EventType, Filter, Gilrs, GilrsBuilder};

/// Empty where the system has no gamepad service.
pub struct Pads(Option<Gilrs>);

impl Pads {
    pub fn start() -> Self {
        // Its own filters have a dead zone, which would add to ours.
        Self(GilrsBuilder::new().with_default_filters(false).set_update_state(false).build().ok())
    }

    /// With the number of its pad. It never waits.
    pub fn next_event(&mut self) -> Option<(usize, PadEvent)> {
        let gilrs = self.0.as_mut()?;
        let next = || gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs).inspect(|event| gilrs.update(event));
        std::iter::from_fn(next).find_map(|event| Some((event.id.into(), translate(event.event)?)))
    }
}

fn translate(event: EventType) -> Option<PadEvent> {
    Some(match event {
        EventType::ButtonPressed(button, _) => PadEvent::Button(name(button)?, true),
        EventType::ButtonReleased(button, _) => PadEvent::Button(name(button)?, false),
        EventType::AxisChanged(axis, value, _) => {
            let axes = [Axis::LeftStickX, Axis::LeftStickY, Axis::RightStickX, Axis::RightStickY];
            let index = axes.iter().position(|known| *known == axis)?;
            PadEvent::Stick { stick: index / 2, axis: index % 2, value }
        }
        EventType::Disconnected => PadEvent::Unplugged,
        _ => return None,
    })
}

fn name(button: Button) -> Option<&'static str> {
    Some(match button {
        Button::South => "PadSouth",
        Button::East => "PadEast",
        Button::West => "PadWest",
        Button::North => "PadNorth",
        Button::DPadUp => "PadUp",
        Button::DPadDown => "PadDown",
        Button::DPadLeft => "PadLeft",
        Button::DPadRight => "PadRight",
        Button::Start => "PadStart",
        Button::Select => "PadSelect",
        Button::LeftTrigger => "PadLeftBumper",
        Button::RightTrigger => "PadRightBumper",
        Button::LeftTrigger2 => "PadLeftTrigger",
        Button::RightTrigger2 => "PadRightTrigger",
        Button::LeftThumb => "PadLeftStick",
        Button::RightThumb => "PadRightStick",
        _ => return None,
    })
}
