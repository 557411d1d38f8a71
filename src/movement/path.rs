//! Paths and spins. A mover's pose is a function of its clock, so a blocked move is undone by setting the clock back.

use crate::geometry::{Pose, Quat, Vec3, frame};
use crate::level::{Curve, Ease, Path, PathKey, Repeat};
use smallvec::SmallVec;

/// Ticks do not add up exactly, so a time this close to a key's is that key's.
const INSTANT: f64 = 1e-7;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Travel {
    pub time: f64,
    /// On the way back, or turned round by an obstacle.
    pub is_reversed: bool,
    /// The key, from 0, at which it will stop.
    pub goal: Option<usize>,
    pub spun: Quat,
}

/// What happened along a path in one tick.
#[derive(Clone, Default)]
pub struct Progress {
    /// The keys reached, from 0.
    pub keys: SmallVec<[u32; 2]>,
    pub has_ended: bool,
    /// A loop went back to a start that is not where it ended.
    pub has_jumped: bool,
}

impl Travel {
    pub fn spin(&mut self, degrees_a_second: Vec3, dt: f32) {
        self.spun = (self.spun * Quat::from_scaled_axis(degrees_a_second * dt.to_radians())).normalize();
    }

    pub fn advance(&mut self, path: &Path, dt: f64) -> Progress {
        let mut progress = Progress::default();
        let mut left = path.speed.abs() * dt;
        if let Some(goal) = self.goal.and_then(|goal| path.keys.get(goal)) {
            self.run_toward(path, goal.time, left, &mut progress);
            progress.has_ended = self.time == goal.time;
        } else {
            let (start, end) = ends(path);
            if path.repeat != Repeat::Once && left > (end - start) * 2.0 {
                left = if end > start { left % ((end - start) * 2.0) } else { 0.0 };
            }
            while left > 0.0 && !progress.has_ended {
                let (bound, other) = if self.is_forward(path) { (end, start) } else { (start.min(self.time), end) };
                left = self.run_toward(path, bound, left, &mut progress);
                match path.repeat {
                    _ if self.time != bound => break,
                    Repeat::Once => progress.has_ended = true,
                    Repeat::PingPong => self.is_reversed = !self.is_reversed,
                    // Waiting for some time to be left keeps the last key's pose on show for its tick.
                    Repeat::Loop if left > 0.0 => {
                        self.time = other;
                        progress.has_jumped = !is_closed(path);
                        let edge = if self.is_forward(path) { 0 } else { path.keys.len() - 1 };
                        progress.keys.extend((path.keys[edge].time == other).then_some(edge as u32));
                    }
                    Repeat::Loop => {}
                }
            }
        }
        if progress.has_ended {
            (self.goal, self.is_reversed) = (None, false);
        }
        progress
    }

    pub fn is_forward(&self, path: &Path) -> bool {
        (path.speed >= 0.0) != self.is_reversed
    }

    /// Runs the clock toward `bound` for at most `most`, and returns the time left over.
    fn run_toward(&mut self, path: &Path, bound: f64, most: f64, progress: &mut Progress) -> f64 {
        let (from, distance) = (self.time, (bound - self.time).abs());
        self.time = if distance <= most + INSTANT { bound } else { from + most.copysign(bound - from) };
        let keys = &path.keys;
        if self.time > from {
            let passed = |time: f64| keys.partition_point(|key| key.time <= time + INSTANT) as u32;
            progress.keys.extend(passed(from)..passed(self.time));
        } else {
            let ahead = |time: f64| keys.partition_point(|key| key.time + key.wait < time - INSTANT) as u32;
            progress.keys.extend((ahead(self.time)..ahead(from)).rev());
        }
        if most - distance > INSTANT { most - distance } else { 0.0 }
    }

    /// Keeps its place between the same two keys when a path's times change.
    pub fn retime(&mut self, old: &Path, new: &Path) {
        if old.keys == new.keys {
            return;
        }
        let marks = |path: &Path| -> Vec<f64> {
            match old.keys.len() == new.keys.len() {
                true => {
                    [0.0].into_iter().chain(path.keys.iter().flat_map(|key| [key.time, key.time + key.wait])).collect()
                }
                false => vec![0.0, duration(path)],
            }
        };
        let (before, after) = (marks(old), marks(new));
        let next = before.partition_point(|mark| *mark < self.time).clamp(1, before.len() - 1);
        let share = ((self.time - before[next - 1]) / (before[next] - before[next - 1]).max(INSTANT)).clamp(0.0, 1.0);
        if before != after {
            self.time = after[next - 1] + (after[next] - after[next - 1]) * share;
        }
    }

    /// From the place where the entity was put to where it is now.
    pub fn offset(&self, path: Option<&Path>) -> Pose {
        let along = path.map_or(Pose::IDENTITY, |path| pose_at(path, self.time));
        Pose::from_parts(along.translation, along.rotation * self.spun)
    }
}

pub fn duration(path: &Path) -> f64 {
    path.keys.last().map_or(0.0, |key| key.time + key.wait)
}

/// A ping-pong turns in the middle of a wait at either end, so that the wait is not served twice.
fn ends(path: &Path) -> (f64, f64) {
    match (path.repeat, &path.keys[..]) {
        (Repeat::PingPong, [first, .., last]) => (first.wait / 2.0, last.time + last.wait / 2.0),
        _ => (0.0, duration(path)),
    }
}

/// A key's value, or the last one given before it.
fn latest<T>(path: &Path, index: usize, value: impl Fn(&PathKey) -> Option<T>) -> Option<T> {
    path.keys[..=index].iter().rev().find_map(value)
}

fn is_closed(path: &Path) -> bool {
    let (first, last) = (pose_at(path, 0.0), pose_at(path, duration(path)));
    first.translation.distance(last.translation) < 1e-3 && first.rotation.dot(last.rotation).abs() > 1.0 - 1e-6
}

pub fn pose_at(path: &Path, time: f64) -> Pose {
    let keys = &path.keys;
    if keys.is_empty() {
        return Pose::IDENTITY;
    }
    let next = keys.partition_point(|key| key.time <= time);
    let (from, to) = (next.saturating_sub(1), next.min(keys.len() - 1));
    let leaves = keys[from].time + keys[from].wait;
    let share = if from == to { 0.0 } else { ((time - leaves) / (keys[to].time - leaves)).clamp(0.0, 1.0) as f32 };
    let share = eased(latest(path, to, |key| key.ease).unwrap_or(Ease::Linear), share);
    let blend = |value: fn(&PathKey) -> Option<Vec3>| {
        let at = |index: usize| latest(path, index, value).unwrap_or_default();
        let (start, end) = (at(from), at(to));
        if path.curve == Curve::Straight || start == end {
            return start + (end - start) * share;
        }
        let seconds = (keys[to].time - leaves) as f32;
        let (leaving, arriving) = (pace(path, from, at) * seconds, pace(path, to, at) * seconds);
        let chord = end - start;
        start
            + (leaving + (chord * 3.0 - leaving * 2.0 - arriving + (leaving + arriving - chord * 2.0) * share) * share)
                * share
    };
    Pose::from_parts(blend(|key| key.position), frame::from_degrees(blend(|key| key.rotation)))
}

/// The velocity with which a smooth path passes a key.
fn pace(path: &Path, index: usize, at: impl Fn(usize) -> Vec3) -> Vec3 {
    let (keys, last) = (&path.keys, path.keys.len() - 1);
    let wraps = path.repeat == Repeat::Loop && at(0).distance(at(last)) < 1e-3;
    let before = index.checked_sub(1).or(wraps.then(|| last - 1));
    let after = (index < last).then_some(index).or(wraps.then_some(0));
    let spans = [before, after].map(|span| {
        span.map(|span| (at(span + 1) - at(span), keys[span + 1].time - keys[span].time - keys[span].wait))
    });
    if keys[index].wait > 0.0 || spans.iter().flatten().any(|(travel, _)| *travel == Vec3::ZERO) {
        return Vec3::ZERO;
    }
    let (travel, seconds) =
        spans.iter().flatten().fold((Vec3::ZERO, 0.0), |sum, span| (sum.0 + span.0, sum.1 + span.1));
    travel / seconds as f32
}

/// How much of the way is done when `share` of the time is.
pub fn eased(ease: Ease, share: f32) -> f32 {
    match ease {
        Ease::Linear => share,
        Ease::In => share * share,
        Ease::Out => share * (2.0 - share),
        Ease::InOut => share * share * (3.0 - 2.0 * share),
    }
}
