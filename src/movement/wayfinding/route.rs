//! The line that a walker follows: straightened, kept clear of walls and ledges, and taken at a speed that can turn.

use super::goal::Goal;
use super::place::Place;
use super::scout::{Scout, Stand, Traveller};
use crate::digest::Digest;
use crate::geometry::Vec3;
use crate::physics::Physics;
use std::collections::VecDeque;

/// The most places of a search that one straight leg replaces.
const LONGEST_LEG: usize = 24;
/// A goal that is more than this many radii away is left to a search, which can be spread over ticks.
const LONGEST_STRAIGHT: f32 = 80.0;
/// The line moves aside for a wall by at most this much for each metre along it.
const SWERVE: f32 = 0.2;
/// A walker steers for the point this many radii ahead, or two ticks ahead if that is farther.
const LOOK_AHEAD: f32 = 1.75;
/// The line runs on to where a fleeing target will be in this many seconds.
const FOLLOW_THROUGH: f32 = 0.4;

#[derive(Clone, Copy)]
struct Waypoint {
    place: Place,
    /// How far it was from the one before. That only changes where two grounds move against each other.
    gap: f32,
}

#[derive(Clone)]
pub struct Route {
    /// What is followed. The first has been passed.
    line: VecDeque<Waypoint>,
    /// The search's places beyond the line, which are straightened into it as the walker comes near.
    rough: VecDeque<Waypoint>,
    /// Where the scout stood at the end of the line.
    end: Place,
    /// `None` for a route that only gets out of someone's way.
    goal: Option<Goal>,
    /// It crosses from one ground's frame to another's.
    has_seams: bool,
}

fn append(waypoints: &mut VecDeque<Waypoint>, physics: &Physics, place: Place) {
    let gap = waypoints.back().map_or(0.0, |last| last.place.centre_now(physics).distance(place.centre_now(physics)));
    waypoints.push_back(Waypoint { place, gap });
}

impl Route {
    fn starting_at(start: Place, goal: Option<Goal>) -> Self {
        let line = [Waypoint { place: start, gap: 0.0 }].into();
        Self { line, rough: VecDeque::new(), end: start, goal, has_seams: false }
    }

    /// The straight way to a goal, if nothing is in it.
    pub fn straight(scout: &mut Scout, start: Stand, goal: Goal) -> Option<Self> {
        let distance = goal.place.centre_now(scout.traveller.physics).distance(start.centre);
        if distance > scout.traveller.radius() * LONGEST_STRAIGHT {
            return None;
        }
        let mut route = Self::starting_at(scout.place_of(&start), Some(goal));
        route.finish(scout, start, false).then_some(route)
    }

    /// Joins the way that a search has found from `start`. The walker may have moved since that began.
    pub fn along(scout: &mut Scout, start: Stand, way: &[Place], goal: Option<Goal>) -> Option<Self> {
        let physics = scout.traveller.physics;
        let distance = |index: &usize| way[*index].centre_now(physics).distance_squared(start.centre);
        let nearest = (0..way.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let has_moved = distance(&nearest) > 1e-4;
        let mut route = Self::starting_at(scout.place_of(&start), goal);
        for place in &way[if has_moved { nearest } else { (nearest + 1).min(way.len() - 1) }..] {
            append(&mut route.rough, physics, *place);
        }
        route.has_seams = way.iter().any(|place| place.frame != route.end.frame);
        (route.extend(scout) || !has_moved).then_some(route)
    }

    /// Ends the line as near to the goal as can be walked straight, if that is near enough.
    fn finish(&mut self, scout: &mut Scout, from: Stand, may_slide: bool) -> bool {
        let Some(goal) = self.goal else { return false };
        let traveller = scout.traveller;
        let mut trail = vec![from];
        let (point, up) = (goal.place.centre_now(traveller.physics), goal.place.up_now(traveller.physics));
        scout.head_for(&mut trail, point, up, may_slide);
        let Some(last) = trail.iter().rposition(|stand| goal.is_reached_at(&traveller, stand)) else { return false };
        trail.truncate(last + 1);
        // A chaser that braked where its target was would never catch up.
        if trail[last].heading.dot(goal.velocity) > goal.velocity.length() / 2.0 {
            let onward =
                trail[last].centre + (goal.velocity * FOLLOW_THROUGH).clamp_length_max(traveller.radius() * 8.0);
            scout.head_for(&mut trail, onward, up, false);
        }
        self.rough.clear();
        self.add_leg(scout, &trail);
        true
    }

    /// Adds a straight leg, to the farthest rough place that it reaches. Returns false if the scout reached none.
    pub fn extend(&mut self, scout: &mut Scout) -> bool {
        let physics = scout.traveller.physics;
        let from = scout.stand_at(&self.end, Vec3::ZERO);
        let mut count = self.rough.len().min(LONGEST_LEG);
        while let Some(from) = from
            && count > 0
        {
            let (aim, mut trail) = (self.rough[count - 1].place, vec![from]);
            if scout.head_for(&mut trail, aim.centre_now(physics), aim.up_now(physics), count == 1) {
                self.rough.drain(..count);
                self.add_leg(scout, &trail);
                if self.rough.is_empty() {
                    let last = scout.stand_at(&aim, Vec3::ZERO).unwrap_or(trail[trail.len() - 1]);
                    self.finish(scout, last, true);
                }
                return true;
            }
            // The way round what stopped the scout is about as far off as that is.
            let reach = trail[trail.len() - 1].centre.distance(from.centre) + scout.traveller.radius() * 3.0;
            let is_near = |waypoint: &&Waypoint| waypoint.place.centre_now(physics).distance(from.centre) <= reach;
            count = self.rough.iter().take(count).take_while(is_near).count().max(1).min(count * 3 / 4);
        }
        // The search got there by sliding, and so may the walker.
        if let Some(next) = self.rough.pop_front() {
            append(&mut self.line, physics, next.place);
            self.end = next.place;
        }
        false
    }

    /// Adds the scout's trail to the line, moved aside from the walls and ledges that it runs close to.
    fn add_leg(&mut self, scout: &mut Scout, trail: &[Stand]) {
        let (physics, radius) = (scout.traveller.physics, scout.traveller.radius());
        let last = trail[trail.len() - 1];
        let mut kept: Vec<(Stand, [f32; 2])> = Vec::new();
        for (index, stand) in trail.iter().enumerate().skip(1) {
            let before = kept.last().map_or(&trail[0], |(stand, _)| stand);
            let has_turned = stand.is_deflected || stand.up.dot(before.up) < 0.95;
            if has_turned || index == trail.len() - 1 || stand.centre.distance(before.centre) > radius * 1.7 {
                kept.push((*stand, scout.crowding(stand)));
            }
        }
        let pairs = (1..kept.len()).map(|at| (at - 1, at)).chain((1..kept.len()).rev().map(|at| (at, at - 1)));
        for (from, to) in pairs {
            let fading = kept[from].0.centre.distance(kept[to].0.centre) * SWERVE;
            kept[to].1 = [0, 1].map(|side| kept[to].1[side].max(kept[from].1[side] - fading));
        }
        for (stand, [left, right]) in kept {
            // Crowded from both sides, it keeps to the middle.
            let mut aside = (left - right) * left.max(right) / (left + right).max(1e-6);
            if self.rough.is_empty() {
                let most = stand.centre.distance(last.centre) / 2.0;
                aside = aside.clamp(-most, most);
            }
            let place =
                scout.place_of(&Stand { centre: stand.centre + stand.heading.cross(stand.up) * aside, ..stand });
            self.has_seams |= place.frame != self.end.frame;
            append(&mut self.line, physics, place);
        }
        self.end = scout.place_of(&last);
    }

    /// Replaces the line up to its waypoint `index` with the scout's trail there.
    pub fn divert(&mut self, scout: &Scout, trail: &[Stand], index: usize) {
        let (physics, rest) = (scout.traveller.physics, self.line.split_off(index));
        self.line.clear();
        let detour = trail[..trail.len() - 1].iter().map(|stand| scout.place_of(stand));
        for place in detour.chain(rest.iter().map(|waypoint| waypoint.place)) {
            append(&mut self.line, physics, place);
        }
    }

    /// The first waypoint that is `distance` or more along the line, or else the last, with its index.
    pub fn waypoint_at(&self, traveller: &Traveller, distance: f32) -> (usize, Place) {
        let (mut index, last) = (1.min(self.line.len() - 1), self.line.len() - 1);
        let mut gone = self.line[index].place.centre_now(traveller.physics).distance(traveller.object.position());
        while gone < distance && index < last {
            index += 1;
            gone += self.line[index].gap;
        }
        (index, self.line[index].place)
    }

    /// Whether the scout can still walk the next `distance` of the line.
    pub fn is_open(&self, scout: &mut Scout, start: Stand, distance: f32) -> bool {
        let traveller = scout.traveller;
        let (last, _) = self.waypoint_at(&traveller, distance);
        let (mut trail, mut misses) = (vec![start], 0);
        for Waypoint { place, .. } in self.line.range(1.min(last)..=last) {
            let (aim, up) = (place.centre_now(traveller.physics), place.up_now(traveller.physics));
            // One waypoint may have been moved aside into something.
            misses = if scout.head_for(&mut trail, aim, up, true) { 0 } else { misses + 1 };
            if misses == 2 {
                return false;
            }
        }
        true
    }

    /// Whether two grounds that it crosses have since moved apart by more than `slack`.
    pub fn is_torn(&self, physics: &Physics, slack: f32) -> bool {
        let has_tear = |waypoints: &VecDeque<Waypoint>| {
            waypoints.iter().zip(waypoints.iter().skip(1)).any(|(a, b)| {
                a.place.frame != b.place.frame
                    && (a.place.centre_now(physics).distance(b.place.centre_now(physics)) - b.gap).abs() > slack
            })
        };
        self.has_seams && (has_tear(&self.line) || has_tear(&self.rough))
    }

    /// Every place that is left, from the one last passed.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.line.iter().chain(&self.rough).map(|waypoint| waypoint.place)
    }

    pub fn last(&self) -> Place {
        self.rough.back().map_or(self.end, |waypoint| waypoint.place)
    }

    pub fn length(&self) -> f32 {
        self.line.iter().skip(1).chain(&self.rough).map(|waypoint| waypoint.gap).sum()
    }

    /// Whether the line ends within `distance`, and there is more to add to it.
    pub fn needs_extending(&self, traveller: &Traveller, distance: f32) -> bool {
        !self.rough.is_empty() && self.waypoint_at(traveller, distance).0 == self.line.len() - 1
    }

    /// The velocity over the ground that follows the line, for a walker that can brake at `braking` m/s².
    pub fn follow(&mut self, traveller: &Traveller, top_speed: f32, braking: f32) -> Vec3 {
        let Traveller { physics, object, walker, dt, .. } = *traveller;
        let (position, radius) = (object.position(), traveller.radius());
        while self.line.len() > 2 {
            let [passed, next] = [0, 1].map(|index| self.line[index].place.centre_now(physics));
            if (position - next).dot(next - passed) < 0.0 && position.distance(next) > radius * 0.75 {
                break;
            }
            self.line.pop_front();
        }
        let look_ahead = (radius * LOOK_AHEAD).max(walker.walk.length() * dt * 2.0);
        let horizon = look_ahead + top_speed * top_speed / (2.0 * braking);
        // Turning through a change of velocity this large carries it half a radius wide.
        let turning = (braking * radius).sqrt();
        let (mut from, mut gone, mut speed, mut heading) = (position, 0.0, top_speed, None);
        for (index, Waypoint { place, .. }) in self.line.iter().enumerate().skip(1.min(self.line.len() - 1)) {
            let (to, up) = (place.centre_now(physics), place.up_now(physics));
            let (length, is_last) = (from.distance(to), index == self.line.len() - 1);
            if let Some(heading) = heading {
                let [now, then] = [heading, to - from].map(|way| traveller.flatten(way, up).normalize_or_zero());
                let corner = turning / now.distance(then).max(1e-3);
                speed = speed.min((corner * corner + 2.0 * braking * (gone - look_ahead).max(0.0)).sqrt());
            } else if gone + length >= look_ahead || is_last {
                let aim = from.lerp(to, ((look_ahead - gone) / length.max(1e-6)).min(1.0));
                heading = Some(traveller.bearing(aim - position, walker.vertical, up).normalize_or_zero());
            }
            (from, gone) = (to, gone + length);
            if is_last {
                let left =
                    if index <= 1 { traveller.bearing(to - position, walker.vertical, up).length() } else { gone };
                speed = speed.min((2.0 * braking * left).sqrt()).min(left / dt / 2.0);
            }
            if gone > horizon {
                break;
            }
        }
        heading.unwrap_or_default() * speed
    }

    /// How far the walker is from the stretch of line that it is on.
    pub fn distance_from(&self, traveller: &Traveller) -> f32 {
        let ends = [0, 1.min(self.line.len() - 1)].map(|index| self.line[index].place.centre_now(traveller.physics));
        let position = traveller.object.position();
        crate::geometry::nearest_on_segment(position, ends).distance(position)
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self { line, rough, end, goal, has_seams } = self;
        for Waypoint { place, gap } in line.iter().chain(rough) {
            place.digest(digest.number(*gap));
        }
        end.digest(digest.flag(*has_seams));
        if let Some(goal) = goal {
            goal.place.digest(digest.vector(goal.velocity));
        }
    }

    pub fn bytes(&self) -> usize {
        (self.line.len() + self.rough.len()) * size_of::<Waypoint>()
    }
}
