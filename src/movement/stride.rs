//! One tick of a character: the order in which it senses and moves.

use super::controls::Intent;
use super::footing::Ground;
use super::pilot::Pilot;
use super::plane::Plane;
use super::surroundings::Surroundings;
use super::walker::Walker;
use crate::geometry::{Quat, Vec3, frame};
use crate::id::EntityId;
use crate::level::{Character, Mode};
use crate::physics::{Capsule, Contact, Hit, Role, SKIN, Vicinity};
use smallvec::SmallVec;
use std::f32::consts::FRAC_PI_2;

/// A standing character ignores corrections smaller than this, in metres, or rounding would add up to a drift.
const STILL: f32 = 0.001;
/// Up is left alone when it is this near to true, in radians.
const UPRIGHT: f32 = 1e-4;
/// Up changes by less than this in a tick, in radians, where only the motion of a base changes it.
const CARRIED_TURN: f32 = 0.05;
/// A script's move takes it off the ground if more than this share of it is upward.
const LIFTING: f32 = 0.2;
/// A surface this near is being touched.
pub const TOUCHING: f32 = SKIN * 2.5;

/// A body that a character leaned on.
pub struct Push {
    pub body: EntityId,
    pub direction: Vec3,
    /// How much faster than the body the character wanted to go that way.
    pub speed: f32,
}

/// What happened in a stride.
#[derive(Default)]
pub struct Outcome {
    /// What it ended up standing on.
    pub ground: Option<Contact>,
    pub has_landed: bool,
    pub has_jumped: bool,
    /// It stepped from one base to another, if only for part of the stride.
    pub has_changed_base: bool,
    /// It stood still, so its place on its base stands.
    pub is_idle: bool,
    /// It is deep inside scenery, and no small push frees it.
    pub is_buried: bool,
    /// It was held back from a ledge.
    pub has_met_ledge: bool,
    pub contacts: SmallVec<[Contact; 4]>,
    pub new_walls: SmallVec<[Contact; 2]>,
    pub pushes: SmallVec<[Push; 2]>,
}

pub struct Stride<'a> {
    pub walker: &'a mut Walker,
    pub pilot: &'a mut Pilot,
    pub settings: &'a Character,
    pub around: &'a Vicinity,
    pub surroundings: Surroundings,
    pub plane: Option<Plane>,
    pub intent: Intent,
    pub mode: Mode,
    pub position: Vec3,
    pub velocity: Vec3,
    pub dt: f32,
    pub outcome: Outcome,
    /// The cosine of the slope limit.
    pub flat_enough: f32,
}

impl Stride<'_> {
    pub fn flat_enough(settings: &Character) -> f32 {
        libm::cosf(settings.max_slope.to_radians()) - 1e-5
    }

    pub fn run(&mut self) {
        let start = self.position;
        self.follow_gravity();
        let upright = start + self.align();
        self.crouch();
        self.separate();
        let is_free = matches!(self.mode, Mode::Flying | Mode::Spider);
        let ground = match self.surroundings.water {
            _ if self.mode == Mode::Flying => self.fly(),
            Some(water) if !is_free => self.swim(water),
            _ => match self.walker.footing.and_then(|_| self.find_ground(SKIN + self.settings.step_height)) {
                Some(ground) => self.walk(ground),
                None => self.fall(),
            },
        };
        if !is_free {
            self.mode = match (self.surroundings.water, &ground) {
                (Some(_), _) => Mode::Swimming,
                (None, Some(_)) => Mode::Walking,
                (None, None) => Mode::Falling,
            };
        }
        self.face();
        self.pilot.age_jump(self.dt, self.settings.jump_buffer);
        self.pilot.airborne_for = if ground.is_some() { 0.0 } else { self.pilot.airborne_for + self.dt };
        self.outcome.ground = ground.map(|ground| ground.hit.contact());
        let is_on_same_base =
            ground.is_some_and(|ground| self.walker.footing.is_some_and(|it| it.base == ground.hit.other));
        let is_still = self.walker.walk == Vec3::ZERO && ground.is_some_and(|ground| self.belt(&ground) == Vec3::ZERO);
        if is_on_same_base && is_still && self.position.distance(upright) < STILL {
            (self.position, self.outcome.is_idle) = (upright, upright == start);
        }
        self.walker.pushed = Vec3::ZERO;
        self.sense_contacts();
    }

    /// Puts a newly placed character upright, and on the ground if that is within a step.
    pub fn settle(&mut self) {
        self.follow_gravity();
        let turn = frame::turn_toward(self.pilot.up, self.walker.vertical, f32::MAX, self.pilot.heading);
        self.walker.turn(self.pilot, turn);
        self.separate();
        self.stand();
    }

    /// Finds its feet without taking a step.
    pub fn stand(&mut self) {
        let can_stand =
            matches!(self.mode, Mode::Walking | Mode::Spider) && self.velocity.dot(self.walker.vertical) <= 0.0;
        let ground = can_stand.then(|| self.find_ground(self.settings.step_height)).flatten();
        if let Some(ground) = ground {
            let relative = if self.velocity == Vec3::ZERO { Vec3::ZERO } else { self.velocity - ground.hit.velocity };
            self.walker.walk = self.flatten(relative);
            (self.velocity, self.pilot.airborne_for) = (self.walker.walk + ground.hit.velocity, 0.0);
            self.outcome.ground = Some(ground.hit.contact());
        }
        self.mode = match self.mode {
            Mode::Walking | Mode::Falling if self.surroundings.water.is_some() => Mode::Swimming,
            Mode::Walking if ground.is_none() => Mode::Falling,
            mode => mode,
        };
    }

    pub fn capsule(&self) -> Capsule {
        self.walker.capsule(self.settings, self.pilot.up, self.position)
    }

    /// Moves until something is in the way.
    pub fn advance(&mut self, motion: Vec3) -> Option<Hit> {
        let motion = self.in_plane(motion);
        if motion.length_squared() < 1e-14 {
            return None;
        }
        let hit = self.around.sweep(&self.capsule(), motion);
        self.position += motion * hit.map_or(1.0, |hit| hit.share);
        match self.plane {
            Some(plane) => hit.map(|hit| Hit { normal: plane.flatten(hit.normal).normalize_or(hit.normal), ..hit }),
            None => hit,
        }
    }

    pub fn in_plane(&self, vector: Vec3) -> Vec3 {
        self.plane.map_or(vector, |plane| plane.flatten(vector))
    }

    /// Goes by `offset` at once, along the ground unless that lifts it off. Its velocity stays as it was.
    /// Returns `offset` as the ground has bent it, for the next such move.
    pub fn shift(&mut self, mut offset: Vec3) -> Vec3 {
        if let Some(vertical) = self.surroundings.vertical()
            && self.walker.footing.is_some()
            && (UPRIGHT..FRAC_PI_2 * 1.1).contains(&frame::angle_between(self.walker.vertical, vertical))
        {
            let turn = frame::turn_toward(self.walker.vertical, vertical, f32::MAX, self.pilot.heading);
            offset = turn * offset;
            self.follow_gravity();
            self.walker.turn(self.pilot, turn);
            self.separate();
            self.find_ground(self.settings.step_height + SKIN);
        }
        let kept = (self.velocity, self.walker.walk, self.walker.launch, std::mem::take(&mut self.walker.pushed));
        let lifts_off =
            |ground: &Ground| offset.dot(self.walker.vertical).min(offset.dot(ground.face)) > offset.length() * LIFTING;
        let standing = self.walker.footing.and_then(|_| self.support()).filter(|ground| !lifts_off(ground));
        let ground = match standing {
            Some(ground) => {
                let across = self.flatten(offset);
                let length = if offset.dot(ground.face).abs() < offset.length() * LIFTING {
                    offset.length()
                } else {
                    across.length()
                };
                self.walk_by(across.normalize_or_zero() * length, ground, across / self.dt)
            }
            None => self.slide(offset, false),
        };
        (self.velocity, self.walker.walk, self.walker.launch, self.walker.pushed) = kept;
        self.outcome.ground = ground.map(|ground| ground.hit.contact());
        offset
    }

    fn follow_gravity(&mut self) {
        let Some(vertical) = self.surroundings.vertical() else { return };
        let walker = &mut *self.walker;
        if walker.walk != Vec3::ZERO {
            walker.walk = frame::turn_toward(walker.vertical, vertical, f32::MAX, walker.walk) * walker.walk;
        }
        walker.vertical = vertical;
    }

    /// Returns how far that moved its centre.
    fn align(&mut self) -> Vec3 {
        let tipped = std::mem::take(&mut self.walker.tipped);
        let off = frame::angle_between(self.pilot.up, self.walker.vertical);
        if off < UPRIGHT && self.pilot.goal.is_none() {
            return Vec3::ZERO;
        }
        let before = (self.position, self.pilot.up, self.pilot.heading, self.walker.facing);
        let most = self.settings.align_speed.to_radians() * self.dt + tipped;
        let half = self.capsule().half;
        let turn = self.pilot.turn_toward(self.walker.vertical, most);
        self.walker.turn(self.pilot, turn);
        // It turns about its centre, except to undo the tipping of its base, when its feet stay where they are.
        // Being carried across a curved field counts as tipping, or it would creep over the base.
        let about_feet = if tipped > 0.0 && off < tipped + CARRIED_TURN {
            1.0
        } else {
            (tipped / off.min(most).max(UPRIGHT)).min(1.0)
        };
        let shift = (self.capsule().half - half) * about_feet;
        self.position += shift;
        // A small turn is mended by the separation that follows. A large one may not fit in a narrow place.
        if half.distance(self.capsule().half) > SKIN && self.push_out(|_| true).is_some() {
            (self.position, self.pilot.up, self.pilot.heading, self.walker.facing) = before;
            // A capsule is the same either way up, so it can always turn right over.
            if off > FRAC_PI_2 + 0.01 {
                let axis = frame::level(turn.xyz(), self.pilot.up);
                self.walker.turn(self.pilot, Quat::from_xyzw(axis.x, axis.y, axis.z, 0.0));
            }
            return Vec3::ZERO;
        }
        shift
    }

    fn crouch(&mut self) {
        let wants = self.intent.crouch && matches!(self.mode, Mode::Walking | Mode::Falling | Mode::Spider);
        if wants == self.walker.is_crouching {
            return;
        }
        let (position, height) = (self.position, self.walker.height(self.settings));
        self.walker.is_crouching = wants;
        let growth = self.pilot.up * (self.walker.height(self.settings) - height) / 2.0;
        let shifts: &[f32] = if self.walker.footing.is_some() { &[1.0] } else { &[0.0, 1.0, -1.0] };
        for shift in shifts {
            self.position = position + growth * *shift;
            if wants || self.around.deepest(&self.capsule(), 0.0, |_| true).is_none() {
                return;
            }
        }
        (self.position, self.walker.is_crouching) = (position, true);
    }

    /// Pushes the capsule clear of what `counts`. If it cannot, it moves nothing and returns the deepest overlap.
    fn push_out(&mut self, counts: impl Fn(&Hit) -> bool) -> Option<Hit> {
        let start = self.position;
        let first = self.around.deepest(&self.capsule(), SKIN * 0.8, &counts)?;
        let mut deepest = first;
        for _ in 0..12 {
            // Short steps, so that the centre is never pushed across a thin wall.
            self.position += self.in_plane(deepest.normal) * (SKIN - deepest.gap).min(self.settings.radius / 2.0);
            deepest = self.around.deepest(&self.capsule(), SKIN * 0.8, &counts)?;
        }
        if deepest.gap > 0.0 {
            return None;
        }
        self.position = start;
        Some(first)
    }

    pub(super) fn separate(&mut self) {
        // A body rests against it with no skin between. Backing off from each would let any ball roll it along.
        let (around, settings, base) = (self.around, self.settings, self.walker.footing.map(|footing| footing.base));
        let counts = |hit: &Hit| {
            let allowed = || if around.surface(hit).mass < settings.mass { settings.radius / 2.0 } else { SKIN * 2.0 };
            hit.role != Role::Body || Some(hit.other) == base || hit.gap < -allowed()
        };
        // When it is wedged between a body and a wall, the body can give.
        if self.push_out(counts).is_some() {
            let stuck = self.push_out(|hit| matches!(hit.role, Role::Scenery | Role::Mover));
            self.outcome.is_buried = stuck.is_some_and(|hit| hit.gap < -self.settings.radius / 4.0);
        }
    }

    fn face(&mut self) {
        let wish = frame::flatten(self.intent.along_ground, self.pilot.up);
        if wish.length_squared() > 1e-6 {
            let most = self.settings.turn_speed.to_radians() * self.dt;
            let turn = frame::turn_toward(self.walker.facing, wish.normalize(), most, self.pilot.up);
            self.walker.facing = frame::level(turn * self.walker.facing, self.pilot.up);
        }
    }

    /// Notes a surface that stopped the character, which was moving at `relative` to it.
    pub fn meet_wall(&mut self, hit: &Hit, relative: Vec3) {
        self.outcome.contacts.push(hit.contact());
        if !self.walker.walls.contains(&hit.other) {
            self.walker.walls.push(hit.other);
            self.outcome.new_walls.push(hit.contact());
        }
        let speed = -relative.dot(hit.normal);
        if hit.role == Role::Body && speed > 0.0 && self.outcome.pushes.iter().all(|push| push.body != hit.other) {
            self.outcome.pushes.push(Push { body: hit.other, direction: -hit.normal, speed });
        }
    }

    fn sense_contacts(&mut self) {
        let mut walls: SmallVec<[EntityId; 4]> = self.outcome.contacts.iter().map(|contact| contact.other).collect();
        self.outcome.contacts.extend(self.outcome.ground);
        let (capsule, contacts) = (self.capsule(), &mut self.outcome.contacts);
        self.around.near(&capsule, TOUCHING, |hit| {
            if contacts.iter().all(|known| known.other != hit.other) {
                contacts.push(hit.contact());
            }
            if hit.normal.dot(self.walker.vertical) < self.flat_enough {
                walls.push(hit.other);
            }
        });
        self.walker.walls.retain(|wall| walls.contains(wall));
    }

    /// Leaves the ground at `jump_speed`, if a jump has been asked for. Returns the velocity that it adds.
    pub fn take_jump(&mut self) -> Option<Vec3> {
        self.pilot.jump_asked.take()?;
        (self.pilot.airborne_for, self.walker.is_rising, self.outcome.has_jumped) = (f32::MAX, true, true);
        Some(self.walker.vertical * self.settings.jump_speed)
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.walker.vertical) >= self.flat_enough
    }

    pub fn flatten(&self, vector: Vec3) -> Vec3 {
        frame::flatten(vector, self.walker.vertical)
    }
}
