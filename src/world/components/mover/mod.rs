//! Movers follow their paths and carry their riders, and give way when they would squeeze one.

mod glide;

pub use glide::{glide, glide_if_steady};

use super::character::Blockage;
use super::prelude::*;
use crate::digest::Digest;
use crate::geometry::{Quat, frame};
use crate::level::Blocked;
use crate::level::schema::Depth;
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

pub const ACTIVITY: &str = "its path to reach a key";

#[derive(Clone, Default)]
pub struct Movers {
    /// Only for those that have ever had a path, a spin or a drift.
    motions: ById<Motion>,
    /// Scenery whose pose has been written in this tick or the last.
    glides: ById<glide::Glide>,
    gliders: Group,
    /// Those that move by their own path, spin or velocity, or that glide.
    pub(super) drivers: Group,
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

    pub fn glides(&self, id: EntityId) -> bool {
        self.glides.get(id).is_some_and(|glide| glide.is_mover)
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
    const KEYS: Keys = keys![path, spin];

    #[inline(always)]
    fn read(world: &World, &Query { entity, path, depth, .. }: &Query) -> Option<Answer> {
        let time = || Value::Number(world.travel(entity.id).time);
        match path {
            ["path", "time"] if entity.def.path.is_some() => Some(Answer::Value(time())),
            ["path"] if depth == Depth::Whole && entity.def.path.is_some() => {
                let mut path = entity.def.path.to_value();
                path.put(&["time"], time());
                Some(Answer::Value(path))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn write(world: &mut World, id: EntityId, path: &[&str], value: &Value) -> Option<Result<(), Problem>> {
        let (["path", "time"], Value::Number(time)) = (path, value) else { return None };
        set_path_time(world, id, *time);
        Some(Ok(()))
    }

    fn sync(world: &mut World, change: &Transition) {
        let id = change.id;
        if change.new.is_none() || change.left_mode.is_some() && !world[id].is_at_home() {
            world.movers.glides.remove(id);
            world.movers.gliders.set(id, false);
        }
        world.movers.drivers.set(id, change.new.is_some() && world.is_driver(&world[id]));
        let (old, new) = match (change.old, change.new) {
            _ if change.cause == Cause::Simulation => return,
            (Some(old), Some(new)) => (old, new),
            (_, None) => {
                world.movers.motions.remove(id);
                return;
            }
            (None, _) => return,
        };
        let has_new_course = change_course(world, id, [old, new], change.cause);
        if let Some((left, _)) = change.left_mode {
            if world[id].is_at_home() && !is_at_home(left) {
                pose::rehome(world, id);
            }
            if change.cause == Cause::Edit && old.spin.is_some() && new.spin.is_none() && !world[id].is_free() {
                world[id].home.rotation = placing::start_pose(world, id).rotation;
            }
        }
        if has_new_course && !world[id].is_free() {
            pose::put_home(world, id, Riders::Carried);
        }
    }

    fn stop(world: &mut World, id: EntityId, activity: &str) {
        if activity == ACTIVITY {
            world.write(id, &["path", "playing"], &Value::Bool(false)).ok();
        }
    }

    fn finish(world: &mut World, change: &Transition) {
        if change.both(|def| def.path.as_ref().filter(|path| path.playing)).map(|it| it.is_some()) == [true, false] {
            world.activities.finish(change.id, ACTIVITY, Vec::new());
        }
    }

    fn step(world: &mut World, phase: Phase) {
        match phase {
            Phase::Movers => step_movers(world),
            Phase::Report => glide::end_tick(world),
            _ => {}
        }
    }

    #[inline]
    fn moved(world: &mut World, id: EntityId, how: Move) {
        if how == Move::Teleported(Riders::Carried) {
            glide::forget_destination(world, id);
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { motions, glides, gliders: _, drivers: _, advances: _ } = self;
        hashes.table(glides, glide::Glide::digest);
        hashes.table(motions, digest_motion);
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.motions.unshared_bytes(&other.motions)
            + self.glides.unshared_bytes(&other.glides)
            + self.drivers.unshared_bytes(&other.drivers)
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
                && (self.movers.drift(entity.id) != Vec3::ZERO || self.movers.glides(entity.id)))
    }
}

/// Where its path and spin put it from its home. `None` if it has neither.
#[inline]
pub fn offset_from_home(world: &World, entity: &Entity) -> Option<Pose> {
    let (travel, path) = (&world.movers.motions.get(entity.id)?.travel, entity.def.path.as_ref());
    (path.is_some() || travel.spun != Quat::IDENTITY).then(|| travel.offset(path))
}

fn set_path_time(world: &mut World, id: EntityId, time: f64) {
    world.movers.travel_mut(id).time = time.min(world[id].def.path.as_ref().map_or(0.0, path::duration));
    if !world[id].is_free() {
        pose::put_home(world, id, Riders::CarriedIfNear);
    }
}

/// Adjusts the clock of a changed path or spin. Returns whether that may have moved the entity.
fn change_course(world: &mut World, id: EntityId, [old, def]: [&EntityDef; 2], cause: Cause) -> bool {
    let is_stopped = || def.path.as_ref().is_some_and(|path| !path.playing);
    if matches!(cause, Cause::Script(["path", "playing" | "speed"])) && is_stopped() {
        world.movers.travel_mut(id).goal = None;
    }
    if old.path == def.path && old.spin.is_some() == def.spin.is_some() {
        return false;
    }
    let (is_untouched, travel) = (world[id].untouched_since.is_some(), world.movers.travel_mut(id));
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
        (_, None, _) => {
            pose::rehome(world, id);
            false
        }
    }
}

fn step_movers(world: &mut World) {
    let mut moves = std::mem::take(&mut world.movers.advances);
    for id in world.movers.drivers.members() {
        moves.extend(advance(world, id));
    }
    for step in moves.iter() {
        if step.progress.has_jumped {
            jump_back(world, step.id, pose_before_loop(world, step.id));
        }
        pose::drive_home(world, step.id);
    }
    // Each round stops a mover or lets one crush, so there is an end to them.
    while let Some(blockage) = character::find_rides(world, ride::Phase::Movers) {
        resolve_squeeze(world, &blockage, &mut moves);
    }
    character::commit_rides(world);
    for Advance { id, progress, .. } in moves.drain(..).filter(|step| !step.is_undone) {
        for key in &progress.keys {
            world.emit(id, EventKind::PathKey, Detail::Key(key + 1));
        }
        if progress.has_ended {
            set_playing(world, id, false);
        }
    }
    world.movers.advances = moves;
}

/// Where a loop that has just begun again would have been a tick ago, had it run on before its start.
fn pose_before_loop(world: &World, id: EntityId) -> Pose {
    let (entity, now) = (&world[id], world.travel(id));
    let (path, mut next) = (entity.def.path.as_ref(), now);
    next.spin(entity.def.spin.unwrap_or_default(), world.dt());
    if path.is_some_and(|path| next.advance(path, f64::from(world.dt())).has_jumped) {
        next = now;
    }
    let local = entity.home * now.offset(path) * next.offset(path).inverse() * now.offset(path);
    let pose = entity.attached_parent().map_or(local, |parent| world.physics[parent].previous * local);
    Pose::from_parts(pose.translation, pose.rotation.normalize())
}

/// Teleports a loop, and what is attached to it, out from under its riders.
fn jump_back(world: &mut World, id: EntityId, pose: Pose) {
    let (mut jumped, mut next) = (vec![(id, world.physics[id].previous)], 0);
    while let Some(&(part, _)) = jumped.get(next) {
        world.physics.teleport(part, if next == 0 { pose } else { pose::pose_at_home(world, part) });
        character::leave_riders_in_place(world, part);
        world.report_move(part, Move::Teleported(Riders::CarriedIfNear));
        jumped.extend(world[part].attached.iter().map(|child| (*child, world.physics[*child].previous)));
        next += 1;
    }
    cargo::bring_what_hangs(world, jumped);
}

fn advance(world: &mut World, id: EntityId) -> Option<Advance> {
    let (dt, seconds) = (world.dt(), 1.0 / f64::from(world.settings.tick_rate));
    glide::catch_up(world, id);
    if world.movers.drift(id) != Vec3::ZERO {
        let frame = if world[id].is_attached { world.frame_of(id) } else { Pose::IDENTITY };
        world.entities[id].home.translation += frame.inverse_transform_vector(world.movers.drift(id)) * dt;
    }
    let (entity, before) = (&world.entities[id], world.travel(id));
    let (mut travel, mut progress) = (before, Progress::default());
    if let Some(spin) = entity.def.spin.filter(|spin| *spin != Vec3::ZERO && entity.mode != Mode::Still) {
        travel.spin(spin, dt);
    }
    if let Some(path) = entity.def.path.as_ref().filter(|path| path.playing && entity.follows_path()) {
        progress = travel.advance(path, seconds);
    }
    if travel != before {
        *world.movers.travel_mut(id) = travel;
    }
    (travel != before || progress.has_ended || world[id].mode == Mode::Still || world.movers.glides(id))
        .then_some(Advance { id, before, progress, is_undone: false })
}

/// Sets a blocked mover back, or lets it go on.
fn resolve_squeeze(world: &mut World, blockage: &Blockage, moves: &mut [Advance]) {
    let (mover, jam) = (blockage.mover(), if let Blockage::Chain(jam) = blockage { Some(jam) } else { None });
    let place_of = |driver: EntityId| moves.binary_search_by_key(&driver, |step| step.id).ok();
    let driver =
        world.entities.ancestors(mover).filter_map(place_of).find(|at| !moves[*at].is_undone).map(|at| &mut moves[at]);
    let response = driver.as_ref().map(|step| &world[step.id]).map(|driver| match (&driver.def.path, driver.mode) {
        (_, Mode::Still) if jam.is_none_or(|jam| world.physics.victim(jam).is_some()) => Blocked::Crush,
        (Some(path), Mode::MovingBrush) => path.blocked,
        _ => Blocked::Stop,
    });
    match (driver, response) {
        (Some(step), Some(response @ (Blocked::Stop | Blocked::Reverse))) => {
            step.is_undone = true;
            // Or else the bodies in between would coast on.
            for shove in jam.iter().flat_map(|jam| &jam.chain[..jam.chain.len() - 1]) {
                let body = &world.physics[shove.id];
                if body.traits.role == Role::Body && body.velocity.dot(shove.direction) > 0.0 {
                    world.physics.set_velocity(shove.id, frame::flatten(body.velocity, shove.direction));
                }
            }
            *world.movers.travel_mut(step.id) =
                Travel { is_reversed: step.before.is_reversed != (response == Blocked::Reverse), ..step.before };
            glide::hold_back(world, step.id);
            if step.progress.has_jumped {
                jump_back(world, step.id, pose::pose_at_home(world, step.id));
            }
            pose::drive_home(world, step.id);
        }
        (_, response) => character::crush(world, blockage, response.is_some()),
    }
}

pub fn move_to_key(world: &mut World, id: EntityId, key: f64) -> Result<(), Problem> {
    let Some(path) = &world[id].def.path else {
        let problem = Problem::new(format!("{} has no path", world.describe(id)), "give it one in the level");
        return Err(world.explain_for_copies(id, problem));
    };
    if key.fract() != 0.0 || key < 1.0 || key > path.keys.len() as f64 {
        return Err(Problem::new(
            format!("there is no key {key}"),
            format!("this path's keys count from 1 to {}", path.keys.len()),
        ));
    }
    world.movers.travel_mut(id).goal = Some(key as usize - 1);
    set_playing(world, id, true);
    Ok(())
}

fn set_playing(world: &mut World, id: EntityId, is_playing: bool) {
    world.write_key(id, &["path", "playing"], &Value::Bool(is_playing), Cause::Simulation).ok();
}
