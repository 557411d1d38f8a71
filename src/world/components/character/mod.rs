//! Runs characters through `movement`, and turns what happened into events.

mod momentum;
mod riding;

pub use riding::Blockage;

use super::prelude::*;
use crate::geometry::{BoundingVolume, Build, Shape, frame};
use crate::level::Character;
use crate::movement::{Footing, Outcome, Pilot, Plane, Stride, Surroundings, Walker, projectile, recover, ride};
use crate::physics::Capsule;
use crate::store::Scratch;

/// A script's move is taken in at most this many strides, each of about half its radius if that is enough.
const MOST_STRIDES: f32 = 500.0;

#[derive(Clone, Default)]
pub struct Characters {
    /// For each character, in whatever mode, and each projectile.
    walkers: ById<Walker>,
    pub(in crate::world) striding: Group,
    rides: Scratch<riding::Rides>,
}

impl std::ops::Index<EntityId> for Characters {
    type Output = Walker;

    fn index(&self, id: EntityId) -> &Walker {
        &self.walkers[id]
    }
}

impl std::ops::IndexMut<EntityId> for Characters {
    fn index_mut(&mut self, id: EntityId) -> &mut Walker {
        &mut self.walkers[id]
    }
}

impl Characters {
    pub fn is_striding(&self, id: EntityId) -> bool {
        self.striding.binary_search(&id).is_ok()
    }

    pub(super) fn face_as(&mut self, id: EntityId, pilot: &Pilot) {
        let Some(walker) = self.walkers.get_mut(id) else { return };
        walker.facing = pilot.heading;
        if walker.footing.is_none() {
            walker.vertical = pilot.up;
        }
    }

    pub fn stop_walking(&mut self, id: EntityId) {
        if let Some(walker) = self.walkers.get_mut(id) {
            walker.walk = Vec3::ZERO;
        }
    }
}

impl Component for Characters {
    fn sync(world: &mut World, change: &Transition) {
        let id = change.id;
        if change.new.is_none() {
            for rider in world.physics.riders(id) {
                world.leave_base(rider);
            }
        }
        let is_swept = change.new.is_some_and(|def| def.character.is_some() || world[id].mode == Mode::Projectile);
        match (world.characters.walkers.contains(id), is_swept) {
            (false, false) => return,
            (false, true) => world.characters.walkers.insert(id, Walker::new(&world.actors[id].pilot)),
            (true, false) => {
                world.wake_base(world.physics[id].base);
                world.characters.walkers.remove(id);
                world.physics.set_base(id, None);
            }
            (true, true) if change.is_reshaped() && world.characters[id].is_crouching => world.fit_capsule(id),
            (true, true) => {}
        }
        if is_swept && change.changes(|def| def.character.map(|it| it.plane)) {
            world.characters[id].plane_point = world.pose(id).translation;
        }
        if change.changes(|def| (def.gravity_scale, def.character.map(|it| (it.mass, it.weight)))) {
            world.wake_base(world.physics[id].base);
        }
        world.characters.striding.set(id, is_swept && world.entities[id].is_striding());
    }

    fn step(world: &mut World, phase: Phase) {
        match phase {
            Phase::Sweeps => {
                for index in 0..world.characters.striding.len() {
                    let sensed = &world.actors.sensed[index];
                    world.step_character(sensed.id, sensed.surroundings);
                }
            }
            Phase::Follow => {
                if world.physics.awake_count() > 0 {
                    world.characters.striding.members().for_each(|id| world.take_knocks(id));
                }
                if world.find_rides(ride::Phase::Bodies).is_none() && world.commit_rides() {
                    world.bring_along_what_is_carried();
                }
            }
            _ => {}
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { walkers, striding: _, rides: _ } = self;
        hashes.table(walkers, Walker::digest);
    }

    fn unshared_bytes(&self, other: &Self) -> usize {
        self.walkers.unshared_bytes(&other.walkers) + self.striding.unshared_bytes(&other.striding)
    }

    #[inline]
    fn moved(world: &mut World, id: EntityId, how: Move) {
        let Move::Teleported(riders) = how else { return };
        if world.physics[id].traits.is_obstacle() {
            for rider in world.physics.riders(id) {
                world.bring_rider(rider, &world.pose(id), riders);
            }
        }
        // An edit moves its start, and so its plane.
        if world.physics[id].traits.is_character
            && (riders == Riders::Carried || world[id].untouched_since == Some(world.tick))
        {
            world.characters[id].plane_point = world.pose(id).translation;
        }
    }
}

impl World {
    pub fn walker(&self, id: EntityId) -> Option<&Walker> {
        self.characters.walkers.get(id)
    }

    /// Gives a character the capsule of its present stance.
    fn fit_capsule(&mut self, id: EntityId) {
        let Some(settings) = self[id].def.character else { return };
        let shape = Shape::Capsule { radius: settings.radius, height: self.characters[id].height(&settings) };
        if let Ok(geometry) = self.level.assets.geometry(&shape, Build::Scenery) {
            self.physics.configure(id, self.physics[id].traits, Some(geometry));
        }
    }

    /// Takes a newly placed character out of whatever it is in, and stands it on the ground.
    pub(super) fn settle_character(&mut self, id: EntityId) {
        self.unbury(id, &[]);
        let (_, pose, velocity) = self.stride(id, self.surroundings_now(id), 0.0, |stride| stride.settle());
        self.jump_to(id, pose, Riders::CarriedIfNear);
        self.physics.set_velocity(id, velocity);
    }

    fn settings_of(&self, id: EntityId) -> Character {
        self[id].def.character.unwrap_or_default()
    }

    fn plane_of(&self, id: EntityId) -> Option<Plane> {
        let normal = self[id].def.character.as_ref()?.plane?.normalize();
        Some(Plane { point: self.characters[id].plane_point, normal })
    }

    /// Puts a plane that a script has given through where its character now is. It is a section's, and not the level's.
    pub(in crate::world) fn move_scripted_plane(&mut self, id: EntityId) {
        let plane = |def: &EntityDef| def.character?.plane;
        if plane(&self[id].def).is_some() && self.placement(id).is_some_and(|it| plane(&it.def).is_none()) {
            self.characters[id].plane_point = self.pose(id).translation;
        }
    }

    pub fn capsule(&self, id: EntityId) -> Capsule {
        match (&self[id].def.character, self.walker(id)) {
            (Some(settings), Some(walker)) => {
                walker.capsule(settings, self.pose(id).rotation * Vec3::Y, self.physics[id].position())
            }
            _ => projectile::capsule(&self.physics[id], Vec3::ZERO),
        }
    }

    /// Lets `act` move a character, and keeps the result. It may go `farther` than one tick would take it.
    fn stride(
        &mut self,
        id: EntityId,
        surroundings: Surroundings,
        farther: f32,
        act: impl FnOnce(&mut Stride),
    ) -> (Outcome, Pose, Vec3) {
        let (settings, dt, capsule, plane) = (self.settings_of(id), self.dt(), self.capsule(id), self.plane_of(id));
        let (object, mode) = (&self.physics[id], self.entities[id].mode);
        let (mut position, mut velocity, mut surroundings) = (object.position(), object.velocity, surroundings);
        if let Some(plane) = plane {
            (position, velocity) = (plane.nearest(position), plane.flatten(velocity));
            (surroundings.gravity, surroundings.wind) =
                (plane.flatten(surroundings.gravity), plane.flatten(surroundings.wind));
        }
        let intent = self.intent(id, surroundings.vertical().unwrap_or(self.characters[id].vertical));
        let (walker, pilot, base) = (&mut self.characters[id], &mut self.actors[id].pilot, object.base);
        let belt = base.map_or(0.0, |base| self.physics[base].traits.surface_velocity.length());
        let region = walker.reach(&settings, &capsule.at(position), velocity, &surroundings, dt);
        self.vicinity.gather(&self.physics, object, &region.loosened(belt * dt + farther * 2.5));
        let mut stride = Stride {
            walker,
            pilot,
            settings: &settings,
            around: &self.vicinity,
            surroundings,
            intent,
            mode,
            plane,
            position,
            velocity,
            dt,
            outcome: Outcome::default(),
            flat_enough: libm::cosf(settings.max_slope.to_radians()) - 1e-5,
        };
        act(&mut stride);
        let Stride { outcome, mode, position, velocity, .. } = stride;
        let velocity = plane.map_or(velocity, |plane| plane.flatten(velocity));
        walker.walk = plane.map_or(walker.walk, |plane| plane.flatten(walker.walk));
        if !outcome.is_idle {
            walker.footing = outcome.ground.map(|ground| {
                let base_pose = self.physics[ground.other].pose;
                Footing { base: ground.other, anchor: base_pose.inverse_transform_point(position), base_pose }
            });
        }
        let pose = Pose::from_parts(position, walker.rotation(pilot));
        if self[id].mode != mode {
            self[id].mode = mode;
        }
        self.physics.set_base(id, outcome.ground.map(|ground| ground.other));
        if base != self.physics[id].base {
            self.wake_base(base);
        }
        (outcome, pose, velocity)
    }

    fn step_character(&mut self, id: EntityId, surroundings: Surroundings) {
        let (mode, was_crouching) = (self[id].mode, self.characters[id].is_crouching);
        if self.characters[id].is_pinned {
            self.characters[id].is_pinned = false;
            self.leave_base(id);
        }
        self.keep_course(id, self.characters[id].vertical, &surroundings);
        let (outcome, pose, mut velocity) = self.stride(id, surroundings, 0.0, |stride| stride.run());
        velocity += self.push_bodies(id, &outcome);
        self.weigh_on_base(id, &outcome, &surroundings);
        self.physics.place(id, pose, velocity);
        self.physics.check_touches_of(id);
        self.physics.report_contacts(id, &outcome.contacts);
        if was_crouching != self.characters[id].is_crouching {
            self.fit_capsule(id);
        }
        if outcome.is_buried {
            self.unbury(id, &[]);
        }
        self.note_magnetic_touches(id, &outcome.contacts);
        if outcome.has_jumped {
            self.jumped(id);
        }
        for wall in &outcome.new_walls {
            self.emit(id, EventKind::HitWall, Detail::Contact(*wall));
        }
        if let Some(ground) = outcome.ground.filter(|_| outcome.has_landed) {
            self.emit(id, EventKind::Landed, Detail::Contact(ground));
        }
        if self[id].mode != mode {
            self.emit(id, EventKind::ModeChanged, Detail::Modes(self[id].mode, mode));
        }
    }

    /// Sweeps a character by `offset`, in strides short enough to take stairs.
    pub(in crate::world) fn shift_character(&mut self, id: EntityId, offset: Vec3) {
        let strides = (offset.length() / (self.settings_of(id).radius / 2.0)).ceil().min(MOST_STRIDES);
        self[id].untouched_since = None;
        for _ in 0..strides as u32 {
            let part = offset / strides;
            let (outcome, pose, _) =
                self.stride(id, Surroundings::default(), part.length(), |stride| stride.shift(part));
            self.physics.shift(id, pose);
            for wall in &outcome.new_walls {
                self.emit(id, EventKind::HitWall, Detail::Contact(*wall));
            }
        }
        self.follow_up(id);
    }

    /// Puts a character that is told to walk on the ground if there is any, or else lets it fall.
    pub(in crate::world) fn stand(&mut self, id: EntityId) {
        if self.physics[id].base.is_none() {
            let (_, pose, velocity) = self.stride(id, self.surroundings_now(id), 0.0, |stride| stride.stand());
            self.physics.teleport(id, pose);
            self.physics.set_velocity(id, velocity);
        }
    }

    pub(in crate::world) fn unbury(&mut self, id: EntityId, volumes: &[EntityId]) {
        let (capsule, pose) = (self.capsule(id), self.pose(id));
        let up = self.actors[id].pilot.up;
        let place = recover::free_place(&self.physics, &self.physics[id], capsule, up, volumes, &mut self.vicinity);
        if let Some(position) = place.filter(|place| *place != pose.translation) {
            self.teleport(id, Pose::from_parts(position, pose.rotation), Riders::CarriedIfNear);
        }
    }

    pub(in crate::world) fn leave_base(&mut self, id: EntityId) {
        if self.characters.walkers.get_mut(id).and_then(|walker| walker.footing.take()).is_some() {
            self.actors[id].pilot.airborne_for = f32::MAX;
            self.wake_base(self.physics[id].base);
            self.physics.set_base(id, None);
        }
    }

    /// Sets a character's velocity. It stays on the ground unless that lifts it.
    pub(in crate::world) fn launch(&mut self, id: EntityId, velocity: Vec3) {
        let (object, vertical) = (&self.physics[id], self.characters[id].vertical);
        let base = object.base.and_then(|base| self.physics.get(base));
        let relative = velocity
            - base.map_or(Vec3::ZERO, |base| base.velocity_at(object.position()) + base.belt_velocity(vertical));
        // Walking up a slope has some upward speed of its own, and scaling that is no jump.
        let is_lifted = relative.dot(vertical) > 1e-3 && (velocity - object.velocity).dot(vertical) > 1e-3;
        let walker = &mut self.characters[id];
        (walker.walk, walker.is_rising) = (frame::flatten(relative, vertical), false);
        if is_lifted {
            self.leave_base(id);
        }
        self.physics.set_velocity(id, velocity);
    }
}
