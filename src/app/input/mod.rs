//! The state of the keys, the mouse and the pads, and the journal entries that tell the world.

pub mod keys;
mod menu;
mod mouse;
mod pad;
mod system;

use crate::level::Bindings;
pub use menu::MenuKey;
pub use mouse::{Mouse, Report};
pub use pad::{PadEvent, Pads};
pub use system::System;

use crate::geometry::Vec3;
use crate::level::Settings;
use crate::runtime::{Entry, Runtime};
use glamx::Vec2;
use std::collections::BTreeMap;
use std::sync::Arc;

/// In degrees for each count of the mouse.
const MOUSE_SPEED: f32 = 0.14;
/// How fast keys and a stick turn the view across and up, in degrees a second.
const LOOK_SPEED: Vec2 = Vec2::new(150.0, 90.0);
/// A stick at rest is never quite in the middle. Within this share of its travel it counts as there.
const DEAD_ZONE: f32 = 0.18;
/// A wheel that spins freely must not go on pressing long after it has stopped.
const MOST_NOTCHES_WAITING: f32 = 8.0;

/// Tells apart two things of one name, such as the two Shift keys.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Key(u32),
    Mouse,
    Wheel,
    Pad(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub struct LookSettings {
    /// 1 is usual.
    pub speed: f32,
    /// Across, and up and down.
    pub is_inverted: [bool; 2],
}

impl Default for LookSettings {
    fn default() -> Self {
        Self { speed: 1.0, is_inverted: [false; 2] }
    }
}

#[derive(Default)]
pub struct Controls {
    pub bindings: Bindings,
    /// Degrees to the right and upward that the world has not yet been told of. The camera shows them at once.
    pub look: [f32; 2],
    /// Cmd on macOS, or the Windows key. What is typed with it is meant for the tools or the system.
    pub is_command_held: bool,
    /// The item of the level's menu that the mouse has come to since the last tick, and whether it was clicked.
    pub pointed: Option<(usize, bool)>,
    pub labels: keys::Labels,
    /// The player's own choice.
    pub look_settings: LookSettings,
    /// What `bindings` were made from.
    settings: Option<Arc<Settings>>,
    held: Vec<(Source, &'static str)>,
    /// Pressed since the last tick. A tap between two ticks is held for one.
    tapped: Vec<&'static str>,
    /// The same in order, with repeats, for a menu.
    presses: Vec<&'static str>,
    /// How far the wheel has turned upward that has not yet become a tap.
    notches: f32,
    /// Each gamepad's left and right sticks.
    sticks: BTreeMap<usize, [Vec2; 2]>,
}

impl Controls {
    pub fn set(&mut self, source: Source, button: &'static str, is_pressed: bool) {
        if !is_pressed {
            self.held.retain(|held| *held != (source, button));
        } else if !self.held.contains(&(source, button)) {
            if !self.tapped.contains(&button) && self.held.iter().all(|(_, held)| *held != button) {
                self.tapped.push(button);
            }
            self.held.push((source, button));
            self.presses.push(button);
        }
    }

    pub fn turn_wheel(&mut self, notches: f32) {
        let waiting = if self.notches * notches < 0.0 { 0.0 } else { self.notches };
        self.notches = (waiting + notches).clamp(-MOST_NOTCHES_WAITING, MOST_NOTCHES_WAITING);
    }

    /// Each notch is a tap of its own, so there is at most one in a tick.
    fn tap_wheel(&mut self) {
        if self.notches.abs() >= 1.0 {
            let button = if self.notches > 0.0 { "WheelUp" } else { "WheelDown" };
            self.notches -= self.notches.signum();
            self.set(Source::Wheel, button, true);
            self.set(Source::Wheel, button, false);
        }
    }

    pub fn pad(&mut self, number: usize, event: PadEvent) {
        match event {
            PadEvent::Button(button, is_pressed) => self.set(Source::Pad(number), button, is_pressed),
            PadEvent::Stick { stick, axis, value } => self.sticks.entry(number).or_default()[stick][axis] = value,
            PadEvent::Unplugged => {
                self.held.retain(|(source, _)| *source != Source::Pad(number));
                self.sticks.remove(&number);
            }
        }
    }

    /// Every pad's left stick or right stick together, up to 1 long.
    fn pad_stick(&self, stick: usize) -> Vec2 {
        let live = |raw: Vec2| raw.normalize_or_zero() * ((raw.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).max(0.0);
        self.sticks.values().map(|sticks| live(sticks[stick])).sum::<Vec2>().clamp_length_max(1.0)
    }

    /// For when the window loses the keyboard, and will hear of no releases.
    pub fn release_all(&mut self) {
        (self.held, self.sticks, self.is_command_held) = Default::default();
        self.forget_taps();
    }

    /// Whether anything has been pressed since the last tick.
    pub fn has_taps(&self) -> bool {
        !self.tapped.is_empty()
    }

    pub fn forget_taps(&mut self) {
        (self.tapped, self.presses, self.notches, self.pointed) = Default::default();
    }

    pub fn move_mouse(&mut self, right: f32, down: f32) {
        self.turn(Vec2::new(right, -down) * MOUSE_SPEED);
    }

    fn turn(&mut self, degrees: Vec2) {
        let LookSettings { speed, is_inverted } = self.look_settings;
        self.look = (Vec2::from(self.look) + Vec2::select(is_inverted.into(), -degrees, degrees) * speed).into();
    }

    /// Cmd+S saves, and is no step backwards. Nor is Ctrl+S, unless the level has a use for Ctrl.
    fn is_in_shortcut(&self, button: &str) -> bool {
        let is_control_held = !self.bindings.uses("Ctrl") && self.held.iter().any(|(_, held)| *held == "Ctrl");
        self.is_command_held || (is_control_held && button.len() == 1)
    }

    /// Call once a frame.
    pub fn update(&mut self, settings: &Arc<Settings>, dt: f32) {
        if !self.settings.as_ref().is_some_and(|known| Arc::ptr_eq(known, settings)) {
            (self.bindings, self.settings) = (Bindings::of(settings), Some(settings.clone()));
        }
        let keys = Vec2::new(self.axis("look_left", "look_right"), self.axis("look_down", "look_up"));
        // Squaring a stick leaves room for fine aim.
        self.turn((keys + self.pad_stick(1) * self.pad_stick(1).length()) * LOOK_SPEED * dt);
    }

    fn is_held(&self, action: &str) -> bool {
        self.bindings.buttons(action).iter().any(|button| self.held.iter().any(|(_, held)| held == button))
    }

    /// Pressed since the last tick, and not merely joined to another of its buttons that was down all along.
    fn is_tapped(&self, action: &str) -> bool {
        let buttons = self.bindings.buttons(action);
        let is_old = |(_, held): &(Source, &str)| !self.tapped.contains(held) && buttons.iter().any(|it| it == held);
        buttons.iter().any(|button| self.tapped.contains(&button.as_str())) && !self.held.iter().any(is_old)
    }

    fn axis(&self, less: &str, more: &str) -> f32 {
        f32::from(self.is_held(more)) - f32::from(self.is_held(less))
    }

    /// Right and forward, in hundredths, so that a trembling thumb does not fill a recording.
    fn stick(&self) -> [f32; 2] {
        let keys = Vec2::new(self.axis("move_left", "move_right"), self.axis("move_back", "move_forward"));
        hundredths((keys + self.pad_stick(0)).clamp(Vec2::NEG_ONE, Vec2::ONE).into())
    }

    /// Right, up and forward, for the free camera.
    pub fn flight(&self) -> Vec3 {
        let [right, forward] = self.stick();
        Vec3::new(right, self.axis("crouch", "jump"), forward).clamp_length_max(1.0)
    }

    /// Tells the world whatever differs from what it has been told, ahead of a tick. Returns the look that it was given.
    /// Unless `is_playing`, the controls are in use elsewhere and the player stands still.
    pub fn submit(&mut self, runtime: &mut Runtime, is_playing: bool) -> [f32; 2] {
        self.tap_wheel();
        let mut entries = Vec::new();
        let look = if is_playing && runtime.world().can_look() { hundredths(self.look) } else { [0.0; 2] };
        {
            let world = runtime.world();
            let stick = match world.menu.open() {
                _ if !is_playing => [0.0; 2],
                None => self.stick(),
                Some(menu) => {
                    entries.extend(self.work_menu(menu));
                    hundredths(self.pad_stick(0).into())
                }
            };
            entries.extend((look != [0.0; 2]).then_some(Entry::Look(look)));
            entries.extend((stick != world.input.stick).then_some(Entry::Stick(stick)));
            for (action, _) in self.bindings.actions() {
                let (is_tapped, was_held) = (is_playing && self.is_tapped(action), world.input.is_held(action));
                let is_held = is_tapped || (is_playing && self.is_held(action));
                entries.extend((was_held && (is_tapped || !is_held)).then(|| Entry::Action(action.clone(), false)));
                entries.extend((is_held && (is_tapped || !was_held)).then(|| Entry::Action(action.clone(), true)));
            }
            // An action that an edit has removed must not stay held for ever.
            let is_gone = |action: &&crate::level::Text| self.bindings.0.iter().all(|(known, _)| known != *action);
            entries.extend(world.input.held.iter().filter(is_gone).map(|action| Entry::Action(action.clone(), false)));
        }
        for entry in entries {
            // Input is never refused.
            runtime.submit(entry).ok();
        }
        (self.tapped, self.presses, self.pointed) = Default::default();
        self.look = [self.look[0] - look[0], self.look[1] - look[1]];
        look
    }
}

fn hundredths(pair: [f32; 2]) -> [f32; 2] {
    // Adding zero turns -0 into 0.
    pair.map(|value| (value * 100.0).round() / 100.0 + 0.0)
}
