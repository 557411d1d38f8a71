//! What a search reads from a level's switches: which are progress, how each is worked, and what it moves.

use crate::geometry::{Aabb, BoundingVolume, Vec3};
use crate::id::EntityId;
use crate::level::{Condition, Switch};
use crate::world::World;
use crate::world::components::switches::{inputs, preview, targets};
use std::collections::BTreeSet;

/// The longest `delay`, `hold` or easing that is waited out, in seconds.
pub const LONGEST_TIME: f32 = 120.0;

/// A switch that can make a difference to where the player gets, unlike one for a camera or a sky.
pub struct Wired {
    pub id: EntityId,
    /// Whether it sets anything that matters. If not, it is read by other switches or by scripts.
    pub opens_ways: bool,
    /// The solids that it changes, each target's together.
    pub doors: Vec<Vec<EntityId>>,
}

/// Whether a key of an entity, or of the level, changes only what is seen or heard.
pub fn is_for_show(id: EntityId, key: &str) -> bool {
    match id {
        EntityId::LEVEL => ["name", "camera", "sky", "music", "font"].contains(&key),
        _ => World::is_only_drawn(key) || ["model", "texture", "emitter", "sound"].contains(&key),
    }
}

pub fn keys(world: &World, id: EntityId) -> Option<&Switch> {
    world.get(id)?.def.switch.as_deref()
}

/// The keys of a switch that the player works, by touching it or by pressing something there.
pub fn for_the_player(world: &World, id: EntityId) -> Option<&Switch> {
    let (switch, player) = (keys(world, id)?, &world[world.player()?].def);
    let accepts = switch.by.is_empty() || switch.by.iter().any(|tag| player.has_tag(tag));
    (switch.when.needs_a_touch() && accepts).then_some(switch)
}

/// Those of `bodies` that work a switch by being put on it.
pub fn weights(world: &World, id: EntityId, bodies: &[EntityId]) -> Vec<EntityId> {
    let tags = keys(world, id).filter(|it| it.when == Condition::Touched).map_or(&[][..], |it| &it.by);
    bodies.iter().copied().filter(|body| tags.iter().any(|tag| world[*body].def.has_tag(tag))).collect()
}

fn solids_of(world: &World, id: EntityId) -> Vec<EntityId> {
    let (mut solids, mut waiting) = (Vec::new(), vec![id]);
    while let Some(entity) = waiting.pop().and_then(|id| world.get(id)) {
        waiting.extend(entity.attached());
        if entity.def.is_solid() && world.physics[entity.id].geometry.is_some() && !entity.def.player {
            solids.push(entity.id);
        }
    }
    solids
}

pub fn wired(world: &World) -> Vec<Wired> {
    let read: BTreeSet<EntityId> = world.switches.all().flat_map(|(id, ..)| inputs(world, id)).collect();
    let mut all = Vec::new();
    for (id, switch) in world.switches.all().filter_map(|(id, ..)| Some((id, keys(world, id)?))) {
        let changed = targets(world, id).filter(|(owner, target, _)| !is_for_show(*owner, target.steps()[0]));
        let changed: BTreeSet<EntityId> = changed.map(|(owner, ..)| owner).collect();
        let lasts = switch.toggle || switch.hold != Some(0.0) || !switch.when.needs_a_touch();
        if !changed.is_empty() || read.contains(&id) || lasts || switch.sets.0.is_empty() {
            let doors = changed.iter().map(|id| solids_of(world, *id)).filter(|it| !it.is_empty()).collect();
            all.push(Wired { id, opens_ways: !changed.is_empty(), doors });
        }
    }
    all
}

impl Wired {
    /// Of each door as it is, and then of those that are elsewhere once the switch has flipped.
    pub fn door_bounds(&self, world: &World) -> Vec<Aabb> {
        let (mut flipped, mut all) = (world.clone(), Vec::new());
        preview(&mut flipped, self.id, !world.switches.is_on(self.id));
        for world in [world, &flipped] {
            for door in &self.doors {
                let parts = door.iter().filter_map(|id| Some(world.physics.get(*id)?.bounds()));
                if let Some(bounds) = parts.reduce(|all, one| all.merged(&one)).filter(|it| !all.contains(it)) {
                    all.push(bounds);
                }
            }
        }
        all
    }

    /// Where a door of its own is, while that is on its way.
    pub fn moving_door(&self, world: &World) -> Option<Vec3> {
        let goes_anyway =
            |id| world.ancestors(id).any(|it| world[it].def.path.is_some() || world[it].def.spin.is_some());
        let doors = self.doors.iter().filter_map(|door| world.physics.get(door[0]));
        let mut moving = doors.filter(|it| it.velocity != Vec3::ZERO || it.angular != Vec3::ZERO);
        moving.find(|it| !goes_anyway(it.id) && !world[it.id].is_simulated()).map(|it| it.position())
    }

    /// The most seconds until it has done what it has begun to do.
    pub fn seconds_to_act(&self, world: &World) -> f32 {
        let (Some(switch), state) = (keys(world, self.id), world.switches.state(self.id)) else { return 0.0 };
        let seconds = match state.since {
            Some(since) if !state.is_met => switch.delay - (world.time() - since) as f32 + switch.seconds,
            _ if self.moving_door(world).is_some() => switch.seconds,
            _ => 0.0,
        };
        seconds.min(LONGEST_TIME)
    }

    /// The most seconds until all is still, for a player who waits. By then any `hold` has run out.
    pub fn seconds_to_settle(&self, world: &World, at_start: &World) -> f32 {
        let (Some(switch), state) = (keys(world, self.id), world.switches.state(self.id)) else { return 0.0 };
        let has_flipped = state.is_on != at_start.switches.is_on(self.id);
        let held = state.until.map_or(0.0, |until| (until - world.time()) as f32);
        (self.seconds_to_act(world) + if has_flipped { held + switch.seconds } else { 0.0 }).min(LONGEST_TIME)
    }
}
