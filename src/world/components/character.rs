//! Runs characters through `movement`, lets movers carry and push them, and turns what happened into events.

use super::prelude::*;
use crate::geometry::{BoundingVolume, Build, Shape, frame};
use crate::level::Character;
use crate::movement::ride::{self, Ride, Rider};
use crate::movement::{Footing, Outcome, Pilot, Stride, Surroundings, Walker, projectile, recover};
use crate::physics::{Capsule, Role, SKIN};
use crate::store::Scratch;

/// A script that moves a platform by less than this, in metres, is animating it, and its riders come along.
const NUDGE: f32 = 0.5;

#[derive(Clone, Default)]
pub struct Characters {
    /// For each character, in whatever mode, and each projectile.
    walkers: ById<Walker>,
    pub(in crate::world) striding: Group,
    rides: Scratch<Vec<(EntityId, Ride)>>,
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
                world.characters.walkers.remove(id);
                world.physics.set_base(id, None);
            }
            (true, true) if change.is_reshaped() && world.characters[id].is_crouching => world.fit_capsule(id),
            (true, true) => {}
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
            Phase::Follow if world.find_rides(ride::Phase::Bodies).is_none() && !world.characters.rides.is_empty() => {
                world.commit_rides();
                world.bring_along_what_is_carried();
            }
            _ => {}
        }
    }

    fn digest(&self, hashes: &mut Hashes) {
        let Self { walkers, striding: _, rides: _ } = self;
        hashes.table(walkers, Walker::digest);
    }

    fn bytes_beyond(&self, other: &Self) -> usize {
        self.walkers.bytes_beyond(&other.walkers) + self.striding.bytes_beyond(&other.striding)
    }

    #[inline]
    fn moved(world: &mut World, id: EntityId, how: Move) {
        if let Move::Teleported(riders) = how
            && world.physics[id].traits.is_obstacle()
        {
            for rider in world.physics.riders(id) {
                world.bring_rider(rider, &world.pose(id), riders);
            }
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
        let (_, pose, velocity) = self.stride(id, self.surroundings_now(id), |stride| stride.settle());
        self.jump_to(id, pose, Riders::CarriedIfNear);
        self.physics.set_velocity(id, velocity);
    }

    /// Deals with a rider whose base has been teleported.
    fn bring_rider(&mut self, id: EntityId, base: &Pose, riders: Riders) {
        let before = self.pose(id).translation;
        let (walker, pilot) = (&mut self.characters[id], &mut self.actors[id].pilot);
        let Some(footing) = &mut walker.footing else { return };
        let position = base.transform_point(footing.anchor);
        if riders == Riders::CarriedIfNear {
            // A small move is left to the next tick's carrying, which minds the walls.
            if position.distance(before) > NUDGE {
                self.leave_base(id);
            }
            return;
        }
        let turn = (base.rotation * footing.base_pose.rotation.inverse()).normalize();
        footing.base_pose = *base;
        walker.turn_with_base(pilot, turn);
        let pose = Pose::from_parts(position, walker.rotation(pilot));
        self.physics.teleport(id, pose);
        self.follow_up(id);
    }

    fn settings_of(&self, id: EntityId) -> Character {
        self[id].def.character.unwrap_or_default()
    }

    pub fn capsule(&self, id: EntityId) -> Capsule {
        match (&self[id].def.character, self.walker(id)) {
            (Some(settings), Some(walker)) => {
                walker.capsule(settings, self.pose(id).rotation * Vec3::Y, self.physics[id].position())
            }
            _ => projectile::capsule(&self.physics[id], Vec3::ZERO),
        }
    }

    /// Lets `act` move a character, and keeps the result.
    fn stride(
        &mut self,
        id: EntityId,
        surroundings: Surroundings,
        act: impl FnOnce(&mut Stride),
    ) -> (Outcome, Pose, Vec3) {
        let (settings, dt, capsule) = (self.settings_of(id), self.dt(), self.capsule(id));
        let intent = self.intent(id, surroundings.vertical().unwrap_or(self.characters[id].vertical));
        let (object, mode) = (&self.physics[id], self.entities[id].mode);
        let (walker, pilot) = (&mut self.characters[id], &mut self.actors[id].pilot);
        let region = walker.reach(&settings, &capsule, object.velocity, &surroundings, dt);
        self.vicinity.gather(&self.physics, object, &region, walker.crusher);
        let mut stride = Stride {
            walker,
            pilot,
            settings: &settings,
            around: &self.vicinity,
            surroundings,
            intent,
            mode,
            position: object.position(),
            velocity: object.velocity,
            dt,
            outcome: Outcome::default(),
            flat_enough: libm::cosf(settings.max_slope.to_radians()) - 1e-5,
        };
        act(&mut stride);
        let Stride { outcome, mode, position, velocity, .. } = stride;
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
        (outcome, pose, velocity)
    }

    fn step_character(&mut self, id: EntityId, surroundings: Surroundings) {
        let (mode, was_crouching) = (self[id].mode, self.characters[id].is_crouching);
        self.forget_crusher(id);
        self.keep_course(id, self.characters[id].vertical, &surroundings);
        let (outcome, pose, mut velocity) = self.stride(id, surroundings, |stride| stride.run());
        let settings = self.settings_of(id);
        for push in &outcome.pushes {
            let body = &self.physics[push.body];
            let gain = push.direction * push.speed.min(settings.push_force * self.dt() / body.traits.mass);
            self.physics.set_velocity(push.body, body.velocity + gain);
            // The body stopped it before giving way, so it gets back as much speed as the body took up.
            velocity += gain;
            self.characters[id].walk += if outcome.ground.is_some() { gain } else { Vec3::ZERO };
        }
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

    /// Puts a character that is told to walk on the ground if there is any, or else lets it fall.
    pub(in crate::world) fn stand(&mut self, id: EntityId) {
        if self.physics[id].base.is_none() {
            let (_, pose, velocity) = self.stride(id, self.surroundings_now(id), |stride| stride.stand());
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
            self.physics.set_base(id, None);
        }
    }

    /// Sets a character's velocity. It stays on the ground unless that lifts it.
    pub(in crate::world) fn launch(&mut self, id: EntityId, velocity: Vec3) {
        let (object, vertical) = (&self.physics[id], self.characters[id].vertical);
        let base = object.base.and_then(|base| self.physics.get(base));
        let relative = velocity - base.map_or(Vec3::ZERO, |base| base.velocity_at(object.position()));
        // Walking up a slope has some upward speed of its own, and scaling that is no jump.
        let is_lifted = relative.dot(vertical) > 1e-3 && (velocity - object.velocity).dot(vertical) > 1e-3;
        let walker = &mut self.characters[id];
        (walker.walk, walker.is_rising) = (frame::flatten(relative, vertical), false);
        if is_lifted {
            self.leave_base(id);
        }
        self.physics.set_velocity(id, velocity);
    }

    /// Works out where movers take each character. Stops at the first that is squeezed, and names it and the mover.
    pub(super) fn find_rides(&mut self, phase: ride::Phase) -> Option<(EntityId, EntityId)> {
        let mut rides = std::mem::take(&mut self.characters.rides);
        rides.clear();
        let squeezed = self.fill_rides(phase, &mut rides);
        self.characters.rides = rides;
        squeezed
    }

    fn fill_rides(&mut self, phase: ride::Phase, rides: &mut Vec<(EntityId, Ride)>) -> Option<(EntityId, EntityId)> {
        for &id in self.characters.striding.iter().chain(self.projectiles.members.iter()) {
            let walker = &self.characters[id];
            let rider = Rider {
                object: &self.physics[id],
                capsule: self.capsule(id),
                footing: walker.footing,
                crusher: walker.crusher,
            };
            let has_base_moved = walker.footing.is_some_and(|it| self.physics[it.base].pose != it.base_pose);
            if walker.is_pinned || !self.physics.may_move(has_base_moved, phase == ride::Phase::Bodies) {
                continue;
            }
            let vertical = walker.vertical;
            // A lift can squeeze it through the crate that it stands on, too.
            let lift = (phase == ride::Phase::Movers).then(|| self.crate_on_lift(id)).flatten();
            if let Some((_, lift)) = lift.filter(|(body, _)| Some(*body) != walker.crusher) {
                let lift = &self.physics[lift];
                let anchor = lift.previous.inverse_transform_point(rider.capsule.centre);
                let borne =
                    Rider { footing: Some(Footing { base: lift.id, anchor, base_pose: lift.previous }), ..rider };
                if borne
                    .ride(&self.physics, phase, &mut self.vicinity)
                    .is_some_and(|it| it.pushed.dot(vertical) < -SKIN / 10.0)
                {
                    return Some((id, lift.id));
                }
            }
            match rider.ride(&self.physics, phase, &mut self.vicinity) {
                Some(Ride { squeezed_by: Some(mover), .. })
                    if phase == ride::Phase::Movers && self[id].is_striding() =>
                {
                    return Some((id, mover));
                }
                ride => rides.extend(ride.map(|ride| (id, ride))),
            }
        }
        None
    }

    pub(super) fn commit_rides(&mut self) {
        let mut rides = std::mem::take(&mut self.characters.rides);
        for (id, ride) in rides.drain(..) {
            let (mut pose, velocity) =
                (Pose::from_parts(ride.position, self.pose(id).rotation), self.physics[id].velocity);
            let base = self.physics[id].base.and_then(|base| self.physics.get(base)).map(|base| base.pose);
            let (walker, pilot) = (&mut self.characters[id], &mut self.actors[id].pilot);
            if let Some((footing, base)) = walker.footing.as_mut().zip(base) {
                footing.base_pose = base;
                if ride.pushed != Vec3::ZERO || ride.squeezed_by.is_some() {
                    footing.anchor = base.inverse_transform_point(ride.position);
                }
                walker.turn_with_base(pilot, ride.turn);
                pose.rotation = walker.rotation(pilot);
            } else {
                walker.pushed += ride.pushed;
            }
            self.physics.place(id, pose, velocity);
        }
        self.characters.rides = rides;
    }

    /// Lets `mover` pass through. A character that a second mover then squeezes stays where it is for this tick.
    pub(super) fn crush(&mut self, id: EntityId, mover: EntityId, is_moving_on: bool) {
        let between = self.crate_between(id, mover);
        let walker = &mut self.characters[id];
        if walker.crusher.is_some() || !is_moving_on {
            walker.is_pinned = true;
        } else {
            walker.crusher = between.or(Some(mover));
            self.emit(id, EventKind::Crushed, Detail::Other(mover));
        }
    }

    /// The body that a character stands on, and the mover that is bearing that.
    fn crate_on_lift(&self, id: EntityId) -> Option<(EntityId, EntityId)> {
        let body = self.physics[id].base.filter(|base| self.physics[*base].traits.role == Role::Body)?;
        Some((body, self.physics.bearer(body, self.characters[id].vertical)?.id))
    }

    pub(super) fn crate_between(&self, id: EntityId, mover: EntityId) -> Option<EntityId> {
        self.crate_on_lift(id).filter(|(_, lift)| *lift == mover).map(|(body, _)| body)
    }

    fn forget_crusher(&mut self, id: EntityId) {
        if std::mem::take(&mut self.characters[id].is_pinned) {
            self.leave_base(id);
        }
        let Some(crusher) = self.characters[id].crusher else { return };
        let capsule = self.capsule(id);
        self.vicinity.clear();
        if let Some(crusher) = self.physics.get(crusher) {
            self.vicinity.add(crusher, &capsule.bounds().loosened(SKIN * 2.0));
        }
        if self.vicinity.deepest(&capsule, SKIN * 2.0, |_| true).is_none() {
            self.characters[id].crusher = None;
        }
    }
}
