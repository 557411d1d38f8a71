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
    /// The one that was open when the game was paused for another. It comes back when play goes on.
    covered: Option<Shared<Menu>>,
    /// Whether the open one has had a tick of play.
    is_in_play: bool,
}

impl Menu {
    pub fn activity(key: &str) -> String {
        format!("a choice from the menu `{key}`")
    }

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
        None => begin(world),
    }
    menu.selected = selected.unwrap_or(menu.selected);
    let key = menu.key.clone();
    if let Some(old) = world.menu.open.replace(Shared::new(menu)).filter(|old| old.key != key) {
        // Whether the game is being paused is known only when the script is done.
        let lost = if std::mem::take(&mut world.menu.is_in_play) { world.menu.covered.replace(old) } else { Some(old) };
        end(world, lost);
    }
}

fn begin(world: &mut World) {
    (world.menu.stepper, world.menu.is_chosen) = (Stepper::ignoring(-world.input.stick[1]), false);
}

/// Ends the wait for a menu from which nothing was chosen.
fn end(world: &mut World, menu: Option<Shared<Menu>>) {
    if let Some(menu) = menu {
        world.activities.finish(EntityId::LEVEL, &Menu::activity(&menu.key), Vec::new());
    }
}

pub fn close_menu(world: &mut World, key: &str) {
    let [open, covered] =
        [&mut world.menu.open, &mut world.menu.covered].map(|it| it.take_if(|menu| &*menu.key == key));
    world.menu.is_chosen &= open.is_none();
    end(world, open.or(covered));
}

/// Call when scripts are done. A menu that another has replaced is gone, unless the game has been paused for that.
pub fn uncover(world: &mut World) {
    if world.flow.is_paused {
        return;
    }
    if let Some(covered) = world.menu.covered.take() {
        if world.menu.open.is_some() {
            return end(world, Some(covered));
        }
        world.menu.open = Some(covered);
        begin(world);
    }
    world.menu.is_in_play = world.menu.open.is_some();
}

pub fn work_menu(world: &mut World) {
    let (dt, Menus { open, stepper, is_chosen, closed, is_in_play, .. }) = (world.dt(), &mut world.menu);
    let Some(menu) = open else { return };
    if let Some(step) = stepper.step(-world.input.stick[1], dt)
        && !*is_chosen
    {
        menu.selected = menu.beside(menu.selected, step);
    }
    if world.input.take_press("jump") | std::mem::take(is_chosen) {
        let choice = vec![Value::Text(menu.items[menu.selected].clone()), Value::Number((menu.selected + 1) as f64)];
        world.activities.finish(EntityId::LEVEL, &Menu::activity(&menu.key), choice);
        (*closed, *is_in_play) = (open.take(), false);
    }
}

impl Component for Menus {
    fn stop(world: &mut World, _: EntityId, activity: &str) {
        let keys: Vec<Text> = world.menu.open.iter().chain(&world.menu.covered).map(|menu| menu.key.clone()).collect();
        for key in keys.iter().filter(|key| Menu::activity(key) == activity) {
            close_menu(world, key);
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Input {
            work_menu(world);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { open, stepper: Stepper { way, seconds_to_wait }, is_chosen, closed, covered, is_in_play } = self;
        hashes.level.flag(*is_in_play);
        for menu in open.iter().chain(closed).chain(covered) {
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
