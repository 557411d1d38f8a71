//! What an exported game has in place of the tools: its own name, an Esc menu, and the player's settings.

mod menu;
mod settings;

use super::input::{Controls, MenuKey};
use crate::diagnostic::Diagnostic;
use crate::project::progress::Store;
use crate::world::World;
use menu::{EscMenu, Outcome};
use settings::Settings;
use std::path::Path;

pub struct About {
    pub name: String,
    /// The licence notices, line by line.
    pub notices: Vec<String>,
}

pub struct Exported {
    pub about: About,
    pub settings: Settings,
    pub has_quit: bool,
    /// For the player, until the game takes them.
    pub warnings: Vec<Diagnostic>,
    menu: Option<EscMenu>,
    store: Option<Store>,
    /// The settings as they were last read or written.
    kept: Settings,
    /// The player has chosen the whole screen, and only this launch is kept to a window.
    is_windowed_for_now: bool,
}

impl Exported {
    /// `folder` is where the player's settings are kept, if anywhere.
    pub fn new(about: About, folder: Option<&Path>, is_fullscreen: bool) -> Self {
        let mut store = folder.map(|folder| Store::new(folder.join("settings.json"), "settings"));
        let stored = store.as_mut().map(Store::load).unwrap_or_default();
        let mut settings = Settings::new(is_fullscreen);
        settings.take_up(stored.data());
        Self {
            about,
            settings,
            has_quit: false,
            warnings: store.as_mut().map(|store| std::mem::take(&mut store.warnings)).unwrap_or_default(),
            menu: None,
            store,
            kept: settings,
            is_windowed_for_now: false,
        }
    }

    /// For one launch only.
    pub fn keep_to_a_window(&mut self) {
        self.is_windowed_for_now = std::mem::take(&mut self.settings.is_fullscreen);
    }

    pub fn is_menu_open(&self) -> bool {
        self.menu.is_some()
    }

    pub fn open_menu(&mut self) {
        self.menu.get_or_insert_default();
    }

    pub fn escape(&mut self) {
        match &mut self.menu {
            Some(menu) => menu.press(MenuKey::Back, &mut self.settings),
            None => self.open_menu(),
        }
    }

    /// Call once a frame, before any tick.
    pub fn update(&mut self, controls: &mut Controls, dt: f32) {
        if self.menu.is_none() && controls.take_spare_pad_button() {
            self.open_menu();
        }
        if let Some(menu) = &mut self.menu {
            menu.update(controls, &mut self.settings, dt);
            self.has_quit |= menu.outcome == Some(Outcome::Quit);
            self.menu.take_if(|menu| menu.outcome == Some(Outcome::Resume));
        } else {
            self.keep_settings();
        }
        controls.look_settings = self.settings.look;
    }

    pub fn keep_settings(&mut self) {
        self.is_windowed_for_now &= !self.settings.is_fullscreen;
        let chosen =
            Settings { is_fullscreen: self.settings.is_fullscreen || self.is_windowed_for_now, ..self.settings };
        if std::mem::replace(&mut self.kept, chosen) != chosen
            && let Some(store) = &mut self.store
        {
            store.sync(chosen.to_saved());
            self.warnings.append(&mut store.warnings);
        }
    }

    pub fn ui(&mut self, egui: &egui::Context, world: &World, controls: &Controls) {
        if let Some(menu) = &mut self.menu {
            menu.ui(egui, world, controls, &self.about, &mut self.settings);
        }
    }
}
