//! From places in the running world to the keys that would put an entity there, rounded as a person would type them.
//!
//! All of it is about where the text starts an entity, never where the simulation has since taken it.

use super::preview::Preview;
use crate::geometry::{Build, Geometry, Pose, Quat, Vec3, frame};
use crate::gravity::Subject;
use crate::id::EntityId;
use crate::level::load::placement::owners;
use crate::level::names::{self, Names};
use crate::level::standing::{self, Footing, tilt};
use crate::level::write_back::{Edit, Place, free_name};
use crate::level::{Copies, EntityDef, Placement, Record, Text, Value};
use crate::runtime::Runtime;
use crate::world::World;
use std::cell::Ref;
use std::collections::BTreeSet;
use std::sync::Arc;

/// In degrees.
pub const ANGLE_STEP: f32 = 0.1;
/// No ray goes farther, in metres.
const FARTHEST: f32 = 1e5;

/// A point of one of the level's entities, in the world.
#[derive(Clone, Copy)]
pub struct Surface {
    pub ground: usize,
    pub point: Vec3,
    pub normal: Vec3,
}

/// An entity as it was when an edit began.
#[derive(Clone)]
pub struct Held {
    pub index: usize,
    pub def: Arc<EntityDef>,
    /// In the world.
    pub start: Pose,
    frame: Pose,
    /// What it stands on, and where.
    pub footing: Option<Surface>,
    /// Where it stands and its up there, in the ground's frame.
    local: Option<(Arc<Geometry>, Footing)>,
}

/// The nearest multiple of `step`, as the number that is typed for it.
pub fn rounded(number: f32, step: f32) -> f32 {
    let multiple = (f64::from(number) / f64::from(step)).round() * crate::level::value::as_typed(step);
    ((multiple * 1e4).round() / 1e4) as f32 + 0.0
}

/// Parts that do not move keep their digits.
pub fn shifted(triple: Vec3, by: Vec3, step: f32) -> Vec3 {
    let part = |axis: usize| if by[axis].abs() < 1e-4 { triple[axis] } else { rounded(triple[axis] + by[axis], step) };
    Vec3::new(part(0), part(1), part(2))
}

pub fn degrees(rotation: Quat) -> Value {
    Value::Triple(
        frame::to_degrees(rotation)
            .map(|angle| rounded(angle, ANGLE_STEP))
            .map(|it| if it == -180.0 { 180.0 } else { it }),
    )
}

/// A `position` that stands something at `footing`. Inside a shell it keeps well in, so that the shell can shrink.
fn position_for(ground: &Geometry, footing: Footing, step: f32) -> Option<Vec3> {
    let stands_there = |position: &Vec3| {
        let found = Footing::nearest(ground, *position);
        found.normal.dot(footing.normal) > 0.7 && found.point.distance(footing.point) <= 2.5 * step + 0.02
    };
    let gaps = match ground.build {
        Build::Hollow if ground.contains(footing.point + footing.normal * 0.05) => [ground.core / 4.0, 0.1 + step],
        Build::Hollow => [step, 0.1 + step],
        _ => [0.0, 0.05 + step],
    };
    gaps.map(|gap| (footing.point + footing.normal * gap).map(|part| rounded(part, step)))
        .into_iter()
        .find(stands_there)
}

/// The motion that takes a point with that `up` to a surface.
pub fn swing(point: Vec3, up: Vec3, to: Surface) -> Pose {
    let turn = frame::turn_toward(up, to.normal, std::f32::consts::PI, Vec3::X);
    Pose::from_parts(to.point - turn * point, turn)
}

impl Held {
    fn edit(&self, path: &str, value: Value) -> Edit {
        Edit::new(Place::Entity(self.index), path, value)
    }

    pub fn is_scatter(&self) -> bool {
        matches!(self.def.copies, Some(Copies::Scatter { .. }))
    }

    /// Whether its copies are laid out in the air, at more than one height.
    fn copies_rise(&self) -> bool {
        let up = frame::from_degrees(self.def.rotation) * Vec3::Y;
        let rises = |offset: Vec3| offset.dot(up).abs() > 0.01;
        match &self.def.copies {
            _ if self.def.on.is_some() => false,
            Some(Copies::Line { to, .. }) => rises(to - self.def.position),
            Some(Copies::Ring { axis, rise, .. }) => *rise != 0.0 || axis.normalize().cross(up).length() > 0.02,
            Some(Copies::Curve { points, .. }) => points.iter().any(|point| rises(point - points[0])),
            _ => false,
        }
    }

    /// By a motion of the world, in the frame that it has.
    pub fn carried(&self, shift: Pose) -> Vec<Edit> {
        let mut edits = self.moved(shift * self.start.translation - self.start.translation, 0.01);
        edits
            .push(self.edit("rotation", degrees(self.frame.rotation.inverse() * shift.rotation * self.start.rotation)));
        edits
    }

    /// By an offset in the world. What stands on something slides over it, and is lifted.
    pub fn moved(&self, by: Vec3, step: f32) -> Vec<Edit> {
        let by = self.frame.rotation.inverse() * by;
        let (mut edits, mut position) = (Vec::new(), shifted(self.def.position, by, step));
        if let Some((ground, Footing { point, normal })) = &self.local {
            let (rise, across) = (by.dot(*normal), frame::flatten(by, *normal));
            if rise.abs() > 1e-3 {
                edits.push(
                    self.edit(
                        "lift",
                        Value::Number(crate::level::value::as_typed(rounded(self.def.lift + rise, step))),
                    ),
                );
            }
            let slid = Footing::nearest(ground, *point + across + *normal * 0.01);
            let slid =
                (across.length() > 1e-3 && !self.is_scatter()).then(|| position_for(ground, slid, step)).flatten();
            position = slid.unwrap_or(self.def.position);
        }
        edits.push(self.edit("position", Value::Triple(position)));
        if let Some(Copies::Line { to, .. }) = self.def.copies {
            edits.push(self.edit("copies.to", Value::Triple(shifted(to, position - self.def.position, 0.001))));
        }
        edits
    }

    /// By a turn about a point of the world.
    pub fn turned(&self, turn: Quat, about: Vec3, step: f32) -> Vec<Edit> {
        let own = frame::from_degrees(self.def.rotation);
        let unturned = self.start.rotation * own.inverse();
        let offset = self.start.translation - about;
        let mut edits = self.moved(turn * offset - offset, step);
        edits.push(self.edit("rotation", degrees(unturned.inverse() * turn * self.start.rotation)));
        edits
    }
}

/// A look at the running level. Indices are into its entities.
pub struct Site<'a> {
    pub world: Ref<'a, World>,
    /// What the editor does not show, and rays pass through.
    pub hidden: &'a BTreeSet<EntityId>,
    pub preview: &'a Preview,
    runtime: &'a Runtime,
}

impl<'a> Site<'a> {
    pub fn new(runtime: &'a Runtime, hidden: &'a BTreeSet<EntityId>, preview: &'a Preview) -> Self {
        Self { world: preview.world().unwrap_or_else(|| runtime.world()), hidden, preview, runtime }
    }

    pub fn list(&self) -> &[Placement] {
        &self.world.level.entities
    }

    pub fn living(&self, index: usize) -> Option<EntityId> {
        self.world.placed().get(index).copied().filter(|id| self.world.get(*id).is_some())
    }

    /// Where it is now, or where it started if it has gone.
    pub fn pose(&self, index: usize) -> Pose {
        self.living(index).map_or_else(|| self.hold(index).start, |id| self.world.pose(id))
    }

    /// The frame in which its `position` is written.
    pub fn frame(&self, index: usize) -> Pose {
        self.list()[index].parent.map_or(Pose::IDENTITY, |parent| self.pose(parent))
    }

    /// Against the gravity at a point, if there is any.
    pub fn up_at(&self, point: Vec3, without: Option<usize>) -> Option<Vec3> {
        let id = without.and_then(|it| self.living(it));
        let (point, mut subject) =
            (id.map_or(point, |id| self.world.above_ground(id, point)), Subject { id, ..Default::default() });
        let pull =
            self.runtime.scripts.with_fields(|scripted| self.world.fields.sample(point, &mut subject, scripted, None));
        (-pull.gravity).try_normalize()
    }

    /// While a switch is being recorded, it is held as that sets it.
    pub fn hold(&self, index: usize) -> Held {
        let (entity, frame) = (&self.list()[index], self.frame(index));
        let mut def = entity.written().clone();
        for change in self.preview.recorded(self.world.placed()[index]) {
            Arc::make_mut(&mut def).put(&change.steps(), change.value.clone()).ok();
        }
        let mut start = def.pose();
        let ground = def.on.as_ref().and(entity.parent).and_then(|at| Some((at, self.list()[at].geometry.clone()?)));
        let (mut footing, mut local) = (None, None);
        if let Some((ground, geometry)) = ground {
            let Footing { point, normal } = Footing::nearest(&geometry, def.position);
            let against_gravity =
                def.upright.then(|| self.up_at(frame * (point + normal * 0.01), Some(index))).flatten();
            let up = against_gravity.map_or(normal, |up| frame.rotation.inverse() * up);
            start = standing::pose(&def, entity.geometry.as_deref(), point, up);
            footing = Some(Surface { ground, point: frame * point, normal: frame.rotation * normal });
            local = Some((geometry, Footing { point, normal }));
        }
        Held { index, def, start: frame * start, frame, footing, local }
    }

    /// Whether it is one of these, or goes where one of them goes.
    pub fn goes_with(&self, index: usize, chosen: &[usize]) -> bool {
        let mut above = std::iter::successors(Some(index), |at| self.list()[*at].parent);
        above.any(|at| owners(self.list(), at).any(|owner| chosen.contains(&owner)))
    }

    /// The first thing along a ray that something can be stood on, leaving out what is `carried`.
    pub fn surface(&self, mut from: Vec3, direction: Vec3, carried: &[usize]) -> Option<Surface> {
        let list = self.list();
        let is_scattered = |at: usize| matches!(list[at].def.copies, Some(Copies::Scatter { .. }));
        let is_ground = |index: usize| {
            let def = &list[index].def;
            def.body.is_none()
                && def.character.is_none()
                && !owners(list, index).any(is_scattered)
                && !self.goes_with(index, carried)
        };
        let accepts = |object: &crate::physics::Object| self.world.placed_index(object.id).is_some_and(is_ground);
        loop {
            let (contact, _) = self.world.physics.raycast(from, direction, FARTHEST, accepts)?;
            let object = &self.world.physics[contact.other];
            let holds = |point: Vec3| {
                let shell = object.geometry.as_ref().filter(|it| it.build == Build::Hollow);
                shell.is_some_and(|shell| shell.contains(object.pose.inverse_transform_point(point)))
            };
            // A shell that the player is in is drawn without its near wall.
            let has_player = self.world.player().is_some_and(|player| holds(self.world.pose(player).translation));
            from = contact.point + direction * 0.05;
            if !(has_player && holds(from)) && self.shown_at(contact.other, contact.point, contact.normal).is_some() {
                return Some(Surface {
                    ground: self.world.placed_index(contact.other)?,
                    point: contact.point,
                    normal: contact.normal,
                });
            }
        }
    }

    /// Whose face is seen at a point of an entity, from the side of `normal`: its own, or a cutter's. Of something that
    /// is hidden, only the walls of its cuts are seen, and only from inside those.
    pub fn shown_at(&self, id: EntityId, point: Vec3, normal: Vec3) -> Option<EntityId> {
        let object = &self.world.physics[id];
        let geometry = object.geometry.as_ref().filter(|it| it.cut.is_some());
        let Some(geometry) = geometry else { return Some(id).filter(|id| !self.hidden.contains(id)) };
        let [before, behind] = [0.02, -0.02].map(|side| object.pose.inverse_transform_point(point + normal * side));
        let holds = |cutter: &EntityId| {
            let cutter = &self.world.physics[*cutter];
            cutter
                .geometry
                .as_ref()
                .is_some_and(|it| it.contains(cutter.pose.inverse_transform_point(point + normal * 0.02)))
        };
        let is_wall = geometry.whole().contains(before) && geometry.contains(behind);
        let cutter = self.world.cutters_of(id).find(|cutter| is_wall && holds(cutter));
        cutter.into_iter().chain([id]).find(|id| !self.hidden.contains(id))
    }

    /// The nearest point of the same plane that is a whole number of steps from its ground's origin.
    pub fn snapped(&self, surface: Surface, step: f32) -> Surface {
        let pose = self.pose(surface.ground);
        let round = pose * pose.inverse_transform_point(surface.point).map(|part| rounded(part, step));
        Surface { point: surface.point + frame::flatten(round - surface.point, surface.normal), ..surface }
    }

    /// The point of a ground that is nearest to another.
    pub fn nearest(&self, ground: usize, point: Vec3) -> Option<Surface> {
        let pose = self.pose(ground);
        let found = Footing::nearest(self.list()[ground].geometry.as_ref()?, pose.inverse_transform_point(point));
        Some(Surface { ground, point: pose * found.point, normal: pose.rotation * found.normal })
    }

    /// A name that no entity has.
    pub fn new_name(&self, wanted: &str) -> Text {
        let known = Names::of(self.list());
        free_name(wanted, |name| known.find(name).is_some())
    }

    /// The name by which others can know an entity, which `edits` then give it if it has none.
    pub fn name(&self, index: usize, edits: &mut Vec<Edit>) -> Option<Text> {
        let entity = &self.list()[index];
        if entity.def.name.is_some() {
            return entity.def.name.clone();
        }
        let own = match (&entity.own_name, entity.owner) {
            (Some(own), _) => own.clone(),
            _ if entity.is_shared || owners(self.list(), index).any(|at| self.list()[at].is_copy()) => return None,
            (None, None) => {
                let known = Names::of(self.list());
                free_name(&entity.noun(), |name| {
                    known.find(name).is_some() || edits.iter().any(|it| it.change.value == Value::Text(name.into()))
                })
            }
            (None, owner) => free_name(&entity.noun(), |name| {
                self.list().iter().any(|it| it.owner == owner && it.own_name.as_deref() == Some(name))
            }),
        };
        let whole = match entity.owner {
            Some(owner) => format!("{}/{own}", self.name(owner, edits)?).into(),
            None => own.clone(),
        };
        edits.extend(entity.own_name.is_none().then(|| Edit::new(Place::Entity(index), "name", Value::Text(own))));
        Some(whole)
    }

    /// The same, as the entity at `from` would say it. A sibling's own name holds in each use of their prefab.
    pub fn name_for(&self, from: Option<usize>, index: usize, edits: &mut Vec<Edit>) -> Option<Text> {
        if let Some((from, own)) = from.zip(self.list()[index].own_name.as_ref())
            && Names::of(self.list()).nearby(from, own) == Some(index)
        {
            return Some(own.clone());
        }
        self.name(index, edits)
    }

    /// That entity or else the nearest of its owners that can be named, and its name.
    fn nameable(&self, index: usize, edits: &mut Vec<Edit>) -> Option<(usize, Value)> {
        owners(self.list(), index).find_map(|at| Some((at, Value::Entity(self.name(at, edits)?))))
    }

    /// The keys that stand something on a surface. Where `on` cannot say that, they attach it there in the same pose.
    pub fn standing_keys(
        &self,
        def: &EntityDef,
        surface: Surface,
        step: f32,
        naming: &mut Vec<Edit>,
    ) -> Option<Vec<(&'static str, Value)>> {
        let (ground, name) = self.nameable(surface.ground, naming)?;
        let to_ground = self.pose(ground).inverse();
        let footing = Footing { point: to_ground * surface.point, normal: to_ground.rotation * surface.normal };
        let geometry = if ground == surface.ground { self.list()[ground].geometry.as_ref() } else { None };
        if let Some(position) = geometry.and_then(|geometry| position_for(geometry, footing, step)) {
            return Some(vec![
                ("parent", Value::None),
                ("on", name),
                ("position", Value::Triple(position)),
                ("rotation", Value::Triple(def.rotation)),
            ]);
        }
        let shape = self.world.level.assets.geometry_of(def).ok().flatten();
        let pose = standing::pose(def, shape.as_deref(), footing.point, footing.normal);
        let position = Value::Triple(pose.translation.map(|part| rounded(part, 0.01)));
        Some(vec![("on", Value::None), ("parent", name), ("position", position), ("rotation", degrees(pose.rotation))])
    }

    /// Its keys before its own text has any say.
    pub fn inherited(&self, def: &EntityDef) -> Arc<EntityDef> {
        let prefab = def.prefab.as_ref().and_then(|name| self.world.level.prefabs.get(name));
        prefab.map_or_else(Arc::default, |members| members[0].written().clone())
    }

    pub fn stand(&self, held: &Held, surface: Surface, step: f32) -> Vec<Edit> {
        let (mut def, mut edits) = (EntityDef::clone(&held.def), Vec::new());
        // With `on`, each copy would stand on the ground.
        if held.copies_rise() {
            let (up, shape) = (held.start.rotation * Vec3::Y, self.world.level.assets.geometry_of(&def).ok().flatten());
            let foot = held.start.translation - up * standing::reach_below(shape.as_deref(), Quat::IDENTITY);
            let shift = swing(foot, up, self.snapped(surface, step));
            let carried = Held { start: shift * held.start, frame: shift * held.frame, ..held.clone() };
            let (naming, keys) = self.attach(&carried, Some(surface.ground), "parent");
            return [naming, keys].concat();
        }
        // A tilt that was typed to make it stand somewhere else has no use any more. A turn on the spot has.
        if def.on.is_none() && def.rotation.with_y(0.0) != Vec3::ZERO {
            def.rotation = self.inherited(&def).rotation;
        }
        let Some(keys) = self.standing_keys(&def, surface, step, &mut edits) else { return Vec::new() };
        let is_in_owner = names::written_under(self.list(), held.index) == Some(surface.ground);
        let stays = held.footing.is_some_and(|it| it.ground == surface.ground) && def.on.is_some();
        if stays && held.is_scatter() {
            return Vec::new();
        }
        for (key, value) in keys {
            let value = match (key, &value) {
                ("on", Value::Entity(_)) if stays => continue,
                ("on", Value::Entity(_)) if is_in_owner => Value::Entity(names::OWNER.into()),
                _ => value,
            };
            edits.push(held.edit(key, value));
        }
        let position = edits.iter().find(|it| it.change.path == ["position"]).and_then(|it| it.change.value.triple());
        let normal = self.pose(surface.ground).rotation.inverse() * surface.normal;
        let swing = tilt(normal) * tilt(held.local.as_ref().map_or(Vec3::Y, |(_, it)| it.normal)).inverse();
        match (&def.copies, position) {
            (Some(Copies::Ring { .. }), _) => {
                edits.push(held.edit("copies.axis", Value::Triple(normal.map(|it| rounded(it, 0.01)))))
            }
            (Some(Copies::Line { to, .. }), Some(position)) => {
                let to = (position + swing * (*to - def.position)).map(|it| rounded(it, step.min(0.1)));
                edits.push(held.edit("copies.to", Value::Triple(to)));
            }
            _ => {}
        }
        edits
    }

    /// The keys that keep it where it is, in a frame that is given in the world, and free of its old one.
    pub fn keys_in_frame(&self, held: &Held, frame: Pose) -> Vec<Edit> {
        let (local, inherited) = (frame.inv_mul(&held.start), self.inherited(&held.def));
        let mut edits = vec![
            held.edit("on", Value::None),
            held.edit("parent", Value::None),
            held.edit("position", Value::Triple(local.translation.map(|part| rounded(part, 0.01)))),
            held.edit("rotation", degrees(local.rotation)),
            held.edit("lift", Value::Number(crate::level::value::as_typed(inherited.lift))),
            held.edit("upright", Value::Bool(inherited.upright)),
        ];
        let tidy = |triple: Vec3| Value::Triple(triple.map(|part| rounded(part, 0.01)));
        let turned = |way: &Vec3| tidy(frame.rotation.inverse() * held.frame.rotation * *way);
        edits.extend(match &held.def.copies {
            Some(Copies::Line { to, .. }) => {
                Some(held.edit("copies.to", tidy(frame.inverse_transform_point(held.frame * *to))))
            }
            Some(Copies::Ring { axis, .. }) => Some(held.edit("copies.axis", turned(axis))),
            Some(Copies::Curve { points, .. }) => {
                Some(held.edit("copies.points", Value::List(points.iter().map(turned).collect())))
            }
            _ => None,
        });
        edits
    }

    /// Attaches it to another by `key`, or to nothing, without moving it. The first edits give that other a name.
    pub fn attach(&self, held: &Held, parent: Option<usize>, key: &str) -> (Vec<Edit>, Vec<Edit>) {
        let mut naming = Vec::new();
        let parent = parent.and_then(|parent| self.nameable(parent, &mut naming));
        let (frame, name) = parent.map_or((Pose::IDENTITY, Value::None), |(parent, name)| (self.pose(parent), name));
        let mut edits = self.keys_in_frame(held, frame);
        // A cut stays one, in whatever it is moved to.
        edits.push(held.edit(if held.def.cuts.is_some() { "cuts" } else { key }, name));
        (naming, edits)
    }
}
