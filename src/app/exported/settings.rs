//! What the player has chosen in the Esc menu, and its file.

use crate::app::input::LookSettings;
use crate::script::{Data, Saved};
use std::ops::RangeInclusive;

pub const VOLUMES: RangeInclusive<f32> = 0.0..=1.0;
pub const LOOK_SPEEDS: RangeInclusive<f32> = 0.2..=3.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    pub volume: f32,
    pub look: LookSettings,
    pub is_fullscreen: bool,
}

impl Settings {
    pub fn new(is_fullscreen: bool) -> Self {
        Self { volume: 1.0, look: LookSettings::default(), is_fullscreen }
    }

    /// Whatever `stored` lacks stays as it is.
    pub fn take_up(&mut self, stored: &Data) {
        let Data::Table(entries) = stored else { return };
        let within = |number: f64, range: RangeInclusive<f32>| (number as f32).max(*range.start()).min(*range.end());
        for (key, value) in entries {
            let Data::Text(key) = key else { continue };
            match (key.as_str(), value) {
                ("volume", Data::Number(number)) => self.volume = within(*number, VOLUMES),
                ("look_speed", Data::Number(number)) => self.look.speed = within(*number, LOOK_SPEEDS),
                ("invert_x", Data::Bool(flag)) => self.look.is_inverted[0] = *flag,
                ("invert_y", Data::Bool(flag)) => self.look.is_inverted[1] = *flag,
                ("fullscreen", Data::Bool(flag)) => self.is_fullscreen = *flag,
                _ => {}
            }
        }
    }

    pub fn to_saved(self) -> Saved {
        let Self { volume, look: LookSettings { speed, is_inverted: [x, y] }, is_fullscreen } = self;
        let number = |number| Data::Number(crate::level::value::as_typed(number));
        let entries = [
            ("volume", number(volume)),
            ("look_speed", number(speed)),
            ("invert_x", Data::Bool(x)),
            ("invert_y", Data::Bool(y)),
            ("fullscreen", Data::Bool(is_fullscreen)),
        ];
        Saved::new(Data::Table(entries.map(|(key, value)| (Data::Text(key.into()), value)).into())).unwrap_or_default()
    }
}
