//! The sign that the player's magnet could engage now: a ring of sparks, which go out as its window closes.

use super::{linear, pose_at};
use crate::geometry::{Pose, Quat, Vec3};
use crate::render::{Geometry, Instance, Scene};
use crate::world::World;
use std::f32::consts::TAU;

const SPARKS: u32 = 16;
const COLOR: Vec3 = Vec3::new(0.3, 0.95, 1.0);

pub fn add(world: &World, alpha: f32, scene: &mut Scene) {
    let Some(player) = world.player().filter(|id| world.attached_to(*id).is_none()) else { return };
    let Some((_, left)) = world.magnet_window(player) else { return };
    let whole = world[player].def.magnet.and_then(|magnet| magnet.window).filter(|whole| *whole > 0.0);
    let share = left.zip(whole).map_or(1.0, |(left, whole)| left / whole) as f32;
    let capsule = world.capsule(player);
    let (centre, radius) =
        (pose_at(&world.physics[player], alpha).translation, capsule.half.length() + capsule.radius * 1.4);
    for spark in 0..(share * SPARKS as f32).ceil() as u32 {
        let around = scene.camera.rotation * Quat::from_rotation_z(-TAU * spark as f32 / SPARKS as f32) * Vec3::Y;
        let pose = Pose::from_translation(centre + around * radius);
        let dot = Instance::new(Geometry::Sphere, pose, Vec3::splat(radius * 0.14), linear(COLOR));
        scene.instances.push(Instance { glow: 1.0, opacity: 0.9, takes_drop_shadows: false, ..dot });
    }
}
