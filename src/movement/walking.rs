//! Walking: along the ground, up steps, and down after it. A spider walks too, under a pull of its own.

use super::ground::Ground;
use super::stride::Stride;
use crate::geometry::{Vec3, frame};
use crate::physics::{Hit, Role, SKIN};
use smallvec::SmallVec;

/// The least that a step is entered by, in metres. Any less and the capsule's side slips off its edge.
const TOEHOLD: f32 = 0.02;

impl Stride<'_> {
    /// Returns the ground that it ends on.
    pub fn walk(&mut self, ground: Ground) -> Option<Ground> {
        let (settings, vertical) = (self.settings, self.walker.vertical);
        let top_speed = settings.ground_speed * if self.walker.is_crouching { settings.crouch_speed } else { 1.0 };
        if self.walker.footing.is_some_and(|footing| footing.base != ground.hit.other) {
            self.change_base(self.walker.launch, &ground);
        }
        let blown = self.flatten(self.walker.walk + self.surroundings.wind * self.dt);
        self.walker.walk = blown.move_towards(self.intent.along_ground * top_speed, settings.acceleration * self.dt);
        self.walker.steep = None;
        self.walker.is_rising = false;

        let is_lifted = (self.surroundings.gravity + self.surroundings.wind).dot(vertical) > 1e-3;
        if let Some(jump) = self.take_jump().or(is_lifted.then_some(Vec3::ZERO)) {
            let base = ground.hit.velocity;
            let carried = if is_lifted { base } else { base - vertical * base.dot(vertical).min(0.0) };
            (self.velocity, self.walker.launch) = (carried + self.walker.walk + jump, carried);
            // The base has already carried it through this tick.
            return self.fly_through_air(base);
        }
        self.walk_by(self.walker.walk * self.dt, ground)
    }

    /// Moves along the ground, and stays on it if it can.
    pub fn walk_by(&mut self, motion: Vec3, ground: Ground) -> Option<Ground> {
        let mut ended_on = Some(ground);
        if motion != Vec3::ZERO {
            self.slide_along(motion, ground);
            let before = self.position;
            let steepest = (1.0 / (self.flat_enough * self.flat_enough) - 1.0).sqrt().min(1.5);
            ended_on = self.find_ground(self.settings.step_height + SKIN + motion.length() * steepest);
            if ended_on.is_some_and(|ground| self.is_leaving_brink(&ground, self.walker.walk)) {
                (self.position, ended_on) = (before, None);
            }
        }
        let under = ended_on.unwrap_or(ground);
        if under.hit.other != ground.hit.other {
            self.change_base(ground.hit.velocity, &under);
        }
        self.velocity = under.hit.velocity + self.along(self.walker.walk, under.face);
        self.walker.launch = under.hit.velocity;
        ended_on
    }

    /// Keeps its velocity through the world when it steps off a base that moved at `old`.
    fn change_base(&mut self, old: Vec3, new: &Ground) {
        self.walker.walk += self.flatten(old - new.hit.velocity);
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
        self.advance(vertical * (most + SKIN + (-feet).clamp(0.0, self.settings.radius)));
        let raised = (self.position - start).dot(vertical);

        let inward = -self.flatten(obstacle.normal).normalize_or_zero();
        let mut forward = self.flatten(remaining);
        if obstacle.normal.dot(vertical) < 0.3 {
            forward += inward * (TOEHOLD - forward.dot(inward)).max(0.0);
        }
        let is_blocked = self.advance(forward).is_some_and(|hit| hit.share * forward.length() < TOEHOLD / 4.0);
        let landing =
            (!is_blocked).then(|| self.advance(-vertical * (raised + SKIN))).flatten().and_then(|_| self.support());
        let is_step = landing.is_some_and(|landing| {
            let rise = landing.hit.point - ground.hit.point;
            let bears_weight = !landing.is_wedged && landing.hit.gap < SKIN * 1.1;
            bears_weight && rise.dot(vertical).min(rise.dot(ground.face)) <= most + SKIN / 2.0
        });
        if !is_step {
            self.position = start;
        }
        is_step
    }
}
