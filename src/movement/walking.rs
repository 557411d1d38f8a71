//! Walking: along the ground, up steps, and down after it. A spider walks too, under a pull of its own.

use super::footing::Ground;
use super::stride::Stride;
use crate::geometry::{Vec3, frame};
use crate::physics::{Capsule, Hit, Role, SKIN};
use smallvec::SmallVec;

/// The least that a step is entered by, in metres. Any less and the capsule's side slips off its edge.
const TOEHOLD: f32 = 0.02;
/// A jump outclimbs the slope that it is running up by at least this share of `jump_speed`.
const CLEARANCE: f32 = 0.25;

impl Stride<'_> {
    /// Returns the ground that it ends on.
    pub fn walk(&mut self, ground: Ground) -> Option<Ground> {
        let (settings, vertical) = (self.settings, self.walker.vertical);
        let top_speed = settings.ground_speed * if self.walker.is_crouching { settings.crouch_speed } else { 1.0 };
        if self.walker.footing.is_some_and(|footing| footing.base != ground.hit.other) {
            self.change_base(self.walker.launch, &ground);
        }
        let acceleration = settings.acceleration * self.around.surface(&ground.hit).grip;
        let blown = self.flatten(self.walker.walk + self.surroundings.wind * self.dt);
        self.walker.walk = blown.move_towards(self.intent.along_ground * top_speed, acceleration * self.dt);
        // A character keeps the speed of a mover that strikes it, which has already taken it that far in this tick.
        // One that walks against the mover may yet step onto it.
        let shove = self.flatten(self.walker.pushed) / self.dt;
        let is_against = self.intent.along_ground.dot(shove) < 0.0;
        if !is_against {
            self.keep_up_with(shove);
        }
        (self.walker.steep, self.walker.is_rising, self.walker.uphill) = (None, false, Vec3::ZERO);

        let is_lifted = (self.surroundings.gravity + self.surroundings.wind).dot(vertical) > 1e-3;
        if let Some(jump) = self.take_jump().or(is_lifted.then_some(Vec3::ZERO)) {
            let base = ground.hit.velocity;
            let carried = if is_lifted { base } else { base - vertical * base.dot(vertical).min(0.0) };
            let own = if is_lifted { self.walker.walk + jump } else { self.take_off(&ground) };
            (self.velocity, self.walker.launch) = (carried + own, carried);
            // The base has already carried it through this tick.
            return self.fly_through_air(base - ground.hit.belt);
        }
        let over_base = self.walker.walk + self.belt(&ground);
        let is_only_shoved = shove != Vec3::ZERO && over_base.abs_diff_eq(shove, 1e-2);
        let motion = if is_only_shoved { Vec3::ZERO } else { (over_base - shove) * self.dt };
        let ended_on = self.walk_by(motion, ground, over_base);
        if is_against && self.outcome.contacts.iter().any(|wall| wall.normal.dot(shove) > shove.length() / 2.0) {
            let gain = self.keep_up_with(shove);
            self.velocity += gain;
        }
        ended_on
    }

    /// Walks at least as fast as `shove` in its direction. Returns the velocity that this adds.
    fn keep_up_with(&mut self, shove: Vec3) -> Vec3 {
        let (away, speed) = shove.normalize_and_length();
        let gain = if speed > 0.0 { away * (speed - self.walker.walk.dot(away)).max(0.0) } else { Vec3::ZERO };
        self.walker.walk += gain;
        gain
    }

    /// The velocity of a jump, relative to the base. Uphill it goes on as fast as it was crossing the level.
    fn take_off(&mut self, ground: &Ground) -> Vec3 {
        let (walk, jump_speed) = (self.walker.walk, self.settings.jump_speed);
        let forward = walk.normalize_or_zero();
        let grade = self.grade_ahead(ground, forward).max(0.0);
        let across = walk / (1.0 + grade * grade).sqrt();
        self.walker.uphill = forward * grade;
        across + self.walker.vertical * jump_speed.max(across.length() * grade + jump_speed * CLEARANCE)
    }

    /// The ground's rise over its run. On stairs, that is from the edge underfoot to the next.
    fn grade_ahead(&self, ground: &Ground, forward: Vec3) -> f32 {
        let vertical = self.walker.vertical;
        let is_on_edge = !ground.is_wedged && ground.hit.normal.dot(ground.face) < 0.999;
        let by_stairs = is_on_edge.then(|| self.grade_to_next_step(ground.hit.point, forward)).flatten();
        (-forward.dot(ground.face) / vertical.dot(ground.face)).max(by_stairs.unwrap_or(0.0))
    }

    fn grade_to_next_step(&self, edge: Vec3, forward: Vec3) -> Option<f32> {
        let (vertical, most) = (self.walker.vertical, self.settings.step_height);
        let toe = Capsule::point(edge + vertical * SKIN * 3.0);
        let riser = self.around.sweep(&toe, forward * self.settings.radius)?.point;
        let tread = self.around.sweep(&toe.at(riser + forward * SKIN + vertical * most), -vertical * most)?;
        let grade = (tread.point - edge).dot(vertical) / (riser - edge).dot(forward).max(SKIN);
        (tread.gap > 0.0 && self.is_walkable(tread.normal)).then_some(grade.min(self.steepest_grade()))
    }

    fn steepest_grade(&self) -> f32 {
        (1.0 / (self.flat_enough * self.flat_enough) - 1.0).sqrt().min(1.5)
    }

    /// Moves along the ground, and stays on it if it can. `pace` is its velocity relative to the base.
    pub fn walk_by(&mut self, motion: Vec3, ground: Ground, pace: Vec3) -> Option<Ground> {
        let mut ended_on = Some(ground);
        if motion != Vec3::ZERO {
            let (start, overhang) = (self.position, self.allowed_overhang());
            self.slide_along(motion, ground);
            let before = self.position;
            ended_on = self.find_ground(self.settings.step_height + SKIN + motion.length() * self.steepest_grade());
            if let Some(allowed) = overhang {
                ended_on = Some(self.keep_from_ledge(start, ground, ended_on, allowed));
            } else if ended_on.is_some_and(|ground| self.is_leaving_brink(&ground, pace)) {
                (self.position, ended_on) = (before, None);
            }
        }
        let under = ended_on.unwrap_or(ground);
        if under.hit.other != ground.hit.other {
            self.change_base(ground.hit.velocity, &under);
        }
        self.velocity = under.hit.velocity + self.along(self.walker.walk, under.face);
        // A belt runs on under a character that a wall holds back.
        let belt = self.belt(&under);
        if belt != Vec3::ZERO {
            let walls: SmallVec<[Vec3; 4]> =
                self.outcome.contacts.iter().map(|wall| self.flatten(wall.normal).normalize_or_zero()).collect();
            self.velocity = frame::clip(self.velocity - under.hit.velocity + belt, &walls) + under.hit.velocity - belt;
        }
        self.walker.launch = under.hit.velocity;
        ended_on
    }

    /// Keeps its velocity through the world when it steps off a base that moved at `old`.
    fn change_base(&mut self, old: Vec3, new: &Ground) {
        self.walker.walk += self.flatten(old - new.hit.velocity);
        self.outcome.has_changed_base = true;
    }

    /// `motion` tilted onto a plane, keeping its bearing and its length.
    fn along(&self, motion: Vec3, face: Vec3) -> Vec3 {
        let (flat, vertical) = (self.flatten(motion), self.walker.vertical);
        (flat - vertical * (flat.dot(face) / vertical.dot(face))).normalize_or_zero() * motion.length()
    }

    fn slide_along(&mut self, motion: Vec3, ground: Ground) {
        let mut face = ground.face;
        let mut remaining = self.along(motion, face);
        let mut walls: SmallVec<[Vec3; 6]> = SmallVec::new();
        for _ in 0..6 {
            let Some(hit) = self.advance(remaining) else { return };
            remaining *= 1.0 - hit.share;
            if self.is_walkable(hit.normal) {
                face = hit.normal;
                remaining = self.along(remaining, face);
            } else if self.step_up(remaining, &hit, &ground) {
                return;
            } else {
                // A wall that is moving away, such as a pushed crate, is followed at its own pace.
                let (outward, receding) =
                    (self.flatten(hit.normal).normalize_or_zero(), hit.velocity - ground.hit.velocity);
                let relative = self.walker.walk - outward * receding.dot(outward).min(0.0);
                self.meet_wall(
                    &Hit { normal: if hit.role == Role::Body { outward } else { hit.normal }, ..hit },
                    relative,
                );
                self.walker.walk -= outward * relative.dot(outward).min(0.0);
                walls.push(hit.normal);
            }
            let across: SmallVec<[Vec3; 6]> =
                walls.iter().map(|wall| frame::flatten(*wall, face).normalize_or_zero()).collect();
            remaining = frame::flatten(frame::clip(remaining, &across), face);
            if remaining.dot(motion) <= 0.0 {
                break;
            }
        }
        // In a corner, each wall alone would leave some speed along it.
        let outward: SmallVec<[Vec3; 6]> = walls.iter().map(|wall| self.flatten(*wall).normalize_or_zero()).collect();
        if outward.len() > 1 && frame::clip(motion, &outward).length() < motion.length() * 1e-3 {
            self.walker.walk = Vec3::ZERO;
        }
    }

    /// Tries going up, forward and down. Moves nothing unless that ends on a step that is low enough.
    fn step_up(&mut self, remaining: Vec3, obstacle: &Hit, ground: &Ground) -> bool {
        let (start, vertical, most) = (self.position, self.walker.vertical, self.settings.step_height);
        if most <= 0.0 || obstacle.role == Role::Swept || obstacle.normal.dot(vertical) < -0.1 {
            return false;
        }
        // On the edge of one step, the capsule's lowest point hangs below the tread.
        let feet = (self.position - ground.hit.point).dot(vertical) - self.walker.height(self.settings) / 2.0;
        let inward = -self.flatten(obstacle.normal).normalize_or_zero();
        let rise = vertical * (most + SKIN + (-feet).clamp(0.0, self.settings.radius));
        let is_beside = |wall: &Hit| wall.normal.dot(vertical) > -0.5 && wall.normal.dot(inward) > -0.5;
        if let Some(wall) = self.advance(rise).filter(is_beside) {
            self.advance(frame::flatten(rise * (1.0 - wall.share), wall.normal));
        }

        let mut forward = self.flatten(remaining);
        if obstacle.normal.dot(vertical) < 0.3 {
            forward += inward * (TOEHOLD - forward.dot(inward)).max(0.0);
        }
        self.edge_forward(forward);
        let has_entered = |position: Vec3| (position - start).dot(inward) >= forward.dot(inward).min(TOEHOLD) / 4.0;
        let raised = (self.position - start).dot(vertical);
        let landing = has_entered(self.position).then(|| self.step_down(raised + SKIN)).flatten();
        let is_step = landing.filter(|_| has_entered(self.position)).is_some_and(|landing| {
            let rise = landing.hit.point - ground.hit.point;
            let bears_weight = !landing.is_wedged && landing.hit.gap < SKIN * 1.1;
            bears_weight && rise.dot(vertical).min(rise.dot(ground.face)) <= most + SKIN / 2.0
        });
        if !is_step {
            self.position = start;
        }
        is_step
    }

    /// Lowers it onto a step, down a wall that leans beside it if need be.
    fn step_down(&mut self, most: f32) -> Option<Ground> {
        let motion = -self.walker.vertical * most;
        let hit = self.advance(motion)?;
        self.support().filter(|ground| ground.hit.gap < SKIN * 1.1).or_else(|| {
            self.advance(frame::flatten(motion * (1.0 - hit.share), hit.normal))?;
            self.support()
        })
    }

    /// Moves along any wall beside it, and ducks under any roof, without gaining height.
    fn edge_forward(&mut self, mut motion: Vec3) {
        let mut normals: SmallVec<[Vec3; 4]> = SmallVec::new();
        for _ in 0..4 {
            let Some(hit) = self.advance(motion) else { return };
            motion *= 1.0 - hit.share;
            let rise = hit.normal.dot(self.walker.vertical);
            if rise < -0.15 {
                motion -= self.walker.vertical * (motion.dot(hit.normal) / rise);
            }
            normals.push(if rise < 0.0 { hit.normal } else { self.flatten(hit.normal).normalize_or_zero() });
            motion = frame::clip(motion, &normals);
        }
    }
}
