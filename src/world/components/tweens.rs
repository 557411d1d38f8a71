//! Properties that move by themselves, written in each tick as a script would write them.
//! Scenery glides to a pose, as a mover.

use super::prelude::*;
use crate::digest::Digest;
use crate::geometry::{Quat, frame};
use crate::level::value::{as_typed, axis};
use crate::level::{Ease, Record, Text};
use crate::movement::path::eased;

/// Absorbs the rounding of adding up ticks, in seconds.
const SLACK: f64 = 1e-6;

#[derive(Clone)]
struct Tween {
    path: Text,
    /// Both numbers, or both triples.
    ends: [Value; 2],
    is_whole: bool,
    began: f64,
    seconds: f64,
    ease: Ease,
}

#[derive(Clone, Default)]
pub struct Tweens {
    /// In the order in which they began, so that a later tween of a part wins over an earlier one of the whole.
    of: ById<Vec<Tween>>,
    members: Group,
    /// The key and the angles that a tween last gave each. Worked out again, they could be another three for the same turn.
    angles: ById<(Text, Vec3)>,
}

impl Tweens {
    #[inline]
    pub(in crate::world) fn forget_angles(&mut self, id: EntityId) {
        self.angles.remove(id);
    }

    fn runs(&self, id: EntityId, key: &str) -> bool {
        self.of.get(id).into_iter().flatten().any(|tween| tween.path.split('.').next() == Some(key))
    }
}

impl Tween {
    fn is_over(&self, now: f64) -> bool {
        now - self.began >= self.seconds - SLACK
    }

    fn value_at(&self, now: f64) -> Value {
        let share = eased(self.ease, ((now - self.began) / self.seconds) as f32);
        match &self.ends {
            [Value::Number(from), Value::Number(to)] if !self.is_over(now) => {
                let number = from + (to - from) * f64::from(share);
                Value::Number(if self.is_whole { number.round() } else { number })
            }
            [Value::Triple(from), Value::Triple(to)] if !self.is_over(now) => Value::Triple(from + (to - from) * share),
            [_, to] => to.clone(),
        }
    }
}

/// Of the two sets of angles for one turn, the smaller: (120, 0, 0) and not (60, 180, 180).
fn plainest(angles: Vec3) -> Vec3 {
    let over = Vec3::new(180.0 - angles.x, angles.y + 180.0, angles.z + 180.0);
    let over = over.map(|angle| if angle > 180.0 { angle - 360.0 } else { angle });
    if over.abs().element_sum() < angles.abs().element_sum() { over } else { angles }
}

/// What `rotation` or `local_rotation` reads as: the angles that a tween left it at, until it is turned otherwise.
#[inline]
pub fn angles_of(world: &World, id: EntityId, key: &str, rotation: Quat) -> Vec3 {
    let is_current =
        |angles: &Vec3| frame::scaled_axis(frame::from_degrees(*angles) * rotation.inverse()).length() < 1e-4;
    tweened_angles(world, id, key).filter(is_current).unwrap_or_else(|| frame::to_degrees(rotation))
}

#[inline]
fn tweened_angles(world: &World, id: EntityId, key: &str) -> Option<Vec3> {
    world.tweens.angles.get(id).filter(|(own, _)| **own == *key).map(|(_, angles)| *angles)
}

/// A property with all that tweens have done to it so far in this tick.
pub fn peek(world: &World, id: EntityId, path: &[&str]) -> Result<Value, Problem> {
    let whole = match path[0] {
        key @ ("rotation" | "local_rotation") => match tweened_angles(world, id, key) {
            Some(angles) if world.tweens.runs(id, key) || world.movers.glides(id) => Some(angles),
            tweened => {
                let angles = world.read(id, &[key], &|_, _| Vec3::ZERO)?.triple();
                if angles == tweened { angles } else { angles.map(plainest) }
            }
        },
        _ => None,
    };
    let known = whole.and_then(|whole| Value::Triple(whole).at(&path[1..]));
    known.map_or_else(|| world.read(id, path, &|_, _| Vec3::ZERO), Ok)
}

/// The path of the triple and the axis, if `path` is that of one of a triple's numbers.
fn as_axis<'a>(world: &World, id: EntityId, path: &'a [&'a str]) -> Option<(&'a [&'a str], Vec3, usize)> {
    let (last, whole) = path.split_last().filter(|(_, whole)| !whole.is_empty())?;
    let axis = axis(last)?;
    Some((whole, peek(world, id, whole).ok()?.triple()?, axis))
}

/// What `put` takes for a property, which may be one of a triple's numbers.
pub fn kind_to_put(world: &World, id: EntityId, path: &[&str]) -> Result<Kind, Problem> {
    match as_axis(world, id, path) {
        Some((whole, triple, _)) => world.kind_of(id, whole)?.part("", &Value::Triple(triple), "x"),
        None => world.kind_of(id, path),
    }
}

/// What a tween of this property can end at.
pub fn tween_kind(world: &World, id: EntityId, path: &[&str]) -> Result<Kind, Problem> {
    let kind = kind_to_put(world, id, path)?.required();
    let name = path.join(".");
    match peek(world, id, path)? {
        Value::Number(_) if matches!(kind, Kind::Any) => Ok(crate::level::schema::NUMBER),
        Value::Triple(_) if matches!(kind, Kind::Any) => Ok(crate::level::schema::TRIPLE),
        Value::Number(_) | Value::Triple(_) => Ok(kind),
        Value::None => Err(Problem::new(format!("`{name}` has no value to tween from"), "set it first")),
        _ => Err(Problem::new(
            format!("`{name}` is not a number, a vector or a colour"),
            "tween one of its parts, as in \"field.strength\", or else set it",
        )),
    }
}

/// `to` must have been checked against `tween_kind`. Returns its activity, unless it is over already.
pub fn tween(
    world: &mut World,
    id: EntityId,
    path: &[&str],
    to: Value,
    seconds: f64,
    ease: Ease,
) -> Result<Option<Text>, Problem> {
    let (from, is_whole) = (
        world.overrides.beneath(id, path, peek(world, id, path)?),
        matches!(tween_kind(world, id, path)?, Kind::Whole(_)),
    );
    if id != EntityId::LEVEL && world[id].def.get(path[0]).is_some() {
        world.check_key(id, path, &to)?;
    }
    let tween = Tween { path: path.join(".").into(), ends: [from, to], is_whole, began: world.time(), seconds, ease };
    // Some properties cannot be set in some modes, and this is the time to say so.
    write_tweened(world, id, &tween.path, tween.value_at(tween.began), false)?;
    let is_within =
        |old: &Tween| old.path.strip_prefix(&*tween.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    end_tweens(world, id, is_within);
    if tween.is_over(tween.began) {
        return Ok(None);
    }
    let activity = activity(&tween.path).into();
    world.tweens.of.get_or_default(id).push(tween);
    world.tweens.members.set(id, true);
    Ok(Some(activity))
}

/// The properties of an entity, or of the level, that tweens are moving. The one that wins is last.
pub fn paths(world: &World, id: EntityId) -> impl DoubleEndedIterator<Item = &Text> {
    world.tweens.of.get(id).into_iter().flatten().map(|tween| &tween.path)
}

fn activity(path: &str) -> String {
    format!("a tween of `{path}`")
}

fn write_tweened(world: &mut World, id: EntityId, path: &str, value: Value, may_glide: bool) -> Result<(), Problem> {
    let steps: Vec<&str> = path.split('.').collect();
    let shown = world.overrides.cover(id, &steps, &value).unwrap_or(value);
    overrides::showing(world, |world| put(world, id, &steps, shown, may_glide))
}

/// Writes a property, or one of a triple's numbers. With `may_glide` it is one step of a steady change.
pub fn put(world: &mut World, id: EntityId, path: &[&str], mut value: Value, may_glide: bool) -> Result<(), Problem> {
    let (mut steps, mut axes) = (path, Vec3::ONE);
    if let Some((whole, mut triple, axis)) = as_axis(world, id, path) {
        triple[axis] = value.number().unwrap_or(as_typed(triple[axis])) as f32;
        (steps, value, axes) = (whole, Value::Triple(triple), Vec3::AXES[axis]);
    }
    let angles = value.triple().filter(|_| matches!(steps, ["rotation" | "local_rotation"]));
    if !value.triple().is_some_and(|triple| may_glide && mover::glide(world, id, steps[0], triple)) {
        world.write(id, steps, &value)?;
    }
    if let Some(angles) = angles {
        world.tweens.angles.insert(id, (steps[0].into(), angles));
    }
    // Or else it would gather speed all the way, as if falling.
    if may_glide && matches!(steps, ["position" | "local_position"]) && world[id].is_free() {
        let turn = if steps == ["position"] { Quat::IDENTITY } else { world.frame_of(id).rotation };
        pose::set_velocity(world, id, turn * (turn.inverse() * world.velocity(id) * (1.0 - axes)));
    }
    Ok(())
}

fn step_tweens(world: &mut World) {
    for id in world.tweens.members.members() {
        let now = world.time();
        if world.get(id).is_some_and(|entity| !entity.is_enabled) {
            let dt = 1.0 / f64::from(world.settings.tick_rate);
            for tween in world.tweens.of[id].iter_mut() {
                tween.began += dt;
            }
            continue;
        }
        for tween in world.tweens.of.get(id).cloned().unwrap_or_default() {
            // The property may have gone, or a value on the way may break a rule that both ends keep.
            if peek(world, id, &tween.path.split('.').collect::<Vec<_>>()).is_ok_and(|now| now != Value::None) {
                write_tweened(world, id, &tween.path, tween.value_at(now), true).ok();
            }
        }
        if world.tweens.of.get(id).is_some_and(|running| running.iter().any(|tween| tween.is_over(now))) {
            end_tweens(world, id, |tween| tween.is_over(now));
        }
    }
}

fn end_tweens(world: &mut World, id: EntityId, has_ended: impl Fn(&Tween) -> bool) {
    let Some(running) = world.tweens.of.get_mut(id) else { return };
    for tween in running.extract_if(.., |tween| has_ended(tween)) {
        world.activities.finish(id, &activity(&tween.path), Vec::new());
    }
    let is_member = !running.is_empty();
    world.tweens.members.set(id, is_member);
    if !is_member {
        world.tweens.of.remove(id);
    }
}

impl Component for Tweens {
    fn sync(world: &mut World, change: &Transition) {
        if let (None, id, Tweens { of, members, angles }) = (change.new, change.id, &mut world.tweens) {
            angles.remove(id);
            of.remove(id);
            members.set(id, false);
        }
    }

    fn stop(world: &mut World, id: EntityId, stopped: &str) {
        end_tweens(world, id, |tween| activity(&tween.path) == stopped);
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Begin {
            step_tweens(world);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { of, members: _, angles } = self;
        hashes.table(angles, |(key, angles), digest| _ = digest.text(key).vector(*angles));
        hashes.table(of, |running, digest: &mut Digest| {
            for Tween { path, ends, is_whole, began, seconds, ease } in running {
                digest.text(path).flag(*is_whole).number(*began).number(*seconds).word(*ease as u64);
                for end in ends {
                    end.digest(digest);
                }
            }
        });
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.of.slots().unshared_bytes(other.of.slots(), |(_, running)| size_of_val(&running[..]))
            + self.angles.unshared_bytes(&other.angles)
            + self.members.unshared_bytes(&other.members)
    }
}
