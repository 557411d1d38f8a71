//! Switches. Each is looked at only while something may be changing it, so one that is idle costs nothing.

mod setting;
mod touching;

pub use setting::targets;

use super::overrides::{self, Holder};
use super::prelude::*;
use crate::level::load::switches::{action_problem, in_order, loop_of_switches, not_a_switch};
use crate::level::{Condition, Switch, Text};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Ticks add up to a little less than their time.
const SLACK: f64 = 1e-6;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct State {
    pub is_on: bool,
    /// What a script has last set `switch.on` to.
    is_set: bool,
    /// Since when its condition has held.
    pub since: Option<f64>,
    /// Whether it has held for the `delay`.
    pub is_met: bool,
    /// When the `hold` runs out.
    pub until: Option<f64>,
}

/// What follows from all the switches' keys.
#[derive(Default)]
struct Wiring {
    /// The tags that can touch some switch.
    touchers: BTreeSet<Text>,
    /// The switches that are `Pressed`, by their action.
    pressed: BTreeMap<Text, Vec<EntityId>>,
    /// Those that wait for a tag to be gone, by that tag.
    watchers: BTreeMap<Text, Vec<EntityId>>,
    /// Those that depend on others, each after the ones that it depends on.
    chained: Vec<EntityId>,
}

#[derive(Clone, Default)]
pub struct Switches {
    states: ById<State>,
    members: Group,
    /// `None` once some switch's keys have changed.
    wiring: Option<Arc<Wiring>>,
    /// Those to look at when this tick ends. One may have gone.
    awake: Group,
    /// During an edit, those that are on for ever, each with its condition and whether its tag is gone.
    latched: Vec<(EntityId, Condition, bool)>,
    /// What switches have set and the world has refused, until it has been reported.
    pub refusals: Vec<(EntityId, Problem)>,
}

impl Switches {
    pub fn is_on(&self, id: EntityId) -> bool {
        self.states.get(id).is_some_and(|state| state.is_on)
    }

    pub fn state(&self, id: EntityId) -> State {
        self.states.get(id).copied().unwrap_or_default()
    }

    /// Among them are all that are being touched, or are waiting out a `delay` or a `hold`.
    pub fn awake(&self) -> &[EntityId] {
        &self.awake
    }

    /// Each switch, whether it is on, and the time at which its `hold` runs out.
    pub fn all(&self) -> impl Iterator<Item = (EntityId, bool, Option<f64>)> {
        self.members.iter().filter_map(|id| self.states.get(*id).map(|state| (*id, state.is_on, state.until)))
    }
}

fn keys_of(world: &World, id: EntityId) -> Option<&Switch> {
    world.get(id)?.def.switch.as_deref()
}

/// The switches that one depends on.
pub fn inputs(world: &World, id: EntityId) -> impl Iterator<Item = EntityId> {
    let names = world.get(id).and_then(|it| it.def.switch.as_ref()).map_or(&[][..], |switch| switch.when.inputs());
    names.iter().filter_map(move |name| world.resolve(id, &name.0))
}

fn wire(world: &World) -> Wiring {
    let (mut wiring, mut chained) = (Wiring::default(), BTreeMap::new());
    for (id, switch) in
        world.switches.members.members().filter_map(|id| Some((id, world.get(id)?.def.switch.as_ref()?)))
    {
        match &switch.when {
            Condition::Touched => wiring.touchers.extend(switch.by.iter().cloned()),
            Condition::Pressed { action } => wiring.pressed.entry(action.clone()).or_default().push(id),
            Condition::Gone { tag } => wiring.watchers.entry(tag.clone()).or_default().push(id),
            Condition::All { .. } | Condition::Any { .. } | Condition::Not { .. } => {
                chained.insert(id, inputs(world, id).collect());
            }
            Condition::Manual => {}
        }
    }
    Wiring { chained: in_order(&chained), ..wiring }
}

/// Brings each switch in step with its condition, and lays or lifts what it sets.
fn settle_all(world: &mut World) {
    if world.switches.members.is_empty() && world.switches.awake.is_empty() {
        return;
    }
    let wiring = world.switches.wiring.clone().unwrap_or_else(|| Arc::new(wire(world)));
    world.switches.wiring = Some(wiring.clone());
    let touched = touching::touched(world, &wiring);
    let mut due: Vec<EntityId> = touched.iter().chain(&world.switches.awake[..]).copied().collect();
    // What a switch sets may change another's condition. Each flips at most once in a tick, so that this ends.
    let (mut flipped, mut later) = (BTreeSet::new(), Vec::new());
    while !due.is_empty() {
        world.switches.awake = Group::default();
        due.sort_unstable();
        due.dedup();
        let is_chained = |id: &EntityId| keys_of(world, *id).is_some_and(|it| !it.when.inputs().is_empty());
        let (chained, alone): (Vec<EntityId>, Vec<EntityId>) = due.into_iter().partition(is_chained);
        let mut look_at = |world: &mut World, id: EntityId| {
            let has_flipped = !flipped.contains(&id) && update(world, id, touched.contains(&id));
            flipped.extend(has_flipped.then_some(id));
            later.extend((flipped.contains(&id) || is_restless(world, id)).then_some(id));
            has_flipped
        };
        let mut has_any_flipped = false;
        for id in alone {
            has_any_flipped |= look_at(world, id);
        }
        if has_any_flipped || !chained.is_empty() {
            for id in &wiring.chained {
                if has_any_flipped || chained.binary_search(id).is_ok() {
                    has_any_flipped |= look_at(world, *id);
                }
            }
        }
        due = world.switches.awake.to_vec();
    }
    for id in later {
        world.switches.awake.set(id, true);
    }
}

/// Whether it may flip with no more than time passing, or a touch ending.
fn is_restless(world: &World, id: EntityId) -> bool {
    let Some((switch, state)) = keys_of(world, id).zip(world.switches.states.get(id)) else { return false };
    state.until.is_some() || (state.since.is_some() && (!state.is_met || switch.when.needs_a_touch()))
}

/// Returns whether it has flipped.
fn update(world: &mut World, id: EntityId, is_touched: bool) -> bool {
    let (before, now) = (world.switches.state(id), world.time());
    let Some(switch) = keys_of(world, id) else {
        overrides::lift(world, Holder::Switch(id));
        world.switches.states.remove(id);
        world.switches.members.set(id, false);
        return before.is_on;
    };
    let is_on = |name: &crate::level::EntityName| world.resolve(id, &name.0).is_some_and(|it| world.switches.is_on(it));
    let holds = match &switch.when {
        _ if !world[id].is_enabled => false,
        Condition::Touched | Condition::Pressed { .. } => is_touched,
        Condition::Gone { tag } => world.tagged(tag).is_empty(),
        Condition::All { switches } => switches.iter().all(is_on),
        Condition::Any { switches } => switches.iter().any(is_on),
        Condition::Not { switch } => !is_on(switch),
        Condition::Manual => before.is_set,
    };
    let since = holds.then(|| before.since.unwrap_or(now));
    let is_met = since.is_some_and(|since| now - since >= f64::from(switch.delay) - SLACK);
    let (is_on, until) = match switch.hold {
        _ if switch.toggle => (before.is_on != (is_met && !before.is_met), None),
        Some(hold) if before.is_on && !is_met => {
            let until = Some(before.until.unwrap_or(now + f64::from(hold))).filter(|until| now < until - SLACK);
            (until.is_some(), until)
        }
        _ => (before.is_on || is_met, None),
    };
    let state = State { is_on, since, is_met, until, ..before };
    if state != before {
        world.switches.states[id] = state;
    }
    if is_on != before.is_on {
        announce(world, id);
    }
    is_on != before.is_on
}

fn announce(world: &mut World, id: EntityId) {
    let is_on = world.switches.is_on(id);
    setting::show(world, id, is_on);
    world.emit(id, EventKind::Switch, Detail::On(is_on));
}

/// Puts a switch on or off at once, with no easing and whatever its condition, in a copy of a world that is only shown.
pub fn preview(world: &mut World, id: EntityId, is_on: bool) {
    if let Some(state) = world.switches.states.get_mut(id) {
        state.is_on = is_on;
        let tick = std::mem::take(&mut world.tick);
        overrides::lift(world, Holder::Switch(id));
        setting::show(world, id, is_on);
        world.tick = tick;
    }
}

/// A script sets a `Manual` switch's condition, or puts back one that would otherwise stay as it is.
fn set(world: &mut World, id: EntityId, is_on: bool) -> Result<(), Problem> {
    let Some(switch) = world.get(id).and_then(|entity| entity.def.switch.as_deref()) else {
        return Err(Problem::new("this entity has no switch", "give it `switch: (when: Manual)`"));
    };
    let (is_manual, latches) = (switch.when == Condition::Manual, switch.toggle || switch.hold.is_none());
    if !is_manual && !latches {
        return Err(Problem::new("this switch follows its `when`", "give it `when: Manual` for a script to set it"));
    }
    let state = &mut world.switches.states[id];
    state.is_set = is_on;
    if is_manual {
        if update(world, id, false) {
            wake_all(world);
        }
    } else if state.is_on != is_on {
        state.is_on = is_on;
        announce(world, id);
        wake_all(world);
    }
    world.switches.awake.set(id, true);
    Ok(())
}

/// A switch that is on for ever, with what an edit may change of the reason.
fn latch(world: &World, id: EntityId) -> Option<(EntityId, Condition, bool)> {
    let when = &keys_of(world, id).filter(|it| it.hold.is_none() && world.switches.is_on(id))?.when;
    Some((id, when.clone(), matches!(when, Condition::Gone { tag } if world.tagged(tag).is_empty())))
}

/// An edit that gives such a switch another condition, or more to wait for, starts it afresh.
fn unlatch_the_edited(world: &mut World) {
    for (id, when, was_gone) in std::mem::take(&mut world.switches.latched) {
        if latch(world, id).is_some_and(|(_, now, is_gone)| now != when || (was_gone && !is_gone)) {
            world.switches.states[id] = State::default();
            announce(world, id);
        }
    }
}

fn wake_all(world: &mut World) {
    for id in world.switches.members.members() {
        world.switches.awake.set(id, true);
    }
}

impl Component for Switches {
    const KEYS: Keys = keys![switch, tags];
    const READINGS: &[Reading] = &[Reading::new(
        "switch.on",
        Kind::Bool,
        "",
        "Whether its switch is on. A script can set one that is `Manual`, that toggles or that holds for ever.",
    )
    .writable()];

    fn check(world: &World, proposal: &Proposal) -> Result<(), Problem> {
        let Some(switch) = proposal.def.switch.as_deref() else { return Ok(()) };
        let Some(id) = proposal.id else { return setting::check_names(world, proposal.members) };
        if world[id].def.switch.as_deref() == Some(switch) {
            return Ok(());
        }
        action_problem(switch, &world.settings).map_or(Ok(()), Err)?;
        setting::check(world, id, switch)?;
        let (mut waiting, mut seen) = (Vec::new(), BTreeSet::new());
        for name in switch.when.inputs() {
            let input = world.living(id, &name.to_value())?.filter(|it| *it == id || world[*it].def.switch.is_some());
            waiting.push(input.ok_or_else(|| not_a_switch(&name.0))?);
        }
        while let Some(input) = waiting.pop() {
            if input == id {
                return Err(loop_of_switches());
            } else if seen.insert(input) {
                waiting.extend(inputs(world, input));
            }
        }
        Ok(())
    }

    fn sync(world: &mut World, change: &Transition) {
        let (id, switches, [old, new]) = (change.id, &mut world.switches, change.both(|def| def.switch.as_ref()));
        if let Some(wiring) = switches.wiring.as_ref().filter(|it| !it.watchers.is_empty()) {
            let tags = change.old.into_iter().chain(change.new).flat_map(|def| &def.tags);
            for watcher in tags.filter_map(|tag| wiring.watchers.get(tag)).flatten() {
                switches.awake.set(*watcher, true);
            }
        }
        if old != new || (change.is_toggled && new.is_some()) {
            switches.awake.set(id, true);
            if new.is_some() {
                switches.states.get_or_default(id);
                switches.members.set(id, true);
            }
            if old != new {
                switches.wiring = None;
            }
        }
    }

    #[inline]
    fn settle(world: &mut World, stage: Settle) {
        if matches!(stage, Settle::BeforeEdit) {
            world.switches.latched = world.switches.members.iter().filter_map(|id| latch(world, *id)).collect();
        } else if matches!(stage, Settle::AfterEdit) && !world.switches.members.is_empty() {
            unlatch_the_edited(world);
            world.switches.wiring = None;
            wake_all(world);
            if world.tick == 0 {
                world.events.retain(|event| event.kind != EventKind::Switch);
                for id in world.switches.awake.members() {
                    if let Some(state) = world.switches.states.get_mut(id) {
                        *state = State { is_set: state.is_set, ..State::default() };
                    }
                    overrides::lift(world, Holder::Switch(id));
                }
            }
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::End {
            let is_rewired = world.switches.wiring.is_none();
            settle_all(world);
            if is_rewired {
                for (id, ..) in world.switches.all().filter(|(_, is_on, _)| *is_on).collect::<Vec<_>>() {
                    setting::show(world, id, true);
                }
            }
        }
    }

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, .. }: &Query) -> Option<Answer> {
        (matches!(path, ["switch", "on"]) && entity.def.switch.is_some())
            .then(|| world.switches.is_on(entity.id).into())
    }

    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        matches!(path, ["switch", "on"]).then(|| set(world, id, *value == Value::Bool(true)))
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { states, members: _, wiring: _, awake: _, latched: _, refusals: _ } = self;
        hashes.table(states, |State { is_on, is_set, since, is_met, until }, digest| {
            digest.flag(*is_on).flag(*is_set).flag(*is_met).number(since.unwrap_or(-1.0)).number(until.unwrap_or(-1.0));
        });
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.states.unshared_bytes(&other.states) + self.awake.unshared_bytes(&other.awake)
    }
}
