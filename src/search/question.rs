//! What a search is asked, and the rules that follow from that.

use super::abilities::Abilities;
use super::facts::Baseline;
use super::place::Spot;
use crate::diagnostic::{Diagnostic, Problem};
use crate::geometry::{Aabb, BoundingVolume};
use crate::id::EntityId;
use crate::level::controls::DEFAULT_BINDINGS;
use crate::level::{BUILT_IN_ACTIONS, Text};
use crate::runtime::{Entry, Runtime, Snapshot};
use crate::world::World;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub const DEFAULT_TICKS: u64 = 1_000_000;
/// Input changes at most this often in a second.
const CHANGES_A_SECOND: u32 = 10;
/// How far beyond everything in the level, in units, a player must be to have left it.
const MARGIN: f32 = 20.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    /// The player touches it, bumps it or stands on it.
    Meets(EntityId),
    /// The player has a footing about there.
    Near(Spot),
    /// The oracle says so.
    Asked,
}

/// Answers what only the one who asked can know. It must not change the run.
pub trait Oracle {
    fn is_goal(&self, runtime: &Runtime) -> Result<bool, Diagnostic>;
    fn is_avoided(&self, runtime: &Runtime) -> Result<bool, Diagnostic>;
    /// Higher when further on.
    fn progress(&self, runtime: &Runtime) -> Result<Option<f64>, Diagnostic>;
}

#[derive(Clone)]
pub struct Question {
    pub goal: Option<Condition>,
    pub avoid: Option<Condition>,
    /// Each of these must be met, though not all on one route.
    pub wanted: Vec<EntityId>,
    /// Whether to spend the whole budget, and look for traps and escapes.
    pub is_survey: bool,
    /// Whether a script's error ends the search.
    pub stops_at_error: bool,
    pub without: Vec<Text>,
    pub ticks: u64,
    pub seed: u64,
    /// For snapshots, in bytes.
    pub memory: usize,
}

impl Default for Question {
    fn default() -> Self {
        Self {
            goal: None,
            avoid: None,
            wanted: Vec::new(),
            is_survey: false,
            stops_at_error: false,
            without: Vec::new(),
            ticks: DEFAULT_TICKS,
            seed: 0,
            memory: 256 << 20,
        }
    }
}

/// The bit of each action that may be used, or 0.
#[derive(Clone, Default)]
pub struct Buttons {
    pub jump: u64,
    pub crouch: u64,
    pub magnet: u64,
    pub own: Vec<u64>,
    by_name: Vec<(Text, u64)>,
}

impl Buttons {
    pub fn named(&self, action: &str) -> u64 {
        self.by_name.iter().find(|(name, _)| &**name == action).map_or(0, |(_, bit)| *bit)
    }

    /// Those that a thing is likely to be used with.
    pub fn for_using(&self) -> impl Iterator<Item = u64> {
        self.own.iter().copied().chain([self.magnet]).filter(|bit| *bit != 0)
    }

    pub fn all(&self) -> Vec<u64> {
        [self.jump, self.crouch, self.magnet].into_iter().filter(|bit| *bit != 0).chain(self.own.clone()).collect()
    }
}

/// What every try of one search shares.
pub struct Rules {
    pub question: Question,
    pub root: Arc<Snapshot>,
    pub baseline: Baseline,
    pub actions: Arc<[Text]>,
    pub buttons: Buttons,
    /// Ticks between changes of input.
    pub step_ticks: u64,
    pub tick_rate: u64,
    /// The player's, as the search began: see `Abilities`.
    pub unit: f32,
    pub slowness: f32,
    pub bounds: Aabb,
    /// What has no shape is met through its children or its copies. Each such part, with what it stands for.
    pub stands_for: BTreeMap<EntityId, Vec<EntityId>>,
    /// The goal itself, or its parts.
    pub goal_parts: Vec<EntityId>,
}

impl Rules {
    pub fn new(runtime: &Runtime, question: Question) -> Result<Self, Problem> {
        let world = runtime.world();
        let no_player = || Problem::new("this level has no player to search with", "give an entity `player: true`");
        let player = world.player().ok_or_else(no_player)?;
        let (start, abilities) = (world.pose(player).translation, Abilities::of(&world, player));
        question.without.iter().try_for_each(|action| world.check_action(action))?;
        let actions: Arc<[Text]> = world.settings.action_names().take(64).map(Text::from).collect();
        let bit = |name: &str| {
            let place = actions.iter().position(|known| &**known == name);
            if question.without.iter().any(|it| &**it == name) { 0 } else { place.map_or(0, |place| 1 << place) }
        };
        let is_own = |name: &&Text| DEFAULT_BINDINGS.iter().all(|(known, _)| known != &&***name);
        let root = Arc::new(runtime.snapshot());
        let own = actions.iter().filter(is_own).filter(|name| bit(name) != 0 && !is_for_pausing(&root, name));
        let own = own.map(|name| bit(name)).collect();
        let [jump, crouch, magnet] = BUILT_IN_ACTIONS.map(bit);
        let by_name = actions.iter().map(|name| (name.clone(), bit(name))).collect();
        let shapes = world.entities().map(|entity| world.physics[entity.id].bounds());
        let conditions = [question.goal, question.avoid].into_iter().flatten();
        let named = conditions.filter_map(|it| if let Condition::Meets(id) = it { Some(id) } else { None });
        let stands_for = stand_ins(&world, named.clone().chain(question.wanted.iter().copied()).collect());
        let parts_of = |id: EntityId| match world.physics[id].geometry {
            Some(_) => vec![id],
            None => stands_for.iter().filter(|(_, wholes)| wholes.contains(&id)).map(|(part, _)| *part).collect(),
        };
        if let Some(id) = named.clone().find(|id| world.get(*id).is_some() && parts_of(*id).is_empty()) {
            let hint = "give it a `shape`, with `solid: false` if it should not block";
            return Err(Problem::new(
                format!("{} has no shape, so the player cannot meet it", world.describe(id)),
                hint,
            ));
        }
        if let Some(id) =
            named.chain(question.wanted.iter().copied()).find(|id| world.get(*id).is_some() && world.is_part(*id))
        {
            let message = format!("{} is part of a compound body, which is met as a whole", world.describe(id));
            return Err(Problem::new(message, "ask for the body, or for a child of it with `solid: false`"));
        }
        let goal_parts = match question.goal {
            Some(Condition::Meets(id)) if world.get(id).is_some() => parts_of(id),
            _ => Vec::new(),
        };
        Ok(Self {
            root,
            baseline: Baseline::new(runtime, start),
            buttons: Buttons { jump, crouch, magnet, own, by_name },
            step_ticks: world.settings.tick_rate.div_ceil(CHANGES_A_SECOND).into(),
            tick_rate: world.settings.tick_rate.into(),
            bounds: shapes
                .fold(Aabb::new(start, start), |all, one| all.merged(&one))
                .loosened(MARGIN * abilities.unit()),
            unit: abilities.unit(),
            slowness: abilities.slowness(),
            stands_for,
            goal_parts,
            actions,
            question,
        })
    }

    /// Whether to meet this is to meet that condition.
    pub fn satisfies(&self, id: EntityId, condition: Option<Condition>) -> bool {
        self.with_wholes(id).any(|met| condition == Some(Condition::Meets(met)))
    }

    /// Whether the question asks for an entity, or to avoid it.
    pub fn names(&self, id: EntityId) -> bool {
        let Question { goal, avoid, wanted, .. } = &self.question;
        self.satisfies(id, *goal) || self.satisfies(id, *avoid) || self.with_wholes(id).any(|it| wanted.contains(&it))
    }

    /// An entity, and all that is met through it.
    pub fn with_wholes(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        [id].into_iter().chain(self.stands_for.get(&id).into_iter().flatten().copied())
    }

    /// The number of steps in so many seconds.
    pub fn steps(&self, seconds: f32) -> usize {
        (seconds * self.tick_rate as f32 / self.step_ticks as f32).ceil() as usize
    }
}

/// Whether the game waits for the player to choose something, or to go on.
pub fn is_asking(world: &World) -> bool {
    world.is_still() || world.menu.open().is_some()
}

/// Whether a script has taken the player out of the control of input.
pub fn is_held(world: &World) -> bool {
    world.player().is_some_and(|player| !world[player].def.controlled)
}

/// A pause menu is no way through a level, and its "start again" would be a way out of every trap.
fn is_for_pausing(root: &Snapshot, action: &Text) -> bool {
    let mut runtime = Runtime::empty();
    let [idle, pressed] = [false, true].map(|is_pressed| {
        runtime.branch_from(root);
        runtime.submit(Entry::Action(action.clone(), is_pressed)).ok();
        runtime.tick();
        runtime.world().is_still()
    });
    pressed && !idle
}

fn stand_ins(world: &World, mut named: Vec<EntityId>) -> BTreeMap<EntityId, Vec<EntityId>> {
    named.retain(|id| world.physics.get(*id).is_some_and(|object| object.geometry.is_none()));
    let mut found: BTreeMap<EntityId, Vec<EntityId>> = BTreeMap::new();
    for whole in named {
        let mut parts = BTreeSet::from([whole]);
        let mut waiting = vec![whole];
        while let Some(id) = waiting.pop() {
            let inner = world[id].attached().iter().copied().chain(world[id].members());
            waiting.extend(inner.filter(|it| world.get(*it).is_some() && parts.insert(*it)));
        }
        for part in parts.into_iter().filter(|part| world.physics[*part].geometry.is_some()) {
            found.entry(part).or_default().push(whole);
        }
    }
    found
}
