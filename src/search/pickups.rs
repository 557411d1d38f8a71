//! Finds out what is a pickup by trying it: the player is put there, and it goes away.

use crate::id::EntityId;
use crate::level::Value;
use crate::runtime::{Runtime, Snapshot};
use crate::world::{Entity, World};
use std::collections::BTreeMap;

/// How long what has a script or a switch may take to go, in seconds. Anything else must go at the touch.
const PATIENCE: f32 = 2.0;
const TICKS_FOR_A_TOUCH: u64 = 3;

fn is_shown(world: &World, entity: &Entity) -> bool {
    entity.def.visible || entity.attached().iter().any(|child| world.get(*child).is_some_and(|it| is_shown(world, it)))
}

fn is_gone(world: &World, id: EntityId) -> bool {
    world.get(id).is_none_or(|entity| !entity.is_enabled || !is_shown(world, entity))
}

/// Whether it goes within so many ticks. `visitor` is put where it is, in each of them.
fn goes(runtime: &mut Runtime, start: &Snapshot, id: EntityId, visitor: Option<EntityId>, ticks: u64) -> bool {
    runtime.branch_from(start);
    for disabled in start.world().ancestors(id).filter(|it| !start.world()[*it].def.enabled) {
        runtime.suppose(disabled, &["enabled"], &Value::Bool(true));
    }
    for _ in 0..ticks {
        if is_gone(&runtime.world(), id) {
            return runtime.frame() > start.frame;
        }
        if let Some(visitor) = visitor.filter(|it| runtime.world().get(*it).is_some()) {
            let place = runtime.world().physics[id].bounds().center();
            runtime.suppose(visitor, &["position"], &Value::Triple(place));
        }
        runtime.tick();
        runtime.take_output();
        if runtime.world().tick == 0 {
            return false;
        }
    }
    is_gone(&runtime.world(), id)
}

/// What can be seen and walked into, and is then despawned, disabled or hidden. One of each kind is tried.
pub fn pickups(start: &Snapshot) -> Vec<EntityId> {
    let (world, mut kinds) = (start.world(), BTreeMap::<_, Vec<EntityId>>::new());
    for entity in world.entities().filter(|it| world.physics[it.id].geometry.is_some() && is_shown(world, it)) {
        let def = &entity.def;
        if !def.is_solid() && def.collide.actors && def.water.is_none() && !def.player {
            let is_active = !def.script.is_empty() || def.switch.is_some();
            kinds.entry((is_active, &def.name, &def.prefab, &def.script[..], &def.tags)).or_default().push(entity.id);
        }
    }
    let (mut runtime, mut found) = (Runtime::empty(), Vec::new());
    for ((is_active, ..), ids) in kinds {
        let ticks = if is_active { (PATIENCE / world.dt()) as u64 } else { TICKS_FOR_A_TOUCH };
        let away = |id: &EntityId| {
            world.player().map_or(0.0, |it| world.pose(it).translation.distance(world.pose(*id).translation))
        };
        let furthest = ids.iter().copied().max_by(|a, b| away(a).total_cmp(&away(b))).expect("a kind has a member");
        // A puff of smoke goes without a touch.
        if goes(&mut runtime, start, furthest, world.player(), ticks)
            && !goes(&mut runtime, start, furthest, None, ticks)
        {
            found.extend(ids);
        }
    }
    found.sort_unstable();
    found
}
