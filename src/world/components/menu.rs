//! The menu that a script has opened. While it is open, it takes the stick and `jump`.

use super::prelude::*;
use super::screen::Style;
use crate::level::Text;
use std::sync::Arc;

/// A stick must go this far to take a step, and come back this far before it can take another.
const PUSHED: f32 = 0.5;
const LET_GO: f32 = 0.3;
/// In seconds: how long a stick is held before it steps again, and between the steps after that.
const FIRST_REPEAT: f32 = 0.4;
const LATER_REPEATS: f32 = 0.12;

#[derive(Clone)]
pub struct Menu {
    pub key: Text,
    pub title: Text,
    /// Never empty.
    pub items: Arc<[Text]>,
    pub style: Style,
    pub selected: usize,
}

/// Turns one axis of a stick into steps.
#[derive(Clone, Copy, Default)]
pub struct Stepper {
    way: isize,
    seconds_to_wait: f32,
}

#[derive(Clone, Default)]
pub struct Menus {
    open: Option<Shared<Menu>>,
    stepper: Stepper,
    /// The selected item has been chosen since the last tick.
    is_chosen: bool,
    /// The menu that has closed in this tick, until the script has been told.
    closed: Option<Shared<Menu>>,
}

impl Menu {
    /// The item that is `step` further down, round either end.
    pub fn beside(&self, item: usize, step: isize) -> usize {
        (item as isize + step).rem_euclid(self.items.len() as isize) as usize
    }
}

impl Stepper {
    /// For a stick that was pushed before there was anything to step through.
    fn ignoring(value: f32) -> Self {
        Self { way: if value.abs() > LET_GO { value.signum() as isize } else { 0 }, seconds_to_wait: f32::INFINITY }
    }

    pub fn step(&mut self, value: f32, dt: f32) -> Option<isize> {
        if value * self.way as f32 > LET_GO {
            self.seconds_to_wait -= dt;
            if self.seconds_to_wait > 0.0 {
                return None;
            }
            self.seconds_to_wait = LATER_REPEATS;
        } else {
            let way = if value.abs() >= PUSHED { value.signum() as isize } else { 0 };
            *self = Self { way, seconds_to_wait: FIRST_REPEAT };
        }
        Some(self.way).filter(|way| *way != 0)
    }
}

impl Menus {
    pub fn open(&self) -> Option<&Menu> {
        self.open.as_deref()
    }

    pub fn close(&mut self, key: &str) {
        if self.open.take_if(|menu| &*menu.key == key).is_some() {
            self.is_chosen = false;
        }
    }

    /// For the mouse, the keys and tests. A choice takes effect in the next tick.
    pub fn select(&mut self, item: usize, is_chosen: bool) {
        if let Some(menu) = self.open.as_mut().filter(|menu| item < menu.items.len()) {
            (menu.selected, self.is_chosen) = (item, is_chosen);
        }
    }

    pub fn take_choice(&mut self) -> Option<Shared<Menu>> {
        self.closed.take()
    }
}

/// A script may show the same menu in every tick, so that does not undo what the player has selected.
pub fn open_menu(world: &mut World, mut menu: Menu, selected: Option<usize>) {
    match world.menu.open().filter(|old| old.key == menu.key && old.items == menu.items) {
        Some(same) => menu.selected = same.selected,
        None => (world.menu.stepper, world.menu.is_chosen) = (Stepper::ignoring(-world.input.stick[1]), false),
    }
    menu.selected = selected.unwrap_or(menu.selected);
    world.menu.open = Some(Shared::new(menu));
}

pub fn work_menu(world: &mut World) {
    let (dt, Menus { open, stepper, is_chosen, closed }) = (world.dt(), &mut world.menu);
    let Some(menu) = open else { return };
    if let Some(step) = stepper.step(-world.input.stick[1], dt).filter(|_| !*is_chosen) {
        menu.selected = menu.beside(menu.selected, step);
    }
    if world.input.take_press("jump") | std::mem::take(is_chosen) {
        *closed = open.take();
    }
}

impl Component for Menus {
    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Input {
            work_menu(world);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { open, stepper: Stepper { way, seconds_to_wait }, is_chosen, closed } = self;
        for menu in open.iter().chain(closed) {
            let Menu { key, title, items, style, selected } = &**menu;
            let digest = hashes.level.text(key).text(title).word(*selected as u64).flag(*is_chosen);
            style.digest(digest.word(*way as u64).number(*seconds_to_wait));
            for item in items.iter() {
                digest.text(item);
            }
        }
    }

    fn unshared_bytes(&self, _: &Self) -> usize {
        self.open.as_ref().map_or(0, |_| size_of::<Menu>())
    }
}
