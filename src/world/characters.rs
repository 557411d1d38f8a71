//! Runs characters and projectiles through `movement`, and turns what happened into events.

use super::World;
use super::events::{Detail, EventKind};
use super::place::Riders;
use crate::diagnostic::Problem;
use crate::geometry::{BoundingVolume, Pose, Vec3, frame};
use crate::id::EntityId;
use crate::level::{Character, Mode};
use crate::movement::ride::{Phase, Ride, Rider};
use crate::movement::{Footing, Intent, Outcome, Stride, Surroundings, projectile, recover};
use crate::physics::{Capsule, Role, SKIN};

impl World {
    fn settings_of(&self, id: EntityId) -> Character {
        self[id].def.character.unwrap_or_default()
    }

    pub fn capsule(&self, id: EntityId) -> Capsule {
        match (&self[id].def.character, &self[id].actor) {
            (Some(settings), Some(actor)) => {
                actor.walker.capsule(settings, self.pose(id).rotation * Vec3::Y, self.physics[id].position())
            }
            _ => projectile::capsule(&self.physics[id], Vec3::ZERO),
        }
    }

    /// What input or a script asks of an actor, given which way is up for it.
    pub(super) fn intent(&self, id: EntityId, vertical: Vec3) -> Intent {
        let (entity, input) = (&self[id], &self.input);
        match entity.def.player {
            true => entity.actor().pilot.intent(vertical, input.stick, input.is_held("jump"), input.is_held("crouch")),
            false => entity.actor().pilot.intent(vertical, [0.0; 2], false, false),
        }
        .crouching_if(entity.actor().pilot.is_told_to_crouch)
    }

    /// Lets `act` move a character, and keeps the result.
    fn stride(
        &mut self,
        id: EntityId,
        surroundings: Surroundings,
        act: impl FnOnce(&mut Stride),
    ) -> (Outcome, Pose, Vec3) {
        let (settings, dt, capsule) = (self.settings_of(id), self.dt(), self.capsule(id));
        let intent = self.intent(id, surroundings.vertical().unwrap_or(self[id].actor().walker.vertical));
        let (object, entity) = (&self.physics[id], self.entities[id.index()].as_mut().expect("a live entity"));
        let (mode, actor) = (entity.mode, entity.actor_mut());
        let region = actor.walker.reach(&settings, &capsule, object.velocity, &surroundings, dt);
        self.scratch.vicinity.gather(&self.physics, object, &region, actor.walker.crusher);
        let mut stride = Stride {
            walker: &mut actor.walker,
            pilot: &mut actor.pilot,
            settings: &settings,
            around: &self.scratch.vicinity,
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
            actor.walker.footing = outcome.ground.map(|ground| {
                let base_pose = self.physics[ground.other].pose;
                Footing { base: ground.other, anchor: base_pose.inverse_transform_point(position), base_pose }
            });
        }
        let pose = Pose::from_parts(position, actor.walker.rotation(&actor.pilot));
        entity.mode = mode;
        self.physics.set_base(id, outcome.ground.map(|ground| ground.other));
        (outcome, pose, velocity)
    }

    pub(super) fn step_character(&mut self, id: EntityId, surroundings: Surroundings) {
        let (mode, was_crouching) = (self[id].mode, self[id].actor().walker.is_crouching);
        self.forget_crusher(id);
        let (outcome, pose, mut velocity) = self.stride(id, surroundings, |stride| stride.run());
        let settings = self.settings_of(id);
        for push in &outcome.pushes {
            let body = &self.physics[push.body];
            let gain = push.direction * push.speed.min(settings.push_force * self.dt() / body.traits.mass);
            self.physics.set_velocity(push.body, body.velocity + gain);
            // The body stopped it before giving way, so it gets back as much speed as the body took up.
            velocity += gain;
            self[id].actor_mut().walker.walk += if outcome.ground.is_some() { gain } else { Vec3::ZERO };
        }
        self.physics.place(id, pose, velocity);
        self.physics.stir(id);
        self.physics.report_contacts(id, &outcome.contacts);
        if was_crouching != self[id].actor().walker.is_crouching {
            self.fit_capsule(id);
        }
        if outcome.is_buried {
            self.unbury(id, &[]);
        }
        self.note_magnetic_touches(id, &outcome.contacts);
        if outcome.has_jumped {
            self.jumped(id);
        }
        outcome.new_walls.iter().for_each(|wall| self.emit(id, EventKind::HitWall, Detail::Contact(*wall)));
        if let Some(ground) = outcome.ground.filter(|_| outcome.has_landed) {
            self.emit(id, EventKind::Landed, Detail::Contact(ground));
        }
        if self[id].mode != mode {
            self.emit(id, EventKind::ModeChanged, Detail::Modes(self[id].mode, mode));
        }
    }

    /// Stands a newly placed actor upright, and a character on the ground. Scripted fields have no say yet.
    pub(super) fn settle(&mut self, id: EntityId) {
        let untouched = self[id].untouched_since;
        if self[id].is_striding() {
            self.unbury(id, &[]);
        }
        let surroundings = self.surroundings_now(id);
        if self[id].is_striding() {
            let (_, pose, velocity) = self.stride(id, surroundings, |stride| stride.settle());
            self.jump_to(id, pose, Riders::CarriedIfNear);
            self.physics.set_velocity(id, velocity);
        } else if let Some(vertical) = surroundings.vertical().filter(|_| self[id].is_simulated()) {
            let pilot = &mut self[id].actor_mut().pilot;
            pilot.turn(frame::turn_toward(pilot.up, vertical, f32::MAX, pilot.heading));
        }
        self[id].untouched_since = untouched;
    }

    /// Puts a character that is told to walk on the ground if there is any, or else lets it fall.
    pub(super) fn stand(&mut self, id: EntityId) {
        if self.physics[id].base.is_none() {
            let (_, pose, velocity) = self.stride(id, self.surroundings_now(id), |stride| stride.stand());
            self.physics.teleport(id, pose);
            self.physics.set_velocity(id, velocity);
        }
    }

    pub(super) fn unbury(&mut self, id: EntityId, volumes: &[EntityId]) {
        let (capsule, pose) = (self.capsule(id), self.pose(id));
        let up = self[id].actor().pilot.up;
        let place =
            recover::free_place(&self.physics, &self.physics[id], capsule, up, volumes, &mut self.scratch.vicinity);
        if let Some(position) = place.filter(|place| *place != pose.translation) {
            self.teleport(id, Pose::from_parts(position, pose.rotation), Riders::CarriedIfNear);
        }
    }

    pub(super) fn leave_base(&mut self, id: EntityId) {
        let actor = self[id].actor_mut();
        if actor.walker.footing.take().is_some() {
            actor.pilot.airborne_for = f32::MAX;
            self.physics.set_base(id, None);
        }
    }

    /// Sets a character's velocity. It stays on the ground unless that lifts it.
    pub(super) fn launch(&mut self, id: EntityId, velocity: Vec3) {
        let (object, vertical) = (&self.physics[id], self[id].actor().walker.vertical);
        let base = object.base.and_then(|base| self.physics.get(base));
        let relative = velocity - base.map_or(Vec3::ZERO, |base| base.velocity_at(object.position()));
        // Walking up a slope has some upward speed of its own, and scaling that is no jump.
        let is_lifted = relative.dot(vertical) > 1e-3 && (velocity - object.velocity).dot(vertical) > 1e-3;
        let walker = &mut self[id].actor_mut().walker;
        (walker.walk, walker.is_rising) = (frame::flatten(relative, vertical), false);
        if is_lifted {
            self.leave_base(id);
        }
        self.physics.set_velocity(id, velocity);
    }

    /// Works out where movers take each character. Stops at the first that is squeezed, and names it and the mover.
    pub(super) fn find_rides(&mut self, phase: Phase) -> Option<(EntityId, EntityId)> {
        self.scratch.rides.clear();
        for &id in self.groups.characters.iter().chain(self.groups.projectiles.iter()) {
            let walker = &self[id].actor().walker;
            let rider = Rider {
                object: &self.physics[id],
                capsule: self.capsule(id),
                footing: walker.footing,
                crusher: walker.crusher,
            };
            let has_base_moved = walker.footing.is_some_and(|it| self.physics[it.base].pose != it.base_pose);
            if walker.is_pinned || !self.physics.may_move(has_base_moved, phase == Phase::Bodies) {
                continue;
            }
            let vertical = walker.vertical;
            // A lift can squeeze it through the crate that it stands on, too.
            let lift = (phase == Phase::Movers).then(|| self.crate_on_lift(id)).flatten();
            if let Some((_, lift)) = lift.filter(|(body, _)| Some(*body) != walker.crusher) {
                let lift = &self.physics[lift];
                let anchor = lift.previous.inverse_transform_point(rider.capsule.centre);
                let borne =
                    Rider { footing: Some(Footing { base: lift.id, anchor, base_pose: lift.previous }), ..rider };
                if borne
                    .ride(&self.physics, phase, &mut self.scratch.vicinity)
                    .is_some_and(|it| it.pushed.dot(vertical) < -SKIN / 10.0)
                {
                    return Some((id, lift.id));
                }
            }
            match rider.ride(&self.physics, phase, &mut self.scratch.vicinity) {
                Some(Ride { squeezed_by: Some(mover), .. }) if phase == Phase::Movers && self[id].is_striding() => {
                    return Some((id, mover));
                }
                ride => self.scratch.rides.extend(ride.map(|ride| (id, ride))),
            }
        }
        None
    }

    pub(super) fn commit_rides(&mut self) {
        let mut rides = std::mem::take(&mut self.scratch.rides);
        for (id, ride) in rides.drain(..) {
            let (mut pose, velocity) =
                (Pose::from_parts(ride.position, self.pose(id).rotation), self.physics[id].velocity);
            let base = self.physics[id].base.and_then(|base| self.physics.get(base)).map(|base| base.pose);
            let actor = self[id].actor_mut();
            if let Some((footing, base)) = actor.walker.footing.as_mut().zip(base) {
                footing.base_pose = base;
                if ride.pushed != Vec3::ZERO || ride.squeezed_by.is_some() {
                    footing.anchor = base.inverse_transform_point(ride.position);
                }
                actor.walker.turn_with_base(&mut actor.pilot, ride.turn);
                pose.rotation = actor.walker.rotation(&actor.pilot);
            } else {
                actor.walker.pushed += ride.pushed;
            }
            self.physics.place(id, pose, velocity);
        }
        self.scratch.rides = rides;
    }

    /// Lets `mover` pass through. A character that a second mover then squeezes stays where it is for this tick.
    pub(super) fn crush(&mut self, id: EntityId, mover: EntityId, is_moving_on: bool) {
        let between = self.crate_between(id, mover);
        let walker = &mut self[id].actor_mut().walker;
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
        Some((body, self.physics.bearer(body, self[id].actor().walker.vertical)?.id))
    }

    pub(super) fn crate_between(&self, id: EntityId, mover: EntityId) -> Option<EntityId> {
        self.crate_on_lift(id).filter(|(_, lift)| *lift == mover).map(|(body, _)| body)
    }

    fn forget_crusher(&mut self, id: EntityId) {
        if std::mem::take(&mut self[id].actor_mut().walker.is_pinned) {
            self.leave_base(id);
        }
        let Some(crusher) = self[id].actor().walker.crusher else { return };
        let capsule = self.capsule(id);
        self.scratch.vicinity.clear();
        if let Some(crusher) = self.physics.get(crusher) {
            self.scratch.vicinity.add(crusher, &capsule.bounds().loosened(SKIN * 2.0));
        }
        if self.scratch.vicinity.deepest(&capsule, SKIN * 2.0, |_| true).is_none() {
            self[id].actor_mut().walker.crusher = None;
        }
    }

    pub(super) fn step_projectile(&mut self, id: EntityId) {
        let pushed = std::mem::take(&mut self[id].actor_mut().walker.pushed);
        let (dt, object) = (self.dt(), &self.physics[id]);
        let (position, velocity, hit) =
            projectile::fly(&self.physics, object, object.velocity * dt - pushed, &mut self.scratch.vicinity);
        let (momentum, mass, rotation) = (object.velocity - velocity, object.traits.mass, object.pose.rotation);
        self.physics.place(id, Pose::from_parts(position, rotation), velocity);
        self.physics.report_contacts(id, hit.map(|hit| hit.contact()).as_slice());
        let Some(hit) = hit else { return };
        self.emit(id, EventKind::HitWall, Detail::Contact(hit.contact()));
        if hit.role == Role::Body {
            let body = &self.physics[hit.other];
            self.physics.set_velocity(hit.other, body.velocity + momentum * (mass / (mass + body.traits.mass)));
        }
    }

    pub fn impulse(&mut self, id: EntityId, impulse: Vec3) -> Result<(), Problem> {
        if !self[id].is_free() {
            let message = format!("{} is not moved by impulses", self.describe(id));
            return Err(Problem::new(message, "only a body, a character or a projectile is; set `velocity` instead"));
        }
        self.set_velocity(id, self.velocity(id) + impulse / self.physics[id].traits.mass);
        Ok(())
    }

    pub fn steer(&mut self, id: EntityId, direction: Vec3) -> Result<(), Problem> {
        self.steerable(id, "be steered")?.steering = direction.clamp_length_max(1.0);
        Ok(())
    }

    pub fn jump(&mut self, id: EntityId) -> Result<(), Problem> {
        self.steerable(id, "jump")?.ask_jump(true);
        Ok(())
    }

    pub fn crouch(&mut self, id: EntityId, is_crouching: bool) -> Result<(), Problem> {
        self.steerable(id, "crouch")?.is_told_to_crouch = is_crouching;
        Ok(())
    }

    fn steerable(&mut self, id: EntityId, action: &str) -> Result<&mut crate::movement::Pilot, Problem> {
        if self[id].is_simulated() && self[id].mode == Mode::Falling {
            return Err(Problem::new(
                format!("{} cannot {action} while it only falls", self.describe(id)),
                "set its `mode` to \"rolling\"",
            ));
        }
        Ok(&mut self.actor_or_problem(id, action)?.pilot)
    }
}
