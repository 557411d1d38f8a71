//! Which buttons do what: the defaults, as a level has changed them.

use super::controls::{DEFAULT_BINDINGS, declared};
use crate::level::{Settings, Text};

/// Each action with its buttons, the built-in ones first.
#[derive(Default)]
pub struct Bindings(pub Vec<(Text, Vec<String>)>);

impl Bindings {
    /// A level's list replaces an action's default one, and a button that the level uses does nothing else.
    pub fn of(settings: &Settings) -> Self {
        let is_taken = |button: &str| declared(settings).any(|(_, buttons)| buttons.contains(&button));
        let untaken = |buttons: &[&str]| buttons.iter().filter(|it| !is_taken(it)).map(|it| it.to_string()).collect();
        let mut list: Vec<(Text, _)> =
            DEFAULT_BINDINGS.map(|(action, buttons)| (action.into(), untaken(buttons))).into();
        for (action, buttons) in declared(settings) {
            let buttons = buttons.into_iter().map(String::from).collect();
            match list.iter_mut().find(|(known, _)| &**known == action) {
                Some(known) => known.1 = buttons,
                None => list.push((action.into(), buttons)),
            }
        }
        Self(list)
    }

    pub fn buttons(&self, action: &str) -> &[String] {
        self.0.iter().find(|(known, _)| &**known == action).map_or(&[], |(_, buttons)| buttons)
    }

    pub fn uses(&self, button: &str) -> bool {
        self.0.iter().any(|(_, buttons)| buttons.iter().any(|it| it == button))
    }

    /// Those that the world is told of by name, which is all but moving and looking.
    pub fn actions(&self) -> &[(Text, Vec<String>)] {
        let steering = DEFAULT_BINDINGS.iter().take_while(|(action, _)| *action != "jump").count();
        self.0.get(steering..).unwrap_or_default()
    }
}
