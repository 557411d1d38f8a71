//! Why something happened, as a chain of steps from the nearest cause back to an event, an input or the start.

use crate::diagnostic::Span;
use crate::id::EntityId;
use crate::level::Text;
use serde_json::json;

/// A chain that goes round through different entities could grow for ever. The middle of a longer one is left out.
const LONGEST_CHAIN: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum By {
    Script,
    /// A task's override has come, eased or gone.
    Override,
    Tween,
    Switch,
    Save,
    Test,
    Physics,
    Console,
    Restart,
    Call,
    Timer,
    /// A wait for an event or for a task. One for time needs no cause of its own.
    Wait,
    /// A script's line as an earlier cause: it has ended what was waited for, or met a switch's condition.
    Acted,
    Event,
    Input,
    Start,
    /// What came before is no longer in the history.
    Forgotten,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub file: Text,
    pub line: usize,
}

impl From<&Span> for Place {
    fn from(span: &Span) -> Self {
        Self { file: span.source.path.as_str().into(), line: span.line() }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub tick: u64,
    pub by: By,
    /// Of the event, the function, the timer, the action or the tweened property.
    pub name: Option<Text>,
    pub entity: Option<EntityId>,
    pub other: Option<EntityId>,
    /// Whether an action was pressed or a switch went on.
    pub is_on: Option<bool>,
    pub place: Option<Place>,
}

/// Something that has been set going, and acts later.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    Timer(EntityId, Text),
    Tween(EntityId, Text),
    Override(EntityId, Text, EntityId),
    /// By its slot, which only one task has at a time.
    Task(u32),
    Switch(EntityId),
    /// The last entity with this tag has gone, or the first has come.
    Tag(Text),
    NewWorld,
}

#[derive(Clone, Default)]
pub struct Chain {
    pub steps: Vec<Step>,
    /// What it goes on to, if that was set going before the stretch of the run in which this was seen.
    pub rest: Option<Origin>,
}

impl Step {
    pub fn new(tick: u64, by: By) -> Self {
        Self { tick, by, name: None, entity: None, other: None, is_on: None, place: None }
    }

    /// Whether the two differ only in when they happened.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.by, self.entity, self.other, self.is_on) == (other.by, other.entity, other.other, other.is_on)
            && (&self.name, &self.place) == (&other.name, &other.place)
    }

    /// Without its tick or its place. The step that `is_doer` of a change follows "by", and any other is a clause.
    pub fn words(&self, is_doer: bool, label: &dyn Fn(EntityId) -> String) -> String {
        let [entity, other] = [self.entity, self.other].map(|id| id.map(label).unwrap_or_default());
        let name = self.name.as_deref().unwrap_or_default();
        match (self.by, name) {
            (By::Script, _) => format!("the script of {entity}"),
            (By::Acted, _) => format!("the script of {entity} brought that about"),
            (By::Override, _) => format!("an override of `{name}`"),
            (By::Tween, _) => format!("a tween of `{name}`"),
            (By::Switch, _) if let Some(is_on) = self.is_on => {
                format!(
                    "the switch {entity} {} {}",
                    if is_doer { "going" } else { "went" },
                    if is_on { "on" } else { "off" }
                )
            }
            (By::Switch, _) => format!("the switch {entity}"),
            (By::Save, _) if !is_doer => "a file was saved or edited".into(),
            (By::Test, _) if !is_doer => "the test did it".into(),
            (By::Console, _) if !is_doer => "a line was typed in the console".into(),
            (By::Restart, _) if !is_doer => "the level was restarted".into(),
            (By::Save, _) => "a save or an edit".into(),
            (By::Test, _) => "the test".into(),
            (By::Physics, _) => "physics".into(),
            (By::Console, _) => "a line in the console".into(),
            (By::Restart, _) => "a restart".into(),
            (By::Call, "") => format!("{entity} called a function"),
            (By::Call, _) => format!("{entity} called `{name}`"),
            (By::Timer, _) => format!("the timer `{name}` of {entity} was set"),
            (By::Wait, _) => format!("a wait of {entity} ended"),
            (By::Event, "tick") => format!("`on_tick` of {entity} ran"),
            (By::Event, "touch") => format!("{other} touched {entity}"),
            (By::Event, "touching") => format!("{other} was touching {entity}"),
            (By::Event, "untouch") => format!("{other} stopped touching {entity}"),
            (By::Event, "bump") => format!("{other} bumped {entity}"),
            (By::Event, "landed") => format!("{entity} landed on {other}"),
            (By::Event, _) if self.other.is_some() => format!("{entity} was sent `{name}`, about {other}"),
            (By::Event, _) => format!("{entity} was sent `{name}`"),
            (By::Input, "") => "the player's input".into(),
            (By::Input, _) => match self.is_on {
                Some(is_pressed) => format!("the player {} {name}", if is_pressed { "pressed" } else { "released" }),
                None => format!("the player chose \"{name}\""),
            },
            (By::Start, _) => format!("{entity} started"),
            (By::Forgotten, _) => "or before, something happened that is no longer in the history".into(),
        }
    }

    pub fn to_json(&self, label: &dyn Fn(EntityId) -> String) -> serde_json::Map<String, serde_json::Value> {
        let by = if matches!(self.by, By::Override | By::Acted) { By::Script } else { self.by };
        let keys = [
            ("tick", json!(self.tick)),
            ("by", json!(format!("{by:?}").to_lowercase())),
            ("name", json!(self.name)),
            ("entity", json!(self.entity.map(label))),
            ("other", json!(self.other.map(label))),
            (if self.by == By::Input { "pressed" } else { "on" }, json!(self.is_on)),
            ("file", json!(self.place.as_ref().map(|place| &place.file))),
            ("line", json!(self.place.as_ref().map(|place| place.line))),
        ];
        keys.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value)).collect()
    }
}

impl Chain {
    pub fn of(step: Step) -> Self {
        Self { steps: vec![step], rest: None }
    }

    /// Adds earlier causes. A loop, such as a timer that sets itself again, is told once, as it last went round.
    pub fn extend(&mut self, earlier: &Self) {
        let nearer = self.steps.len();
        for step in &earlier.steps {
            if !self.steps[..nearer].iter().any(|own| own.is_like(step)) {
                self.steps.push(step.clone());
            }
        }
        if self.steps.len() > LONGEST_CHAIN {
            self.steps.drain(LONGEST_CHAIN / 2..self.steps.len() - LONGEST_CHAIN / 2);
        }
        self.rest = earlier.rest.clone();
    }

    /// For a chain that is to follow another step.
    pub fn into_earlier_cause(mut self) -> Self {
        if let Some(step @ Step { by: By::Script, .. }) = self.steps.first_mut() {
            step.by = By::Acted;
        }
        self
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.rest == other.rest
            && self.steps.len() == other.steps.len()
            && self.steps.iter().zip(&other.steps).all(|(own, theirs)| own.is_like(theirs))
    }
}

impl Origin {
    /// All that can be said of it when its beginning was not seen.
    pub fn bare_step(&self, tick: u64) -> Option<Step> {
        let (by, entity, name) = match self {
            Self::Timer(id, name) => (By::Timer, *id, Some(name)),
            Self::Tween(id, path) => (By::Tween, *id, Some(path)),
            Self::Override(id, path, _) => (By::Override, *id, Some(path)),
            Self::Switch(id) => (By::Switch, *id, None),
            Self::Task(_) | Self::Tag(_) | Self::NewWorld => return None,
        };
        Some(Step { entity: Some(entity), name: name.cloned(), ..Step::new(tick, by) })
    }
}
