//! What the level's own player can do, from which the search takes its distances, speeds and times.

use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::level::Mode;
use crate::world::World;

/// The height of the character, and the radius of the ball, for which the search's metres are written.
const USUAL_HEIGHT: f32 = 1.8;
const USUAL_BALL: f32 = 0.6;
/// The speeds for which its seconds are written, in m/s.
const USUAL_SPEEDS: [f32; 2] = [6.0, 7.0];
/// Weaker gravity than this, in m/s², brings nobody down.
const WEIGHTLESS: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Abilities {
    /// 1 for the usual character.
    pub size: f32,
    /// The top speed that steering gives in the present mode, in m/s.
    pub speed: f32,
    pub acceleration: f32,
    pub jump_speed: f32,
    /// The strength of the pull where the player is, in m/s².
    pub gravity: f32,
}

impl Abilities {
    pub fn of(world: &World, player: EntityId) -> Self {
        let def = &world[player].def;
        let gravity = match world.actor(player) {
            // Only a body keeps what it has felt. A scripted field cannot be asked from here.
            Some(_) if def.character.is_some() => world.pull_on(player, &|_, _| Vec3::ZERO).total().length(),
            actor => actor.map_or(0.0, |actor| actor.felt.length()),
        };
        let Some(it) = def.character else {
            let (body, radius) = (def.body.unwrap_or_default(), world.capsule(player).radius);
            let size = if radius > 0.0 { radius / USUAL_BALL } else { 1.0 };
            let (speed, acceleration, jump_speed) = (body.roll_speed, body.acceleration, body.jump_speed);
            return Self { size, speed, acceleration, jump_speed, gravity };
        };
        let speed = match world[player].mode {
            Mode::Swimming => it.swim_speed,
            Mode::Flying => it.air_speed,
            _ => it.ground_speed,
        };
        Self {
            size: it.height / USUAL_HEIGHT,
            speed,
            acceleration: it.acceleration,
            jump_speed: it.jump_speed,
            gravity,
        }
    }

    /// The length that stands for a metre. A fast player's is longer, or every step would cross several places.
    pub fn unit(&self) -> f32 {
        self.size * (self.speed / (self.size * USUAL_SPEEDS[1])).max(1.0).sqrt()
    }

    /// How many times as long as the usual character this player takes to go its own length. It is at least 1.
    pub fn slowness(&self) -> f32 {
        if self.speed == 0.0 {
            return 1.0;
        }
        let to_get_going = (self.speed / self.acceleration.max(0.01)).sqrt();
        (USUAL_SPEEDS[0] * self.size / self.speed).max(to_get_going).clamp(1.0, 30.0)
    }

    /// The seconds from leaving the ground at `rising` m/s until `drop` metres below that. 0 without gravity.
    pub fn flight_time(&self, rising: f32, drop: f32) -> f32 {
        if self.gravity < WEIGHTLESS {
            return 0.0;
        }
        (rising + (rising * rising + 2.0 * self.gravity * drop).max(0.0).sqrt()) / self.gravity
    }

    /// The width of a gap that a running jump crosses with ease, in metres.
    pub fn easy_jump(&self) -> f32 {
        (0.68 * self.speed * self.flight_time(self.jump_speed, 0.0)).clamp(2.0 * self.size, 100.0 * self.size)
    }
}
