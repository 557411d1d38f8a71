//! Draws why gravity is what it is: fields' bounds, arrows coloured by the winning field, and magnets' lines.
//! It draws paths, splines, joints and walkers' ways too.

mod arrows;
mod curves;
mod joints;
mod outline;
mod ways;

pub use curves::{curves, layout_of_copies};
pub use outline::Wire;

use super::camera;
use super::scene::{is_drawn, linear, pose_at};
use crate::geometry::{Aabb, Geometry, Pose, Shape, Vec3};
use crate::gravity::{PlacedField, Scripted};
use crate::id::EntityId;
use crate::level::{Field, FieldSource, Level};
use crate::render::{Line, Scene};
use crate::world::{Entity, World};
use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// Of each kind, only the nearest are outlined or listed.
const MOST_OUTLINED: usize = 32;
const MOST_LISTED: usize = 9;
const MOST_CURVES: usize = 1000;

const LEVEL_COLOR: Vec3 = Vec3::new(0.85, 0.87, 0.92);
const TRIGGER_COLOR: Vec3 = Vec3::new(0.75, 0.75, 0.7);
const CURVE_COLOR: Vec3 = Vec3::ONE;
const MAGNET_COLOR: Vec3 = Vec3::new(0.3, 0.95, 1.0);
const FIELD_COLORS: [[f32; 3]; 8] = [
    [1.0, 0.85, 0.2],
    [1.0, 0.42, 0.72],
    [0.35, 0.8, 1.0],
    [1.0, 0.52, 0.2],
    [0.6, 1.0, 0.45],
    [0.78, 0.6, 1.0],
    [1.0, 0.33, 0.33],
    [0.3, 1.0, 0.8],
];

pub struct LegendRow {
    /// As a colour picker gives it.
    pub color: Vec3,
    pub text: String,
    /// It is what acts on the player now.
    pub is_active: bool,
}

#[derive(Default)]
pub struct Overlays {
    pub is_on: bool,
    pub legend: Vec<LegendRow>,
    /// What arrows are drawn round in a level with no player, and the version of the level that it was found for.
    middle: Option<(Weak<Level>, Vec3)>,
    /// Those drawn in the last frame, by entity and whether they are of its field.
    cages: HashMap<(EntityId, bool), Cage>,
}

/// Wires in an entity's frame, and what they were made from.
struct Cage {
    field: Option<Field>,
    geometry: Option<Arc<Geometry>>,
    wires: Vec<Wire>,
}

struct Pen<'a> {
    scene: &'a mut Scene,
    on_top: bool,
}

impl Pen<'_> {
    fn line(&mut self, [from, to]: Wire, color: Vec3, opacity: f32, width: f32) {
        self.scene.lines.push(Line { from, to, color: linear(color), opacity, width, on_top: self.on_top });
    }

    fn wires(&mut self, wires: &[Wire], pose: Pose, color: Vec3, opacity: f32) {
        for wire in wires.iter() {
            self.line(wire.map(|end| pose * end), color, opacity, 1.5);
        }
    }
}

impl Overlays {
    pub fn add(&mut self, world: &World, scripted: Scripted, alpha: f32, scene: &mut Scene) {
        self.legend.clear();
        let mut old_cages = std::mem::take(&mut self.cages);
        if !self.is_on {
            return;
        }
        let pose = |id| pose_at(&world.physics[id], alpha);
        self.middle.take_if(|(level, _)| level.as_ptr() != Arc::as_ptr(&world.level));
        let middle = || (Arc::downgrade(&world.level), camera::bounds(world).center());
        let focus = world.player().map_or_else(|| self.middle.get_or_insert_with(middle).1, |id| pose(id).translation);
        let mut pen = Pen { scene, on_top: false };

        let mut fields: Vec<_> = world.fields.iter().collect();
        fields.sort_unstable_by_key(|field| field.id);
        let color_of = |id| Vec3::from(FIELD_COLORS[fields.partition_point(|it| it.id < id) % FIELD_COLORS.len()]);
        let winner = world.player().map(|id| world.pull_on(id, scripted).winner);
        let outside = |field: &&PlacedField| match field.bounds() {
            _ if winner == Some(Some(field.id)) => 0.0,
            bounds => 1.0 + bounds.map_or(field.distance(focus), |it| focus.clamp(it.mins, it.maxs).distance(focus)),
        };
        let near = nearest(fields.iter().copied(), outside);
        let triggers = world.entities().filter(|it| !is_drawn(&it.def) && world.physics[it.id].geometry.is_some());
        let triggers = nearest(triggers, |it| pose(it.id).translation.distance(focus));

        let caged = near.iter().map(|field| (field.id, Some(*field))).chain(triggers.iter().map(|it| (it.id, None)));
        for (id, field) in caged {
            let (key, geometry) = ((id, field.is_some()), &world.physics[id].geometry);
            let is_current = |cage: &Cage| {
                cage.field.as_ref() == field.map(|field| &field.def)
                    && cage.geometry.as_ref().map(Arc::as_ptr) == geometry.as_ref().map(Arc::as_ptr)
            };
            let cage = old_cages.remove(&key).filter(is_current).unwrap_or_else(|| Cage {
                field: field.map(|field| field.def.clone()),
                geometry: geometry.clone(),
                wires: field.map(field_wires).or_else(|| geometry.as_deref().map(shape_wires)).unwrap_or_default(),
            });
            match field {
                Some(field) if !field.is_on => pen.wires(&cage.wires, pose(id), color_of(id), 0.07),
                Some(_) if winner == Some(Some(id)) => pen.wires(&cage.wires, pose(id), color_of(id), 0.55),
                Some(_) => pen.wires(&cage.wires, pose(id), color_of(id), 0.28),
                None => pen.wires(&cage.wires, pose(id), TRIGGER_COLOR, 0.1),
            }
            self.cages.insert(key, cage);
        }

        let curved = world.entities().filter(|entity| curves::has_curves(&entity.def));
        for entity in curved.take(MOST_CURVES) {
            // A path is laid out from where its entity would be without it.
            let offset = match &entity.def.path {
                Some(path) if !entity.is_free() => world.travel(entity.id).offset(Some(path)),
                _ => Pose::IDENTITY,
            };
            let start = world.pose(entity.id) * offset.inverse();
            for wire in curves(&entity.def) {
                pen.line(wire.map(|end| start * end), CURVE_COLOR, 0.8, 2.5);
            }
        }

        let has_level_gravity = arrows::add(world, scripted, focus, &color_of, &mut pen);
        let mut listed: Vec<_> = near.iter().take(MOST_LISTED).collect();
        listed.sort_unstable_by_key(|field| field.id);
        self.legend.extend(listed.into_iter().map(|field| LegendRow {
            color: color_of(field.id),
            text: describe(world, field),
            is_active: winner.is_none_or(|winner| winner == Some(field.id)) && field.is_on,
        }));
        if has_level_gravity {
            let text = format!("level gravity: {} m/s²", tidy(world.fields.base.length()));
            self.legend.push(LegendRow { color: LEVEL_COLOR, text, is_active: winner.flatten().is_none() });
        }

        pen.on_top = true;
        self.legend.extend(joints::add(world, alpha, focus, &mut pen));
        self.legend.extend(ways::add(world, alpha, focus, &mut pen));
        let magnets = world.entities().filter(|it| it.def.magnet.is_some() && it.is_actor());
        for (index, entity) in nearest(magnets, |it| pose(it.id).translation.distance(focus)).into_iter().enumerate() {
            let entry = magnet(world, entity, alpha, &mut pen);
            if index < 2 {
                self.legend.extend(entry);
            }
        }
    }
}

fn nearest<T>(all: impl Iterator<Item = T>, distance: impl Fn(&T) -> f32) -> Vec<T> {
    let mut all: Vec<_> = all.map(|it| (distance(&it), it)).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.into_iter().take(MOST_OUTLINED).map(|(_, it)| it).collect()
}

fn tidy(number: f32) -> f32 {
    (number * 100.0).round() / 100.0
}

fn describe(world: &World, field: &PlacedField) -> String {
    let Field { strength, priority, additive, .. } = field.def;
    let rank = match priority {
        _ if additive => ", wind".into(),
        0 => String::new(),
        _ => format!(", priority {priority}"),
    };
    format!("{}: {} m/s²{rank}{}", world.label(field.id), tidy(strength), if field.is_on { "" } else { ", off" })
}

/// None for a field that reaches everywhere.
pub fn field_wires(field: &PlacedField) -> Vec<Wire> {
    let (mut hint, def) = (0, &field.def);
    match (&def.within, def.range, field.local_bounds(), &def.source) {
        (Some(Shape::Box { size }), None, ..) => outline::of_box(*size),
        (.., Some(bounds), _) => outline::of_volume(&bounds, |point| field.depth(field.pose * point, &mut hint)),
        (_, Some(range), None, FieldSource::Direction { direction }) => {
            // Two endless planes, of which a patch of each will do.
            let normal = direction.normalize_or(Vec3::Y);
            let (u, v) = normal.any_orthonormal_pair();
            let rule = move |middle: Vec3| {
                let steps = (-4..=4).map(|step| 5.0 * step as f32);
                steps.flat_map(move |at| {
                    [(u, v), (v, u)].map(|(a, b)| [-20.0, 20.0].map(|end| middle + a * at + b * end))
                })
            };
            [normal * range, normal * -range].into_iter().flat_map(rule).collect()
        }
        _ => Vec::new(),
    }
}

pub fn box_wires(bounds: &Aabb) -> Vec<Wire> {
    outline::of_box(bounds.extents()).into_iter().map(|wire| wire.map(|end| end + bounds.center())).collect()
}

pub fn shape_wires(geometry: &Geometry) -> Vec<Wire> {
    let (mut hint, bounds) = (0, geometry.bounds);
    match geometry.shape {
        Shape::Box { .. } | Shape::Mesh { .. } => box_wires(&bounds),
        _ => outline::of_volume(&bounds, |point| -geometry.nearest(point, &mut hint).distance),
    }
}

/// Draws the line to what a magnet holds, or could hold, with a ring that runs down as its window closes.
fn magnet(world: &World, entity: &Entity, alpha: f32, pen: &mut Pen) -> Option<LegendRow> {
    let (object, name) = (&world.physics[entity.id], world.label(entity.id));
    let from = pose_at(object, alpha).translation;
    let (to, text, share) = match (world.attached_to(entity.id), world.magnet_window(entity.id)) {
        (Some(source), _) => {
            let to = world.magnet_target(entity)?.0;
            (
                to,
                format!("{name} clings to {}, {:.2} m away", world.label(source), to.distance(object.position())),
                None,
            )
        }
        (None, Some((source, left))) => {
            let (other, mut hint) = (&world.physics[source], world.actor(entity.id)?.hint);
            let gap = other.geometry.as_ref()?.nearest(other.pose.inverse_transform_point(from), &mut hint);
            let time = left.map_or("at any time".into(), |left| format!("for {:.2} s", left.max(0.0)));
            let share = left.zip(entity.def.magnet?.window).map_or(1.0, |(left, whole)| left / whole.max(1e-6));
            (other.pose * gap.point, format!("{name} can cling to {} {time}", world.label(source)), Some(share as f32))
        }
        (None, None) => return None,
    };
    pen.line([from, to], MAGNET_COLOR, if share.is_some() { 0.6 } else { 1.0 }, 3.0);
    let facing = pen.scene.camera.rotation;
    let mut ring = |centre: Vec3, radius: f32, share: f32| {
        let at = |step: u8| {
            let (sin, cos) = (std::f32::consts::TAU * share * f32::from(step) / 40.0).sin_cos();
            centre + facing * Vec3::new(sin, cos, 0.0) * radius
        };
        for step in 0..40 {
            pen.line([at(step), at(step + 1)], MAGNET_COLOR, 1.0, 3.0);
        }
    };
    ring(to, 0.08, 1.0);
    if let Some(share) = share {
        ring(from, object.bounds().half_extents().max_element() + 0.3, share.clamp(0.0, 1.0));
    }
    Some(LegendRow { color: MAGNET_COLOR, text, is_active: share.is_none() })
}
