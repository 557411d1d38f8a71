//! The camera behind the player. It steps with the world's ticks, and is interpolated like everything else.

use super::dodge::Dodge;
use super::gimbal::Gimbal;
use super::vantage::{Usual, Vantage};
use super::walls::Walls;
use crate::geometry::{Quat, Vec3};
use crate::id::EntityId;
use crate::movement::Pilot;
use crate::render::Camera;
use crate::view::scene::pose_at;
use crate::world::World;
use glamx::Vec2;

/// The steepest that it looks up or down, in degrees.
const STEEPEST: f32 = 85.0;
/// A player who is put farther than this from where they were, in metres, has been teleported.
const TELEPORT: f32 = 2.0;
/// It trails jumps, steps and crouches by about this many seconds, and by at most this many metres.
const BOB: (f32, f32) = (0.14, 1.5);
/// About how long it takes to draw back once a wall is out of the way, in seconds.
const DRAW_BACK: f32 = 0.45;
/// No wall brings it nearer to its aim than this many of the player's radii.
const NEAREST: f32 = 5.0;

#[derive(Clone, Copy)]
struct Stance {
    frame: Quat,
    /// How far the player has looked up, in degrees.
    tilt: f32,
    /// How far the aim is above where it belongs, in metres.
    bob: f32,
    /// Toward a place that sees the landing.
    swing: Quat,
}

pub struct Follow {
    player: EntityId,
    tick: u64,
    position: Vec3,
    gimbal: Gimbal,
    vantage: Vantage,
    dodge: Dodge,
    /// Before and after the last tick.
    stances: [Stance; 2],
    /// The share of its distance that walls leave it.
    reach: f32,
}

fn pilot(world: &World, id: EntityId) -> Option<&Pilot> {
    Some(&world.actor(id)?.pilot)
}

fn tilted(frame: Quat, degrees: f32) -> Quat {
    (frame * Quat::from_rotation_x(degrees.to_radians())).normalize()
}

/// The part of a look upward, in degrees, that the camera has room for.
pub fn usable_tilt(world: &World, up: f32) -> f32 {
    let tilt = world.player().and_then(|id| pilot(world, id)).map_or(0.0, |pilot| pilot.pitch.to_degrees());
    let pitch = world.settings.camera.pitch;
    let (least, most) = ((pitch - STEEPEST).max(-83.0), (pitch + STEEPEST).min(83.0));
    up.clamp((least - tilt).min(0.0), (most - tilt).max(0.0))
}

impl Follow {
    /// Already at rest behind the player, if there is one.
    pub fn new(world: &World) -> Option<Self> {
        let player = world.player()?;
        let pilot = pilot(world, player)?;
        let gimbal = Gimbal::new(pilot.up, pilot.heading);
        let stance = Stance {
            frame: gimbal.frame(pilot.heading),
            tilt: pilot.pitch.to_degrees(),
            bob: 0.0,
            swing: Quat::IDENTITY,
        };
        let (vantage, dodge) = (Vantage::new(world, player), Dodge::default());
        let position = world.physics[player].position();
        Some(Self { player, tick: world.tick, position, gimbal, vantage, dodge, stances: [stance; 2], reach: 1.0 })
    }

    /// Follows one tick, or none. Returns false after anything else, such as a teleport or a rewind, which needs a cut.
    pub fn keep_up(&mut self, world: &World) -> bool {
        if world.player() != Some(self.player) {
            return false;
        }
        let Some(pilot) = pilot(world, self.player) else {
            return false;
        };
        let (object, dt) = (&world.physics[self.player], world.dt());
        if world.tick == self.tick {
            return object.position().distance(self.position) < TELEPORT;
        }
        let allowed = TELEPORT + object.velocity.length() * dt;
        if world.tick != self.tick + 1 || object.previous.translation.distance(self.position) > allowed {
            return false;
        }
        self.gimbal.step(pilot.up, pilot.heading, world.settings.camera.ease, dt);
        let rise = (object.position() - object.previous.translation).dot(pilot.up);
        let bob = ((self.stances[1].bob - rise) * (-dt / BOB.0).exp()).clamp(-BOB.1, BOB.1);
        let (frame, tilt) = (self.gimbal.frame(pilot.heading), pilot.pitch.to_degrees());
        let aim = object.position() + frame * Vec3::Y * (world.settings.camera.height + bob);
        self.vantage.step(
            world,
            self.player,
            Usual { aim, rotation: tilted(frame, (tilt - world.settings.camera.pitch).clamp(-STEEPEST, STEEPEST)) },
        );
        let stance = Stance { frame, tilt, bob, swing: self.vantage.swing };
        (self.stances, self.tick, self.position) = ([self.stances[1], stance], world.tick, object.position());
        true
    }

    /// Notes a look that has been on show already and now goes to the world, so that it is not played again.
    pub fn looked(&mut self, [right, up]: [f32; 2]) {
        if [right, up] != [0.0; 2] {
            self.vantage.looked();
        }
        for stance in &mut self.stances {
            stance.frame *= Quat::from_rotation_y(-right.to_radians());
            stance.tilt += up;
        }
    }

    /// `look` is what the hand has done since the last tick, in degrees, and `dt` the real time since the last frame.
    pub fn camera(&mut self, world: &World, walls: &mut Walls, alpha: f32, look: [f32; 2], dt: f32) -> Camera {
        let (settings, [before, after]) = (&world.settings.camera, self.stances);
        let mix = |from: f32, to: f32| from + (to - from) * alpha;
        let frame = before.frame.lerp(after.frame, alpha) * Quat::from_rotation_y(-look[0].to_radians());
        let pitch = (mix(before.tilt, after.tilt) + look[1] - settings.pitch).clamp(-STEEPEST, STEEPEST);
        let swing = before.swing.lerp(after.swing, alpha);
        let dodged = |by: Vec2| swing * tilted(frame * Quat::from_rotation_y(by.x.to_radians()), pitch + by.y);

        let centre = pose_at(&world.physics[self.player], alpha).translation;
        let bob = mix(before.bob, after.bob) * (settings.distance / 9.0).min(1.0);
        let lift = frame * Vec3::Y * (settings.height + bob);
        // The aim keeps farther from a ceiling than the camera does, which leaves the camera room to move off.
        let aim = centre + lift * walls.free_share(world, self.player, centre, lift, 0.32);
        let radius = world.physics[self.player].geometry.as_ref().map_or(0.0, |geometry| geometry.core);
        let nearest = (NEAREST * radius).min(settings.distance / 2.0);
        let has_room = self.dodge.step(dt, |by| {
            (pitch + by.y).abs() <= 90.0
                && walls.free_share(world, self.player, aim, dodged(by) * Vec3::Z * nearest, 0.25) >= 1.0
        });
        let rotation = dodged(self.dodge.0);
        let arm = rotation * Vec3::Z * settings.distance;
        // In a closet it looks in from outside, where the player shows as a silhouette.
        let least = nearest / settings.distance.max(1e-3);
        let free = if has_room { walls.free_share(world, self.player, aim, arm, 0.25).max(least) } else { least };
        self.reach = free.min(self.reach + (free - self.reach) * (1.0 - (-dt / DRAW_BACK).exp()));
        Camera { position: aim + arm * self.reach, rotation, fov: settings.fov }
    }
}
