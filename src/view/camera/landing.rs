//! Where a player in the air will come down, if left alone.

use super::walls::is_wall;
use crate::geometry::Vec3;
use crate::gravity::Subject;
use crate::id::EntityId;
use crate::level::Mode;
use crate::world::World;

/// The flight is followed for this many steps of this many seconds.
const STEPS: (usize, f32) = (50, 0.06);

#[derive(Clone, Copy)]
pub struct Landing {
    pub point: Vec3,
    pub normal: Vec3,
    /// The field that rules there.
    pub field: Option<EntityId>,
}

/// The pull on `player` at a point, and the field that has most of it. Scripted fields have no say.
pub fn pull_at(world: &World, player: EntityId, point: Vec3) -> (Vec3, Option<EntityId>) {
    let def = &world[player].def;
    let mut subject = Subject { id: Some(player), tags: &def.tags, ..Subject::default() };
    let pull = world.fields.sample(point, &mut subject, &|_, _| Vec3::ZERO, None);
    (pull.total() * def.gravity_scale, pull.winner)
}

pub fn forecast(world: &World, player: EntityId) -> Option<Landing> {
    let (object, (steps, dt)) = (&world.physics[player], STEPS);
    let is_pulled = world[player].mode != Mode::Projectile;
    let (mut position, mut velocity) = (object.position(), object.velocity);
    for _ in 0..steps {
        let (pull, field) = pull_at(world, player, position);
        let gain = if is_pulled { pull * dt } else { Vec3::ZERO };
        let motion = (velocity + gain / 2.0) * dt;
        let hit = motion.try_normalize().and_then(|direction| {
            world.physics.raycast(position, direction, motion.length(), |other| is_wall(world, player, other))
        });
        if let Some((contact, _)) = hit {
            return Some(Landing { point: contact.point, normal: contact.normal, field });
        }
        (position, velocity) = (position + motion, velocity + gain);
    }
    None
}
