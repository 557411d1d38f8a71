//! Chooses what a captured test checks: what happened to the player, and how things ended.

use super::lua::{self, Script};
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Text;
use crate::runtime::Runtime;
use crate::script::Data;
use crate::world::{EventKind, World};
use std::collections::BTreeMap;

/// In metres. Wide enough that a small retuning passes, and narrow enough to tell one platform from the next.
pub const PLAYER_TOLERANCE: f32 = 1.0;
/// Pushed bodies scatter more than a steered player does.
const BODY_TOLERANCE: f32 = 1.5;
/// How early or late an event may come.
const SLACK_SECONDS: f32 = 0.5;
/// More checks than this of one sort would bury the rest.
const MOST_EVENTS: usize = 40;
const MOST_ENDINGS: usize = 10;

struct NotableEvent {
    frame: u64,
    /// The world's own count, which begins again at a restart.
    tick: u64,
    kind: EventKind,
    other: Option<Text>,
}

#[derive(Default)]
pub struct Observer {
    events: Vec<NotableEvent>,
    /// The frames at which the player became another entity, whose events a test can no longer ask for.
    handovers: Vec<u64>,
    player: Option<EntityId>,
    /// Where each named entity was when the last level began.
    starts: BTreeMap<Text, Vec3>,
}

impl Observer {
    pub fn watch(&mut self, runtime: &Runtime) {
        let world = runtime.world();
        if world.tick == 0 {
            let named = world.entities().filter_map(|it| Some((it.def.name.clone()?, world.pose(it.id).translation)));
            self.starts = named.collect();
        }
        if std::mem::replace(&mut self.player, world.player()) != world.player() {
            self.handovers.push(runtime.frame());
        }
        // The first tick reports every field and floor that the player merely starts in.
        for event in runtime.events.iter().filter(|event| world.tick > 1 && event.is_notable(&world)) {
            let other = event.other().and_then(|id| name_of(&world, id));
            let is_repeat = self.events.last().is_some_and(|last| last.kind == event.kind && last.other == other);
            if !is_repeat {
                self.events.push(NotableEvent { frame: runtime.frame(), tick: world.tick, kind: event.kind, other });
            }
        }
    }

    pub fn add_checks(&self, runtime: &Runtime, script: &mut Script) {
        let world = runtime.world();
        script.slack = (SLACK_SECONDS / world.dt()).round() as u64;
        let stride = self.events.len().div_ceil(MOST_EVENTS).max(1);
        for NotableEvent { frame, tick, kind, other } in self.events.iter().rev().step_by(stride).rev() {
            let last_chance = self.handovers.iter().find(|at| *at > frame).map_or(script.ticks, |at| at - 1);
            let other = other.as_deref().map_or("nil".into(), lua::quoted);
            let check = format!("expect(t, {}, {other}, {tick})", lua::quoted(kind.name()));
            script.checks.push(((frame + script.slack).min(last_chance), check));
        }
        script.endings.extend(player_ending(&world));
        script.endings.extend(self.other_endings(&world).take(MOST_ENDINGS));
        script.endings.extend(state_endings(&runtime.scripts.state(EntityId::LEVEL)).take(MOST_ENDINGS));
    }

    /// The named things that have gone, or been moved by something other than their own path.
    fn other_endings(&self, world: &World) -> impl Iterator<Item = String> {
        self.starts.iter().filter_map(move |(name, start)| {
            let found = format!("level:find({})", lua::quoted(name));
            let Some(id) = world.find(name) else {
                return Some(format!("assert(not {found}, {})", lua::quoted(&format!("{name} should be gone"))));
            };
            let (entity, end) = (&world[id], world.pose(id).translation);
            let is_own_motion = world.is_driver(entity) || entity.is_attached || entity.def.follow.is_some();
            (!entity.def.player && !is_own_motion && end.distance(*start) > BODY_TOLERANCE)
                .then(|| format!("t:near({found}.position, {}, {BODY_TOLERANCE})", lua::rounded(end)))
        })
    }
}

fn name_of(world: &World, id: EntityId) -> Option<Text> {
    world.last_def(id)?.name.clone()
}

fn player_ending(world: &World) -> Vec<String> {
    let Some(player) = world.player() else { return Vec::new() };
    let end = lua::rounded(world.pose(player).translation);
    let base = world.base(player).and_then(|base| name_of(world, base));
    let stands = base.map(|name| format!("t:equal(level.player.base, level:find({}))", lua::quoted(&name)));
    stands.into_iter().chain([format!("t:near(level.player.position, {end}, {PLAYER_TOLERANCE})")]).collect()
}

/// Counts, flags and words, such as coins collected. A fraction is more likely a clock than an outcome.
fn state_endings(state: &Data) -> impl Iterator<Item = String> {
    let entries = if let Data::Table(entries) = state { &entries[..] } else { &[] };
    entries.iter().filter_map(|(key, value)| {
        let Data::Text(key) = key else { return None };
        let value = match value {
            Data::Bool(flag) => flag.to_string(),
            Data::Number(number) if number.fract() == 0.0 => number.to_string(),
            Data::Text(text) if text.len() <= 60 => lua::quoted(text),
            _ => return None,
        };
        Some(format!("t:equal(level.state{}, {value})", lua::index(key)))
    })
}
