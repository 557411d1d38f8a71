//! What the buttons mean while a menu is open. Each press counts, in order, however slow the frames are.

use super::Controls;
use crate::runtime::Entry;
use crate::world::Menu;

#[derive(Clone, Copy, PartialEq)]
pub enum MenuKey {
    /// Down is 1, and up -1.
    Step(isize),
    /// Right is 1, and left -1.
    Adjust(isize),
    Choose,
    /// Only the exported game's own menu has a use for this.
    Back,
}

/// Each works by these buttons, and by those of the action.
const KEYS: [(MenuKey, &[&str], &str); 6] = [
    (MenuKey::Step(-1), &["Up", "PadUp", "WheelUp"], "move_forward"),
    (MenuKey::Step(1), &["Down", "PadDown", "WheelDown"], "move_back"),
    (MenuKey::Adjust(-1), &["Left", "PadLeft"], "move_left"),
    (MenuKey::Adjust(1), &["Right", "PadRight"], "move_right"),
    (MenuKey::Choose, &["Enter", "Space", "PadSouth"], "jump"),
    (MenuKey::Back, &["PadEast", "PadStart", "PadSelect"], ""),
];

impl Controls {
    fn menu_key(&self, button: &str) -> Option<MenuKey> {
        let own = KEYS.iter().find(|(_, buttons, _)| buttons.contains(&button));
        let bound = || KEYS.iter().find(|(.., action)| self.bindings.buttons(action).iter().any(|it| it == button));
        own.or_else(bound).map(|(key, ..)| *key)
    }

    pub(super) fn repeat(&mut self, button: &'static str) {
        let is_held = self.held.iter().any(|(_, held)| *held == button);
        if is_held && matches!(self.menu_key(button), Some(MenuKey::Step(_) | MenuKey::Adjust(_))) {
            self.presses.push(button);
        }
    }

    /// Takes presses for a menu, so that the level never hears of them.
    fn take_presses(&mut self, is_wanted: impl Fn(MenuKey) -> bool) -> Vec<MenuKey> {
        let mut keys = Vec::new();
        for button in std::mem::take(&mut self.presses) {
            let Some(key) = self.menu_key(button).filter(|key| is_wanted(*key)) else { continue };
            keys.push(key);
            self.tapped.retain(|tapped| *tapped != button);
            // One that only walks stays held, so that it repeats, and walks once the menu has closed.
            let has_action = self.bindings.actions().iter().any(|(_, buttons)| buttons.iter().any(|it| it == button));
            self.held.retain(|(_, held)| *held != button || !has_action);
        }
        keys
    }

    /// For a menu that is no part of the world: the presses since it last asked, and the pads' stick.
    pub fn take_menu_input(&mut self) -> (Vec<MenuKey>, [f32; 2]) {
        self.tap_wheel();
        let keys = self.take_presses(|_| true);
        self.tapped.clear();
        (keys, self.pad_stick(0).into())
    }

    /// Whether Start or Select has been pressed on a pad, and the level has no use for it. The press is then taken.
    pub fn take_spare_pad_button(&mut self) -> bool {
        let is_spare = |button: &&str| ["PadStart", "PadSelect"].contains(button) && !self.bindings.uses(button);
        self.presses.iter().position(is_spare).map(|at| self.presses.remove(at)).is_some()
    }

    /// What the keys and the mouse have done to the level's menu since the last tick.
    pub(super) fn work_menu(&mut self, menu: &Menu) -> Option<Entry> {
        let (mut item, mut is_chosen) = self.pointed.take().unwrap_or((menu.selected, false));
        for key in self.take_presses(|key| matches!(key, MenuKey::Step(_) | MenuKey::Choose)) {
            match key {
                _ if is_chosen => {}
                MenuKey::Step(step) => item = menu.beside(item, step),
                _ => is_chosen = true,
            }
        }
        (is_chosen || item != menu.selected).then_some(Entry::Menu { item, is_chosen })
    }
}
