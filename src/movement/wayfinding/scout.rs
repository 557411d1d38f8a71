//! A character's double, which tries steps by the same rules and changes nothing.

use super::place::Place;
use crate::geometry::{Aabb, BoundingVolume, Quat, Vec3, frame};
use crate::gravity::magnet::Clinger;
use crate::id::EntityId;
use crate::level::{Character, Mode};
use crate::movement::footing::Ground;
use crate::movement::{Intent, Outcome, Pilot, Plane, Stride, Surroundings, Walker};
use crate::physics::{Capsule, Object, Physics, Relation, Role, SKIN, Vicinity};

/// How far past a ledge the scout goes, as a share of the radius. Its character goes twice as far, so it can follow.
const OVERHANG: f32 = 0.25;
/// The room that a route leaves beside a wall, as a share of the radius.
const MARGIN: f32 = 0.75;

/// The character that a way is being found for.
#[derive(Clone, Copy)]
pub struct Traveller<'a> {
    pub physics: &'a Physics,
    pub object: &'a Object,
    pub settings: &'a Character,
    pub walker: &'a Walker,
    pub plane: Option<Plane>,
    /// It swims or flies, and so needs no ground.
    pub is_free: bool,
    pub dt: f32,
}

impl Traveller<'_> {
    pub(super) fn radius(&self) -> f32 {
        self.settings.radius
    }

    pub(super) fn half_height(&self) -> f32 {
        self.walker.height(self.settings) / 2.0
    }

    pub(super) fn base(&self) -> Option<&Object> {
        self.physics.get(self.object.base?)
    }

    pub(super) fn full_speed(&self) -> f32 {
        (self.settings.ground_speed * if self.walker.is_crouching { self.settings.crouch_speed } else { 1.0 }).max(0.01)
    }

    /// In m/s². A little is kept back, for steering while it brakes.
    pub(super) fn braking(&self) -> f32 {
        (self.settings.acceleration * self.base().map_or(1.0, |base| base.traits.grip) * 0.8).max(0.01)
    }

    pub(super) fn place(&self) -> Place {
        Place::on(self.physics, self.object.base, self.object.position(), self.walker.vertical)
    }

    /// The part of `vector` that can be walked along where `up` is up.
    pub(super) fn flatten(&self, vector: Vec3, up: Vec3) -> Vec3 {
        frame::flatten(self.plane.map_or(vector, |plane| plane.flatten(vector)), up)
    }

    /// The way across the ground to a place at `offset`, whose own up is `far_up`. Where the ground curves up ahead,
    /// as in a spider's corner, that place is overhead and the way to it is toward its wall.
    pub(super) fn bearing(&self, offset: Vec3, up: Vec3, far_up: Vec3) -> Vec3 {
        self.flatten(offset - far_up * offset.dot(up).max(0.0), up)
    }
}

/// Where the scout stands in this tick, in world axes.
#[derive(Clone, Copy)]
pub struct Stand {
    pub centre: Vec3,
    pub up: Vec3,
    pub ground: Ground,
    /// The way that its last stride set out, carried round with up.
    pub heading: Vec3,
    /// A wall or a ledge turned that stride aside.
    pub is_deflected: bool,
    pub touches_target: bool,
}

impl Stand {
    fn is_plain(&self) -> bool {
        !self.is_deflected && self.ground.overhang() < 0.05
    }
}

pub struct Scout<'a> {
    pub traveller: Traveller<'a>,
    /// Which way would be up for the character somewhere. `None` where it could not walk, as in deep water.
    up_at: &'a dyn Fn(&Clinger) -> Option<Vec3>,
    target: Option<EntityId>,
    vicinity: &'a mut Vicinity,
    /// The region that `vicinity` covers.
    gathered: Aabb,
    minds_characters: bool,
    walker: Walker,
    pilot: Pilot,
    flat_enough: f32,
    /// The work done so far.
    pub strides: u32,
}

impl<'a> Scout<'a> {
    pub fn new(
        traveller: Traveller<'a>,
        target: Option<EntityId>,
        up_at: &'a dyn Fn(&Clinger) -> Option<Vec3>,
        vicinity: &'a mut Vicinity,
    ) -> Self {
        Self {
            traveller,
            up_at,
            target,
            vicinity,
            gathered: Aabb::new_invalid(),
            minds_characters: false,
            walker: Walker { is_crouching: traveller.walker.is_crouching, ..Walker::default() },
            pilot: Pilot { overhang: Some(OVERHANG), ..Pilot::new(Quat::IDENTITY) },
            flat_enough: Stride::flat_enough(traveller.settings),
            strides: 0,
        }
    }

    /// Characters move, so they are only obstacles to a walker that they have brought to a halt.
    pub(super) fn mind_characters(&mut self, minds: bool) {
        if std::mem::replace(&mut self.minds_characters, minds) != minds {
            self.gathered = Aabb::new_invalid();
        }
    }

    pub(super) fn up_at(&self, position: Vec3, heading: Vec3, last_up: Vec3) -> Option<Vec3> {
        (self.up_at)(&Clinger { position, size: self.traveller.half_height(), steering: heading, last_pull: -last_up })
    }

    /// Makes sure that `vicinity` holds all that a stride from `centre` can meet, and what lies as far as `onward`.
    fn gather(&mut self, centre: Vec3, up: Vec3, onward: Vec3) {
        let Traveller { physics, object, settings, .. } = self.traveller;
        let along = self.traveller.half_height() + settings.step_height;
        let needed = Aabb::from_half_extents(centre, up.abs() * along + settings.radius * 2.1 + SKIN * 3.0);
        if self.gathered.contains(&needed) {
            return;
        }
        self.gathered = needed.merged(&needed.translated(onward)).loosened(settings.radius * 0.4);
        self.vicinity.clear();
        physics.obstacles_within(&self.gathered, |other| {
            let mover = other.traits.carrier.and_then(|carrier| physics.get(carrier)).unwrap_or(other);
            let counts = mover.traits.role != Role::Swept || (self.minds_characters && Some(mover.id) != self.target);
            if counts && object.relation(other) == Relation::Block {
                self.vicinity.add(other, &self.gathered);
            }
        });
    }

    /// Counts a stride, in which `act` moves the scout from `centre` and gives the ground that it ends on.
    fn act(
        &mut self,
        centre: Vec3,
        up: Vec3,
        heading: Vec3,
        act: impl FnOnce(&mut Stride) -> Option<Ground>,
    ) -> Option<Stand> {
        self.strides += 1;
        (self.pilot.up, self.walker.vertical, self.walker.walk) = (up, up, Vec3::ZERO);
        self.walker.walls.clear();
        let mut stride = Stride {
            walker: &mut self.walker,
            pilot: &mut self.pilot,
            settings: self.traveller.settings,
            around: self.vicinity,
            surroundings: Surroundings::default(),
            plane: self.traveller.plane,
            intent: Intent::default(),
            mode: Mode::Walking,
            position: centre,
            velocity: Vec3::ZERO,
            dt: self.traveller.dt,
            outcome: Outcome::default(),
            flat_enough: self.flat_enough,
        };
        let ground = act(&mut stride)?;
        let walls = &stride.outcome.contacts;
        let is_target = |other| Some(other) == self.target;
        Some(Stand {
            centre: stride.position,
            up,
            ground,
            heading,
            is_deflected: stride.outcome.has_met_ledge || !walls.is_empty(),
            touches_target: is_target(ground.hit.other) || walls.iter().any(|wall| is_target(wall.other)),
        })
    }

    /// Finds the ground at a place, which may have changed since it was noted. The scout will set out along `onward`.
    pub(super) fn stand_at(&mut self, place: &Place, onward: Vec3) -> Option<Stand> {
        let Traveller { physics, settings, .. } = self.traveller;
        let (centre, up) = (place.centre_now(physics), place.up_now(physics));
        self.gather(centre, up, onward);
        self.act(centre, up, Vec3::ZERO, |stride| {
            stride.support().or_else(|| {
                stride.separate();
                stride.find_ground(settings.step_height + settings.radius)
            })
        })
    }

    /// Lowers the scout from `centre` by up to `depth`, if there is room for it there.
    pub(super) fn drop_from(&mut self, centre: Vec3, up: Vec3, depth: f32) -> Option<Stand> {
        self.gather(centre, up, -up * depth);
        self.gather(centre - up * depth, up, up * depth);
        self.act(centre, up, Vec3::ZERO, |stride| {
            if stride.around.deepest(&stride.capsule(), 0.0, |_| true).is_some() {
                return None;
            }
            stride.find_ground(depth)
        })
    }

    pub(super) fn place_of(&self, stand: &Stand) -> Place {
        Place::on(self.traveller.physics, Some(stand.ground.hit.other), stand.centre, stand.up)
    }

    /// One stride of at most `most`. It is a radius long on plain ground, and half that among edges and corners.
    fn stride(&mut self, from: &Stand, heading: Vec3, most: f32) -> Option<Stand> {
        let radius = self.traveller.radius();
        if from.is_plain() && most > radius / 2.0 {
            let long = self.stride_by(from, heading, most.min(radius));
            if long.is_some_and(|to| to.is_plain() && to.up.dot(from.up) > 0.98) {
                return long;
            }
        }
        self.stride_by(from, heading, most.min(radius / 2.0))
    }

    fn stride_by(&mut self, from: &Stand, heading: Vec3, length: f32) -> Option<Stand> {
        let settings = self.traveller.settings;
        // Standing as it will at the end of the stride takes it round the edge of a cube.
        let up = self.up_at(from.centre + heading * length, heading, from.up)?;
        let is_tipped = up.dot(from.up) < 0.995;
        let turned = if is_tipped { frame::turn_toward(from.up, up, f32::MAX, heading) * heading } else { heading };
        let heading = frame::flatten(turned, up).try_normalize()?;
        self.gather(from.centre, up, heading * settings.radius * 2.0);
        self.act(from.centre, up, heading, |stride| {
            let mut ground = from.ground;
            if is_tipped {
                stride.separate();
                ground = stride.find_ground(settings.step_height + settings.radius)?;
            }
            let ground = stride.walk_by(heading * length, ground, heading)?;
            stride.is_walkable(ground.face).then_some(ground)
        })
    }

    /// Walks for `distance`, sliding along what is in the way, until it is stopped or `is_there`.
    pub(super) fn go(&mut self, from: Stand, heading: Vec3, distance: f32, is_there: impl Fn(&Stand) -> bool) -> Stand {
        let (mut at, mut left) = (Stand { heading, ..from }, distance);
        while left > distance * 0.05 {
            let Some(next) = self.stride(&at, at.heading, left) else { break };
            let (gone, least) = (next.centre.distance(at.centre), left.min(self.traveller.radius() / 2.0));
            (at, left) = (next, left - gone.max(least));
            if gone < least * 0.2 || is_there(&at) {
                break;
            }
        }
        at
    }

    /// Walks straight for `aim` from the last of `trail`, and adds each stand to that. Returns whether it got there.
    /// Unless it `may_slide`, it stops at the first wall or ledge.
    pub(super) fn head_for(&mut self, trail: &mut Vec<Stand>, aim: Vec3, aim_up: Vec3, may_slide: bool) -> bool {
        let (radius, step) = (self.traveller.radius(), self.traveller.settings.step_height);
        let mut at = trail[trail.len() - 1];
        let most_strides = (at.centre.distance(aim) / radius * 4.0) as u32 + 6;
        let mut is_stopped = false;
        for _ in 0..most_strides {
            let (heading, across) = self.traveller.bearing(aim - at.centre, at.up, aim_up).normalize_and_length();
            if across < radius * if is_stopped { 0.5 } else { 0.02 } {
                return (aim - at.centre).dot(at.up).abs() <= step.min(radius * 2.0) + radius / 2.0;
            }
            if is_stopped {
                break;
            }
            let Some(next) = self.stride(&at, heading, across) else { break };
            is_stopped = (next.is_deflected && !may_slide)
                || next.centre.distance(at.centre) < across.min(radius / 2.0) * 0.2
                || next.centre.distance(aim) > at.centre.distance(aim) + step;
            trail.push(next);
            at = next;
        }
        false
    }

    /// How much nearer than it would like the scout is to a wall, a ledge or deep water, on its left and on its right.
    pub(super) fn crowding(&mut self, stand: &Stand) -> [f32; 2] {
        if self.traveller.plane.is_some() {
            return [0.0; 2];
        }
        let Stand { centre, up, heading, ground, .. } = *stand;
        let (settings, right) = (self.traveller.settings, heading.cross(up));
        let radius = settings.radius;
        self.strides += 1;
        self.gather(centre, up, heading * radius * 4.0);
        let capsule = self.walker.capsule(settings, up, centre);
        let mut crowding = [0.0f32; 2];
        self.vicinity.near(&capsule, radius, |hit| {
            let is_wall = (hit.point - ground.hit.point).dot(up) > settings.step_height.min(radius * 0.9);
            if is_wall && hit.normal.dot(right).abs() > 0.5 && hit.normal.dot(up) < self.flat_enough {
                let aside = (hit.point - centre).dot(right);
                let side = &mut crowding[usize::from(aside > 0.0)];
                *side = side.max((radius * (1.0 + MARGIN) - aside.abs()).min(radius * MARGIN));
            }
        });
        for (side, outward) in crowding.iter_mut().zip([-right, right]) {
            let is_over_drop = |share: f32| {
                let toe = Capsule::point(centre - capsule.half + outward * radius * share);
                self.vicinity.sweep(&toe, -up * (radius * 2.0 + settings.step_height)).is_none()
                    || self.up_at(centre + outward * radius * share * 1.5, heading, up).is_none()
            };
            if is_over_drop(1.0) {
                *side = side.max(radius * if is_over_drop(0.5) { 1.0 } else { 0.5 });
            }
        }
        crowding
    }
}
