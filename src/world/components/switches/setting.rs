//! A switch's `sets`, as overrides of the running world.

use crate::diagnostic::Problem;
use crate::geometry::{Vec3, frame};
use crate::id::EntityId;
use crate::level::names::Names;
use crate::level::sets::{self, ITSELF, LEVEL, Target};
use crate::level::{EntityDef, Placement, Record, Switch, Text, Value};
use crate::world::components::overrides::{self, Holder, Override};
use crate::world::components::placing;
use crate::world::{World, id_reference};

fn resolve(world: &World, switch: EntityId, name: &str) -> Option<EntityId> {
    let entity =
        || world.resolve(switch, name).or((name == ITSELF).then_some(switch)).filter(|id| world.get(*id).is_some());
    if name == LEVEL { Some(EntityId::LEVEL) } else { entity() }
}

/// Each entry of a switch's `sets` whose entity lives: that entity or the level, the property, and its value.
pub fn targets(world: &World, id: EntityId) -> impl Iterator<Item = (EntityId, Target<'_>, &Value)> {
    let entries = world.get(id).and_then(|it| it.def.switch.as_ref()).into_iter().flat_map(|switch| &switch.sets.0);
    entries.filter_map(move |(key, value)| {
        let target = Target::of(key).ok()?;
        Some((resolve(world, id, target.name)?, target, value))
    })
}

/// Lays all that a switch sets, or lifts it.
pub(super) fn show(world: &mut World, id: EntityId, is_on: bool) {
    let (holder, mut wanted) = (Holder::Switch(id), Vec::new());
    if let Some(&Switch { priority, seconds, ease, .. }) = super::keys_of(world, id)
        && is_on
    {
        for (owner, target, value) in targets(world, id) {
            let (path, value) = as_property(world, owner, &target, with_ids(world, id, sets::meant(value)));
            wanted.push((owner, Override { holder, path, value, priority, seconds, ease }));
        }
    }
    for problem in overrides::hold_only(world, holder, wanted) {
        world.switches.refusals.push((id, problem.about("switch.sets")));
    }
}

/// A name in a value means what it does to the switch, whichever entity is given it.
fn with_ids(world: &World, switch: EntityId, mut value: Value) -> Value {
    let mut names = Vec::new();
    value.visit_references(&mut Vec::new(), &mut |path, part| {
        if let Value::Entity(name) = part {
            names.extend(world.resolve(switch, name).and_then(|id| Some((path.to_vec(), world.get(id)?))));
        }
    });
    for (path, entity) in names {
        let name = entity.def.name.clone().unwrap_or_else(|| id_reference(entity.id));
        value.put(&path.iter().map(|step| &**step).collect::<Vec<_>>(), Value::Entity(name));
    }
    value
}

/// A level gives a pose in the parent's frame, and with `on`, as a hint of where to stand.
fn as_property(world: &World, id: EntityId, target: &Target, value: Value) -> (Text, Value) {
    let (steps, entity) = (target.steps(), world.get(id));
    let Some(entity) = entity.filter(|_| matches!(steps[0], "position" | "rotation")) else {
        return (target.path.into(), value);
    };
    let mut def = EntityDef::clone(&entity.def);
    if def.on.is_none() || def.copies.is_some() || def.put(&steps, value.clone()).is_err() {
        return (format!("local_{}", target.path).into(), value);
    }
    let shape = world.physics[id].geometry.as_deref();
    let pose = placing::pose_from_keys(world, EntityId::LEVEL, &def, shape, entity.parent, &|_, _| Vec3::ZERO);
    let triple = if steps[0] == "position" { pose.translation } else { frame::to_degrees(pose.rotation) };
    (format!("local_{}", steps[0]).into(), Value::Triple(triple))
}

/// Refuses the new keys of a living switch, if they name what is not there.
pub(super) fn check(world: &World, id: EntityId, switch: &Switch) -> Result<(), Problem> {
    for (key, _) in &switch.sets.0 {
        let target = Target::of(key)?;
        if resolve(world, id, target.name).or_else(|| world.placed_as(target.name)).is_none() {
            world.find_or_suggest(target.name)?;
        }
    }
    Ok(())
}

/// Refuses a spawn whose switches name what neither it nor the level has.
pub(super) fn check_names(world: &World, members: &[Placement]) -> Result<(), Problem> {
    let names = Names::of(members);
    for (index, switch) in members.iter().enumerate().filter_map(|(at, it)| Some((at, it.def.switch.as_ref()?))) {
        let set = switch.sets.0.iter().filter_map(|(key, _)| Some(Target::of(key).ok()?.name));
        for name in set.chain(switch.when.inputs().iter().map(|name| &*name.0)) {
            let is_known = [LEVEL, ITSELF].contains(&name) || names.resolve(index, name).is_some();
            if !is_known && world.resolve(EntityId::LEVEL, name).or_else(|| world.placed_as(name)).is_none() {
                world.find_or_suggest(name)?;
            }
        }
    }
    Ok(())
}
