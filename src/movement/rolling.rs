//! Steered bodies: a ball that rolls by torque, or flies.

use super::{Intent, Pilot};
use crate::geometry::{Vec3, frame};
use crate::id::EntityId;
use crate::level::Body;
use crate::physics::{Contact, Physics};

/// A body stands on anything that leans less than 60°.
pub const FLOOR: f32 = 0.5;
/// The forgiveness of a ball's jump, before landing and after leaving, in seconds.
const JUMP_SLACK: f32 = 0.1;
/// How fast a ball's up turns, in radians a second. Only the stick and the camera depend on it.
const ALIGN_SPEED: f32 = 12.0;

#[derive(Default)]
pub struct Effort {
    pub acceleration: Vec3,
    pub torque: Vec3,
    /// The velocity with which it jumps, if it does.
    pub jump: Option<Vec3>,
}

/// The flattest thing that a body rests on.
pub fn floor(physics: &Physics, id: EntityId, vertical: Vec3) -> Option<Contact> {
    let velocity = physics[id].velocity;
    let mut best: Option<Contact> = None;
    physics.contacts_of(id, |contact| {
        // Contacts are a step old, so one that it has just jumped from is still listed.
        let is_leaving = (velocity - physics[contact.other].velocity_at(contact.point)).dot(contact.normal) > 2.0;
        if !is_leaving && contact.normal.dot(vertical) > best.map_or(FLOOR, |best| best.normal.dot(vertical)) {
            best = Some(contact);
        }
    });
    best
}

pub fn align(pilot: &mut Pilot, vertical: Vec3, dt: f32) {
    if pilot.up.distance_squared(vertical) > 1e-9 || pilot.goal.is_some() {
        pilot.turn(pilot.turn_toward(vertical, ALIGN_SPEED * dt));
    }
}

pub struct Ball<'a> {
    pub physics: &'a Physics,
    pub id: EntityId,
    pub settings: &'a Body,
    pub vertical: Vec3,
    pub dt: f32,
}

impl Ball<'_> {
    pub fn roll(&self, pilot: &mut Pilot, intent: &Intent) -> Effort {
        let Self { physics, id, settings, vertical, dt } = *self;
        let (ball, floor) = (&physics[id], floor(physics, id, vertical));
        let base = floor.map(|floor| &physics[floor.other]);
        pilot.airborne_for = if floor.is_some() { 0.0 } else { pilot.airborne_for + dt };
        let mut effort = Effort::default();
        if pilot.airborne_for <= JUMP_SLACK && pilot.jump_asked.take().is_some() {
            let lift = base.map_or(0.0, |base| base.velocity_at(ball.position()).dot(vertical).max(0.0));
            effort.jump = Some(frame::flatten(ball.velocity, vertical) + vertical * (settings.jump_speed + lift));
            pilot.airborne_for = f32::MAX;
        }
        pilot.age_jump(dt, JUMP_SLACK);

        let wish = intent.along_ground;
        let Some(direction) = wish.try_normalize() else { return effort };
        let radius = ball.geometry.as_ref().map_or(1.0, |geometry| geometry.core.max(0.01));
        let spin = frame::flatten(ball.angular - base.map_or(Vec3::ZERO, |base| base.angular), vertical);
        let axis = vertical.cross(direction);
        // Rolling faster than its top speed, as down a hill, is not braked.
        let lacking = axis * (settings.roll_speed * wish.length() / radius).max(spin.dot(axis)) - spin;
        let inertia = physics.inertia(id, axis);
        let most = settings.acceleration * (inertia / radius + settings.mass * radius);
        effort.torque = (lacking * (inertia / dt)).clamp_length_max(most);
        if floor.is_none() {
            let room = (settings.roll_speed * wish.length() - ball.velocity.dot(direction)) / dt;
            effort.acceleration = direction * room.clamp(0.0, settings.acceleration * settings.air_control);
        }
        effort
    }

    pub fn fly(&self, intent: &Intent) -> Effort {
        let lacking = intent.through_space * self.settings.roll_speed - self.physics[self.id].velocity;
        Effort { acceleration: (lacking / self.dt).clamp_length_max(self.settings.acceleration), ..Effort::default() }
    }
}
