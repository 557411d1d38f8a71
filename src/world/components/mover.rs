//! Movers follow their paths and carry their riders, and give way when they would squeeze one.

use super::character::Blockage;
use super::prelude::*;
use crate::digest::Digest;
use crate::geometry::{Quat, frame};
use crate::level::Blocked;
use crate::movement::path::{self, Progress, Travel};
use crate::movement::ride;
use crate::physics::Role;
use crate::store::Scratch;
use crate::world::Entity;
use crate::world::entities::is_at_home;

#[derive(Clone, Copy, Default, PartialEq)]
struct Motion {
    travel: Travel,
    /// The velocity of a `Still` entity.
    drift: Vec3,
}

#[derive(Clone, Default)]
pub struct Movers {
    /// Only for those that have ever had a path, a spin or a drift.
    motions: ById<Motion>,
    /// Those that move by their own path, spin, velocity or tween.
    drivers: Group,
    advances: Scratch<Vec<Advance>>,
}

/// One driver's advance, kept until it is certain that it squeezes nobody.
struct Advance {
    id: EntityId,
    before: Travel,
    progress: Progress,
    is_undone: bool,
}

impl Movers {
    #[inline]
    pub fn drift(&self, id: EntityId) -> Vec3 {
        self.motions.get(id).map_or(Vec3::ZERO, |motion| motion.drift)
    }

    pub fn set_drift(&mut self, id: EntityId, drift: Vec3) {
        if self.drift(id) != drift {
            self.motions.get_or_default(id).drift = drift;
        }
    }

    fn travel_mut(&mut self, id: EntityId) -> &mut Travel {
        &mut self.motions.get_or_default(id).travel
    }

    /// How far along a new entity starts. Call before its pose is asked for.
    pub fn start(&mut self, id: EntityId, def: &EntityDef) {
        if let Some(path) = &def.path {
            self.travel_mut(id).time = path.time;
        }
    }
}

impl Component for Movers {
    fn sync(world: &mut World, change: &Transition) {
        let id = change.id;
        world.movers.drivers.set(id, change.new.is_some() && world.is_driver(&world[id]));
        let (old, new) = match (change.old, change.new) {
            (Some(old), Some(new)) => (old, new),
            (_, None) => {
                world.movers.motions.remove(id);
                return;
            }
            (None, _) => return,
        };
        let has_new_course = world.change_course(id, [old, new], change.cause);
        if let Some(left) = change.left_mode {
            if world[id].is_at_home() && !is_at_home(left) {
                world.rehome(id);
            }
            if change.cause == Cause::Edit && old.spin.is_some() && new.spin.is_none() && !world[id].is_free() {
                world[id].home.rotation = world.start_pose(id).rotation;
            }
        }
        if has_new_course && !world[id].is_free() {
            world.put_home(id, Riders::Carried);
        }
    }

    fn step(world: &mut World, phase: Phase) {
        if phase == Phase::Movers {
            world.step_movers();
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { motions, drivers: _, advances: _ } = self;
        hashes.table(motions, digest_motion);
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.motions.unshared_bytes(&other.motions) + self.drivers.unshared_bytes(&other.drivers)
    }
}

fn digest_motion(motion: &Motion, digest: &mut Digest) {
    let Motion { travel: Travel { time, is_reversed, goal, spun }, drift } = *motion;
    if *motion != Motion::default() {
        digest.number(time).flag(is_reversed).word(goal.map_or(0, |key| key as u64 + 1)).rotation(spun).vector(drift);
    }
}

impl World {
    pub fn travel(&self, id: EntityId) -> Travel {
        self.movers.motions.get(id).map(|motion| motion.travel).unwrap_or_default()
    }

    /// Whether it moves by its own path, spin or velocity.
    pub fn is_driver(&self, entity: &Entity) -> bool {
        entity.follows_path()
            || entity.mode == Mode::Rotating
            || (entity.mode == Mode::Still
                && (self.movers.drift(entity.id) != Vec3::ZERO || self.tweens.glides(entity.id)))
    }

    /// Where its path and spin put it from its home. `None` if it has neither.
    #[inline]
    pub(in crate::world) fn offset_from_home(&self, entity: &Entity) -> Option<Pose> {
        let (travel, path) = (&self.movers.motions.get(entity.id)?.travel, entity.def.path.as_ref());
        (path.is_some() || travel.spun != Quat::IDENTITY).then(|| travel.offset(path))
    }

    pub(in crate::world) fn set_path_time(&mut self, id: EntityId, time: f64) {
        self.movers.travel_mut(id).time = time.min(self[id].def.path.as_ref().map_or(0.0, path::duration));
        if !self[id].is_free() {
            self.put_home(id, Riders::CarriedIfNear);
        }
    }

    /// Adjusts the clock of a changed path or spin. Returns whether that may have moved the entity.
    fn change_course(&mut self, id: EntityId, [old, def]: [&EntityDef; 2], cause: Cause) -> bool {
        let is_stopped = || def.path.as_ref().is_some_and(|path| !path.playing);
        if matches!(cause, Cause::Script(["path", "playing" | "speed"])) && is_stopped() {
            self.movers.travel_mut(id).goal = None;
        }
        if old.path == def.path && old.spin.is_some() == def.spin.is_some() {
            return false;
        }
        let (is_untouched, travel) = (self[id].untouched_since.is_some(), self.movers.travel_mut(id));
        match (&old.path, &def.path) {
            (Some(old), Some(new)) if old.time != new.time => travel.time = new.time,
            (Some(_), Some(new)) if is_untouched && travel.time == new.time => {}
            (Some(old), Some(new)) => travel.retime(old, new),
            (_, new) => {
                *travel =
                    Travel { time: new.as_ref().map_or(0.0, |path| path.time), spun: travel.spun, ..Travel::default() }
            }
        }
        if def.spin.is_none() && cause == Cause::Edit {
            travel.spun = Quat::IDENTITY;
        }
        match (&old.path, &def.path, cause) {
            (Some(old), Some(new), _) => {
                old.keys != new.keys
                    || old.time != new.time
                    || old.curve != new.curve
                    || old.repeat != new.repeat
                    || cause == Cause::Edit
            }
            (None, Some(_), _) | (_, _, Cause::Edit) => true,
            (_, None, Cause::Script(_)) => {
                self.rehome(id);
                false
            }
        }
    }

    fn step_movers(&mut self) {
        let mut moves = std::mem::take(&mut self.movers.advances);
        for id in self.movers.drivers.members() {
            moves.extend(self.advance(id));
        }
        for step in moves.iter() {
            if step.progress.has_jumped {
                self.jump_back(step.id, self.pose_before_loop(step.id));
            }
            self.drive_home(step.id);
        }
        // Each round stops a mover or lets one crush, so there is an end to them.
        while let Some(blockage) = self.find_rides(ride::Phase::Movers) {
            self.resolve_squeeze(&blockage, &mut moves);
        }
        self.commit_rides();
        for Advance { id, progress, .. } in moves.drain(..).filter(|step| !step.is_undone) {
            for key in &progress.keys {
                self.emit(id, EventKind::PathKey, Detail::Key(key + 1));
            }
            if progress.has_ended
                && let Some(path) = &mut self[id].def_mut().path
            {
                path.playing = false;
            }
        }
        self.movers.advances = moves;
    }

    /// Where a loop that has just begun again would have been a tick ago, had it run on before its start.
    fn pose_before_loop(&self, id: EntityId) -> Pose {
        let (entity, now) = (&self[id], self.travel(id));
        let (path, mut next) = (entity.def.path.as_ref(), now);
        next.spin(entity.def.spin.unwrap_or_default(), self.dt());
        if path.is_some_and(|path| next.advance(path, f64::from(self.dt())).has_jumped) {
            next = now;
        }
        let local = entity.home * now.offset(path) * next.offset(path).inverse() * now.offset(path);
        let pose =
            entity.parent.filter(|_| entity.is_attached).map_or(local, |parent| self.physics[parent].previous * local);
        Pose::from_parts(pose.translation, pose.rotation.normalize())
    }

    /// Teleports a loop, and what is attached to it, out from under its riders.
    fn jump_back(&mut self, id: EntityId, pose: Pose) {
        let before = self.physics[id].previous;
        self.physics.teleport(id, pose);
        self.leave_riders_in_place(id);
        self.report_move(id, Move::Teleported(Riders::CarriedIfNear));
        self.bring_what_hangs(id, before, Riders::CarriedIfNear);
        for child in self[id].attached.clone() {
            self.jump_back(child, self.pose_at_home(child));
        }
    }

    fn advance(&mut self, id: EntityId) -> Option<Advance> {
        let (dt, seconds) = (self.dt(), 1.0 / f64::from(self.settings.tick_rate));
        if self[id].mode == Mode::Still {
            let frame = if self[id].is_attached { self.frame_of(id) } else { Pose::IDENTITY };
            self.entities[id].home.translation += frame.inverse_transform_vector(self.movers.drift(id)) * dt;
        }
        let (entity, before) = (&self.entities[id], self.travel(id));
        let (mut travel, mut progress) = (before, Progress::default());
        if let Some(spin) = entity.def.spin.filter(|spin| *spin != Vec3::ZERO && entity.mode != Mode::Still) {
            travel.spin(spin, dt);
        }
        if let Some(path) = entity.def.path.as_ref().filter(|path| path.playing && entity.follows_path()) {
            progress = travel.advance(path, seconds);
        }
        if travel != before {
            *self.movers.travel_mut(id) = travel;
        }
        (travel != before || progress.has_ended || entity.mode == Mode::Still).then_some(Advance {
            id,
            before,
            progress,
            is_undone: false,
        })
    }

    /// Sets a blocked mover back, or lets it go on. A body alone stops nothing.
    fn resolve_squeeze(&mut self, blockage: &Blockage, moves: &mut [Advance]) {
        let (mover, jam) = (blockage.mover(), if let Blockage::Chain(jam) = blockage { Some(jam) } else { None });
        let place_of = |driver: EntityId| moves.binary_search_by_key(&driver, |step| step.id).ok();
        let driver = self
            .entities
            .ancestors(mover)
            .filter_map(place_of)
            .find(|at| !moves[*at].is_undone)
            .map(|at| &mut moves[at]);
        let response = driver.as_ref().map(|step| &self[step.id]).map(|driver| match (&driver.def.path, driver.mode) {
            _ if jam.is_some_and(|jam| self.physics.victim(jam).is_none()) => Blocked::Crush,
            (_, Mode::Still) => Blocked::Crush,
            (Some(path), Mode::MovingBrush) => path.blocked,
            _ => Blocked::Stop,
        });
        match (driver, response) {
            (Some(step), Some(response @ (Blocked::Stop | Blocked::Reverse))) => {
                step.is_undone = true;
                // Or else the bodies in between would coast on.
                for shove in jam.iter().flat_map(|jam| &jam.chain[..jam.chain.len() - 1]) {
                    let body = &self.physics[shove.id];
                    if body.traits.role == Role::Body && body.velocity.dot(shove.direction) > 0.0 {
                        self.physics.set_velocity(shove.id, frame::flatten(body.velocity, shove.direction));
                    }
                }
                *self.movers.travel_mut(step.id) =
                    Travel { is_reversed: step.before.is_reversed != (response == Blocked::Reverse), ..step.before };
                if step.progress.has_jumped {
                    self.jump_back(step.id, self.pose_at_home(step.id));
                }
                self.drive_home(step.id);
            }
            (_, response) => self.crush(blockage, response.is_some()),
        }
    }

    pub fn move_to_key(&mut self, id: EntityId, key: f64) -> Result<(), Problem> {
        let Some(path) = &self[id].def.path else {
            let problem = Problem::new(format!("{} has no path", self.describe(id)), "give it one in the level");
            return Err(self.explain_for_copies(id, problem));
        };
        if key.fract() != 0.0 || key < 1.0 || key > path.keys.len() as f64 {
            return Err(Problem::new(
                format!("there is no key {key}"),
                format!("this path's keys count from 1 to {}", path.keys.len()),
            ));
        }
        self.movers.travel_mut(id).goal = Some(key as usize - 1);
        if let Some(path) = &mut self[id].def_mut().path {
            path.playing = true;
        }
        Ok(())
    }
}
