//! Where everything is, and stepping, sweeps and contacts as data. Only this module knows rapier.

mod bodies;
mod cargo;
mod contacts;
mod crossings;
mod digest;
mod dormant;
mod hooks;
mod joints;
mod object;
mod passing;
mod queries;
mod shape_sweep;
mod simulation;
mod spinning;
mod squeeze;
mod step;
mod touches;
mod vicinity;
mod weight;

pub use bodies::rapier_world;
pub use contacts::{Bump, Contact};
pub use joints::Coupling;
pub use object::{Object, Relation, Role, Traits};
pub use queries::are_within;
pub use squeeze::{Jam, Shove, Squeeze};
pub use vicinity::{Capsule, Hit, SKIN, Vicinity};
pub use weight::Load;

use crate::geometry::{BoundingVolume, Geometry, Index, Pose, Vec3, frame};
use crate::id::EntityId;
use crate::level::Text;
use crate::store::{Group, Shared, Slots};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone)]
pub struct Physics {
    /// By slot. One that is free holds an object with the level's id.
    objects: Slots<Object>,
    /// Each base with each character that stands on it.
    riders: Shared<BTreeSet<(EntityId, EntityId)>>,
    rapier: bodies::Rapier,
    /// Obstacles other than bodies, which rapier's own tree already holds.
    obstacles: Index,
    sensors: Index,
    body_count: usize,
    dormant_count: usize,
    awake: Vec<u32>,
    /// Those other than bodies that have moved in this tick.
    moving: Vec<u32>,
    /// Those that have moved or changed since touches were last found.
    touch_checks: Vec<u32>,
    /// Bodies that will go farther than their own size in this tick.
    fast: Vec<u32>,
    meetings: contacts::Meetings,
    touches: touches::Touches,
    /// Pairs that have met since this was last drained.
    pub bumps: Vec<Bump>,
    /// By body and name.
    joints: Shared<BTreeMap<(EntityId, Text), joints::Tie>>,
    /// Those that have broken since this was last drained.
    pub broken_joints: Vec<(EntityId, Text)>,
    /// What bears on bodies in the next step.
    pub loads: Vec<Load>,
    /// Each with what is passing through it.
    crushed: Vec<(EntityId, EntityId)>,
    conveyors: Group,
    has_driven: bool,
    /// Scenery or a mover has come, gone, jumped or changed its shape since this was last taken.
    pub has_scenery_changed: bool,
    dt: f32,
    is_loading: bool,
}

impl std::ops::Index<EntityId> for Physics {
    type Output = Object;

    #[inline]
    fn index(&self, id: EntityId) -> &Object {
        &self.objects[id.index()]
    }
}

impl Physics {
    /// Queries find nothing until `finish_loading`.
    pub fn new(dt: f32) -> Self {
        let mut physics = Self {
            objects: Slots::default(),
            riders: Shared::default(),
            rapier: bodies::Rapier::new(),
            obstacles: Index::deferred(),
            sensors: Index::deferred(),
            body_count: 0,
            dormant_count: 0,
            awake: Vec::new(),
            moving: Vec::new(),
            touch_checks: Vec::new(),
            fast: Vec::new(),
            meetings: contacts::Meetings::default(),
            touches: touches::Touches::default(),
            bumps: Vec::new(),
            joints: Shared::default(),
            broken_joints: Vec::new(),
            loads: Vec::new(),
            crushed: Vec::new(),
            conveyors: Group::default(),
            has_driven: false,
            has_scenery_changed: false,
            dt,
            is_loading: true,
        };
        physics.set_dt(dt);
        physics
    }

    pub fn finish_loading(&mut self) {
        self.obstacles.build();
        self.sensors.build();
        self.is_loading = false;
        if self.body_count > 0 {
            self.start_rapier();
        }
    }

    pub fn set_dt(&mut self, dt: f32) {
        self.dt = dt;
        self.rapier.world.integration_parameters.dt = dt;
    }

    pub fn get(&self, id: EntityId) -> Option<&Object> {
        self.objects.get(id.index()).filter(|object| object.id == id)
    }

    pub fn insert(&mut self, id: EntityId, pose: Pose) {
        self.objects.insert(id.index(), Object::new(id, pose));
    }

    pub fn remove(&mut self, id: EntityId) {
        self.configure(id, Traits::default(), None);
        self.set_base(id, None);
        self.forget_meetings(id);
        let object = &self.objects[id.index()];
        for (is_listed, list) in
            [(object.is_moving, &mut self.moving), (object.needs_touch_check, &mut self.touch_checks)]
        {
            // What was made last tends to go first.
            if let Some(at) = is_listed.then(|| list.iter().rposition(|slot| *slot == id.slot)).flatten() {
                list.remove(at);
            }
        }
        self.objects[id.index()] = Object::new(EntityId::LEVEL, Pose::IDENTITY);
    }

    /// Whether `geometry` would collide otherwise than the object does. If it is only another copy, it is taken up
    /// unnoticed, since which files have been read again is no part of a run.
    pub fn is_reshaped_by(&mut self, id: EntityId, geometry: Option<&Arc<Geometry>>) -> bool {
        match (&self.objects[id.index()].geometry, geometry) {
            (Some(old), Some(new)) if Arc::ptr_eq(old, new) => false,
            (Some(old), Some(new)) if old.is_same(new) => {
                self.objects[id.index()].geometry = Some(new.clone());
                false
            }
            (old, new) => old.is_some() || new.is_some(),
        }
    }

    pub fn configure(&mut self, id: EntityId, traits: Traits, geometry: Option<Arc<Geometry>>) {
        let is_reshaped = self.is_reshaped_by(id, geometry.as_ref());
        if self[id].traits != traits || is_reshaped {
            self.change(id, traits, is_reshaped.then_some(geometry));
        }
    }

    pub fn set_traits(&mut self, id: EntityId, traits: Traits) {
        self.change(id, traits, None);
    }

    fn change(&mut self, id: EntityId, traits: Traits, new_geometry: Option<Option<Arc<Geometry>>>) {
        self.wake_around(id);
        let (object, is_reshaped) = (&mut self.objects[id.index()], new_geometry.is_some());
        let (old, was_simulated) = (std::mem::replace(&mut object.traits, traits), object.collider.is_some());
        if let Some(geometry) = new_geometry {
            object.geometry = geometry;
        }
        object.searched_at = Vec3::INFINITY;
        self.dormant_count -= usize::from(std::mem::take(&mut object.is_dormant));
        if traits.role != old.role && matches!(traits.role, Role::Scenery | Role::Mover) {
            (object.velocity, object.angular) = (Vec3::ZERO, Vec3::ZERO);
        }
        if old.role == Role::Body && traits.role != Role::Body && std::mem::take(&mut object.is_awake) {
            self.awake.retain(|slot| *slot != id.slot);
        }
        self.body_count =
            self.body_count + usize::from(traits.role == Role::Body) - usize::from(old.role == Role::Body);
        if traits.surface_velocity != old.surface_velocity {
            self.conveyors.set(id, traits.surface_velocity != Vec3::ZERO);
        }
        let listing = |traits: &Traits| (traits.role, traits.is_obstacle(), traits.is_sensor());
        if is_reshaped || listing(&old) != listing(&traits) {
            self.has_scenery_changed |= old.is_fixed_obstacle() || traits.is_fixed_obstacle();
            self.obstacles.remove(id.slot);
            self.sensors.remove(id.slot);
        }
        self.reindex(id.slot);
        let stays = was_simulated && old.role == traits.role && self.belongs_in_rapier(id.slot);
        if stays && !is_reshaped {
            self.update_in_rapier(id.slot);
        } else {
            // Given a new shape, rapier would keep the old one's contact points for as long as nothing moved.
            self.remove_from_rapier(id.slot);
            self.add_to_rapier(id.slot);
            if stays {
                self.meetings.reshaped.push(id);
            } else {
                self.forget_rapier_meetings(id);
            }
        }
        self.wake(id);
        self.wake_around(id);
    }

    #[inline]
    fn reindex(&mut self, slot: u32) {
        let object = &mut self.objects[slot as usize];
        if !std::mem::replace(&mut object.needs_touch_check, true) {
            self.touch_checks.push(slot);
        }
        let is_obstacle = object.traits.is_obstacle() && object.traits.role != Role::Body;
        if object.geometry.is_some() && (is_obstacle || object.traits.is_sensor()) {
            let bounds = object.swept_bounds();
            if is_obstacle {
                self.obstacles.set(slot, bounds);
            }
            if object.traits.is_sensor() {
                self.sensors.set(slot, bounds);
            }
        }
    }

    /// Puts an object somewhere without passing through what lies between.
    pub fn teleport(&mut self, id: EntityId, pose: Pose) {
        self.wake_around(id);
        let object = &mut self.objects[id.index()];
        (object.pose, object.previous) = (pose, pose);
        self.has_scenery_changed |= object.traits.is_fixed_obstacle() && object.geometry.is_some();
        let is_for_rapier = object.is_dormant || object.collider.is_some();
        self.reindex(id.slot);
        if is_for_rapier {
            self.admit(id.slot);
            self.teleport_in_rapier(id.slot);
            self.wake(id);
            self.wake_around(id);
        }
    }

    /// Moves a mover over this tick. Its velocity follows from how far it has come.
    pub fn drive(&mut self, id: EntityId, pose: Pose) {
        let object = &mut self.objects[id.index()];
        object.angular = match pose.rotation == object.previous.rotation {
            true => Vec3::ZERO,
            false => frame::scaled_axis(pose.rotation * object.previous.rotation.inverse()) / self.dt,
        };
        let velocity = (pose.translation - object.previous.translation) / self.dt;
        self.has_driven |= object.traits.is_obstacle();
        self.place(id, pose, velocity);
    }

    /// Moves a character or a projectile over this tick.
    pub fn place(&mut self, id: EntityId, pose: Pose, velocity: Vec3) {
        let object = &mut self.objects[id.index()];
        object.velocity = velocity;
        if object.pose != pose {
            object.pose = pose;
            if !std::mem::replace(&mut object.is_moving, true) {
                self.moving.push(id.slot);
            }
            self.reindex(id.slot);
        }
    }

    /// Moves a character between steps. What it passes on the way is touched in the next.
    pub fn shift(&mut self, id: EntityId, pose: Pose) {
        let object = &mut self.objects[id.index()];
        if object.pose != pose && !std::mem::replace(&mut object.is_shifted, true) {
            object.previous = object.pose;
        }
        self.place(id, pose, self[id].velocity);
    }

    pub fn set_base(&mut self, id: EntityId, base: Option<EntityId>) {
        let old = self[id].base;
        if old != base {
            self.objects[id.index()].base = base;
            if let Some(old) = old {
                self.riders.remove(&(old, id));
            }
            self.riders.extend(base.map(|base| (base, id)));
        }
    }

    /// The characters that stand on `base`, in order of creation.
    pub fn riders(&self, base: EntityId) -> smallvec::SmallVec<[EntityId; 4]> {
        let all = (base, EntityId::from_bits(0))..=(base, EntityId::from_bits(u64::MAX));
        self.riders.range(all).map(|(_, rider)| *rider).collect()
    }

    pub fn begin_tick(&mut self) {
        self.has_driven = false;
        self.meetings.parted.clear();
        self.forget_crushers();
        self.moving.retain(|&slot| {
            let object = &mut self.objects[slot as usize];
            if std::mem::take(&mut object.is_shifted) {
                return true;
            }
            (object.previous, object.is_moving) = (object.pose, false);
            if object.traits.role == Role::Mover {
                (object.velocity, object.angular) = (Vec3::ZERO, Vec3::ZERO);
            }
            // Whatever moved after the last step has yet to move in rapier.
            self.rapier.aim(object);
            false
        });
    }

    /// A quick test that spares most characters a search for what might carry or push them.
    pub fn may_move(&self, has_base_moved: bool, bodies_too: bool) -> bool {
        has_base_moved || self.has_driven || (bodies_too && !self.awake.is_empty())
    }

    pub fn awake_count(&self) -> usize {
        self.awake.len()
    }

    pub fn awake_body(&self, index: usize) -> &Object {
        &self.objects[self.awake[index] as usize]
    }

    pub fn body_count(&self) -> usize {
        self.body_count
    }

    /// Wakes the bodies that rest on, or lie in the way of, an object that is about to change or just has.
    #[inline]
    fn wake_around(&mut self, id: EntityId) {
        if self.awake.len() < self.body_count && self[id].collider.is_some() {
            self.wake_near(id);
        }
    }

    fn wake_near(&mut self, id: EntityId) {
        let object = &self.objects[id.index()];
        let mut near = Vec::new();
        self.bodies_within(&object.bounds().loosened(bodies::NEAR), |body| {
            near.extend(Some(body.id).filter(|_| body.is_asleep() && queries::are_within(object, body, bodies::NEAR)));
        });
        near.into_iter().for_each(|body| self.wake(body));
    }
}
