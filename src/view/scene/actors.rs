//! What moving things add to the picture: the default character's gait, drop shadows and the magnet's sign.

use super::pose_at;
use crate::geometry::{Pose, Vec3, frame};
use crate::id::EntityId;
use crate::level::Mode;
use crate::render::{Character, DropShadow, MagnetSign, Scene, srgb};
use crate::world::{Entity, World};
use std::collections::HashMap;
use std::f32::consts::TAU;

/// How far down a drop shadow looks for a floor, in metres.
const SHADOW_REACH: f32 = 60.0;
/// Characters farther than this from the camera have none, which spares a crowd its rays.
const SHADOW_DISTANCE: f32 = 40.0;
/// A landing at this speed squashes the figure fully, in metres a second.
const HARD_LANDING: f32 = 12.0;
/// A longer step in time, or one backwards, is a seek, and nothing eases across it.
const LONGEST_STEP: f64 = 0.5;

#[derive(Default)]
pub struct Gaits {
    gaits: HashMap<EntityId, Gait>,
    time: f64,
    /// The world's time since the last frame.
    dt: f32,
}

struct Gait {
    phase: f32,
    speed: f32,
    airborne: f32,
    crouch: f32,
    squash: f32,
    /// How fast it was last falling.
    fall: f32,
    is_seen: bool,
}

impl Gaits {
    pub fn begin_frame(&mut self, time: f64) {
        let step = time - std::mem::replace(&mut self.time, time);
        let is_continuous = (0.0..LONGEST_STEP).contains(&step);
        self.gaits.retain(|_, gait| std::mem::take(&mut gait.is_seen) && is_continuous);
        self.dt = if is_continuous { step as f32 } else { 0.0 };
    }

    pub fn add_figure(&mut self, world: &World, entity: &Entity, pose: Pose, color: Vec3, scene: &mut Scene) {
        let (Some(settings), Some(walker)) = (&entity.def.character, world.walker(entity.id)) else { return };
        let (object, up) = (&world.physics[entity.id], pose.rotation * Vec3::Y);
        let is_airborne = entity.is_striding() && object.base.is_none();
        let is_falling = is_airborne && entity.mode != Mode::Swimming && entity.mode != Mode::Flying;
        let speed = if is_airborne { frame::flatten(object.velocity, up).length() } else { walker.walk.length() };
        let vertical_speed = if is_airborne { object.velocity.dot(up) } else { 0.0 };
        // A swimmer or a flier paddles: half in its stride, half in the air.
        let airborne = if is_falling { 1.0 } else { 0.55 * f32::from(is_airborne) };
        let (crouch, cadence) = (f32::from(walker.is_crouching), 2.6 * speed / settings.height);

        let (dt, phase) = (self.dt, scene.time * cadence);
        let new = Gait { phase, speed, airborne, crouch, squash: 0.0, fall: 0.0, is_seen: true };
        let gait = self.gaits.entry(entity.id).or_insert(new);
        let ease = |value: &mut f32, goal: f32, seconds: f32| *value += (goal - *value) * (1.0 - (-dt / seconds).exp());
        ease(&mut gait.speed, speed, 0.06);
        ease(&mut gait.airborne, airborne, 0.05);
        ease(&mut gait.crouch, crouch, 0.05);
        ease(&mut gait.squash, 0.0, 0.11);
        if !is_airborne {
            gait.squash = gait.squash.max(gait.fall / HARD_LANDING).min(1.0);
        }
        (gait.phase, gait.fall, gait.is_seen) = ((gait.phase + cadence * dt) % TAU, -vertical_speed, true);

        // A full squash takes three tenths off the figure's height, and a crouch is that and whatever more it needs.
        let crouched = (settings.crouch_height / 0.7).min(settings.height);
        let height = settings.height + (crouched - settings.height) * gait.crouch;
        let centre = pose.translation + up * (height - walker.height(settings)) / 2.0;
        let first = scene.instances.len();
        Character {
            run_phase: gait.phase,
            speed: gait.speed,
            vertical_speed,
            airborne: gait.airborne,
            squash: gait.squash.max(gait.crouch),
            time: scene.time + entity.id.serial as f32 % 7.0,
            ..Character::new(Pose::from_parts(centre, pose.rotation), height, settings.radius, color)
        }
        .add_to(&mut scene.instances);
        for part in &mut scene.instances[first..] {
            (part.opacity, part.glow) = (entity.def.opacity, part.glow.max(entity.def.glow.min(0.5)));
            part.silhouette = entity.def.player;
        }
    }
}

/// From a character's centre down to its feet, as it stands now and as it stands upright. Zero for anything else.
pub fn half_heights(world: &World, entity: &Entity) -> [f32; 2] {
    let both = entity.def.character.as_ref().zip(world.walker(entity.id));
    both.map_or([0.0; 2], |(settings, walker)| [walker.height(settings) / 2.0, settings.height / 2.0])
}

fn radius(world: &World, entity: &Entity) -> f32 {
    world.physics[entity.id].geometry.as_ref().map_or(0.3, |geometry| geometry.core.max(0.1))
}

pub fn add_shadow(world: &World, entity: &Entity, pose: Pose, scene: &mut Scene) {
    let (def, position) = (&entity.def, pose.translation);
    let is_near = def.character.is_some() && position.distance(scene.camera.position) < SHADOW_DISTANCE;
    if !def.player && !is_near {
        return;
    }
    let Some(actor) = world.actor(entity.id) else { return };
    let walker = if entity.is_striding() { world.walker(entity.id) } else { None };
    let down = walker.map_or_else(|| actor.felt.normalize_or(-actor.pilot.up), |walker| -walker.vertical);
    let is_floor = |other: &crate::physics::Object| {
        other.id != entity.id && other.traits.carrier != Some(entity.id) && world[other.id].def.visible
    };
    if let Some((_, distance)) = world.physics.raycast(position, down, SHADOW_REACH, is_floor) {
        let radius = 1.4 * radius(world, entity);
        scene.drop_shadows.push(DropShadow { position, down, radius, reach: distance + 1.0 + radius });
    }
}

pub fn add_magnet_sign(world: &World, entity: &Entity, pose: Pose, alpha: f32, scene: &mut Scene) {
    let (Some(magnet), Some(source)) = (entity.def.magnet, world.attached_to(entity.id)) else { return };
    let Some((source, geometry)) = world.physics.get(source).and_then(|it| Some((it, it.geometry.as_ref()?))) else {
        return;
    };
    let (from, source_pose) = (pose.translation, pose_at(source, alpha));
    let mut hint = world.actor(entity.id).map_or(0, |actor| actor.hint);
    let to = geometry.nearest(source_pose.inverse_transform_point(from), &mut hint).placed(&source_pose).point;
    let strength = 1.0 - 0.7 * (from.distance(to) / magnet.range).min(1.0);
    MagnetSign { from, to, radius: radius(world, entity), color: srgb(0.3, 0.95, 1.0), strength, time: scene.time }
        .add_to(&mut scene.instances);
}
