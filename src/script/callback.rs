//! The functions that the engine calls in a script.

use crate::world::EventKind;

#[derive(Clone, Copy)]
pub struct Callback {
    pub name: &'static str,
    /// As `name: Type`, with LuaLS types.
    pub parameters: &'static str,
    pub doc: &'static str,
}

/// An index into `CALLBACKS`.
#[derive(Clone, Copy)]
pub struct Which(pub usize);

impl From<EventKind> for Which {
    fn from(kind: EventKind) -> Self {
        Self(kind as usize)
    }
}

/// Declares the callbacks that are no events, each with a constant that names it.
macro_rules! callbacks {
    ($($(#[doc = $doc:literal])+ $constant:ident $name:literal ($parameters:literal),)+) => {
        #[expect(non_camel_case_types, reason = "it only numbers the constants")]
        enum Place {
            $($constant,)+
        }

        $(pub const $constant: Which = Which(EventKind::ALL.len() + Place::$constant as usize);)+

        const OTHERS: &[Callback] =
            &[$(Callback { name: $name, parameters: $parameters, doc: concat!($($doc),+).trim_ascii() },)+];
    };
}

callbacks! {
    /// The level has begun, or the entity has been spawned. Every entity exists by then.
    ON_START "on_start" (""),
    /// Sent in every tick, before anything moves.
    ON_TICK "on_tick" ("dt: number"),
    /// Its code or its `params` have been changed by a save.
    ON_RELOAD "on_reload" (""),
    /// The player has pressed or released `jump`, `crouch`, `magnet` or one of the level's own actions.
    ON_ACTION "on_action" ("name: string, pressed: boolean"),
    /// The player has chosen from a menu, which has closed. Only the level's script gets it.
    ON_MENU "on_menu" ("key: string, item: string, index: integer"),
}

/// One for each event, and then the others.
pub static CALLBACKS: [Callback; EventKind::ALL.len() + OTHERS.len()] = {
    let mut all = [OTHERS[0]; EventKind::ALL.len() + OTHERS.len()];
    let mut index = 0;
    while index < all.len() {
        all[index] = if index < EventKind::ALL.len() {
            let [name, parameters, doc] = EventKind::ALL[index].callback();
            Callback { name, parameters, doc }
        } else {
            OTHERS[index - EventKind::ALL.len()]
        };
        index += 1;
    }
    all
};
