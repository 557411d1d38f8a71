//! Notices that switches have flipped, and tells from the world what has met their conditions.

use super::cause::{By, Chain, Origin, Step};
use crate::id::EntityId;
use crate::level::{Condition, Text};
use crate::world::components::switches;
use crate::world::{Detail, World};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct SwitchNotes {
    /// What each switch was last seen to flip to.
    flips: FxHashMap<EntityId, bool>,
    /// Each tag that a switch waits to be gone, and whether it was.
    tags: Vec<(Text, bool)>,
}

impl SwitchNotes {
    /// Call whenever there may be new switches.
    pub fn read_tags(&mut self, world: &World) {
        self.flips = world.switches.all().map(|(id, is_on, _)| (id, is_on)).collect();
        self.tags.clear();
        for (id, ..) in world.switches.all() {
            if let Some(Condition::Gone { tag }) = world.get(id).and_then(|it| Some(&it.def.switch.as_ref()?.when)) {
                self.tags.push((tag.clone(), world.tagged(tag).is_empty()));
            }
        }
        self.tags.sort();
        self.tags.dedup();
    }

    pub fn next_changed_tag(&mut self, world: &World) -> Option<Text> {
        let (tag, is_gone) = self.tags.iter_mut().find(|(tag, is_gone)| world.tagged(tag).is_empty() != *is_gone)?;
        *is_gone ^= true;
        Some(tag.clone())
    }

    /// In the order in which they flipped, so that a switch comes after those that it depends on.
    pub fn next_flip(&mut self, world: &World) -> Option<(EntityId, bool)> {
        let flips = world.waiting_events().iter().filter(|event| matches!(event.detail, Detail::On(_)));
        let mut now = flips.map(|event| (event.target, world.switches.is_on(event.target)));
        now.find(|(id, is_on)| self.flips.insert(*id, *is_on).unwrap_or(false) != *is_on)
    }
}

/// Why a switch has flipped by itself in this frame. `origin` gives what is known of an earlier cause.
pub fn condition(world: &World, id: EntityId, frame: u64, origin: &dyn Fn(Origin) -> Chain) -> Chain {
    let Some(switch) = world.get(id).and_then(|entity| entity.def.switch.as_deref()) else { return Chain::default() };
    let has_begun = world.switches.is_on(id) || switch.toggle;
    let seconds = if has_begun { switch.delay } else { switch.hold.unwrap_or(0.0) };
    let tick = frame.saturating_sub((seconds / world.dt() - 1e-3).ceil() as u64);
    match &switch.when {
        Condition::Touched => {
            let distance = |other: &EntityId| world.pose(*other).translation.distance(world.pose(id).translation);
            let tagged = switch.by.iter().flat_map(|tag| world.tagged(tag)).copied();
            let is_on_it =
                |other: &EntityId| world.base(*other) == Some(id) || world.touching(id).any(|it| it == *other);
            let nearest = || tagged.clone().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let other =
                if switch.by.is_empty() { world.player() } else { tagged.clone().find(is_on_it).or_else(nearest) };
            let name = Some(if has_begun { "touch" } else { "untouch" }.into());
            Chain::of(Step { name, entity: Some(id), other, ..Step::new(tick, By::Event) })
        }
        Condition::Pressed { action } => {
            Chain::of(Step { name: Some(action.clone()), is_on: Some(has_begun), ..Step::new(tick, By::Input) })
        }
        Condition::Gone { tag } => origin(Origin::Tag(tag.clone())),
        Condition::All { .. } | Condition::Any { .. } | Condition::Not { .. } => {
            let inputs = switches::inputs(world, id).map(|input| origin(Origin::Switch(input)));
            inputs.max_by_key(|chain| chain.steps.first().map(|step| step.tick)).unwrap_or_default()
        }
        Condition::Manual => Chain::default(),
    }
}
