//! Every command, with its key and its name in the menus.

use super::keys::Keys;
use super::repeating::{LAYOUTS, Layout};
use egui::{Key, KeyboardShortcut, Modifiers, Ui};

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    NewLevel,
    Open,
    SaveAs,
    Add,
    Copy,
    Cut,
    Paste,
    Duplicate,
    Repeat(Layout),
    Delete,
    Rename,
    Attach,
    Carve,
    Detach,
    MakePrefab,
    Record,
    Drop,
    PutPlayer,
    OpenText,
    Frame,
    /// The axis that points at the camera.
    LookFrom(usize),
    Hide,
    Isolate,
    ShowAll,
    Lock,
    UnlockAll,
}

const CTRL: Modifiers = Modifiers::COMMAND;
const PLAIN: Modifiers = Modifiers::NONE;

/// A command, its name and its key.
pub type Entry = (Action, &'static str, Modifiers, Key);

pub const FILE: &[Entry] = &[
    (Action::NewLevel, "New level…", CTRL, Key::N),
    (Action::Open, "Open…", CTRL, Key::O),
    (Action::SaveAs, "Save as…", CTRL.plus(Modifiers::SHIFT), Key::S),
];

/// Those that need a place in the world.
pub const HERE: &[Entry] = &[
    (Action::Add, "Add here…", CTRL, Key::A),
    (Action::Paste, "Paste here", CTRL, Key::V),
    (Action::PutPlayer, "Put the player here", PLAIN, Key::T),
];

pub const EDIT: &[Entry] = &[
    (Action::Copy, "Copy", CTRL, Key::C),
    (Action::Cut, "Cut", CTRL, Key::X),
    (Action::Duplicate, "Duplicate", CTRL, Key::D),
    (Action::Drop, "Drop to the ground", PLAIN, Key::PageDown),
    (Action::Rename, "Rename…", CTRL, Key::R),
    (Action::Attach, "Attach to the last selected", CTRL, Key::L),
    (Action::Carve, "Carve out of the last selected", CTRL, Key::K),
    (Action::Detach, "Detach", CTRL.plus(Modifiers::SHIFT), Key::L),
    (Action::MakePrefab, "Make a prefab…", CTRL, Key::G),
    (Action::Record, "Record what it sets", Modifiers::SHIFT, Key::R),
    (Action::OpenText, "Open its text", CTRL, Key::E),
    (Action::Delete, "Delete", PLAIN, Key::Delete),
];

pub const SHOW: &[Entry] = &[
    (Action::Frame, "Frame", PLAIN, Key::F),
    (Action::Hide, "Hide or show", PLAIN, Key::H),
    (Action::Isolate, "Isolate", Modifiers::SHIFT, Key::H),
    (Action::Lock, "Lock or unlock", PLAIN, Key::L),
];

pub const VIEW: &[Entry] = &[
    (Action::ShowAll, "Show all", Modifiers::ALT, Key::H),
    (Action::UnlockAll, "Unlock all", Modifiers::ALT, Key::L),
    (Action::LookFrom(1), "From the top", PLAIN, Key::Num7),
    (Action::LookFrom(2), "From the front", PLAIN, Key::Num1),
    (Action::LookFrom(0), "From the side", PLAIN, Key::Num3),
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
        let named = [FILE, HERE, EDIT, SHOW, VIEW].into_iter().flatten();
        let mut all = named.map(|&(action, _, modifiers, key)| (action, modifiers, key)).chain(OTHER_KEYS);
        all.find(|(_, modifiers, key)| keys.is_pressed(*modifiers, *key)).map(|(action, ..)| action)
    }

    /// Whether it changes which entities there are, or what they are attached to. No switch can do that.
    pub fn rearranges(self) -> bool {
        let is_edit = FILE.iter().chain(HERE).chain(EDIT).any(|(action, ..)| *action == self);
        (is_edit || matches!(self, Self::Repeat(_))) && !matches!(self, Self::Record | Self::Copy | Self::OpenText)
    }

    fn needs_selection(self) -> bool {
        self != Self::Frame && EDIT.iter().chain(SHOW).any(|(action, ..)| *action == self)
    }

    pub fn menu(ui: &mut Ui, groups: &[&[Entry]], has_selection: bool) -> Option<Self> {
        let mut chosen = None;
        for (place, group) in groups.iter().enumerate() {
            if place > 0 {
                ui.separator();
            }
            for &(action, name, modifiers, key) in *group {
                let shortcut = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key));
                let button = egui::Button::new(name).shortcut_text(shortcut);
                if ui.add_enabled(has_selection || !action.needs_selection(), button).accessible_name(name).clicked() {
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
        }
        chosen
    }
}
