//! One walker's way to one target: following it in every tick, and deciding when to plan, check or give up.

use super::goal::{Goal, Target};
use super::passing;
use super::place::Place;
use super::route::Route;
use super::scout::{Scout, Stand, Traveller};
use super::search::{Aim, Found, Search};
use crate::digest::Digest;
use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::physics::{Physics, Vicinity};
use crate::store::Shared;

/// A search has this many strides at a time, before others have their turn.
const TURN: u32 = 60;
/// Seconds between looks at what lies just ahead.
const REVIEW: f32 = 0.25;
/// Seconds of the line that are kept ready, and that a review covers.
const HORIZON: f32 = 0.5;
/// A new plan is made once the target has moved by this share of its distance.
const DRIFT: f32 = 0.2;
/// Seconds without headway after which a walker looks for another way, and after which it gives up.
const STALL: f32 = 0.4;
const PATIENCE: f32 = 5.0;
/// Seconds off the ground after which a walker gives up, since it may be falling for ever.
const LONGEST_FLIGHT: f32 = 10.0;

pub enum Ending {
    Arrived,
    /// With the nearest that it could get.
    GaveUp(Vec3),
    /// The same, and the target is shut in, which answers other walkers too.
    ShutOut(Vec3, Enclosure),
}

/// A search that has been everywhere from which its target can be reached.
pub struct Enclosure(Shared<Search>);

/// Why a new plan is wanted, from the least pressing.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reason {
    SceneryChanged,
    /// There is no route, or it no longer leads to the target.
    Outdated,
    Stalled,
}

#[derive(Clone, Default)]
pub struct Journey {
    route: Option<Route>,
    search: Option<Shared<Search>>,
    /// Where the target was when the plan began, in the frame that the route ends in.
    target_then: Option<Place>,
    /// Why the plan in hand was begun.
    planned_for: Option<Reason>,
    /// The last search found no way, but to where the target no longer was.
    has_tried_again: bool,
    wanted: Option<Reason>,
    /// Seconds for which the next plan, or the next turn of its search, has waited.
    waited: f32,
    since_review: f32,
    needs_extending: bool,
    /// Where the walker last made headway, how long ago, and how often it has since looked for another way.
    headway: Option<Place>,
    stalled_for: f32,
    stalls: u32,
    airborne_for: f32,
    /// Whom it is making way for.
    yields_to: Option<EntityId>,
    /// Its velocity over the ground, as last asked for, and its top speed.
    wish: Vec3,
    top_speed: f32,
}

impl Journey {
    /// Begins a tick, unless the journey is over. `share` is of the character's own speed.
    pub fn watch(
        &mut self,
        traveller: &Traveller,
        target: &Target,
        share: f32,
        has_scenery_changed: bool,
        scratch: &mut Vicinity,
    ) -> Result<(), Ending> {
        if target.is_reached_by(traveller, scratch) {
            return Err(Ending::Arrived);
        }
        self.top_speed = (traveller.full_speed() * share).max(0.01);
        (self.waited, self.since_review) = (self.waited + traveller.dt, self.since_review + traveller.dt);
        if traveller.is_free {
            (self.route, self.search) = (None, None);
        }
        let is_falling = !traveller.is_free && traveller.object.base.is_none();
        self.airborne_for = if is_falling { self.airborne_for + traveller.dt } else { 0.0 };
        if self.airborne_for > LONGEST_FLIGHT {
            return Err(Ending::GaveUp(traveller.object.position()));
        }
        if has_scenery_changed && (self.route.is_some() || self.search.is_some()) {
            self.want(Reason::SceneryChanged);
        }
        self.watch_route(traveller, target);
        self.watch_headway(traveller)
    }

    /// The steering for this tick. Call after any work.
    pub fn steer(&mut self, traveller: &Traveller, target: &Target) -> Vec3 {
        let (full_speed, braking) = (traveller.full_speed(), traveller.braking());
        if traveller.is_free {
            return (target.point - traveller.object.position()).normalize_or_zero() * self.top_speed / full_speed;
        }
        self.wish = self.route.as_mut().map_or(Vec3::ZERO, |route| route.follow(traveller, self.top_speed, braking));
        let ready = self.top_speed * (HORIZON + self.top_speed / braking / 2.0) + traveller.radius() * 4.0;
        self.needs_extending = self.route.as_ref().is_some_and(|route| route.needs_extending(traveller, ready));
        let belt = traveller.base().map_or(Vec3::ZERO, |base| base.belt_velocity(traveller.walker.vertical));
        ((self.wish - belt) / full_speed).clamp_length_max(1.0)
    }

    fn watch_headway(&mut self, traveller: &Traveller) -> Result<(), Ending> {
        let (position, radius) = (traveller.object.position(), traveller.radius());
        if self.headway.is_none_or(|place| place.centre_now(traveller.physics).distance(position) > radius * 1.5) {
            (self.headway, self.stalled_for, self.stalls) = (Some(traveller.place()), 0.0, 0);
        }
        // Waiting for a first plan is no fault of the way.
        if self.route.is_some() || traveller.is_free {
            self.stalled_for += traveller.dt;
        }
        let usual = radius * 2.0 / self.top_speed + (radius * 4.0 / traveller.braking()).sqrt();
        if self.stalled_for > PATIENCE + usual && self.search.as_ref().is_none_or(|search| search.minds_characters) {
            return Err(Ending::GaveUp(position));
        }
        if self.yields_to.is_none() && self.stalled_for > usual + STALL * (self.stalls * 2 + 1) as f32 {
            self.stalls += 1;
            self.want(Reason::Stalled);
        }
        Ok(())
    }

    fn want(&mut self, reason: Reason) {
        if self.wanted.is_none() && self.search.is_none() {
            self.waited = 0.0;
        }
        if self.wanted < Some(reason) {
            self.wanted = Some(reason);
        }
    }

    /// Asks for a new plan if the route no longer serves.
    fn watch_route(&mut self, traveller: &Traveller, target: &Target) {
        let (physics, position, radius) = (traveller.physics, traveller.object.position(), traveller.radius());
        if self.search.is_some() || self.wanted >= Some(Reason::Outdated) {
            return;
        }
        if let Some(other) = self.yields_to {
            let is_coming = physics.get(other).is_some_and(|other| {
                (other.velocity - traveller.object.velocity).dot(other.position() - position) <= 0.0
            });
            let is_aside = self.wish.length() < self.top_speed * 0.05;
            if (is_aside && !is_coming) || self.stalled_for > PATIENCE / 2.0 {
                (self.yields_to, self.stalled_for) = (None, 0.0);
                self.want(Reason::Outdated);
            }
            return;
        }
        let slack = (target.point.distance(position) * DRIFT).max(target.within.min(radius) / 2.0);
        let serves = self.route.as_ref().zip(self.target_then).is_some_and(|(route, then)| {
            then.centre_now(physics).distance(target.point) <= slack
                && !route.is_torn(physics, radius / 2.0)
                && route.distance_from(traveller) < radius * 3.0 + traveller.settings.step_height
        });
        if !serves {
            self.want(Reason::Outdated);
        }
    }

    /// How overdue its next piece of work is, in seconds, if it has any.
    pub fn urgency(&self, traveller: &Traveller) -> Option<f32> {
        if traveller.is_free {
            return None;
        }
        if self.needs_extending {
            return Some(f32::MAX);
        }
        let is_standing = traveller.object.base.is_some();
        let review =
            (is_standing && self.route.is_some() && self.since_review >= REVIEW).then_some(self.since_review - REVIEW);
        // A walker that is far from the end of its route can best wait for a new one.
        let plan = (is_standing && (self.wanted.is_some() || self.search.is_some())).then(|| {
            let left = self.route.as_ref().map_or(0.0, |route| route.length() / self.top_speed);
            self.waited + REVIEW - (left * DRIFT).min(1.0)
        });
        plan.into_iter().chain(review).reduce(f32::max)
    }

    /// Does the next piece of work. `journey_of` gives another walker's journey.
    pub fn work<'a>(
        &mut self,
        scout: &mut Scout,
        target: &Target,
        journey_of: impl Fn(EntityId) -> Option<&'a Journey>,
    ) -> Result<(), Ending> {
        scout.strides += 1;
        if let (true, Some(route)) = (std::mem::take(&mut self.needs_extending), &mut self.route) {
            route.extend(scout);
            return Ok(());
        }
        let is_review_due = self.route.is_some() && self.since_review >= REVIEW;
        if self.search.is_some() && !is_review_due {
            return self.advance_search(scout, target);
        }
        let Some(start) = scout.stand_at(&scout.traveller.place(), Vec3::ZERO) else {
            // It stands on another character, or on next to nothing.
            self.since_review = 0.0;
            self.stalled_for += scout.traveller.dt;
            self.wanted = None;
            return Ok(());
        };
        match self.wanted {
            Some(reason) if self.search.is_none() => self.plan(scout, start, target, reason, journey_of),
            _ => self.review(scout, start, target),
        }
        Ok(())
    }

    fn plan<'a>(
        &mut self,
        scout: &mut Scout,
        start: Stand,
        target: &Target,
        reason: Reason,
        journey_of: impl Fn(EntityId) -> Option<&'a Journey>,
    ) {
        let traveller = scout.traveller;
        (self.wanted, self.planned_for) = (None, Some(reason));
        if self.yields_to.is_some() {
            return;
        }
        let goal = Goal::new(target, scout);
        let velocity = self.wish.normalize_or_zero() * self.top_speed;
        let meeting =
            if reason == Reason::Stalled { passing::next_meeting(&traveller, velocity, target.entity) } else { None };
        let Some(meeting) = meeting else {
            self.target_then = Some(Place::on(traveller.physics, goal.place.frame, target.point, start.up));
            match Route::straight(scout, start, goal) {
                Some(route) => self.adopt(scout, route, target.entity),
                None => self.search = Some(Shared::new(Search::new(scout, &start, Aim::Reach(goal), false))),
            }
            return;
        };
        // Of two that cannot pass, the newer makes way, and the older waits for that.
        let oncoming = journey_of(meeting.other.id).filter(|other| other.wish.dot(velocity) < 0.0);
        let aim = match oncoming.and_then(|other| other.route.as_ref()) {
            Some(theirs) if (meeting.other.id < traveller.object.id) == (self.stalls <= 2) => {
                self.yields_to = Some(meeting.other.id);
                Aim::Avoid(theirs.places().take(60).collect(), meeting.width + traveller.radius() * 1.5)
            }
            Some(_) => return,
            None => Aim::Reach(goal),
        };
        self.search = Some(Shared::new(Search::new(scout, &start, aim, true)));
    }

    fn advance_search(&mut self, scout: &mut Scout, target: &Target) -> Result<(), Ending> {
        let Some(search) = &mut self.search else { return Ok(()) };
        self.waited = self.waited.min(0.0) - scout.traveller.dt;
        let Some(found) = search.advance(scout, TURN) else { return Ok(()) };
        let (goal, is_in_crowd) =
            (if let Aim::Reach(goal) = search.aim { Some(goal) } else { None }, search.minds_characters);
        let search = self.search.take().expect("it has just been advanced");
        match found {
            Found::Way(way) => {
                let start = scout.stand_at(&scout.traveller.place(), Vec3::ZERO);
                match start.and_then(|start| Route::along(scout, start, &way, goal)) {
                    Some(route) if is_in_crowd => self.route = Some(route),
                    Some(route) => self.adopt(scout, route, None),
                    // The walker has left the way behind, so it stands still for the next.
                    None => (self.route, self.yields_to) = (None, None),
                }
                if self.yields_to.is_some() {
                    (self.wish, self.stalled_for) = (-self.wish, 0.0);
                }
            }
            Found::NoWay if is_in_crowd => self.yields_to = None,
            // The search has seen only part of a change that came during it, which is worth one more.
            Found::NoWay if self.wanted.is_some() && self.planned_for != Some(Reason::SceneryChanged) => {
                (self.route, self.wanted) = (None, Some(Reason::SceneryChanged));
            }
            Found::NoWay => return self.give_up(scout, target, search),
        }
        Ok(())
    }

    /// Ends the journey, unless the target has left the place that there is no way to. That is worth one more search.
    fn give_up(&mut self, scout: &Scout, target: &Target, search: Shared<Search>) -> Result<(), Ending> {
        let (physics, radius) = (scout.traveller.physics, scout.traveller.radius());
        let has_moved = self.target_then.is_some_and(|then| then.centre_now(physics).distance(target.point) > radius);
        let is_enclosed = search.encloses(&Goal::new(target, scout).place, radius);
        let has_left = has_moved && is_enclosed != Some(true);
        if has_left && !std::mem::replace(&mut self.has_tried_again, true) {
            (self.route, self.wanted) = (None, Some(Reason::Outdated));
            return Ok(());
        }
        let nearest = search.nearest(physics);
        Err(if is_enclosed.is_some() && !has_left {
            Ending::ShutOut(nearest, Enclosure(search))
        } else {
            Ending::GaveUp(nearest)
        })
    }

    /// Gives up if it is searching from outside an enclosure that a walker just like it has found its target in.
    pub fn learn(&self, traveller: &Traveller, Enclosure(found): &Enclosure) -> Result<(), Ending> {
        match &self.search {
            Some(own)
                if traveller.object.base.is_some()
                    && found.encloses(&traveller.place(), traveller.radius()) == Some(false) =>
            {
                Err(Ending::GaveUp(own.nearest(traveller.physics)))
            }
            _ => Ok(()),
        }
    }

    fn adopt(&mut self, scout: &mut Scout, route: Route, target: Option<EntityId>) {
        let traveller = scout.traveller;
        self.has_tried_again = false;
        // Scenery may change in every tick, and two ways that are about as long must not take turns.
        if let (Some(Reason::SceneryChanged), Some(old)) = (self.planned_for, &self.route)
            && (0.9..1.15).contains(&(route.length() / old.length()))
        {
            self.since_review = self.since_review.max(REVIEW);
            return;
        }
        let then = self.target_then.map(|then| then.centre_now(traveller.physics));
        self.target_then = then.map(|then| Place::on(traveller.physics, route.last().frame, then, Vec3::Y));
        self.route = Some(route);
        self.since_review = 0.0;
        if let Some(start) = scout.stand_at(&traveller.place(), Vec3::ZERO) {
            self.pass_others(scout, start, target);
        }
    }

    fn review(&mut self, scout: &mut Scout, start: Stand, target: &Target) {
        self.since_review = 0.0;
        let distance = self.top_speed * HORIZON + scout.traveller.radius() * 2.0;
        if self.route.as_ref().is_some_and(|route| route.is_open(scout, start, distance)) {
            self.pass_others(scout, start, target.entity);
        } else if self.search.is_none() {
            self.want(Reason::Outdated);
        }
    }

    fn pass_others(&mut self, scout: &mut Scout, start: Stand, target: Option<EntityId>) {
        let (traveller, Some(route)) = (scout.traveller, &mut self.route) else { return };
        let (_, ahead) = route.waypoint_at(&traveller, traveller.radius() * 4.0);
        let way = traveller.flatten(ahead.centre_now(traveller.physics) - start.centre, start.up);
        let velocity = way.normalize_or_zero() * self.top_speed;
        scout.strides += 2;
        if let Some(meeting) = passing::next_meeting(&traveller, velocity, target) {
            passing::sidestep(scout, route, start, velocity, &meeting);
        }
    }

    /// The centre and the up of each place that is left of the route.
    pub fn way<'a>(&'a self, physics: &'a Physics) -> impl Iterator<Item = (Vec3, Vec3)> {
        let places = self.route.iter().flat_map(|route| route.places().skip(1));
        places.map(|place| (place.centre_now(physics), place.up_now(physics)))
    }

    /// How many places its search has reached, if it is searching.
    pub fn search_size(&self) -> Option<usize> {
        self.search.as_ref().map(|search| search.size())
    }

    pub fn digest(&self, digest: &mut Digest) {
        let Self {
            route,
            search,
            target_then,
            planned_for,
            has_tried_again,
            wanted,
            waited,
            since_review,
            needs_extending,
            headway,
            stalled_for,
            stalls,
            airborne_for,
            yields_to,
            wish,
            top_speed,
        } = self;
        if let Some(route) = route {
            route.digest(digest);
        }
        if let Some(search) = search {
            search.digest(digest);
        }
        for place in [target_then, headway].into_iter().flatten() {
            place.digest(digest);
        }
        for reason in [planned_for, wanted] {
            digest.word(reason.map_or(0, |reason| reason as u64 + 1));
        }
        digest.number(*waited).number(*since_review).flag(*needs_extending).number(*stalled_for).number(*stalls);
        digest.flag(*has_tried_again).number(*airborne_for).id(*yields_to).vector(*wish).number(*top_speed);
    }

    /// About how much memory it holds outside itself.
    pub fn bytes(&self) -> usize {
        self.route.as_ref().map_or(0, Route::bytes) + self.search.as_ref().map_or(0, |search| search.bytes())
    }
}
