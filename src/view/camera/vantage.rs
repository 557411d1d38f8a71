//! On a flight from one field to another, the camera swings round the player to where it can see the landing.

use super::landing::{self, Landing};
use super::walls::is_wall;
use crate::geometry::{Quat, Vec3, frame};
use crate::id::EntityId;
use crate::level::Mode;
use crate::world::World;
use std::f32::consts::TAU;

/// The landing is kept within this share of the way from the middle of the picture to its top.
const FRAMED: f32 = 0.6;
/// Ground seen more nearly edge on than this, as a sine, shows nothing of where one lands on it.
const GLANCING: f32 = 0.25;
/// Places are tried in this many rings round the usual one, this many degrees apart, with this many in each.
const RINGS: (u32, f32, u32) = (10, 12.0, 12);
/// A swing sideways turns the stick's meaning on the screen, so it counts this many times one up or down.
const SIDEWAYS: f32 = 2.0;
/// Each degree by which the landing is out of place is worth this many of swing.
const URGENCY: f32 = 12.0;

/// Where the camera would be with no landing to show.
#[derive(Clone, Copy)]
pub struct Usual {
    pub aim: Vec3,
    pub rotation: Quat,
}

#[derive(Clone, Default)]
pub struct Vantage {
    /// The field that ruled when the player last had a footing.
    left: Option<EntityId>,
    /// The way from the aim to a place that sees the landing.
    goal: Option<Vec3>,
    /// Takes the usual rotation to the one on show.
    pub swing: Quat,
    /// In radians a second, about world axes.
    spin: Vec3,
    /// The usual rotation, a tick ago.
    usual: Option<Quat>,
}

impl Vantage {
    pub fn new(world: &World, player: EntityId) -> Self {
        Self { left: landing::pull_at(world, player, world.physics[player].position()).1, ..Self::default() }
    }

    /// A look is the player's own doing, so the camera does not hold out against it.
    pub fn looked(&mut self) {
        (self.goal, self.usual) = (None, None);
    }

    pub fn step(&mut self, world: &World, player: EntityId, usual: Usual) {
        let landing = self.landing_elsewhere(world, player);
        let arm = usual.rotation * Vec3::Z;
        let before = self.usual.replace(usual.rotation);
        if let Some(before) = before
            && self.goal.is_some()
        {
            // While the usual camera rolls over to the new up, this one stays where it can see.
            self.swing = frame::turn_toward(arm, self.swing * before * Vec3::Z, f32::MAX, usual.rotation * Vec3::X);
        }
        self.goal = landing.and_then(|landing| self.choose(world, player, usual, &landing));
        let wanted =
            self.goal.map_or(Quat::IDENTITY, |goal| frame::turn_toward(arm, goal, f32::MAX, usual.rotation * Vec3::X));
        if wanted == Quat::IDENTITY && self.swing == Quat::IDENTITY {
            return;
        }
        // A critically damped spring, as the gimbal's.
        let (dt, stiffness) = (world.dt(), 2.5 / world.settings.camera.ease.max(1e-4));
        let pull = frame::scaled_axis(wanted * self.swing.inverse()) * (stiffness * stiffness);
        self.spin = (self.spin + pull * dt) / (1.0 + stiffness * dt).powi(2);
        self.swing = (Quat::from_scaled_axis(self.spin * dt) * self.swing).normalize();
    }

    fn landing_elsewhere(&mut self, world: &World, player: EntityId) -> Option<Landing> {
        let is_in_flight = matches!(world[player].mode, Mode::Falling | Mode::Rolling | Mode::Projectile)
            && world.base(player).is_none()
            && world.attached_to(player).is_none();
        if !is_in_flight {
            self.left = landing::pull_at(world, player, world.physics[player].position()).1;
            return None;
        }
        landing::forecast(world, player).filter(|landing| landing.field != self.left)
    }

    /// The way to the place that best sees the landing for the least swing.
    fn choose(&self, world: &World, player: EntityId, usual: Usual, landing: &Landing) -> Option<Vec3> {
        let settings = &world.settings.camera;
        let is_clear = |from: Vec3, to: Vec3| {
            let (direction, length) = (to - from).normalize_and_length();
            world.physics.raycast(from, direction, length, |other| is_wall(world, player, other)).is_none()
        };
        let eye = |arm: Vec3| usual.aim + arm * settings.distance;
        let shortfall = |arm: Vec3| {
            let to_eye = (eye(arm) - landing.point).normalize_or_zero();
            (frame::angle_between(to_eye, arm) - FRAMED * settings.fov.to_radians() / 2.0).max(0.0)
                + (GLANCING - to_eye.dot(landing.normal)).max(0.0)
        };
        let (rings, apart, in_ring) = RINGS;
        let shown = self.swing * usual.rotation * Vec3::Z;
        let in_rings = (1..=rings).flat_map(|ring| (0..in_ring).map(move |place| (ring, place)));
        let ringed = in_rings.map(|(ring, place)| {
            let (sin, cos) = (TAU * place as f32 / in_ring as f32).sin_cos();
            usual.rotation
                * Quat::from_axis_angle(Vec3::new(cos, sin, 0.0), (ring as f32 * apart).to_radians())
                * Vec3::Z
        });
        let cost = |arm: Vec3| {
            let swing = frame::angle_between(arm, usual.rotation * Vec3::Z);
            let aside = arm.dot(usual.rotation * Vec3::X).abs();
            swing + aside * (SIDEWAYS - 1.0) + frame::angle_between(arm, shown) * 1.5 + shortfall(arm) * URGENCY
        };
        let all = ringed.chain([usual.rotation * Vec3::Z]).chain(self.goal);
        let mut places: Vec<(f32, Vec3)> = all.map(|arm| (cost(arm), arm)).collect();
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut in_the_open =
            places.into_iter().map(|(_, arm)| arm).filter(|arm| is_clear(usual.aim, eye(*arm) + *arm));
        let best = in_the_open.next()?;
        let sees = |arm: &Vec3| is_clear(eye(*arm), landing.point + landing.normal * 0.1);
        Some([best].into_iter().chain(in_the_open).find(sees).unwrap_or(best))
    }
}
