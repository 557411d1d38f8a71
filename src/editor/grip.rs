//! A drag in progress. Every frame it makes its whole edit afresh, from how things were when it began.

use super::context::EditContext;
use super::faces::Attached;
use super::handles::{Point, Size};
use super::lens::Lens;
use super::picking::is_part;
use crate::geometry::{Geometry, Pose, Quat, Shape, Vec3, frame};
use crate::level::value::as_typed;
use crate::level::write_back::{Edit, Place};
use crate::level::{Level, Value};
use crate::project::arrange::{Held, Site, Surface, rounded, shifted, swing};
use egui::{Pos2, Vec2};
use parry3d::query::Ray;
use std::sync::{Arc, Weak};

/// While the pointer is within this many points of a planet's edge, and beyond it, the view goes round the planet.
const BEYOND_THE_EDGE: f32 = 80.0;
/// What a typed amount is rounded to.
const TYPED_STEP: f32 = 0.001;

/// A cut that is dragged over a wall keeps its height until it is pulled this many metres up or down.
const STICKY_HEIGHT: f32 = 0.5;

pub enum Motion {
    /// Over whatever is under the pointer. It has the way from the pointer to the foot, and where the foot last was.
    Carry(Vec2, Option<Surface>),
    /// A cut, over what the other cuts leave of its ground, from the point where it was taken hold of.
    Dig(Arc<Geometry>, Surface),
    Along(Vec3),
    /// Along whichever of its own axes the pointer goes, as a door slides.
    Slide,
    /// In a plane with this normal.
    Across(Vec3),
    /// About this axis, and the degrees so far.
    Turn(Vec3, f32),
    Size(Size),
}

#[derive(Clone, Copy)]
pub struct Snap {
    pub is_on: bool,
    pub metres: f32,
    pub degrees: f32,
}

impl Default for Snap {
    fn default() -> Self {
        Self { is_on: false, metres: 0.5, degrees: 15.0 }
    }
}

pub struct Grip {
    pub motion: Motion,
    /// The last is the one under the pointer.
    held: Vec<Held>,
    /// What moves in place of the entities.
    point: Option<Point>,
    /// To the entity whose face is pulled.
    attached: Option<Attached>,
    origin: Vec3,
    from: Pos2,
    last: Pos2,
    level: Weak<Level>,
    /// The names that it has given to grounds. The level that shows has them, and the one that it edits has not.
    namings: Vec<Edit>,
    /// The amount so far, to show beside the pointer.
    pub reading: String,
    /// The middle of a planet and a point on its edge, when the view should go round it.
    pub horizon: Option<(Vec3, Vec3)>,
}

/// Planets, zones, cuts and the parts of things are not stood on what happens to be behind them.
pub fn can_stand(def: &crate::level::EntityDef) -> bool {
    def.on.is_some() || (def.field.is_none() && def.water.is_none() && def.cuts.is_none())
}

impl Grip {
    pub fn new(site: &Site, motion: Motion, held: Vec<Held>, point: Option<Point>, origin: Vec3, from: Pos2) -> Self {
        let level = Arc::downgrade(&site.world.level);
        let pulled = if matches!(&motion, Motion::Size(size) if size.is_face) { held.last() } else { None };
        Self {
            attached: pulled.map(|owner| Attached::to(site, owner.index)),
            motion,
            held,
            point,
            origin,
            from,
            last: from,
            level,
            namings: Vec::new(),
            reading: String::new(),
            horizon: None,
        }
    }

    /// Whether the level is still as it left it.
    pub fn is_of(&self, context: &EditContext) -> bool {
        self.level.as_ptr() == Arc::as_ptr(&context.site().world.level)
    }

    /// For a drag of the thing itself. `is_free` keeps it off the ground.
    pub fn carrying(site: &Site, lens: &Lens, held: Vec<Held>, from: Pos2, is_free: bool) -> Option<Self> {
        let lead = held.last()?;
        let (origin, foot) = (lead.start.translation, lead.footing.and_then(|it| lens.project(it.point)));
        // A mover is taken hold of where it is, which may be far from where it starts.
        let offset = foot.map(|foot| foot - from).filter(|offset| offset.length() < 150.0).unwrap_or_default();
        if !is_free && site.preview.recording().is_some() {
            return Some(Self::new(site, Motion::Slide, held, None, origin, from));
        }
        if !is_free && let Some(motion) = dig(site, lens, lead, from) {
            return Some(Self::new(site, motion, held, None, origin, from));
        }
        let motion = match is_free || !can_stand(&lead.def) || is_part(site.list(), lead.index) {
            true => Motion::Across(lens.forward()),
            false => Motion::Carry(offset, lead.footing),
        };
        Some(Self::new(site, motion, held, None, origin, from))
    }

    pub fn follow(&mut self, context: &mut EditContext, lens: &Lens, pointer: Pos2, snap: Snap, keeps_middle: bool) {
        let step = if snap.is_on { snap.metres } else { lens.fine_step(self.origin) };
        let (origin, from) = (self.origin, self.from);
        let along =
            |point: Vec3, axis: Vec3| Some(lens.on_line(pointer, point, axis)? - lens.on_line(from, point, axis)?);
        let across =
            |normal: Vec3| Some(lens.on_plane(pointer, origin, normal)? - lens.on_plane(from, origin, normal)?);
        let edits = match &mut self.motion {
            Motion::Carry(offset, last) => {
                let (site, aim) = (context.site(), pointer + *offset);
                let carried: Vec<usize> = self.held.iter().map(|it| it.index).collect();
                let under = site.surface(lens.eye(), lens.direction(aim), &carried);
                *last = under.or_else(|| edge_of(&site, (*last)?, lens, aim));
                let is_near =
                    |it: &Surface| lens.project(it.point).is_some_and(|edge| edge.distance(aim) < BEYOND_THE_EDGE);
                let edge =
                    last.filter(|it| under.is_none() && site.list()[it.ground].def.field.is_some() && is_near(it));
                self.horizon = edge.map(|it| (site.pose(it.ground).translation, it.point));
                match *last {
                    Some(surface) => {
                        self.reading = match self.held.last().is_some_and(Held::is_scatter) {
                            true => "a scatter covers all of its ground: change its seed".into(),
                            false => format!("on {}", site.list()[surface.ground].label()),
                        };
                        let step = if snap.is_on { step } else { lens.fine_step(surface.point) };
                        Some(("moved", carry(&site, &self.held, surface, step)))
                    }
                    None => across(lens.forward()).map(|by| self.moved(by, step)),
                }
            }
            Motion::Dig(ground, start) if ground.whole().is_curved() => {
                let site = context.site();
                surface_of(&site, start.ground, ground, lens, pointer).map(|surface| {
                    let shift = swing(start.point, start.normal, surface);
                    ("moved", self.held.iter().flat_map(|held| held.carried(shift)).collect())
                })
            }
            &mut Motion::Dig(_, Surface { point, normal, .. }) => lens.on_plane(pointer, point, normal).map(|to| {
                let up = self.held[self.held.len() - 1].start.rotation * Vec3::Y;
                let is_level = (to - point).dot(up).abs() < STICKY_HEIGHT;
                self.moved(if is_level { frame::flatten(to - point, up) } else { to - point }, step)
            }),
            &mut Motion::Along(axis) => {
                along(origin, axis).map(|by| self.moved(axis * rounded(by, step), step.min(0.01)))
            }
            Motion::Slide => {
                let axis = likeliest_axis(lens, self.held[self.held.len() - 1].start, pointer - from);
                along(origin, axis).map(|by| self.moved(axis * rounded(by, step), step.min(0.01)))
            }
            &mut Motion::Across(normal) => across(normal).map(|by| self.moved(by, step)),
            Motion::Turn(axis, so_far) => {
                let (axis, middle) = (*axis, lens.project(origin).unwrap_or(from));
                let (before, now) = (self.last - middle, pointer - middle);
                let clockwise = (before.x * now.y - before.y * now.x).atan2(before.dot(now)).to_degrees();
                *so_far += clockwise * axis.dot(origin - lens.eye()).signum();
                let degrees = rounded(*so_far, if snap.is_on { snap.degrees } else { 1.0 });
                Some(self.turned(axis, degrees))
            }
            Motion::Size(size) => {
                let size = size.clone();
                let is_one_sided = size.is_face && !keeps_middle && !context.selection.edits_prefab;
                let factor = if is_one_sided { 1.0 } else { size.factor };
                let value = along(size.at, size.direction)
                    .map(|by| rounded(size.value + by * factor, step).max(step.min(0.05)));
                value.map(|value| self.sized(&size, value, is_one_sided))
            }
        };
        self.last = pointer;
        if let Some((verb, edits)) = edits {
            self.make(context, verb, edits);
        }
    }

    /// What to ask for, and the number to offer, if an amount can be typed for it.
    pub fn question(&self) -> Option<(String, String)> {
        match &self.motion {
            Motion::Along(_) => Some(("Move by, in metres".into(), String::new())),
            Motion::Turn(..) => Some(("Turn by, in degrees".into(), String::new())),
            Motion::Size(size) => Some((format!("{}, in metres", size.path), size.value.to_string())),
            Motion::Carry(..) | Motion::Dig(..) | Motion::Slide | Motion::Across(_) => None,
        }
    }

    pub fn enter(&mut self, context: &mut EditContext, amount: f32) {
        let (verb, edits) = match &self.motion {
            &Motion::Along(axis) => self.moved(axis * amount, TYPED_STEP),
            &Motion::Turn(axis, _) => self.turned(axis, amount),
            Motion::Size(size) => self.sized(&size.clone(), amount, false),
            Motion::Carry(..) | Motion::Dig(..) | Motion::Slide | Motion::Across(_) => return,
        };
        self.make(context, verb, edits);
    }

    fn make(&mut self, context: &mut EditContext, verb: &str, edits: Vec<Edit>) {
        let mut edits = context.in_scope(edits);
        let is_used = |naming: &Edit| {
            edits.iter().any(|it| match (&naming.change.value, &it.change.value) {
                (Value::Text(own), Value::Entity(whole)) => {
                    whole.ends_with(&**own) || whole.contains(&format!("{own}/"))
                }
                _ => false,
            })
        };
        let earlier: Vec<Edit> = self.namings.drain(..).filter(is_used).collect();
        edits.extend(earlier);
        self.namings = edits.iter().filter(|it| it.change.path == ["name"]).cloned().collect();
        let what = match (verb, edits.first(), context.session.level()) {
            ("tuned", Some(first), Some(level)) => format!("tuned {}", first.setting(&level)),
            _ => format!("{verb} {}", context.describe(&self.held.iter().map(|it| it.index).collect::<Vec<_>>())),
        };
        context.try_edits(&what, &edits);
        self.level = Arc::downgrade(&context.site().world.level);
    }

    fn moved(&mut self, by: Vec3, step: f32) -> (&'static str, Vec<Edit>) {
        self.reading = format!("{} m", rounded(by.length(), 0.01));
        let Some((point, owner)) = self.point.as_ref().zip(self.held.last()) else {
            return ("moved", self.held.iter().flat_map(|held| held.moved(by, step)).collect());
        };
        let value = Value::Triple(shifted(point.value, point.frame.rotation.inverse() * by, step));
        self.reading = value.to_ron("");
        ("tuned", point.paths.iter().map(|path| Edit::new(Place::Entity(owner.index), path, value.clone())).collect())
    }

    fn turned(&mut self, axis: Vec3, degrees: f32) -> (&'static str, Vec<Edit>) {
        self.reading = format!("{degrees}°");
        let turn = Quat::from_axis_angle(axis, degrees.to_radians());
        let Some((point, owner)) = self.point.as_ref().zip(self.held.last()) else {
            return ("turned", self.held.iter().flat_map(|held| held.turned(turn, self.origin, 0.01)).collect());
        };
        // Only a path's key has a turn of its own.
        let key =
            point.listed.as_ref().zip(owner.def.path.as_ref()).map(|((_, place), path)| (path, path.keys[*place].time));
        let own = key.map_or(Quat::IDENTITY, |(path, time)| crate::movement::path::pose_at(path, time).rotation);
        let rotation = frame::to_degrees(point.frame.rotation.inverse() * turn * point.frame.rotation * own);
        let value = Value::Triple(rotation.map(|angle| rounded(angle, crate::project::arrange::ANGLE_STEP)));
        ("tuned", vec![Edit::new(Place::Entity(owner.index), &point.paths[0].replace("position", "rotation"), value)])
    }

    fn sized(&mut self, size: &Size, value: f32, is_one_sided: bool) -> (&'static str, Vec<Edit>) {
        self.reading = format!("{}: {value}", size.path);
        let owner = &self.held[self.held.len() - 1];
        let mut edits = vec![Edit::new(Place::Entity(owner.index), &size.path, Value::Number(as_typed(value)))];
        if let (true, Some(attached)) = (is_one_sided, &self.attached) {
            edits.extend(attached.pull(owner, size.direction, value - size.value));
        }
        // Higher stairs get more steps, and none is higher than it was.
        if let (Some(Shape::Stairs { steps, .. }), "shape.size.y") = (&owner.def.shape, &*size.path) {
            let steps = (*steps as f32 * value / size.value - 0.001).ceil().clamp(1.0, 1000.0);
            edits.push(Edit::new(Place::Entity(owner.index), "shape.steps", Value::Number(steps.into())));
        }
        ("tuned", edits)
    }
}

/// The axis of a pose that lies most nearly along a drag. Up and away look alike from above, and up is preferred.
fn likeliest_axis(lens: &Lens, pose: Pose, drag: Vec2) -> Vec3 {
    let fit = |axis: &Vec3| {
        let ends = lens.project(pose.translation).zip(lens.project(pose * (*axis * 0.1)));
        ends.map_or(0.0, |(from, to)| (to - from).normalized().dot(drag.normalized()).abs()) + 0.1 * axis.y
    };
    pose.rotation * Vec3::AXES.into_iter().max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or(Vec3::Y)
}

/// For a cut whose ground is under the pointer.
fn dig(site: &Site, lens: &Lens, lead: &Held, from: Pos2) -> Option<Motion> {
    lead.def.cuts.as_ref()?;
    let (index, own) = (site.list()[lead.index].parent?, lead.def.position);
    let whole = site.list()[index].geometry.as_ref()?;
    // Seen from outside, it goes round a planet as if that had no other holes to fall into.
    let is_inside = !whole.whole().is_curved() || site.hidden.contains(&site.world.placed()[index]);
    let others = whole.cutters().iter().filter(|(pose, _)| is_inside && pose.translation != own);
    let ground = whole.without(others.cloned().collect()).ok()??;
    let start = surface_of(site, index, &ground, lens, from)?;
    Some(Motion::Dig(ground, start))
}

/// Where the pointer is on the entity at `ground`, if it had this geometry. A hidden one is only seen inside its cuts.
fn surface_of(site: &Site, ground: usize, geometry: &Arc<Geometry>, lens: &Lens, at: Pos2) -> Option<Surface> {
    let (pose, direction) = (site.pose(ground), lens.direction(at));
    let is_open = site.hidden.contains(&site.world.placed()[ground]) && geometry.cut.is_some();
    let mut point = lens.eye();
    // Into its near wall, out of that, and across the room.
    for _ in 0..if is_open && !geometry.whole().contains(pose.inverse_transform_point(point)) { 3 } else { 1 } {
        let ray = Ray::new(point + direction * 0.01, direction);
        point = ray.point_at(geometry.collider.cast_ray(&pose, &ray, f32::MAX, false)?);
    }
    let footing = crate::level::standing::Footing::nearest(geometry, pose.inverse_transform_point(point));
    Some(Surface { ground, point, normal: pose.rotation * footing.normal })
}

/// The point of the last ground that comes nearest to a ray that misses it.
fn edge_of(site: &Site, mut surface: Surface, lens: &Lens, aim: Pos2) -> Option<Surface> {
    let (direction, first) = (lens.direction(aim), surface);
    for _ in 0..12 {
        surface = site.nearest(surface.ground, lens.eye() + direction * (surface.point - lens.eye()).dot(direction))?;
    }
    // On a floor, it stays on top and does not topple over the rim.
    let is_planet = site.list()[surface.ground].def.field.is_some();
    Some(if is_planet || surface.normal.dot(first.normal) > 0.99 { surface } else { first })
}

/// The last goes to the surface, and the others keep their places round it.
pub fn carry(site: &Site, held: &[Held], surface: Surface, step: f32) -> Vec<Edit> {
    let Some((lead, others)) = held.split_last() else { return Vec::new() };
    let (foot, up) = lead.footing.map_or((lead.start.translation, surface.normal), |it| (it.point, it.normal));
    let shift = swing(foot, up, surface);
    let mut edits = site.stand(lead, surface, step);
    for other in others {
        edits.extend(
            match other.footing.and_then(|it| site.nearest(surface.ground, shift * (it.point + it.normal * 0.05))) {
                Some(surface) => site.stand(other, surface, step),
                None => other.moved(shift * other.start.translation - other.start.translation, step),
            },
        );
    }
    edits
}
