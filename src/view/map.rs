//! What a search has found, painted on the level.

use super::overlays::LegendRow;
use crate::geometry::{Aabb, BoundingVolume, Pose, Quat, Vec3};
use crate::render::{Geometry, Instance, Line, Scene, srgb};
use crate::search::{Footprint, Kind, Report, Route, Spot};
use crate::world::World;

/// The widths of paint, in metres. The first joins footprints up, and the others fit beside an edge.
const PATCHES: [f32; 4] = [1.7, 1.2, 0.8, 0.4];
/// How far from the ground its rim may be, in metres.
const OVERHANG: f32 = 0.13;
/// How far it stands off the ground, in metres, so as not to flicker with it.
const LIFT: f32 = 0.03;
/// Of a marker's pole, in metres.
const POLE: f32 = 2.5;

/// In sRGB, as the panels and the manual have them.
pub const REACHED: [u8; 3] = [70, 235, 140];
const SWUM: [u8; 3] = [140, 235, 255];
const UNREACHED: [u8; 3] = [255, 208, 60];
const TRAP: [u8; 3] = [255, 84, 84];
const ESCAPE: [u8; 3] = [236, 110, 255];
const ERROR: [u8; 3] = [255, 150, 60];

pub struct Marker {
    pub text: String,
    pub color: [u8; 3],
    pub spot: Spot,
    pub route: Route,
}

#[derive(Default)]
pub struct Map {
    /// Each with the width of its paint.
    ground: Vec<(Footprint, f32)>,
    pub markers: Vec<Marker>,
}

fn linear(color: [u8; 3]) -> Vec3 {
    let [red, green, blue] = color.map(|part| f32::from(part) / 255.0);
    srgb(red, green, blue)
}

/// The widest that lies flat on the ground there. `None` on a corner.
fn width_of_paint(world: &World, Footprint { spot, normal }: &Footprint) -> Option<f32> {
    let Some(ground) = spot.on.and_then(|on| world.physics.get(on)?.geometry.as_ref()) else { return Some(PATCHES[1]) };
    let (across, along) = normal.any_orthonormal_pair();
    let is_on_ground = |offset: Vec3| ground.nearest(spot.local + offset, &mut 0).distance < OVERHANG;
    let ways = [across, along, (across + along).normalize(), (across - along).normalize()];
    let fits = |width: &f32| ways.iter().all(|way| is_on_ground(way * width / 2.0) && is_on_ground(way * width / -2.0));
    PATCHES.into_iter().find(fits)
}

impl Map {
    pub fn of(world: &World, report: &Report) -> Self {
        let mut map = Self::default();
        map.add_ground(world, &report.ground);
        map.mark(world, report);
        map
    }

    pub fn add_ground(&mut self, world: &World, ground: &[Footprint]) {
        self.ground.extend(ground.iter().filter_map(|it| Some((*it, width_of_paint(world, it)?))));
    }

    /// Round the ground and the markers, which leaves out far scenery.
    pub fn bounds(&self, world: &World) -> Option<Aabb> {
        let spots = self.ground.iter().map(|(it, _)| &it.spot).chain(self.markers.iter().map(|it| &it.spot));
        let points: Vec<Vec3> = spots.map(|spot| spot.position(world)).collect();
        (!points.is_empty()).then(|| Aabb::from_points(points).loosened(POLE))
    }

    /// What the colours mean.
    pub fn legend(&self) -> Vec<LegendRow> {
        let row = |text: &str, color: [u8; 3]| LegendRow {
            color: Vec3::from(color.map(|part| f32::from(part) / 255.0)),
            text: text.into(),
            is_active: true,
        };
        let kinds =
            [("not reached", UNREACHED), ("trap", TRAP), ("way out of the world", ESCAPE), ("script error", ERROR)];
        let found = kinds.into_iter().filter(|(_, color)| self.markers.iter().any(|it| it.color == *color));
        let swum = self.ground.iter().any(|(it, _)| it.spot.on.is_none()).then_some(("swum or flown", SWUM));
        [("reached", REACHED)].into_iter().chain(swum).chain(found).map(|(text, color)| row(text, color)).collect()
    }

    /// `world` is the one that the search began in.
    pub fn mark(&mut self, world: &World, report: &Report) {
        let unreached = report.unreached.iter().map(|(id, route, _)| Marker {
            text: format!("{} not reached", world.label(*id)),
            color: UNREACHED,
            spot: Spot::new(world, Some(*id), world.pose(*id).translation),
            route: route.clone(),
        });
        let findings = report.findings.iter().map(|finding| {
            let (text, color) = match &finding.kind {
                Kind::Trap(_) | Kind::Lock(_) => ("trap".into(), TRAP),
                Kind::Escape => ("way out of the world".into(), ESCAPE),
                Kind::Error(error) => (format!("error: {}", error.message), ERROR),
            };
            Marker { text, color, spot: finding.spot, route: finding.route.clone() }
        });
        self.markers = findings.chain(unreached).collect();
    }

    /// `strength` goes from 1 to 0 as an outdated map fades.
    pub fn paint(&self, world: &World, strength: f32, scene: &mut Scene) {
        for (Footprint { spot, normal }, width) in &self.ground {
            let base = spot.on.map(|on| world.physics.get(on).map(|base| base.pose.rotation));
            let (geometry, pose, size, color) = match base {
                Some(Some(rotation)) => {
                    let normal = rotation * *normal;
                    let pose = Pose::from_parts(spot.position(world), Quat::from_rotation_arc(Vec3::Y, normal));
                    (Geometry::Cylinder, pose, Vec3::new(width * strength, LIFT * 2.0, width * strength), REACHED)
                }
                Some(None) => continue,
                None => (Geometry::Box, Pose::from_translation(spot.then), Vec3::splat(0.2 * strength), SWUM),
            };
            scene.instances.push(Instance::new(geometry, pose, size, linear(color)));
        }
        for marker in &self.markers {
            let [from, to] = marker.pole(world);
            scene.lines.push(Line {
                from,
                to,
                color: linear(marker.color),
                opacity: strength,
                width: 3.0,
                on_top: true,
            });
            let knob = Instance::new(
                Geometry::Sphere,
                Pose::from_translation(to),
                Vec3::splat(0.6 * strength),
                linear(marker.color),
            );
            scene.instances.push(Instance { glow: 1.0, silhouette: true, ..knob });
        }
    }
}

impl Marker {
    /// Its foot and its top.
    pub fn pole(&self, world: &World) -> [Vec3; 2] {
        let foot = self.spot.position(world);
        [foot, foot - world.gravity_at(foot, &|_, _| Vec3::ZERO).gravity.normalize_or(Vec3::NEG_Y) * POLE]
    }
}
