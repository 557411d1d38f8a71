//! Properties that move by themselves, written in each tick as a script would write them.

use super::prelude::*;
use crate::digest::Digest;
use crate::level::value::{as_typed, axis};
use crate::level::{Ease, Kind, Record, Text, Value};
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
struct Own {
    /// In the order in which they began, so that a later tween of a part wins over an earlier one of the whole.
    running: Vec<Tween>,
    /// The angles that a tween last gave it. Read back, they would be another three for the same turn.
    angles: Option<(Text, Vec3)>,
}

#[derive(Clone, Default)]
pub struct Tweens {
    of: ById<Own>,
    members: Group,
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

impl World {
    fn peek(&self, id: EntityId, path: &[&str]) -> Result<Value, Problem> {
        let angles = self.tweens.of.get(id).and_then(|own| own.angles.as_ref()).filter(|(key, _)| **key == *path[0]);
        let last_given = angles.and_then(|(_, angles)| Value::Triple(*angles).at(&path[1..]));
        last_given.map_or_else(|| self.read(id, path, &|_, _| Vec3::ZERO), Ok)
    }

    /// The path of the triple and the axis, if `path` is that of one of a triple's numbers.
    fn as_axis<'a>(&self, id: EntityId, path: &'a [&'a str]) -> Option<(&'a [&'a str], Vec3, usize)> {
        let (last, whole) = path.split_last().filter(|(_, whole)| !whole.is_empty())?;
        let axis = axis(last)?;
        Some((whole, self.peek(id, whole).ok()?.triple()?, axis))
    }

    /// What a tween of this property can end at.
    pub fn tween_kind(&self, id: EntityId, path: &[&str]) -> Result<Kind, Problem> {
        let kind = match self.as_axis(id, path) {
            Some((whole, triple, _)) => self.kind_of(id, whole)?.part("", &Value::Triple(triple), "x")?,
            None => self.kind_of(id, path)?.required(),
        };
        let name = path.join(".");
        match self.peek(id, path)? {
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

    /// `to` must have been checked against `tween_kind`.
    pub fn tween(&mut self, id: EntityId, path: &[&str], to: Value, seconds: f64, ease: Ease) -> Result<(), Problem> {
        let (from, is_whole) = (self.peek(id, path)?, matches!(self.tween_kind(id, path)?, Kind::Whole(_)));
        if id != EntityId::LEVEL && self[id].def.get(path[0]).is_some() {
            self.checked_def(id, path, to.clone())?;
        }
        let tween =
            Tween { path: path.join(".").into(), ends: [from, to], is_whole, began: self.time(), seconds, ease };
        // Some properties cannot be set in some modes, and this is the time to say so.
        let written = self.write_tweened(id, &tween.path, tween.value_at(tween.began));
        if written.is_ok() {
            let is_within = |old: &Tween| {
                old.path.strip_prefix(&*tween.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            let running = &mut self.tweens.of.get_or_default(id).running;
            running.retain(|old| !is_within(old));
            running.push(tween);
            self.end_tweens(id);
        }
        written
    }

    fn write_tweened(&mut self, id: EntityId, path: &str, mut value: Value) -> Result<(), Problem> {
        let steps: Vec<&str> = path.split('.').collect();
        let mut steps = &steps[..];
        if let Some((whole, mut triple, axis)) = self.as_axis(id, steps) {
            triple[axis] = value.number().unwrap_or(as_typed(triple[axis])) as f32;
            (steps, value) = (whole, Value::Triple(triple));
        }
        let angles = value.triple().filter(|_| matches!(steps, ["rotation" | "local_rotation"]));
        self.write(id, steps, value)?;
        if let Some(angles) = angles {
            self.tweens.of.get_or_default(id).angles = Some((steps[0].into(), angles));
        }
        Ok(())
    }

    /// Lets go of those that are over.
    fn end_tweens(&mut self, id: EntityId) {
        let (now, Some(Own { running, angles })) = (self.time(), self.tweens.of.get_mut(id)) else { return };
        running.retain(|tween| !tween.is_over(now));
        angles.take_if(|(key, _)| running.iter().all(|tween| !tween.path.starts_with(&**key)));
        let is_member = !running.is_empty();
        self.tweens.members.set(id, is_member);
        if !is_member {
            self.tweens.of.remove(id);
        }
    }
}

impl Component for Tweens {
    fn sync(world: &mut World, change: &Transition) {
        if change.new.is_none() && world.tweens.of.remove(change.id).is_some() {
            world.tweens.members.set(change.id, false);
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase != Phase::Begin {
            return;
        }
        for id in world.tweens.members.members() {
            let now = world.time();
            for tween in world.tweens.of.get(id).map(|own| own.running.clone()).unwrap_or_default() {
                // The property may have gone, or a value on the way may break a rule that both ends keep.
                if world.peek(id, &tween.path.split('.').collect::<Vec<_>>()).is_ok_and(|now| now != Value::None) {
                    world.write_tweened(id, &tween.path, tween.value_at(now)).ok();
                }
            }
            if world.tweens.of.get(id).is_some_and(|own| own.running.iter().any(|tween| tween.is_over(now))) {
                world.end_tweens(id);
            }
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { of, members: _ } = self;
        hashes.table(of, |Own { running, angles }, digest: &mut Digest| {
            for Tween { path, ends, is_whole, began, seconds, ease } in running {
                digest.text(path).flag(*is_whole).number(*began).number(*seconds).word(*ease as u64);
                ends.iter().for_each(|end| end.digest(digest));
            }
            if let Some((key, angles)) = angles {
                digest.text(key).vector(*angles);
            }
        });
    }

    fn bytes_beyond(&self, other: &Self) -> usize {
        self.of.slots().bytes_beyond(other.of.slots(), |(_, own)| size_of_val(&own.running[..]))
            + self.members.bytes_beyond(&other.members)
    }
}
