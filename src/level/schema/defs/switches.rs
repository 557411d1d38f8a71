//! Switches: rules that need no script.

use super::*;
use serde::Deserialize;

record! {
    Switch, "a switch", requires [] {
        /// Its condition.
        when: Condition = Condition::Touched, Kind::Choice(Condition::choice), "";
        /// The tags of what can touch it. Empty means the player.
        by: Vec<Text> = Vec::new(), TEXTS, "";
        /// How long the condition must last before it goes on.
        delay: f32 = 0.0, AMOUNT, "s";
        /// How long it stays on after the condition ends. `None` is for ever.
        hold: Option<f32> = Some(0.0), Kind::Optional(&AMOUNT), "s";
        /// Flips it each time that the condition begins.
        toggle: bool = false, Kind::Bool, "";
        /// Properties, and the values that override them while it is on: `{ "door.position.y": 4, "level.sky.stars": 0 }`.
        sets: Params = Params::default(), Kind::Map(&Kind::OfProperty), "";
        /// How long numbers, triples and colours take to get there and back. Other values change at once.
        seconds: f32 = 0.0, AMOUNT, "s";
        /// How they get there.
        ease: Ease = Ease::Linear, Kind::Choice(Ease::choice), "";
        /// Of several overrides of one property, the highest shows. A script's has 100.
        priority: i32 = 0, Kind::Whole(SIGNED), "";
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub enum Condition {
    Touched,
    Pressed { action: Text },
    Gone { tag: Text },
    All { switches: Vec<EntityName> },
    Any { switches: Vec<EntityName> },
    Not { switch: EntityName },
    Manual,
}

describe_choice!(Condition, "a condition" {
    /// Something overlaps it or, if it is solid, stands or rests on it.
    Touched "" {}
    /// The player touches it and holds that action.
    Pressed "Pressed(\"use\")" { action: Kind::Text, ""; } positional [action]
    /// No enabled entity has that tag.
    Gone "Gone(\"chip\")" { tag: Kind::Text, ""; } positional [tag]
    /// Each of those switches is on.
    All "All([\"a\", \"b\"])" { switches: Kind::List(&Kind::Entity), ""; } positional [switches]
    /// One or more of those switches is on.
    Any "Any([\"a\", \"b\"])" { switches: Kind::List(&Kind::Entity), ""; } positional [switches]
    /// That switch is off.
    Not "Not(\"a\")" { switch: Kind::Entity, ""; } positional [switch]
    /// A script has set its `switch.on`.
    Manual "" {}
});

impl Condition {
    /// The other switches that it depends on.
    pub fn inputs(&self) -> &[EntityName] {
        match self {
            Self::All { switches } | Self::Any { switches } => switches,
            Self::Not { switch } => std::slice::from_ref(switch),
            Self::Touched | Self::Pressed { .. } | Self::Gone { .. } | Self::Manual => &[],
        }
    }

    pub fn needs_a_touch(&self) -> bool {
        matches!(self, Self::Touched | Self::Pressed { .. })
    }
}

impl Switch {
    /// Whether it goes off as soon as its condition fails.
    pub fn follows_at_once(&self) -> bool {
        self.hold == Some(0.0) && !self.toggle
    }
}
