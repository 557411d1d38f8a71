//! Values that a task or a switch lays over properties for a while.
//!
//! The property itself always holds what shows. Each **layer** keeps what lies beneath all the layers, which is where a
//! write, a tween or a save goes meanwhile.

use super::prelude::*;
use crate::digest::Digest;
use crate::id::TaskId;
use crate::level::diff::Change;
use crate::level::{Ease, Record, Text};
use crate::movement::path::eased;

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Task(TaskId),
    Switch(EntityId),
}

#[derive(Clone, PartialEq)]
pub struct Override {
    pub holder: Holder,
    /// With dots between its steps.
    pub path: Text,
    pub value: Value,
    pub priority: i32,
    pub seconds: f32,
    pub ease: Ease,
}

#[derive(Clone)]
struct Layer {
    laid: Override,
    beneath: Value,
    /// How far it has eased in, from 0 to 1.
    share: f64,
    /// False while it eases out.
    is_held: bool,
}

#[derive(Clone, Default)]
pub struct Overrides {
    /// From the lowest to the one that shows.
    layers: ById<Vec<Layer>>,
    members: Group,
    /// Those with a layer that is easing, or that holds in place what would move by itself.
    active: Group,
    /// While it is true, a write is of what is to show.
    is_showing: bool,
}

fn steps(path: &str) -> Vec<&str> {
    path.split('.').collect()
}

fn overlap<'a>(one: &str, other: impl IntoIterator<Item = &'a str>) -> bool {
    one.split('.').zip(other).all(|(own, theirs)| own == theirs)
}

/// Changes `value`, which is that of the property at `path`, as setting the one at `other` to `new` would.
fn patch(value: &mut Value, path: &[&str], other: &[&str], new: &Value) {
    if let Some(within) = other.strip_prefix(path) {
        value.put(within, new.clone());
    } else if let Some(within) = path.strip_prefix(other) {
        *value = new.at(within).unwrap_or_default();
    }
}

impl Override {
    /// A switch that is on as a level begins has always been.
    fn eases(&self, tick: u64) -> bool {
        self.seconds > 0.0 && (tick > 0 || matches!(self.holder, Holder::Task(_)))
    }
}

impl Layer {
    fn is_easing(&self) -> bool {
        !self.is_held || self.share < 1.0
    }

    /// What it makes of the value under it.
    fn over(&self, under: &Value) -> Value {
        let share = eased(self.laid.ease, self.share as f32);
        match (under, &self.laid.value) {
            _ if self.share >= 1.0 && self.is_held => self.laid.value.clone(),
            (Value::Number(from), Value::Number(to)) => Value::Number(from + (to - from) * f64::from(share)),
            (Value::Triple(from), Value::Triple(to)) => Value::Triple(from + (to - from) * share),
            _ => if self.is_held { &self.laid.value } else { under }.clone(),
        }
    }
}

impl Overrides {
    fn of(&self, id: EntityId) -> &[Layer] {
        self.layers.get(id).map_or(&[], Vec::as_slice)
    }

    /// Those that are held, from the lowest to the one that shows.
    pub fn on(&self, id: EntityId) -> impl Iterator<Item = &Override> {
        self.of(id).iter().filter(|layer| layer.is_held).map(|layer| &layer.laid)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// As `on`, with those that are easing out too, and each with whether it is easing.
    pub fn layers_on(&self, id: EntityId) -> impl Iterator<Item = (&Override, bool)> {
        self.of(id).iter().map(|layer| (&layer.laid, layer.is_easing()))
    }

    /// A property's value with no override, given what it shows.
    pub fn beneath(&self, id: EntityId, path: &[&str], mut value: Value) -> Value {
        for layer in self.of(id) {
            patch(&mut value, path, &steps(&layer.laid.path), &layer.beneath);
        }
        value
    }

    /// What a property shows, given its value beneath.
    fn shown(&self, id: EntityId, path: &[&str], mut value: Value) -> Value {
        for layer in self.of(id).iter().filter(|layer| overlap(&layer.laid.path, path.iter().copied())) {
            let own = steps(&layer.laid.path);
            let mut under = layer.beneath.clone();
            patch(&mut under, &own, path, &value);
            patch(&mut value, path, &own, &layer.over(&under));
        }
        value
    }

    /// Puts a written value beneath the layers that cover it, and returns what is to show. `None` if there are none.
    #[inline]
    pub fn cover(&mut self, id: EntityId, path: &[&str], value: &Value) -> Option<Value> {
        if self.members.is_empty()
            || self.is_showing
            || !self.of(id).iter().any(|it| overlap(&it.laid.path, path.iter().copied()))
        {
            return None;
        }
        for layer in self.layers[id].iter_mut() {
            patch(&mut layer.beneath, &steps(&layer.laid.path), path, value);
        }
        Some(self.shown(id, path, value.clone()))
    }
}

/// Runs writes of what is to show, which go beneath nothing.
pub fn showing<T>(world: &mut World, write: impl FnOnce(&mut World) -> T) -> T {
    let before = std::mem::replace(&mut world.overrides.is_showing, true);
    let result = write(world);
    world.overrides.is_showing = before;
    result
}

/// Brings a property in step with its layers. Scenery that `is_easing` moves as a mover does.
fn show(world: &mut World, id: EntityId, path: &str, beneath: &Value, is_easing: bool) -> Result<(), Problem> {
    let steps = steps(path);
    let mut value = world.overrides.shown(id, &steps, beneath.clone());
    if let (Value::Number(number), Ok(Kind::Whole(_))) = (&mut value, world.kind_of(id, &steps).map(Kind::required)) {
        *number = number.round();
    }
    if tweens::peek(world, id, &steps)? == value {
        return Ok(());
    }
    showing(world, |world| tweens::put(world, id, &steps, value, is_easing))
}

/// With no parent, an entity's place in its parent's frame is its place in the world.
fn plain_path(world: &World, id: EntityId, path: &str) -> Text {
    path.strip_prefix("local_").filter(|_| world.get(id).is_some_and(|it| it.parent.is_none())).unwrap_or(path).into()
}

/// Lays an override, in place of any that its holder has on that property. Its value has been checked against the
/// property's kind. A refusal changes nothing.
pub fn lay(world: &mut World, id: EntityId, mut laid: Override) -> Result<(), Problem> {
    laid.path = plain_path(world, id, &laid.path);
    let (path, before) = (laid.path.clone(), world.overrides.of(id).to_vec());
    let beneath = world.overrides.beneath(id, &steps(&path), tweens::peek(world, id, &steps(&path))?);
    if id != EntityId::LEVEL && world[id].def.at(&steps(&path)).is_some() {
        world.check_key(id, &steps(&path), &laid.value)?;
    }
    let layers = world.overrides.layers.get_or_default(id);
    let old = layers.extract_if(.., |it| it.laid.holder == laid.holder && it.laid.path == path).next();
    let share = if laid.eases(world.tick) { old.map_or(0.0, |old| old.share) } else { 1.0 };
    let place = layers.partition_point(|it| it.laid.priority <= laid.priority);
    layers.insert(place, Layer { laid, beneath: beneath.clone(), share, is_held: true });
    let shown = show(world, id, &path, &beneath, false);
    if shown.is_err() {
        world.overrides.layers.insert(id, before);
    }
    list(world, id);
    shown
}

/// Lets go of all that a task or a switch has laid.
pub fn lift(world: &mut World, holder: Holder) {
    hold_only(world, holder, Vec::new());
}

/// Makes these all that a holder has laid. Those that it has already keep their place. Returns what was refused.
pub fn hold_only(world: &mut World, holder: Holder, mut wanted: Vec<(EntityId, Override)>) -> Vec<Problem> {
    for (id, laid) in &mut wanted {
        laid.path = plain_path(world, *id, &laid.path);
    }
    let tick = world.tick;
    for id in world.overrides.members.members() {
        let is_dropped =
            |it: &Override| it.holder == holder && !wanted.iter().any(|(own, new)| *own == id && new.path == it.path);
        if world.overrides.on(id).any(is_dropped) {
            for layer in world.overrides.layers[id].iter_mut().filter(|it| is_dropped(&it.laid)) {
                (layer.is_held, layer.share) = (false, if layer.laid.eases(tick) { layer.share } else { 0.0 });
            }
            show_all(world, id, false);
        }
    }
    wanted.retain(|(id, new)| !world.overrides.on(*id).any(|old| old == new));
    wanted.into_iter().filter_map(|(id, laid)| lay(world, id, laid).err()).collect()
}

/// Shows each of an entity's overridden properties, and drops the layers that have eased out.
fn show_all(world: &mut World, id: EntityId, is_easing: bool) {
    for layer in world.overrides.of(id).to_vec() {
        // A value on the way may break a rule that both ends keep.
        show(world, id, &layer.laid.path, &layer.beneath, is_easing).ok();
    }
    if let Some(layers) = world.overrides.layers.get_mut(id) {
        layers.retain(|layer| layer.is_held || layer.share > 0.0);
    }
    list(world, id);
}

fn list(world: &mut World, id: EntityId) {
    let (layers, is_free) = (world.overrides.of(id), world.get(id).is_some_and(|it| it.is_free()));
    let is_motion = |layer: &Layer| ["position", "rotation", "velocity"].iter().any(|it| layer.laid.path.contains(it));
    let (is_member, is_active) =
        (!layers.is_empty(), layers.iter().any(|it| it.is_easing() || (is_free && is_motion(it))));
    world.overrides.members.set(id, is_member);
    world.overrides.active.set(id, is_active);
    if !is_member {
        world.overrides.layers.remove(id);
    }
}

/// A save has written some properties, over the layers. Those values belong beneath.
fn take_beneath(world: &mut World, id: EntityId, edits: &[Change]) {
    for (place, layer) in world.overrides.of(id).to_vec().into_iter().enumerate() {
        let (mut beneath, own) = (layer.beneath, steps(&layer.laid.path));
        let key = own[0].trim_start_matches("local_");
        for edit in edits.iter().filter(|edit| edit.path[0] == key) {
            match key {
                // The text is in the parent's frame, and the entity has just been put there.
                "position" | "rotation" => beneath = tweens::peek(world, id, &own).unwrap_or(beneath),
                _ => patch(&mut beneath, &own, &edit.steps(), &edit.value),
            }
        }
        world.overrides.layers[id][place].beneath = beneath;
    }
    show_all(world, id, false);
}

impl Component for Overrides {
    fn sync(world: &mut World, change: &Transition) {
        if change.new.is_none() && world.overrides.layers.remove(change.id).is_some() {
            list(world, change.id);
        }
    }

    #[inline]
    fn settle(world: &mut World, stage: Settle) {
        match stage {
            Settle::Edited(id, edits) if world.overrides.layers.contains(id) => take_beneath(world, id, edits),
            // An edit before the first tick starts everything afresh.
            Settle::AfterEdit if world.tick == 0 => {
                for id in world.overrides.members.members() {
                    show_all(world, id, false);
                }
            }
            _ => {}
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase != Phase::Begin {
            return;
        }
        let dt = 1.0 / f64::from(world.settings.tick_rate);
        for id in world.overrides.active.members() {
            for layer in world.overrides.layers.get_mut(id).into_iter().flatten().filter(|it| it.is_easing()) {
                let share = layer.share + dt / f64::from(layer.laid.seconds) * if layer.is_held { 1.0 } else { -1.0 };
                // Ticks add up to a little less than their time.
                layer.share = if share > 1.0 - 1e-6 {
                    1.0
                } else if share < 1e-6 {
                    0.0
                } else {
                    share
                };
            }
            show_all(world, id, true);
        }
    }

    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        if world.overrides.members.is_empty() || world.overrides.is_showing {
            None
        } else {
            write_beneath(world, id, path, value)
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { layers, members: _, active: _, is_showing: _ } = self;
        hashes.table(layers, |layers, digest: &mut Digest| {
            for Layer { laid: Override { holder, path, value, priority, seconds, ease }, beneath, share, is_held } in
                layers
            {
                let (Holder::Task(TaskId(holder)) | Holder::Switch(holder)) = holder;
                value.digest(digest.id(*holder).text(path).number(*priority).number(*seconds).word(*ease as u64));
                beneath.digest(digest.number(*share).flag(*is_held));
            }
        });
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.layers.slots().unshared_bytes(other.layers.slots(), |(_, layers)| size_of_val(&layers[..]))
    }
}

fn write_beneath(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
    let has = |key: &str| world.overrides.of(id).iter().any(|layer| overlap(&layer.laid.path, [key]));
    // A position is covered in whichever frame it is written.
    let (path, value) = match (path, value) {
        (["position"], Value::Triple(point)) if has("local_position") => {
            (&["local_position"][..], Value::Triple(world.frame_of(id).inverse_transform_point(*point)))
        }
        (["local_position"], Value::Triple(point)) if has("position") => {
            (&["position"][..], Value::Triple(world.frame_of(id).transform_point(*point)))
        }
        _ if has(path[0]) => (path, value.clone()),
        _ => return None,
    };
    if world.get(id).is_some_and(|it| it.def.at(path).is_some())
        && let Err(problem) = world.check_key(id, path, &value)
    {
        return Some(Err(problem));
    }
    let shown = world.overrides.cover(id, path, &value)?;
    Some(showing(world, |world| world.write(id, path, &shown)))
}
