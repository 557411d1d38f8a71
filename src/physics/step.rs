//! One step of the rigid bodies.

use super::hooks::{Hooks, PairLog};
use super::{Capsule, Object, Physics, Relation, Role, Vicinity};
use crate::geometry::{BoundingVolume, Vec3};
use crate::id::EntityId;
use rayon::{ThreadPool, ThreadPoolBuilder};
use smallvec::SmallVec;
use std::cell::{Cell, OnceCell};
use std::sync::OnceLock;

/// With fewer awake bodies than this, handing work to other threads costs more than it saves.
const WORTH_THREADS: usize = 2000;
/// Rapier sees a contact coming from this far, in metres, so slower movers need no help.
const FORESIGHT: f32 = 0.02;

thread_local! {
    static THREADS: Cell<usize> = const { Cell::new(0) };
    /// Rapier runs in the current thread pool. This one is the calling thread alone, so nothing is handed over.
    static ALONE: OnceCell<Option<ThreadPool>> = const { OnceCell::new() };
}

/// The most threads for worlds stepped from this thread, or 0 for all cores. The result is the same with any number.
pub fn set_thread_count(count: usize) {
    THREADS.set(count);
}

fn with_threads(awake: usize, work: impl FnOnce() + Send) {
    static SHARED: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let shared = || SHARED.get_or_init(|| ThreadPoolBuilder::new().num_threads(THREADS.get()).build().ok()).as_ref();
    match (awake >= WORTH_THREADS && THREADS.get() != 1).then(shared).flatten() {
        Some(pool) => pool.install(work),
        None => {
            ALONE.with(|pool| {
                pool.get_or_init(|| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok());
            });
            work();
        }
    }
}

impl Physics {
    pub fn step(&mut self, scratch: &mut Vicinity) {
        if !self.rapier.is_running {
            return;
        }
        for index in 0..self.moving.len() {
            let object = &self.objects[self.moving[index] as usize];
            self.rapier.aim(object);
            if object.traits.role == Role::Mover && object.collider.is_some() {
                self.disturb_bodies(object.id, scratch);
            }
        }
        let hooks = Hooks { objects: &self.objects, obstacles: &self.obstacles };
        let log = PairLog::new(std::mem::take(&mut self.meetings.changes));
        let world = &mut self.rapier.world;
        with_threads(self.awake.len(), || world.step_with_events(&hooks, &log));
        self.meetings.changes = log.into_changes();
        self.read_back();
        self.update_meetings();
    }

    fn read_back(&mut self) {
        let world = &self.rapier.world;
        if self.awake.len() < self.body_count {
            for (_, body) in world.active_bodies().filter(|(_, body)| body.is_dynamic()) {
                if !std::mem::replace(&mut self.objects[body.user_data as usize].is_awake, true) {
                    self.awake.push(body.user_data as u32);
                }
            }
        }
        let mut awake = std::mem::take(&mut self.awake);
        awake.retain(|&slot| {
            let object = &mut self.objects[slot as usize];
            let Some(body) = object.body.map(|handle| &self.rapier.world.bodies[handle]) else { return true };
            // A body stays listed for its last tick of motion, so that what it carries catches up.
            object.is_awake = !body.is_sleeping() || object.pose != *body.position();
            (object.previous, object.pose) = (object.pose, *body.position());
            (object.velocity, object.angular) = (body.linvel(), body.angvel());
            if object.traits.is_sensor() {
                self.sensors.set(slot, object.swept_bounds());
            }
            object.is_awake
        });
        self.awake = awake;
    }

    /// Wakes what a mover carries, however slowly, and knocks aside what it would otherwise pass through.
    fn disturb_bodies(&mut self, id: EntityId, scratch: &mut Vicinity) {
        let mover = &self.objects[id.index()];
        let mut found: SmallVec<[(EntityId, Option<Vec3>); 8]> = SmallVec::new();
        self.bodies_within(&mover.swept_bounds().loosened(FORESIGHT), |body| {
            if mover.relation(body) == Relation::Block {
                let knock = knock(mover, body, self.dt, scratch);
                let pair = mover.collider.zip(body.collider).and_then(|(a, b)| self.rapier.world.contact_pair(a, b));
                if knock.is_some() || pair.is_some_and(|pair| pair.has_any_active_contact()) {
                    found.push((body.id, knock));
                }
            }
        });
        for (body, knock) in found {
            match knock {
                Some(velocity) => self.set_velocity(body, velocity),
                None => self.wake(body),
            }
        }
    }
}

/// The velocity that keeps `body` in front of a mover that would reach it during this tick.
fn knock(mover: &Object, body: &Object, dt: f32, scratch: &mut Vicinity) -> Option<Vec3> {
    let (centre, radius) = (body.pivot(), body.geometry.as_ref()?.core);
    let start = mover.carry(centre);
    if start.distance(centre) < FORESIGHT {
        return None;
    }
    let motion = centre + body.velocity * dt - start;
    let core = Capsule { centre: start, half: Vec3::ZERO, radius };
    scratch.clear();
    scratch.add(mover, &core.swept_bounds(motion));
    // Within rapier's own foresight, its solver does this better, with friction and bounce.
    let hit = scratch.sweep(&core, motion).filter(|hit| hit.share * -motion.dot(hit.normal) > FORESIGHT / 2.0)?;
    Some(body.velocity - hit.normal * (motion.dot(hit.normal) * (1.0 - hit.share) / dt))
}
