//! How far a camera can go before it meets something that would fill the picture.

use crate::geometry::Vec3;
use crate::id::EntityId;
use crate::physics::{Capsule, Object, Role, Vicinity};
use crate::world::World;

/// The way is swept in pieces of about this many metres. One box round all of it would gather half of a large mesh.
const STRIDE: f32 = 1.5;
/// A loose body stops the camera only if it is at least this thick, in metres from its centre.
const LARGE_BODY: f32 = 1.5;

/// What is invisible, see-through or carried by `player` is no wall.
pub fn is_wall(world: &World, player: EntityId, other: &Object) -> bool {
    let is_firm = match other.traits.role {
        Role::Scenery | Role::Mover => true,
        Role::Body => other.geometry.as_ref().is_some_and(|geometry| geometry.core >= LARGE_BODY),
        Role::Swept => false,
    };
    let (def, is_own) = (&world[other.id].def, other.id == player || other.traits.carrier == Some(player));
    is_firm && !is_own && other.traits.is_solid && def.visible && def.opacity > 0.7
}

#[derive(Default)]
pub struct Walls(Vicinity);

impl Walls {
    /// The share of `motion` that a ball can make.
    pub fn free_share(&mut self, world: &World, player: EntityId, from: Vec3, motion: Vec3, radius: f32) -> f32 {
        let strides = (motion.length() / STRIDE).ceil().clamp(1.0, 32.0);
        let stride = motion / strides;
        for done in 0..strides as u32 {
            let ball = Capsule { centre: from + stride * done as f32, half: Vec3::ZERO, radius };
            let region = ball.swept_bounds(stride);
            self.0.clear();
            world.physics.obstacles_within(&region, |other| {
                if is_wall(world, player, other) {
                    self.0.add(other, &region);
                }
            });
            if let Some(hit) = self.0.sweep(&ball, stride) {
                return (done as f32 + hit.share.clamp(0.0, 1.0)) / strides;
            }
        }
        1.0
    }
}
