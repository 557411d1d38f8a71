//! Every command, with its key and its name in the menus.

use super::keys::Keys;
use super::repeating::{LAYOUTS, Layout};
use egui::{Key, KeyboardShortcut, Modifiers, Ui};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Add,
    Duplicate,
    Repeat(Layout),
    Delete,
    Rename,
    Attach,
    Detach,
    MakePrefab,
    Drop,
    Frame,
    PutPlayer,
    OpenText,
}

const CTRL: Modifiers = Modifiers::COMMAND;
const PLAIN: Modifiers = Modifiers::NONE;

const ALL: [(Action, &str, Modifiers, Key); 11] = [
    (Action::Add, "Add here…", CTRL, Key::A),
    (Action::PutPlayer, "Put the player here", PLAIN, Key::T),
    (Action::Frame, "Frame", PLAIN, Key::F),
    (Action::Drop, "Drop to the ground", PLAIN, Key::PageDown),
    (Action::Duplicate, "Duplicate", CTRL, Key::D),
    (Action::Rename, "Rename…", CTRL, Key::R),
    (Action::Attach, "Attach to the last selected", CTRL, Key::L),
    (Action::Detach, "Detach", CTRL.plus(Modifiers::SHIFT), Key::L),
    (Action::MakePrefab, "Make a prefab…", CTRL, Key::G),
    (Action::OpenText, "Open its text", CTRL, Key::E),
    (Action::Delete, "Delete", PLAIN, Key::Delete),
];

/// Keys that other editors use for the same, and those that a laptop has.
const OTHER_KEYS: [(Action, Modifiers, Key); 4] = [
    (Action::Add, Modifiers::SHIFT, Key::A),
    (Action::Drop, PLAIN, Key::End),
    (Action::Drop, PLAIN, Key::G),
    (Action::Delete, PLAIN, Key::Backspace),
];

impl Action {
    pub fn pressed(keys: &Keys) -> Option<Self> {
        let mut all = ALL.into_iter().map(|(action, _, modifiers, key)| (action, modifiers, key)).chain(OTHER_KEYS);
        all.find(|(_, modifiers, key)| keys.is_pressed(*modifiers, *key)).map(|(action, ..)| action)
    }

    /// `is_in_view` offers those that need a place in the world too.
    pub fn menu(ui: &mut Ui, has_selection: bool, is_in_view: bool) -> Option<Self> {
        let mut chosen = None;
        for (action, name, modifiers, key) in ALL {
            let needs_place = matches!(action, Self::Add | Self::PutPlayer);
            let button =
                egui::Button::new(name).shortcut_text(ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)));
            if (is_in_view || !needs_place)
                && ui
                    .add_enabled(has_selection || needs_place || action == Self::Frame, button)
                    .accessible_name(name)
                    .clicked()
            {
                chosen = Some(action);
            }
            if action == Self::Duplicate && has_selection {
                ui.menu_button("Copies", |ui| {
                    for (layout, name) in LAYOUTS {
                        chosen = chosen.or(ui.button(name).clicked().then_some(Self::Repeat(layout)));
                    }
                });
            }
        }
        chosen
    }
}
