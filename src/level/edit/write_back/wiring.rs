//! Edits of what a switch sets: recording a change as its doing, and taking an open door along with the closed one.

use super::brief;
use super::rewrite::{Edit, Place, Rewrite, by_place};
use crate::diagnostic::{Diagnostic, Problem};
use crate::geometry::{Pose, Vec3, frame};
use crate::level::diff::Change;
use crate::level::load::switches::target_of;
use crate::level::names::Names;
use crate::level::sets::{self, ITSELF, LEVEL, Target};
use crate::level::standing::{self, Footing};
use crate::level::value::{Key, as_typed};
use crate::level::{EntityDef, Kind, Level, Placement, Record, Value, spell};
use std::collections::BTreeMap;

const POSE_KEYS: [&str; 3] = ["position", "rotation", "lift"];

/// The entries of one switch's `sets` that are about one entity, or the level.
struct Wire<'a> {
    level: &'a Level,
    switch: &'a Placement,
    /// What the switch calls it.
    name: String,
    entries: Vec<(&'a Key, Target<'a>, &'a Value)>,
}

impl<'a> Wire<'a> {
    /// `None` for a `target` is the level. With no entry yet, the name is empty.
    fn new(level: &'a Level, list: &'a [Placement], names: &Names, switch: usize, target: Option<usize>) -> Self {
        let mut entries = Vec::new();
        for (key, value) in list[switch].written().switch.iter().flat_map(|it| &it.sets.0) {
            let Ok(own) = Target::of(key) else { continue };
            let found = if own.name == LEVEL { Some(None) } else { target_of(names, switch, &own).map(Some) };
            if found == Some(target) {
                entries.push((key, own, value));
            }
        }
        let name = entries.first().map(|(_, target, _)| target.name.into()).unwrap_or_default();
        Self { level, switch: &list[switch], name, entries }
    }

    /// The target's keys while the switch is on.
    fn applied<R: Record + Clone>(&self, off: &R) -> R {
        let mut on = off.clone();
        for (_, target, value) in &self.entries {
            on.put(&target.steps(), sets::meant(value)).ok();
        }
        on
    }

    /// An entry of a prefab's can be given another value, and cannot be taken away.
    fn is_inherited(&self, key: &str) -> bool {
        let prefab = self.switch.written().prefab.as_ref().and_then(|name| self.level.prefabs.get(name));
        prefab.is_some_and(|members| {
            members[0].written().at(&["switch", "sets", key]).is_some_and(|it| it != Value::None)
        })
    }

    /// The changes of `sets` that make a property go from its value in `off` to that in `on`, with the shortest entry.
    fn lead<R: Record>(&self, path: &[&str], off: &R, on: &R) -> Result<Vec<Change>, Problem> {
        let is_whole = |steps: &[&str]| {
            matches!(on.at(steps), Some(Value::Triple(_)))
                || self.entries.iter().any(|(_, target, _)| target.steps() == steps)
        };
        let path = (1..path.len()).map(|depth| &path[..depth]).find(|steps| is_whole(steps)).unwrap_or(path);
        let (kind, mut key) = (on.kind_at(path)?, format!("{}.{}", self.name, path.join(".")));
        Target::of(&key)?;
        let [old, mut new] = [off, on].map(|keys| keys.at(path).unwrap_or_default());
        let is_changed = old != new;
        if let (Kind::Triple(_), &Value::Triple(from), &Value::Triple(to)) = (kind.required(), &old, &new)
            && let [axis] = (0..3).filter(|axis| from[*axis] != to[*axis]).collect::<Vec<_>>()[..]
        {
            (key, new) = (format!("{key}.{}", ["x", "y", "z"][axis]), Value::Number(as_typed(to[axis])));
        }
        if matches!(new, Value::Record(_)) {
            new = brief::read(&spell::briefly(&new, kind, ""), kind, "").unwrap_or(new);
        }
        let mut wanted = BTreeMap::new();
        for (own, target, _) in self.entries.iter().filter(|(_, target, _)| target.steps().starts_with(path)) {
            let kept = self.is_inherited(own).then(|| sets::stored(on.at(&target.steps()).unwrap_or_default()));
            wanted.insert(own.to_string(), kept.unwrap_or_default());
        }
        if is_changed {
            wanted.insert(key, sets::stored(new));
        }
        let change =
            |(key, value): (String, Value)| Change { path: vec!["switch".into(), "sets".into(), key.into()], value };
        Ok(wanted.into_iter().map(change).collect())
    }

    fn record<R: Record + Clone>(&self, off: &R, changes: &[&Change]) -> Result<Vec<Change>, Problem> {
        let (mut on, mut found) = (self.applied(off), Vec::new());
        for change in changes {
            on.put(&change.steps(), change.value.clone())?;
        }
        for change in changes {
            found.extend(self.lead(&change.steps(), off, &on)?);
        }
        Ok(found)
    }
}

/// Where keys put an entity in its parent's frame, and the way up from its ground if it stands on one.
fn local_pose(list: &[Placement], names: &Names, index: usize, def: &EntityDef) -> (Pose, Option<Vec3>) {
    let ground = def.on.as_ref().and_then(|name| list[names.resolve(index, &name.0)?].geometry.as_ref());
    let Some(Footing { point, normal }) = ground.map(|ground| Footing::nearest(ground, def.position)) else {
        return (def.pose(), None);
    };
    (standing::pose(def, list[index].geometry.as_deref(), point, normal), Some(normal))
}

fn tidy(number: f32) -> f32 {
    ((f64::from(number) * 1e3).round() / 1e3) as f32 + 0.0
}

/// The keys that are to `moved` as `on` is to `off`: as far away along its own axes, and turned as much.
fn moved_alike(pose_of: impl Fn(&EntityDef) -> (Pose, Option<Vec3>), [off, on, moved]: [&EntityDef; 3]) -> EntityDef {
    let turned = EntityDef { rotation: on.rotation, ..off.clone() };
    let (start, mut new) = (pose_of(off).0, moved.clone());
    let own = start.rotation.inverse() * (pose_of(on).0.translation - pose_of(&turned).0.translation);
    let (start, up) = pose_of(moved);
    let mut by = start.rotation * own;
    if let Some(up) = up {
        new.lift = tidy(moved.lift + by.dot(up));
        by = frame::flatten(by, up);
    }
    for axis in (0..3).filter(|axis| by[*axis].abs() > 1e-3) {
        new.position[axis] = tidy(moved.position[axis] + by[axis]);
    }
    if moved.rotation == off.rotation {
        new.rotation = on.rotation;
    } else if on.rotation != off.rotation {
        let [off, on, moved] = [off, on, moved].map(|def| frame::from_degrees(def.rotation));
        new.rotation = frame::to_degrees(moved * off.inverse() * on).map(|angle| tidy((angle * 10.0).round() / 10.0));
    }
    new
}

impl Rewrite {
    /// Makes edits hold only while a switch is on, by writing them into its `sets`. Those of its own `switch`, of a
    /// name and of a prefab are made as they are.
    pub fn record(&mut self, switch: usize, edits: &[Edit]) -> Result<(), Diagnostic> {
        let level = self.level.clone();
        let is_plain = |Edit { place, change }: &Edit| {
            matches!(place, Place::Prefab(..)) || ["switch", "name"].contains(&&*change.path[0])
        };
        let (mut made, recorded): (Vec<Edit>, Vec<Edit>) = edits.iter().cloned().partition(is_plain);
        let (list, names) = (&level.entities, Names::of(&level.entities));
        for (place, changes) in by_place(&recorded) {
            let target = if let Place::Entity(index) = place { Some(*index) } else { None };
            let mut wire = Wire::new(&level, list, &names, switch, target);
            if wire.name.is_empty() {
                wire.name = name_for(list, &names, switch, target)?;
            }
            let changes = match target {
                Some(index) => wire.record(&**list[index].written(), &changes)?,
                None => wire.record(&*level.settings, &changes)?,
            };
            made.extend(changes.into_iter().map(|change| Edit { place: Place::Entity(switch), change }));
        }
        self.set(&made)
    }

    /// As `set`. Where a switch moves an entity that these edits move, it goes on moving it by as much.
    pub fn arrange(&mut self, edits: &[Edit]) -> Result<(), Diagnostic> {
        self.set(&[self.wires_after(edits)?, edits.to_vec()].concat())
    }

    /// The edits of switches that `arrange` adds.
    pub(super) fn wires_after(&self, edits: &[Edit]) -> Result<Vec<Edit>, Problem> {
        let (level, mut found) = (&*self.level, Vec::new());
        let moves = |change: &&Change| POSE_KEYS.contains(&&*change.path[0]) || change.path[0] == "on";
        for (place, changes) in by_place(edits).into_iter().filter(|(_, changes)| changes.iter().any(moves)) {
            let (list, index) = match place {
                Place::Entity(index) => (&level.entities, *index),
                Place::Prefab(name, member) if level.prefabs.contains_key(name) => (&level.prefabs[name], *member),
                _ => continue,
            };
            let names = std::cell::LazyCell::new(|| Names::of(list));
            let (off, mut moved) = (&**list[index].written(), EntityDef::clone(list[index].written()));
            for change in changes {
                moved.put(&change.steps(), change.value.clone())?;
            }
            for (switch, holder) in list.iter().enumerate().filter(|(_, it)| sets_a_pose(it)) {
                let wire = Wire::new(level, list, &names, switch, Some(index));
                let has_own_text = !holder.is_shared || matches!(place, Place::Prefab(..));
                if !has_own_text || !wire.entries.iter().any(|(_, target, _)| POSE_KEYS.contains(&target.steps()[0])) {
                    continue;
                }
                let on = moved_alike(|def| local_pose(list, &names, index, def), [off, &wire.applied(off), &moved]);
                let place = match place {
                    Place::Prefab(name, _) => Place::Prefab(name.clone(), switch),
                    _ => Place::Entity(switch),
                };
                for key in POSE_KEYS {
                    let changes = wire.lead(&[key], &moved, &on)?;
                    found.extend(changes.into_iter().map(|change| Edit { place: place.clone(), change }));
                }
            }
        }
        Ok(found)
    }
}

/// A quick look, which spares resolving the names of most switches.
fn sets_a_pose(entity: &Placement) -> bool {
    let mut entries = entity.written().switch.iter().flat_map(|switch| &switch.sets.0);
    !entity.is_copy() && entries.any(|(key, _)| POSE_KEYS.iter().any(|pose| key.contains(pose)))
}

/// The name that holds in the most places: in a prefab made of the switch, or of both.
fn name_for(list: &[Placement], names: &Names, switch: usize, target: Option<usize>) -> Result<String, Problem> {
    let Some(index) = target else { return Ok(LEVEL.into()) };
    if index == switch && names.resolve(switch, ITSELF).is_none() {
        return Ok(ITSELF.into());
    }
    let near = list[index].own_name.as_ref().filter(|own| names.nearby(switch, own) == Some(index));
    let name = near.or(list[index].def.name.as_ref()).filter(|name| &***name != LEVEL);
    let hint = "rename it first";
    name.map(|name| name.to_string())
        .ok_or_else(|| Problem::new(format!("a switch has no name for this {}", list[index].noun()), hint))
}
