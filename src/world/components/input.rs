//! The stick and the buttons, as the journal has left them.

use super::prelude::*;
use crate::diagnostic::suggest;
use crate::level::{CameraControls, Text};

#[derive(Clone, Default)]
pub struct Input {
    /// Right and forward.
    pub stick: [f32; 2],
    pub held: Vec<Text>,
    /// Presses and releases since the last tick.
    pending: Vec<(Text, bool)>,
    /// Pressed for a menu. Nothing else hears of these, or of their release.
    taken: Vec<Text>,
    /// Pressed while the game stood still, so that only the level's script has heard.
    unheard: Vec<Text>,
    /// Released while the game stood still, after entities had heard the press.
    owed: Vec<Text>,
}

/// A press or a release, for scripts.
pub struct Action {
    pub name: Text,
    pub is_pressed: bool,
    is_for_level: bool,
    is_for_entities: bool,
}

impl Action {
    pub fn is_for(&self, id: EntityId) -> bool {
        if id == EntityId::LEVEL { self.is_for_level } else { self.is_for_entities }
    }
}

/// Returns whether it was there.
fn remove(list: &mut Vec<Text>, action: &str) -> bool {
    list.iter().position(|known| &**known == action).map(|at| list.remove(at)).is_some()
}

impl Input {
    /// By the hand, whatever it is meant for.
    pub fn is_held(&self, action: &str) -> bool {
        self.held.iter().any(|held| &**held == action)
    }

    /// Whether it is held, and not for a menu.
    pub fn reaches_game(&self, action: &str) -> bool {
        self.is_held(action) && !self.taken.iter().any(|taken| &**taken == action)
    }

    /// What has been pressed since the last tick.
    pub fn pressed(&self) -> impl Iterator<Item = &Text> {
        self.pending.iter().filter(|(_, is_pressed)| *is_pressed).map(|(name, _)| name)
    }

    /// For a menu: takes an action's first press since the last tick, and all that has followed it.
    pub(super) fn take_press(&mut self, action: &str) -> bool {
        let Some(first) = self.pending.iter().position(|(name, is_pressed)| &**name == action && *is_pressed) else {
            return false;
        };
        let taken = self.pending.extract_if(first.., |(name, _)| &**name == action).last();
        self.taken.extend(taken.filter(|(_, is_pressed)| *is_pressed).map(|(name, _)| name));
        true
    }

    /// The actions pressed and released for this tick.
    pub fn take_pending(&mut self) -> Vec<Action> {
        let owed = |name| Action { name, is_pressed: false, is_for_level: false, is_for_entities: true };
        let mut actions: Vec<Action> = self.owed.drain(..).map(owed).collect();
        for (name, is_pressed) in self.pending.drain(..) {
            actions.push(Action {
                is_for_entities: !remove(&mut self.unheard, &name),
                name,
                is_pressed,
                is_for_level: true,
            });
        }
        actions
    }

    pub(super) fn take_while_still(&mut self) -> Vec<Action> {
        let mut actions = Vec::new();
        for (name, is_pressed) in self.pending.drain(..) {
            if is_pressed {
                self.unheard.push(name.clone());
            } else if !remove(&mut self.unheard, &name) {
                self.owed.push(name.clone());
            }
            actions.push(Action { name, is_pressed, is_for_level: true, is_for_entities: false });
        }
        actions
    }
}

impl World {
    pub fn check_action(&self, action: &str) -> Result<(), Problem> {
        if self.settings.action_names().any(|known| known == action) {
            return Ok(());
        }
        let hint =
            format!("{}; a level declares its own under `actions`", suggest(action, self.settings.action_names()));
        Err(Problem::new(format!("there is no action `{action}`"), hint))
    }

    pub fn set_action(&mut self, action: &Text, is_pressed: bool) {
        if self.input.is_held(action) != is_pressed {
            self.input.held.retain(|held| held != action);
            self.input.held.extend(is_pressed.then(|| action.clone()));
            if !remove(&mut self.input.taken, action) {
                self.input.pending.push((action.clone(), is_pressed));
            }
        }
    }

    /// Right and forward, unless a menu has the stick.
    pub fn stick(&self) -> [f32; 2] {
        if self.menu.open().is_some() { [0.0; 2] } else { self.input.stick }
    }

    pub fn is_in_play(&self) -> bool {
        !self.is_still() && self.menu.open().is_none()
    }

    pub fn can_look(&self) -> bool {
        self.is_in_play() && self.settings.camera.controls == CameraControls::Heading
    }

    /// In degrees, to the right and upward.
    pub fn look(&mut self, right: f32, up: f32) {
        if !self.can_look() {
            return;
        }
        for id in self.actors.players.members() {
            self.actors[id].pilot.look(right.to_radians(), up.to_radians());
        }
    }
}

impl Component for Input {
    const LEVEL_READINGS: &[Reading] =
        &[Reading::new("stick", crate::level::schema::TRIPLE, "", "The player's stick, as `vec(right, forward, 0)`.")];

    fn read_level(world: &World, key: &str) -> Option<Answer> {
        (key == "stick").then(|| glamx::Vec2::from(world.stick()).extend(0.0).into())
    }

    /// What the hand is still doing when another level begins.
    fn carry_over(world: &mut World, World { input: old, .. }: &World) {
        let known = |list: &[Text]| list.iter().filter(|it| world.check_action(it).is_ok()).cloned().collect();
        world.input = Self { stick: old.stick, held: known(&old.held), taken: known(&old.taken), ..Self::default() };
    }

    fn step(world: &mut World, phase: Phase) {
        if phase != Phase::Input {
            return;
        }
        for (action, _) in world.input.pending.clone().into_iter().filter(|(_, is_pressed)| *is_pressed) {
            for id in world.actors.players.members() {
                match &*action {
                    _ if !world[id].def.controlled => {}
                    "jump" if world[id].is_striding() || world[id].mode == Mode::Rolling => {
                        world.actors[id].pilot.ask_jump(false)
                    }
                    "magnet" => magnet::toggle_magnet(world, id),
                    _ => {}
                }
            }
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let (Self { stick: [right, forward], held, pending, taken, unheard, owed }, digest) = (self, &mut hashes.level);
        digest.number(*right).number(*forward);
        for (list, actions) in (0..).zip([held, taken, unheard, owed]) {
            for action in actions {
                digest.word(list).text(action);
            }
        }
        for (action, is_pressed) in pending {
            digest.flag(*is_pressed).text(action);
        }
    }

    fn unshared_bytes(&self, _: &Self) -> usize {
        size_of_val(&self.held[..])
    }
}
