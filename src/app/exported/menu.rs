//! The Esc menu. It is no part of the world, which stands still behind it.

use super::settings::{LOOK_SPEEDS, Settings, VOLUMES};
use crate::app::hud::{self, Pointed, Row};
use crate::app::input::{Controls, MenuKey};
use crate::world::{Stepper, World};
use std::ops::RangeInclusive;

/// Sliders move in tenths.
const SLIDER_STEPS: f32 = 10.0;
/// In points, for one press.
const SCROLL_STEP: f32 = 90.0;

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Resume,
    Volume,
    LookSpeed,
    InvertUp,
    InvertAcross,
    Fullscreen,
    Controls,
    Licences,
    Quit,
}

const ITEMS: [(Item, &str); 9] = [
    (Item::Resume, "Resume"),
    (Item::Volume, "Volume"),
    (Item::LookSpeed, "Look speed"),
    (Item::InvertUp, "Invert up and down"),
    (Item::InvertAcross, "Invert left and right"),
    (Item::Fullscreen, "Fullscreen"),
    (Item::Controls, "Controls"),
    (Item::Licences, "Licences"),
    (Item::Quit, "Quit"),
];

#[derive(Default)]
pub struct EscMenu {
    selected: usize,
    /// The item whose page is shown in place of the list.
    page: Option<Item>,
    /// How far the keys have asked to scroll the licences since the last frame.
    scroll: f32,
    steppers: [Stepper; 2],
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Resume,
    Quit,
}

enum Setting<'a> {
    Slider(&'a mut f32, RangeInclusive<f32>),
    Switch(&'a mut bool),
}

impl Item {
    fn setting(self, settings: &mut Settings) -> Option<Setting<'_>> {
        Some(match self {
            Self::Volume => Setting::Slider(&mut settings.volume, VOLUMES),
            Self::LookSpeed => Setting::Slider(&mut settings.look.speed, LOOK_SPEEDS),
            Self::InvertAcross => Setting::Switch(&mut settings.look.is_inverted[0]),
            Self::InvertUp => Setting::Switch(&mut settings.look.is_inverted[1]),
            Self::Fullscreen => Setting::Switch(&mut settings.is_fullscreen),
            Self::Resume | Self::Controls | Self::Licences | Self::Quit => return None,
        })
    }
}

fn on_a_step(value: f32, range: &RangeInclusive<f32>) -> f32 {
    ((value * SLIDER_STEPS).round() / SLIDER_STEPS).clamp(*range.start(), *range.end())
}

impl EscMenu {
    pub fn update(&mut self, controls: &mut Controls, settings: &mut Settings, dt: f32) {
        let (keys, [right, up]) = controls.take_menu_input();
        let [across, down] = &mut self.steppers;
        let by_stick = [across.step(right, dt).map(MenuKey::Adjust), down.step(-up, dt).map(MenuKey::Step)];
        for key in keys.into_iter().chain(by_stick.into_iter().flatten()) {
            self.press(key, settings);
        }
    }

    pub fn press(&mut self, key: MenuKey, settings: &mut Settings) {
        let (item, _) = ITEMS[self.selected];
        match (key, item.setting(settings)) {
            _ if self.outcome.is_some() => {}
            (MenuKey::Step(step), _) if self.page.is_some() => self.scroll += step as f32 * SCROLL_STEP,
            (MenuKey::Choose | MenuKey::Back, _) if self.page.is_some() => self.page = None,
            (MenuKey::Back, _) => self.outcome = Some(Outcome::Resume),
            (MenuKey::Step(step), _) => {
                self.selected = (self.selected + ITEMS.len()).wrapping_add_signed(step) % ITEMS.len()
            }
            (MenuKey::Adjust(step), Some(Setting::Slider(value, range))) => {
                *value = on_a_step(*value + step as f32 / SLIDER_STEPS, &range);
            }
            (_, Some(Setting::Switch(is_on))) => *is_on ^= true,
            (MenuKey::Choose, None) if item == Item::Resume => self.outcome = Some(Outcome::Resume),
            (MenuKey::Choose, None) if item == Item::Quit => self.outcome = Some(Outcome::Quit),
            (MenuKey::Choose, None) => self.page = Some(item),
            (MenuKey::Choose, Some(_)) | (MenuKey::Adjust(_), None) => {}
        }
    }

    pub fn ui(
        &mut self,
        egui: &egui::Context,
        world: &World,
        controls: &Controls,
        game: &super::About,
        settings: &mut Settings,
    ) {
        let painter = egui.layer_painter(egui::LayerId::background());
        painter.rect_filled(egui.content_rect(), 0, egui::Color32::from_black_alpha(150));
        if let Some(page) = self.page {
            match page {
                Item::Controls => hud::controls(egui, controls, false),
                _ => hud::licences(egui, &game.notices, std::mem::take(&mut self.scroll)),
            }
            if hud::click_on_game(egui, egui.content_rect()).is_some() {
                self.page = None;
            }
            return;
        }
        let rows = ITEMS.map(|(item, text)| row(text, item.setting(settings)));
        let Some(Pointed { item, is_clicked, slid_to }) =
            hud::own_menu(&painter, world, &game.name, &rows, self.selected)
        else {
            return;
        };
        self.selected = item;
        if let (Some(share), Some(Setting::Slider(value, range))) = (slid_to, ITEMS[item].0.setting(settings)) {
            *value = on_a_step(egui::lerp(range.clone(), share), &range);
        } else if is_clicked {
            self.press(MenuKey::Choose, settings);
        }
    }
}

fn row(text: &str, setting: Option<Setting>) -> Row {
    let (value, slider) = match setting {
        Some(Setting::Slider(value, range)) => {
            (format!("{:.0}%", *value * 100.0), egui::emath::inverse_lerp(range, *value))
        }
        Some(Setting::Switch(is_on)) => (if *is_on { "On" } else { "Off" }.into(), None),
        None => (String::new(), None),
    };
    Row { text: text.into(), value, slider }
}
